//! How many leading bits of an integer are copies of its sign.

use foldwright_ir::{Opcode, Value};
use foldwright_num::Range;

use super::{DEPTH, Facts, depth_past_phi};

impl Facts<'_> {
    /// A lower bound, at least 1, on how many leading bits of an integer are the same.
    pub fn sign_bits(&self, value: Value) -> u32 {
        self.copied_sign_bits(value, DEPTH).max(self.known_bits(value).min_sign_bits())
    }

    /// The sign bits that come of copying a sign which need not be known.
    fn copied_sign_bits(&self, value: Value, depth: u32) -> u32 {
        if let Some(number) = self.int(value) {
            return number.sign_bits();
        }
        let declared = || self.host.declared_range(self.body, value).map_or(1, shared_by);
        let Some(op) = self.definition(value).filter(|_| depth > 0) else { return declared() };
        let (body, width) = (self.body, self.int_width(value));
        let operand = |index| self.copied_sign_bits(body.operand(op, index), depth - 1);
        let least = |first, second| match operand(second) {
            1 => 1,
            count => count.min(operand(first)),
        };
        let amount = || self.int(body.operand(op, 1)).map(|it| it.to_u32_saturating().min(width));
        let source_width = || self.int_width(body.operand(op, 0));
        // `x - 1` and `-x` need no more room than an `x` that is not negative, and make a mask of one bit.
        let of_step =
            |index| match self.bits(body.operand(op, index), depth - 1).min_leading_zeros() {
                zeros if zeros + 1 >= width => width,
                zeros => zeros,
            };
        let count = match body.opcode(op) {
            Opcode::SExt => operand(0) + width - source_width(),
            Opcode::ZExt => width - source_width(),
            Opcode::Trunc => operand(0).saturating_sub(source_width() - width),
            Opcode::AShr => operand(0) + amount().unwrap_or(0),
            Opcode::LShr => amount().unwrap_or(0),
            Opcode::Shl => {
                // A shift can undo an extension with zeros, and leave the source's own sign bits on top.
                let source = self.operands_of(body.operand(op, 0), Opcode::ZExt).map(|[it]| it);
                let added = source.map(|it| width - self.int_width(it));
                match (amount(), source.zip(added)) {
                    (Some(amount), Some((source, added))) if amount >= added => {
                        self.copied_sign_bits(source, depth - 1).saturating_sub(amount - added)
                    }
                    (amount, _) => amount.map_or(1, |amount| operand(0).saturating_sub(amount)),
                }
            }
            Opcode::And => {
                let mask = self.int(body.operand(op, 1));
                least(0, 1).max(mask.map_or(0, |mask| mask.leading_zeros()))
            }
            Opcode::SMin | Opcode::SMax if let Some(range) = self.clamp(op) => shared_by(range),
            Opcode::Or
            | Opcode::Xor
            | Opcode::SMin
            | Opcode::SMax
            | Opcode::UMin
            | Opcode::UMax => least(0, 1),
            Opcode::Add if self.int(body.operand(op, 1)).is_some_and(|it| it.is_all_ones()) => {
                (operand(0) - 1).max(of_step(0))
            }
            Opcode::Sub if self.is_zero(body.operand(op, 0)) => (operand(1) - 1).max(of_step(1)),
            Opcode::Abs => operand(0) - 1,
            Opcode::ExtractElement | Opcode::InsertElement | Opcode::ShuffleVector => {
                let sources = self.lane_sources(op);
                sources
                    .map(|(value, facts)| facts.copied_sign_bits(value, depth - 1))
                    .min()
                    .unwrap_or(1)
            }
            Opcode::Add | Opcode::Sub => least(0, 1) - 1,
            Opcode::Mul => (operand(0) + operand(1)).saturating_sub(width + 1),
            Opcode::SDiv => match self.int(body.operand(op, 1)) {
                Some(divisor) if divisor.is_positive() => operand(0) + divisor.active_bits() - 1,
                _ => 1,
            },
            Opcode::SRem => operand(0).max(operand(1)),
            Opcode::Select => least(1, 2),
            Opcode::UCmp | Opcode::SCmp => width - 1,
            Opcode::Phi => {
                let depth = depth_past_phi(depth - 1);
                let origins = self.origins(op).into_iter().flatten();
                origins
                    .map(|(value, facts)| facts.copied_sign_bits(value, depth))
                    .min()
                    .unwrap_or(1)
            }
            _ => declared(),
        };
        count.clamp(1, width.max(1))
    }
}

/// The sign bits that every member of a range has.
fn shared_by(range: Range) -> u32 {
    let (least, most) = range.signed_bounds();
    least.sign_bits().min(most.sign_bits())
}
