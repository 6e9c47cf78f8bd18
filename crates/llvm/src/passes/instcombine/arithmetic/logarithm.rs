//! Multiplies and divides by a computed power of two with a shift by its logarithm.

use foldwright_ir::{Flags, NewOp, Op, Opcode, Value};
use foldwright_num::Int;
use foldwright_rewrite::{Change, Editor, Facts};

use crate::Scope;

/// The deepest expression whose logarithm is taken.
const DEPTH: u32 = 5;

/// `x udiv (select c, 8, 1 << n)` --> `x >> (select c, 3, n)`.
pub fn divide_by_power(_: Scope<'_>, editor: &mut Editor<'_, '_>, op: Op) -> Option<Change> {
    let [dividend, divisor] = editor.body.leading_operands(op);
    editor.body.defining_op(divisor)?;
    let plan = plan(&editor.facts(), divisor, true, DEPTH)?;
    let (amount, exact) = (build(editor, plan), editor.body.flags(op));
    Some(Change::Replace(editor.binary(Opcode::LShr, exact, dividend, amount)))
}

/// `x * zext (1 << n)` --> `x << zext n`.
pub fn multiply_by_power(_: Scope<'_>, editor: &mut Editor<'_, '_>, op: Op) -> Option<Change> {
    let factors: [Value; 2] = editor.body.leading_operands(op);
    let (other, plan) = [0, 1].into_iter().find_map(|index| {
        editor.body.defining_op(factors[index])?;
        Some((factors[1 - index], plan(&editor.facts(), factors[index], false, DEPTH)?))
    })?;
    let (amount, flags) = (build(editor, plan), editor.body.flags(op) & Flags::NUW);
    Some(Change::Replace(editor.binary(Opcode::Shl, flags, other, amount)))
}

/// How to compute a logarithm.
enum Logarithm {
    /// The logarithm of this constant.
    Of(Value, u32),
    /// No logarithm, but a condition or an amount.
    Kept(Value),
    /// An operation with the type of the value.
    Built(Value, Opcode, Vec<Logarithm>),
}

/// With `is_non_zero`, a bit that is shifted, cut or masked away need not be ruled out.
fn plan(facts: &Facts<'_>, value: Value, is_non_zero: bool, depth: u32) -> Option<Logarithm> {
    let body = facts.body;
    let Some(op) = facts.definition(value) else {
        let number = facts.int(value).filter(Int::is_power_of_two)?;
        return Some(Logarithm::Of(value, number.trailing_zeros()));
    };
    let depth = depth.checked_sub(1)?;
    let opcode = body.opcode(op);
    let of = |index| plan(facts, body.operand(op, index), is_non_zero, depth);
    let kept = |index| Logarithm::Kept(body.operand(op, index));
    let keeps_bit = |flags| is_non_zero || body.flags(op).intersects(flags);
    let (opcode, operands) = match opcode {
        Opcode::ZExt => (opcode, vec![of(0)?]),
        Opcode::Trunc if keeps_bit(Flags::NUW) => (opcode, vec![of(0)?]),
        Opcode::Shl if keeps_bit(Flags::NUW | Flags::NSW) => (Opcode::Add, vec![of(0)?, kept(1)]),
        Opcode::LShr if keeps_bit(Flags::EXACT) => (Opcode::Sub, vec![of(0)?, kept(1)]),
        Opcode::And if is_non_zero => return of(0).or_else(|| of(1)),
        Opcode::Select => (opcode, vec![kept(0), of(1)?, of(2)?]),
        // The lesser operand may be zero even where the result is not.
        Opcode::UMin | Opcode::UMax if body.has_one_use(value) => {
            let of = |index| plan(facts, body.operand(op, index), false, depth);
            (opcode, vec![of(0)?, of(1)?])
        }
        _ => return None,
    };
    Some(Logarithm::Built(value, opcode, operands))
}

/// Recurses only as deep as the plan, which [`DEPTH`] bounds.
fn build(editor: &mut Editor<'_, '_>, plan: Logarithm) -> Value {
    match plan {
        Logarithm::Kept(value) => value,
        Logarithm::Of(power, exponent) => {
            let width = editor.facts().width(power).expect("a power of two is an integer");
            editor.int(editor.body.ty(power), Int::new(width, exponent.into()))
        }
        Logarithm::Built(like, opcode, operands) => {
            let operands: Vec<Value> = operands.into_iter().map(|it| build(editor, it)).collect();
            editor.build(NewOp::new(opcode, &operands), editor.body.ty(like))
        }
    }
}
