//! What is done with the address of a stack slot or an allocation.

use foldwright_ir::{Body, Op, Opcode, Use, Value};
use rustc_hash::FxHashSet;

use super::arguments::MOST_ARGUMENTS;
use super::intrinsics::behind_group_barrier;
use crate::Scope;
use crate::analysis::{Family, Library};
use crate::module::MemoryEffects;

/// What one use does with the address of an object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Derives,
    /// A phi or a select, which may give another address instead.
    Merges,
    /// An assumption says something of it in a bundle.
    Mentions,
    /// A marker of its lifetime or of its being invariant, or the call that frees it.
    Bounds,
    /// Has no effect but to write the object.
    Writes,
    Reads,
    /// Passes it to a call that may only read through it.
    Lends,
    /// Passes it to a call that may do anything with the memory, but keeps no copy of the address.
    Entrusts,
    /// Compares it for equality.
    Tests,
}

fn role_of(scope: Scope<'_>, body: &Body, place: Use, family: Option<Family<'_>>) -> Option<Role> {
    let Use { user, index } = place;
    // With no other thread to see the object, an atomic access orders nothing.
    let is_plain = || !scope.is_volatile(body, user);
    Some(match (body.opcode(user), index) {
        (Opcode::Gep | Opcode::Bitcast | Opcode::AddrSpaceCast, _)
            if body.result_type(user).is_pointer() =>
        {
            Role::Derives
        }
        (Opcode::Phi | Opcode::Select, _) => Role::Merges,
        (Opcode::Assume, _) => Role::Mentions,
        (Opcode::LifetimeStart | Opcode::LifetimeEnd, _) => Role::Bounds,
        (Opcode::Store, 1) | (Opcode::MemSet | Opcode::MemCpy | Opcode::MemMove, 0)
            if is_plain() =>
        {
            Role::Writes
        }
        (Opcode::Load, _) | (Opcode::MemCpy | Opcode::MemMove, 1) if is_plain() => Role::Reads,
        (Opcode::ICmp, _) if body.int_predicate(user)?.is_equality() => {
            let is_null = body.operands(user).iter().any(|&it| scope.context.is_zero(it));
            let space = body.ty(body.operand(user, 0)).address_space()?;
            (!is_null || !scope.is_null_valid(space)).then_some(Role::Tests)?
        }
        (Opcode::Call | Opcode::Invoke, _) => role_in_call(scope, body, place, family)?,
        _ => return None,
    })
}

fn role_in_call(
    scope: Scope<'_>,
    body: &Body,
    Use { user, index }: Use,
    family: Option<Family<'_>>,
) -> Option<Role> {
    let calls = |name| scope.module.calls_intrinsic(body, user, name);
    let frees =
        |family| scope.deallocation(body, user) == Some((family, body.operand(user, index)));
    if body.opcode(user) == Opcode::Call {
        if family.is_some_and(frees) || calls("llvm.invariant.start") || calls("llvm.invariant.end")
        {
            return Some(Role::Bounds);
        }
        let is_resized = family == Some(Family::MALLOC)
            && scope.library_call(body, user) == Some(Library::Realloc);
        if is_resized
            || body
                .first_result(user)
                .is_some_and(|it| behind_group_barrier(scope, body, it).is_some())
        {
            return Some(Role::Derives);
        } else if only_writes_argument(scope, body, user, index) {
            return Some(Role::Writes);
        }
    }
    let role =
        if scope.may_write_argument(body, user, index) { Role::Entrusts } else { Role::Lends };
    scope.is_borrowed_argument(body, user, index).then_some(role)
}

/// Whether all that a call does is to write through its argument `index`.
fn only_writes_argument(scope: Scope<'_>, body: &Body, call: Op, index: usize) -> bool {
    let arguments = scope.module.arguments(body, call);
    let is_written = |other: usize| {
        scope.context.scalar(body.ty(arguments[other])).is_pointer()
            && scope.may_write_argument(body, call, other)
    };
    body.is_unused(call)
        && MemoryEffects::ARGUMENT.contains(scope.memory_effects(body, call) & MemoryEffects::WRITE)
        && scope.falls_through(body, call)
        && !scope.module.callee(body, call).is_some_and(|callee| callee.is_intrinsic())
        && (index + 1..=MOST_ARGUMENTS).contains(&arguments.len())
        && (0..arguments.len())
            .all(|other| arguments[other] == arguments[index] || !is_written(other))
}

/// Every use of an object's address, each after the one that derives its operand, if `accept`
/// takes them all.
pub(super) fn uses_of(
    scope: Scope<'_>,
    body: &Body,
    object: Value,
    family: Option<Family<'_>>,
    mut accept: impl FnMut(Op, Role) -> bool,
) -> Option<Vec<(Op, Role)>> {
    let mut found: Vec<(Op, Role)> = Vec::new();
    let (mut pointer, mut searched) = (object, 0);
    let mut merges: FxHashSet<Op> = FxHashSet::default();
    loop {
        for each in body.uses(pointer) {
            let role =
                role_of(scope, body, each, family).filter(|&role| accept(each.user, role))?;
            if role != Role::Merges || merges.insert(each.user) {
                found.push((each.user, role));
            }
        }
        let Some(next) =
            found[searched..].iter().position(|it| matches!(it.1, Role::Derives | Role::Merges))
        else {
            return Some(found);
        };
        pointer = body.result(found[searched + next].0);
        searched += next + 1;
    }
}
