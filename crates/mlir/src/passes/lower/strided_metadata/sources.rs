//! Answers `extract_strided_metadata` and `extract_aligned_pointer_as_index` from the operation
//! that defines their operand.

use foldwright_ir::Value;

use super::{Metadata, product};
use crate::dialects::affine::Extent;
use crate::dialects::memref::folds::{
    Extents, extent_value, extents, memref_of, slice_draft, slice_extents,
};
use crate::dialects::{MemRefOp, OpKind};
use crate::fold::{Change, Site};
use crate::model::Draft;

fn kind_of_source(site: &Site<'_>) -> Option<MemRefOp> {
    if let OpKind::MemRefOp(kind) = site.definition(site.operand(0))?.kind() {
        Some(kind)
    } else {
        None
    }
}

/// `extract_strided_metadata(m)` --> what the definition of `m` was given
pub(super) fn metadata_at_source(site: &mut Site<'_>) -> Option<Change> {
    let (kind, memref, ty) = (kind_of_source(site)?, site.operand(0), site.view().result_type());
    let definition = site.definition(memref)?;
    let inner = definition.operands().first().copied();
    let metadata = match kind {
        MemRefOp::Alloc | MemRefOp::Alloca | MemRefOp::GetGlobal => of_new_buffer(site, memref)?,
        MemRefOp::ExtractStridedMetadata => Metadata {
            base: memref,
            offset: Extent::Static(0),
            sizes: Extents::new(),
            strides: Extents::new(),
        },
        MemRefOp::AssumeAlignment => Metadata::extract(&mut site.builder(), inner?)?,
        MemRefOp::ReinterpretCast => {
            let [offsets, sizes, strides] = slice_extents(definition);
            Metadata {
                base: Metadata::extract(&mut site.builder(), inner?)?.base,
                offset: offsets[0],
                sizes,
                strides,
            }
        }
        MemRefOp::MemorySpaceCast => {
            let source = Metadata::extract(&mut site.builder(), inner?)?;
            Metadata {
                base: site.builder().value(Draft::new(kind, &[source.base], &[ty])),
                ..source
            }
        }
        _ => return None,
    };
    let numbers = [metadata.offset].into_iter().chain(metadata.sizes).chain(metadata.strides);
    let builder = &mut site.builder();
    let results: Vec<Value> =
        [metadata.base].into_iter().chain(numbers.map(|it| extent_value(builder, it))).collect();
    site.replace(&results)
}

/// The metadata of an allocation or a global that has the identity layout.
fn of_new_buffer(site: &mut Site<'_>, buffer: Value) -> Option<Metadata> {
    let memref = Some(memref_of(site, buffer)).filter(|memref| memref.layout.is_none())?;
    let (sizes, ty) =
        (extents(memref.sizes(), site.definition(buffer)?.operands()), site.view().result_type());
    let (builder, offset) = (&mut site.builder(), Extent::Static(0));
    let strides =
        (0..sizes.len()).map(|dimension| product(builder, &sizes[dimension + 1..])).collect();
    let lists = [Extents::from_slice(&[offset]), Extents::new(), Extents::new()];
    let draft = slice_draft(builder.context, MemRefOp::ReinterpretCast, buffer, &lists, ty);
    Some(Metadata {
        base: if sizes.is_empty() { buffer } else { builder.value(draft) },
        offset,
        sizes,
        strides,
    })
}

/// `extract_aligned_pointer_as_index(view(m))` --> that of `m`, for a view that keeps the pointer
pub(super) fn pointer_of_view(site: &mut Site<'_>) -> Option<Change> {
    use MemRefOp::{
        AssumeAlignment, Cast, CollapseShape, ExpandShape, ExtractStridedMetadata, ReinterpretCast,
        Reshape, SubView,
    };
    let keeps_pointer = matches!(
        kind_of_source(site)?,
        AssumeAlignment
            | Cast
            | CollapseShape
            | ExpandShape
            | ExtractStridedMetadata
            | ReinterpretCast
            | Reshape
            | SubView
    );
    let source = site.definition(site.operand(0)).filter(|_| keeps_pointer)?.operand(0);
    site.body.set_operand(site.op, 0, source);
    Some(Change::Updated)
}
