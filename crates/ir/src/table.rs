//! A list that threads add to through a shared reference, and whose items never move.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

const CHUNK: usize = 256;
const CHUNKS: usize = 256;
const IN_CHUNKS: usize = CHUNK * CHUNKS;

type Chunk<T> = [OnceLock<T>; CHUNK];

/// The first items, which are the most read, are in chunks of one size: finding one takes a shift
/// where `boxcar` takes a logarithm, and that was 7% of a run.
pub(crate) struct Table<T> {
    chunks: Box<[OnceLock<Box<Chunk<T>>>; CHUNKS]>,
    rest: boxcar::Vec<T>,
    count: AtomicUsize,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        let chunks = Box::new([const { OnceLock::new() }; CHUNKS]);
        Self { chunks, rest: boxcar::Vec::new(), count: AtomicUsize::new(0) }
    }
}

impl<T> Table<T> {
    /// The item that was given `index`.
    #[inline]
    pub fn get(&self, index: usize) -> &T {
        let chunk = self.chunks.get(index / CHUNK).and_then(OnceLock::get);
        chunk.and_then(|it| it[index % CHUNK].get()).unwrap_or_else(|| self.get_later(index))
    }

    #[cold]
    #[inline(never)]
    fn get_later(&self, index: usize) -> &T {
        &self.rest[index.wrapping_sub(IN_CHUNKS)]
    }

    /// The same, for a caller that has the table to itself.
    pub fn get_mut(&mut self, index: usize) -> &mut T {
        let item = match self.chunks.get_mut(index / CHUNK) {
            Some(chunk) => chunk.get_mut().and_then(|it| it[index % CHUNK].get_mut()),
            None => self.rest.get_mut(index - IN_CHUNKS),
        };
        item.expect("the index came from this table")
    }

    /// One more than the highest index given so far.
    pub fn count(&self) -> usize {
        self.count.load(Ordering::Acquire)
    }

    /// Adds an item, and gives its index.
    pub fn push(&self, item: T) -> usize {
        let index = self.count.fetch_add(1, Ordering::AcqRel);
        let Some(chunk) = self.chunks.get(index / CHUNK) else {
            return IN_CHUNKS + self.rest.push(item);
        };
        let chunk = chunk.get_or_init(|| Box::new([const { OnceLock::new() }; CHUNK]));
        chunk[index % CHUNK].get_or_init(|| item);
        index
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_from_several_threads_keep_their_indices_past_the_chunks() {
        let mut table = Table::default();
        let add = |first: usize| -> Vec<(usize, usize)> {
            (first..first + IN_CHUNKS).map(|item| (table.push(item), item)).collect()
        };
        let added = std::thread::scope(|scope| {
            let other = scope.spawn(|| add(IN_CHUNKS));
            [add(0), other.join().unwrap()].concat()
        });
        assert_eq!(table.count(), 2 * IN_CHUNKS);
        for (index, item) in added {
            assert_eq!(*table.get(index), item);
            assert_eq!(*table.get_mut(index), item);
        }
    }
}
