//! Exponentials and logarithms.

use foldwright_ir::{Flags, NewOp, Op, Opcode, Value};
use foldwright_num::{Float, FloatClasses};
use foldwright_rewrite::{Change, Editor};

use super::super::build::{BuildFloats, change_operand, number};
use super::super::conversions::Conversion;
use super::Math;
use super::powers::conversion_from_int;
use crate::Scope;

/// The base of an exponential function.
fn base_of(function: Opcode) -> Option<f64> {
    match function {
        Opcode::Exp => Some(std::f64::consts::E),
        Opcode::Exp2 => Some(2.0),
        Opcode::Exp10 => Some(10.0),
        _ => None,
    }
}

/// `pow(4.0, x)` --> `exp2(x * 2.0)`, and `pow(exp(x), y)` --> `exp(x * y)` where both are `fast`.
pub(crate) fn power_as_exponential(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let math = Math::of_function(scope, &facts, op, Opcode::Pow)?;
    let [base, exponent] = facts.body.leading_operands(op);
    if let Some(inner) = math.inner(&facts) {
        base_of(inner.function).filter(|_| math.has(Flags::FAST) && inner.has(Flags::FAST))?;
        let callee = inner.callee(&facts, inner.function)?;
        let product = editor.apply(Opcode::FMul, math.flags, &[inner.argument, exponent]);
        let power = inner.call(editor, callee, &[product]);
        math.hand_over(editor, power);
        return Some(editor.erase(inner.op));
    }
    let constant = number(&facts, base)
        .filter(|it| FloatClasses::ABOVE_ZERO.contains(it.class()) && it.is_finite())?;
    let is_loose = math.has(Flags::AFN | Flags::NNAN);
    let scale = match constant.exact_log2() {
        Some(count) => {
            // The product is exact, or so large that it does not matter.
            let is_exact = count.unsigned_abs().is_power_of_two()
                || Conversion::of(&facts, exponent).is_some();
            let may_overflow = count.abs() > 1 && !math.has_no_range_errors();
            ((is_exact || math.has(Flags::AFN)) && !may_overflow).then_some(f64::from(count))?
        }
        None => {
            let logarithm = NewOp::new(Opcode::Log2, std::slice::from_ref(&base));
            let logarithm =
                is_loose.then(|| scope.fold_constants(logarithm, facts.body.ty(base)))??;
            number(&facts, logarithm).map(Float::to_f64)?
        }
    };
    let callee = math.callee(&facts, Opcode::Exp2)?;
    let scale = editor.float_like(base, scale);
    // A product that overflows may stand for a power of zero.
    let flags = if math.has(Flags::AFN) { math.flags } else { math.flags - Flags::NINF };
    let product = editor.apply(Opcode::FMul, flags, &[exponent, scale]);
    let power = math.call(editor, callee, &[product]);
    Some(math.hand_over(editor, power))
}

/// `exp2(sitofp n)` --> `ldexp(1.0, n)`.
pub(crate) fn power_of_two_as_ldexp(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let conversion = conversion_from_int(scope, &facts, facts.body.operand(op, 0))?;
    let math = Math::of_function(scope, &facts, op, Opcode::Exp2)?;
    let callee = math.callee(&facts, Opcode::Ldexp)?;
    let ty = scope.context.with_scalar(facts.body.result_type(op), scope.c_int());
    let count = editor.resize(conversion.source, ty, conversion.is_signed);
    let one = editor.float_like(math.argument, 1.0);
    let power = math.call(editor, callee, &[one, count]);
    Some(math.hand_over(editor, power))
}

/// `sqrt(exp(x))` --> `exp(x * 0.5)`, where both have `reassoc`.
pub(crate) fn root_of_exponential(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    facts.body.flags(op).contains(Flags::REASSOC).then_some(())?;
    let math = Math::of_function(scope, &facts, op, Opcode::Sqrt)?;
    let inner =
        math.inner(&facts).filter(|it| it.has(Flags::REASSOC) && it.has_no_range_errors())?;
    base_of(inner.function)?;
    editor.at = inner.op;
    let half = editor.float_like(inner.argument, 0.5);
    let halved = editor.apply(Opcode::FMul, math.flags, &[inner.argument, half]);
    change_operand(scope, editor.body, inner.op, 0, halved);
    editor.body.kill_records(math.argument);
    Some(math.replace(editor, math.argument))
}

/// `log(pow(x, y))` --> `y * log(x)`, and `log(exp2(y))` --> `y * log(2.0)`, where both are `fast`.
pub(crate) fn logarithm_of_power(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let math = Math::of(scope, &facts, op).filter(|it| it.has(Flags::FAST))?;
    let inner = math.inner(&facts).filter(|it| it.has(Flags::FAST))?;
    let (ty, second) = (facts.body.result_type(op), facts.body.operand(inner.op, 1));
    let [base, exponent]: [Value; 2] = match inner.function {
        Opcode::Pow => [inner.argument, second],
        Opcode::Powi if ty.is_float() => [inner.argument, editor.cast(Opcode::SiToFp, second, ty)],
        function => [editor.float_like(inner.argument, base_of(function)?), inner.argument],
    };
    let logarithm = editor.apply(math.function, math.flags, &[base]);
    let product = editor.apply(Opcode::FMul, math.flags, &[exponent, logarithm]);
    math.replace(editor, product);
    Some(editor.erase(inner.op))
}
