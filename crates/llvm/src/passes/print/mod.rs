//! The `print<...>` passes, which report an analysis of each function in `opt`'s format.

mod evolution;

use std::fmt::Write;

use cranelift_entity::EntityRef;
use foldwright_ir::{Block, Body, Diagnostic, DomTree, GlobalId, Region};
use foldwright_rewrite::Work;
use rayon::iter::{IntoParallelRefIterator, ParallelIterator};
use rustc_hash::FxHashSet;

use super::{Report, Settings};
use crate::Scope;
use crate::analysis::{Loop, LoopForest};
use crate::module::Module;
use crate::text::{Excerpts, Numbering};

/// Lines are indented for no more levels than this, and deeper loops list only their own blocks,
/// so that the text stays in proportion to the function.
const DEEPEST_SHOWN: u32 = 64;

/// Writes one analysis of a function.
pub(super) type Printout = fn(&mut Page<'_>, &mut Work<'_>);

/// Every printout, by the name between `<` and `>`.
pub(super) static PRINTOUTS: &[(&str, Printout)] =
    &[("domtree", dominator_tree), ("loops", loops), ("scalar-evolution", evolution::print)];

/// One function, and the text about it so far.
pub(super) struct Page<'a> {
    scope: Scope<'a>,
    body: &'a Body,
    dominators: &'a DomTree,
    forest: &'a LoopForest,
    settings: Settings<'a>,
    excerpts: Excerpts<'a>,
    text: String,
    trip_counts: Vec<TripCount>,
}

/// How often the header of one loop runs each time that the loop is entered.
#[derive(Clone, Debug)]
pub struct TripCount {
    pub function: String,
    pub header: String,
    pub exact: Option<u64>,
    pub at_most: Option<u64>,
    /// How often the back edge is taken, in terms of the function's values.
    pub repeats: Option<String>,
}

/// The count of each loop of each function, outer loops first.
pub fn trip_counts(module: &Module) -> Vec<TripCount> {
    run(module, &[evolution::list_counts], Settings::default()).trip_counts
}

pub(super) fn run(module: &Module, printouts: &[Printout], settings: Settings<'_>) -> Report {
    let numbering = Numbering::of(module);
    let print = |&id: &GlobalId| {
        let body = module.body(id)?;
        let dominators = &DomTree::new(body, Region::ROOT);
        let mut page = Page {
            scope: Scope::new(module, id),
            body,
            dominators,
            forest: &LoopForest::new(body, dominators),
            settings,
            excerpts: Excerpts::new(module, &numbering, id, body),
            text: String::new(),
            trip_counts: Vec::new(),
        };
        let mut warnings = Vec::new();
        for printout in printouts {
            let mut work = Work::new(body.size());
            printout(&mut page, &mut work);
            warnings
                .extend(work.warning("print", &page.excerpts.function()).map(Diagnostic::warning));
        }
        Some(Report {
            printed: page.text,
            trip_counts: page.trip_counts,
            warnings,
            ..Report::default()
        })
    };
    let reports: Vec<Report> = module.globals.order.par_iter().filter_map(print).collect();
    let mut whole = Report::default();
    reports.into_iter().for_each(|report| whole.append(report));
    whole
}

impl Page<'_> {
    fn plain_name(&self) -> String {
        String::from_utf8_lossy(&self.scope.function.name).into_owned()
    }

    /// The outermost loops, in the order that `opt` lists them.
    fn outermost_loops(&self) -> Vec<Loop> {
        let mut loops: Vec<Loop> = self.forest.children(None).collect();
        loops.reverse();
        loops
    }
}

fn indentation(levels: u32) -> String {
    "  ".repeat(levels.min(DEEPEST_SHOWN) as usize)
}

fn dominator_tree(page: &mut Page<'_>, _: &mut Work<'_>) {
    let _ = writeln!(page.text, "DominatorTree for function: {}", page.plain_name());
    page.text += "=============================--------------------------------\n";
    page.text += "Inorder Dominator Tree: DFSNumbers invalid: 0 slow queries.\n";
    for &block in page.dominators.tree_order() {
        let (depth, name) = (page.dominators.depth(block).unwrap_or(0), page.excerpts.block(block));
        let (level, unnumbered) = (depth + 1, u32::MAX);
        page.text += &indentation(level);
        let _ = writeln!(page.text, "[{level}] {name} {{{unnumbered},{unnumbered}}} [{depth}]");
    }
    let _ = writeln!(page.text, "Roots: {} ", page.excerpts.block(page.body.entry()));
}

fn loops(page: &mut Page<'_>, _: &mut Work<'_>) {
    let _ = writeln!(page.text, "Loop info for function '{}':", page.plain_name());
    let mut ranks = vec![0; page.body.block_capacity()];
    for (rank, &block) in page.dominators.reverse_post_order().iter().enumerate() {
        ranks[block.index()] = rank;
    }
    let forest = page.forest;
    for shown in page.outermost_loops().into_iter().flat_map(|outer| forest.nest(outer)) {
        let depth = forest.depth(shown);
        let blocks =
            if depth > DEEPEST_SHOWN { forest.own_blocks(shown) } else { forest.blocks(shown) };
        let mut blocks = blocks.to_vec();
        blocks.sort_by_key(|&block| ranks[block.index()]);
        let latches: FxHashSet<Block> = forest.latches(page.body, shown).collect();
        let describe = |&block: &Block| {
            let leaves = page.body.successors(block).iter().any(|&it| !forest.contains(shown, it));
            let roles = [
                (block == forest.header(shown), "<header>"),
                (latches.contains(&block), "<latch>"),
                (leaves, "<exiting>"),
            ];
            let held = roles.into_iter().filter(|role| role.0);
            held.fold(page.excerpts.block(block), |text, role| text + role.1)
        };
        let listed = Vec::from_iter(blocks.iter().map(describe)).join(",");
        page.text += &indentation(2 * (depth - 1));
        let _ = writeln!(page.text, "Loop at depth {depth} containing: {listed}");
    }
}
