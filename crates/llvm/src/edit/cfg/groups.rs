//! Splitting groups of edges, even where they lead to a landing pad.

use foldwright_ir::{Block, Body, Detail, Edge, NewOp, Op, Opcode, Position, Type, Value};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::CfgEditor;
use crate::Scope;

impl Scope<'_> {
    /// Whether a phi may hold the value.
    pub fn fits_phi(&self, body: &Body, value: Value) -> bool {
        let detail = body.defining_op(value).map(|op| body.detail(op));
        body.ty(value) != Type::TOKEN
            && !matches!(detail, Some(Detail::Alloca { swifterror: true, .. }))
    }
}

impl CfgEditor<'_> {
    /// Whether an edge may be led to another block. That of an `indirectbr` follows an address.
    pub fn can_move(&self, edge: Edge) -> bool {
        self.body.opcode(edge.terminator) != Opcode::IndirectBr
    }

    /// Leads each group of edges into `block` through a new block, and returns those, or changes
    /// nothing. A landing pad is copied to each new block, and to one more for the other edges.
    pub fn split_groups(
        &mut self,
        block: Block,
        groups: &[SmallVec<[Edge; 4]>],
        suffix: &str,
    ) -> Option<Vec<Block>> {
        let first = self.body.first_non_phi(block)?;
        let is_landing = self.body.opcode(first) == Opcode::LandingPad
            && (self.body.is_unused(first)
                || self.scope.fits_phi(self.body, self.body.result(first)));
        if groups.is_empty()
            || self.body.opcode(first).is_pad() && !is_landing
            || !groups.iter().flatten().all(|&edge| self.can_move(edge))
        {
            return None;
        }
        let middles: Vec<Block> =
            groups.iter().map(|group| self.split_edges(block, group, suffix)).collect();
        if is_landing {
            self.move_landing_pad(first, middles.clone());
        }
        Some(middles)
    }

    /// Replaces a landing pad by one in each of `middles`, which jump to its block.
    fn move_landing_pad(&mut self, pad: Op, mut middles: Vec<Block>) {
        let block = self.body.block_of(pad);
        let is_middle = FxHashSet::from_iter(middles.iter().copied());
        let mut others = self.edges_into(block);
        others.retain(|edge| !is_middle.contains(&self.source(*edge)));
        if !others.is_empty() {
            middles.push(self.split_edges(block, &others, ".rest"));
        }
        let (clauses, caught) = (self.body.operands(pad).to_vec(), self.body.result(pad));
        let mut copies = Vec::new();
        for &middle in &middles {
            let copy = self.before(self.body.terminator(middle)).copy(pad, &clauses);
            self.body.derive_name(self.body.result(copy), caught, ".split");
            copies.push(self.body.result(copy));
        }
        if !self.body.is_unused(pad) {
            let new = NewOp::new(Opcode::Phi, &copies).blocks(&middles);
            let phi = self.body.create(new, &[self.body.ty(caught)]);
            self.body.place(phi, Position::Before(pad));
            self.body.take_name(self.body.result(phi), caught);
            self.body.replace_all_uses(caught, self.body.result(phi));
        }
        self.body.erase(pad);
    }
}
