//! Works out a matched rule's conditions and constants, and plans its right side.
//!
//! The matcher and the test of refinement both come through here. The prover reads the same
//! expressions as SMT terms. Recursion follows a rule's own text, whose depth the checker bounds.

use foldwright_ir::{Flags, Opcode, Predicate};
use foldwright_num::{Float, FloatKind, Int};
use foldwright_rules::{
    Class, ExprId, ExprKind, Literal, PredicateBase, PredicateExpr, Query, Register, Rule,
    is_scalar_operand,
};
use smallvec::SmallVec;

use crate::eval::{
    FloatEnvironment, Lane, LaneType, Mode, Operation, evaluate_lane, evaluate_words,
};

/// What a left side has matched.
pub(crate) trait Bindings {
    fn constant(&self, register: Register) -> Option<Lane>;
    fn flags(&self, register: Register) -> Flags;
    fn predicate(&self, register: Register) -> Option<Predicate>;
    /// The type of a class, unless it is neither an integer nor a float.
    fn lane_type(&self, rule: &Rule, class: Class) -> Option<LaneType>;
    fn environment(&self) -> FloatEnvironment;
    fn ask(&self, query: Query, registers: [Register; 2]) -> Int;
}

/// One value of a right side.
#[derive(Clone, Debug)]
pub(crate) enum Planned {
    Matched(Register),
    Constant {
        lane: Lane,
        class: Class,
        /// Whether it stays scalar where the rule works on vectors.
        is_scalar: bool,
    },
    /// A constant that differs from lane to lane.
    Vector {
        lanes: Vec<Lane>,
        class: Class,
    },
    Operation {
        opcode: Opcode,
        flags: Flags,
        predicate: Option<Predicate>,
        /// Indices of earlier steps.
        operands: SmallVec<[usize; 3]>,
        class: Class,
    },
}

/// The values of a right side, each after its operands.
#[derive(Clone)]
pub(crate) struct Plan {
    pub steps: Vec<Planned>,
    result: usize,
}

impl Plan {
    pub fn result_index(&self) -> usize {
        self.result
    }

    pub fn result(&self) -> &Planned {
        &self.steps[self.result]
    }
}

/// The right side of a matched rule, unless a condition fails or a constant cannot be had.
pub(crate) fn plan(rule: &Rule, bindings: &impl Bindings) -> Option<Plan> {
    let worker = Worker { rule, bindings, flag: Flags::empty() };
    if !rule.conditions.iter().all(|&condition| worker.truth(condition) == Some(true)) {
        return None;
    }
    let mut planner = Planner { worker, steps: Vec::new(), planned: SmallVec::new() };
    let result = planner.step(rule.result, false)?;
    Some(Plan { steps: planner.steps, result })
}

/// A literal as an integer of one width, if that holds it.
#[inline]
pub(super) fn literal_int(literal: Literal, width: u32) -> Option<Int> {
    match literal {
        Literal::Int(number) => {
            let fits = width >= 64 || number >> (width - u32::from(number < 0)) == number >> 63;
            fits.then(|| Int::from_i64(width, number))
        }
        Literal::SignedMin => Some(Int::signed_min(width)),
        Literal::SignedMax => Some(Int::signed_max(width)),
        Literal::Float(_) => None,
    }
}

/// A literal as a constant of one type, if that type holds it.
pub fn literal_lane(literal: Literal, ty: LaneType) -> Option<Lane> {
    match (literal, ty) {
        (_, LaneType::Int(width)) => literal_int(literal, width).map(Lane::Int),
        (Literal::Float(number), LaneType::Float(FloatKind::Single))
            if f64::from(number as f32) == number =>
        {
            Some(Lane::Float(Float::from_bits(FloatKind::Single, (number as f32).to_bits().into())))
        }
        (Literal::Float(number), LaneType::Float(FloatKind::Double)) => {
            Some(Lane::Float(Float::from_f64(number)))
        }
        (Literal::Float(number), LaneType::Float(kind)) => {
            Float::from_f64(number).convert_exactly(kind).map(Lane::Float)
        }
        _ => None,
    }
}

