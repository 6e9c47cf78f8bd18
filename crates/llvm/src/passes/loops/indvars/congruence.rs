//! Merges the phis of a header that always have the same value.

use std::collections::hash_map::Entry;

use foldwright_ir::{Flags, Op, Opcode};
use rustc_hash::FxHashMap;

use super::plan::Edit;
use super::{Planner, Site};
use crate::analysis::evolution::Expr;

pub(super) fn merge_counters(planner: &mut Planner<'_, '_>, site: Site) {
    // For each recurrence, the phi that stays and the flags that its increment keeps.
    let mut survivors: FxHashMap<Expr, (Op, Flags)> = FxHashMap::default();
    for phi in planner.body.phis(site.header) {
        if planner.replace_fixed_phi(site, phi).is_some() {
            continue;
        }
        let Some(expr) = planner.evolution.of(planner.body.result(phi)) else { continue };
        match (survivors.entry(expr), planner.increment(site, phi)) {
            (Entry::Occupied(mut survivor), _) => _ = planner.merge(site, survivor.get_mut(), phi),
            (Entry::Vacant(place), Some(step)) => _ = place.insert((phi, planner.body.flags(step))),
            (Entry::Vacant(_), None) => {}
        }
    }
}

impl Planner<'_, '_> {
    /// The one instruction that gives a phi its next value, by adding to it what the loop does not
    /// change.
    pub(super) fn increment(&self, site: Site, phi: Op) -> Option<Op> {
        let (body, counter) = (self.body, self.body.result(phi));
        let step = body.defining_op(site.next(body, phi))?;
        let amount = match (body.opcode(step), body.operands(step)) {
            (Opcode::Add | Opcode::Sub | Opcode::Gep, &[base, amount]) if base == counter => amount,
            (Opcode::Add, &[amount, base]) if base == counter => amount,
            _ => return None,
        };
        (!self.is_inside(site, amount)).then_some(step)
    }

    /// `phi [x, preheader], [x, latch]` --> `x`
    fn replace_fixed_phi(&mut self, site: Site, phi: Op) -> Option<()> {
        let (body, value) = (self.body, self.body.result(phi));
        let constant = self.evolution.of(value).and_then(|it| self.evolution.as_constant(it));
        let fixed =
            constant.map(|number| self.scope.context.int(number.clone())).or_else(|| {
                let simpler = self.scope.simplify(body, Some(self.dominators), phi)?;
                (!self.is_inside(site, simpler)).then_some(simpler)
            })?;
        self.plan.fold("phi_never_changes", phi, Edit::Replace(fixed.into()));
        Some(())
    }

    /// Replaces `phi`, and its next value if that can be done. The survivor must be no more poison
    /// than what it replaces, so its increment keeps only the flags that both have or that hold.
    fn merge(&mut self, site: Site, (survivor, flags): &mut (Op, Flags), phi: Op) -> Option<()> {
        let (body, step) = (self.body, self.increment(site, *survivor)?);
        let (entrance, next) = (site.entrance(body), site.next(body, phi));
        let trust = self.trusting(site.start(body, phi));
        let amount = *body.operands(step).iter().find(|&&it| it != body.result(*survivor))?;
        let later_trust = self.trusting(next);
        if !self.is_trusted(site.start(body, *survivor), entrance, &trust)
            || !self.is_trusted(amount, entrance, &later_trust)
        {
            return None;
        }
        let twin = self.increment(site, phi);
        let is_alike = |&twin: &Op| {
            body.is_same_operation(step, twin)
                && body.operands(twin).contains(&amount)
                && (body.opcode(step) != Opcode::Gep
                    || site.start(body, phi) == site.start(body, *survivor))
        };
        let shared = twin.filter(is_alike).map_or(Flags::empty(), |twin| body.flags(twin));
        // The increment may move, so its flags must hold from the start of a trip.
        *flags = *flags & shared | self.proved_flags(step, site.header, Flags::NO_WRAP);
        self.plan.edit(step, Edit::Flags(*flags));
        self.plan.fold("congruent_counter", phi, Edit::Replace(body.result(*survivor).into()));

        let other =
            body.defining_op(next).filter(|&it| it != step && body.opcode(it) != Opcode::Phi)?;
        let is_open = |op| self.forest.innermost(body.block_of(op)) == Some(site.own);
        if !is_open(step)
            || !is_open(other)
            || self.evolution.of(next)? != self.evolution.of(body.result(step))?
        {
            return None;
        }
        self.plan.edit(step, Edit::MoveBefore(other));
        self.plan.edit(other, Edit::Replace(body.result(step).into()));
        Some(())
    }
}
