//! Calls of the intrinsics that have no opcode of their own, and of the math library.

use foldwright_ir::{Body, ConstantKind, NewOp, Op, Opcode, TailCall, Type, Value};
use foldwright_num::{Arithmetic, Float, FloatKind, Int, Round, Status};
use foldwright_rewrite::eval::{self, Lane, LaneType, Mode, Operation};
use foldwright_rewrite::{Facts, Host};
use smallvec::SmallVec;

use super::{constrained, memory, vector_calls};
use crate::{Scope, intrinsics};

/// How deep in aggregates a constant is searched for an address.
const DEEPEST_LITERAL: u32 = 4;

/// `cos(0.0)` --> `1.0`, `smul.fix(x, 0, 3)` --> `0`, and likewise for other known functions.
pub(super) fn known_call(scope: Scope<'_>, facts: &Facts<'_>, call: Op) -> Option<Value> {
    let (body, context) = (facts.body, scope.context);
    let (arguments, ty) = (scope.module.arguments(body, call), body.result_type(call));
    body.call_site(call).filter(|site| site.tail != TailCall::MustTail)?;
    let callee = *body.operands(call).last()?;
    let is_null = context.is_zero(callee) && !scope.is_null_valid(body.ty(callee).address_space()?);
    if is_null || context.is_undef_or_poison(callee) {
        return (ty != Type::TOKEN).then(|| context.poison(ty));
    }
    let Some(name) = scope.intrinsic_name(body, call) else {
        arguments.first().filter(|first| first.is_constant())?;
        return scope
            .evaluate_math_call(body, call)
            .or_else(|| exact_library_result(scope, body, call));
    };
    match (name, arguments) {
        ("is.constant", &[value]) => {
            is_literal(scope, value, DEEPEST_LITERAL).then_some(Value::TRUE)
        }
        ("vscale", _) => {
            Some(context.int(scope.declared_range(body, body.result(call))?.as_single()?))
        }
        ("arithmetic.fence", &[value]) => {
            Some(value).filter(|&it| scope.gives_intrinsic(body, it, name).is_some())
        }
        ("smul.fix" | "smul.fix.sat" | "umul.fix" | "umul.fix.sat", &[left, right, scale]) => {
            let scale = context.as_int(scale)?.to_u32_saturating();
            let format = FixedPoint {
                signed: name.starts_with('s'),
                saturates: name.ends_with("sat"),
                scale,
            };
            format.known_product(scope, facts, [left, right])
        }
        ("lround" | "llround" | "lrint" | "llrint", &[value])
            if !scope.float_environment().strict =>
        {
            let round = if name.ends_with("round") {
                Round::NearestTiesToAway
            } else {
                Round::NearestTiesToEven
            };
            scope.map_lanes(ty, &[value], |lanes| {
                rounded_to_int(lanes[0].as_float()?, round, context.lane_width(ty)?)
            })
        }
        ("convert.from.fp16", &[bits]) => {
            converted(scope, scope.bitcast_constant(bits, Type::float(FloatKind::Half))?, ty)
        }
        ("convert.to.fp16", &[value]) => {
            scope.bitcast_constant(converted(scope, value, Type::float(FloatKind::Half))?, ty)
        }
        ("sincos" | "sinhcosh", &[value]) => {
            let opcodes = if name == "sincos" {
                [Opcode::Sin, Opcode::Cos]
            } else {
                [Opcode::Sinh, Opcode::Cosh]
            };
            let [sine, cosine] =
                opcodes.map(|it| scope.fold_constants(NewOp::new(it, &[value]), body.ty(value)));
            Some(context.aggregate(ty, &[sine?, cosine?]))
        }
        _ => constrained::constrained_result(scope, facts, call, name)
            .or_else(|| vector_calls::vector_result(scope, facts, call, name))
            .or_else(|| memory::pointer_result(scope, facts, call, name)),
    }
}

/// Whether a constant is one that the linker has no say in.
fn is_literal(scope: Scope<'_>, value: Value, depth: u32) -> bool {
    use ConstantKind::*;
    const MOST_PARTS: usize = 16;
    let parts = scope.context.constant_parts(value);
    match scope.context.constant_kind(value) {
        Some(Int(_) | Float(_) | Zero | Undef | Poison | Bytes(_)) => true,
        Some(Splat(_) | Aggregate(_)) if depth > 0 && parts.len() <= MOST_PARTS => {
            parts.iter().all(|&part| is_literal(scope, part, depth - 1))
        }
        _ => false,
    }
}

fn converted(scope: Scope<'_>, value: Value, ty: Type) -> Option<Value> {
    Some(scope.context.float(scope.context.as_float(value)?.convert(ty.float_kind()?).0))
}

fn rounded_to_int(number: Float, round: Round, width: u32) -> Option<Lane> {
    let (whole, status) = number.round_to_integral(round).to_int(width, true);
    status.is_empty().then_some(Lane::Int(whole))
}

