//! Inverts a condition where its users can make up for that at no cost.

use foldwright_ir::{Flags, Op, Opcode, Predicate, Use, Value};
use foldwright_num::{FloatPredicate, IntPredicate};
use foldwright_rewrite::{Change, Editor, Facts};
use smallvec::SmallVec;

use crate::Scope;

/// A condition with more uses is left as it is.
const MOST_USES: usize = 32;

/// With its arms exchanged, a logical `and` or `or` would no longer be recognised as one.
fn may_swap_arms(facts: &Facts<'_>, select: Op) -> bool {
    facts.any_junction(facts.body.result(select)).is_none()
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

/// An ordered comparison of floats is inverted only for a branch.
fn is_canonical(predicate: Predicate, only_branches: bool) -> bool {
    use FloatPredicate::{Oge, Ole, One};
    use IntPredicate::{Ne, Sge, Sle, Uge, Ule};
    match predicate {
        Predicate::Int(predicate) => !matches!(predicate, Ne | Ule | Uge | Sle | Sge),
        Predicate::Float(predicate) => !(only_branches && matches!(predicate, One | Oge | Ole)),
    }
}

/// The users of a condition, if each is a branch, a select or a `not`, and so can be inverted.
fn invertible_users(facts: &Facts<'_>, condition: Value) -> Option<SmallVec<[Op; 4]>> {
    let body = facts.body;
    let can_invert = |Use { user, index }| match body.opcode(user) {
        Opcode::CondBr => true,
        Opcode::Select => index == 0 && may_swap_arms(facts, user),
        _ => is_not(facts, user),
    };
    let are_all = body.use_count(condition) <= MOST_USES && body.uses(condition).all(can_invert);
    are_all.then(|| body.users(condition).collect())
}

fn is_not(facts: &Facts<'_>, op: Op) -> bool {
    facts.body.first_result(op).and_then(|result| facts.negated(result)).is_some()
}

/// Makes up for the inversion of a condition, which is now `inverted`, in each of its users.
fn invert_users(scope: Scope<'_>, editor: &mut Editor<'_, '_>, users: &[Op], inverted: Value) {
    editor.body.kill_records(inverted);
    for &user in users {
        match editor.body.opcode(user) {
            Opcode::CondBr => scope.swap_successors(editor.body, user),
            Opcode::Select => swap_arms(scope, editor, user),
            _ => editor.body.replace(user, inverted),
        }
    }
}

/// `br (icmp ne x, y), a, b` --> `br (icmp eq x, y), b, a`, and a comparison with a `not` among its
/// users.
pub(super) fn invert_comparison_and_users(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let (condition, predicate) = (facts.body.result(op), facts.body.predicate(op)?);
    let users = invertible_users(&facts, condition)?;
    let only_branches = users.iter().all(|&user| facts.body.opcode(user) == Opcode::CondBr);
    if is_canonical(predicate, only_branches) && !users.iter().any(|&user| is_not(&facts, user)) {
        return None;
    }
    editor.body.set_predicate(op, predicate.inverted());
    invert_users(scope, editor, &users, condition);
    Some(Change::Updated)
}

/// `br (and (not c), (icmp eq x, y)), a, b` --> `br (or c, (icmp ne x, y)), b, a`.
pub(super) fn invert_junction_and_users(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let (body, result) = (facts.body, facts.body.result(op));
    let (mut halves, conjunction) = facts.any_junction(result)?;
    let side = halves.iter().position(|&half| facts.negated(half).is_some())?;
    halves[side] = facts.negated(halves[side])?;
    let other = halves[1 - side];
    let comparison = facts.definition(other).filter(|_| body.has_one_use(other))?;
    let (predicate, users) = (body.predicate(comparison)?, invertible_users(&facts, result)?);
    editor.body.set_predicate(comparison, predicate.inverted());
    editor.body.kill_records(other);
    let [first, second] = halves;
    if editor.body.opcode(op) == Opcode::Select {
        let settled = scope.context.splat(editor.body.ty(result), conjunction.into());
        let arms = if conjunction { [settled, second] } else { [second, settled] };
        editor.body.set_operands(op, &[first, arms[0], arms[1]]);
        scope.swap_branch_weights(editor.body, op);
    } else {
        editor.body.set_opcode(op, if conjunction { Opcode::Or } else { Opcode::And });
        editor.body.set_flags(op, Flags::empty());
        editor.body.set_operands(op, &halves);
    }
    invert_users(scope, editor, &users, result);
    Some(Change::Updated)
}
