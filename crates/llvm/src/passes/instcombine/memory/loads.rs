//! Loads.

use foldwright_ir::{Body, Detail, Op, Opcode, Ordering, Type, Value};
use foldwright_rewrite::{Change, Editor};

use super::builder;
use crate::Scope;
use crate::edit::{convert, is_convertible};
use crate::module::{AttachmentKind, AttributeKind};

/// How many instructions before an access are searched for another of the same memory.
pub(super) const MOST_SCANNED: usize = 12;
/// The most bytes that a load takes from a fill.
const WIDEST_FILL: u64 = 64;

/// What an earlier instruction leaves at an address.
#[derive(Clone, Copy)]
enum Contents {
    Value(Value),
    Loaded(Op),
}

/// Whether two pointers are one value, or are computed in the same way from the same values.
pub(super) fn is_same_address(body: &Body, one: Value, other: Value) -> bool {
    let steps = body.defined_by(one, Opcode::Gep).zip(body.defined_by(other, Opcode::Gep));
    one == other
        || steps.is_some_and(|(one, other)| {
            body.operands(one) == body.operands(other) && body.detail(one) == body.detail(other)
        })
}

/// What a load would read just after `earlier`, perhaps as another type of the same size.
fn contents_after(scope: Scope<'_>, body: &Body, earlier: Op, load: Op) -> Option<Contents> {
    let (pointer, ty) = (body.operand(load, 0), body.result_type(load));
    let is_atomic = |op| body.access(op).is_some_and(|it| it.ordering != Ordering::NotAtomic);
    let contents = match (body.opcode(earlier), body.operands(earlier)) {
        (Opcode::Load, &[address]) if is_same_address(body, address, pointer) => {
            is_convertible(scope, body.result_type(earlier), ty)
                .then_some(Contents::Loaded(earlier))?
        }
        (Opcode::Store, &[value, address]) if is_same_address(body, address, pointer) => {
            let read = value.is_constant().then(|| scope.read_constant(value, 0, ty)).flatten();
            Contents::Value(read.or(is_convertible(scope, body.ty(value), ty).then_some(value))?)
        }
        (Opcode::MemSet, &[address, byte, length, Value::FALSE, _]) => {
            let [filled, read] =
                [address, pointer].map(|it| scope.strip_constant_offsets(body, it));
            let bytes = scope
                .module
                .store_size(ty)
                .filter(|&it| it <= WIDEST_FILL && filled.base == read.base)?;
            let start = u64::try_from(read.offset.checked_sub(filled.offset)?).ok()?;
            scope.context.as_int(length)?.to_u64().filter(|&length| start + bytes <= length)?;
            let byte = scope.context.as_int(byte)?.low_u64() as u8;
            Contents::Value(scope.constant_of_bytes(&vec![byte; bytes as usize], ty)?)
        }
        _ => return None,
    };
    (is_atomic(earlier) || !is_atomic(load)).then_some(contents)
}

/// `store x, p; load p --> x`, and likewise after a load or a constant `memset`
pub(super) fn load_known_contents(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    load: Op,
) -> Option<Change> {
    let body = &*editor.body;
    body.access(load).filter(|access| access.is_unordered())?;

    let (distance, contents) = body
        .ops_before(load)
        .take(MOST_SCANNED)
        .enumerate()
        .find_map(|(distance, op)| Some((distance, contents_after(scope, body, op, load)?)))?;
    let span = scope.span_of(body, load)?;
    if body.ops_before(load).take(distance).any(|op| scope.may_modify(body, op, span)) {
        return None;
    }
    let value = match contents {
        Contents::Value(value) => value,
        Contents::Loaded(earlier) => {
            scope.weaken_annotations(editor.body, earlier, load);
            editor.body.result(earlier)
        }
    };
    let ty = editor.body.result_type(load);
    Some(Change::Replace(convert(&mut builder(scope, editor), value, ty)))
}

