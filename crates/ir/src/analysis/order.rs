//! Depth-first orders of the blocks that a region's entry reaches.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use crate::{Block, Body, Region};

/// Numbers for the blocks of one region. A body may have a million nested regions, so only the
/// root's table is as large as the body.
#[derive(Clone)]
pub(super) enum BlockNumbers {
    Dense(Vec<u32>),
    Sparse(FxHashMap<Block, u32>),
}

impl BlockNumbers {
    fn new(body: &Body, region: Region) -> Self {
        match region {
            Region::ROOT => Self::Dense(vec![u32::MAX; body.block_capacity()]),
            _ => Self::Sparse(FxHashMap::default()),
        }
    }

    #[inline]
    pub fn get(&self, block: Block) -> Option<u32> {
        match self {
            Self::Dense(numbers) => {
                numbers.get(block.index()).copied().filter(|&it| it != u32::MAX)
            }
            Self::Sparse(numbers) => numbers.get(&block).copied(),
        }
    }

    #[inline]
    fn set(&mut self, block: Block, number: u32) {
        match self {
            Self::Dense(numbers) => numbers[block.index()] = number,
            Self::Sparse(numbers) => drop(numbers.insert(block, number)),
        }
    }
}

/// One depth-first search, taking successors in their order. A block's number is its place in
/// `pre_order`.
pub(super) struct Search {
    pub numbers: BlockNumbers,
    pub pre_order: Vec<Block>,
    /// The number of the block from which each was first reached.
    pub parents: Vec<u32>,
    pub post_order: Vec<Block>,
}

impl Search {
    pub fn new(body: &Body, region: Region) -> Self {
        let numbers = BlockNumbers::new(body, region);
        let room = if region == Region::ROOT { body.block_capacity() } else { 0 };
        let (pre_order, post_order) = (Vec::with_capacity(room), Vec::with_capacity(room));
        let mut search = Self { numbers, pre_order, parents: Vec::with_capacity(room), post_order };
        let mut path = Vec::with_capacity(room.min(32));
        if let Some(entry) = body.first_block(region) {
            path.push((search.discover(entry, 0), body.successors(entry).iter()));
        }
        while let Some((number, successors)) = path.last_mut() {
            let number = *number;
            match successors.find(|&&next| search.numbers.get(next).is_none()) {
                Some(&next) => {
                    path.push((search.discover(next, number), body.successors(next).iter()))
                }
                None => {
                    search.post_order.push(search.pre_order[number as usize]);
                    path.pop();
                }
            }
        }
        search
    }

    #[inline(always)]
    fn discover(&mut self, block: Block, parent: u32) -> u32 {
        let number = self.pre_order.len() as u32;
        self.numbers.set(block, number);
        self.pre_order.push(block);
        self.parents.push(parent);
        number
    }
}

/// The reachable blocks of a region, each after its successors except along a back edge.
pub fn post_order(body: &Body, region: Region) -> Vec<Block> {
    Search::new(body, region).post_order
}

/// The reachable blocks of a region, each before its successors except along a back edge.
pub fn reverse_post_order(body: &Body, region: Region) -> Vec<Block> {
    let mut order = post_order(body, region);
    order.reverse();
    order
}
