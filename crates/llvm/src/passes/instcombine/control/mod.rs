//! The folds of phis, branches and switches. None adds or removes a block or an edge.

pub mod branches;
pub mod dead_code;
pub mod into_phi;
pub mod landing_pads;
pub mod phis;
pub mod recurrences;
pub mod retype;
pub mod sink;
pub mod switches;
pub mod through_phi;

use foldwright_ir::{Block, Body, DomTree, NewOp, Op, Opcode, Position, Type, Value};
use foldwright_rewrite::Editor;

/// A fold reads a phi's entries, or a value's uses, only if there are at most so many.
pub(super) const MOST_ENTRIES: usize = 256;
const MOST_USES: usize = 32;

pub(super) fn dominators<'a>(editor: &Editor<'a, '_>) -> &'a DomTree {
    editor.surroundings.dominators.expect("instcombine has a dominator tree")
}

/// The first place in a block for an instruction that is no phi or pad. A `catchswitch` leaves none.
pub(super) fn top_of(body: &Body, block: Block) -> Option<Position> {
    let first = body.first_non_phi(block)?;
    match body.opcode(first) {
        Opcode::CatchSwitch => None,
        opcode if opcode.is_pad() => Some(Position::After(first)),
        _ => Some(body.previous_op(first).map_or(Position::Start(block), Position::After)),
    }
}

/// Builds a phi beside `model` that takes `values` from the same blocks.
pub(super) fn phi_like(body: &mut Body, model: Op, values: &[Value], ty: Type) -> Value {
    let sources = body.op_blocks(model).to_vec();
    let phi = body.create(NewOp::new(Opcode::Phi, values).blocks(&sources), &[ty]);
    body.set_location(phi, body.location(model));
    body.place(phi, Position::Before(model));
    body.result(phi)
}
