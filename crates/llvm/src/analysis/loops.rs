//! The natural loops of a function, and how they nest.
//!
//! The blocks are kept in one list, in which each loop is a run that starts with its header and
//! ends with the runs of its inner loops. So the forest's size does not grow with its depth.

use std::ops::Range;

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use foldwright_ir::{Block, Body, DomTree, Op, Opcode, Value};

use crate::Scope;
use crate::module::{AttachmentKind, Field};

/// A loop of one [`LoopForest`]. An outer loop is less than the loops inside it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Loop(u32);
entity_impl!(Loop, "loop");

struct LoopData {
    parent: Option<Loop>,
    depth: u32,
    /// The index after that of the last loop inside this one.
    nest_end: usize,
    /// Where the loop's blocks are in the list, and where those of its inner loops start.
    places: Range<usize>,
    inner_start: usize,
}

/// The loops of a function. It stays true while no edge changes.
///
/// Unreachable blocks, and blocks made later, are in no loop. A cycle with two entries is no loop.
pub struct LoopForest {
    /// In pre-order, with siblings in the reverse post-order of their headers.
    loops: PrimaryMap<Loop, LoopData>,
    innermost: Vec<Option<Loop>>,
    blocks: Vec<Block>,
    /// A segment tree over `blocks` of the least and greatest place that they branch to.
    reach: Vec<(usize, usize)>,
}

impl LoopForest {
    /// Finds the loops, in nearly linear time.
    pub fn new(body: &Body, dominators: &DomTree) -> Self {
        let mut forest = Self {
            loops: PrimaryMap::new(),
            innermost: vec![None; body.block_capacity()],
            blocks: Vec::new(),
            reach: Vec::new(),
        };
        forest.lay_out(dominators, &enclosing_headers(body, dominators));
        forest.index_branches(body);
        forest
    }

    /// Numbers the loops and lists their blocks.
    fn lay_out(&mut self, dominators: &DomTree, nesting: &Nesting) {
        let mut members: Vec<Vec<Block>> = vec![Vec::new(); self.innermost.len()];
        let mut pending = Vec::new();
        for &block in dominators.reverse_post_order().iter().rev() {
            match nesting.enclosing[block.index()] {
                Some(header) => members[header.index()].push(block),
                None if nesting.is_header[block.index()] => pending.push((block, None)),
                None => {}
            }
        }
        while let Some((header, parent)) = pending.pop() {
            let (own, start) = (self.loops.next_key(), self.blocks.len());
            let members = &members[header.index()];
            let is_header = |block: &&Block| nesting.is_header[block.index()];
            pending.extend(members.iter().filter(is_header).map(|&inner| (inner, Some(own))));
            self.blocks.push(header);
            self.blocks.extend(members.iter().rev().filter(|block| !is_header(block)));
            for block in &self.blocks[start..] {
                self.innermost[block.index()] = Some(own);
            }
            self.loops.push(LoopData {
                parent,
                depth: parent.map_or(1, |outer| self.depth(outer) + 1),
                nest_end: own.index() + 1,
                places: start..self.blocks.len(),
                inner_start: self.blocks.len(),
            });
        }
        for inner in self.loops.keys().rev() {
            let LoopData { parent, nest_end, places: Range { end, .. }, .. } = self.loops[inner];
            if let Some(outer) = parent.map(|outer| &mut self.loops[outer]) {
                outer.nest_end = outer.nest_end.max(nest_end);
                outer.places.end = outer.places.end.max(end);
            }
        }
    }

