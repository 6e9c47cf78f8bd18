//! Makes one test of two in a row that leave a loop for the same block.
//!
//! `simplifycfg` does so too, but cannot first move the loop's invariants out of the way.

use foldwright_ir::{Block, Op};
use foldwright_rewrite::Work;

use super::hoist::Entered;
use crate::analysis::LoopForest;
use crate::edit::cfg::{Branch, CfgEditor};
use crate::passes::simplify_cfg::merge_conditions;

/// Merges what it can in each loop that has just one exit. Returns whether any edge has changed.
pub(super) fn run(editor: &mut CfgEditor<'_>, forest: &LoopForest, work: &mut Work<'_>) -> bool {
    let mut has_changed = false;
    for own in forest.loops().rev() {
        let Some(entered) = Entered::new(editor, forest, own) else { continue };
        let Some(exit) = shared_exit(editor, entered) else { continue };
        for &block in forest.own_blocks(own) {
            if merge_into_source(editor, entered, block, exit, work).is_some() {
                work.fired("merge_exit_tests");
                has_changed = true;
            }
        }
    }
    has_changed
}

/// The block that all the exits lead to, if there are several and none is from an inner loop.
fn shared_exit(editor: &CfgEditor<'_>, Entered { forest, own, .. }: Entered<'_>) -> Option<Block> {
    let mut exits = forest.exits(editor.body, own);
    let (_, exit) = exits.next().filter(|it| editor.body.predecessor_count(it.1) > 1)?;
    exits.all(|it| it.1 == exit && forest.innermost(it.0) == Some(own)).then_some(exit)
}

/// `br %a, %next, %exit; next: %b = icmp ...; br %b, %on, %exit  -->  br (%a && %b), %on, %exit`
fn merge_into_source(
    editor: &mut CfgEditor<'_>,
    entered: Entered<'_>,
    block: Block,
    exit: Block,
    work: &mut Work<'_>,
) -> Option<()> {
    let body = &*editor.body;
    body.sole_predecessor(block).filter(|_| !editor.is_address_taken(block))?;
    let branch = Branch::ending(body, block).filter(|it| it.side_of(exit).is_some())?;
    let test = (body.defining_op(branch.condition))
        .filter(|&op| body.opcode(op).is_comparison() && body.block_of(op) == block)?;
    let others: Vec<Op> =
        body.block_ops(block).filter(|&op| op != test && op != branch.op).collect();
    others.into_iter().try_for_each(|op| entered.hoist(editor, op, work))?;
    merge_conditions(editor, block, branch, 0)?;
    editor.delete_blocks(&[block]);
    if editor.body.predecessor_count(exit) == 1 {
        editor.fold_single_entry_phis(exit);
    }
    Some(())
}
