//! The writes to memory on the way from the entry to the present place.

use foldwright_ir::{Block, Body, DomTree, Op};
use smallvec::SmallVec;

use crate::Scope;

/// How many writes are looked past in search of an earlier moment.
const MOST_WRITES: usize = 48;
/// How many edges and instructions may lie between a join and its dominator for its writes to be
/// listed.
const LARGEST_REGION: usize = 128;

/// A stretch of the program in which nothing writes memory. Along one path, later is greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
pub(super) struct Moment(u32);

/// The moments so far, as a tree.
pub(super) struct History {
    /// For each moment, the one before it and the write between them, if those are known.
    links: Vec<Option<(Moment, Op)>>,
    now: Moment,
    uses_aliasing: bool,
}

impl History {
    pub fn new(uses_aliasing: bool) -> Self {
        Self { links: vec![None], now: Moment(0), uses_aliasing }
    }

    pub fn now(&self) -> Moment {
        self.now
    }

    /// Starts the moment after `write`, or after writes that are not known.
    pub fn advance(&mut self, write: Option<Op>) {
        self.links.push(write.filter(|_| self.uses_aliasing).map(|write| (self.now, write)));
        self.now = Moment(self.links.len() as u32 - 1);
    }

    /// Moves to the start of a block whose immediate dominator ended at `above`.
    pub fn enter(
        &mut self,
        scope: Scope<'_>,
        body: &Body,
        tree: &DomTree,
        block: Block,
        above: Moment,
    ) {
        self.now = above;
        if body.predecessor_count(block) > 1 {
            match self.uses_aliasing.then(|| writes_on_the_way(scope, body, tree, block)).flatten()
            {
                Some(writes) => writes.into_iter().for_each(|write| self.advance(Some(write))),
                None => self.advance(None),
            }
        }
    }

    /// Whether every write since `then` is known, and `matters` says no to it.
    pub fn is_quiet_since(&self, body: &Body, then: Moment, matters: impl Fn(Op) -> bool) -> bool {
        let mut moment = self.now;
        for _ in 0..MOST_WRITES {
            match self.links[moment.0 as usize] {
                _ if moment == then => return true,
                Some((earlier, write)) if body.is_placed(write) && !matters(write) => {
                    moment = earlier
                }
                _ => break,
            }
        }
        false
    }
}

/// The writes that may run between the end of a block's immediate dominator and its own start,
/// unless there is too much to look through.
fn writes_on_the_way(
    scope: Scope<'_>,
    body: &Body,
    tree: &DomTree,
    join: Block,
) -> Option<Vec<Op>> {
    let top = tree.immediate_dominator(join)?;
    let mut region: SmallVec<[Block; 16]> = SmallVec::new();
    let mut pending: SmallVec<[Block; 16]> = SmallVec::from_slice(&[join]);
    let mut allowance = LARGEST_REGION;
    while let Some(block) = pending.pop() {
        allowance = allowance.checked_sub(body.predecessor_count(block))?;
        for source in body.predecessors(block) {
            if source != top && tree.is_reachable(source) && !region.contains(&source) {
                region.push(source);
                pending.extend((source != join).then_some(source));
            }
        }
    }
    let mut writes = Vec::new();
    for op in region.into_iter().flat_map(|block| body.block_ops(block)) {
        allowance = allowance.checked_sub(1)?;
        writes.extend(scope.may_write(body, op).then_some(op));
    }
    Some(writes)
}
