//! Computes what a loop leaves behind from its trip count, so that the loop need not.

use foldwright_ir::{Block, Op, Opcode, Value};
use foldwright_num::IntPredicate;
use rustc_hash::FxHashSet;

use super::expand::{CHEAP, Request};
use super::plan::{Edit, Term};
use super::trust::Trust;
use super::{Planner, Site};
use crate::analysis::evolution::{Expr, ExprKind};

/// How many users of a value are searched for one that the loop cannot do without.
const MOST_SEARCHED: usize = 256;

/// A value that one edge out of the loop gives to a phi, and the code that can replace it.
struct Rewrite {
    phi: Op,
    index: usize,
    last: Term,
    is_cheap: bool,
}

pub(super) fn rewrite(planner: &mut Planner<'_, '_>, site: Site) {
    let (body, forest) = (planner.body, planner.forest);
    let exiting = site.exiting_blocks(forest, planner.dominators);
    let targets = exiting.iter().flat_map(|&block| body.successors(block));
    let mut seen = FxHashSet::default();
    let exits = targets.filter(|&&block| !forest.contains(site.own, block) && seen.insert(block));
    let (mut rewrites, mut is_still_needed) = (Vec::new(), exiting.len() != 1);
    for phi in exits.flat_map(|&block| body.phis(block)).filter(|&phi| !body.is_unused(phi)) {
        for (index, (value, source)) in body.pairs(phi).enumerate() {
            if planner.is_inside(site, value) {
                let found = planner.last_value(site, value, source);
                is_still_needed |= found.is_none() && !planner.has_fixed_operands(site, value);
                rewrites.extend(found.map(|(last, is_cheap)| Rewrite {
                    phi,
                    index,
                    last,
                    is_cheap,
                }));
            }
        }
    }
    // Any cost is worth paying to be rid of the loop.
    let has_costly = rewrites.iter().any(|rewrite| !rewrite.is_cheap);
    let can_go = has_costly && !is_still_needed && planner.has_no_effect(site);
    for Rewrite { phi, index, last, .. } in rewrites.into_iter().filter(|it| it.is_cheap || can_go)
    {
        let home = planner.plan.defining_block(body, last).and_then(|it| forest.innermost(it));
        let is_open = home.is_none_or(|home| forest.contains(home, body.block_of(phi)));
        let is_whole = is_open && body.operands(phi).len() == 1;
        let edit = if is_whole { Edit::Replace(last) } else { Edit::Operand(index, last) };
        planner.plan.fold("exit_value", phi, edit);
    }
}

impl Planner<'_, '_> {
    /// Code before the loop for what `value` is when the loop is left from `source`, and whether
    /// that code is cheap.
    fn last_value(&mut self, site: Site, value: Value, source: Block) -> Option<(Term, bool)> {
        if self.forest.innermost(source) != Some(site.own) {
            return None;
        }
        let (last, trust) =
            self.by_loop_count(site, value).or_else(|| self.by_exit_count(site, value, source))?;
        let is_free =
            matches!(self.evolution.kind(last), ExprKind::Constant(_) | ExprKind::Unknown(_));
        if !is_free && self.is_needed_inside(site, value) {
            return None;
        }
        let request = Request { at: site.entrance(self.body), trust: &trust };
        Some((self.expand(last, request)?, self.cost(&[last], request) <= CHEAP))
    }

    fn by_loop_count(&mut self, site: Site, value: Value) -> Option<(Expr, Trust)> {
        let last = self.evolution.exit_value(value, site.own)?;
        // Earlier loops have left their values in phis, which only a constant is better than.
        let settled = self.evolution.seen_from(last, site.preheader);
        if self.evolution.as_constant(settled).is_some() {
            return Some((settled, Trust::default()));
        }
        let Some(count) = self.evolution.count(site.own).computable() else {
            return Some((last, self.trusting(value)));
        };
        let exiting = site.exiting_blocks(self.forest, self.dominators);
        Some((last, self.trusting_last_trip(site, value, count, &exiting)))
    }

    fn by_exit_count(&mut self, site: Site, value: Value, source: Block) -> Option<(Expr, Trust)> {
        let expr =
            self.evolution.of(value).filter(|&it| self.evolution.loop_of(it) == Some(site.own))?;
        let count = self.evolution.exit_count(site.own, source).computable()?;
        let last = self.evolution.at_iteration(expr, count)?;
        Some((last, self.trusting_last_trip(site, value, count, &[source])))
    }

    /// The trust for code that stands for `value` after `count` back edges. If that is a header's
    /// phi, the count may say which of its inputs it is.
    fn trusting_last_trip(
        &mut self,
        site: Site,
        value: Value,
        count: Expr,
        exiting: &[Block],
    ) -> Trust {
        let (body, mut trust) = (self.body, self.trusting_count(site, count, exiting));
        self.trust_value(&mut trust, value);
        if let Some(phi) =
            body.defined_by(value, Opcode::Phi).filter(|&it| body.block_of(it) == site.header)
        {
            let zero = self.evolution.number(count, 0);
            if count == zero {
                self.trust_value(&mut trust, site.start(body, phi));
            } else if self.evolution.is_known(IntPredicate::Ne, count, zero) {
                self.trust_value(&mut trust, site.next(body, phi));
            }
        }
        trust
    }

    fn has_fixed_operands(&self, site: Site, value: Value) -> bool {
        let operands = self.body.defining_op(value).map_or(&[][..], |op| self.body.operands(op));
        operands.iter().all(|&operand| !self.is_inside(site, operand))
    }

    /// Whether an effect of the loop depends on the value, which must then be computed anyway.
    fn is_needed_inside(&mut self, site: Site, value: Value) -> bool {
        let (body, mut pending, mut seen) = (self.body, vec![value], FxHashSet::default());
        while let Some(value) = pending.pop() {
            if body.use_count(value) > MOST_SEARCHED || seen.len() > MOST_SEARCHED {
                return true;
            }
            for user in self.users(value) {
                if self.forest.contains(site.own, body.block_of(user)) && seen.insert(user) {
                    if self.scope.has_side_effects(body, user) {
                        return true;
                    }
                    pending.extend(body.first_result(user));
                }
            }
        }
        false
    }

    pub(super) fn has_no_effect(&mut self, site: Site) -> bool {
        let body = self.body;
        let mut ops = self.forest.blocks(site.own).iter().flat_map(|&block| body.block_ops(block));
        ops.all(|op| self.evolution.spend(1) && !self.scope.has_side_effects(body, op))
    }
}