    fn index_branches(&mut self, body: &Body) {
        const NOWHERE: (usize, usize) = (usize::MAX, 0);
        let join = |a: (usize, usize), b: (usize, usize)| (a.0.min(b.0), a.1.max(b.1));
        let leaves = self.blocks.len().next_power_of_two();
        self.reach = vec![NOWHERE; 2 * leaves];
        for (place, &block) in self.blocks.iter().enumerate() {
            // The header of a block's own loop is inside just the runs that the block is inside.
            let places = body.successors(block).iter().map(|&target| {
                self.innermost(target).map_or(usize::MAX, |it| self.loops[it].places.start)
            });
            self.reach[leaves + place] = places.map(|it| (it, it)).fold(NOWHERE, join);
        }
        for node in (1..leaves).rev() {
            self.reach[node] = join(self.reach[2 * node], self.reach[2 * node + 1]);
        }
    }

    /// All the loops, each before its inner loops.
    pub fn loops(&self) -> impl DoubleEndedIterator<Item = Loop> + ExactSizeIterator + use<> {
        self.loops.keys()
    }

    /// The loop and all those inside it, each before its inner loops. Siblings are in the order
    /// that control meets them.
    pub fn nest(&self, outer: Loop) -> impl DoubleEndedIterator<Item = Loop> + use<> {
        (outer.index()..self.loops[outer].nest_end).map(Loop::new)
    }

    /// As [`Self::nest`], but each loop is after its inner loops.
    pub fn nest_from_inside(&self, outer: Loop) -> Vec<Loop> {
        let mut order: Vec<Loop> = self.nest(outer).rev().collect();
        order.sort_by_key(|&it| self.loops[it].nest_end);
        order
    }

    /// The loops directly inside `outer`, or the outermost ones.
    pub fn children(&self, outer: Option<Loop>) -> impl Iterator<Item = Loop> {
        let mut indices =
            outer.map_or(0..self.loops.len(), |it| it.index() + 1..self.loops[it].nest_end);
        std::iter::from_fn(move || {
            let child = Loop::new(indices.next()?);
            indices.start = self.loops[child].nest_end;
            Some(child)
        })
    }

    /// The block through which the loop is entered.
    pub fn header(&self, of: Loop) -> Block {
        self.blocks[self.loops[of].places.start]
    }

    /// The loop directly around this one.
    pub fn parent(&self, of: Loop) -> Option<Loop> {
        self.loops[of].parent
    }

    /// How many loops the header is in: 1 for an outermost loop.
    pub fn depth(&self, of: Loop) -> u32 {
        self.loops[of].depth
    }

    /// The innermost loop that has the block.
    pub fn innermost(&self, block: Block) -> Option<Loop> {
        *self.innermost.get(block.index())?
    }

    /// The loop whose header the block is.
    pub fn headed_by(&self, block: Block) -> Option<Loop> {
        self.innermost(block).filter(|&it| self.header(it) == block)
    }

    /// Whether `inner` is `outer` or is inside it.
    pub fn encloses(&self, outer: Loop, inner: Loop) -> bool {
        (outer.index()..self.loops[outer].nest_end).contains(&inner.index())
    }

    /// Whether the block is in the loop, at any depth.
    pub fn contains(&self, outer: Loop, block: Block) -> bool {
        self.innermost(block).is_some_and(|inner| self.encloses(outer, inner))
    }

    /// Whether the value is defined in the loop, at any depth.
    pub fn defines(&self, body: &Body, outer: Loop, value: Value) -> bool {
        body.defining_block(value).is_some_and(|block| self.contains(outer, block))
    }

    /// The loop's [own blocks](Self::own_blocks), and then the blocks of each inner loop.
    pub fn blocks(&self, of: Loop) -> &[Block] {
        &self.blocks[self.loops[of].places.clone()]
    }

    /// The blocks that are in no inner loop, in reverse post-order, so the header is first.
    pub fn own_blocks(&self, of: Loop) -> &[Block] {
        &self.blocks[self.loops[of].places.start..self.loops[of].inner_start]
    }

    /// The source of each edge back to the header, in no fixed order.
    pub fn latches(&self, body: &Body, of: Loop) -> impl Iterator<Item = Block> {
        body.predecessors(self.header(of)).filter(move |&block| self.contains(of, block))
    }

