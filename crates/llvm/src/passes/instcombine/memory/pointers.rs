//! Comparisons and differences of pointers, and casts between pointers and integers.

use foldwright_ir::{Body, Flags, NewOp, Op, Opcode, Predicate, Value};
use foldwright_rewrite::{Change, Editor};
use smallvec::SmallVec;

use super::addresses::Stride;
use super::builder;
use super::intrinsics::behind_group_barrier;
use crate::Scope;

/// How many steps from a common base each of two pointers may be.
const MOST_STEPS: usize = 6;
/// How many varying offsets that stay in use elsewhere may be computed a second time.
const MOST_REPEATED: usize = 2;

/// The steps from a base to a pointer, last first, each with the address that it gives.
type Path = SmallVec<[(Value, Stride); 2]>;

fn path_to(scope: Scope<'_>, body: &Body, pointer: Value) -> Path {
    let step_to = |pointer| Some((pointer, Stride::of(scope, body, pointer)?));
    std::iter::successors(step_to(pointer), |(_, step)| step_to(step.base))
        .take(MOST_STEPS)
        .collect()
}

/// The paths to two pointers from the nearest pointer that both come from, if they are cheap.
fn paths_from_common_base(
    scope: Scope<'_>,
    body: &Body,
    pointers: [Value; 2],
) -> Option<[Path; 2]> {
    let mut paths = pointers.map(|pointer| path_to(scope, body, pointer));
    let stops =
        |side: usize| std::iter::once(pointers[side]).chain(paths[side].iter().map(|it| it.1.base));
    let lengths = stops(0)
        .enumerate()
        .find_map(|(left, stop)| Some([left, stops(1).position(|it| it == stop)?]))?;
    paths.iter_mut().zip(lengths).for_each(|(path, length)| path.truncate(length));
    let repeated = |path: &Path| {
        let staying = path.iter().skip_while(|(address, _)| body.has_one_use(*address));
        staying.filter(|(_, step)| !step.index.is_constant()).count()
    };
    (lengths != [0, 0] && paths.iter().map(repeated).sum::<usize>() <= MOST_REPEATED)
        .then_some(paths)
}

/// The flags that hold for the whole of a path.
fn flags_of(path: &Path) -> Flags {
    let shared =
        path.iter().fold(Opcode::Gep.allowed_flags(), |flags, (_, step)| flags & step.flags);
    if path.len() > 1 { shared.of_merged_steps() } else { shared }
}

/// Builds the bytes that the step to `address` adds. If the address stays in use, it is given that
/// offset too, so that the scaling is not done twice.
fn shared_offset(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    address: Value,
    step: Stride,
) -> Value {
    let is_shared =
        editor.body.use_count(address) > 1 && step.bytes != 1 && !step.index.is_constant();
    let Some(gep) = editor.body.defining_op(address).filter(|_| is_shared) else {
        return step.offset(scope, editor);
    };
    let visited = std::mem::replace(&mut editor.at, gep);
    let offset = step.offset(scope, editor);
    Stride::in_bytes(step.base, offset, step.flags).rewrite(editor);
    editor.at = visited;
    offset
}

/// Builds the bytes that a path adds to a pointer like `model`.
fn offset_of(scope: Scope<'_>, editor: &mut Editor<'_, '_>, path: &Path, model: Value) -> Value {
    let (ty, flags) = (scope.module.index_type(editor.body.ty(model)), flags_of(path));
    let mut sum = None;
    for &(address, step) in path.iter().rev() {
        let offset = shared_offset(scope, editor, address, step);
        let wraps = Stride { flags, ..step }.wrap_flags();
        let add = |sum| {
            builder(scope, editor).value(NewOp::new(Opcode::Add, &[sum, offset]).flags(wraps), ty)
        };
        sum = Some(sum.map_or(offset, add));
    }
    sum.unwrap_or_else(|| scope.context.zero(ty))
}

