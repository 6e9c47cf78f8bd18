//! An append-only table that gives equal items one index, shared between threads.

use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::table::Table;

const SHARDS: usize = 16;
const RECENT_SLOTS: usize = 2048;

/// The hash that [`Interner::intern`] uses, for callers of [`Interner::intern_with`].
#[inline]
pub fn hash_of<T: Hash + ?Sized>(item: &T) -> u64 {
    FxBuildHasher.hash_one(item)
}

/// Indices depend on which thread came first, so they must never order or name any output.
pub struct Interner<T> {
    items: Table<T>,
    /// One more than the index last seen for a hash. Most look-ups end here, with no lock.
    recent: Box<[AtomicU32]>,
    shards: [Mutex<HashTable<Entry>>; SHARDS],
}

/// The hash is kept so that growing a table does not touch the items.
struct Entry {
    index: u32,
    hash: u32,
}

/// Spreads a kept hash over the bits that a table reads. Some of its bits may be the same throughout
/// a table, so buckets go by the high half of the product, on which all the others bear.
#[inline]
pub fn widened_hash(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(32)
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self {
            items: Table::default(),
            recent: (0..RECENT_SLOTS).map(|_| AtomicU32::new(0)).collect(),
            shards: Default::default(),
        }
    }
}

impl<T> Interner<T> {
    /// The item that was given `index`.
    #[inline]
    pub fn get(&self, index: u32) -> &T {
        self.items.get(index as usize)
    }

    /// The item, for a caller that has the table to itself. An interned item must stay equal.
    pub fn get_mut(&mut self, index: u32) -> &mut T {
        self.items.get_mut(index as usize)
    }

    /// One more than the highest index given so far.
    pub fn len(&self) -> usize {
        self.items.count()
    }

    /// Whether nothing has been added.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Adds an item that has an identity of its own: no look-up will find it.
    pub fn push_distinct(&self, item: T) -> u32 {
        u32::try_from(self.items.push(item)).expect("the input's size bounds the number of items")
    }

    /// Interns by a borrowed key, so that a hit allocates nothing. `make` runs under a lock and
    /// must not intern into this table.
    #[inline]
    pub fn intern_with(
        &self,
        hash: u64,
        is_match: impl Fn(&T) -> bool,
        make: impl FnOnce() -> T,
    ) -> u32 {
        let hash = (hash ^ (hash >> 32)) as u32;
        let slot = &self.recent[hash as usize % RECENT_SLOTS];
        if let Some(index) = slot.load(Ordering::Acquire).checked_sub(1)
            && is_match(self.get(index))
        {
            return index;
        }
        let shard = &self.shards[(hash >> 16) as usize % SHARDS];
        let mut table = shard.lock().unwrap_or_else(PoisonError::into_inner);
        let index = table
            .entry(
                widened_hash(hash),
                |entry| entry.hash == hash && is_match(self.get(entry.index)),
                |entry| widened_hash(entry.hash),
            )
            .or_insert_with(|| Entry { index: self.push_distinct(make()), hash })
            .get()
            .index;
        slot.store(index + 1, Ordering::Release);
        index
    }
}

impl<T: Hash + Eq + Clone> Interner<T> {
    /// The index of `item`, which is cloned only if it is new.
    #[inline]
    pub fn intern(&self, item: &T) -> u32 {
        self.intern_with(hash_of(item), |known| known == item, || item.clone())
    }
}

impl<E: Hash + Eq + Clone> Interner<Box<[E]>> {
    /// The index of the list `items`, which is copied only if it is new.
    #[inline]
    pub fn intern_slice(&self, items: &[E]) -> u32 {
        self.intern_with(hash_of(items), |known| **known == *items, || items.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_agree_on_every_index() {
        let table = Interner::<u32>::default();
        let intern_all = || (0..10_000).map(|item| table.intern(&item)).collect::<Vec<_>>();
        let (first, second) = std::thread::scope(|scope| {
            let other = scope.spawn(intern_all);
            (intern_all(), other.join().unwrap())
        });
        assert_eq!(first, second);
        assert_eq!(table.len(), 10_000);
        assert!(first.iter().zip(0..).all(|(&index, item)| *table.get(index) == item));
    }
}
