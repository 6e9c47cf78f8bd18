//! Solves one exit test for the first trip on which it fails.

use foldwright_ir::{Block, Opcode, Value};
use foldwright_num::{Int, IntPredicate, Range};

use super::guards::Relation;
use super::{Count, Evolution, Expr, ExprKind, Wrap};
use crate::analysis::Loop;

/// A test that every trip of a loop passes before it takes a back edge.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    pub of: Loop,
    pub block: Block,
    /// Whether no other test leads out of the loop.
    pub is_only: bool,
}

/// The number whose product with an odd number is one.
pub(super) fn inverse(odd: &Int) -> Int {
    // Each round of Newton's method doubles the number of low bits that are right.
    let rounds = odd.width().next_power_of_two().ilog2();
    (0..rounds).fold(odd.clone(), |guess, _| &(&guess + &guess) - &(&(&guess * &guess) * odd))
}

impl Evolution<'_, '_> {
    /// Whether the loop goes on until this test fails.
    pub(super) fn is_only_way_out(&mut self, exit: Exit) -> bool {
        exit.is_only && self.conduct(exit.of).ends_each_trip
    }

    /// Whether it would be undefined for this test never to fail.
    pub(super) fn must_fail(&mut self, exit: Exit) -> bool {
        self.is_only_way_out(exit) && self.conduct(exit.of).is_finite
    }

    /// The count of an exit that is not taken while `condition` is `staying`.
    pub(super) fn count_test(
        &mut self,
        exit: Exit,
        condition: Value,
        staying: bool,
    ) -> Option<Count> {
        if condition == Value::from(!staying) {
            return Some(Count::exactly(self.constant(Int::zero(1))));
        }
        let Some((relation, values)) = self.relation_of(condition, staying) else {
            let relation = self.overflow_test(condition, staying)?;
            return self.count_relation(exit, relation, [Wrap::empty(); 2]);
        };
        let promised = values.map(|value| self.promised_wrap(value));
        let count = self.count_relation(exit, relation, promised);
        if count.as_ref().is_some_and(|count| count.exact.is_some()) {
            return count;
        }
        self.count_shifts(exit.of, relation, values[0]).or(count)
    }

    /// The overflow bit of `x + C` or `x - C`, as a comparison of `x`.
    fn overflow_test(&mut self, condition: Value, staying: bool) -> Option<Relation> {
        let (opcode, signed, [left, right]) = self.checked_arithmetic(condition, 1)?;
        let (left, amount) = (self.of(left)?, self.scope.context.as_int(right)?);
        let fits = self.room_for(opcode, signed, left, amount)?;
        Some(if staying { fits.inverted() } else { fits })
    }

    /// The count of an exit that is not taken while `staying` holds. Each side is poison once it
    /// has wrapped as `promised` forbids.
    pub(super) fn count_relation(
        &mut self,
        exit: Exit,
        staying: Relation,
        mut promised: [Wrap; 2],
    ) -> Option<Count> {
        let [left, right] = [staying.left, staying.right].map(|it| self.seen_from(it, exit.block));
        // The sides keep their values here, so they wrap no more than they did.
        promised[0] |= self.recurrence_wrap(staying.left, exit.of);
        promised[1] |= self.recurrence_wrap(staying.right, exit.of);
        let mut staying = Relation { left, right, ..staying };
        if self.loop_of(left) != Some(exit.of) && !self.is_invariant(right, exit.of) {
            staying = staying.swapped();
            promised.reverse();
        }
        if let Some(count) = self.count_constant_steps(exit.of, staying) {
            return Some(Count::exactly(count));
        }
        let Relation { predicate, left, right } = self.as_equality(staying).unwrap_or(staying);
        let count = match predicate {
            IntPredicate::Ne => {
                let is_fixed = self.is_invariant(right, exit.of);
                let kept = if is_fixed { promised[0] } else { Wrap::empty() };
                let gap = self.subtract(left, right);
                self.count_to_zero(
                    exit,
                    gap,
                    kept.contains(Wrap::NW) && self.loop_of(left).is_some(),
                )
            }
            IntPredicate::Eq => None,
            _ => self.count_inequality(exit, staying, promised[0]),
        };
        if count.as_ref().is_some_and(|count| count.exact.is_some()) {
            return count;
        }
        self.count_first_trip(exit.of, staying).or(count)
    }

    fn recurrence_wrap(&self, expr: Expr, of: Loop) -> Wrap {
        if self.loop_of(expr) == Some(of) { self.wrap(expr) } else { Wrap::empty() }
    }

    /// `x >u 0` --> `x != 0`, and likewise wherever a comparison excludes just one value
    fn as_equality(&mut self, relation: Relation) -> Option<Relation> {
        let region = Range::exact_region(relation.predicate, self.as_constant(relation.right)?);
        let right = self.constant(region.complement().as_single()?);
        Some(Relation { predicate: IntPredicate::Ne, right, ..relation })
    }

