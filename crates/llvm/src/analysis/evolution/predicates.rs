//! Proves comparisons: from the expressions alone, from guards, and by induction over a loop.

use foldwright_ir::Block;
use foldwright_num::IntPredicate;
use smallvec::SmallVec;

use super::guards::{Guards, Relation, is_descending};
use super::{EXPR_DEPTH, Evolution, Expr, ExprKind, Wrap};
use crate::analysis::Loop;

/// A minimum or a maximum with more operands than this is not taken apart to be compared.
const MOST_OPERANDS: usize = 4;

impl Evolution<'_, '_> {
    /// Whether the comparison holds wherever both sides are defined.
    pub fn is_known(&mut self, predicate: IntPredicate, left: Expr, right: Expr) -> bool {
        self.is_known_under(predicate, left, right, Guards::NONE)
    }

    /// Whether the comparison holds whenever `block` is entered.
    pub fn is_known_at(
        &mut self,
        predicate: IntPredicate,
        left: Expr,
        right: Expr,
        block: Block,
    ) -> bool {
        let guards = self.guards_at(block);
        self.is_known_under(predicate, left, right, guards)
    }

    /// The answer that a comparison has whenever `block` is entered, if it has only one.
    pub(crate) fn decide_at(&mut self, relation: Relation, block: Block) -> Option<bool> {
        let Relation { predicate, left, right } = relation;
        let answers = [(true, predicate), (false, predicate.inverted())];
        answers.into_iter().find(|it| self.is_known_at(it.1, left, right, block)).map(|it| it.0)
    }

    /// Whether `asked` holds whenever `block` is entered and `assumed` holds.
    pub(super) fn is_known_given(
        &mut self,
        asked: Relation,
        block: Block,
        assumed: Relation,
    ) -> bool {
        let guards = self.guards_at(block);
        let guards = self.with_fact(guards, assumed, None, block);
        self.is_known_under(asked.predicate, asked.left, asked.right, guards)
    }

    fn is_known_under(
        &mut self,
        predicate: IntPredicate,
        left: Expr,
        right: Expr,
        guards: Guards,
    ) -> bool {
        let Some((left, right)) = self.as_integer(left).zip(self.as_integer(right)) else {
            return false;
        };
        self.follows(Relation { predicate, left, right }, guards)
            || self.holds_by_induction(predicate, left, right)
            || self.holds_by_induction(predicate.swapped(), right, left)
    }

    /// Whether the comparison holds whenever the loop's back edge is taken.
    pub(super) fn is_known_at_latch(
        &mut self,
        predicate: IntPredicate,
        left: Expr,
        right: Expr,
        of: Loop,
    ) -> bool {
        let guards = self.guards_at_latch(of);
        self.follows(Relation { predicate, left, right }, guards)
    }

    /// Whether a comparison of a recurrence holds on entry to its loop, and no trip undoes it.
    pub(super) fn holds_by_induction(
        &mut self,
        predicate: IntPredicate,
        left: Expr,
        right: Expr,
    ) -> bool {
        let proof = self.nested_in_loop(|this| {
            let (start, _, own) = this.as_affine(left)?;
            let (first, next) = match this.as_affine(right) {
                Some((first, _, other)) if other == own => (first, this.next_iteration(right)),
                _ => this.is_available_at_entry(right, own).then_some((right, right))?,
            };
            let ahead = this.next_iteration(left);
            let is_kept = first == right && this.moves_with(predicate, left)
                || this.is_known_at_latch(predicate, ahead, next, own);
            Some(is_kept && this.is_known_at(predicate, start, first, this.forest.header(own)))
        });
        proof == Some(true)
    }

