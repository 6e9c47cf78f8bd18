//! Comparisons of a value with some of its own bits.

use foldwright_ir::{Flags, Op, Opcode, Value};
use foldwright_num::{IntPredicate, Order};
use foldwright_rewrite::{Change, Comparison, Editor, Facts};

use super::{compare_instead, comparison_at};
use crate::Scope;

/// How many operations deep a mask is recognised.
const MASK_DEPTH: u32 = 5;

/// Whether the set bits of `value` are a run, perhaps empty, at its low end or else its high end.
fn is_mask(facts: &Facts<'_>, value: Value, low: bool, depth: u32) -> bool {
    if let Some(number) = facts.int(value) {
        let run = if low { number.trailing_ones() } else { number.leading_ones() };
        return run == number.count_ones();
    }
    let Some(op) = facts.definition(value).filter(|_| depth > 0) else { return false };
    let operand = |index| facts.body.operand(op, index);
    let is = |index, low| is_mask(facts, operand(index), low, depth - 1);
    let is_decrement = |sum, of| {
        facts.with_constant(sum, Opcode::Add).is_some_and(|it| it.0 == of && it.1.is_all_ones())
    };
    let is_negation = |difference, of| {
        let operands = facts.operands_of(difference, Opcode::Sub);
        operands.is_some_and(|[zero, it]| it == of && facts.is_zero(zero))
    };
    let either_way = |test: &dyn Fn(Value, Value) -> bool| {
        let uses_twice = |derived, of| test(derived, of) && facts.is_never_undef(of);
        uses_twice(operand(0), operand(1)) || uses_twice(operand(1), operand(0))
    };
    match facts.body.opcode(op) {
        Opcode::ZExt | Opcode::LShr => low && is(0, low),
        Opcode::Shl => !low && is(0, low),
        Opcode::SExt | Opcode::AShr | Opcode::Trunc => is(0, low),
        Opcode::BitReverse => is(0, !low),
        Opcode::Select => is(1, low) && is(2, low),
        Opcode::Xor if facts.negated(value).is_some() => is(0, !low),
        Opcode::Xor if low => either_way(&is_decrement),
        Opcode::Xor => either_way(&is_negation),
        Opcode::Or if !low && either_way(&is_negation) => true,
        Opcode::And | Opcode::Or | Opcode::UMin | Opcode::UMax | Opcode::SMin | Opcode::SMax => {
            is(1, low) && is(0, low)
        }
        Opcode::Add => {
            low && is_decrement(value, operand(0)) && facts.has_at_most_one_bit(operand(0))
        }
        Opcode::Sub => !low && facts.is_zero(operand(0)) && facts.has_at_most_one_bit(operand(1)),
        _ => false,
    }
}

/// For a comparison of `opcode(x, y)` with `x`, either way round: it with `x` on the right, and `y`.
fn against_operand(
    facts: &Facts<'_>,
    comparison: Comparison,
    opcode: Opcode,
) -> Option<(Comparison, Value)> {
    [comparison.left, comparison.right].into_iter().find_map(|side| {
        let [first, second] = facts.operands_of(side, opcode)?;
        let turned = comparison.with_left(side)?;
        let other = if first == turned.right { second } else { first };
        [first, second].contains(&turned.right).then_some((turned, other))
    })
}

/// `icmp eq (and x, m), x` --> `icmp ule x, m` for a low mask, and `icmp eq (and x, m), m` -->
/// `icmp ule m, x` for a high one.
pub(super) fn compare_with_mask(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    use IntPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
    let facts = editor.facts();
    let comparison = comparison_at(&facts, op).filter(|it| !it.right.is_constant())?;
    let (Comparison { predicate, right: kept, .. }, other) =
        against_operand(&facts, comparison, Opcode::And)?;
    let fits = match predicate {
        Eq | Uge => Ule,
        Ne | Ult => Ugt,
        Sge => Sle,
        Slt => Sgt,
        _ => return None,
    };
    let signed = predicate.is_signed();
    let applies = is_mask(&facts, other, true, MASK_DEPTH)
        && (!signed || facts.is_non_negative(other))
        || is_mask(&facts, kept, false, MASK_DEPTH) && (!signed || facts.is_non_zero(kept));
    applies.then(|| compare_instead(editor, fits, kept, other))
}

/// `icmp ult (and x, y), x` --> `icmp ne (and x, y), x`; likewise for `or`. An `xor` with what is
/// not zero is compared strictly.
pub(super) fn tighten_against_operand(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let comparison = comparison_at(&facts, op)
        .filter(|it| !it.predicate.is_equality() && !it.right.is_constant())?;
    let (opcode, (turned, other)) = [Opcode::And, Opcode::Or, Opcode::Xor]
        .into_iter()
        .find_map(|opcode| Some((opcode, against_operand(&facts, comparison, opcode)?)))?;
    let predicate = if opcode == Opcode::Xor {
        (!turned.predicate.is_strict() && facts.is_non_zero(other))
            .then(|| turned.predicate.strict())?
    } else {
        let keeps_sign = || match opcode {
            Opcode::And => facts.known_bits(other).is_negative(),
            _ => facts.is_non_negative(other),
        };
        (turned.predicate.is_unsigned() || keeps_sign()).then_some(())?;
        let moved =
            Order::of(if opcode == Opcode::And { IntPredicate::Ult } else { IntPredicate::Ugt });
        let if_moved = moved.decide(turned.predicate.unsigned())?;
        (if_moved == turned.predicate.is_strict()).then(|| super::equality(!if_moved))?
    };
    Some(compare_instead(editor, predicate, turned.left, turned.right))
}

/// `x & a == a && x & b == b` --> `x & (a | b) == a | b`, and `x & a == x && x & b == x` -->
/// `x & (a & b) == x`. No value is used more often than it was, so `undef` gains no freedom.
pub(super) fn merge_subset_tests(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let (halves, conjunction) = facts.any_junction(facts.body.result(op))?;
    let predicate = super::equality(conjunction);
    let subset_test = |half| {
        let comparison = facts.comparison(half).filter(|it| it.predicate == predicate)?;
        against_operand(&facts, comparison, Opcode::And).map(|(it, whole)| (it.right, whole))
    };
    let (first, second) = (subset_test(halves[0])?, subset_test(halves[1])?);
    let mut combine = |opcode, left, right| editor.binary(opcode, Flags::empty(), left, right);
    let (part, whole) = if first.1 == second.1 {
        (combine(Opcode::Or, first.0, second.0), first.1)
    } else if first.0 == second.0 {
        (first.0, combine(Opcode::And, first.1, second.1))
    } else {
        return None;
    };
    let shared = combine(Opcode::And, whole, part);
    Some(Change::Replace(editor.compare(predicate, shared, part)))
}
