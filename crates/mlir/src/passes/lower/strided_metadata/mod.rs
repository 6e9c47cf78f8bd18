//! `--expand-strided-metadata`: spells out what views do to offsets, sizes and strides.
//!
//! Each `subview`, `expand_shape` and `collapse_shape` becomes a `reinterpret_cast` of the base
//! buffer, and `extract_strided_metadata` is moved up to where a buffer comes from.

mod sources;
mod views;

use std::sync::LazyLock;

use foldwright_ir::{Body, Type, Value};

use crate::dialects::MemRefOp::{
    CollapseShape, ExpandShape, ExtractAlignedPointerAsIndex, ExtractStridedMetadata, SubView,
};
use crate::dialects::affine::{Extent, folded_apply};
use crate::dialects::memref::folds::{Extents, known_metadata, metadata_of_cast, unless_stated};
use crate::dialects::memref::{strided_type, strides_of};
use crate::fold::{Pattern, PatternTable, Settings, on, rewrite_greedily};
use crate::model::{Builder, Draft, MemRef, MlirContext, Types};
use crate::passes::{Outcome, Scope};

pub(super) const NAME: &str = "expand-strided-metadata";

static PATTERNS: &[Pattern] = &[
    on!(views::expand_subview, SubView),
    on!(views::expand_expansion, ExpandShape),
    on!(views::expand_collapse, CollapseShape),
    on!(known_metadata, ExtractStridedMetadata),
    on!(metadata_of_cast, ExtractStridedMetadata),
    on!(sources::metadata_at_source, ExtractStridedMetadata),
    on!(sources::pointer_of_view, ExtractAlignedPointerAsIndex),
];

pub(super) fn expand_body(body: &mut Body, scope: &mut Scope<'_>) -> Outcome {
    static TABLE: LazyLock<PatternTable> = LazyLock::new(|| PatternTable::new(PATTERNS));
    rewrite_greedily(body, scope, NAME, &Settings { patterns: &TABLE, ..Settings::folds_only() });
    Ok(())
}

/// All that describes a strided memref.
struct Metadata {
    base: Value,
    offset: Extent,
    sizes: Extents,
    strides: Extents,
}

impl Metadata {
    /// Makes an `extract_strided_metadata` of a memref, if it is strided.
    fn extract(builder: &mut Builder<'_>, source: Value) -> Option<Self> {
        let (context, memref) =
            (builder.context, builder.context.as_memref(builder.body.ty(source))?);
        let rank = strides_of(context, memref)?.strides.len();
        let types: Types = [strided_type(context, memref, &[], None)]
            .into_iter()
            .chain(std::iter::repeat_n(Type::INDEX, 1 + 2 * rank))
            .collect();
        let op = builder.insert(Draft::new(ExtractStridedMetadata, &[source], &types));
        let [offsets, sizes, strides]: [Extents; 3] = [1, 2, 3].map(|group| {
            context.op(builder.body, op).result_group(group).map(Extent::Dynamic).collect()
        });
        Some(
            Self { base: builder.body.result(op), offset: offsets[0], sizes, strides }
                .stated_by(context, memref),
        )
    }

    /// The same with the numbers that a type states.
    fn stated_by(mut self, context: &MlirContext, memref: &MemRef) -> Self {
        let layout = strides_of(context, memref).expect("the memref is strided");
        self.offset = unless_stated(layout.offset, self.offset);
        for (list, stated) in
            [(&mut self.sizes, memref.sizes()), (&mut self.strides, &layout.strides)]
        {
            list.iter_mut()
                .zip(stated)
                .for_each(|(extent, &stated)| *extent = unless_stated(stated, *extent));
        }
        self
    }
}

/// The product of some sizes or strides.
fn product(builder: &mut Builder<'_>, factors: &[Extent]) -> Extent {
    let table = &builder.context.affine;
    let expr = (0..factors.len() as u32)
        .fold(table.constant(1), |partial, index| table.multiply(partial, table.symbol(index)));
    folded_apply(builder, expr, factors)
}
