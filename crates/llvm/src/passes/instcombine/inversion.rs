//! Inverts a condition where its users can make up for that at no cost.

use foldwright_ir::{Op, Opcode, Predicate, Use, Value};
use foldwright_num::{FloatPredicate, IntPredicate};
use foldwright_rewrite::{Change, Editor, Facts};
use smallvec::SmallVec;

use crate::Scope;

/// A condition with more uses is left as it is.
const MOST_USES: usize = 32;

/// With its arms exchanged, a logical `and` or `or` would no longer be recognised as one.
fn may_swap_arms(facts: &Facts<'_>, select: Op) -> bool {
    let result = facts.body.result(select);
    facts.junction(result, true).is_none() && facts.junction(result, false).is_none()
}

fn swap_arms(scope: Scope<'_>, editor: &mut Editor<'_, '_>, select: Op) {
    let [condition, if_true, if_false] = editor.body.leading_operands(select);
    editor.body.set_operands(select, &[condition, if_false, if_true]);
    scope.swap_branch_weights(editor.body, select);
}

/// `select (not c), x, y` --> `select c, y, x`.
pub(super) fn absorb_inverted_condition(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let condition =
        facts.negated(facts.body.operand(op, 0)).filter(|_| may_swap_arms(&facts, op))?;
    editor.body.set_operand(op, 0, condition);
    swap_arms(scope, editor, op);
    Some(Change::Updated)
}

fn is_canonical(predicate: Predicate) -> bool {
    use FloatPredicate::{Oge, Ole, One};
    use IntPredicate::{Ne, Sge, Sle, Uge, Ule};
    !matches!(
        predicate,
        Predicate::Int(Ne | Ule | Uge | Sle | Sge) | Predicate::Float(One | Oge | Ole)
    )
}

/// `br (icmp ne x, y), a, b` --> `br (icmp eq x, y), b, a`, and a comparison with a `not` among its
/// users, where each user is a branch, a select or a `not`.
pub(super) fn invert_comparison_and_users(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let (body, condition) = (facts.body, facts.body.result(op));
    let predicate = body.predicate(op).filter(|_| body.use_count(condition) <= MOST_USES)?;
    let is_not =
        |user: Op| body.first_result(user).and_then(|it| facts.negated(it)) == Some(condition);
    let can_invert = |Use { user, index }| match body.opcode(user) {
        Opcode::CondBr => true,
        Opcode::Select => index == 0 && may_swap_arms(&facts, user),
        _ => is_not(user),
    };
    let gains = !is_canonical(predicate) || body.users(condition).any(is_not);
    if !gains || !body.uses(condition).all(can_invert) {
        return None;
    }
    let users: SmallVec<[Op; 4]> = body.users(condition).collect();
    editor.body.set_predicate(op, predicate.inverted());
    editor.body.kill_records(condition);
    for user in users {
        invert_user(scope, editor, user, condition);
    }
    Some(Change::Updated)
}

fn invert_user(scope: Scope<'_>, editor: &mut Editor<'_, '_>, user: Op, inverted: Value) {
    match editor.body.opcode(user) {
        Opcode::CondBr => scope.swap_successors(editor.body, user),
        Opcode::Select => swap_arms(scope, editor, user),
        _ => editor.body.replace(user, inverted),
    }
}
