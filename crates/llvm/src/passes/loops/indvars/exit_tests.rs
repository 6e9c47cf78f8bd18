//! Rewrites a counted exit as a test of one counter for equality, which may free other counters.
//!
//! `i * i < 1000` --> `i.next != 33`

use std::cmp::Reverse;

use foldwright_ir::{Flags, Op, Opcode, Type, Value};
use foldwright_num::IntPredicate;

use super::expand::{CHEAP, Request};
use super::plan::{Draft, Edit, Term};
use super::trust::Trust;
use super::{Exit, Planner, Site};
use crate::analysis::evolution::Expr;

/// How many of a header's phis are tried as the counter.
const MOST_COUNTERS: usize = 32;

/// A phi that rises by one on each trip.
#[derive(Clone, Copy)]
struct Counter {
    phi: Op,
    increment: Op,
    recurrence: Expr,
    start: Expr,
}

pub(super) fn rewrite(planner: &mut Planner<'_, '_>, site: Site) {
    for exit in site.exits(planner.around()) {
        if !planner.is_plain_test(site, exit.branch.condition) {
            planner.rewrite_test(site, exit);
        }
    }
}

impl Planner<'_, '_> {
    /// Whether the condition never changes, or compares a counter with a limit for equality.
    fn is_plain_test(&self, site: Site, condition: Value) -> bool {
        let body = self.body;
        let is_counter = |value: Value| {
            let Some(op) = body.defining_op(value) else { return false };
            let sources = std::iter::once(&value).chain(body.operands(op).iter().take(2));
            let phis = sources.filter_map(|&it| body.defined_by(it, Opcode::Phi));
            phis.filter(|&phi| body.block_of(phi) == site.header)
                .any(|phi| self.increment(site, phi).is_some_and(|step| op == phi || op == step))
        };
        let compare = body.defined_by(condition, Opcode::ICmp);
        let equality =
            compare.filter(|&it| body.int_predicate(it).is_some_and(IntPredicate::is_equality));
        !self.is_inside(site, condition)
            || equality.is_some_and(|compare| {
                let [left, right] = body.leading_operands(compare);
                is_counter(left) && !self.is_inside(site, right)
                    || is_counter(right) && !self.is_inside(site, left)
            })
    }

    fn rewrite_test(&mut self, site: Site, exit: Exit) -> Option<()> {
        let body = self.body;
        let has_legal_phi = |phi| self.has_legal_width(body.result_type(phi));
        if !body.phis(site.header).take(MOST_COUNTERS).any(has_legal_phi) {
            return None;
        }
        let count = self.evolution.exit_count(site.own, exit.block).computable()?;
        let mut trust = self.trusting_count(site, count, &[exit.block]);
        self.trust_value(&mut trust, exit.branch.condition);
        let request = Request { at: site.entrance(body), trust: &trust };
        if self.evolution.is_zero(count) || self.cost(&[count], request) > CHEAP {
            return None;
        }
        let counters = self.ranked_counters(site, exit, count, &trust);
        counters
            .into_iter()
            .find_map(|counter| self.test_counter(site, exit, counter, count, request))
    }

    fn test_counter(
        &mut self,
        site: Site,
        exit: Exit,
        counter: Counter,
        count: Expr,
        request: Request<'_>,
    ) -> Option<()> {
        let (body, trust) = (self.body, request.trust);
        let next = body.result(counter.increment);
        let is_after_step = exit.block == site.latch
            && (body.ty(next).is_int() || self.is_safe_to_test(next, exit, trust));
        let (tested, recurrence) = match is_after_step {
            true => (next, self.evolution.next_iteration(counter.recurrence)),
            false => (body.result(counter.phi), counter.recurrence),
        };
        let sides = self.sides_of_test(exit, tested, recurrence, count, request)?;
        if !self.is_safe_to_test(tested, exit, trust) {
            let flags = self.proved_flags(
                counter.increment,
                body.block_of(counter.increment),
                Flags::NO_WRAP,
            );
            self.plan.edit(counter.increment, Edit::Flags(flags));
        }
        let predicate = if exit.staying { IntPredicate::Ne } else { IntPredicate::Eq };
        let test = self.draft(Draft::comparison(predicate, sides, exit.branch.op));
        self.plan.name(test, exit.branch.condition, "");
        self.plan.fold("test_counter_for_equality", exit.branch.op, Edit::Operand(0, test));
        Some(())
    }

