//! The bitstream: blocks, records and abbreviations, with no word of what they mean.

use foldwright_ir::Alignment;
use foldwright_num::Int;

use super::{Fault, Result, fail};
use crate::bitcode::codes::{Coded, encoding, entry, minor, unfolded};

/// An abbreviation with many literals would make long records of a few bits each.
const LONGEST_ABBREVIATION: u64 = 256;
const LETTERS: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// A position among bits. Past the end all are zero, so a reader checks once for each record.
#[derive(Clone, Copy)]
pub struct Bits<'a> {
    pub bytes: &'a [u8],
    pub at: usize,
}

impl Bits<'_> {
    /// At least the next 56 bits.
    #[inline(always)]
    fn peek(&self) -> u64 {
        let rest = self.bytes.get(self.at / 8..).unwrap_or_default();
        let word = match rest.first_chunk() {
            Some(word) => u64::from_le_bytes(*word),
            None => rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        word >> (self.at % 8)
    }

    #[inline(always)]
    pub fn fixed(&mut self, width: u32) -> u64 {
        let number = self.peek() & ((1 << width) - 1);
        self.at += width as usize;
        number
    }

    /// A number in chunks whose highest bit says that another follows.
    #[inline(always)]
    pub fn variable(&mut self, width: u32) -> u64 {
        let (more, mut number, mut shift) = (1 << (width - 1), 0, 0);
        while shift < u64::BITS {
            let chunk = self.fixed(width);
            number |= (chunk & (more - 1)) << shift;
            if chunk < more {
                return number;
            }
            shift += width - 1;
        }
        // No writer makes this, so the record is to count as cut off.
        self.at = self.at.max(8 * self.bytes.len() + 1);
        0
    }

    fn align(&mut self) {
        self.at = self.at.next_multiple_of(32);
    }

    /// A count of things of at least `width` bits each, which must all be there.
    #[inline(always)]
    fn count(&mut self, width: u32) -> Result<usize> {
        let count = self.variable(6);
        let left = (8 * self.bytes.len()).saturating_sub(self.at) as u64;
        if count.saturating_mul(width.into()) > left {
            return fail("a record is longer than its block");
        }
        Ok(count as usize)
    }
}

#[derive(Clone, Copy)]
enum Scalar {
    Literal(u64),
    Fixed(u32),
    Variable(u32),
    Letter,
}

impl Scalar {
    #[inline(always)]
    fn read(self, bits: &mut Bits<'_>) -> u64 {
        match self {
            Self::Literal(number) => number,
            Self::Fixed(width) => bits.fixed(width),
            Self::Variable(width) => bits.variable(width),
            Self::Letter => LETTERS[bits.fixed(6) as usize].into(),
        }
    }
}

enum Tail {
    Nothing,
    Array(Scalar),
    Blob,
}

struct Abbreviation {
    code: Scalar,
    scalars: Vec<Scalar>,
    tail: Tail,
}

impl Abbreviation {
    fn read(bits: &mut Bits<'_>) -> Result<Self> {
        let (count, mut scalars, mut tail) = (bits.variable(5), Vec::new(), Tail::Nothing);
        let (malformed, mut is_array) = ("an abbreviation is malformed", false);
        if count > LONGEST_ABBREVIATION {
            return fail(malformed);
        }
        for left in (0..count).rev() {
            let kind = if bits.fixed(1) == 1 { None } else { Some(bits.fixed(3) as u32) };
            match kind {
                None => scalars.push(Scalar::Literal(bits.variable(8))),
                Some(kind @ (encoding::FIXED | encoding::VARIABLE)) => {
                    scalars.push(match bits.variable(5) {
                        0 => Scalar::Literal(0),
                        width @ 1..=32 if kind == encoding::FIXED => Scalar::Fixed(width as u32),
                        width @ 2..=32 => Scalar::Variable(width as u32),
                        _ => return fail(malformed),
                    })
                }
                Some(encoding::LETTER) => scalars.push(Scalar::Letter),
                Some(encoding::ARRAY) if left == 1 => is_array = true,
                Some(encoding::BLOB) if left == 0 && !is_array => tail = Tail::Blob,
                Some(_) => return fail(malformed),
            }
        }
        if is_array {
            // Elements that take no room could be as many as the file likes.
            let element = scalars.pop().filter(|it| !matches!(it, Scalar::Literal(_)));
            tail = Tail::Array(element.ok_or(malformed)?);
        }
        if scalars.is_empty() {
            return fail(malformed);
        }
        Ok(Self { code: scalars.remove(0), scalars, tail })
    }

