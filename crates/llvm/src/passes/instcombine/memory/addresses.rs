//! Brings each `getelementptr` to one step: a constant number of bytes, or one varying index.

use foldwright_ir::{Body, Flags, NewOp, Op, Opcode, Type, Value};
use foldwright_num::Int;
use foldwright_rewrite::{Change, Editor};
use smallvec::SmallVec;

use super::builder;
use super::strides::Stride;
use crate::Scope;
use crate::analysis::Step;

/// How many varying steps may lie between two constant ones that are merged.
const MOST_STEPS_BETWEEN: usize = 8;

/// `op(gep([4 x i32], @g, 0, 2)) --> op(gep(i8, @g, 8))`
pub(super) fn canonical_constants(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (body, mut change) = (&mut *editor.body, None);
    for index in 0..body.operands(op).len() {
        let operand = body.operand(op, index);
        if scope.context.as_expr(operand).is_some() {
            let canonical = scope.canonical_constant(body, operand);
            body.set_operand(op, index, canonical);
            change = change.or((canonical != operand).then_some(Change::Updated));
        }
    }
    change
}

/// `gep({i32, i32}, p, 0, 1) --> gep(i8, p, 4)`
pub(super) fn offset_in_bytes(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let body = &*editor.body;
    let (gep, ty) = (scope.as_gep(body, body.result(op))?, body.result_type(op));
    let offset = (gep.indexed != Type::I8 && body.ty(gep.base) == ty)
        .then(|| scope.gep_constant_offset(body, gep))??;
    let index = scope.context.int_of(Type::int(scope.index_width(ty)), offset);
    Some(Stride::in_bytes(gep.base, index, gep.flags).rewrite(editor))
}

/// `gep(T, p, i32 x) --> gep(T, p, sext(x))`
pub(super) fn index_at_index_width(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let body = &*editor.body;
    let (gep, width) =
        (scope.as_gep(body, body.result(op))?, scope.index_width(body.result_type(op)));
    let width_of = |index| scope.context.lane_width(body.ty(index));
    gep.indices.iter().find(|&&index| width_of(index) != Some(width))?;
    let (place, index) = scope.gep_steps(gep).enumerate().find_map(|(place, step)| match step {
        Step::Scaled { index, .. } if width_of(index) != Some(width) => Some((place + 1, index)),
        Step::Scalable { index } if place == 0 && width_of(index) != Some(width) => {
            Some((1, index))
        }
        _ => None,
    })?;
    let ty = scope.context.with_scalar(body.ty(index), Type::int(width));
    let operands = [index];
    let cast = match width_of(index) < Some(width) {
        true if gep.flags.contains(Flags::NUSW | Flags::NUW) => {
            NewOp::new(Opcode::ZExt, &operands).flags(Flags::NNEG)
        }
        true => NewOp::new(Opcode::SExt, &operands),
        false => NewOp::new(Opcode::Trunc, &operands)
            .flags(Stride::in_bytes(gep.base, index, gep.flags).wrap_flags()),
    };
    let resized = builder(scope, editor).value(cast, ty);
    editor.body.set_operand(op, place, resized);
    Some(Change::Updated)
}

/// `gep({i32, [4 x T]}, p, 0, 1, x) --> gep(T, gep(i8, p, 4), x)`
pub(super) fn one_index_per_step(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let body = &*editor.body;
    let ty = body.result_type(op);
    let gep = scope.as_gep(body, body.result(op)).filter(|it| it.indices.len() > 1)?;
    let mut strides: SmallVec<[Stride; 4]> = SmallVec::new();
    for step in scope.gep_steps(gep) {
        let constant = |offset| {
            Stride::in_bytes(
                gep.base,
                scope.context.int_of(Type::int(scope.index_width(ty)), offset),
                gep.flags,
            )
        };
        strides.push(
            match (scope.step_offset(step).and_then(|it| scope.wrap_offset(ty, it)), step) {
                (Some(0), _) => continue,
                (Some(offset), _) => constant(offset),
                (_, Step::Scaled { index, element, stride })
                    if scope.module.alloc_size(element) == Some(stride) =>
                {
                    Stride { index, element, bytes: stride, base: gep.base, flags: gep.flags }
                }
                _ => return None,
            },
        );
    }
    let has_lanes = |it: &Stride| scope.context.is_vector(body.ty(it.index));
    let keeps_type = body.ty(gep.base) == ty || strides.iter().any(has_lanes);
    let (last, earlier) = strides.split_last().filter(|_| keeps_type)?;
    let base = earlier
        .iter()
        .fold(gep.base, |base, &stride| Stride { base, ..stride }.build(scope, editor));
    Some(Stride { base, ..*last }.rewrite(editor))
}

