//! Known bits of products, quotients and saturating sums, with what their flags add.

use foldwright_ir::{Flags, Op, Opcode};
use foldwright_num::{Int, KnownBits, Overflow, Range};

use super::{Facts, overflow_of_ranges};

impl Facts<'_> {
    pub(super) fn product_bits(&self, mul: Op, left: &KnownBits, right: &KnownBits) -> KnownBits {
        let mut known = left.mul(right);
        let [first, second] = self.body.leading_operands(mul);
        let is_square = first == second && self.is_never_undef(first);
        if is_square && known.width() > 1 {
            known.zero = known.zero.with_bit(1, true);
        }
        // Twice a negative number wraps as an unsigned one.
        let exceeds_one = |factor: &KnownBits| {
            factor.unsigned_min().active_bits() > 1 && factor.is_non_negative()
        };
        let signs_agree = is_square
            || self.has(mul, Flags::NUW) && (exceeds_one(left) || exceeds_one(right))
            || left.is_non_negative() && right.is_non_negative()
            || left.is_negative() && right.is_negative();
        if signs_agree && self.has(mul, Flags::NSW) && !known.is_negative() {
            known.zero = &known.zero | Int::signed_min(known.width());
        }
        known
    }

    pub(super) fn quotient_bits(
        &self,
        division: Op,
        dividend: &KnownBits,
        divisor: &KnownBits,
    ) -> KnownBits {
        let divide = if self.body.opcode(division) == Opcode::UDiv {
            KnownBits::udiv
        } else {
            KnownBits::sdiv
        };
        let mut known = divide(dividend, divisor);
        if self.has(division, Flags::EXACT) {
            let zeros = dividend.min_trailing_zeros().saturating_sub(divisor.max_trailing_zeros());
            known.zero = &known.zero | Int::low_bits(known.width(), zeros);
            known.one = &known.one | &dividend.one & Int::one(known.width());
        }
        known
    }
}

pub(super) fn saturated_bits(opcode: Opcode, left: &KnownBits, right: &KnownBits) -> KnownBits {
    let (apply, wrapping, signed): (fn(&Range, &Range) -> Range, _, _) = match opcode {
        Opcode::UAddSat => (Range::uadd_sat, Opcode::Add, false),
        Opcode::USubSat => (Range::usub_sat, Opcode::Sub, false),
        Opcode::SAddSat => (Range::sadd_sat, Opcode::Add, true),
        _ => (Range::ssub_sat, Opcode::Sub, true),
    };
    let ranges = [left, right].map(|known| Range::from_known_bits(known, signed));
    if overflow_of_ranges(wrapping, signed, &ranges[0], &ranges[1]) != Overflow::Never {
        return apply(&ranges[0], &ranges[1]).to_known_bits();
    }
    let combine = if wrapping == Opcode::Add { KnownBits::add } else { KnownBits::sub };
    combine(left, right, signed, !signed)
}
