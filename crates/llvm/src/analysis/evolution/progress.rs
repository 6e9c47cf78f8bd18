//! What is sure to run.

use foldwright_ir::{Block, Op, Opcode};

use super::Evolution;
use crate::analysis::Loop;
use crate::module::AttributeKind;

/// A loop with more operations than this is taken to do anything.
const MOST_SURVEYED: usize = 4096;
/// How many operations a straight path may have.
const LONGEST_PATH: usize = 64;
/// A loop with more latches than this is not counted.
pub(super) const MOST_LATCHES: usize = 64;

/// What the operations of a loop may do.
#[derive(Clone, Copy, Default)]
pub(super) struct Conduct {
    /// Each trip that starts ends on a back edge or an exit edge.
    pub ends_each_trip: bool,
    /// Running for ever would be undefined.
    pub is_finite: bool,
}

impl Evolution<'_, '_> {
    /// Whether the loop must end or else do something that can be observed.
    pub fn must_progress(&self, of: Loop) -> bool {
        let body = self.body;
        let is_marked = |latch| self.scope.promises_progress(body, body.terminator(latch));
        self.scope.function_has(AttributeKind::MustProgress)
            || self.scope.function_has(AttributeKind::WillReturn)
            || self.forest.latches(body, of).all(is_marked)
    }

    pub(super) fn conduct(&mut self, of: Loop) -> Conduct {
        if let Some(&conduct) = self.conduct.get(&of) {
            return conduct;
        }
        let conduct = self.survey(of).unwrap_or_default();
        self.conduct.insert(of, conduct);
        conduct
    }

    /// Whether each trip that starts is sure to come to a back edge or an exit.
    pub(crate) fn ends_each_trip(&mut self, of: Loop) -> bool {
        self.conduct(of).ends_each_trip
    }

    fn survey(&mut self, of: Loop) -> Option<Conduct> {
        let (scope, body) = (self.scope, self.body);
        let blocks = Some(self.forest.blocks(of)).filter(|it| it.len() < MOST_SURVEYED / 8)?;
        let mut is_silent = true;
        for (count, op) in blocks.iter().flat_map(|&block| body.block_ops(block)).enumerate() {
            if count > MOST_SURVEYED || scope.may_throw(body, op) || !scope.will_return(body, op) {
                return None;
            }
            is_silent &= match body.access(op) {
                Some(access) => access.is_unordered(),
                None => !scope.may_write(body, op),
            };
        }
        let returns = scope.function_has(AttributeKind::WillReturn);
        let ends = |cycle: Loop| returns || is_silent && self.must_progress(cycle);
        let is_finite = ends(of);
        let place = |block| self.dominators.subtree(block).map(|places| places.start);
        let edges = blocks
            .iter()
            .flat_map(|&source| body.successors(source).iter().map(move |&it| (source, it)));
        let cycles = edges.filter(|&(source, target)| {
            self.forest.contains(of, target) && place(target) <= place(source)
        });
        let cycles = cycles.map(|(source, target)| {
            self.forest.headed_by(target).filter(|&it| self.forest.contains(it, source))
        });
        let doubtful =
            Vec::from_iter(cycles.filter(|&cycle| cycle != Some(of) && !cycle.is_some_and(ends)));
        let is_counted =
            |cycle: Option<Loop>| cycle.is_some_and(|it| self.count(it).symbolic_max.is_some());
        Some(Conduct { ends_each_trip: doubtful.into_iter().all(is_counted), is_finite })
    }

    /// Whether every trip that goes on to another passes the block.
    pub(super) fn precedes_latches(&self, block: Block, of: Loop) -> bool {
        self.forest.contains(of, block)
            && self.body.predecessor_count(self.forest.header(of)) <= MOST_LATCHES
            && self.forest.latches(self.body, of).all(|it| self.dominators.dominates(block, it))
    }

    /// Whether every trip that starts, even the last, runs the operation.
    pub(super) fn runs_every_trip(&mut self, op: Op, of: Loop) -> bool {
        let block = self.body.block_of(op);
        let first = self.body.first_non_phi(self.forest.header(of));
        if first.is_some_and(|first| self.surely_reaches(first, op)) {
            return true;
        }
        self.precedes_latches(block, of)
            && self.ends_each_trip(of)
            && self.forest.exiting_blocks(of).all(|it| self.dominators.dominates(block, it))
    }

    /// Whether `last` is sure to run once `first` is about to, by a short path with no choice.
    pub(super) fn surely_reaches(&self, first: Op, last: Op) -> bool {
        let body = self.body;
        let next = |&op: &Op| match body.opcode(op) {
            Opcode::Br => body.first_non_phi(body.op_blocks(op)[0]),
            _ => body.next_op(op).filter(|_| self.scope.falls_through(body, op)),
        };
        std::iter::successors(Some(first), next).take(LONGEST_PATH).any(|op| op == last)
    }
}
