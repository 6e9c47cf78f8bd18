//! The dominator tree of one region, by Lengauer and Tarjan's method with path compression.

use super::order::{BlockNumbers, Search};
use crate::{Block, Body, Definition, Op, Opcode, Region, Use, Value};

#[derive(Clone, Copy, Default)]
struct Node {
    parent: u32,
    depth: u32,
    /// The node's place in a pre-order of the tree, where its subtree takes `size` places.
    place: u32,
    size: u32,
}

/// Which blocks every path from the entry passes. It stays true while no edge changes.
///
/// As in LLVM, an unreachable block is dominated by every block, and dominates no reachable one.
#[derive(Clone)]
pub struct DomTree {
    numbers: BlockNumbers,
    blocks: Vec<Block>,
    nodes: Vec<Node>,
    tree_order: Vec<Block>,
    reverse_post_order: Vec<Block>,
}

impl DomTree {
    /// The tree of one region.
    pub fn new(body: &Body, region: Region) -> Self {
        let search = Search::new(body, region);
        let parents = immediate_dominators(body, &search);
        let Search { numbers, pre_order: blocks, post_order: mut reverse_post_order, .. } = search;
        reverse_post_order.reverse();

        let mut nodes: Vec<Node> =
            parents.iter().map(|&parent| Node { parent, size: 1, ..Node::default() }).collect();
        for number in (1..nodes.len()).rev() {
            nodes[parents[number] as usize].size += nodes[number].size;
        }
        let mut places_used = vec![1; nodes.len()];
        let mut tree_order = reverse_post_order.clone();
        for &block in reverse_post_order.iter().skip(1) {
            let number = numbers.get(block).expect("the search reached it") as usize;
            let parent = parents[number] as usize;
            nodes[number].place = nodes[parent].place + places_used[parent];
            nodes[number].depth = nodes[parent].depth + 1;
            places_used[parent] += nodes[number].size;
            tree_order[nodes[number].place as usize] = block;
        }
        Self { numbers, blocks, nodes, tree_order, reverse_post_order }
    }

    #[inline]
    fn node(&self, block: Block) -> Option<&Node> {
        self.numbers.get(block).map(|number| &self.nodes[number as usize])
    }

    /// Whether the entry reaches the block.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.numbers.get(block).is_some()
    }

    /// The reachable blocks, each before its successors except along a back edge.
    pub fn reverse_post_order(&self) -> &[Block] {
        &self.reverse_post_order
    }

    /// The reachable blocks in a pre-order of the tree, with siblings in reverse post-order.
    pub fn tree_order(&self) -> &[Block] {
        &self.tree_order
    }

    /// The places in [`Self::tree_order`] of a reachable block and of all that it dominates.
    #[inline]
    pub fn subtree(&self, block: Block) -> Option<std::ops::Range<usize>> {
        self.node(block).map(|node| node.place as usize..(node.place + node.size) as usize)
    }

    /// The nearest other block that dominates a reachable block.
    #[inline]
    pub fn immediate_dominator(&self, block: Block) -> Option<Block> {
        self.node(block).filter(|node| node.depth > 0).map(|node| self.blocks[node.parent as usize])
    }

    /// The number of other blocks that dominate a reachable block.
    #[inline]
    pub fn depth(&self, block: Block) -> Option<u32> {
        self.node(block).map(|node| node.depth)
    }

    /// The blocks whose immediate dominator is `block`, in reverse post-order.
    pub fn children(&self, block: Block) -> impl Iterator<Item = Block> {
        let mut places = self.subtree(block).unwrap_or_default();
        places.next();
        std::iter::from_fn(move || {
            let child = self.tree_order[places.next()?];
            places.start = self.subtree(child)?.end;
            Some(child)
        })
    }

    /// Whether every path to `lower` passes `upper`, which may be the same block.
    #[inline(always)]
    pub fn dominates(&self, upper: Block, lower: Block) -> bool {
        match (self.node(upper), self.node(lower)) {
            (Some(upper), Some(lower)) => lower.place.wrapping_sub(upper.place) < upper.size,
            (_, lower) => lower.is_none(),
        }
    }

    /// The nearest block that dominates two reachable blocks. This climbs the tree from `first`.
    pub fn common_dominator(&self, first: Block, second: Block) -> Option<Block> {
        std::iter::successors(Some(first), |&block| self.immediate_dominator(block))
            .find(|&block| self.dominates(block, second))
    }

    /// Whether every path to `lower` passes the edge from `source` to `target`, and that is the
    /// only edge between the two. This scans the edges into `target`.
    pub fn edge_dominates(&self, body: &Body, source: Block, target: Block, lower: Block) -> bool {
        if !self.dominates(target, lower) {
            return false;
        }
        let mut entries = body
            .predecessors(target)
            .filter(|&from| from == source || !self.dominates(target, from));
        entries.next() == Some(source) && entries.next().is_none()
    }

    /// Whether `first` runs before `second` on every path; both are in this region.
    #[inline]
    pub fn op_dominates(&self, body: &Body, first: Op, second: Op) -> bool {
        let (upper, lower) = (body.block_of(first), body.block_of(second));
        if upper == lower { body.comes_before(first, second) } else { self.dominates(upper, lower) }
    }

    /// Whether an operation put just before `op` could use `value`.
    #[inline]
    pub fn is_available(&self, body: &Body, value: Value, op: Op) -> bool {
        match body.definition(value) {
            Definition::Result(source) => match value_edge(body, source) {
                Some(target) => {
                    self.edge_dominates(body, body.block_of(source), target, body.block_of(op))
                }
                None => self.op_dominates(body, source, op),
            },
            Definition::Argument(block) => self.dominates(block, body.block_of(op)),
            Definition::Constant => true,
            Definition::Placeholder => false,
        }
    }

    /// Whether `value` could stand in the place of a use. A phi reads on its incoming edge.
    #[inline]
    pub fn is_available_at_use(&self, body: &Body, value: Value, place: Use) -> bool {
        if body.opcode(place.user) != Opcode::Phi {
            return self.is_available(body, value, place.user);
        }
        let terminator = body.terminator(body.use_block(place));
        if body.defining_op(value) == Some(terminator) {
            return value_edge(body, terminator).is_none_or(|it| it == body.block_of(place.user));
        }
        self.is_available(body, value, terminator)
    }
}

