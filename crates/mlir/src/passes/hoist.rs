//! `--loop-invariant-code-motion`: moves operations out of the loops that they do not depend on.
//!
//! An operation moves only if it has no effect and is defined for all operands. It goes straight to
//! its last place, so a deep nest takes one walk. One that may branch on poison goes only where it
//! was sure to run anyway.

use std::collections::BinaryHeap;

use cranelift_entity::SecondaryMap;
use foldwright_ir::{Block, Body, Op, Position, Region, reverse_post_order};

use super::{Pass, PassInfo};
use crate::definition::Traits;
use crate::dialects::Scf;
use crate::fold::effects::{
    ANY_EFFECT, is_speculatable, is_sure_to_run, may_branch_on_poison, own_effects,
};
use crate::model::MlirContext;

pub(super) const PASS: PassInfo = PassInfo {
    names: &["loop-invariant-code-motion"],
    summary: "Move operations out of the loops that they do not depend on",
    anchor: None,
    build: |_| {
        Ok(Pass::on_bodies(|body, scope| {
            Hoister { context: scope.context, body, depths: SecondaryMap::new(), nest: Vec::new() }
                .run();
            Ok(())
        }))
    },
};

/// An operation whose regions are being walked. Those are one level deeper than it is.
struct Level {
    op: Op,
    /// The first operations of the blocks to come, and then the next one of this block.
    pending: Vec<Op>,
    /// The least depth that its operations can reach by leaving loops alone.
    floor: usize,
    /// The least depth from which its next operation is sure to be reached.
    sure_floor: usize,
    /// The depths at which the values that are used inside it are defined.
    used_depths: BinaryHeap<usize>,
    /// Whether all that is inside it may move.
    is_movable: bool,
    /// Whether it, or anything inside it, may branch on poison.
    branches: bool,
    /// Whether it, or anything inside it, may never end.
    may_stall: bool,
}

struct Hoister<'a> {
    context: &'a MlirContext,
    body: &'a mut Body,
    depths: SecondaryMap<Block, usize>,
    nest: Vec<Level>,
}

impl Hoister<'_> {
    fn run(&mut self) {
        let is_nest = |&op: &Op| self.body.regions_of(op).len() > 0;
        for outermost in self.body.root_ops().filter(is_nest).collect::<Vec<_>>() {
            self.open(outermost);
            while let Some(level) = self.nest.last_mut() {
                match level.pending.pop() {
                    Some(op) => {
                        level.pending.extend(self.body.next_op(op));
                        self.open(op);
                    }
                    None => self.close(),
                }
            }
        }
    }

    fn open(&mut self, op: Op) {
        let (view, depth) = (self.context.op(self.body, op), self.nest.len());
        let outer_floor = self.nest.last().map_or(0, |outer| outer.floor);
        let floor = if view.has(Traits::LOOP) { outer_floor } else { depth + 1 };
        let outer_sure_floor = self.nest.last().map_or(0, |outer| outer.sure_floor);
        let sure_floor = if is_sure_to_run(view) { outer_sure_floor } else { depth + 1 };
        let branches = may_branch_on_poison(view);
        let may_stall = own_effects(view) == ANY_EFFECT
            || view.kind() == Scf::While
            || !view.successors().is_empty();
        let mut is_movable = own_effects(view).is_empty() && is_speculatable(view);
        let mut pending = Vec::new();
        for region in self.body.regions_of(op).rev() {
            // Blocks that branch may loop for ever.
            is_movable &= self.body.first_block(region) == self.body.last_block(region);
            self.body.region_blocks(region).for_each(|block| self.depths[block] = depth + 1);
            pending.extend(first_ops(self.body, region));
        }
        let blocks =
            view.operands().iter().filter_map(|&operand| self.body.defining_block(operand));
        let used_depths = blocks.map(|block| self.depths[block]).collect();
        self.nest.push(Level {
            op,
            pending,
            floor,
            sure_floor,
            used_depths,
            is_movable,
            branches,
            may_stall,
        });
    }

    /// Moves the innermost open operation as far out as it can go.
    fn close(&mut self) {
        let Some(Level { op, mut used_depths, is_movable, branches, may_stall, .. }) =
            self.nest.pop()
        else {
            return;
        };
        let depth = self.nest.len();
        while used_depths.peek().is_some_and(|&used| used > depth) {
            used_depths.pop();
        }
        let Some(outer) = self.nest.last_mut() else { return };
        outer.is_movable &= is_movable;
        outer.branches |= branches;
        outer.may_stall |= may_stall;
        if may_stall {
            outer.sure_floor = depth;
        }
        let mut target = depth;
        if is_movable && !self.context.op(self.body, op).has(Traits::TERMINATOR) {
            let floor = if branches { outer.sure_floor } else { outer.floor };
            target = floor.max(used_depths.peek().copied().unwrap_or(0));
        }
        if target < depth {
            self.body.place(op, Position::Before(self.nest[target].op));
        }
        if let Some(holder) = target.checked_sub(1) {
            self.nest[holder].used_depths.append(&mut used_depths);
        }
    }
}

/// The first operation of each reachable block, with the entry's last.
fn first_ops(body: &Body, region: Region) -> impl Iterator<Item = Op> {
    reverse_post_order(body, region).into_iter().rev().filter_map(|block| body.first_op(block))
}
