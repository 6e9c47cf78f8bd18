//! The branches and assumptions that say something about a value.

use cranelift_entity::EntityRef;
use foldwright_ir::{Body, DomTree, Op, Opcode, Value};
use smallvec::{SmallVec, smallvec};

use super::{Facts, Hazard};

/// A value with more conditions is treated as having none, so that a question stays cheap and its
/// answer does not depend on which were met first.
const MOST_CONDITIONS: u32 = 24;
/// The most parts into which one condition is taken apart.
const MOST_PARTS: usize = 12;
/// An edge into a block with more predecessors says nothing.
const MOST_PREDECESSORS: usize = 8;
/// How many operations may lie between a compared value and one that the comparison tells of.
pub(super) const MOST_LEVELS: u32 = 2;
const END: u32 = u32::MAX;

/// For each value, the `br` and `assume` operations whose conditions mention it.
///
/// An entry only points to an operation, whose condition is read when it is needed. So after edits
/// the index may miss something, but never says what is false.
#[derive(Default)]
pub struct Conditions {
    /// For each value, its latest entry and the number of its entries.
    heads: Vec<(u32, u32)>,
    /// An operation, and the entry before it for the same value.
    entries: Vec<(Op, u32)>,
}

impl Conditions {
    /// Forgets everything.
    pub fn clear(&mut self) {
        self.heads.clear();
        self.entries.clear();
    }

    /// Notes the condition of a `br` or an `assume`; any other operation is ignored.
    #[inline]
    pub fn note(&mut self, body: &Body, op: Op) {
        if matches!(body.opcode(op), Opcode::CondBr | Opcode::Assume) {
            self.note_mentions(body, op);
        }
    }

    fn note_mentions(&mut self, body: &Body, op: Op) {
        use Opcode::*;
        self.heads.resize(body.value_capacity(), (END, 0));
        let mut pending: SmallVec<[(Value, u32); 16]> = smallvec![(body.operand(op, 0), 0)];
        let mut next = 0;
        while let Some(&(value, level)) = pending.get(next).filter(|_| next < 3 * MOST_PARTS) {
            next += 1;
            let Some((latest, count)) = self.heads.get_mut(value.index()) else { continue };
            if self.entries.get(*latest as usize).is_some_and(|entry| entry.0 == op) {
                continue;
            }
            self.entries.push((op, *latest));
            (*latest, *count) = (self.entries.len() as u32 - 1, *count + 1);
            let Some(source) = body.defining_op(value) else { continue };
            let is_condition = body.ty(value).int_width() == Some(1);
            let (mentioned, level) = match body.opcode(source) {
                And | Or | Xor | Select | ICmp | FCmp | Trunc | IsFpClass if is_condition => {
                    (3, level)
                }
                _ if level == MOST_LEVELS => continue,
                And | Or | Add if level == 0 => (2, level + 1),
                And | Or | Add | Sub | Xor | Shl | LShr | AShr | Trunc | ZExt | SExt => {
                    (1, level + 1)
                }
                Ctpop | PtrToInt | FAbs | FNeg | Bitcast => (1, level + 1),
                _ => continue,
            };
            let operands =
                body.inputs(source).iter().take(mentioned).filter(|it| !it.is_constant());
            pending.extend(operands.map(|&operand| (operand, level)));
        }
    }

    #[inline]
    fn mentioning(&self, value: Value) -> impl Iterator<Item = Op> {
        let head = self.heads.get(value.index()).filter(|head| head.1 <= MOST_CONDITIONS);
        let first = head.and_then(|head| self.entries.get(head.0 as usize));
        std::iter::successors(first, |entry| self.entries.get(entry.1 as usize))
            .map(|entry| entry.0)
    }
}

impl Facts<'_> {
    /// Calls `visit` with each simple condition that may mention `value`, and the truth that it is
    /// known to have here. They come in a fixed order.
    #[inline]
    pub(super) fn each_known_condition(&self, value: Value, mut visit: impl FnMut(Value, bool)) {
        for &(condition, truth) in self.assumed.iter().flatten() {
            self.each_part(condition, truth, &mut visit);
        }
        let (Some(dominators), Some(conditions)) =
            (self.surroundings.dominators, self.surroundings.conditions)
        else {
            return;
        };
        for guard in conditions.mentioning(value) {
            if let Some(truth) = self.outcome(dominators, guard) {
                self.each_part(self.body.operand(guard, 0), truth, &mut visit);
            }
        }
    }

    /// Whether a branch or an assumption has been passed whose condition would have had the hazard
    /// if `value` had.
    pub(super) fn was_branched_on(&self, value: Value, hazard: Hazard) -> bool {
        let depth = if hazard == Hazard::Poison { MOST_LEVELS + 1 } else { 0 };
        let Some((tree, conditions)) =
            self.surroundings.dominators.zip(self.surroundings.conditions)
        else {
            return false;
        };
        conditions.mentioning(value).any(|guard| {
            self.body.is_placed(guard)
                && matches!(self.body.opcode(guard), Opcode::CondBr | Opcode::Assume)
                && self.poisons(value, self.body.operand(guard, 0), depth)
                && tree.op_dominates(self.body, guard, self.at)
        })
    }

    /// The truth that the condition of `guard` has on every path to here.
    fn outcome(&self, dominators: &DomTree, guard: Op) -> Option<bool> {
        let (source, here) = (self.body.placed_block(guard)?, self.body.placed_block(self.at)?);
        let is_later = source == here && self.body.opcode(guard) == Opcode::CondBr;
        if is_later && dominators.is_reachable(here) || !dominators.dominates(source, here) {
            return None;
        }
        let leads_here = |target| {
            self.body.predecessor_count(target) <= MOST_PREDECESSORS
                && dominators.edge_dominates(self.body, source, target, here)
        };
        match (self.body.opcode(guard), self.body.op_blocks(guard)) {
            (Opcode::Assume, _) => {
                dominators.op_dominates(self.body, guard, self.at).then_some(true)
            }
            (Opcode::CondBr, &[if_true, _]) if leads_here(if_true) => Some(true),
            (Opcode::CondBr, &[_, if_false]) if leads_here(if_false) => Some(false),
            _ => None,
        }
    }

    /// Calls `visit` with `condition` and with each part of it whose truth follows from its own.
    #[inline]
    pub fn each_part(&self, condition: Value, truth: bool, visit: &mut dyn FnMut(Value, bool)) {
        if self.body.defined_by(condition, Opcode::ICmp).is_some() {
            return visit(condition, truth);
        }
        self.each_nested_part(condition, truth, visit);
    }

    fn each_nested_part(&self, condition: Value, truth: bool, visit: &mut dyn FnMut(Value, bool)) {
        let mut pending: SmallVec<[(Value, bool); 8]> = smallvec![(condition, truth)];
        for _ in 0..MOST_PARTS {
            let Some((part, truth)) = pending.pop() else { return };
            visit(part, truth);
            if let Some(halves) = self.junction(part, truth) {
                pending.extend(halves.map(|half| (half, truth)));
            } else if let Some(inner) = self.negated(part) {
                pending.push((inner, !truth));
            }
        }
    }
}
