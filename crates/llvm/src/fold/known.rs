//! Operations that what is known of their operands makes needless.

use foldwright_ir::{Op, Opcode, Value};
use foldwright_num::Float;
use foldwright_rewrite::eval::Lane;
use foldwright_rewrite::{Comparison, Facts, Host};

use super::hypothetical::{choosing_predicate, outcome_with};
use crate::Scope;

/// `bitcast (bitcast x)` --> `x` where the types agree, and so `bitcast x` to its own type.
pub(super) fn needless_bitcast(_: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let source = facts.body.operand(op, 0);
    let inner = facts.operands_of(source, Opcode::Bitcast).map(|[inner]| inner);
    [Some(source), inner]
        .into_iter()
        .flatten()
        .find(|&it| facts.body.ty(it) == facts.body.result_type(op))
}

/// `freeze x` --> `x` where `x` is neither `undef` nor poison.
pub(super) fn needless_freeze(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let source = facts.body.operand(op, 0);
    let is_required = |user| scope.requires_defined(facts.body, user, source);
    (facts.is_well_defined(source) || scope.has_sure_user(facts, source, is_required))
        .then_some(source)
}

/// `usub.with.overflow(x, x)` --> `{0, false}`, and likewise a product with zero.
pub(super) fn decided_pair(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    outcome_with(scope, facts, op, facts.body.inputs(op)).map(|it| it.value)
}

/// `powi(x, 0)` --> `1.0`, `powi(x, 1)` --> `x`, and `ldexp(x, 0)` --> `x`.
pub(super) fn trivial_exponent(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let [base, exponent] = facts.body.leading_operands(op);
    let Lane::Int(exponent) = scope.constant(facts.body, exponent, true)? else { return None };
    match (facts.body.opcode(op), exponent.to_i64()?) {
        (Opcode::Ldexp, 0) | (Opcode::Powi, 1) => Some(base),
        (Opcode::Powi, 0) => Some(
            scope
                .constant_of(facts.body.ty(base), Lane::Float(Float::one(facts.float_kind(base)?))),
        ),
        _ => None,
    }
}

/// `umin(and(x, 7), 9)` --> `and(x, 7)`.
pub(super) fn decided_min_max(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let chooses_left = choosing_predicate(facts.body.opcode(op))?;
    let [left, right] = facts.body.leading_operands(op);
    let wins = |one, other| facts.decide(Comparison::new(chooses_left, one, other)) == Some(true);
    let chosen =
        [(left, right), (right, left)].into_iter().find(|&(one, other)| wins(one, other))?.0;
    Some(
        scope
            .constant(facts.body, chosen, true)
            .map_or(chosen, |it| scope.constant_of(facts.body.ty(chosen), it)),
    )
}
