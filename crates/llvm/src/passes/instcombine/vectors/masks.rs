//! The shapes that the mask of a shuffle may have.

use foldwright_ir::{Detail, Value};

/// The entry of a mask for a lane that is poison.
pub(super) const POISON: u32 = Detail::POISON_LANE;

/// A `shufflevector`.
#[derive(Clone, Copy)]
pub(super) struct Shuffle<'m> {
    pub result: Value,
    pub sources: [Value; 2],
    /// Has one entry if the vectors are scalable.
    pub mask: &'m [u32],
    /// The lanes of each source; one if they are scalable.
    pub width: u32,
    pub is_scalable: bool,
    /// Whether the second source is poison.
    pub is_unary: bool,
}

/// Each lane of the result that is not poison, with its entry.
pub(super) fn defined(mask: &[u32]) -> impl Iterator<Item = (u32, u32)> + Clone {
    (0..).zip(mask.iter().copied()).filter(|it| it.1 != POISON)
}

/// The mask with another entry for each that is not poison.
pub(super) fn mapped(mask: &[u32], mut map: impl FnMut(u32) -> u32) -> Vec<u32> {
    mask.iter().map(|&entry| if entry == POISON { entry } else { map(entry) }).collect()
}

/// The entry that all lanes have, but for those that are poison.
pub(super) fn splat_entry(mask: &[u32]) -> Option<u32> {
    let first = defined(mask).next()?.1;
    defined(mask).all(|it| it.1 == first).then_some(first)
}

/// The mask that lengthens a vector of `width` lanes with poison.
pub(super) fn padding(width: u32, lanes: u32) -> Vec<u32> {
    (0..lanes).map(|lane| if lane < width { lane } else { POISON }).collect()
}

impl Shuffle<'_> {
    pub fn lanes(&self) -> u32 {
        self.mask.len() as u32
    }

    pub fn has_poison(&self) -> bool {
        self.mask.contains(&POISON)
    }

    /// Which source an entry names, and the lane of that.
    pub fn split(&self, entry: u32) -> (usize, u32) {
        (usize::from(entry >= self.width), entry % self.width)
    }

    /// The mask for the same shuffle with its sources exchanged.
    pub fn commuted(&self) -> Vec<u32> {
        mapped(self.mask, |entry| (entry + self.width) % (2 * self.width))
    }

    /// Whether each lane stays in its place, and both sources give some.
    pub fn is_blend(&self) -> bool {
        self.lanes() == self.width
            && defined(self.mask).all(|(lane, entry)| entry % self.width == lane)
            && [0, 1].iter().all(|&side| defined(self.mask).any(|it| self.split(it.1).0 == side))
    }

    /// Whether the lanes are those of the sources, one after the other, as far as they go.
    pub fn is_in_order(&self) -> bool {
        !self.is_scalable && defined(self.mask).all(|(lane, entry)| lane == entry)
    }

    /// Whether this gives the first lanes of its only source, and not all of them.
    pub fn is_prefix(&self) -> bool {
        self.is_unary && self.lanes() < self.width && self.is_in_order()
    }

    /// Whether this lengthens its only source with poison.
    pub fn is_padding(&self) -> bool {
        self.is_unary && self.lanes() > self.width && self.is_in_order()
    }

    pub fn is_concatenation(&self) -> bool {
        !self.is_unary && self.lanes() == 2 * self.width && self.is_in_order()
    }

    /// Whether each lane of the only source is taken once.
    pub fn is_permutation(&self) -> bool {
        let mut entries = self.mask.to_vec();
        entries.sort_unstable();
        !self.is_scalable && entries.into_iter().eq(0..self.width)
    }
}
