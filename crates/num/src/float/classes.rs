//! Sets of the ten classes that `is.fpclass` tells apart, and how members of two sets compare.

use std::cmp::Ordering;

use super::{Category, Float};
use crate::FloatPredicate;

bitflags::bitflags! {
    /// A set of classes, with the bits of an `is.fpclass` mask. Past the NaNs they are in order.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct FloatClasses: u16 {
        const SIGNALLING_NAN = 1;
        const QUIET_NAN = 1 << 1;
        const NEGATIVE_INFINITY = 1 << 2;
        const NEGATIVE_NORMAL = 1 << 3;
        const NEGATIVE_SUBNORMAL = 1 << 4;
        const NEGATIVE_ZERO = 1 << 5;
        const POSITIVE_ZERO = 1 << 6;
        const POSITIVE_SUBNORMAL = 1 << 7;
        const POSITIVE_NORMAL = 1 << 8;
        const POSITIVE_INFINITY = 1 << 9;
    }
}

impl FloatClasses {
    pub const NAN: Self = Self::SIGNALLING_NAN.union(Self::QUIET_NAN);
    pub const INFINITE: Self = Self::POSITIVE_INFINITY.with_either_sign();
    pub const NORMAL: Self = Self::POSITIVE_NORMAL.with_either_sign();
    pub const SUBNORMAL: Self = Self::POSITIVE_SUBNORMAL.with_either_sign();
    pub const ZERO: Self = Self::POSITIVE_ZERO.with_either_sign();
    pub const FINITE: Self = Self::NORMAL.union(Self::SUBNORMAL).union(Self::ZERO);
    /// From positive zero up.
    pub const POSITIVE: Self = Self::from_bits_retain(0b11_1100_0000);
    /// From negative zero down.
    pub const NEGATIVE: Self = Self::POSITIVE.negated();
    pub const BELOW_ZERO: Self = Self::NEGATIVE.difference(Self::ZERO);
    pub const ABOVE_ZERO: Self = Self::POSITIVE.difference(Self::ZERO);

    /// The classes that a mask names; other bits are ignored.
    pub const fn from_mask(mask: u64) -> Self {
        Self::from_bits_truncate(mask as u16)
    }

    pub const fn negated(self) -> Self {
        let numbers = ((self.bits() >> 2) as u8).reverse_bits();
        Self::from_bits_retain((numbers as u16) << 2).union(self.intersection(Self::NAN))
    }

    pub const fn with_either_sign(self) -> Self {
        self.union(self.negated())
    }

    pub const fn abs(self) -> Self {
        self.with_either_sign().difference(Self::NEGATIVE)
    }

    /// The classes of the members once they are given this sign.
    pub const fn with_sign(self, negative: bool) -> Self {
        if negative { self.abs().negated() } else { self.abs() }
    }

    /// The classes whose absolute values are in this set.
    pub const fn before_abs(self) -> Self {
        self.difference(Self::NEGATIVE).with_either_sign()
    }

    /// With both zeros, if there is one.
    pub const fn with_either_zero(self) -> Self {
        if self.intersects(Self::ZERO) { self.union(Self::ZERO) } else { self }
    }

    /// The sign that all members but NaNs have, if they agree.
    pub fn sign_of_numbers(self) -> Option<bool> {
        match (self.intersects(Self::NEGATIVE), self.intersects(Self::POSITIVE)) {
            (true, true) => None,
            (negative, _) => Some(negative),
        }
    }

    /// Each class on its own, NaNs first and then from the least number up.
    pub fn each(self) -> impl Iterator<Item = Self> {
        (0..10).map(move |bit| self & Self::from_bits_retain(1 << bit)).filter(|it| !it.is_empty())
    }

    /// The union of what `image` makes of each class.
    pub fn map(self, image: impl Fn(Self) -> Self) -> Self {
        self.each().map(image).collect()
    }

    /// The place of one class of numbers in their order, in which the zeros are equal.
    fn rank(self) -> u16 {
        self.with_either_zero().bits()
    }

    /// The outcomes that comparing a member with one of `other` may have, as the predicate that
    /// accepts just those.
    pub fn outcomes(self, other: Self) -> FloatPredicate {
        let is_possible = !self.is_empty() && !other.is_empty();
        let mut outcomes =
            if is_possible && (self | other).intersects(Self::NAN) { UNORDERED } else { 0 };
        for left in (self - Self::NAN).each() {
            for right in (other - Self::NAN).each() {
                outcomes |= match left.rank().cmp(&right.rank()) {
                    Ordering::Less => LESS,
                    Ordering::Greater => GREATER,
                    _ if left.intersects(Self::ZERO | Self::INFINITE) => EQUAL,
                    _ => LESS | EQUAL | GREATER,
                };
            }
        }
        FloatPredicate::from_outcomes(outcomes)
    }

    /// [`Self::outcomes`] against one number, which may lie at an end of its class.
    pub fn outcomes_against(self, bound: Float) -> FloatPredicate {
        let own = bound.class();
        let mut outcomes = (self - own).outcomes(own) as u8;
        if self.contains(own) {
            let kind = bound.kind();
            let least_normal = Float::smallest_normal(kind);
            let (inward, outward) =
                if bound.is_negative() { (GREATER, LESS) } else { (LESS, GREATER) };
            let size = bound.abs();
            let is_innermost = size == least_normal || size == Float::smallest(kind);
            let is_outermost = size == Float::largest(kind) || size.next_up() == Some(least_normal);
            let excluded =
                if is_innermost { inward } else { 0 } | if is_outermost { outward } else { 0 };
            outcomes |= own.outcomes(own) as u8 & !excluded;
        }
        FloatPredicate::from_outcomes(outcomes)
    }
}

const EQUAL: u8 = FloatPredicate::Oeq as u8;
const GREATER: u8 = FloatPredicate::Ogt as u8;
const LESS: u8 = FloatPredicate::Olt as u8;
const UNORDERED: u8 = FloatPredicate::Uno as u8;

impl Float {
    /// The one class that this value has.
    pub fn class(self) -> FloatClasses {
        let positive = match self.category() {
            Category::Nan if self.is_signalling() => FloatClasses::SIGNALLING_NAN,
            Category::Nan => FloatClasses::QUIET_NAN,
            Category::Infinite => FloatClasses::POSITIVE_INFINITY,
            Category::Normal => FloatClasses::POSITIVE_NORMAL,
            Category::Subnormal => FloatClasses::POSITIVE_SUBNORMAL,
            Category::Zero => FloatClasses::POSITIVE_ZERO,
        };
        positive.with_sign(self.is_negative())
    }
}