    /// The source of the back edge, if there is only one such edge.
    pub fn latch(&self, body: &Body, of: Loop) -> Option<Block> {
        let mut latches = self.latches(body, of);
        latches.next().filter(|_| latches.next().is_none())
    }

    /// The source of the only edge into the loop, if that is a plain jump.
    pub fn preheader(&self, body: &Body, of: Loop) -> Option<Block> {
        let mut entries = body.predecessors(self.header(of)).filter(|&it| !self.contains(of, it));
        let only = entries.next().filter(|_| entries.next().is_none())?;
        (body.opcode(body.terminator(only)) == Opcode::Br).then_some(only)
    }

    /// The source and the target of each edge out of the loop.
    pub fn exits(&self, body: &Body, of: Loop) -> impl Iterator<Item = (Block, Block)> {
        self.exiting_blocks(of).flat_map(move |source| {
            let outside = body.successors(source).iter().filter(move |&&it| !self.contains(of, it));
            outside.map(move |&target| (source, target))
        })
    }

    /// The blocks with an edge out of the loop, in the order of [`Self::blocks`]. Each is found in
    /// logarithmic time, however large the loop is.
    pub fn exiting_blocks(&self, of: Loop) -> impl Iterator<Item = Block> {
        let Range { start, end } = self.loops[of].places;
        let mut pending = vec![(1, 0, self.reach.len() / 2)];
        std::iter::from_fn(move || {
            while let Some((node, first, count)) = pending.pop() {
                let (least, greatest) = self.reach[node];
                if first >= end || first + count <= start || least >= start && greatest < end {
                    continue;
                }
                if count == 1 {
                    return Some(self.blocks[first]);
                }
                let half = count / 2;
                pending.extend([(2 * node + 1, first + half, half), (2 * node, first, half)]);
            }
            None
        })
    }
}

impl Scope<'_> {
    /// Whether the terminator of a latch has `llvm.loop.mustprogress`.
    pub fn promises_progress(&self, body: &Body, terminator: Op) -> bool {
        self.loop_property(body, terminator, "llvm.loop.mustprogress").is_some()
    }

    /// The operands of a property in the `!llvm.loop` of a latch's terminator.
    pub fn loop_property(&self, body: &Body, terminator: Op, name: &str) -> Option<&[Field]> {
        let metadata = &self.module.metadata;
        let node = self.module.attachment(body, terminator, AttachmentKind::Loop)?;
        metadata.fields(node).iter().find_map(|property| {
            let (&tag, operands) = metadata.fields(property.link()?).split_first()?;
            (metadata.string(tag)? == name.as_bytes()).then_some(operands)
        })
    }
}

/// Which blocks head a loop, and for each block the nearest other header whose loop has it.
struct Nesting {
    is_header: Vec<bool>,
    enclosing: Vec<Option<Block>>,
}

/// Walks back from the latches of each loop, inner loops first. A finished loop is stepped over
/// as if it were only its header.
fn enclosing_headers(body: &Body, dominators: &DomTree) -> Nesting {
    let count = body.block_capacity();
    let mut nesting = Nesting { is_header: vec![false; count], enclosing: vec![None; count] };
    let mut merged_into: Vec<Block> = (0..count).map(Block::new).collect();
    let sources = |block| body.predecessors(block).filter(|&it| dominators.is_reachable(it));
    let mut pending = Vec::new();
    for &header in dominators.tree_order().iter().rev() {
        pending.extend(sources(header).filter(|&source| dominators.dominates(header, source)));
        nesting.is_header[header.index()] = !pending.is_empty();
        while let Some(mut block) = pending.pop() {
            while merged_into[block.index()] != block {
                merged_into[block.index()] = merged_into[merged_into[block.index()].index()];
                block = merged_into[block.index()];
            }
            if block != header {
                merged_into[block.index()] = header;
                nesting.enclosing[block.index()] = Some(header);
                pending.extend(sources(block));
            }
        }
    }
    nesting
}
