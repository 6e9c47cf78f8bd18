//! Calls of `free`.

use foldwright_ir::{Op, Opcode, Position, Use};
use foldwright_num::IntPredicate;
use foldwright_rewrite::{Change, Editor};

use crate::Scope;
use crate::analysis::Library;
use crate::edit::cfg::{Branch, jump_target};
use crate::module::{Attribute, AttributeKind, Slot};

/// Drops what a call says of its first argument that null would make untrue.
fn allow_null(scope: Scope<'_>, editor: &mut Editor<'_, '_>, user: Op) {
    use AttributeKind::{Dereferenceable, DereferenceableOrNull, NonNull};
    let stated =
        scope.module.call_attribute(editor.body, user, Slot::Parameter(0), Dereferenceable);
    scope.drop_call_attributes(editor.body, user, Slot::Parameter(0), &[NonNull, Dereferenceable]);
    if let Some(&Attribute::Number(_, bytes)) = stated {
        let weaker = Attribute::Number(DereferenceableOrNull, bytes);
        scope.add_argument_attribute(editor.body, Use { user, index: 0 }, weaker);
    }
}

/// `free(realloc(p, n)) --> free(p)`
pub(super) fn free_without_resizing(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    free: Op,
) -> Option<Change> {
    use AttributeKind::{Align, Dereferenceable, DereferenceableOrNull, NonNull};
    let body = &mut *editor.body;
    let pointer = body.operand(free, 0);
    let resize = body.defined_by(pointer, Opcode::Call).filter(|_| body.has_one_use(pointer))?;
    let calls = |op, function| scope.library_call(body, op) == Some(function);
    (calls(free, Library::Free) && calls(resize, Library::Realloc)).then_some(())?;
    let promises = [Align, Dereferenceable, DereferenceableOrNull, NonNull];
    scope.drop_call_attributes(body, free, Slot::Parameter(0), &promises);
    body.replace(resize, body.operand(resize, 0));
    Some(Change::Updated)
}

/// `if p != null { free(p) } --> free(p)`, in a function that is to be as small as can be
pub(super) fn free_without_test(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    free: Op,
) -> Option<Change> {
    scope.function_has(AttributeKind::MinSize).then_some(())?;
    let (body, arm) = (&*editor.body, editor.body.block_of(free));
    let is_alone = body.previous_op(free).is_none() && body.next_op(free) == body.last_op(arm);
    (is_alone && scope.library_call(body, free) == Some(Library::Free)).then_some(())?;
    let branch = Branch::ending(body, body.sole_predecessor(arm)?)?;
    let side =
        branch.side_of(arm).filter(|&it| jump_target(body, arm) == Some(branch.targets[1 - it]))?;
    let test = editor.facts().comparison(branch.condition)?.with_truth(side == 0);
    let is_guard = test.predicate == IntPredicate::Ne
        && test.left == body.operand(free, 0)
        && scope.context.is_zero(test.right);
    is_guard.then(|| {
        allow_null(scope, editor, free);
        editor.body.place(free, Position::Before(branch.op));
        Change::Updated
    })
}
