//! Operations whose operands are selects.

use foldwright_ir::{Op, Opcode, Position, Value};
use foldwright_num::Int;
use foldwright_rewrite::{Change, Editor, Facts};

use super::arms::equated;
use super::{select_like, substituted};
use crate::Scope;
use crate::fold::outcome_with;
use crate::module::Slot;

/// Builds `op` with other operands, to run whether or not its arm is chosen.
fn speculate(scope: Scope<'_>, editor: &mut Editor<'_, '_>, op: Op, inputs: &[Value]) -> Value {
    let operands = [inputs, &editor.body.operands(op)[inputs.len()..]].concat();
    let copy = editor.body.create_like(op, &operands);
    scope.drop_undefined_behaviour_annotations(editor.body, copy);
    editor.body.place(copy, Position::Before(op));
    editor.body.result(copy)
}

/// `add (select c, 1, x), 2` --> `select c, 3, (add x, 2)`.
pub(in crate::passes::instcombine) fn push_into_select(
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
    let inputs = [1, 2].map(|arm| substituted(body.inputs(op), chosen, body.operand(select, arm)));
    let folded = inputs.each_ref().map(|inputs| scope.fold_with(body, op, inputs));
    let is_worthwhile = match folded {
        [Some(_), Some(_)] => body.has_one_use(chosen) || body.opcode(op).is_comparison(),
        [None, None] => false,
        _ => body.has_one_use(chosen) && scope.is_speculatable(body, op),
    };
    if !is_worthwhile {
        return None;
    }
    let arms =
        [0, 1].map(|it| folded[it].unwrap_or_else(|| speculate(scope, editor, op, &inputs[it])));
    Some(Change::Replace(select_like(scope, editor, select, arms)))
}

/// `mul (select c, a, b), (select c, b, a)` --> `mul a, b`.
pub(super) fn mirrored_selects(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let select = |index| facts.operands_of(facts.body.operand(op, index), Opcode::Select);
    let [condition, one, other] = select(0)?;
    // An argument's attributes need not hold of the other argument.
    let are_alike = facts.body.call_site(op).is_none_or(|site| {
        let [first, second] =
            [0, 1].map(|it| scope.module.attributes.id_at(site.attributes, Slot::Parameter(it)));
        first == second
    });
    (select(1)? == [condition, other, one] && are_alike).then_some(())?;
    editor.body.set_operand(op, 0, one);
    editor.body.set_operand(op, 1, other);
    Some(Change::Updated)
}

/// The operations on two values that are never undefined.
pub(super) fn is_arithmetic(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(
        opcode,
        Add | Sub | Mul | Shl | LShr | AShr | And | Or | Xor | FAdd | FSub | FMul | FDiv
    ) || is_bounding(opcode)
}

fn is_bounding(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, UMin | UMax | SMin | SMax | UAddSat | SAddSat | USubSat | SSubSat)
}

/// What `value` is where `condition` is true and where it is false, if it is a select on it or an
/// extension of it.
fn cases(facts: &Facts<'_>, value: Value, condition: Value) -> Option<[Value; 2]> {
    let (body, op) = (facts.body, facts.body.defining_op(value)?);
    let constant = |number: Int| body.context().splat(body.ty(value), body.context().int(number));
    let extended = |set: fn(u32) -> Int| {
        facts.width(value).map(|width| [constant(set(width)), constant(Int::zero(width))])
    };
    let is_inverted = match *body.inputs(op).first()? {
        source if source == condition => false,
        source => facts.negated(source).filter(|&it| it == condition).map(|_| true)?,
    };
    let [one, other] = match body.opcode(op) {
        Opcode::Select => [body.operand(op, 1), body.operand(op, 2)],
        Opcode::ZExt => extended(Int::one)?,
        Opcode::SExt => extended(Int::all_ones)?,
        _ => return None,
    };
    Some(if is_inverted { [other, one] } else { [one, other] })
}

/// `(select c, a, 0) | (select c, 0, b)` --> `select c, a, b`, and
/// `(select c, 4, x) + (zext c)` --> `select c, 5, x`.
pub(super) fn operation_on_each_arm(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (select, inputs, outcomes) =
        (0..2).find_map(|side| plan_each_arm(scope, &editor.facts(), op, side))?;
    let arms =
        [0, 1].map(|it| outcomes[it].unwrap_or_else(|| speculate(scope, editor, op, &inputs[it])));
    Some(Change::Replace(select_like(scope, editor, select, arms)))
}

/// A select; and for each of its arms, the operands of the operation and what it then comes to.
type ArmPlan = (Op, [[Value; 2]; 2], [Option<Value>; 2]);

fn plan_each_arm(scope: Scope<'_>, facts: &Facts<'_>, op: Op, side: usize) -> Option<ArmPlan> {
    let (body, opcode) = (facts.body, facts.body.opcode(op));
    let (chosen, other) = (body.operand(op, side), body.operand(op, 1 - side));
    let select = body.defined_by(chosen, Opcode::Select)?;
    if other.is_constant() || facts.width(chosen) == Some(1) {
        return None;
    }
    let condition = body.operand(select, 0);
    let dependent = cases(facts, other, condition);
    let others = dependent.unwrap_or_else(|| {
        let given = |truth| equated(facts, condition, truth).filter(|it| it.0 == other);
        [true, false].map(|truth| given(truth).map_or(other, |it| it.1))
    });
    let inputs = [0, 1].map(|arm| {
        let mut inputs = [others[arm]; 2];
        inputs[side] = body.operand(select, arm + 1);
        inputs
    });
    let outcomes = inputs.map(|it| outcome_with(scope, facts, op, &it).map(|it| it.value));
    let dies = body.has_one_use(chosen);
    let is_worthwhile = match outcomes {
        [None, None] => false,
        [Some(_), Some(_)] => dies || dependent.is_some(),
        _ if dependent.is_some() => dies && body.has_one_use(other),
        // With an identity for one arm, the operation is where the rules want it.
        [Some(only), _] | [_, Some(only)] => {
            let is_absorbed = inputs.iter().any(|it| it[0] == it[1]) && opcode == Opcode::Sub;
            dies && only.is_constant()
                && (is_absorbed || others != [other; 2] || is_bounding(opcode))
        }
    };
    is_worthwhile.then_some((select, inputs, outcomes))
}