    /// Whether each value of a recurrence is at least, or at most, the one before, as the
    /// predicate has it.
    pub(super) fn moves_with(&mut self, predicate: IntPredicate, recurrence: Expr) -> bool {
        let Some((_, step, _)) = self.as_affine(recurrence) else { return false };
        match (predicate.is_signed(), is_descending(predicate)) {
            _ if predicate.is_equality() => false,
            (false, true) => self.cannot_wrap(recurrence, Wrap::NUW),
            (true, true) => self.is_non_negative(step) && self.cannot_wrap(recurrence, Wrap::NSW),
            (signed, false) => {
                !self.range(step, true).signed_max().is_positive()
                    && self.cannot_wrap(recurrence, if signed { Wrap::NSW } else { Wrap::NUSW })
            }
        }
    }

    /// Whether the comparison follows from the guards.
    pub(super) fn follows(&mut self, asked: Relation, guards: Guards) -> bool {
        let asked = asked.ascending();
        let Relation { predicate, left, right } = asked;
        if self.is_evident(predicate, left, right) || self.ranges_decide(asked, guards) {
            return true;
        }
        // A comparison with a constant is left out, since it is in the guards' ranges already.
        let leaves = self.leaves(left).union(self.leaves(right));
        let related = self
            .chain_of(guards)
            .map(|it| it.1)
            .filter(|fact| fact.leaves.iter().all(|side| leaves.has_any(side.most_telling())));
        let related: SmallVec<[Relation; 4]> = related.map(|fact| fact.relation).collect();
        if related.into_iter().any(|fact| self.implies(fact, asked, guards)) {
            return true;
        }
        if self.follows_for_operands(asked, guards) == Some(true) {
            return true;
        }
        predicate.is_strict()
            && guards != Guards::NONE
            && self.follows(Relation { predicate: IntPredicate::Ne, ..asked }, guards)
            && self.follows(Relation { predicate: predicate.non_strict(), ..asked }, guards)
    }

    /// `min(a, b) < c` if either operand is, and `max(a, b) < c` if both are; likewise on the right.
    fn follows_for_operands(&mut self, asked: Relation, guards: Guards) -> Option<bool> {
        let is_extremum = |it: &Relation| {
            let is_few = self.operands(it.left).len() <= MOST_OPERANDS;
            let order =
                self.kind(it.left).order().filter(|_| is_few && !it.predicate.is_equality());
            order.is_some_and(|order| order.is_signed() == it.predicate.is_signed())
        };
        let asked = [asked, asked.swapped()].into_iter().find(is_extremum)?;
        let needs_one = self.kind(asked.left).order() == Some(asked.predicate.non_strict());
        let operands = self.parts(asked.left);
        // Only for operands with no extremum in them, so that the questions do not multiply.
        let is_plain = |this: &Self, side| this.kind(side).order().is_none();
        self.nested(EXPR_DEPTH, |this| {
            let mut answers = operands.into_iter().map(|left| {
                is_plain(this, left) && this.follows(Relation { left, ..asked }, guards)
            });
            Some(if needs_one { answers.any(|it| it) } else { answers.all(|it| it) })
        })
    }

    fn ranges_decide(&mut self, asked: Relation, guards: Guards) -> bool {
        let Relation { predicate, mut left, mut right } = asked;
        if predicate.is_equality() && self.as_constant(right).is_none() {
            (left, right) = (self.subtract(left, right), self.number(left, 0));
        }
        let signed = predicate.is_signed();
        let ranges = [left, right].map(|side| self.range_under(side, signed, guards));
        if ranges[0].compare(predicate, &ranges[1]) == Some(true) {
            return true;
        }
        // `x < x + 1`, where the range of `x` leaves room.
        self.constant_difference(right, left).is_some_and(|gap| {
            let fits = match signed {
                true => !gap.is_negative() && !ranges[0].signed_max().sadd_overflow(&gap).1,
                false => !ranges[0].unsigned_max().uadd_overflow(&gap).1,
            };
            fits && !gap.is_zero() && !predicate.is_equality()
        })
    }

