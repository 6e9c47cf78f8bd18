//! Saturating arithmetic, and checked arithmetic that is made to saturate.

use foldwright_ir::{Detail, Flags, NewOp, Op, Opcode, Value};
use foldwright_num::{Int, Overflow, Range};
use foldwright_rewrite::{Change, Editor, Facts};

use crate::Scope;

/// Each saturating operation, the plain one, and whether it is signed.
const SATURATING: [(Opcode, (Opcode, bool)); 4] = [
    (Opcode::UAddSat, (Opcode::Add, false)),
    (Opcode::SAddSat, (Opcode::Add, true)),
    (Opcode::USubSat, (Opcode::Sub, false)),
    (Opcode::SSubSat, (Opcode::Sub, true)),
];

/// The greatest number, or else the least.
fn limit(width: u32, signed: bool, is_high: bool) -> Int {
    let least = if signed { Int::signed_min(width) } else { Int::zero(width) };
    if is_high { !least } else { least }
}

/// `uadd.sat x, y` --> `add nuw x, y` where that cannot wrap, and `-1` where it must.
pub(super) fn decided_saturation(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let (_, (opcode, signed)) = SATURATING.into_iter().find(|it| it.0 == facts.body.opcode(op))?;
    let [left, right] = facts.body.leading_operands(op);
    let (width, overflow) = (facts.width(left)?, facts.overflow(opcode, signed, left, right));
    Some(Change::Replace(match overflow {
        Overflow::May => return None,
        Overflow::Never => {
            editor.binary(opcode, if signed { Flags::NSW } else { Flags::NUW }, left, right)
        }
        _ => {
            editor.int(editor.body.ty(left), limit(width, signed, overflow == Overflow::AlwaysHigh))
        }
    }))
}

/// The pair of which `value` is this field.
fn pair_of(facts: &Facts<'_>, value: Value, field: u32) -> Option<Value> {
    let body = facts.body;
    let op = body.defined_by(value, Opcode::ExtractValue)?;
    matches!(body.detail(op), Detail::Indices(path) if body.context().indices(path) == [field])
        .then(|| body.operand(op, 0))
}

/// `select (overflow of x + y), -1, (x + y)` --> `uadd.sat x, y`, and the signed forms, which
/// choose their limit by the sign of an operand.
pub(super) fn select_on_overflow(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let [condition, fallback, exact] = facts.body.leading_operands(op);
    let pair = pair_of(&facts, condition, 1).filter(|&it| pair_of(&facts, exact, 0) == Some(it))?;
    let call = facts.body.defining_op(pair)?;
    let checked @ (opcode, signed) = facts.body.opcode(call).checked_arithmetic()?;
    let (saturating, _) = SATURATING.into_iter().find(|it| it.1 == checked)?;
    let (operands, width) = (facts.body.leading_operands(call), facts.width(exact)?);
    let gives_limit = |is_high| {
        let chosen = match signed {
            true => arm_on_overflow(&facts, fallback, opcode, operands, is_high),
            false => Some(fallback),
        };
        chosen.and_then(|it| facts.int(it)) == Some(limit(width, signed, is_high))
    };
    let saturates = match signed {
        true => width > 1 && gives_limit(true) && gives_limit(false),
        false => gives_limit(opcode == Opcode::Add),
    };
    saturates.then(|| editor.rewrite_as(NewOp::new(saturating, &operands)))
}

/// The arm that a select on one of `operands` has when signed arithmetic on them overflows one way.
fn arm_on_overflow(
    facts: &Facts<'_>,
    select: Value,
    opcode: Opcode,
    operands: [Value; 2],
    is_high: bool,
) -> Option<Value> {
    let [condition, if_true, if_false] = facts.operands_of(select, Opcode::Select)?;
    let test = facts.comparison(condition)?;
    let side = operands.iter().position(|&it| it == test.left)?;
    let bound = facts.int(test.right)?;
    let width = bound.width();
    let (is_positive, nearest_to_zero) = match (opcode, side, is_high) {
        (Opcode::Sub, 0, true) => (true, 0),
        (Opcode::Sub, 0, false) => (false, -2),
        (Opcode::Sub, _, false) | (Opcode::Add, _, true) => (true, 1),
        _ => (false, -1),
    };
    let (near, far) = (Int::from_i64(width, nearest_to_zero), limit(width, true, is_positive));
    let possible =
        if is_positive { Range::inclusive(near, far) } else { Range::inclusive(far, near) };
    let accepted = Range::exact_region(test.predicate, &bound);
    match accepted.contains_range(&possible) {
        true => Some(if_true),
        false => accepted.is_disjoint_from(&possible).then_some(if_false),
    }
}
