//! Bit-vectors.

use std::ops::{Add, Mul, Neg, Shl, Sub};

use foldwright_num::Int;

use super::terms::{Head, Sort, Term};

/// A function of two bit-vectors of one width.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) enum BitOp {
    Add,
    Sub,
    Mul,
    UDiv,
    URem,
    SDiv,
    SRem,
    Shl,
    LShr,
    AShr,
    Xor,
    Ult,
    Slt,
}

impl BitOp {
    /// The value on constants, unless it is a division that only SMT-LIB defines.
    fn fold(self, left: &Int, right: &Int) -> Option<Int> {
        let amount = right.to_u32_saturating();
        Some(match self {
            Self::Add => left + right,
            Self::Sub => left - right,
            Self::Mul => left * right,
            Self::UDiv => left.udiv(right)?,
            Self::URem => left.urem(right)?,
            Self::SDiv => left.sdiv(right)?,
            Self::SRem => left.srem(right)?,
            Self::Shl => left.shl(amount),
            Self::LShr => left.lshr(amount),
            Self::AShr => left.ashr(amount),
            Self::Xor => left ^ right,
            Self::Ult => Int::from_bool(left.ult(right)),
            Self::Slt => Int::from_bool(left.slt(right)),
        })
    }
}

macro_rules! methods {
    ($($name:ident $op:ident,)*) => {
        $(pub fn $name(self, other: Self) -> Self { self.apply(BitOp::$op, other) })*
    };
}

impl<'t> Term<'t> {
    pub(super) fn apply(self, op: BitOp, other: Self) -> Self {
        use BitOp::{AShr, Add, LShr, Mul, Shl, Slt, Sub, Ult, Xor};
        assert_eq!(self.sort(), other.sort(), "the operands of {op:?} have one width");
        let [left, right] =
            if matches!(op, Add | Mul | Xor) { self.ordered(other) } else { [self, other] };
        let terms = self.terms();
        let sort = if matches!(op, Ult | Slt) { Sort::Bool } else { self.sort() };
        let constants = left.value().zip(right.value());
        if let Some(value) = constants.and_then(|(left, right)| op.fold(&left, &right)) {
            return terms.make(Head::Constant(value), &[], sort);
        }
        if matches!(op, Add | Sub) {
            let [(stem, offset), (other, distance)] = [left, right].map(Self::stem_and_offset);
            if op == Sub && stem == other {
                return terms.constant(&offset - &distance);
            }
            if let Some(added) = right.value().filter(|_| op == Add && stem != left) {
                return stem + terms.constant(&offset + &added);
            }
        }
        match op {
            Add | Sub | Shl | LShr | AShr | Xor if right.is_false() => left,
            Xor if right.is_true() => !left,
            Mul if right.is_false() => right,
            Mul if right == self.like(1) => left,
            Sub | Xor if left == right => self.like(0),
            Ult | Slt if left == right => terms.truth(false),
            Ult if right.is_false() => terms.truth(false),
            _ => terms.make(Head::Bits(op), &[left, right], sort),
        }
    }

    /// The term as another, which is no such sum, plus a constant.
    fn stem_and_offset(self) -> (Self, Int) {
        let sum = self.operands_under(&Head::Bits(BitOp::Add));
        let parts = sum.and_then(|[stem, offset]| Some((stem, offset.value()?)));
        parts.unwrap_or_else(|| (self, Int::zero(self.width())))
    }

    methods! { udiv UDiv, urem URem, sdiv SDiv, srem SRem, lshr LShr, ashr AShr, ult Ult, slt Slt, }

    /// Whether this is an operation whose carries are hard to follow bit by bit.
    pub(super) fn is_arithmetic(self) -> bool {
        use BitOp::{Add, Mul, SDiv, SRem, Sub, UDiv, URem};
        matches!(self.head(), Head::Bits(Add | Sub | Mul | UDiv | URem | SDiv | SRem))
    }

    pub fn ule(self, other: Self) -> Self {
        !other.ult(self)
    }

    pub fn sle(self, other: Self) -> Self {
        !other.slt(self)
    }

    /// A number of this term's width.
    pub fn like(self, value: i64) -> Self {
        self.terms().number(self.width(), value)
    }

    pub fn is_zero(self) -> Self {
        self.equals(self.like(0))
    }

    /// Whether a bit is set.
    pub fn bit(self, index: u32) -> Self {
        !self.extract(index, 1).is_zero()
    }

    /// Whether the top bit is set.
    pub fn is_negative(self) -> Self {
        self.bit(self.width() - 1)
    }

    /// These bits above those of `low`.
    pub fn concat(self, low: Self) -> Self {
        let (terms, width) = (self.terms(), self.width() + low.width());
        if let (Some(high), Some(low)) = (self.value(), low.value()) {
            return terms.constant(low.zext(width).insert(low.width(), &high));
        }
        if let (Head::Extract(above), Head::Extract(below)) = (self.head(), low.head())
            && above == below + low.width()
            && self.operands() == low.operands()
        {
            return low.operands()[0].extract(below, width);
        }
        terms.make(Head::Concat, &[self, low], Sort::Bits(width))
    }

    /// `width` bits, from bit `offset` up.
    pub fn extract(self, mut offset: u32, width: u32) -> Self {
        assert!(width > 0 && offset + width <= self.width(), "the bits lie within the term");
        let mut whole = self;
        // Each step goes to an operand, which is an older term.
        while width < whole.width() {
            (whole, offset) = match (whole.head(), &whole.operands()[..]) {
                (Head::Constant(value), _) => {
                    return self.terms().constant(value.extract(offset, width));
                }
                (Head::Extract(start), &[inner]) => (inner, offset + start),
                (Head::Concat, &[high, low]) if offset >= low.width() => {
                    (high, offset - low.width())
                }
                (Head::Concat, &[_, low]) | (Head::SignExtend, &[low])
                    if offset + width <= low.width() =>
                {
                    (low, offset)
                }
                _ => return self.terms().make(Head::Extract(offset), &[whole], Sort::Bits(width)),
            };
        }
        whole
    }

    /// The term cut, or extended with zeros, to `width`.
    pub fn zext(self, width: u32) -> Self {
        match width.saturating_sub(self.width()) {
            0 => self.extract(0, width),
            added => self.terms().number(added, 0).concat(self),
        }
    }

    /// The term cut, or extended by its sign, to `width`.
    pub fn sext(self, width: u32) -> Self {
        match self.value() {
            _ if width <= self.width() => self.extract(0, width),
            Some(value) => self.terms().constant(value.sext(width)),
            None => self.terms().make(Head::SignExtend, &[self], Sort::Bits(width)),
        }
    }

    /// [`Self::sext`] or [`Self::zext`].
    pub fn resize(self, width: u32, signed: bool) -> Self {
        if signed { self.sext(width) } else { self.zext(width) }
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident,)*) => {$(
        impl $trait for Term<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.apply(BitOp::$trait, other)
            }
        }
    )*};
}

operators! { Add add, Sub sub, Mul mul, Shl shl, }

impl Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.like(0) - self
    }
}
