//! Folds that look into the arms of a `select`, knowing its condition.

use foldwright_ir::{Flags, NewOp, Op, Opcode, Value};
use foldwright_num::IntPredicate;
use foldwright_rewrite::{Change, Editor, Facts};

use super::substituted;
use crate::Scope;
use crate::fold::Supposition;

/// How many operations of an arm may be edited for the condition under which it is chosen.
const EDITED_DEPTH: u32 = 2;
/// The index of each arm, and the truth that chooses it.
const ARMS: [(usize, bool); 2] = [(1, true), (2, false)];

/// The arm that `value` has, if it is a select that `condition` decides.
fn implied_arm(facts: &Facts<'_>, value: Value, condition: Value, truth: bool) -> Option<Value> {
    let [inner, if_true, if_false] = facts.operands_of(value, Opcode::Select)?;
    facts.implies(condition, truth, inner).map(|holds| if holds { if_true } else { if_false })
}

/// The integer that `condition` compares with a constant, and that, if this truth makes them equal.
pub(super) fn equated(facts: &Facts<'_>, condition: Value, truth: bool) -> Option<(Value, Value)> {
    let test = facts.comparison(condition)?.with_truth(truth);
    let is_with_constant = test.predicate == IntPredicate::Eq
        && test.right.is_constant()
        && !test.left.is_constant()
        && facts.width(test.left).is_some();
    (is_with_constant && facts.is_never_undef(test.right)).then_some((test.left, test.right))
}

/// `select (x < 5), (select (x < 9), a, b), c` --> `select (x < 5), a, c`.
pub(super) fn skip_implied_select(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let condition = facts.body.operand(op, 0);
    let (index, value) = ARMS.into_iter().find_map(|(index, truth)| {
        Some((index, implied_arm(&facts, facts.body.operand(op, index), condition, truth)?))
    })?;
    editor.body.set_operand(op, index, value);
    Some(Change::Updated)
}

/// `(x < 5) & (select (x < 9), a, b)` --> `select (x < 5), a, false`.
pub(super) fn junction_with_implied_select(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let ([left, right], conjunction) = facts.any_junction(facts.body.result(op))?;
    let (first, second) =
        [(left, right), (right, left)].into_iter().find_map(|(first, other)| {
            Some((first, implied_arm(&facts, other, first, conjunction)?))
        })?;
    let settled = scope.context.splat(facts.body.ty(first), (!conjunction).into());
    let [if_true, if_false] = if conjunction { [second, settled] } else { [settled, second] };
    Some(Change::Replace(editor.select(first, if_true, if_false)))
}

/// `select (x == 3), (add x, 1), y` --> `select (x == 3), 4, y`.
pub(super) fn refine_arm(scope: Scope<'_>, editor: &mut Editor<'_, '_>, op: Op) -> Option<Change> {
    let facts = editor.facts();
    let condition = facts.body.operand(op, 0);
    facts.width(facts.body.result(op))?;
    let (index, value) = ARMS.into_iter().find_map(|(index, truth)| {
        let arm = Some(facts.body.operand(op, index)).filter(|arm| !arm.is_constant())?;
        let refined = Supposition::new(scope, &facts, condition, truth).refine(arm);
        // The condition says nothing of another use of `undef`. Of two values that it finds
        // equal, neither is the simpler.
        let is_simpler = || {
            facts.comparison(condition).is_none_or(|it| it.with_left(arm).is_none())
                && facts.definition(refined).is_none_or(|it| !facts.body.inputs(it).contains(&arm))
                && facts.is_never_undef(refined)
        };
        (refined != arm && (refined.is_constant() || is_simpler())).then_some((index, refined))
    })?;
    editor.body.set_operand(op, index, value);
    Some(Change::Updated)
}

/// `select (x == 3), (mul x, y), z` --> `select (x == 3), (mul 3, y), z`, and
/// `select c, (add (select c, x, y), 1), z` --> `select c, (add x, 1), z`.
pub(super) fn refine_operands_of_arm(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let condition = facts.body.operand(op, 0);
    let (path, index, value) = ARMS.into_iter().find_map(|(index, truth)| {
        let equal = equated(&facts, condition, truth);
        let simpler = |operand| match equal {
            Some((tested, constant)) if tested == operand => Some(constant),
            _ => implied_arm(&facts, operand, condition, truth),
        };
        private_operand(scope, &facts, facts.body.operand(op, index), &simpler, EDITED_DEPTH)
    })?;
    editor.body.set_operand(path[0], index, value);
    // These now give other values where the arm is not chosen.
    for edited in path {
        scope.drop_undefined_behaviour_annotations(editor.body, edited);
        editor.body.kill_records(editor.body.result(edited));
    }
    Some(Change::Updated)
}

/// An operand that has a `simpler` value, and that only `value` depends on: the operations from its
/// user up to `value`, its index, and the simpler value.
fn private_operand(
    scope: Scope<'_>,
    facts: &Facts<'_>,
    value: Value,
    simpler: &dyn Fn(Value) -> Option<Value>,
    depth: u32,
) -> Option<(Vec<Op>, usize, Value)> {
    let body = facts.body;
    let op = body.defining_op(value).filter(|&op| {
        depth > 0
            && body.has_one_use(value)
            && body.opcode(op).is_lane_wise()
            && body.opcode(op) != Opcode::Freeze
            && scope.is_speculatable(body, op)
    })?;
    let (mut path, index, new) = body.inputs(op).iter().enumerate().find_map(|(index, &it)| {
        (simpler(it).map(|new| (Vec::new(), index, new)))
            .or_else(|| private_operand(scope, facts, it, simpler, depth - 1))
    })?;
    path.push(op);
    Some((path, index, new))
}

/// `select (x == 127), -128, (add nsw x, 1)` --> `add x, 1`.
pub(super) fn drop_needless_special_case(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let body = facts.body;
    let general = ARMS.into_iter().find_map(|(index, truth)| {
        let special = Some(body.operand(op, index)).filter(|&it| facts.int(it).is_some())?;
        let (tested, constant) = equated(&facts, body.operand(op, 0), truth)?;
        let general = body.defining_op(body.operand(op, 3 - index))?;
        let (opcode, operands) =
            (body.opcode(general), substituted(body.inputs(general), tested, constant));
        let (predicate, flags) = (body.predicate(general), Flags::empty());
        let plain = NewOp { predicate, flags, ..NewOp::new(opcode, &operands) };
        let is_integer =
            opcode.is_lane_wise() && operands.iter().all(|&it| facts.width(it).is_some());
        (is_integer && scope.fold_constants(plain, body.result_type(op))? == special)
            .then_some(general)
    })?;
    scope.drop_poison_annotations(editor.body, general);
    Some(Change::Replace(editor.body.result(general)))
}
