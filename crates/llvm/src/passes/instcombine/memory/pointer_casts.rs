//! Casts between pointers and integers, and between address spaces.

use foldwright_ir::{Body, Flags, NewOp, Op, Opcode, Value};
use foldwright_rewrite::{Change, Editor};

use super::intrinsics::behind_group_barrier;
use super::pointers::path_to;
use super::strides::Stride;
use crate::Scope;

/// `icmp (ptrtoint p, ptrtoint q) --> icmp (p, q)`, and the like for `inttoptr` and for a constant
pub(super) fn compare_before_pointer_cast(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (body, [left, right]) = (&*editor.body, editor.body.leading_operands(op));
    let cast = body
        .defining_op(left)
        .filter(|&it| matches!(body.opcode(it), Opcode::PtrToInt | Opcode::IntToPtr))?;
    let (opcode, source) = (body.opcode(cast), body.operand(cast, 0));
    let ty = body.ty(source);
    let (pointer, number, back) = match opcode {
        Opcode::PtrToInt => (ty, body.ty(left), Opcode::IntToPtr),
        _ => (body.ty(left), ty, Opcode::PtrToInt),
    };
    // A comparison of pointers looks only at the bits that an index reaches.
    (scope.pointer_sized(pointer)? == number && scope.module.index_type(pointer) == number)
        .then_some(())?;
    let other = match scope.cast_source(body, right, opcode).filter(|&it| body.ty(it) == ty) {
        Some(other) => other,
        None if right.is_constant() => {
            scope.canonical_constant(body, scope.module.constant_cast(back, right, ty))
        }
        None => return None,
    };
    let predicate = body.predicate(op)?;
    Some(editor.rewrite_as(NewOp::new(Opcode::ICmp, &[source, other]).predicate(predicate)))
}

/// `ptrtoint p to i32 --> trunc(ptrtoint p to i64)`, and `inttoptr i32 x --> inttoptr(zext x)`
pub(super) fn cast_at_pointer_width(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let source = editor.body.operand(op, 0);
    let (from, to) = (editor.body.ty(source), editor.body.result_type(op));
    if editor.body.opcode(op) == Opcode::PtrToInt {
        let whole = editor.cast(
            Opcode::PtrToInt,
            source,
            scope.pointer_sized(from).filter(|&it| it != to)?,
        );
        return Some(Change::Replace(editor.resize(whole, to, false)));
    }
    let whole = editor.resize(source, scope.pointer_sized(to).filter(|&it| it != from)?, false);
    editor.body.set_operand(op, 0, whole);
    Some(Change::Updated)
}

/// `ptrtoint(gep(inttoptr x, y)) --> x + y`, and `ptrtoint(gep(null, y)) --> y`
pub(super) fn address_of_numeric_base(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (body, address) = (&*editor.body, editor.body.operand(op, 0));
    let ty = body.result_type(op);
    let path = path_to(scope, body, address);
    let base = path.last().filter(|_| path.iter().all(|it| body.has_one_use(it.0)))?.1.base;
    let offset_type = scope.module.index_type(body.ty(address));
    (body.ty(address).is_pointer() && scope.pointer_sized(body.ty(address))? == ty).then_some(())?;
    // An offset leaves the bits above its own alone, and those of null are clear.
    (offset_type == ty || scope.context.is_zero(base)).then_some(())?;
    let start = match scope.cast_source(body, base, Opcode::IntToPtr) {
        Some(start) => Some(start).filter(|&it| body.ty(it) == ty && body.use_count(base) <= 1)?,
        None => scope.context.is_zero(base).then(|| scope.context.zero(offset_type))?,
    };
    let add = |sum, &(_, step): &(Value, Stride)| {
        let offset = step.offset(scope, editor);
        editor.binary(Opcode::Add, step.flags & Flags::NUW, sum, offset)
    };
    let sum = path.iter().rev().fold(start, add);
    Some(Change::Replace(editor.resize(sum, ty, false)))
}

