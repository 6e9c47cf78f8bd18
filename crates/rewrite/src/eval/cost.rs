//! What an evaluation costs, so that folds of huge numbers count against the work budget.

use foldwright_ir::Opcode;
use foldwright_num::Int;

use super::{Lane, Operation};

/// About as many operations on 64-bit words take as long as one ordinary fold.
const WORDS_PER_STEP: u64 = 64;

/// The most operations on words that one fold may take: a product of two numbers of 2^19 bits.
const MAX_WORDS: u64 = 1 << 26;

/// The steps of the work budget that evaluating one lane is worth; 1 for ordinary widths.
/// `None` if it is too much for one fold, in which case the evaluator declines.
#[inline]
pub fn cost(operation: &Operation, operands: &[Lane]) -> Option<u64> {
    let widths = operands.iter().filter_map(Lane::as_int).map(Int::width);
    let widest = widths.fold(operation.result.bits(), u32::max);
    let work = match operands {
        [Lane::Int(left), Lane::Int(right)] if widest > 64 => {
            quadratic_work(operation.opcode, left, right)
        }
        // A float remainder takes one subtraction for each bit of the quotient.
        [Lane::Float(left), Lane::Float(right)] if operation.opcode == Opcode::FRem => {
            let quotient_bits =
                left.ilogb().zip(right.ilogb()).map_or(0, |(left, right)| left - right);
            u64::try_from(quotient_bits).unwrap_or(0) * WORDS_PER_STEP
        }
        _ => 0,
    };
    (work <= MAX_WORDS).then(|| 1 + (words(widest) + work) / WORDS_PER_STEP)
}

fn words(bits: u32) -> u64 {
    bits.div_ceil(64).into()
}

fn quadratic_work(opcode: Opcode, left: &Int, right: &Int) -> u64 {
    use Opcode::*;
    let multiplies =
        matches!(opcode, Mul | UMulOverflow | SMulOverflow | UMulExtended | SMulExtended);
    if multiplies || opcode.is_division() {
        words(left.active_bits()) * words(right.active_bits())
    } else {
        0
    }
}
