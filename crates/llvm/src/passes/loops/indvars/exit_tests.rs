//! Rewrites a counted exit as a test of one counter for equality, which may free other counters.
//!
//! `i * i < 1000` --> `i.next != 33`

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
        let mut trust = self.trusting(exit.branch.condition);
        self.trust_count(&mut trust, count, exit.branch.op);
        let counter = self.best_counter(site, exit, count, &trust)?;
        let request = Request { at: site.entrance(body), trust: &trust };
        if self.evolution.is_zero(count) || self.cost(&[count], request) > CHEAP {
            return None;
        }
        let next = body.result(counter.increment);
        let is_after_step = exit.block == site.latch
            && (body.ty(next).is_int() || self.is_safe_to_test(next, exit, &trust));
        let (tested, recurrence) = match is_after_step {
            true => (next, self.evolution.next_iteration(counter.recurrence)),
            false => (body.result(counter.phi), counter.recurrence),
        };
        let sides = self.sides_of_test(exit, tested, recurrence, count, request)?;
        if !self.is_safe_to_test(tested, exit, &trust) {
            let flags = self.proved_flags(
                counter.increment,
                body.block_of(counter.increment),
                Flags::NO_WRAP,
            );
            self.plan.edit(counter.increment, Edit::Flags(flags));
        }
        let predicate = if exit.staying { IntPredicate::Ne } else { IntPredicate::Eq };
        let test = self.plan.draft(self.scope, Draft::comparison(predicate, sides, exit.branch.op));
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

    /// Of the counters that can be tested: one that is needed anyway, from zero, and the widest.
    fn best_counter(
        &mut self,
        site: Site,
        exit: Exit,
        count: Expr,
        trust: &Trust,
    ) -> Option<Counter> {
        let (body, mut best) = (self.body, None);
        for phi in body.phis(site.header).take(MOST_COUNTERS) {
            let Some(counter) = self.as_counter(site, phi) else { continue };
            let (value, width) = (body.result(phi), self.evolution.width(counter.recurrence));
            let is_defined = self.is_safe_to_test(value, exit, trust)
                || body.ty(value).is_int() && self.is_defined_on_entry(site, phi, trust);
            if !is_defined || width < self.evolution.width(count) {
                continue;
            }
            let has_other_use = |value, partner| {
                let is_other = |user| {
                    user != partner && body.first_result(user) != Some(exit.branch.condition)
                };
                body.use_count(value) > 3 || body.users(value).any(is_other)
            };
            let is_needed = has_other_use(value, counter.increment)
                || has_other_use(body.result(counter.increment), phi);
            let merit = (is_needed, self.evolution.is_zero(counter.start), width);
            if best.is_none_or(|(most, _)| merit > most) {
                best = Some((merit, counter));
            }
        }
        best.map(|it| it.1)
    }

    fn is_defined_on_entry(&mut self, site: Site, phi: Op, trust: &Trust) -> bool {
        let (start, entrance) = (site.start(self.body, phi), site.entrance(self.body));
        self.is_safe_start(start, entrance, trust)
            && self
                .increment(site, phi)
                .is_some_and(|step| self.body.operands(step).iter().any(|it| it.is_constant()))
    }

    fn is_safe_start(&mut self, start: Value, entrance: Op, trust: &Trust) -> bool {
        trust.has(start)
            || self.is_trusted(start, entrance, trust)
                && self.evolution.facts().is_never_undef(start)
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
                [self.plan.draft(self.scope, low_bits), limit]
            }
        })
    }
}
