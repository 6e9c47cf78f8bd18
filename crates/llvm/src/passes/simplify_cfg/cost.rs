//! Whether running an instruction needlessly is safe, and whether it is worth it.

use foldwright_ir::{Body, Op, Opcode, Type};
use foldwright_num::Int;

use crate::Scope;
use crate::analysis::Step;
use crate::edit::cfg::Branch;
use crate::module::AttachmentKind;

/// The cost of a division or a mathematical function. Most instructions cost one.
pub(super) const EXPENSIVE: u32 = 4;
/// A branch that goes one way so often is well predicted, and cheaper than any select.
const PREDICTABLE_PERCENT: u64 = 99;

/// Whether `op` may run just before `branch`, though the program might not have run it.
pub(super) fn can_speculate(scope: Scope<'_>, body: &Body, op: Op, branch: Op) -> bool {
    match (body.opcode(op), body.access(op)) {
        (Opcode::Load, Some(access)) => {
            let (pointer, ty) = (body.operand(op, 0), body.result_type(op));
            // What a neighbour promises of its result is dropped when it moves too.
            let origin = body.defining_op(scope.underlying_object(body, pointer));
            access.is_unordered()
                && origin.is_none_or(|it| body.block_of(it) != body.block_of(op))
                && scope.is_safe_to_load(body, pointer, ty, access.alignment, branch)
        }
        _ => scope.is_speculatable(body, op) && body.result_type(op) != Type::TOKEN,
    }
}

/// About how many machine instructions `op` becomes.
pub fn of(scope: Scope<'_>, body: &Body, op: Op) -> u32 {
    use Opcode::*;
    match body.opcode(op) {
        Freeze | ExtractValue => 0,
        Gep => (!fits_addressing_mode(scope, body, op)).into(),
        opcode if opcode.is_cast() => (!is_free_cast(scope, body, op)).into(),
        UDiv | URem if scope.splat_int(body.operand(op, 1)).is_some_and(Int::is_power_of_two) => 1,
        UDiv | SDiv | URem | SRem | FDiv | FRem => EXPENSIVE,
        Pow | Exp | Exp2 | Exp10 | Log | Log2 | Log10 | Sin | Cos | Tan | Asin | Acos | Atan
        | Atan2 | Sinh | Cosh | Tanh => EXPENSIVE,
        _ => 1,
    }
}

/// Whether a cast only gives another name to a register.
fn is_free_cast(scope: Scope<'_>, body: &Body, cast: Op) -> bool {
    let (from, to) = (body.ty(body.operand(cast, 0)), body.result_type(cast));
    let layout = &scope.module.data_layout;
    let is_register = |ty: Type| ty.int_width().is_some_and(|width| layout.is_legal_integer(width));
    let bits = |ty: Type| ty.int_width().or(ty.address_space().map(|it| layout.pointer_bits(it)));
    match body.opcode(cast) {
        Opcode::Bitcast => from == to,
        Opcode::Trunc => is_register(to) || is_register(from),
        Opcode::ZExt => {
            (from, to) == (Type::I32, Type::I64) && is_register(from) && is_register(to)
        }
        Opcode::PtrToInt | Opcode::PtrToAddr => is_register(to) && bits(to) >= bits(from),
        Opcode::IntToPtr => is_register(from) && bits(from) <= bits(to),
        _ => false,
    }
}

/// Whether an address is a base, a constant and at most one index with a small scale.
fn fits_addressing_mode(scope: Scope<'_>, body: &Body, op: Op) -> bool {
    scope.as_gep(body, body.result(op)).is_some_and(|gep| {
        let mut variable = scope.gep_steps(gep).filter(|&step| scope.step_offset(step).is_none());
        matches!(variable.next(), None | Some(Step::Scaled { stride: 1 | 2 | 4 | 8, .. }))
            && variable.next().is_none()
    })
}

/// Whether the profile says that a branch nearly always takes its successor `side`.
pub(super) fn is_predictable(scope: Scope<'_>, body: &Body, branch: Branch, side: usize) -> bool {
    scope.module.attachment(body, branch.op, AttachmentKind::Unpredictable).is_none()
        && scope.branch_weights(body, branch.op).is_some_and(|weights| {
            weights[side] > 0
                && weights[side] * 100 >= (weights[0] + weights[1]) * PREDICTABLE_PERCENT
        })
}
