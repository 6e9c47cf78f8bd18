//! Folding: what every pass shares that replaces operations by simpler ones.
//!
//! A *fold* builds nothing. It edits an operation in place, or says which values or constants its
//! results equal, and so conversions and `--sccp` can use it too. A *pattern* may make any edit, and
//! only the [greedy driver](rewrite_greedily) applies it. Either is a rule in `rules/*.rules` if it
//! is a tree pattern, and otherwise a function that its dialect lists in `registry.rs`.

pub(crate) mod channels;
mod constants;
pub(crate) mod cycles;
pub mod effects;
pub(crate) mod evaluate;
mod folder;
mod greedy;
mod host;
mod regions;
mod registry;
pub mod rules;
mod site;

use foldwright_ir::Value;
pub use foldwright_rewrite::Change;
use foldwright_rewrite::{FoldTable, Root};
use smallvec::{SmallVec, smallvec};

pub(crate) use self::constants::ConstantPool;
pub use self::constants::constant_draft;
pub use self::folder::Folder;
pub use self::greedy::{Settings, rewrite_greedily};
pub use self::regions::RegionEffort;
pub(crate) use self::registry::canonical_patterns;
pub use self::registry::listed as listed_folds;
pub use self::site::Site;
use crate::dialects::OpKind;
use crate::model::Attr;

/// What a result is known to equal.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Known {
    Value(Value),
    Constant(Attr),
}

/// What a fold found. One that finds nothing answers `None`, and must then have made no edit.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Folded {
    /// It edited the operation in place.
    Updated,
    /// The operation can be erased, and each result replaced by one of these.
    Results(SmallVec<[Known; 2]>),
}

impl Folded {
    /// The one result equals `value`.
    pub fn value(value: Value) -> Self {
        Self::Results(smallvec![Known::Value(value)])
    }

    /// The one result is this constant.
    pub fn constant(constant: Attr) -> Self {
        Self::Results(smallvec![Known::Constant(constant)])
    }
}

type FoldFn = fn(&mut Site<'_>) -> Option<Folded>;
type PatternFn = fn(&mut Site<'_>) -> Option<Change>;

/// A named fold, and the operations to try it on.
pub type Fold = foldwright_rewrite::Fold<FoldFn, OpKind>;
/// A named pattern, and the operations to try it on.
pub type Pattern = foldwright_rewrite::Fold<PatternFn, OpKind>;
/// The patterns to try on each kind of operation.
pub type PatternTable = FoldTable<PatternFn, OpKind>;

impl Root for OpKind {
    fn all() -> impl Iterator<Item = Self> {
        Self::all()
    }

    #[inline]
    fn position(self) -> usize {
        self.number() as usize
    }
}

/// Declares a [`Fold`] or a [`Pattern`] that is named after its function, for some kinds of
/// operation or for all that pass a test.
macro_rules! on {
    ($module:ident::$run:ident, $($roots:tt)+) => {
        $crate::fold::on!(@named $run, $module::$run, $($roots)+)
    };
    ($run:ident, $($roots:tt)+) => {
        $crate::fold::on!(@named $run, $run, $($roots)+)
    };
    (@named $name:ident, $run:path, if $roots:expr) => {
        foldwright_rewrite::Fold { name: stringify!($name), place: concat!(file!(), ":", line!()), roots: $roots, signs: u32::MAX, run: $run }
    };
    (@named $name:ident, $run:path, $($kind:expr),+ $(,)?) => {
        $crate::fold::on!(@named $name, $run, if |kind| $(kind == $kind)||+)
    };
}
pub(crate) use on;
