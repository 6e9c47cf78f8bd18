//! `subview`, `reinterpret_cast` and `view`: those that change nothing, and those that can state
//! more in their types.

use foldwright_ir::Value;

use super::super::{MemRefOp, Slice, dropped_by, strided_type, strides_of};
use super::casts::more_static_source;
use super::{
    Extents, as_constant, kept, memref_of, replace_with_cast, replace_with_new, slice_draft,
    slice_extents, split, unless_stated,
};
use crate::dialects::affine::Extent;
use crate::fold::{Change, Folded, Site};
use crate::model::{DYNAMIC, OpRef, Shape, Strides};

/// The offsets, sizes and strides of a slice, with a number for each constant that may be one.
fn with_constants(site: &Site<'_>, slice: OpRef<'_>) -> [Extents; 3] {
    let mut lists = slice_extents(slice);
    let [offsets, sizes, strides] = &mut lists;
    for extent in offsets.iter_mut().chain(sizes) {
        *extent = as_constant(site, *extent, |number| number >= 0);
    }
    for extent in strides {
        *extent = as_constant(site, *extent, |number| number != 0 && number != DYNAMIC);
    }
    lists
}

fn are_all(extents: &[Extent], number: i64) -> bool {
    extents.iter().all(|&extent| extent == Extent::Static(number))
}

/// A view whose type is that of its source, and states every number --> the source
pub(super) fn same_static_type(site: &mut Site<'_>) -> Option<Folded> {
    let (view, memref) = (site.view(), memref_of(site, site.result()));
    (view.operand_type(0) == view.result_type()).then_some(())?;
    let layout = strides_of(site.context, memref)?;
    let is_static = memref
        .sizes()
        .iter()
        .chain(&layout.strides)
        .chain([&layout.offset])
        .all(|&it| it != DYNAMIC);
    let is_shifted = view.kind() == MemRefOp::View && site.i64(site.operand(1)) != Some(0);
    (is_static && !is_shifted).then(|| Folded::value(site.operand(0)))
}

/// `subview(s)[0][sizes of s][1]` --> `s`, where `s` is a subview of the same type
pub(super) fn whole_subview_of_subview(site: &mut Site<'_>) -> Option<Folded> {
    let (view, inner) = (site.view(), site.producer(site.operand(0), MemRefOp::SubView)?);
    let [offsets, sizes, strides] = with_constants(site, view);
    let is_whole =
        are_all(&offsets, 0) && are_all(&strides, 1) && sizes == with_constants(site, inner)[1];
    (is_whole && view.result_type() == inner.result_type()).then(|| Folded::value(site.operand(0)))
}

/// `subview(m)[0][sizes of m][1]` --> `cast(m)`
pub(super) fn whole_subview(site: &mut Site<'_>) -> Option<Change> {
    let ([offsets, sizes, strides], source) =
        (with_constants(site, site.view()), memref_of(site, site.operand(0)));
    let covers = sizes.iter().copied().eq(source.sizes().iter().map(|&size| Extent::Static(size)));
    let keeps_rank = memref_of(site, site.result()).sizes().len() == sizes.len();
    (covers && keeps_rank && are_all(&offsets, 0) && are_all(&strides, 1))
        .then(|| replace_with_cast(site, site.operand(0)))?
}

/// Replaces the visited subview by one of `source` that drops the same dimensions, unless that
/// would be out of bounds.
fn replace_subview(site: &mut Site<'_>, source: Value, lists: &[Extents; 3]) -> Option<Change> {
    let (context, memref, dropped) =
        (site.context, memref_of(site, source), dropped_by(site.view())?);
    let [offsets, sizes, strides] = lists.each_ref().map(|list| split(list).0);
    let slice = Slice { offsets: &offsets, sizes: &sizes, strides: &strides };
    slice.first_out_of_bounds(memref.sizes()).is_none().then_some(())?;
    let full = slice.layout_within(&strides_of(context, memref)?);
    let layout = Strides { strides: kept(&full.strides, &dropped), offset: full.offset };
    let ty = strided_type(context, memref, &kept::<_, Shape>(&sizes, &dropped), Some(layout));
    replace_with_new(site, slice_draft(context, MemRefOp::SubView, source, lists, ty))
}

/// `subview(m)[%c4]...` --> `cast(subview(m)[4]...)`
pub(super) fn constant_subview(site: &mut Site<'_>) -> Option<Change> {
    let lists = with_constants(site, site.view());
    (lists != slice_extents(site.view())).then(|| replace_subview(site, site.operand(0), &lists))?
}

/// `subview(cast(m))` --> `cast(subview(m))`, where the cast only forgets
pub(super) fn subview_of_cast(site: &mut Site<'_>) -> Option<Change> {
    let source = more_static_source(site, site.operand(0))?;
    replace_subview(site, source, &slice_extents(site.view()))
}

/// `reinterpret_cast(view(m))` --> `reinterpret_cast(m)`, since only the pointers are kept
pub(super) fn reinterpret_of_view(site: &mut Site<'_>) -> Option<Folded> {
    let inner = site.definition(site.operand(0))?;
    let starts_alike =
        inner.kind() == MemRefOp::SubView && are_all(&with_constants(site, inner)[0], 0);
    let source = (starts_alike
        || inner.kind() == MemRefOp::Cast
        || inner.kind() == MemRefOp::ReinterpretCast)
        .then(|| inner.operand(0))?;
    site.body.set_operand(site.op, 0, source);
    Some(Folded::Updated)
}

/// `lists`, with the offset, the sizes and the strides that the type of `memref` states.
fn with_stated(site: &Site<'_>, memref: Value, mut lists: [Extents; 3]) -> Option<[Extents; 3]> {
    let memref = memref_of(site, memref);
    let layout = strides_of(site.context, memref)?;
    for (list, stated) in lists.iter_mut().zip([&[layout.offset], memref.sizes(), &layout.strides])
    {
        list.iter_mut()
            .zip(stated)
            .for_each(|(extent, &stated)| *extent = unless_stated(stated, *extent));
    }
    Some(lists)
}

/// `reinterpret_cast(base of m)` --> `cast(m)` if it restores all of `m`, else `reinterpret_cast(m)`
pub(super) fn reinterpret_of_metadata(site: &mut Site<'_>) -> Option<Change> {
    let metadata = site.producer(site.operand(0), MemRefOp::ExtractStridedMetadata)?;
    let (source, extracted) = (
        metadata.operand(0),
        [1, 2, 3].map(|group| metadata.result_group(group).map(Extent::Dynamic).collect()),
    );
    if with_stated(site, source, extracted)
        == with_stated(site, site.result(), with_constants(site, site.view()))
    {
        return replace_with_cast(site, source);
    }
    site.body.set_operand(site.op, 0, source);
    Some(Change::Updated)
}

/// `reinterpret_cast(m) to sizes: [%c4]...` --> `cast(reinterpret_cast(m) to sizes: [4]...)`
pub(super) fn constant_reinterpret(site: &mut Site<'_>) -> Option<Change> {
    let lists = Some(with_constants(site, site.view()))
        .filter(|lists| *lists != slice_extents(site.view()))?;
    let [offsets, sizes, strides] = lists.each_ref().map(|list| split(list).0);
    let layout = Strides { strides, offset: offsets[0] };
    let ty = strided_type(site.context, memref_of(site, site.result()), &sizes, Some(layout));
    replace_with_new(
        site,
        slice_draft(site.context, MemRefOp::ReinterpretCast, site.operand(0), &lists, ty),
    )
}
