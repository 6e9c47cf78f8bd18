//! Counts the trips of a counter that rises or falls to a bound.

use foldwright_num::{Int, IntPredicate, Overflow, Range};

use super::exit_tests::Exit;
use super::guards::{Guards, Relation, is_descending};
use super::{Count, Evolution, Expr, ExprKind, Wrap};

/// A counter that goes on while `counter predicate bound` holds, where the predicate is strict.
#[derive(Clone, Copy)]
struct Approach {
    predicate: IntPredicate,
    start: Expr,
    /// How far each trip moves toward the bound.
    stride: Expr,
    bound: Expr,
}

/// Why a counter does not jump over its bound and wrap.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Arrival {
    /// It would reach the bound, or else the run would be undefined.
    Certain,
    /// It does not wrap on any trip that starts, but the loop may be left in another way first.
    NeverWraps,
    /// The test is undefined once it has wrapped, but that trip may end before the test.
    PoisonOnWrap,
}

/// The flag that keeps a counter from wrapping on its way to failing the predicate.
fn wrap_toward(predicate: IntPredicate) -> Wrap {
    match (predicate.is_signed(), is_descending(predicate)) {
        (false, true) => Wrap::NUSW,
        (signed, _) => Wrap::of_sign(signed),
    }
}

impl Evolution<'_, '_> {
    /// The count of an exit that is not taken while an ordering holds.
    pub(super) fn count_inequality(
        &mut self,
        exit: Exit,
        staying: Relation,
        promised: Wrap,
    ) -> Option<Count> {
        let guards = self.guards_at(self.forest.header(exit.of));
        let Relation { predicate, left, right: bound } =
            self.made_strict(exit, staying, promised, guards)?;
        let wrap = wrap_toward(predicate);
        let (start, step, has_room) = match self.as_affine(left) {
            Some((start, step, own)) if own == exit.of => (start, step, false),
            _ => self.narrow_counter(exit, Relation { predicate, left, right: bound }, guards)?,
        };
        let stride = if is_descending(predicate) { self.negate(step) } else { step };
        let mut approach = Approach { predicate, start, stride, bound };
        let is_fixed = self.is_available_at_entry(bound, exit.of);
        let moves = self.range_under(stride, true, guards).signed_min().is_positive();
        let arrival = if has_room || moves && self.has_room(exit, approach, guards) {
            Arrival::Certain
        } else if !promised.contains(wrap) && !self.cannot_wrap(left, wrap) {
            return None;
        } else if self.is_only_way_out(exit) {
            Arrival::Certain
        } else if self.wrap(left).contains(wrap) {
            Arrival::NeverWraps
        } else {
            Arrival::PoisonOnWrap
        };
        if !moves {
            // A counter that stands still or backs away must fail the first test.
            if !is_fixed || is_descending(predicate) || !self.must_fail(exit) {
                return None;
            }
            let (zero, one) = (self.number(stride, 0), self.number(stride, 1));
            let is_nonzero = Relation { predicate: IntPredicate::Ne, left: stride, right: zero };
            let enters = Relation { predicate, left: self.subtract(start, stride), right: bound };
            if !self.follows(is_nonzero, guards) && !self.follows(enters, guards) {
                approach.stride = self.min_max(ExprKind::UMax, stride, one);
            }
        }
        let exact = is_fixed.then(|| self.exact_steps(exit, approach, arrival, guards));
        // A maximum that stands in for the exact count must say when this very test fails.
        let arrival = if !is_fixed && arrival == Arrival::NeverWraps {
            Arrival::PoisonOnWrap
        } else {
            arrival
        };
        let constant_max = Some(self.most_steps(approach, arrival, guards));
        Some(Count { exact, constant_max, ..Count::default() })
    }

    /// `x <= y` --> `x < y + 1`, in a wider type if `y + 1` may wrap and `x` does not
    fn made_strict(
        &mut self,
        exit: Exit,
        staying: Relation,
        promised: Wrap,
        guards: Guards,
    ) -> Option<Relation> {
        let Relation { predicate, mut left, mut right } = staying;
        if predicate.is_strict() {
            return Some(staying);
        }
        let (signed, wrap) = (predicate.is_signed(), wrap_toward(predicate));
        let bounds = self.range_under(right, signed, guards);
        let is_extreme = Range::allowed_region(predicate, &bounds).is_full();
        if is_extreme && !(self.is_invariant(right, exit.of) && self.must_fail(exit)) {
            // No unsigned type is wide enough to hold one less than zero.
            let (start, step, own) =
                self.as_affine(left).filter(|_| predicate != IntPredicate::Uge)?;
            let width = 2 * self.width(left);
            if self.cannot_wrap(left, wrap) {
                left = self.extend(left, width, signed);
            } else if promised.contains(wrap) {
                let start = self.extend(start, width, signed);
                let step = self.extend(step, width, wrap != Wrap::NUW);
                left = self.recurrence(start, step, own);
            } else {
                return None;
            }
            right = self.extend(right, width, signed);
        }
        let right = self.offset(right, if is_descending(predicate) { -1 } else { 1 });
        Some(Relation { predicate: predicate.strict(), left, right })
    }

