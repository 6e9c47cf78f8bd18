//! The ranges of the results of integer operations.

use super::overflow::corners;
use super::{Overflow, Preference, Range};
use crate::{Int, IntPredicate, KnownBits};

impl Range {
    /// `result()`, or the empty range if either operand is empty.
    fn unless_empty(&self, other: &Self, result: impl FnOnce() -> Self) -> Self {
        if self.is_empty() || other.is_empty() { Self::empty(self.width()) } else { result() }
    }

    /// `first` and the `span` values after it; everything if the span overflowed.
    fn spanning(first: Int, (span, overflowed): (Int, bool)) -> Self {
        if overflowed {
            Self::full(first.width())
        } else {
            Self::inclusive(first.clone(), first + span)
        }
    }

    /// The range of a function that grows with both operands in the order that `bounds` uses.
    fn monotone(
        &self,
        other: &Self,
        bounds: fn(&Self) -> (Int, Int),
        apply: fn(&Int, &Int) -> Int,
    ) -> Self {
        let (left, right) = (bounds(self), bounds(other));
        self.unless_empty(other, || {
            Self::inclusive(apply(&left.0, &right.0), apply(&left.1, &right.1))
        })
    }

    /// The range of a function whose signed extremes are at the extremes of its operands.
    fn over_corners(
        left: &(Int, Int),
        right: &(Int, Int),
        apply: impl Fn(&Int, &Int) -> Int,
    ) -> Self {
        let mut results = corners(left, right).map(|(left, right)| apply(&left, &right));
        results.sort_unstable_by(Int::signed_cmp);
        let [least, _, _, greatest] = results;
        Self::inclusive(least, greatest)
    }

    /// Every member plus `amount`. This is exact.
    pub fn offset(&self, amount: &Int) -> Self {
        self.unless_empty(self, || Self::new(&self.lower + amount, &self.upper + amount))
    }

    /// Every member with its bits flipped. This is exact.
    pub fn not(&self) -> Self {
        self.unless_empty(self, || Self::new(-&self.upper, -&self.lower))
    }

    /// Every member negated. This is exact.
    pub fn neg(&self) -> Self {
        self.not().offset(&Int::one(self.width()))
    }

    pub fn add(&self, other: &Self) -> Self {
        let first = &self.lower + &other.lower;
        self.unless_empty(other, || Self::spanning(first, self.span().uadd_overflow(&other.span())))
    }

    pub fn sub(&self, other: &Self) -> Self {
        self.add(&other.neg())
    }

    pub fn uadd_sat(&self, other: &Self) -> Self {
        self.monotone(other, Self::unsigned_bounds, Int::uadd_sat)
    }

    pub fn sadd_sat(&self, other: &Self) -> Self {
        self.monotone(other, Self::signed_bounds, Int::sadd_sat)
    }

    pub fn usub_sat(&self, other: &Self) -> Self {
        self.not().uadd_sat(other).not()
    }

    pub fn ssub_sat(&self, other: &Self) -> Self {
        self.not().sadd_sat(other).not()
    }

    /// The sums that do not overflow in the ways that the flags forbid.
    pub fn add_no_wrap(&self, other: &Self, nsw: bool, nuw: bool, preference: Preference) -> Self {
        let mut sum = self.add(other);
        if nsw {
            sum = sum.intersect_preferring(&self.sadd_sat(other), preference);
        }
        if nuw {
            sum = sum.intersect_preferring(&self.uadd_sat(other), preference);
        }
        sum
    }

    /// The differences that do not overflow in the ways that the flags forbid.
    pub fn sub_no_wrap(&self, other: &Self, nsw: bool, nuw: bool, preference: Preference) -> Self {
        self.not().add_no_wrap(other, nsw, nuw, preference).not()
    }

    pub fn mul(&self, other: &Self) -> Self {
        self.unless_empty(other, || match (self.as_single(), other.as_single()) {
            (Some(factor), _) if factor.abs().is_one() => other.times_unit(&factor),
            (_, Some(factor)) if factor.abs().is_one() => self.times_unit(&factor),
            _ => Preference::Smallest.choose(self.unsigned_mul(other), self.signed_mul(other)),
        })
    }

