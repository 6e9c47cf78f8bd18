//! Closed form, or LCSSA: a value leaves the loop that defines it only through a phi of an exit.
//!
//! Outside a loop, such a value needs a new name just in the blocks whose immediate dominator is in
//! the loop, here called gates. Every other block has the name of the gate that dominates it, so
//! no path from an exit to a use is ever walked. A value that no phi may hold stays as it is.

use cranelift_entity::SecondaryMap;
use foldwright_ir::{Block, Body, NewOp, Op, Opcode, Position, Record, Use, Value};
use foldwright_rewrite::Work;
use rustc_hash::FxHashMap;

use super::Structure;
use crate::Scope;
use crate::analysis::Loop;

/// What a new phi costs, in steps of the work budget. This bounds the growth of a function, which
/// would be square where many values leave a deep nest.
const STEPS_PER_PHI: u64 = 64;

/// Puts every loop in closed form, unless the budget runs out.
pub(super) fn establish(
    scope: Scope<'_>,
    body: &mut Body,
    structure: &Structure,
    work: &mut Work<'_>,
) {
    let forest = &structure.forest;
    let blocks = forest.children(None).flat_map(|outermost| forest.blocks(outermost));
    let mut pending: Vec<Value> =
        blocks.flat_map(|&it| body.block_ops(it)).filter_map(|op| body.first_result(op)).collect();
    pending.reverse();
    let (leaps, phis) = (SecondaryMap::new(), FxHashMap::default());
    let mut closer = Closer { scope, body, structure, work, leaps, phis, pending };
    while let Some(value) = closer.pending.pop().filter(|_| closer.work.spend(1)) {
        closer.close(value);
    }
    if closer.body.has_records() && !closer.phis.is_empty() {
        closer.update_records();
    }
}

/// Whether the result of `op` can go through phis, or is used only in blocks that `is_near` accepts.
pub(super) fn can_close(
    scope: Scope<'_>,
    body: &Body,
    op: Op,
    is_near: impl Fn(Block) -> bool,
) -> bool {
    body.results(op).all(|value| {
        let is_slot = body.opcode(op) == Opcode::Alloca;
        let fits = scope.fits_phi(body, value)
            && !(is_slot && body.users(value).any(|user| is_lifetime_marker(body, user)));
        fits || body.uses(value).all(|place| is_near(body.use_block(place)))
    })
}

struct Closer<'a, 'names> {
    scope: Scope<'a>,
    body: &'a mut Body,
    structure: &'a Structure,
    work: &'a mut Work<'names>,
    /// For each block a dominator, so chosen that a search up the tree takes logarithmic time.
    leaps: SecondaryMap<Block, Option<Block>>,
    /// The phi that holds a value at a gate.
    phis: FxHashMap<(Value, Block), Value>,
    /// Values that may be used outside their loops.
    pending: Vec<Value>,
}

/// A value, and the innermost loop that defines it.
#[derive(Clone, Copy)]
struct Source {
    value: Value,
    block: Block,
    within: Loop,
}

impl Closer<'_, '_> {
    fn source(&self, value: Value) -> Option<Source> {
        let block = self.body.defining_block(value)?;
        Some(Source { value, block, within: self.structure.forest.innermost(block)? })
    }

    fn close(&mut self, value: Value) -> Option<()> {
        let source = self.source(value)?;
        self.work.spend(self.body.use_count(value) as u64);
        let is_outside =
            |it: &Use| !self.structure.forest.contains(source.within, self.body.use_block(*it));
        let mut uses: Vec<Use> = self.body.uses(value).filter(is_outside).collect();
        if uses.is_empty() || !self.scope.fits_phi(self.body, value) {
            return None;
        }
        if uses.iter().any(|it| is_lifetime_marker(self.body, it.user)) {
            // A marker must name its slot directly, and the others are wrong without it.
            uses.retain(|it| !is_lifetime_marker(self.body, it.user));
            let markers = self.body.users(value).filter(|&it| is_lifetime_marker(self.body, it));
            markers.collect::<Vec<Op>>().into_iter().for_each(|marker| self.body.erase(marker));
        }
        uses.sort_unstable_by_key(|it| (self.body.program_order(it.user), it.index));
        while let Some(place) = uses.pop() {
            let name = self.name_in(source, self.body.use_block(place), &mut uses);
            self.body.set_operand(place.user, place.index, name);
        }
        Some(())
    }

