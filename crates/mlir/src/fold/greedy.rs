//! Applies folds and patterns to a body until none applies.

use cranelift_entity::{EntityRef, SecondaryMap};
use foldwright_ir::{Block, Body, Op, Opcode, Region, reverse_post_order};
use foldwright_rewrite::{Change, Editor, Rewriter, Sweep, Work, rewrite_to_fixpoint};
use rustc_hash::FxHashSet;

use super::constants::ConstantPool;
use super::host::DialectHost;
use super::regions::{RegionEffort, simplify_regions};
use super::rules::{Combining, set_of};
use super::{Folded, Folder, Pattern, PatternTable, cycles};
use crate::definition::Traits;
use crate::dialects::{OpKind, Scf, scf};
use crate::passes::Scope;

/// Visiting an operation with this many operands, successors and regions costs another step.
const PARTS_PER_STEP: usize = 16;

/// What [`rewrite_greedily`] does besides folding, erasing dead code and gathering constants.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub patterns: &'a PatternTable,
    /// The rules that build operations. With them, conditions are also propagated.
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
    let mut work = scope.start_work(body);
    let folder = Folder::without_cycles(scope);
    let host = DialectHost { folder: &folder, kind: None };
    let mut greedy = Greedy {
        folder: &folder,
        settings,
        constants: ConstantPool::default(),
        is_tree: true,
        has_shared_condition: false,
        visited_at: SecondaryMap::new(),
        listed_at: None,
        first_new_op: 0,
        sweeps: 0,
        rewrites: 0,
    };
    // Each round spends some of the budget.
    while !work.is_spent() {
        rewrite_to_fixpoint(&host, body, &mut greedy, &mut work);
        if work.is_spent() || greedy.is_cut_short() || !greedy.simplify_whole(body, &mut work) {
            break;
        }
    }
    let has_converged = !greedy.is_cut_short() && !work.is_spent();
    scope.finish_work(pass, work, body);
    has_converged
}

struct Greedy<'a> {
    folder: &'a Folder<'a>,
    settings: &'a Settings<'a>,
    constants: ConstantPool,
    /// Whether each region is one block in which definitions come first.
    is_tree: bool,
    /// Whether the condition of some `scf.if` has another use.
    has_shared_condition: bool,
    /// For each operation with regions, the count of edits when it was last visited.
    visited_at: SecondaryMap<Op, u64>,
    /// The count of edits when the last sweep had listed its operations.
    listed_at: Option<u64>,
    /// The operations from this one on were made during the sweep.
    first_new_op: usize,
    sweeps: u64,
    rewrites: u64,
}

impl Rewriter<'static> for Greedy<'_> {
    fn start_sweep(&mut self, body: &mut Body, sweep: &mut Sweep, _: &mut Work<'static>) {
        // The last sweep changed nothing after its listing, and a second listing would not either.
        if self.listed_at == Some(body.edits()) {
            return;
        }
        (self.sweeps, self.rewrites) = (self.sweeps + 1, 0);
        if self.sweeps > self.settings.most_sweeps {
            return;
        }
        self.first_new_op = body.op_capacity();
        self.constants.clear();
        self.folder.dead_code.clear();
        self.folder.loop_headers.borrow_mut().clear();
        (self.is_tree, self.has_shared_condition) = (true, false);
        if self.list_ops(body, &mut sweep.order) {
            self.is_tree = false;
            self.folder.on_cycles.replace(cycles::ops_on_cycles(body));
        }
        self.listed_at = Some(body.edits());
    }

    fn visit(&mut self, editor: &mut Editor<'_, 'static>) -> Option<Change> {
        let op = editor.at;
        if op.index() >= self.first_new_op && editor.body.opcode(op) == Opcode::Constant {
            self.constants.merge_duplicate(editor.body, op);
            return None;
        }
        self.rewrite(editor).or_else(|| self.revisit_parent(editor))
    }
}

