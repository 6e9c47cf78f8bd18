//! `indvars`: simplifies what a loop's counters feed, and uses its trip count.
//!
//! Needs a preheader and one latch. Keeps every edge, and keeps values closed in their loops.
//!
//! The pass is a list of stages. Each plans its edits for all the loops of a round from one
//! [`Evolution`], and then makes them. Every edit refines a value on each defined run of the
//! function that was analysed, so the edits of one plan do not depend on each other.

mod arithmetic;
mod comparisons;
mod congruence;
mod exit_tests;
mod exit_values;
mod exits;
mod expand;
mod floats;
mod plan;
mod tidy;
mod trust;
mod users;
mod widen;

use foldwright_ir::{Block, Body, DomTree, Op, Value};

use self::plan::Plan;
use super::{Options, Round};
use crate::Scope;
use crate::analysis::evolution::Evolution;
use crate::analysis::{Loop, LoopForest};
use crate::edit::cfg::Branch;

/// A loop with more exiting blocks than this keeps its exits as they are.
const MOST_EXITS: usize = 64;
/// A loop with more levels of loops inside it than this is left as it is.
const HIGHEST: usize = 64;
/// How many loops share an analysis, which keeps its memory bounded.
const LOOPS_PER_PLAN: usize = 512;

/// Plans one kind of edit for one loop.
type Stage = fn(&mut Planner<'_, '_>, Site);

/// Exit tests are rewritten before widening, so that their limits are computed at the narrow width.
const BEFORE_WIDENING: &[Stage] = &[
    floats::count_in_integers,
    users::simplify,
    exit_values::rewrite,
    congruence::merge_counters,
    exits::fold,
    exits::skip_trips,
    exit_tests::rewrite,
];
const AFTER_WIDENING: &[Stage] =
    &[users::simplify, congruence::merge_counters, exit_tests::rewrite];

pub(super) fn run(round: &mut Round<'_, '_>, _: &Options) {
    if round.height > HIGHEST {
        return;
    }
    let site_of = |&own: &Loop| Site::of(round.body, round.forest, own);
    let sites: Vec<Site> = round.loops.iter().filter_map(site_of).collect();
    sites.chunks(LOOPS_PER_PLAN).for_each(|sites| simplify_loops(round, sites));
}

fn simplify_loops(round: &mut Round<'_, '_>, sites: &[Site]) {
    run_stages(round, sites, BEFORE_WIDENING);
    sites.iter().for_each(|&site| tidy::fold_single_trip(round, site));
    let widened = run_stages(round, sites, &[widen::widen_counters]);
    widened.iter().for_each(|&site| tidy::erase_dead_counters(round, site));
    run_stages(round, &widened, AFTER_WIDENING);
    for &site in sites {
        tidy::sink_unused_invariants(round, site);
        tidy::use_first_values(round, site);
        tidy::erase_dead_counters(round, site);
    }
}

/// Returns the loops that each stage has edited. An analysis serves until a stage plans an edit.
fn run_stages(round: &mut Round<'_, '_>, sites: &[Site], stages: &[Stage]) -> Vec<Site> {
    let (mut stages, mut edited) = (stages.iter(), Vec::new());
    while stages.len() > 0 && !sites.is_empty() && !round.work.is_spent() {
        let mut planner = Planner::new(round);
        while let Some(stage) = stages.next().filter(|_| !planner.evolution.is_spent()) {
            for &site in sites {
                let planned = planner.plan.edit_count();
                stage(&mut planner, site);
                edited.extend((planner.plan.edit_count() > planned).then_some(site));
            }
            if planner.plan.edit_count() > 0 {
                break;
            }
        }
        planner.plan.apply(round);
    }
    edited
}

/// A loop that has one edge in and one edge back.
#[derive(Clone, Copy)]
struct Site {
    own: Loop,
    preheader: Block,
    header: Block,
    latch: Block,
}

impl Site {
    fn of(body: &Body, forest: &LoopForest, own: Loop) -> Option<Self> {
        let (preheader, latch) = (forest.preheader(body, own)?, forest.latch(body, own)?);
        Some(Self { own, preheader, header: forest.header(own), latch })
    }

    /// What one of the header's phis is on the first trip.
    fn start(self, body: &Body, phi: Op) -> Value {
        body.incoming_value(phi, self.preheader).expect("the preheader leads to the header")
    }

