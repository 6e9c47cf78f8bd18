//! Follows the first trip of a loop, to show that it never comes to a second.
//!
//! Only integer operations are predicted, and no `freeze`: whatever else the simplifier may choose
//! for them makes a branch on the result undefined.

use foldwright_ir::{Block, Op, Opcode, Position, Value};
use foldwright_rewrite::Work;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::hoist::Entered;
use crate::edit::Copies;
use crate::edit::cfg::{CfgEditor, successor_on};

/// Whether no path from the preheader reaches a back edge.
pub(super) fn is_last(
    editor: &mut CfgEditor<'_>,
    entered: Entered<'_>,
    work: &mut Work<'_>,
) -> bool {
    let edges = FxHashSet::from_iter([(entered.preheader, entered.header())]);
    let (passed, values) = Default::default();
    let mut trip = Trip { editor, entered, work, edges, passed, values };
    entered.forest.own_blocks(entered.own).iter().all(|&block| trip.pass(block).is_some())
}

struct Trip<'a, 'e, 'names> {
    editor: &'a mut CfgEditor<'e>,
    entered: Entered<'a>,
    work: &'a mut Work<'names>,
    /// The edges that the first trip may take.
    edges: FxHashSet<(Block, Block)>,
    /// The loop's own blocks that have had their turn.
    passed: FxHashSet<Block>,
    /// What values are on the first trip.
    values: Copies,
}

impl Trip<'_, '_, '_> {
    /// Gives a block its turn. Fails if it may lead back to one that has had its own.
    fn pass(&mut self, block: Block) -> Option<()> {
        self.passed.insert(block);
        let mut sources = self.editor.sources_of(block);
        sources.retain(|source| self.edges.contains(&(*source, block)));
        if sources.is_empty() {
            return Some(());
        }
        for op in self.editor.body.block_ops(block).collect::<Vec<Op>>() {
            self.work.spend(1).then_some(())?;
            let value = match self.editor.body.opcode(op) {
                Opcode::Phi => self.agreed_value(op, &sources),
                _ => self.predict(op),
            };
            if let Some(value) = value {
                self.values.insert(self.editor.body.result(op), value);
            }
        }
        let targets = self.possible_targets(self.editor.body.terminator(block));
        self.take(targets.into_iter().map(|target| (block, target)).collect())
    }

    /// Takes edges, and every way out of the inner loops that they enter.
    fn take(&mut self, mut edges: Vec<(Block, Block)>) -> Option<()> {
        let Entered { forest, own, .. } = self.entered;
        while let Some((source, target)) = edges.pop() {
            if self.passed.contains(&target) || !self.work.spend(1) {
                return None;
            }
            let inner = forest.headed_by(target).filter(|&it| forest.encloses(own, it));
            if let Some(inner) = inner.filter(|_| !self.edges.contains(&(source, target))) {
                edges.extend(forest.exits(self.editor.body, inner));
            }
            self.edges.insert((source, target));
        }
        Some(())
    }

    fn agreed_value(&self, phi: Op, sources: &[Block]) -> Option<Value> {
        let values = sources.iter().map(|&it| self.values.of(self.editor.incoming(phi, it)));
        let mut values = values.filter(|&it| !self.editor.scope.context.is_poison(it));
        values.next().filter(|&first| values.all(|other| other == first))
    }

    fn predict(&mut self, op: Op) -> Option<Value> {
        let (scope, body) = (self.editor.scope, &mut *self.editor.body);
        let opcode = body.opcode(op);
        let is_plain = opcode.is_binary()
            || matches!(opcode, Opcode::ICmp | Opcode::Select)
            || matches!(opcode, Opcode::Trunc | Opcode::ZExt | Opcode::SExt);
        if !is_plain || !body.operands(op).iter().all(|&it| body.ty(it).is_int()) {
            return None;
        }
        let operands: SmallVec<[Value; 3]> =
            body.operands(op).iter().map(|&it| self.values.of(it)).collect();
        let trial = body.create_like(op, &operands);
        body.place(trial, Position::After(op));
        let found = scope.simplify(body, None, trial);
        body.erase(trial);
        found.map(|value| self.values.of(value))
    }

    fn possible_targets(&self, terminator: Op) -> Vec<Block> {
        let (context, body) = (self.editor.scope.context, &*self.editor.body);
        let targets = body.op_blocks(terminator);
        if !matches!(body.opcode(terminator), Opcode::CondBr | Opcode::Switch) {
            return targets.to_vec();
        }
        let tested = self.values.of(body.operand(terminator, 0));
        match successor_on(self.editor.scope, body, terminator, tested) {
            Some(target) => vec![target],
            None if context.is_undef_or_poison(tested) => Vec::new(),
            None => targets.to_vec(),
        }
    }
}
