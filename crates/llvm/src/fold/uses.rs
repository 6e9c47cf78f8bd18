//! What the uses of a value show about it, where they are sure to run.

use foldwright_ir::{Body, Op, Opcode, Value};
use foldwright_rewrite::Facts;

use crate::Scope;
use crate::module::{AttributeKind, Slot};

/// The users of a value with more uses are not looked at.
const MOST_USES: usize = 16;
/// How many instructions ahead a user is sought.
const MOST_AHEAD: usize = 16;

/// `icmp eq p, null` --> `false` where `p` has been accessed, or passed as `nonnull noundef`.
pub(super) fn used_pointer_is_not_null(
    scope: Scope<'_>,
    facts: &Facts<'_>,
    op: Op,
) -> Option<Value> {
    let body = facts.body;
    let asked = facts.comparison(body.result(op)).filter(|it| it.predicate.is_equality())?;
    let space =
        body.ty(asked.left).address_space().filter(|_| scope.context.is_zero(asked.right))?;
    let (tree, pointer) = (facts.surroundings.dominators?, asked.left);
    let forbids_null = |user| match scope.accessed(body, user) {
        Some((address, _)) => {
            address == pointer && !scope.is_volatile(body, user) && !scope.is_null_valid(space)
        }
        None => scope.passes_with(
            body,
            user,
            pointer,
            &[AttributeKind::NonNull, AttributeKind::NoUndef],
        ),
    };
    let is_shown = !pointer.is_constant()
        && body.use_count(pointer) <= MOST_USES
        && body.users(pointer).any(|user| forbids_null(user) && tree.op_dominates(body, user, op));
    is_shown.then(|| (!asked.predicate.accepts(std::cmp::Ordering::Equal)).into())
}

impl Scope<'_> {
    /// Whether a user of `value` that passes `test` has run by now, or is sure to run next.
    pub(super) fn has_sure_user(
        &self,
        facts: &Facts<'_>,
        value: Value,
        test: impl Fn(Op) -> bool,
    ) -> bool {
        let body = facts.body;
        if value.is_constant() || body.use_count(value) > MOST_USES {
            return false;
        }
        let has_run = |user| {
            facts.surroundings.dominators.is_some_and(|it| it.op_dominates(body, user, facts.at))
        };
        let will_run = |user| {
            let mut ahead = body.ops_after(facts.at).take(MOST_AHEAD);
            ahead.find(|&it| it == user || !self.falls_through(body, it)) == Some(user)
        };
        body.users(value).any(|user| test(user) && (has_run(user) || will_run(user)))
    }

    /// Whether running `user` is undefined if `value` is `undef` or poison.
    pub(super) fn requires_defined(&self, body: &Body, user: Op, value: Value) -> bool {
        match body.opcode(user) {
            Opcode::Load
            | Opcode::CmpXchg
            | Opcode::AtomicRmw
            | Opcode::CondBr
            | Opcode::Switch => body.operand(user, 0) == value,
            Opcode::Store => body.operand(user, 1) == value,
            _ => self.passes_with(body, user, value, &[AttributeKind::NoUndef]),
        }
    }

    /// Whether `op` is a call that has `value` for an argument with all these attributes.
    fn passes_with(&self, body: &Body, op: Op, value: Value, kinds: &[AttributeKind]) -> bool {
        let has_all = |index| {
            kinds.iter().all(|&kind| self.module.call_has(body, op, Slot::Parameter(index), kind))
        };
        body.call_site(op).is_some()
            && self
                .module
                .arguments(body, op)
                .iter()
                .take(MOST_USES)
                .enumerate()
                .any(|(index, &it)| it == value && has_all(index))
    }
}
