//! The bits of a value that follow from the truth of a condition on it.

use foldwright_ir::{Flags, Op, Opcode, Value};
use foldwright_num::{Int, IntPredicate, KnownBits, Range};

use super::Facts;
use super::conditions::MOST_LEVELS;

impl Facts<'_> {
    /// The bits that `value` has where a simple condition, or at least one of two, has this truth.
    pub(super) fn bits_from_condition(
        &self,
        value: Value,
        condition: Value,
        truth: bool,
    ) -> Option<KnownBits> {
        let told = |condition| self.bits_from_test(value, condition, truth);
        told(condition).or_else(|| {
            let [one, other] = self.junction(condition, !truth)?;
            Some(told(one)?.common(&told(other)?))
        })
    }

    fn bits_from_test(&self, value: Value, condition: Value, truth: bool) -> Option<KnownBits> {
        let Some(comparison) = self.comparison(condition).filter(|_| condition != value) else {
            let known = || Some(KnownBits::constant(&Int::from_bool(truth)));
            return self.bits_within(condition, &known, value, MOST_LEVELS);
        };
        let comparison = comparison.with_truth(truth);
        let bound = self.int(comparison.right)?;
        if let Some(region) = self.region_of(comparison, value) {
            return Some(region.to_known_bits());
        }
        let known = || match self.with_constant(comparison.left, Opcode::And) {
            Some((_, bit)) if comparison.predicate == IntPredicate::Ne && bit.is_power_of_two() => {
                bound.is_subset_of(&bit).then(|| KnownBits::constant(&(&bit ^ &bound)))
            }
            _ => Some(Range::exact_region(comparison.predicate, &bound).to_known_bits()),
        };
        self.bits_within(comparison.left, &known, value, MOST_LEVELS)
    }

    /// The bits of `part`, given those of a value that is made from it.
    fn bits_within(
        &self,
        whole: Value,
        known: &dyn Fn() -> Option<KnownBits>,
        part: Value,
        depth: u32,
    ) -> Option<KnownBits> {
        use Opcode::*;
        if whole == part {
            return known();
        }
        let (op, depth) = (self.definition(whole)?, depth.checked_sub(1)?);
        let count = match self.body.opcode(op) {
            And | Or | Add => 2,
            Sub | Xor | Shl | LShr | AShr | Trunc | ZExt | SExt => 1,
            _ => 0,
        };
        (0..count).find_map(|index| {
            let of_operand = || self.operand_bits(op, index, known()?);
            self.bits_within(self.body.operand(op, index), &of_operand, part, depth)
        })
    }

    /// The bits of an operand, given those of the result.
    fn operand_bits(&self, op: Op, index: usize, result: KnownBits) -> Option<KnownBits> {
        let width = self.int_width(self.body.operand(op, index));
        let other = || self.int(self.body.operand(op, 1 - index));
        let amount = || other().map(|it| it.to_u32_saturating()).filter(|&it| it < width);
        let none = || Int::zero(width);
        Some(match self.body.opcode(op) {
            Opcode::And => {
                KnownBits { zero: &result.zero & other().unwrap_or_else(none), ..result }
            }
            Opcode::Or => {
                KnownBits { one: &result.one & other().map_or_else(none, |it| !it), ..result }
            }
            Opcode::Xor => result.xor(&KnownBits::constant(&other()?)),
            Opcode::Add if self.has(op, Flags::NUW) => {
                KnownBits::between(&none(), &result.unsigned_max())
            }
            Opcode::Sub if self.has(op, Flags::NUW) => {
                KnownBits::between(&result.unsigned_min(), &Int::all_ones(width))
            }
            Opcode::Shl => amount().map(|amount| result.map(|bits| bits.lshr(amount)))?,
            Opcode::LShr | Opcode::AShr => {
                amount().map(|amount| result.map(|bits| bits.shl(amount)))?
            }
            Opcode::Trunc if self.has(op, Flags::NUW) => result.zext(width),
            Opcode::Trunc if self.has(op, Flags::NSW) => result.sext(width),
            Opcode::Trunc | Opcode::ZExt | Opcode::SExt => {
                result.map(|bits| bits.zext_or_trunc(width))
            }
            _ => return None,
        })
    }
}
