//! Folds a latch that only steps a counter into the exit test before it, which copies nothing.

use foldwright_ir::{Op, Opcode, Position};

use crate::edit::cfg::{Branch, CfgEditor, jump_target};
use crate::module::AttachmentKind;
use crate::passes::loops::hoist::Entered;

/// `br %c, %latch, %exit; latch: %n = add %i, 1; br %header --> %n = add %i, 1; br %c, %header, %exit`
pub(super) fn fold_into_exit_test(editor: &mut CfgEditor<'_>, entered: Entered<'_>) -> Option<()> {
    let (scope, body) = (editor.scope, &*editor.body);
    let latch =
        entered.forest.latch(body, entered.own).filter(|&it| !editor.is_address_taken(it))?;
    let (header, source) = (jump_target(body, latch)?, body.sole_predecessor(latch)?);
    let test = Branch::ending(body, source)?;
    let side = test.side_of(latch).filter(|side| !entered.contains(test.targets[1 - side]))?;
    let jump = body.terminator(latch);
    let ops: Vec<Op> = body.block_ops(latch).take_while(|&op| op != jump).collect();
    if !is_cheap(editor, entered, &ops) {
        return None;
    }
    // The latch's debug records go with it, since they are not true on the way out.
    for op in ops {
        editor.body.place(op, Position::Before(test.op));
    }
    scope.copy_attachments(editor.body, test.op, jump, &[AttachmentKind::Loop]);
    editor.copy_entries(header, latch, source);
    editor.redirect(editor.edge(source, side), header);
    editor.delete_blocks(&[latch]);
    Some(())
}

/// Whether these are casts and at most one step of a counter, all harmless on the way out.
fn is_cheap(editor: &CfgEditor<'_>, entered: Entered<'_>, ops: &[Op]) -> bool {
    use Opcode::*;
    let body = &*editor.body;
    let has_one_exit = || entered.forest.exiting_blocks(entered.own).nth(1).is_none();
    let is_step = |op| {
        let Some(&counter) = body.operands(op).iter().find(|it| !it.is_constant()) else {
            return false;
        };
        let is_plain = match body.opcode(op) {
            Gep => body.operands(op)[1..].iter().all(|index| index.is_constant()),
            opcode => matches!(opcode, Add | Sub | And | Or | Xor | Shl | LShr | AShr),
        };
        // Otherwise the counter and its next value would both be live across a test.
        is_plain
            && (has_one_exit() || body.users(counter).all(|it| entered.contains(body.block_of(it))))
    };
    let mut steps = ops.iter().filter(|&&op| !matches!(body.opcode(op), Trunc | ZExt | SExt));
    steps.next().is_none_or(|&op| steps.next().is_none() && is_step(op))
}
