//! One thread's printer, and the words, numbers, names and strings that all else is made of.

use std::ops::Range;

use foldwright_ir::{Context, Flags, Symbol};

use super::locals::Locals;
use super::survey::Survey;
use crate::module::Module;
use crate::text::keywords::{Keyword, implied_flags};

/// The tables whose entries are printed again and again.
#[derive(Clone, Copy)]
pub(super) enum Memo {
    Type,
    Constant,
    TypedConstant,
    AttributeSet,
    Attachments,
}

/// Text that was printed before, by the index of what it shows.
#[derive(Default)]
struct Memos {
    text: Vec<u8>,
    spans: [Vec<Range<u32>>; 5],
}

/// A copy of this many bytes is one instruction, where one of any length is a call.
const WORD: usize = 32;

pub(super) struct Printer<'m> {
    pub out: Vec<u8>,
    pub module: &'m Module,
    pub context: &'m Context,
    pub survey: &'m Survey,
    pub locals: Locals,
    memos: Memos,
}

impl<'m> Printer<'m> {
    pub fn new(module: &'m Module, survey: &'m Survey) -> Self {
        let (out, locals, memos) = Default::default();
        Self { out, module, context: &module.context, survey, locals, memos }
    }

    #[inline(always)]
    pub fn put(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    #[inline(always)]
    pub fn put_if(&mut self, condition: bool, text: &str) {
        if condition {
            self.put(text);
        }
    }

    #[inline(always)]
    pub fn number(&mut self, number: impl itoa::Integer) {
        self.put(itoa::Buffer::new().format(number));
    }

    /// Prints a number that is most often small.
    #[inline(always)]
    pub fn small_number(&mut self, number: u32) {
        if number >= 10_000 {
            return self.number(number);
        }
        let digits = [number / 1000, number / 100 % 10, number / 10 % 10, number % 10];
        let padded = u32::from_le_bytes(digits.map(|digit| digit as u8));
        let zeros = (padded | 1 << 24).trailing_zeros() / 8;
        let end = self.out.len() + 4 - zeros as usize;
        self.out.extend_from_slice(&((padded | 0x3030_3030) >> (8 * zeros)).to_le_bytes());
        self.out.truncate(end);
    }

    /// Prints what `print` does, which is the same whenever `index` is.
    #[inline(always)]
    pub fn memoized(&mut self, memo: Memo, index: u32, print: impl FnOnce(&mut Self)) {
        match self.memos.spans[memo as usize].get(index as usize) {
            Some(span) if span.end != 0 => {
                let (text, length) = (&self.memos.text[span.start as usize..], span.len());
                match text.first_chunk::<WORD>() {
                    Some(word) if length <= WORD => {
                        let end = self.out.len() + length;
                        self.out.extend_from_slice(word);
                        self.out.truncate(end);
                    }
                    _ => self.out.extend_from_slice(&text[..length]),
                }
            }
            _ => {
                let start = self.out.len();
                print(self);
                self.remember(memo, index as usize, start);
            }
        }
    }

    fn remember(&mut self, memo: Memo, index: usize, start: usize) {
        const LONGEST: usize = 1024;
        const ROOM: usize = 1 << 26;
        let (text, spans) = (&mut self.memos.text, &mut self.memos.spans[memo as usize]);
        if self.out.len() - start <= LONGEST && text.len() < ROOM {
            spans.resize(spans.len().max(index + 1), 0..0);
            spans[index].start = text.len() as u32;
            text.extend_from_slice(&self.out[start..]);
            spans[index].end = text.len() as u32;
        }
    }

    /// Prints each item, with `separator` between them.
    #[inline(always)]
    pub fn separated<T>(
        &mut self,
        separator: &str,
        items: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            self.put_if(index > 0, separator);
            print(self, item);
        }
    }

    /// Prints a keyword and a space, unless there is none.
    pub fn keyword(&mut self, keyword: Option<impl Keyword>) {
        let word = keyword.map_or("", Keyword::keyword);
        self.put(word);
        self.put_if(!word.is_empty(), " ");
    }

    /// Prints each flag after a space.
    #[inline]
    pub fn flags(&mut self, mut flags: Flags) {
        for &(spelled, word) in Flags::SPELLINGS {
            if flags.is_empty() {
                break;
            }
            if flags.contains(spelled) {
                flags -= implied_flags(spelled);
                self.put(" ");
                self.put(word);
            }
        }
    }

    /// Prints `text` with an escape for each byte that `is_plain` refuses.
    pub fn escaped(&mut self, text: &[u8], is_plain: impl Fn(u8) -> bool) {
        escape(&mut self.out, text, is_plain);
    }

    /// Prints a string in quotes.
    pub fn string(&mut self, text: &[u8]) {
        quote(&mut self.out, text);
    }

    /// Prints `before` and a string in quotes, if there is one.
    pub fn labelled_string(&mut self, before: &str, text: Option<Symbol>) {
        if let Some(text) = text {
            self.put(before);
            self.string(self.context.text(text));
        }
    }

    /// Prints a name, in quotes if it needs them.
    #[inline]
    pub fn name(&mut self, sigil: &str, name: &[u8]) {
        self.put(sigil);
        write_name(&mut self.out, name);
    }

    /// Prints `before`, a number and a closing parenthesis.
    pub fn parenthesized(&mut self, before: &str, number: impl itoa::Integer) {
        self.put(before);
        self.number(number);
        self.put(")");
    }
}

/// Appends a name with no sigil, in quotes if it needs them.
#[inline]
pub(super) fn write_name(out: &mut Vec<u8>, name: &[u8]) {
    let is_bare =
        all_pass(name, |byte| byte.is_ascii_alphanumeric() | matches!(byte, b'-' | b'.' | b'_'));
    if is_bare && name.first().is_some_and(|first| !first.is_ascii_digit()) {
        out.extend_from_slice(name);
    } else {
        quote(out, name);
    }
}

/// With no early exit the compiler tests many bytes at once, and mangled names are long.
#[inline(always)]
fn all_pass(text: &[u8], test: impl Fn(u8) -> bool) -> bool {
    let all_of = |bytes: &[u8; 16]| bytes.iter().fold(true, |all, &byte| all & test(byte));
    match text.last_chunk() {
        Some(last) => all_of(last) && text.as_chunks().0.iter().all(all_of),
        None => text.iter().all(|&byte| test(byte)),
    }
}

fn quote(out: &mut Vec<u8>, text: &[u8]) {
    let is_plain = |byte: u8| (b' '..=b'~').contains(&byte) & (byte != b'"') & (byte != b'\\');
    out.push(b'"');
    if all_pass(text, is_plain) {
        out.extend_from_slice(text);
        return out.push(b'"');
    }
    for (index, part) in text.split(|&byte| byte == b'\\').enumerate() {
        if index > 0 {
            out.extend_from_slice(b"\\\\");
        }
        escape(out, part, is_plain);
    }
    out.push(b'"');
}

fn escape(out: &mut Vec<u8>, mut text: &[u8], is_plain: impl Fn(u8) -> bool) {
    let digit = |value: u8| b"0123456789ABCDEF"[usize::from(value)];
    while let Some(length) = text.iter().position(|&byte| !is_plain(byte)) {
        out.extend_from_slice(&text[..length]);
        out.extend_from_slice(&[b'\\', digit(text[length] >> 4), digit(text[length] & 15)]);
        text = &text[length + 1..];
    }
    out.extend_from_slice(text);
}
