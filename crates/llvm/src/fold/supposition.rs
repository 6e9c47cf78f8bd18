//! What values come to where a condition is supposed to have one truth.

use std::cell::RefCell;

use foldwright_ir::{Flags, Op, Opcode, Value};
use foldwright_num::{FloatPredicate, IntPredicate};
use foldwright_rewrite::Facts;
use foldwright_rewrite::eval::Lane;
use smallvec::SmallVec;

use super::hypothetical::{Outcome, outcome_with};
use crate::Scope;

/// How many operations may lie between a value and one that the condition tells of.
const DEPTH: u32 = 3;
/// How many operations may lie between the condition and a value that it tells of.
const SUBJECT_DEPTH: u32 = 2;

type Answered<Question> = (Question, Option<Outcome>);

/// What some questions have come to. The bound on depth keeps them few.
struct Answers<Question>(RefCell<SmallVec<[Answered<Question>; 8]>>);

impl<Question: Copy + PartialEq> Answers<Question> {
    fn new() -> Self {
        Self(RefCell::default())
    }

    fn get_or(
        &self,
        question: Question,
        find: impl FnOnce() -> Option<Outcome>,
    ) -> Option<Outcome> {
        let known = self.0.borrow().iter().find(|it| it.0 == question).map(|it| it.1);
        known.unwrap_or_else(|| {
            let answer = find();
            self.0.borrow_mut().push((question, answer));
            answer
        })
    }
}

/// A condition, taken to have one truth and so not to be poison.
pub(crate) struct Supposition<'m, 'a> {
    scope: Scope<'m>,
    facts: Facts<'a>,
    condition: Value,
    /// The values of which something may follow.
    subjects: SmallVec<[Value; 8]>,
    /// Values, each with another that is equal to it.
    equals: SmallVec<[(Value, Value); 4]>,
    /// The operands of a select often share theirs, which would be worked out again on each path.
    resolved: Answers<(Value, bool, u32)>,
    constants: Answers<Value>,
}

impl<'m, 'a> Supposition<'m, 'a> {
    pub fn new(scope: Scope<'m>, facts: &Facts<'a>, condition: Value, truth: bool) -> Self {
        let (subjects, equals) = Default::default();
        let (assuming, resolved, constants) =
            (facts.assuming(condition, truth), Answers::new(), Answers::new());
        let mut new =
            Self { scope, facts: assuming, condition, subjects, equals, resolved, constants };
        facts.each_part(condition, truth, &mut |part, truth| new.note(part, truth));
        new
    }

    fn note(&mut self, part: Value, truth: bool) {
        let (facts, context) = (&self.facts, self.scope.context);
        self.equals.push((part, context.splat(facts.body.ty(part), truth.into())));
        if let Some(comparison) = facts.comparison(part).map(|it| it.with_truth(truth)) {
            let (left, right) = (comparison.left, comparison.right);
            if comparison.predicate == IntPredicate::Eq
                && (!right.is_constant() || facts.is_never_undef(right))
            {
                self.equals.push((left, right));
            }
        } else if let Some((predicate, [left, right])) = facts.float_comparison(part) {
            let predicate = if truth { predicate } else { predicate.inverted() };
            let has_no_nan =
                facts.definition(part).is_some_and(|op| facts.body.flags(op).contains(Flags::NNAN));
            let is_equal =
                predicate == FloatPredicate::Oeq || predicate == FloatPredicate::Ueq && has_no_nan;
            // Only these numbers have one pattern of bits that compares equal to them.
            let is_unique = facts
                .float(right)
                .is_some_and(|it| (it.is_normal() || it.is_infinite()) && it.kind().bits() <= 64);
            if is_equal && is_unique {
                self.equals.push((left, right));
            }
        }
        self.note_subjects(part, SUBJECT_DEPTH + 1);
    }

    fn note_subjects(&mut self, value: Value, depth: u32) {
        if value.is_constant() {
            return;
        }
        self.subjects.push(value);
        let body = self.facts.body;
        if let Some(op) =
            body.defining_op(value).filter(|&op| depth > 0 && body.opcode(op).is_lane_wise())
        {
            body.inputs(op).iter().for_each(|&operand| self.note_subjects(operand, depth - 1));
        }
    }

    /// A value that may take the place of `value`: a simpler one, or else itself.
    pub fn refine(&self, value: Value) -> Value {
        self.resolve(value, false, DEPTH).map_or(value, |it| it.value)
    }

