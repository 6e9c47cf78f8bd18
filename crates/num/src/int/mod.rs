//! Fixed-width two's complement integers: representation, construction and change of width.

mod arithmetic;
mod bits;
mod query;
mod text;

use std::borrow::Cow;
use std::sync::Arc;

use num_bigint::{BigInt, BigUint, Sign};
use num_traits::One;

/// A two's complement integer of 1 to [`Int::MAX_WIDTH`] bits. Operations choose the signedness.
///
/// Both operands of a binary operation must have the same width.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Int(Repr);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Repr {
    /// At most 64 bits. Those above the width are clear.
    Narrow { width: u32, bits: u64 },
    /// Holds the signed reading, so that a small negative number of a huge width stays small.
    Wide { width: u32, value: Arc<BigInt> },
}

/// A word whose low `width` bits are set, for a width of 1 to 64.
#[inline]
const fn word_mask(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

#[inline]
const fn sign_extend_word(bits: u64, width: u32) -> i64 {
    ((bits << (64 - width)) as i64) >> (64 - width)
}

fn power_of_two(exponent: u32) -> BigInt {
    BigInt::one() << exponent
}

impl Int {
    /// The widest integer type.
    pub const MAX_WIDTH: u32 = 1 << 23;

    /// `value`, truncated or zero-extended to `width`.
    #[inline]
    pub fn new(width: u32, value: u64) -> Self {
        if width <= 64 { Self::narrow(width, value) } else { Self::wrapping(width, value) }
    }

    /// `value`, truncated or sign-extended to `width`.
    #[inline]
    pub fn from_i64(width: u32, value: i64) -> Self {
        if width <= 64 { Self::narrow(width, value as u64) } else { Self::wrapping(width, value) }
    }

    /// `value`, truncated or zero-extended to `width`.
    #[inline]
    pub fn from_u128(width: u32, value: u128) -> Self {
        if width <= 64 { Self::narrow(width, value as u64) } else { Self::wrapping(width, value) }
    }

    /// `value`, truncated or sign-extended to `width`.
    #[inline]
    pub fn from_i128(width: u32, value: i128) -> Self {
        if width <= 64 { Self::narrow(width, value as u64) } else { Self::wrapping(width, value) }
    }

    /// A one-bit integer.
    #[inline]
    pub fn from_bool(value: bool) -> Self {
        Self::narrow(1, value.into())
    }

    #[inline]
    pub fn zero(width: u32) -> Self {
        Self::new(width, 0)
    }

    #[inline]
    pub fn one(width: u32) -> Self {
        Self::new(width, 1)
    }

    #[inline]
    pub fn all_ones(width: u32) -> Self {
        Self::from_i64(width, -1)
    }

    #[inline]
    pub fn signed_min(width: u32) -> Self {
        Self::bit(width, width - 1)
    }

    #[inline]
    pub fn signed_max(width: u32) -> Self {
        Self::low_bits(width, width - 1)
    }

    /// Only bit `index` set; zero if there is no such bit.
    #[inline]
    pub fn bit(width: u32, index: u32) -> Self {
        Self::one(width).shl(index)
    }

    /// The lowest `count` bits set; all of them if `count` exceeds the width.
    #[inline]
    pub fn low_bits(width: u32, count: u32) -> Self {
        !Self::all_ones(width).shl(count)
    }

    /// The highest `count` bits set; all of them if `count` exceeds the width.
    #[inline]
    pub fn high_bits(width: u32, count: u32) -> Self {
        Self::all_ones(width).shl(width.saturating_sub(count))
    }

    /// Reads little-endian bytes, truncated or zero-extended to `width`.
    pub fn from_le_bytes(width: u32, bytes: &[u8]) -> Self {
        if width > 64 {
            return Self::wrapping(width, BigInt::from_bytes_le(Sign::Plus, bytes));
        }
        let word = bytes.iter().take(8).rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        Self::narrow(width, word)
    }

    /// Appends as many little-endian bytes as hold the width. Spare bits in the last are clear.
    pub fn write_le_bytes(&self, out: &mut Vec<u8>) {
        let end = out.len() + self.width().div_ceil(8) as usize;
        match self.0 {
            Repr::Narrow { bits, .. } => out.extend_from_slice(&bits.to_le_bytes()),
            Repr::Wide { .. } => out.extend(self.unsigned_big().to_bytes_le()),
        }
        out.resize(end, 0);
    }

    /// The bytes that [`Int::write_le_bytes`] writes.
    pub fn to_le_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write_le_bytes(&mut bytes);
        bytes
    }

    #[inline]
    pub fn width(&self) -> u32 {
        match self.0 {
            Repr::Narrow { width, .. } | Repr::Wide { width, .. } => width,
        }
    }

    /// Widens with zeros.
    #[inline]
    pub fn zext(&self, width: u32) -> Self {
        debug_assert!(width >= self.width());
        self.zext_or_trunc(width)
    }

    /// Widens with copies of the sign bit.
    #[inline]
    pub fn sext(&self, width: u32) -> Self {
        debug_assert!(width >= self.width());
        self.sext_or_trunc(width)
    }

    /// Keeps the low `width` bits.
    #[inline]
    pub fn trunc(&self, width: u32) -> Self {
        debug_assert!(width <= self.width());
        self.zext_or_trunc(width)
    }

    #[inline]
    pub fn zext_or_trunc(&self, width: u32) -> Self {
        match self.0 {
            Repr::Narrow { bits, .. } => Self::new(width, bits),
            Repr::Wide { .. } if width <= self.width() => self.sext_or_trunc(width),
            Repr::Wide { .. } => Self::wrapping(width, self.unsigned_big()),
        }
    }

    #[inline]
    pub fn sext_or_trunc(&self, width: u32) -> Self {
        match &self.0 {
            Repr::Narrow { width: old, bits } => {
                Self::from_i64(width, sign_extend_word(*bits, *old))
            }
            Repr::Wide { value, .. } => Self::wrapping(width, BigInt::clone(value)),
        }
    }

    #[inline]
    fn narrow(width: u32, bits: u64) -> Self {
        debug_assert!((1..=64).contains(&width));
        Self(Repr::Narrow { width, bits: bits & word_mask(width) })
    }

    /// The low `width` bits of a mathematical integer.
    #[cold]
    #[inline(never)]
    pub(crate) fn wrapping(width: u32, value: impl Into<BigInt>) -> Self {
        let mut value = value.into();
        if width <= 64 {
            return Self::narrow(width, low_word_of(&value));
        }
        if value.bits() >= u64::from(width) {
            let modulus = power_of_two(width);
            value &= &modulus - 1u8;
            if value.bit(u64::from(width - 1)) {
                value -= modulus;
            }
        }
        Self(Repr::Wide { width, value: Arc::new(value) })
    }

    /// The signed reading, as a mathematical integer.
    pub(crate) fn signed_big(&self) -> Cow<'_, BigInt> {
        match &self.0 {
            Repr::Narrow { width, bits } => Cow::Owned(sign_extend_word(*bits, *width).into()),
            Repr::Wide { value, .. } => Cow::Borrowed(value),
        }
    }

    /// The unsigned reading, as a mathematical integer.
    pub(crate) fn unsigned_big(&self) -> BigUint {
        match &self.0 {
            Repr::Narrow { bits, .. } => BigUint::from(*bits),
            Repr::Wide { width, value } if value.sign() == Sign::Minus => {
                (BigUint::one() << width) - value.magnitude()
            }
            Repr::Wide { value, .. } => value.magnitude().clone(),
        }
    }

    /// The width and both words, if the operands are narrow.
    #[inline]
    fn narrow_pair(&self, other: &Self) -> Option<(u32, u64, u64)> {
        debug_assert_eq!(self.width(), other.width());
        match (&self.0, &other.0) {
            (Repr::Narrow { width, bits: left }, Repr::Narrow { bits: right, .. }) => {
                Some((*width, *left, *right))
            }
            _ => None,
        }
    }
}

/// The low 64 bits of the two's complement form.
fn low_word_of(value: &BigInt) -> u64 {
    let magnitude = value.iter_u64_digits().next().unwrap_or(0);
    if value.sign() == Sign::Minus { magnitude.wrapping_neg() } else { magnitude }
}
