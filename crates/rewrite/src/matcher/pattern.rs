//! Matches the left side of a rule against the IR.

use foldwright_ir::{Flags, Op, Opcode, Predicate, Type, Value};
use foldwright_num::{Float, FloatKind, Int};
use foldwright_rules::{Class, Domain, Pattern, PatternKind, Query, Register, Rule};

use super::lanes::plan_each_lane;
use super::plan::{Bindings, Plan, Planned, literal_int, literal_lane, plan};
use crate::eval::{FloatEnvironment, Lane, LaneType, Subnormals};
use crate::{Comparison, Facts};

/// As many as the rule checker lets a left side have.
const REGISTERS: usize = 32;

/// The values that a left side has matched so far.
pub(crate) struct Match<'f, 'a> {
    facts: &'f Facts<'a>,
    values: [Value; REGISTERS],
    /// For each register that holds an operation, that operation.
    ops: [Op; REGISTERS],
    /// A bit for each operation whose first two operands are taken the other way round.
    swapped: u32,
    /// Whether some constant so far was matched that differs from lane to lane.
    has_met_lanes: bool,
}

impl<'f, 'a> Match<'f, 'a> {
    #[inline]
    pub fn new(facts: &'f Facts<'a>, root: Op) -> Self {
        let values = [facts.body.result(root); REGISTERS];
        Self { facts, values, ops: [root; REGISTERS], swapped: 0, has_met_lanes: false }
    }

    pub fn value(&self, register: Register) -> Value {
        self.values[register]
    }

    /// Tries each order of the commutative operands until the rule applies.
    pub fn search(&mut self, rule: &Rule) -> Option<Plan> {
        self.swapped = 0;
        // The operations before `register` that have another order left to try.
        let mut untried: u32 = 0;
        let mut register = 0;
        loop {
            match rule.patterns.get(register) {
                Some(pattern) if self.fetch(pattern, register) => {
                    let is_new = self.swapped >> register & 1 == 0;
                    if is_new
                        && matches!(pattern.kind, PatternKind::Operation { may_swap: true, .. })
                    {
                        untried |= 1 << register;
                    }
                    if self.accepts(pattern, register) {
                        register += 1;
                        continue;
                    }
                }
                None if self.types_agree(rule) => {
                    if let Some(plan) = self.plan(rule) {
                        return Some(plan);
                    }
                }
                _ => {}
            }
            // Each step back counts up in a number of one bit for each operation, so this ends.
            register = untried.checked_ilog2()? as usize;
            untried &= !(1 << register);
            self.swapped = self.swapped & ((1 << register) - 1) | 1 << register;
        }
    }

    #[inline]
    fn plan(&self, rule: &Rule) -> Option<Plan> {
        let varying = if self.has_met_lanes { self.varying_constants(rule) } else { Vec::new() };
        let plan = if varying.is_empty() {
            plan(rule, self)
        } else {
            plan_each_lane(rule, self, &varying)
        };
        plan.filter(|plan| !self.casts_index(rule, plan))
    }

    fn varying_constants(&self, rule: &Rule) -> Vec<(Register, Vec<Lane>)> {
        let lanes = |(register, pattern): (Register, &Pattern)| match pattern.kind {
            PatternKind::Constant { literal: None, .. } if self.constant(register).is_none() => {
                Some((register, self.facts.host.lanes(self.values[register])?))
            }
            _ => None,
        };
        rule.patterns.iter().enumerate().filter_map(lanes).collect()
    }

    /// MLIR's `index` has no fixed width, and the casts of rules do not take or give it.
    fn casts_index(&self, rule: &Rule, plan: &Plan) -> bool {
        let is_cast =
            |step: &Planned| matches!(step, Planned::Operation { opcode, .. } if opcode.is_cast());
        plan.steps.iter().any(is_cast)
            && (0..rule.patterns.len()).any(|register| self.scalar_of(register) == Type::INDEX)
    }

