//! The rules of `arith` that types alone do not state.

use foldwright_ir::Type;

use crate::model::{AttrData, TypeData};
use crate::verify::{Check, Verdict, ensure};

/// Whether a cast makes its operand wider.
#[derive(PartialEq, Eq)]
pub(super) enum Widens {
    Yes,
    No,
}

pub(super) fn constant(check: &Check<'_>) -> Verdict {
    let (context, ty) = (check.context, check.result_type());
    let element = context.shaped_element(ty).unwrap_or(ty);
    ensure!(
        !matches!(context.type_data(element), TypeData::Integer { .. }) || element != ty,
        "integer return type must be signless"
    );
    match check.constant().map(|value| context.attr_data(value)) {
        Some(AttrData::Int { .. } | AttrData::Float(_)) => {}
        Some(AttrData::Dense(dense)) if dense.splat => {}
        Some(
            AttrData::Dense(_)
            | AttrData::DenseStrings { .. }
            | AttrData::DenseResource { .. }
            | AttrData::Sparse { .. },
        ) => {
            ensure!(!context.is_scalable(ty), "can initialize a scalable vector only with a splat");
        }
        _ => return Err("value must be an integer, float, or elements attribute".to_owned()),
    }
    Ok(())
}

/// Checks that a cast changes nothing of a type but its element.
pub(super) fn cast(check: &Check<'_>) -> Verdict {
    let (context, from, to) = (check.context, check.operand_type(0), check.result_type());
    let is_alike = match (context.type_data(from), context.type_data(to)) {
        (TypeData::MemRef(_), TypeData::MemRef(_)) => context.shape(from) == context.shape(to),
        (TypeData::MemRef(_), _) | (_, TypeData::MemRef(_)) => false,
        _ => context.with_element(from, Type::I1) == context.with_element(to, Type::I1),
    };
    compatible(check, is_alike)
}

fn compatible(check: &Check<'_>, holds: bool) -> Verdict {
    let text = |ty| check.context.type_text(ty);
    let (from, to) = (check.operand_type(0), check.result_type());
    ensure!(
        holds,
        "operand type '{}' and result type '{}' are cast incompatible",
        text(from),
        text(to)
    );
    Ok(())
}

/// The element types of a cast's operand and result.
fn elements(check: &Check<'_>) -> [Type; 2] {
    [check.operand_type(0), check.result_type()]
        .map(|ty| check.context.shaped_element(ty).unwrap_or(ty))
}

fn fixed_width(ty: Type) -> Option<u32> {
    ty.int_width().or(ty.float_kind().map(|kind| kind.bits()))
}

pub(super) fn resizes(check: &Check<'_>, widens: Widens) -> Verdict {
    let [from, to] = elements(check).map(fixed_width);
    compatible(check, if widens == Widens::Yes { from < to } else { from > to })?;
    cast(check)
}

pub(super) fn index_cast(check: &Check<'_>) -> Verdict {
    let [from, to] = elements(check);
    compatible(
        check,
        (from == Type::INDEX && to.is_int()) || (from.is_int() && to == Type::INDEX),
    )?;
    cast(check)
}

pub(super) fn bitcast(check: &Check<'_>) -> Verdict {
    let [from, to] = elements(check).map(fixed_width);
    compatible(check, from.is_some() && from == to)?;
    cast(check)
}

pub(super) fn select(check: &Check<'_>) -> Verdict {
    let (context, condition, result) = (check.context, check.operand_type(0), check.result_type());
    let is_lane_wise =
        || context.is_vector(result) && condition == context.with_element(result, Type::I1);
    ensure!(
        condition == Type::I1 || is_lane_wise(),
        "expected the condition to be i1, or to have the shape of the result"
    );
    Ok(())
}