/// Integers that stand for multiples of `2^-scale`.
struct FixedPoint {
    signed: bool,
    saturates: bool,
    scale: u32,
}

impl FixedPoint {
    fn known_product(
        &self,
        scope: Scope<'_>,
        facts: &Facts<'_>,
        [left, right]: [Value; 2],
    ) -> Option<Value> {
        let (context, ty) = (scope.context, facts.body.ty(left));
        let constant = scope.map_lanes(ty, &[left, right], |lanes| match lanes {
            [Lane::Poison, _] | [_, Lane::Poison] => Some(Lane::Poison),
            [Lane::Int(left), Lane::Int(right)] => self.product(left, right).map(Lane::Int),
            _ => Some(Lane::zero(LaneType::of(context, ty)?)),
        });
        constant.or_else(|| {
            [(left, right), (right, left)].into_iter().find_map(|(value, factor)| {
                if context.is_zero(factor) || context.is_undef_or_poison(factor) {
                    return Some(context.zero(ty));
                }
                let factor = facts.int(factor).filter(|it| !self.signed || !it.is_negative())?;
                (factor.is_power_of_two() && factor.trailing_zeros() == self.scale).then_some(value)
            })
        })
    }

    /// Rounds down, which is one of the directions that are allowed.
    fn product(&self, left: &Int, right: &Int) -> Option<Int> {
        const WIDEST: u32 = 1024;
        let width = Some(left.width()).filter(|&width| width <= WIDEST)?;
        let widen =
            |it: &Int| if self.signed { it.sext(2 * width + 1) } else { it.zext(2 * width + 1) };
        let exact = (widen(left) * widen(right)).ashr(self.scale);
        let (least, most) = match self.signed {
            true => (Int::signed_min(width), Int::signed_max(width)),
            false => (Int::zero(width), Int::all_ones(width)),
        };
        Some(
            if self.saturates { exact.smax(&widen(&least)).smin(&widen(&most)) } else { exact }
                .trunc(width),
        )
    }
}

/// The result of a function of `<math.h>` that has no opcode, if it raises no exception.
fn exact_library_result(scope: Scope<'_>, body: &Body, call: Op) -> Option<Value> {
    let (context, ty) = (scope.context, body.result_type(call));
    let arguments = scope.module.arguments(body, call);
    let numbers: SmallVec<[Float; 2]> =
        arguments.iter().map(|&it| context.as_float(it)).collect::<Option<_>>()?;
    let kind = numbers.first()?.kind();
    let is_plain = |it: &Float| {
        it.kind() == kind && it.is_finite() && !it.is_subnormal() && it.fits_precision()
    };
    numbers.iter().all(is_plain).then_some(())?;
    let exponent =
        |number: Float| Some(Int::from_i64(ty.int_width().unwrap_or(32), number.ilogb()?.into()));
    let (number, status) = match (scope.math_name(body, call, kind)?, &numbers[..]) {
        ("ilogb", &[number]) if ty == scope.c_int() => return Some(context.int(exponent(number)?)),
        ("logb", &[number]) => Float::from_int(kind, &exponent(number)?, true),
        ("remainder", &[left, right]) => {
            left.apply(Arithmetic::Remainder, right, Round::NearestTiesToEven)
        }
        _ => return None,
    };
    (status == Status::OK && !number.is_subnormal() && ty == Type::float(kind))
        .then(|| context.float(number))
}

impl Scope<'_> {
    /// The name of the intrinsic that `op` calls, without `llvm.` and without types.
    pub(crate) fn intrinsic_name(&self, body: &Body, op: Op) -> Option<&'static str> {
        Some(intrinsics::lookup(&self.module.callee(body, op)?.name)?.short_name())
    }

    /// The arguments, if `value` is the result of the intrinsic with this name.
    pub(crate) fn gives_intrinsic<'b>(
        &self,
        body: &'b Body,
        value: Value,
        name: &str,
    ) -> Option<&'b [Value]> {
        let call = body.defined_by(value, Opcode::Call)?;
        (self.intrinsic_name(body, call)? == name).then(|| self.module.arguments(body, call))
    }

    /// The result of a call of `<math.h>` on constants, if it leaves `errno` alone.
    pub(crate) fn evaluate_math_call(&self, body: &Body, call: Op) -> Option<Value> {
        let kind = body.result_type(call).float_kind()?;
        let lane = |&argument| self.context.as_float(argument).map(Lane::Float);
        let lanes: SmallVec<[Lane; 2]> =
            self.module.arguments(body, call).iter().map(lane).collect::<Option<_>>()?;
        let opcode = self.math_call(body, call).filter(|&it| !eval::may_set_errno(it, &lanes))?;
        let operation = Operation::new(opcode, LaneType::Float(kind));
        let result =
            eval::evaluate_lane(Mode::Replace, &self.float_environment(), &operation, &lanes);
        Some(self.context.float(result.value()?.as_float()?))
    }
}
