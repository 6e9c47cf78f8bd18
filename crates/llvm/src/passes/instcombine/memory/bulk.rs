//! `memcpy`, `memmove` and `memset`.

use foldwright_ir::{Access, Body, Op, Opcode, Type, Use};
use foldwright_rewrite::{Change, Editor};

use super::allocations::is_read_only;
use super::builder;
use super::calls::annotate_accessed;
use crate::Scope;

/// The places of the one or two addresses.
fn addresses(body: &Body, user: Op) -> impl Iterator<Item = Use> + use<> {
    let count = if body.opcode(user) == Opcode::MemSet { 1 } else { 2 };
    (0..count).map(move |index| Use { user, index })
}

fn length_of(scope: Scope<'_>, body: &Body, op: Op) -> Option<u64> {
    scope.context.as_int(body.operand(op, 2))?.to_u64()
}

/// `memcpy(p, q, 0) -->`, `memcpy(p, p, n) -->` and `memset(p, poison, n) -->`
pub(super) fn erase_needless_bulk(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let body = &*editor.body;
    let [target, source] = body.leading_operands(op);
    let changes_nothing =
        target == source || body.opcode(op) == Opcode::MemSet && scope.context.is_poison(source);
    (length_of(scope, body, op) == Some(0) || changes_nothing && !scope.is_volatile(body, op))
        .then(|| editor.erase(op))
}

/// `memcpy(align 1 @g, q, n) --> memcpy(align 8 @g, q, n)`
pub(super) fn raise_bulk_alignment(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let body = &mut *editor.body;
    for place in addresses(body, op) {
        let known = scope.known_alignment(body, body.operand(place.user, place.index));
        if scope.stated_argument_alignment(body, place) < Some(known) {
            scope.set_argument_alignment(body, place, known);
        }
    }
    Some(Change::Updated)
}

/// `memcpy(p, q, 8) --> store(load i64, q), p`, and `memset(p, 1, 2) --> store i16 257, p`
pub(super) fn bulk_as_one_access(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let body = &*editor.body;
    let bytes = length_of(scope, body, op).filter(|&it| it.is_power_of_two() && it <= 8)?;
    let (ty, [target, source]) = (Type::int(bytes as u32 * 8), body.leading_operands(op));
    let [to, from] = [0, 1].map(|index| Access {
        volatile: scope.is_volatile(body, op),
        ..Access::plain(scope.argument_alignment(body, Use { user: op, index }))
    });
    let value = if body.opcode(op) == Opcode::MemSet {
        let byte = scope.context.as_int(source)?.low_u64() as u8;
        scope.constant_of_bytes(&[byte; 8][..bytes as usize], ty)?
    } else {
        let load = builder(scope, editor).load(ty, source, from);
        scope.annotate_share(editor.body, op, load, 0, bytes);
        editor.body.result(load)
    };
    let store = builder(scope, editor).store(value, target, to);
    scope.annotate_share(editor.body, op, store, 0, bytes);
    Some(editor.erase(op))
}

/// `memmove(p, @c, n) --> memcpy(p, @c, n)`
pub(super) fn move_from_constant(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let body = &mut *editor.body;
    (body.opcode(op) == Opcode::MemMove && is_read_only(scope, body, body.operand(op, 1)))
        .then_some(())?;
    let callee = scope.module.declare_intrinsic("llvm.memcpy", body.call_site(op)?.signature);
    body.set_opcode(op, Opcode::MemCpy);
    body.set_operand(op, 4, callee);
    Some(Change::Updated)
}

/// `memcpy(p, q, 24) --> memcpy(dereferenceable(24) p, dereferenceable(24) q, 24)`
pub(super) fn annotate_bulk(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let body = &mut *editor.body;
    let bytes = length_of(scope, body, op).filter(|_| !scope.is_volatile(body, op))?;
    addresses(body, op).for_each(|place| annotate_accessed(scope, body, place, bytes));
    Some(Change::Updated)
}
