//! Conditions that say something of the class of one float.

use foldwright_ir::{Flags, Op, Opcode, Predicate, Value};
use foldwright_num::{Float, FloatClasses as Classes, FloatKind, FloatPredicate, Int, Range};

use super::Facts;
use crate::eval::{Subnormals, classes_allowed_by};

/// The classes that `subject` may have where a condition is true, and where it is false.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct ClassTest {
    pub subject: Value,
    pub if_true: Classes,
    pub if_false: Classes,
}

impl ClassTest {
    /// Whether the class alone decides the condition, which so is `is_fpclass(subject, if_true)`.
    pub fn is_exact(self) -> bool {
        !self.if_true.intersects(self.if_false)
    }

    fn about(self, subject: Value, before: fn(Classes) -> Classes) -> Self {
        Self { subject, if_true: before(self.if_true), if_false: before(self.if_false) }
    }
}

impl Facts<'_> {
    /// What a comparison with a constant or with itself, an `is_fpclass`, or a test of the sign bit
    /// says of its operand.
    pub fn class_test(&self, condition: Value) -> Option<ClassTest> {
        let op = self.definition(condition)?;
        match self.body.opcode(op) {
            Opcode::IsFpClass => {
                let [subject, mask] = self.body.operands(op).first_chunk().copied()?;
                let if_true = Classes::from_mask(self.int(mask)?.low_u64());
                Some(ClassTest { subject, if_true, if_false: !if_true })
            }
            Opcode::FCmp => self.compared_classes(op),
            Opcode::ICmp => self.sign_test(condition),
            _ => None,
        }
    }

    /// The same test, of the operand of a subject that is an `fabs` or an `fneg`.
    pub fn through_sign_change(&self, test: ClassTest) -> Option<ClassTest> {
        match self.operands_of(test.subject, Opcode::FAbs) {
            Some([inner]) => Some(test.about(inner, Classes::before_abs)),
            None => Some(
                test.about(self.operands_of::<1>(test.subject, Opcode::FNeg)?[0], Classes::negated),
            ),
        }
    }

    /// The classes that `value` may have where `condition` has this truth.
    pub(super) fn classes_where(&self, condition: Value, truth: bool, value: Value) -> Classes {
        let tests =
            std::iter::successors(self.class_test(condition), |&it| self.through_sign_change(it));
        if let Some(test) = tests.take(3).find(|test| test.subject == value) {
            return if truth { test.if_true } else { test.if_false };
        }
        let is_ordered = self.float_comparison(condition).is_some_and(|(predicate, operands)| {
            let is_about = |operand| {
                let is_source = |opcode| self.operands_of(operand, opcode) == Some([value]);
                operand == value || is_source(Opcode::FAbs) || is_source(Opcode::FNeg)
            };
            operands.into_iter().any(is_about) && predicate.accepts(None) != truth
        });
        if is_ordered { !Classes::NAN } else { Classes::all() }
    }

    /// The predicate and the operands of an `fcmp`, with any constant on the right.
    pub fn float_comparison(&self, value: Value) -> Option<(FloatPredicate, [Value; 2])> {
        let op = self.definition(value)?;
        let Predicate::Float(predicate) = self.body.predicate(op)? else { return None };
        let [left, right] = self.body.leading_operands(op);
        let is_reversed = self.is_constant(left) && !self.is_constant(right);
        Some(if is_reversed {
            (predicate.swapped(), [right, left])
        } else {
            (predicate, [left, right])
        })
    }

    /// The outcomes that comparing `operands` may have where `condition` has this truth.
    fn outcomes_where(
        &self,
        condition: Value,
        truth: bool,
        operands: [Value; 2],
    ) -> FloatPredicate {
        let known = match self.float_comparison(condition) {
            Some((predicate, compared)) if compared == operands => predicate,
            Some((predicate, [left, right])) if [right, left] == operands => predicate.swapped(),
            _ => return FloatPredicate::True,
        };
        if truth { known } else { known.inverted() }
    }

    /// The truth of an `fcmp` where a simple condition has this truth, if that settles it.
    pub(super) fn float_comparison_implies(
        &self,
        condition: Value,
        truth: bool,
        asked: Value,
    ) -> Option<bool> {
        let (predicate, operands) = self.float_comparison(asked)?;
        predicate.decide(self.outcomes_where(condition, truth, operands))
    }

    /// The outcomes that comparing two floats may have, as the predicate that accepts just those.
    /// `flags` are those of the comparison.
    pub fn float_outcomes(&self, operands: [Value; 2], flags: Flags) -> FloatPredicate {
        let [left, right] = operands;
        let read = |value| self.float_classes_as_read(value) & classes_allowed_by(flags);
        let is_read_as_is = |bound: &Float| {
            !bound.is_subnormal() || self.subnormal_mode(left).input == Subnormals::Ieee
        };
        let mut outcomes = match self.float(right).filter(is_read_as_is) {
            _ if self.float_kind(left).is_none() => FloatPredicate::True,
            Some(bound) => read(left).outcomes_against(bound),
            None if left == right => read(left).outcomes(read(left)).and(FloatPredicate::Ueq),
            None => read(left).outcomes(read(right)),
        };
        self.each_known_condition(left, |condition, truth| {
            outcomes = outcomes.and(self.outcomes_where(condition, truth, operands));
        });
        outcomes
    }

    fn compared_classes(&self, op: Op) -> Option<ClassTest> {
        let (predicate, [subject, other]) = self.float_comparison(self.body.result(op))?;
        self.float_kind(subject).filter(|_| !self.host.float_environment().strict)?;
        let bound = if subject == other { None } else { Some(self.float(other)?) };
        let input = self.subnormal_mode(subject).input;
        if input != Subnormals::Ieee && bound.is_some_and(Float::is_subnormal) {
            return None;
        }
        let outcomes = |class: Classes| match bound {
            Some(bound) => input.flush_classes(class).outcomes_against(bound),
            None if class.intersects(Classes::NAN) => FloatPredicate::Uno,
            None => FloatPredicate::Oeq,
        };
        let accepted_by = |predicate: FloatPredicate| {
            Classes::all()
                .each()
                .filter(|&it| outcomes(it).and(predicate) != FloatPredicate::False)
                .collect()
        };
        Some(ClassTest {
            subject,
            if_true: accepted_by(predicate),
            if_false: accepted_by(predicate.inverted()),
        })
    }

    fn sign_test(&self, condition: Value) -> Option<ClassTest> {
        let comparison = self.comparison(condition)?;
        let [subject] = self.operands_of(comparison.left, Opcode::Bitcast)?;
        let kind = self.float_kind(subject).filter(|&kind| kind != FloatKind::PpcDouble)?;
        let bound = self.int(comparison.right).filter(|it| it.width() == kind.bits())?;
        let region = Range::exact_region(comparison.predicate, &bound);
        let negative = Range::new(Int::signed_min(kind.bits()), Int::zero(kind.bits()));
        let test = ClassTest { subject, if_true: !Classes::POSITIVE, if_false: !Classes::NEGATIVE };
        match region == negative {
            true => Some(test),
            false => {
                (region == negative.complement()).then(|| test.about(subject, Classes::negated))
            }
        }
    }
}
