//! Selects and phis that have only one value to choose.

use foldwright_ir::{Definition, Op, Opcode, Value};
use foldwright_rewrite::Facts;

use super::aggregates::may_stand_for;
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
