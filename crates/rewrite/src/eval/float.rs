//! Operations that take or give floats, and the limits that each mode puts on them.

use foldwright_ir::{Flags, Opcode, Predicate};
use foldwright_num::{Arithmetic, Float, FloatClasses, FloatKind, Int, Round, Status};
use smallvec::SmallVec;

use super::{FloatEnvironment, Lane, LaneType, Mode, Operation, Subnormals, math};

/// Whether the operation only moves or tests bits: it never rounds, flushes or signals.
fn is_bitwise(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, FNeg | FAbs | CopySign | IsFpClass | Select | Freeze | Bitcast)
}

/// Whether the operation gives the lesser or the greater of two floats.
pub fn is_extreme(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum)
}

/// The direction of a function that rounds to an integer.
pub fn rounding(opcode: Opcode) -> Option<Round> {
    match opcode {
        Opcode::Floor => Some(Round::TowardNegative),
        Opcode::Ceil => Some(Round::TowardPositive),
        Opcode::FTrunc => Some(Round::TowardZero),
        Opcode::Round => Some(Round::NearestTiesToAway),
        Opcode::RoundEven | Opcode::Rint | Opcode::NearbyInt => Some(Round::NearestTiesToEven),
        _ => None,
    }
}

/// The closed list of [`Mode::Exact`]: what IEEE 754 fixes.
fn is_repeatable(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, FAdd | FSub | FMul | FDiv | FRem | FCmp | Sqrt | Fma | FMulAdd)
        || matches!(
            opcode,
            FpTrunc | FpExt | FpToUi | FpToSi | FpToUiSat | FpToSiSat | UiToFp | SiToFp
        )
        || is_bitwise(opcode)
        || is_extreme(opcode)
        || rounding(opcode).is_some()
}

/// Whether the operation takes in both halves of a pair of doubles, however far apart they lie.
fn reads_whole_pair(opcode: Opcode) -> bool {
    opcode.is_cast() || matches!(opcode, Opcode::FAdd | Opcode::FSub | Opcode::FMul | Opcode::FCmp)
}

pub(super) fn is_admitted(
    mode: Mode,
    environment: &FloatEnvironment,
    operation: &Operation,
    operands: &[Lane],
) -> bool {
    if mode == Mode::Replace {
        let is_faithful =
            || reads_whole_pair(operation.opcode) || floats(operands).all(Float::fits_precision);
        return is_bitwise(operation.opcode) || (!environment.strict && is_faithful());
    }
    let mut kinds = floats(operands).map(Float::kind).chain(operation.result.float_kind());
    is_repeatable(operation.opcode)
        && !environment.strict
        && !environment.relaxed_accuracy
        && !operation.flags.intersects(Flags::LICENCES)
        && kinds.all(|kind| kind != FloatKind::PpcDouble)
}

fn floats(operands: &[Lane]) -> impl Iterator<Item = Float> {
    operands.iter().filter_map(Lane::as_float)
}

/// Whether `nnan` or `ninf` rules this operand or result out.
pub(super) fn breaks_flags(flags: Flags, lane: &Lane) -> bool {
    lane.as_float().is_some_and(|value| {
        (flags.contains(Flags::NNAN) && value.is_nan())
            || (flags.contains(Flags::NINF) && value.is_infinite())
    })
}

pub(super) fn evaluate(
    mode: Mode,
    environment: &FloatEnvironment,
    operation: &Operation,
    operands: &[Lane],
) -> Option<Lane> {
    if operands.iter().any(|operand| breaks_flags(operation.flags, operand)) {
        return Some(Lane::Poison);
    }
    if is_bitwise(operation.opcode) {
        return compute(operation, operands);
    }
    let flush = |operand: &Lane| match *operand {
        Lane::Float(value) => {
            environment.subnormals(value.kind()).input.flush(mode, value).map(Lane::Float)
        }
        _ => Some(operand.clone()),
    };
    let operands: SmallVec<[Lane; 3]> = operands.iter().map(flush).collect::<Option<_>>()?;
    let result = compute(operation, &operands)?;
    if breaks_flags(operation.flags, &result) {
        return Some(Lane::Poison);
    }
    let Lane::Float(value) = result else { return Some(result) };
    if mode == Mode::Exact && !is_certain(environment, operation.opcode, &operands, value) {
        return None;
    }
    environment.subnormals(value.kind()).output.flush(mode, value).map(Lane::Float)
}

