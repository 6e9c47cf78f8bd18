//! One test case of a rule: what was matched, what the inputs are, and what both sides give.

use std::fmt::Write;

use foldwright_ir::{Flags, Opcode, Predicate};
use foldwright_num::{FloatClasses, FloatPredicate, Int, IntPredicate};
use foldwright_rules::{Class, ExprKind, PatternKind, Query, Register, Rule};
use smallvec::SmallVec;

use super::domain::{Sampler, Sort, Variable, advance};
use crate::eval::{FloatEnvironment, Lane, LaneType, Mode, Operation, Outcome, evaluate_lane};
use crate::matcher::plan::{Bindings, Plan, Planned, literal_lane};

/// The flags that change what the evaluator gives, or what counts as the same result.
const MEANINGFUL: Flags = Flags::POISON_GENERATING.union(Flags::NSZ);

pub enum Verdict {
    Refines,
    /// The case cannot arise, or the left side is undefined in it.
    Vacuous,
    Wrong(String),
}

/// A value, and whether it is a NaN whose bits run time may choose.
#[derive(Clone, Debug)]
struct Computed {
    lane: Lane,
    is_any_nan: bool,
}

impl From<Lane> for Computed {
    fn from(lane: Lane) -> Self {
        Self { lane, is_any_nan: false }
    }
}

/// Where the variables of one register are.
#[derive(Clone, Default)]
struct Slots {
    /// Among those of the match: a constant's bits, or an operation's flags.
    matched: Option<usize>,
    /// The flags that `matched` chooses among.
    free_flags: Flags,
    predicate: Option<usize>,
    /// Among the inputs: the value, or whether an operation that the right side reuses is poison
    /// by a flag or an annotation that the rule does not mention.
    input: Option<usize>,
    operands: SmallVec<[Register; 3]>,
}

pub struct Case<'a> {
    rule: &'a Rule,
    types: Vec<LaneType>,
    /// What the matcher can see.
    matched: Vec<Variable>,
    /// What only run time decides.
    inputs: Vec<Variable>,
    slots: Vec<Slots>,
    answers: Vec<(Query, [Register; 2], usize)>,
    /// The input that each `freeze` of the right side gives for poison.
    choices: Vec<usize>,
}

fn add(variables: &mut Vec<Variable>, sort: Sort) -> usize {
    variables.push(Variable { sort, value: 0 });
    variables.len() - 1
}

impl<'a> Case<'a> {
    /// The cases of a rule at these types, unless one of its literals does not fit them.
    pub fn new(rule: &'a Rule, types: Vec<LaneType>) -> Option<Self> {
        let (matched, inputs, slots, answers, choices) = Default::default();
        let mut case = Self { rule, types, matched, inputs, slots, answers, choices };
        for register in 0..rule.patterns.len() {
            let slots = case.slots_for(register)?;
            case.slots.push(slots);
        }
        for expr in &rule.exprs {
            let ty = case.types[expr.class];
            match expr.kind {
                ExprKind::Ask(query, about) if case.answer_slot(query, about).is_none() => {
                    let sort =
                        if query == Query::FloatClasses { Sort::Classes } else { Sort::Bits(ty) };
                    case.answers.push((query, about, add(&mut case.matched, sort)));
                }
                ExprKind::Apply { opcode: Opcode::Freeze, .. } => {
                    case.choices.push(add(&mut case.inputs, Sort::Bits(ty)));
                }
                _ => {}
            }
        }
        Some(case)
    }

