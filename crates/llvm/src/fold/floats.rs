//! Operations on floats whose result follows from the classes and signs of their operands.

use foldwright_ir::{ConstantKind, Flags, Op, Opcode, Type, Value};
use foldwright_num::{Float, FloatClasses as Classes, FloatPredicate};
use foldwright_rewrite::eval::{self, ClassOperation, Lane, classes_allowed_by};
use foldwright_rewrite::{Facts, Host};
use smallvec::SmallVec;

use crate::Scope;

/// How many changes of sign or format a whole number is followed through.
const WHOLE_NUMBER_DEPTH: u32 = 3;

/// `fcmp olt (fabs x), 0.0` --> `false`, and `is_fpclass(uitofp x, nan)` --> `false`.
pub(super) fn decided_test(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let truth = decide_test(facts, op)?;
    Some(scope.context.splat(facts.body.result_type(op), truth.into()))
}

/// The result of an `fcmp` or an `is_fpclass`, if it is always the same here.
pub(super) fn decide_test(facts: &Facts<'_>, op: Op) -> Option<bool> {
    let result = facts.body.result(op);
    if facts.body.opcode(op) == Opcode::IsFpClass {
        let test = facts.class_test(result)?;
        let classes = facts.float_classes(test.subject);
        return (!classes.intersects(test.if_true) || test.if_true.contains(classes))
            .then(|| classes.intersects(test.if_true));
    }
    let (predicate, operands) = facts.float_comparison(result)?;
    let outcomes = facts.float_outcomes(operands, facts.body.flags(op));
    predicate
        .decide(outcomes)
        .or_else(|| predicate.decide(outcomes.and(clamped_outcomes(facts, operands)?)))
}

/// The outcomes of comparing `minnum(x, A)` or its kin with a constant `B`.
fn clamped_outcomes(facts: &Facts<'_>, [clamped, bound]: [Value; 2]) -> Option<FloatPredicate> {
    use FloatPredicate::{Oge, Ogt, Ole, Olt};
    let op = facts.definition(clamped).filter(|&op| eval::is_extreme(facts.body.opcode(op)))?;
    let extreme = Extreme::of(facts.body.opcode(op));
    let is_plain = |number: &Float| !number.is_subnormal();
    let limit = facts.body.inputs(op).iter().find_map(|&it| facts.float(it)).filter(is_plain)?;
    let bound = facts.float(bound).filter(is_plain)?;
    let sides = if extreme.takes_greater { [Ogt, Oge] } else { [Olt, Ole] };
    let outcomes = sides.into_iter().find(|side| side.holds(limit, bound))?;
    // `minnum` may take a signalling NaN for a quiet one, which no other use must see it not do.
    let gives_nan =
        extreme.passes_nan || extreme.may_pass_signalling && !facts.body.has_one_use(clamped);
    Some(if gives_nan { outcomes.unordered() } else { outcomes })
}

/// `fadd x, NaN` --> `NaN`, and `fmul nnan (fabs x), 0.0` --> `0.0`.
pub(super) fn decided_arithmetic(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let (opcode, flags, operands) =
        (facts.body.opcode(op), facts.body.flags(op), facts.body.inputs(op));
    let is_special =
        |&it: &Value| it.is_constant() && !facts.float_classes(it).intersects(Classes::NORMAL);
    if !operands.iter().any(is_special) || scope.float_environment().strict {
        return None;
    }
    passed_nan(scope, facts, flags, operands)
        .or_else(|| decided_by_classes(scope, facts, opcode, flags, operands))
}

/// The result of arithmetic that has a NaN in every lane of an operand.
pub(super) fn passed_nan(
    scope: Scope<'_>,
    facts: &Facts<'_>,
    flags: Flags,
    operands: &[Value],
) -> Option<Value> {
    let ty = facts.body.ty(operands[0]);
    let nan = operands
        .iter()
        .find(|&&it| it.is_constant() && Classes::NAN.contains(facts.float_classes(it)))?;
    if flags.contains(Flags::NNAN) {
        return Some(scope.context.poison(ty));
    }
    scope.map_lanes(ty, &[*nan], |lanes| {
        Some(lanes[0].as_float().map_or(Lane::Poison, |it| Lane::Float(it.quieted())))
    })
}

/// The zero, infinity or poison that arithmetic with the default rounding is sure to give.
pub(super) fn decided_by_classes(
    scope: Scope<'_>,
    facts: &Facts<'_>,
    opcode: Opcode,
    flags: Flags,
    operands: &[Value],
) -> Option<Value> {
    let (ty, kind) = (facts.body.ty(operands[0]), facts.float_kind(operands[0])?);
    let format = (kind, facts.subnormal_mode(operands[0]));
    let repeats_operand = operands[0] == operands[1];
    let floats = operands.iter().filter(|&&it| facts.body.ty(it) == ty);
    let classes: SmallVec<[Classes; 3]> = floats.map(|&it| facts.float_classes(it)).collect();
    let result = ClassOperation { opcode, flags, from: format, to: format, repeats_operand }
        .result(&classes);
    sole_member(
        scope,
        ty,
        if flags.contains(Flags::NSZ) && result == Classes::ZERO {
            Classes::POSITIVE_ZERO
        } else {
            result
        },
    )
}