    /// The name of a value in a block outside its loop. A new phi's operands that are themselves
    /// read outside are added to `open_uses`.
    fn name_in(&mut self, source: Source, block: Block, open_uses: &mut Vec<Use>) -> Value {
        let Some(gate) = self.gate_over(source, block) else {
            return self.scope.context.poison(self.body.ty(source.value));
        };
        if let Some(&phi) = self.phis.get(&(source.value, gate)) {
            return phi;
        }
        let sources = self.body.ordered_predecessors(gate);
        let values = vec![source.value; sources.len()];
        let new = NewOp::new(Opcode::Phi, &values).blocks(&sources);
        let phi = self.body.create(new, &[self.body.ty(source.value)]);
        self.body.place(phi, Position::Start(gate));
        let outside = (0..sources.len())
            .filter(|&index| !self.structure.forest.contains(source.within, sources[index]));
        open_uses.extend(outside.map(|index| Use { user: phi, index }));

        let name = self.body.result(phi);
        self.body.derive_name(name, source.value, ".lcssa");
        self.phis.insert((source.value, gate), name);
        self.pending.push(name);
        self.work.spend(STEPS_PER_PHI * sources.len() as u64);
        self.work.fired("close_value");
        name
    }

    /// The highest dominator of `block` that is past the loop, if the value reaches `block`.
    fn gate_over(&mut self, source: Source, mut block: Block) -> Option<Block> {
        let Structure { dominators, forest } = self.structure;
        let is_past = |&it: &Block| {
            dominators.dominates(source.block, it) && !forest.contains(source.within, it)
        };
        if !dominators.is_reachable(block) || !is_past(&block) {
            return None;
        }
        if self.leaps.is_empty() {
            self.choose_leaps();
        }
        while let Some(parent) = dominators.immediate_dominator(block).filter(is_past) {
            block = self.leaps[block].filter(is_past).unwrap_or(parent);
        }
        Some(block)
    }

    /// Two leaps of equal length in a row are spanned by the next, as digits carry in skew binary.
    fn choose_leaps(&mut self) {
        let dominators = &self.structure.dominators;
        let depth = |block| dominators.depth(block).unwrap_or(0);
        for &block in dominators.tree_order() {
            self.leaps[block] = dominators.immediate_dominator(block).map(|parent| {
                let spanning = self.leaps[parent].and_then(|middle| {
                    let is_even = |&top: &Block| depth(parent) + depth(top) == 2 * depth(middle);
                    self.leaps[middle].filter(is_even)
                });
                spanning.unwrap_or(parent)
            });
        }
    }

    /// Has debug records use the phis that there are. No phi is made for a record's sake.
    fn update_records(&mut self) {
        let body = &*self.body;
        let records: Vec<(Block, Record)> = (body.root_ops())
            .flat_map(|op| body.records_before(op).map(move |it| (body.block_of(op), it.0)))
            .collect();
        for (block, record) in records {
            let Some(mut contents) = self.body.record(record).cloned() else { continue };
            for value in &mut contents.values {
                while let Some(phi) = self.existing_name(*value, block) {
                    *value = phi;
                }
            }
            if self.body.record(record) != Some(&contents) {
                self.body.set_record(record, contents);
            }
        }
    }

    fn existing_name(&mut self, value: Value, block: Block) -> Option<Value> {
        let gate = self.gate_over(self.source(value)?, block)?;
        self.phis.get(&(value, gate)).copied().filter(|_| self.work.spend(1))
    }
}

fn is_lifetime_marker(body: &Body, op: Op) -> bool {
    matches!(body.opcode(op), Opcode::LifetimeStart | Opcode::LifetimeEnd)
}
