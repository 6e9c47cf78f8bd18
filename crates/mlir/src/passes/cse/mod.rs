//! `--cse`: replaces an operation by an equal one that dominates it, and erases dead code.
//!
//! Operations with no effect are merged, and so are reads of one block with no write between them.

mod equality;
mod order;

use cranelift_entity::SecondaryMap;
use foldwright_ir::{Block, Body, DomTree, Journal, Op, Region};
use foldwright_rewrite::Work;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::{Outcome, Pass, PassInfo, Scope};
use crate::definition::Traits;
use crate::fold::cycles::{has_graph_root, may_hold_graph};
use crate::fold::effects::{ANY_EFFECT, DeadCode, LASTING_EFFECTS, own_effects};
use crate::model::MlirContext;

pub(super) const PASS: PassInfo = PassInfo {
    names: &["cse"],
    summary: "Merge equal operations, and erase dead ones",
    anchor: None,
    build: |_| Ok(Pass::on_bodies(run)),
};

fn run(body: &mut Body, scope: &mut Scope<'_>) -> Outcome {
    let mut work = scope.start_work(body);
    erase_dead_code(scope.context, body);
    // Only on a cycle can a merge make equal two operations that the walk has passed.
    while !work.is_spent() {
        let edits = body.edits();
        let has_graph = Merger::new(scope.context, body, &mut work).run(has_graph_root(scope));
        if !has_graph || body.edits() == edits {
            break;
        }
    }
    scope.finish_work("cse", work, body);
    Ok(())
}

fn erase_dead_code(context: &MlirContext, body: &mut Body) {
    let dead_code = DeadCode::default();
    let is_dead =
        |body: &Body, op| body.is_unused(op) && dead_code.is_removable(context.op(body, op));
    let mut pending: Vec<Op> = body.walk(Region::ROOT).filter(|&op| body.is_unused(op)).collect();
    // The outermost first, so that a dead nest is searched once.
    pending.reverse();
    while let Some(op) = pending.pop() {
        if body.is_placed(op) && is_dead(body, op) {
            body.swap_journal(Some(Journal::default()));
            body.erase(op);
            let released = body.swap_journal(None).unwrap_or_default().released;
            pending.extend(released.into_iter().filter_map(|value| body.defining_op(value)));
        }
    }
}

/// What the walk does next.
enum Step {
    /// Begins a block, in which equal operations of other eras are not merged.
    Open {
        block: Block,
        era: u32,
        is_graph: bool,
    },
    /// Ends a block and all that it dominates.
    Close(Block),
    Visit(Op),
    /// Visits an operation whose regions are done, given the effects seen before them.
    Finish {
        op: Op,
        earlier_effects: Traits,
    },
}

/// An operation that later ones may be merged with, while its block is open.
struct Available {
    hash: u64,
    op: Op,
    era: u32,
}

/// What is known of a block that the walk is in, or that dominates the walk's place.
#[derive(Clone, Copy, Default)]
struct Eras {
    /// Shared by all blocks up to the nearest operation that may be isolated. Zero once closed.
    of_values: u32,
    /// Changes at each write.
    of_memory: u32,
}

struct Merger<'a> {
    context: &'a MlirContext,
    body: &'a mut Body,
    work: &'a mut Work<'static>,
    steps: Vec<Step>,
    available: HashTable<Available>,
    eras: SecondaryMap<Block, Eras>,
    last_era: u32,
    /// The effects so far inside the innermost operation around the walk's place.
    effects: Traits,
    has_graph: bool,
}

impl<'a> Merger<'a> {
    fn new(context: &'a MlirContext, body: &'a mut Body, work: &'a mut Work<'static>) -> Self {
        let (steps, available, eras) = Default::default();
        Self {
            context,
            body,
            work,
            steps,
            available,
            eras,
            last_era: 0,
            effects: Traits::empty(),
            has_graph: false,
        }
    }

    /// Returns whether there is a graph region.
    fn run(mut self, is_graph: bool) -> bool {
        let era = self.new_era();
        self.plan_region(Region::ROOT, era, is_graph);
        while let Some(step) = self.steps.pop() {
            match step {
                Step::Open { block, era, is_graph } => self.open(block, era, is_graph),
                Step::Close(block) => self.eras[block] = Eras::default(),
                Step::Visit(op) => self.visit(op),
                Step::Finish { op, earlier_effects } => {
                    let nested = std::mem::replace(&mut self.effects, earlier_effects);
                    self.merge(op, nested);
                }
            }
        }
        self.has_graph
    }

