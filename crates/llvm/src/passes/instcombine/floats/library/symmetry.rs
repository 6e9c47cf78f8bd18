//! Functions that ignore a sign, pass it on, or undo one another.

use foldwright_ir::{Flags, Op, Opcode, Value};
use foldwright_rewrite::{Change, Editor, Facts};

use super::super::build::{BuildFloats, change_operand, sole_source};
use super::Math;
use crate::Scope;
use crate::edit::Builder;

/// The operation that gives a call's first argument, which turns most calls away cheaply.
fn first_source(facts: &Facts<'_>, call: Op) -> Option<(Opcode, Value)> {
    let op = facts.definition(*facts.body.operands(call).first()?)?;
    Some((facts.body.opcode(op), *facts.body.operands(op).first()?))
}

/// `cos(-x)` --> `cos(x)`, and `powi(fabs x, 4)` --> `powi(x, 4)`.
pub(crate) fn even_function(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let (Opcode::FNeg | Opcode::FAbs | Opcode::CopySign, source) = first_source(&facts, op)? else {
        return None;
    };
    let is_even = match Math::of(scope, &facts, op)?.function {
        Opcode::Powi => facts.known_bits(facts.body.operand(op, 1)).min_trailing_zeros() > 0,
        function => matches!(function, Opcode::Cos | Opcode::Cosh),
    };
    is_even.then_some(())?;
    change_operand(scope, editor.body, op, 0, source);
    Some(Change::Updated)
}

/// `sin(-x)` --> `-sin(x)`.
pub(crate) fn odd_function(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    use Opcode::{Asin, Asinh, Atan, Atanh, Cbrt, Erf, Sin, Sinh, Tan, Tanh};
    let facts = editor.facts();
    let (Opcode::FNeg, source) = first_source(&facts, op)? else { return None };
    let math = Math::of(scope, &facts, op)?;
    let is_odd =
        matches!(math.function, Sin | Tan | Sinh | Tanh | Asin | Atan | Asinh | Atanh | Cbrt | Erf);
    sole_source(&facts, math.argument).filter(|_| is_odd)?;
    let operands = facts.body.operands(op).to_vec();
    let copy = Builder::before(scope, editor.body, op).copy(op, &operands);
    change_operand(scope, editor.body, copy, 0, source);
    let negated = editor.apply(Opcode::FNeg, math.flags, &[editor.body.result(copy)]);
    Some(math.replace(editor, negated))
}

/// `tan(atan(x))` --> `x`, where both calls are `fast`.
pub(crate) fn undo_inverse_function(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    use Opcode::{Acosh, Asinh, Atan, Atanh, Cosh, Sinh, Tan, Tanh};
    let facts = editor.facts();
    (facts.body.flags(op) == Flags::FAST).then_some(())?;
    let outer = Math::of(scope, &facts, op)?;
    let inner = Math::of(scope, &facts, facts.definition(outer.argument)?)
        .filter(|it| it.has(Flags::FAST))?;
    let undoes = matches!(
        (outer.function, inner.function),
        (Tan, Atan) | (Atanh, Tanh) | (Sinh, Asinh) | (Asinh, Sinh) | (Cosh, Acosh)
    );
    undoes.then(|| outer.replace(editor, inner.argument))
}
