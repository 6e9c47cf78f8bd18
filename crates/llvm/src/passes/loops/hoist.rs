//! Moves what a loop does not change, and what is harmless to run, to its preheader.

use foldwright_ir::{Block, Op, Position};
use foldwright_rewrite::Work;

use crate::analysis::{Loop, LoopForest};
use crate::edit::cfg::CfgEditor;

/// A loop that has a preheader.
#[derive(Clone, Copy)]
pub(super) struct Entered<'a> {
    pub forest: &'a LoopForest,
    pub own: Loop,
    pub preheader: Block,
}

impl<'a> Entered<'a> {
    pub fn new(editor: &CfgEditor<'_>, forest: &'a LoopForest, own: Loop) -> Option<Self> {
        Some(Self { forest, own, preheader: forest.preheader(editor.body, own)? })
    }

    pub fn header(self) -> Block {
        self.forest.header(self.own)
    }

    pub fn contains(self, block: Block) -> bool {
        self.forest.contains(self.own, block)
    }

    /// Whether only this loop leads to the block.
    pub fn owns_exit(self, editor: &CfgEditor<'_>, exit: Block) -> bool {
        editor.body.predecessors(exit).all(|source| self.contains(source))
    }

    /// Moves `root` out of the loop, after its operands. Those that have moved stay out, even if
    /// `root` cannot follow.
    pub fn hoist(self, editor: &mut CfgEditor<'_>, root: Op, work: &mut Work<'_>) -> Option<()> {
        let (scope, body) = (editor.scope, &mut *editor.body);
        let mut pending = vec![root];
        while let Some(&op) = pending.last() {
            if !self.contains(body.block_of(op)) {
                pending.pop();
                continue;
            }
            if !scope.is_speculatable(body, op) || !work.spend(body.operands(op).len() as u64) {
                return None;
            }
            let operands = body.operands(op).iter().rev();
            let inside = operands.filter(|&&it| self.forest.defines(body, self.own, it));
            pending.extend(inside.filter_map(|&it| body.defining_op(it)));
            if pending.last() == Some(&op) {
                body.place(op, Position::Before(body.terminator(self.preheader)));
                scope.drop_undefined_behaviour_annotations(body, op);
                let location = body.location(op).map(|it| scope.location_without_line(it.into()));
                body.set_location(op, location.map(Into::into));
                work.fired("hoist_invariant");
            }
        }
        Some(())
    }
}
