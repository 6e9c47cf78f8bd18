//! Splits a line into the names of its values and all the rest, eight bytes at a time.

use super::{Operand, Parser};

const MOST_WORDS: usize = 32;
const MOST_NAMES: usize = 12;

/// The same byte in each place of a word.
const fn repeated(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// A word whose lowest set bit is the top bit of the first byte of `word` that is below `limit`.
#[inline(always)]
fn first_below(word: u64, limit: u8) -> u64 {
    word.wrapping_sub(repeated(limit)) & !word & repeated(0x80)
}

/// A line with the names of its values left out.
pub(super) struct Outline {
    /// Each stretch through a `%` or the line's end starts a word. The last word tells what kind
    /// of token follows the line, since a syntax with an optional end looks at that.
    words: [u64; MOST_WORDS],
    word_count: usize,
    names: [Operand; MOST_NAMES],
    name_count: usize,
    pub hash: u64,
    /// The offset of the token that follows the line.
    pub next: usize,
}

impl Outline {
    pub fn new() -> Box<Self> {
        let (words, names) = ([0; MOST_WORDS], [Operand::named(0, 0); MOST_NAMES]);
        Box::new(Self { words, word_count: 0, names, name_count: 0, hash: 0, next: 0 })
    }

    #[inline(always)]
    pub fn words(&self) -> &[u64] {
        &self.words[..self.word_count]
    }

    #[inline(always)]
    pub fn names(&self) -> &[Operand] {
        &self.names[..self.name_count]
    }
}

impl Parser<'_> {
    /// Outlines the rest of the line, unless it is long or is followed by something unusual.
    #[inline]
    pub(super) fn outline_line(&mut self) -> Option<()> {
        let (mut at, mut words, mut names, mut hash) = (self.at, 0, 0, 0u64);
        let mut push = |outline: &mut Outline, word: u64| {
            *outline.words.get_mut(words)? = word;
            (words, hash) =
                (words + 1, (hash ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(26));
            Some(())
        };
        // Each round fills a word.
        loop {
            let word = u64::from_le_bytes(*self.source.get(at..)?.first_chunk()?);
            let stops =
                first_below(word ^ repeated(b'%'), 1) | first_below(word ^ repeated(b'\n'), 1);
            push(&mut self.outline, word & (stops ^ stops.wrapping_sub(1)))?;
            if stops == 0 {
                at += 8;
                continue;
            }
            let stop = at + stops.trailing_zeros() as usize / 8;
            if self.byte(stop) == b'\n' {
                at = self.token_from(stop + 1);
                break;
            }
            at = self.end_of_name(stop + 1)?;
            *self.outline.names.get_mut(names)? = Operand::named(stop, at);
            names += 1;
        }
        let follower = self.kind_of_follower(at)?;
        push(&mut self.outline, follower.into())?;
        let outline = &mut *self.outline;
        (outline.word_count, outline.name_count, outline.hash, outline.next) =
            (words, names, hash, at);
        Some(())
    }

    /// A byte for each kind of token that no syntax tells from others of the kind: a value, the
    /// end of a region, or a word with a dot in it, which no keyword has.
    #[inline]
    fn kind_of_follower(&self, offset: usize) -> Option<u8> {
        match self.byte(offset) {
            first @ (b'%' | b'}') => Some(first),
            b'a'..=b'z' => {
                let word = u64::from_le_bytes(*self.source[offset..].first_chunk()?);
                let end = offset + first_below(word, b'a').trailing_zeros() as usize / 8;
                let is_word =
                    (word | word.wrapping_add(repeated(0x7F - b'z'))) & repeated(0x80) == 0;
                (is_word && self.byte(end) == b'.').then_some(b'.')
            }
            _ => None,
        }
    }
}
