//! Successors, predecessors, and the incoming blocks of phis.

use smallvec::SmallVec;

use super::{Block, Body, Op, Use, Value};
use crate::Opcode;

/// One successor of one terminator.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Edge {
    pub terminator: Op,
    pub index: usize,
}

impl Body {
    /// The successors of a terminator, or the incoming blocks of a phi.
    #[inline]
    pub fn op_blocks(&self, op: Op) -> &[Block] {
        self.edges.targets(self.ops[op].blocks)
    }

    /// The successors of a block's last operation; one may come twice.
    #[inline]
    pub fn successors(&self, block: Block) -> &[Block] {
        match self.last_op(block) {
            Some(last) if self.opcode(last) != Opcode::Phi => self.op_blocks(last),
            _ => &[],
        }
    }

    /// The edges into a block, in no meaningful order; see [`Self::uses`].
    #[inline]
    pub fn incoming_edges(&self, block: Block) -> impl Iterator<Item = Edge> {
        self.edges.iter(self.blocks[block].predecessors).map(|slot| {
            let terminator = self.edges.owner(slot);
            Edge { terminator, index: (slot - self.ops[terminator].blocks.start) as usize }
        })
    }

    /// The source of each edge into a block, in no meaningful order; one may come twice.
    #[inline]
    pub fn predecessors(&self, block: Block) -> impl Iterator<Item = Block> {
        let slots = self.edges.iter(self.blocks[block].predecessors);
        slots.filter_map(|slot| self.placed_block(self.edges.owner(slot)))
    }

    /// The predecessors in the order that LLVM has after a fresh read: the last block first.
    pub fn ordered_predecessors(&self, block: Block) -> SmallVec<[Block; 4]> {
        let mut sources: SmallVec<[Block; 4]> = self.predecessors(block).collect();
        sources.sort_unstable_by_key(|&source| std::cmp::Reverse(self.block_rank(source)));
        sources
    }

    /// The number of edges into a block, in constant time.
    #[inline]
    pub fn predecessor_count(&self, block: Block) -> usize {
        self.blocks[block].predecessors.count as usize
    }

    /// The predecessor of a block that has exactly one edge into it.
    #[inline]
    pub fn sole_predecessor(&self, block: Block) -> Option<Block> {
        self.predecessors(block).next().filter(|_| self.predecessor_count(block) == 1)
    }

    /// A phi names blocks without being an edge into them.
    #[inline]
    fn is_edge(&self, slot: u32) -> bool {
        self.opcode(self.edges.owner(slot)) != Opcode::Phi
    }

    #[inline]
    pub(super) fn link_edge(&mut self, slot: u32) {
        if self.is_edge(slot) {
            self.edges.link(slot, &mut self.blocks[self.edges.target(slot)].predecessors);
        }
    }

    fn unlink_edge(&mut self, slot: u32) {
        if self.is_edge(slot) {
            self.edges.unlink(slot, &mut self.blocks[self.edges.target(slot)].predecessors);
        }
    }

    /// Changes one successor of a terminator, or one incoming block of a phi. The phis of the old
    /// and new successors are the caller's to mend.
    pub fn set_op_block(&mut self, op: Op, index: usize, block: Block) {
        let slot = self.ops[op].blocks.slot(index);
        if self.edges.target(slot) != block {
            self.unlink_edge(slot);
            self.edges.set(slot, block);
            self.link_edge(slot);
            self.note_changed(op);
        }
    }

    /// Adds a last successor or incoming block, in amortised constant time.
    pub fn push_op_block(&mut self, op: Op, block: Block) {
        let mut run = self.ops[op].blocks;
        if !self.edges.has_spare(op, run) {
            run.slots().for_each(|slot| self.unlink_edge(slot));
            run = self.edges.relocate(op, run, block);
            run.slots().for_each(|slot| self.link_edge(slot));
        }
        let slot = self.edges.grow(&mut run, block);
        self.ops[op].blocks = run;
        self.link_edge(slot);
        self.note_changed(op);
    }

    /// Keeps only the first `count` successors or incoming blocks.
    pub fn truncate_op_blocks(&mut self, op: Op, count: usize) {
        let mut run = self.ops[op].blocks;
        if count < run.len as usize {
            for slot in run.slots().skip(count).rev() {
                self.unlink_edge(slot);
                self.edges.shrink(&mut run);
            }
            self.ops[op].blocks = run;
            self.note_changed(op);
        }
    }

    /// The phis at the start of a block.
    #[inline]
    pub fn phis(&self, block: Block) -> impl Iterator<Item = Op> {
        self.block_ops(block).take_while(|&op| self.opcode(op) == Opcode::Phi)
    }

    /// The first operation of a block that is no phi.
    pub fn first_non_phi(&self, block: Block) -> Option<Op> {
        self.block_ops(block).find(|&op| self.opcode(op) != Opcode::Phi)
    }

    /// The (value, block) pairs of a phi or a switch, in order.
    #[inline]
    pub fn pairs(&self, op: Op) -> impl ExactSizeIterator<Item = (Value, Block)> + Clone {
        self.operands(op).iter().copied().zip(self.op_blocks(op).iter().copied())
    }

    /// The value that a phi takes from `source`. This scans the phi.
    pub fn incoming_value(&self, phi: Op, source: Block) -> Option<Value> {
        self.pairs(phi).find(|&(_, block)| block == source).map(|(value, _)| value)
    }

    /// Adds a last pair to a phi or a switch.
    pub fn push_pair(&mut self, op: Op, value: Value, block: Block) {
        self.push_operand(op, value);
        self.push_op_block(op, block);
    }

    /// Keeps the pairs of a phi or a switch that `keep` accepts, in their order.
    pub fn retain_pairs(&mut self, op: Op, mut keep: impl FnMut(Value, Block) -> bool) {
        let mut kept = 0;
        for index in 0..self.operands(op).len() {
            let (value, block) = (self.operand(op, index), self.op_blocks(op)[index]);
            if keep(value, block) {
                self.set_operand(op, kept, value);
                self.set_op_block(op, kept, block);
                kept += 1;
            }
        }
        self.truncate_operands(op, kept);
        self.truncate_op_blocks(op, kept);
    }

    /// The block where a use reads its value: for a phi, the incoming block.
    #[inline]
    pub fn use_block(&self, Use { user, index }: Use) -> Block {
        match self.opcode(user) {
            Opcode::Phi => self.op_blocks(user)[index],
            _ => self.block_of(user),
        }
    }
}
