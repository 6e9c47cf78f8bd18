//! Folds written in Rust, and the table that finds those to try on an operation.

use foldwright_ir::Opcode;

/// What tells operations apart in a [`FoldTable`].
pub trait Root: Copy + 'static {
    /// Every root that a fold may have.
    fn all() -> impl Iterator<Item = Self>;

    /// A small number that no other root has.
    fn position(self) -> usize;
}

impl Root for Opcode {
    fn all() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied()
    }

    #[inline]
    fn position(self) -> usize {
        self as usize
    }
}

/// A fold written in Rust, which is traced and counted like a rule.
#[derive(Clone, Copy)]
pub struct Fold<Run, Key = Opcode> {
    pub name: &'static str,
    /// The file and line that list it.
    pub place: &'static str,
    /// Whether to try the fold on a kind of operation.
    pub roots: fn(Key) -> bool,
    /// The fold does nothing unless the operation has one of these bits, whose meaning is the pass's.
    pub signs: u32,
    pub run: Run,
}

/// The folds to try on each kind of operation, in order.
pub struct FoldTable<Run: 'static, Key: Root = Opcode>(Vec<Vec<Fold<Run, Key>>>);

impl<Run: Copy, Key: Root> FoldTable<Run, Key> {
    /// The table of these folds, which keeps their order.
    pub fn new(folds: impl IntoIterator<Item = &'static Fold<Run, Key>>) -> Self {
        let size = Key::all().map(Key::position).max().map_or(0, |last| last + 1);
        let mut lists = vec![Vec::new(); size];
        for fold in folds {
            for root in Key::all().filter(|&root| (fold.roots)(root)) {
                lists[root.position()].push(*fold);
            }
        }
        Self(lists)
    }

    /// The folds to try on one kind of operation.
    #[inline(always)]
    pub fn of(&self, root: Key) -> &[Fold<Run, Key>] {
        self.0.get(root.position()).map_or(&[], Vec::as_slice)
    }
}