/// Whether run time has no other choice than `result`.
fn is_certain(
    environment: &FloatEnvironment,
    opcode: Opcode,
    operands: &[Lane],
    result: Float,
) -> bool {
    let subnormals = environment.subnormals(result.kind());
    // Some hardware flushes before it rounds, and so also what would round up to a normal number.
    let is_tiny =
        |value: Float| value.is_subnormal() || value.abs() == Float::smallest_normal(value.kind());
    if result.is_nan() || (subnormals.output != Subnormals::Ieee && is_tiny(result)) {
        return false;
    }
    match (opcode, operands) {
        (Opcode::FMulAdd, &[Lane::Float(left), Lane::Float(right), Lane::Float(addend)]) => {
            let product = left * right;
            product + addend == result && (subnormals == Default::default() || !is_tiny(product))
        }
        (Opcode::MinNum | Opcode::MaxNum, &[Lane::Float(left), Lane::Float(right)]) => {
            let opposite_zeros = left.is_zero() && right.is_zero() && left != right;
            !opposite_zeros && !left.is_signalling() && !right.is_signalling()
        }
        _ => true,
    }
}

/// The result under plain IEEE 754, with no regard to fast-math flags.
fn compute(operation: &Operation, operands: &[Lane]) -> Option<Lane> {
    let opcode = operation.opcode;
    match (operands, operation.result) {
        ([Lane::Int(value)], LaneType::Float(kind)) => from_int(operation, value, kind),
        (&[Lane::Float(value)], LaneType::Int(width)) => to_int(opcode, value, width),
        (&[Lane::Float(left), Lane::Float(right)], LaneType::Int(_)) => {
            match operation.predicate? {
                Predicate::Float(predicate) => Some(Lane::from_bool(predicate.holds(left, right))),
                Predicate::Int(_) => None,
            }
        }
        ([Lane::Float(value), Lane::Int(classes)], _) if opcode == Opcode::IsFpClass => Some(
            Lane::from_bool(FloatClasses::from_mask(classes.low_u64()).contains(value.class())),
        ),
        (&[Lane::Float(value)], LaneType::Float(kind)) if opcode.is_cast() => {
            defined(value.convert(kind)).map(Lane::Float)
        }
        _ => function(opcode, operands).map(Lane::Float),
    }
}

fn from_int(operation: &Operation, value: &Int, kind: FloatKind) -> Option<Lane> {
    let signed = match operation.opcode {
        Opcode::UiToFp if operation.flags.contains(Flags::NNEG) && value.is_negative() => {
            return Some(Lane::Poison);
        }
        Opcode::UiToFp => false,
        Opcode::SiToFp => true,
        _ => return None,
    };
    defined(Float::from_int(kind, value, signed)).map(Lane::Float)
}

fn to_int(opcode: Opcode, value: Float, width: u32) -> Option<Lane> {
    let (signed, saturates) = match opcode {
        Opcode::FpToUi => (false, false),
        Opcode::FpToSi => (true, false),
        Opcode::FpToUiSat => (false, true),
        Opcode::FpToSiSat => (true, true),
        _ => return None,
    };
    let (converted, status) = value.to_int(width, signed);
    Some(if saturates || !status.contains(Status::INVALID_OP) {
        Lane::Int(converted)
    } else {
        Lane::Poison
    })
}

/// An operation whose result has the format of its first operand.
fn function(opcode: Opcode, operands: &[Lane]) -> Option<Float> {
    match *operands {
        [Lane::Float(value)] => unary(opcode, value),
        [Lane::Float(left), Lane::Float(right)] => binary(opcode, left, right),
        [Lane::Float(value), Lane::Int(ref exponent)] => raise(opcode, value, exponent),
        [Lane::Float(left), Lane::Float(right), Lane::Float(addend)] => {
            defined(left.fma_rounded(right, addend, Round::NearestTiesToEven))
        }
        _ => None,
    }
}

