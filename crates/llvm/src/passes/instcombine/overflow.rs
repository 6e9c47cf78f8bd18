//! The `with.overflow` intrinsics, and tests of their results.

use foldwright_ir::{Detail, Flags, NewOp, Op, Opcode, Position, Type, Value};
use foldwright_num::{Int, IntPredicate, Overflow, Range};
use foldwright_rewrite::{Change, Comparison, Editor, Facts};

use super::bounds::test_membership;
use crate::Scope;

/// Builds a checked operation just before `place`, and gives its value and its flag.
pub(super) fn build_checked(
    editor: &mut Editor<'_, '_>,
    place: Op,
    opcode: Opcode,
    operands: [Value; 2],
) -> [Value; 2] {
    let ty = editor.body.ty(operands[0]);
    let fields = [ty, editor.host.with_scalar(ty, Type::I1)];
    let pair_type = editor.body.context().struct_type(&fields);
    let pair = [editor.build_at(Position::Before(place), NewOp::new(opcode, &operands), pair_type)];
    [0, 1].map(|index| {
        let detail = Detail::Indices(editor.body.context().index_list(&[index]));
        let new = NewOp::new(Opcode::ExtractValue, &pair).detail(detail);
        editor.build_at(Position::Before(place), new, fields[index as usize])
    })
}

/// The checked operation of which `value` is the given field.
fn checked_source(facts: &Facts<'_>, value: Value, field: u32) -> Option<Op> {
    let body = facts.body;
    let extraction = body.defined_by(value, Opcode::ExtractValue)?;
    let call = body.defining_op(body.operand(extraction, 0))?;
    body.opcode(call).checked_arithmetic()?;
    (body.detail(extraction) == Detail::Indices(body.context().index_list(&[field])))
        .then_some(call)
}

/// `uadd.with.overflow(a, b)` --> `{ add nuw a, b, false }` where it cannot overflow.
pub(super) fn decided_overflow(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (opcode, signed) = editor.body.opcode(op).checked_arithmetic()?;
    let ([left, right], ty) = (editor.body.leading_operands(op), editor.body.result_type(op));
    let context = scope.context;
    let &[value_type, flag_type] = context.struct_body(ty)?.fields else { return None };
    let facts = editor.facts();
    let borrows = || facts.decide(Comparison::new(IntPredicate::Ult, left, right));
    let overflow = match ((opcode, signed) == (Opcode::Sub, false)).then(borrows).flatten() {
        Some(true) => Overflow::AlwaysLow,
        Some(false) => Overflow::Never,
        None => facts.overflow(opcode, signed, left, right),
    };
    let flags = match overflow {
        Overflow::May => return None,
        Overflow::Never if signed => Flags::NSW,
        Overflow::Never => Flags::NUW,
        Overflow::AlwaysLow | Overflow::AlwaysHigh => Flags::empty(),
    };
    let value = editor.binary(opcode, flags, left, right);
    let fields =
        [context.poison(value_type), context.splat(flag_type, overflow.is_always().into())];
    let operands = [context.aggregate(ty, &fields), value];
    let new = NewOp::new(Opcode::InsertValue, &operands)
        .detail(Detail::Indices(context.index_list(&[0])));
    Some(Change::Replace(editor.build(new, ty)))
}

/// `extractvalue (uadd.with.overflow(a, b)), 0` --> `add a, b`, and `..., 1` --> a comparison,
/// where the other half is not used. A product that is a shift or a negation is taken out anyway.
pub(super) fn half_of_checked_operation(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let body = &*editor.body;
    let pair = body.operand(op, 0);
    let call = body.defining_op(pair)?;
    let (opcode, signed) = body.opcode(call).checked_arithmetic()?;
    let [left, right] = body.leading_operands(call);
    let (is_alone, constant) = (body.has_one_use(pair), scope.splat_int(right));
    if body.detail(op) == Detail::Indices(scope.context.index_list(&[0])) {
        let is_cheap = opcode == Opcode::Mul
            && constant.is_some_and(|it| it.is_power_of_two() || it.is_all_ones());
        return (is_alone || is_cheap)
            .then(|| Change::Replace(editor.binary(opcode, Flags::empty(), left, right)));
    }
    is_alone.then_some(())?;
    if (opcode, signed) == (Opcode::Sub, false) {
        return Some(Change::Replace(editor.compare(IntPredicate::Ult, left, right)));
    }
    let safe = safe_operands(opcode, signed, constant?)?;
    Some(Change::Replace(test_membership(editor, left, &safe.complement())))
}

/// The left operands with which arithmetic on the constant `right` does not overflow.
fn safe_operands(opcode: Opcode, signed: bool, right: &Int) -> Option<Range> {
    let width = right.width();
    let (least, most) = (Int::signed_min(width), Int::signed_max(width));
    let (first, last) = match (opcode, signed) {
        (Opcode::Add, false) => (Int::zero(width), !right),
        (Opcode::Mul, false) => (Int::zero(width), Int::all_ones(width).udiv(right)?),
        (Opcode::Add, true) => (least.ssub_sat(right), most.ssub_sat(right)),
        (Opcode::Sub, true) => (least.sadd_sat(right), most.sadd_sat(right)),
        (Opcode::Mul, true) if right.is_positive() => (least.sdiv(right)?, most.sdiv(right)?),
        (Opcode::Mul, true) if right.is_all_ones() => (least.successor(), most),
        (Opcode::Mul, true) => (most.sdiv(right)?, least.sdiv(right)?),
        _ => (right.clone(), Int::all_ones(width)),
    };
    Some(Range::inclusive(first, last))
}

