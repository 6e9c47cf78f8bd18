//! Moving bits about: shifts, rotations, reversals and bit fields.

use super::{Int, Repr, sign_extend_word};

impl Int {
    /// Shifts left. An amount of the width or more gives zero.
    #[inline]
    pub fn shl(&self, amount: u32) -> Self {
        match &self.0 {
            Repr::Narrow { width, bits } => Self::narrow(*width, bits.unbounded_shl(amount)),
            Repr::Wide { width, .. } if amount >= *width => Self::zero(*width),
            Repr::Wide { width, value } => Self::wrapping(*width, &**value << amount),
        }
    }

    /// Shifts zeros in from the top. An amount of the width or more gives zero.
    #[inline]
    pub fn lshr(&self, amount: u32) -> Self {
        match self.0 {
            Repr::Narrow { width, bits } => Self::narrow(width, bits.unbounded_shr(amount)),
            Repr::Wide { width, .. } => Self::wrapping(width, self.unsigned_big() >> amount),
        }
    }

    /// Shifts copies of the sign in from the top. An amount of the width or more leaves only those.
    #[inline]
    pub fn ashr(&self, amount: u32) -> Self {
        match &self.0 {
            Repr::Narrow { width, bits } => {
                Self::narrow(*width, sign_extend_word(*bits, *width).unbounded_shr(amount) as u64)
            }
            Repr::Wide { width, value } => Self::wrapping(*width, &**value >> amount),
        }
    }

    /// The high half of `self:low` shifted left by `amount` modulo the width.
    pub fn funnel_shift_left(&self, low: &Self, amount: u32) -> Self {
        let amount = amount % self.width();
        self.shl(amount) | low.lshr(self.width() - amount)
    }

    /// The low half of `self:low` shifted right by `amount` modulo the width.
    pub fn funnel_shift_right(&self, low: &Self, amount: u32) -> Self {
        let amount = amount % self.width();
        self.shl(self.width() - amount) | low.lshr(amount)
    }

    pub fn rotate_left(&self, amount: u32) -> Self {
        self.funnel_shift_left(self, amount)
    }

    pub fn rotate_right(&self, amount: u32) -> Self {
        self.funnel_shift_right(self, amount)
    }

    /// Reverses the bytes. The width must be a multiple of eight.
    pub fn swap_bytes(&self) -> Self {
        debug_assert!(self.width().is_multiple_of(8));
        if let Repr::Narrow { width, bits } = self.0 {
            return Self::narrow(width, bits.swap_bytes() >> (64 - width));
        }
        let mut bytes = self.to_le_bytes();
        bytes.reverse();
        Self::from_le_bytes(self.width(), &bytes)
    }

    pub fn reverse_bits(&self) -> Self {
        if let Repr::Narrow { width, bits } = self.0 {
            return Self::narrow(width, bits.reverse_bits() >> (64 - width));
        }
        let bytes: Vec<u8> = self.to_le_bytes().into_iter().rev().map(u8::reverse_bits).collect();
        let padded_width = self.width().next_multiple_of(8);
        Self::from_le_bytes(padded_width, &bytes).extract(padded_width - self.width(), self.width())
    }

    /// The `width` bits from bit `offset` up. Those past the top read as zero.
    #[inline]
    pub fn extract(&self, offset: u32, width: u32) -> Self {
        self.lshr(offset).zext_or_trunc(width)
    }

    /// A copy with `field` in place of the bits from `offset` up.
    #[inline]
    pub fn insert(&self, offset: u32, field: &Self) -> Self {
        let width = self.width();
        let hole = Self::low_bits(width, field.width()).shl(offset);
        self & !hole | field.zext_or_trunc(width).shl(offset)
    }

    /// A copy with bit `index` set or cleared.
    #[inline]
    pub fn with_bit(&self, index: u32, set: bool) -> Self {
        let bit = Self::bit(self.width(), index);
        if set { self | bit } else { self & !bit }
    }
}
