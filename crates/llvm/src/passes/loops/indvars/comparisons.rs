//! Comparisons of counters: those with one answer, with one answer for each run of the loop, and
//! with a simpler form.

use foldwright_ir::{Block, Flags, Op, Opcode, Value};
use foldwright_num::IntPredicate;

use super::expand::{CHEAP, Request};
use super::plan::{Draft, Edit, Term};
use super::users::CounterUse;
use super::{Planner, Site};
use crate::analysis::evolution::Relation;

/// A comparison with more uses than this is judged where it is made, not where it is used.
const MOST_USES: usize = 16;

impl Planner<'_, '_> {
    /// What an `icmp` says when it is true.
    pub(super) fn relation(&mut self, compare: Op) -> Option<Relation> {
        let (predicate, [left, right]) =
            (self.body.int_predicate(compare)?, self.operand_exprs(compare)?);
        Some(Relation { predicate, left, right })
    }

    pub(super) fn simplify_comparison(&mut self, site: Site, place: CounterUse) -> Option<()> {
        let (compare, relation) = (place.user, self.relation(place.user)?);
        if self.ends_counted_loop(site, compare) {
            return self.compare_without_sign(compare, relation);
        }
        let block = self.block_above_uses(compare);
        if let Some(truth) = self.evolution.decide_at(relation, block) {
            self.plan.fold("decided_by_counter", compare, Edit::Replace(Value::from(truth).into()));
            return Some(());
        }
        self.compare_before_loop(site, compare, relation)
            .or_else(|| self.compare_without_sign(compare, relation))
    }

    /// Whether the comparison only decides the one exit of a loop that has a count. It then gives
    /// both answers, unless the count is zero, which is for a later stage to find.
    fn ends_counted_loop(&mut self, site: Site, compare: Op) -> bool {
        let mut exiting = self.forest.exiting_blocks(site.own);
        let only = exiting.next().filter(|_| exiting.next().is_none());
        only.is_some_and(|it| {
            self.body.sole_user(self.body.result(compare)) == Some(self.body.terminator(it))
        }) && self.evolution.count(site.own).exact.is_some()
    }

    /// The last block that control passes on its way to each use of the comparison.
    fn block_above_uses(&self, compare: Op) -> Block {
        let (body, value) = (self.body, self.body.result(compare));
        let blocks = body.uses(value).map(|place| Some(body.use_block(place)));
        let common = |first: Option<Block>, second: Option<Block>| {
            self.dominators.common_dominator(first?, second?)
        };
        let above = (body.use_count(value) <= MOST_USES).then(|| blocks.reduce(common));
        above.flatten().flatten().unwrap_or(body.block_of(compare))
    }

    /// `i < n` --> `start < n`, where no later trip can answer otherwise than the first
    fn compare_before_loop(&mut self, site: Site, compare: Op, relation: Relation) -> Option<()> {
        let block = self.body.block_of(compare);
        let first = self.evolution.invariant_relation(relation, site.own, block)?;
        let sides = self.expand_sides(site, compare, first, 2 * CHEAP)?;
        self.set_comparison("same_on_each_trip", compare, first.predicate, sides);
        Some(())
    }

    /// Computes, before the loop, the sides of a relation that stands for `compare`.
    pub(super) fn expand_sides(
        &mut self,
        site: Site,
        compare: Op,
        Relation { left, right, .. }: Relation,
        most_cost: usize,
    ) -> Option<[Term; 2]> {
        let trust = &self.trusting(self.body.result(compare));
        let request = Request { at: site.entrance(self.body), trust };
        if self.cost(&[left, right], request) > most_cost {
            return None;
        }
        Some([self.expand(left, request)?, self.expand(right, request)?])
    }

    pub(super) fn set_comparison(
        &mut self,
        name: &'static str,
        compare: Op,
        predicate: IntPredicate,
        sides: [Term; 2],
    ) {
        self.plan.fold(name, compare, Edit::Predicate(predicate));
        (0..2).for_each(|index| self.plan.edit(compare, Edit::Operand(index, sides[index])));
    }

