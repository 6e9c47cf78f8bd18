//! Parts of structs, arrays and vectors that were put there in plain sight.

use foldwright_ir::{Detail, Op, Opcode, Value};
use foldwright_rewrite::Facts;

use crate::Scope;

/// How far back along a chain of insertions a part is sought.
const LONGEST_CHAIN: usize = 32;

/// `extractvalue (insertvalue s, x, 1), 1` --> `x`, past insertions elsewhere.
pub(super) fn extract_inserted_value(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let body = facts.body;
    let (part, rest) = scope.holder_of(body, body.operand(op, 0), scope.path_of(body, op))?;
    rest.is_empty().then_some(part)
}

/// `{s.0, s.1}` --> `s`.
pub(super) fn rebuilt_aggregate(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let body = facts.body;
    body.defined_by(body.operand(op, 1), Opcode::ExtractValue)?;
    scope.common_source(
        body,
        body.result_type(op),
        &scope.inserted_elements(body, body.result(op))?,
    )
}

/// `insertvalue s, (extractvalue s, 1), 1` --> `s`, and `insertvalue s, poison, 1` --> `s`.
pub(super) fn insert_same_value(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let body = facts.body;
    let [whole, part] = body.leading_operands(op);
    if may_stand_for(scope, facts, whole, part) {
        return Some(whole);
    }
    let extraction = body.defined_by(part, Opcode::ExtractValue)?;
    let source = body.operand(extraction, 0);
    let is_same_place =
        body.detail(extraction) == body.detail(op) && body.ty(source) == body.ty(whole);
    (is_same_place && (source == whole || may_stand_for(scope, facts, source, whole)))
        .then_some(source)
}

/// Whether the constant `vague` leaves room for all or part of `value` in its place.
pub(super) fn may_stand_for(
    scope: Scope<'_>,
    facts: &Facts<'_>,
    value: Value,
    vague: Value,
) -> bool {
    scope.context.is_poison(vague) || scope.context.is_undef(vague) && facts.is_never_poison(value)
}

/// `extractelement (insertelement v, x, 1), 1` --> `x`, past other insertions and shuffles.
pub(super) fn extract_known_lane(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let (body, context) = (facts.body, scope.context);
    let [mut vector, index] = body.leading_operands(op);
    if let Some([_, lane, place]) = facts.operands_of(vector, Opcode::InsertElement)
        && place == index
    {
        return Some(lane);
    }
    let poison = context.poison(body.result_type(op));
    let mut index = context.as_int(index)?.to_u32_saturating();
    for _ in 0..LONGEST_CHAIN {
        let lanes = context.fixed_lanes(body.ty(vector))?;
        if index >= lanes {
            return Some(poison);
        }
        let Some(source) = body.defining_op(vector) else {
            return context.element(vector, index.into());
        };
        match (body.opcode(source), body.operands(source)) {
            (Opcode::InsertElement, &[rest, lane, place]) => {
                if context.as_int(place)?.to_u32_saturating() == index {
                    return Some(lane);
                }
                vector = rest;
            }
            (Opcode::ShuffleVector, &[left, right]) => {
                let count = context.fixed_lanes(body.ty(left))?;
                index = scope.path_of(body, source)[index as usize];
                (vector, index) =
                    if index < count { (left, index) } else { (right, index - count) };
            }
            _ => return None,
        }
    }
    None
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
    let is_unchanged = facts.operands_of(lane, Opcode::ExtractElement) == Some([vector, index]);
    (is_unchanged || may_stand_for(scope, facts, vector, lane)).then_some(vector)
}

/// `shufflevector v, w, <0, 1, poison, 3>` --> `v`.
pub(super) fn identity_shuffle(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let (body, ty) = (facts.body, facts.body.result_type(op));
    let mask = scope.path_of(body, op);
    if mask.iter().all(|&index| index == Detail::POISON_LANE) {
        return Some(scope.context.poison(ty));
    }
    let lanes = scope.context.fixed_lanes(ty).filter(|_| body.ty(body.operand(op, 0)) == ty)?;
    let copies = |first: u32| {
        mask.iter().zip(first..).all(|(&it, own)| it == own || it == Detail::POISON_LANE)
    };
    [0, lanes].into_iter().position(copies).map(|side| body.operand(op, side))
}
