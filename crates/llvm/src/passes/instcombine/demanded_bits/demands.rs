//! The bits of each operand on which some bits of a result depend.

use foldwright_ir::{Flags, Op, Opcode};
use foldwright_num::{Int, IntPredicate};
use foldwright_rewrite::Facts;
use smallvec::{SmallVec, smallvec};

use super::WIDEST;

/// All the bits at or below the highest of `bits`: those on which a sum's or product's depend.
pub(super) fn with_lower(bits: &Int) -> Int {
    Int::low_bits(bits.width(), bits.active_bits())
}

/// The last input of a shift, if it is a constant below the width.
pub(super) fn constant_amount(facts: &Facts<'_>, shift: Op) -> Option<u32> {
    let amount = facts.int(*facts.body.inputs(shift).last()?)?;
    Some(amount.to_u32_saturating()).filter(|&it| it < amount.width())
}

/// The operands that `demanded` bits of `op` depend on only in part, each with those bits.
pub(super) fn demands(
    facts: &Facts<'_>,
    op: Op,
    demanded: &Int,
) -> Option<SmallVec<[(usize, Int); 2]>> {
    let (body, width) = (facts.body, demanded.width());
    let (opcode, flags) = (body.opcode(op), body.flags(op));
    let right = || facts.known_bits(body.operand(op, 1));
    let source_width = || facts.width(body.operand(op, 0)).filter(|&width| width <= WIDEST);
    let both = |left: Int, right: Int| Some(smallvec![(1, right), (0, left)]);
    let only = match opcode {
        // Only one side may lean on what is known of the other, since either may change.
        Opcode::And => return both(demanded & !right().zero, demanded.clone()),
        Opcode::Or => return both(demanded & !right().one, demanded.clone()),
        Opcode::Xor => return both(demanded.clone(), demanded.clone()),
        Opcode::Mul => return both(with_lower(demanded), with_lower(demanded)),
        Opcode::Add | Opcode::Sub => {
            // No carry comes out of low bits to which nothing is added.
            let idle = match demanded.trailing_zeros() {
                0 => 0,
                unused => unused.min(right().min_trailing_zeros()),
            };
            return both(with_lower(demanded) & !Int::low_bits(width, idle), with_lower(demanded));
        }
        Opcode::Select => return Some(smallvec![(1, demanded.clone()), (2, demanded.clone())]),
        Opcode::Fshl | Opcode::Fshr => match constant_amount(facts, op) {
            Some(amount @ 1..) if opcode == Opcode::Fshl => {
                return both(demanded.lshr(amount), demanded.shl(width - amount));
            }
            _ => {
                let within_width = Int::low_bits(width, width.ilog2());
                return width.is_power_of_two().then(|| smallvec![(2, within_width)]);
            }
        },
        Opcode::Trunc => demanded.zext(source_width()?),
        Opcode::ZExt => demanded.trunc(source_width()?),
        Opcode::SExt => {
            let narrow = demanded.trunc(source_width()?);
            let needs_sign = demanded.active_bits() > narrow.width();
            if needs_sign { narrow.with_bit(narrow.width() - 1, true) } else { narrow }
        }
        Opcode::Shl => match constant_amount(facts, op) {
            Some(amount) if flags.is_empty() => demanded.lshr(amount),
            Some(amount) => {
                let promised = amount + u32::from(flags.contains(Flags::NSW));
                demanded.lshr(amount) | Int::high_bits(width, promised)
            }
            None => with_lower(demanded),
        },
        Opcode::LShr | Opcode::AShr => {
            let amount = constant_amount(facts, op)?;
            let needs_sign = opcode == Opcode::AShr && demanded.leading_zeros() < amount;
            demanded.shl(amount) | Int::high_bits(width, needs_sign.into())
        }
        Opcode::UDiv => {
            let divisor = facts.int(body.operand(op, 1)).filter(|it| !it.is_zero())?;
            !Int::low_bits(width, divisor.trailing_zeros())
        }
        Opcode::SRem => {
            let divisor = facts.int(body.operand(op, 1))?;
            let is_power = divisor.is_positive() && divisor.is_power_of_two();
            is_power.then(|| divisor.predecessor() | Int::signed_min(width))?
        }
        Opcode::Bswap => demanded.swap_bytes(),
        Opcode::ICmp if source_width().is_some() => compared_bits(facts, op)?,
        _ => return None,
    };
    Some(smallvec![(0, only)])
}

/// The bits that decide a comparison with a constant.
fn compared_bits(facts: &Facts<'_>, op: Op) -> Option<Int> {
    let bound = facts.int(facts.body.operand(op, 1))?;
    let width = bound.width();
    let ignored = match facts.body.int_predicate(op)? {
        IntPredicate::Slt if bound.is_zero() => width - 1,
        IntPredicate::Sgt if bound.is_all_ones() => width - 1,
        IntPredicate::Ugt => bound.trailing_ones(),
        IntPredicate::Ult => bound.trailing_zeros(),
        _ => return None,
    };
    Some(!Int::low_bits(width, ignored))
}
