//! A finite number apart from any format, and the one place that rounds it into a format.

use std::cmp::Ordering;

use num_bigint::{BigInt, Sign};
use num_traits::ToPrimitive;
use rustc_apfloat::{Round, Status};

use super::{Float, FloatKind, low_mask};

/// The number `significand * 2^exponent`, with a sign.
///
/// A longer number is cut to at least two bits more than any format's precision, and the lowest
/// bit is set if anything was cut. Rounding that gives what rounding the whole number would.
#[derive(Clone, Copy, Debug)]
pub(super) struct Unpacked {
    pub negative: bool,
    pub significand: u128,
    pub exponent: i32,
}

/// How many bits of a longer number are kept.
const KEPT_BITS: u64 = 120;

impl Unpacked {
    /// The number `value * 2^exponent`.
    pub fn from_big(value: &BigInt, exponent: i32) -> Self {
        let cut = value.bits().saturating_sub(KEPT_BITS);
        let sticky = value.trailing_zeros().is_some_and(|zeros| zeros < cut);
        let kept = (value.magnitude() >> cut).to_u128().unwrap_or_default();
        Self {
            negative: value.sign() == Sign::Minus,
            significand: kept | u128::from(sticky),
            exponent: exponent + cut as i32,
        }
    }

    pub fn signed_significand(self) -> BigInt {
        let magnitude = BigInt::from(self.significand);
        if self.negative { -magnitude } else { magnitude }
    }

    /// The exponent of the highest set bit.
    pub fn top_exponent(self) -> i32 {
        self.exponent + 127 - self.significand.leading_zeros() as i32
    }

    /// Rounds to a multiple of `2^unit`, and tells whether that changed the number.
    pub fn round_to_unit(self, unit: i32, round: Round) -> (Self, bool) {
        if unit <= self.exponent {
            return (self, false);
        }
        let cut = unit.abs_diff(self.exponent);
        let kept = self.significand.unbounded_shr(cut);
        let half = self.significand.unbounded_shr(cut - 1) & 1 != 0;
        let below_half = self.significand & low_mask(cut - 1) != 0;
        let inexact = half || below_half;
        let grows = match round {
            Round::NearestTiesToEven => half && (below_half || kept & 1 != 0),
            Round::NearestTiesToAway => half,
            _ => inexact && self.may_round_outward(round),
        };
        (Self { significand: kept + u128::from(grows), exponent: unit, ..self }, inexact)
    }

    fn may_round_outward(self, round: Round) -> bool {
        match round {
            Round::NearestTiesToEven | Round::NearestTiesToAway => true,
            Round::TowardPositive => !self.negative,
            Round::TowardNegative => self.negative,
            Round::TowardZero => false,
        }
    }

    pub fn round(self, kind: FloatKind, round: Round) -> (Float, Status) {
        if self.significand == 0 {
            let status = if kind.has_sign() { Status::OK } else { Status::INEXACT };
            return (Float::zero(kind).signed(self.negative), status);
        }
        if self.negative && !kind.has_sign() {
            return (Float::nan(kind), Status::INVALID_OP);
        }
        let unit = self.top_exponent().max(kind.min_exponent()) - (kind.precision() as i32 - 1);
        let (rounded, inexact) = self.round_to_unit(unit, round);
        let Some(value) = rounded.pack(kind) else {
            return (self.overflowed(kind, round), Status::OVERFLOW | Status::INEXACT);
        };
        let mut status = Status::OK;
        status.set(Status::INEXACT, inexact);
        status.set(Status::UNDERFLOW, inexact && !value.is_normal());
        (value, status)
    }

    fn overflowed(self, kind: FloatKind, round: Round) -> Float {
        if self.may_round_outward(round) {
            Float::infinity(kind, self.negative)
        } else {
            Float::largest(kind).signed(self.negative)
        }
    }

    /// Encodes a number that needs no rounding; `None` if it is too large.
    fn pack(self, kind: FloatKind) -> Option<Float> {
        let top = self.top_exponent();
        if self.significand == 0 || (!kind.has_sign() && top < kind.min_exponent()) {
            return Some(Float::zero(kind).signed(self.negative));
        }
        if top > kind.max_exponent() {
            return None;
        }
        if kind == FloatKind::PpcDouble {
            return self.pack_pair();
        }
        let layout = kind.layout();
        let unit = top.max(kind.min_exponent()) - layout.fraction_bits as i32;
        let fraction = match u32::try_from(self.exponent - unit) {
            Ok(shift) => self.significand << shift,
            Err(_) => self.significand >> (unit - self.exponent),
        };
        let exponent = if top < kind.min_exponent() { 0 } else { top + layout.bias };
        let magnitude = Float::from_fields(kind, exponent as u32, fraction);
        magnitude.is_finite().then(|| magnitude.signed(self.negative))
    }

    /// Splits into the nearest double and what is left.
    fn pack_pair(self) -> Option<Float> {
        let (leading, _) = self.round_to_unit(self.top_exponent() - 52, Round::NearestTiesToEven);
        let taken = leading.significand << (leading.exponent - self.exponent);
        let trailing = Self {
            negative: taken != self.significand && self.negative != (taken > self.significand),
            significand: taken.abs_diff(self.significand),
            exponent: self.exponent,
        };
        let (leading, trailing) =
            (leading.pack(FloatKind::Double)?, trailing.pack(FloatKind::Double)?);
        Some(Float::from_bits(FloatKind::PpcDouble, trailing.bits() << 64 | leading.bits()))
    }
}

impl Float {
    /// Whether the value fits the format's precision. Only a pair of doubles can fail to: its
    /// halves may overlap, or lie far apart.
    pub fn fits_precision(self) -> bool {
        if self.kind != FloatKind::PpcDouble || !self.is_finite() {
            return true;
        }
        let (rounded, _) = self.unpack().round(self.kind, Round::NearestTiesToEven);
        rounded.compare(self).is_some_and(Ordering::is_eq)
    }

    /// The value of a finite float.
    pub(super) fn unpack(self) -> Unpacked {
        if self.kind == FloatKind::PpcDouble {
            let (sum, exponent) = self.exact_value();
            let unpacked = Unpacked::from_big(&sum, exponent);
            return Unpacked { negative: unpacked.negative || self.is_negative_zero(), ..unpacked };
        }
        let layout = self.kind.layout();
        let top = (self.exponent_field() as i32 - layout.bias).max(self.kind.min_exponent());
        Unpacked {
            negative: self.is_negative(),
            significand: u128::from(self.is_normal()) << layout.fraction_bits
                | self.fraction_field(),
            exponent: top - layout.fraction_bits as i32,
        }
    }

    /// A finite float as `integer * 2^exponent`. The halves of a pair may lie any distance apart.
    pub(super) fn exact_value(self) -> (BigInt, i32) {
        let parts = match self.kind {
            FloatKind::PpcDouble => {
                self.words.map(|word| Self::from_bits(FloatKind::Double, word.into()))
            }
            _ => [self, Self::zero(FloatKind::Double)],
        };
        let [leading, trailing] = parts.map(Self::unpack);
        if trailing.significand == 0 {
            return (leading.signed_significand(), leading.exponent);
        }
        let exponent = leading.exponent.min(trailing.exponent);
        let aligned = |part: Unpacked| part.signed_significand() << (part.exponent - exponent);
        (aligned(leading) + aligned(trailing), exponent)
    }
}
