//! Chains of `collapse_shape`, `expand_shape` and `transpose`.

use std::ops::Range;

use foldwright_ir::{Type, Value};

use super::super::layout::collapsed_size;
use super::super::{MemRefOp, collapsed_type, groups_of, has_identity_layout, permutation};
use super::casts::{more_static_source, same_type};
use super::{
    Extents, extent_value, extents, memref_of, replace_with_cast, replace_with_new, split,
};
use crate::dialects::affine::Extent;
use crate::dialects::{Arith, OpKind};
use crate::fold::{Change, Folded, Site};
use crate::model::{Attr, AttrData, Builder, DYNAMIC, Draft, MlirContext, OpRef};

type Groups = [Range<usize>];

fn opposite(kind: OpKind) -> MemRefOp {
    if kind == MemRefOp::CollapseShape { MemRefOp::ExpandShape } else { MemRefOp::CollapseShape }
}

fn count_dynamic(sizes: &[i64]) -> usize {
    sizes.iter().filter(|&&size| size == DYNAMIC).count()
}

/// The sizes that an `expand_shape` gives its result.
pub fn output_shape(expansion: OpRef<'_>) -> Extents {
    extents(expansion.array_property("static_output_shape"), expansion.group(1))
}

fn groups_attr(context: &MlirContext, groups: &Groups) -> Attr {
    let members = |group: &Range<usize>| {
        group.clone().map(|it| context.int_attr(Type::I64, it as i64)).collect()
    };
    context.make_attr(AttrData::Array(
        groups.iter().map(|group| context.make_attr(AttrData::Array(members(group)))).collect(),
    ))
}

/// A reshape of `source` to the visited operation's type; an expansion needs its `sizes`.
fn reshape_draft(
    site: &Site<'_>,
    source: Value,
    groups: &Groups,
    sizes: Option<&Extents>,
) -> Draft {
    let (context, ty) = (site.context, site.view().result_type());
    let draft = match sizes.map(|sizes| split(sizes)) {
        Some((numbers, computed)) => {
            Draft::new(MemRefOp::ExpandShape, &[&[source], &computed[..]].concat(), &[ty])
                .property("static_output_shape", context.dense_array(Type::I64, &numbers))
        }
        None => Draft::new(MemRefOp::CollapseShape, &[source], &[ty]),
    };
    draft.property("reassociation", groups_attr(context, groups))
}

/// `collapse_shape(expand_shape(m))` --> `m` and the reverse, if the sizes must come out the same
pub(super) fn undone_reshape(site: &mut Site<'_>) -> Option<Folded> {
    let (view, sizes) = (site.view(), memref_of(site, site.result()).sizes());
    let inner = site
        .producer(site.operand(0), opposite(view.kind()))
        .filter(|it| it.operand_type(0) == view.result_type())?;
    let groups = groups_of(view)?;
    let is_determined = view.kind() == MemRefOp::CollapseShape
        || groups.iter().all(|group| count_dynamic(&sizes[group.clone()]) < 2);
    (count_dynamic(sizes) < 2 || (is_determined && groups_of(inner)? == groups))
        .then(|| Folded::value(inner.operand(0)))
}

/// The reshape of this kind that makes the visited one's operand, if no type of the two has a layout.
fn plain_producer<'a>(site: &'a Site<'_>, kind: impl Into<OpKind>) -> Option<OpRef<'a>> {
    let inner = site.producer(site.operand(0), kind)?;
    [inner.operand(0), site.operand(0), site.result()]
        .iter()
        .all(|&it| has_identity_layout(site.context, memref_of(site, it)))
        .then_some(inner)
}

/// Two collapses --> one, and two expansions --> one
pub(super) fn reshape_of_reshape(site: &mut Site<'_>) -> Option<Change> {
    let (view, inner) = (site.view(), plain_producer(site, site.view().kind())?);
    let sizes = (view.kind() == MemRefOp::ExpandShape).then(|| output_shape(view));
    let (fine, coarse) = if sizes.is_some() {
        (groups_of(view)?, groups_of(inner)?)
    } else {
        (groups_of(inner)?, groups_of(view)?)
    };
    let groups: Vec<_> =
        coarse.iter().map(|group| fine[group.start].start..fine[group.end - 1].end).collect();
    let draft = reshape_draft(site, inner.operand(0), &groups, sizes.as_ref());
    replace_with_new(site, draft)
}

/// For each of the `coarse` groups, which of the `fine` ones it consists of, if it splits none.
fn regrouped(fine: &Groups, coarse: &Groups) -> Option<Vec<Range<usize>>> {
    let mut next = 0;
    let members = |group: &Range<usize>| {
        let start = next;
        next += fine[start..].iter().position(|member| member.end == group.end)? + 1;
        Some(start..next)
    };
    coarse.iter().map(members).collect()
}

