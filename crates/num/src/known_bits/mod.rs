//! What is known about each bit of an integer, and what follows from that.

mod arithmetic;
mod shift;

use crate::{Int, IntPredicate, Range};

/// The bits of an integer that are known to be clear, and those known to be set.
///
/// A transfer function describes only the results that are neither poison nor undefined. Where
/// there are none it may answer anything, but never with a conflict unless it was given one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct KnownBits {
    pub zero: Int,
    pub one: Int,
}

impl KnownBits {
    #[inline]
    pub fn unknown(width: u32) -> Self {
        Self { zero: Int::zero(width), one: Int::zero(width) }
    }

    #[inline]
    pub fn constant(value: &Int) -> Self {
        Self { zero: !value, one: value.clone() }
    }

    /// What all values from `low` to `high` share, in either the signed or the unsigned order.
    #[inline]
    pub fn between(low: &Int, high: &Int) -> Self {
        let shared = Int::high_bits(low.width(), (low ^ high).leading_zeros());
        Self::constant(low).masked(&shared)
    }

    #[inline]
    pub fn width(&self) -> u32 {
        self.zero.width()
    }

    /// The bits that are known either way.
    #[inline]
    pub fn known(&self) -> Int {
        &self.zero | &self.one
    }

    #[inline]
    pub fn is_unknown(&self) -> bool {
        self.zero.is_zero() && self.one.is_zero()
    }

    #[inline]
    pub fn as_constant(&self) -> Option<Int> {
        (&self.zero ^ &self.one).is_all_ones().then(|| self.one.clone())
    }

    /// Whether some bit is both clear and set, so that no value fits.
    #[inline]
    pub fn has_conflict(&self) -> bool {
        self.zero.intersects(&self.one)
    }

    /// Whether `value` fits.
    #[inline]
    pub fn contains(&self, value: &Int) -> bool {
        self.one.is_subset_of(value) && !self.zero.intersects(value)
    }

    #[inline]
    pub fn is_negative(&self) -> bool {
        self.one.is_negative()
    }

    #[inline]
    pub fn is_non_negative(&self) -> bool {
        self.zero.is_negative()
    }

    #[inline]
    pub fn is_non_zero(&self) -> bool {
        !self.one.is_zero()
    }

    #[inline]
    pub fn min_leading_zeros(&self) -> u32 {
        self.zero.leading_ones()
    }

    #[inline]
    pub fn max_leading_zeros(&self) -> u32 {
        self.one.leading_zeros()
    }

    #[inline]
    pub fn min_trailing_zeros(&self) -> u32 {
        self.zero.trailing_ones()
    }

    #[inline]
    pub fn max_trailing_zeros(&self) -> u32 {
        self.one.trailing_zeros()
    }

    #[inline]
    pub fn min_count_ones(&self) -> u32 {
        self.one.count_ones()
    }

    #[inline]
    pub fn max_count_ones(&self) -> u32 {
        self.width() - self.zero.count_ones()
    }

    #[inline]
    pub fn min_sign_bits(&self) -> u32 {
        self.zero.leading_ones().max(self.one.leading_ones()).max(1)
    }

    #[inline]
    pub fn unsigned_min(&self) -> Int {
        self.one.clone()
    }

    #[inline]
    pub fn unsigned_max(&self) -> Int {
        !&self.zero
    }

    #[inline]
    pub fn signed_min(&self) -> Int {
        self.one.with_bit(self.width() - 1, !self.is_non_negative())
    }

    #[inline]
    pub fn signed_max(&self) -> Int {
        self.unsigned_max().with_bit(self.width() - 1, self.is_negative())
    }

    /// What is true of a value that fits either.
    #[inline]
    pub fn common(&self, other: &Self) -> Self {
        Self { zero: &self.zero & &other.zero, one: &self.one & &other.one }
    }

    /// What is true of a value that fits both.
    #[inline]
    pub fn combined(&self, other: &Self) -> Self {
        Self { zero: &self.zero | &other.zero, one: &self.one | &other.one }
    }

    /// Like [`KnownBits::combined`], but `self` alone where no value fits both.
    #[inline]
    fn refined(self, other: &Self) -> Self {
        let combined = self.combined(other);
        if combined.has_conflict() { self } else { combined }
    }

    /// Forgets the bits outside `mask`.
    #[inline]
    pub fn masked(&self, mask: &Int) -> Self {
        self.map(|bits| bits & mask)
    }

    /// Applies a function that only moves or drops bits.
    #[inline]
    pub fn map(&self, rearrange: impl Fn(&Int) -> Int) -> Self {
        Self { zero: rearrange(&self.zero), one: rearrange(&self.one) }
    }

    #[inline]
    pub fn and(&self, other: &Self) -> Self {
        Self { zero: &self.zero | &other.zero, one: &self.one & &other.one }
    }

    #[inline]
    pub fn or(&self, other: &Self) -> Self {
        Self { zero: &self.zero & &other.zero, one: &self.one | &other.one }
    }

    #[inline]
    pub fn xor(&self, other: &Self) -> Self {
        Self::constant(&(&self.one ^ &other.one)).masked(&(self.known() & other.known()))
    }

    #[inline]
    pub fn not(&self) -> Self {
        Self { zero: self.one.clone(), one: self.zero.clone() }
    }

    #[inline]
    pub fn zext(&self, width: u32) -> Self {
        Self { zero: !self.unsigned_max().zext(width), one: self.one.zext(width) }
    }

    #[inline]
    pub fn sext(&self, width: u32) -> Self {
        self.map(|bits| bits.sext(width))
    }

    #[inline]
    pub fn trunc(&self, width: u32) -> Self {
        self.map(|bits| bits.trunc(width))
    }

    #[inline]
    pub fn zext_or_trunc(&self, width: u32) -> Self {
        if width > self.width() { self.zext(width) } else { self.trunc(width) }
    }

    #[inline]
    pub fn sext_or_trunc(&self, width: u32) -> Self {
        self.map(|bits| bits.sext_or_trunc(width))
    }

    pub fn swap_bytes(&self) -> Self {
        self.map(Int::swap_bytes)
    }

    pub fn reverse_bits(&self) -> Self {
        self.map(Int::reverse_bits)
    }

    /// The answer of a comparison, if it is the same for all values that fit.
    pub fn compare(predicate: IntPredicate, left: &Self, right: &Self) -> Option<bool> {
        if predicate.is_equality() && left.combined(right).has_conflict() {
            return Some(predicate == IntPredicate::Ne);
        }
        let range = |known| Range::from_known_bits(known, predicate.is_signed());
        range(left).compare(predicate, &range(right))
    }
}
