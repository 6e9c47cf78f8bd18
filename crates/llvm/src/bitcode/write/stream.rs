//! Writes the bitstream: blocks, records and abbreviations.

use foldwright_num::Int;

use crate::bitcode::codes::{encoding, entry, folded};

/// Every block's entries start with this many bits, which leaves room for twelve abbreviations.
const ENTRY_WIDTH: u32 = 4;

/// How an abbreviation holds one operand.
#[derive(Clone, Copy)]
pub enum Form {
    Fixed(u32),
    Variable(u32),
    /// All the remaining operands, in 8 bits each.
    Bytes,
    Blob,
}

/// The code of a record, and the form of its operands.
pub type Abbreviation = (u32, &'static [Form]);

#[derive(Default)]
pub struct Stream {
    bytes: Vec<u8>,
    /// The bits that do not fill a word yet.
    pending: u64,
    pending_count: u32,
}

impl Stream {
    /// Writes a number of at most 32 bits.
    #[inline(always)]
    pub fn fixed(&mut self, number: u64, width: u32) {
        self.pending |= number << self.pending_count;
        self.pending_count += width;
        if self.pending_count >= 32 {
            self.bytes.extend_from_slice(&(self.pending as u32).to_le_bytes());
            self.pending >>= 32;
            self.pending_count -= 32;
        }
    }

    /// Writes a number in chunks whose highest bit says that another follows.
    #[inline(always)]
    pub fn variable(&mut self, mut number: u64, width: u32) {
        let more = 1 << (width - 1);
        while number >= more {
            self.fixed(number & (more - 1) | more, width);
            number >>= width - 1;
        }
        self.fixed(number, width);
    }

    fn align(&mut self) {
        self.fixed(0, (32 - self.pending_count) % 32);
    }

    /// All that was written, up to a whole word.
    pub fn finish(mut self) -> Vec<u8> {
        self.align();
        self.bytes
    }

    /// Moves here all that `other` holds.
    pub fn append(&mut self, other: &mut Self) {
        other
            .bytes
            .as_chunks()
            .0
            .iter()
            .for_each(|&word| self.fixed(u32::from_le_bytes(word).into(), 32));
        self.fixed(std::mem::take(&mut other.pending), std::mem::take(&mut other.pending_count));
        other.bytes.clear();
    }

    /// Writes whole words, at the start of one.
    pub fn words(&mut self, bytes: &[u8]) {
        debug_assert_eq!(self.pending_count, 0);
        self.bytes.extend_from_slice(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
    }

    /// Writes a block within another.
    pub fn block(&mut self, id: u32, fill: impl FnOnce(&mut Self)) {
        self.block_after(ENTRY_WIDTH, id, fill);
    }

    /// Writes a block that is in no other.
    pub fn outer_block(&mut self, id: u32, fill: impl FnOnce(&mut Self)) {
        self.block_after(2, id, fill);
    }

    fn block_after(&mut self, outer_width: u32, id: u32, fill: impl FnOnce(&mut Self)) {
        self.fixed(entry::BLOCK.into(), outer_width);
        self.variable(id.into(), 8);
        self.variable(ENTRY_WIDTH.into(), 4);
        self.align();
        self.fixed(0, 32);
        let start = self.bytes.len();
        fill(self);
        self.fixed(entry::END.into(), ENTRY_WIDTH);
        self.align();
        let words = ((self.bytes.len() - start) / 4) as u32;
        self.bytes[start - 4..start].copy_from_slice(&words.to_le_bytes());
    }

    /// Writes a record with no abbreviation.
    #[inline]
    pub fn record<Number: Copy + Into<u64>>(&mut self, code: u32, numbers: &[Number]) {
        self.fixed(entry::PLAIN.into(), ENTRY_WIDTH);
        self.variable(code.into(), 6);
        self.variable(numbers.len() as u64, 6);
        numbers.iter().for_each(|&number| self.variable(number.into(), 6));
    }

    /// Defines the next abbreviations of this block, or in the block of shared ones, of another.
    pub fn define(&mut self, abbreviations: &[Abbreviation]) {
        for &(code, forms) in abbreviations {
            self.fixed(entry::ABBREVIATION.into(), ENTRY_WIDTH);
            self.variable(
                1 + forms.iter().map(|it| 1 + u64::from(matches!(it, Form::Bytes))).sum::<u64>(),
                5,
            );
            self.fixed(1, 1);
            self.variable(code.into(), 8);
            let mut operand = |kind: u32, width: Option<u32>| {
                self.fixed((kind << 1).into(), 4);
                width.into_iter().for_each(|width| self.variable(width.into(), 5));
            };
            for &form in forms {
                match form {
                    Form::Fixed(width) => operand(encoding::FIXED, Some(width)),
                    Form::Variable(width) => operand(encoding::VARIABLE, Some(width)),
                    Form::Blob => operand(encoding::BLOB, None),
                    Form::Bytes => {
                        operand(encoding::ARRAY, None);
                        operand(encoding::FIXED, Some(8));
                    }
                }
            }
        }
    }

    /// Writes a record by the first of the block's abbreviations that fits it, and `bytes` as the
    /// end of that. With no bytes, it need not fit any.
    #[inline(always)]
    pub fn short_record(
        &mut self,
        known: &[Abbreviation],
        code: u32,
        numbers: &[u64],
        bytes: Option<&[u8]>,
    ) {
        let holds = |(form, &number): (&Form, &u64)| !matches!(form, Form::Fixed(width) if number >> width != 0);
        let fits = |it: &Abbreviation| {
            it.0 == code
                && it.1.len() == numbers.len() + usize::from(bytes.is_some())
                && it.1.iter().zip(numbers).all(holds)
        };
        let Some(index) = known.iter().position(fits) else {
            debug_assert!(bytes.is_none());
            return self.record(code, numbers);
        };
        self.fixed(u64::from(entry::FIRST_ABBREVIATED) + index as u64, ENTRY_WIDTH);
        let bytes = bytes.unwrap_or_default();
        for (position, &form) in known[index].1.iter().enumerate() {
            match form {
                Form::Fixed(width) => self.fixed(numbers[position], width),
                Form::Variable(width) => self.variable(numbers[position], width),
                Form::Bytes => {
                    self.variable(bytes.len() as u64, 6);
                    bytes.iter().for_each(|&byte| self.fixed(byte.into(), 8));
                }
                Form::Blob => {
                    self.variable(bytes.len() as u64, 6);
                    self.align();
                    self.words(bytes);
                }
            }
        }
    }
}

/// The words of an integer up to its last that is not zero, the lowest first.
pub fn wide_integer(number: &Int) -> Vec<u64> {
    let mut bytes = number.to_le_bytes();
    bytes.resize(8 * number.active_bits().div_ceil(64).max(1) as usize, 0);
    bytes.as_chunks().0.iter().map(|&word| folded(i64::from_le_bytes(word))).collect()
}

/// The width and the bounds of a range of integers.
pub fn range(lower: &Int, upper: &Int) -> Vec<u64> {
    let width = u64::from(lower.width());
    if let (..=64, Some(lower), Some(upper)) = (width, lower.to_i64(), upper.to_i64()) {
        return vec![width, folded(lower), folded(upper)];
    }
    let (lower, upper) = (wide_integer(lower), wide_integer(upper));
    [vec![width, (upper.len() as u64) << 32 | lower.len() as u64], lower, upper].concat()
}

/// The bytes of a string, as the operands of a record.
pub fn letters(text: &[u8]) -> impl Iterator<Item = u64> {
    text.iter().map(|&byte| byte.into())
}