/// The groups of static `long` sizes whose products are the `short` ones, within each of the pairs
/// of groups that meet in one dimension.
fn matched(long: (&[i64], &Groups), short: (&[i64], &Groups)) -> Option<Vec<Range<usize>>> {
    let mut groups = Vec::new();
    for (available, wanted) in long.1.iter().zip(short.1) {
        let mut start = available.start;
        for dimension in wanted.clone() {
            let fits = |&end: &usize| collapsed_size(&long.0[start..end]) == short.0[dimension];
            let is_last = dimension + 1 == wanted.end;
            let end = (if is_last { available.end } else { start + 1 }..=available.end)
                .find(|end| *end > start && fits(end))?;
            groups.push(std::mem::replace(&mut start, end)..end);
        }
        // Two dynamic sizes might share their product out in another way.
        (wanted.len() == 1 || count_dynamic(&long.0[available.clone()]) < 2).then_some(())?;
    }
    Some(groups)
}

/// A collapse of an expansion, or the reverse --> one collapse, one expansion or a cast
pub(super) fn opposite_reshapes(site: &mut Site<'_>) -> Option<Change> {
    let (view, inner) = (site.view(), plain_producer(site, opposite(site.view().kind()))?);
    let source = inner.operand(0);
    let (from, to) = (memref_of(site, source).sizes(), memref_of(site, site.result()).sizes());
    let (before, after) = (groups_of(inner)?, groups_of(view)?);
    let grows = to.len() > from.len();
    let (long, short) = if grows {
        ((to, &after[..]), (from, &before[..]))
    } else {
        ((from, &before[..]), (to, &after[..]))
    };
    let is_collapse = view.kind() == MemRefOp::CollapseShape;
    let groups = if is_collapse { regrouped(long.1, short.1)? } else { matched(long, short)? };
    if to.len() == from.len() {
        return is_collapse.then(|| replace_with_cast(site, source))?;
    }
    let products = groups.iter().map(|group| collapsed_size(&long.0[group.clone()]));
    (products.eq(short.0.iter().copied())
        && (!groups.is_empty() || long.0.iter().all(|&size| size == 1)))
    .then_some(())?;
    let sizes = match (grows, is_collapse) {
        (false, _) => None,
        (true, false) => Some(output_shape(view)),
        (true, true) => {
            let sizes = output_shape(inner);
            Some(collapsed_output(&mut site.builder(), &sizes, &after, to))
        }
    };
    let draft = reshape_draft(site, source, &groups, sizes.as_ref());
    replace_with_new(site, draft)
}

/// The `sizes` of an expansion once they are collapsed to `shape`.
fn collapsed_output(
    builder: &mut Builder<'_>,
    sizes: &[Extent],
    groups: &Groups,
    shape: &[i64],
) -> Extents {
    let mut multiply = |left, right| {
        let factors = [left, right].map(|factor| extent_value(builder, factor));
        Extent::Dynamic(builder.same_type(Arith::MulI, &factors))
    };
    let size = |(group, &stated): (&Range<usize>, &i64)| match stated {
        DYNAMIC => {
            sizes[group.clone()].iter().copied().reduce(&mut multiply).expect("no group is empty")
        }
        _ => Extent::Static(stated),
    };
    groups.iter().zip(shape).map(size).collect()
}

/// `collapse_shape(cast(m))` --> `cast(collapse_shape(m))`, where the cast only forgets
pub(super) fn collapse_of_cast(site: &mut Site<'_>) -> Option<Change> {
    let (source, groups) = (more_static_source(site, site.operand(0))?, groups_of(site.view())?);
    let mut draft = reshape_draft(site, source, &groups, None);
    draft.results[0] = collapsed_type(site.context, memref_of(site, source), &groups)?;
    replace_with_new(site, draft)
}

/// `transpose(transpose(m))` --> `transpose(m)`
pub(super) fn transpose_of_transpose(site: &mut Site<'_>) -> Option<Folded> {
    let (context, inner) = (site.context, site.producer(site.operand(0), MemRefOp::Transpose)?);
    let (source, first) = (inner.operand(0), permutation(inner)?);
    let order: Vec<_> =
        permutation(site.view())?.iter().map(|&it| context.affine.dim(first[it] as u32)).collect();
    let map =
        context.make_attr(AttrData::AffineMap(context.affine.map(order.len() as u32, 0, &order)));
    context.set_property(site.body, site.op, "permutation", Some(map));
    site.body.set_operand(site.op, 0, source);
    Some(Folded::Updated)
}

/// `transpose(m) (i, j) -> (i, j)` --> `m`
pub(super) fn identity_transpose(site: &mut Site<'_>) -> Option<Folded> {
    permutation(site.view())?.is_sorted().then(|| same_type(site))?
}
