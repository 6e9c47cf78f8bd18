//! Operations on integers.

use std::cmp::Ordering;

use foldwright_ir::{Flags, Opcode, Predicate};
use foldwright_num::Int;

use super::{Lane, Operation, cost};

/// Whether a division has, or may have, a divisor of zero or a quotient that overflows.
pub(super) fn is_undefined_division(opcode: Opcode, dividend: &Lane, divisor: &Lane) -> bool {
    let Lane::Int(divisor) = divisor else { return true };
    let signed = !matches!(opcode, Opcode::UDiv | Opcode::URem | Opcode::CeilUDiv);
    let may_be_least = dividend.is_poison() || dividend.as_int().is_some_and(Int::is_signed_min);
    divisor.is_zero() || (signed && divisor.is_all_ones() && may_be_least)
}

pub(super) fn evaluate(operation: &Operation, operands: &[Lane]) -> Option<Lane> {
    cost(operation, operands)?;
    let (value, poison) = match operands {
        [Lane::Int(value)] => unary(operation, value)?,
        [Lane::Int(left), Lane::Int(right)] => binary(operation, left, right)?,
        [Lane::Int(high), Lane::Int(low), Lane::Int(amount)] => {
            (funnel_shift(operation.opcode, high, low, amount)?, false)
        }
        _ => return None,
    };
    Some(if poison { Lane::Poison } else { Lane::Int(value) })
}

/// A short way to what [`super::evaluate_lane`] gives for two numbers of up to 64 bits, with `None`
/// for poison. It declines divisions and all that is no operation on two integers.
#[inline]
pub(crate) fn evaluate_words(
    operation: &Operation,
    left: &Int,
    right: &Int,
) -> Option<Option<Int>> {
    (left.width() <= 64 && !operation.opcode.is_division()).then_some(())?;
    binary(operation, left, right).map(|(value, is_poison)| (!is_poison).then_some(value))
}

/// The result, and whether it is poison.
fn unary(operation: &Operation, value: &Int) -> Option<(Int, bool)> {
    let (width, flags) = (operation.result.bits(), operation.flags);
    Some(match operation.opcode {
        Opcode::Trunc => {
            let poison = (flags.contains(Flags::NUW) && value.active_bits() > width)
                || (flags.contains(Flags::NSW) && value.significant_bits() > width);
            (value.trunc(width), poison)
        }
        Opcode::ZExt => (value.zext(width), flags.contains(Flags::NNEG) && value.is_negative()),
        Opcode::SExt => (value.sext(width), false),
        Opcode::Ctpop => (Int::new(width, value.count_ones().into()), false),
        Opcode::Bswap if width.is_multiple_of(8) => (value.swap_bytes(), false),
        Opcode::BitReverse => (value.reverse_bits(), false),
        _ => return None,
    })
}

/// The result, and whether it is poison.
fn binary(operation: &Operation, left: &Int, right: &Int) -> Option<(Int, bool)> {
    type Checked = fn(&Int, &Int) -> (Int, bool);
    let has = |flag| operation.flags.contains(flag);
    let wraps = |signed: Checked, unsigned: Checked| {
        (has(Flags::NSW) && signed(left, right).1) || (has(Flags::NUW) && unsigned(left, right).1)
    };
    let count = |bits: u32| (Int::new(left.width(), bits.into()), left.is_zero() && right.is_one());
    Some(match operation.opcode {
        Opcode::Add => (left + right, wraps(Int::sadd_overflow, Int::uadd_overflow)),
        Opcode::Sub => (left - right, wraps(Int::ssub_overflow, Int::usub_overflow)),
        Opcode::Mul => (left * right, wraps(Int::smul_overflow, Int::umul_overflow)),
        Opcode::UDiv => (left.udiv(right)?, has(Flags::EXACT) && !left.urem(right)?.is_zero()),
        Opcode::SDiv => (left.sdiv(right)?, has(Flags::EXACT) && !left.srem(right)?.is_zero()),
        Opcode::Or => (left | right, has(Flags::DISJOINT) && left.intersects(right)),
        Opcode::Shl | Opcode::LShr | Opcode::AShr | Opcode::UShlSat | Opcode::SShlSat => {
            shift(operation, left, right.to_u32_saturating())?
        }
        Opcode::ICmp => {
            let Some(Predicate::Int(predicate)) = operation.predicate else { return None };
            let poison = has(Flags::SAMESIGN) && left.is_negative() != right.is_negative();
            (Int::from_bool(predicate.holds(left, right)), poison)
        }
        Opcode::Abs => (left.abs(), left.is_signed_min() && right.is_one()),
        Opcode::Ctlz => count(left.leading_zeros()),
        Opcode::Cttz => count(left.trailing_zeros()),
        _ => (never_poison(operation, left, right)?, false),
    })
}

fn never_poison(operation: &Operation, left: &Int, right: &Int) -> Option<Int> {
    let three_way = |order: Ordering| Int::from_i64(operation.result.bits(), order as i64);
    Some(match operation.opcode {
        Opcode::And => left & right,
        Opcode::Xor => left ^ right,
        Opcode::URem => left.urem(right)?,
        Opcode::SRem => left.srem(right)?,
        Opcode::CeilUDiv => left.udiv_ceil(right)?,
        Opcode::CeilSDiv => left.sdiv_ceil(right)?,
        Opcode::FloorSDiv => left.sdiv_floor(right)?,
        Opcode::UMin => left.umin(right),
        Opcode::UMax => left.umax(right),
        Opcode::SMin => left.smin(right),
        Opcode::SMax => left.smax(right),
        Opcode::UCmp => three_way(left.unsigned_cmp(right)),
        Opcode::SCmp => three_way(left.signed_cmp(right)),
        Opcode::UAddSat => left.uadd_sat(right),
        Opcode::SAddSat => left.sadd_sat(right),
        Opcode::USubSat => left.usub_sat(right),
        Opcode::SSubSat => left.ssub_sat(right),
        _ => return None,
    })
}

/// The result, and whether it is poison.
fn shift(operation: &Operation, value: &Int, amount: u32) -> Option<(Int, bool)> {
    let has = |flag| operation.flags.contains(flag);
    let inexact = || has(Flags::EXACT) && value.trailing_zeros() < amount;
    let (shifted, broken) = match operation.opcode {
        Opcode::Shl => {
            let wraps = (has(Flags::NSW) && value.sshl_overflow(amount).1)
                || (has(Flags::NUW) && value.ushl_overflow(amount).1);
            (value.shl(amount), wraps)
        }
        Opcode::LShr => (value.lshr(amount), inexact()),
        Opcode::AShr => (value.ashr(amount), inexact()),
        Opcode::UShlSat => (value.ushl_sat(amount), false),
        Opcode::SShlSat => (value.sshl_sat(amount), false),
        _ => return None,
    };
    Some((shifted, broken || amount >= value.width()))
}

/// A funnel shift's amount, modulo the width.
pub(super) fn funnel_amount(amount: &Int) -> Option<u32> {
    Some(amount.urem(&Int::new(amount.width(), amount.width().into()))?.to_u32_saturating())
}

fn funnel_shift(opcode: Opcode, high: &Int, low: &Int, amount: &Int) -> Option<Int> {
    match opcode {
        Opcode::Fshl => Some(high.funnel_shift_left(low, funnel_amount(amount)?)),
        Opcode::Fshr => Some(high.funnel_shift_right(low, funnel_amount(amount)?)),
        _ => None,
    }
}
