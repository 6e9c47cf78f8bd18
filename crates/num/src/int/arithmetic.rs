//! Wrapping, checked and saturating arithmetic, and the operator traits.

use std::ops::{
    Add, AddAssign, BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Mul, MulAssign,
    Neg, Not, Sub, SubAssign,
};

use num_bigint::{BigInt, BigUint};

use super::{Int, Repr, sign_extend_word};

macro_rules! binary_operators {
    ($($trait:ident $method:ident, $assign_trait:ident $assign:ident, $on_words:path;)*) => {$(
        impl $trait<&Int> for &Int {
            type Output = Int;
            #[inline]
            fn $method(self, other: &Int) -> Int {
                match self.narrow_pair(other) {
                    Some((width, left, right)) => Int::narrow(width, $on_words(left, right)),
                    None => self.combine_signed(other, |left, right| left.$method(right)),
                }
            }
        }

        impl $trait<Int> for &Int {
            type Output = Int;
            #[inline]
            fn $method(self, other: Int) -> Int {
                self.$method(&other)
            }
        }

        impl $trait<&Int> for Int {
            type Output = Int;
            #[inline]
            fn $method(self, other: &Int) -> Int {
                (&self).$method(other)
            }
        }

        impl $trait<Int> for Int {
            type Output = Int;
            #[inline]
            fn $method(self, other: Int) -> Int {
                (&self).$method(&other)
            }
        }

        impl $assign_trait<&Int> for Int {
            #[inline]
            fn $assign(&mut self, other: &Int) {
                *self = (&*self).$method(other);
            }
        }

        impl $assign_trait<Int> for Int {
            #[inline]
            fn $assign(&mut self, other: Int) {
                self.$assign(&other);
            }
        }
    )*};
}

binary_operators! {
    Add add, AddAssign add_assign, u64::wrapping_add;
    Sub sub, SubAssign sub_assign, u64::wrapping_sub;
    Mul mul, MulAssign mul_assign, u64::wrapping_mul;
    BitAnd bitand, BitAndAssign bitand_assign, u64::bitand;
    BitOr bitor, BitOrAssign bitor_assign, u64::bitor;
    BitXor bitxor, BitXorAssign bitxor_assign, u64::bitxor;
}

macro_rules! unary_operators {
    ($($trait:ident $method:ident, $on_word:path;)*) => {$(
        impl $trait for &Int {
            type Output = Int;
            #[inline]
            fn $method(self) -> Int {
                match self.0 {
                    Repr::Narrow { width, bits } => Int::narrow(width, $on_word(bits)),
                    Repr::Wide { .. } => self.combine_signed(self, |value, _| value.$method()),
                }
            }
        }

        impl $trait for Int {
            type Output = Int;
            #[inline]
            fn $method(self) -> Int {
                (&self).$method()
            }
        }
    )*};
}

unary_operators! {
    Neg neg, u64::wrapping_neg;
    Not not, u64::not;
}

impl Int {
    #[cold]
    #[inline(never)]
    fn combine_signed(&self, other: &Self, operation: fn(&BigInt, &BigInt) -> BigInt) -> Self {
        Self::wrapping(self.width(), operation(&self.signed_big(), &other.signed_big()))
    }

    #[cold]
    #[inline(never)]
    fn combine_unsigned(&self, other: &Self, operation: fn(BigUint, BigUint) -> BigUint) -> Self {
        Self::wrapping(self.width(), operation(self.unsigned_big(), other.unsigned_big()))
    }

    #[inline]
    fn divide_unsigned(
        &self,
        divisor: &Self,
        on_words: impl Fn(u64, u64) -> u64,
        on_big: fn(BigUint, BigUint) -> BigUint,
    ) -> Option<Self> {
        (!divisor.is_zero()).then(|| match self.narrow_pair(divisor) {
            Some((width, left, right)) => Self::narrow(width, on_words(left, right)),
            None => self.combine_unsigned(divisor, on_big),
        })
    }

    #[inline]
    fn divide_signed(
        &self,
        divisor: &Self,
        on_words: impl Fn(i64, i64) -> i64,
        on_big: fn(&BigInt, &BigInt) -> BigInt,
    ) -> Option<Self> {
        (!divisor.is_zero()).then(|| match self.narrow_pair(divisor) {
            Some((width, left, right)) => {
                let result =
                    on_words(sign_extend_word(left, width), sign_extend_word(right, width));
                Self::narrow(width, result as u64)
            }
            None => self.combine_signed(divisor, on_big),
        })
    }

    /// `None` for a divisor of zero.
    #[inline]
    pub fn udiv(&self, divisor: &Self) -> Option<Self> {
        self.divide_unsigned(divisor, u64::wrapping_div, |left, right| left / right)
    }

    /// `None` for a divisor of zero.
    #[inline]
    pub fn urem(&self, divisor: &Self) -> Option<Self> {
        self.divide_unsigned(divisor, u64::wrapping_rem, |left, right| left % right)
    }

    /// Rounds toward zero. `None` for a divisor of zero; the least value divided by -1 wraps.
    #[inline]
    pub fn sdiv(&self, divisor: &Self) -> Option<Self> {
        self.divide_signed(divisor, i64::wrapping_div, |left, right| left / right)
    }

    /// Has the sign of the dividend. `None` for a divisor of zero.
    #[inline]
    pub fn srem(&self, divisor: &Self) -> Option<Self> {
        self.divide_signed(divisor, i64::wrapping_rem, |left, right| left % right)
    }

    /// Unsigned division that rounds up.
    pub fn udiv_ceil(&self, divisor: &Self) -> Option<Self> {
        let inexact = !self.urem(divisor)?.is_zero();
        Some(self.udiv(divisor)? + Self::new(self.width(), inexact.into()))
    }

