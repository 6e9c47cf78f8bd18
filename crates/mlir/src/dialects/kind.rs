//! The macros that turn the dialects' tables into [`OpKind`], and the look-up of names.

use std::sync::OnceLock;

use foldwright_ir::{Body, Detail, Op, Symbol};
use rustc_hash::FxHashMap;

use super::{FIRST_NUMBERS, NUMBERED, OpKind};
use crate::definition::{OpInfo, Traits};
use crate::model::MlirContext;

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
            pub const fn info(self) -> &'static $crate::definition::OpInfo {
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

        enum DialectNumber {
            $($dialect,)*
        }

        /// The number of each dialect's first operation; the operations of all are numbered in a row.
        const FIRST_NUMBERS: [usize; OpKind::DIALECTS.len() + 1] = {
            let mut firsts = [0; OpKind::DIALECTS.len() + 1];
            $(firsts[DialectNumber::$dialect as usize + 1] =
                firsts[DialectNumber::$dialect as usize] + $dialect::ALL.len();)*
            firsts
        };

        /// Every operation that has a table entry, by its number.
        static NUMBERED: [(OpKind, &$crate::definition::OpInfo); OpKind::KNOWN_LIMIT] = {
            let mut all = [(OpKind::Builtin(Builtin::Module), &kind::UNKNOWN); OpKind::KNOWN_LIMIT];
            $(
                let mut rest = $dialect::ALL;
                while let [op, later @ ..] = rest {
                    all[OpKind::$dialect(*op).number() as usize] = (OpKind::$dialect(*op), op.info());
                    rest = later;
                }
            )*
            all
        };

        impl OpKind {
            /// The names of the dialects that have a table.
            pub const DIALECTS: &'static [&'static str] = &[$($dialect::NAME),*];

            /// The table entry; that of an unknown operation is empty.
            #[inline]
            pub fn info(self) -> &'static $crate::definition::OpInfo {
                match self {
                    $(Self::$dialect(op) => op.info(),)*
                    Self::Unknown(_) => &kind::UNKNOWN,
                }
            }

            /// The number that the store keeps.
            #[inline(always)]
            pub(crate) const fn number(self) -> u32 {
                match self {
                    $(Self::$dialect(op) => {
                        (FIRST_NUMBERS[DialectNumber::$dialect as usize] + op as usize) as u32
                    })*
                    Self::Unknown(name) => Self::KNOWN_LIMIT as u32 + name.index(),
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
    pub(crate) const KNOWN_LIMIT: usize = FIRST_NUMBERS[Self::DIALECTS.len()];

    /// Every operation that has a table entry.
    pub fn all() -> impl Iterator<Item = Self> {
        NUMBERED.iter().map(|&(kind, _)| kind)
    }

    /// The kind of an MLIR operation.
    #[inline]
    pub fn of(body: &Body, op: Op) -> Self {
        let number = number_of(body, op);
        match NUMBERED.get(number as usize) {
            Some(&(kind, _)) => kind,
            None => Self::Unknown(Symbol::new(number - Self::KNOWN_LIMIT as u32)),
        }
    }

    /// The table entry of an MLIR operation.
    #[inline]
    pub(crate) fn info_of(body: &Body, op: Op) -> &'static OpInfo {
        NUMBERED.get(number_of(body, op) as usize).map_or(&UNKNOWN, |&(_, info)| info)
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

#[inline]
fn number_of(body: &Body, op: Op) -> u32 {
    let Detail::Dialect { name, .. } = body.detail(op) else {
        unreachable!("the operation is MLIR's")
    };
    name
}
