//! Operations that what is known of their operands makes needless.

use foldwright_ir::{Op, Opcode, Value};
use foldwright_num::IntPredicate;
use foldwright_rewrite::{Comparison, Facts};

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
pub(super) fn needless_freeze(_: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    Some(facts.body.operand(op, 0)).filter(|&source| facts.is_well_defined(source))
}

/// `umin(and(x, 7), 9)` --> `and(x, 7)`.
pub(super) fn decided_min_max(_: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let chooses_left = match facts.body.opcode(op) {
        Opcode::UMin => IntPredicate::Ule,
        Opcode::UMax => IntPredicate::Uge,
        Opcode::SMin => IntPredicate::Sle,
        _ => IntPredicate::Sge,
    };
    let [left, right] = facts.body.leading_operands(op);
    let wins = |one, other| facts.decide(Comparison::new(chooses_left, one, other)) == Some(true);
    [(left, right), (right, left)].into_iter().find(|&(one, other)| wins(one, other)).map(|it| it.0)
}
