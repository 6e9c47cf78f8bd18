//! Which types exist, for the readers of text and of bitcode.

use foldwright_ir::{Context, Type, TypeKind};
use rustc_hash::FxHashMap;

/// A kind of type that has parts.
#[derive(Clone, Copy)]
pub enum Whole {
    Array,
    Struct,
    Vector,
    /// A function type, whose parts here are its parameters.
    Signature,
}

/// The types that `ty` is directly made of, in the order that they are written.
pub fn type_parts(context: &Context, ty: Type) -> impl DoubleEndedIterator<Item = Type> {
    let (first, rest) = match context.kind(ty) {
        TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => {
            (Some(element), &[][..])
        }
        TypeKind::Function { result, parameters, .. } => (Some(result), parameters),
        TypeKind::Target { types, .. } => (None, types),
        TypeKind::Struct(body) | TypeKind::Named { body: Some(body), .. } => (None, body.fields),
        _ => (None, &[][..]),
    };
    first.into_iter().chain(rest.iter().copied())
}

/// Checks that a type of one kind may have `part` in it.
pub fn check_part(context: &Context, whole: Whole, part: Type) -> Result<(), String> {
    let kind = context.kind(part);
    let is_storable = !matches!(
        kind,
        TypeKind::Function { .. }
            | TypeKind::Keyword(Type::VOID | Type::LABEL | Type::METADATA | Type::TOKEN)
    );
    let (is_legal, whole) = match (whole, kind) {
        (Whole::Array, _) => (is_storable && part != Type::X86_AMX, "an array"),
        (Whole::Struct, _) => (is_storable, "a struct"),
        (Whole::Vector, TypeKind::Target { name, .. }) => {
            (context.text(name) == b"llvm.test.vectorelement", "a vector")
        }
        (Whole::Vector, _) => (part.is_int() || part.is_float() || part.is_pointer(), "a vector"),
        (Whole::Signature, _) => {
            (is_storable || matches!(part, Type::METADATA | Type::TOKEN), "a signature")
        }
    };
    if is_legal { Ok(()) } else { Err(format!("{whole} cannot hold this type")) }
}

/// Checks that a function may return `ty`.
#[inline]
pub fn check_result(context: &Context, ty: Type) -> Result<(), String> {
    match context.kind(ty) {
        TypeKind::Function { .. } | TypeKind::Keyword(Type::LABEL | Type::METADATA) => {
            Err("a function cannot return this type".into())
        }
        _ => Ok(()),
    }
}

/// Checks how many parameters of each sort a target's own type has.
pub fn check_target_type(name: &[u8], types: usize, numbers: usize) -> Result<(), String> {
    let (wanted_types, wanted_numbers) = match name {
        b"aarch64.svcount" => (0, 0),
        b"riscv.vector.tuple" => (1, 1),
        b"amdgcn.named.barrier" => (0, 1),
        _ => return Ok(()),
    };
    if (types, numbers) == (wanted_types, wanted_numbers) {
        return Ok(());
    }
    Err(format!("this type takes {wanted_types} types and {wanted_numbers} integers"))
}

/// Whether any constant has this type.
pub fn has_constants(context: &Context, ty: Type) -> bool {
    !matches!(
        context.kind(ty),
        TypeKind::Function { .. } | TypeKind::Keyword(Type::VOID | Type::LABEL | Type::METADATA)
    )
}

/// Whether `zeroinitializer` is a constant of this type; most targets' own types have none.
pub fn has_zero(context: &Context, ty: Type) -> bool {
    let TypeKind::Target { name, .. } = context.kind(ty) else { return ty != Type::X86_AMX };
    match context.text(name) {
        b"spirv.Image" | b"spirv.SignedImage" => false,
        b"aarch64.svcount" | b"riscv.vector.tuple" => true,
        name => name.starts_with(b"spirv."),
    }
}

/// The position of the first of `structs` from which a type that contains itself is reached.
pub fn first_recursive(
    context: &Context,
    mut structs: impl Iterator<Item = Type>,
) -> Option<usize> {
    let mut is_open: FxHashMap<Type, bool> = FxHashMap::default();
    let mut pending = Vec::new();
    structs.position(|root| {
        pending.push((root, false));
        while let Some((ty, is_leaving)) = pending.pop() {
            if is_leaving {
                is_open.insert(ty, false);
            } else if let Some(&is_open) = is_open.get(&ty) {
                if is_open {
                    return true;
                }
            } else {
                is_open.insert(ty, true);
                pending.push((ty, true));
                let parts = type_parts(context, ty);
                pending.extend(
                    parts.filter(|it| it.composite_index().is_some()).map(|it| (it, false)),
                );
            }
        }
        false
    })
}