/// A simpler pointer that has the address of `pointer`, though perhaps not its provenance.
fn same_address(scope: Scope<'_>, body: &Body, pointer: Value) -> Option<Value> {
    let ty = body.ty(pointer);
    let whole = scope.pointer_sized(ty)?;
    let behind = |number| {
        scope
            .cast_source(body, number, Opcode::PtrToInt)
            .filter(|&it| body.ty(it) == ty && body.ty(number) == whole)
    };
    if let Some(number) = scope.cast_source(body, pointer, Opcode::IntToPtr) {
        return behind(number);
    }
    let step = Stride::of(scope, body, pointer).filter(|step| step.bytes == 1)?;
    let [end, start] = body.leading_operands(body.defined_by(step.index, Opcode::Sub)?);
    behind(end).filter(|_| behind(start) == Some(step.base))
}

/// `inttoptr(ptrtoint p) == q --> p == q` and `p + (q - p) == r --> q == r`, where only the address
/// is read
pub(super) fn use_same_address(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let body = &mut *editor.body;
    // Only against null may a comparison look past a barrier, or it could equate two groups.
    let is_null_test = body.operands(op).get(1).is_some_and(|&it| scope.context.is_zero(it));
    let (index, simpler) = body.operands(op).iter().enumerate().find_map(|(index, &pointer)| {
        let has_no_object =
            !scope.is_null_valid(scope.context.scalar(body.ty(pointer)).address_space()?);
        let unbarred =
            || behind_group_barrier(scope, body, pointer).filter(|_| is_null_test && has_no_object);
        Some((index, same_address(scope, body, pointer).or_else(unbarred)?))
    })?;
    body.set_operand(op, index, simpler);
    Some(Change::Updated)
}

/// `addrspacecast(addrspacecast p) --> addrspacecast p`
pub(super) fn merge_space_casts(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let source =
        scope.cast_source(editor.body, editor.body.operand(op, 0), Opcode::AddrSpaceCast)?;
    Some(Change::Replace(editor.cast(Opcode::AddrSpaceCast, source, editor.body.result_type(op))))
}

/// `ptrtoint(insertelement(inttoptr x, p, i)) --> insertelement(x, ptrtoint p, i)`
pub(super) fn insert_address(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (body, ty) = (&*editor.body, editor.body.result_type(op));
    let pointers = Some(body.operand(op, 0)).filter(|&it| body.has_one_use(it))?;
    let [others, pointer, lane] =
        body.leading_operands(body.defined_by(pointers, Opcode::InsertElement)?);
    let numbers =
        scope.cast_source(body, others, Opcode::IntToPtr).filter(|&it| body.ty(it) == ty)?;
    (scope.pointer_sized(body.ty(pointers))? == ty).then(|| {
        let address = editor.cast(Opcode::PtrToInt, pointer, scope.context.scalar(ty));
        editor.rewrite_as(NewOp::new(Opcode::InsertElement, &[numbers, address, lane]))
    })
}

/// `ptrtoint(gep(i8, p, x - ptrtoint q)) --> ptrtoint p - ptrtoint q + x`, if both come from one base
pub(super) fn address_less_its_base(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (body, ty) = (&*editor.body, editor.body.result_type(op));
    let step = Stride::of(scope, body, body.operand(op, 0)).filter(|it| it.bytes == 1)?;
    let [start, taken] = body.leading_operands(body.defined_by(step.index, Opcode::Sub)?);
    let [one, other] = [step.base, scope.cast_source(body, taken, Opcode::PtrToInt)?]
        .map(|it| scope.strip_constant_offsets(body, it));
    let is_whole = scope.pointer_sized(body.ty(step.base))? == ty && body.ty(start) == ty;
    (is_whole && one.base == other.base).then(|| {
        let distance = scope.context.int_of(ty, one.offset.wrapping_sub(other.offset));
        Change::Replace(editor.binary(Opcode::Add, Flags::empty(), start, distance))
    })
}