/// `gep(gep(p, A), B) --> gep(p, A + B)`, also across varying steps that nothing else uses
pub(super) fn merge_constant_offsets(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (body, outer) = (&*editor.body, Stride::at(scope, editor.body, op)?);
    let added = outer.constant_bytes(scope)?;
    let (mut between, mut flags): (SmallVec<[Stride; 2]>, _) = (SmallVec::new(), outer.flags);
    let mut pointer = outer.base;
    let (inner, first) = loop {
        let stride = Stride::of(scope, body, pointer)?;
        flags &= stride.flags;
        match stride.constant_bytes(scope) {
            Some(first) => break (stride, first),
            None if body.has_one_use(pointer) && between.len() < MOST_STEPS_BETWEEN => {
                between.push(stride)
            }
            None => return None,
        }
        pointer = stride.base;
    };
    if !between.is_empty() && body.use_count(pointer) > 1 {
        return None;
    }
    // Steps that all go forward pass no new extreme when they change places.
    let may_keep_flags = between.is_empty() || flags.contains(Flags::NUW);
    let flags = match may_keep_flags {
        true if between.is_empty() && !first.sadd_overflow(added).1 => flags,
        true => flags.of_merged_steps(),
        false => Flags::empty(),
    };
    let index = scope.context.int(first + added);
    let base = between
        .iter()
        .rev()
        .fold(inner.base, |base, &it| Stride { base, flags, ..it }.build(scope, editor));
    Some(Stride::in_bytes(base, index, flags).rewrite(editor))
}

/// `gep(T, gep(T, p, x), y - x) --> gep(T, p, y)`
pub(super) fn merge_indices(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (body, outer) = (&*editor.body, Stride::at(scope, editor.body, op)?);
    let inner = Stride::of(scope, body, outer.base).filter(|it| it.bytes == outer.bytes)?;
    let without = |difference, taken| {
        let sub = body.defined_by(difference, Opcode::Sub)?;
        (body.operand(sub, 1) == taken).then(|| body.operand(sub, 0))
    };
    let complements = |one, other| editor.facts().negated(one) == Some(other);
    let index = match complements(inner.index, outer.index) || complements(outer.index, inner.index)
    {
        true => scope.context.int_of(body.ty(outer.index), -1),
        false => without(outer.index, inner.index).or_else(|| without(inner.index, outer.index))?,
    };
    let flags = (inner.flags & outer.flags).of_merged_steps();
    Some(Stride { base: inner.base, index, flags, ..outer }.rewrite(editor))
}

/// `gep(i32, gep(i8, p, -4), x + 1) --> gep(i32, p, x)`
pub(super) fn cancel_constant_offsets(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (body, outer) = (&*editor.body, Stride::at(scope, editor.body, op)?);
    let [index, added] = body.leading_operands(body.defined_by(outer.index, Opcode::Add)?);
    let (added, inner) = (scope.context.as_int(added)?, Stride::of(scope, body, outer.base)?);
    let sum = inner.constant_bytes(scope)? + &(added * &Int::new(added.width(), outer.bytes));
    sum.is_zero()
        .then(|| Stride { base: inner.base, index, flags: Flags::empty(), ..outer }.rewrite(editor))
}

/// `gep(T, p, x /exact size) --> gep(i8, p, x)`, and `gep(T, p, x * C) --> gep(i8, p, x * C * size)`
pub(super) fn scale_into_index(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (body, stride) = (
        &*editor.body,
        Stride::of_lanes(scope, editor.body, editor.body.result(op)).filter(|it| it.bytes > 1)?,
    );
    let source = body.defining_op(stride.index)?;
    if let Some(bytes) = scope.exact_dividend(body, stride.index, stride.bytes) {
        return Some(Stride::in_bytes(stride.base, bytes, stride.flags).rewrite(editor));
    }
    if let Some((opcode, amount)) = lesser_division(scope, body, source, stride.bytes) {
        let operands =
            [body.operand(source, 0), scope.context.int_of(body.ty(stride.index), amount)];
        let bytes = editor.binary(opcode, Flags::EXACT, operands[0], operands[1]);
        return Some(Stride::in_bytes(stride.base, bytes, stride.flags).rewrite(editor));
    }
    let is_scaled = matches!(body.opcode(source), Opcode::Mul | Opcode::Shl)
        && scope.context.as_int(body.operand(source, 1)).is_some();
    (is_scaled && body.has_one_use(stride.index)).then(|| {
        let bytes = stride.offset(scope, editor);
        Stride::in_bytes(stride.base, bytes, stride.flags).rewrite(editor)
    })
}

/// What gives `factor` times as much as an exact division or shift that has one use.
fn lesser_division(scope: Scope<'_>, body: &Body, op: Op, factor: u64) -> Option<(Opcode, i64)> {
    (body.flags(op).contains(Flags::EXACT) && body.has_one_use(body.result(op))).then_some(())?;
    let (amount, factor) =
        (scope.context.as_int(body.operand(op, 1))?.to_i64()?, i64::try_from(factor).ok()?);
    let rest = match body.opcode(op).is_shift() {
        true => (factor.count_ones() == 1).then(|| amount.saturating_sub(factor.ilog2().into()))?,
        false => (amount % factor == 0).then_some(amount / factor)?,
    };
    (rest > 0 || rest < -1 && body.opcode(op) == Opcode::SDiv).then_some((body.opcode(op), rest))
}

