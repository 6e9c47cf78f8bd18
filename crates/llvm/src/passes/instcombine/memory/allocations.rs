//! Stack slots and allocations whose memory is not needed.

use foldwright_ir::{Body, Detail, Op, Opcode, Type, Use, Value};
use foldwright_num::IntPredicate;
use foldwright_rewrite::{Change, Editor};

use super::loads::MOST_SCANNED;
use crate::Scope;
use crate::analysis::Family;
use crate::module::AttributeKind;

/// What one use does with the address of an object.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Derives,
    /// A lifetime marker, or the call that frees it.
    Bounds,
    Writes,
    Reads,
    /// Passes it to a call that may only read through it.
    Lends,
    /// Compares it with null.
    Tests,
}

fn role_of(
    scope: Scope<'_>,
    body: &Body,
    Use { user, index }: Use,
    family: Option<Family<'_>>,
) -> Option<Role> {
    let is_plain =
        || !scope.is_volatile(body, user) && body.access(user).is_none_or(|it| it.is_unordered());
    Some(match (body.opcode(user), index) {
        (Opcode::Gep | Opcode::Bitcast | Opcode::AddrSpaceCast, _)
            if body.result_type(user).is_pointer() =>
        {
            Role::Derives
        }
        (Opcode::LifetimeStart | Opcode::LifetimeEnd, _) => Role::Bounds,
        (Opcode::Store, 1) | (Opcode::MemSet | Opcode::MemCpy | Opcode::MemMove, 0)
            if is_plain() =>
        {
            Role::Writes
        }
        (Opcode::Load, _) | (Opcode::MemCpy | Opcode::MemMove, 1) if is_plain() => Role::Reads,
        (Opcode::ICmp, 0) => {
            let (pointer, other) = (body.operand(user, 0), body.operand(user, 1));
            let is_null_test =
                scope.context.is_zero(other) && body.int_predicate(user)?.is_equality();
            let is_start = body.defining_op(pointer).is_some_and(|it| body.call_site(it).is_some());
            (is_null_test && is_start && !scope.is_null_valid(body.ty(other).address_space()?))
                .then_some(Role::Tests)?
        }
        (Opcode::Call, _)
            if family.is_some_and(|it| {
                scope.deallocation(body, user) == Some((it, body.operand(user, index)))
            }) =>
        {
            Role::Bounds
        }
        (Opcode::Call | Opcode::Invoke, _) => (scope.is_borrowed_argument(body, user, index)
            && !scope.may_write_argument(body, user, index))
        .then_some(Role::Lends)?,
        _ => return None,
    })
}

/// Every use of an object's address, each after the one that derives its operand, if `accept`
/// takes them all.
fn uses_of(
    scope: Scope<'_>,
    body: &Body,
    object: Value,
    family: Option<Family<'_>>,
    mut accept: impl FnMut(Op, Role) -> bool,
) -> Option<Vec<(Op, Role)>> {
    let mut found: Vec<(Op, Role)> = Vec::new();
    let (mut pointer, mut searched) = (object, 0);
    loop {
        for each in body.uses(pointer) {
            let role =
                role_of(scope, body, each, family).filter(|&role| accept(each.user, role))?;
            found.push((each.user, role));
        }
        let Some(next) = found[searched..].iter().position(|it| it.1 == Role::Derives) else {
            return Some(found);
        };
        pointer = body.result(found[searched + next].0);
        searched += next + 1;
    }
}

/// An object that is never read, or never written, goes with all that is done to it.
pub(super) fn erase_unread_object(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let body = &mut *editor.body;
    let (family, is_zeroed) = match body.opcode(op) {
        Opcode::Alloca => (None, false),
        _ => scope.allocation(body, op).map(|(family, is_zeroed)| (Some(family), is_zeroed))?,
    };
    let (object, mut accesses) = (body.result(op), None);
    let uses = uses_of(scope, body, object, family, |user, role| match role {
        Role::Reads if is_zeroed && body.opcode(user) != Opcode::Load => false,
        Role::Reads | Role::Writes => *accesses.get_or_insert(role) == role,
        _ => role != Role::Lends,
    })?;
    let declarations = scope.take_declarations(body, object);
    for &(user, role) in uses.iter().rev() {
        if let Some(result) = body.first_result(user).filter(|_| role != Role::Derives) {
            let value = match role {
                Role::Tests => Value::from(body.int_predicate(user) == Some(IntPredicate::Ne)),
                _ if is_zeroed => scope.context.zero(body.ty(result)),
                _ => scope.context.undef(body.ty(result)),
            };
            body.replace_all_uses(result, value);
        } else if body.opcode(user) == Opcode::Store && body.operand(user, 1) == object {
            for declaration in &declarations {
                body.add_record(user, scope.value_record(body, declaration, body.operand(user, 0)));
            }
        }
        body.erase(user);
    }
    Some(editor.erase(op))
}

