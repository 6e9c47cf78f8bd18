//! Exits whose answer is known before the loop: never taken, taken at once, or fixed for each run.

use foldwright_ir::{Op, Opcode, Value};
use foldwright_num::IntPredicate;

use super::expand::Request;
use super::plan::{Draft, Edit, Term};
use super::trust::Trust;
use super::{Exit, Planner, Site};
use crate::analysis::evolution::{Expr, ExprKind, Relation};
use crate::module::AttributeKind;

/// How many comparisons and junctions of one exit's condition are read.
const MOST_PARTS: usize = 16;

pub(super) fn simplify(planner: &mut Planner<'_, '_>, site: Site) {
    let mut exits = site.exits(planner.around());
    exits.retain(|exit| !exit.branch.condition.is_constant());
    let mut settled = planner.fold_exits(site, &exits);
    planner.predicate_exits(site, &exits, &mut settled);
    for (exit, _) in exits.iter().zip(settled).filter(|it| !it.1) {
        planner.compare_unextended(site, exit.branch.condition);
    }
}

impl Planner<'_, '_> {
    fn set_condition(&mut self, name: &'static str, exit: Exit, condition: Term) {
        self.plan.fold(name, exit.branch.op, Edit::Operand(0, condition));
    }

    /// Two counts at the width of the wider.
    fn at_one_width(&mut self, counts: [Expr; 2]) -> [Expr; 2] {
        let width = self.evolution.width(counts[0]).max(self.evolution.width(counts[1]));
        counts.map(|count| self.evolution.zero_extend(count, width))
    }

    /// Folds what the counts decide, and says for each exit whether it is done with.
    fn fold_exits(&mut self, site: Site, exits: &[Exit]) -> Vec<bool> {
        let Some(most) = self.evolution.count(site.own).symbolic_max else {
            return vec![false; exits.len()];
        };
        let (mut earlier, mut least_earlier) = (Vec::new(), None);
        let fold = |&exit: &Exit| {
            let count = self.evolution.exit_count(site.own, exit.block);
            // The last trip that the maximum allows ends at an earlier exit.
            let misses_last_trip = least_earlier.is_some_and(|least| {
                let [least, most] = self.at_one_width([least, most]);
                least == most
            });
            if let Some(own) = count.symbolic_max {
                let [least, own] = self.at_one_width([least_earlier.unwrap_or(own), own]);
                least_earlier = Some(self.evolution.min_max(ExprKind::UMin, least, own));
            }
            let Some(exact) = count.exact else {
                return self.check_first_trip_only(site, exit, most, misses_last_trip);
            };
            let [most, exact] = self.at_one_width([most, exact]);
            let is_repeated = earlier.contains(&exact);
            earlier.push(exact);
            if self.evolution.range_at(exact, false, site.header).unsigned_max().is_zero() {
                self.set_condition("exit_on_first_trip", exit, Value::from(!exit.staying).into());
            } else if is_repeated
                || most != exact
                    && self.evolution.is_known_at(IntPredicate::Ult, most, exact, site.header)
            {
                self.set_condition("exit_never_taken", exit, Value::from(exit.staying).into());
            } else {
                return false;
            }
            true
        };
        exits.iter().map(fold).collect()
    }

    /// The comparisons that only this exit uses, and that must each say to stay.
    fn staying_tests(&self, exit: Exit) -> Vec<Op> {
        let (mut pending, mut tests) = (vec![exit.branch.condition], Vec::new());
        for _ in 0..MOST_PARTS {
            let Some(part) = pending.pop() else { break };
            if !part.is_constant() && self.body.has_one_use(part) {
                pending.extend(
                    self.evolution.facts().junction(part, exit.staying).into_iter().flatten(),
                );
                tests.extend(self.body.defined_by(part, Opcode::ICmp));
            }
        }
        tests
    }

