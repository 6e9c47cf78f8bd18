//! Stack slots and allocations whose memory is not needed.

use foldwright_ir::{Body, CallSite, Detail, NewOp, Op, Opcode, Type, Use, Value};
use foldwright_num::IntPredicate;
use foldwright_rewrite::{Change, Editor};

use super::builder;
use super::loads::MOST_SCANNED;
use super::object_uses::{Role, uses_of};
use crate::Scope;
use crate::analysis::Filling;
use crate::edit::Builder;
use crate::module::AttributeKind;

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
        match role {
            Role::Merges | Role::Mentions => false,
            _ => role != Role::Writes || editor.body.opcode(user) != Opcode::Call,
        }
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
        // The target of a copy may hold poison, which `undef` would have overwritten.
        Role::Reads if filling == Filling::Uninitialized && body.opcode(user) != Opcode::Load => {
            false
        }
        // A fill may become a call, which `memcpy.inline` forbids.
        Role::Reads
            if filling == Filling::Zeros
                && scope.module.calls_intrinsic(body, user, "llvm.memcpy.inline") =>
        {
            false
        }
        Role::Reads | Role::Writes => *accesses.get_or_insert(role) == role,
        _ => !matches!(role, Role::Lends | Role::Entrusts | Role::Merges),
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
    forget_assumptions(scope, body, object, &uses);
    let declarations = scope.take_declarations(body, object);
    for &(user, role) in uses.iter().rev() {
        if !body.is_placed(user) || role == Role::Mentions {
            continue;
        } else if role == Role::Reads
            && filling == Filling::Zeros
            && body.opcode(user) != Opcode::Load
        {
            fill_with_zeros(scope, body, user);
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

/// Takes from assumptions all that they say of an object.
fn forget_assumptions(scope: Scope<'_>, body: &mut Body, object: Value, uses: &[(Op, Role)]) {
    let derived = uses.iter().filter(|it| it.1 == Role::Derives).map(|it| body.result(it.0));
    let all = derived.chain([object]).flat_map(|address| body.uses(address));
    let places: Vec<Use> = all.filter(|it| body.opcode(it.user) == Opcode::Assume).collect();
    places.into_iter().for_each(|place| scope.ignore_bundle_operand(body, place));
}

/// Builds the fill that does the work of a copy of zeros.
fn fill_with_zeros(scope: Scope<'_>, body: &mut Body, copy: Op) {
    let [target, _, length] = body.leading_operands(copy);
    let arguments = [target, scope.context.zero(Type::I8), length, Value::FALSE];
    let fill = Builder::before(scope, body, copy).intrinsic(Opcode::MemSet, &arguments, Type::VOID);
    let alignment = scope.argument_alignment(body, Use { user: copy, index: 0 });
    scope.set_argument_alignment(body, Use { user: fill, index: 0 }, alignment);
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
