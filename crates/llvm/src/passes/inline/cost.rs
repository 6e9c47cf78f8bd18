//! How large a callee is, and whether a call of it is worth replacing.

use foldwright_ir::{Body, Op, Opcode, Value};

use super::fitness::{Needs, needs_of};
use crate::Scope;
use crate::module::AttributeKind;

/// The largest cost of a callee, in machine instructions, less what the call saves.
const USUAL_LIMIT: u32 = 45;
const HINTED_LIMIT: u32 = 65;
const SIZE_LIMIT: u32 = 10;
const COLD_LIMIT: u32 = 9;
/// The same for a function that goes once its only call is inlined.
const LAST_CALL_LIMIT: u32 = 3000;
/// What a call costs besides its arguments: the registers that it spoils.
const CALL_PENALTY: u32 = 5;
/// Instructions that cost nothing must still be copied.
const MOST_FREE_INSTRUCTIONS: u32 = 400;

/// What a callee saves if one argument is of some kind.
#[derive(Clone, Copy, Default)]
struct Savings {
    if_constant: u32,
    if_slot: u32,
}

/// What callers need to know of a finished function.
#[derive(Default)]
pub(super) struct Summary {
    pub instructions: u32,
    cost: u32,
    savings: Vec<Savings>,
    /// None if the function cannot be inlined anywhere.
    pub needs: Option<Needs>,
}

fn cost_of(scope: Scope<'_>, body: &Body, op: Op) -> u32 {
    match body.opcode(op) {
        Opcode::Alloca | Opcode::Br | Opcode::Ret => 0,
        Opcode::Switch => body.operands(op).len() as u32,
        Opcode::Call | Opcode::Invoke
            if !scope.module.callee(body, op).is_some_and(|it| it.is_intrinsic()) =>
        {
            scope.code_size(body, op) + CALL_PENALTY
        }
        _ => scope.code_size(body, op),
    }
}

fn savings_of(scope: Scope<'_>, body: &Body, parameter: Value) -> Savings {
    let is_known = |&it: &Value| it == parameter || it.is_constant();
    let accesses = |pointer| {
        let is_access = |&it: &Op| scope.accessed(body, it).is_some_and(|it| it.0 == pointer);
        body.users(pointer).filter(is_access).count() as u32
    };
    let mut savings = Savings { if_constant: 0, if_slot: accesses(parameter) };
    for user in body.users(parameter).filter(|&it| body.operands(it).len() <= 4) {
        if !body.operands(user).iter().all(is_known) {
            continue;
        }
        match body.opcode(user) {
            Opcode::Gep => savings.if_slot += accesses(body.result(user)),
            // A branch that is decided takes an arm with it.
            Opcode::ICmp | Opcode::CondBr | Opcode::Switch => savings.if_constant += CALL_PENALTY,
            opcode if opcode.is_pure() => savings.if_constant += cost_of(scope, body, user),
            _ => {}
        }
    }
    savings
}

impl Summary {
    pub fn of(scope: Scope<'_>, body: &Body) -> Self {
        let add = |(count, cost): (u32, u32), op| {
            (count + 1, cost.saturating_add(cost_of(scope, body, op)))
        };
        let (instructions, cost) = body.root_ops().fold((0, 0), add);
        let parameters =
            body.arguments(body.entry()).iter().filter(|_| instructions <= MOST_FREE_INSTRUCTIONS);
        let savings = parameters.map(|&it| savings_of(scope, body, it)).collect();
        Self { instructions, cost, savings, needs: needs_of(scope, body) }
    }
}

/// Whether the callee is small enough to be copied to any number of calls like this one.
pub(super) fn is_small(scope: Scope<'_>, body: &Body, call: Op, callee: &Summary) -> bool {
    if callee.instructions > MOST_FREE_INSTRUCTIONS {
        return false;
    }
    let has = |kind| scope.is_call_with(body, call, kind);
    let ends_in_trap = body.opcode(body.terminator(body.block_of(call))) == Opcode::Unreachable;
    let limit = if scope.function_has(AttributeKind::MinSize) || ends_in_trap {
        0
    } else if has(AttributeKind::Cold) {
        COLD_LIMIT
    } else if scope.function_has(AttributeKind::OptSize) {
        SIZE_LIMIT
    } else if has(AttributeKind::InlineHint) {
        HINTED_LIMIT
    } else {
        USUAL_LIMIT
    };
    let saved = scope.module.arguments(body, call).iter().zip(&callee.savings).map(
        |(&argument, savings)| {
            let is_slot =
                body.defined_by(scope.underlying_object(body, argument), Opcode::Alloca).is_some();
            u32::from(argument.is_constant()) * savings.if_constant
                + u32::from(is_slot) * savings.if_slot
        },
    );
    callee.cost <= limit + cost_of(scope, body, call) + saved.sum::<u32>()
}

/// Whether the callee should be moved to its only call.
pub(super) fn is_worth_moving(callee: &Summary) -> bool {
    callee.cost <= LAST_CALL_LIMIT && callee.instructions <= 4 * LAST_CALL_LIMIT
}
