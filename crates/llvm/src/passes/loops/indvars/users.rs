//! Visits what is computed from a loop's counters, and simplifies each instruction.

use foldwright_ir::{Op, Opcode, Type, Value};
use rustc_hash::FxHashSet;

use super::expand::Request;
use super::plan::Edit;
use super::{Planner, Site};

/// An address with more uses than this is analysed without a look at them.
const MOST_ACCESSES: usize = 8;

/// An instruction of a loop, and its operand that is a counter or a recurrence made from one.
#[derive(Clone, Copy)]
pub(super) struct CounterUse {
    pub user: Op,
    pub counter: Value,
}

pub(super) fn simplify(planner: &mut Planner<'_, '_>, site: Site) {
    let mut followed = FxHashSet::default();
    for phi in planner.body.phis(site.header) {
        for place in planner.counter_uses(site, phi, &mut followed, |_| true) {
            if !planner.plan.is_replaced(place.user) {
                planner.simplify_use(site, place);
            }
        }
    }
}

impl Planner<'_, '_> {
    /// The uses in the loop of a header's phi, and of the recurrences that are made from it.
    /// Each value is `followed` only once, and only if its type is wanted.
    pub(super) fn counter_uses(
        &mut self,
        site: Site,
        phi: Op,
        followed: &mut FxHashSet<Value>,
        is_wanted: impl Fn(Type) -> bool,
    ) -> Vec<CounterUse> {
        let (body, mut found) = (self.body, Vec::new());
        let mut pending = vec![body.result(phi)];
        while let Some(counter) = pending.pop() {
            if self.evolution.of(counter).is_none() || !followed.insert(counter) {
                continue;
            }
            for user in self.users(counter) {
                if user == phi
                    || !self.forest.contains(site.own, body.block_of(user))
                    || self.is_plain_address(site, user)
                {
                    continue;
                }
                found.push(CounterUse { user, counter });
                let is_header_phi =
                    body.opcode(user) == Opcode::Phi && body.block_of(user) == site.header;
                let result =
                    body.first_result(user).filter(|&it| !is_header_phi && is_wanted(body.ty(it)));
                pending.extend(result.filter(|&it| self.is_recurrence(site, it)));
            }
        }
        found
    }

    /// Whether the instruction is an address with one moving part that is only loaded from or stored
    /// to. Most uses of counters are such, and nothing is to be gained from their expressions.
    fn is_plain_address(&self, site: Site, op: Op) -> bool {
        let body = self.body;
        let is_access = |user| matches!(body.opcode(user), Opcode::Load | Opcode::Store);
        body.opcode(op) == Opcode::Gep
            && (1..=MOST_ACCESSES).contains(&body.use_count(body.result(op)))
            && body.users(body.result(op)).all(is_access)
            && body.operands(op).iter().filter(|&&it| self.is_inside(site, it)).count() == 1
    }

    pub(super) fn is_recurrence(&mut self, site: Site, value: Value) -> bool {
        self.evolution.of(value).is_some_and(|it| self.evolution.loop_of(it) == Some(site.own))
    }

    fn simplify_use(&mut self, site: Site, place: CounterUse) -> Option<()> {
        let (user, opcode) = (place.user, self.body.opcode(place.user));
        if self.scope.is_dead(self.body, user) {
            self.plan.fold("unused_by_loop", user, Edit::Discard);
            return Some(());
        }
        if opcode == Opcode::ICmp {
            return self.simplify_comparison(site, place);
        }
        self.body.first_result(user).filter(|_| opcode != Opcode::Load)?;
        self.replace_by_invariant(site, user).or_else(|| self.replace_by_counter(place)).or_else(
            || match opcode {
                Opcode::Trunc => self.compare_untruncated(site, place),
                Opcode::SiToFp | Opcode::UiToFp => self.skip_float_round_trips(place),
                _ => self.simplify_arithmetic(place),
            },
        )
    }

    /// `{a,+,1} - {b,+,1}` --> `a - b`, before the loop
    fn replace_by_invariant(&mut self, site: Site, user: Op) -> Option<()> {
        let value = self.body.result(user);
        let expr =
            self.evolution.of(value).filter(|&it| self.evolution.is_invariant(it, site.own))?;
        let request = Request { at: site.entrance(self.body), trust: &self.trusting(value) };
        let invariant = self.expand_cheaply(expr, request)?;
        self.plan.fold("invariant_of_counters", user, Edit::Replace(invariant));
        Some(())
    }

    /// `smax(i, 0)` --> `i`, and any other instruction that only gives its counter back
    fn replace_by_counter(&mut self, CounterUse { user, counter }: CounterUse) -> Option<()> {
        let (body, value) = (self.body, self.body.result(user));
        let block = body.block_of(user);
        let is_there = match body.opcode(user) {
            Opcode::Phi => body
                .defining_block(counter)
                .is_some_and(|home| home != block && self.dominators.dominates(home, block)),
            _ => true,
        };
        if body.ty(value) != body.ty(counter)
            || !is_there
            || !self.around().is_open_to(counter, block)
            || self.evolution.of(value)? != self.evolution.of(counter)?
        {
            return None;
        }
        let trust = self.trusting(value);
        self.is_trusted(counter, user, &trust)
            .then(|| self.plan.fold("same_as_counter", user, Edit::Replace(counter.into())))
    }
}
