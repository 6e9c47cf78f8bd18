//! `memcpy`, `memmove` and `memset`, also in their atomic forms.

use foldwright_ir::{Access, Body, Op, Opcode, Ordering, Type, Use, Value};
use foldwright_num::IntPredicate;
use foldwright_rewrite::{Change, Editor};

use super::arguments::{least_length, note_accessed};
use super::builder;
use super::constant_copies::{is_constant_memory, is_read_only};
use crate::Scope;

/// The intrinsics that copy or fill by atomic elements, and their plain forms.
const ATOMIC_FORMS: [(&str, Opcode); 3] = [
    ("llvm.memcpy.element.unordered.atomic", Opcode::MemCpy),
    ("llvm.memmove.element.unordered.atomic", Opcode::MemMove),
    ("llvm.memset.element.unordered.atomic", Opcode::MemSet),
];

/// A copy or a fill.
struct Bulk {
    op: Op,
    opcode: Opcode,
    target: Value,
    /// The address to copy from, or the byte to fill with.
    source: Value,
    length: Value,
    is_atomic: bool,
    is_volatile: bool,
}

impl Bulk {
    #[inline]
    fn of(scope: Scope<'_>, body: &Body, op: Op) -> Option<Self> {
        let &[target, source, length, _, _] = body.operands(op) else { return None };
        let is_atomic = body.opcode(op) == Opcode::Call;
        let opcode = match is_atomic {
            true => ATOMIC_FORMS.iter().find(|it| scope.module.calls_intrinsic(body, op, it.0))?.1,
            false => body.opcode(op),
        };
        let is_volatile = scope.is_volatile(body, op);
        Some(Self { op, opcode, target, source, length, is_atomic, is_volatile })
    }

    /// The places of the one or two addresses.
    fn addresses(&self) -> impl Iterator<Item = Use> + use<> {
        let (user, count) = (self.op, if self.opcode == Opcode::MemSet { 1 } else { 2 });
        (0..count).map(move |index| Use { user, index })
    }

    fn bytes(&self, scope: Scope<'_>) -> Option<u64> {
        scope.context.as_int(self.length)?.to_u64()
    }
}

/// `memcpy(p, q, 0) -->`, `memcpy(p, p, n) -->` and `memset(p, poison, n) -->`. A write to a
/// constant can only leave it as it is.
pub(super) fn erase_needless_bulk(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let bulk = Bulk::of(scope, editor.body, op)?;
    let changes_nothing = bulk.target == bulk.source
        || bulk.opcode == Opcode::MemSet && scope.context.is_poison(bulk.source)
        || is_constant_memory(scope, editor.body, bulk.target);
    (bulk.bytes(scope) == Some(0) || changes_nothing && !bulk.is_volatile).then(|| editor.erase(op))
}

/// `memcpy(p, null, n) --> assume(n == 0)`
pub(super) fn bulk_at_null(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (body, bulk) =
        (&*editor.body, Bulk::of(scope, editor.body, op).filter(|it| !it.is_volatile)?);
    bulk.addresses().map(|place| body.operand(op, place.index)).find(|&pointer| {
        scope.context.is_zero(pointer)
            && body.ty(pointer).address_space().is_some_and(|it| !scope.is_null_valid(it))
    })?;
    let zero = scope.context.zero(body.ty(bulk.length));
    let is_empty = editor.compare(IntPredicate::Eq, bulk.length, zero);
    builder(scope, editor).intrinsic(Opcode::Assume, &[is_empty], Type::VOID);
    Some(editor.erase(op))
}

/// `memcpy(align 1 @g, q, n) --> memcpy(align 8 @g, q, n)`
pub(super) fn raise_bulk_alignment(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let body = &mut *editor.body;
    for place in Bulk::of(scope, body, op).filter(|it| !it.is_volatile)?.addresses() {
        let known = scope.known_alignment(body, body.operand(place.user, place.index));
        if scope.stated_argument_alignment(body, place) < Some(known) {
            scope.set_argument_alignment(body, place, known);
        }
    }
    Some(Change::Updated)
}

/// `memcpy(p, q, 1) --> store(load i8, q), p`, and `memset(p, 1, 2) --> store i16 257, p`. A longer
/// copy must be of known bytes: in an integer, one poison byte would spoil the others.
pub(super) fn bulk_as_one_access(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (body, bulk) = (&*editor.body, Bulk::of(scope, editor.body, op)?);
    let bytes = bulk.bytes(scope).filter(|&it| it.is_power_of_two() && it <= 8)?;
    // An atomic access that is not aligned would become a call again.
    if bulk.is_atomic
        && bulk.addresses().any(|it| scope.argument_alignment(body, it).bytes() < bytes)
    {
        return None;
    }
    let ty = Type::int(bytes as u32 * 8);
    let [to, from] = [0, 1].map(|index| Access {
        volatile: bulk.is_volatile,
        ordering: if bulk.is_atomic { Ordering::Unordered } else { Ordering::NotAtomic },
        ..Access::plain(scope.argument_alignment(body, Use { user: op, index }))
    });
    let value = if bulk.opcode == Opcode::MemSet {
        let byte = scope.context.as_int(bulk.source)?.low_u64() as u8;
        scope.constant_of_bytes(&[byte; 8][..bytes as usize], ty)?
    } else if bytes > 1 {
        let known = scope.load_constant(body, bulk.source, ty).filter(|_| !bulk.is_volatile)?;
        scope.context.as_int(known).map(|_| known)?
    } else {
        let load = builder(scope, editor).load(ty, bulk.source, from);
        scope.annotate_share(editor.body, op, load, 0, bytes);
        editor.body.result(load)
    };
    let store = builder(scope, editor).store(value, bulk.target, to);
    scope.annotate_share(editor.body, op, store, 0, bytes);
    Some(editor.erase(op))
}

/// `memmove(p, @c, n) --> memcpy(p, @c, n)`
pub(super) fn move_from_constant(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (body, bulk) = (&*editor.body, Bulk::of(scope, editor.body, op)?);
    (bulk.opcode == Opcode::MemMove && !bulk.is_volatile && is_read_only(scope, body, bulk.source))
        .then_some(())?;
    let (name, opcode) = if bulk.is_atomic {
        (ATOMIC_FORMS[0].0, Opcode::Call)
    } else {
        ("llvm.memcpy", Opcode::MemCpy)
    };
    let callee = scope.module.declare_intrinsic(name, body.call_site(op)?.signature);
    editor.body.set_opcode(op, opcode);
    editor.body.set_operand(op, 4, callee);
    Some(Change::Updated)
}

/// `memcpy(p, q, 24) --> memcpy(dereferenceable(24) p, dereferenceable(24) q, 24)`
pub(super) fn annotate_bulk(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let bulk = Bulk::of(scope, editor.body, op).filter(|it| !it.is_volatile)?;
    let bytes = least_length(&editor.facts(), bulk.length);
    bulk.addresses().for_each(|place| note_accessed(scope, editor.body, place, bytes));
    Some(Change::Updated)
}