    fn has_legal_width(&self, ty: Type) -> bool {
        let pointer_width = || ty.is_pointer().then(|| self.scope.index_width(ty));
        ty.int_width().or_else(pointer_width).is_some_and(|width| self.is_legal(width))
    }

    /// Whether the run is undefined already if the value is poison at the exit.
    fn is_safe_to_test(&mut self, value: Value, exit: Exit, trust: &Trust) -> bool {
        trust.has(value) || self.evolution.is_never_poison_at(value, exit.branch.op)
    }

    /// The counters that can be tested, the best first: needed anyway, from zero, and wide.
    fn ranked_counters(
        &mut self,
        site: Site,
        exit: Exit,
        count: Expr,
        trust: &Trust,
    ) -> Vec<Counter> {
        let body = self.body;
        let has_other_use = |op, partner| {
            let is_other =
                |user| user != partner && body.first_result(user) != Some(exit.branch.condition);
            // The partner and the test have at most three uses between them.
            body.use_count(body.result(op)) > 3 || body.users(body.result(op)).any(is_other)
        };
        let phis = body.phis(site.header).take(MOST_COUNTERS);
        let mut counters = Vec::from_iter(phis.filter_map(|phi| self.as_counter(site, phi)));
        counters.retain(|&counter| {
            self.evolution.width(counter.recurrence) >= self.evolution.width(count)
                && (self.is_safe_to_test(body.result(counter.phi), exit, trust)
                    || self.is_safe_without_flags(site, counter, trust))
        });
        counters.sort_by_key(|&Counter { phi, increment, recurrence, start }| {
            let is_needed = has_other_use(phi, increment) || has_other_use(increment, phi);
            Reverse((is_needed, self.evolution.is_zero(start), self.evolution.width(recurrence)))
        });
        counters
    }

    /// Whether the counter is an integer that only the flags of its increment could make poison.
    fn is_safe_without_flags(&mut self, site: Site, counter: Counter, trust: &Trust) -> bool {
        let (body, start) = (self.body, site.start(self.body, counter.phi));
        body.ty(start).is_int()
            && body.operands(counter.increment).iter().any(|it| it.is_constant())
            && (trust.has(start)
                || self.is_trusted(start, site.entrance(body), trust)
                    && self.evolution.facts().is_never_undef(start))
    }

    fn as_counter(&mut self, site: Site, phi: Op) -> Option<Counter> {
        let increment = self.increment(site, phi)?;
        let recurrence = self.evolution.of(self.body.result(phi))?;
        let (start, step, own) = self.evolution.as_affine(recurrence)?;
        let is_fit = own == site.own
            && self.evolution.as_constant(step)?.is_one()
            && self.has_legal_width(self.body.result_type(phi))
            && self.forest.innermost(self.body.block_of(increment)) == Some(own);
        is_fit.then_some(Counter { phi, increment, recurrence, start })
    }

    /// The tested value and its limit. A limit is computed at the count's width, and is widened if
    /// the counter fits that width.
    fn sides_of_test(
        &mut self,
        exit: Exit,
        tested: Value,
        recurrence: Expr,
        count: Expr,
        request: Request<'_>,
    ) -> Option<[Term; 2]> {
        let (ty, width) = (self.body.ty(tested), self.evolution.width(recurrence));
        let limit = self.evolution.at_iteration(recurrence, count)?;
        let count_width = self.evolution.width(count);
        if ty.is_pointer() || count_width == width || self.evolution.as_constant(limit).is_some() {
            return Some([tested.into(), self.expand(limit, request)?]);
        }
        let narrow = self.evolution.truncate(recurrence, count_width);
        let limit = self.evolution.at_iteration(narrow, count)?;
        let limit = self.expand(limit, request)?;
        let restores = |&signed: &bool| self.evolution.extend(narrow, width, signed) == recurrence;
        Some(match [false, true].into_iter().find(restores) {
            Some(signed) => [tested.into(), self.extended(limit, ty, signed, exit.branch.op)],
            None => {
                let narrow_type = self.evolution.ty(narrow);
                let low_bits =
                    Draft::new(Opcode::Trunc, &[tested.into()], narrow_type, exit.branch.op);
                [self.draft(low_bits), limit]
            }
        })
    }
}
