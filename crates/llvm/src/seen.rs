//! Remembers which handles a walk has met.

/// A set of small numbers.
#[derive(Default)]
pub(crate) struct Seen(Vec<u64>);

impl Seen {
    /// Adds a number, and returns whether it is new.
    #[inline(always)]
    pub fn insert(&mut self, index: u32) -> bool {
        let (word, bit) = (index as usize / 64, 1 << (index % 64));
        if word >= self.0.len() {
            self.0.resize(2 * word + 1, 0);
        }
        let is_new = self.0[word] & bit == 0;
        self.0[word] |= bit;
        is_new
    }
}
