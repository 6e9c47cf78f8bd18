//! The loop passes, and the driver that runs a list of them from the innermost loops outward.
//!
//! Loops are taken in rounds: first all that have no inner loop, then those around them, and so on.
//! The loops of a round share no block, so one analysis of the function serves a pass for them all.

mod closed_form;
mod deletion;
mod first_trip;
mod hoist;
mod indvars;
mod merge_exits;
mod rotation;
mod simple_form;

use cranelift_entity::EntityRef;
use foldwright_ir::{Block, Body, DomTree, Region};
use foldwright_rewrite::Work;

use super::Options;
use crate::Scope;
use crate::analysis::{Loop, LoopForest};

/// What analysing a function costs for each of its blocks, in steps of the work budget.
const STEPS_PER_BLOCK: u64 = 24;

/// A pass that edits loops and the blocks that border on them.
pub(super) struct LoopPass {
    pub name: &'static str,
    run: fn(&mut Round<'_, '_>, &Options),
    pub options: &'static [&'static str],
}

/// Every loop pass, by the name that `opt` gives it.
pub(super) static LOOP_PASSES: &[LoopPass] = &[
    // In alphabetical order.
    LoopPass { name: "indvars", run: indvars::run, options: &[] },
    LoopPass { name: "loop-deletion", run: deletion::run, options: &[] },
    LoopPass { name: "loop-rotate", run: rotation::run, options: rotation::OPTIONS },
    LoopPass { name: "no-op-loop", run: |_, _| {}, options: &[] },
];

/// One pass's turn at some loops that share no block.
///
/// The function is in [simple form](simple_form) and in [closed form](closed_form), as far as those
/// can be had. A pass plans for all the loops and then edits, and says what its edits have broken.
pub(super) struct Round<'a, 'names> {
    pub scope: Scope<'a>,
    pub body: &'a mut Body,
    pub dominators: &'a DomTree,
    pub forest: &'a LoopForest,
    /// In the order that control meets them. Their inner loops have been through all the passes.
    pub loops: &'a [Loop],
    /// How many levels of loops each had inside it at the start.
    pub height: usize,
    pub work: &'a mut Work<'names>,
    /// For how many trips a loop may be run to count it.
    pub executed_trips: u32,
    pub changes: Changes,
}

/// What a pass has done that the driver must make good. Each costs a walk of the function.
#[derive(Default)]
pub(super) struct Changes {
    /// An edge or a block was added, moved or removed.
    pub edges: bool,
    /// A value may now be used outside its loop other than by a phi of an exit.
    pub open_uses: bool,
    /// The new header of each loop of the round that has one.
    pub headers: Vec<(Loop, Block)>,
}

/// The analyses that stay true while no edge changes.
struct Structure {
    dominators: DomTree,
    forest: LoopForest,
}

impl Structure {
    fn of(body: &Body, work: &mut Work<'_>) -> Self {
        let dominators = DomTree::new(body, Region::ROOT);
        work.spend(STEPS_PER_BLOCK * dominators.tree_order().len() as u64);
        Self { forest: LoopForest::new(body, &dominators), dominators }
    }
}

/// Whether some edge goes to a block that is not later in the text, as one of every cycle does.
fn may_have_loops(body: &Body) -> bool {
    body.blocks().any(|block| {
        body.successors(block).iter().any(|&it| body.block_rank(it) <= body.block_rank(block))
    })
}

/// The pass `loop-simplify`.
pub(super) fn simplify(scope: Scope<'_>, body: &mut Body, work: &mut Work<'_>, _: &Options) {
    if may_have_loops(body) {
        simple_form::establish(scope, body, work);
    }
}

/// The pass `lcssa`.
pub(super) fn close(scope: Scope<'_>, body: &mut Body, work: &mut Work<'_>, _: &Options) {
    if may_have_loops(body) {
        let structure = Structure::of(body, work);
        closed_form::establish(scope, body, &structure, work);
    }
}

/// Runs the passes of one `loop(...)`.
pub(super) fn run(
    scope: Scope<'_>,
    body: &mut Body,
    work: &mut Work<'_>,
    passes: &[(&LoopPass, Options)],
    executed_trips: u32,
) {
    if !may_have_loops(body) {
        return;
    }
    let mut structure = simple_form::establish(scope, body, work);
    closed_form::establish(scope, body, &structure, work);
    for (height, mut headers) in headers_by_height(&structure.forest).into_iter().enumerate() {
        for (pass, options) in passes {
            if work.is_spent() {
                return;
            }
            let Structure { dominators, forest } = &structure;
            let loops: &[Loop] =
                &Vec::from_iter(headers.iter().filter_map(|&it| forest.headed_by(it)));
            let changes = Changes::default();
            let mut round = Round {
                scope,
                body,
                dominators,
                forest,
                loops,
                height,
                work,
                executed_trips,
                changes,
            };
            (pass.run)(&mut round, options);
            let changes = round.changes;
            headers = follow_headers(forest, loops, &changes.headers);
            if changes.edges {
                structure = Structure::of(body, work);
            }
            if changes.open_uses {
                closed_form::establish(scope, body, &structure, work);
            }
        }
    }
}

/// The headers of the loops of each round. A header outlasts a forest, and so names its loop.
fn headers_by_height(forest: &LoopForest) -> Vec<Vec<Block>> {
    let mut heights = vec![0; forest.loops().len()];
    for inner in forest.loops().rev() {
        if let Some(outer) = forest.parent(inner) {
            heights[outer.index()] = heights[outer.index()].max(heights[inner.index()] + 1);
        }
    }
    let mut rounds = vec![Vec::new(); heights.iter().max().map_or(0, |highest| highest + 1)];
    for (own, height) in forest.loops().zip(heights) {
        rounds[height].push(forest.header(own));
    }
    rounds
}

/// The header that each loop has now, given those that have moved, in the same order.
fn follow_headers(forest: &LoopForest, loops: &[Loop], moved: &[(Loop, Block)]) -> Vec<Block> {
    let mut moved = moved.iter().peekable();
    let header =
        |&own: &Loop| moved.next_if(|it| it.0 == own).map_or(forest.header(own), |it| it.1);
    loops.iter().map(header).collect()
}
