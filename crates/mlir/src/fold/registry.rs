//! Where each dialect lists its folds and its canonicalisation patterns. Both are tried in order.

use std::sync::LazyLock;

use foldwright_rewrite::FoldTable;

use super::{Fold, FoldFn, Pattern, evaluate};
use crate::dialects::{self, OpKind};

/// Tried before the rules.
#[rustfmt::skip]
static FOLDS: &[&[Fold]] = &[
    evaluate::FOLDS,

    dialects::affine::FOLDS,

    dialects::arith::folds::FOLDS,
    dialects::builtin::folds::FOLDS,
    dialects::index::folds::FOLDS,
    dialects::math::folds::FOLDS,

    dialects::llvm::folds::FOLDS,
    dialects::memref::folds::FOLDS,

];

/// Tried after the rules.
#[rustfmt::skip]
static PATTERNS: &[&[Pattern]] = &[
    dialects::affine::PATTERNS,

    dialects::arith::folds::PATTERNS,
    dialects::cf::folds::PATTERNS,
    dialects::func::folds::PATTERNS,
    dialects::index::folds::PATTERNS,
    dialects::scf::folds::PATTERNS,

    dialects::memref::folds::PATTERNS,

];

/// The folds of one kind of operation.
#[inline]
pub(super) fn folds_of(kind: OpKind) -> &'static [Fold] {
    static TABLE: LazyLock<FoldTable<FoldFn, OpKind>> =
        LazyLock::new(|| FoldTable::new(FOLDS.iter().copied().flatten()));
    TABLE.of(kind)
}

/// The patterns of `--canonicalize`.
pub(crate) fn canonical_patterns() -> impl Iterator<Item = &'static Pattern> {
    PATTERNS.iter().copied().flatten()
}

/// The name and the place of each fold and pattern that is written in Rust.
pub fn listed() -> impl Iterator<Item = (&'static str, &'static str)> {
    let folds = FOLDS.iter().copied().flatten().map(|it| (it.name, it.place));
    folds.chain(canonical_patterns().map(|it| (it.name, it.place)))
}
