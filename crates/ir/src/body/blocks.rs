//! Blocks, their arguments, and the regions that hold them.

use std::iter::successors;

use super::slots::Run;
use super::{Block, BlockData, Body, Definition, Op, Region, RegionData, Value};
use crate::{Location, Type};

impl Body {
    /// Makes an empty block that is in no region yet.
    #[inline]
    pub fn create_block(&mut self) -> Block {
        self.block_order.add_member();
        self.blocks.push(BlockData::default())
    }

    /// Puts a block into `region` before `next`, or last. It may come from another place.
    #[inline]
    pub fn place_block(&mut self, block: Block, region: Region, next: Option<Block>) {
        if next != Some(block) {
            self.detach_block(block);
            self.block_order.insert(block, region, &mut self.regions[region].blocks, next);
            self.edits += 1;
        }
    }

    /// Makes an empty block just after `previous`.
    pub fn create_block_after(&mut self, previous: Block) -> Block {
        let block = self.create_block();
        let region = self.region_of(previous).expect("the block is in a region");
        self.place_block(block, region, self.next_block(previous));
        block
    }

    #[inline]
    fn detach_block(&mut self, block: Block) {
        if let Some(region) = self.region_of(block) {
            self.block_order.remove(block, &mut self.regions[region].blocks);
            self.edits += 1;
        }
    }

    /// Erases a block and its operations. Any edge into it or use of its values that is left must
    /// itself be about to be erased; its successors' phis are the caller's to mend.
    pub fn erase_block(&mut self, block: Block) {
        while let Some(op) = self.first_op(block) {
            self.erase(op);
        }
        self.drop_trailing_records(block);
        self.detach_block(block);
    }

    /// The region of a block, unless it is erased or not placed yet.
    #[inline]
    pub fn region_of(&self, block: Block) -> Option<Region> {
        self.block_order.link(block).owner.expand()
    }

    /// The first block of a region.
    #[inline]
    pub fn first_block(&self, region: Region) -> Option<Block> {
        self.regions[region].blocks.first.expand()
    }

    /// The last block of a region.
    pub fn last_block(&self, region: Region) -> Option<Block> {
        self.regions[region].blocks.last.expand()
    }

    /// The first block of the root region, which must have one.
    #[inline]
    pub fn entry(&self) -> Block {
        self.first_block(Region::ROOT).expect("the body has an entry block")
    }

    /// The next block in the same region.
    #[inline]
    pub fn next_block(&self, block: Block) -> Option<Block> {
        self.block_order.link(block).next.expand()
    }

    /// The previous block in the same region.
    pub fn previous_block(&self, block: Block) -> Option<Block> {
        self.block_order.link(block).previous.expand()
    }

    /// A key that sorts the blocks of one region in the order that they are printed.
    #[inline]
    pub fn block_rank(&self, block: Block) -> u64 {
        self.block_order.link(block).rank
    }

    /// The blocks of a region, in order.
    #[inline]
    pub fn region_blocks(&self, region: Region) -> impl Iterator<Item = Block> {
        successors(self.first_block(region), |&block| self.next_block(block))
    }