/// `icmp ult (gep inbounds(p, x), gep inbounds(p, y)) --> icmp slt (x, y)`
pub(super) fn compare_offsets(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (body, pointers) = (&*editor.body, editor.body.leading_operands(op));
    let predicate =
        body.int_predicate(op).filter(|it| !it.is_signed() && body.ty(pointers[0]).is_pointer())?;
    let paths = paths_from_common_base(scope, body, pointers)?;
    let flags = flags_of(&paths[0]) & flags_of(&paths[1]);
    let (predicate, same_sign) = match (flags.contains(Flags::NUW), flags.contains(Flags::NUSW)) {
        _ if predicate.is_equality() => (predicate, Flags::empty()),
        (true, true) => (predicate, Flags::SAMESIGN),
        (true, false) => (predicate, Flags::empty()),
        (false, true) => (predicate.signed(), Flags::empty()),
        (false, false) => return None,
    };
    let offsets = match (&*paths[0], &*paths[1]) {
        // Scaling that cannot wrap keeps the order of the indices.
        (&[(_, left)], &[(_, right)])
            if left.bytes == right.bytes && left.bytes > 0 && !flags.is_empty() =>
        {
            [left.index, right.index]
        }
        _ => paths.each_ref().map(|path| offset_of(scope, editor, path, pointers[0])),
    };
    Some(editor.rewrite_as(
        NewOp::new(Opcode::ICmp, &offsets).predicate(Predicate::Int(predicate)).flags(same_sign),
    ))
}

/// `icmp (gep(p, x), gep(q, x)) --> icmp (p, q)`, and `gep inbounds(p, x) == null --> p == null`
pub(super) fn compare_bases(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (body, [left, right]) = (&*editor.body, editor.body.leading_operands(op));
    let space = scope.context.scalar(body.ty(left)).address_space()?;
    let predicate = body.int_predicate(op)?;
    let bases = if scope.context.is_zero(right) {
        let gep = scope.as_gep(body, left).filter(|gep| body.ty(gep.base) == body.ty(left))?;
        let stays_off_null = gep.flags.contains(Flags::INBOUNDS) && !scope.is_null_valid(space);
        (predicate.is_equality() && stays_off_null).then_some([gep.base, right])?
    } else {
        let one = Stride::of(scope, body, left)?;
        let other = Stride::of(scope, body, right)
            .filter(|it| (it.index, it.bytes) == (one.index, one.bytes))?;
        let keeps_order = predicate.is_unsigned() && !(one.flags & other.flags).is_empty();
        (predicate.is_equality() || keeps_order).then_some([one.base, other.base])?
    };
    Some(editor.rewrite_as(NewOp::new(Opcode::ICmp, &bases).predicate(Predicate::Int(predicate))))
}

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

/// `ptrtoint(gep(p, x)) - ptrtoint(gep(p, y)) --> x - y`
pub(super) fn subtract_offsets(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let pointers = scope.subtracted_pointers(editor.body, op)?;
    let paths = paths_from_common_base(scope, editor.body, pointers)?;
    let in_one_object = (flags_of(&paths[0]) & flags_of(&paths[1])).contains(Flags::INBOUNDS);
    let flags = if in_one_object { Flags::NSW } else { Flags::empty() };
    let distance = match (&*paths[0], &*paths[1]) {
        (&[(_, left)], &[(_, right)]) if left.bytes == right.bytes && left.bytes > 0 => {
            let index = editor.binary(Opcode::Sub, flags, left.index, right.index);
            let flags = if in_one_object { Flags::NUSW } else { Flags::empty() };
            Stride { index, flags, ..left }.offset(scope, editor)
        }
        (_, []) => offset_of(scope, editor, &paths[0], pointers[0]),
        _ => {
            let [left, right] =
                paths.each_ref().map(|path| offset_of(scope, editor, path, pointers[0]));
            editor.binary(Opcode::Sub, flags, left, right)
        }
    };
    Some(Change::Replace(editor.resize(distance, editor.body.result_type(op), true)))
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
    (scope.pointer_sized(body.ty(address))? == ty
        && scope.module.index_type(body.ty(address)) == ty)
        .then_some(())?;
    let start = match scope.cast_source(body, base, Opcode::IntToPtr) {
        Some(start) => Some(start).filter(|&it| body.ty(it) == ty && body.use_count(base) <= 1)?,
        None => scope.context.is_zero(base).then(|| scope.context.zero(ty))?,
    };
    let add = |sum, &(_, step): &(Value, Stride)| {
        let offset = step.offset(scope, editor);
        editor.binary(Opcode::Add, step.flags & Flags::NUW, sum, offset)
    };
    Some(Change::Replace(path.iter().rev().fold(start, add)))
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
