//! The `llvm.experimental.constrained` intrinsics, whose rounding and exceptions are stated.
//!
//! A call whose exceptions must be raised stays, even once its result is known.

use foldwright_ir::{ConstantKind, Flags, Op, Opcode, Value};
use foldwright_num::{Arithmetic, Float, FloatClasses, FloatPredicate, Round, Status};
use foldwright_rewrite::eval::{self, Lane, SubnormalMode};
use foldwright_rewrite::{Facts, Host};
use smallvec::SmallVec;

use super::floats::{decided_by_classes, passed_nan};
use crate::Scope;
use crate::module::Field;

/// The directions that `round.dynamic` may stand for.
const DIRECTIONS: [(&[u8], Round); 5] = [
    (b"round.tonearest", Round::NearestTiesToEven),
    (b"round.downward", Round::TowardNegative),
    (b"round.upward", Round::TowardPositive),
    (b"round.towardzero", Round::TowardZero),
    (b"round.tonearestaway", Round::NearestTiesToAway),
];

/// The operation that a constrained intrinsic does, by its name without `llvm.`.
pub(super) fn opcode_of(name: &str) -> Option<Opcode> {
    match name.strip_prefix("experimental.constrained.")? {
        "fcmps" => Some(Opcode::FCmp),
        "trunc" => Some(Opcode::FTrunc),
        "log2" => Some(Opcode::Log2),
        name => Opcode::named(name),
    }
}

struct Constrained<'c, 'a> {
    scope: Scope<'c>,
    facts: &'c Facts<'a>,
    call: Op,
    opcode: Opcode,
    operands: &'a [Value],
    /// The arguments that are metadata.
    modes: SmallVec<[&'c [u8]; 2]>,
    /// Whether a quiet NaN is an invalid operand.
    signals: bool,
}

/// `constrained.fadd(1.0, 2.0)` --> `3.0`, and `constrained.fadd(x, -0.0)` --> `x` where the modes allow.
pub(super) fn constrained_result(
    scope: Scope<'_>,
    facts: &Facts<'_>,
    call: Op,
    name: &str,
) -> Option<Value> {
    let opcode = opcode_of(name)?;
    let (operands, modes) =
        scope.module.arguments(facts.body, call).split_at_checked(opcode.arity()?)?;
    let text = |&mode: &Value| match scope.context.constant_kind(mode)? {
        &ConstantKind::Metadata(node) => scope.module.metadata.string(Field::Link(node)),
        _ => None,
    };
    let modes = modes.iter().map(text).collect::<Option<_>>()?;
    let call = Constrained {
        scope,
        facts,
        call,
        opcode,
        operands,
        modes,
        signals: name.ends_with("fcmps"),
    };
    call.evaluate().or_else(|| call.simplify())
}

impl Constrained<'_, '_> {
    fn has_mode(&self, mode: &[u8]) -> bool {
        self.modes.contains(&mode)
    }

    /// The directions in which the result may be rounded.
    fn directions(&self) -> impl Iterator<Item = Round> {
        let is_stated = DIRECTIONS.iter().any(|it| self.has_mode(it.0));
        DIRECTIONS.into_iter().filter(move |it| !is_stated || self.has_mode(it.0)).map(|it| it.1)
    }

    fn evaluate(&self) -> Option<Value> {
        let flushes = self.facts.subnormal_mode(self.operands[0]) != SubnormalMode::default();
        let is_flushed = |lane: &Lane| flushes && lane.as_float().is_some_and(Float::is_subnormal);
        self.scope.map_lanes(self.facts.body.result_type(self.call), self.operands, |lanes| {
            let numbers: SmallVec<[Float; 3]> =
                lanes.iter().map(Lane::as_float).collect::<Option<_>>()?;
            let mut results = self.directions().map(|round| self.compute(&numbers, round));
            let (result, status) = results.next()??;
            let is_certain = results.all(|other| other.is_some_and(|other| other.0 == result));
            let is_silent = status.is_empty() || !self.has_mode(b"fpexcept.strict");
            (is_certain && is_silent && !is_flushed(&result) && !lanes.iter().any(is_flushed))
                .then_some(result)
        })
    }

