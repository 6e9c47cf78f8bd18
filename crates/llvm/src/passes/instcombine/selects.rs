//! Folds that look into the arms of a `select`, knowing its condition.

use foldwright_ir::{Op, Opcode, Position, Value};
use foldwright_num::IntPredicate;
use foldwright_rewrite::{Change, Editor, Facts};
use smallvec::SmallVec;

use crate::Scope;
use crate::module::AttachmentKind;

/// `operands` with `new` for each `old`.
fn substituted(operands: &[Value], old: Value, new: Value) -> SmallVec<[Value; 4]> {
    operands.iter().map(|&operand| if operand == old { new } else { operand }).collect()
}

/// `add (select c, 1, x), 2` --> `select c, 3, (add x, 2)`.
pub(super) fn push_into_select(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let body = &*editor.body;
    let mut variables = body.inputs(op).iter().copied().filter(|operand| !operand.is_constant());
    let chosen = variables.next()?;
    let select = body.defined_by(chosen, Opcode::Select).filter(|_| variables.next().is_none())?;
    // Selects of truths are junctions, which have folds of their own.
    if scope.context.lane_width(body.ty(chosen)) == Some(1) {
        return None;
    }
    let [condition, arms @ ..] = body.leading_operands::<3>(select);
    let folded =
        arms.map(|arm| scope.fold_with(body, op, &substituted(body.inputs(op), chosen, arm)));
    let is_worthwhile = match folded {
        [Some(_), Some(_)] => body.has_one_use(chosen) || body.opcode(op).is_comparison(),
        [None, None] => false,
        // The other arm's operation will run whether or not it is chosen.
        _ => body.has_one_use(chosen) && scope.is_speculatable(body, op),
    };
    if !is_worthwhile {
        return None;
    }
    let [if_true, if_false] = [0, 1].map(|side| {
        folded[side].unwrap_or_else(|| {
            let operands = substituted(editor.body.operands(op), chosen, arms[side]);
            let copy = editor.body.create_like(op, &operands);
            scope.drop_undefined_behaviour_annotations(editor.body, copy);
            editor.body.place(copy, Position::Before(op));
            editor.body.result(copy)
        })
    });
    let result = editor.select(condition, if_true, if_false);
    let weights = scope.module.attachment(editor.body, select, AttachmentKind::Prof);
    scope.module.attach(
        editor.body,
        editor.body.defining_op(result)?,
        AttachmentKind::Prof,
        weights,
    );
    Some(Change::Replace(result))
}

/// `select (x < 5), (select (x < 9), a, b), c` --> `select (x < 5), a, c`.
pub(super) fn skip_implied_select(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let condition = facts.body.operand(op, 0);
    let (index, value) = [(1, true), (2, false)].into_iter().find_map(|(index, truth)| {
        let [inner, if_true, if_false] =
            facts.operands_of(facts.body.operand(op, index), Opcode::Select)?;
        facts
            .implies(condition, truth, inner)
            .map(|holds| (index, if holds { if_true } else { if_false }))
    })?;
    editor.body.set_operand(op, index, value);
    Some(Change::Updated)
}

/// For a select on `x == C`: `x`, `C`, and the index of the arm that is chosen when they are equal.
fn tested_constant(facts: &Facts<'_>, select: Op) -> Option<(Value, Value, usize)> {
    let test =
        facts.comparison(facts.body.operand(select, 0)).filter(|it| it.predicate.is_equality())?;
    facts.int(test.right)?;
    Some((test.left, test.right, if test.predicate == IntPredicate::Eq { 1 } else { 2 }))
}

/// What the lane-wise operation that defines `arm` gives when `old` is the constant `new`.
fn value_given(
    scope: Scope<'_>,
    facts: &Facts<'_>,
    arm: Value,
    old: Value,
    new: Value,
) -> Option<Value> {
    let op = facts.definition(arm).filter(|&op| facts.body.opcode(op).is_lane_wise())?;
    scope.fold_with(facts.body, op, &substituted(facts.body.inputs(op), old, new))
}

/// `select (x == 3), (add x, 1), y` --> `select (x == 3), 4, y`, and
/// `select (x == 3), 4, (add x, 1)` --> `add x, 1`.
pub(super) fn use_tested_constant(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let (tested, constant, index) = tested_constant(&facts, op)?;
    let (if_equal, otherwise) = (facts.body.operand(op, index), facts.body.operand(op, 3 - index));
    let known = value_given(scope, &facts, if_equal, tested, constant)
        .filter(|_| facts.is_never_undef(tested));
    // The evaluator has checked the operation's flags for this value, but not its annotations.
    let agrees = facts.int(if_equal).is_some()
        && value_given(scope, &facts, otherwise, tested, constant) == Some(if_equal)
        && facts
            .definition(otherwise)
            .is_some_and(|it| !scope.has_poison_annotations(facts.body, it));
    if agrees {
        return Some(Change::Replace(otherwise));
    }
    editor.body.set_operand(op, index, known?);
    Some(Change::Updated)
}