    /// Whether `value` may take the place of `wanted`.
    pub fn does_for(&self, value: Value, wanted: Value) -> bool {
        // Any pointer with no bit set reaches all that a null one does.
        let is_null = self.scope.context.is_zero(wanted);
        value == wanted
            || self.scope.context.is_poison(wanted)
            || self
                .resolve(value, is_null, DEPTH)
                .is_some_and(|it| it.is_exact && it.value == wanted)
    }

    /// The truth of another condition, if it follows.
    pub fn truth_of(&self, asked: Value) -> Option<bool> {
        self.facts.int(self.resolve(asked, false, DEPTH + 1)?.value).map(|it| it.is_one())
    }

    /// What `value` comes to, unless the condition has no bearing on it. `is_compared` says that
    /// only its bits matter, so that an equal pointer will do.
    fn resolve(&self, value: Value, is_compared: bool, depth: u32) -> Option<Outcome> {
        if value.is_constant() {
            return None;
        }
        self.resolved
            .get_or((value, is_compared, depth), || self.work_out(value, is_compared, depth))
    }

    fn work_out(&self, value: Value, is_compared: bool, depth: u32) -> Option<Outcome> {
        let body = self.facts.body;
        let is_number = is_compared || !self.scope.context.scalar(body.ty(value)).is_pointer();
        if let Some(&(_, equal)) = self.equals.iter().find(|it| it.0 == value && is_number) {
            return Some(Outcome { value: equal, is_exact: true });
        }
        let is_followed = |&op: &Op| {
            let opcode = body.opcode(op);
            let by_lane = opcode.is_lane_wise()
                || opcode.gives_pair()
                || matches!(opcode, Opcode::ExtractValue | Opcode::Gep);
            depth > 0 && by_lane && opcode != Opcode::Freeze && body.inputs(op).len() <= 3
        };
        let is_subject = self.subjects.contains(&value);
        let (mut is_concerned, mut may_be_constant, mut found) = (is_subject, true, None);
        if let Some(op) = body.defining_op(value).filter(is_followed) {
            let reads_bits = matches!(body.opcode(op), Opcode::ICmp | Opcode::PtrToInt);
            let resolved: SmallVec<[Option<Outcome>; 3]> =
                body.inputs(op).iter().map(|&it| self.resolve(it, reads_bits, depth - 1)).collect();
            is_concerned |= resolved.iter().any(Option::is_some);
            found = is_concerned.then(|| self.with_resolved_operands(op, &resolved))?;
            // The known bits of a chain of selects are costly, and seldom all of them.
            let is_constant = |it: &Outcome| it.value.is_constant();
            may_be_constant = is_subject
                || body.opcode(op) != Opcode::Select
                || resolved.iter().flatten().any(is_constant);
        }
        let found = found.or_else(|| {
            (is_concerned && may_be_constant)
                .then(|| self.constants.get_or(value, || self.known_constant(value)))?
        });
        let settled =
            found.map(|it| Outcome { is_exact: it.is_exact || self.is_safe(value), ..it });
        settled.or(is_concerned.then_some(Outcome { value, is_exact: true }))
    }

    fn with_resolved_operands(&self, op: Op, resolved: &[Option<Outcome>]) -> Option<Outcome> {
        let (facts, inputs) = (&self.facts, self.facts.body.inputs(op));
        let operands: SmallVec<[Value; 3]> =
            resolved.iter().zip(inputs).map(|(it, &own)| it.map_or(own, |it| it.value)).collect();
        // A caller may keep the operation, and then run time need not choose for `undef` as we would.
        let is_undecided = |&it: &Value| {
            it.is_constant() && !self.scope.context.is_poison(it) && !facts.is_never_undef(it)
        };
        if operands.iter().any(is_undecided) && facts.body.opcode(op) != Opcode::Select {
            return None;
        }
        let outcome = outcome_with(self.scope, facts, op, &operands).or_else(|| {
            let truth = super::floats::decide_test(facts, op)?;
            Some(Outcome {
                value: self.scope.context.splat(facts.body.result_type(op), truth.into()),
                is_exact: false,
            })
        })?;
        let is_exact = outcome.is_exact
            && resolved.iter().flatten().all(|it| it.is_exact)
            && operands.iter().all(|&it| it == outcome.value || self.is_safe(it));
        Some(Outcome { is_exact, ..outcome })
    }

    fn known_constant(&self, value: Value) -> Option<Outcome> {
        self.facts.width(value)?;
        let number = self.facts.bits(value, DEPTH).as_constant()?;
        Some(Outcome {
            value: self.scope.constant_of(self.facts.body.ty(value), Lane::Int(number)),
            is_exact: false,
        })
    }

    /// Whether `value` is not poison, as the condition is not.
    fn is_safe(&self, value: Value) -> bool {
        self.facts.poison_implies(value, self.condition)
    }
}