    fn compute(&self, numbers: &[Float], round: Round) -> Option<(Lane, Status)> {
        use Opcode::*;
        let is_invalid = |it: &Float| it.is_signalling() || self.signals && it.is_nan();
        let validity = if numbers.iter().any(is_invalid) { Status::INVALID_OP } else { Status::OK };
        let (number, status) = match (self.opcode, numbers) {
            (FCmp, &[left, right]) => {
                let holds = FloatPredicate::from_name(self.modes.first()?)?.holds(left, right);
                return Some((Lane::from_bool(holds), validity));
            }
            (FAdd, &[left, right]) => left.apply(Arithmetic::Add, right, round),
            (FSub, &[left, right]) => left.apply(Arithmetic::Subtract, right, round),
            (FMul, &[left, right]) => left.apply(Arithmetic::Multiply, right, round),
            (FDiv, &[left, right]) => left.apply(Arithmetic::Divide, right, round),
            (FRem, &[left, right]) => left.apply(Arithmetic::Modulo, right, round),
            (Fma | FMulAdd, &[left, right, addend]) => left.fma_rounded(right, addend, round),
            (opcode, &[number]) => {
                let own = eval::rounding(opcode)?;
                let whole = number.round_to_integral(if matches!(opcode, Rint | NearbyInt) {
                    round
                } else {
                    own
                });
                let is_inexact = opcode == Rint && !number.is_nan() && whole != number;
                let whole = if number.is_signalling() { Float::nan(number.kind()) } else { whole };
                (whole, if is_inexact { Status::INEXACT } else { validity })
            }
            _ => return None,
        };
        Some((Lane::Float(number), status))
    }

    fn simplify(&self) -> Option<Value> {
        use Opcode::*;
        let (scope, facts, operands) = (self.scope, self.facts, self.operands);
        let (flags, ty) = (facts.body.flags(self.call), facts.body.result_type(self.call));
        let is_default = self.has_mode(b"fpexcept.ignore") && self.has_mode(b"round.tonearest");
        if !matches!(self.opcode, FAdd | FSub | FMul | FDiv | FRem | Fma | FMulAdd | Ldexp) {
            return None;
        }
        if operands.iter().any(|&it| scope.context.is_poison(it)) {
            return Some(scope.context.poison(ty));
        }
        if is_default
            && self.opcode != Ldexp
            && operands.iter().any(|&it| scope.context.is_undef(it))
        {
            return super::undefined::arithmetic_of_undef(scope, ty, flags);
        }
        if !self.has_mode(b"fpexcept.strict")
            && let Some(nan) = passed_nan(scope, facts, flags, operands)
        {
            return Some(nan);
        }
        let may_skip = self.has_mode(b"fpexcept.ignore") || flags.contains(Flags::NNAN);
        let unchanged = may_skip.then(|| self.term_beside_zero(flags)).flatten();
        unchanged.or_else(|| {
            let is_exact = is_default || self.opcode == Ldexp;
            is_default.then(|| self.with_default_modes(flags)).flatten().or_else(|| {
                is_exact.then(|| decided_by_classes(scope, facts, self.opcode, flags, operands))?
            })
        })
    }

    /// The number in every lane of a constant that is not poison.
    fn number(&self, value: Value) -> Option<Float> {
        self.scope.constant(self.facts.body, value, true)?.as_float()
    }

    /// The `x` of a sum of `x` and a zero, if that is `x` even where it is the other zero.
    fn term_beside_zero(&self, flags: Flags) -> Option<Value> {
        let (left, right) = (self.operands[0], self.operands[1]);
        let (term, zero) = match (self.opcode, self.number(left), self.number(right)) {
            (Opcode::FAdd, _, Some(zero)) => (left, zero),
            (Opcode::FAdd, Some(zero), _) => (right, zero),
            (Opcode::FSub, _, Some(zero)) => (left, -zero),
            (Opcode::FSub, Some(zero), _) => {
                (self.facts.operands_of::<1>(right, Opcode::FNeg)?[0], zero)
            }
            _ => return None,
        };
        // Opposite zeros add up to a negative one just when rounding downward.
        let keeps_other_zero =
            self.directions().all(|it| (it == Round::TowardNegative) != zero.is_negative());
        let other_zero = FloatClasses::ZERO - zero.class();
        let is_kept = flags.contains(Flags::NSZ)
            || keeps_other_zero
            || !self.facts.float_classes_as_read(term).intersects(other_zero);
        (zero.is_zero() && is_kept).then_some(term)
    }

    fn with_default_modes(&self, flags: Flags) -> Option<Value> {
        let (left, right) = (self.operands[0], self.operands[1]);
        let is_one = |value| self.number(value).is_some_and(Float::is_one);
        let negates = |one, other| self.facts.operands_of(one, Opcode::FNeg) == Some([other]);
        let number = match self.opcode {
            Opcode::FMul | Opcode::FDiv if is_one(right) => return Some(left),
            Opcode::FMul if is_one(left) => return Some(right),
            _ if !flags.contains(Flags::NNAN) => return None,
            Opcode::FAdd if negates(left, right) || negates(right, left) => Float::zero,
            Opcode::FDiv if left == right => Float::one,
            _ => return None,
        };
        let lane = Lane::Float(number(self.facts.float_kind(left)?));
        Some(self.scope.constant_of(self.facts.body.ty(left), lane))
    }
}