/// Whether any access at `pointer` is undefined.
pub(super) fn points_nowhere(scope: Scope<'_>, body: &Body, pointer: Value) -> bool {
    let base = body.defined_by(pointer, Opcode::Gep).map_or(pointer, |gep| body.operand(gep, 0));
    let is_null = || {
        scope.context.is_zero(base)
            && body.ty(base).address_space().is_some_and(|it| !scope.is_null_valid(it))
    };
    scope.context.is_undef_or_poison(pointer) || is_null()
}

/// `load null --> unreachable`
pub(super) fn load_from_nowhere(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    load: Op,
) -> Option<Change> {
    let body = &*editor.body;
    (points_nowhere(scope, body, body.operand(load, 0)) && body.access(load)?.is_unordered()).then(
        || {
            builder(scope, editor).mark_unreachable();
            Change::Replace(scope.context.poison(editor.body.result_type(load)))
        },
    )
}

/// Whether an access may be made in type `ty` instead.
pub(super) fn may_retype(scope: Scope<'_>, body: &Body, op: Op, ty: Type) -> bool {
    let is_atomic_type = ty.is_int() || ty.is_float() || ty.is_pointer();
    let is_error_slot = |(pointer, _)| {
        scope.value_attribute(body, pointer, AttributeKind::SwiftError).is_some()
            || body.defining_op(pointer).is_some_and(|it| {
                matches!(body.detail(it), Detail::Alloca { swifterror: true, .. })
            })
    };
    ty != Type::X86_AMX
        && body.access(op).is_some_and(|it| it.is_plain() || it.is_unordered() && is_atomic_type)
        && !scope.accessed(body, op).is_some_and(is_error_slot)
}

/// `bitcast(load T, p) to U --> load U, p`
pub(super) fn load_as_cast_type(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    load: Op,
) -> Option<Change> {
    let body = &mut *editor.body;
    let cast =
        body.sole_user(body.result(load)).filter(|&it| body.opcode(it) == Opcode::Bitcast)?;
    let ty = Some(body.result_type(cast)).filter(|&ty| may_retype(scope, body, load, ty))?;
    scope.retain_attachments(body, load, |kind| {
        !matches!(kind, AttachmentKind::Range | AttachmentKind::FpMath)
    });
    let (pointer, access) = (body.operand(load, 0), body.access(load)?);
    let new = builder(scope, editor).load(ty, pointer, access);
    editor.body.set_attachments(new, editor.body.attachments(load));
    editor.body.take_name(editor.body.result(new), editor.body.result(cast));
    editor.body.replace(cast, editor.body.result(new));
    Some(editor.erase(load))
}

/// A load or a store of an aggregate with no padding becomes one of each scalar. With padding it
/// stays, since it says that those bytes do not matter.
pub(super) fn unpack_aggregate(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (_, ty) = scope.accessed(editor.body, op)?;
    let leaves =
        scope.leaves_of(ty).filter(|_| editor.body.access(op).is_some_and(|it| it.is_plain()))?;
    let filled: Option<u64> = leaves.iter().map(|leaf| scope.module.alloc_size(leaf.ty)).sum();
    (filled == scope.module.alloc_size(ty)).then(|| {
        scope.split_access(editor.body, op, &leaves);
        Change::Updated
    })
}

/// `load(select(c, p, q)) --> select(c, load p, load q)` if both can be read
pub(super) fn load_each_choice(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    load: Op,
) -> Option<Change> {
    let body = &*editor.body;
    let (pointer, ty) = scope.accessed(body, load)?;
    let select = body.defined_by(pointer, Opcode::Select)?;
    let access = body.access(load).filter(|access| access.is_unordered())?;
    let [condition, arms @ ..] = body.leading_operands::<3>(select);
    let is_safe = |&arm: &Value| scope.is_safe_to_load(body, arm, ty, access.alignment, load);
    (body.has_one_use(pointer) && arms.iter().all(is_safe)).then(|| {
        let [yes, no] = arms.map(|arm| {
            let new = builder(scope, editor).copy(load, &[arm]);
            scope.drop_undefined_behaviour_annotations(editor.body, new);
            editor.body.result(new)
        });
        Change::Replace(editor.select(condition, yes, no))
    })
}
