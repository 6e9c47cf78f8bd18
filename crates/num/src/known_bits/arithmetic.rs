//! Known bits of sums, products, quotients, magnitudes, minima and maxima.

use super::KnownBits;
use crate::{Int, Range};

impl KnownBits {
    /// `self + other + carry`, wrapping.
    ///
    /// A carry only grows with the operands, so one that the least and the greatest operands
    /// agree on is the same for all.
    #[inline]
    fn add_with_carry(&self, other: &Self, carry: bool) -> Self {
        let carry = Int::new(self.width(), carry.into());
        let least = &self.one + &other.one + &carry;
        let greatest = self.unsigned_max() + other.unsigned_max() + carry;
        let settled = self.known() & other.known() & !(&least ^ greatest);
        Self::constant(&least).masked(&settled)
    }

    #[inline]
    pub fn add(&self, other: &Self, nsw: bool, nuw: bool) -> Self {
        let mut sum = self.add_with_carry(other, false);
        if nuw {
            let high = self.unsigned_max().uadd_sat(&other.unsigned_max());
            sum = sum.refined(&Self::between(&self.one.uadd_sat(&other.one), &high));
        }
        if nsw {
            let low = self.signed_min().sadd_sat(&other.signed_min());
            let high = self.signed_max().sadd_sat(&other.signed_max());
            sum = sum.refined(&Self::between(&low, &high));
        }
        sum
    }

    #[inline]
    pub fn sub(&self, other: &Self, nsw: bool, nuw: bool) -> Self {
        let mut difference = self.add_with_carry(&other.not(), true);
        if nuw {
            let low = self.one.usub_sat(&other.unsigned_max());
            let high = self.unsigned_max().usub_sat(&other.one);
            difference = difference.refined(&Self::between(&low, &high));
        }
        if nsw {
            let low = self.signed_min().ssub_sat(&other.signed_max());
            let high = self.signed_max().ssub_sat(&other.signed_min());
            difference = difference.refined(&Self::between(&low, &high));
        }
        difference
    }

    pub fn mul(&self, other: &Self) -> Self {
        // An operand's lowest unknown bit is moved up by the other's trailing zeros.
        let first_unknown =
            |left: &Self, right: &Self| left.known().trailing_ones() + right.min_trailing_zeros();
        let settled = first_unknown(self, other).min(first_unknown(other, self));
        let least = &self.one * &other.one;
        let product = Self::constant(&least).masked(&Int::low_bits(self.width(), settled));
        match self.unsigned_max().umul_overflow(&other.unsigned_max()) {
            (greatest, false) => product.refined(&Self::between(&least, &greatest)),
            (_, true) => product,
        }
    }

    fn through_ranges(
        &self,
        other: &Self,
        signed: bool,
        apply: fn(&Range, &Range) -> Range,
    ) -> Self {
        let range = |known| Range::from_known_bits(known, signed);
        apply(&range(self), &range(other)).to_known_bits()
    }

    pub fn udiv(&self, divisor: &Self) -> Self {
        self.through_ranges(divisor, false, Range::udiv)
    }

    pub fn sdiv(&self, divisor: &Self) -> Self {
        self.through_ranges(divisor, true, Range::sdiv)
    }

    /// Taking away multiples of `divisor` leaves the bits below its lowest set bit alone.
    fn low_bits_of_remainder(&self, divisor: &Self) -> Self {
        self.masked(&Int::low_bits(self.width(), divisor.min_trailing_zeros()))
    }

    pub fn urem(&self, divisor: &Self) -> Self {
        self.through_ranges(divisor, false, Range::urem)
            .refined(&self.low_bits_of_remainder(divisor))
    }

    pub fn srem(&self, divisor: &Self) -> Self {
        let width = self.width();
        let low = self.low_bits_of_remainder(divisor);
        let mut range =
            Range::from_known_bits(self, true).srem(&Range::from_known_bits(divisor, true));
        if low.is_non_zero() {
            range = range.intersect(&Range::single(&Int::zero(width)).complement());
        }
        let divides_evenly = divisor.as_constant().is_some_and(|divisor| {
            divisor.abs().is_power_of_two() && divisor.trailing_zeros() <= self.min_trailing_zeros()
        });
        if divides_evenly {
            Self::constant(&Int::zero(width))
        } else {
            range.to_known_bits().refined(&low)
        }
    }

    /// The magnitude, where the least signed value gives itself.
    pub fn abs(&self) -> Self {
        self.magnitude(false)
    }

    /// The magnitude, where the least signed value gives poison.
    pub fn abs_no_wrap(&self) -> Self {
        self.magnitude(true)
    }

    fn magnitude(&self, nsw: bool) -> Self {
        if self.is_non_negative() {
            return self.clone();
        }
        let sign = Int::signed_min(self.width());
        let if_negative = Self { zero: self.zero.clone(), one: &self.one | &sign };
        let negated = Self::constant(&Int::zero(self.width())).sub(&if_negative, nsw, false);
        if self.is_negative() {
            return negated;
        }
        negated.common(&Self { zero: &self.zero | sign, one: self.one.clone() })
    }

    /// What is known once the value is no less than `bound`; `None` if it cannot be.
    fn at_least(&self, bound: &Int) -> Option<Self> {
        let greatest = self.unsigned_max();
        greatest.uge(bound).then(|| self.clone().refined(&Self::between(bound, &greatest)))
    }

    pub fn umax(&self, other: &Self) -> Self {
        match (self.at_least(&other.one), other.at_least(&self.one)) {
            (Some(left), Some(right)) => left.common(&right),
            (left, right) => left.or(right).unwrap_or_else(|| Self::unknown(self.width())),
        }
    }

    pub fn umin(&self, other: &Self) -> Self {
        self.not().umax(&other.not()).not()
    }

    pub fn smax(&self, other: &Self) -> Self {
        self.with_sign_flipped().umax(&other.with_sign_flipped()).with_sign_flipped()
    }

    pub fn smin(&self, other: &Self) -> Self {
        self.not().smax(&other.not()).not()
    }

    /// Flipping the sign bit turns the signed order into the unsigned one.
    fn with_sign_flipped(&self) -> Self {
        self.xor(&Self::constant(&Int::signed_min(self.width())))
    }
}
