//! Known bits of shifts. An amount of the width or more is poison, and so is left out.

use super::KnownBits;
use crate::Int;

/// Above this width, a shift by an unknown amount does not try each amount.
const MAX_ENUMERATED_WIDTH: u32 = 128;

impl KnownBits {
    /// Shifts left by a known amount.
    #[inline]
    pub fn shl_by(&self, amount: u32) -> Self {
        Self { zero: !self.unsigned_max().shl(amount), one: self.one.shl(amount) }
    }

    /// Shifts right by a known amount, filling with zeros.
    #[inline]
    pub fn lshr_by(&self, amount: u32) -> Self {
        Self { zero: !self.unsigned_max().lshr(amount), one: self.one.lshr(amount) }
    }

    /// Shifts right by a known amount, filling with the sign.
    #[inline]
    pub fn ashr_by(&self, amount: u32) -> Self {
        self.map(|bits| bits.ashr(amount))
    }

    pub fn shl(&self, amount: &Self, nsw: bool, nuw: bool) -> Self {
        let width = self.width();
        let trailing_zeros = || self.masked(&Int::low_bits(width, self.min_trailing_zeros()));
        let shifted =
            self.shift(amount, trailing_zeros, |value, by| value.checked_shl(by, nsw, nuw));
        if nsw { shifted.refined(&self.masked(&Int::signed_min(width))) } else { shifted }
    }

    /// `None` if the shift is sure to break a flag.
    #[inline]
    fn checked_shl(&self, amount: u32, nsw: bool, nuw: bool) -> Option<Self> {
        if nuw && amount > self.max_leading_zeros() {
            return None;
        }
        let shifted = self.shl_by(amount);
        if !nsw {
            return Some(shifted);
        }
        // The bits shifted out all equal the new sign.
        let top = self.masked(&Int::high_bits(self.width(), amount + 1));
        let clear = !top.zero.is_zero() || (nuw && amount > 0);
        let sign = |known: bool| Int::new(self.width(), known.into()).shl(self.width() - 1);
        let result = shifted.combined(&Self { zero: sign(clear), one: sign(top.is_non_zero()) });
        (!result.has_conflict()).then_some(result)
    }

    pub fn lshr(&self, amount: &Self) -> Self {
        let leading_zeros = || self.masked(&Int::high_bits(self.width(), self.min_leading_zeros()));
        self.shift(amount, leading_zeros, |value, by| Some(value.lshr_by(by)))
    }

    pub fn ashr(&self, amount: &Self) -> Self {
        let sign_bits = || self.masked(&Int::high_bits(self.width(), self.min_sign_bits()));
        self.shift(amount, sign_bits, |value, by| Some(value.ashr_by(by)))
    }

    /// What `shift_by` gives for every amount that fits. `lasting` is the part of `self` that no
    /// further shifting disturbs.
    #[inline]
    fn shift(
        &self,
        amount: &Self,
        lasting: impl Fn() -> Self,
        shift_by: impl Fn(&Self, u32) -> Option<Self>,
    ) -> Self {
        let width = self.width();
        let least = amount.one.to_u32_saturating();
        let greatest = amount.unsigned_max().to_u32_saturating().min(width - 1);
        let always_poison = || Self::constant(&Int::zero(width));
        if least == greatest && !amount.has_conflict() {
            return shift_by(self, least).unwrap_or_else(always_poison);
        }
        if least < greatest && width > MAX_ENUMERATED_WIDTH {
            return shift_by(&lasting(), least).unwrap_or_else(always_poison);
        }
        let (clear, set) = (amount.zero.low_u64(), amount.one.low_u64());
        let fits = |&by: &u32| u64::from(by) & clear == 0 && u64::from(by) & set == set;
        let mut results = (least..=greatest).filter(fits).filter_map(|by| shift_by(self, by));
        let mut common = results.next().unwrap_or_else(always_poison);
        while !common.is_unknown()
            && let Some(result) = results.next()
        {
            common = common.common(&result);
        }
        common
    }
}
