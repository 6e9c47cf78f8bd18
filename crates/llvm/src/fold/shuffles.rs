//! Lanes of vectors, followed back through insertions and shuffles to where they come from.

use foldwright_ir::{Detail, Op, Opcode, Type, Value};
use foldwright_rewrite::Facts;

use super::aggregates::may_stand_for;
use super::vector_calls::uniform_lane;
use crate::Scope;

/// How far back a lane is followed.
const LONGEST_CHAIN: usize = 32;

/// Where a lane comes from.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Scalar(Value),
    Lane(Value, u32),
}

/// The origin of one lane, which the vector must have.
fn origin(scope: Scope<'_>, facts: &Facts<'_>, mut vector: Value, mut lane: u32) -> Origin {
    let (body, context) = (facts.body, scope.context);
    for _ in 0..LONGEST_CHAIN {
        let Some(source) = body.defining_op(vector) else { break };
        match (body.opcode(source), body.operands(source)) {
            (Opcode::InsertElement, &[rest, scalar, place]) => match context.as_int(place) {
                Some(place) if place.to_u32_saturating() == lane => return Origin::Scalar(scalar),
                Some(_) => vector = rest,
                None => break,
            },
            (Opcode::ShuffleVector, &[left, right]) => {
                let mask = scope.path_of(body, source);
                // The mask of a scalable vector has one entry for all its lanes.
                let index = *mask.get(lane as usize).unwrap_or(&mask[0]);
                if index == Detail::POISON_LANE {
                    return Origin::Scalar(context.poison(context.scalar(body.ty(vector))));
                }
                let count = context.fixed_lanes(body.ty(left)).unwrap_or(1);
                (vector, lane) = if index < count { (left, index) } else { (right, index - count) };
            }
            _ => break,
        }
    }
    let inserted = || {
        Some(scope.module.constant_extract_element(vector, context.int_of(Type::I64, lane.into())))
    };
    let constant = context
        .element(vector, lane.into())
        .or_else(|| context.as_expr(vector).and_then(|_| inserted()));
    constant
        .filter(|&it| context.as_expr(it).is_none_or(|it| it.opcode != Opcode::ExtractElement))
        .map_or(Origin::Lane(vector, lane), Origin::Scalar)
}

/// Whether all lanes of a vector are plainly the same.
pub(super) fn is_splat(scope: Scope<'_>, facts: &Facts<'_>, vector: Value) -> bool {
    match facts.body.defined_by(vector, Opcode::ShuffleVector) {
        Some(shuffle) => {
            scope.path_of(facts.body, shuffle).windows(2).all(|pair| pair[0] == pair[1])
        }
        None => uniform_lane(scope, vector).is_some(),
    }
}

/// `extractelement (insertelement v, x, 1), 1` --> `x`, past other insertions and shuffles.
pub(super) fn extract_known_lane(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let (body, context) = (facts.body, scope.context);
    let [vector, index] = body.leading_operands(op);
    if let Some([_, lane, place]) = facts.operands_of(vector, Opcode::InsertElement)
        && place == index
    {
        return Some(lane);
    }
    let lane = match (
        context.as_int(index).map(|it| it.to_u32_saturating()),
        scope.most_lanes(body.ty(vector)),
    ) {
        (Some(lane), Some(count)) if u64::from(lane) >= count => {
            return Some(context.poison(body.result_type(op)));
        }
        _ if is_splat(scope, facts, vector) => 0,
        (lane, _) => lane?,
    };
    match origin(scope, facts, vector, lane) {
        Origin::Scalar(scalar) => Some(scalar),
        Origin::Lane(..) => None,
    }
}

/// `insertelement v, (extractelement v, i), i` --> `v`; past the last lane, poison.
pub(super) fn insert_same_lane(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let context = scope.context;
    let [vector, lane, index] = facts.body.leading_operands(op);
    let ty = facts.body.ty(vector);
    let bounds = context.as_int(index).zip(context.fixed_lanes(ty));
    if context.is_undef_or_poison(index)
        || bounds.is_some_and(|(at, lanes)| at.to_u32_saturating() >= lanes)
    {
        return Some(context.poison(ty));
    }
    let is_unchanged = facts.operands_of(lane, Opcode::ExtractElement) == Some([vector, index])
        || uniform_lane(scope, vector) == Some(lane);
    if is_unchanged || may_stand_for(scope, facts, vector, lane) {
        return Some(vector);
    }
    let is_expression = context.fixed_lanes(ty).is_none()
        && [vector, lane, index].iter().all(|it| it.is_constant());
    is_expression.then(|| scope.module.constant_insert_element(vector, lane, index))
}

/// `shufflevector (shufflevector v, <1, 0>), <1, 0>` --> `v`, and a shuffle of only constant lanes.
pub(super) fn known_shuffle(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let (body, context, ty) = (facts.body, scope.context, facts.body.result_type(op));
    let lanes = scope.path_of(body, op).len() as u32;
    let origins: Vec<Origin> =
        (0..lanes).map(|lane| origin(scope, facts, body.result(op), lane)).collect();
    let constant = |origin: &Origin| match *origin {
        Origin::Scalar(scalar) if scalar.is_constant() => Some(scalar),
        _ => None,
    };
    let is_fixed = context.fixed_lanes(ty).is_some();
    if let Some(constants) = origins.iter().map(constant).collect::<Option<Vec<_>>>() {
        return Some(if is_fixed {
            context.aggregate(ty, &constants)
        } else {
            context.splat(ty, constants[0])
        });
    }
    let furthest = origins.iter().find_map(|origin| match *origin {
        Origin::Lane(vector, _) => Some(vector),
        Origin::Scalar(_) => None,
    });
    let is_same = |&vector: &Value| {
        let agrees = |(lane, own): (u32, &Origin)| {
            constant(own).is_some_and(|it| context.is_poison(it))
                || *own == origin(scope, facts, vector, lane)
        };
        body.ty(vector) == ty
            && (is_fixed || is_splat(scope, facts, vector))
            && (0..).zip(&origins).all(agrees)
    };
    furthest.into_iter().chain(body.leading_operands::<2>(op)).find(is_same)
}
