//! Finds the operations that depend on themselves, as those of graph regions and of unreachable
//! blocks may.

use cranelift_entity::SecondaryMap;
use foldwright_ir::{Body, Op, Region, post_order};
use rustc_hash::FxHashSet;

use crate::definition::Traits;
use crate::model::OpRef;
use crate::passes::Scope;

/// Whether a use in the regions of `op` may come before its definition.
pub(crate) fn may_hold_graph(op: OpRef<'_>) -> bool {
    op.has(Traits::GRAPH) || op.kind().is_unknown()
}

/// Whether the root region of the scope's body is a graph region.
pub(crate) fn has_graph_root(scope: &Scope<'_>) -> bool {
    scope.owner.kind.info().traits.contains(Traits::GRAPH)
}

/// Whether the body has a graph region or an unreachable block.
pub(super) fn may_have_cycles(scope: &Scope<'_>, body: &Body) -> bool {
    let has_unreachable = |region| {
        body.first_block(region) != body.last_block(region)
            && post_order(body, region).len() != body.region_blocks(region).count()
    };
    let holds_any = |op| {
        let mut regions = body.regions_of(op);
        regions.any(|region| may_hold_graph(scope.context.op(body, op)) || has_unreachable(region))
    };
    has_graph_root(scope) || has_unreachable(Region::ROOT) || body.walk(Region::ROOT).any(holds_any)
}

/// The operations on a cycle, or on a path from one cycle to another. An operation depends on those
/// that define its operands, and on those nested in it.
pub(super) fn ops_on_cycles(body: &Body) -> FxHashSet<Op> {
    let sources = |op| {
        let blocks = body.regions_of(op).flat_map(|region| body.region_blocks(region));
        let operands = body.operands(op).iter().filter_map(|&value| body.defining_op(value));
        operands.chain(blocks.flat_map(|block| body.block_ops(block)))
    };
    let sinks = |op| body.results(op).flat_map(|it| body.users(it)).chain(body.parent_op(op));
    let after_cycles = peel(body.walk(Region::ROOT).collect(), sinks);
    peel(after_cycles, sources).into_iter().collect()
}

/// Removes from `ops`, again and again, those that are `next` of none that is left.
fn peel<Next: Iterator<Item = Op>>(mut ops: Vec<Op>, next: impl Fn(Op) -> Next) -> Vec<Op> {
    let mut waiting: SecondaryMap<Op, u32> = SecondaryMap::new();
    let mut is_member: SecondaryMap<Op, bool> = SecondaryMap::new();
    for &op in &ops {
        is_member[op] = true;
        next(op).for_each(|later| waiting[later] += 1);
    }
    let mut free: Vec<Op> = ops.iter().copied().filter(|&op| waiting[op] == 0).collect();
    while let Some(op) = free.pop() {
        for later in next(op) {
            waiting[later] -= 1;
            if waiting[later] == 0 && is_member[later] {
                free.push(later);
            }
        }
    }
    ops.retain(|&op| waiting[op] > 0);
    ops
}
