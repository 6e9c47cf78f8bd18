//! Making, merging, splitting and deleting blocks.

use foldwright_ir::{Block, Edge, NewOp, Op, Opcode, Position, Region, Value};
use smallvec::SmallVec;

use super::{CfgEditor, jump_target};

impl CfgEditor<'_> {
    /// Makes a block before `next`, or last, that holds just `terminator`. The phis of its
    /// successors are the caller's to mend.
    pub fn new_block(&mut self, next: Option<Block>, terminator: NewOp<'_>) -> Block {
        let block = self.body.create_block();
        self.body.place_block(block, Region::ROOT, next);
        let op = self.body.create(terminator, &[]);
        self.body.place(op, Position::End(block));
        self.touched.push(block);
        block
    }

    /// Makes a block after `previous` that holds just `unreachable`.
    pub fn new_dead_end(&mut self, previous: Block) -> Block {
        self.new_block(self.body.next_block(previous), NewOp::new(Opcode::Unreachable, &[]))
    }

    /// Makes a block that only jumps to `target`, whose phis are the caller's to mend.
    pub fn new_jump_to(&mut self, target: Block, suffix: &str) -> Block {
        let block = self.new_block(Some(target), NewOp::new(Opcode::Br, &[]).blocks(&[target]));
        self.body.derive_block_name(block, target, suffix);
        block
    }

    /// The edges into a block, in the order that they are printed.
    pub fn edges_into(&self, block: Block) -> SmallVec<[Edge; 4]> {
        let mut edges: SmallVec<[Edge; 4]> = self.body.incoming_edges(block).collect();
        edges.sort_unstable_by_key(|edge| (self.body.block_rank(self.source(*edge)), edge.index));
        edges
    }

    /// The predecessors of a block, each once, in the order that they are printed.
    pub fn sources_of(&self, block: Block) -> SmallVec<[Block; 4]> {
        let mut sources = self.body.ordered_predecessors(block);
        sources.dedup();
        sources.reverse();
        sources
    }

    /// The edge from `source` to its successor number `index`.
    pub fn edge(&self, source: Block, index: usize) -> Edge {
        Edge { terminator: self.body.terminator(source), index }
    }

    /// The block that an edge leaves.
    pub fn source(&self, edge: Edge) -> Block {
        self.body.block_of(edge.terminator)
    }

    /// Leads an edge to `target`, whose phis are the caller's to mend.
    pub fn redirect(&mut self, edge: Edge, target: Block) {
        let source = self.source(edge);
        self.remove_entries(self.body.op_blocks(edge.terminator)[edge.index], source);
        self.body.set_op_block(edge.terminator, edge.index, target);
        self.touched.extend([source, target]);
    }

    /// Leads some of the edges into `block` through a new block, which this returns. `block` is no
    /// pad, and no edge is that of an `indirectbr`.
    pub fn split_edges(&mut self, block: Block, edges: &[Edge], suffix: &str) -> Block {
        let middle = self.new_jump_to(block, suffix);
        let jump = self.body.terminator(middle);
        self.body.set_location(jump, self.body.location(edges[0].terminator));
        let sources: SmallVec<[Block; 4]> = edges.iter().map(|&edge| self.source(edge)).collect();
        for phi in self.phis(block) {
            let values: SmallVec<[Value; 4]> =
                sources.iter().map(|&source| self.incoming(phi, source)).collect();
            let mut value = values[0];
            if values.iter().any(|&other| other != value) {
                let new = NewOp::new(Opcode::Phi, &values).blocks(&sources);
                value = self.compute(jump, new, self.body.result_type(phi));
                self.body.derive_name(value, self.body.result(phi), ".ph");
            }
            self.add_incoming(phi, value, middle);
        }
        for &edge in edges {
            self.redirect(edge, middle);
        }
        middle
    }

    /// Moves `first` and what follows it into a new block, to which its old block then jumps.
    pub fn split_block(&mut self, first: Op, suffix: &str) -> Block {
        let head = self.body.block_of(first);
        let tail = self.body.create_block_after(head);
        self.body.derive_block_name(tail, head, suffix);
        self.move_tail(first, tail);
        let jump = self.body.create(NewOp::new(Opcode::Br, &[]).blocks(&[tail]), &[]);
        self.body.set_location(jump, self.body.location(first));
        self.body.place(jump, Position::End(head));
        tail
    }

    fn move_tail(&mut self, first: Op, block: Block) {
        let old = self.body.block_of(first);
        self.body.move_tail(first, block);
        for index in 0..self.body.successors(block).len() {
            self.rename_entries(self.body.successors(block)[index], old, block);
        }
        self.touched.push(block);
    }

    /// Appends `block` to its only predecessor, if that just jumps to it, and returns that.
    pub fn merge_into_predecessor(&mut self, block: Block) -> Option<Block> {
        let source = self.body.sole_predecessor(block)?;
        jump_target(self.body, source)?;
        if source == block || self.is_address_taken(block) {
            return None;
        }
        self.fold_single_entry_phis(block);
        self.body.erase(self.body.terminator(source));
        self.move_tail(self.body.first_op(block)?, source);
        self.body.take_block_name(source, block);
        self.body.erase_block(block);
        Some(source)
    }

    /// Deletes blocks that the entry does not reach. Any edge into one is from another of them.
    pub fn delete_blocks(&mut self, blocks: &[Block]) {
        for &block in blocks {
            self.remove_outgoing_entries(block);
        }
        for &block in blocks {
            while let Some(op) = self.body.last_op(block) {
                self.erase_with_uses(op);
            }
            self.body.erase_block(block);
        }
    }

    /// Takes the entries for `block` out of its successors' phis.
    pub(super) fn remove_outgoing_entries(&mut self, block: Block) {
        for index in 0..self.body.successors(block).len() {
            self.remove_entries(self.body.successors(block)[index], block);
        }
    }

    /// Erases an instruction whose users, if it has any, can never run.
    pub fn erase_with_uses(&mut self, op: Op) {
        match self.body.is_unused(op) {
            true => self.body.erase(op),
            false => self.body.replace(op, self.scope.context.poison(self.body.result_type(op))),
        }
    }
}