/// Whether an operation can go from the one type to the other.
pub fn is_well_typed(opcode: Opcode, from: LaneType, to: LaneType) -> bool {
    match opcode {
        Opcode::Trunc | Opcode::FpTrunc => from.bits() > to.bits(),
        Opcode::ZExt | Opcode::SExt | Opcode::FpExt => from.bits() < to.bits(),
        Opcode::Bitcast => from.bits() == to.bits(),
        Opcode::Bswap => to.bits().is_multiple_of(16),
        Opcode::UCmp | Opcode::SCmp => to.bits() > 1,
        _ => true,
    }
}

/// Works out constant expressions.
struct Worker<'a, B> {
    rule: &'a Rule,
    bindings: &'a B,
    /// The one fast-math flag that a variable bound by `fast?` now stands for.
    flag: Flags,
}

impl<B: Bindings> Worker<'_, B> {
    fn lane_type(&self, expr: ExprId) -> Option<LaneType> {
        self.bindings.lane_type(self.rule, self.rule.exprs[expr].class)
    }

    fn int(&self, expr: ExprId) -> Option<Int> {
        match self.constant(expr)? {
            Lane::Int(number) => Some(number),
            _ => None,
        }
    }

    fn truth(&self, expr: ExprId) -> Option<bool> {
        self.int(expr).map(|number| number.is_one())
    }

    fn predicate(&self, expr: &PredicateExpr) -> Option<Predicate> {
        let base = match expr.base {
            PredicateBase::Named(predicate) => predicate,
            PredicateBase::Matched(register) => self.bindings.predicate(register)?,
        };
        Some(expr.steps.iter().fold(base, |predicate, step| step.apply(predicate)))
    }

    fn flags(&self, written: &[(Flags, Option<ExprId>)]) -> Option<Flags> {
        let mut flags = Flags::empty();
        for &(group, condition) in written {
            for flag in group.iter() {
                let worker = Worker { flag, ..*self };
                flags.set(flag, condition.map_or(Some(true), |it| worker.truth(it))?);
            }
        }
        Some(flags)
    }

    /// The value of a constant expression, unless it is poison or undefined.
    fn constant(&self, expr: ExprId) -> Option<Lane> {
        let count = |number: Int| {
            let width = self.lane_type(expr)?.bits();
            (number.active_bits() <= width).then(|| Lane::Int(number.zext_or_trunc(width)))
        };
        let truth = match &self.rule.exprs[expr].kind {
            ExprKind::Matched(register) => return self.bindings.constant(*register),
            ExprKind::Literal(literal) => return literal_lane(*literal, self.lane_type(expr)?),
            ExprKind::Poison => return None,
            ExprKind::Width(class) => {
                return count(Int::new(
                    32,
                    self.bindings.lane_type(self.rule, *class)?.bits().into(),
                ));
            }
            ExprKind::Count(operand) => return count(self.int(*operand)?),
            ExprKind::Resize { signed, operand } => {
                let resize = if *signed { Int::sext_or_trunc } else { Int::zext_or_trunc };
                return Some(Lane::Int(resize(&self.int(*operand)?, self.lane_type(expr)?.bits())));
            }
            ExprKind::Apply { .. } => return self.applied(expr),
            ExprKind::Ask(query, registers) => {
                return Some(Lane::Int(self.bindings.ask(*query, *registers)));
            }
            ExprKind::HasFlags(register, group) => {
                let stands_for_one = *group == Flags::FAST && !self.flag.is_empty();
                self.bindings.flags(*register).contains(if stands_for_one {
                    self.flag
                } else {
                    *group
                })
            }
            ExprKind::And(left, right) => self.truth(*left)? && self.truth(*right)?,
            ExprKind::Or(left, right) => self.truth(*left)? || self.truth(*right)?,
            ExprKind::IsDefined(operand) => self.constant(*operand).is_some(),
            ExprKind::IsOneOf(subject, choices) => {
                let subject = self.predicate(subject)?;
                choices.iter().any(|choice| self.predicate(choice) == Some(subject))
            }
        };
        Some(Lane::from_bool(truth))
    }

    fn applied(&self, expr: ExprId) -> Option<Lane> {
        let ExprKind::Apply { opcode, flags, predicate, operands } = &self.rule.exprs[expr].kind
        else {
            return None;
        };
        let (opcode, result) = (*opcode, self.lane_type(expr)?);
        if !self.is_well_typed(opcode, operands[0], expr) {
            return None;
        }
        let mut lanes = [Lane::Poison, Lane::Poison, Lane::Poison];
        for (lane, &operand) in lanes.iter_mut().zip(operands) {
            *lane = self.constant(operand)?;
        }
        let predicate = predicate.as_ref().and_then(|predicate| self.predicate(predicate));
        let flags = if flags.is_empty() { Flags::empty() } else { self.flags(flags)? };
        let operation = Operation { opcode, flags, predicate, result };
        if let ([Lane::Int(left), Lane::Int(right), _], 2) = (&lanes, operands.len())
            && let Some(answer) = evaluate_words(&operation, left, right)
        {
            return answer.map(Lane::Int);
        }
        let is_float = matches!(lanes[0], Lane::Float(_)) || matches!(result, LaneType::Float(_));
        let environment =
            if is_float { self.bindings.environment() } else { FloatEnvironment::default() };
        let outcome =
            evaluate_lane(Mode::Replace, &environment, &operation, &lanes[..operands.len()]);
        outcome.value().filter(|lane| !lane.is_poison())
    }

    #[inline(always)]
    fn is_well_typed(&self, opcode: Opcode, operand: ExprId, result: ExprId) -> bool {
        let has_limits =
            opcode.is_cast() || matches!(opcode, Opcode::Bswap | Opcode::UCmp | Opcode::SCmp);
        !has_limits
            || (self.lane_type(operand).zip(self.lane_type(result)))
                .is_some_and(|(from, to)| is_well_typed(opcode, from, to))
    }
}

