//! Computes in a narrow format what gives the same result there as in a wide one.

use foldwright_ir::{Flags, NewOp, Op, Opcode, Type, Value};
use foldwright_num::FloatKind;
use foldwright_rewrite::{Change, Editor, Facts};
use smallvec::SmallVec;

use super::build::{BuildFloats, never_flushes, sole_source};
use crate::Scope;

/// The format of a float, if it is a plain one that is never flushed.
fn plain_kind(facts: &Facts<'_>, value: Value) -> Option<FloatKind> {
    facts
        .float_kind(value)
        .filter(|&kind| kind != FloatKind::PpcDouble && never_flushes(facts, value))
}

fn holds(wide: FloatKind, narrow: FloatKind) -> bool {
    wide.precision() >= narrow.precision() && wide.max_exponent() >= narrow.max_exponent()
}

/// The source of an `fpext`, or a constant as the same number of type `ty`.
pub(super) fn narrow_form(
    scope: Scope<'_>,
    facts: &Facts<'_>,
    wide: Value,
    ty: Type,
) -> Option<Value> {
    if !wide.is_constant() {
        return facts.operands_of(wide, Opcode::FpExt).map(|[source]| source);
    }
    let convert = |opcode, value, ty| scope.fold_constants(NewOp::new(opcode, &[value]), ty);
    let narrow = convert(Opcode::FpTrunc, wide, ty)?;
    (convert(Opcode::FpExt, narrow, facts.body.ty(wide))? == wide).then_some(narrow)
}

/// `fptrunc (fadd (fpext x), (fpext y))` --> `fadd x, y`. Rounding twice does no harm where the wide
/// format has more than twice the digits and the range.
pub(super) fn round_once(scope: Scope<'_>, editor: &mut Editor<'_, '_>, op: Op) -> Option<Change> {
    use Opcode::{FAdd, FDiv, FMul, FRem, FSub, Sqrt};
    let facts = editor.facts();
    let (body, ty) = (facts.body, facts.body.result_type(op));
    let inner = sole_source(&facts, body.operand(op, 0))?;
    let opcode = Some(body.opcode(inner))
        .filter(|it| matches!(it, FAdd | FSub | FMul | FDiv | FRem | Sqrt))?;
    let sources = body.inputs(inner).iter().map(|&it| narrow_form(scope, &facts, it, ty));
    let sources: SmallVec<[Value; 2]> = sources.collect::<Option<_>>()?;
    let (wide, narrow) =
        (plain_kind(&facts, body.result(inner))?, plain_kind(&facts, body.result(op))?);
    let has_digits = wide.precision() >= 2 * narrow.precision() + 2;
    let has_range = wide.max_exponent() >= 2 * (narrow.max_exponent() + narrow.precision() as i32);
    let is_same = match opcode {
        // A remainder is exact, and a sum is exact where it is tiny.
        FRem => holds(wide, narrow),
        FAdd | FSub => has_digits && holds(wide, narrow),
        _ => has_digits && has_range,
    };
    let fits = |&source: &Value| plain_kind(&facts, source).is_some_and(|kind| holds(narrow, kind));
    (is_same && sources.iter().all(fits)).then_some(())?;
    // A result that was finite in the wide format may overflow in the narrow one.
    let flags = body.flags(inner) - (Flags::NINF - body.flags(op));
    let operands: SmallVec<[Value; 2]> =
        sources.iter().map(|&it| editor.cast(Opcode::FpExt, it, ty)).collect();
    Some(Change::Replace(editor.apply(opcode, flags, &operands)))
}

/// `floor (fpext x)` --> `fpext (floor x)`, and likewise for magnitudes, minima and maxima.
pub(super) fn compute_before_fpext(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let (body, inputs) = (facts.body, facts.body.inputs(op));
    let [first] = facts.operands_of(inputs[0], Opcode::FpExt)?;
    let ty = body.ty(first);
    let sources =
        inputs.iter().map(|&it| narrow_form(scope, &facts, it, ty).filter(|&it| body.ty(it) == ty));
    let sources: SmallVec<[Value; 2]> = sources.collect::<Option<_>>()?;
    let pays = inputs.iter().any(|&it| !it.is_constant() && body.has_one_use(it));
    (pays && never_flushes(&facts, first) && never_flushes(&facts, inputs[0])).then_some(())?;
    let (opcode, flags) = (body.opcode(op), body.flags(op));
    let narrow = editor.apply(opcode, flags, &sources);
    Some(editor.rewrite_as(NewOp::new(Opcode::FpExt, &[narrow])))
}
