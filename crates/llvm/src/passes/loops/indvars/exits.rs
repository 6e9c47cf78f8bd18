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

/// Folds the exits that the counts decide.
pub(super) fn fold(planner: &mut Planner<'_, '_>, site: Site) {
    let exits = planner.open_exits(site);
    let Some(most) = planner.evolution.count(site.own).symbolic_max else { return };
    let (mut earlier, mut least_earlier) = (Vec::new(), None);
    for exit in exits {
        let count = planner.evolution.exit_count(site.own, exit.block);
        if let Some(exact) = count.exact {
            planner.fold_counted(site, exit, [most, exact], &mut earlier);
        } else {
            // The last trip that the maximum allows may end at an earlier exit.
            let misses_last = least_earlier.is_some_and(|least| {
                let [least, most] = planner.at_one_width([least, most]);
                least == most
            });
            planner.check_first_trip_only(site, exit, most, misses_last);
        }
        if let Some(own) = count.symbolic_max {
            let [least, own] = planner.at_one_width([least_earlier.unwrap_or(own), own]);
            least_earlier = Some(planner.evolution.min_max(ExprKind::UMin, least, own));
        }
    }
}

/// Decides exits before the loop where that can be done, and narrows the tests of the others.
pub(super) fn skip_trips(planner: &mut Planner<'_, '_>, site: Site) {
    let exits = planner.open_exits(site);
    let decided = planner.predicate_exits(site, &exits).unwrap_or(0);
    for exit in &exits[decided..] {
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

    fn open_exits(&self, site: Site) -> Vec<Exit> {
        let mut exits = site.exits(self.around());
        exits.retain(|exit| !exit.branch.condition.is_constant());
        exits
    }

    /// Folds an exit whose count is zero, is that of an `earlier` exit, or is beyond the loop's.
    fn fold_counted(&mut self, site: Site, exit: Exit, counts: [Expr; 2], earlier: &mut Vec<Expr>) {
        let [most, exact] = self.at_one_width(counts);
        if self.evolution.range_at(exact, false, site.header).unsigned_max().is_zero() {
            self.set_condition("exit_on_first_trip", exit, Value::from(!exit.staying).into());
        } else if earlier.contains(&exact)
            || most != exact
                && self.evolution.is_known_at(IntPredicate::Ult, most, exact, site.header)
        {
            self.set_condition("exit_never_taken", exit, Value::from(exit.staying).into());
        }
        earlier.push(exact);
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
    fn check_first_trip_only(&mut self, site: Site, exit: Exit, most: Expr, misses_last: bool) {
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
            }
        }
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
        Some(self.draft(test))
    }

    /// In a loop that has no effect, an exit that passes no value on can be taken on the first
    /// trip, if it is the one that would be taken in the end. Returns how many now are.
    fn predicate_exits(&mut self, site: Site, exits: &[Exit]) -> Option<usize> {
        let total = self.evolution.count(site.own).computable()?;
        let blocks = site.exiting_blocks(self.forest, self.dominators);
        // An exit that keeps its test must not be overtaken by a later one.
        let is_fit = |block: &&_| {
            site.exit(self.around(), **block).is_some_and(|Exit { branch, staying, .. }| {
                branch.condition == Value::from(staying)
                    || self.body.phis(branch.targets[usize::from(staying)]).next().is_none()
            })
        };
        let fit = &blocks[..blocks.iter().take_while(is_fit).count()];
        if !fit.contains(&exits.first()?.block) || !self.can_skip_trips(site) {
            return None;
        }
        let trust = self.trusting_count(site, total, &blocks);
        let decide = |&exit: &Exit| {
            let condition = self.is_taken_in_the_end(site, exit, total, &trust)?;
            self.set_condition("exit_without_trips", exit, condition);
            Some(())
        };
        Some(exits.iter().take_while(|exit| fit.contains(&exit.block)).map_while(decide).count())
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
        trust: &Trust,
    ) -> Option<Term> {
        let own = self.evolution.exit_count(site.own, exit.block).computable()?;
        let [own, total] = self.at_one_width([own, total]);
        if own == total {
            return Some(Value::from(!exit.staying).into());
        }
        let trust = trust.clone().with_count(own);
        let request = Request { at: site.entrance(self.body), trust: &trust };
        let sides = [self.expand(own, request)?, self.expand(total, request)?];
        let predicate = if exit.staying { IntPredicate::Ne } else { IntPredicate::Eq };
        Some(self.draft(Draft::comparison(predicate, sides, request.at)))
    }
}
