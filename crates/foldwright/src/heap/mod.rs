//! The command's memory allocator on Linux.
//!
//! A run is short and keeps most of what it allocates, so its cost is that of first touching
//! memory: about 1 ms for each megabyte in small pages, and a fifth of that in huge ones. Huge
//! pages need a dense heap, since one byte makes a whole page resident. Allocators that keep each
//! size apart took 40 MB more with them. So this is one `dlmalloc` heap in huge pages, with a
//! [cache] of small blocks for each thread, and a mapping of its own for each giant block.
//!
//! Invariant: a block's layout alone says which of the three it came from.

#![expect(unsafe_code, reason = "an allocator hands out raw memory")]

mod cache;
mod pages;

use std::alloc::{GlobalAlloc, Layout};
use std::sync::{Mutex, MutexGuard, PoisonError};

use dlmalloc::Dlmalloc;

use self::cache::Class;
use self::pages::HugePages;

/// From this size on, a block grows with no copy and goes back to the system when it is freed.
const GIANT: usize = 8 << 20;
/// The alignment that every block has without asking.
const USUAL_ALIGNMENT: usize = 2 * size_of::<usize>();

static SHARED: Mutex<Dlmalloc<HugePages>> = Mutex::new(Dlmalloc::new_with_allocator(HugePages));

fn shared() -> MutexGuard<'static, Dlmalloc<HugePages>> {
    SHARED.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Cache(Class),
    Shared,
    Mapping,
}

impl Origin {
    #[inline]
    fn of(size: usize, alignment: usize) -> Self {
        match Class::holding(size) {
            _ if alignment > USUAL_ALIGNMENT => Self::Shared,
            Some(class) => Self::Cache(class),
            None if size < GIANT => Self::Shared,
            None => Self::Mapping,
        }
    }
}

pub(crate) struct Heap;

#[inline(never)]
fn allocate_large(layout: Layout) -> *mut u8 {
    match Origin::of(layout.size(), layout.align()) {
        Origin::Mapping => pages::map(layout.size()),
        // SAFETY: the layout is valid.
        _ => unsafe { shared().malloc(layout.size(), layout.align()) },
    }
}

/// # Safety
/// `block` came from [`allocate_large`] with this layout, and is not used again.
#[inline(never)]
unsafe fn free_large(block: *mut u8, layout: Layout) {
    // SAFETY: the block goes back to where it came from.
    unsafe {
        match Origin::of(layout.size(), layout.align()) {
            Origin::Mapping => pages::unmap(block, layout.size()),
            _ => shared().free(block, layout.size(), layout.align()),
        }
    }
}

// SAFETY: each origin gives distinct blocks of at least the size and alignment asked for, and the
// caller hands back a block with the layout that it was given for, hence to the same origin.
unsafe impl GlobalAlloc for Heap {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match Origin::of(layout.size(), layout.align()) {
            Origin::Cache(class) => class.take(),
            _ => allocate_large(layout),
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe {
            match Origin::of(layout.size(), layout.align()) {
                Origin::Cache(class) => class.give_back(block),
                _ => free_large(block, layout),
            }
        }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        unsafe {
            let block = self.alloc(layout);
            if !block.is_null() && Origin::of(layout.size(), layout.align()) != Origin::Mapping {
                block.write_bytes(0, layout.size());
            }
            block
        }
    }

    unsafe fn realloc(&self, block: *mut u8, old: Layout, size: usize) -> *mut u8 {
        let origin = Origin::of(old.size(), old.align());
        unsafe {
            match origin {
                _ if origin != Origin::of(size, old.align()) => {
                    let moved = self.alloc(Layout::from_size_align_unchecked(size, old.align()));
                    if !moved.is_null() {
                        moved.copy_from_nonoverlapping(block, size.min(old.size()));
                        self.dealloc(block, old);
                    }
                    moved
                }
                Origin::Cache(_) => block,
                Origin::Shared => shared().realloc(block, old.size(), old.align(), size),
                Origin::Mapping => pages::resize(block, old.size(), size),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Blocks that overlapped, or lost bytes in a move, would not all keep their own byte.
    fn churn(seed: u64, blocks: &mut [Vec<u8>]) {
        let mut random = fastrand::Rng::with_seed(seed);
        for round in 0..4000 {
            let most_bits = if round % 100 == 0 { 24 } else { 14 };
            let limit = 1 << random.u32(1..=most_bits);
            let (size, index) = (random.usize(1..limit), random.usize(..blocks.len()));
            let (block, byte) = (&mut blocks[index], index as u8);
            assert!(*block == vec![byte; block.len()]);
            if random.bool() {
                *block = vec![0; size];
                assert!(block.iter().all(|&it| it == 0));
                block.fill(byte);
            } else {
                block.resize(size, byte);
                block.shrink_to_fit();
            }
        }
    }

    #[test]
    fn blocks_keep_their_bytes_across_sizes_and_threads() {
        let mut sets = vec![vec![Vec::new(); 200]; 3];
        for round in 0..2 {
            std::thread::scope(|scope| {
                for (seed, blocks) in (10 * round..).zip(&mut sets) {
                    scope.spawn(move || churn(seed, blocks));
                }
            });
        }
    }

    #[test]
    fn every_alignment_is_kept() {
        for (size, bits) in
            [1, 100, 5000, GIANT].into_iter().flat_map(|it| [it; 14].into_iter().zip(0..))
        {
            let layout = Layout::from_size_align(size, 1 << bits).unwrap();
            unsafe {
                let grown = Heap.realloc(Heap.alloc(layout), layout, 2 * size);
                assert!(!grown.is_null() && grown.addr().is_multiple_of(layout.align()));
                Heap.dealloc(grown, Layout::from_size_align(2 * size, layout.align()).unwrap());
            }
        }
    }

    #[test]
    fn a_block_that_cannot_be_had_is_an_error() {
        assert!(Vec::<u8>::new().try_reserve(isize::MAX as usize / 2).is_err());
    }
}
