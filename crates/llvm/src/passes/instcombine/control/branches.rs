//! Puts the condition of a branch in its one form, and uses it where it is known.

use foldwright_ir::{Op, Opcode, Use, Value};
use foldwright_rewrite::{Change, Editor};
use smallvec::SmallVec;

use super::{MOST_USES, dominators};
use crate::Scope;
use crate::edit::cfg::Branch;

/// `br (not %c), %a, %b  -->  br %c, %b, %a`
pub fn branch_on_not(scope: Scope<'_>, editor: &mut Editor<'_, '_>, branch: Op) -> Option<Change> {
    let condition =
        editor.facts().negated(editor.body.operand(branch, 0)).filter(|it| !it.is_constant())?;
    editor.body.set_operand(branch, 0, condition);
    scope.swap_successors(editor.body, branch);
    Some(Change::Updated)
}

/// `br (%x && !%y), %a, %b  -->  br (!%x || %y), %b, %a`
pub fn branch_on_and_not(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    branch: Op,
) -> Option<Change> {
    let condition =
        Some(editor.body.operand(branch, 0)).filter(|&it| editor.body.has_one_use(it))?;
    let [first, second, Value::FALSE] = editor.facts().operands_of(condition, Opcode::Select)?
    else {
        return None;
    };
    let plain = editor.facts().negated(second).filter(|_| editor.body.has_one_use(second))?;
    let not_first = editor.not(first);
    let either = editor.select(not_first, Value::TRUE, plain);
    editor.body.set_operand(branch, 0, either);
    scope.swap_successors(editor.body, branch);
    Some(Change::Updated)
}

/// `br %c, %a, %a  -->  br false, %a, %a`
pub fn branch_either_way(_: Scope<'_>, editor: &mut Editor<'_, '_>, branch: Op) -> Option<Change> {
    let targets = editor.body.op_blocks(branch);
    (targets[0] == targets[1] && !editor.body.operand(branch, 0).is_constant()).then(|| {
        editor.body.set_operand(branch, 0, Value::FALSE);
        Change::Updated
    })
}

/// `br %c, %a, %b; a: use %c  -->  br %c, %a, %b; a: use true`
pub fn condition_known_past_branch(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (body, tree) = (&*editor.body, dominators(editor));
    let head = body.block_of(op);
    let branch = Branch::ending(body, head)
        .filter(|it| (2..=MOST_USES).contains(&body.use_count(it.condition)))?;
    let is_past = |place: Use, target| match body.use_block(place) {
        block if block == head => {
            body.opcode(place.user) == Opcode::Phi && body.block_of(place.user) == target
        }
        block => {
            tree.is_reachable(block)
                && body.predecessor_count(target) <= MOST_USES
                && tree.edge_dominates(body, head, target, block)
        }
    };
    let side_of = |place| Some((place, branch.targets.iter().position(|&it| is_past(place, it))?));
    let known: SmallVec<[(Use, usize); 4]> =
        body.uses(branch.condition).filter_map(side_of).collect();
    for (Use { user, index }, side) in known {
        editor.body.set_operand(user, index, (side == 0).into());
    }
    Some(Change::Updated)
}
