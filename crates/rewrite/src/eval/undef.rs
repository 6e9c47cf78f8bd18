//! Operations with an `undef` operand and no poison one.
//!
//! Each use of `undef` may be any value, so one choice of it gives a legal result. The result may
//! itself be `undef` only if every value comes of some choice, or if some choice gives poison.

use foldwright_ir::{Flags, Opcode, Predicate};
use foldwright_num::{Float, Int};
use smallvec::SmallVec;

use super::{FloatEnvironment, Lane, LaneType, Mode, Operation, evaluate_defined, float, integer};

/// All ten classes of `is_fpclass`.
const EVERY_CLASS: u64 = 0x3ff;

pub(super) fn evaluate(
    environment: &FloatEnvironment,
    operation: &Operation,
    operands: &[Lane],
) -> Option<Lane> {
    if reaches_every_value(operation, operands) {
        return Some(Lane::Undef);
    }
    fixed_result(operation, operands).or_else(|| {
        let choose = |(index, operand): (usize, &Lane)| match operand {
            Lane::Undef => choice(operation, operands, index),
            defined => Some(defined.clone()),
        };
        let chosen: SmallVec<[Lane; 3]> =
            operands.iter().enumerate().map(choose).collect::<Option<_>>()?;
        // Poison would be legal too, but a NaN does less harm.
        let flags = operation.flags - Flags::NNAN - Flags::NINF;
        evaluate_defined(Mode::Replace, environment, &Operation { flags, ..*operation }, &chosen)
    })
}

/// The first operand that is not `undef`.
fn defined_operand(operands: &[Lane]) -> Option<&Lane> {
    operands.iter().find(|operand| !operand.is_undef())
}

fn reaches_every_value(operation: &Operation, operands: &[Lane]) -> bool {
    use Opcode::*;
    let other = defined_operand(operands);
    let int_is = |test: fn(&Int) -> bool| other.is_none_or(|lane| lane.as_int().is_some_and(test));
    let is_negative_zero = |lane: &Lane| lane.as_float().is_some_and(Float::is_negative_zero);
    let is_one = |lane: &Lane| lane.as_float().is_some_and(Float::is_one);
    match operation.opcode {
        Add | Sub | Trunc | Bitcast | Bswap | BitReverse | FNeg | FpTrunc | FpToUi | FpToSi => true,
        // Code that clears a register this way expects zero.
        Xor => other.is_some(),
        Mul => int_is(|factor| factor.get_bit(0)),
        And => int_is(Int::is_all_ones),
        Or => int_is(Int::is_zero),
        UDiv | SDiv => int_is(Int::is_one),
        Shl | LShr | AShr => {
            let may_be_poison = operation.flags.intersects(Flags::POISON_GENERATING);
            !operands[1].is_undef() && (may_be_poison || int_is(Int::is_zero))
        }
        ICmp => {
            other.is_none()
                || matches!(operation.predicate, Some(Predicate::Int(p)) if p.is_equality())
        }
        Fshl | Fshr => {
            let kept = &operands[usize::from(operation.opcode == Fshr)];
            let moves_nothing =
                operands[2].as_int().is_none_or(|by| integer::funnel_amount(by) == Some(0));
            kept.is_undef() && (moves_nothing || operands[..2].iter().all(Lane::is_undef))
        }
        FAdd => other.is_none_or(is_negative_zero),
        FMul => other.is_none_or(is_one),
        FDiv => other.is_none() || is_one(&operands[1]),
        FSub => {
            other.is_none()
                || is_negative_zero(&operands[0])
                || operands[1].as_float().is_some_and(Float::is_positive_zero)
        }
        IsFpClass => {
            other.is_some()
                && int_is(|mask| !matches!(mask.low_u64() & EVERY_CLASS, 0 | EVERY_CLASS))
        }
        UMin | UMax | SMin | SMax | UAddSat | SAddSat | USubSat | SSubSat => other.is_none(),
        opcode => other.is_none() && (opcode == CopySign || float::is_extreme(opcode)),
    }
}

/// A result that some choice gives, whatever the other operands are.
fn fixed_result(operation: &Operation, operands: &[Lane]) -> Option<Lane> {
    use Opcode::*;
    let width = operation.result.bits();
    Some(match (operation.opcode, operands) {
        (Shl | LShr | AShr | UShlSat | SShlSat, [_, Lane::Undef]) => Lane::Poison,
        (Abs | Ctlz | Cttz, [_, Lane::Int(poisons)]) if poisons.is_one() => Lane::Poison,
        (Or | UMax | UAddSat | SAddSat, _) => Lane::Int(Int::all_ones(width)),
        (SMin, _) => Lane::Int(Int::signed_min(width)),
        (SMax, _) => Lane::Int(Int::signed_max(width)),
        (ICmp | FCmp, _) => Lane::from_bool(match operation.predicate? {
            Predicate::Int(predicate) => predicate.accepts(std::cmp::Ordering::Equal),
            Predicate::Float(predicate) => predicate.accepts(None),
        }),
        (IsFpClass, [_, Lane::Int(mask)]) => Lane::from_bool(mask.low_u64() & EVERY_CLASS != 0),
        (Mul | And | Xor | UMin | USubSat | SSubSat | UCmp | SCmp | Ctpop, _)
        | (Shl | LShr | AShr | UShlSat | SShlSat | ZExt | SExt, _)
        | (FpExt | UiToFp | SiToFp | FpToUiSat | FpToSiSat | Canonicalize, _) => {
            Lane::zero(operation.result)
        }
        (Abs | Ctlz | Cttz, [Lane::Undef, _]) => Lane::zero(operation.result),
        (opcode, _) if opcode.is_division() => Lane::zero(operation.result),
        _ => return None,
    })
}

/// The value to take operand `index` for.
fn choice(operation: &Operation, operands: &[Lane], index: usize) -> Option<Lane> {
    use Opcode::*;
    match operation.opcode {
        Fshl | Fshr => Some(Lane::zero(operation.result)),
        Abs | Ctlz | Cttz | Ldexp if index == 1 => Some(Lane::zero(LaneType::Int(1))),
        FAdd | FSub | FMul | FDiv | FRem | Fma | FMulAdd | Ldexp => {
            let kind = operation.result.float_kind().filter(|kind| kind.has_nan())?;
            Some(Lane::Float(Float::nan(kind)))
        }
        opcode if float::is_extreme(opcode) => defined_operand(operands).cloned(),
        _ => None,
    }
}
