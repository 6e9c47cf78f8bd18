//! Doubly linked sequences whose members can be compared by position in constant time.

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::{PackedOption, ReservedValue};

/// The distance between the ranks of members that were appended.
const STRIDE: u64 = 1 << 20;

/// The first and last member of one sequence, kept by its owner.
#[derive(Clone, Copy)]
pub(super) struct Ends<K: ReservedValue> {
    pub first: PackedOption<K>,
    pub last: PackedOption<K>,
}

impl<K: ReservedValue> Default for Ends<K> {
    fn default() -> Self {
        Self { first: None.into(), last: None.into() }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Link<K: ReservedValue, Owner: ReservedValue> {
    pub previous: PackedOption<K>,
    pub next: PackedOption<K>,
    pub owner: PackedOption<Owner>,
    /// Grows strictly along a sequence.
    pub rank: u64,
}

/// The links of all members `K`, each in the sequence of at most one `Owner`.
#[derive(Clone)]
pub(super) struct Sequences<K: ReservedValue, Owner: ReservedValue> {
    links: Vec<Link<K, Owner>>,
}

impl<K: EntityRef + ReservedValue, Owner: Copy + ReservedValue> Sequences<K, Owner> {
    pub fn with_capacity(members: usize) -> Self {
        Self { links: Vec::with_capacity(members) }
    }

    pub fn shrink_to_fit(&mut self) {
        self.links.shrink_to_fit();
    }

    /// Makes room for one more member, which is in no sequence yet.
    #[inline]
    pub fn add_member(&mut self) {
        let (previous, next, owner) = (None.into(), None.into(), None.into());
        self.links.push(Link { previous, next, owner, rank: 0 });
    }

    #[inline]
    pub fn link(&self, member: K) -> &Link<K, Owner> {
        &self.links[member.index()]
    }

    #[inline]
    fn link_mut(&mut self, member: K) -> &mut Link<K, Owner> {
        &mut self.links[member.index()]
    }

    /// Puts `member` before `next`, or last if there is none.
    #[inline]
    pub fn insert(&mut self, member: K, owner: Owner, ends: &mut Ends<K>, next: Option<K>) {
        debug_assert!(self.link(member).owner.is_none());
        let previous = match next {
            Some(next) => std::mem::replace(&mut self.link_mut(next).previous, member.into()),
            None => std::mem::replace(&mut ends.last, member.into()),
        };
        let floor = match previous.expand() {
            Some(previous) => {
                self.link_mut(previous).next = member.into();
                self.link(previous).rank
            }
            None => {
                ends.first = member.into();
                0
            }
        };
        *self.link_mut(member) =
            Link { previous, next: next.into(), owner: owner.into(), rank: floor + STRIDE };
        if next.is_some() {
            self.rank_from(member, floor);
        }
    }

    /// Ranks `member` above `floor`, spreading out as few followers as give it room. Stopping
    /// where the room exceeds the square of the count makes the amortised cost logarithmic.
    fn rank_from(&mut self, member: K, floor: u64) {
        let (mut count, mut last) = (1, member);
        let step = loop {
            let Some(next) = self.link(last).next.expand() else { break STRIDE };
            let room = self.link(next).rank - floor;
            if room > count * count {
                break room / (count + 1);
            }
            (count, last) = (count + 1, next);
        };
        let mut current = member;
        for position in 1..=count {
            let link = self.link_mut(current);
            link.rank = floor + position * step;
            current = link.next.expand().unwrap_or(current);
        }
    }

    #[inline]
    pub fn remove(&mut self, member: K, ends: &mut Ends<K>) {
        let Link { previous, next, .. } = *self.link(member);
        match previous.expand() {
            Some(previous) => self.link_mut(previous).next = next,
            None => ends.first = next,
        }
        match next.expand() {
            Some(next) => self.link_mut(next).previous = previous,
            None => ends.last = previous,
        }
        let link = self.link_mut(member);
        (link.previous, link.next, link.owner) = (None.into(), None.into(), None.into());
    }
}
