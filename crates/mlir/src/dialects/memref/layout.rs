//! Strides and offsets, and the types that views of a memref have.

use std::ops::Range;

use foldwright_ir::Type;
use smallvec::{SmallVec, smallvec};

use super::STATIC_LISTS;
use crate::affine::Variable;
use crate::model::{AttrData, DYNAMIC, MemRef, MlirContext, OpRef, Shape, Strides, TypeData};

/// The strides and the offset of a ranked memref, if its layout has them.
pub fn strides_of(context: &MlirContext, memref: &MemRef) -> Option<Strides> {
    let shape = memref.shape.as_ref()?;
    match memref.layout.map(|layout| context.attr_data(layout)) {
        None => Some(Strides::row_major(shape)),
        Some(AttrData::Strided(strides)) => Some(strides.clone()),
        Some(&AttrData::AffineMap(map)) => {
            let (strides, offset) = context.affine.strides_and_offset(map)?;
            let number = |known: Option<i64>| known.unwrap_or(DYNAMIC);
            Some(Strides {
                strides: strides.into_iter().map(number).collect(),
                offset: number(offset),
            })
        }
        Some(_) => None,
    }
}

/// Whether a memref has no layout, or has `strided<[1]>`, which as a map is the identity too.
pub fn has_identity_layout(context: &MlirContext, memref: &MemRef) -> bool {
    let is_unit = |layout: &Strides| layout.strides[..] == [1] && layout.offset == 0;
    memref.layout.is_none_or(
        |layout| matches!(context.attr_data(layout), AttrData::Strided(it) if is_unit(it)),
    )
}

/// A memref of this shape and layout, with the element and the memory space of `like`.
pub fn strided_type(
    context: &MlirContext,
    like: &MemRef,
    shape: &[i64],
    layout: Option<Strides>,
) -> Type {
    let layout = layout.map(|strides| context.make_attr(AttrData::Strided(strides)));
    context.make_type(TypeData::MemRef(MemRef { shape: Some(shape.into()), layout, ..*like }))
}

/// A product that is dynamic if a factor is, unless the other is zero, or if it overflows.
fn multiply(left: i64, right: i64) -> i64 {
    match (left, right) {
        (0, _) | (_, 0) => 0,
        (DYNAMIC, _) | (_, DYNAMIC) => DYNAMIC,
        _ => left.checked_mul(right).unwrap_or(DYNAMIC),
    }
}

fn add(left: i64, right: i64) -> i64 {
    left.checked_add(right).filter(|_| left != DYNAMIC && right != DYNAMIC).unwrap_or(DYNAMIC)
}

/// Whether two sizes, strides or offsets may be equal at run time.
pub(super) fn may_agree(left: i64, right: i64) -> bool {
    left == right || left == DYNAMIC || right == DYNAMIC
}

/// Whether two lists of sizes or strides may be equal at run time.
pub(super) fn may_all_agree(left: &[i64], right: &[i64]) -> bool {
    left.len() == right.len() && left.iter().zip(right).all(|(&one, &other)| may_agree(one, other))
}

/// Whether the elements surely lie one after another, with the last dimension varying fastest.
pub fn is_contiguous(context: &MlirContext, memref: &MemRef) -> bool {
    let Some(layout) = strides_of(context, memref) else { return false };
    let (sizes, dense) = (memref.sizes(), Strides::row_major(memref.sizes()));
    let leading_ones = sizes.iter().take_while(|&&size| size == 1).count();
    let is_static = sizes.iter().all(|&size| size > 0) && !dense.strides.contains(&DYNAMIC);
    has_identity_layout(context, memref)
        || (is_static && layout.strides[leading_ones..] == dense.strides[leading_ones..])
}

/// Whether `memref.cast` may turn one type into the other.
pub fn are_cast_compatible(context: &MlirContext, source: &MemRef, result: &MemRef) -> bool {
    let layouts_agree = || match (strides_of(context, source), strides_of(context, result)) {
        (Some(one), Some(other)) => {
            may_agree(one.offset, other.offset) && may_all_agree(&one.strides, &other.strides)
        }
        _ => false,
    };
    (source.element, source.space) == (result.element, result.space)
        && match (&source.shape, &result.shape) {
            (Some(one), Some(other)) => {
                may_all_agree(one, other) && (source.layout == result.layout || layouts_agree())
            }
            (one, other) => one.is_some() || other.is_some(),
        }
}

/// What is known of the offsets, sizes and strides of a `subview` or a `reinterpret_cast`.
#[derive(Clone, Copy)]
pub struct Slice<'a> {
    pub offsets: &'a [i64],
    pub sizes: &'a [i64],
    pub strides: &'a [i64],
}

impl<'a> Slice<'a> {
    /// The numbers that an operation states.
    pub fn of(op: OpRef<'a>) -> Self {
        let [offsets, sizes, strides] = STATIC_LISTS.map(|name| op.array_property(name));
        Self { offsets, sizes, strides }
    }

    /// The layout of this part of a memref, before any dimension is dropped.
    pub fn layout_within(self, source: &Strides) -> Strides {
        let skipped = self
            .offsets
            .iter()
            .zip(&source.strides)
            .map(|(&offset, &stride)| multiply(offset, stride));
        let strides =
            self.strides.iter().zip(&source.strides).map(|(&step, &stride)| multiply(step, stride));
        Strides { offset: skipped.fold(source.offset, add), strides: strides.collect() }
    }

    /// The first dimension in which the slice surely leaves a memref of this shape.
    pub fn first_out_of_bounds(self, shape: &[i64]) -> Option<usize> {
        (0..shape.len()).filter(|&dimension| shape[dimension] != DYNAMIC).find(|&dimension| {
            let (offset, size) = (self.offsets[dimension], self.sizes[dimension]);
            let steps = if size == DYNAMIC { DYNAMIC } else { size - 1 };
            let last = add(offset, multiply(steps, self.strides[dimension]));
            offset >= shape[dimension] || last >= shape[dimension]
        })
    }
}