    /// The wide start and step of `zext {a,+,b}`, if it meets its bound before it can wrap.
    fn narrow_counter(
        &mut self,
        exit: Exit,
        staying: Relation,
        guards: Guards,
    ) -> Option<(Expr, Expr, bool)> {
        if *self.kind(staying.left) != ExprKind::ZeroExtend || is_descending(staying.predicate) {
            return None;
        }
        let narrow = self.operands(staying.left)[0];
        let (start, step, _) = self.as_affine(narrow).filter(|it| it.2 == exit.of)?;
        let (width, steps) = (self.width(staying.left), self.range(step, false));
        let limit = (-&steps.unsigned_max()).zext(width);
        let fits = !steps.unsigned_min().is_zero()
            && self.range_under(staying.right, false, guards).unsigned_max().ule(&limit);
        fits.then(|| (self.zero_extend(start, width), self.zero_extend(step, width), true))
    }

    /// Whether a counter with a positive stride reaches its bound before it could wrap.
    fn has_room(&mut self, exit: Exit, approach: Approach, guards: Guards) -> bool {
        let Approach { predicate, start, stride, bound } = approach;
        let overshoot = self.range_under(stride, true, guards).signed_max().predecessor();
        let farthest = self.rising_bounds(bound, predicate, guards).1;
        if !farthest.uadd_overflow(&overshoot).1 {
            return true;
        }
        let Some(stride) = self.as_constant(stride).cloned() else { return false };
        let lands_on_bound = (stride.is_power_of_two() || predicate.is_unsigned())
            && self.is_multiple(start, &stride, guards)
            && self.is_multiple(bound, &stride, guards);
        // After wrapping, a power of two would only repeat values that have passed the test.
        self.is_invariant(bound, exit.of)
            && (lands_on_bound || stride.is_power_of_two() && self.must_fail(exit))
    }

    /// The least and greatest values of an expression, mapped so that the counter rises from zero
    /// to all ones.
    fn rising_bounds(&mut self, expr: Expr, predicate: IntPredicate, guards: Guards) -> (Int, Int) {
        let mut range = self.range_under(expr, predicate.is_signed(), guards);
        if predicate.is_signed() {
            range = range.offset(&Int::signed_min(range.width()));
        }
        if is_descending(predicate) { range.not() } else { range }.unsigned_bounds()
    }

    fn most_steps(&mut self, approach: Approach, arrival: Arrival, guards: Guards) -> Int {
        let Approach { predicate, start, stride, bound } = approach;
        let one = Int::one(self.width(start));
        let strides = self.range_under(stride, predicate.is_signed(), guards);
        let stride = match predicate.is_signed() && strides.signed_min().is_negative() {
            true => one,
            false => strides.unsigned_min().umax(&one),
        };
        let first = self.rising_bounds(start, predicate, guards).0;
        let mut last = self.rising_bounds(bound, predicate, guards).1;
        if arrival != Arrival::PoisonOnWrap {
            last = last.umin(&-&stride);
        }
        last.usub_sat(&first).udiv_ceil(&stride).expect("the stride is not zero")
    }

    fn exact_steps(
        &mut self,
        exit: Exit,
        approach: Approach,
        arrival: Arrival,
        guards: Guards,
    ) -> Expr {
        let Approach { predicate, start, stride, bound } = approach;
        let (header, falls) = (self.forest.header(exit.of), is_descending(predicate));
        let toward = |this: &mut Self, from, to| match falls {
            true => this.subtract(from, to),
            false => this.subtract(to, from),
        };
        let back = |this: &mut Self, amount| match falls {
            true => this.add(start, amount),
            false => this.subtract(start, amount),
        };
        // The loop of a `for` statement is entered only if the value before the start passes.
        let earlier = back(self, stride);
        if self.is_known_at(predicate, earlier, bound, header)
            && self.is_known_at(predicate, earlier, start, header)
        {
            let distance = toward(self, earlier, bound);
            let passed = self.offset(distance, -1);
            return self.udiv(passed, stride);
        }
        let one = self.number(start, 1);
        let just_before = back(self, one);
        let starts_short = self.is_known_at(predicate.non_strict(), start, bound, header)
            || self.is_known_at(predicate, just_before, bound, header);
        let farther = ExprKind::picking(predicate.swapped()).expect("the predicate is an ordering");
        let end = if starts_short { bound } else { self.min_max(farther, bound, start) };
        let (distance, slack) = (toward(self, start, end), self.offset(stride, -1));
        let is_aligned = self.as_constant(stride).is_some_and(Int::is_power_of_two);
        let ranges = [distance, slack].map(|it| self.range_under(it, false, guards));
        let may_round_up = is_aligned && arrival == Arrival::Certain
            || !falls && (start == stride || start == slack)
            || falls && ranges[0].uadd_overflow(&ranges[1]) == Overflow::Never
            || stride == one;
        if !may_round_up {
            return self.udiv_ceil(distance, stride);
        }
        let rounded = self.add(distance, slack);
        self.udiv(rounded, stride)
    }
}
