//! Makes the few instructions that stand in for branches.

use foldwright_ir::{NewOp, Op, Opcode, Predicate, Type, Value};
use foldwright_num::IntPredicate;

use crate::edit::cfg::{Branch, CfgEditor};
use crate::module::AttachmentKind;

/// The result of a new instruction, or, with that erased, a value that is known to equal it.
pub(super) fn simplified(cfg: &mut CfgEditor<'_>, op: Op) -> Value {
    let result = cfg.body.result(op);
    match cfg.scope.simplify(cfg.body, None, op).filter(|&simpler| simpler != result) {
        Some(simpler) if cfg.scope.is_removable(cfg.body, op) => {
            cfg.body.replace(op, simpler);
            simpler
        }
        _ => result,
    }
}

/// `left opcode right`.
pub(super) fn binary(
    cfg: &mut CfgEditor<'_>,
    next: Op,
    opcode: Opcode,
    left: Value,
    right: Value,
) -> Value {
    let op = cfg.insert(next, NewOp::new(opcode, &[left, right]), cfg.body.ty(left));
    simplified(cfg, op)
}

/// `icmp predicate left, right`, of scalars.
pub(super) fn compare(
    cfg: &mut CfgEditor<'_>,
    next: Op,
    predicate: IntPredicate,
    operands: [Value; 2],
) -> Value {
    cfg.compute(
        next,
        NewOp::new(Opcode::ICmp, &operands).predicate(Predicate::Int(predicate)),
        Type::I1,
    )
}

/// What is true just when a branch on `condition` takes its successor `side`.
pub(super) fn condition_for(
    cfg: &mut CfgEditor<'_>,
    next: Op,
    condition: Value,
    side: usize,
) -> Value {
    if side == 0 {
        return condition;
    }
    binary(cfg, next, Opcode::Xor, condition, Value::TRUE)
}

/// `first || second` or `first && second`, where poison in `second` counts only if `first` does not decide.
pub(super) fn short_circuit(
    cfg: &mut CfgEditor<'_>,
    next: Op,
    opcode: Opcode,
    [first, second]: [Value; 2],
) -> Value {
    if cfg.facts(next).poison_implies(second, first) {
        return binary(cfg, next, opcode, first, second);
    }
    let operands = match opcode {
        Opcode::Or => [first, Value::TRUE, second],
        _ => [first, second, Value::FALSE],
    };
    let select = cfg.insert(next, NewOp::new(Opcode::Select, &operands), Type::I1);
    simplified(cfg, select)
}

/// The one of `values` that belongs to the side that `branch` takes, for `user`, a phi or a store.
pub(super) fn select(
    cfg: &mut CfgEditor<'_>,
    next: Op,
    branch: Branch,
    values: [Value; 2],
    user: Op,
) -> Value {
    let [on_true, on_false] = values;
    if on_true == on_false {
        return on_true;
    }
    let operands = [branch.condition, on_true, on_false];
    let new = NewOp::new(Opcode::Select, &operands).flags(cfg.body.flags(user));
    let select = cfg.insert(next, new, cfg.body.ty(on_true));
    let hints = [AttachmentKind::Prof, AttachmentKind::Unpredictable];
    cfg.scope.copy_attachments(cfg.body, select, branch.op, &hints);
    if let Some(chosen) = cfg.body.first_result(user) {
        cfg.body.derive_name(cfg.body.result(select), chosen, "");
    }
    simplified(cfg, select)
}

/// Prepares an instruction, which is now before `branch`, to run whichever way that goes.
pub(super) fn mark_speculated(cfg: &mut CfgEditor<'_>, op: Op, branch: Op) {
    cfg.scope.drop_undefined_behaviour_annotations(cfg.body, op);
    // Its line would tell a debugger that a path was taken that was not.
    if cfg.body.location(op) != cfg.body.location(branch) {
        let needed = cfg.body.location(op).filter(|_| cfg.body.call_site(op).is_some());
        let location = needed.map(|it| cfg.scope.location_without_line(it.into()).into());
        cfg.body.set_location(op, location);
    }
}
