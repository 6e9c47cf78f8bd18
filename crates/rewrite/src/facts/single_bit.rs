//! Whether an integer has at most one bit set.

use foldwright_ir::{Flags, Op, Opcode, Value};

use super::Facts;

/// The question branches at most levels.
const DEPTH: u32 = 4;

impl Facts<'_> {
    /// For `x & -x`, `x`.
    pub(super) fn isolated_lowest_bit(&self, and: Op) -> Option<Value> {
        let [left, right] = self.body.leading_operands(and);
        let negates = |&(value, other): &(Value, Value)| {
            self.operands_of(other, Opcode::Sub)
                .is_some_and(|[zero, it]| it == value && self.is_zero(zero))
        };
        [(left, right), (right, left)]
            .into_iter()
            .find(negates)
            .map(|pair| pair.0)
            .filter(|&it| self.is_never_undef(it))
    }

    /// Whether an integer is zero or a power of two.
    pub fn has_at_most_one_bit(&self, value: Value) -> bool {
        self.at_most_one_bit(value, DEPTH) || self.known_bits(value).max_count_ones() <= 1
    }

    pub(super) fn at_most_one_bit(&self, value: Value, depth: u32) -> bool {
        use Opcode::*;
        if let Some(number) = self.int(value) {
            return number.count_ones() <= 1;
        }
        if self.host.is_declared_single_bit(self.body, value) || self.is_tested_for_one_bit(value) {
            return true;
        }
        let Some(op) = self.definition(value).filter(|_| depth > 0) else { return false };
        let operand = |index| self.at_most_one_bit(self.body.operand(op, index), depth - 1);
        match self.body.opcode(op) {
            Shl | LShr | ZExt | Trunc | Bswap | BitReverse => operand(0),
            UDiv => self.has(op, Flags::EXACT) && operand(0),
            Fshl | Fshr => self.body.operand(op, 0) == self.body.operand(op, 1) && operand(0),
            And => self.isolated_lowest_bit(op).is_some() || operand(1) || operand(0),
            Mul | UMin | UMax | SMin | SMax => operand(1) && operand(0),
            Select => operand(1) && operand(2),
            Add => {
                let mask = self.with_constant(value, Add).filter(|it| it.1.is_one());
                let shifted = mask.and_then(|(mask, _)| self.operands_of::<1>(mask, LShr));
                shifted.and_then(|[it]| self.int(it)).is_some_and(|it| it.is_low_mask())
            }
            Phi => self.phi_has_at_most_one_bit(op, depth - 1),
            _ => false,
        }
    }

    /// Whether a condition that holds here keeps `ctpop(value)` below two.
    fn is_tested_for_one_bit(&self, value: Value) -> bool {
        let mut found = false;
        self.each_known_condition(value, |condition, truth| {
            let region =
                self.comparison(condition).and_then(|it| self.region(it.with_truth(truth)));
            found |= region.is_some_and(|(count, region)| {
                self.operands_of(count, Opcode::Ctpop) == Some([value])
                    && region.unsigned_max().active_bits() <= 1
            });
        });
        found
    }
}
