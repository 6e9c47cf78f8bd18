//! Calls a cheaper function that gives the same result.

use foldwright_ir::{Flags, Op, Opcode, Type, Value};
use foldwright_num::{FloatClasses as Classes, FloatKind};
use foldwright_rewrite::{Change, Editor, eval};
use smallvec::SmallVec;

use super::super::build::{BuildFloats, PROMISES, never_flushes, sole_source};
use super::super::narrowing::narrow_form;
use super::{Math, call_library, replace_call};
use crate::Scope;

/// `call @floor(x)` --> `llvm.floor(x)`, for functions that cannot set `errno` here.
pub(crate) fn math_as_intrinsic(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    use Opcode::{CopySign, FAbs, FRem, Log, Log2, Log10, MaxNum, MinNum};
    let facts = editor.facts();
    let math = Math::of(scope, &facts, op)?;
    let is_never = |index, classes| {
        !facts.float_classes_as_read(facts.body.operand(op, index)).intersects(classes)
    };
    let has_no_errors = match math.function {
        FAbs | CopySign | MinNum | MaxNum => true,
        Log | Log2 | Log10 => {
            !math.may_set_errno
                || math.has(PROMISES)
                || is_never(0, Classes::NEGATIVE | Classes::ZERO)
        }
        FRem => {
            math.has(Flags::NNAN) || is_never(0, Classes::INFINITE) && is_never(1, Classes::ZERO)
        }
        function => eval::rounding(function).is_some(),
    };
    has_no_errors.then_some(())?;
    let mut flags = math.flags;
    // C does not say which zero `fmin` and `fmax` pick.
    flags.set(Flags::NSZ, math.has(Flags::NSZ) || matches!(math.function, MinNum | MaxNum));
    let arguments = scope.module.arguments(facts.body, op).to_vec();
    let value = editor.apply(math.function, flags, &arguments);
    Some(math.hand_over(editor, value))
}

/// The functions whose `float` form may stand in for the `double` one, with `afn`.
const APPROXIMATED: [&str; 23] = [
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "cos", "cosh", "exp",
    "exp2", "expm1", "log", "log10", "log1p", "log2", "logb", "pow", "sin", "sinh", "tan", "tanh",
];

/// `fptrunc (sin afn (fpext x))` --> `sinf afn x`. A root needs no flag, since both round alike.
pub(crate) fn call_narrow_function(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let (body, ty) = (facts.body, facts.body.result_type(op));
    let call =
        sole_source(&facts, body.operand(op, 0)).filter(|&it| body.call_site(it).is_some())?;
    (ty == Type::float(FloatKind::Single)
        && body.result_type(call) == Type::float(FloatKind::Double))
    .then_some(())?;
    let name = match body.opcode(call) {
        Opcode::Call => scope.math_name(body, call, FloatKind::Double)?,
        Opcode::Log2 => "log2",
        opcode => opcode.name(),
    };
    let flags = body.flags(call);
    let is_same = match name {
        "sqrt" => never_flushes(&facts, body.result(op)),
        // The narrow function overflows sooner.
        _ => {
            APPROXIMATED.contains(&name)
                && flags.contains(Flags::AFN)
                && (flags.contains(Flags::NINF) || !scope.may_write(body, call))
        }
    };
    let narrow =
        |&wide: &Value| narrow_form(scope, &facts, wide, ty).filter(|&it| body.ty(it) == ty);
    let arguments: SmallVec<[Value; 2]> =
        scope.module.arguments(body, call).iter().map(narrow).collect::<Option<_>>()?;
    let arity = if matches!(name, "pow" | "atan2") { 2 } else { 1 };
    // An intrinsic too becomes a call of this function in the end.
    let function = scope
        .math_function(name, ty, &[ty, ty][..arity])
        .filter(|_| is_same && arguments.len() == arity)?;
    // The call may be far from its use, and its effect has to stay where it is.
    editor.at = call;
    let value = match editor.body.opcode(call) {
        Opcode::Call => call_library(scope, editor, call, &function, &arguments),
        opcode => editor.apply(opcode, flags, &arguments),
    };
    replace_call(editor, op, value);
    Some(editor.erase(call))
}
