//! Two tests of the same values that are one test.
//!
//! A merged test reads only what each half reads, and has no flag. So it is poison only where both
//! halves are, and may stand for a junction that is written with `select`.

use foldwright_ir::{Flags, Op, Opcode, Value};
use foldwright_num::{Int, IntPredicate, Range};
use foldwright_rewrite::{Change, Comparison, Editor, Facts};
use smallvec::SmallVec;

use super::super::bounds::test_membership;
use super::bit_tests::BitTest;
use super::parts::EqualParts;
use super::{outcomes, test_outcomes, truth_like};
use crate::Scope;

/// A test that is yet to be built.
enum Merged {
    Outcomes {
        accepted: u8,
        signed: bool,
        operands: [Value; 2],
    },
    InRange(Value, Range),
    /// In the range, once this bit is cleared.
    InEitherRange(Value, Range, Int),
    Bits(BitTest),
    Parts(EqualParts, bool),
}

impl Merged {
    fn inverted(self) -> Self {
        match self {
            Self::Outcomes { accepted, signed, operands } => {
                Self::Outcomes { accepted: accepted ^ 0b111, signed, operands }
            }
            Self::InRange(value, range) => Self::InRange(value, range.complement()),
            Self::InEitherRange(value, range, bit) => {
                Self::InEitherRange(value, range.complement(), bit)
            }
            Self::Bits(test) => Self::Bits(test.inverted()),
            Self::Parts(parts, equal) => Self::Parts(parts, !equal),
        }
    }

    fn build(self, editor: &mut Editor<'_, '_>) -> Value {
        match self {
            Self::Outcomes { accepted, signed, operands } => {
                test_outcomes(editor, accepted, signed, operands)
            }
            Self::InRange(value, range) => test_membership(editor, value, &range),
            Self::InEitherRange(value, range, bit) => {
                let cleared = editor.binary_with(Opcode::And, value, !&bit);
                test_membership(editor, cleared, &range)
            }
            Self::Bits(test) => test.build(editor),
            Self::Parts(parts, equal) => parts.build(editor, equal),
        }
    }
}

/// All the ways to read a test against a constant, from the nearest value upward.
struct Readings {
    ranges: SmallVec<[(Value, Range); 3]>,
    bits: SmallVec<[BitTest; 3]>,
}

impl Readings {
    /// Those of the test that holds where `condition` has the given truth.
    fn of(facts: &Facts<'_>, condition: Value, truth: bool) -> Option<Self> {
        let (condition, truth) =
            facts.negated(condition).map_or((condition, truth), |it| (it, !truth));
        let mut ranges = SmallVec::new();
        let test = if let Some(comparison) = facts.comparison(condition) {
            let comparison = comparison.with_truth(truth);
            let range = Range::exact_region(comparison.predicate, &facts.int(comparison.right)?);
            let test = BitTest::of_range(comparison.left, &range);
            ranges.push((comparison.left, range));
            ranges.extend(facts.region(comparison).filter(|it| it.0 != comparison.left));
            test
        } else {
            facts.operands_of::<1>(condition, Opcode::Trunc)?;
            BitTest::of_range(condition, &Range::single(&Int::from_bool(truth)))
        };
        let bits: SmallVec<[BitTest; 3]> =
            test.into_iter().flat_map(|it| it.views(facts)).collect();
        ranges.extend(bits.iter().skip(1).filter_map(|it| Some((it.value, it.as_range()?))));
        Some(Self { ranges, bits })
    }

    /// A value that both test against ranges, and those.
    fn shared_ranges<'a>(&'a self, other: &'a Self) -> Option<(Value, &'a Range, &'a Range)> {
        self.ranges.iter().find_map(|(value, first)| {
            Some((*value, first, &other.ranges.iter().find(|it| it.0 == *value)?.1))
        })
    }

    fn bits_of(&self, value: Value) -> Option<&BitTest> {
        self.bits.iter().find(|it| it.value == value)
    }

    fn and(&self, other: &Self, may_grow: bool) -> Option<Merged> {
        let shared = self.shared_ranges(other);
        let by_ranges =
            || shared.and_then(|(it, a, b)| Some(Merged::InRange(it, a.exact_intersect(b)?)));
        let by_bits = || self.bits.iter().find_map(|it| it.and(other.bits_of(it.value)?));
        let by_both = |bounded: &Self, masked: &Self| {
            bounded.ranges.iter().find_map(|(value, range)| {
                Some(Merged::InRange(*value, masked.bits_of(*value)?.restrict(range)?))
            })
        };
        by_ranges()
            .or_else(|| by_bits().map(Merged::Bits))
            .or_else(|| by_both(self, other).or_else(|| by_both(other, self)))
            .or_else(|| {
                let (value, first, second) = shared.filter(|_| may_grow)?;
                let (range, bit) = twin_ranges(&first.complement(), &second.complement())?;
                Some(Merged::InEitherRange(value, range.complement(), bit))
            })
    }
}

