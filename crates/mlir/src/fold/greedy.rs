//! Applies folds and patterns to a body until none applies.

use foldwright_ir::{Block, Body, Op, Opcode, Region, reverse_post_order};
use foldwright_rewrite::{Change, Editor, Rewriter, Sweep, Work, rewrite_to_fixpoint};
use rustc_hash::FxHashSet;

use super::constants::ConstantPool;
use super::host::DialectHost;
use super::regions::{RegionEffort, simplify_regions};
use super::rules::Combining;
use super::{Folded, Folder, PatternTable, cycles};
use crate::definition::Traits;
use crate::passes::Scope;

/// What [`rewrite_greedily`] does besides folding, erasing dead code and gathering constants.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub patterns: &'a PatternTable,
    /// The rules that build operations, if any are to apply.
    pub rules: Option<&'a Combining>,
    pub regions: RegionEffort,
    /// With a limit on sweeps, or on the rewrites of one, the result need not be a fixpoint.
    pub most_sweeps: u64,
    pub most_rewrites: u64,
}

impl Settings<'_> {
    /// No pattern, and no limit.
    pub fn folds_only() -> Self {
        static NONE: std::sync::LazyLock<PatternTable> =
            std::sync::LazyLock::new(|| PatternTable::new([]));
        let (regions, most_sweeps, most_rewrites) = (RegionEffort::Normal, u64::MAX, u64::MAX);
        Self { patterns: &NONE, rules: None, regions, most_sweeps, most_rewrites }
    }
}

/// Rewrites to a fixpoint, or warns in the name of `pass` that the work budget ran out. Returns
/// whether it reached the fixpoint.
pub fn rewrite_greedily(
    body: &mut Body,
    scope: &mut Scope<'_>,
    pass: &str,
    settings: &Settings<'_>,
) -> bool {
    let mut work = Work::new(body.size());
    let folder = Folder::without_cycles(scope);
    let host = DialectHost { folder: &folder, kind: None };
    let mut greedy = Greedy {
        folder: &folder,
        settings,
        constants: ConstantPool::default(),
        is_tree: true,
        sweeps: 0,
        rewrites: 0,
    };
    // Each round spends some of the budget.
    while !work.is_spent() {
        rewrite_to_fixpoint(&host, body, &mut greedy, &mut work);
        let may_go_on = !greedy.is_tree && !work.is_spent() && !greedy.is_cut_short();
        if !(may_go_on && simplify_regions(&folder, body, settings.regions, &mut work)) {
            break;
        }
    }
    let has_converged = !greedy.is_cut_short() && !work.is_spent();
    scope.warn_if_spent(pass, &work);
    has_converged
}

struct Greedy<'a> {
    folder: &'a Folder<'a>,
    settings: &'a Settings<'a>,
    constants: ConstantPool,
    /// Whether each region is one block in which definitions come first.
    is_tree: bool,
    sweeps: u64,
    rewrites: u64,
}

/// A place in the walk: the rest of a block, and where its constants go.
struct Cursor {
    next: Option<Op>,
    home: Block,
}

impl Rewriter<'static> for Greedy<'_> {
    fn start_sweep(&mut self, body: &mut Body, sweep: &mut Sweep, _: &mut Work<'static>) {
        (self.sweeps, self.rewrites) = (self.sweeps + 1, 0);
        if self.sweeps > self.settings.most_sweeps {
            return;
        }
        self.constants.clear();
        self.folder.dead_code.clear();
        self.folder.loop_headers.borrow_mut().clear();
        self.is_tree = true;
        if self.list_ops(body, &mut sweep.order) {
            self.is_tree = false;
            self.folder.on_cycles.replace(cycles::ops_on_cycles(body));
        }
    }

    fn visit(&mut self, editor: &mut Editor<'_, 'static>) -> Option<Change> {
        let op = editor.at;
        if self.rewrites >= self.settings.most_rewrites
            || editor.body.opcode(op) == Opcode::Constant
            || self.folder.is_on_cycle(op)
        {
            return None;
        }
        let change = self.fold(editor).or_else(|| self.apply_patterns(editor));
        self.rewrites += u64::from(change.is_some());
        change
    }
}

impl Greedy<'_> {
    fn is_cut_short(&self) -> bool {
        self.sweeps > self.settings.most_sweeps
    }

    /// Lists the operations so that each follows those that dominate it, gathering constants and
    /// erasing unreachable blocks on the way. Returns whether there is a graph region.
    fn list_ops(&mut self, body: &mut Body, order: &mut Vec<Op>) -> bool {
        let context = self.folder.scope.context;
        let mut has_graph = self.folder.scope.owner.kind.info().traits.contains(Traits::GRAPH);
        let mut stack = Vec::new();
        self.enter(body, Region::ROOT, None, &mut stack);
        while let Some(Cursor { next, home }) = stack.last_mut() {
            let (Some(op), home) = (*next, *home) else {
                stack.pop();
                continue;
            };
            *next = body.next_op(op);
            order.push(op);
            if body.opcode(op) == Opcode::Constant {
                self.constants.gather(body, op, home);
            }
            for region in body.regions_of(op).rev() {
                let view = context.op(body, op);
                has_graph |= cycles::may_hold_graph(view);
                // An unknown operation may be isolated from above.
                let home = Some(home).filter(|_| !view.kind().is_unknown());
                self.enter(body, region, home, &mut stack);
            }
        }
        has_graph
    }

    fn enter(
        &mut self,
        body: &mut Body,
        region: Region,
        home: Option<Block>,
        stack: &mut Vec<Cursor>,
    ) {
        let Some(entry) = body.first_block(region) else { return };
        let home = home.unwrap_or(entry);
        if body.next_block(entry).is_none() {
            return stack.push(Cursor { next: body.first_op(entry), home });
        }
        self.is_tree = false;
        let mut seen = FxHashSet::default();
        let order = reverse_post_order(body, region);
        for &block in &order {
            seen.insert(block);
            let headers = body.successors(block).iter().filter(|it| seen.contains(*it));
            self.folder.loop_headers.borrow_mut().extend(headers);
        }
        let lost: Vec<Block> = body.region_blocks(region).filter(|it| !seen.contains(it)).collect();
        lost.into_iter().for_each(|block| body.erase_block(block));
        stack.extend(order.iter().rev().map(|&block| Cursor { next: body.first_op(block), home }));
    }

    fn fold(&self, editor: &mut Editor<'_, 'static>) -> Option<Change> {
        let mut site = self.folder.site(editor.body, editor.work, editor.at);
        match site.fold()? {
            Folded::Updated => Some(Change::Updated),
            Folded::Results(results) => site.replace_by_known(&results),
        }
    }

    fn apply_patterns(&self, editor: &mut Editor<'_, 'static>) -> Option<Change> {
        let (folder, op) = (self.folder, editor.at);
        let view = folder.scope.context.op(editor.body, op);
        let kind = view.kind();
        let table = self.settings.rules.and_then(|rules| rules.of(view));
        let by_rules = table.and_then(|table| {
            let host = DialectHost { folder, kind: Some(kind) };
            let (body, work, surroundings) =
                (&mut *editor.body, &mut *editor.work, editor.surroundings);
            Editor { host: &host, body, surroundings, work, at: op }.apply_rules(table)
        });
        by_rules.or_else(|| {
            self.settings.patterns.of(kind).iter().find_map(|pattern| {
                editor.attempt(pattern.name, |it| {
                    (pattern.run)(&mut folder.site(it.body, it.work, op))
                })
            })
        })
    }
}
