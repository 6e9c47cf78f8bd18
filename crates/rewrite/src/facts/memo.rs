//! The last few answers, which the folds tried on one operation ask for again and again.

use std::cell::Cell;

use foldwright_ir::{Op, Value};
use foldwright_num::{FloatClasses, Int, KnownBits, Range};

/// The last answers to one kind of question. It has no destructor, so a borrow of the body by the
/// facts that hold it ends at their last use.
struct Recent<Key, Answer> {
    entries: [Cell<Option<(Key, Answer)>>; 4],
    count: Cell<u8>,
}

impl<Key, Answer> Default for Recent<Key, Answer> {
    #[inline]
    fn default() -> Self {
        Self { entries: [const { Cell::new(None) }; 4], count: Cell::new(0) }
    }
}

impl<Key: Copy + PartialEq, Answer: Copy> Recent<Key, Answer> {
    #[inline]
    fn get(&self, key: Key) -> Option<Answer> {
        self.entries.iter().map_while(Cell::get).find(|entry| entry.0 == key).map(|entry| entry.1)
    }

    #[inline]
    fn set(&self, key: Key, answer: Answer) {
        let count = self.count.replace(self.count.get().wrapping_add(1));
        self.entries[usize::from(count) % self.entries.len()].set(Some((key, answer)));
    }

    #[inline]
    fn clear(&self) {
        self.entries.iter().for_each(|entry| entry.set(None));
        self.count.set(0);
    }
}

/// A width of at most 64 bits, and two numbers.
type Pair = (u32, u64, u64);

#[inline]
fn pair(first: &Int, second: &Int) -> Option<Pair> {
    (first.width() <= u64::BITS).then(|| (first.width(), first.low_u64(), second.low_u64()))
}

#[derive(Default)]
pub(super) struct Memo {
    bits: Recent<Value, Pair>,
    ranges: Recent<(Value, bool), Pair>,
    classes: Recent<Value, FloatClasses>,
}

impl Memo {
    /// The classes of `value`, by `find` unless they are remembered.
    pub fn classes(&self, value: Value, find: impl FnOnce() -> FloatClasses) -> FloatClasses {
        self.classes.get(value).unwrap_or_else(|| {
            let classes = find();
            self.classes.set(value, classes);
            classes
        })
    }

    /// The same for known bits.
    #[inline]
    pub fn bits(&self, value: Value, find: impl FnOnce() -> KnownBits) -> KnownBits {
        if let Some((width, zero, one)) = self.bits.get(value) {
            return KnownBits { zero: Int::new(width, zero), one: Int::new(width, one) };
        }
        let known = find();
        pair(&known.zero, &known.one).into_iter().for_each(|it| self.bits.set(value, it));
        known
    }

    /// The same for a range that is not empty.
    #[inline]
    pub fn range(&self, value: Value, signed: bool, find: impl FnOnce() -> Range) -> Range {
        match self.ranges.get((value, signed)) {
            Some((width, lower, upper)) if lower == upper => Range::full(width),
            Some((width, lower, upper)) => {
                Range::new(Int::new(width, lower), Int::new(width, upper))
            }
            None => {
                let range = find();
                pair(range.lower(), range.upper())
                    .into_iter()
                    .for_each(|it| self.ranges.set((value, signed), it));
                range
            }
        }
    }
}

/// A memo that all the folds on one operation share. An edit empties it, and so does a move to
/// another operation.
#[derive(Default)]
pub struct SharedMemo {
    memo: Memo,
    /// The operation, and the body's count of edits.
    owner: Cell<Option<(Op, u64)>>,
}

impl SharedMemo {
    #[inline]
    pub(super) fn at(&self, op: Op, edits: u64) -> &Memo {
        if self.owner.replace(Some((op, edits))) != Some((op, edits)) {
            self.memo.bits.clear();
            self.memo.ranges.clear();
            self.memo.classes.clear();
        }
        &self.memo
    }
}

/// Where some facts keep their answers.
#[expect(clippy::large_enum_variant, reason = "facts are made far too often to allocate")]
pub(super) enum Remembered<'a> {
    Own(Memo),
    Shared(&'a Memo),
}

impl std::ops::Deref for Remembered<'_> {
    type Target = Memo;

    #[inline]
    fn deref(&self) -> &Memo {
        match self {
            Self::Own(memo) => memo,
            Self::Shared(memo) => memo,
        }
    }
}
