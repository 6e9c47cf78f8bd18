//! Inverts a condition where its users can make up for that at no cost.

use foldwright_ir::{Flags, Op, Opcode, Predicate, Type, Use, Value};
use foldwright_num::{FloatPredicate, IntPredicate};
use foldwright_rewrite::{Change, Editor, Facts};
use smallvec::SmallVec;

use super::logic::{Complement, complemented};
use crate::Scope;
use crate::edit::Builder;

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
        complemented(&facts, facts.body.operand(op, 0)).filter(|_| may_swap_arms(&facts, op))?;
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
    users_to_invert(facts, condition, None)
}

/// The same, leaving out one user.
fn users_to_invert(
    facts: &Facts<'_>,
    condition: Value,
    except: Option<Op>,
) -> Option<SmallVec<[Op; 4]>> {
    let body = facts.body;
    let can_invert = |Use { user, index }| match body.opcode(user) {
        _ if Some(user) == except => true,
        Opcode::CondBr => true,
        Opcode::Select => index == 0 && may_swap_arms(facts, user),
        _ => is_not(facts, user),
    };
    let are_all = body.use_count(condition) <= MOST_USES && body.uses(condition).all(can_invert);
    are_all.then(|| body.users(condition).filter(|&it| Some(it) != except).collect())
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

/// The same, for `br (icmp ne x, y)` where no fold could make more of `x` and `y` for being unequal.
pub(super) fn invert_plain_test_of_branch(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let body = &*editor.body;
    let is_opaque = |&value: &Value| {
        body.ty(value) != Type::I1
            && body
                .defining_op(value)
                .is_none_or(|it| matches!(body.opcode(it), Opcode::Load | Opcode::Call))
    };
    let is_plain = body.int_predicate(op) == Some(IntPredicate::Ne)
        && body.operands(op).iter().all(is_opaque)
        && body.sole_user(body.result(op)).is_some_and(|user| body.opcode(user) == Opcode::CondBr);
    is_plain.then(|| invert_comparison_and_users(scope, editor, op))?
}

/// How a half of a junction is inverted.
enum Half {
    Free(Complement),
    /// A comparison is inverted in place, and these other users make up for it.
    Shared(Op, SmallVec<[Op; 4]>),
}

impl Half {
    fn of(facts: &Facts<'_>, junction: Op, half: Value, other: Value) -> Option<Self> {
        if let Some(complement) = Complement::of(facts, half) {
            return Some(Self::Free(complement));
        }
        let body = facts.body;
        let comparison = body.defining_op(half).filter(|&it| body.predicate(it).is_some())?;
        let users = users_to_invert(facts, half, Some(junction))?;
        // The other half must not be rebuilt from, or be, one of those users.
        let source = facts.negated(other).unwrap_or(other);
        let is_apart = source != half
            && body.defining_op(source).is_none_or(|it| !users.contains(&it))
            && (source != other
                || body.defining_op(other).is_some_and(|it| body.predicate(it).is_some()));
        is_apart.then_some(Self::Shared(comparison, users))
    }

    fn invert(&self, scope: Scope<'_>, editor: &mut Editor<'_, '_>) -> Value {
        match self {
            Self::Free(complement) => {
                complement.build(&mut Builder::before(scope, editor.body, editor.at))
            }
            Self::Shared(comparison, users) => {
                let predicate = editor.body.predicate(*comparison).expect("it is a comparison");
                editor.body.set_predicate(*comparison, predicate.inverted());
                let result = editor.body.result(*comparison);
                invert_users(scope, editor, users, result);
                result
            }
        }
    }
}

/// `br (and (not c), (icmp eq x, y)), a, b` --> `br (or c, (icmp ne x, y)), b, a`, and a junction
/// with a `not` among its users.
pub(super) fn invert_junction_and_users(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let result = facts.body.result(op);
    let ([left, right], conjunction) = facts.any_junction(result)?;
    let users = invertible_users(&facts, result)?;
    let removes_not = [left, right].iter().any(|&half| facts.negated(half).is_some())
        || users.iter().any(|&user| is_not(&facts, user));
    removes_not.then_some(())?;
    let halves = [Half::of(&facts, op, left, right)?, Half::of(&facts, op, right, left)?];
    let [first, second] = halves.map(|half| half.invert(scope, editor));
    if editor.body.opcode(op) == Opcode::Select {
        let settled = scope.context.splat(editor.body.ty(result), conjunction.into());
        let arms = if conjunction { [settled, second] } else { [second, settled] };
        editor.body.set_operands(op, &[first, arms[0], arms[1]]);
        scope.swap_branch_weights(editor.body, op);
    } else {
        editor.body.set_opcode(op, if conjunction { Opcode::Or } else { Opcode::And });
        editor.body.set_flags(op, Flags::empty());
        editor.body.set_operands(op, &[first, second]);
    }
    invert_users(scope, editor, &users, result);
    Some(Change::Updated)
}
