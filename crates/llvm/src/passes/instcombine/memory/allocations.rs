//! Stack slots and allocations whose memory is not needed.

use foldwright_ir::{Body, CallSite, Detail, NewOp, Op, Opcode, Type, Use, Value};
use foldwright_num::IntPredicate;
use foldwright_rewrite::{Change, Editor};

use super::arguments::MOST_ARGUMENTS;
use super::builder;
use super::loads::MOST_SCANNED;
use crate::Scope;
use crate::analysis::{Family, Filling};
use crate::module::{AttributeKind, MemoryEffects};

/// What one use does with the address of an object.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Derives,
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
        && is_written(index)
        && (0..arguments.len())
            .all(|other| arguments[other] == arguments[index] || !is_written(other))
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

/// The comparisons among `uses` of which only one side is in the object.
fn tests_with_others(uses: &[(Op, Role)]) -> Vec<Op> {
    let mut tests: Vec<Op> = uses.iter().filter(|it| it.1 == Role::Tests).map(|it| it.0).collect();
    tests.sort_unstable_by_key(|test| test.as_u32());
    tests
        .chunk_by(|one, other| one == other)
        .filter(|sides| sides.len() == 1)
        .map(|sides| sides[0])
        .collect()
}

fn settle_as_unequal(body: &mut Body, test: Op) {
    body.replace(test, Value::from(body.int_predicate(test) == Some(IntPredicate::Ne)));
}

/// `p = alloca; p == q --> false`, for every such test at once. Where nothing else can learn the
/// address, the slot may be taken to lie where no other pointer points.
pub(super) fn compare_private_slot(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    alloca: Op,
) -> Option<Change> {
    let uses = uses_of(scope, editor.body, editor.body.result(alloca), None, |user, role| {
        // A call that could keep the address is harmless only if nothing reads what it writes.
        role != Role::Writes || editor.body.opcode(user) != Opcode::Call
    })?;
    tests_with_others(&uses).into_iter().for_each(|test| settle_as_unequal(editor.body, test));
    Some(Change::Updated)
}

/// An object that is never read, or never written, goes with all that is done to it.
pub(super) fn erase_unread_object(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let body = &mut *editor.body;
    let (family, filling) = match body.opcode(op) {
        Opcode::Alloca => (None, Filling::Uninitialized),
        _ => scope.allocation(body, op).map(|(family, filling)| (Some(family), filling))?,
    };
    let (object, mut accesses) = (body.result(op), None);
    let uses = uses_of(scope, body, object, family, |user, role| match role {
        Role::Reads if filling == Filling::Unknown => false,
        Role::Reads if filling == Filling::Zeros && body.opcode(user) != Opcode::Load => false,
        Role::Reads | Role::Writes => *accesses.get_or_insert(role) == role,
        _ => role != Role::Lends && role != Role::Entrusts,
    })?;
    let tests = tests_with_others(&uses);
    let may_be_refused = || {
        scope.argument_with(body, op, AttributeKind::AllocAlign).is_some()
            && scope.allocation_alignment(body, op).is_none()
    };
    if tests.len() != uses.iter().filter(|it| it.1 == Role::Tests).count()
        || !tests.is_empty() && may_be_refused()
    {
        return None;
    }
    tests.into_iter().for_each(|test| settle_as_unequal(body, test));
    let declarations = scope.take_declarations(body, object);
    for &(user, role) in uses.iter().rev() {
        if !body.is_placed(user) {
            continue;
        } else if let Some(result) = body.first_result(user).filter(|_| role != Role::Derives) {
            let value = match (role, filling) {
                (Role::Reads, Filling::Zeros) => scope.context.zero(body.ty(result)),
                (Role::Reads, _) => scope.context.undef(body.ty(result)),
                _ => scope.context.poison(body.ty(result)),
            };
            body.replace_all_uses(result, value);
        } else if body.opcode(user) == Opcode::Store && body.operand(user, 1) == object {
            for declaration in &declarations {
                body.add_record(user, scope.value_record(body, declaration, body.operand(user, 0)));
            }
        }
        body.erase(user);
    }
    if body.opcode(op) == Opcode::Invoke {
        invoke_nothing(scope, editor, op);
    }
    Some(editor.erase(op))
}

/// Builds an `invoke` that only keeps the edges of `old`.
fn invoke_nothing(scope: Scope<'_>, editor: &mut Editor<'_, '_>, old: Op) {
    let signature = scope.context.function_type(Type::VOID, &[]);
    let (callee, targets) = (
        [scope.module.declare_intrinsic("llvm.donothing", signature)],
        editor.body.op_blocks(old).to_vec(),
    );
    let new = NewOp::new(Opcode::Invoke, &callee).detail(Detail::Call(CallSite::plain(signature)));
    builder(scope, editor).op(new.blocks(&targets), Type::VOID);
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
        _ => role != Role::Entrusts && role != Role::Tests,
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
