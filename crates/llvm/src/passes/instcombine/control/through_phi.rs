//! Does once, after a phi, what each of its inputs does before it.

use foldwright_ir::{Access, Body, Detail, NewOp, Op, Opcode, Position, Value};
use foldwright_rewrite::{Change, Editor};
use smallvec::SmallVec;

use super::into_phi::absorbs_test;
use super::sink::is_unwritten_after;
use super::{MOST_USES, phi_like, top_of};
use crate::Scope;
use crate::module::AttributeKind;

/// The instruction that defines `input`, if only `phi` uses it.
fn private_source(body: &Body, phi: Op, input: Value) -> Option<Op> {
    let is_private =
        || body.use_count(input) <= MOST_USES && body.users(input).all(|user| user == phi);
    body.defining_op(input).filter(|_| is_private())
}

/// `phi [add(%x, %c), ...], [add(%y, %c), ...]  -->  add(phi [%x, ...], [%y, ...], %c)`
///
/// The same for a comparison, a cast, an address, a load, or a part of an aggregate.
pub fn common_operation(scope: Scope<'_>, editor: &mut Editor<'_, '_>, phi: Op) -> Option<Change> {
    let body = &*editor.body;
    let model =
        body.defining_op(*body.operands(phi).first()?).filter(|&op| can_move(body.opcode(op)))?;
    let is_alike = |&op: &Op| {
        let types = |op| body.operands(op).iter().map(|&operand| body.ty(operand));
        let are_loads = [op, model].iter().all(|&it| body.opcode(it) == Opcode::Load);
        (are_loads || body.is_same_operation(model, op)) && types(op).eq(types(model))
    };
    let sources =
        body.operands(phi).iter().map(|&input| private_source(body, phi, input).filter(is_alike));
    let sources: SmallVec<[Op; 4]> = sources.collect::<Option<_>>()?;
    let column = |index: usize| sources.iter().map(move |&op| body.operand(op, index));
    let differs =
        |&index: &usize| column(index).any(|operand| operand != body.operand(model, index));
    let varying: SmallVec<[usize; 2]> = (0..body.operands(model).len()).filter(differs).collect();

    let has_constant = |&index: &usize| column(index).any(Value::is_constant);
    let is_worthwhile = match body.opcode(model) {
        Opcode::InsertValue => true,
        // More phis than before would keep more values in registers.
        _ if varying.len() > 1 => false,
        // This would undo the fold of an operation into a phi.
        Opcode::ICmp if sources.iter().any(|&op| absorbs_test(body, op, body.operand(op, 0))) => {
            false
        }
        Opcode::Load => sources.iter().zip(body.op_blocks(phi)).all(|(&load, &source)| {
            body.block_of(load) == source && can_delay_load(scope, body, load)
        }),
        // A constant index or a fixed slot is free in an address, and a constant divisor is cheap.
        Opcode::Gep => {
            !varying.iter().any(has_constant)
                && !sources.iter().all(|&gep| is_fixed_slot(scope, body, body.result(gep)))
        }
        opcode if opcode.is_division() => varying[..] != [1] || !has_constant(&1),
        opcode if opcode.is_cast() => {
            editor.host.may_change_type(body.result_type(phi), body.ty(body.operand(model, 0)))
        }
        _ => true,
    };
    let position = top_of(body, body.block_of(phi)).filter(|_| is_worthwhile)?;
    Some(Change::Replace(merge(scope, editor.body, phi, &sources, &varying, position)))
}

fn can_move(opcode: Opcode) -> bool {
    opcode.is_binary()
        || opcode.is_comparison()
        || opcode.is_cast()
        || matches!(opcode, Opcode::Gep | Opcode::Load | Opcode::ExtractValue | Opcode::InsertValue)
}

fn is_fixed_slot(scope: Scope<'_>, body: &Body, pointer: Value) -> bool {
    body.defined_by(scope.strip_constant_offsets(body, pointer).base, Opcode::Alloca).is_some()
}

/// Whether a load gives the same at the end of its block, and a phi of its address hides no slot
/// from `sroa`.
fn can_delay_load(scope: Scope<'_>, body: &Body, load: Op) -> bool {
    let pointer = body.operand(load, 0);
    let is_error_slot = scope.value_attribute(body, pointer, AttributeKind::SwiftError).is_some();
    body.access(load).is_some_and(Access::is_plain)
        && !is_error_slot
        && !is_fixed_slot(scope, body, pointer)
        && is_unwritten_after(scope, body, load)
}

fn merge(
    scope: Scope<'_>,
    body: &mut Body,
    phi: Op,
    sources: &[Op],
    varying: &[usize],
    position: Position,
) -> Value {
    let mut operands = body.operands(sources[0]).to_vec();
    for &index in varying {
        let values: Vec<Value> = sources.iter().map(|&op| body.operand(op, index)).collect();
        operands[index] = phi_like(body, phi, &values, body.ty(values[0]));
        body.derive_name(operands[index], body.result(phi), ".in");
    }
    let merged = body.create_like(sources[0], &operands);
    body.place(merged, position);
    if let Some(alignment) = sources.iter().filter_map(|&op| Some(body.access(op)?.alignment)).min()
    {
        body.set_detail(merged, Detail::Access(Access::plain(alignment)));
    }
    sources[1..].iter().for_each(|&other| scope.merge_annotations(body, merged, other));
    body.result(merged)
}

/// `phi [zext %x, ...], [zext %y, ...], [3, ...]  -->  zext(phi [%x, ...], [%y, ...], [3, ...])`
///
/// With only one `zext`, the fold of an operation into a phi goes the other way.
pub fn narrow_extended_inputs(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    phi: Op,
) -> Option<Change> {
    let (body, inputs) = (&*editor.body, editor.body.operands(phi));
    let mut computed = inputs.iter().copied().filter(|input| !input.is_constant());
    let first = computed.next()?;
    let narrow = body.ty(body.operand(body.defined_by(first, Opcode::ZExt)?, 0));
    computed.find(|&other| other != first)?;
    inputs.iter().find(|input| input.is_constant())?;
    let width = scope.context.lane_width(narrow)?;
    let narrowed = |&input: &Value| match scope.splat_int(input) {
        Some(number) => (number.active_bits() <= width)
            .then(|| scope.context.splat(narrow, scope.context.int(number.trunc(width)))),
        None => {
            let extension =
                private_source(body, phi, input).filter(|&op| body.opcode(op) == Opcode::ZExt)?;
            Some(body.operand(extension, 0)).filter(|&source| body.ty(source) == narrow)
        }
    };
    let values: Vec<Value> = inputs.iter().map(narrowed).collect::<Option<_>>()?;
    let (position, wide) = (top_of(body, body.block_of(phi))?, body.result_type(phi));
    let narrow_phi = phi_like(editor.body, phi, &values, narrow);
    Some(Change::Replace(editor.build_at(position, NewOp::new(Opcode::ZExt, &[narrow_phi]), wide)))
}
