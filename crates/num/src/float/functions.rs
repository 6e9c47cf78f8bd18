//! The functions whose result IEEE 754 fixes: roots, rounding, scaling, minima and maxima.

use std::cmp::Ordering;

use num_bigint::BigUint;
use rustc_apfloat::{Round, Status};

use super::unpacked::Unpacked;
use super::{Float, FloatKind};

/// Scaling by more than this overflows or underflows every number of every format.
const SCALE_LIMIT: i64 = 1 << 16;

impl Float {
    fn is_finite_non_zero(self) -> bool {
        self.is_finite() && !self.is_zero()
    }

    /// The correctly rounded square root. A negative number gives a NaN.
    pub fn sqrt(self) -> Self {
        if self.is_negative() && !self.is_zero() && !self.is_nan() {
            return Self::nan(self.kind);
        }
        if !self.is_finite_non_zero() {
            return self.quieted();
        }
        let (value, exponent) = self.exact_value();
        // Enough bits for a root that is longer than the format, and an even exponent.
        let shift = 2 * (self.kind.precision() as i32 + 2) + (exponent & 1);
        let scaled = value.magnitude() << shift;
        let root = scaled.sqrt();
        let sticky = BigUint::from(&root * &root != scaled);
        let unpacked =
            Unpacked::from_big(&(root << 1u8 | sticky).into(), (exponent - shift) / 2 - 1);
        unpacked.round(self.kind, Round::NearestTiesToEven).0
    }

    /// The integer next to this value in the direction of `round`, with the same sign.
    pub fn round_to_integral(self, round: Round) -> Self {
        if !self.is_finite_non_zero() {
            return self.quieted();
        }
        let (rounded, changed) = self.unpack().round_to_unit(0, round);
        if changed { rounded.round(self.kind, round).0 } else { self }
    }

    pub fn is_integer(self) -> bool {
        self.is_finite() && self.round_to_integral(Round::TowardZero) == self
    }

    /// `self * 2^exponent`, and the exceptions that it raises.
    pub fn ldexp(self, exponent: i64) -> (Self, Status) {
        if !self.is_finite_non_zero() {
            return (self.quieted(), Status::OK);
        }
        let mut unpacked = self.unpack();
        unpacked.exponent += exponent.clamp(-SCALE_LIMIT, SCALE_LIMIT) as i32;
        unpacked.round(self.kind, Round::NearestTiesToEven)
    }

    /// A fraction of magnitude in `[0.5, 1)` and the power of two that scales it to this value.
    /// Zeros, infinities and NaNs have the exponent zero.
    pub fn frexp(self) -> (Self, i32) {
        let exponent = self.ilogb().map_or(0, |top| top + 1);
        (self.ldexp((-exponent).into()).0, exponent)
    }

    /// The base-two logarithm of the magnitude, rounded down; `None` unless finite and not zero.
    pub fn ilogb(self) -> Option<i32> {
        self.is_finite_non_zero().then(|| self.unpack().top_exponent())
    }

    /// The base-two logarithm of the magnitude, if that is a power of two.
    pub fn exact_log2(self) -> Option<i32> {
        self.ilogb().filter(|_| self.unpack().significand.is_power_of_two())
    }

    /// `1 / self`, if multiplying by it is the same as dividing by `self`, even where subnormal
    /// operands are flushed.
    pub fn exact_reciprocal(self) -> Option<Self> {
        let (inverse, status) = Self::one(self.kind).ldexp((-self.exact_log2()?).into());
        (status.is_empty() && self.is_normal() && inverse.is_normal())
            .then(|| inverse.copy_sign(self))
    }

    /// The least value above this one; `None` for a NaN, the top of the format, or a pair of doubles.
    pub fn next_up(self) -> Option<Self> {
        if self.is_nan() || self.kind == FloatKind::PpcDouble {
            return None;
        }
        if self.is_infinite() {
            return self.is_negative().then(|| -Self::largest(self.kind));
        }
        if self.is_zero() {
            return Some(Self::smallest(self.kind));
        }
        let Unpacked { negative, significand, exponent } = self.unpack();
        let nudged = if negative { (significand << 2) - 1 } else { (significand << 2) + 1 };
        let above = Unpacked { negative, significand: nudged, exponent: exponent - 2 };
        let (next, _) = above.round(self.kind, Round::TowardPositive);
        (next.compare(self) == Some(Ordering::Greater)).then_some(next)
    }

    /// The lesser, with `-0 < +0`. A NaN operand gives a NaN.
    pub fn minimum(self, other: Self) -> Self {
        self.extreme(other, Ordering::Less)
    }

    /// The greater, with `-0 < +0`. A NaN operand gives a NaN.
    pub fn maximum(self, other: Self) -> Self {
        self.extreme(other, Ordering::Greater)
    }

    /// Like [`Float::minimum`], but a NaN loses to a number.
    pub fn minimum_number(self, other: Self) -> Self {
        self.extreme_number(other, Ordering::Less)
    }

    /// Like [`Float::maximum`], but a NaN loses to a number.
    pub fn maximum_number(self, other: Self) -> Self {
        self.extreme_number(other, Ordering::Greater)
    }

    /// Like [`Float::minimum_number`], but a signalling NaN gives a quiet one.
    pub fn min_num(self, other: Self) -> Self {
        self.signalled(other).unwrap_or_else(|| self.minimum_number(other))
    }

    /// Like [`Float::maximum_number`], but a signalling NaN gives a quiet one.
    pub fn max_num(self, other: Self) -> Self {
        self.signalled(other).unwrap_or_else(|| self.maximum_number(other))
    }

    fn signalled(self, other: Self) -> Option<Self> {
        [self, other].into_iter().find(|value| value.is_signalling()).map(Self::quieted)
    }

    fn extreme(self, other: Self, wanted: Ordering) -> Self {
        let Some(order) = other.compare(self) else {
            return if self.is_nan() { self } else { other }.quieted();
        };
        let signs = self.is_negative().cmp(&other.is_negative());
        if order.then(signs) == wanted { other } else { self }
    }

    fn extreme_number(self, other: Self, wanted: Ordering) -> Self {
        match (self.is_nan(), other.is_nan()) {
            (true, _) => other.quieted(),
            (false, true) => self,
            (false, false) => self.extreme(other, wanted),
        }
    }
}