    fn times_unit(&self, unit: &Int) -> Self {
        if unit.is_one() { self.clone() } else { self.neg() }
    }

    /// The products may all overflow and yet lie close together.
    fn unsigned_mul(&self, other: &Self) -> Self {
        let (left, right) = (self.unsigned_bounds(), other.unsigned_bounds());
        let (along_right, first_overflow) = left.0.umul_overflow(&(&right.1 - &right.0));
        let (along_left, second_overflow) = right.1.umul_overflow(&(&left.1 - &left.0));
        let (span, overflow) = along_right.uadd_overflow(&along_left);
        Self::spanning(left.0 * right.0, (span, overflow || first_overflow || second_overflow))
    }

    fn signed_mul(&self, other: &Self) -> Self {
        if self.smul_overflow(other) != Overflow::Never {
            return Self::full(self.width());
        }
        Self::over_corners(&self.signed_bounds(), &other.signed_bounds(), |left, right| {
            left * right
        })
    }

    /// The members that satisfy a comparison with a small constant.
    fn restricted(&self, predicate: IntPredicate, bound: i64) -> Self {
        let region = Self::exact_region(predicate, &Int::from_i64(self.width(), bound));
        let preference =
            if predicate.is_signed() { Preference::Signed } else { Preference::Unsigned };
        self.intersect_preferring(&region, preference)
    }

    pub fn udiv(&self, divisor: &Self) -> Self {
        let (left, right) =
            (self.unsigned_bounds(), divisor.restricted(IntPredicate::Ne, 0).unsigned_bounds());
        let quotients = left.0.udiv(&right.1).zip(left.1.udiv(&right.0));
        match quotients {
            Some((least, greatest)) if !self.is_empty() => Self::inclusive(least, greatest),
            _ => Self::empty(self.width()),
        }
    }

    pub fn urem(&self, divisor: &Self) -> Self {
        let (left, right) = (self.unsigned_bounds(), divisor.unsigned_bounds());
        self.unless_empty(&divisor.restricted(IntPredicate::Ne, 0), || {
            if left.1.ult(&right.0) {
                return self.clone();
            }
            let same_quotient =
                right.0 == right.1 && left.0.udiv(&right.0) == left.1.udiv(&right.0);
            match left.0.urem(&right.0).zip(left.1.urem(&right.0)) {
                Some((least, greatest)) if same_quotient => Self::inclusive(least, greatest),
                _ => Self::inclusive(Int::zero(self.width()), left.1.umin(&right.1.predecessor())),
            }
        })
    }

    /// The magnitudes of the negative members, and the members that are not negative.
    fn magnitudes_by_sign(&self) -> (Self, Self) {
        (self.restricted(IntPredicate::Slt, 0).neg(), self.restricted(IntPredicate::Sge, 0))
    }

    fn signed_union(&self, other: &Self) -> Self {
        self.union_preferring(other, Preference::Signed)
    }

    pub fn sdiv(&self, divisor: &Self) -> Self {
        let (left_negative, left_rest) = self.magnitudes_by_sign();
        let (right_negative, right_rest) = divisor.magnitudes_by_sign();
        // The one quotient of two negatives that would come out negative is an overflow.
        let of_negatives = left_negative.udiv(&right_negative).restricted(IntPredicate::Sge, 0);
        let same_signs = of_negatives.signed_union(&left_rest.udiv(&right_rest));
        let negated = |left: &Self, right| left.udiv(right).neg();
        let mixed_signs = negated(&left_negative, &right_rest)
            .signed_union(&negated(&left_rest, &right_negative));
        mixed_signs.signed_union(&same_signs)
    }

    pub fn srem(&self, divisor: &Self) -> Self {
        let (negative, rest) = self.magnitudes_by_sign();
        let modulus = divisor.abs();
        negative.urem(&modulus).neg().signed_union(&rest.urem(&modulus))
    }

