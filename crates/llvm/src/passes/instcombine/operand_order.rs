//! The canonical order of operands that may be exchanged.

use foldwright_ir::{Op, Opcode, Value};
use foldwright_rewrite::{Change, Editor, Facts};

use crate::Scope;
use crate::module::Slot;

/// Lower for a constant than for an operation on one value, and for that than for the rest.
fn rank(facts: &Facts<'_>, value: Value) -> u8 {
    let body = facts.body;
    let is_unary = |op| match body.opcode(op) {
        Opcode::Sub => body.context().is_zero(body.operand(op, 0)),
        Opcode::Xor => facts.negated(value).is_some(),
        opcode => opcode.is_cast() || opcode == Opcode::FNeg,
    };
    match body.defining_op(value) {
        _ if value.is_constant() => 0,
        Some(op) if is_unary(op) => 1,
        _ => 2,
    }
}

/// `add 1, x` --> `add x, 1`, and `icmp slt 0, x` --> `icmp sgt x, 0`.
pub(super) fn simpler_operand_last(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let [left, right] = editor.body.leading_operands(op);
    let attributes_of = |list, index| scope.module.attributes.id_at(list, Slot::Parameter(index));
    let is_out_of_order = match editor.body.call_site(op) {
        // An argument's attributes would stay behind.
        Some(site) if attributes_of(site.attributes, 0) != attributes_of(site.attributes, 1) => {
            false
        }
        Some(_) => left.is_constant() && !right.is_constant(),
        None => !right.is_constant() && rank(&editor.facts(), left) < rank(&editor.facts(), right),
    };
    if !is_out_of_order {
        return None;
    }
    editor.body.swap_operands(op);
    if let Some(predicate) = editor.body.predicate(op) {
        editor.body.set_predicate(op, predicate.swapped());
    }
    Some(Change::Updated)
}