    /// Signed division that rounds toward positive infinity.
    pub fn sdiv_ceil(&self, divisor: &Self) -> Option<Self> {
        let inexact = !self.srem(divisor)?.is_zero();
        let rounded_down = inexact && self.is_negative() == divisor.is_negative();
        Some(self.sdiv(divisor)? + Self::new(self.width(), rounded_down.into()))
    }

    /// Signed division that rounds toward negative infinity.
    pub fn sdiv_floor(&self, divisor: &Self) -> Option<Self> {
        let inexact = !self.srem(divisor)?.is_zero();
        let rounded_up = inexact && self.is_negative() != divisor.is_negative();
        Some(self.sdiv(divisor)? - Self::new(self.width(), rounded_up.into()))
    }

    /// The next value, wrapping.
    #[inline]
    pub fn successor(&self) -> Self {
        self + Self::one(self.width())
    }

    /// The previous value, wrapping.
    #[inline]
    pub fn predecessor(&self) -> Self {
        self - Self::one(self.width())
    }

    #[inline]
    pub fn uadd_overflow(&self, other: &Self) -> (Self, bool) {
        let sum = self + other;
        let overflow = sum.ult(self);
        (sum, overflow)
    }

    #[inline]
    pub fn sadd_overflow(&self, other: &Self) -> (Self, bool) {
        let sum = self + other;
        let overflow = sum.slt(self) != other.is_negative();
        (sum, overflow)
    }

    #[inline]
    pub fn usub_overflow(&self, other: &Self) -> (Self, bool) {
        (self - other, self.ult(other))
    }

    #[inline]
    pub fn ssub_overflow(&self, other: &Self) -> (Self, bool) {
        let difference = self - other;
        let overflow = difference.sgt(self) != other.is_negative();
        (difference, overflow)
    }

    #[inline]
    pub fn umul_overflow(&self, other: &Self) -> (Self, bool) {
        if let Some((width, left, right)) = self.narrow_pair(other) {
            let exact = u128::from(left) * u128::from(right);
            return (Self::narrow(width, exact as u64), exact >> width != 0);
        }
        let exact = self.unsigned_big() * other.unsigned_big();
        let overflow = exact.bits() > u64::from(self.width());
        (Self::wrapping(self.width(), exact), overflow)
    }

    #[inline]
    pub fn smul_overflow(&self, other: &Self) -> (Self, bool) {
        if let Some((width, left, right)) = self.narrow_pair(other) {
            let widen = |bits| i128::from(sign_extend_word(bits, width));
            let exact = widen(left) * widen(right);
            return (Self::narrow(width, exact as u64), widen(exact as u64) != exact);
        }
        let exact = &*self.signed_big() * &*other.signed_big();
        let product = Self::wrapping(self.width(), exact.clone());
        let overflow = *product.signed_big() != exact;
        (product, overflow)
    }

    /// Overflows if a set bit is shifted out, or the amount is not below the width.
    #[inline]
    pub fn ushl_overflow(&self, amount: u32) -> (Self, bool) {
        (self.shl(amount), amount >= self.width() || amount > self.leading_zeros())
    }

    /// Overflows if a bit shifted out differs from the new sign, or the amount is not below the width.
    #[inline]
    pub fn sshl_overflow(&self, amount: u32) -> (Self, bool) {
        (self.shl(amount), amount >= self.sign_bits())
    }

    pub fn uadd_sat(&self, other: &Self) -> Self {
        saturate_unsigned(self.uadd_overflow(other))
    }

    pub fn usub_sat(&self, other: &Self) -> Self {
        self.umax(other) - other
    }

    pub fn umul_sat(&self, other: &Self) -> Self {
        saturate_unsigned(self.umul_overflow(other))
    }

    pub fn ushl_sat(&self, amount: u32) -> Self {
        if self.is_zero() { self.clone() } else { saturate_unsigned(self.ushl_overflow(amount)) }
    }

    pub fn sadd_sat(&self, other: &Self) -> Self {
        saturate_signed(self.sadd_overflow(other), self.is_negative())
    }

    pub fn ssub_sat(&self, other: &Self) -> Self {
        saturate_signed(self.ssub_overflow(other), self.is_negative())
    }

    pub fn smul_sat(&self, other: &Self) -> Self {
        saturate_signed(self.smul_overflow(other), self.is_negative() != other.is_negative())
    }

    pub fn sshl_sat(&self, amount: u32) -> Self {
        if self.is_zero() {
            return self.clone();
        }
        saturate_signed(self.sshl_overflow(amount), self.is_negative())
    }

    #[inline]
    pub fn umin(&self, other: &Self) -> Self {
        if self.ule(other) { self } else { other }.clone()
    }

    #[inline]
    pub fn umax(&self, other: &Self) -> Self {
        if self.uge(other) { self } else { other }.clone()
    }

    #[inline]
    pub fn smin(&self, other: &Self) -> Self {
        if self.sle(other) { self } else { other }.clone()
    }

    #[inline]
    pub fn smax(&self, other: &Self) -> Self {
        if self.sge(other) { self } else { other }.clone()
    }

    /// The magnitude. The least signed value gives itself.
    #[inline]
    pub fn abs(&self) -> Self {
        if self.is_negative() { -self } else { self.clone() }
    }
}

fn saturate_unsigned((value, overflow): (Int, bool)) -> Int {
    if overflow { Int::all_ones(value.width()) } else { value }
}

fn saturate_signed((value, overflow): (Int, bool), negative: bool) -> Int {
    match (overflow, negative) {
        (false, _) => value,
        (true, true) => Int::signed_min(value.width()),
        (true, false) => Int::signed_max(value.width()),
    }
}