    #[inline(always)]
    fn expand<'a>(&self, bits: &mut Bits<'a>, record: &mut Record<'a>) -> Result<u64> {
        let code = self.code.read(bits);
        record.numbers.extend(self.scalars.iter().map(|it| it.read(bits)));
        match self.tail {
            Tail::Nothing => {}
            Tail::Array(element) => {
                let count = bits.count(1)?;
                record.numbers.extend((0..count).map(|_| element.read(bits)));
            }
            Tail::Blob => {
                let length = bits.count(8)?;
                bits.align();
                record.blob =
                    bits.bytes.get(bits.at / 8..bits.at / 8 + length).ok_or("a blob is cut off")?;
                bits.at += 8 * length;
                bits.align();
            }
        }
        Ok(code)
    }
}

/// One record, which is taken apart from its start.
#[derive(Clone, Default)]
pub struct Record<'a> {
    pub code: u32,
    /// The byte of the bitcode in which it starts.
    pub offset: usize,
    pub blob: &'a [u8],
    numbers: Vec<u64>,
    taken: usize,
}

impl Record<'_> {
    #[inline(always)]
    pub fn optional(&mut self) -> Option<u64> {
        let number = *self.numbers.get(self.taken)?;
        self.taken += 1;
        Some(number)
    }

    #[inline(always)]
    pub fn number(&mut self) -> Result<u64> {
        self.optional().ok_or_else(|| "a record is too short".into())
    }

    /// The next number, which older writers leave out.
    #[inline(always)]
    pub fn or_zero(&mut self) -> u64 {
        self.optional().unwrap_or(0)
    }

    pub fn at_most(&mut self, limit: u64) -> Result<u64> {
        Some(self.number()?)
            .filter(|&it| it <= limit)
            .ok_or_else(|| "a number is out of range".into())
    }

    #[inline(always)]
    pub fn rest(&self) -> &[u64] {
        &self.numbers[self.taken..]
    }

    #[inline(always)]
    pub fn has_more(&self) -> bool {
        self.taken < self.numbers.len()
    }

    pub fn take(&mut self, count: u64) -> Result<&[u64]> {
        if count > self.rest().len() as u64 {
            return fail("a record is too short");
        }
        self.taken += count as usize;
        Ok(&self.numbers[self.taken - count as usize..self.taken])
    }

    /// The rest, as a string.
    pub fn text(&self) -> Vec<u8> {
        bytes_of(self.rest())
    }

    pub fn member<T: Coded>(&mut self) -> Result<T> {
        let code = self.number()?;
        T::from_code(code).ok_or_else(|| format!("unknown {} {code}", T::NAME).into())
    }

    /// A member of a set in which 0 stands for none.
    pub fn optional_member<T: Coded>(&mut self) -> Result<Option<T>> {
        if self.rest().first().is_some_and(|&code| code != 0) {
            return self.member().map(Some);
        }
        self.optional();
        Ok(None)
    }

    pub fn alignment(&mut self) -> Result<Option<Alignment>> {
        alignment_of(self.or_zero())
    }

    /// An integer in `count` words, the lowest first.
    pub fn wide_integer(&mut self, width: u32, count: u64) -> Result<Int> {
        let bytes: Vec<u8> =
            self.take(count)?.iter().flat_map(|&word| unfolded(word).to_le_bytes()).collect();
        Ok(Int::from_le_bytes(width, &bytes[..bytes.len().min(width.div_ceil(8) as usize)]))
    }

    pub fn width(&mut self) -> Result<u32> {
        checked_width(self.number()?)
    }

    /// The two bounds of a range of integers.
    pub fn range(&mut self, width: u32) -> Result<(Int, Int)> {
        if width <= 64 {
            let mut bound = || self.number().map(|code| Int::from_i64(width, unfolded(code)));
            return Ok((bound()?, bound()?));
        }
        let counts = self.number()?;
        Ok((
            self.wide_integer(width, counts & u64::from(u32::MAX))?,
            self.wide_integer(width, counts >> 32)?,
        ))
    }
}

pub fn bytes_of(numbers: &[u64]) -> Vec<u8> {
    numbers.iter().map(|&number| number as u8).collect()
}

pub fn checked_width(width: u64) -> Result<u32> {
    let is_possible = (1..=Int::MAX_WIDTH.into()).contains(&width);
    if is_possible {
        Ok(width as u32)
    } else {
        fail(format!("an integer has 1 to {} bits", Int::MAX_WIDTH))
    }
}

pub fn alignment_of(code: u64) -> Result<Option<Alignment>> {
    match code.checked_sub(1) {
        Some(log2) if log2 > Alignment::MAX.log2().into() => fail("an alignment is too large"),
        log2 => Ok(log2.map(|it| Alignment::from_log2(it as u32))),
    }
}

/// Where the contents of a block are.
#[derive(Clone, Copy)]
pub struct Span {
    pub id: u32,
    entry_width: u32,
    pub start: usize,
    pub end: usize,
}

