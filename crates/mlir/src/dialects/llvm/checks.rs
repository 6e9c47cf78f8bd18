//! The rules of the `llvm` dialect's instructions that the table cannot state.

use foldwright_ir::{Type, TypeKind};

use super::{COMPUTED_INDEX, field_type, types};
use crate::model::AttrData;
use crate::verify::{Check, Verdict, ensure};

/// Checks that there are `COUNT` operands, which have the type of the result.
pub(super) fn uniform<const COUNT: usize>(check: &Check<'_>) -> Verdict {
    check.same_types(
        "operands and expected operands",
        check.operand_types(),
        [check.result_type(); COUNT].into_iter(),
    )
}

pub(super) fn integer_power(check: &Check<'_>) -> Verdict {
    let fits = check.operands().len() == 2
        && check.operand_type(0) == check.result_type()
        && check.operand_type(1).is_int();
    ensure!(fits, "expects a base of the result's type and a scalar integer exponent");
    Ok(())
}

pub(super) fn sine_and_cosine(check: &Check<'_>) -> Verdict {
    let fits = check.operands().len() == 1
        && check.result_type() == check.context.struct_type(&[check.operand_type(0); 2]);
    ensure!(fits, "expects one operand, and a struct of two values of its type as the result");
    Ok(())
}

/// Checks that the result is a struct of a `value` and a flag.
pub(super) fn with_flag(check: &Check<'_>, value: Type) -> Verdict {
    let expected = types::with_flag(check.context, value);
    ensure!(
        check.result_type() == expected,
        "expects the result type '{}'",
        check.context.type_text(expected)
    );
    Ok(())
}

pub(super) fn extension(check: &Check<'_>) -> Verdict {
    let (context, source, result) = (check.context, check.operand_type(0), check.result_type());
    ensure!(
        context.shape(source) == context.shape(result),
        "expects the operand and the result to have one shape"
    );
    ensure!(
        context.lane_width(source) < context.lane_width(result),
        "expects a result that is wider than the operand"
    );
    Ok(())
}

pub(super) fn bitcast(check: &Check<'_>) -> Verdict {
    let (context, source, result) = (check.context, check.operand_type(0), check.result_type());
    ensure!(
        !context.is_aggregate(source) && !context.is_aggregate(result),
        "cannot cast an aggregate"
    );
    let [source, result] = [source, result].map(|ty| context.scalar(ty).address_space());
    ensure!(source == result, "can cast a pointer only to one of the same address space");
    Ok(())
}

pub(super) fn constant(check: &Check<'_>) -> Verdict {
    let (context, ty) = (check.context, check.result_type());
    let fits = match context.attr_data(check.property("value").expect("it is required")) {
        AttrData::Int { .. } => ty.is_int(),
        AttrData::Float(number) => {
            ty == Type::float(number.kind()) || ty == Type::int(number.kind().bits())
        }
        &AttrData::String { text, .. } => {
            ty == context.array_type(Type::I8, context.text(text).len() as u64)
        }
        AttrData::Dense(_)
        | AttrData::DenseResource { .. }
        | AttrData::Sparse { .. }
        | AttrData::Array(_) => context.is_vector(ty) || context.is_aggregate(ty),
        _ => false,
    };
    ensure!(fits, "has a value that does not fit the type '{}'", context.type_text(ty));
    Ok(())
}

/// Checks that the position leads to a field of type `ty`.
pub(super) fn field(check: &Check<'_>, ty: Type) -> Verdict {
    let found = field_type(check.context, check.operand_type(0), check.array_property("position"));
    ensure!(
        found == Some(ty),
        "has a position that leads to no field of type '{}'",
        check.context.type_text(ty)
    );
    Ok(())
}

pub(super) fn address(check: &Check<'_>) -> Verdict {
    let (context, numbers) = (check.context, check.array_property("rawConstantIndices"));
    let mut lanes = check.operand_types().map(|ty| context.scalar(ty));
    ensure!(lanes.next().is_some_and(Type::is_pointer), "expects a pointer as its base");
    let computed = numbers.iter().filter(|&&number| number == COMPUTED_INDEX).count();
    ensure!(
        lanes.len() == computed && lanes.all(Type::is_int),
        "expects an integer operand for each of {computed} computed indices"
    );
    let step = |ty, &number: &i64| match context.kind(ty) {
        TypeKind::Array { element, .. } => Some(element),
        _ => context.shaped_element(ty).or_else(|| field_type(context, ty, &[number])),
    };
    let element = check.type_property("elem_type").expect("it is required");
    ensure!(
        numbers.iter().skip(1).try_fold(element, step).is_some(),
        "has an index that its element type does not allow"
    );
    Ok(())
}