    /// Loads a register, and makes the checks that no order of its own operands could change.
    #[inline]
    fn fetch(&mut self, pattern: &Pattern, register: Register) -> bool {
        let body = self.facts.body;
        if register > 0 {
            let is_swapped = self.swapped >> pattern.parent & 1 == 1 && pattern.operand < 2;
            let operands = body.operands(self.ops[pattern.parent]);
            let Some(&value) = operands.get(pattern.operand ^ usize::from(is_swapped)) else {
                return false;
            };
            self.values[register] = value;
        }
        let value = self.values[register];
        if let (0, PatternKind::Operation { flags, .. }) = (register, &pattern.kind) {
            // The table has chosen the rule by the root's opcode.
            return body.flags(self.ops[0]).contains(*flags)
                && (!pattern.once || body.has_one_use(value));
        }
        if pattern.once && !body.has_one_use(value) {
            return false;
        }
        let PatternKind::Operation { opcode, flags, .. } = pattern.kind else { return true };
        let found = body.defined_by(value, opcode).filter(|&op| body.flags(op).contains(flags));
        found.is_some_and(|op| {
            self.ops[register] = op;
            self.facts.is_transparent(op)
        })
    }

    #[inline]
    fn accepts(&mut self, pattern: &Pattern, register: Register) -> bool {
        let (body, value) = (self.facts.body, self.values[register]);
        match pattern.kind {
            PatternKind::Any => true,
            PatternKind::Same(first) => value == self.values[first],
            PatternKind::Constant { literal: None, .. }
                if body.context().as_int(value).is_some() =>
            {
                true
            }
            PatternKind::Constant { literal: None, allows_poison_lanes } => {
                self.lane(value, allows_poison_lanes).is_some()
                    || self.accepts_lanes(value, allows_poison_lanes)
            }
            PatternKind::Constant { literal: Some(literal), .. }
                if let Some(number) = body.context().as_int(value) =>
            {
                literal_int(literal, number.width()).is_some_and(|it| it == *number)
            }
            PatternKind::Constant { literal: Some(literal), allows_poison_lanes } => {
                self.lane(value, allows_poison_lanes).is_some_and(|lane| {
                    lane_type_of(&lane).and_then(|ty| literal_lane(literal, ty)) == Some(lane)
                })
            }
            PatternKind::Operation { opcode: Opcode::Bitcast, .. } => {
                let shape = |value| {
                    let (context, ty) = (body.context(), body.ty(value));
                    (context.is_vector(ty), LaneType::of(context, ty).map(LaneType::bits))
                };
                shape(value) == shape(body.operand(self.ops[register], 0))
            }
            PatternKind::Operation { opcode: Opcode::Select, allows_scalar_condition, .. } => {
                let is_vector = |value| body.context().is_vector(body.ty(value));
                allows_scalar_condition
                    || is_vector(value) == is_vector(body.operand(self.ops[register], 0))
            }
            PatternKind::Operation { predicate, .. } => {
                predicate.is_none() || predicate == self.predicate(register)
            }
        }
    }

    #[inline]
    fn accepts_lanes(&mut self, value: Value, allows_poison: bool) -> bool {
        let lanes = value.is_constant().then(|| self.facts.host.lanes(value)).flatten();
        let is_allowed = |lane: &Lane| !lane.is_undef() && (allows_poison || !lane.is_poison());
        let accepts = lanes.is_some_and(|lanes| lanes.iter().all(is_allowed));
        self.has_met_lanes |= accepts;
        accepts
    }

    #[inline]
    fn lane(&self, value: Value, skip_poison: bool) -> Option<Lane> {
        let Facts { host, body, .. } = *self.facts;
        match body.context().as_int(value) {
            Some(number) => Some(Lane::Int(number.clone())),
            None => {
                self.facts.is_constant(value).then(|| host.constant(body, value, skip_poison))?
            }
        }
    }

    #[inline]
    fn scalar_of(&self, register: Register) -> Type {
        self.facts.body.context().scalar(self.facts.body.ty(self.values[register]))
    }

    fn types_agree(&self, rule: &Rule) -> bool {
        rule.patterns.iter().enumerate().all(|(register, pattern)| {
            let (info, scalar) = (rule.classes[pattern.class], self.scalar_of(register));
            let is_int = scalar.int_width().is_some_and(|width| width > 0) || scalar == Type::INDEX;
            match (info.witness, info.domain) {
                (Some(witness), _) if witness != register => scalar == self.scalar_of(witness),
                (_, Domain::Any) => true,
                (_, Domain::Comparable) => is_int || scalar.is_pointer(),
                (_, Domain::Int) => is_int,
                (_, Domain::Fixed(width)) => scalar == Type::int(width),
                (_, Domain::Float) => scalar.is_float() && self.has_ieee_floats(scalar),
            }
        })
    }