    fn slots_for(&mut self, register: Register) -> Option<Slots> {
        let (rule, mut slots) = (self.rule, Slots::default());
        let ty = self.types[rule.patterns[register].class];
        match rule.patterns[register].kind {
            PatternKind::Any => slots.input = Some(add(&mut self.inputs, Sort::Input(ty))),
            PatternKind::Same(_) => {}
            PatternKind::Constant { literal: Some(literal), .. } => {
                drop(literal_lane(literal, ty)?)
            }
            PatternKind::Constant { .. } => {
                slots.matched = Some(add(&mut self.matched, Sort::Bits(ty)))
            }
            PatternKind::Operation { opcode, predicate, .. } => {
                slots.operands = rule.operands_of(register).collect();
                let mut is_reused = false;
                for expr in &rule.exprs {
                    match expr.kind {
                        ExprKind::HasFlags(at, flags) if at == register => {
                            slots.free_flags |= flags & MEANINGFUL
                        }
                        ExprKind::Matched(at) | ExprKind::Ask(_, [at, _]) => {
                            is_reused |= at == register
                        }
                        _ => {}
                    }
                }
                let subsets = Sort::Choice(1 << slots.free_flags.iter().count());
                slots.matched = Some(add(&mut self.matched, subsets));
                if opcode.is_comparison() && predicate.is_none() {
                    let is_int = opcode == Opcode::ICmp;
                    let count =
                        if is_int { IntPredicate::ALL.len() } else { FloatPredicate::ALL.len() };
                    slots.predicate = Some(add(&mut self.matched, Sort::Choice(count as u128)));
                }
                if opcode == Opcode::Freeze {
                    return None;
                }
                slots.input = is_reused.then(|| add(&mut self.inputs, Sort::Choice(2)));
            }
        }
        Some(slots)
    }

    fn answer_slot(&self, query: Query, about: [Register; 2]) -> Option<usize> {
        self.answers.iter().find(|it| (it.0, it.1) == (query, about)).map(|it| it.2)
    }

    /// The number of cases.
    pub fn count(&self) -> u128 {
        self.matched.iter().chain(&self.inputs).fold(1, |count, it| count.saturating_mul(it.size()))
    }

    pub fn next_match(&mut self, round: usize, sampler: Option<(&mut Sampler, usize)>) -> bool {
        advance(&mut self.matched, round, sampler)
    }

    pub fn next_inputs(&mut self, round: usize, sampler: Option<(&mut Sampler, usize)>) -> bool {
        advance(&mut self.inputs, round, sampler)
    }

    /// Runs both sides on the present inputs.
    pub fn judge(&self, plan: &Plan) -> Verdict {
        let mut values: SmallVec<[Option<Computed>; 12]> =
            smallvec::smallvec![None; self.slots.len()];
        let Some(left) = self.left_value(0, &mut values) else { return Verdict::Vacuous };
        let lane =
            |register: Register| values[register].as_ref().map_or(&Lane::Poison, |it| &it.lane);
        let is_sound = |&(query, [first, second], slot): &(Query, [Register; 2], usize)| {
            is_sound_answer(query, &self.matched[slot].lane(), lane(first), lane(second))
        };
        if !self.answers.iter().all(is_sound) {
            return Verdict::Vacuous;
        }
        let right = self.right_value(plan, &values);
        if right.as_ref().is_some_and(|right| self.refines(plan, &left, right)) {
            return Verdict::Refines;
        }
        if right.as_ref().is_some_and(|right| self.may_have_other_sign(&values, &left, right)) {
            return Verdict::Vacuous;
        }
        Verdict::Wrong(self.describe(&values, right.as_ref()))
    }

    /// Whether the sides differ at most in sign, and `nsz` on the left has met a zero. The left side
    /// then has several results, of which the evaluator gives only one.
    fn may_have_other_sign(
        &self,
        values: &[Option<Computed>],
        left: &Computed,
        right: &Computed,
    ) -> bool {
        let is_zero = |it: &Computed| matches!(it.lane, Lane::Float(number) if number.is_zero());
        let frees_sign = |register: Register| {
            matches!(self.rule.patterns[register].kind, PatternKind::Operation { .. })
                && self.flags(register).contains(Flags::NSZ)
        };
        matches!((&left.lane, &right.lane), (Lane::Float(one), Lane::Float(other)) if one.abs() == other.abs())
            && values.iter().flatten().any(is_zero)
            && (0..values.len()).any(frees_sign)
    }

