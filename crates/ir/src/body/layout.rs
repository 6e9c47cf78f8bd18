//! The order of operations within a block: placing, moving and erasing them.

use std::iter::successors;

use super::{Block, Body, Op, Region, Value};

/// Where an operation is put.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Position {
    /// Just before an operation, but after the debug records that precede it.
    Before(Op),
    /// Just after an operation, and before the debug records that follow it.
    After(Op),
    /// First in a block, before any phi or debug record.
    Start(Block),
    /// Last in a block.
    End(Block),
}

impl Body {
    /// The block of an operation, unless it is erased or not placed yet.
    #[inline]
    pub fn placed_block(&self, op: Op) -> Option<Block> {
        self.op_order.link(op).owner.expand()
    }

    /// Whether the operation is in a block, and so not erased.
    #[inline]
    pub fn is_placed(&self, op: Op) -> bool {
        self.placed_block(op).is_some()
    }

    /// The block of an operation that is in one.
    #[inline]
    pub fn block_of(&self, op: Op) -> Block {
        self.placed_block(op).expect("the operation is in a block")
    }

    /// The first operation of a block.
    #[inline]
    pub fn first_op(&self, block: Block) -> Option<Op> {
        self.blocks[block].ops.first.expand()
    }

    /// The last operation of a block.
    #[inline]
    pub fn last_op(&self, block: Block) -> Option<Op> {
        self.blocks[block].ops.last.expand()
    }

    /// The last operation of a block that is not empty.
    #[inline]
    pub fn terminator(&self, block: Block) -> Op {
        self.last_op(block).expect("the block has a terminator")
    }

    /// The next operation in the same block.
    #[inline]
    pub fn next_op(&self, op: Op) -> Option<Op> {
        self.op_order.link(op).next.expand()
    }

    /// The previous operation in the same block.
    #[inline]
    pub fn previous_op(&self, op: Op) -> Option<Op> {
        self.op_order.link(op).previous.expand()
    }

    /// The operations of a block, in order.
    #[inline]
    pub fn block_ops(&self, block: Block) -> impl Iterator<Item = Op> {
        successors(self.first_op(block), |&op| self.next_op(op))
    }

    /// The operations after `op` in its block, nearest first.
    #[inline]
    pub fn ops_after(&self, op: Op) -> impl Iterator<Item = Op> {
        successors(self.next_op(op), |&op| self.next_op(op))
    }

    /// The operations before `op` in its block, nearest first.
    #[inline]
    pub fn ops_before(&self, op: Op) -> impl Iterator<Item = Op> {
        successors(self.previous_op(op), |&op| self.previous_op(op))
    }

    /// The operations directly in the root region, in order: all those of an LLVM function.
    pub fn root_ops(&self) -> impl Iterator<Item = Op> {
        self.blocks().flat_map(|block| self.block_ops(block))
    }

    /// Whether `first` is before `second`, which is in the same block. Takes constant time.
    #[inline]
    pub fn comes_before(&self, first: Op, second: Op) -> bool {
        debug_assert_eq!(self.placed_block(first), self.placed_block(second));
        self.op_order.link(first).rank < self.op_order.link(second).rank
    }

    /// A key that sorts the operations of one region in the order that they are printed.
    #[inline]
    pub fn program_order(&self, op: Op) -> (u64, u64) {
        (self.block_rank(self.block_of(op)), self.op_order.link(op).rank)
    }

    /// Puts an operation at `position`. One that was elsewhere leaves its debug records there.
    #[inline]
    pub fn place(&mut self, op: Op, position: Position) {
        let (block, next) = match position {
            Position::Before(next) => (self.block_of(next), Some(next)),
            Position::After(previous) => (self.block_of(previous), self.next_op(previous)),
            Position::Start(block) => (block, self.first_op(block)),
            Position::End(block) => (block, None),
        };
        if let Some(old_block) = self.placed_block(op) {
            if next == Some(op) || (old_block, self.next_op(op)) == (block, next) {
                return;
            }
            self.detach(op);
        }
        self.op_order.insert(op, block, &mut self.blocks[block].ops, next);
        if next.is_none() || matches!(position, Position::Before(_)) {
            self.adopt_records(op);
        }
        self.note_changed(op);
    }

    /// Takes an operation out of its block, with its operands and uses intact.
    pub fn detach(&mut self, op: Op) {
        if let Some(block) = self.placed_block(op) {
            self.pass_records_on(op);
            self.op_order.remove(op, &mut self.blocks[block].ops);
            self.note_touched(op);
        }
    }

    /// Moves `first` and all that follows it to the end of `block`, debug records included.
    pub fn move_tail(&mut self, first: Op, block: Block) {
        let source = self.block_of(first);
        debug_assert_ne!(source, block);
        let mut cursor = Some(first);
        while let Some(op) = cursor {
            cursor = self.next_op(op);
            self.op_order.remove(op, &mut self.blocks[source].ops);
            self.place(op, Position::End(block));
        }
    }

    /// Erases an operation and all that is nested in it. Any use that is left must itself be
    /// about to be erased. Debug records of its results come to say that the value is gone.
    pub fn erase(&mut self, op: Op) {
        if self.regions_of(op).len() > 0 {
            let nested: Vec<Region> = self.regions_of(op).collect();
            for inner in nested.into_iter().flat_map(|it| self.walk(it)).collect::<Vec<_>>() {
                self.erase_flat(inner);
            }
        }
        self.erase_flat(op);
    }

    #[inline]
    fn erase_flat(&mut self, op: Op) {
        self.detach(op);
        self.truncate_operands(op, 0);
        self.truncate_op_blocks(op, 0);
        self.results(op).for_each(|result| self.kill_records(result));
    }

    /// Replaces the one result of an operation by `value`, and erases the operation.
    pub fn replace(&mut self, op: Op, value: Value) {
        debug_assert_ne!(self.result(op), value);
        self.replace_all_uses(self.result(op), value);
        self.erase(op);
    }
}
