//! The offset, the sizes and the strides of a view, from those of its source.

use foldwright_ir::{Predicate, Type};
use foldwright_num::IntPredicate;
use smallvec::smallvec;

use super::{Metadata, product};
use crate::affine::BinaryOp;
use crate::dialects::affine::{Extent, folded_apply};
use crate::dialects::memref::folds::{
    Extents, extent_value, kept, memref_of, output_shape, slice_draft, slice_extents,
};
use crate::dialects::memref::{dropped_by, groups_of, strides_of};
use crate::dialects::{Arith, MemRefOp};
use crate::fold::{Change, Site};
use crate::model::{Builder, DYNAMIC, Draft};

fn source_metadata(site: &mut Site<'_>) -> Option<Metadata> {
    let source = site.operand(0);
    Metadata::extract(&mut site.builder(), source)
}

/// Replaces the visited view by a `reinterpret_cast`.
fn reinterpret(site: &mut Site<'_>, metadata: Metadata) -> Option<Change> {
    let Metadata { base, offset, sizes, strides } =
        metadata.stated_by(site.context, memref_of(site, site.result()));
    let lists = [smallvec![offset], sizes, strides];
    let draft = slice_draft(
        site.context,
        MemRefOp::ReinterpretCast,
        base,
        &lists,
        site.view().result_type(),
    );
    let view = site.builder().value(draft);
    site.replace(&[view])
}

/// `subview(m)[o][n][s]` --> offset `m.offset + sum(o * m.stride)`, sizes `n`, strides `s * m.stride`
pub(super) fn expand_subview(site: &mut Site<'_>) -> Option<Change> {
    let ([offsets, sizes, steps], dropped) = (slice_extents(site.view()), dropped_by(site.view())?);
    let (source, table) = (source_metadata(site)?, &site.context.affine);
    let builder = &mut site.builder();
    let strides: Extents = steps
        .iter()
        .zip(&source.strides)
        .map(|(&step, &stride)| product(builder, &[step, stride]))
        .collect();

    let skipped = |dimension: u32| {
        table.multiply(table.symbol(1 + 2 * dimension), table.symbol(2 + 2 * dimension))
    };
    let sum = (0..offsets.len() as u32)
        .fold(table.symbol(0), |sum, dimension| table.add(sum, skipped(dimension)));
    let pairs = offsets.iter().zip(&source.strides).flat_map(|(&offset, &stride)| [offset, stride]);
    let offset =
        folded_apply(builder, sum, &[source.offset].into_iter().chain(pairs).collect::<Vec<_>>());
    reinterpret(
        site,
        Metadata {
            base: source.base,
            offset,
            sizes: kept(&sizes, &dropped),
            strides: kept(&strides, &dropped),
        },
    )
}

/// `expand_shape(m)` --> for each group, strides that are `m.stride` times the sizes further in
pub(super) fn expand_expansion(site: &mut Site<'_>) -> Option<Change> {
    let (groups, mut sizes) = (groups_of(site.view())?, output_shape(site.view()));
    let (shape, source) = (memref_of(site, site.result()).sizes(), source_metadata(site)?);
    let (builder, mut strides): (_, Extents) =
        (&mut site.builder(), smallvec![Extent::Static(1); shape.len()]);
    for ((group, &size), &stride) in groups.into_iter().zip(&source.sizes).zip(&source.strides) {
        let (shape, sizes) = (&shape[group.clone()], &mut sizes[group.clone()]);
        let divided = Divided::of(shape);
        if let Some(divided) = divided {
            sizes[divided.dimension] = divided.share(builder, size, 1, Extent::Static(1));
        }
        for (dimension, new) in strides[group].iter_mut().enumerate() {
            *new = match divided.filter(|divided| dimension < divided.dimension) {
                Some(divided) => {
                    divided.share(builder, size, static_product(&shape[dimension + 1..])?, stride)
                }
                None => product(builder, &[&[stride], &sizes[dimension + 1..]].concat()),
            };
        }
    }
    reinterpret(site, Metadata { sizes, strides, ..source })
}

/// The product of the sizes that are not dynamic.
fn static_product(sizes: &[i64]) -> Option<i64> {
    sizes
        .iter()
        .filter(|&&size| size != DYNAMIC)
        .try_fold(1_i64, |product, &size| product.checked_mul(size))
}

/// The only dynamic dimension of a group, whose size is that of the whole divided by the others.
#[derive(Clone, Copy)]
struct Divided {
    dimension: usize,
    others: i64,
}

impl Divided {
    fn of(shape: &[i64]) -> Option<Self> {
        let dimension = shape.iter().position(|&size| size == DYNAMIC)?;
        let others = static_product(shape).filter(|&others| others > 0)?;
        (!shape[dimension + 1..].contains(&DYNAMIC)).then_some(Self { dimension, others })
    }

    /// `(whole * factor floordiv others) * stride`
    fn share(
        self,
        builder: &mut Builder<'_>,
        whole: Extent,
        factor: i64,
        stride: Extent,
    ) -> Extent {
        let table = &builder.context.affine;
        let quotient = table.binary(
            BinaryOp::FloorDiv,
            table.scale(table.symbol(0), factor),
            table.constant(self.others),
        );
        folded_apply(builder, table.multiply(quotient, table.symbol(1)), &[whole, stride])
    }
}

/// `collapse_shape(m)` --> for each group, the product of its sizes and its innermost stride
pub(super) fn expand_collapse(site: &mut Site<'_>) -> Option<Change> {
    let (groups, stated) = (
        groups_of(site.view())?,
        strides_of(site.context, memref_of(site, site.result()))?.strides,
    );
    let (is_dense, source) =
        (memref_of(site, site.operand(0)).layout.is_none(), source_metadata(site)?);
    let (builder, mut sizes, mut strides) = (&mut site.builder(), Extents::new(), Extents::new());
    for (group, stated) in groups.into_iter().zip(stated) {
        sizes.push(product(builder, &source.sizes[group.clone()]));
        strides.push(match stated {
            DYNAMIC => collapsed_stride(
                builder,
                &source.sizes[group.clone()],
                &source.strides[group],
                is_dense,
            ),
            _ => Extent::Static(stated),
        });
    }
    reinterpret(site, Metadata { sizes, strides, ..source })
}

/// The stride of the innermost dimension whose size is not 1. Unless the source is dense, that of a
/// dimension of size 1 may be anything, so a dynamic size must be tested.
fn collapsed_stride(
    builder: &mut Builder<'_>,
    sizes: &[Extent],
    strides: &[Extent],
    is_dense: bool,
) -> Extent {
    let candidates = sizes
        .iter()
        .copied()
        .zip(strides.iter().copied())
        .filter(|&(size, _)| size != Extent::Static(1));
    let chosen = candidates.reduce(|(_, outer), (size, inner)| match size {
        Extent::Dynamic(count) if !is_dense => {
            let [one, outer, inner] =
                [Extent::Static(1), outer, inner].map(|it| extent_value(builder, it));
            let is_one = builder.value(
                Draft::new(Arith::CmpI, &[count, one], &[Type::I1])
                    .predicate(Predicate::Int(IntPredicate::Eq)),
            );
            (
                size,
                Extent::Dynamic(builder.value(Draft::new(
                    Arith::Select,
                    &[is_one, outer, inner],
                    &[Type::INDEX],
                ))),
            )
        }
        _ => (size, inner),
    });
    chosen.map_or(strides[0], |(_, stride)| stride)
}