/// `gep(<vscale x 4 x i32>, p, x, ...) --> gep(<vscale x 4 x i32>, gep(i8, p, x * vscale * 16), 0, ...)`
pub(super) fn scalable_step_in_bytes(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let body = &*editor.body;
    let gep = scope.as_gep(body, body.result(op)).filter(|_| body.result_type(op).is_pointer())?;
    let layout = scope.module.layout_of(gep.indexed).filter(|layout| layout.scalable)?;
    let ty = scope.module.index_type(body.result_type(op));
    let index =
        *gep.indices.first().filter(|&&it| body.ty(it) == ty && !scope.context.is_zero(it))?;
    let step = Stride::in_bytes(gep.base, index, gep.flags);
    let size = times_vscale(scope, editor, ty, layout.alloc_size());
    let index = editor.binary(Opcode::Mul, step.wrap_flags(), index, size);
    let base = Stride { index, ..step }.build(scope, editor);
    editor.body.set_operand(op, 0, base);
    editor.body.set_operand(op, 1, scope.context.zero(ty));
    Some(Change::Updated)
}

/// Builds a size, or a number of lanes, that is `least` times what run time says.
pub(super) fn times_vscale(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    ty: Type,
    least: u64,
) -> Value {
    let vscale = builder(scope, editor).named_intrinsic(Opcode::Call, "llvm.vscale", &[], ty);
    let least = scope.context.int_of(ty, least as i64);
    editor.binary(Opcode::Mul, Flags::NUW, editor.body.result(vscale), least)
}

/// `gep(T, p, x + y) --> gep(T, gep(T, p, x), y)`, also for `sext(x +nsw C)`
pub(super) fn step_per_summand(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (body, stride) = (&*editor.body, Stride::at(scope, editor.body, op)?);
    let index = body.defining_op(stride.index).filter(|_| body.has_one_use(stride.index))?;
    let is_extension = body.opcode(index) == Opcode::SExt
        || body.opcode(index) == Opcode::ZExt && body.flags(index).contains(Flags::NNEG);
    let sum = if is_extension { body.defining_op(body.operand(index, 0))? } else { index };
    let wraps = sum_flags(body, sum).filter(|_| body.has_one_use(body.result(sum)))?;
    let summands = body.leading_operands::<2>(sum);
    if is_extension && !(wraps.contains(Flags::NSW) && scope.context.as_int(summands[1]).is_some())
    {
        return None;
    }
    let goes_forward = !is_extension && (stride.flags & wraps).contains(Flags::NUW)
        || !stride.flags.is_empty()
            && wraps.contains(Flags::NSW)
            && summands.iter().all(|&it| editor.facts().is_non_negative(it));
    let flags = if goes_forward { stride.flags } else { Flags::empty() };
    let ty = body.ty(stride.index);
    let [first, second] = summands.map(|it| builder(scope, editor).cast(Opcode::SExt, it, ty));
    // A constant goes next to the one that the base has, with which it then merges.
    let meets_constant = second.is_constant()
        && editor.body.use_count(stride.base) <= 1
        && Stride::of(scope, editor.body, stride.base)
            .is_some_and(|it| it.constant_bytes(scope).is_some());
    let [first, second] = if meets_constant { [second, first] } else { [first, second] };
    let base = Stride { index: first, flags, ..stride }.build(scope, editor);
    Some(Stride { base, index: second, flags, ..stride }.rewrite(editor))
}

/// The wrap flags of `op`, if it adds its operands.
fn sum_flags(body: &Body, op: Op) -> Option<Flags> {
    match body.opcode(op) {
        Opcode::Add => Some(body.flags(op)),
        Opcode::Or => body.flags(op).contains(Flags::DISJOINT).then_some(Flags::NO_WRAP),
        _ => None,
    }
}

/// `gep(@g, 4) --> gep inbounds(@g, 4)`, and `gep nusw(p, x) --> gep nuw(p, x)` if `x >= 0`
pub(super) fn infer_address_flags(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    (editor.body.flags(op) != Opcode::Gep.allowed_flags()).then_some(())?;
    let stride = Stride::at(scope, editor.body, op)?;
    let flags = match stride.constant_bytes(scope).and_then(Int::to_i64) {
        Some(offset) => scope.inferred_flags(editor.body, stride.base, offset, stride.flags),
        None => {
            let may_gain = stride.flags & (Flags::NUSW | Flags::NUW) == Flags::NUSW;
            (may_gain && editor.facts().is_non_negative(stride.index))
                .then_some(stride.flags | Flags::NUW)?
        }
    };
    editor.body.set_flags(op, flags);
    Some(Change::Updated)
}
