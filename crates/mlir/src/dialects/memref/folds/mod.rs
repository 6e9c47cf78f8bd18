//! The folds and the canonicalisation patterns of the `memref` dialect.

mod allocations;
mod casts;
mod queries;
mod reshapes;
mod slices;

pub(crate) use self::casts::access_through_cast;
use foldwright_ir::{Type, Value};
use smallvec::SmallVec;

pub(crate) use self::queries::{known_metadata, metadata_of_cast};
pub use self::reshapes::output_shape;
use super::MemRefOp::*;
use super::{MemRefOp, STATIC_LISTS};
use crate::dialects::affine::Extent;
use crate::fold::{Change, Fold, Pattern, Site, on};
use crate::model::{Builder, DYNAMIC, Draft, MemRef, MlirContext, OpRef, Shape};

pub(crate) static FOLDS: &[Fold] = &[
    on!(casts::access_through_cast, Load, Store, Prefetch, AtomicRmw, Dealloc, DmaStart, DmaWait),
    on!(casts::cast_of_cast, Cast, MemorySpaceCast),
    on!(casts::same_type, Cast, MemorySpaceCast, CollapseShape, ExpandShape),
    on!(casts::copy_of_cast, Copy),
    on!(casts::repeated_alignment, AssumeAlignment),
    on!(queries::rank, Rank),
    on!(queries::dimension, Dim),
    on!(reshapes::undone_reshape, CollapseShape, ExpandShape),
    on!(reshapes::transpose_of_transpose, Transpose),
    on!(reshapes::identity_transpose, Transpose),
    on!(slices::reinterpret_of_view, ReinterpretCast),
    on!(slices::same_static_type, ReinterpretCast, SubView, View),
    on!(slices::whole_subview_of_subview, SubView),
];

pub(crate) static PATTERNS: &[Pattern] = &[
    on!(allocations::unread_allocation, Alloc, Alloca, Realloc),
    on!(allocations::constant_sizes, Alloc, Alloca, View),
    on!(allocations::needless_scope, AllocaScope),
    on!(casts::needless_copy, Copy),
    on!(casts::view_of_cast, View),
    on!(queries::dimension_of_reshape, Dim),
    on!(known_metadata, ExtractStridedMetadata),
    on!(metadata_of_cast, ExtractStridedMetadata),
    on!(reshapes::reshape_of_reshape, CollapseShape, ExpandShape),
    on!(reshapes::opposite_reshapes, CollapseShape, ExpandShape),
    on!(reshapes::collapse_of_cast, CollapseShape),
    on!(slices::constant_subview, SubView),
    on!(slices::subview_of_cast, SubView),
    on!(slices::whole_subview, SubView),
    on!(slices::reinterpret_of_metadata, ReinterpretCast),
    on!(slices::constant_reinterpret, ReinterpretCast),
];

/// A short list of offsets, sizes or strides.
pub type Extents = SmallVec<[Extent; 4]>;

/// `numbers`, with the next of `computed` for each dynamic one.
pub fn extents(numbers: &[i64], computed: &[Value]) -> Extents {
    let mut computed = computed.iter();
    let extent = |&number| match number {
        DYNAMIC => Extent::Dynamic(*computed.next().expect("each dynamic number has an operand")),
        _ => Extent::Static(number),
    };
    numbers.iter().map(extent).collect()
}

/// The inverse of [`extents`].
fn split(extents: &[Extent]) -> (Shape, SmallVec<[Value; 4]>) {
    let number =
        |extent: &Extent| if let Extent::Static(number) = *extent { number } else { DYNAMIC };
    let value =
        |extent: &Extent| if let Extent::Dynamic(value) = *extent { Some(value) } else { None };
    (extents.iter().map(number).collect(), extents.iter().filter_map(value).collect())
}

/// `extent`, unless a type states its number.
pub fn unless_stated(stated: i64, extent: Extent) -> Extent {
    if stated == DYNAMIC { extent } else { Extent::Static(stated) }
}

/// The value of an extent, which may be a new constant.
pub fn extent_value(builder: &mut Builder<'_>, extent: Extent) -> Value {
    match extent {
        Extent::Static(number) => builder.int_constant(Type::INDEX, number),
        Extent::Dynamic(value) => value,
    }
}

/// The offsets, the sizes and the strides of a `subview` or a `reinterpret_cast`.
pub fn slice_extents(op: OpRef<'_>) -> [Extents; 3] {
    [0, 1, 2].map(|list| extents(op.array_property(STATIC_LISTS[list]), op.group(list + 1)))
}

/// A `subview` or a `reinterpret_cast` with these offsets, sizes and strides.
pub fn slice_draft(
    context: &MlirContext,
    kind: MemRefOp,
    source: Value,
    lists: &[Extents; 3],
    ty: Type,
) -> Draft {
    let [offsets, sizes, strides] = lists.each_ref().map(|list| split(list));
    let draft = Draft::grouped(kind, &[&[source], &offsets.1, &sizes.1, &strides.1], &[ty]);
    let numbers =
        [offsets.0, sizes.0, strides.0].map(|numbers| context.dense_array(Type::I64, &numbers));
    STATIC_LISTS
        .into_iter()
        .zip(numbers)
        .fold(draft, |draft, (name, numbers)| draft.property(name, numbers))
}

/// `extent` as a number, if it is a constant that a type may state.
fn as_constant(site: &Site<'_>, extent: Extent, is_allowed: fn(i64) -> bool) -> Extent {
    let Extent::Dynamic(value) = extent else { return extent };
    site.i64(value).filter(|&number| is_allowed(number)).map_or(extent, Extent::Static)
}

/// The type of a value that the table requires to be a memref.
pub fn memref_of<'a>(site: &Site<'a>, value: Value) -> &'a MemRef {
    site.context.as_memref(site.body.ty(value)).expect("the table requires a memref")
}

/// Replaces the visited operation by `value`, cast to the type that its users expect.
fn replace_with_cast(site: &mut Site<'_>, value: Value) -> Option<Change> {
    let ty = site.view().result_type();
    let is_same = site.body.ty(value) == ty;
    let value =
        if is_same { value } else { site.builder().value(Draft::new(Cast, &[value], &[ty])) };
    site.replace(&[value])
}

/// The same for a new operation, unless its type cannot be cast to that one.
fn replace_with_new(site: &mut Site<'_>, draft: Draft) -> Option<Change> {
    let new = site.context.as_memref(draft.results[0])?;
    super::are_cast_compatible(site.context, new, memref_of(site, site.result())).then_some(())?;
    let value = site.builder().value(draft);
    replace_with_cast(site, value)
}

/// The items of the dimensions that are not dropped.
pub fn kept<T: Clone, List: FromIterator<T>>(items: &[T], dropped: &[bool]) -> List {
    items
        .iter()
        .zip(dropped)
        .filter(|(_, is_dropped)| !**is_dropped)
        .map(|(item, _)| item.clone())
        .collect()
}
