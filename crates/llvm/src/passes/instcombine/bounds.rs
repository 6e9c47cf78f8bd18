//! Comparisons with constants, seen as the ranges in which they hold.

use foldwright_ir::{Flags, NewOp, Op, Opcode, Predicate, Type, Value};
use foldwright_num::{Int, IntPredicate, Range};
use foldwright_rewrite::{Change, Editor, Facts};

use crate::Scope;

/// Builds the canonical test of whether `value` is in `range`.
pub(super) fn test_membership(editor: &mut Editor<'_, '_>, value: Value, range: &Range) -> Value {
    let ty = editor.body.ty(value);
    if range.is_empty() || range.is_full() {
        return editor.int(editor.host.with_scalar(ty, Type::I1), Int::from_bool(range.is_full()));
    }
    let (predicate, bound, offset) = range.as_comparison();
    let moved =
        if offset.is_zero() { value } else { editor.binary_with(Opcode::Add, value, offset) };
    let bound = editor.int(ty, bound);
    editor.compare(predicate, moved, bound)
}

fn compare_instead(
    editor: &mut Editor<'_, '_>,
    predicate: IntPredicate,
    value: Value,
    bound: Int,
) -> Change {
    let operands = [value, editor.int(editor.body.ty(value), bound)];
    editor.rewrite_as(NewOp::new(Opcode::ICmp, &operands).predicate(Predicate::Int(predicate)))
}

/// `icmp ult x, 1` --> `icmp eq x, 0`, wherever all but one possible value gives the same answer.
pub(super) fn bound_to_equality(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let comparison =
        facts.comparison(facts.body.result(op)).filter(|it| !it.predicate.is_equality())?;
    let accepted = Range::exact_region(comparison.predicate, &facts.int(comparison.right)?);
    // A test of the sign is as simple as an equality, and rules turn some equalities into it.
    let ends = [accepted.lower(), accepted.upper()];
    if ends.iter().all(|end| end.is_zero() || end.is_signed_min()) {
        return None;
    }
    let possible = facts.range(comparison.left, comparison.predicate.is_signed());
    let only = |region: &Range| possible.exact_intersect(region)?.as_single();
    let (predicate, number) = match only(&accepted) {
        Some(number) => (IntPredicate::Eq, number),
        None => (IntPredicate::Ne, only(&accepted.complement())?),
    };
    Some(compare_instead(editor, predicate, comparison.left, number))
}

/// `icmp eq x, 4` --> `icmp ne x, 0` where `x` is one or the other.
pub(super) fn compare_single_bit_with_zero(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let comparison =
        facts.comparison(facts.body.result(op)).filter(|it| it.predicate.is_equality())?;
    let bit = facts.int(comparison.right).filter(Int::is_power_of_two)?;
    (facts.known_bits(comparison.left).unsigned_max() == bit).then_some(())?;
    Some(compare_instead(
        editor,
        comparison.predicate.inverted(),
        comparison.left,
        Int::zero(bit.width()),
    ))
}

/// `icmp ult (add x, 5), 5` --> `icmp ugt x, -6`; where the sum is needed, it is tested by `ult`.
pub(super) fn bound_of_sum(_: Scope<'_>, editor: &mut Editor<'_, '_>, op: Op) -> Option<Change> {
    let facts = editor.facts();
    let comparison = facts.comparison(facts.body.result(op))?;
    let (value, range) = facts.region(comparison).filter(|(value, _)| *value != comparison.left)?;
    if editor.body.has_one_use(comparison.left)
        && let Some((source, narrow)) = narrowed(&facts, value, &range)
    {
        return Some(Change::Replace(test_membership(editor, source, &narrow)));
    }
    let needs_sum = !range.as_comparison().2.is_zero();
    let may_move_sum =
        comparison.predicate == IntPredicate::Ugt && editor.body.has_one_use(comparison.left);
    (!needs_sum || may_move_sum).then(|| Change::Replace(test_membership(editor, value, &range)))
}

/// For an extended value that is used once, its source, and where that lies when the value is in
/// `range`.
fn narrowed(facts: &Facts<'_>, value: Value, range: &Range) -> Option<(Value, Range)> {
    let cast = facts.definition(value).filter(|_| facts.body.has_one_use(value))?;
    let extend = match facts.body.opcode(cast) {
        Opcode::ZExt => Range::zext,
        Opcode::SExt => Range::sext,
        _ => return None,
    };
    let source = facts.body.operand(cast, 0);
    let width = facts.width(source)?;
    let reachable = extend(&Range::full(width), range.width());
    let is_within = reachable.contains_range(range) && reachable != *range && !range.is_empty();
    is_within.then(|| (source, Range::new(range.lower().trunc(width), range.upper().trunc(width))))
}

/// `icmp slt x, y` --> `icmp samesign ult x, y` where both are known to have one sign.
pub(super) fn compare_same_signs(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let comparison = facts.comparison(facts.body.result(op))?;
    let predicate = comparison.predicate;
    if predicate.is_equality() || comparison.same_sign && predicate.is_unsigned() {
        return None;
    }
    facts.width(comparison.left)?;
    let sign = |value| {
        let known = facts.known_bits(value);
        (known.is_negative() || known.is_non_negative()).then(|| known.is_negative())
    };
    (sign(comparison.right)? == sign(comparison.left)?).then_some(())?;
    editor.body.set_predicate(op, Predicate::Int(predicate.unsigned()));
    editor.body.set_flags(op, Flags::SAMESIGN);
    Some(Change::Updated)
}

/// `x > 3 && x < 9` --> `x - 4 <u 5`; likewise for `||`.
pub(super) fn merge_bounds(_: Scope<'_>, editor: &mut Editor<'_, '_>, op: Op) -> Option<Change> {
    let facts = editor.facts();
    let result = facts.body.result(op);
    let (halves, conjunction) = facts.any_junction(result)?;
    let region = |half| facts.region(facts.comparison(half)?);
    // The merged test is poison only where `value` is, and so where the first half is.
    let ((value, first), (other, second)) = (region(halves[0])?, region(halves[1])?);
    let merge = if conjunction { Range::exact_intersect } else { Range::exact_union };
    let merged = (value == other).then(|| merge(&first, &second))??;
    let is_no_larger =
        merged.as_comparison().2.is_zero() || halves.iter().any(|&it| editor.body.has_one_use(it));
    is_no_larger.then(|| Change::Replace(test_membership(editor, value, &merged)))
}
