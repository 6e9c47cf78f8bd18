//! What is plain to see of an instruction, so that a fold that needs something else is not called.
//!
//! A fold lists the signs of which it needs one. A debug build calls it all the same, and checks
//! that it then does nothing.

use foldwright_ir::{Body, Detail, Op, Opcode, Type, Value};

use crate::Scope;

/// Every instruction has this.
const ANY: u32 = 1;

/// An operand is the result of a phi, of a `select` or of a `getelementptr`.
pub const PHI: u32 = 1 << 1;
pub const SELECT: u32 = 1 << 2;
/// A constant expression counts here too.
pub const GEP: u32 = 1 << 3;
pub const EXPRESSION: u32 = 1 << 4;
/// An operand is a truth, or the result of anything but a phi, an address, a load or a plain call.
pub const COMPUTED: u32 = 1 << 5;

/// The first operand or the result has such a type, or has it in each lane.
pub const POINTER: u32 = 1 << 6;
pub const FLOAT: u32 = 1 << 7;
pub const AGGREGATE: u32 = 1 << 8;

pub const GIVES_POINTER: u32 = 1 << 9;
pub const UNUSED: u32 = 1 << 10;
pub const INTRINSIC: u32 = 1 << 11;
/// It is an address that steps over something other than bytes.
pub const TYPED_STEP: u32 = 1 << 12;

#[inline]
fn of_operand(scope: Scope<'_>, body: &Body, value: Value) -> u32 {
    match body.defining_op(value).map(|op| body.opcode(op)) {
        None if scope.context.as_expr(value).is_some() => EXPRESSION | GEP,
        None | Some(Opcode::Load | Opcode::Call | Opcode::Invoke | Opcode::Alloca) => 0,
        Some(Opcode::Phi) => PHI,
        Some(Opcode::Gep) => GEP,
        Some(Opcode::Select) => SELECT | COMPUTED,
        Some(_) => COMPUTED,
    }
}

#[inline]
fn of_type(scope: Scope<'_>, ty: Type) -> u32 {
    match scope.context.scalar(ty) {
        Type::I1 => COMPUTED,
        lane if lane.is_int() => 0,
        lane if lane.is_pointer() => POINTER,
        lane if lane.is_float() => FLOAT,
        _ => AGGREGATE,
    }
}

#[inline]
pub(super) fn of(scope: Scope<'_>, body: &Body, op: Op) -> u32 {
    let (operands, given) = (body.operands(op), |holds: bool, sign: u32| u32::from(holds) * sign);
    let result = body.first_result(op).map_or(0, |it| of_type(scope, body.ty(it)) & !COMPUTED);
    let own = match body.detail(op) {
        Detail::Gep(indexed) => given(indexed != Type::I8, TYPED_STEP),
        Detail::Call(_) => {
            given(scope.module.callee(body, op).is_some_and(|it| it.is_intrinsic()), INTRINSIC)
        }
        _ => 0,
    };
    let first = operands.first().map_or(0, |&it| of_type(scope, body.ty(it)));
    let others = given(result & POINTER != 0, GIVES_POINTER) | given(body.is_unused(op), UNUSED);
    operands
        .iter()
        .fold(ANY | own | first | result | others, |signs, &it| signs | of_operand(scope, body, it))
}
