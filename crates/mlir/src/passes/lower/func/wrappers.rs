//! The C interface that `llvm.emit_c_interface` asks for: a twin `_mlir_ciface_name` that takes
//! each memref as a pointer to its descriptor, and returns a struct through a first pointer.

use foldwright_ir::{Symbol, Type, Value};

use super::super::conversion::{Lowering, Values};
use super::function_draft;
use super::signature::Signature;
use crate::dialects::{Llvm, llvm};
use crate::model::{Declaration, Draft, Entries, Types};

fn twin_name(lowering: &Lowering<'_>, signature: &Signature<'_>) -> Symbol {
    lowering.context.symbol(&[b"_mlir_ciface_", lowering.context.text(signature.name)].concat())
}

fn returns_through_pointer(lowering: &Lowering<'_>, signature: &Signature<'_>) -> bool {
    lowering.context.struct_body(signature.returned).is_some()
}

/// Adds the twin: a declaration if the function is external, and else a definition that calls it.
pub(super) fn add_c_interface(
    lowering: &mut Lowering<'_>,
    source: Declaration,
    signature: &Signature<'_>,
    is_external: bool,
) {
    let (context, is_indirect) = (lowering.context, returns_through_pointer(lowering, signature));
    let passed = |(&ty, parts): (&Type, &Types)| {
        if context.as_memref(ty).is_some() { Type::PTR } else { parts[0] }
    };
    let inputs = signature.inputs.iter().zip(&signature.parts).map(passed);
    let parameters: Types = is_indirect.then_some(Type::PTR).into_iter().chain(inputs).collect();
    let ty = context
        .function_type(if is_indirect { Type::VOID } else { signature.returned }, &parameters);

    let mut draft = function_draft(
        context,
        source,
        llvm::function_draft(context, twin_name(lowering, signature), ty),
    );
    if let Some(given) = source.property(context, "arg_attrs").and_then(|it| context.as_array(it)) {
        let leading = is_indirect.then(|| context.dictionary(Entries::new()));
        draft =
            draft.property("arg_attrs", context.array_attr(&[leading.as_slice(), given].concat()));
    }
    draft.properties.extend(
        source.property(context, "res_attrs").filter(|_| !is_indirect).map(|it| ("res_attrs", it)),
    );
    if is_external {
        lowering.insert_declaration(draft);
    } else {
        lowering.insert_definition(draft, &parameters, |twin, arguments| {
            forward_from_c(twin, signature, arguments)
        });
    }
}

/// Fills the twin with a call of the function.
fn forward_from_c(lowering: &mut Lowering<'_>, signature: &Signature<'_>, arguments: &[Value]) {
    let (slot, arguments) =
        arguments.split_at(usize::from(returns_through_pointer(lowering, signature)));
    let mut parts = Values::new();
    for (&argument, &ty) in arguments.iter().zip(signature.inputs) {
        match lowering.context.as_memref(ty).zip(lowering.convert(ty)) {
            Some((memref, converted)) => {
                let descriptor = lowering.load(argument, converted);
                parts.extend(lowering.descriptor_parts(descriptor, memref));
            }
            None => parts.push(argument),
        }
    }
    let call = lowering.call(signature.name, &parts, signature.returned);
    let mut result = lowering.body.first_result(call);
    if let (&[slot], Some(value)) = (slot, result) {
        lowering.store(value, slot);
        result = None;
    }
    lowering.insert(Draft::new(Llvm::Return, result.as_slice(), &[]));
}

/// Fills the empty body of an external function with a call of its twin.
pub(super) fn forward_to_c(lowering: &mut Lowering<'_>, signature: &Signature<'_>) {
    let all_parts = lowering.start_body(&signature.parts.concat());
    let slot = returns_through_pointer(lowering, signature).then(|| {
        let one = lowering.index_constant(1);
        lowering.alloca(signature.returned, one)
    });
    let (mut arguments, mut rest): (Values, _) = (slot.into_iter().collect(), &all_parts[..]);
    for (&ty, types) in signature.inputs.iter().zip(&signature.parts) {
        let parts = rest.split_off(..types.len()).expect("each part has an argument");
        arguments.push(if lowering.context.as_memref(ty).is_some() {
            let descriptor = lowering.assemble_argument(ty, parts);
            lowering.spill(descriptor)
        } else {
            parts[0]
        });
    }
    let returned = if slot.is_some() { Type::VOID } else { signature.returned };
    let call = lowering.call(twin_name(lowering, signature), &arguments, returned);
    let result = slot
        .map(|slot| lowering.load(slot, signature.returned))
        .or(lowering.body.first_result(call));
    lowering.insert(Draft::new(Llvm::Return, result.as_slice(), &[]));
}
