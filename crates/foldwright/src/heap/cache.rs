//! Each thread's free small blocks, so that most allocations take no lock.
//!
//! Invariant: a block in a list came from the shared heap with its class's size, belongs to no one
//! else, and starts with the address of the next.

use std::cell::Cell;
use std::ptr::null_mut;

use super::shared;

/// `dlmalloc` rounds up to a multiple of two words, of which it keeps one for itself.
const STEP: usize = 2 * size_of::<usize>();
const OVERHEAD: usize = size_of::<usize>();
const CLASSES: usize = 128;
/// About how many bytes move to or from the shared heap under one lock.
const BATCH_BYTES: usize = 1024;
/// A list that grows to this length gives half of its blocks back.
const LONGEST_LIST: usize = 32;

struct List {
    first: Cell<*mut u8>,
    length: Cell<usize>,
}

impl List {
    #[inline]
    fn pop(&self) -> *mut u8 {
        let block = self.first.get();
        if !block.is_null() {
            // SAFETY: the block is in the list.
            self.first.set(unsafe { block.cast::<*mut u8>().read() });
            self.length.set(self.length.get() - 1);
        }
        block
    }

    /// # Safety
    /// `block` is of this list's class, and the caller gives it up.
    #[inline]
    unsafe fn push(&self, block: *mut u8) {
        // SAFETY: every block has the size and alignment of a pointer.
        unsafe { block.cast::<*mut u8>().write(self.first.replace(block)) };
        self.length.set(self.length.get() + 1);
    }

    #[cold]
    fn shorten_to(&self, length: usize) {
        let mut heap = shared();
        for _ in length..self.length.get() {
            // SAFETY: the block came from this heap, and has left the list.
            unsafe { heap.c_free(self.pop()) };
        }
    }
}

/// Empties a thread's lists when it ends. They have no destructor of their own, which would cost a
/// test at each use.
struct Sweeper;

impl Drop for Sweeper {
    fn drop(&mut self) {
        LISTS.with(|lists| lists.iter().for_each(|list| list.shorten_to(0)));
    }
}

thread_local! {
    static LISTS: [List; CLASSES] = const {
        [const { List { first: Cell::new(null_mut()), length: Cell::new(0) } }; CLASSES]
    };
    static SWEEPER: Sweeper = const { Sweeper };
}

/// The blocks of one size.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Class(usize);

impl Class {
    /// The class for blocks of this size, if they are small.
    #[inline]
    pub fn holding(size: usize) -> Option<Self> {
        let index = (size + OVERHEAD - 1) / STEP;
        (index < CLASSES).then_some(Self(index))
    }

    /// A block, or null if there is no memory left.
    #[inline]
    pub fn take(self) -> *mut u8 {
        let block = LISTS.with(|lists| lists[self.0].pop());
        if block.is_null() { self.refill_and_take() } else { block }
    }

    #[cold]
    fn refill_and_take(self) -> *mut u8 {
        // A thread that is ending has no sweeper, and leaves these few blocks behind.
        let _ = SWEEPER.try_with(|_| {});
        let (size, mut heap) = (self.0 * STEP + OVERHEAD, shared());
        LISTS.with(|lists| {
            for _ in 0..(BATCH_BYTES / size).clamp(1, LONGEST_LIST / 2) {
                // SAFETY: a new block of the class's size is ours to give.
                unsafe {
                    let block = heap.c_malloc(size);
                    if !block.is_null() {
                        lists[self.0].push(block);
                    }
                }
            }
            lists[self.0].pop()
        })
    }

    /// # Safety
    /// `block` was taken from this class, on any thread, and is not used again.
    #[inline]
    pub unsafe fn give_back(self, block: *mut u8) {
        LISTS.with(|lists| {
            let list = &lists[self.0];
            // SAFETY: the caller has promised it.
            unsafe { list.push(block) };
            if list.length.get() == LONGEST_LIST {
                list.shorten_to(LONGEST_LIST / 2);
            }
        });
    }
}
