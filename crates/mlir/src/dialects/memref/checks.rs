//! The rules of the operations that allocate or access memory.

use foldwright_ir::{Type, Value};

use super::layout::{has_identity_layout, may_all_agree};
use super::syntax::Transfer;
use super::{ATOMIC_KINDS, MemRefOp};
use crate::definition::Traits;
use crate::dialects::scf::verify_yielded;
use crate::model::{AttrData, DYNAMIC, MemRef, OpRef};
use crate::verify::{Check, Verdict, ensure};

/// The parts of a type that the table requires to be a memref.
pub(super) fn memref<'a>(check: &Check<'a>, ty: Type) -> &'a MemRef {
    check.context.as_memref(ty).expect("the table requires a memref")
}

/// The types of the first operand and the first result.
pub(super) fn ends<'a>(check: &Check<'a>) -> (&'a MemRef, &'a MemRef) {
    (memref(check, check.operand_type(0)), memref(check, check.result_type()))
}

pub(super) fn is_alignment(number: i64) -> bool {
    u64::try_from(number).is_ok_and(u64::is_power_of_two)
}

fn count_dynamic(numbers: &[i64]) -> usize {
    numbers.iter().filter(|&&number| number == DYNAMIC).count()
}

/// Checks that there is an operand for each dynamic one of `numbers`.
pub(super) fn has_dynamic(what: &str, numbers: &[i64], operands: &[Value]) -> Verdict {
    let (wanted, found) = (count_dynamic(numbers), operands.len());
    ensure!(wanted == found, "expects {wanted} operands for its dynamic {what}, but found {found}");
    Ok(())
}

/// Checks that two memrefs have one element type and one memory space.
pub(super) fn same_storage(source: &MemRef, result: &MemRef) -> Verdict {
    ensure!(
        source.element == result.element,
        "expects the source and the result to have one element type"
    );
    ensure!(
        source.space == result.space,
        "expects the source and the result to be in one memory space"
    );
    Ok(())
}

pub(super) fn no_layouts(check: &Check<'_>) -> Verdict {
    let (source, result) = ends(check);
    ensure!(
        has_identity_layout(check.context, source) && has_identity_layout(check.context, result),
        "expects the source and the result to have the identity layout"
    );
    Ok(())
}

pub(super) fn allocation(check: &Check<'_>) -> Verdict {
    let (context, result) = (check.context, memref(check, check.result_type()));
    has_dynamic("sizes", result.sizes(), check.group(0))?;
    let symbols = match result.layout.map(|layout| context.attr_data(layout)) {
        Some(&AttrData::AffineMap(map)) => context.affine.map_data(map).symbols as usize,
        Some(AttrData::Strided(layout)) => {
            count_dynamic(&layout.strides) + count_dynamic(&[layout.offset])
        }
        _ => 0,
    };
    let found = check.group(1).len();
    ensure!(
        found == symbols,
        "expects {symbols} operands for the symbols of its layout, but found {found}"
    );
    Ok(())
}

pub(super) fn stack_allocation(check: &Check<'_>) -> Verdict {
    /// An operation that is nested deeper than this gets the benefit of the doubt.
    const DEPTH_LIMIT: usize = 64;
    let mut around = std::iter::successors(check.parent(), |op| op.parent()).enumerate();
    let is_scoped = check.owner.has(Traits::ALLOCATION_SCOPE)
        || check.is_in_unknown
        || around.any(|(depth, op)| depth == DEPTH_LIMIT || op.has(Traits::ALLOCATION_SCOPE));
    ensure!(
        is_scoped,
        "requires an operation around it that frees stack allocations, such as a function"
    );
    Ok(())
}

pub(super) fn reallocation(check: &Check<'_>) -> Verdict {
    let (source, result) = ends(check);
    no_layouts(check)?;
    same_storage(source, result)?;
    has_dynamic("sizes", result.sizes(), check.group(1))
}

pub(super) fn scope(check: &Check<'_>) -> Verdict {
    ensure!(check.region_arguments(0).is_empty(), "expects a region with no arguments");
    verify_yielded(check, 0)
}