/// The one value that has these classes; poison if none has.
pub(crate) fn sole_member(scope: Scope<'_>, ty: Type, classes: Classes) -> Option<Value> {
    let kind = scope.context.scalar(ty).float_kind()?;
    let lane = match classes {
        Classes::POSITIVE_ZERO => Lane::Float(Float::zero(kind)),
        Classes::NEGATIVE_ZERO => Lane::Float(Float::negative_zero(kind)),
        Classes::POSITIVE_INFINITY => Lane::Float(Float::infinity(kind, false)),
        Classes::NEGATIVE_INFINITY => Lane::Float(Float::infinity(kind, true)),
        _ => classes.is_empty().then_some(Lane::Poison)?,
    };
    Some(scope.constant_of(ty, lane))
}

/// `fabs x` --> `x`, and `copysign(x, y)` --> `x`, where `x` has that sign already.
pub(super) fn sign_already_set(_: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let magnitude = facts.body.operand(op, 0);
    let wanted = match *facts.body.inputs(op) {
        [_, sign] => facts.float_sign(sign)?,
        _ => false,
    };
    (facts.float_sign(magnitude)? == wanted).then_some(magnitude)
}

/// `floor(ceil x)` --> `ceil x`, and `floor(sitofp x)` --> `sitofp x`.
pub(super) fn rounded_whole_number(_: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    Some(facts.body.operand(op, 0)).filter(|&source| is_whole(facts, source, WHOLE_NUMBER_DEPTH))
}

/// Whether a float is a whole number, an infinity or a NaN.
fn is_whole(facts: &Facts<'_>, value: Value, depth: u32) -> bool {
    let Some(op) = facts.definition(value).filter(|_| depth > 0) else {
        return facts.float(value).is_some_and(Float::is_integer);
    };
    let operand = |index| is_whole(facts, facts.body.operand(op, index), depth - 1);
    match facts.body.opcode(op) {
        Opcode::SiToFp | Opcode::UiToFp => true,
        Opcode::FNeg | Opcode::FAbs | Opcode::CopySign | Opcode::FpExt => operand(0),
        Opcode::Select => operand(1) && operand(2),
        opcode => eval::rounding(opcode).is_some(),
    }
}

/// How one of the six minima and maxima of floats behaves.
struct Extreme {
    takes_greater: bool,
    passes_nan: bool,
    may_pass_signalling: bool,
}

impl Extreme {
    fn of(opcode: Opcode) -> Self {
        use Opcode::*;
        Self {
            takes_greater: matches!(opcode, MaxNum | Maximum | MaximumNum),
            passes_nan: matches!(opcode, Minimum | Maximum),
            may_pass_signalling: matches!(opcode, MinNum | MaxNum),
        }
    }

    /// The result for a lane of a constant and any value of the classes: `Some(None)` for that value.
    fn against(&self, classes: Classes, constant: &Lane) -> Option<Option<Lane>> {
        let Some(bound) = constant.as_float() else { return Some(None) };
        if bound.is_nan() {
            let is_passed = self.passes_nan || self.may_pass_signalling && bound.is_signalling();
            return Some(is_passed.then(|| Lane::Float(bound.quieted())));
        }
        let numbers = classes - Classes::NAN;
        let outcomes = numbers.outcomes_against(bound);
        let outcomes = if self.takes_greater { outcomes } else { outcomes.swapped() };
        let always = |predicate: FloatPredicate| predicate.decide(outcomes) == Some(true);
        let passed = match (self.passes_nan, self.may_pass_signalling) {
            (true, _) => Classes::NAN,
            (_, true) => Classes::SIGNALLING_NAN,
            _ => Classes::empty(),
        };
        if bound.is_zero() && numbers.contains((-bound).class()) || bound.is_subnormal() {
            None
        } else if always(FloatPredicate::Ole) && !classes.intersects(passed) {
            Some(Some(constant.clone()))
        } else {
            (always(FloatPredicate::Oge) && (self.passes_nan || numbers == classes)).then_some(None)
        }
    }
}

/// `minimum(x, inf)` --> `x`, `minimumnum(x, -inf)` --> `-inf`, and `minnum(x, NaN)` --> `x`.
pub(super) fn decided_extreme(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let body = facts.body;
    let [left, right] = body.leading_operands(op);
    let (value, constant) = if right.is_constant() { (left, right) } else { (right, left) };
    let kind =
        scope.context.constant_kind(constant).filter(|it| !matches!(it, ConstantKind::Expr(_)));
    kind.filter(|_| !scope.float_environment().strict)?;
    let extreme = Extreme::of(body.opcode(op));
    let classes = facts.float_classes_as_read(value) & classes_allowed_by(body.flags(op));
    let lanes = scope.lanes_of(constant)?;
    if lanes.iter().all(|lane| extreme.against(classes, lane) == Some(None)) {
        return Some(value);
    }
    scope.map_lanes(body.ty(value), &[constant], |lanes| match &lanes[0] {
        Lane::Poison => Some(Lane::Poison),
        lane => extreme.against(classes, lane)?,
    })
}
