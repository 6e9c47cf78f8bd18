//! Finding and changing the entries of phis, in logarithmic time however many there are.

use std::cell::RefCell;
use std::collections::BTreeSet;

use foldwright_ir::{Block, Op, Opcode, Value, hash_of};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::CfgEditor;

/// A phi with more entries than this is indexed, and does not keep their order.
const MOST_SCANNED: usize = 32;

/// The (incoming block, position) of each entry of the wide phis that have been searched.
#[derive(Default)]
pub struct WidePhis(RefCell<FxHashMap<Op, BTreeSet<(u32, u32)>>>);

impl WidePhis {
    fn note_move(&mut self, phi: Op, old: Option<(Block, usize)>, new: Option<(Block, usize)>) {
        let key = |(block, position): (Block, usize)| (block.as_u32(), position as u32);
        if let Some(entries) = self.0.get_mut().get_mut(&phi) {
            if let Some(old) = old {
                entries.remove(&key(old));
            }
            entries.extend(new.map(key));
        }
    }
}

impl CfgEditor<'_> {
    /// The phis of a block, as a list that edits do not disturb.
    #[inline]
    pub fn phis(&self, block: Block) -> SmallVec<[Op; 8]> {
        self.body.phis(block).collect()
    }

    /// Whether a block starts with a phi.
    #[inline]
    pub fn has_phis(&self, block: Block) -> bool {
        self.body.phis(block).next().is_some()
    }

    /// The last entry for `source` that is before position `end`.
    fn entry_before(&self, phi: Op, source: Block, end: usize) -> Option<usize> {
        let sources = self.body.op_blocks(phi);
        if sources.len() <= MOST_SCANNED {
            return sources[..end].iter().rposition(|&block| block == source);
        }
        let mut wide = self.wide_phis.0.borrow_mut();
        let index = || sources.iter().map(|block| block.as_u32()).zip(0..).collect();
        let wanted = (source.as_u32(), 0)..(source.as_u32(), end as u32);
        wide.entry(phi).or_insert_with(index).range(wanted).next_back().map(|it| it.1 as usize)
    }

    fn entry(&self, phi: Op, source: Block) -> Option<usize> {
        self.entry_before(phi, source, self.body.op_blocks(phi).len())
    }

    /// The value that a phi takes from `source`, if that is a predecessor.
    pub fn find_incoming(&self, phi: Op, source: Block) -> Option<Value> {
        self.entry(phi, source).map(|position| self.body.operand(phi, position))
    }

    /// The value that a phi takes from its predecessor `source`.
    pub fn incoming(&self, phi: Op, source: Block) -> Value {
        self.find_incoming(phi, source).expect("a phi has an entry for each predecessor")
    }

    /// What `value` is within `block` when control comes from `source`.
    pub fn value_on_entry(&self, value: Value, block: Block, source: Block) -> Value {
        let phi = self.body.defined_by(value, Opcode::Phi);
        let own = phi.filter(|&phi| self.body.placed_block(phi) == Some(block));
        own.map_or(value, |phi| self.incoming(phi, source))
    }

    /// Whether each phi of `block` takes the same value from two of its predecessors.
    pub fn phis_agree(&self, block: Block, one: Block, other: Block) -> bool {
        self.body.phis(block).all(|phi| self.incoming(phi, one) == self.incoming(phi, other))
    }

    /// Changes the value of every entry for `source`.
    pub fn set_incoming(&mut self, phi: Op, source: Block, value: Value) {
        let mut found = self.entry(phi, source);
        while let Some(position) = found {
            self.body.set_operand(phi, position, value);
            found = self.entry_before(phi, source, position);
        }
    }

    /// Adds an entry for one more edge from `source`.
    pub fn add_incoming(&mut self, phi: Op, value: Value, source: Block) {
        self.wide_phis.note_move(phi, None, Some((source, self.body.op_blocks(phi).len())));
        self.body.push_pair(phi, value, source);
    }

    /// Gives the phis of `target` an entry for one more edge from `source`, with the values that
    /// they take from `model`.
    pub fn copy_entries(&mut self, target: Block, model: Block, source: Block) {
        for phi in self.phis(target) {
            self.add_incoming(phi, self.incoming(phi, model), source);
        }
        self.touched.push(target);
    }

    /// Takes out of the phis of `target` the entry of one edge from `source`.
    pub fn remove_entries(&mut self, target: Block, source: Block) {
        for phi in self.phis(target) {
            let mut hole = self.entry(phi, source).expect("a phi has an entry for each edge");
            self.wide_phis.note_move(phi, Some((source, hole)), None);
            let last = self.body.op_blocks(phi).len() - 1;
            while hole < last {
                let filler = if last < MOST_SCANNED { hole + 1 } else { last };
                let block = self.body.op_blocks(phi)[filler];
                self.body.set_operand(phi, hole, self.body.operand(phi, filler));
                self.body.set_op_block(phi, hole, block);
                self.wide_phis.note_move(phi, Some((block, filler)), Some((block, hole)));
                hole = filler;
            }
            self.body.truncate_operands(phi, last);
            self.body.truncate_op_blocks(phi, last);
        }
        self.touched.push(target);
    }

    /// Tells the phis of `target` that one edge from `old` now comes from `new`.
    pub fn rename_entries(&mut self, target: Block, old: Block, new: Block) {
        for phi in self.phis(target) {
            let position = self.entry(phi, old).expect("a phi has an entry for each edge");
            self.body.set_op_block(phi, position, new);
            self.wide_phis.note_move(phi, Some((old, position)), Some((new, position)));
        }
    }

    /// Replaces a phi by `value`. One that is its own value never runs, and becomes poison.
    pub fn replace_phi(&mut self, phi: Op, value: Value) {
        let result = self.body.result(phi);
        let poison = || self.scope.context.poison(self.body.ty(result));
        self.body.replace(phi, if value == result { poison() } else { value });
    }

    /// Replaces the phis of a block that has one predecessor by their values.
    pub fn fold_single_entry_phis(&mut self, block: Block) {
        for phi in self.phis(block) {
            self.replace_phi(phi, self.body.operand(phi, 0));
        }
    }

    /// Replaces each phi of `block` that takes the same values as an earlier one by that one.
    pub fn merge_equal_phis(&mut self, block: Block) {
        if self.body.phis(block).nth(1).is_none() {
            return;
        }
        // A sum does not depend on the order of the entries; squares keep it from being linear.
        let digest = |phi| {
            self.body.pairs(phi).map(|it| hash_of(&it).wrapping_pow(2)).fold(0, u64::wrapping_add)
        };
        let mut phis: SmallVec<[(u64, Op); 16]> =
            self.body.phis(block).map(|phi| (digest(phi), phi)).collect();
        phis.sort_by_key(|&(digest, _)| digest);
        // All are compared before any is replaced, so the order of the digests changes nothing.
        let mut equal: SmallVec<[(Op, Op); 4]> = SmallVec::new();
        for alike in phis.chunk_by(|one, other| one.0 == other.0) {
            for (index, &(_, phi)) in alike.iter().enumerate().skip(1) {
                let is_equal = |&earlier: &Op| {
                    self.body
                        .pairs(phi)
                        .all(|(value, source)| self.incoming(earlier, source) == value)
                };
                equal.extend(
                    alike[..index].iter().map(|it| it.1).find(is_equal).map(|kept| (kept, phi)),
                );
            }
        }
        for (kept, phi) in equal {
            self.body.set_flags(kept, self.body.flags(kept) & self.body.flags(phi));
            self.body.replace(phi, self.body.result(kept));
        }
    }
}