    /// A test that fails at once.
    fn count_first_trip(&mut self, of: Loop, staying: Relation) -> Option<Count> {
        let [left, right] = [staying.left, staying.right].map(|side| match self.loop_of(side) {
            Some(own) if own == of => Some(self.operands(side)[0]),
            _ => Some(side).filter(|&side| self.is_available_at_entry(side, of)),
        });
        let (left, right) = (left?, right?);
        let fails = self.is_evident(staying.predicate.inverted(), left, right);
        fails.then(|| Count::exactly(self.number(left, 0)))
    }

    /// A counter that starts and steps by constants, and stays within a constant range.
    fn count_constant_steps(&mut self, of: Loop, staying: Relation) -> Option<Expr> {
        let (start, step, _) = self.as_affine(staying.left).filter(|it| it.2 == of)?;
        let (start, step) = (self.as_constant(start)?, self.as_constant(step)?);
        let region = Range::exact_region(staying.predicate, self.as_constant(staying.right)?);
        if !region.contains(start) {
            return Some(self.number(staying.left, 0));
        }
        let room = match step.is_negative() {
            true => start - region.lower(),
            false => &region.upper().predecessor() - start,
        };
        let count = room.udiv(&step.abs())?.successor();
        let leaves = !region.contains(&(start + &(&count * step)));
        leaves.then(|| self.constant(count))
    }

    /// The first trip on which `gap` is zero.
    fn count_to_zero(&mut self, exit: Exit, mut gap: Expr, stays_in_turn: bool) -> Option<Count> {
        if self.is_zero(gap) {
            return Some(Count::exactly(gap));
        }
        while matches!(self.kind(gap), ExprKind::ZeroExtend | ExprKind::SignExtend) {
            gap = self.operands(gap)[0];
        }
        let (start, step, _) = self.as_affine(gap).filter(|it| it.2 == exit.of)?;
        let guards = self.guards_at(self.forest.header(exit.of));
        let steps = self.range_under(step, true, guards);
        let falls = steps.signed_max().is_negative();
        let (distance, stride) =
            if falls { (start, self.negate(step)) } else { (self.negate(start), step) };
        let fixed = self.as_constant(stride).cloned();
        if fixed.as_ref().is_some_and(Int::is_one) {
            return Some(Count::exactly(distance));
        }
        // A counter that stepped over zero would have to come round to its start, or never end.
        let cannot_miss = (stays_in_turn || self.wrap(gap).contains(Wrap::NW))
            && (falls || !steps.signed_min().is_negative())
            && self.is_only_way_out(exit)
            && (!steps.contains(&Int::zero(steps.width())) || self.must_fail(exit))
            || fixed.as_ref().is_some_and(Int::is_power_of_two) && self.must_fail(exit);
        if cannot_miss {
            return Some(Count::exactly(self.udiv(distance, stride)));
        }
        // The least `n` with `n * stride == distance`, modulo the width.
        let stride = fixed?;
        let (width, twos) = (stride.width(), stride.trailing_zeros());
        if !self.is_multiple(distance, &Int::bit(width, twos), guards) {
            return None;
        }
        let factor = &inverse(&stride.lshr(twos)) & &Int::low_bits(width, width - twos);
        let scaled = self.scale(distance, factor);
        Some(Count::exactly(self.divide(scaled, Int::bit(width, twos))))
    }

    /// A value that is shifted on each trip settles within as many trips as it has bits.
    fn count_shifts(&mut self, of: Loop, staying: Relation, tested: Value) -> Option<Count> {
        let (body, bound) = (self.body, self.as_constant(staying.right)?.clone());
        let shift_of = |value| {
            let op = body.defining_op(value).filter(|&op| body.opcode(op).is_shift())?;
            let amount = self.scope.context.as_int(body.operand(op, 1))?.to_u32_saturating();
            (amount > 0).then(|| (body.opcode(op), body.operand(op, 0), amount))
        };
        let outer = shift_of(tested);
        let counter = outer.map_or(tested, |it| it.1);
        let phi = body.defined_by(counter, Opcode::Phi)?;
        let (start, next) = self
            .start_and_next(phi, of)
            .filter(|_| body.block_of(phi) == self.forest.header(of))?;
        let (opcode, source, _) = shift_of(next)?;
        if source != counter || outer.is_some_and(|it| it.0 != opcode) {
            return None;
        }
        let (width, start) = (bound.width(), self.of(start)?);
        let (least, greatest) = self.range(start, true).signed_bounds();
        let keeps_sign = opcode == Opcode::AShr;
        let stays_at = |settled: Int| staying.predicate.holds(&settled, &bound);
        let may_stay = (!keeps_sign || !greatest.is_negative()) && stays_at(Int::zero(width))
            || keeps_sign && least.is_negative() && stays_at(Int::all_ones(width));
        (!may_stay).then(|| Count::at_most(Int::new(width, width.into())))
    }
}
