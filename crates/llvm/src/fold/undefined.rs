//! Operations of which one operand is poison or `undef`, or is sure to make them undefined.

use foldwright_ir::{Flags, Op, Opcode, Type, Value};
use foldwright_num::{Float, Int};
use foldwright_rewrite::eval::{Lane, is_extreme};
use foldwright_rewrite::{Facts, Host};

use crate::Scope;

/// `add x, poison` --> `poison`, `and x, undef` --> `0`, `udiv x, 0` --> `poison`, and so on.
pub(super) fn undefined_operand(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let (body, context) = (facts.body, scope.context);
    body.operands(op).iter().any(|operand| operand.is_constant()).then_some(())?;
    let (opcode, ty, operands) = (body.opcode(op), body.result_type(op), body.inputs(op));
    if opcode.is_division() && has_forbidden_lane(scope, operands[1]) {
        return Some(context.poison(ty));
    }
    let index = operands.iter().rposition(|&operand| context.is_undef_or_poison(operand))?;
    let passes_poison = match opcode {
        Opcode::Select | Opcode::Freeze => false,
        Opcode::Gep | Opcode::Bitcast | Opcode::ExtractElement | Opcode::ExtractValue => true,
        _ => opcode.is_lane_wise() || opcode.gives_pair(),
    };
    if is_extreme(opcode) {
        Some(operands[1 - index])
    } else if !passes_poison {
        None
    } else if operands.iter().any(|&operand| context.is_poison(operand)) {
        Some(context.poison(ty))
    } else {
        with_undef(scope, facts, op, index)
    }
}

/// Whether some lane of a divisor is zero, or may be chosen to be.
fn has_forbidden_lane(scope: Scope<'_>, divisor: Value) -> bool {
    let is_forbidden =
        |value| scope.context.is_zero(value) || scope.context.is_undef_or_poison(value);
    let is_vector =
        scope.context.constant(divisor).is_some_and(|it| scope.context.is_vector(it.ty));
    is_forbidden(divisor)
        || is_vector
            && scope.context.as_expr(divisor).is_none()
            && scope.context.constant_parts(divisor).iter().any(|&lane| is_forbidden(lane))
}

/// The result when operand `index` is `undef` and is given the most convenient value.
fn with_undef(scope: Scope<'_>, facts: &Facts<'_>, op: Op, index: usize) -> Option<Value> {
    let (body, context) = (facts.body, scope.context);
    let ty = body.result_type(op);
    let int = |make: fn(u32) -> Int| {
        Some(scope.constant_of(ty, Lane::Int(make(context.lane_width(ty)?))))
    };
    match body.opcode(op) {
        Opcode::Add | Opcode::Sub | Opcode::Xor => Some(context.undef(ty)),
        Opcode::Gep if index == 0 => Some(context.undef(ty)),
        opcode if opcode.is_shift() && index == 1 => Some(context.poison(ty)),
        opcode if opcode.is_shift() && !body.flags(op).is_empty() => Some(context.undef(ty)),
        Opcode::ExtractElement if index == 1 => Some(context.poison(ty)),
        opcode if opcode.is_shift() || opcode.is_division() => int(Int::zero),
        Opcode::And | Opcode::Mul | Opcode::UMin | Opcode::USubSat | Opcode::SSubSat => {
            int(Int::zero)
        }
        Opcode::Or | Opcode::UMax | Opcode::UAddSat | Opcode::SAddSat => int(Int::all_ones),
        Opcode::SMin => int(Int::signed_min),
        Opcode::SMax => int(Int::signed_max),
        Opcode::ICmp => {
            let holds = body.int_predicate(op)?.accepts(std::cmp::Ordering::Equal);
            Some(context.splat(ty, holds.into()))
        }
        Opcode::FCmp => match body.predicate(op)? {
            foldwright_ir::Predicate::Float(it) => Some(context.splat(ty, it.accepts(None).into())),
            foldwright_ir::Predicate::Int(_) => None,
        },
        Opcode::UAddOverflow | Opcode::SAddOverflow => {
            let &[sum, flag] = context.struct_body(ty)?.fields else { return None };
            Some(context.aggregate(ty, &[context.int_of(sum, -1), context.zero(flag)]))
        }
        opcode if opcode.gives_pair() && opcode != Opcode::Frexp => Some(context.zero(ty)),
        Opcode::Fshl | Opcode::Fshr => {
            let kept = body.operand(op, usize::from(body.opcode(op) == Opcode::Fshr));
            (index == 2 || body.inputs(op)[..2].iter().all(|&it| context.is_undef(it)))
                .then_some(kept)
        }
        Opcode::Ldexp if index == 1 => Some(body.operand(op, 0)),
        Opcode::FAdd
        | Opcode::FSub
        | Opcode::FMul
        | Opcode::FDiv
        | Opcode::FRem
        | Opcode::Fma
        | Opcode::FMulAdd
        | Opcode::Ldexp
            if !scope.float_environment().strict =>
        {
            arithmetic_of_undef(scope, ty, body.flags(op))
        }
        _ => None,
    }
}

/// What arithmetic gives when an `undef` operand is taken for a NaN, or for what its flags forbid.
pub(super) fn arithmetic_of_undef(scope: Scope<'_>, ty: Type, flags: Flags) -> Option<Value> {
    let nan = Lane::Float(Float::nan(scope.context.scalar(ty).float_kind()?));
    Some(scope.constant_of(
        ty,
        if flags.intersects(Flags::NNAN | Flags::NINF) { Lane::Poison } else { nan },
    ))
}
