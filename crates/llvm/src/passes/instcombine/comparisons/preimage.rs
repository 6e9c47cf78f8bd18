//! Pulls the range that a comparison accepts back through an operation that keeps or reverses order.

use foldwright_ir::{Op, Opcode};
use foldwright_num::{Int, Range};
use foldwright_rewrite::{Change, Editor};

use super::super::bounds::{needs_offset, test_membership};
use super::comparison_at;
use super::step::Step;
use crate::Scope;

/// The search takes an evaluation for each bit.
const WIDEST: u32 = 256;

/// How a step is monotone, and when it pays to undo it.
struct Slope {
    /// The order of inputs, and of results.
    signed: bool,
    /// Whether an equality is pulled back too; otherwise it has a form with a mask.
    takes_equality: bool,
    /// Whether the step costs more than the sum that a test of a range may need.
    is_costly: bool,
}

fn slope(step: &Step) -> Option<Slope> {
    use Opcode::*;
    let constant = step.constant.as_ref()?;
    let (signed, takes_equality, is_costly) = match (step.opcode(), step.is_variable_first) {
        (UDiv, _) | (UAddSat | USubSat | Ctlz, true) => (false, true, true),
        (SDiv | SAddSat | SSubSat, true) => (true, true, true),
        (UMin | UMax, true) => (false, true, false),
        (SMin | SMax, true) => (true, true, false),
        (LShr, true) => (false, false, false),
        (AShr, true) => (true, false, false),
        (And, true) if (!constant).is_low_mask() => (false, false, false),
        (Or, true) if constant.is_low_mask() => (false, false, false),
        _ => return None,
    };
    Some(Slope { signed, takes_equality, is_costly })
}

/// The first and last of each run of a range that does not wrap as unsigned.
pub(super) fn runs(range: &Range) -> impl Iterator<Item = (Int, Int)> + use<> {
    let (width, first, last) = (range.width(), range.lower().clone(), range.upper().predecessor());
    let pieces = if range.is_empty() {
        [None, None]
    } else if range.is_full() {
        [Some((Int::zero(width), Int::all_ones(width))), None]
    } else if first.ule(&last) {
        [Some((first, last)), None]
    } else {
        [Some((Int::zero(width), last)), Some((first, Int::all_ones(width)))]
    };
    pieces.into_iter().flatten()
}

/// The numbers on which a function that never falls gives at least `bound`, all as unsigned.
fn reaching(function: &impl Fn(&Int) -> Option<Int>, bound: &Int) -> Option<Range> {
    let width = bound.width();
    let mut least = Int::all_ones(width);
    if function(&least)?.ult(bound) {
        return Some(Range::empty(width));
    }
    for bit in (0..width).rev() {
        let lower = least.with_bit(bit, false);
        if bound.ule(&function(&lower)?) {
            least = lower;
        }
    }
    Some(Range::new(least, Int::zero(width)))
}

/// The inputs of a monotone step whose results are in `accepted`, if they are a range.
fn preimage(step: &Step, signed: bool, accepted: &Range) -> Option<Range> {
    let width = accepted.width();
    let (zero, ones) = (Int::zero(width), Int::all_ones(width));
    // Adding this turns the signed order into the unsigned one.
    let bias = if signed { Int::signed_min(width) } else { zero.clone() };
    let biased = |input: &Int| match input + &bias {
        // A division by zero does not happen, so it may give what suits the order.
        divisor if divisor.is_zero() && !step.is_variable_first => Some(ones.clone()),
        input => Some(step.apply(&input)? + &bias),
    };
    let falls = biased(&ones)?.ult(&biased(&zero)?);
    let rising = |input: &Int| biased(input).map(|result| if falls { !&result } else { result });
    let accepted = if falls { accepted.offset(&bias).not() } else { accepted.offset(&bias) };
    let mut found = Range::empty(width);
    for (first, last) in runs(&accepted) {
        let mut run = reaching(&rising, &first)?;
        if !last.is_all_ones() {
            run = run.exact_intersect(&reaching(&rising, &last.successor())?.complement())?;
        }
        found = found.exact_union(&run)?;
    }
    Some(found.offset(&bias))
}

/// `icmp ult (usub.sat x, 5), 2` --> `icmp ult x, 7`, and `icmp eq (udiv x, 10), 3` -->
/// `icmp ult (add x, -30), 10`.
pub(super) fn bound_before_operation(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let comparison = comparison_at(&facts, op)?;
    let bound = facts.int(comparison.right).filter(|it| it.width() <= WIDEST)?;
    let step = Step::of(&facts, comparison.left)?.without_promises();
    let slope =
        slope(&step).filter(|it| it.takes_equality || !comparison.predicate.is_equality())?;
    let range = preimage(&step, slope.signed, &Range::exact_region(comparison.predicate, &bound))?;
    let may_add =
        slope.is_costly && (step.opcode().is_division() || facts.body.has_one_use(comparison.left));
    (may_add || !needs_offset(&range))
        .then(|| Change::Replace(test_membership(editor, step.variable, &range)))
}