    /// The blocks of the root region, in order: all those of an LLVM function.
    #[inline]
    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        self.region_blocks(Region::ROOT)
    }

    /// Whether a `blockaddress` names the block, which must then keep its identity.
    #[inline]
    pub fn is_address_taken(&self, block: Block) -> bool {
        self.blocks[block].address_taken
    }

    /// Records that a `blockaddress` names the block.
    pub fn mark_address_taken(&mut self, block: Block) {
        self.blocks[block].address_taken = true;
    }

    /// The arguments of a block.
    #[inline]
    pub fn arguments(&self, block: Block) -> &[Value] {
        self.blocks[block].arguments.as_slice(&self.arguments)
    }

    /// Adds a last argument to a block.
    pub fn push_argument(&mut self, block: Block, ty: Type) -> Value {
        let argument = self.new_value(ty, Definition::Argument(block));
        self.blocks[block].arguments.push(argument, &mut self.arguments);
        self.edits += 1;
        argument
    }

    /// A block argument's place in the source program.
    pub fn argument_location(&self, argument: Value) -> Option<Location> {
        self.argument_locations[argument]
    }

    /// Changes a block argument's location, which is no edit of the code.
    pub fn set_argument_location(&mut self, argument: Value, location: Option<Location>) {
        self.argument_locations[argument] = location;
    }

    /// Replaces a block's arguments by `arguments`: its own, placeholders, or ones that another
    /// block gives up. Those that are left out must have no use.
    pub fn set_arguments(&mut self, block: Block, arguments: &[Value]) {
        if self.arguments(block) != arguments {
            let list = &mut self.blocks[block].arguments;
            list.clear(&mut self.arguments);
            list.extend(arguments.iter().copied(), &mut self.arguments);
            for &argument in arguments {
                self.values[argument].definition = Definition::Argument(block);
            }
            self.edits += 1;
        }
    }

    /// Makes an empty region that belongs to no operation.
    pub fn create_region(&mut self) -> Region {
        self.regions.push(RegionData::default())
    }

    /// Adds an empty last region to an operation. Handles of its earlier regions are void after
    /// this, though their blocks stay.
    pub fn push_region(&mut self, op: Op) -> Region {
        let mut run = self.op_regions[op];
        // An operation's regions have consecutive handles.
        if (run.start + run.len) as usize != self.regions.len() {
            let start = self.regions.len() as u32;
            for old in self.regions_of(op) {
                let new = self.regions.push(RegionData { parent: op.into(), ..Default::default() });
                self.move_blocks(old, new, None);
            }
            run = Run { start, len: run.len };
        }
        self.op_regions[op] = Run { len: run.len + 1, ..run };
        self.edits += 1;
        self.regions.push(RegionData { parent: op.into(), ..Default::default() })
    }

    /// Gives an operation a last region with the blocks of `read`, which belongs to none.
    #[inline]
    pub fn adopt_region(&mut self, op: Op, read: Region) {
        if self.op_regions[op].len == 0 {
            self.op_regions[op] = Run { start: read.as_u32(), len: 1 };
            self.regions[read].parent = op.into();
            self.edits += 1;
        } else {
            let region = self.push_region(op);
            self.move_blocks(read, region, None);
        }
    }

    /// Moves all the blocks of `source` into `target`, before `next` or last.
    pub fn move_blocks(&mut self, source: Region, target: Region, next: Option<Block>) {
        debug_assert_ne!(source, target);
        while let Some(block) = self.first_block(source) {
            self.place_block(block, target, next);
        }
    }

    /// The regions of an operation, in order.
    #[inline]
    pub fn regions_of(
        &self,
        op: Op,
    ) -> impl ExactSizeIterator<Item = Region> + DoubleEndedIterator + Clone + use<> {
        self.op_regions[op].slots().map(Region::from_u32)
    }

    /// The operation that a region belongs to.
    #[inline]
    pub fn region_parent(&self, region: Region) -> Option<Op> {
        self.regions[region].parent.expand()
    }

    /// The operation in one of whose regions `op` is.
    #[inline]
    pub fn parent_op(&self, op: Op) -> Option<Op> {
        self.region_parent(self.region_of(self.placed_block(op)?)?)
    }

    /// The operations in a region at any depth, each before those nested in it.
    #[inline]
    pub fn walk(&self, region: Region) -> impl Iterator<Item = Op> {
        successors(self.first_op_from(self.first_block(region)), move |&op| {
            let nested = self.first_op_in(self.op_regions[op].slots());
            nested.or_else(|| self.next_op(op)).or_else(|| self.op_after_block(op, region))
        })
    }

    /// The first operation of a block or of a later one.
    #[inline]
    fn first_op_from(&self, block: Option<Block>) -> Option<Op> {
        successors(block, |&block| self.next_block(block)).find_map(|it| self.first_op(it))
    }

    #[inline]
    fn first_op_in(&self, mut regions: std::ops::Range<u32>) -> Option<Op> {
        regions.find_map(|it| self.first_op_from(self.first_block(Region::from_u32(it))))
    }

    /// What a walk of `outermost` meets once it is through the block that ends with `last`.
    fn op_after_block(&self, mut last: Op, outermost: Region) -> Option<Op> {
        // Each round climbs one level.
        loop {
            let block = self.block_of(last);
            let (later, region) =
                (self.first_op_from(self.next_block(block)), self.region_of(block)?);
            if later.is_some() || region == outermost {
                return later;
            }
            last = self.region_parent(region)?;
            let later_regions = region.as_u32() + 1..self.op_regions[last].slots().end;
            if let Some(next) = self.first_op_in(later_regions).or_else(|| self.next_op(last)) {
                return Some(next);
            }
        }
    }
}
