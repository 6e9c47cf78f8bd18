//! Empties the blocks that constant conditions cut off, and leaves the edges to `simplifycfg`.

use foldwright_ir::{Block, Body, Detail, DomTree, Op, Opcode, Type, Value};
use foldwright_rewrite::{Change, Editor, Work};
use rustc_hash::{FxHashMap, FxHashSet};

use super::dominators;
use crate::Scope;
use crate::edit::cfg::{CfgEditor, WidePhis, taken_successor};

/// What the current sweep has found never to run.
#[derive(Default)]
pub struct DeadCode {
    edges: FxHashSet<(Block, Block)>,
    /// For a block that has lost an edge, how many predecessors may still be the first to reach it.
    ways_in: FxHashMap<Block, usize>,
    wide_phis: WidePhis,
}

impl DeadCode {
    /// Forgets the last sweep, and empties the blocks that no path reaches.
    pub fn start_sweep(
        &mut self,
        scope: Scope<'_>,
        body: &mut Body,
        tree: &DomTree,
        work: &mut Work<'_>,
    ) {
        *self = Self::default();
        let edits = body.edits();
        let unreachable: Vec<Block> = body.blocks().filter(|&it| !tree.is_reachable(it)).collect();
        let mut cfg = CfgEditor::new(scope, body);
        for block in unreachable {
            erase_from(&mut cfg, block, None);
            for index in 0..cfg.body.successors(block).len() {
                let target = cfg.body.successors(block)[index];
                if self.edges.insert((block, target)) {
                    poison_entries(&mut cfg, block, target);
                }
            }
        }
        if body.edits() != edits {
            work.fired("unreachable_block");
        }
    }

    /// `br true, %a, %b; b: X; br %join  -->  br true, %a, %b; b: br %join`, with poison for its phis.
    ///
    /// All that follows a store to poison is dead in the same way.
    #[inline]
    pub fn visit(&mut self, scope: Scope<'_>, editor: &mut Editor<'_, '_>) -> Option<Change> {
        let (body, op) = (&*editor.body, editor.at);
        let taken = match body.opcode(op) {
            Opcode::Store if marks_unreachable(scope, body, op) => None,
            Opcode::CondBr | Opcode::Switch
                if scope.context.is_undef_or_poison(body.operand(op, 0)) =>
            {
                None
            }
            Opcode::CondBr | Opcode::Switch => Some(taken_successor(scope, body, op)?),
            _ => return None,
        };
        editor.attempt("dead_edge", |editor| {
            self.spread(scope, editor, taken);
            Some(Change::Updated)
        })
    }

    /// Takes note that from the visited instruction, control goes at most to `taken`.
    fn spread(&mut self, scope: Scope<'_>, editor: &mut Editor<'_, '_>, taken: Option<Block>) {
        let (tree, start) = (dominators(editor), editor.body.block_of(editor.at));
        let mut cfg = CfgEditor::new(scope, editor.body);
        std::mem::swap(&mut cfg.wide_phis, &mut self.wide_phis);
        if cfg.body.opcode(editor.at) == Opcode::Store {
            erase_from(&mut cfg, start, Some(editor.at));
        }
        let mut pending = vec![(start, taken)];
        while let Some((source, taken)) = pending.pop() {
            for index in 0..cfg.body.successors(source).len() {
                let target = cfg.body.successors(source)[index];
                if Some(target) != taken && self.edges.insert((source, target)) {
                    poison_entries(&mut cfg, source, target);
                    if !tree.dominates(target, source) && self.was_last_way_in(&cfg, tree, target) {
                        erase_from(&mut cfg, target, None);
                        pending.push((target, None));
                    }
                }
            }
        }
        self.wide_phis = cfg.wide_phis;
    }

    fn was_last_way_in(&mut self, cfg: &CfgEditor<'_>, tree: &DomTree, block: Block) -> bool {
        let is_way_in =
            |&&source: &&Block| tree.is_reachable(source) && !tree.dominates(block, source);
        let left = self
            .ways_in
            .entry(block)
            .or_insert_with(|| cfg.sources_of(block).iter().filter(is_way_in).count());
        *left -= 1;
        *left == 0
    }
}

fn marks_unreachable(scope: Scope<'_>, body: &Body, store: Op) -> bool {
    scope.context.is_undef_or_poison(body.operand(store, 1)) && !scope.is_volatile(body, store)
}

fn poison_entries(cfg: &mut CfgEditor<'_>, source: Block, target: Block) {
    for phi in cfg.phis(target) {
        cfg.set_incoming(phi, source, cfg.scope.context.poison(cfg.body.result_type(phi)));
    }
}

/// Erases what follows `last_live` in a block, or all of it, but for what holds the graph together.
fn erase_from(cfg: &mut CfgEditor<'_>, block: Block, last_live: Option<Op>) {
    let terminator = cfg.body.terminator(block);
    for index in 0..cfg.body.operands(terminator).len() {
        let operand = cfg.body.operand(terminator, index);
        if cfg.body.defining_op(operand).is_some() && can_be_poison(cfg.body, operand) {
            cfg.body.set_operand(terminator, index, cfg.scope.context.poison(cfg.body.ty(operand)));
        }
    }
    let mut cursor = cfg.body.previous_op(terminator);
    while let Some(op) = cursor.filter(|_| cursor != last_live) {
        cursor = cfg.body.previous_op(op);
        let is_needed = !cfg.body.is_unused(op) && !can_be_poison(cfg.body, cfg.body.result(op));
        if !is_needed && !cfg.body.opcode(op).is_pad() {
            cfg.erase_with_uses(op);
        }
    }
}

/// A token, or a slot that calls must name directly, has no stand-in.
fn can_be_poison(body: &Body, value: Value) -> bool {
    let is_special_slot = |op| matches!(body.detail(op), Detail::Alloca { swifterror, inalloca, .. } if swifterror || inalloca);
    body.ty(value) != Type::TOKEN && !body.defining_op(value).is_some_and(is_special_slot)
}

/// `store ...; unreachable  -->  unreachable`, and so before a store to poison.
pub fn code_before_unreachable(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    end: Op,
) -> Option<Change> {
    if editor.body.opcode(end) == Opcode::Store && !marks_unreachable(scope, editor.body, end) {
        return None;
    }
    let mut cfg = CfgEditor::new(scope, editor.body);
    while let Some(op) = cfg.body.previous_op(end)
        && scope.falls_through(cfg.body, op)
        && !cfg.body.opcode(op).is_pad()
        && (cfg.body.is_unused(op) || can_be_poison(cfg.body, cfg.body.result(op)))
    {
        cfg.erase_with_uses(op);
    }
    Some(Change::Updated)
}