/// `alloca T, i64 4 --> alloca [4 x T]`, and a varying count gets the index width
pub(super) fn count_in_slot_type(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let count = editor.body.operand(op, 0);
    let Detail::Alloca { allocated, alignment, inalloca, swifterror } = editor.body.detail(op)
    else {
        return None;
    };
    let known = scope.context.as_int(count).and_then(|it| it.to_u64());
    let count = match known {
        Some(1) if editor.body.ty(count) == Type::I32 => return None,
        Some(1) => scope.context.int_of(Type::I32, 1),
        Some(length) if scope.module.alloc_size(allocated).is_some() => {
            let allocated = scope.context.array_type(allocated, length);
            editor
                .body
                .set_detail(op, Detail::Alloca { allocated, alignment, inalloca, swifterror });
            scope.context.int_of(Type::I32, 1)
        }
        _ => editor.resize(count, scope.module.index_type(editor.body.result_type(op)), false),
    };
    editor.body.set_operand(op, 0, count);
    Some(Change::Updated)
}

/// Whether the memory at `pointer` stays as it is while the function runs.
pub(super) fn is_read_only(scope: Scope<'_>, body: &Body, pointer: Value) -> bool {
    let object = scope.underlying_object(body, pointer);
    let is_constant = scope
        .module
        .global_at(object)
        .and_then(|it| it.as_variable())
        .is_some_and(|it| it.is_constant);
    is_constant
        || scope
            .parameter_attributes(body, object)
            .is_some_and(|it| it.has(AttributeKind::NoAlias) && it.has(AttributeKind::ReadOnly))
}

/// `p = alloca; memcpy(p, @c); use(p) --> use(@c)`, if nothing else writes the slot
pub(super) fn use_copied_constant(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let body = &mut *editor.body;
    let (slot, mut copy) = (body.result(op), None);
    let uses = uses_of(scope, body, slot, None, |user, role| match role {
        Role::Writes => {
            matches!(body.opcode(user), Opcode::MemCpy | Opcode::MemMove)
                && copy.replace(user).is_none()
        }
        _ => true,
    })?;
    let [target, source] = body.leading_operands(copy?);
    let is_stand_in = target == slot
        && body.defining_op(source).is_none()
        && body.ty(source) == body.ty(slot)
        && !matches!(body.detail(op), Detail::Alloca { inalloca: true, .. })
        && is_read_only(scope, body, source)
        && scope.is_dereferenceable(
            body,
            source,
            scope.alloca_size(body, op)?,
            scope.stated_alignment(body, slot),
        );
    is_stand_in.then(|| {
        uses.iter()
            .filter(|it| matches!(it.1, Role::Bounds | Role::Writes))
            .for_each(|it| body.erase(it.0));
        body.replace(op, source);
        Change::Updated
    })
}

/// `lifetime.start(p); lifetime.end(p) -->`
pub(super) fn erase_empty_lifetime(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    end: Op,
) -> Option<Change> {
    use AttributeKind::{SanitizeAddress, SanitizeHwAddress, SanitizeMemTag, SanitizeMemory};
    let body = &*editor.body;
    let is_marker =
        |&op: &Op| matches!(body.opcode(op), Opcode::LifetimeStart | Opcode::LifetimeEnd);
    let start = (body.ops_before(end).take(MOST_SCANNED).take_while(is_marker))
        .find(|&op| body.operand(op, 0) == body.operand(end, 0))?;
    // A sanitizer learns from even an empty lifetime that the slot is dead outside it.
    let is_watched = [SanitizeAddress, SanitizeHwAddress, SanitizeMemTag, SanitizeMemory]
        .iter()
        .any(|&it| scope.function_has(it));
    (body.opcode(start) == Opcode::LifetimeStart && !is_watched).then(|| {
        editor.erase(start);
        editor.erase(end)
    })
}
