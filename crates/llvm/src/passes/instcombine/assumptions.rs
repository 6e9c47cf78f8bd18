//! Calls of `llvm.assume`.

use foldwright_ir::{Op, Opcode, Position, Value};
use foldwright_num::IntPredicate;
use foldwright_rewrite::{Change, Editor};

use crate::Scope;
use crate::module::AttachmentKind;

/// How far before an assumption the load that it speaks of may be.
const MOST_BETWEEN: usize = 16;

fn has_bundles(editor: &Editor<'_, '_>, assume: Op) -> bool {
    editor.body.call_site(assume).is_some_and(|site| site.bundles.is_some())
}

/// `assume(c)` --> nothing, where a branch or an earlier assumption has settled `c`.
pub(super) fn known_assumption(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let is_known = editor.facts().truth(editor.body.operand(op, 0))?;
    editor.body.set_operand(op, 0, is_known.into());
    Some(Change::Updated)
}

/// `assume(a && b)` --> `assume(a); assume(b)`, and `assume(!(a || b))` likewise.
pub(super) fn split_assumption(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let condition = facts.body.operand(op, 0);
    // Shared halves would double the assumptions at each level.
    if has_bundles(editor, op) || !facts.body.has_one_use(condition) {
        return None;
    }
    let denied = facts.negated(condition).filter(|&inner| facts.body.has_one_use(inner));
    let halves = facts.junction(denied.unwrap_or(condition), denied.is_none())?;
    let [first, second] = halves.map(|half| if denied.is_some() { editor.not(half) } else { half });
    let callee = editor.body.operand(op, 1);
    let copy = editor.body.create_like(op, &[first, callee]);
    editor.body.place(copy, Position::Before(op));
    editor.body.set_operand(op, 0, second);
    Some(Change::Updated)
}

/// `p = load ...; assume(p != null)` --> `p = load ..., !nonnull, !noundef`.
pub(super) fn assumption_to_load_metadata(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let body = &*editor.body;
    let test = editor.facts().comparison(body.operand(op, 0))?;
    let load =
        body.defined_by(test.left, Opcode::Load).filter(|_| body.ty(test.left).is_pointer())?;
    let ends_the_run = |&later: &Op| later == op || !scope.falls_through(body, later);
    let is_sure_to_follow = body.ops_after(load).take(MOST_BETWEEN).find(ends_the_run) == Some(op);
    if test.predicate != IntPredicate::Ne
        || !scope.context.is_zero(test.right)
        || !is_sure_to_follow
    {
        return None;
    }
    let empty = scope.module.metadata.tuple([]);
    for kind in [AttachmentKind::NonNull, AttachmentKind::NoUndef] {
        scope.module.attach(editor.body, load, kind, Some(empty));
    }
    editor.body.set_operand(op, 0, Value::TRUE);
    Some(Change::Updated)
}