/// For two ranges whose members pair off but for one bit: the one where it is clear, and the bit.
fn twin_ranges(first: &Range, second: &Range) -> Option<(Range, Int)> {
    let bit = first.lower() ^ second.lower();
    let (low, high) =
        if first.lower().intersects(&bit) { (second, first) } else { (first, second) };
    let (least, most) = low.unsigned_bounds();
    let keeps_bit = (&least ^ &most).ult(&bit);
    (bit.is_power_of_two() && keeps_bit && low.offset(&bit) == *high).then(|| (low.clone(), bit))
}

/// Two comparisons of the same two values, joined by a function of their outcomes.
fn merge_orders(facts: &Facts<'_>, halves: [Value; 2], join: fn(u8, u8) -> u8) -> Option<Merged> {
    let (first, second) = (facts.comparison(halves[0])?, facts.comparison(halves[1])?);
    // The one that is an order decides which operand stands first.
    let (first, second) =
        if first.predicate.is_equality() { (second, first) } else { (first, second) };
    let second = second.with_left(first.left).filter(|it| it.right == first.right)?;
    let (predicate, other) = (first.predicate, second.predicate);
    let (accepted, signed) = (join(outcomes(predicate), outcomes(other)), predicate.is_signed());
    (other.is_equality() || other.is_signed() == signed).then_some(Merged::Outcomes {
        accepted,
        signed,
        operands: [first.left, first.right],
    })
}

fn merge(facts: &Facts<'_>, halves: [Value; 2], conjunction: bool) -> Option<Merged> {
    let by_orders =
        merge_orders(facts, halves, if conjunction { |a, b| a & b } else { |a, b| a | b });
    by_orders.or_else(|| {
        // A disjunction is the opposite of the conjunction of the opposites.
        let may_grow = halves.iter().all(|&half| facts.body.has_one_use(half));
        let read = |half| Readings::of(facts, half, conjunction);
        let by_constants = || read(halves[0])?.and(&read(halves[1])?, may_grow);
        let by_parts = || {
            let read = |half| EqualParts::of(facts, half, conjunction);
            Some(Merged::Parts(read(halves[0])?.joined(&read(halves[1])?)?, true))
        };
        let both = by_constants().or_else(by_parts)?;
        Some(if conjunction { both } else { both.inverted() })
    })
}

fn merge_exclusive(facts: &Facts<'_>, halves: [Value; 2]) -> Option<Merged> {
    merge_orders(facts, halves, |a, b| a ^ b).or_else(|| {
        let read = |half| facts.comparison(half).and_then(|_| Readings::of(facts, half, true));
        let (first, second) = (read(halves[0])?, read(halves[1])?);
        let (value, first, second) = first.shared_ranges(&second)?;
        [true, false].into_iter().find_map(|is_odd| {
            let second = if is_odd { second.clone() } else { second.complement() };
            let only_first = first.exact_intersect(&second.complement())?;
            let only_second = second.exact_intersect(&first.complement())?;
            let merged = match only_first.exact_union(&only_second) {
                Some(range) => Merged::InRange(value, range),
                None => {
                    halves.iter().all(|&half| facts.body.has_one_use(half)).then_some(())?;
                    let (range, bit) = twin_ranges(&only_first, &only_second)?;
                    Merged::InEitherRange(value, range, bit)
                }
            };
            Some(if is_odd { merged } else { merged.inverted() })
        })
    })
}

