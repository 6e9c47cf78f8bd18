//! Computes one lane alone where only that is extracted.

use foldwright_ir::{Block, NewOp, Op, Opcode, Position, Value};
use foldwright_rewrite::Change;

use super::masks::{POISON, splat_entry};
use super::site::Site;

/// How many operations are searched for an operand whose lane costs nothing.
const DEEPEST: u32 = 5;
/// A phi with more users or inputs stays a vector.
const MOST_NEIGHBOURS: usize = 16;

/// `extractelement v, i32 1` --> `extractelement v, i64 1`, so that equal lanes look equal.
pub(super) fn widen_lane_index(site: &mut Site) -> Option<Change> {
    let (context, position) = (site.scope.context, site.body().operands(site.op).len() - 1);
    let index = context.as_int(site.body().operand(site.op, position))?;
    (index.width() != 64 && index.active_bits() <= 64)
        .then(|| site.set_operand(position, context.int(index.zext_or_trunc(64))))
}

/// `extractelement (shufflevector v, <3, 2>), 1` --> `extractelement v, 2`; likewise past an
/// insertion at another lane, and from a `stepvector`.
pub(super) fn extract_from_source(site: &mut Site) -> Option<Change> {
    let ([vector, index], context) = (site.operands(), site.scope.context);
    let lane = site.lane_named(vector, index);
    if let Some((insertion, lane)) = site.as_insertion(vector).zip(lane) {
        return (insertion.lane != lane).then(|| site.set_operand(0, insertion.base));
    }
    if let Some(lane) = lane.filter(|_| site.arguments_of(vector, "stepvector").is_some()) {
        return Some(Change::Replace(context.int_of(site.result_type(), lane.into())));
    }
    let shuffle = site.as_any_shuffle(vector)?;
    let entry = splat_entry(shuffle.mask).or_else(|| shuffle.mask.get(lane? as usize).copied());
    let (side, lane) = shuffle.split(entry.filter(|&it| it != POISON)?);
    Some(Change::Replace(site.extract(shuffle.sources[side], lane)))
}

/// Whether one lane of the vector can be had for no more than the whole costs.
fn is_cheap(site: &Site, vector: Value, index: Value, depth: u32) -> bool {
    let (body, is_fixed) = (site.body(), site.lane_named(vector, index).is_some());
    let Some(op) = body.defining_op(vector) else {
        return vector.is_constant() && (is_fixed || site.is_splat(vector));
    };
    match body.opcode(op) {
        Opcode::InsertElement => is_fixed && site.as_insertion(vector).is_some(),
        Opcode::Call => is_fixed && site.arguments_of(vector, "stepvector").is_some(),
        _ if !body.has_one_use(vector) => false,
        Opcode::Load | Opcode::FNeg => true,
        opcode if depth < DEEPEST && (opcode.is_binary() || opcode.is_comparison()) => {
            body.operands(op).iter().any(|&it| is_cheap(site, it, index, depth + 1))
        }
        _ => false,
    }
}

/// `extractelement (add v, <1, 2>), 1` --> `add (extractelement v, 1), 2`
pub(super) fn compute_one_lane(site: &mut Site) -> Option<Change> {
    let ([vector, index], body) = (site.operands(), site.body());
    let source = body.defining_op(vector).filter(|_| body.has_one_use(vector))?;
    // Past the last lane the operands would be poison, by which nothing may divide.
    let is_fixed = site.lane_named(vector, index).is_some();
    let inputs = body.inputs(source).to_vec();
    let pays = match body.opcode(source) {
        Opcode::Gep => is_fixed && inputs.iter().filter(|&&it| site.is_vector(it)).count() == 1,
        Opcode::Bitcast => false,
        opcode if opcode.is_cast() => is_fixed || body.block_of(source) == body.block_of(site.op),
        opcode if opcode.is_binary() || opcode.is_comparison() || opcode == Opcode::FNeg => {
            is_cheap(site, vector, index, 0)
                && (is_fixed || site.scope.is_speculatable(body, source))
        }
        _ => false,
    };
    if !pays {
        return None;
    }
    let lane_of = |whole| match site.scope.module.splat_lane(whole) {
        Some(lane) => lane,
        None if site.is_vector(whole) => site.extract_at(whole, index),
        None => whole,
    };
    let lanes = Vec::from_iter(inputs.into_iter().map(lane_of));
    Some(Change::Replace(site.rebuild(source, &lanes)))
}

/// The operation that takes a phi to its next value, if all its other users extract at `index`.
fn only_step(site: &Site, phi: Op, index: Value) -> Option<Op> {
    let (body, vector) = (site.body(), site.body().result(phi));
    if body.use_count(vector).max(body.operands(phi).len()) > MOST_NEIGHBOURS {
        return None;
    }
    let is_extraction =
        |op| body.opcode(op) == Opcode::ExtractElement && body.operand(op, 1) == index;
    let mut others = body.users(vector).filter(|&user| !is_extraction(user));
    let step =
        others.next().filter(|&it| others.next().is_none() && body.opcode(it).is_binary())?;
    let next = body.result(step);
    (body.sole_user(next) == Some(phi) && is_cheap(site, next, index, 0)).then_some(step)
}

/// `extractelement (v = phi [a, v + b]), 1` --> `x = phi [a[1], x + b[1]]`
pub(super) fn recurrence_of_one_lane(site: &mut Site) -> Option<Change> {
    let ([vector, index], body, ty) = (site.operands(), site.body(), site.result_type());
    let phi = body.defined_by(vector, Opcode::Phi)?;
    let step = only_step(site, phi, index).filter(|_| site.lane_named(vector, index).is_some())?;
    let pairs: Vec<(Value, Block)> = body.pairs(phi).collect();
    let has_room = |(at, &(value, block)): (usize, &(Value, Block))| {
        let end = body.terminator(block);
        let is_new = pairs[..at].iter().all(|earlier| earlier.1 != block);
        is_new && !body.opcode(end).is_pad() && body.first_result(end) != Some(value)
    };
    if !pairs.iter().enumerate().all(has_room) {
        return None;
    }
    let (opcode, flags) = (body.opcode(step), body.flags(step));
    let (stepped, editor) = (body.leading_operands::<2>(step), &mut *site.editor);
    let scalar = editor.build_at(Position::Before(phi), NewOp::new(Opcode::Phi, &[]), ty);
    for (value, block) in pairs {
        let is_next = value == editor.body.result(step);
        let place = Position::Before(if is_next { step } else { editor.body.terminator(block) });
        let mut lane_of = |whole| match whole == vector {
            true => scalar,
            false => {
                editor.build_at(place, NewOp::new(Opcode::ExtractElement, &[whole, index]), ty)
            }
        };
        let lane = if is_next {
            let operands = stepped.map(&mut lane_of);
            editor.build_at(place, NewOp::new(opcode, &operands).flags(flags), ty)
        } else {
            lane_of(value)
        };
        editor.body.push_pair(editor.body.defining_op(scalar).expect("a phi"), lane, block);
    }
    let is_twin = |&user: &Op| user != step && user != site.op;
    for twin in Vec::from_iter(editor.body.users(vector).filter(is_twin)) {
        editor.body.replace(twin, scalar);
    }
    Some(Change::Replace(scalar))
}
