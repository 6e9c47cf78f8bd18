//! Removes phis that choose nothing, or choose as another does.

use foldwright_ir::{Block, Body, Op, Opcode, Value};
use smallvec::SmallVec;

use crate::edit::cfg::CfgEditor;

/// `phi [%x, %a], [%x, %b]  -->  %x`, and of two equal phis one goes.
pub(super) fn remove_redundant(cfg: &mut CfgEditor<'_>, block: Block) -> Option<()> {
    let edits = cfg.body.edits();
    let mut pending: SmallVec<[Op; 8]> = cfg.phis(block);
    while let Some(phi) = pending.pop() {
        if let Some(value) = sole_input(cfg.body, phi) {
            let is_sibling = |&user: &Op| {
                cfg.body.opcode(user) == Opcode::Phi && cfg.body.block_of(user) == block
            };
            pending.extend(cfg.body.users(cfg.body.result(phi)).filter(is_sibling));
            cfg.replace_phi(phi, value);
        }
    }
    cfg.merge_equal_phis(block);
    (cfg.body.edits() != edits).then(|| cfg.touched.push(block))
}

/// The one value other than itself that a phi takes. An erased phi takes none.
fn sole_input(body: &Body, phi: Op) -> Option<Value> {
    let mut inputs = body.operands(phi).iter().copied().filter(|&input| input != body.result(phi));
    inputs.next().filter(|&first| inputs.all(|other| other == first))
}