    /// What one of the header's phis will be on the next trip.
    fn next(self, body: &Body, phi: Op) -> Value {
        body.incoming_value(phi, self.latch).expect("the latch leads to the header")
    }

    /// The operation before which code runs once for each run of the loop.
    fn entrance(self, body: &Body) -> Op {
        body.terminator(self.preheader)
    }

    /// The blocks with an edge out of the loop, each after those that dominate it. A loop with
    /// very many is taken to have none.
    fn exiting_blocks(self, forest: &LoopForest, dominators: &DomTree) -> Vec<Block> {
        let mut blocks: Vec<Block> = forest.exiting_blocks(self.own).take(MOST_EXITS + 1).collect();
        if blocks.len() > MOST_EXITS {
            blocks.clear();
        }
        blocks.sort_by_key(|&block| dominators.depth(block));
        blocks
    }

    /// The exit at the end of `block`, if it is a branch that runs once on each full trip.
    fn exit(self, around: Surroundings<'_>, block: Block) -> Option<Exit> {
        let Surroundings { body, dominators, forest } = around;
        let branch = Branch::ending(body, block)?;
        let staying = forest.contains(self.own, branch.targets[0]);
        (forest.innermost(block) == Some(self.own) && dominators.dominates(block, self.latch))
            .then_some(Exit { block, branch, staying })
    }

    /// The [exits](Self::exit), in the order that a trip meets them.
    fn exits(self, around: Surroundings<'_>) -> Vec<Exit> {
        let blocks = self.exiting_blocks(around.forest, around.dominators);
        blocks.into_iter().filter_map(|block| self.exit(around, block)).collect()
    }
}

/// A branch out of a loop.
#[derive(Clone, Copy)]
struct Exit {
    block: Block,
    branch: Branch,
    /// The truth of the condition that keeps control in the loop.
    staying: bool,
}

/// A function and the shape of its control flow.
#[derive(Clone, Copy)]
struct Surroundings<'a> {
    body: &'a Body,
    dominators: &'a DomTree,
    forest: &'a LoopForest,
}

impl<'a> Surroundings<'a> {
    fn of(round: &'a Round<'_, '_>) -> Self {
        Self { body: round.body, dominators: round.dominators, forest: round.forest }
    }

    /// Whether `block` is in every loop that defines the value, and so needs no phi to use it.
    fn is_open_to(self, value: Value, block: Block) -> bool {
        let home = self.body.defining_block(value).and_then(|it| self.forest.innermost(it));
        home.is_none_or(|home| self.forest.contains(home, block))
    }

    /// The first operation of a block before which code can be put.
    fn first_place(self, block: Block) -> Option<Op> {
        let first = self.body.first_non_phi(block)?;
        if self.body.opcode(first).is_pad() { self.body.next_op(first) } else { Some(first) }
    }
}

/// Reads a function and plans edits of it.
struct Planner<'a, 'names> {
    scope: Scope<'a>,
    body: &'a Body,
    dominators: &'a DomTree,
    forest: &'a LoopForest,
    evolution: Evolution<'a, 'names>,
    plan: Plan,
}

impl<'a, 'names> Planner<'a, 'names> {
    fn new(round: &'a mut Round<'_, 'names>) -> Self {
        let Round { scope, dominators, forest, executed_trips, .. } = *round;
        let body = &*round.body;
        let evolution = Evolution::new(scope, body, dominators, forest, round.work, executed_trips);
        Self { scope, body, dominators, forest, evolution, plan: Plan::default() }
    }

    fn around(&self) -> Surroundings<'a> {
        Surroundings { body: self.body, dominators: self.dominators, forest: self.forest }
    }

    /// The users of a value, in program order.
    fn users(&mut self, value: Value) -> Vec<Op> {
        if !self.evolution.spend(self.body.use_count(value) as u64) {
            return Vec::new();
        }
        let mut users: Vec<Op> = self.body.users(value).collect();
        users.sort_by_key(|&user| self.body.program_order(user));
        users.dedup();
        users
    }

    fn is_inside(&self, site: Site, value: Value) -> bool {
        self.forest.defines(self.body, site.own, value)
    }

    fn is_legal(&self, width: u32) -> bool {
        self.scope.module.data_layout.is_legal_integer(width)
    }
}