    /// `icmp slt i, n` --> `icmp samesign ult i, n`, where both have one sign
    fn compare_without_sign(&mut self, compare: Op, relation: Relation) -> Option<()> {
        let Relation { predicate, left, right } = relation;
        let can_gain = predicate.is_signed()
            || predicate.is_unsigned() && !self.body.flags(compare).contains(Flags::SAMESIGN);
        let sign = |side| {
            let (least, greatest) = self.evolution.range(side, true).signed_bounds();
            (least.is_negative() == greatest.is_negative()).then_some(least.is_negative())
        };
        let [first, second] = can_gain.then(|| [left, right].map(sign))?;
        (first? == second?).then(|| {
            self.plan.annotate(
                "compare_without_sign",
                compare,
                Edit::SameSign(predicate.unsigned()),
            );
        })
    }

    /// `trunc i < n` --> `i < ext n`, where the truncation loses nothing and is only compared
    pub(super) fn compare_untruncated(&mut self, site: Site, place: CounterUse) -> Option<()> {
        let (body, narrow) = (self.body, self.body.result(place.user));
        let (wide_expr, narrow_expr) =
            (self.evolution.of(place.counter)?, self.evolution.of(narrow)?);
        let width = self.evolution.width(wide_expr);
        let is_lossless = [false, true]
            .map(|signed| self.evolution.extend(narrow_expr, width, signed) == wide_expr);
        let mut rewrites = Vec::new();
        for compare in self.users(narrow) {
            let (mut predicate, [mut own, mut bound]) =
                (body.int_predicate(compare)?, body.leading_operands(compare));
            if bound == narrow {
                (predicate, own, bound) = (predicate.swapped(), bound, own);
            }
            let is_small =
                self.evolution.of(bound).is_some_and(|it| self.evolution.is_non_negative(it))
                    && self.evolution.is_non_negative(narrow_expr);
            let signed = !is_lossless[0] || predicate.is_signed() && !is_small;
            let fits = is_lossless[usize::from(signed)] && !(signed && predicate.is_unsigned());
            if own != narrow || self.is_inside(site, bound) || !fits {
                return None;
            }
            rewrites.push((
                compare,
                if signed { predicate } else { predicate.unsigned() },
                bound,
                signed,
            ));
        }
        for (compare, predicate, bound, signed) in rewrites {
            let bound = self.extended(bound.into(), body.ty(place.counter), signed, compare);
            let draft = Draft::comparison(predicate, [place.counter.into(), bound], compare);
            let wide = self.draft(draft);
            self.plan.name(wide, body.result(compare), "");
            self.plan.fold("compare_untruncated", compare, Edit::Replace(wide));
        }
        Some(())
    }

    /// `zext i <s n` --> `i <u trunc n`, where `n` fits the narrow type on entry to the loop
    pub(super) fn compare_unextended(&mut self, site: Site, condition: Value) -> Option<()> {
        let body = self.body;
        let compare =
            body.defined_by(condition, Opcode::ICmp).filter(|_| body.has_one_use(condition))?;
        let (predicate, sides) =
            (body.int_predicate(compare)?, body.leading_operands::<2>(compare));
        let fixed = sides.iter().position(|&side| !self.is_inside(site, side))?;
        let (bound, wide) = (sides[fixed], sides[1 - fixed]);
        let extension =
            body.defined_by(wide, Opcode::ZExt).filter(|_| self.is_inside(site, wide))?;
        let narrow = body.operand(extension, 0);
        let (ty, bound_expr) = (body.ty(narrow), self.evolution.of(bound)?);
        let most = self.evolution.range_at(bound_expr, false, site.header).unsigned_max();
        if predicate.is_equality() || most.active_bits() > ty.int_width()? {
            return None;
        }
        if body.has_one_use(wide) || self.is_recurrence(site, narrow) {
            let draft = Draft::new(Opcode::Trunc, &[bound.into()], ty, site.entrance(body));
            let mut sides = [narrow.into(); 2];
            sides[fixed] = self.draft(draft);
            self.set_comparison("compare_unextended", compare, predicate.unsigned(), sides);
        } else if predicate.is_signed() {
            self.plan.fold("compare_without_sign", compare, Edit::Predicate(predicate.unsigned()));
        }
        Some(())
    }
}
