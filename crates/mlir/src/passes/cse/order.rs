//! The order in which to visit the operations of a graph region.

use foldwright_ir::{Block, Body, Op};
use rustc_hash::FxHashSet;

/// The operations of a block, each after those that define its operands unless they form a cycle.
/// Where no use comes before its definition, that is the order of the block.
pub(super) fn definitions_first(body: &Body, block: Block) -> Vec<Op> {
    let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
    let mut path = Vec::new();
    for start in body.block_ops(block) {
        path.extend(seen.insert(start).then(|| (start, body.operands(start).iter())));
        while let Some((op, operands)) = path.last_mut() {
            let mut sources = operands.filter_map(|&operand| body.defining_op(operand));
            match sources.find(|&it| body.placed_block(it) == Some(block) && seen.insert(it)) {
                Some(source) => path.push((source, body.operands(source).iter())),
                None => {
                    order.push(*op);
                    path.pop();
                }
            }
        }
    }
    order
}
