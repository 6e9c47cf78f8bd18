//! Text from which short stretches are copied with no call of `memcpy`.

use std::ops::Range;

/// A copy of this many bytes is two moves.
const PADDING: usize = 32;

/// Appends the first `length` bytes of `source`, which is quickest if that goes on after them.
#[inline(always)]
pub(super) fn write_prefix(source: &[u8], length: usize, out: &mut Vec<u8>) {
    match source.first_chunk::<PADDING>() {
        Some(padded) if length <= PADDING => {
            let end = out.len() + length;
            out.extend_from_slice(padded);
            out.truncate(end);
        }
        _ => out.extend_from_slice(&source[..length]),
    }
}

/// A text that is followed by some spare bytes.
#[derive(Default)]
pub(super) struct Padded {
    bytes: Vec<u8>,
    length: usize,
}

impl Padded {
    pub fn with_capacity(bytes: usize) -> Self {
        Self { bytes: vec![0; bytes + PADDING], length: 0 }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.length
    }

    #[inline(always)]
    pub fn push(&mut self, text: &[u8]) {
        let end = self.length + text.len();
        if self.bytes.len() < end + PADDING {
            self.bytes.resize(end + end / 2 + PADDING, 0);
        }
        self.bytes[self.length..end].copy_from_slice(text);
        self.length = end;
    }

    /// Appends a stretch of the text to `out`.
    #[inline(always)]
    pub fn write(&self, stretch: Range<usize>, out: &mut Vec<u8>) {
        write_prefix(&self.bytes[stretch.start..], stretch.len(), out);
    }
}
