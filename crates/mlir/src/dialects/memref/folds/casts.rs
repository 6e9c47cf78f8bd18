//! Looking through casts, and copies that do nothing.

use foldwright_ir::Value;

use super::super::{MemRefOp, are_cast_compatible, strides_of};
use super::memref_of;
use crate::dialects::{Affine, OpKind};
use crate::fold::{Change, Folded, Site};
use crate::model::DYNAMIC;

/// The ranked memref that `value` is a cast of.
#[inline(always)]
pub(super) fn ranked_source(site: &Site<'_>, value: Value) -> Option<Value> {
    let source = site.producer(value, MemRefOp::Cast)?.operand(0);
    memref_of(site, source).shape.as_ref().map(|_| source)
}

/// The memref that `value` is a cast of, if the cast only forgets sizes, strides or the offset.
pub(super) fn more_static_source(site: &Site<'_>, value: Value) -> Option<Value> {
    let source = ranked_source(site, value)?;
    let numbers = |value| {
        let memref = memref_of(site, value);
        let layout = strides_of(site.context, memref)?;
        Some(memref.sizes().iter().copied().chain(layout.strides).chain([layout.offset]))
    };
    numbers(source)?
        .zip(numbers(value)?)
        .all(|(before, after)| before != DYNAMIC || after == DYNAMIC)
        .then_some(source)
}

/// Replaces each operand from `first` on for which `source` has another value.
fn bypass(
    site: &mut Site<'_>,
    first: usize,
    source: impl Fn(&Site<'_>, Value) -> Option<Value>,
) -> Option<Folded> {
    let mut folded = None;
    for index in first..site.view().operands().len() {
        if let Some(source) = source(site, site.operand(index)) {
            site.body.set_operand(site.op, index, source);
            folded = Some(Folded::Updated);
        }
    }
    folded
}

/// `load(cast(m))` --> `load(m)`, but a memref that is stored keeps its type
pub(crate) fn access_through_cast(site: &mut Site<'_>) -> Option<Folded> {
    let first = usize::from(matches!(
        site.view().kind(),
        OpKind::MemRefOp(MemRefOp::Store) | OpKind::Affine(Affine::Store)
    ));
    bypass(site, first, ranked_source)
}

/// `cast(cast(m))` --> `cast(m)`, unless the outer types contradict each other
pub(super) fn cast_of_cast(site: &mut Site<'_>) -> Option<Folded> {
    let kind = site.view().kind();
    bypass(site, 0, |site, value| {
        if kind == MemRefOp::MemorySpaceCast {
            return Some(site.producer(value, kind)?.operand(0));
        }
        let fits = |&source: &Value| {
            are_cast_compatible(
                site.context,
                memref_of(site, source),
                memref_of(site, site.result()),
            )
        };
        ranked_source(site, value).filter(fits)
    })
}

/// `cast(m) : T to T` --> `m`
pub(super) fn same_type(site: &mut Site<'_>) -> Option<Folded> {
    (site.view().operand_type(0) == site.view().result_type())
        .then(|| Folded::value(site.operand(0)))
}

/// `copy(cast(a), b)` --> `copy(a, b)`, and the same for the target
pub(super) fn copy_of_cast(site: &mut Site<'_>) -> Option<Folded> {
    bypass(site, 0, |site, value| {
        let keeps_shape =
            |&source: &Value| memref_of(site, source).shape == memref_of(site, value).shape;
        more_static_source(site, value).or_else(|| ranked_source(site, value).filter(keeps_shape))
    })
}

/// `copy(m, m)` --> nothing, and so does a copy of no element
pub(super) fn needless_copy(site: &mut Site<'_>) -> Option<Change> {
    let is_empty = |index| memref_of(site, site.operand(index)).sizes().contains(&0);
    (site.operand(0) == site.operand(1) || is_empty(0) || is_empty(1)).then(|| site.erase())?
}

/// `assume_alignment(assume_alignment(m, A), A)` --> `assume_alignment(m, A)`
pub(super) fn repeated_alignment(site: &mut Site<'_>) -> Option<Folded> {
    let inner = site.producer(site.operand(0), MemRefOp::AssumeAlignment)?;
    (inner.properties_attr() == site.view().properties_attr())
        .then(|| Folded::value(site.operand(0)))
}

/// `view(cast(alloc))` --> `view(alloc)`
pub(super) fn view_of_cast(site: &mut Site<'_>) -> Option<Change> {
    let source = ranked_source(site, site.operand(0))
        .filter(|&source| memref_of(site, source).layout.is_none())?;
    site.producer(source, MemRefOp::Alloc)?;
    site.body.set_operand(site.op, 0, source);
    Some(Change::Updated)
}
