//! Comparisons of what can take only a few values, which are worked out for each.

use foldwright_ir::{Flags, Op, Opcode, Value};
use foldwright_num::{Int, IntPredicate, Range};
use foldwright_rewrite::eval::{FloatEnvironment, Lane, LaneType, Mode, Operation, evaluate_lane};
use foldwright_rewrite::{Change, Editor, Facts};
use smallvec::SmallVec;

use super::super::bounds::{needs_offset, test_membership};
use super::step::Step;
use super::{compare_with_number, comparison_at, test_outcomes, truth_like};
use crate::Scope;

/// How many operations may lie between a comparison and the source of the few values.
const MOST_STEPS: usize = 3;
/// Each amount of a shift is tried.
const WIDEST_SHIFT: u32 = 128;

/// A comparison with a constant, as a function of a value further up.
struct Chain {
    predicate: IntPredicate,
    bound: Int,
    /// From the comparison upward.
    steps: SmallVec<[Step; MOST_STEPS]>,
    source: Op,
}

impl Chain {
    fn up_to(facts: &Facts<'_>, op: Op, is_source: impl Fn(Op) -> bool) -> Option<Self> {
        let comparison = comparison_at(facts, op).filter(|it| it.right.is_constant())?;
        // The shape is tested first, since nearly every comparison fails on it.
        let above = |&op: &Op| match *facts.body.inputs(op) {
            [first] => facts.definition(first),
            [first, second] if second.is_constant() => facts.definition(first),
            _ => None,
        };
        let path = || std::iter::successors(facts.definition(comparison.left), above);
        let (count, source) = path().take(MOST_STEPS + 1).enumerate().find(|it| is_source(it.1))?;
        let step = |op| Step::of(facts, facts.body.result(op));
        let steps = path().take(count).map(step).collect::<Option<_>>()?;
        let bound = facts.int(comparison.right)?;
        Some(Self { predicate: comparison.predicate, bound, steps, source })
    }

    /// The answer where the source gives `input`, unless it is poison.
    fn answer(&self, input: Int) -> Option<bool> {
        let compared = self.steps.iter().rev().try_fold(input, |it, step| step.apply(&it))?;
        Some(self.predicate.holds(&compared, &self.bound))
    }
}

/// `icmp ult (shl 1, n), 30` --> `icmp ult n, 5`, and `icmp ne (and (lshr 8, n), 1), 0` -->
/// `icmp eq n, 3`.
pub(super) fn test_shift_amount(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let body = facts.body;
    let shifts_constant = |op| body.opcode(op).is_shift() && body.operand(op, 0).is_constant();
    let chain = Chain::up_to(&facts, op, shifts_constant)?;
    let shift = Step::of(&facts, body.result(chain.source)).filter(|it| !it.is_variable_first)?;
    let width = facts.width(shift.variable).filter(|&it| it <= WIDEST_SHIFT)?;
    let number = |amount: u32| Int::new(width, amount.into());
    // The least and greatest amounts that give false, and that give true.
    let mut spans: [Option<(u32, u32)>; 2] = [None; 2];
    for amount in 0..width {
        if let Some(truth) = shift.apply(&number(amount)).and_then(|it| chain.answer(it)) {
            spans[usize::from(truth)].get_or_insert((amount, amount)).1 = amount;
        }
    }
    let [Some(fails), Some(holds)] = spans else {
        return Some(Change::Replace(truth_like(editor, shift.variable, spans[1].is_some())));
    };
    let equal = (holds.0 == holds.1).then_some((IntPredicate::Eq, holds.0));
    let unequal = (fails.0 == fails.1).then_some((IntPredicate::Ne, fails.0));
    let point =
        if chain.predicate == IntPredicate::Ne { unequal.or(equal) } else { equal.or(unequal) };
    let bound = (holds.1 < fails.0)
        .then_some((IntPredicate::Ult, fails.0))
        .or((fails.1 < holds.0).then_some((IntPredicate::Ugt, fails.1)));
    // A test for zero asks whether all bits were shifted out, which is a bound.
    let asks_bound =
        chain.predicate.is_unsigned() || chain.predicate.is_equality() && chain.bound.is_zero();
    let (predicate, amount) = if asks_bound { bound.or(point) } else { point.or(bound) }?;
    Some(compare_with_number(editor, predicate, shift.variable, number(amount)))
}

/// `icmp ne (scmp x, y), 1` --> `icmp sle x, y`.
pub(super) fn test_three_way_order(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let body = facts.body;
    let chain =
        Chain::up_to(&facts, op, |op| matches!(body.opcode(op), Opcode::UCmp | Opcode::SCmp))?;
    let width = facts.width(body.result(chain.source))?;
    let holds = |&bit: &i64| chain.answer(Int::from_i64(width, bit - 1)) == Some(true);
    let accepted = (0..3).filter(holds).map(|bit| 1 << bit).sum();
    let (signed, operands) =
        (body.opcode(chain.source) == Opcode::SCmp, body.leading_operands(chain.source));
    Some(Change::Replace(test_outcomes(editor, accepted, signed, operands)))
}