pub(super) fn global(check: &Check<'_>) -> Verdict {
    let (context, ty) = (check.context, check.type_property("type").expect("it is required"));
    let is_static = |memref: &&MemRef| memref.shape.is_some() && !memref.sizes().contains(&DYNAMIC);
    let Some(memref) = context.as_memref(ty).filter(is_static) else {
        return Err("expects a memref type of static shape".to_owned());
    };
    if let Some(given) = check.property("initial_value").and_then(|value| context.attr_type(value))
    {
        let fits = context.shape(given) == Some(memref.sizes())
            && context.shaped_element(given) == Some(memref.element);
        ensure!(
            fits,
            "has an initial value of type '{}', which does not fit",
            context.type_text(given)
        );
    }
    Ok(())
}

pub(super) fn get_global(check: &Check<'_>) -> Verdict {
    let (context, name) = (check.context, check.property("name").expect("it is required"));
    let declared = check
        .symbol(name, MemRefOp::Global)?
        .and_then(|it| context.as_type(it.property(context, "type")?));
    let is_static = !memref(check, check.result_type()).sizes().contains(&DYNAMIC);
    ensure!(
        is_static && declared.is_none_or(|ty| ty == check.result_type()),
        "expects the result to have the type of the global"
    );
    Ok(())
}

/// Checks that the memref of operand group `GROUP` is followed by a subscript for each dimension.
pub(super) fn subscripts<const GROUP: usize>(check: &Check<'_>) -> Verdict {
    let (rank, found) =
        (memref(check, check.operand_type(GROUP)).sizes().len(), check.group(GROUP + 1).len());
    ensure!(rank == found, "expects {rank} indices, one for each dimension, but found {found}");
    Ok(())
}

pub(super) fn atomic_update(check: &Check<'_>) -> Verdict {
    let kind = ATOMIC_KINDS[check.int_property("kind").unwrap_or(0) as usize];
    let fits = kind == "assign" || kind.ends_with('f') == check.result_type().is_float();
    ensure!(fits, "cannot apply '{kind}' to '{}'", check.context.type_text(check.result_type()));
    subscripts::<1>(check)
}

pub(super) fn atomic_region(check: &Check<'_>) -> Verdict {
    check.same_types(
        "region arguments and results",
        check.types(check.region_arguments(0)),
        check.result_types(),
    )?;
    let has_no_effect = |op: OpRef<'_>| op.has(Traits::NO_EFFECT | Traits::RECURSIVE_EFFECTS);
    ensure!(
        check.body.walk(check.region(0)).all(|op| has_no_effect(check.at(op))),
        "expects a region with no side effects"
    );
    verify_yielded(check, 0)?;
    subscripts::<0>(check)
}

pub(super) fn copy(check: &Check<'_>) -> Verdict {
    let [source, target] = [0, 1].map(|index| memref(check, check.operand_type(index)));
    ensure!(source.element == target.element, "requires the same element type for all operands");
    let is_unranked = source.shape.is_none() || target.shape.is_none();
    ensure!(
        is_unranked || may_all_agree(source.sizes(), target.sizes()),
        "requires the same shape for all operands"
    );
    Ok(())
}

pub(super) fn transfer(check: &Check<'_>) -> Verdict {
    let Some(Transfer { places, count, strides }) = Transfer::of(check.view) else {
        return Err("expects a source, a destination, a count and a tag, with the subscripts of each memref".to_owned());
    };
    ensure!(matches!(strides.len(), 0 | 2), "expects two stride operands or none");
    let mut numbers = places.iter().flat_map(|place| &place[1..]).chain(strides).chain([&count]);
    ensure!(
        numbers.all(|&number| check.body.ty(number) == Type::INDEX),
        "expects subscripts, counts and strides of index type"
    );
    Ok(())
}

pub(super) fn assumed_alignment(check: &Check<'_>) -> Verdict {
    ensure!(
        check.int_property("alignment").is_some_and(is_alignment),
        "expects the alignment to be a power of two"
    );
    Ok(())
}

pub(super) fn distinct_objects(check: &Check<'_>) -> Verdict {
    ensure!(!check.operands().is_empty(), "expects at least one operand");
    check.same_types("operands and results", check.operand_types(), check.result_types())
}
