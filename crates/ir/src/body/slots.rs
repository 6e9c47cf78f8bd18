//! The arena behind operands and successors.
//!
//! Each operation owns a run of slots, so its operands are one slice. Each slot is also a node of
//! an intrusive list of the slots that name the same target, which makes edits constant-time.

use super::Op;

const END: u32 = u32::MAX;
/// In `previous`, marks a slot that is reserved for its owner to grow into.
const SPARE: u32 = u32::MAX - 1;

/// A run of consecutive slots, values or regions.
#[derive(Clone, Copy, Default)]
pub(super) struct Run {
    pub start: u32,
    pub len: u32,
}

impl Run {
    #[inline]
    pub fn slots(self) -> std::ops::Range<u32> {
        self.start..self.start + self.len
    }

    #[inline]
    pub fn slot(self, index: usize) -> u32 {
        assert!(index < self.len as usize, "no such operand or successor");
        self.start + index as u32
    }
}

/// The list of slots that name one target, kept by that target.
#[derive(Clone, Copy)]
pub(super) struct Referrers {
    first: u32,
    pub count: u32,
}

impl Default for Referrers {
    fn default() -> Self {
        Self { first: END, count: 0 }
    }
}

#[derive(Clone, Copy)]
struct Node {
    owner: Op,
    previous: u32,
    next: u32,
}

#[derive(Clone)]
pub(super) struct Slots<T> {
    targets: Vec<T>,
    nodes: Vec<Node>,
}

impl<T: Copy> Slots<T> {
    pub fn with_capacity(slots: usize) -> Self {
        Self { targets: Vec::with_capacity(slots), nodes: Vec::with_capacity(slots) }
    }

    pub fn shrink_to_fit(&mut self) {
        self.targets.shrink_to_fit();
        self.nodes.shrink_to_fit();
    }

    pub fn count(&self) -> usize {
        self.targets.len()
    }

    #[inline]
    pub fn targets(&self, run: Run) -> &[T] {
        &self.targets[run.start as usize..][..run.len as usize]
    }

    #[inline]
    pub fn target(&self, slot: u32) -> T {
        self.targets[slot as usize]
    }

    #[inline]
    pub fn owner(&self, slot: u32) -> Op {
        self.nodes[slot as usize].owner
    }

    /// Changes a slot that is in no list.
    #[inline]
    pub fn set(&mut self, slot: u32, target: T) {
        self.targets[slot as usize] = target;
    }

    /// A new run whose slots are in no list.
    #[inline]
    pub fn allocate(&mut self, owner: Op, targets: &[T]) -> Run {
        let run = Run { start: self.targets.len() as u32, len: targets.len() as u32 };
        for &target in targets {
            self.targets.push(target);
            self.nodes.push(Node { owner, previous: END, next: END });
        }
        run
    }

    /// Whether the run can take one more slot where it is.
    pub fn has_spare(&self, owner: Op, run: Run) -> bool {
        let after = self.nodes.get((run.start + run.len) as usize);
        after.is_some_and(|node| node.owner == owner && node.previous == SPARE)
    }

    /// Copies a run whose slots are in no list to the end, with as much room again to grow.
    pub fn relocate(&mut self, owner: Op, run: Run, filler: T) -> Run {
        let targets = self.targets(run).to_vec();
        let moved = self.allocate(owner, &targets);
        let total = self.targets.len() + targets.len() + 1;
        self.targets.resize(total, filler);
        self.nodes.resize(total, Node { owner, previous: SPARE, next: END });
        moved
    }

    /// Grows a run into its spare slot, which it returns.
    pub fn grow(&mut self, run: &mut Run, target: T) -> u32 {
        let slot = run.start + run.len;
        run.len += 1;
        self.set(slot, target);
        self.nodes[slot as usize].previous = END;
        slot
    }

    /// Gives up the last slot of a run, which must be in no list.
    pub fn shrink(&mut self, run: &mut Run) {
        run.len -= 1;
        self.nodes[(run.start + run.len) as usize].previous = SPARE;
    }

    #[inline]
    pub fn link(&mut self, slot: u32, list: &mut Referrers) {
        let node = &mut self.nodes[slot as usize];
        (node.previous, node.next) = (END, list.first);
        if list.first != END {
            self.nodes[list.first as usize].previous = slot;
        }
        list.first = slot;
        list.count += 1;
    }

    #[inline]
    pub fn unlink(&mut self, slot: u32, list: &mut Referrers) {
        let Node { previous, next, .. } = self.nodes[slot as usize];
        match previous {
            END => list.first = next,
            _ => self.nodes[previous as usize].next = next,
        }
        if next != END {
            self.nodes[next as usize].previous = previous;
        }
        list.count -= 1;
    }

    #[inline]
    pub fn iter(&self, list: Referrers) -> impl Iterator<Item = u32> {
        let present = |slot: u32| (slot != END).then_some(slot);
        std::iter::successors(present(list.first), move |&slot| {
            present(self.nodes[slot as usize].next)
        })
    }
}
