//! Refuses a short text that stands for something enormous.

use super::{Parsed, Parser};

/// What the text stands for may be this many times as long as the text, and [`EXTRA_BYTES`] more.
const FACTOR: usize = 64;
const EXTRA_BYTES: usize = 1 << 24;

impl Parser<'_> {
    pub(super) fn size_limit(&self) -> usize {
        self.source.len().saturating_mul(FACTOR).saturating_add(EXTRA_BYTES)
    }

    /// Checks the length of the aliases used so far.
    pub(super) fn check_expansion(&self, offset: usize) -> Parsed<()> {
        if self.expanded > self.size_limit() {
            return self.error_at(offset, "this is too large once its aliases are written out");
        }
        Ok(())
    }

    /// Takes some bytes from the allowance.
    pub(super) fn spend(&mut self, bytes: usize, offset: usize) -> Parsed<()> {
        match self.allowance.checked_sub(bytes) {
            Some(left) => self.allowance = left,
            None => {
                return self
                    .error_at(offset, "this takes too much memory for an input of this size");
            }
        }
        Ok(())
    }
}
