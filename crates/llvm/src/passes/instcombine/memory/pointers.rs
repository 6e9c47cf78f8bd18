//! Comparisons and differences of pointers.

use foldwright_ir::{Body, Flags, NewOp, Op, Opcode, Predicate, Type, Value};
use foldwright_rewrite::{Change, Editor};
use smallvec::SmallVec;

use super::builder;
use super::strides::Stride;
use crate::Scope;

/// How many steps from a common base each of two pointers may be.
const MOST_STEPS: usize = 6;
/// How many varying offsets that stay in use elsewhere may be computed a second time.
const MOST_REPEATED: usize = 2;

/// The steps from a base to a pointer, last first, each with the address that it gives.
type Path = SmallVec<[(Value, Stride); 2]>;

pub(super) fn path_to(scope: Scope<'_>, body: &Body, pointer: Value) -> Path {
    let step_to = |pointer| Some((pointer, Stride::of_lanes(scope, body, pointer)?));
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
        let offset = builder(scope, editor).spread(offset, ty);
        let wraps = Stride { flags, ..step }.wrap_flags();
        let add = |sum| {
            builder(scope, editor).value(NewOp::new(Opcode::Add, &[sum, offset]).flags(wraps), ty)
        };
        sum = Some(sum.map_or(offset, add));
    }
    sum.unwrap_or_else(|| scope.context.zero(ty))
}

/// Whether two steps scale indices of type `ty` by one size.
fn are_alike(body: &Body, steps: [Stride; 2], ty: Type) -> bool {
    steps.iter().all(|it| it.bytes == steps[0].bytes && it.bytes > 0 && body.ty(it.index) == ty)
}

/// `icmp ult (gep inbounds(p, x), gep inbounds(p, y)) --> icmp slt (x, y)`
pub(super) fn compare_offsets(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (body, pointers) = (&*editor.body, editor.body.leading_operands(op));
    let predicate = body.int_predicate(op).filter(|it| !it.is_signed())?;
    let ty = Some(body.ty(pointers[0])).filter(|&it| scope.context.scalar(it).is_pointer())?;
    let index_type = scope.module.index_type(ty);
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
            if are_alike(body, [left, right], index_type) && !flags.is_empty() =>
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

/// The two pointers, or vectors of them, whose addresses a `sub` takes in at most the index width.
fn subtracted(scope: Scope<'_>, body: &Body, sub: Op) -> Option<[Value; 2]> {
    scope.subtracted_pointers(body, sub).or_else(|| {
        let [left, right] =
            body.leading_operands(sub).map(|it| scope.cast_source(body, it, Opcode::PtrToInt));
        let ty = body.ty(left?);
        (body.ty(right?) == ty && scope.module.index_type(ty) == body.result_type(sub))
            .then_some([left?, right?])
    })
}

/// `ptrtoint(gep(p, x)) - ptrtoint(gep(p, y)) --> x - y`
pub(super) fn subtract_offsets(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (body, pointers) = (&*editor.body, subtracted(scope, editor.body, op)?);
    let paths = paths_from_common_base(scope, body, pointers)?;
    let (shared, ty) = (flags_of(&paths[0]) & flags_of(&paths[1]), body.ty(pointers[0]));
    let is_whole = scope.pointer_sized(ty) == Some(body.result_type(op));
    let rises = is_whole && body.flags(op).contains(Flags::NUW);
    let mut flags = Flags::empty();
    flags.set(Flags::NSW, shared.contains(Flags::INBOUNDS));
    flags.set(Flags::NUW, rises && shared.contains(Flags::NUW));
    let (index_type, signed) = (scope.module.index_type(ty), flags & Flags::NSW);
    let distance = match (&*paths[0], &*paths[1]) {
        (&[(_, left)], &[(_, right)]) if are_alike(body, [left, right], index_type) => {
            let index = editor.binary(Opcode::Sub, flags, left.index, right.index);
            editor.binary(
                Opcode::Mul,
                flags,
                index,
                scope.context.int_of(index_type, left.bytes as i64),
            )
        }
        (&[(address, step)], []) | ([], &[(address, step)])
            if !signed.is_empty()
                && body.has_one_use(address)
                && body.ty(step.index) == index_type =>
        {
            let (bytes, is_forward) = (step.bytes as i64, paths[1].is_empty());
            let factor = scope
                .context
                .int_of(index_type, if is_forward { bytes } else { bytes.wrapping_neg() });
            flags.set(Flags::NUW, is_forward && (rises || shared.contains(Flags::NUW)));
            editor.binary(Opcode::Mul, flags, step.index, factor)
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

/// `zext(ptrtoint(gep nuw(p, x))) - zext(ptrtoint p) --> zext x`, and `sext x` for `nusw`
pub(super) fn subtract_widened_addresses(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (body, wide) = (&*editor.body, editor.body.result_type(op));
    let pointer_behind = |value| {
        let number = scope.cast_source(body, value, Opcode::ZExt).unwrap_or(value);
        let pointer = scope.cast_source(body, number, Opcode::PtrToInt)?;
        let whole = scope.pointer_sized(body.ty(pointer))?;
        let is_widened = whole.int_width()? < wide.int_width()?
            && whole.int_width() <= body.ty(number).int_width();
        (is_widened && whole == scope.module.index_type(body.ty(pointer))).then_some(pointer)
    };
    let [left, right] = body.leading_operands(op);
    let pointers = [pointer_behind(left)?, pointer_behind(right)?];
    let [path, _] = paths_from_common_base(scope, body, pointers).filter(|it| it[1].is_empty())?;
    let flags = Some(flags_of(&path)).filter(|it| !it.is_empty())?;
    let offset = [offset_of(scope, editor, &path, pointers[0])];
    let extension = match (flags.contains(Flags::NUW), flags.contains(Flags::NUSW)) {
        (true, true) => NewOp::new(Opcode::ZExt, &offset).flags(Flags::NNEG),
        (true, false) => NewOp::new(Opcode::ZExt, &offset),
        _ => NewOp::new(Opcode::SExt, &offset),
    };
    Some(Change::Replace(builder(scope, editor).value(extension, wide)))
}
