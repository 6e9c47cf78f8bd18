//! Splitting blocks and dissolving regions, for the lowerings that make control flow.

use foldwright_ir::{Block, Body, Op, Position, Region, Value};
use smallvec::SmallVec;

use crate::definition::{Blocks, OpInfo, Traits};
use crate::model::{OpRef, Report};

/// Checks that the region around `op` may get more blocks.
pub(super) fn check_room_for_blocks(op: OpRef<'_>, owner: &OpInfo) -> Result<(), Report> {
    let region = region_around(op.body, op.op);
    let (holder, index) = match op.parent() {
        Some(parent) => (parent.info(), op.body.regions_of(parent.op).position(|it| it == region)),
        None => (owner, Some(0)),
    };
    let last = op.body.last_op(op.body.block_of(op.op)).map_or(op, |last| op.at(last));
    match index.and_then(|index| holder.blocks_of(index)) {
        Some(Blocks::One | Blocks::AtMostOne) => {
            let cause =
                format!("cannot become branches inside '{}', which holds one block", holder.name);
            Err(op.error(cause).with_note("lower the operation around it first"))
        }
        // The only block of an unknown operation's region needs none, but each of several does.
        _ if !last.kind().is_unknown() && !last.has(Traits::TERMINATOR) => {
            Err(op.error("cannot become branches in a block that has no terminator"))
        }
        Some(Blocks::Any) | None => Ok(()),
    }
}

fn region_around(body: &Body, op: Op) -> Region {
    body.region_of(body.block_of(op)).expect("the operation is in a region")
}

/// Makes an empty block just before `next`.
pub(super) fn block_before(body: &mut Body, next: Block) -> Block {
    let (block, region) = (body.create_block(), body.region_of(next).expect("the block is placed"));
    body.place_block(block, region, Some(next));
    block
}

/// Cuts the block of `op` just before it, and gives the two halves. The first has the arguments
/// and the predecessors, and no terminator yet.
///
/// It is the first half that moves, so that cutting one block many times from its start to its end
/// moves each operation once.
pub(super) fn split_before(body: &mut Body, op: Op) -> (Block, Block) {
    let tail = body.block_of(op);
    let head = block_before(body, tail);
    while let Some(first) = body.first_op(tail).filter(|&first| first != op) {
        body.place(first, Position::End(head));
    }
    move_arguments(body, tail, head);
    let edges: SmallVec<[_; 4]> = body.incoming_edges(tail).collect();
    for edge in edges {
        body.set_op_block(edge.terminator, edge.index, head);
    }
    (head, tail)
}

/// Gives all the arguments of `source` to `target`, which has none.
pub(super) fn move_arguments(body: &mut Body, source: Block, target: Block) {
    let arguments: SmallVec<[Value; 4]> = body.arguments(source).into();
    body.set_arguments(source, &[]);
    body.set_arguments(target, &arguments);
}

/// Moves the blocks of `region` to just before `next`.
pub(super) fn inline_before(body: &mut Body, region: Region, next: Block) {
    let target = body.region_of(next).expect("the block is placed");
    body.move_blocks(region, target, Some(next));
}