    /// Whether one ascending comparison gives another.
    fn implies(&mut self, mut fact: Relation, mut asked: Relation, guards: Guards) -> bool {
        let width = self.width(fact.left).max(self.width(asked.left));
        for relation in [&mut fact, &mut asked] {
            let signed = relation.predicate.is_signed();
            relation.left = self.extend(relation.left, width, signed);
            relation.right = self.extend(relation.right, width, signed);
        }
        if fact.predicate == IntPredicate::Eq {
            let predicate = asked.predicate.non_strict();
            let orders = [fact, fact.swapped()].map(|it| Relation { predicate, ..it });
            return predicate != IntPredicate::Ne
                && orders.iter().any(|&it| self.encloses(it, asked));
        }
        if fact.predicate.is_equality() || asked.predicate.is_equality() {
            return false;
        }
        // Between two numbers of one sign, the two orders agree.
        let (lower, upper) = if fact.predicate.is_signed() {
            (fact.left, fact.right)
        } else {
            (fact.right, fact.left)
        };
        (fact.predicate.is_signed() == asked.predicate.is_signed()
            || !self.range_under(lower, true, guards).signed_min().is_negative()
            || self.range_under(upper, true, guards).signed_max().is_negative())
            && self.encloses(fact, asked)
    }

    /// Whether the sides of `asked` lie outside those of `fact`, in the order of `asked`.
    fn encloses(&mut self, fact: Relation, asked: Relation) -> bool {
        let (order, is_strict) = (asked.predicate.non_strict(), fact.predicate.is_strict());
        let around = |this: &mut Self, low, high| {
            this.is_evident(order, asked.left, low) && this.is_evident(order, high, asked.right)
        };
        if asked.predicate.is_strict() && !is_strict {
            return around(self, fact.left, fact.right)
                && (self.is_evident(asked.predicate, asked.left, fact.left)
                    || self.is_evident(asked.predicate, fact.right, asked.right));
        }
        if around(self, fact.left, fact.right) {
            return true;
        }
        // `x < y` gives `x + 1 <= y` and `x <= y - 1`.
        is_strict && !asked.predicate.is_strict() && {
            let (above, below) = (self.offset(fact.left, 1), self.offset(fact.right, -1));
            around(self, above, fact.right) || around(self, fact.left, below)
        }
    }

    /// Whether the comparison holds by the forms and the ranges of its sides.
    pub(super) fn is_evident(&mut self, predicate: IntPredicate, left: Expr, right: Expr) -> bool {
        if left == right {
            return predicate.accepts(std::cmp::Ordering::Equal);
        }
        let Relation { predicate, left, right } = Relation { predicate, left, right }.ascending();
        let signed = predicate.is_signed();
        if self.range(left, signed).compare(predicate, &self.range(right, signed)) == Some(true) {
            return true;
        }
        let by_form = |this: &mut Self| Some(this.is_ordered_by_form(predicate, left, right));
        !predicate.is_equality() && self.nested(EXPR_DEPTH, by_form) == Some(true)
    }

    fn is_ordered_by_form(&mut self, predicate: IntPredicate, left: Expr, right: Expr) -> bool {
        let picks = |whole, order, part| {
            self.kind(whole).order() == Some(order) && self.operands(whole).contains(&part)
        };
        if picks(left, predicate, right) || picks(right, predicate.swapped(), left) {
            return true;
        }
        if predicate == IntPredicate::Ule
            && *self.kind(left) == ExprKind::UDiv
            && self.operands(left)[0] == right
        {
            return true;
        }
        let wrap = Wrap::of_sign(predicate.is_signed());
        if let (Some(first), Some(second)) = (self.as_affine(left), self.as_affine(right)) {
            return (first.1, first.2) == (second.1, second.2)
                && (self.wrap(left) & self.wrap(right)).contains(wrap)
                && self.is_evident(predicate, first.0, second.0);
        }
        // `x + 1 < x + 2`, where neither wraps.
        let [(low, base), (high, other)] = [left, right].map(|side| self.split_constant(side));
        base == other
            && predicate.holds(&low, &high)
            && [left, right].into_iter().all(|side| {
                let is_pair = *self.kind(side) == ExprKind::Add && self.operands(side).len() == 2;
                side == base || is_pair && self.cannot_wrap(side, wrap)
            })
    }
}
