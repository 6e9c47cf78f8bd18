//! `llvm.ptrmask`.

use foldwright_ir::{Alignment, Body, Flags, Op, Opcode, Value};
use foldwright_num::Int;
use foldwright_rewrite::{Change, Editor, Facts};

use super::arguments::raise_result_alignment;
use super::strides::Stride;
use crate::Scope;
use crate::module::{AttributeKind, Slot};

/// The pointer and the mask, if `value` is a masked pointer with one use.
fn privately_masked(scope: Scope<'_>, body: &Body, value: Value) -> Option<[Value; 2]> {
    let call = body.defined_by(value, Opcode::Call).filter(|_| body.has_one_use(value))?;
    scope.module.calls_intrinsic(body, call, "llvm.ptrmask").then(|| body.leading_operands(call))
}

/// The bits of an address that are known to be clear, at the width of `mask`.
fn clear_bits(scope: Scope<'_>, facts: &Facts<'_>, pointer: Value, mask: Value) -> Int {
    let body = facts.body;
    match scope
        .cast_source(body, pointer, Opcode::IntToPtr)
        .filter(|&it| body.ty(it) == body.ty(mask))
    {
        Some(number) => facts.known_bits(number).zero,
        None => Int::low_bits(
            scope.index_width(body.ty(pointer)),
            scope.known_alignment(body, pointer).log2(),
        ),
    }
}

/// `ptrmask(ptrmask(p, a), b) --> ptrmask(p, a & b)` and `ptrmask(align 8 p, -8) --> p`. What stays
/// states its alignment.
pub(super) fn combine(scope: Scope<'_>, editor: &mut Editor<'_, '_>, call: Op) -> Option<Change> {
    let (facts, [pointer, mask]) = (editor.facts(), editor.body.leading_operands(call));
    let (clear, known) = (clear_bits(scope, &facts, pointer, mask), facts.known_bits(mask));
    let inner_mask = facts.with_constant(mask, Opcode::And);
    if (&clear | &known.one).is_all_ones() {
        return Some(Change::Replace(pointer));
    } else if let Some((inner, _)) = inner_mask.filter(|(_, kept)| (&clear | kept).is_all_ones()) {
        editor.body.set_operand(call, 1, inner);
    } else if let Some([inner, first]) = privately_masked(scope, editor.body, pointer) {
        let both = editor.binary(Opcode::And, Flags::empty(), first, mask);
        editor.body.set_operand(call, 1, both);
        replace_pointer(scope, editor.body, call, inner);
    } else if let Some(step) = without_masked_offset(scope, editor.body, pointer, &known.zero) {
        let nearer = step.build(scope, editor);
        replace_pointer(scope, editor.body, call, nearer);
    } else if let Some(needed) = scope.splat_int(mask).filter(|it| it.intersects(&clear)) {
        let narrower = editor.int(editor.body.ty(mask), needed & &!&clear);
        editor.body.set_operand(call, 1, narrower);
    } else {
        let alignment = Alignment::from_log2((clear | known.zero).trailing_ones());
        raise_result_alignment(scope, editor.body, call, alignment);
    }
    Some(Change::Updated)
}

/// What the call said of the old pointer need not hold of the new one.
fn replace_pointer(scope: Scope<'_>, body: &mut Body, call: Op, pointer: Value) {
    use AttributeKind::{Align, Dereferenceable, DereferenceableOrNull, NonNull};
    let promises = [Align, Dereferenceable, DereferenceableOrNull, NonNull];
    scope.drop_call_attributes(body, call, Slot::Parameter(0), &promises);
    body.set_operand(call, 0, pointer);
}

/// `(align 8 p) + 13` under a mask that clears three bits `--> p + 8`
fn without_masked_offset(
    scope: Scope<'_>,
    body: &Body,
    pointer: Value,
    cleared: &Int,
) -> Option<Stride> {
    let step = Stride::of(scope, body, pointer).filter(|_| body.use_count(pointer) <= 1)?;
    let offset = step.constant_bytes(scope)?;
    let lost =
        cleared & &Int::low_bits(offset.width(), scope.known_alignment(body, step.base).log2());
    // A shorter step forward ends between the two ends of the old one.
    let flags = if offset.is_negative() { Flags::empty() } else { step.flags };
    offset
        .intersects(&lost)
        .then(|| Stride::in_bytes(step.base, scope.context.int(offset & &!&lost), flags))
}

/// `ptrtoint(ptrmask(p, m)) --> ptrtoint(p) & m`
pub(super) fn address_of_masked(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let ([pointer, mask], ty) = (
        privately_masked(scope, editor.body, editor.body.operand(op, 0))?,
        editor.body.result_type(op),
    );
    (editor.body.ty(mask) == ty).then(|| {
        let address = editor.cast(Opcode::PtrToInt, pointer, ty);
        Change::Replace(editor.binary(Opcode::And, Flags::empty(), address, mask))
    })
}
