//! Finds the blocks where different stores to a slot meet, and one of them may still be read.
//!
//! Both walks stay within the blocks where the slot is live, so a slot costs no more than that.

use std::collections::BinaryHeap;

use cranelift_entity::EntityRef;
use foldwright_ir::{Block, Body, DomTree};

/// For each property of a block, the number of the last slot for which it held.
#[derive(Clone, Copy, Default)]
struct Marks {
    defines: u32,
    live: u32,
    visited: u32,
    joins: u32,
}

/// Tables that serve one slot after another, and need no clearing in between.
#[derive(Default)]
pub(super) struct JoinFinder {
    slot: u32,
    marks: Vec<Marks>,
    pending: Vec<Block>,
    /// Blocks that give the slot a value, by their depth in the tree and their index.
    sources: BinaryHeap<(u32, usize)>,
    /// The edges that the last search looked at.
    pub steps: u64,
}

impl JoinFinder {
    /// The blocks that need a phi, in no meaningful order, given the reachable blocks that write a
    /// slot and those that read it before any write of their own.
    pub fn find(
        &mut self,
        body: &Body,
        tree: &DomTree,
        writers: &[Block],
        readers: &[Block],
    ) -> Vec<Block> {
        self.steps = 0;
        let is_reached_alone =
            |writer| readers.iter().all(|&it| it != writer && tree.dominates(writer, it));
        if readers.is_empty()
            || writers.is_empty()
            || matches!(*writers, [only] if is_reached_alone(only))
        {
            return Vec::new();
        }
        self.slot += 1;
        self.marks.resize(body.block_capacity(), Marks::default());
        for &block in writers {
            self.marks[block.index()].defines = self.slot;
            self.add_source(tree, block);
        }
        self.mark_live_blocks(body, tree, readers);
        let mut joins = Vec::new();
        while let Some((depth, index)) = self.sources.pop() {
            self.follow_source(body, tree, Block::new(index), depth, &mut joins);
        }
        joins
    }

    fn add_source(&mut self, tree: &DomTree, block: Block) {
        self.marks[block.index()].visited = self.slot;
        self.sources.extend(tree.depth(block).map(|depth| (depth, block.index())));
    }

    /// Marks the blocks at whose start the slot holds something that may be read.
    fn mark_live_blocks(&mut self, body: &Body, tree: &DomTree, readers: &[Block]) {
        readers.iter().for_each(|block| self.marks[block.index()].live = self.slot);
        self.pending.extend(readers);
        while let Some(block) = self.pending.pop() {
            self.steps += body.predecessor_count(block) as u64;
            for source in body.predecessors(block) {
                let marks = &mut self.marks[source.index()];
                if marks.live != self.slot
                    && marks.defines != self.slot
                    && tree.is_reachable(source)
                {
                    marks.live = self.slot;
                    self.pending.push(source);
                }
            }
        }
    }

    /// Follows the value of `source` until it leaves what that block dominates. Sources are taken
    /// deepest first, so a block that an earlier one has passed has nothing new to give.
    fn follow_source(
        &mut self,
        body: &Body,
        tree: &DomTree,
        source: Block,
        depth: u32,
        joins: &mut Vec<Block>,
    ) {
        self.pending.push(source);
        while let Some(block) = self.pending.pop() {
            self.steps += body.successors(block).len() as u64;
            for &next in body.successors(block) {
                let marks = &mut self.marks[next.index()];
                if marks.live != self.slot {
                    continue;
                }
                let is_new = std::mem::replace(&mut marks.visited, self.slot) != self.slot;
                if tree.depth(next) > Some(depth) {
                    self.pending.extend(is_new.then_some(next));
                } else if std::mem::replace(&mut marks.joins, self.slot) != self.slot {
                    joins.push(next);
                    if is_new {
                        self.add_source(tree, next);
                    }
                }
            }
        }
    }
}
