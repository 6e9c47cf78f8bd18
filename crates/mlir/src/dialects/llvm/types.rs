//! The types that the `llvm` dialect's values may have.

use foldwright_ir::{Type, TypeKind};

use crate::model::{MlirContext, TypeData};

/// Whether this is a float format that LLVM has: not `tf32`, and none of 8 bits or fewer.
#[inline]
pub fn is_float(ty: Type) -> bool {
    ty.float_kind().is_some_and(|kind| kind.bits().is_multiple_of(16))
}

/// Whether a value of the dialect may have this type. The fields of an aggregate are not looked at.
#[inline]
pub fn is_compatible(context: &MlirContext, ty: Type) -> bool {
    let is_scalar = |ty: Type| ty.is_int() || ty.is_pointer() || is_float(ty);
    is_scalar(ty)
        || match context.type_data(ty) {
            TypeData::Core => !(ty.is_float() || ty == Type::INDEX || ty == Type::VOID),
            TypeData::Vector { shape, element, .. } => shape.len() == 1 && is_scalar(*element),
            TypeData::Opaque(foreign) => context.text(foreign.dialect) == b"llvm",
            _ => false,
        }
}

/// Whether a number of this type can be read and written atomically.
pub fn is_atomic(context: &MlirContext, ty: Type) -> bool {
    is_compatible(context, ty)
        && context.scalar_width(ty).is_some_and(|width| width >= 8 && width.is_power_of_two())
}

/// The type of the field that `path` leads to in nested structs and arrays.
#[inline]
pub fn field_type(context: &MlirContext, aggregate: Type, path: &[i64]) -> Option<Type> {
    path.iter()
        .try_fold(aggregate, |ty, &index| context.element_type(ty, u64::try_from(index).ok()?))
}

/// The parameters and the result of a function type, and whether it is variadic.
pub(super) fn as_function(context: &MlirContext, ty: Type) -> Option<(&[Type], Type, bool)> {
    match context.kind(ty) {
        TypeKind::Function { result, parameters, variadic } => Some((parameters, result, variadic)),
        _ => None,
    }
}

/// The results of a function that returns `result`.
pub(super) fn as_results(result: &Type) -> &[Type] {
    if *result == Type::VOID { &[] } else { std::slice::from_ref(result) }
}

/// A struct of a value and, for each of its lanes, a truth.
pub(super) fn with_flag(context: &MlirContext, ty: Type) -> Type {
    context.struct_type(&[ty, context.with_element(ty, Type::I1)])
}
