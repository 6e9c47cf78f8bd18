//! The rules of the operations that give another view of a buffer.

use std::ops::Range;

use foldwright_ir::Type;

use super::checks::{ends, has_dynamic, memref, no_layouts, same_storage};
use super::layout::{self, Slice, strides_of};
use crate::model::{DYNAMIC, MemRef, Strides};
use crate::verify::{Check, Verdict, ensure};

fn strides(check: &Check<'_>, memref: &MemRef) -> Strides {
    strides_of(check.context, memref).expect("the table requires a strided memref")
}

fn has_result_type(check: &Check<'_>, expected: Type) -> Verdict {
    ensure!(
        check.result_type() == expected,
        "expects the result type '{}'",
        check.context.type_text(expected)
    );
    Ok(())
}

/// Whether a number in a type says no more than the operation's own.
fn follows(in_type: i64, stated: i64) -> bool {
    in_type == DYNAMIC || in_type == stated
}

fn all_follow(in_type: &[i64], stated: &[i64]) -> bool {
    in_type.len() == stated.len()
        && in_type.iter().zip(stated).all(|(&one, &other)| follows(one, other))
}

pub(super) fn metadata(check: &Check<'_>) -> Verdict {
    let source = ends(check).0;
    ensure!(
        check.result_group(2).len() == source.sizes().len(),
        "expects a size and a stride for each dimension"
    );
    has_result_type(check, layout::strided_type(check.context, source, &[], None))
}

fn incompatible(check: &Check<'_>) -> String {
    let [source, result] =
        [check.operand_type(0), check.result_type()].map(|ty| check.context.type_text(ty));
    format!("operand type '{source}' and result type '{result}' are cast incompatible")
}

pub(super) fn cast(check: &Check<'_>) -> Verdict {
    let (source, result) = ends(check);
    ensure!(layout::are_cast_compatible(check.context, source, result), "{}", incompatible(check));
    Ok(())
}

pub(super) fn space_cast(check: &Check<'_>) -> Verdict {
    let (source, result) = ends(check);
    let is_compatible = (&source.shape, source.element, source.layout)
        == (&result.shape, result.element, result.layout);
    ensure!(is_compatible, "{}", incompatible(check));
    Ok(())
}

/// The offsets, sizes and strides, once their numbers and their operands have been checked.
fn checked_slice<'a>(check: &Check<'a>, offsets: usize, rank: usize) -> Result<Slice<'a>, String> {
    let slice = Slice::of(check.view);
    let lists = [
        ("offsets", slice.offsets, offsets),
        ("sizes", slice.sizes, rank),
        ("strides", slice.strides, rank),
    ];
    for ((what, numbers, count), group) in lists.into_iter().zip(1..) {
        ensure!(numbers.len() == count, "expects {count} {what}, but found {}", numbers.len());
        has_dynamic(what, numbers, check.group(group))?;
    }
    let mut numbers = slice.offsets.iter().chain(slice.sizes);
    ensure!(
        numbers.all(|&number| number >= 0 || number == DYNAMIC),
        "expects offsets and sizes that are not negative"
    );
    Ok(slice)
}

pub(super) fn reinterpretation(check: &Check<'_>) -> Verdict {
    let (source, result) = ends(check);
    let (slice, layout) = (checked_slice(check, 1, result.sizes().len())?, strides(check, result));
    ensure!(
        all_follow(result.sizes(), slice.sizes),
        "has a result type with other sizes than it states"
    );
    ensure!(
        follows(layout.offset, slice.offsets[0]),
        "has a result type with another offset than it states"
    );
    ensure!(
        all_follow(&layout.strides, slice.strides),
        "has a result type with other strides than it states"
    );
    same_storage(source, result)
}

