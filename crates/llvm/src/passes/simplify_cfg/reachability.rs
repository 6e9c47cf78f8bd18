//! Finds what the entry reaches, in what order, and deletes the rest.

use cranelift_entity::SecondaryMap;
use foldwright_ir::{Block, Body, Opcode};
use foldwright_rewrite::Work;
use rustc_hash::FxHashSet;

use super::{exceptions, undefined};
use crate::edit::cfg::CfgEditor;

/// The position of a block that is newer than the survey.
const UNSURVEYED: u32 = u32::MAX;

#[derive(Clone, Copy, Default, PartialEq)]
enum Progress {
    #[default]
    Unseen,
    OnPath,
    Done,
}

/// The shape of the graph as a sweep starts.
pub(super) struct Survey {
    order: Vec<Block>,
    positions: SecondaryMap<Block, u32>,
    is_loop_header: SecondaryMap<Block, bool>,
}

impl Survey {
    /// Searches from the entry, cutting each block short where control cannot go on, and deletes
    /// the blocks that are not found.
    pub fn prune(cfg: &mut CfgEditor<'_>, work: &mut Work<'_>) -> Self {
        let mut progress = SecondaryMap::with_capacity(cfg.body.block_capacity());
        let (mut order, mut is_loop_header) = (Vec::new(), SecondaryMap::new());
        // Each block on the path, and how many of its successors are left. The last successor is
        // searched first, so that the first comes first in the order.
        let mut path: Vec<(Block, usize)> = Vec::new();
        let mut found = Some(cfg.body.entry());
        while let Some(block) = found.take() {
            cut_short(cfg, block, work);
            progress[block] = Progress::OnPath;
            path.push((block, cfg.body.successors(block).len()));
            while let (None, Some((block, left))) = (found, path.last_mut()) {
                if *left == 0 {
                    progress[*block] = Progress::Done;
                    order.push(*block);
                    path.pop();
                    continue;
                }
                *left -= 1;
                let next = successor_in_layout(cfg.body, *block, *left);
                match progress[next] {
                    Progress::Unseen => found = Some(next),
                    Progress::OnPath => is_loop_header[next] = true,
                    Progress::Done => {}
                }
            }
        }
        let dead: Vec<Block> =
            cfg.body.blocks().filter(|&it| progress[it] == Progress::Unseen).collect();
        if !dead.is_empty() {
            cfg.delete_blocks(&dead);
            work.fired("unreachable_block");
        }
        order.reverse();
        let mut positions = SecondaryMap::with_default(UNSURVEYED);
        positions.resize(cfg.body.block_capacity());
        order.iter().zip(0..).for_each(|(&block, position)| positions[block] = position);
        Self { order, positions, is_loop_header }
    }

    /// The reachable blocks in a reverse post-order.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// The place of a block in [`Self::order`]; newer blocks come last.
    pub fn position(&self, block: Block) -> u32 {
        self.positions[block]
    }

    pub fn is_loop_header(&self, block: Block) -> bool {
        self.is_loop_header[block]
    }

    /// Deletes a block, and the loop that it heads, if no earlier block leads there any more.
    pub fn delete_if_cut_off(&self, cfg: &mut CfgEditor<'_>, block: Block) -> Option<()> {
        let position = self.position(block);
        let has_earlier_source =
            |it| cfg.body.predecessors(it).any(|source| self.position(source) < position);
        if position == 0 || has_earlier_source(block) {
            return None;
        }
        let (mut dead, mut seen) = (vec![block], FxHashSet::from_iter([block]));
        let mut searched = 0;
        while let Some(&next) = dead.get(searched) {
            if has_earlier_source(next) {
                return None;
            }
            dead.extend(cfg.body.predecessors(next).filter(|&source| seen.insert(source)));
            searched += 1;
        }
        dead.sort_unstable_by_key(|&it| cfg.body.block_rank(it));
        cfg.delete_blocks(&dead);
        Some(())
    }
}

/// A successor, counting a switch's default last if it is laid out after the first case.
fn successor_in_layout(body: &Body, block: Block, index: usize) -> Block {
    let successors = body.successors(block);
    let is_default_last = body.opcode(body.terminator(block)) == Opcode::Switch
        && successors
            .get(1)
            .is_some_and(|&case| body.block_rank(case) < body.block_rank(successors[0]));
    let skipped = usize::from(is_default_last);
    successors[if index + skipped == successors.len() { 0 } else { index + skipped }]
}

fn cut_short(cfg: &mut CfgEditor<'_>, block: Block, work: &mut Work<'_>) {
    if let Some(name) = exceptions::simplify_unwinding(cfg, block) {
        work.fired(name);
    }
    let (mut doomed, mut scanned) = (None, 0);
    for op in cfg.body.block_ops(block) {
        scanned += 1;
        doomed = undefined::first_never_run(cfg.scope, cfg.body, op);
        if doomed.is_some() {
            break;
        }
    }
    work.spend(scanned);
    if let Some(first) = doomed {
        cfg.make_unreachable(first);
        work.fired("control_stops");
    } else if cfg.fold_constant_terminator(block).is_some() {
        work.fired("constant_terminator");
    }
}
