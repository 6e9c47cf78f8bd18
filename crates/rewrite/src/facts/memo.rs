//! The last few answers, which the rules tried on one operation ask for again and again.

use std::cell::Cell;

use foldwright_ir::Value;
use foldwright_num::{FloatClasses, Int, KnownBits};

const ENTRIES: usize = 4;

#[derive(Clone, Copy)]
struct Entry {
    value: Value,
    width: u32,
    zero: u64,
    one: u64,
}

/// Holds only what fits a machine word, and so has no destructor: a borrow of the body by the
/// facts that hold it ends at their last use.
#[derive(Default)]
pub(super) struct Memo {
    entries: [Cell<Option<Entry>>; ENTRIES],
    next: Cell<usize>,
    classes: [Cell<Option<(Value, FloatClasses)>>; 2],
}

impl Memo {
    /// The classes of `value`, by `find` unless they are remembered.
    pub fn classes(&self, value: Value, find: impl FnOnce() -> FloatClasses) -> FloatClasses {
        let remembered = self.classes.iter().filter_map(Cell::get).find(|entry| entry.0 == value);
        remembered.map_or_else(
            || {
                let classes = find();
                self.classes[1].set(self.classes[0].replace(Some((value, classes))));
                classes
            },
            |entry| entry.1,
        )
    }

    /// The known bits of `value`, by `find` unless they are remembered.
    #[inline]
    pub fn bits(&self, value: Value, find: impl FnOnce() -> KnownBits) -> KnownBits {
        let mut entries = self.entries.iter().filter_map(Cell::get);
        if let Some(Entry { width, zero, one, .. }) = entries.find(|entry| entry.value == value) {
            return KnownBits { zero: Int::new(width, zero), one: Int::new(width, one) };
        }
        let known = find();
        if known.width() <= u64::BITS {
            let (width, zero, one) = (known.width(), known.zero.low_u64(), known.one.low_u64());
            let slot = self.next.replace((self.next.get() + 1) % ENTRIES);
            self.entries[slot].set(Some(Entry { value, width, zero, one }));
        }
        known
    }
}
