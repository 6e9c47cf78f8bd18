//! The `branch_weights` of terminators and selects.

use foldwright_ir::{Body, Op, Opcode};
use foldwright_num::Int;
use smallvec::SmallVec;

use crate::Scope;
use crate::module::{AttachmentKind, Metadata};

const TAG: &[u8] = b"branch_weights";

impl Scope<'_> {
    /// The weight of each successor of a terminator, or of each arm of a select.
    pub fn branch_weights(&self, body: &Body, op: Op) -> Option<SmallVec<[u64; 2]>> {
        let node = self.module.attachment(body, op, AttachmentKind::Prof)?;
        let (&tag, fields) = self.module.metadata.fields(node).split_first()?;
        let weight = |&field| Some(self.module.metadata_int(field)?.to_u32_saturating().into());
        // A string that says where the weights come from may precede them.
        let weights: SmallVec<_> = fields.iter().filter_map(weight).collect();
        let count = if body.opcode(op) == Opcode::Select { 2 } else { body.op_blocks(op).len() };
        (self.module.metadata.string(tag) == Some(TAG) && weights.len() == count).then_some(weights)
    }

    /// Gives `op` these weights, scaled down to 32 bits. Weights that are all zero say nothing.
    pub fn set_branch_weights(&self, body: &mut Body, op: Op, weights: &[u64]) {
        let largest = weights.iter().copied().max().filter(|&largest| largest > 0);
        let node = largest.map(|largest| {
            let excess_bits = 32_u32.saturating_sub(largest.leading_zeros());
            let scaled = |&weight| self.module.int_metadata(Int::new(32, weight >> excess_bits));
            let tag = self.module.metadata.intern(Metadata::String(TAG.into()));
            self.module.metadata.tuple([tag].into_iter().chain(weights.iter().map(scaled)))
        });
        self.module.attach(body, op, AttachmentKind::Prof, node);
    }

    /// Exchanges the successors of a conditional branch, and their weights with them.
    pub fn swap_successors(&self, body: &mut Body, branch: Op) {
        let (first, second) = (body.op_blocks(branch)[0], body.op_blocks(branch)[1]);
        body.set_op_block(branch, 0, second);
        body.set_op_block(branch, 1, first);
        self.swap_branch_weights(body, branch);
    }

    /// Exchanges the two weights of a conditional branch or a select.
    pub fn swap_branch_weights(&self, body: &mut Body, op: Op) {
        if let Some(weights) = self.branch_weights(body, op) {
            self.set_branch_weights(body, op, &[weights[1], weights[0]]);
        }
    }

    /// Gives `op` those attachments of `source` that are of these kinds.
    pub fn copy_attachments(&self, body: &mut Body, op: Op, source: Op, kinds: &[AttachmentKind]) {
        for &kind in kinds {
            if let Some(node) = self.module.attachment(body, source, kind) {
                self.module.attach(body, op, kind, Some(node));
            }
        }
    }
}
