//! Comparisons with constants, seen as the ranges in which they hold.

use foldwright_ir::{Flags, Op, Opcode, Predicate, Type, Value};
use foldwright_num::{Int, IntPredicate, Range};
use foldwright_rewrite::{Change, Comparison, Editor, Facts, Surroundings};

use super::comparisons::compare_with_number;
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

/// Whether the test of a range takes a sum as well as a comparison.
pub(super) fn needs_offset(range: &Range) -> bool {
    !range.is_empty() && !range.as_comparison().2.is_zero()
}

/// For an order with a constant: its left side, and where it holds. A test of the sign is left out:
/// it is as simple as an equality, and rules turn some equalities into it.
fn plain_bound(facts: &Facts<'_>, op: Op) -> Option<(Comparison, Range)> {
    let comparison =
        facts.comparison(facts.body.result(op)).filter(|it| !it.predicate.is_equality())?;
    let accepted = Range::exact_region(comparison.predicate, &facts.int(comparison.right)?);
    let ends = [accepted.lower(), accepted.upper()];
    (!ends.iter().all(|end| end.is_zero() || end.is_signed_min())).then_some((comparison, accepted))
}

/// The equality that agrees with `accepted` on all that is `possible`.
fn as_equality(accepted: &Range, possible: &Range) -> Option<(IntPredicate, Int)> {
    let only = |region: &Range| possible.exact_intersect(region)?.as_single();
    let equal = only(accepted).map(|number| (IntPredicate::Eq, number));
    equal.or_else(|| Some((IntPredicate::Ne, only(&accepted.complement())?)))
}

/// `icmp ult x, 1` --> `icmp eq x, 0`, wherever the known bits leave one value on a side of the bound.
pub(super) fn extreme_to_equality(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let (comparison, accepted) = plain_bound(&facts, op)?;
    let known = facts.known_bits(comparison.left);
    let possible = Range::from_known_bits(&known, comparison.predicate.is_signed());
    let (predicate, number) = as_equality(&accepted, &possible).or_else(|| {
        let holds_zero = accepted.lower().is_zero();
        let end = if holds_zero { accepted.upper() } else { accepted.lower() };
        let is_only_zero = comparison.predicate.is_unsigned()
            && end.predecessor().active_bits() <= known.min_trailing_zeros();
        let predicate = if holds_zero { IntPredicate::Eq } else { IntPredicate::Ne };
        is_only_zero.then(|| (predicate, Int::zero(end.width())))
    })?;
    Some(compare_with_number(editor, predicate, comparison.left, number))
}

/// `icmp ult x, 5` --> `icmp eq x, 4` past a branch on `x > 3`.
pub(super) fn bound_to_equality(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let (comparison, accepted) = plain_bound(&facts, op)?;
    let range = |facts: &Facts<'_>| facts.range(comparison.left, comparison.predicate.is_signed());
    let (predicate, number) = as_equality(&accepted, &range(&facts))?;
    // A bound that follows from the arithmetic alone is left for the folds of that arithmetic.
    let anywhere = Surroundings { conditions: None, ..facts.surroundings };
    as_equality(&accepted, &range(&Facts::new(facts.host, facts.body, anywhere, op)))
        .is_none()
        .then(|| compare_with_number(editor, predicate, comparison.left, number))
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
    Some(compare_with_number(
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
    let range = if needs_offset(&range) { widened(&facts, op, value, range) } else { range };
    let needs_sum = needs_offset(&range);
    let may_move_sum =
        comparison.predicate == IntPredicate::Ugt && editor.body.has_one_use(comparison.left);
    (!needs_sum || may_move_sum).then(|| Change::Replace(test_membership(editor, value, &range)))
}

/// `range`, or one that needs no offset and differs only where the tested sum of `value` cannot be.
fn widened(facts: &Facts<'_>, test: Op, value: Value, range: Range) -> Range {
    let (sum, width) = (facts.body.operand(test, 0), range.width());
    if range.lower().is_one() && facts.is_non_zero(value) {
        return Range::new(Int::zero(width), range.upper().clone());
    }
    let Some((_, addend)) = facts.with_constant(sum, Opcode::Add) else { return range };
    if !facts.definition(sum).is_some_and(|it| facts.body.flags(it).contains(Flags::NSW)) {
        return range;
    }
    let (possible, least) = (facts.range(sum, true).offset(&-addend), Int::signed_min(width));
    let agrees = |wider: &Range| {
        possible
            .exact_intersect(wider)
            .is_some_and(|it| Some(it) == possible.exact_intersect(&range))
    };
    [Range::new(least.clone(), range.upper().clone()), Range::new(range.lower().clone(), least)]
        .into_iter()
        .find(agrees)
        .unwrap_or(range)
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
    let narrow = |range: &Range| Some(reachable.exact_intersect(range)?.trunc(width));
    Some((source, narrow(range).or_else(|| Some(narrow(&range.complement())?.complement()))?))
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