/// `x > 3 && x < 9` --> `x - 4 <u 5`, `x < y || x == y` --> `x <= y`, and
/// `x & 1 == 0 && x & 6 == 2` --> `x & 7 == 2`.
pub(super) fn merge_tests(_: Scope<'_>, editor: &mut Editor<'_, '_>, op: Op) -> Option<Change> {
    let facts = editor.facts();
    let merged = if facts.body.opcode(op) == Opcode::Xor {
        merge_exclusive(&facts, facts.body.leading_operands(op))
    } else {
        let (halves, conjunction) = facts.any_junction(facts.body.result(op))?;
        merge(&facts, halves, conjunction)
    }?;
    Some(Change::Replace(merged.build(editor)))
}

/// Builds a junction, which if `is_lazy` hides poison in its second half.
fn join(
    editor: &mut Editor<'_, '_>,
    [first, second]: [Value; 2],
    conjunction: bool,
    is_lazy: bool,
) -> Value {
    if !is_lazy {
        let opcode = if conjunction { Opcode::And } else { Opcode::Or };
        return editor.binary(opcode, Flags::empty(), first, second);
    }
    let settled = truth_like(editor, first, !conjunction);
    let [if_true, if_false] = if conjunction { [second, settled] } else { [settled, second] };
    editor.select(first, if_true, if_false)
}

fn is_select(facts: &Facts<'_>, value: Value) -> bool {
    facts.body.defined_by(value, Opcode::Select).is_some()
}

/// `(x > 3 && c) && x < 9` --> `x - 4 <u 5 && c`. The merged test takes the earlier of the two places.
pub(super) fn merge_nested_tests(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let result = facts.body.result(op);
    let (halves, conjunction) = facts.any_junction(result)?;
    let (merged, rest, is_first, is_lazy) = [0, 1].into_iter().find_map(|side| {
        let (nested, alone) = (halves[side], halves[1 - side]);
        let inner =
            facts.junction(nested, conjunction).filter(|_| facts.body.has_one_use(nested))?;
        let leads = side == 1 && is_select(&facts, result);
        let is_lazy = is_select(&facts, result) || is_select(&facts, nested);
        [0, 1].into_iter().find_map(|index| {
            let merged = merge(&facts, [alone, inner[index]], conjunction)?;
            Some((merged, inner[1 - index], leads || index == 0, is_lazy))
        })
    })?;
    let merged = merged.build(editor);
    let halves = if is_first { [merged, rest] } else { [rest, merged] };
    Some(Change::Replace(join(editor, halves, conjunction, is_lazy)))
}

/// `x < y && (x >= y || c)` --> `x < y && c`.
pub(super) fn drop_implied_half(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let result = facts.body.result(op);
    let (halves, conjunction) = facts.any_junction(result)?;
    let is_lazy = is_select(&facts, result);
    let (known, rest, is_lazy) = [1, 0].into_iter().find_map(|side| {
        let (nested, known) = (halves[side], halves[1 - side]);
        let (inner, neutral) = facts.any_junction(nested).filter(|_| side == 1 || !is_lazy)?;
        let index =
            inner.iter().position(|&it| facts.implies(known, conjunction, it) == Some(neutral))?;
        // Where `known` settles the result, the dropped half may have hidden poison in the other.
        Some((known, inner[1 - index], is_lazy || index == 0 && is_select(&facts, nested)))
    })?;
    Some(Change::Replace(join(editor, [known, rest], conjunction, is_lazy)))
}

/// `x == 5 && x < y` --> `x == 5 && y > 5`.
pub(super) fn compare_with_tested_constant(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let result = facts.body.result(op);
    let (halves, conjunction) = facts.any_junction(result)?;
    let (side, new) = [0, 1].into_iter().find_map(|side| {
        let (test, other) = (facts.comparison(halves[side])?, facts.comparison(halves[1 - side])?);
        let pins = test.with_truth(conjunction).predicate == IntPredicate::Eq && !test.same_sign;
        let other = other.with_left(test.left).filter(|it| pins && !it.right.is_constant())?;
        let applies = test.right.is_constant()
            && facts.body.has_one_use(halves[1 - side])
            && facts.is_well_defined(test.right);
        applies.then(|| (side, Comparison::new(other.predicate.swapped(), other.right, test.right)))
    })?;
    let is_lazy = side == 0 && is_select(&facts, result);
    let new = editor.compare(new.predicate, new.left, new.right);
    Some(Change::Replace(join(editor, [halves[side], new], conjunction, is_lazy)))
}
