//! The operations with two results.

use foldwright_ir::Opcode;
use foldwright_num::{Float, Int};

use super::{FloatEnvironment, Lane, LaneType, Mode, Operation, Outcome, cost, is_admitted};

/// Evaluates an operation for which [`Opcode::gives_pair`] holds.
pub fn evaluate_pair(
    mode: Mode,
    environment: &FloatEnvironment,
    operation: &Operation,
    operands: &[Lane],
) -> Outcome<(Lane, Lane)> {
    if !operation.opcode.gives_pair()
        || !is_admitted(mode, environment, operation, operands)
        || cost(operation, operands).is_none()
    {
        return Outcome::Declined;
    }
    match operands {
        _ if operands.iter().any(Lane::is_poison) => Some((Lane::Poison, Lane::Poison)),
        [Lane::Int(left), Lane::Int(right)] => of_integers(operation.opcode, left, right),
        [Lane::Undef, _] | [_, Lane::Undef] => Some(of_undef(operation)),
        [Lane::Float(value)] => {
            let flushed = environment.subnormals(value.kind()).input.flush(mode, *value);
            flushed.and_then(|value| frexp(value, operation.result))
        }
        _ => None,
    }
    .into()
}

fn of_integers(opcode: Opcode, left: &Int, right: &Int) -> Option<(Lane, Lane)> {
    let width = left.width();
    let with_flag = |(value, overflow)| (value, Int::from_bool(overflow));
    let halves = |product: Int| (product.trunc(width), product.ashr(width).trunc(width));
    let (first, second) = match opcode {
        Opcode::UAddOverflow => with_flag(left.uadd_overflow(right)),
        Opcode::SAddOverflow => with_flag(left.sadd_overflow(right)),
        Opcode::USubOverflow => with_flag(left.usub_overflow(right)),
        Opcode::SSubOverflow => with_flag(left.ssub_overflow(right)),
        Opcode::UMulOverflow => with_flag(left.umul_overflow(right)),
        Opcode::SMulOverflow => with_flag(left.smul_overflow(right)),
        Opcode::UMulExtended => halves(left.zext(2 * width) * right.zext(2 * width)),
        Opcode::SMulExtended => halves(left.sext(2 * width) * right.sext(2 * width)),
        _ => return None,
    };
    Some((Lane::Int(first), Lane::Int(second)))
}

/// Takes `undef` for the other operand's complement in a sum, for the other operand in a
/// difference, and for zero in a product. None of those overflows.
fn of_undef(operation: &Operation) -> (Lane, Lane) {
    let zero = Lane::zero(operation.result);
    match operation.opcode {
        Opcode::UAddOverflow | Opcode::SAddOverflow => {
            (Lane::Int(Int::all_ones(operation.result.bits())), Lane::from_bool(false))
        }
        Opcode::UMulExtended | Opcode::SMulExtended => (zero.clone(), zero),
        _ => (zero, Lane::from_bool(false)),
    }
}

fn frexp(value: Float, exponent_type: LaneType) -> Option<(Lane, Lane)> {
    let LaneType::Int(width) = exponent_type else { return None };
    let (fraction, exponent) = value.frexp();
    let held = Int::from_i64(width, exponent.into());
    (held.to_i64() == Some(exponent.into())).then_some((Lane::Float(fraction), Lane::Int(held)))
}
