//! The folds of integer comparisons, and of junctions of them.

mod arms;
mod bit_tests;
mod cases;
mod checked;
mod junctions;
mod lanes;
mod masks;
mod parts;
mod preimage;
mod step;

use foldwright_ir::{NewOp, Op, Opcode, Predicate, Type, Value};
use foldwright_num::{Int, IntPredicate};
use foldwright_rewrite::{Change, Comparison, Editor, Facts};

use super::{Combine, bounds, overflow};
use crate::fold::{Fold, fold};

/// Tried before the rules, which expect the forms that these make.
pub(super) static EARLY_FOLDS: &[Fold<Combine>] = &[
    fold!(junctions::merge_tests, And | Or | Xor | Select),
    fold!(cases::test_shift_amount, [COMPUTED], ICmp),
    fold!(cases::test_three_way_order, [COMPUTED], ICmp),
    fold!(cases::logic_of_compared_truths, [COMPUTED], ICmp),
    fold!(cases::compare_with_own_test, [COMPUTED], ICmp),
    fold!(bounds::extreme_to_equality, ICmp),
    fold!(checked::narrow_checked_product, [COMPUTED], ICmp),
];

/// Tried after the rules, in this order.
pub(super) static FOLDS: &[Fold<Combine>] = &[
    fold!(arms::compare_extreme, [COMPUTED], ICmp),
    fold!(preimage::bound_before_operation, [COMPUTED], ICmp),
    fold!(masks::compare_with_mask, [COMPUTED], ICmp),
    fold!(masks::tighten_against_operand, [COMPUTED], ICmp),
    fold!(parts::split_differences, [COMPUTED], ICmp),
    fold!(parts::compare_unshifted_part, [COMPUTED], ICmp),
    fold!(lanes::compare_packed_lanes, [COMPUTED], ICmp),
    fold!(lanes::truncate_to_low_bits, [COMPUTED], ICmp),
    fold!(checked::check_by_division, [COMPUTED], ICmp),
    fold!(checked::narrow_checked_sum, [COMPUTED], ICmp),
    fold!(overflow::sum_below_term, [COMPUTED], ICmp),
    fold!(overflow::overflow_or_test, Or | Select),
    fold!(overflow::merge_checked_constants, SAddOverflow | UAddOverflow | SSubOverflow),
    fold!(junctions::merge_nested_tests, And | Or | Select),
    fold!(junctions::drop_implied_half, And | Or | Select),
    fold!(junctions::compare_with_tested_constant, And | Or | Select),
    fold!(masks::merge_subset_tests, And | Or),
    fold!(arms::compare_each_arm, [SELECT], ICmp),
];

/// The comparison that `op` is.
fn comparison_at(facts: &Facts<'_>, op: Op) -> Option<Comparison> {
    facts.comparison(facts.body.result(op))
}

/// Makes the visited comparison into another, with no flag.
fn compare_instead(
    editor: &mut Editor<'_, '_>,
    predicate: IntPredicate,
    left: Value,
    right: Value,
) -> Change {
    editor.rewrite_as(NewOp::new(Opcode::ICmp, &[left, right]).predicate(Predicate::Int(predicate)))
}

/// The same, for a comparison with a number.
pub(super) fn compare_with_number(
    editor: &mut Editor<'_, '_>,
    predicate: IntPredicate,
    value: Value,
    number: Int,
) -> Change {
    let number = editor.int(editor.body.ty(value), number);
    compare_instead(editor, predicate, value, number)
}

/// A truth in each lane of `shape`.
fn truth_like(editor: &mut Editor<'_, '_>, shape: Value, truth: bool) -> Value {
    editor.int(editor.host.with_scalar(editor.body.ty(shape), Type::I1), Int::from_bool(truth))
}

fn equality(equal: bool) -> IntPredicate {
    if equal { IntPredicate::Eq } else { IntPredicate::Ne }
}

/// The outcomes of comparing two numbers that a predicate accepts: a bit each for less, equal and
/// greater, from the lowest.
fn outcomes(predicate: IntPredicate) -> u8 {
    use std::cmp::Ordering::{Equal, Greater, Less};
    let bit = |order| u8::from(predicate.accepts(order));
    bit(Less) | bit(Equal) << 1 | bit(Greater) << 2
}

/// Builds the comparison that accepts just these [`outcomes`].
fn test_outcomes(
    editor: &mut Editor<'_, '_>,
    accepted: u8,
    signed: bool,
    [left, right]: [Value; 2],
) -> Value {
    let fits = |&it: &IntPredicate| {
        outcomes(it) == accepted && (it.is_equality() || it.is_signed() == signed)
    };
    match IntPredicate::ALL.into_iter().find(fits) {
        Some(predicate) => editor.compare(predicate, left, right),
        None => truth_like(editor, left, accepted != 0),
    }
}
