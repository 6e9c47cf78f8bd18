//! The predicates of integer and float comparisons.

use std::cmp::Ordering;

use crate::{Float, Int};

macro_rules! predicates {
    ($(#[$doc:meta])* $type:ident[$count:literal] { $($variant:ident $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[repr(u8)]
        pub enum $type { $($variant,)* }

        impl $type {
            /// Every predicate, indexed by its discriminant.
            pub const ALL: [Self; $count] = [$(Self::$variant,)*];

            /// The spelling in LLVM IR.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub fn from_name(name: &[u8]) -> Option<Self> {
                Self::ALL.into_iter().find(|predicate| predicate.name().as_bytes() == name)
            }
        }
    };
}

predicates! {
    /// How two integers are compared.
    IntPredicate[10] {
        Eq "eq", Ne "ne",
        Ugt "ugt", Uge "uge", Ult "ult", Ule "ule",
        Sgt "sgt", Sge "sge", Slt "slt", Sle "sle",
    }
}

predicates! {
    /// How two floats are compared. The discriminant is the set of outcomes that satisfy it:
    /// 1 for equal, 2 for greater, 4 for less and 8 for unordered.
    FloatPredicate[16] {
        False "false", Oeq "oeq", Ogt "ogt", Oge "oge", Olt "olt", Ole "ole", One "one", Ord "ord",
        Uno "uno", Ueq "ueq", Ugt "ugt", Uge "uge", Ult "ult", Ule "ule", Une "une", True "true",
    }
}

impl IntPredicate {
    /// The predicate that gives the same answer with the operands exchanged.
    pub const fn swapped(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge][self as usize]
    }

    /// The predicate that gives the opposite answer.
    pub const fn inverted(self) -> Self {
        use IntPredicate::*;
        [Ne, Eq, Ule, Ult, Uge, Ugt, Sle, Slt, Sge, Sgt][self as usize]
    }

    /// The signed form of an ordering; an equality is unchanged.
    pub const fn signed(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Sgt, Sge, Slt, Sle, Sgt, Sge, Slt, Sle][self as usize]
    }

    /// The unsigned form of an ordering; an equality is unchanged.
    pub const fn unsigned(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Ugt, Uge, Ult, Ule, Ugt, Uge, Ult, Ule][self as usize]
    }

    /// The form of an ordering that excludes equal operands; an equality is unchanged.
    pub const fn strict(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Ugt, Ugt, Ult, Ult, Sgt, Sgt, Slt, Slt][self as usize]
    }

    /// The form of an ordering that admits equal operands; an equality is unchanged.
    pub const fn non_strict(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Uge, Uge, Ule, Ule, Sge, Sge, Sle, Sle][self as usize]
    }

    pub const fn is_signed(self) -> bool {
        matches!(self, Self::Sgt | Self::Sge | Self::Slt | Self::Sle)
    }

    pub const fn is_unsigned(self) -> bool {
        matches!(self, Self::Ugt | Self::Uge | Self::Ult | Self::Ule)
    }

    pub const fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }

    /// Whether this is an ordering that excludes equal operands.
    pub const fn is_strict(self) -> bool {
        matches!(self, Self::Ugt | Self::Ult | Self::Sgt | Self::Slt)
    }

    /// Whether operands that stand in `order` satisfy the predicate.
    #[inline]
    pub const fn accepts(self, order: Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Ugt | Self::Sgt => order.is_gt(),
            Self::Uge | Self::Sge => order.is_ge(),
            Self::Ult | Self::Slt => order.is_lt(),
            Self::Ule | Self::Sle => order.is_le(),
        }
    }

    #[inline]
    pub fn holds(self, left: &Int, right: &Int) -> bool {
        self.accepts(if self.is_signed() {
            left.signed_cmp(right)
        } else {
            left.unsigned_cmp(right)
        })
    }
}

impl FloatPredicate {
    /// The predicate for a set of outcomes, written as a discriminant is.
    pub const fn from_outcomes(outcomes: u8) -> Self {
        Self::ALL[(outcomes & 15) as usize]
    }

    /// The predicate that gives the same answer with the operands exchanged.
    pub const fn swapped(self) -> Self {
        let outcomes = self as u8;
        Self::from_outcomes(outcomes & 9 | (outcomes & 2) << 1 | (outcomes & 4) >> 1)
    }

    /// The predicate that gives the opposite answer.
    pub const fn inverted(self) -> Self {
        Self::from_outcomes(!(self as u8))
    }

    /// The predicate that holds where both do.
    pub const fn and(self, other: Self) -> Self {
        Self::from_outcomes(self as u8 & other as u8)
    }

    /// The answer, if it is the same for all the outcomes that `possible` accepts.
    pub fn decide(self, possible: Self) -> Option<bool> {
        let [holds, fails] = [self, self.inverted()].map(|it| it.and(possible) != Self::False);
        (holds != fails).then_some(holds)
    }

    /// The same comparison, but false when an operand is a NaN.
    pub const fn ordered(self) -> Self {
        Self::from_outcomes(self as u8 & Self::Ord as u8)
    }

    /// The same comparison, but true when an operand is a NaN.
    pub const fn unordered(self) -> Self {
        Self::from_outcomes(self as u8 | Self::Uno as u8)
    }

    /// Whether operands that stand in `order` satisfy the predicate; `None` is unordered.
    pub const fn accepts(self, order: Option<Ordering>) -> bool {
        let outcome = match order {
            Some(Ordering::Equal) => Self::Oeq,
            Some(Ordering::Greater) => Self::Ogt,
            Some(Ordering::Less) => Self::Olt,
            None => Self::Uno,
        };
        self as u8 & outcome as u8 != 0
    }

    pub fn holds(self, left: Float, right: Float) -> bool {
        self.accepts(left.compare(right))
    }
}