/// The successor on the way to which a terminator's result comes to exist, if it is only one.
#[inline]
fn value_edge(body: &Body, op: Op) -> Option<Block> {
    (body.opcode(op) == Opcode::Invoke).then(|| body.op_blocks(op)[0])
}

/// The immediate dominator of each block, by the numbers of the search.
fn immediate_dominators(body: &Body, search: &Search) -> Vec<u32> {
    const NONE: u32 = u32::MAX;
    let count = search.pre_order.len();
    let mut forest = Forest {
        semi: (0..count as u32).collect(),
        best: (0..count as u32).collect(),
        ancestors: search.parents.clone(),
        path: Vec::new(),
    };
    let mut dominators = vec![0; count];
    // The blocks with each semidominator, as linked lists.
    let (mut bucket_heads, mut bucket_links) = (vec![NONE; count], vec![NONE; count]);
    for number in (0..count).rev() {
        let mut waiting = bucket_heads[number];
        while waiting != NONE {
            let best = forest.least_semi_above(waiting, number as u32);
            let is_settled = forest.semi[best as usize] == forest.semi[waiting as usize];
            dominators[waiting as usize] = if is_settled { number as u32 } else { best };
            waiting = bucket_links[waiting as usize];
        }
        let sources = body.predecessors(search.pre_order[number]);
        for source in sources.filter_map(|block| search.numbers.get(block)) {
            let best = forest.least_semi_above(source, number as u32);
            forest.semi[number] = forest.semi[number].min(forest.semi[best as usize]);
        }
        let semi = forest.semi[number] as usize;
        bucket_links[number] = std::mem::replace(&mut bucket_heads[semi], number as u32);
    }
    for number in 1..count {
        if dominators[number] != forest.semi[number] {
            dominators[number] = dominators[dominators[number] as usize];
        }
    }
    dominators
}

/// The part of the search tree that is processed so far: the nodes numbered above a bound.
struct Forest {
    semi: Vec<u32>,
    best: Vec<u32>,
    ancestors: Vec<u32>,
    path: Vec<u32>,
}

impl Forest {
    /// Of `node` and its ancestors above `bound`, the one with the least semidominator.
    #[inline]
    fn least_semi_above(&mut self, node: u32, bound: u32) -> u32 {
        if node > bound && self.ancestors[node as usize] > bound {
            self.compress(node, bound);
        }
        self.best[node as usize]
    }

    fn compress(&mut self, node: u32, bound: u32) {
        let mut top = node;
        while top > bound && self.ancestors[top as usize] > bound {
            self.path.push(top);
            top = self.ancestors[top as usize];
        }
        while let Some(below) = self.path.pop() {
            let (below, above) = (below as usize, self.ancestors[below as usize] as usize);
            if self.semi[self.best[above] as usize] < self.semi[self.best[below] as usize] {
                self.best[below] = self.best[above];
            }
            self.ancestors[below] = self.ancestors[above];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{NewOp, Position};

    fn reached_without(body: &Body, removed: Option<Block>) -> Vec<Block> {
        let (mut seen, mut pending) = (Vec::new(), vec![body.entry()]);
        while let Some(block) = pending.pop() {
            if Some(block) != removed && !seen.contains(&block) {
                seen.push(block);
                pending.extend(body.successors(block));
            }
        }
        seen
    }

    #[test]
    fn agrees_with_the_definition_on_random_graphs() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let mut body = Body::new(Default::default());
            let blocks: Vec<Block> =
                (0..random.usize(1..14)).map(|_| body.create_block()).collect();
            for &block in &blocks {
                body.place_block(block, Region::ROOT, None);
                let targets: Vec<Block> =
                    (0..random.usize(0..4)).map(|_| blocks[random.usize(..blocks.len())]).collect();
                let branch = body.create(NewOp::new(Opcode::IndirectBr, &[]).blocks(&targets), &[]);
                body.place(branch, Position::End(block));
            }
            let tree = DomTree::new(&body, Region::ROOT);
            for &upper in &blocks {
                let avoiding = reached_without(&body, Some(upper));
                for &lower in &blocks {
                    assert_eq!(tree.dominates(upper, lower), !avoiding.contains(&lower));
                    let is_child = tree.children(upper).any(|child| child == lower);
                    assert_eq!(is_child, tree.immediate_dominator(lower) == Some(upper));
                }
            }
            assert_eq!(tree.tree_order().len(), reached_without(&body, None).len());
        }
    }
}