    /// The magnitudes, where the least signed value gives itself.
    pub fn abs(&self) -> Self {
        let (negative, rest) = self.magnitudes_by_sign();
        negative.union_preferring(&rest, Preference::Unsigned)
    }

    /// `shift` of the least and greatest amounts below the width; empty if there are none.
    fn shifted(&self, amount: &Self, shift: impl FnOnce(u32, u32) -> Self) -> Self {
        let amount = amount.restricted(IntPredicate::Ult, self.width().into());
        let (least, greatest) = amount.unsigned_bounds();
        self.unless_empty(&amount, || {
            shift(least.to_u32_saturating(), greatest.to_u32_saturating())
        })
    }

    pub fn shl(&self, amount: &Self) -> Self {
        let width = self.width();
        self.shifted(amount, |least, greatest| {
            let factors = Self::inclusive(Int::bit(width, least), Int::bit(width, greatest));
            let multiples = Self::inclusive(Int::zero(width), Int::all_ones(width).shl(least));
            Preference::Smallest.choose(multiples, self.mul(&factors))
        })
    }

    pub fn lshr(&self, amount: &Self) -> Self {
        let (low, high) = self.unsigned_bounds();
        self.shifted(amount, |least, greatest| {
            Self::inclusive(low.lshr(greatest), high.lshr(least))
        })
    }

    pub fn ashr(&self, amount: &Self) -> Self {
        let (low, high) = self.signed_bounds();
        self.shifted(amount, |least, greatest| {
            let first = low.ashr(least).smin(&low.ashr(greatest));
            Self::inclusive(first, high.ashr(least).smax(&high.ashr(greatest)))
        })
    }

    fn bitwise(&self, other: &Self, apply: fn(&KnownBits, &KnownBits) -> KnownBits) -> Self {
        let known = apply(&self.to_known_bits(), &other.to_known_bits());
        self.unless_empty(other, || Self::from_known_bits(&known, false))
    }

    pub fn and(&self, other: &Self) -> Self {
        let greatest = self.unsigned_max().umin(&other.unsigned_max());
        self.bitwise(other, KnownBits::and)
            .intersect(&Self::exact_region(IntPredicate::Ule, &greatest))
    }

    pub fn or(&self, other: &Self) -> Self {
        self.not().and(&other.not()).not()
    }

    pub fn xor(&self, other: &Self) -> Self {
        match other.as_single() {
            Some(mask) if mask.is_all_ones() => self.not(),
            _ => self.bitwise(other, KnownBits::xor),
        }
    }

    pub fn umin(&self, other: &Self) -> Self {
        let either = self.union_preferring(other, Preference::Unsigned);
        let bounded = self.monotone(other, Self::unsigned_bounds, Int::umin);
        bounded.intersect_preferring(&either, Preference::Unsigned)
    }

    pub fn umax(&self, other: &Self) -> Self {
        self.not().umin(&other.not()).not()
    }

    pub fn smin(&self, other: &Self) -> Self {
        let bounded = self.monotone(other, Self::signed_bounds, Int::smin);
        bounded.intersect_preferring(&self.signed_union(other), Preference::Signed)
    }

    pub fn smax(&self, other: &Self) -> Self {
        self.not().smin(&other.not()).not()
    }

    fn extended(
        &self,
        width: u32,
        (first, last): (Int, Int),
        extend: fn(&Int, u32) -> Int,
    ) -> Self {
        if self.is_empty() {
            Self::empty(width)
        } else if width == self.width() {
            self.clone()
        } else {
            Self::inclusive(extend(&first, width), extend(&last, width))
        }
    }

    pub fn zext(&self, width: u32) -> Self {
        self.extended(width, self.unsigned_bounds(), Int::zext)
    }

    pub fn sext(&self, width: u32) -> Self {
        self.extended(width, self.signed_bounds(), Int::sext)
    }

    /// The low bits of every member. This is exact.
    pub fn trunc(&self, width: u32) -> Self {
        if self.is_empty() {
            return Self::empty(width);
        }
        let span = self.span();
        Self::spanning(self.lower.trunc(width), (span.trunc(width), span.active_bits() > width))
    }
}