    /// `i < n` --> `start < n`, where a loop that passes the test once ends before it could fail
    fn check_first_trip_only(
        &mut self,
        site: Site,
        exit: Exit,
        most: Expr,
        misses_last: bool,
    ) -> bool {
        let mut has_changed = false;
        for compare in self.staying_tests(exit) {
            let Some(relation) = self.relation(compare) else { continue };
            let staying = if exit.staying { relation } else { relation.inverted() };
            let answer = match self.evolution.decide_at(relation, exit.block) {
                Some(truth) => Some(Value::from(truth).into()),
                None => (0..=i64::from(misses_last)).find_map(|spared| {
                    let first = self
                        .evolution
                        .first_trip_relation(staying, site.own, most, spared, exit.block)?;
                    self.test_before_loop(site, exit, compare, first)
                }),
            };
            if let Some(answer) = answer {
                self.plan.name(answer, self.body.result(compare), ".first_iter");
                self.plan.fold("first_trip_decides", compare, Edit::Replace(answer));
                has_changed = true;
            }
        }
        has_changed
    }

    fn test_before_loop(
        &mut self,
        site: Site,
        exit: Exit,
        compare: Op,
        staying: Relation,
    ) -> Option<Term> {
        if self.evolution.decide_at(staying, exit.block) == Some(true) {
            return Some(Value::from(exit.staying).into());
        }
        let relation = if exit.staying { staying } else { staying.inverted() };
        let sides = self.expand_sides(site, compare, relation, usize::MAX)?;
        let test = Draft::comparison(relation.predicate, sides, site.entrance(self.body));
        Some(self.plan.draft(self.scope, test))
    }

    /// In a loop that has no effect, an exit that passes no value on can be taken on the first
    /// trip, if it is the one that would be taken in the end.
    fn predicate_exits(&mut self, site: Site, exits: &[Exit], settled: &mut [bool]) -> Option<()> {
        let total = self.evolution.count(site.own).computable()?;
        let blocks = site.exiting_blocks(self.forest, self.dominators);
        let passes_nothing = |exit: &Exit| {
            self.body.phis(exit.branch.targets[usize::from(exit.staying)]).next().is_none()
        };
        // An exit that keeps its test must not be overtaken by a later one.
        let is_fit = |block: &&_| {
            let exit = site.exit(self.around(), **block);
            exit.is_some_and(|it| {
                passes_nothing(&it) || it.branch.condition == Value::from(it.staying)
            })
        };
        let fit = &blocks[..blocks.iter().take_while(is_fit).count()];
        if fit.is_empty() || self.evolution.is_zero(total) || !self.can_skip_trips(site) {
            return None;
        }
        let mut trust = Trust::default();
        blocks.iter().for_each(|&it| self.trust_count(&mut trust, total, self.body.terminator(it)));
        let open =
            exits.iter().zip(settled).filter(|(exit, done)| !**done && fit.contains(&exit.block));
        for (&exit, done) in open {
            let condition = self.is_taken_in_the_end(site, exit, total, trust.clone())?;
            self.set_condition("exit_without_trips", exit, condition);
            *done = true;
        }
        Some(())
    }

    fn can_skip_trips(&mut self, site: Site) -> bool {
        let (scope, body) = (self.scope, self.body);
        let mut ops = self.forest.blocks(site.own).iter().flat_map(|&block| body.block_ops(block));
        self.has_no_effect(site)
            && self.evolution.ends_each_trip(site.own)
            && !ops.any(|op| scope.is_call_with(body, op, AttributeKind::Convergent))
    }

    /// A condition for the exit's branch that leaves just if its count is the loop's.
    fn is_taken_in_the_end(
        &mut self,
        site: Site,
        exit: Exit,
        total: Expr,
        mut trust: Trust,
    ) -> Option<Term> {
        let own = self.evolution.exit_count(site.own, exit.block).computable()?;
        let [own, total] = self.at_one_width([own, total]);
        if own == total {
            return Some(Value::from(!exit.staying).into());
        }
        self.trust_count(&mut trust, own, exit.branch.op);
        let request = Request { at: site.entrance(self.body), trust: &trust };
        let sides = [self.expand(own, request)?, self.expand(total, request)?];
        let predicate = if exit.staying { IntPredicate::Ne } else { IntPredicate::Eq };
        Some(self.plan.draft(self.scope, Draft::comparison(predicate, sides, request.at)))
    }
}
