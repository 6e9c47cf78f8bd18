//! Copying and moving operations and regions within one body.
//!
//! A copy of an operation that is isolated from above shares the original's body.

use foldwright_ir::{Block, Body, Op, Position, Region, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// What stands for each value and block in a copy. Those with no entry stand for themselves.
#[derive(Default)]
pub struct Mapping {
    pub values: FxHashMap<Value, Value>,
    pub blocks: FxHashMap<Block, Block>,
}

impl Mapping {
    /// What stands for `value`.
    pub fn value(&self, value: Value) -> Value {
        self.values.get(&value).copied().unwrap_or(value)
    }
}

/// Copies an operation and all that is nested in it to `position`, and maps its results.
pub fn clone_op(body: &mut Body, op: Op, position: Position, mapping: &mut Mapping) -> Op {
    let mut copier = Copier { body, mapping, regions: Vec::new(), copies: Vec::new() };
    let copy = copier.copy_op(op, position);
    copier.finish();
    copy
}

/// Copies the blocks of `source` to the end of `target`, which is not nested in it.
pub fn clone_region(body: &mut Body, source: Region, target: Region, mapping: &mut Mapping) {
    Copier { body, mapping, regions: vec![(source, target)], copies: Vec::new() }.finish();
}

/// Moves all the operations of `block` to just before `next`, which is in another block.
pub fn move_ops(body: &mut Body, block: Block, next: Op) {
    while let Some(op) = body.first_op(block) {
        body.place(op, Position::Before(next));
    }
}

struct Copier<'a> {
    body: &'a mut Body,
    mapping: &'a mut Mapping,
    /// Regions still to be copied, each with the one to fill.
    regions: Vec<(Region, Region)>,
    copies: Vec<Op>,
}

impl Copier<'_> {
    fn copy_op(&mut self, op: Op, position: Position) -> Op {
        let operands: SmallVec<[Value; 6]> = self.body.operands(op).into();
        let copy = self.body.create_like(op, &operands);
        self.body.place(copy, position);
        self.mapping.values.extend(self.body.results(op).zip(self.body.results(copy)));
        for region in self.body.regions_of(op) {
            self.regions.push((region, self.body.push_region(copy)));
        }
        self.copies.push(copy);
        copy
    }

    fn copy_block(&mut self, block: Block, target: Region) {
        let copy = self.body.create_block();
        self.body.place_block(copy, target, None);
        self.mapping.blocks.insert(block, copy);
        for argument in self.body.arguments(block).to_vec() {
            let new = self.body.push_argument(copy, self.body.ty(argument));
            self.body.set_argument_location(new, self.body.argument_location(argument));
            self.mapping.values.insert(argument, new);
        }
        for op in self.body.block_ops(block).collect::<Vec<_>>() {
            self.copy_op(op, Position::End(copy));
        }
    }

    /// Operands are mapped last, since a use may come before its definition.
    fn finish(mut self) {
        while let Some((source, target)) = self.regions.pop() {
            for block in self.body.region_blocks(source).collect::<Vec<_>>() {
                self.copy_block(block, target);
            }
        }
        let Self { body, mapping, copies, .. } = self;
        for copy in copies {
            for index in 0..body.operands(copy).len() {
                body.set_operand(copy, index, mapping.value(body.operand(copy, index)));
            }
            for index in 0..body.op_blocks(copy).len() {
                if let Some(&block) = mapping.blocks.get(&body.op_blocks(copy)[index]) {
                    body.set_op_block(copy, index, block);
                }
            }
        }
    }
}
