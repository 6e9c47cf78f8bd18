//! Conversions between formats, and to and from integers.

use num_bigint::{BigInt, Sign};
use num_traits::Zero;
use rustc_apfloat::{Round, Status};

use super::unpacked::Unpacked;
use super::{Float, FloatKind};
use crate::Int;

impl Float {
    /// The nearest value of another format. See [`Float::convert_rounded`].
    pub fn convert(self, kind: FloatKind) -> (Self, Status) {
        self.convert_rounded(kind, Round::NearestTiesToEven)
    }

    /// Converts to another format. A NaN comes out quiet, with as much of its payload as fits.
    ///
    /// `INVALID_OP` marks a signalling NaN, or a NaN, infinity or sign that `kind` cannot hold.
    pub fn convert_rounded(self, kind: FloatKind, round: Round) -> (Self, Status) {
        let invalid_if = |invalid| if invalid { Status::INVALID_OP } else { Status::OK };
        if self.is_nan() {
            let status = invalid_if(self.is_signalling() || !kind.has_nan());
            (self.quieted().move_nan(kind), status)
        } else if self.is_infinite() {
            (Self::infinity(kind, self.is_negative()), invalid_if(!kind.has_infinity()))
        } else if kind == self.kind {
            (self, Status::OK)
        } else {
            self.unpack().round(kind, round)
        }
    }

    /// The same value in another format, if nothing is lost. A signalling NaN stays signalling,
    /// as it must in a literal.
    pub fn convert_exactly(self, kind: FloatKind) -> Option<Self> {
        if self.is_nan() {
            let moved = self.move_nan(kind);
            return (moved.is_nan() && moved.move_nan(self.kind) == self).then_some(moved);
        }
        let (converted, status) = self.convert(kind);
        (status.is_empty() && converted.is_negative() == self.is_negative()).then_some(converted)
    }

    /// The nearest host double.
    pub fn to_f64(self) -> f64 {
        f64::from_bits(self.convert(FloatKind::Double).0.words[0])
    }

    /// Carries a NaN's sign and the top of its payload into another format.
    fn move_nan(self, kind: FloatKind) -> Self {
        if !self.kind.has_infinity() || !kind.has_infinity() {
            return Self::nan(kind).with_sign(self.is_negative() && self.kind.has_negative_zero());
        }
        let aligned = self.fraction_field() << (128 - self.kind.layout().fraction_bits);
        let moved =
            Self::from_fields(kind, u32::MAX, aligned >> (128 - kind.layout().fraction_bits));
        moved.signed(self.is_negative())
    }

    /// The value nearest to the signed or unsigned reading of `value`.
    pub fn from_int(kind: FloatKind, value: &Int, signed: bool) -> (Self, Status) {
        let negative = signed && value.is_negative();
        let magnitude = if negative { -value } else { value.clone() };
        let unsigned = match magnitude.to_u64() {
            Some(word) => Unpacked { negative, significand: word.into(), exponent: 0 },
            None => Unpacked::from_big(&magnitude.unsigned_big().into(), 0),
        };
        Unpacked { negative, ..unsigned }.round(kind, Round::NearestTiesToEven)
    }

    /// Rounds toward zero to a signed or unsigned integer.
    ///
    /// `INEXACT` marks a lost fraction. `INVALID_OP` marks a value out of range, which gives the
    /// nearest end of the range, or a NaN, which gives zero.
    pub fn to_int(self, width: u32, signed: bool) -> (Int, Status) {
        if self.is_finite() {
            let (whole, status) = self.whole_part();
            if fits(&whole, width, signed) {
                return (Int::wrapping(width, whole), status);
            }
        }
        let saturated = match (signed, self.is_negative()) {
            _ if self.is_nan() => Int::zero(width),
            (true, true) => Int::signed_min(width),
            (true, false) => Int::signed_max(width),
            (false, true) => Int::zero(width),
            (false, false) => Int::all_ones(width),
        };
        (saturated, Status::INVALID_OP)
    }

    fn whole_part(self) -> (BigInt, Status) {
        let (value, exponent) = self.exact_value();
        if exponent >= 0 || value.is_zero() {
            return (value << exponent.max(0), Status::OK);
        }
        let cut = exponent.unsigned_abs();
        let exact = value.trailing_zeros() >= Some(cut.into());
        let whole = BigInt::from_biguint(value.sign(), value.magnitude() >> cut);
        (whole, if exact { Status::OK } else { Status::INEXACT })
    }
}

fn fits(value: &BigInt, width: u32, signed: bool) -> bool {
    match value.sign() {
        Sign::Minus => signed && (!value).bits() < u64::from(width),
        _ => value.bits() + u64::from(signed) <= u64::from(width),
    }
}