struct Planner<'a, B> {
    worker: Worker<'a, B>,
    steps: Vec<Planned>,
    /// The step of each operation planned so far, so that a `let` is built once.
    planned: SmallVec<[(ExprId, usize); 4]>,
}

impl<B: Bindings> Planner<'_, B> {
    fn step(&mut self, id: ExprId, is_scalar: bool) -> Option<usize> {
        if let Some(&(_, step)) = self.planned.iter().find(|(planned, _)| *planned == id) {
            return Some(step);
        }
        let expr = &self.worker.rule.exprs[id];
        let class = expr.class;
        let planned = match &expr.kind {
            _ if expr.is_constant => {
                Planned::Constant { lane: self.worker.constant(id)?, class, is_scalar }
            }
            ExprKind::Matched(register) => Planned::Matched(*register),
            ExprKind::Resize { signed, operand } => {
                let (from, to) = (self.worker.lane_type(*operand)?, self.worker.lane_type(id)?);
                let source = self.step(*operand, false)?;
                let opcode = match from.bits().cmp(&to.bits()) {
                    std::cmp::Ordering::Equal => return Some(source),
                    std::cmp::Ordering::Greater => Opcode::Trunc,
                    std::cmp::Ordering::Less if *signed => Opcode::SExt,
                    std::cmp::Ordering::Less => Opcode::ZExt,
                };
                let operands = SmallVec::from_slice(&[source]);
                Planned::Operation {
                    opcode,
                    flags: Flags::empty(),
                    predicate: None,
                    operands,
                    class,
                }
            }
            ExprKind::Apply { opcode, flags, predicate, operands } => {
                if !self.worker.is_well_typed(*opcode, operands[0], id) {
                    return None;
                }
                let steps = operands.iter().enumerate();
                let steps =
                    steps.map(|(index, &it)| self.step(it, is_scalar_operand(*opcode, index)));
                Planned::Operation {
                    opcode: *opcode,
                    operands: steps.collect::<Option<_>>()?,
                    flags: self.worker.flags(flags)?,
                    predicate: predicate.as_ref().and_then(|it| self.worker.predicate(it)),
                    class,
                }
            }
            _ => Planned::Constant { lane: Lane::Poison, class, is_scalar },
        };
        if matches!(planned, Planned::Operation { .. }) {
            self.planned.push((id, self.steps.len()));
        }
        self.steps.push(planned);
        Some(self.steps.len() - 1)
    }
}