impl Span {
    /// Reads the header of a block, after the number that announces one, and steps over the block.
    pub fn read(bits: &mut Bits<'_>) -> Result<Self> {
        let (id, entry_width) = (bits.variable(8), bits.variable(4));
        bits.align();
        let words = bits.fixed(32) as usize;
        let (start, end) = (bits.at / 8, bits.at / 8 + 4 * words);
        if end > bits.bytes.len() {
            return fail("a block is cut off");
        } else if !(2..=32).contains(&entry_width) {
            return fail("the header of a block is malformed");
        }
        bits.at = 8 * end;
        Ok(Self {
            id: id.try_into().unwrap_or(u32::MAX),
            entry_width: entry_width as u32,
            start,
            end,
        })
    }
}

pub enum Entry<'r, 'a> {
    Record(&'r mut Record<'a>),
    Block(Span),
}

/// The bitcode, and the abbreviations that each kind of block starts with.
pub struct Stream<'a> {
    pub bytes: &'a [u8],
    shared: [Vec<Abbreviation>; 32],
}

impl<'a> Stream<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, shared: Default::default() }
    }

    /// Shows `visit` each entry of a block. A block within it is only found, and not entered.
    #[inline(always)]
    pub fn entries(
        &self,
        span: Span,
        mut visit: impl FnMut(Entry<'_, 'a>) -> Result<()>,
    ) -> Result<()> {
        self.walk(span, |entry, _| visit(entry)).map(drop)
    }

    /// Shows `visit` each record of a block.
    pub fn records(
        &self,
        span: Span,
        mut visit: impl FnMut(&mut Record<'a>) -> Result<()>,
    ) -> Result<()> {
        self.entries(
            span,
            |entry| if let Entry::Record(record) = entry { visit(record) } else { Ok(()) },
        )
    }

    /// Reads a block that defines abbreviations for other blocks.
    pub fn learn(&mut self, span: Span) -> Result<()> {
        let mut owners = Vec::new();
        let mut defined = self.walk(span, |entry, defined| {
            if let Entry::Record(record @ Record { code: minor::SOLE, .. }) = entry {
                owners.push((record.number()?, defined));
            }
            Ok(())
        })?;
        for (owner, first) in owners.into_iter().rev() {
            let theirs = defined.split_off(first);
            if let Some(shared) = self.shared.get_mut(owner as usize) {
                *shared = theirs;
            }
        }
        Ok(())
    }

    /// `visit` is also told how many abbreviations the block has defined. Gives all of those.
    #[inline(always)]
    fn walk(
        &self,
        span: Span,
        mut visit: impl FnMut(Entry<'_, 'a>, usize) -> Result<()>,
    ) -> Result<Vec<Abbreviation>> {
        let mut bits = Bits { bytes: &self.bytes[..span.end], at: 8 * span.start };
        let shared = self.shared.get(span.id as usize).map_or(&[][..], |it| it);
        let (mut own, mut record) = (Vec::new(), Record::default());
        while bits.at < 8 * span.end {
            let offset = bits.at / 8;
            let outcome = match bits.fixed(span.entry_width) as u32 {
                entry::END if bits.at.next_multiple_of(32) == 8 * span.end => return Ok(own),
                entry::END => fail("a block ends before its stated length"),
                entry::BLOCK => {
                    Span::read(&mut bits).and_then(|inner| visit(Entry::Block(inner), own.len()))
                }
                entry::ABBREVIATION => Abbreviation::read(&mut bits).map(|it| own.push(it)),
                id => {
                    record.offset = offset;
                    read_record(&mut bits, id, [shared, &own], &mut record)
                        .and_then(|()| visit(Entry::Record(&mut record), own.len()))
                }
            };
            outcome.map_err(|fault| fault.at(offset))?;
        }
        Err(Fault::from("a block has no end").at(span.end))
    }
}

#[inline(always)]
fn read_record<'a>(
    bits: &mut Bits<'a>,
    id: u32,
    [shared, own]: [&[Abbreviation]; 2],
    record: &mut Record<'a>,
) -> Result<()> {
    record.numbers.clear();
    (record.taken, record.blob) = (0, &[]);
    let code = if id == entry::PLAIN {
        let (code, count) = (bits.variable(6), bits.count(6)?);
        record.numbers.extend((0..count).map(|_| bits.variable(6)));
        code
    } else {
        let index = (id - entry::FIRST_ABBREVIATED) as usize;
        let abbreviation = shared.get(index).or_else(|| own.get(index - shared.len()));
        abbreviation
            .ok_or("a record uses an abbreviation that is not defined")?
            .expand(bits, record)?
    };
    record.code = code.try_into().unwrap_or(u32::MAX);
    if bits.at > 8 * bits.bytes.len() { fail("a record is longer than its block") } else { Ok(()) }
}
