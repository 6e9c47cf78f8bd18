//! Which branches decide whether a block runs.
//!
//! A block depends on the edge `a -> s` if it post-dominates `s`, and lies deeper in the tree of
//! post-dominators than the block where the ways from `a` join. The whole relation may be
//! quadratic, so each edge is instead kept once, and given out once.

use cranelift_entity::EntitySet;
use foldwright_ir::{Block, Body, DomTree, NewOp, Opcode, Position, Region};

use crate::Scope;

/// The depth of the join of an edge that was given out.
const TAKEN: u32 = u32::MAX;

pub(super) struct ControlDependence {
    post_dominators: DomTree,
    /// The place of each edge's target in the tree's order, by which they are sorted, and its source.
    edges: Vec<(usize, Block)>,
    /// A binary tree in an array, whose leaves are the edges. Each node has the least depth of a
    /// join below it.
    least_depths: Vec<u32>,
    asked: EntitySet<Block>,
}

impl ControlDependence {
    pub fn new(scope: Scope<'_>, body: &Body) -> Self {
        let tree = DomTree::new(&reversed(scope, body), Region::ROOT);
        let place = |block| tree.subtree(block).expect("every block leads to the exit").start;
        let mut edges: Vec<(usize, Block)> = Vec::new();
        for block in body.blocks().filter(|&block| body.successors(block).len() > 1) {
            edges.extend(body.successors(block).iter().map(|&target| (place(target), block)));
        }
        edges.sort_by_key(|edge| edge.0);

        let mut least_depths = vec![TAKEN; edges.len()];
        least_depths.extend(edges.iter().map(|edge| tree.depth(edge.1).map_or(0, |it| it - 1)));
        for node in (1..edges.len()).rev() {
            least_depths[node] = least_depths[2 * node].min(least_depths[2 * node + 1]);
        }
        Self { post_dominators: tree, edges, least_depths, asked: EntitySet::new() }
    }

    /// Where the ways from `block` join, if they all do.
    pub fn join_after(&self, block: Block) -> Option<Block> {
        let tree = &self.post_dominators;
        tree.immediate_dominator(block).filter(|&join| tree.depth(join) != Some(0))
    }

    /// Gives the source of each edge on which `block` depends, but for edges given earlier.
    pub fn take_deciders(&mut self, block: Block, mut visit: impl FnMut(Block)) {
        let tree = &self.post_dominators;
        let Some((places, depth)) = tree.subtree(block).zip(tree.depth(block)) else { return };
        if !self.asked.insert(block) {
            return;
        }
        let first_leaf = self.edges.len();
        let leaf_at = |place| first_leaf + self.edges.partition_point(|edge| edge.0 < place);
        let mut pending = covering_nodes(leaf_at(places.start), leaf_at(places.end));
        while let Some(node) = pending.pop() {
            if self.least_depths[node] >= depth {
                continue;
            }
            if node < first_leaf {
                pending.extend([2 * node, 2 * node + 1]);
            } else {
                visit(self.edges[node - first_leaf].1);
                self.remove(node);
            }
        }
    }

    fn remove(&mut self, mut node: usize) {
        self.least_depths[node] = TAKEN;
        while node > 1 {
            self.least_depths[node / 2] = self.least_depths[node].min(self.least_depths[node ^ 1]);
            node /= 2;
        }
    }
}

/// The fewest nodes whose leaves are just those from `start` to before `end`.
fn covering_nodes(mut start: usize, mut end: usize) -> Vec<usize> {
    let mut nodes = Vec::new();
    while start < end {
        nodes.extend((start % 2 == 1).then_some(start));
        nodes.extend((end % 2 == 1).then_some(end - 1));
        (start, end) = (start.div_ceil(2), end / 2);
    }
    nodes
}

/// A body with the same blocks and every edge turned round. Its entry is one more block, which
/// stands for leaving the function.
fn reversed(scope: Scope<'_>, body: &Body) -> Body {
    let mut graph = Body::new(scope.module.context.clone());
    for _ in 0..body.block_capacity() {
        graph.create_block();
    }
    let exit = graph.create_block();
    let mut add = |block, targets: &[Block]| {
        graph.place_block(block, Region::ROOT, None);
        let branch = graph.create(NewOp::new(Opcode::IndirectBr, &[]).blocks(targets), &[]);
        graph.place(branch, Position::End(block));
    };
    add(exit, &last_blocks(body));
    for block in body.blocks() {
        add(block, &body.ordered_predecessors(block));
    }
    graph
}

/// The blocks that leave the function, and those from which it is never left.
fn last_blocks(body: &Body) -> Vec<Block> {
    let leaves = |&block: &Block| body.successors(block).is_empty();
    let mut pending: Vec<Block> = body.blocks().filter(leaves).collect();
    let mut may_leave = EntitySet::with_capacity(body.block_capacity());
    while let Some(block) = pending.pop() {
        if may_leave.insert(block) {
            pending.extend(body.predecessors(block));
        }
    }
    body.blocks().filter(|block| leaves(block) || !may_leave.contains(*block)).collect()
}
