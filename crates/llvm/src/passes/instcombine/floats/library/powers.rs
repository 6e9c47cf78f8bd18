//! Powers with a known exponent, and roots.

use foldwright_ir::{Flags, Op, Opcode, TypeKind, Value};
use foldwright_num::{Float, FloatClasses as Classes, FloatPredicate, Round, Status};
use foldwright_rewrite::{Change, Editor, Facts};

use super::super::build::{BuildFloats, is_number, number};
use super::super::conversions::Conversion;
use super::{Math, replace_call};
use crate::Scope;
use crate::edit::Builder;

/// `pow(x, 0.0)` --> `1.0`, `pow(x, 2.0)` --> `x * x`, and `pow(x, 0.5)` --> `sqrt(x)`.
pub(crate) fn known_power(scope: Scope<'_>, editor: &mut Editor<'_, '_>, op: Op) -> Option<Change> {
    let facts = editor.facts();
    let math = Math::of_function(scope, &facts, op, Opcode::Pow)?;
    let [base, exponent] = facts.body.leading_operands(op);
    let is = |wanted| is_number(&facts, exponent, wanted);
    let value = if is_number(&facts, base, 1.0) || is(0.0) || is(-0.0) {
        editor.float_like(base, 1.0)
    } else if is(1.0) {
        base
    } else if is(0.5) {
        half_power(editor, math)?
    } else if !math.has_no_range_errors() {
        return None;
    } else if is(2.0) {
        // The two uses of an `undef` could differ in sign.
        let is_steady = math.has(Flags::AFN) || facts.is_never_undef(base);
        let base =
            if is_steady { base } else { editor.apply(Opcode::Freeze, Flags::empty(), &[base]) };
        editor.apply(Opcode::FMul, math.flags, &[base, base])
    } else {
        // The reciprocal of a root is rounded twice.
        let is_root = is(-0.5) && math.flags.intersects(Flags::AFN | Flags::REASSOC);
        let divisor = if is_root { half_power(editor, math)? } else { is(-1.0).then_some(base)? };
        let one = editor.float_like(base, 1.0);
        editor.apply(Opcode::FDiv, math.flags, &[one, divisor])
    };
    Some(math.replace(editor, value))
}

/// Builds `pow(x, 0.5)`, which is the root but for `-0.0` and negative infinity.
fn half_power(editor: &mut Editor<'_, '_>, math: Math<'_>) -> Option<Value> {
    let (facts, base) = (editor.facts(), math.argument);
    let is_finite =
        math.has(Flags::NINF) || !facts.float_classes(base).intersects(Classes::NEGATIVE_INFINITY);
    let callee = math.callee(&facts, Opcode::Sqrt).filter(|_| is_finite || !math.may_set_errno)?;
    let mut root = math.call(editor, callee, &[base]);
    if !math.has(Flags::NSZ) {
        root = editor.apply(Opcode::FAbs, math.flags, &[root]);
    }
    if is_finite {
        return Some(root);
    }
    let [least, greatest] =
        [f64::NEG_INFINITY, f64::INFINITY].map(|it| editor.float_like(base, it));
    let is_least = editor.compare_floats(FloatPredicate::Oeq, math.flags, [base, least]);
    Some(editor.select_with(math.flags, [is_least, greatest, root]))
}

/// The conversion that gives `float`, if C's `int` holds its source.
pub(super) fn conversion_from_int(
    scope: Scope<'_>,
    facts: &Facts<'_>,
    float: Value,
) -> Option<Conversion> {
    let (conversion, width) = (Conversion::of(facts, float)?, scope.c_int().int_width()?);
    (conversion.width < width
        || conversion.width == width && conversion.may_be_read_as(facts, true))
    .then_some(conversion)
}