    /// The value in a register, unless computing it is undefined.
    fn left_value(&self, register: Register, values: &mut [Option<Computed>]) -> Option<Computed> {
        let (pattern, slots) = (&self.rule.patterns[register], &self.slots[register]);
        let input = slots.input.map(|slot| self.inputs[slot]);
        let value = match pattern.kind {
            PatternKind::Any => input?.lane().into(),
            PatternKind::Same(first) => values[first].clone()?,
            PatternKind::Constant { .. } => self.constant(register)?.into(),
            PatternKind::Operation { opcode, .. } => {
                let operands =
                    slots.operands.iter().map(|&operand| self.left_value(operand, values));
                let operands: SmallVec<[Computed; 3]> = operands.collect::<Option<_>>()?;
                let (flags, predicate) = (self.flags(register), self.predicate(register));
                let result = self.types[pattern.class];
                let value = compute(&Operation { opcode, flags, predicate, result }, &operands)?;
                if input.is_some_and(|it| it.value == 1) { Lane::Poison.into() } else { value }
            }
        };
        values[register] = Some(value.clone());
        Some(value)
    }

    fn right_value(&self, plan: &Plan, matched: &[Option<Computed>]) -> Option<Computed> {
        let mut choices = self.choices.iter().map(|&slot| self.inputs[slot].lane());
        let mut values: SmallVec<[Computed; 8]> = SmallVec::new();
        for step in &plan.steps {
            values.push(match *step {
                Planned::Matched(register) => matched[register].clone()?,
                Planned::Constant { ref lane, .. } => lane.clone().into(),
                Planned::Vector { .. } => unreachable!("a case has one lane"),
                Planned::Operation { opcode: Opcode::Freeze, ref operands, .. } => {
                    let (frozen, choice) = (values[operands[0]].clone(), choices.next()?);
                    if frozen.lane.is_poison() { choice.into() } else { frozen }
                }
                Planned::Operation { opcode, flags, predicate, ref operands, class } => {
                    let operands: SmallVec<[Computed; 3]> =
                        operands.iter().map(|&operand| values[operand].clone()).collect();
                    compute(
                        &Operation { opcode, flags, predicate, result: self.types[class] },
                        &operands,
                    )?
                }
            });
        }
        Some(values.swap_remove(plan.result_index()))
    }

    fn refines(&self, plan: &Plan, left: &Computed, right: &Computed) -> bool {
        let (Lane::Float(expected), Lane::Float(found)) = (&left.lane, &right.lane) else {
            return left.lane.is_poison() || left.lane == right.lane;
        };
        if expected.is_zero() && found.is_zero() {
            let frees_sign = |step: &Planned| matches!(step, Planned::Operation { flags, .. } if flags.contains(Flags::NSZ));
            return self.flags(0).contains(Flags::NSZ)
                || expected == found && !plan.steps.iter().any(frees_sign);
        }
        if left.is_any_nan { found.is_nan() } else { expected == found && !right.is_any_nan }
    }

    fn describe(&self, values: &[Option<Computed>], right: Option<&Computed>) -> String {
        let mut text = format!("{} is wrong. The left side, in pre-order:\n", self.rule.name);
        for (register, value) in values.iter().enumerate() {
            let _ = match self.rule.patterns[register].kind {
                PatternKind::Operation { opcode, .. } => {
                    let (flags, predicate) = (self.flags(register), self.predicate(register));
                    write!(text, "  {} {flags:?} {predicate:?}", opcode.name())
                }
                _ => write!(text, "    operand"),
            };
            let _ = writeln!(text, " = {:?}", value.as_ref().map(|it| &it.lane));
        }
        for &(query, about, slot) in &self.answers {
            let _ = writeln!(text, "  {query:?} of {about:?} = {:?}", self.matched[slot].lane());
        }
        match right {
            Some(right) => text + &format!("The right side gives {:?}.", right.lane),
            None => text + "The right side is undefined.",
        }
    }
}

