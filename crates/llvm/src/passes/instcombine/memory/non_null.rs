//! Pointers that cannot be null, because of how they are used.

use foldwright_ir::{Body, Flags, Op, Opcode, Use, Value};
use foldwright_num::IntPredicate;
use foldwright_rewrite::{Change, Editor, Facts};

use super::arguments::MOST_ARGUMENTS;
use super::intrinsics::behind_group_barrier;
use super::loads::points_nowhere;
use crate::Scope;
use crate::module::{Attribute, AttributeKind, Slot};

/// The uses of a pointer are searched only if there are at most so many.
const MOST_USES: usize = 20;
/// How many steps of an address are looked through.
const MOST_STEPS: usize = 4;

/// Whether a pointer is not null, by the facts or by a use that has been passed.
pub(super) fn is_non_null_here(scope: Scope<'_>, facts: &Facts<'_>, pointer: Value) -> bool {
    let body = facts.body;
    let is_passed = |user| {
        facts.surroundings.dominators.is_some_and(|tree| tree.op_dominates(body, user, facts.at))
    };
    let was_used = |pointer| {
        body.use_count(pointer) <= MOST_USES
            && body
                .uses(pointer)
                .any(|it| is_passed(it.user) && is_undefined_on_null(scope, body, it))
    };
    let base_within_object = |&pointer: &Value| {
        let gep = scope.as_gep(body, pointer).filter(|gep| gep.flags.contains(Flags::INBOUNDS));
        let base = gep.map(|it| it.base).or_else(|| behind_group_barrier(scope, body, pointer))?;
        (!scope.is_null_valid(body.ty(pointer).address_space()?)).then_some(base)
    };
    let mut bases = std::iter::successors(Some(pointer), base_within_object).take(MOST_STEPS);
    bases.any(|pointer| facts.is_non_zero(pointer) || was_used(pointer))
}

fn is_undefined_on_null(scope: Scope<'_>, body: &Body, Use { user, index }: Use) -> bool {
    let space = body.ty(body.operand(user, index)).address_space();
    let needs_object = space.is_some_and(|space| !scope.is_null_valid(space));
    match (body.opcode(user), index) {
        (Opcode::Load, _) | (Opcode::Store, 1) => needs_object && !scope.is_volatile(body, user),
        _ if body.call_site(user).is_none() => false,
        (Opcode::Assume, _) => scope.module.bundles(body, user).take(MOST_USES).any(|bundle| {
            let is_positive = |&bytes| scope.context.as_int(bytes).is_some_and(|it| !it.is_zero());
            bundle.first_operand == index
                && match scope.context.text(bundle.tag) {
                    b"nonnull" => true,
                    b"dereferenceable" => {
                        needs_object && bundle.operands.get(1).is_some_and(is_positive)
                    }
                    _ => false,
                }
        }),
        _ => {
            let stated =
                |kind| scope.module.call_attribute(body, user, Slot::Parameter(index), kind);
            stated(AttributeKind::NonNull).is_some() && stated(AttributeKind::NoUndef).is_some()
                || needs_object
                    && matches!(
                        stated(AttributeKind::Dereferenceable),
                        Some(Attribute::Number(_, 1..))
                    )
        }
    }
}

/// `load p; p == null --> false`
pub(super) fn null_test_after_use(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (body, [pointer, null]) = (&*editor.body, editor.body.leading_operands(op));
    let predicate = body.int_predicate(op).filter(|it| it.is_equality())?;
    (body.ty(pointer).is_pointer()
        && scope.context.is_zero(null)
        && is_non_null_here(scope, &editor.facts(), pointer))
    .then(|| Change::Replace((predicate == IntPredicate::Ne).into()))
}

/// `load(gep(select(c, p, null), x)) --> load(gep(p, x))`, and the like for a store, and for an
/// argument or a result that is `nonnull`
pub(super) fn choose_non_null(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    user: Op,
) -> Option<Change> {
    let body = &*editor.body;
    let is_access = body.access(user).is_some();
    let forbids_null = |&index: &usize| match body.opcode(user) {
        Opcode::Load | Opcode::Store => is_undefined_on_null(scope, body, Use { user, index }),
        Opcode::Ret => scope.attributes(Slot::Result).has(AttributeKind::NonNull),
        _ => scope.module.call_has(body, user, Slot::Parameter(index), AttributeKind::NonNull),
    };
    let (place, pointer) =
        (0..body.operands(user).len().min(MOST_ARGUMENTS)).find_map(|index| {
            other_than_null(scope, body, Use { user, index }, is_access)
                .filter(|_| forbids_null(&index))
        })?;
    editor.body.set_operand(place.user, place.index, pointer);
    Some(Change::Updated)
}

/// The use of a select with a null arm on which a pointer is based, and the other arm. Any step
/// from null is useless to an access; otherwise only one that is `inbounds` is.
fn other_than_null(
    scope: Scope<'_>,
    body: &Body,
    mut place: Use,
    is_access: bool,
) -> Option<(Use, Value)> {
    for _ in 0..MOST_STEPS {
        let pointer = body.operand(place.user, place.index);
        let (space, op) = (body.ty(pointer).address_space()?, body.defining_op(pointer)?);
        match (body.opcode(op), body.operands(op)) {
            (Opcode::Select, &[_, yes, no]) => {
                let is_useless = |arm| {
                    scope.context.is_zero(arm) || is_access && points_nowhere(scope, body, arm)
                };
                return [(yes, no), (no, yes)]
                    .into_iter()
                    .find(|it| is_useless(it.0))
                    .map(|it| (place, it.1));
            }
            (Opcode::Gep, _)
                if body.has_one_use(pointer)
                    && !scope.is_null_valid(space)
                    && (is_access || body.flags(op).contains(Flags::INBOUNDS)) =>
            {
                place = Use { user: op, index: 0 };
            }
            _ => return None,
        }
    }
    None
}
