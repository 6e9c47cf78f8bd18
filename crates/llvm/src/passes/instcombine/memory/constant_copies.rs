//! Stack slots that only hold a copy of memory that never changes.

use foldwright_ir::{Body, Detail, Flags, Op, Opcode, Value};
use foldwright_rewrite::{Change, Editor};
use rustc_hash::FxHashSet;

use super::object_uses::{Role, uses_of};
use crate::Scope;
use crate::module::AttributeKind;

/// Whether `pointer` points into a constant, whose contents need not be known.
pub(super) fn is_constant_memory(scope: Scope<'_>, body: &Body, pointer: Value) -> bool {
    let global = scope.module.global_at(scope.underlying_object(body, pointer));
    global.and_then(|it| it.as_variable()).is_some_and(|it| it.is_constant)
}

/// Whether the memory at `pointer` stays as it is while the function runs.
pub(super) fn is_read_only(scope: Scope<'_>, body: &Body, pointer: Value) -> bool {
    is_constant_memory(scope, body, pointer)
        || scope
            .parameter_attributes(body, scope.underlying_object(body, pointer))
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
        Role::Bounds => body.opcode(user) != Opcode::Call,
        _ => !matches!(role, Role::Entrusts | Role::Tests | Role::Mentions),
    })?;
    let uncast = |it| scope.cast_source(body, it, Opcode::AddrSpaceCast).unwrap_or(it);
    let [target, source] = body.leading_operands(copy?).map(uncast);
    let (size, alignment) = (scope.alloca_size(body, op)?, scope.stated_alignment(body, slot));
    let is_stand_in = target == slot
        && body.defining_op(source).is_none()
        && !matches!(body.detail(op), Detail::Alloca { inalloca: true, .. })
        && is_read_only(scope, body, source)
        && scope.is_dereferenceable(body, source, size, alignment);
    let (ty, is_foreign) = (body.ty(source), body.ty(source) != body.ty(slot));
    (is_stand_in && (!is_foreign || can_change_space(scope, body, slot, &uses))).then_some(())?;
    for (user, role) in uses {
        match role {
            Role::Bounds | Role::Writes => body.erase(user),
            Role::Derives | Role::Merges if is_foreign => body.set_type(body.result(user), ty),
            _ => {}
        }
    }
    body.replace(op, source);
    Some(Change::Updated)
}

/// Whether the uses of a slot stay right if all addresses within it move to another address space.
fn can_change_space(scope: Scope<'_>, body: &Body, slot: Value, uses: &[(Op, Role)]) -> bool {
    let derived = uses.iter().filter(|it| matches!(it.1, Role::Derives | Role::Merges));
    let inside: FxHashSet<Value> = derived.map(|it| body.result(it.0)).chain([slot]).collect();
    let is_inside = |it: &Value| inside.contains(it);
    uses.iter().all(|&(user, role)| match body.opcode(user) {
        Opcode::Phi => body.operands(user).iter().all(is_inside),
        Opcode::Select => body.operands(user)[1..].iter().all(is_inside),
        // Offsets may come to wrap at another width.
        Opcode::Gep => {
            let gep = scope.as_gep(body, body.result(user));
            body.flags(user).contains(Flags::INBOUNDS)
                || gep.is_some_and(|it| scope.gep_direct_offset(body, it).is_some())
        }
        opcode => opcode == Opcode::Load || matches!(role, Role::Bounds | Role::Writes),
    })
}
