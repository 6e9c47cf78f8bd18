//! Memory from the system, in whole huge pages. Where it grants none, small pages serve as well.

use std::ptr::null_mut;

use libc::{MAP_ANONYMOUS, MAP_FAILED, MAP_PRIVATE, PROT_READ, PROT_WRITE};

const HUGE_PAGE: usize = 2 << 20;

fn whole_pages(size: usize) -> usize {
    size.next_multiple_of(HUGE_PAGE)
}

/// At least `size` bytes of zeros that start a huge page, or null.
pub(super) fn map(size: usize) -> *mut u8 {
    let (size, access) = (whole_pages(size), PROT_READ | PROT_WRITE);
    // SAFETY: only the new mapping is touched.
    unsafe {
        let padded =
            libc::mmap(null_mut(), size + HUGE_PAGE, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if padded == MAP_FAILED {
            return null_mut();
        }
        // Each mapping is put below the last, so keeping the upper end lets the heap join them.
        let excess_above = padded.addr() % HUGE_PAGE;
        let start = padded.byte_add(HUGE_PAGE - excess_above);
        libc::munmap(padded, HUGE_PAGE - excess_above);
        if excess_above > 0 {
            libc::munmap(start.byte_add(size), excess_above);
        }
        libc::madvise(start, size, libc::MADV_HUGEPAGE);
        start.cast()
    }
}

/// # Safety
/// The memory was mapped here with this size, and is not used again.
pub(super) unsafe fn unmap(start: *mut u8, size: usize) {
    // SAFETY: the caller has promised it.
    unsafe { libc::munmap(start.cast(), whole_pages(size)) };
}

/// The same bytes in a mapping of another size, or null with the old one left as it was.
///
/// # Safety
/// The memory was mapped here with the size `old`.
pub(super) unsafe fn resize(start: *mut u8, old: usize, new: usize) -> *mut u8 {
    let (old, new) = (whole_pages(old), whole_pages(new));
    // SAFETY: the caller owns the mapping.
    let moved = unsafe { libc::mremap(start.cast(), old, new, libc::MREMAP_MAYMOVE) };
    if moved == MAP_FAILED { null_mut() } else { moved.cast() }
}

/// What the shared heap grows by. It never shrinks, since the process soon ends.
pub(super) struct HugePages;

// SAFETY: `alloc` gives fresh memory of the size that it states, and nothing is taken back.
unsafe impl dlmalloc::Allocator for HugePages {
    fn alloc(&self, size: usize) -> (*mut u8, usize, u32) {
        (map(size), whole_pages(size), 0)
    }

    fn remap(&self, _: *mut u8, _: usize, _: usize, _: bool) -> *mut u8 {
        null_mut()
    }

    fn free_part(&self, _: *mut u8, _: usize, _: usize) -> bool {
        false
    }

    fn free(&self, _: *mut u8, _: usize) -> bool {
        false
    }

    fn can_release_part(&self, _: u32) -> bool {
        false
    }

    fn allocates_zeros(&self) -> bool {
        true
    }

    fn page_size(&self) -> usize {
        HUGE_PAGE
    }
}
