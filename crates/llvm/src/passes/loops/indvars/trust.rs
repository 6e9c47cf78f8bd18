//! Which values new code may be made from without bringing poison that the old code did not have.
//!
//! A value equals its expression only where it is not poison, and an expression may name a value
//! that the program need not have read: the step of a counter, in a loop that ends on its first trip.

use foldwright_ir::{Block, Flags, Op, Opcode, Value};

use super::{Planner, Site};
use crate::analysis::evolution::{Expr, ExprKind};
use crate::edit::cfg::Branch;

/// How many operations of a value are checked for poison of their own.
const MOST_CHECKED: usize = 16;
/// How many blocks before a loop, and how many of its exits, are searched for values to use.
const MOST_GUARDS: usize = 4;

/// What may be assumed wherever the result of some new code matters.
#[derive(Clone, Default)]
pub(super) struct Trust {
    /// Values that are not poison there.
    sure: Vec<Value>,
    /// Values that may compute a part of what is wanted, but of which nothing is known.
    hints: Vec<Value>,
    /// Counts that are not poison there.
    counts: Vec<Expr>,
}

impl Trust {
    pub fn with_count(mut self, count: Expr) -> Self {
        self.counts.push(count);
        self
    }

    pub fn has(&self, value: Value) -> bool {
        self.sure.contains(&value)
    }
}

impl Planner<'_, '_> {
    /// The trust for code that matters only where `value` is not poison.
    pub(super) fn trusting(&mut self, value: Value) -> Trust {
        let mut trust = Trust::default();
        self.trust_value(&mut trust, value);
        trust
    }

    pub(super) fn trust_value(&mut self, trust: &mut Trust, value: Value) {
        trust.sure.extend(self.evolution.poison_sources(value));
    }

    /// The trust for code that is made from a computable count, which these blocks' tests give.
    pub(super) fn trusting_count(&mut self, site: Site, count: Expr, exiting: &[Block]) -> Trust {
        let (body, mut trust) = (self.body, Trust::default().with_count(count));
        if self.evolution.as_constant(count).is_some() {
            return trust;
        }
        let above = |&block: &Block| self.dominators.immediate_dominator(block);
        let dominators = std::iter::successors(Some(site.preheader), above).take(MOST_GUARDS);
        for guard in dominators.filter_map(|block| Branch::ending(body, block)).collect::<Vec<_>>()
        {
            self.trust_value(&mut trust, guard.condition);
        }
        for exit in
            exiting.iter().take(MOST_GUARDS).filter_map(|&block| Branch::ending(body, block))
        {
            let halves = self.evolution.facts().any_junction(exit.condition);
            for tested in halves.map_or(vec![exit.condition], |it| it.0.to_vec()) {
                trust.hints.extend(self.evolution.poison_sources(tested));
            }
        }
        trust
    }

    /// A value that exists before `at` and can stand for the expression.
    pub(super) fn existing_value(&mut self, expr: Expr, at: Op, trust: &Trust) -> Option<Value> {
        let itself = match *self.evolution.kind(expr) {
            ExprKind::Constant(ref number) => return Some(self.scope.context.int(number.clone())),
            ExprKind::Unknown(value) => Some(value),
            _ => None,
        };
        let phis = self.evolution.loop_of(expr).map(|own| self.body.phis(self.forest.header(own)));
        let phis = phis.into_iter().flatten().take(MOST_CHECKED).map(|phi| self.body.result(phi));
        let known = trust.sure.iter().chain(&trust.hints).copied();
        let candidates: Vec<Value> = itself.into_iter().chain(phis).chain(known).collect();
        candidates.into_iter().find(|&value| {
            self.body.ty(value) == self.evolution.ty(expr)
                && !self.scope.context.is_undef_or_poison(value)
                && self.dominators.is_available(self.body, value, at)
                && self.around().is_open_to(value, self.body.block_of(at))
                && self.evolution.of(value) == Some(expr)
                && self.is_trusted(value, at, trust)
        })
    }

    /// Whether the value is poison only where that does not matter.
    pub(super) fn is_trusted(&mut self, value: Value, at: Op, trust: &Trust) -> bool {
        // With each value, the loop of which it is from an earlier trip, if it is.
        let (body, mut pending, mut seen) = (self.body, vec![(value, None)], Vec::new());
        while let Some((value, earlier)) = pending.pop() {
            let is_sure = match earlier {
                Some(own) if self.forest.defines(body, own, value) => false,
                _ => {
                    trust.has(value)
                        || self.is_counted_from(value, trust)
                        || self.evolution.is_never_poison_at(value, at)
                }
            };
            if is_sure || seen.contains(&value) {
                continue;
            }
            seen.push(value);
            let op = body.defining_op(value).filter(|_| seen.len() <= MOST_CHECKED);
            let Some(op) = op.filter(|&op| self.only_passes_poison(op)) else { return false };
            let carried =
                self.forest.headed_by(body.block_of(op)).filter(|_| body.opcode(op) == Opcode::Phi);
            let outermost = earlier.into_iter().chain(carried).min();
            pending.extend(body.inputs(op).iter().map(|&input| (input, outermost)));
        }
        true
    }

    fn is_counted_from(&self, value: Value, trust: &Trust) -> bool {
        let is_it = |part| *self.evolution.kind(part) == ExprKind::Unknown(value);
        trust.counts.iter().any(|&count| self.evolution.any_part(count, &is_it))
    }

    /// Whether the operation gives poison only from poison.
    fn only_passes_poison(&mut self, op: Op) -> bool {
        let (body, stated) = (self.body, self.body.flags(op) & Flags::POISON_GENERATING);
        (body.opcode(op) == Opcode::Phi || body.opcode(op).is_pure())
            && body.inputs(op).len() <= MOST_CHECKED
            && !self.evolution.facts().creates_poison(op)
            && !self.scope.has_poison_annotations(body, op)
            && self.proved_flags(op, body.block_of(op), stated) == stated
    }
}