pub(super) fn subview(check: &Check<'_>) -> Verdict {
    let (source, result) = ends(check);
    let slice = checked_slice(check, source.sizes().len(), source.sizes().len())?;
    same_storage(source, result)?;
    let (full, given) = (slice.layout_within(&strides(check, source)), strides(check, result));
    if layout::dropped_by(check.view).is_none() || full.offset != given.offset {
        let expected = check.context.type_text(layout::strided_type(
            check.context,
            source,
            slice.sizes,
            Some(full),
        ));
        return Err(format!(
            "expects the result type '{expected}', or that without dimensions of size 1"
        ));
    }
    match slice.first_out_of_bounds(source.sizes()) {
        Some(dimension) => Err(format!("runs out of bounds along dimension {dimension}")),
        None => Ok(()),
    }
}

pub(super) fn view(check: &Check<'_>) -> Verdict {
    let (source, result) = ends(check);
    ensure!(source.element == Type::I8, "expects a source of bytes");
    ensure!(
        source.space == result.space,
        "expects the source and the result to be in one memory space"
    );
    no_layouts(check)?;
    has_dynamic("sizes", result.sizes(), check.group(2))
}

pub(super) fn transpose(check: &Check<'_>) -> Verdict {
    let (context, (source, result)) = (check.context, ends(check));
    let order = layout::permutation(check.view).filter(|order| order.len() == source.sizes().len());
    let Some(expected) = order.and_then(|order| layout::transposed_type(context, source, &order))
    else {
        return Err("expects a permutation of the source's dimensions".to_owned());
    };
    let spelled_alike =
        layout::strided_type(context, result, result.sizes(), Some(strides(check, result)));
    if spelled_alike == expected { Ok(()) } else { has_result_type(check, expected) }
}

pub(super) fn reshape(check: &Check<'_>) -> Verdict {
    let ((source, result), sizes) = (ends(check), memref(check, check.operand_type(1)));
    ensure!(
        sizes.element.is_int() || sizes.element == Type::INDEX,
        "expects sizes that are signless integers or indices"
    );
    ensure!(
        source.element == result.element,
        "expects the source and the result to have one element type"
    );
    let fits = result.shape.as_ref().is_none_or(|shape| sizes.sizes() == [shape.len() as i64]);
    ensure!(fits, "expects a static number of sizes that is the rank of the result");
    no_layouts(check)
}

/// The groups of dimensions, once they are known to turn `long` into `short`.
fn checked_groups(
    check: &Check<'_>,
    long: &[i64],
    short: &[i64],
) -> Result<Vec<Range<usize>>, String> {
    let Some(groups) = layout::groups_of(check.view) else {
        return Err("expects groups of consecutive dimensions".to_owned());
    };
    ensure!(
        groups.len() == short.len(),
        "expects {} groups of dimensions, but found {}",
        short.len(),
        groups.len()
    );
    match groups.last() {
        Some(last) => {
            ensure!(last.end == long.len(), "expects the groups to cover {} dimensions", long.len())
        }
        None => ensure!(
            long.iter().all(|&size| size == 1),
            "expects only dimensions of size 1 opposite a rank of 0"
        ),
    }
    for (index, (group, &size)) in groups.iter().zip(short).enumerate() {
        ensure!(
            layout::collapsed_size(&long[group.clone()]) == size,
            "expects size {index} to be the product of its group"
        );
    }
    Ok(groups)
}

pub(super) fn collapse(check: &Check<'_>) -> Verdict {
    let (source, result) = ends(check);
    let groups = checked_groups(check, source.sizes(), result.sizes())?;
    match layout::collapsed_type(check.context, source, &groups) {
        Some(expected) => has_result_type(check, expected),
        None => Err("cannot collapse dimensions that are not contiguous".to_owned()),
    }
}

pub(super) fn expand(check: &Check<'_>) -> Verdict {
    let ((source, result), stated) = (ends(check), check.array_property("static_output_shape"));
    let groups = checked_groups(check, result.sizes(), source.sizes())?;
    ensure!(
        all_follow(result.sizes(), stated),
        "has a result type with other sizes than its output shape"
    );
    has_dynamic("sizes", stated, check.group(1))?;
    layout::expanded_type(check.context, source, result.sizes(), &groups)
        .map_or(Ok(()), |it| has_result_type(check, it))
}
