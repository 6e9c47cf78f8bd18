//! Casts that give a value's bytes another type, as a trip through memory would.

use foldwright_ir::{Opcode, Type, Value};

use super::Builder;
use crate::Scope;

/// Whether `ty` is a number, a pointer, or a fixed vector of those.
pub fn is_single_value(scope: Scope<'_>, ty: Type) -> bool {
    let scalar = scope.context.scalar(ty);
    (scalar.is_int() || scalar.is_float() || scalar.is_pointer())
        && scope.module.store_size(ty).is_some()
}

/// Whether casts can do what storing one of the types and loading the other does.
pub fn is_convertible(scope: Scope<'_>, one: Type, other: Type) -> bool {
    let bits = |ty| scope.module.layout_of(ty).map(|layout| layout.bits);
    let has_bits = |ty, other| {
        let is_float = scope.context.scalar(other).is_float();
        let space = scope.context.scalar(ty).address_space();
        is_single_value(scope, ty)
            && space
                .is_none_or(|space| !scope.module.data_layout.is_non_integral(space) && !is_float)
    };
    one == other || bits(one) == bits(other) && has_bits(one, other) && has_bits(other, one)
}

/// `value` as a type that [`is_convertible`] allows.
pub fn convert(builder: &mut Builder<'_>, value: Value, ty: Type) -> Value {
    let (scope, from) = (builder.scope, builder.body.ty(value));
    let as_numbers = |ty| match scope.context.scalar(ty).address_space() {
        Some(space) => {
            scope.context.with_scalar(ty, Type::int(scope.module.data_layout.pointer_bits(space)))
        }
        None => ty,
    };
    if scope.context.scalar(from) == scope.context.scalar(ty) {
        return builder.cast(Opcode::Bitcast, value, ty);
    }
    let value = builder.cast(Opcode::PtrToInt, value, as_numbers(from));
    let value = builder.cast(Opcode::Bitcast, value, as_numbers(ty));
    builder.cast(Opcode::IntToPtr, value, ty)
}