impl Greedy<'_> {
    fn rewrite(&mut self, editor: &mut Editor<'_, 'static>) -> Option<Change> {
        let (op, kind) = (editor.at, OpKind::of(editor.body, editor.at));
        let (has_folds, patterns) = (Folder::has_folds(kind), self.settings.patterns.of(kind));
        let is_commutative = OpKind::info_of(editor.body, op).traits.contains(Traits::COMMUTATIVE);
        if self.rewrites >= self.settings.most_rewrites
            || editor.body.opcode(op) == Opcode::Constant
            || self.folder.is_on_cycle(op)
        {
            return None;
        }
        let regions = editor.body.regions_of(op).len();
        let parts = regions + editor.body.operands(op).len() + editor.body.op_blocks(op).len();
        editor.work.spend((parts / PARTS_PER_STEP) as u64);
        if regions > 0 {
            self.visited_at[op] = editor.body.edits();
        }
        let change = (has_folds || is_commutative).then(|| self.fold(editor)).flatten();
        let change = change
            .or_else(|| set_of(kind).and_then(|_| self.apply_rules(editor)))
            .or_else(|| self.apply_patterns(editor, patterns));
        self.rewrites += u64::from(change.is_some());
        change
    }

    /// At the last operation inside another, tries that other again if there has been an edit since
    /// it was visited. A nest that simplifies from the inside out then needs only one sweep.
    fn revisit_parent(&mut self, editor: &mut Editor<'_, 'static>) -> Option<Change> {
        let body = &*editor.body;
        let parent = body.next_op(editor.at).is_none().then(|| body.parent_op(editor.at))??;
        let last_block = body.regions_of(parent).rev().find_map(|region| body.last_block(region));
        if last_block != body.placed_block(editor.at) || self.visited_at[parent] == body.edits() {
            return None;
        }
        editor.at = parent;
        let mut change = self.rewrite(editor)?;
        // An edit of the parent may call for another, which no later visit would make.
        while change == Change::Updated
            && editor.body.is_placed(parent)
            && !editor.work.is_spent()
            && let Some(next) = self.rewrite(editor)
        {
            change = next;
        }
        if let Change::Replace(value) = change {
            editor.body.replace_all_uses(editor.body.result(parent), value);
        }
        Some(Change::Updated)
    }

    /// Applies the simplifications that are no patterns. Returns whether any did.
    fn simplify_whole(&self, body: &mut Body, work: &mut Work<'static>) -> bool {
        let edits = body.edits();
        if self.has_shared_condition && self.settings.rules.is_some() {
            scf::folds::propagate_conditions(self.folder.scope.context, body);
        }
        if !self.is_tree {
            simplify_regions(self.folder, body, self.settings.regions);
        }
        if body.edits() != edits {
            work.fired("simplify_regions");
        }
        body.edits() != edits
    }

    fn is_cut_short(&self) -> bool {
        self.sweeps > self.settings.most_sweeps
    }

    /// Lists the operations so that each follows those that dominate it, gathering constants and
    /// erasing unreachable blocks on the way. Returns whether there is a graph region.
    fn list_ops(&mut self, body: &mut Body, order: &mut Vec<Op>) -> bool {
        let mut has_graph = cycles::has_graph_root(self.folder.scope);
        let mut pending = Vec::new();
        self.enter(body, Region::ROOT, &mut pending);
        while let Some(op) = pending.pop() {
            pending.extend(body.next_op(op));
            order.push(op);
            if body.opcode(op) == Opcode::Constant {
                self.constants.gather(body, op);
            }
            for region in body.regions_of(op).rev() {
                let view = self.folder.scope.context.op(body, op);
                has_graph |= cycles::may_hold_graph(view);
                self.has_shared_condition |=
                    view.kind() == Scf::If && !body.has_one_use(view.operand(0));
                self.enter(body, region, &mut pending);
            }
        }
        has_graph
    }

    /// Adds the first operation of each reachable block, so that the entry's is taken first.
    fn enter(&mut self, body: &mut Body, region: Region, pending: &mut Vec<Op>) {
        let Some(entry) = body.first_block(region) else { return };
        if body.next_block(entry).is_none() {
            return pending.extend(body.first_op(entry));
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
        pending.extend(order.iter().rev().filter_map(|&block| body.first_op(block)));
    }

    fn fold(&self, editor: &mut Editor<'_, 'static>) -> Option<Change> {
        let mut site = self.folder.site(editor.body, editor.work, editor.at);
        match site.fold()? {
            Folded::Updated => Some(Change::Updated),
            Folded::Results(results) => site.replace_by_known(&results),
        }
    }

    fn apply_rules(&self, editor: &mut Editor<'_, 'static>) -> Option<Change> {
        let (folder, op) = (self.folder, editor.at);
        let view = folder.scope.context.op(editor.body, op);
        let host = DialectHost { folder, kind: Some(view.kind()) };
        let built_in = self.settings.rules?.of(view);
        let own = folder.scope.user_rules.and_then(|rules| rules.of(view));
        let mut apply = |table| {
            let (body, work) = (&mut *editor.body, &mut *editor.work);
            Editor { host: &host, body, work, ..*editor }.apply_rules(table)
        };
        own.and_then(&mut apply).or_else(|| apply(built_in?))
    }

    #[inline]
    fn apply_patterns(
        &self,
        editor: &mut Editor<'_, 'static>,
        patterns: &[Pattern],
    ) -> Option<Change> {
        let (folder, op) = (self.folder, editor.at);
        patterns.iter().find_map(|pattern| {
            editor.attempt(pattern.name, |it| (pattern.run)(&mut folder.site(it.body, it.work, op)))
        })
    }
}
