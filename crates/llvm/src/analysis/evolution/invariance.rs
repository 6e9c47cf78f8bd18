//! Finds comparisons of a counter that the first trip of a loop answers for all the others.

use foldwright_ir::Block;
use foldwright_num::IntPredicate;

use super::guards::Relation;
use super::{Evolution, Expr, ExprKind};
use crate::analysis::Loop;

impl Evolution<'_, '_> {
    /// The comparison with a recurrence of the loop on the left, if its right side is fixed.
    fn as_bound_check(&self, relation: Relation, of: Loop) -> Option<Relation> {
        [relation, relation.swapped()].into_iter().find(|it| {
            !it.predicate.is_equality()
                && self.as_affine(it.left).is_some_and(|it| it.2 == of)
                && self.is_invariant(it.right, of)
        })
    }

    fn on_first_trip(&self, check: Relation) -> Relation {
        Relation { left: self.operands(check.left)[0], ..check }
    }

    fn on_integers(&mut self, relation: Relation) -> Option<Relation> {
        let (left, right) = (self.as_integer(relation.left)?, self.as_integer(relation.right)?);
        Some(Relation { left, right, ..relation })
    }

    /// A comparison of fixed values that has the same answer as `relation` has in `block`.
    pub(crate) fn invariant_relation(
        &mut self,
        relation: Relation,
        of: Loop,
        block: Block,
    ) -> Option<Relation> {
        let check = self.as_bound_check(relation, of)?;
        let Relation { predicate, left, right } = self.on_integers(check)?;
        // An answer that lasts once it is given, and without which there is no further trip.
        let is_settled = [predicate, predicate.inverted()].into_iter().any(|lasting| {
            self.moves_with(lasting, left) && self.is_known_at_latch(lasting, left, right, of)
        });
        (is_settled || self.only_checks_sign(Relation { predicate, left, right }, block))
            .then(|| self.on_first_trip(check))
    }

    /// `i <u n` says only that `i` is not negative, where `i <s n` and `n` is not negative. A rising
    /// counter keeps its sign if it wraps in neither way.
    fn only_checks_sign(&mut self, check: Relation, block: Block) -> bool {
        let Relation { predicate, left, right } = check;
        matches!(predicate, IntPredicate::Ult | IntPredicate::Ule)
            && self.is_non_negative(right)
            && self.moves_with(IntPredicate::Sge, left)
            && self.moves_with(IntPredicate::Uge, left)
            && self.is_known_at(predicate.signed(), left, right, block)
    }

    /// For a test in `block` that each trip must pass, a comparison of fixed values that has the
    /// same answer on the trips up to number `most - spared`.
    pub(crate) fn first_trip_relation(
        &mut self,
        staying: Relation,
        of: Loop,
        most: Expr,
        spared: i64,
        block: Block,
    ) -> Option<Relation> {
        let check = self.as_bound_check(staying, of)?;
        let numeric = self.on_integers(check)?;
        // Each part of a least count is a maximum too.
        let is_least = matches!(self.kind(most), ExprKind::UMin | ExprKind::SequentialUMin);
        let parts = if is_least { self.parts(most) } else { Default::default() };
        let holds = std::iter::once(most).chain(parts).any(|most| {
            let width = self.width(numeric.left);
            let fits = self.range_at(most, false, block).unsigned_max().active_bits() <= width;
            let most = self.resize(most, width);
            let last_trip = self.offset(most, -spared);
            fits && self.holds_on_last_trip(numeric, last_trip, block) == Some(true)
        });
        holds.then(|| self.on_first_trip(check))
    }

    /// Whether a counter that moves by one comes to this trip without wrapping, and passes there.
    fn holds_on_last_trip(&mut self, check: Relation, trip: Expr, block: Block) -> Option<bool> {
        let (start, step, own) = self.as_affine(check.left)?;
        let step = self.as_constant(step).filter(|it| it.is_one() || it.is_all_ones())?;
        let onward = if step.is_one() { IntPredicate::Ule } else { IntPredicate::Uge };
        let onward = if check.predicate.is_signed() { onward.signed() } else { onward };
        let last = self.at_iteration(check.left, trip)?;
        let (latch, first) = (self.forest.latch(self.body, own)?, self.on_first_trip(check));
        Some(
            self.is_known_at(onward, start, last, block)
                && self.is_known_given(Relation { left: last, ..check }, latch, first),
        )
    }
}
