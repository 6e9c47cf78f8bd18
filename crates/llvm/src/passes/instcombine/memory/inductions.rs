//! Addresses that come through phis.

use foldwright_ir::{Body, Detail, Flags, NewOp, Op, Opcode, Value};
use foldwright_num::IntPredicate;
use foldwright_rewrite::{Change, Editor};
use smallvec::SmallVec;

use super::strides::Stride;
use crate::Scope;
use crate::passes::instcombine::control::{MOST_ENTRIES, dominators, phi_like, top_of};

/// Whether `moving` has left `fixed` behind, and only ever goes further.
fn has_passed(scope: Scope<'_>, body: &Body, moving: Value, fixed: Value) -> Option<bool> {
    let ahead = scope.strip_constant_offsets(body, moving);
    let inputs: [Value; 2] =
        body.operands(body.defined_by(ahead.base, Opcode::Phi)?).try_into().ok()?;
    let [one, other] = inputs.map(|it| scope.strip_constant_offsets(body, it));
    let (start, step) = if one.base == ahead.base { (other, one) } else { (one, other) };
    let fixed = scope.strip_constant_offsets(body, fixed);
    let distance = scope.wrap_offset(body.ty(moving), fixed.offset.wrapping_sub(start.offset))?;
    let stays_in_object = (step.flags & ahead.flags).contains(Flags::INBOUNDS);
    let is_beyond = if step.offset < 0 { ahead.offset < distance } else { ahead.offset > distance };
    Some(
        step.base == ahead.base
            && fixed.base == start.base
            && start.base != ahead.base
            && stays_in_object
            && is_beyond,
    )
}

/// `p = phi [q, ...], [next, ...]; next = gep inbounds(p, 1); next == q --> false`, and the same
/// where their difference is or-ed with something and compared with zero
pub(super) fn never_comes_back(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (body, operands) = (&*editor.body, editor.body.leading_operands(op));
    let predicate = body.int_predicate(op).filter(|it| it.is_equality())?;
    let differ = |[one, other]: [Value; 2]| {
        [(one, other), (other, one)]
            .iter()
            .any(|it| has_passed(scope, body, it.0, it.1) == Some(true))
    };
    let is_distance = |&value: &Value| {
        let pointers =
            body.defined_by(value, Opcode::Sub).and_then(|it| scope.subtracted_pointers(body, it));
        pointers.is_some_and(|it| {
            scope.module.index_type(body.ty(it[0])) == body.ty(value) && differ(it)
        })
    };
    let is_unequal = match body.defined_by(operands[0], Opcode::Or) {
        Some(or) => scope.context.is_zero(operands[1]) && body.operands(or).iter().any(is_distance),
        None => body.ty(operands[0]).is_pointer() && differ(operands),
    };
    is_unequal.then(|| Change::Replace((predicate == IntPredicate::Ne).into()))
}