/// The result, unless it stands for a value that a small format has no pattern for. Targets differ
/// in what they make of those.
fn defined((value, status): (Float, Status)) -> Option<Float> {
    let is_lost = status.intersects(Status::INVALID_OP | Status::OVERFLOW);
    (value.kind().has_infinity() || !is_lost).then_some(value)
}

fn unary(opcode: Opcode, value: Float) -> Option<Float> {
    let kind = value.kind();
    match opcode {
        Opcode::FNeg => kind.has_sign().then(|| -value),
        Opcode::FAbs => Some(value.abs()),
        Opcode::Sqrt => (kind.has_nan() || !value.is_negative()).then(|| value.sqrt()),
        // These two formats have several patterns for one number, and the target picks.
        Opcode::Canonicalize if matches!(kind, FloatKind::X87 | FloatKind::PpcDouble) => {
            let zero =
                if value.is_negative() { Float::negative_zero(kind) } else { Float::zero(kind) };
            value.is_zero().then_some(zero)
        }
        Opcode::Canonicalize => Some(value.quieted()),
        _ => match rounding(opcode) {
            Some(round) => Some(value.round_to_integral(round))
                .filter(|whole| kind.has_infinity() || whole.is_integer()),
            None => defined(math::unary(opcode, value)?),
        },
    }
}

fn binary(opcode: Opcode, left: Float, right: Float) -> Option<Float> {
    let arithmetic = |operation| defined(left.apply(operation, right, Round::NearestTiesToEven));
    match opcode {
        Opcode::FAdd => arithmetic(Arithmetic::Add),
        Opcode::FSub => arithmetic(Arithmetic::Subtract),
        Opcode::FMul => arithmetic(Arithmetic::Multiply),
        Opcode::FDiv => arithmetic(Arithmetic::Divide),
        Opcode::FRem => arithmetic(Arithmetic::Modulo),
        Opcode::CopySign => Some(left.copy_sign(right)),
        Opcode::MinNum => Some(left.min_num(right)),
        Opcode::MaxNum => Some(left.max_num(right)),
        Opcode::Minimum => Some(left.minimum(right)),
        Opcode::Maximum => Some(left.maximum(right)),
        Opcode::MinimumNum => Some(left.minimum_number(right)),
        Opcode::MaximumNum => Some(left.maximum_number(right)),
        _ => defined(math::binary(opcode, left, right)?),
    }
}

fn raise(opcode: Opcode, value: Float, exponent: &Int) -> Option<Float> {
    match opcode {
        Opcode::Ldexp => {
            let saturated = if exponent.is_negative() { i64::MIN } else { i64::MAX };
            defined(value.ldexp(exponent.to_i64().unwrap_or(saturated)))
        }
        Opcode::Powi => {
            let (exponent, status) = Float::from_int(FloatKind::Double, exponent, true);
            defined(math::binary(Opcode::Pow, value, exponent)?).filter(|_| status.is_empty())
        }
        _ => None,
    }
}

/// Whether the C function with this meaning may set `errno` on these operands: for a domain error,
/// a pole, or overflow or underflow in the operands' own type. True whenever that is not known.
pub fn may_set_errno(opcode: Opcode, operands: &[Lane]) -> bool {
    use Opcode::*;
    if is_bitwise(opcode) || is_extreme(opcode) || rounding(opcode).is_some() {
        return false;
    }
    let Some(result) = function(opcode, operands) else { return true };
    let all = |test: fn(Float) -> bool| floats(operands).all(test);
    let is_ordinary = all(|operand| operand.is_finite() && !operand.is_zero());
    if opcode == Atan2 && all(Float::is_zero) {
        // C lets a library call this a domain error.
        true
    } else if result.is_nan() {
        // Even with a NaN to add, multiplying zero by infinity may count as a domain error.
        opcode == Fma || all(|operand| !operand.is_nan())
    } else if result.is_infinite() {
        all(Float::is_finite)
    } else if result.is_zero() {
        // The other functions give zero only where that is the exact result.
        opcode == Fma
            || (is_ordinary && matches!(opcode, Exp | Exp2 | Exp10 | Pow | Atan2 | Erfc | Ldexp))
    } else {
        result.is_subnormal() && opcode != FRem
    }
}
