//! Selects and phis that have only one value to choose.

use foldwright_ir::{Definition, Op, Opcode, Value};
use foldwright_rewrite::Facts;

use super::aggregates::may_stand_for;
use super::supposition::Supposition;
use crate::Scope;

/// `select c, x, poison` --> `x`, and a select whose condition is already settled.
pub(super) fn decided_select(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let [condition, if_true, if_false] = facts.body.leading_operands(op);
    if scope.context.is_poison(condition) {
        return Some(scope.context.poison(facts.body.result_type(op)));
    }
    if scope.context.is_undef(condition) {
        return Some(if if_false.is_constant() { if_false } else { if_true });
    }
    if may_stand_for(scope, facts, if_false, if_true) {
        return Some(if_false);
    }
    if may_stand_for(scope, facts, if_true, if_false) {
        return Some(if_true);
    }
    facts.truth(condition).map(|truth| if truth { if_true } else { if_false })
}

/// `select c, <1, poison>, <poison, 2>` --> `<1, 2>`.
pub(super) fn merged_constant_arms(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let (context, ty) = (scope.context, facts.body.result_type(op));
    let [condition, if_true, if_false] = facts.body.leading_operands(op);
    let count = context.fixed_lanes(ty).filter(|_| {
        !context.constant_parts(if_true).is_empty() || !context.constant_parts(if_false).is_empty()
    })?;
    let merge = |lane: u32| {
        let [one, other] = [if_true, if_false].map(|arm| context.element(arm, lane.into()));
        match (one?, other?, context.element(condition, lane.into())) {
            (one, _, Some(Value::TRUE)) => Some(one),
            (_, other, Some(Value::FALSE)) => Some(other),
            (one, other, _) if one == other || may_stand_for(scope, facts, one, other) => Some(one),
            (one, other, _) => may_stand_for(scope, facts, other, one).then_some(other),
        }
    };
    Some(context.aggregate(ty, &(0..count).map(merge).collect::<Option<Vec<_>>>()?))
}

/// `select (y == 0), x, (x + y)` --> `x + y`: one arm does for the other where that is chosen.
pub(super) fn select_of_equal_arms(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let [condition, if_true, if_false] = facts.body.leading_operands(op);
    if if_true.is_constant() && if_false.is_constant() {
        return None;
    }
    [(true, if_true, if_false), (false, if_false, if_true)].into_iter().find_map(
        |(truth, chosen, other)| {
            let supposition = Supposition::new(scope, facts, condition, truth);
            supposition.does_for(other, supposition.refine(chosen)).then_some(other)
        },
    )
}

/// `phi [x, a], [x, b], [itself, c], [undef, d]` --> `x`.
pub(super) fn phi_of_one_value(scope: Scope<'_>, facts: &Facts<'_>, phi: Op) -> Option<Value> {
    let (body, context) = (facts.body, scope.context);
    let own = body.result(phi);
    let (mut common, mut has_undef, mut has_poison) = (None, false, false);
    for &value in body.operands(phi) {
        if value == own || Some(value) == common {
            continue;
        } else if context.is_poison(value) {
            has_poison = true;
        } else if context.is_undef(value) {
            has_undef = true;
        } else if common.replace(value).is_some() {
            return None;
        }
    }
    let Some(common) = common else {
        return Some(if has_undef {
            context.undef(body.ty(own))
        } else {
            context.poison(body.ty(own))
        });
    };
    // A value that comes in on every edge is defined above the phi, unless none of them runs.
    let is_usable = !has_undef && !has_poison || is_defined_above(facts, common, phi);
    (is_usable && (!has_undef || facts.is_never_poison(common))).then_some(common)
}

fn is_defined_above(facts: &Facts<'_>, value: Value, phi: Op) -> bool {
    let body = facts.body;
    let Definition::Result(source) = body.definition(value) else { return true };
    match facts.surroundings.dominators {
        _ if body.block_of(source) == body.block_of(phi) => false,
        Some(tree) => tree.is_available(body, value, phi),
        None => {
            body.block_of(source) == body.entry()
                && !matches!(body.opcode(source), Opcode::Invoke | Opcode::CallBr)
        }
    }
}