/// The result of an operation, unless it is undefined.
fn compute(operation: &Operation, operands: &[Computed]) -> Option<Computed> {
    let lanes: SmallVec<[Lane; 3]> = operands.iter().map(|operand| operand.lane.clone()).collect();
    let lane = match evaluate_lane(Mode::Replace, &FloatEnvironment::default(), operation, &lanes) {
        Outcome::Value(lane) => lane,
        Outcome::UndefinedBehaviour | Outcome::Declined => return None,
    };
    let is_any_nan = match operation.opcode {
        Opcode::Select => {
            operands[if lanes[0] == Lane::from_bool(true) { 1 } else { 2 }].is_any_nan
        }
        Opcode::FNeg | Opcode::FAbs | Opcode::CopySign => operands[0].is_any_nan,
        _ => lane.as_float().is_some_and(|number| number.is_nan()),
    };
    Some(Computed { lane, is_any_nan })
}

/// Whether an analysis could give `answer` about these values.
fn is_sound_answer(query: Query, answer: &Lane, first: &Lane, second: &Lane) -> bool {
    let Some(answer) = answer.as_int() else { return false };
    let is_promise = answer.is_one();
    match (query, first) {
        (Query::IsNeverPoison, _) => !is_promise || !first.is_poison(),
        (Query::PoisonImplies, _) => !is_promise || !first.is_poison() || second.is_poison(),
        (Query::KnownZero, Lane::Int(number)) => !answer.intersects(number),
        (Query::KnownOne, Lane::Int(number)) => answer.is_subset_of(number),
        (Query::SignBits, Lane::Int(number)) => answer.to_u32_saturating() <= number.sign_bits(),
        (Query::UnsignedMin, Lane::Int(number)) => answer.ule(number),
        (Query::UnsignedMax, Lane::Int(number)) => answer.uge(number),
        (Query::SignedMin, Lane::Int(number)) => answer.sle(number),
        (Query::SignedMax, Lane::Int(number)) => answer.sge(number),
        (Query::IsNonZero, Lane::Int(number)) => !is_promise || !number.is_zero(),
        (Query::HasAtMostOneBit, Lane::Int(number)) => !is_promise || number.count_ones() <= 1,
        (Query::Differ, Lane::Int(_)) => !is_promise || first != second,
        (Query::Holds(predicate), Lane::Int(number)) => {
            !is_promise || second.as_int().is_none_or(|other| predicate.holds(number, other))
        }
        (Query::HasExactReciprocal, Lane::Float(number)) => {
            !is_promise || number.exact_reciprocal().is_some()
        }
        (Query::FloatClasses, Lane::Float(number)) => {
            FloatClasses::from_mask(answer.low_u64()).contains(number.class())
        }
        _ => true,
    }
}

impl Bindings for Case<'_> {
    fn constant(&self, register: Register) -> Option<Lane> {
        let pattern = &self.rule.patterns[register];
        match pattern.kind {
            PatternKind::Constant { literal: Some(it), .. } => {
                literal_lane(it, self.types[pattern.class])
            }
            _ => Some(self.matched[self.slots[register].matched?].lane()),
        }
    }

    fn flags(&self, register: Register) -> Flags {
        let slots = &self.slots[register];
        match (&self.rule.patterns[register].kind, slots.matched) {
            (PatternKind::Operation { flags, .. }, Some(slot)) => {
                *flags | self.matched[slot].subset(slots.free_flags)
            }
            _ => Flags::empty(),
        }
    }

    fn predicate(&self, register: Register) -> Option<Predicate> {
        match self.rule.patterns[register].kind {
            PatternKind::Operation { predicate: Some(predicate), .. } => Some(predicate),
            _ => Some(self.matched[self.slots[register].predicate?].predicate()),
        }
    }

    fn lane_type(&self, _: &Rule, class: Class) -> Option<LaneType> {
        Some(self.types[class])
    }

    fn environment(&self) -> FloatEnvironment {
        FloatEnvironment::default()
    }

    fn ask(&self, query: Query, about: [Register; 2]) -> Int {
        let slot = self.answer_slot(query, about).expect("each query has a variable");
        self.matched[slot].lane().bits().expect("an answer is never poison")
    }
}