/// `pow afn (x, 3.0)` --> `powi(x, 3)`, and `pow afn (x, 3.5)` --> `powi(x, 3) * sqrt(x)`.
pub(crate) fn power_by_multiplying(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    facts.body.flags(op).contains(Flags::AFN).then_some(())?;
    let math =
        Math::of_function(scope, &facts, op, Opcode::Pow).filter(|it| it.has_no_range_errors())?;
    let ([base, exponent], int) = (facts.body.leading_operands(op), scope.c_int());
    let Some(exponent) = number(&facts, exponent) else {
        let conversion = conversion_from_int(scope, &facts, exponent)
            .filter(|_| facts.body.ty(base).is_float())?;
        let count = editor.resize(conversion.source, int, conversion.is_signed);
        let power = editor.apply(Opcode::Powi, math.flags, &[base, count]);
        return Some(math.hand_over(editor, power));
    };
    let (count, status) =
        exponent.round_to_integral(Round::TowardNegative).to_int(int.int_width()?, true);
    let count = (status == Status::OK).then(|| scope.context.int(count))?;
    if exponent.is_integer() {
        let power = editor.apply(Opcode::Powi, math.flags, &[base, count]);
        return Some(math.hand_over(editor, power));
    }
    // At zeros and infinities the two factors do not make up the power.
    let is_half = exponent.ldexp(1).0.is_integer() && math.has(Flags::NINF | Flags::NSZ);
    let callee = math.callee(&facts, Opcode::Sqrt).filter(|_| is_half)?;
    let root = math.call(editor, callee, &[base]);
    let power = editor.apply(Opcode::Powi, math.flags, &[base, count]);
    let product = editor.apply(Opcode::FMul, math.flags, &[power, root]);
    Some(math.replace(editor, product))
}

/// `sqrt(x * x)` --> `fabs x`, and `sqrt(x * y * x)` --> `fabs(x) * sqrt(y)`, where all is `fast`.
pub(crate) fn root_of_square(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    (facts.body.flags(op) == Flags::FAST).then_some(())?;
    let math = Math::of_function(scope, &facts, op, Opcode::Sqrt)?;
    let factors = |value| {
        let product = facts
            .body
            .defined_by(value, Opcode::FMul)
            .filter(|&it| facts.body.flags(it) == Flags::FAST)?;
        Some(facts.body.leading_operands::<2>(product))
    };
    let [left, right] = factors(math.argument)?;
    let among_three = |(pair, third)| match factors(pair)? {
        [one, other] if one == other => Some((one, Some(third))),
        [one, other] | [other, one] if one == third => Some((one, Some(other))),
        _ => None,
    };
    let (repeated, rest) = if left == right {
        (left, None)
    } else {
        [(left, right), (right, left)].into_iter().find_map(among_three)?
    };
    let mut value = editor.apply(Opcode::FAbs, math.flags, &[repeated]);
    if let Some(rest) = rest {
        let root = editor.apply(Opcode::Sqrt, math.flags, &[rest]);
        value = editor.apply(Opcode::FMul, math.flags, &[value, root]);
    }
    Some(math.replace(editor, value))
}

/// `cabs(x, 0.0)` --> `fabs x`, and `cabs fast (x, y)` --> `sqrt(x * x + y * y)`.
pub(crate) fn complex_magnitude(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let (body, flags) = (facts.body, facts.body.flags(op));
    let ty = body.ty(body.first_result(op)?);
    (scope.math_name(body, op, ty.float_kind()?)? == "cabs").then_some(())?;
    let is_pair = |value| matches!(scope.context.kind(body.ty(value)), TypeKind::Array { element, length: 2 } if element == ty);
    let parts = match *scope.module.arguments(body, op) {
        [real, imaginary] if body.ty(real) == ty && body.ty(imaginary) == ty => [real, imaginary],
        [pair] if is_pair(pair) && flags == Flags::FAST => [0, 1]
            .map(|index| Builder::before(scope, editor.body, op).extract_value(pair, &[index], ty)),
        _ => return None,
    };
    let value = match parts
        .iter()
        .position(|&it| number(&editor.facts(), it).is_some_and(Float::is_zero))
    {
        Some(zero) => editor.apply(Opcode::FAbs, flags, &[parts[1 - zero]]),
        None if flags == Flags::FAST => {
            let squares = parts.map(|part| editor.apply(Opcode::FMul, flags, &[part, part]));
            let sum = editor.apply(Opcode::FAdd, flags, &squares);
            editor.apply(Opcode::Sqrt, flags, &[sum])
        }
        None => return None,
    };
    Some(replace_call(editor, op, value))
}
