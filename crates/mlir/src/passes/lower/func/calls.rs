//! Calls and returns.
//!
//! An unranked memref points to a descriptor on the stack. One that is returned is copied to the
//! heap by the callee, and back to the stack by the caller.

use foldwright_ir::{Op, Type, Value};

use super::super::conversion::{Lowered, Lowering, Values};
use super::super::memref::descriptor::{ALIGNED, ALLOCATED};
use super::signature::{self, Signature, parts_of, returned_type, uses_bare_pointers};
use crate::dialects::Llvm;
use crate::model::{Draft, Types};

pub(super) fn lower_return(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    let is_bare = uses_bare_pointers(lowering, Some(&lowering.site.owner));
    let types: Types = lowering.op(op).operand_types().collect();
    let returned = returned_type(lowering, &types, is_bare)?;
    let mut values = lowering.lowered_operands(op)?;
    for (value, &ty) in values.iter_mut().zip(&types) {
        match lowering.context.as_memref(ty) {
            // The caller gets the pointer that it may free.
            Some(_) if is_bare => *value = lowering.field(*value, &[ALLOCATED]),
            Some(memref) if memref.shape.is_none() => {
                *value = lowering.move_descriptor_to_heap(*value)
            }
            _ => {}
        }
    }
    if values.len() > 1 {
        values = Values::from_slice(&[lowering.aggregate(returned, &values)]);
    }
    lowering.replace_with(
        op,
        Draft::new(Llvm::Return, &values, &[]).attributes(lowering.op(op).attributes_attr()),
    )
}

pub(super) fn lower_call(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    let (context, site, view) = (lowering.context, lowering.site, lowering.op(op));
    let callee = view.property("callee").and_then(|it| context.as_flat_symbol(it));
    let declaration = callee.and_then(|name| site.symbols.lookup(site.body, name));
    let (inputs, results): (Types, Types) =
        (view.operand_types().collect(), view.result_types().collect());
    let is_bare = uses_bare_pointers(lowering, declaration);
    let returned = returned_type(lowering, &results, is_bare)?;
    inputs.iter().try_for_each(|&ty| parts_of(lowering, ty, is_bare).map(drop))?;

    let mut arguments = Values::new();
    for (value, &ty) in lowering.lowered_operands(op)?.into_iter().zip(&inputs) {
        match context.as_memref(ty) {
            Some(_) if is_bare => arguments.push(lowering.field(value, &[ALIGNED])),
            Some(memref) => arguments.extend(lowering.descriptor_parts(value, memref)),
            None => arguments.push(value),
        }
    }
    let mut draft = lowering
        .call_draft(callee, &arguments, returned)
        .attributes(lowering.op(op).attributes_attr());
    draft.properties.extend(lowering.op(op).property("no_inline").map(|it| ("no_inline", it)));
    if let Some(&declaration) = declaration.filter(|it| signature::is_variadic(lowering, it)) {
        draft = draft.property(
            "var_callee_type",
            context.type_attr(Signature::of(lowering, declaration)?.ty),
        );
    }
    let call = lowering.insert(draft);
    let values = receive(lowering, lowering.body.first_result(call), &results, is_bare);
    lowering.replace(op, &values)
}

/// What stands for each result of a call, from the one value that it returned.
fn receive(
    lowering: &mut Lowering<'_>,
    returned: Option<Value>,
    results: &[Type],
    is_bare: bool,
) -> Values {
    let mut values = match returned {
        Some(packed) if results.len() > 1 => lowering.fields(packed, results.len()),
        _ => returned.into_iter().collect(),
    };
    for (value, &ty) in values.iter_mut().zip(results) {
        match lowering.context.as_memref(ty) {
            Some(_) if is_bare => *value = lowering.assemble_argument(ty, &[*value]),
            Some(memref) if memref.shape.is_none() => {
                *value = lowering.move_descriptor_to_stack(*value)
            }
            _ => {}
        }
    }
    values
}
