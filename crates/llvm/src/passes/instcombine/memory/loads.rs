//! Loads.

use foldwright_ir::{Access, Body, Detail, Flags, Op, Opcode, Ordering, Type, Value};
use foldwright_rewrite::{Change, Editor};

use super::addresses::times_vscale;
use super::builder;
use super::strides::Stride;
use crate::Scope;
use crate::edit::{convert, is_convertible};
use crate::module::{AttachmentKind, AttributeKind};

/// How many instructions before an access are searched for another of the same memory.
pub(super) const MOST_SCANNED: usize = 12;
/// The most bytes that a load takes from a fill.
const WIDEST_FILL: u64 = 64;
/// An aggregate of more scalable vectors is not taken apart.
const MOST_VECTORS: u64 = 16;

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

/// A load or a store of an aggregate of scalable vectors becomes one of each vector.
pub(super) fn unpack_scalable(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (pointer, ty) =
        scope.accessed(editor.body, op).filter(|it| scope.context.is_aggregate(it.1))?;
    let access = editor.body.access(op).filter(|it| it.is_plain())?;
    let count = scope.context.element_count(ty).filter(|it| (1..=MOST_VECTORS).contains(it))?;
    let part = scope.context.element_type(ty, 0).filter(|&it| scope.context.is_vector(it))?;
    let layout = scope
        .module
        .layout_of(part)
        .filter(|it| it.scalable && it.store_size() == it.alloc_size())?;
    (1..count).all(|index| scope.context.element_type(ty, index) == Some(part)).then_some(())?;
    let is_load = editor.body.opcode(op) == Opcode::Load;
    let mut whole = if is_load { scope.context.poison(ty) } else { editor.body.operand(op, 0) };
    for index in 0..count as u32 {
        let (least, mut address) = (u64::from(index) * layout.alloc_size(), pointer);
        if index > 0 {
            let offset = times_vscale(
                scope,
                editor,
                scope.module.index_type(editor.body.ty(pointer)),
                least,
            );
            address = Stride::in_bytes(pointer, offset, Flags::WITHIN_OBJECT).build(scope, editor);
        }
        let access = Access::plain(access.alignment.at_offset(least));
        let mut builder = builder(scope, editor);
        if is_load {
            let load = builder.load(part, address, access);
            whole = builder.insert_value(whole, &[index], builder.body.result(load));
        } else {
            let value = builder.extract_value(whole, &[index], part);
            builder.store(value, address, access);
        }
    }
    Some(if is_load { Change::Replace(whole) } else { editor.erase(op) })
}

/// `load(gep inbounds(T, @g, x)) --> load @g`, where `@g` has room for only one `T`
pub(super) fn access_only_element(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (body, (pointer, ty)) = (&*editor.body, scope.accessed(editor.body, op)?);
    let step = Stride::of(scope, body, pointer).filter(|it| !it.index.is_constant())?;
    let is_small = |object| scope.object_size(body, object).is_some_and(|size| size <= step.bytes);
    let has_one_element = match editor.facts().operands_of(step.base, Opcode::Select) {
        Some([_, yes, no]) => is_small(yes) && is_small(no),
        None => is_small(step.base),
    };
    let touches_memory = || scope.module.store_size(ty).is_some_and(|bytes| bytes > 0);
    (has_one_element && step.flags.contains(Flags::INBOUNDS) && touches_memory()).then(|| {
        editor.body.set_operand(op, editor.body.operands(op).len() - 1, step.base);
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
