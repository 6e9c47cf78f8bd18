//! Parts of structs and arrays that were put there in plain sight.

use foldwright_ir::{Op, Opcode, Value};
use foldwright_rewrite::Facts;

use crate::Scope;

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
