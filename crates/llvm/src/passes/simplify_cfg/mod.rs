//! `simplifycfg`: removes blocks and branches, or trades them for selects and switches.
//!
//! A sweep visits every block in reverse post-order, and then, round after round, the neighbours of
//! what has changed. The pass ends after a sweep that changes nothing, so its result is a fixpoint
//! whatever the rounds have missed. It needs no dominator tree.

mod build;
mod common_destination;
mod comparison_chain;
mod conditional_stores;
pub(super) mod cost;
mod dead_ends;
mod equality;
mod exceptions;
mod folds;
mod forward;
mod hoist;
mod identical_arms;
mod phis;
mod reachability;
mod returns;
mod sink;
mod speculate;
mod switch_cases;
mod switch_forms;
mod switch_tables;
mod thread;
mod undefined;

use cranelift_entity::SecondaryMap;
use foldwright_ir::{Block, Body};
use foldwright_rewrite::Work;

pub(super) use self::common_destination::merge_conditions;
use self::folds::Policy;
use self::reachability::Survey;
use super::Options;
use crate::Scope;
use crate::edit::cfg::CfgEditor;

/// What may stand between `<` and `>`.
pub(super) const OPTIONS: &[&str] = &[
    "bonus-inst-threshold=",
    "keep-loops",
    "no-keep-loops",
    "simplify-cond-branch",
    "no-simplify-cond-branch",
    "speculate-blocks",
    "no-speculate-blocks",
    "switch-range-to-icmp",
    "no-switch-range-to-icmp",
    "forward-switch-cond",
    "no-forward-switch-cond",
    "hoist-common-insts",
    "no-hoist-common-insts",
    "hoist-loads-stores-with-cond-faulting",
    "no-hoist-loads-stores-with-cond-faulting",
    "sink-common-insts",
    "no-sink-common-insts",
    "speculate-unpredictables",
    "no-speculate-unpredictables",
    "switch-to-arithmetic",
    "no-switch-to-arithmetic",
    "switch-to-lookup",
    "no-switch-to-lookup",
];

/// A block with more edges than this is visited only by sweeps, so that rounds stay cheap.
const MOST_EDGES_REVISITED: usize = 32;

pub(super) fn run(scope: Scope<'_>, body: &mut Body, work: &mut Work<'_>, options: &Options) {
    let policy = Policy::new(scope, options);
    let mut cfg = CfgEditor::new(scope, body);
    loop {
        let survey = Survey::prune(&mut cfg, work);
        work.end_step(&scope, cfg.body);
        let edits = cfg.body.edits();
        if work.is_spent() {
            return;
        }
        if returns::merge_exits(&mut cfg) {
            work.fired("merge_exits");
            continue;
        }
        cfg.recount_block_addresses();
        let is_pending = SecondaryMap::new();
        Sweep {
            cfg: &mut cfg,
            work,
            policy: &policy,
            survey: &survey,
            is_pending,
            pending: vec![],
        }
        .run();
        if cfg.body.edits() == edits {
            return;
        }
    }
}

/// Deletes the blocks that the entry does not reach.
pub(super) fn remove_unreachable_blocks(cfg: &mut CfgEditor<'_>, work: &mut Work<'_>) {
    Survey::prune(cfg, work);
}

struct Sweep<'s, 'e, 'names> {
    cfg: &'s mut CfgEditor<'e>,
    work: &'s mut Work<'names>,
    policy: &'s Policy,
    survey: &'s Survey,
    /// Whether a block is to be visited in this round or the next.
    is_pending: SecondaryMap<Block, bool>,
    /// The blocks of the next round.
    pending: Vec<Block>,
}

impl Sweep<'_, '_, '_> {
    fn run(&mut self) {
        self.cfg.touched.clear();
        let mut round = self.survey.order().to_vec();
        round.iter().for_each(|&block| self.is_pending[block] = true);
        while !round.is_empty() && !self.work.is_spent() {
            for block in round {
                self.visit(block);
            }
            round = std::mem::take(&mut self.pending);
            round.sort_unstable_by_key(|&block| {
                (self.survey.position(block), self.cfg.body.block_rank(block))
            });
        }
    }

    fn visit(&mut self, block: Block) {
        while self.is_present(block) && self.work.spend(1 + self.edge_count(block) as u64) {
            let edits = self.cfg.body.edits();
            let Some(name) = folds::simplify(self.cfg, block, self.policy, self.survey) else {
                break;
            };
            self.work.fired(name);
            self.work.end_step(&self.cfg.scope, self.cfg.body);
            self.work.spend(self.cfg.body.edits() - edits);
            while let Some(touched) = self.cfg.touched.pop() {
                self.queue_neighbourhood(touched);
            }
        }
        self.is_pending[block] = false;
    }

    fn queue_neighbourhood(&mut self, block: Block) {
        if self.is_revisited(block) {
            let body = &*self.cfg.body;
            for near in body
                .predecessors(block)
                .chain(body.successors(block).iter().copied())
                .chain([block])
            {
                if !self.is_pending[near] && self.is_revisited(near) {
                    self.is_pending[near] = true;
                    self.pending.push(near);
                }
            }
        }
    }

    fn is_revisited(&self, block: Block) -> bool {
        self.is_present(block) && self.edge_count(block) <= MOST_EDGES_REVISITED
    }

    fn is_present(&self, block: Block) -> bool {
        self.cfg.body.region_of(block).is_some()
    }

    fn edge_count(&self, block: Block) -> usize {
        self.cfg.body.predecessor_count(block) + self.cfg.body.successors(block).len()
    }
}