/// `ssub.with.overflow(x, C)` --> `sadd.with.overflow(x, -C)`, and
/// `sadd.with.overflow((add nsw x, A), B)` --> `sadd.with.overflow(x, A + B)`.
pub(super) fn merge_checked_constants(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let body = facts.body;
    let [left, right] = body.leading_operands(op);
    let number = facts.int(right)?;
    let (opcode, value, number) = if body.opcode(op) == Opcode::SSubOverflow {
        (!number.is_signed_min()).then(|| (Opcode::SAddOverflow, left, -&number))?
    } else {
        let (signed, inner) = (body.opcode(op) == Opcode::SAddOverflow, facts.definition(left)?);
        let lossless = match body.opcode(inner) {
            Opcode::Add if signed => Flags::NSW,
            Opcode::Add => Flags::NUW,
            Opcode::Or => Flags::DISJOINT,
            _ => return None,
        };
        let addend = facts.int(body.operand(inner, 1))?;
        let (sum, wraps) =
            if signed { addend.sadd_overflow(&number) } else { addend.uadd_overflow(&number) };
        (!wraps && body.flags(inner).contains(lossless))
            .then(|| (body.opcode(op), body.operand(inner, 0), sum))?
    };
    let ty = body.result_type(op);
    let operands = [value, editor.int(editor.body.ty(value), number)];
    Some(Change::Replace(editor.build(NewOp::new(opcode, &operands), ty)))
}

/// `icmp ult (extractvalue (uadd.with.overflow(a, b)), 0), a` --> `extractvalue ..., 1`.
pub(super) fn sum_below_term(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let (body, comparison) = (facts.body, facts.comparison(facts.body.result(op))?);
    let call = [comparison.left, comparison.right].into_iter().find_map(|side| {
        let call = checked_source(&facts, side, 0)?;
        let (asked, terms) = (comparison.with_left(side)?, body.leading_operands::<2>(call));
        let is_below = match facts.int(terms[1]).zip(facts.int(asked.right)) {
            Some((term, bound)) => {
                Range::exact_region(asked.predicate, &bound)
                    == Range::exact_region(IntPredicate::Ult, &term)
            }
            None => asked.predicate == IntPredicate::Ult && terms.contains(&asked.right),
        };
        (is_below && body.opcode(call) == Opcode::UAddOverflow).then_some(call)
    })?;
    let (pair, ty) = ([body.result(call)], body.result_type(op));
    let detail = Detail::Indices(scope.context.index_list(&[1]));
    Some(Change::Replace(editor.build(NewOp::new(Opcode::ExtractValue, &pair).detail(detail), ty)))
}

/// `overflow || product != 0` --> `a != 0 && b != 0`. With a constant operand, a test of the result
/// that is made only where there is no overflow becomes a test of the other operand.
pub(super) fn overflow_or_test(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let body = facts.body;
    let halves = facts.junction(body.result(op), false)?;
    let (call, flag, test) = [0, 1].into_iter().find_map(|side| {
        let (call, test) = (checked_source(&facts, halves[side], 1)?, halves[1 - side]);
        let tested = checked_source(&facts, facts.comparison(test)?.left, 0)?;
        (tested == call).then_some((call, halves[side], test))
    })?;
    let (comparison, [left, right]) = (facts.comparison(test)?, body.leading_operands(call));
    let ((opcode, signed), bound) =
        (body.opcode(call).checked_arithmetic()?, facts.int(comparison.right)?);
    if (opcode, comparison.predicate) == (Opcode::Mul, IntPredicate::Ne) && bound.is_zero() {
        let [left, right] =
            [left, right].map(|it| editor.compare(IntPredicate::Ne, it, comparison.right));
        return Some(Change::Replace(editor.binary(Opcode::And, Flags::empty(), left, right)));
    }
    let (constant, accepted) =
        (facts.int(right)?, Range::exact_region(comparison.predicate, &bound));
    let operands = match (opcode, signed, comparison.predicate) {
        (Opcode::Add, ..) => accepted.offset(&-&constant),
        (Opcode::Sub, ..) => accepted.offset(&constant),
        (_, false, IntPredicate::Ugt) => {
            Range::exact_region(IntPredicate::Ugt, &bound.udiv(&constant)?)
        }
        _ => return None,
    };
    if let Some(all) = safe_operands(opcode, signed, &constant)?.complement().exact_union(&operands)
    {
        return Some(Change::Replace(test_membership(editor, left, &all)));
    }
    body.has_one_use(test).then_some(())?;
    let test = test_membership(editor, left, &operands);
    Some(Change::Replace(editor.binary(Opcode::Or, Flags::empty(), flag, test)))
}
