//! Erasing instructions that nothing needs.

use foldwright_ir::{Body, Op};
use smallvec::{SmallVec, smallvec};

use crate::Scope;

impl Scope<'_> {
    /// Erases an instruction with no use. Debug records of its result are put in terms of its
    /// operand where that can be done.
    #[inline]
    pub fn erase_salvaging(&self, body: &mut Body, op: Op) {
        if body.has_records() {
            self.salvage_records(body, op);
        }
        body.erase(op);
    }

    /// Erases an instruction if it is dead, and then the operands that die with it. Returns how
    /// many instructions went; `op` may be erased already.
    #[inline]
    pub fn erase_if_dead(&self, body: &mut Body, op: Op) -> usize {
        if body.is_placed(op) && self.is_dead(body, op) {
            self.erase_with_operands(body, op)
        } else {
            0
        }
    }

    /// Erases an instruction with no use, whatever its effects, and then the operands that die
    /// with it. Returns how many instructions went.
    pub fn erase_with_operands(&self, body: &mut Body, root: Op) -> usize {
        let mut pending: SmallVec<[Op; 8]> = smallvec![root];
        let mut erased = 0;
        while let Some(op) = pending.pop() {
            if body.is_placed(op) && (op == root || self.is_dead(body, op)) {
                pending.extend(body.operands(op).iter().filter_map(|&it| body.defining_op(it)));
                self.erase_salvaging(body, op);
                erased += 1;
            }
        }
        erased
    }
}
