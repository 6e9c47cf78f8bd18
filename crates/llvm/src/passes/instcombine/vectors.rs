//! Bitcasts, and single lanes of vectors.

use foldwright_ir::{NewOp, Op, Opcode, Type, Value};
use foldwright_rewrite::{Change, Editor};
use smallvec::SmallVec;

use crate::Scope;

/// `bitcast (bitcast x)` --> `bitcast x`.
pub(super) fn merge_bitcasts(_: Scope<'_>, editor: &mut Editor<'_, '_>, op: Op) -> Option<Change> {
    let [source] = editor.facts().operands_of(editor.body.operand(op, 0), Opcode::Bitcast)?;
    // The AMX type may only be cast to and from vectors of its own size.
    let is_plain =
        [editor.body.ty(source), editor.body.result_type(op)].iter().all(|&it| it != Type::X86_AMX);
    is_plain.then(|| {
        editor.body.set_operand(op, 0, source);
        Change::Updated
    })
}

/// `extractelement v, i32 1` --> `extractelement v, i64 1`, so that equal lanes look equal.
pub(super) fn widen_lane_index(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let position = editor.body.operands(op).len() - 1;
    let index = scope
        .context
        .as_int(editor.body.operand(op, position))
        .filter(|it| it.active_bits() <= 64)?;
    editor.body.set_operand(op, position, scope.context.int(index.zext_or_trunc(64)));
    Some(Change::Updated)
}

/// `extractelement (add v, <1, 2>), 1` --> `add (extractelement v, 1), 2`.
pub(super) fn compute_one_lane(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let body = &*editor.body;
    let [vector, index] = body.leading_operands(op);
    let source = body.defining_op(vector).filter(|_| body.has_one_use(vector))?;
    let opcode = body.opcode(source);
    let lane = scope.context.as_int(index)?.to_u64()?;
    // Past the last lane the operands would be poison, by which nothing may divide.
    scope.context.element_type(body.ty(vector), lane)?;
    let operands: SmallVec<[Value; 2]> = body.operands(source).into();
    let is_simple = opcode.is_binary() || opcode.is_comparison() || opcode == Opcode::FNeg;
    if !is_simple || operands.iter().filter(|operand| !operand.is_constant()).count() > 1 {
        return None;
    }
    let (flags, predicate, ty) = (body.flags(source), body.predicate(source), body.result_type(op));
    let lane_of = |&whole: &Value| {
        let scalar = scope.context.scalar(editor.body.ty(whole));
        let constant = scope.context.element(whole, lane);
        constant.unwrap_or_else(|| {
            editor.build(NewOp::new(Opcode::ExtractElement, &[whole, index]), scalar)
        })
    };
    let lanes: SmallVec<[Value; 2]> = operands.iter().map(lane_of).collect();
    Some(Change::Replace(
        editor.build(NewOp { predicate, ..NewOp::new(opcode, &lanes).flags(flags) }, ty),
    ))
}
