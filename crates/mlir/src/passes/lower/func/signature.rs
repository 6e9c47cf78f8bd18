//! How arguments and results are passed.
//!
//! A memref argument is passed as the fields of its descriptor, or by the bare-pointer convention
//! as its aligned pointer alone. Several results are returned in one struct.

use foldwright_ir::{Symbol, Type, TypeKind};
use smallvec::smallvec;

use super::super::conversion::Lowering;
use crate::dialects::memref;
use crate::model::{DYNAMIC, Declaration, MemRef, Types};

/// A function's type before and after the conversion.
pub(super) struct Signature<'a> {
    pub name: Symbol,
    pub inputs: &'a [Type],
    pub results: &'a [Type],
    /// The types that each input is passed as.
    pub parts: Vec<Types>,
    /// The one type that is returned, which may be `void`.
    pub returned: Type,
    /// The `llvm` dialect's function type.
    pub ty: Type,
    pub is_variadic: bool,
    /// Whether the function has a twin that takes pointers to descriptors, for C.
    pub has_c_interface: bool,
}

impl<'a> Signature<'a> {
    /// The signature of a `func.func`, if all its types can be passed.
    pub fn of(lowering: &mut Lowering<'a>, function: Declaration) -> Option<Self> {
        let context = lowering.context;
        let attribute = |name| context.find(function.attributes(context), name);
        let (inputs, results) =
            context.as_signature(context.as_type(function.property(context, "function_type")?)?)?;
        let is_bare = uses_bare_pointers(lowering, Some(&function));
        let parts =
            inputs.iter().map(|&ty| parts_of(lowering, ty, is_bare)).collect::<Option<Vec<_>>>()?;
        let returned = returned_type(lowering, results, is_bare)?;
        let variadic = is_variadic(lowering, &function);
        Some(Self {
            name: context.as_string(function.property(context, "sym_name")?)?,
            ty: context.intern_type(TypeKind::Function {
                result: returned,
                parameters: &parts.concat(),
                variadic,
            }),
            inputs,
            results,
            parts,
            returned,
            is_variadic: variadic,
            has_c_interface: !is_bare && attribute("llvm.emit_c_interface").is_some(),
        })
    }
}

pub(super) fn is_variadic(lowering: &Lowering<'_>, function: &Declaration) -> bool {
    let context = lowering.context;
    context
        .find(function.attributes(context), "func.varargs")
        .is_some_and(|it| it == context.bool_attr(true))
}

/// Whether a function, or an unknown one, takes and returns memrefs as bare pointers.
pub(super) fn uses_bare_pointers(lowering: &Lowering<'_>, function: Option<&Declaration>) -> bool {
    let asks = |it: &Declaration| {
        lowering.context.find(it.attributes(lowering.context), "llvm.bareptr").is_some()
    };
    lowering.target.settings.bare_pointers || function.is_some_and(asks)
}

/// The types that an argument of type `ty` is passed as.
pub(super) fn parts_of(lowering: &mut Lowering<'_>, ty: Type, is_bare: bool) -> Option<Types> {
    let (whole, index) = (passed_whole(lowering, ty, is_bare)?, lowering.target.index);
    Some(match lowering.context.as_memref(ty).filter(|_| !is_bare) {
        Some(memref @ MemRef { shape: Some(shape), .. }) => {
            let mut parts: Types = smallvec![index; 3 + 2 * shape.len()];
            parts[..2].fill(lowering.pointer_type(memref)?);
            parts
        }
        Some(_) => smallvec![index, Type::PTR],
        None => smallvec![whole],
    })
}

/// The type that a function with these results returns.
pub(super) fn returned_type(
    lowering: &mut Lowering<'_>,
    results: &[Type],
    is_bare: bool,
) -> Option<Type> {
    let types: Types =
        results.iter().map(|&ty| passed_whole(lowering, ty, is_bare)).collect::<Option<_>>()?;
    Some(match types[..] {
        [] => Type::VOID,
        [only] => only,
        _ => lowering.context.struct_type(&types),
    })
}

/// The one type that carries a value. A bare pointer must tell all that a descriptor would.
fn passed_whole(lowering: &mut Lowering<'_>, ty: Type, is_bare: bool) -> Option<Type> {
    let converted = lowering.convert(ty)?;
    let Some(memref) = lowering.context.as_memref(ty).filter(|_| is_bare) else {
        return Some(converted);
    };
    let layout = memref::strides_of(lowering.context, memref)?;
    let mut numbers = memref.sizes().iter().chain(&layout.strides).chain([&layout.offset]);
    lowering.pointer_type(memref).filter(|_| numbers.all(|&number| number != DYNAMIC))
}
