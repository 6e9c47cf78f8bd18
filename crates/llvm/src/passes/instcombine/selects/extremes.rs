//! Selects that are minima or maxima.

use std::cmp::Ordering;

use foldwright_ir::{NewOp, Op, Opcode, Value};
use foldwright_num::IntPredicate;
use foldwright_rewrite::{Change, Editor, Facts};
use smallvec::SmallVec;

use super::substituted;
use crate::Scope;
use crate::edit::Builder;

/// The selects on a comparison with more uses are found only when they are visited.
const MOST_USES: usize = 8;

/// What `select (icmp predicate a, b), a, b` is.
fn extreme(predicate: IntPredicate) -> Option<Opcode> {
    use IntPredicate::*;
    match predicate {
        Ult | Ule => Some(Opcode::UMin),
        Ugt | Uge => Some(Opcode::UMax),
        Slt | Sle => Some(Opcode::SMin),
        Sgt | Sge => Some(Opcode::SMax),
        Eq | Ne => None,
    }
}

/// The minimum or maximum that `op` is, if it selects among the values that it compares, or among
/// their complements.
fn as_extreme(facts: &Facts<'_>, op: Op) -> Option<(Opcode, [Value; 2])> {
    let result = facts.body.first_result(op)?;
    let [condition, if_true, if_false] = facts.operands_of(result, Opcode::Select)?;
    let test = facts.comparison(condition).filter(|_| facts.width(result).is_some())?;
    let choices =
        [([if_true, if_false], test.predicate), ([if_false, if_true], test.predicate.inverted())];
    choices.into_iter().find_map(|(arms, predicate)| {
        if arms == [test.left, test.right] {
            return Some((extreme(predicate)?, arms));
        }
        (facts.negated(arms[0])? == test.left && facts.negated(arms[1])? == test.right)
            .then_some((extreme(predicate.swapped())?, arms))
    })
}

/// `select (x < y), x, y` --> `smin x, y`.
pub(super) fn select_of_compared(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (opcode, operands) = as_extreme(&editor.facts(), op)?;
    Some(editor.rewrite_as(NewOp::new(opcode, &operands)))
}

/// `select (~x < 5), ~x, 5` --> `smin ~x, 5`, before the comparison can become `x > -6`.
pub(super) fn selects_of_compared(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (facts, condition) = (editor.facts(), editor.body.result(op));
    (facts.body.use_count(condition) <= MOST_USES).then_some(())?;
    let selects: SmallVec<[_; 2]> = (facts.body.uses(condition).filter(|it| it.index == 0))
        .filter_map(|it| Some((it.user, as_extreme(&facts, it.user)?)))
        .collect();
    for &(select, (opcode, operands)) in &selects {
        let old = editor.body.result(select);
        let ty = editor.body.ty(old);
        let call = Builder::before(scope, editor.body, select).intrinsic(opcode, &operands, ty);
        let new = editor.body.result(call);
        editor.body.take_name(new, old);
        editor.body.replace(select, new);
    }
    (!selects.is_empty()).then_some(Change::Updated)
}

/// `select (x < 5), (add x, 2), 7` --> `add (smin x, 5), 2`.
pub(super) fn operation_on_extreme(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    use Opcode::*;
    let facts = editor.facts();
    let (body, [condition, if_true, if_false]) = (facts.body, facts.body.leading_operands(op));
    let truth = if_false.is_constant();
    let (variable, constant) = if truth { (if_true, if_false) } else { (if_false, if_true) };
    facts.int(constant).filter(|it| it.width() > 1)?;
    let test = facts.comparison(condition)?.with_truth(truth);
    let (opcode, bound) = (extreme(test.predicate)?, facts.int(test.right)?);
    let applied = body.defining_op(variable).filter(|&applied| match body.opcode(applied) {
        Add | Sub | Mul | Shl | LShr | AShr | And | Or | Xor => body.has_one_use(variable),
        Trunc | ZExt | SExt | UMin | UMax | SMin | SMax => {
            body.has_one_use(variable) || body.has_one_use(condition)
        }
        _ => false,
    })?;
    // The two numbers between which the comparison changes its answer.
    let holds_at_bound = test.predicate.accepts(Ordering::Equal);
    let goes_down = test.predicate.accepts(Ordering::Less) != holds_at_bound;
    let neighbour = if goes_down { bound.predecessor() } else { bound.successor() };
    (test.predicate.holds(&neighbour, &bound) != holds_at_bound).then_some(())?;
    let (context, ty) = (scope.context, body.ty(test.left));
    let limit = [bound, neighbour].map(|it| context.splat(ty, context.int(it))).into_iter().find(
        |&it| {
            let inputs = substituted(body.inputs(applied), test.left, it);
            scope.fold_with(body, applied, &inputs) == Some(constant)
        },
    )?;
    let limited = editor.build(NewOp::new(opcode, &[test.left, limit]), ty);
    let inputs = substituted(editor.body.inputs(applied), test.left, limited);
    // The evaluator has checked the flags for the limit.
    let new = NewOp::new(editor.body.opcode(applied), &inputs).flags(editor.body.flags(applied));
    Some(editor.rewrite_as(new))
}
