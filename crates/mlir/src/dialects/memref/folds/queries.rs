//! Ranks, sizes, strides and offsets that the type or the definition of a memref tells.

use foldwright_ir::{Position, Type, Value};

use super::super::{MemRefOp, dropped_by, strides_of};
use super::casts::ranked_source;

use super::{extents, kept, memref_of, slice_extents};
use crate::dialects::affine::Extent;
use crate::dialects::{Arith, OpKind};
use crate::fold::{Change, Folded, Site};
use crate::model::{DYNAMIC, Draft};

fn index_constant(site: &Site<'_>, number: i64) -> Folded {
    Folded::constant(site.context.int_attr(Type::INDEX, number))
}

/// `rank(m)` --> the number that its type states
pub(super) fn rank(site: &mut Site<'_>) -> Option<Folded> {
    Some(index_constant(site, memref_of(site, site.operand(0)).shape.as_ref()?.len() as i64))
}

/// `dim(m, C)` --> the size that the type or the definition of `m` gives, or `dim` of what it casts
pub(super) fn dimension(site: &mut Site<'_>) -> Option<Folded> {
    let (source, dimension) = (site.operand(0), usize::try_from(site.i64(site.operand(1))?).ok()?);
    let size = match *memref_of(site, source).sizes().get(dimension)? {
        DYNAMIC => defined_size(site, source, dimension),
        stated => Some(Extent::Static(stated)),
    };
    Some(match size {
        Some(Extent::Static(number)) => index_constant(site, number),
        Some(Extent::Dynamic(value)) => Folded::value(value),
        None => {
            site.body.set_operand(site.op, 0, ranked_source(site, source)?);
            Folded::Updated
        }
    })
}

fn defined_size(site: &Site<'_>, memref: Value, dimension: usize) -> Option<Extent> {
    let (definition, shape) = (site.definition(memref)?, memref_of(site, memref).sizes());
    let OpKind::MemRefOp(kind) = definition.kind() else { return None };
    let sizes = match kind {
        MemRefOp::Alloc | MemRefOp::Alloca => extents(shape, definition.group(0)),
        MemRefOp::View => extents(shape, definition.group(2)),
        MemRefOp::ReinterpretCast => slice_extents(definition)[1].clone(),
        MemRefOp::SubView => kept(&slice_extents(definition)[1], &dropped_by(definition)?),
        _ => return None,
    };
    Some(sizes[dimension])
}

/// `dim(reshape(m, sizes), i)` --> `load(sizes, i)`, made at the reshape, before `sizes` can change
pub(super) fn dimension_of_reshape(site: &mut Site<'_>) -> Option<Change> {
    let (reshape, index) = (site.producer(site.operand(0), MemRefOp::Reshape)?, site.operand(1));
    let (block, home) = (site.body.block_of(reshape.op), site.body.defining_block(index)?);
    let is_available = match site.body.defining_op(index) {
        Some(definition) if home == block => site.body.comes_before(definition, reshape.op),
        _ => home == block || site.body.block_of(site.op) == block,
    };
    let (reshape, sizes) = is_available.then(|| (reshape.op, reshape.operand(1)))?;
    let element = memref_of(site, sizes).element;
    let mut builder = site.builder();
    builder.position = Position::After(reshape);
    let mut size = builder.value(Draft::new(MemRefOp::Load, &[sizes, index], &[element]));
    if element != Type::INDEX {
        size = builder.value(Draft::new(Arith::IndexCast, &[size], &[Type::INDEX]));
    }
    site.replace(&[size])
}

/// A result of `extract_strided_metadata(m)` --> the number that the type of `m` states
pub(crate) fn known_metadata(site: &mut Site<'_>) -> Option<Change> {
    let memref = memref_of(site, site.operand(0));
    let layout = strides_of(site.context, memref)?;
    let numbers =
        [layout.offset].into_iter().chain(memref.sizes().iter().copied()).chain(layout.strides);
    let mut change = None;
    for (result, number) in site.body.results(site.op).skip(1).zip(numbers) {
        if number != DYNAMIC && site.body.use_count(result) > 0 {
            let constant = site.builder().int_constant(Type::INDEX, number);
            site.body.replace_all_uses(result, constant);
            change = Some(Change::Updated);
        }
    }
    change
}

/// `extract_strided_metadata(cast(m))` --> `extract_strided_metadata(m)`
pub(crate) fn metadata_of_cast(site: &mut Site<'_>) -> Option<Change> {
    let source = ranked_source(site, site.operand(0))?;
    strides_of(site.context, memref_of(site, source))?;
    site.body.set_operand(site.op, 0, source);
    Some(Change::Updated)
}
