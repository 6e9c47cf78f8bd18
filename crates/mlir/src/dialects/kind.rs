//! The macros that turn the dialects' tables into [`OpKind`], and the look-up of names.

use std::sync::OnceLock;

use foldwright_ir::{Body, Detail, Op, Symbol};
use rustc_hash::FxHashMap;

use super::OpKind;
use crate::definition::{OpInfo, Traits};
use crate::model::MlirContext;

/// A known operation's number is its dialect's, times this, plus its place in the table.
pub(super) const DIALECT_SIZE: usize = 256;

/// Declares a dialect's enum of operations and its table, from lines `Variant "name" => entry;`.
macro_rules! operations {
    ($(#[$doc:meta])* $dialect:ident $prefix:literal { $($variant:ident $name:literal => $info:expr;)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum $dialect {
            $(#[doc = concat!("`", $prefix, ".", $name, "`.")] $variant,)*
        }

        impl $dialect {
            /// The dialect's name.
            pub const NAME: &'static str = $prefix;
            /// Every operation, in the order of the table.
            pub const ALL: &'static [Self] = &[$(Self::$variant),*];

            /// The entry of the table.
            #[inline]
            pub fn info(self) -> &'static $crate::definition::OpInfo {
                static TABLE: [$crate::definition::OpInfo; $dialect::ALL.len()] =
                    [$($info.named(concat!($prefix, ".", $name))),*];
                &TABLE[self as usize]
            }
        }
    };
}
pub(crate) use operations;

/// Declares [`OpKind`] over the dialects' enums.
macro_rules! dialects {
    ($($dialect:ident),* $(,)?) => {
        /// Which operation an operation is.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum OpKind {
            $($dialect($dialect),)*
            /// One that no table has, with its full name.
            Unknown(foldwright_ir::Symbol),
        }

        #[derive(Clone, Copy)]
        enum DialectNumber {
            $($dialect,)*
        }

        impl OpKind {
            /// The names of the dialects that have a table.
            pub const DIALECTS: &'static [&'static str] = &[$($dialect::NAME),*];

            /// Every operation that has a table entry.
            pub fn all() -> impl Iterator<Item = Self> {
                std::iter::empty()$(.chain($dialect::ALL.iter().copied().map(Self::$dialect)))*
            }

            /// The table entry; that of an unknown operation is empty.
            #[inline]
            pub fn info(self) -> &'static $crate::definition::OpInfo {
                match self {
                    $(Self::$dialect(op) => op.info(),)*
                    Self::Unknown(_) => &kind::UNKNOWN,
                }
            }

            /// The number that the store keeps.
            #[inline]
            pub(crate) fn number(self) -> u32 {
                match self {
                    $(Self::$dialect(op) => {
                        const { assert!($dialect::ALL.len() <= kind::DIALECT_SIZE) };
                        (DialectNumber::$dialect as usize * kind::DIALECT_SIZE + op as usize) as u32
                    })*
                    Self::Unknown(name) => Self::KNOWN_LIMIT as u32 + name.index(),
                }
            }

            #[inline]
            fn known(number: usize) -> Self {
                let index = number % kind::DIALECT_SIZE;
                match [$(DialectNumber::$dialect),*][number / kind::DIALECT_SIZE] {
                    $(DialectNumber::$dialect => Self::$dialect($dialect::ALL[index]),)*
                }
            }
        }

        $(
            impl From<$dialect> for OpKind {
                #[inline]
                fn from(op: $dialect) -> Self {
                    Self::$dialect(op)
                }
            }

            impl PartialEq<$dialect> for OpKind {
                #[inline]
                fn eq(&self, op: &$dialect) -> bool {
                    *self == Self::$dialect(*op)
                }
            }
        )*
    };
}
pub(super) use dialects;

pub(super) static UNKNOWN: OpInfo = OpInfo::new(Traits::empty());

impl OpKind {
    /// The numbers of the operations that have a table entry are below this.
    pub(crate) const KNOWN_LIMIT: usize = Self::DIALECTS.len() * DIALECT_SIZE;

    /// The kind of an MLIR operation.
    #[inline]
    pub fn of(body: &Body, op: Op) -> Self {
        let Detail::Dialect { name, .. } = body.detail(op) else {
            unreachable!("the operation is MLIR's")
        };
        match name.checked_sub(Self::KNOWN_LIMIT as u32) {
            Some(symbol) => Self::Unknown(Symbol::new(symbol)),
            None => Self::known(name as usize),
        }
    }

    /// The operation of a table that has this full name.
    #[inline]
    pub fn named(name: &[u8]) -> Option<Self> {
        static BY_NAME: OnceLock<FxHashMap<&[u8], OpKind>> = OnceLock::new();
        let index = || Self::all().map(|kind| (kind.info().name.as_bytes(), kind)).collect();
        BY_NAME.get_or_init(index).get(name).copied()
    }

    /// The full name, such as `arith.addi`.
    #[inline]
    pub fn name(self, context: &MlirContext) -> &[u8] {
        match self {
            Self::Unknown(name) => context.text(name),
            _ => self.info().name.as_bytes(),
        }
    }

    /// Whether no table has this operation, so that it may have any trait and any effect.
    #[inline]
    pub fn is_unknown(self) -> bool {
        matches!(self, Self::Unknown(_))
    }
}