    /// Rules are proved for IEEE formats with the default rounding, and apply nowhere else.
    fn has_ieee_floats(&self, scalar: Type) -> bool {
        let is_ieee = |kind: FloatKind| kind.has_infinity() && kind != FloatKind::PpcDouble;
        scalar.float_kind().is_some_and(is_ieee) && !self.facts.host.float_environment().strict
    }

    /// The scalar type of a class.
    pub fn scalar_type(&self, rule: &Rule, class: Class) -> Type {
        match (rule.classes[class].witness, rule.classes[class].domain) {
            (Some(witness), _) => self.scalar_of(witness),
            (None, Domain::Fixed(width)) => Type::int(width),
            (None, _) => unreachable!("the checker gives each class a witness or a width"),
        }
    }
}

fn lane_type_of(lane: &Lane) -> Option<LaneType> {
    match lane {
        Lane::Int(number) => Some(LaneType::Int(number.width())),
        Lane::Float(number) => Some(LaneType::Float(number.kind())),
        Lane::Poison | Lane::Undef => None,
    }
}

impl Bindings for Match<'_, '_> {
    fn constant(&self, register: Register) -> Option<Lane> {
        self.lane(self.values[register], true)
    }

    fn flags(&self, register: Register) -> Flags {
        self.facts.body.flags(self.ops[register])
    }

    fn predicate(&self, register: Register) -> Option<Predicate> {
        let predicate = self.facts.body.predicate(self.ops[register])?;
        Some(if self.swapped >> register & 1 == 1 { predicate.swapped() } else { predicate })
    }

    fn lane_type(&self, rule: &Rule, class: Class) -> Option<LaneType> {
        LaneType::of(self.facts.body.context(), self.scalar_type(rule, class))
    }

    fn environment(&self) -> FloatEnvironment {
        self.facts.host.float_environment()
    }

    fn ask(&self, query: Query, registers: [Register; 2]) -> Int {
        let (facts, value, other) =
            (self.facts, self.values[registers[0]], self.values[registers[1]]);
        let truth = match query {
            Query::KnownZero => return facts.known_bits(value).zero,
            Query::KnownOne => return facts.known_bits(value).one,
            Query::SignBits => {
                return Int::new(facts.known_bits(value).width(), facts.sign_bits(value).into());
            }
            Query::UnsignedMin => return facts.range(value, false).unsigned_min(),
            Query::UnsignedMax => return facts.range(value, false).unsigned_max(),
            Query::SignedMin => return facts.range(value, true).signed_min(),
            Query::SignedMax => return facts.range(value, true).signed_max(),
            Query::IsNonZero => facts.is_non_zero(value),
            Query::HasAtMostOneBit => facts.has_at_most_one_bit(value),
            Query::Differ => facts.differ(value, other),
            Query::Holds(predicate) => {
                facts.decide(Comparison::new(predicate, value, other)) == Some(true)
            }
            Query::KeepsSubnormals => self
                .scalar_of(registers[0])
                .float_kind()
                .is_some_and(|kind| self.environment().subnormals(kind).input == Subnormals::Ieee),
            Query::IsNeverPoison => facts.is_never_poison(value),
            Query::IsNeverUndef => facts.is_never_undef(value),
            Query::PoisonImplies => facts.poison_implies(value, other),
            Query::FloatClasses => {
                return Int::new(32, facts.float_classes_as_read(value).bits().into());
            }
            Query::HasExactReciprocal => {
                facts.float(value).and_then(Float::exact_reciprocal).is_some()
            }
            Query::HasOneUse => facts.body.has_one_use(value),
            Query::IsConstant => facts.is_constant(value),
            Query::MayChangeType => {
                facts.host.may_change_type(facts.body.ty(value), facts.body.ty(other))
            }
        };
        Int::from_bool(truth)
    }
}