/// Which dimensions of size 1 must be left out of `full` to give `reduced`, if any can be. Each is
/// a list of sizes and a list of strides.
fn dropped_dimensions(
    full: (&[i64], &[i64]),
    reduced: (&[i64], &[i64]),
) -> Option<SmallVec<[bool; 8]>> {
    let mut kept = reduced.0.iter().zip(reduced.1).rev().peekable();
    let mut dropped = smallvec![false; full.0.len()];
    for (dimension, pair) in full.0.iter().zip(full.1).enumerate().rev() {
        if kept.next_if_eq(&pair).is_none() {
            dropped[dimension] = (*pair.0 == 1).then_some(true)?;
        }
    }
    kept.next().is_none().then_some(dropped)
}

/// Which dimensions a `subview` leaves out.
pub fn dropped_by(subview: OpRef<'_>) -> Option<SmallVec<[bool; 8]>> {
    let (context, slice) = (subview.context, Slice::of(subview));
    let (source, result) =
        (context.as_memref(subview.operand_type(0))?, context.as_memref(subview.result_type())?);
    let full = slice.layout_within(&strides_of(context, source)?);
    dropped_dimensions(
        (slice.sizes, &full.strides),
        (result.sizes(), &strides_of(context, result)?.strides),
    )
}

/// For each dimension of the result of a `transpose`, which one of the source it is.
pub fn permutation(transpose: OpRef<'_>) -> Option<SmallVec<[usize; 8]>> {
    let affine = &transpose.context.affine;
    let map = transpose
        .context
        .as_map(transpose.property("permutation")?)
        .filter(|&map| affine.is_permutation(map))?;
    let dimension = |&result| match affine.as_variable(result)? {
        Variable::Dim(dimension) => Some(dimension as usize),
        Variable::Symbol(_) => None,
    };
    affine.map_data(map).results.iter().map(dimension).collect()
}

/// The type of a strided memref with its dimensions in this order.
pub fn transposed_type(context: &MlirContext, source: &MemRef, order: &[usize]) -> Option<Type> {
    let layout = strides_of(context, source)?;
    let reorder =
        |numbers: &[i64]| order.iter().map(|&dimension| numbers[dimension]).collect::<Shape>();
    let layout = Strides { strides: reorder(&layout.strides), offset: layout.offset };
    Some(strided_type(context, source, &reorder(source.sizes()), Some(layout)))
}

/// The dimensions of the longer shape that make each one of the shorter, for a `collapse_shape` or
/// an `expand_shape`, if they are consecutive from 0 on.
pub fn groups_of(op: OpRef<'_>) -> Option<Vec<Range<usize>>> {
    let (context, mut next) = (op.context, 0);
    let as_range = |&group| {
        let (start, members) = (next, context.as_array(group)?);
        next += members.len();
        let are_next = members
            .iter()
            .map(|&member| context.as_i64(member))
            .eq((start as i64..next as i64).map(Some));
        (are_next && start < next).then_some(start..next)
    };
    context.as_array(op.property("reassociation")?)?.iter().map(as_range).collect()
}

/// The size of a dimension that is made of others.
pub(super) fn collapsed_size(sizes: &[i64]) -> i64 {
    if sizes.contains(&DYNAMIC) { DYNAMIC } else { sizes.iter().copied().fold(1, multiply) }
}

/// The type of a memref with each group made one dimension, unless one is surely not contiguous.
pub fn collapsed_type(
    context: &MlirContext,
    source: &MemRef,
    groups: &[Range<usize>],
) -> Option<Type> {
    let (sizes, layout) = (source.sizes(), strides_of(context, source)?);
    let shape: Shape = groups.iter().map(|group| collapsed_size(&sizes[group.clone()])).collect();
    if has_identity_layout(context, source) {
        return Some(strided_type(context, source, &shape, None));
    }
    let strides = groups
        .iter()
        .map(|group| collapsed_stride(&sizes[group.clone()], &layout.strides[group.clone()]));
    let layout = Strides { strides: strides.collect::<Option<_>>()?, offset: layout.offset };
    Some(strided_type(context, source, &shape, Some(layout)))
}

/// The stride of the innermost dimension whose size is not 1, since the others' mean nothing.
fn collapsed_stride(sizes: &[i64], strides: &[i64]) -> Option<i64> {
    let innermost = sizes.iter().rposition(|&size| size != 1).unwrap_or(0);
    let stride =
        if sizes[innermost] == DYNAMIC && innermost > 0 { DYNAMIC } else { strides[innermost] };
    let mut expected = stride;
    let is_contiguous = (1..sizes.len()).rev().all(|inner| {
        expected = multiply(expected, sizes[inner]);
        sizes[inner - 1] == 1 || may_agree(expected, strides[inner - 1])
    });
    is_contiguous.then_some(stride)
}

/// The type of a memref with each dimension split into a group of those of `shape`.
pub fn expanded_type(
    context: &MlirContext,
    source: &MemRef,
    shape: &[i64],
    groups: &[Range<usize>],
) -> Option<Type> {
    let layout = strides_of(context, source)?;
    let is_identity = has_identity_layout(context, source);
    let mut strides: Shape = smallvec![1; shape.len()];
    for (group, mut stride) in groups.iter().zip(layout.strides) {
        for dimension in group.clone().rev() {
            strides[dimension] = stride;
            stride = multiply(stride, shape[dimension]);
        }
    }
    Some(strided_type(
        context,
        source,
        shape,
        (!is_identity).then_some(Strides { strides, offset: layout.offset }),
    ))
}