/// For a value that a condition chooses from two constants: that, and the value where it is false
/// and where it is true.
fn chosen_constants(facts: &Facts<'_>, value: Value) -> Option<(Value, [Int; 2])> {
    let (body, op) = (facts.body, facts.definition(value)?);
    let extended = |make: fn(u32) -> Int| {
        let width = facts.width(value).filter(|_| facts.width(body.operand(op, 0)) == Some(1))?;
        Some([Int::zero(width), make(width)])
    };
    let numbers = match body.opcode(op) {
        Opcode::ZExt => extended(Int::one)?,
        Opcode::SExt => extended(Int::all_ones)?,
        Opcode::Select => [facts.int(body.operand(op, 2))?, facts.int(body.operand(op, 1))?],
        _ => return None,
    };
    let condition = body.operand(op, 0);
    let is_vector = |value| body.context().is_vector(body.ty(value));
    (is_vector(condition) == is_vector(value)).then_some((condition, numbers))
}

/// `icmp eq (add (zext a), (zext b)), 1` --> `xor a, b`, and `icmp eq (zext a), (sext b)` -->
/// `not (or a, b)`.
pub(super) fn logic_of_compared_truths(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let (body, comparison) = (facts.body, comparison_at(&facts, op)?);
    let inner = facts.definition(comparison.left)?;
    let is_combined = body.opcode(inner).is_binary();
    let [left, right] = if is_combined {
        body.leading_operands(inner)
    } else {
        [comparison.left, comparison.right]
    };
    let ((a, lefts), (b, rights)) =
        (chosen_constants(&facts, left)?, chosen_constants(&facts, right)?);
    let answer = |left: &Int, right: &Int| {
        if !is_combined {
            return Some(comparison.predicate.holds(left, right));
        }
        let operation = Operation::new(body.opcode(inner), LaneType::Int(left.width()));
        let operands = [left, right].map(|it| Lane::Int(it.clone()));
        let result =
            evaluate_lane(Mode::Exact, &FloatEnvironment::default(), &operation, &operands);
        Some(comparison.predicate.holds(result.value()?.as_int()?, &facts.int(comparison.right)?))
    };
    let mut table = 0;
    for row in 0..4 {
        table |= u8::from(answer(&lefts[row >> 1], &rights[row & 1])?) << row;
    }
    let logic = Logic::of(table);
    let is_one_operation = !logic.inverts.contains(&true) || logic.opcode.is_none();
    (is_one_operation || body.has_one_use(comparison.left)).then_some(())?;
    Some(Change::Replace(match table {
        0 | 0b1111 => truth_like(editor, a, table != 0),
        0b0011 | 0b1100 => logic.build(editor, a, a),
        0b0101 | 0b1010 => logic.build(editor, b, b),
        _ => logic.build(editor, a, b),
    }))
}

/// A function of two truths, or of one if it has no opcode.
struct Logic {
    opcode: Option<Opcode>,
    /// Whether the first operand, the second and the result are inverted.
    inverts: [bool; 3],
}

impl Logic {
    /// Bit `2a + b` of the table is the result for `a` and `b`.
    fn of(table: u8) -> Self {
        let (opcode, inverts) = match table {
            0b1000 | 0b0111 => (Some(Opcode::And), [false, false, table & 1 == 1]),
            0b1110 | 0b0001 => (Some(Opcode::Or), [false, false, table & 1 == 1]),
            0b0110 | 0b1001 => (Some(Opcode::Xor), [false, false, table & 1 == 1]),
            0b0010 | 0b0100 => (Some(Opcode::And), [table == 0b0010, table == 0b0100, false]),
            0b1011 | 0b1101 => (Some(Opcode::Or), [table == 0b1011, table == 0b1101, false]),
            _ => (None, [false, false, table & 1 == 1]),
        };
        Self { opcode, inverts }
    }

    fn build(&self, editor: &mut Editor<'_, '_>, a: Value, b: Value) -> Value {
        let invert = |editor: &mut Editor<'_, '_>, index: usize, value| match self.inverts[index] {
            true => editor.not(value),
            false => value,
        };
        let (a, b) = (invert(editor, 0, a), invert(editor, 1, b));
        let result = self.opcode.map_or(a, |opcode| editor.binary(opcode, Flags::empty(), a, b));
        invert(editor, 2, result)
    }
}

/// `icmp eq (zext (icmp ne x, 0)), x` --> `icmp ult x, 2`.
pub(super) fn compare_with_own_test(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let comparison = comparison_at(&facts, op).filter(|it| !it.right.is_constant())?;
    let (value, range) = [comparison.left, comparison.right].into_iter().find_map(|value| {
        let outer = comparison.with_left(value)?;
        let (condition, [if_false, if_true]) = chosen_constants(&facts, outer.right)?;
        let (_, region) = facts.region(facts.comparison(condition)?).filter(|it| it.0 == value)?;
        let accepted = |number| Range::exact_region(outer.predicate, number);
        // Of a set and its complement, only one may be a range on each side of the inner test.
        let join = |inside: Range, outside: Range| {
            let outside = region.complement().exact_intersect(&outside)?;
            region.exact_intersect(&inside)?.exact_union(&outside)
        };
        let range = join(accepted(&if_true), accepted(&if_false)).or_else(|| {
            Some(
                join(accepted(&if_true).complement(), accepted(&if_false).complement())?
                    .complement(),
            )
        })?;
        (!needs_offset(&range) || facts.body.has_one_use(outer.right)).then_some((value, range))
    })?;
    Some(Change::Replace(test_membership(editor, value, &range)))
}
