//! Questions about an integer: its class, bit counts, value and order.

use std::cmp::Ordering;

use num_bigint::{BigInt, Sign};
use num_traits::{One, ToPrimitive, Zero};

use super::{Int, Repr, low_word_of, sign_extend_word};

impl Int {
    #[inline]
    pub fn is_zero(&self) -> bool {
        match &self.0 {
            Repr::Narrow { bits, .. } => *bits == 0,
            Repr::Wide { value, .. } => value.is_zero(),
        }
    }

    #[inline]
    pub fn is_one(&self) -> bool {
        match &self.0 {
            Repr::Narrow { bits, .. } => *bits == 1,
            Repr::Wide { value, .. } => value.is_one(),
        }
    }

    #[inline]
    pub fn is_all_ones(&self) -> bool {
        self.to_i64() == Some(-1)
    }

    /// Whether the sign bit is set.
    #[inline]
    pub fn is_negative(&self) -> bool {
        match &self.0 {
            Repr::Narrow { width, bits } => bits >> (width - 1) != 0,
            Repr::Wide { value, .. } => value.sign() == Sign::Minus,
        }
    }

    /// Whether the signed reading is above zero.
    #[inline]
    pub fn is_positive(&self) -> bool {
        !self.is_negative() && !self.is_zero()
    }

    #[inline]
    pub fn is_signed_min(&self) -> bool {
        self.trailing_zeros() == self.width() - 1
    }

    #[inline]
    pub fn is_signed_max(&self) -> bool {
        (!self).is_signed_min()
    }

    /// Whether exactly one bit is set.
    #[inline]
    pub fn is_power_of_two(&self) -> bool {
        self.active_bits() == self.trailing_zeros() + 1
    }

    /// Whether this is one or more set bits with only clear bits above them. Zero is not.
    #[inline]
    pub fn is_low_mask(&self) -> bool {
        !self.is_zero() && self.active_bits() == self.trailing_ones()
    }

    /// Whether the set bits form one unbroken run. Zero has none.
    #[inline]
    pub fn is_shifted_mask(&self) -> bool {
        self.lshr(self.trailing_zeros()).is_low_mask()
    }

    /// Bit `index`; clear if there is no such bit.
    #[inline]
    pub fn get_bit(&self, index: u32) -> bool {
        match &self.0 {
            Repr::Narrow { width, bits } => index < *width && bits >> index & 1 != 0,
            Repr::Wide { width, value } => index < *width && value.bit(index.into()),
        }
    }

    #[inline]
    pub fn leading_zeros(&self) -> u32 {
        self.width() - self.active_bits()
    }

    #[inline]
    pub fn leading_ones(&self) -> u32 {
        (!self).leading_zeros()
    }

    #[inline]
    pub fn trailing_zeros(&self) -> u32 {
        match &self.0 {
            Repr::Narrow { width, bits } => bits.trailing_zeros().min(*width),
            Repr::Wide { width, value } => value.trailing_zeros().map_or(*width, |n| n as u32),
        }
    }

    #[inline]
    pub fn trailing_ones(&self) -> u32 {
        (!self).trailing_zeros()
    }

    #[inline]
    pub fn count_ones(&self) -> u32 {
        match &self.0 {
            Repr::Narrow { bits, .. } => bits.count_ones(),
            Repr::Wide { width, value } => wide_count_ones(*width, value),
        }
    }

    /// How many of the top bits equal the sign bit, itself included.
    #[inline]
    pub fn sign_bits(&self) -> u32 {
        if self.is_negative() { self.leading_ones() } else { self.leading_zeros() }
    }

    /// How many bits the unsigned reading needs; none for zero.
    #[inline]
    pub fn active_bits(&self) -> u32 {
        match &self.0 {
            Repr::Narrow { bits, .. } => 64 - bits.leading_zeros(),
            Repr::Wide { width, value } if value.sign() == Sign::Minus => *width,
            Repr::Wide { value, .. } => value.bits() as u32,
        }
    }

    /// How many bits the signed reading needs, the sign included.
    #[inline]
    pub fn significant_bits(&self) -> u32 {
        self.width() - self.sign_bits() + 1
    }

    /// The unsigned reading, if it fits.
    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        match &self.0 {
            Repr::Narrow { bits, .. } => Some(*bits),
            Repr::Wide { value, .. } => value.to_u64(),
        }
    }

    /// The signed reading, if it fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match &self.0 {
            Repr::Narrow { width, bits } => Some(sign_extend_word(*bits, *width)),
            Repr::Wide { value, .. } => value.to_i64(),
        }
    }

    /// The unsigned reading, or `u32::MAX` if it is larger. Suits a shift amount.
    #[inline]
    pub fn to_u32_saturating(&self) -> u32 {
        self.to_u64().and_then(|value| u32::try_from(value).ok()).unwrap_or(u32::MAX)
    }

    /// The low 64 bits.
    #[inline]
    pub fn low_u64(&self) -> u64 {
        match &self.0 {
            Repr::Narrow { bits, .. } => *bits,
            Repr::Wide { value, .. } => low_word_of(value),
        }
    }

    /// The low 128 bits.
    pub fn low_u128(&self) -> u128 {
        u128::from(self.lshr(64).low_u64()) << 64 | u128::from(self.low_u64())
    }

    /// Whether every set bit is also set in `other`.
    #[inline]
    pub fn is_subset_of(&self, other: &Self) -> bool {
        self & other == *self
    }

    /// Whether some bit is set in both.
    #[inline]
    pub fn intersects(&self, other: &Self) -> bool {
        !(self & other).is_zero()
    }

    #[inline]
    pub fn unsigned_cmp(&self, other: &Self) -> Ordering {
        match self.narrow_pair(other) {
            Some((_, left, right)) => left.cmp(&right),
            None => self.is_negative().cmp(&other.is_negative()).then(self.wide_cmp(other)),
        }
    }

    #[inline]
    pub fn signed_cmp(&self, other: &Self) -> Ordering {
        match self.narrow_pair(other) {
            Some((width, left, right)) => {
                sign_extend_word(left, width).cmp(&sign_extend_word(right, width))
            }
            None => self.wide_cmp(other),
        }
    }

    #[cold]
    fn wide_cmp(&self, other: &Self) -> Ordering {
        self.signed_big().cmp(&other.signed_big())
    }
}

macro_rules! comparisons {
    ($($name:ident: $order:ident $test:ident;)*) => {
        impl Int {$(
            #[inline]
            pub fn $name(&self, other: &Self) -> bool {
                self.$order(other).$test()
            }
        )*}
    };
}

comparisons! {
    ult: unsigned_cmp is_lt;
    ule: unsigned_cmp is_le;
    ugt: unsigned_cmp is_gt;
    uge: unsigned_cmp is_ge;
    slt: signed_cmp is_lt;
    sle: signed_cmp is_le;
    sgt: signed_cmp is_gt;
    sge: signed_cmp is_ge;
}

#[cold]
fn wide_count_ones(width: u32, value: &BigInt) -> u32 {
    match value.sign() {
        Sign::Minus => width - (!value).magnitude().count_ones() as u32,
        _ => value.magnitude().count_ones() as u32,
    }
}