/// `p = phi [gep(b, x), ...], [gep(p, 4), ...]; p < gep(b, 400) --> i = phi [x, ...], [i + 4, ...]`
/// with `gep(b, i)` for `p`, so that the comparison becomes one of integers
pub(super) fn count_in_offsets(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (body, [left, right]) = (&*editor.body, editor.body.leading_operands(op));
    body.ty(left).is_pointer().then_some(())?;
    let (phi, bound) = [(left, right), (right, left)].into_iter().find_map(|(moving, bound)| {
        Some((body.defined_by(moving, Opcode::Phi)?, Stride::of(scope, body, bound)?))
    })?;
    let (base, moving, block) = (bound.base, body.result(phi), body.block_of(phi));
    let is_fit = bound.constant_bytes(scope).is_some()
        && !body.int_predicate(op)?.is_signed()
        && body.operands(phi).len() <= MOST_ENTRIES
        && body.defining_block(base) != Some(block)
        && dominators(editor).is_available(body, base, phi);
    let position = top_of(body, block).filter(|_| is_fit)?;
    let step_to = |&input: &Value| match input == base {
        true => Some(Stride::in_bytes(base, scope.context.zero(body.ty(bound.index)), bound.flags)),
        false => Stride::of(scope, body, input).filter(|it| it.base == base || it.base == moving),
    };
    let steps: SmallVec<[Stride; 2]> =
        body.operands(phi).iter().map(step_to).collect::<Option<_>>()?;
    let flags = steps.iter().fold(bound.flags, |flags, step| flags & step.flags);
    flags.contains(Flags::INBOUNDS).then_some(())?;

    let (inputs, ty) = (body.operands(phi).to_vec(), body.ty(bound.index));
    let counter = phi_like(editor.body, phi, &vec![bound.index; inputs.len()], ty);
    let mut offsets: Vec<Value> = Vec::new();
    for (place, (&input, step)) in inputs.iter().zip(steps).enumerate() {
        // Two edges from one block must bring one value.
        if let Some(earlier) = inputs[..place].iter().position(|&it| it == input) {
            offsets.push(offsets[earlier]);
            continue;
        }
        editor.at = editor.body.defining_op(input).filter(|_| input != base).unwrap_or(op);
        let (offset, wraps) = (step.offset(scope, editor), Stride { flags, ..step }.wrap_flags());
        let is_relative = step.base == moving;
        offsets.push(if is_relative {
            editor.binary(Opcode::Add, wraps, counter, offset)
        } else {
            offset
        });
    }
    editor.body.set_operands(editor.body.defining_op(counter)?, &offsets);
    let operands = [base, counter];
    let address = NewOp::new(Opcode::Gep, &operands).detail(Detail::Gep(bound.element));
    let address = editor.build_at(position, address.flags(flags), editor.body.ty(base));
    editor.body.replace(phi, address);
    Some(Change::Updated)
}

/// `gep(phi [gep(p, x), ...], [gep(p, y), ...], z) --> gep(gep(p, phi [x, ...], [y, ...]), z)`, and
/// the like for two bases, so that the steps may merge
pub(super) fn step_after_phi(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (body, base) = (&*editor.body, editor.body.operand(op, 0));
    let phi = body.defined_by(base, Opcode::Phi).filter(|_| body.has_one_use(base))?;
    let inputs = Some(body.operands(phi)).filter(|it| it.len() <= MOST_ENTRIES)?;
    let step_to = |&input: &Value| {
        body.defining_op(input).filter(|&it| it != op).and_then(|it| Stride::at(scope, body, it))
    };
    let steps: SmallVec<[Stride; 2]> = inputs.iter().map(step_to).collect::<Option<_>>()?;
    let flags = steps.iter().fold(steps.first()?.flags, |flags, step| flags & step.flags);
    let mut merged = Stride { flags, ..steps[0] };
    steps.iter().all(|it| it.element == merged.element).then_some(())?;
    let bases: Vec<Value> = steps.iter().map(|it| it.base).collect();
    let indices: Vec<Value> = steps.iter().map(|it| it.index).collect();
    let varies = |values: &[Value]| values.iter().any(|&it| it != values[0]);
    // A phi of its address would hide a slot from `sroa`.
    let is_slot = |&it: &Value| body.defined_by(it, Opcode::Alloca).is_some();
    (!(varies(&bases) && varies(&indices) || bases.iter().any(is_slot))).then_some(())?;
    let position = top_of(body, body.block_of(phi))?;
    for (part, values) in [(&mut merged.base, &bases), (&mut merged.index, &indices)] {
        if varies(values) {
            *part = phi_like(editor.body, phi, values, editor.body.ty(*part));
        }
    }
    let operands = [merged.base, merged.index];
    let address = NewOp::new(Opcode::Gep, &operands).detail(Detail::Gep(merged.element));
    let address = editor.build_at(position, address.flags(flags), editor.body.ty(base));
    editor.body.set_operand(op, 0, address);
    Some(Change::Updated)
}