    fn new_era(&mut self) -> u32 {
        self.last_era += 1;
        self.last_era
    }

    /// Plans a walk over the dominator tree.
    fn plan_region(&mut self, region: Region, era: u32, is_graph: bool) {
        let Some(entry) = self.body.first_block(region) else { return };
        if self.body.next_block(entry).is_none() {
            return self
                .steps
                .extend([Step::Close(entry), Step::Open { block: entry, era, is_graph }]);
        }
        let (tree, start) = (DomTree::new(self.body, region), self.steps.len());
        let mut open: Vec<Block> = Vec::new();
        for &block in tree.tree_order() {
            while let Some(done) = open.pop_if(|upper| !tree.dominates(*upper, block)) {
                self.steps.push(Step::Close(done));
            }
            open.push(block);
            self.steps.push(Step::Open { block, era, is_graph: false });
        }
        self.steps.extend(open.into_iter().rev().map(Step::Close));
        self.steps[start..].reverse();
        // Blocks that the walk does not reach may hold anything.
        if tree.tree_order().len() != self.body.region_blocks(region).count() {
            self.effects = ANY_EFFECT;
        }
    }

    fn open(&mut self, block: Block, era: u32, is_graph: bool) {
        self.eras[block] = Eras { of_values: era, of_memory: self.new_era() };
        let start = self.steps.len();
        if is_graph {
            self.has_graph = true;
            self.steps
                .extend(order::definitions_first(self.body, block).into_iter().map(Step::Visit));
        } else {
            self.steps.extend(self.body.block_ops(block).map(Step::Visit));
        }
        self.steps[start..].reverse();
    }

    fn visit(&mut self, op: Op) {
        if self.body.regions_of(op).len() == 0 {
            return self.merge(op, Traits::empty());
        }
        let view = self.context.op(self.body, op);
        let (is_graph, may_be_isolated) = (may_hold_graph(view), view.kind().is_unknown());
        let earlier_effects = std::mem::replace(&mut self.effects, Traits::empty());
        self.steps.push(Step::Finish { op, earlier_effects });
        let era = if may_be_isolated {
            self.new_era()
        } else {
            self.eras[self.body.block_of(op)].of_values
        };
        for region in self.body.regions_of(op).rev() {
            self.plan_region(region, era, is_graph);
        }
    }

    fn merge(&mut self, op: Op, nested_effects: Traits) {
        let (view, block) = (self.context.op(self.body, op), self.body.block_of(op));
        let effects = own_effects(view) | nested_effects;
        self.effects |= effects;
        if effects.intersects(LASTING_EFFECTS) {
            self.eras[block].of_memory = self.new_era();
            return;
        }
        let has_result = self.body.first_result(op).is_some();
        if !has_result
            || effects.contains(Traits::ALLOCATES)
            || view.has(Traits::TERMINATOR)
            || !self.work.spend(1)
        {
            return;
        }
        let era = if effects.is_empty() {
            self.eras[block].of_values
        } else {
            self.eras[block].of_memory
        };
        let hash = equality::hash(view, era);
        let own = Available { hash, op, era };
        match self.available.entry(hash, |it| (it.hash, it.era) == (hash, era), |it| it.hash) {
            Entry::Vacant(entry) => _ = entry.insert(own),
            Entry::Occupied(mut entry) => {
                let earlier = entry.get().op;
                let is_open =
                    self.body.placed_block(earlier).is_some_and(|it| self.eras[it].of_values != 0);
                if is_open && equality::are_equal(view, earlier, self.work) {
                    self.replace(op, earlier);
                } else {
                    *entry.get_mut() = own;
                }
            }
        }
    }

    fn replace(&mut self, op: Op, earlier: Op) {
        for (old, new) in self.body.results(op).zip(self.body.results(earlier)) {
            self.body.replace_all_uses(old, new);
        }
        if self.body.location(earlier).is_none() {
            self.body.set_location(earlier, self.body.location(op));
        }
        self.body.erase(op);
    }
}
