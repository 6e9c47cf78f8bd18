//! Expressions that give -1, 0 or 1 by the order of two values.

use foldwright_ir::{NewOp, Op, Opcode, Type, Value};
use foldwright_num::{Int, IntPredicate};
use foldwright_rewrite::{Change, Comparison, Editor, Facts};

use crate::Scope;

const DEEPEST: u32 = 3;

/// The comparison that a select or an extension is on.
fn tested(facts: &Facts<'_>, value: Value) -> Option<Comparison> {
    let (body, op) = (facts.body, facts.body.defining_op(value)?);
    matches!(body.opcode(op), Opcode::Select | Opcode::ZExt | Opcode::SExt)
        .then(|| facts.comparison(body.operand(op, 0)))?
}

/// The constant that `value` is where `known` holds, unless it is poison.
fn evaluate(facts: &Facts<'_>, value: Value, known: Comparison, depth: u32) -> Option<Int> {
    if value.is_constant() {
        return facts.int(value);
    }
    let (body, op) = (facts.body, facts.body.defining_op(value).filter(|_| depth > 0)?);
    let operand = |index| evaluate(facts, body.operand(op, index), known, depth - 1);
    let truth = || {
        let asked = Comparison { same_sign: false, ..tested(facts, value)? };
        facts.comparison_implies(known, asked)
    };
    match body.opcode(op) {
        Opcode::Select => operand(if truth()? { 1 } else { 2 }),
        Opcode::ZExt => Some(Int::from_bool(truth()?).zext(facts.width(value)?)),
        Opcode::SExt => Some(Int::from_bool(truth()?).sext(facts.width(value)?)),
        Opcode::Add => Some(operand(0)? + operand(1)?),
        Opcode::Sub => Some(operand(0)? - operand(1)?),
        Opcode::Or => Some(operand(0)? | operand(1)?),
        _ => None,
    }
}

/// `select (x < y), -1, (zext (x != y))` --> `scmp x, y`, in any spelling.
pub(super) fn three_way_comparison(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    use IntPredicate::*;
    let (facts, context) = (editor.facts(), scope.context);
    let (body, result) = (facts.body, facts.body.result(op));
    let of_operand = |index| tested(&facts, body.operand(op, index));
    // Poison in an operand of the first test makes the whole poison.
    let (second, first) = match body.opcode(op) {
        Opcode::Select => (of_operand(1).or_else(|| of_operand(2))?, tested(&facts, result)?),
        _ => (of_operand(1)?, of_operand(0)?),
    };
    let (left, ty) = (first.left, body.ty(first.left));
    second.with_left(left)?;
    facts.width(left)?;
    let has_shape =
        context.with_scalar(ty, Type::I1) == context.with_scalar(body.ty(result), Type::I1);
    (has_shape && facts.width(result)? > 1).then_some(())?;
    let neighbours = facts.int(first.right).map(|it| [it.successor(), it.predecessor()]);
    let neighbours = neighbours.into_iter().flatten().map(|it| context.splat(ty, context.int(it)));
    let (opcode, operands) = [first.right].into_iter().chain(neighbours).find_map(|right| {
        let given = |it| evaluate(&facts, result, Comparison::new(it, left, right), DEEPEST);
        given(Eq).filter(Int::is_zero)?;
        [(Opcode::SCmp, Slt), (Opcode::UCmp, Ult)].into_iter().find_map(|(opcode, less)| {
            match (given(less)?.to_i64()?, given(less.swapped())?.to_i64()?) {
                (-1, 1) => Some((opcode, [left, right])),
                (1, -1) => Some((opcode, [right, left])),
                _ => None,
            }
        })
    })?;
    Some(editor.rewrite_as(NewOp::new(opcode, &operands)))
}
