//! Reading tokens straight from the bytes. The parser always rests on the first byte of a token.

use std::borrow::Cow;

use foldwright_ir::{Diagnostic, Symbol};

use super::{Parsed, Parser};
use crate::text::spelling::{in_name, in_word, read_hex, starts_word};

/// The longest text whose meaning is remembered, so that it need not be read again.
pub(super) const REMEMBERED_BYTES: usize = 96;

/// A number as it is written.
#[derive(Clone, Copy)]
pub(super) struct Literal<'a> {
    pub offset: usize,
    pub negative: bool,
    pub form: Form,
    /// Without a sign or `0x`.
    pub digits: &'a [u8],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Decimal,
    Hex,
    Float,
}

impl Literal<'_> {
    /// The size of an integer, if it fits.
    #[inline]
    pub fn magnitude(self) -> Option<u64> {
        let radix = match self.form {
            Form::Decimal => 10,
            Form::Hex => 16,
            Form::Float => return None,
        };
        self.digits.iter().try_fold(0u64, |number, &digit| {
            number.checked_mul(radix.into())?.checked_add(char::from(digit).to_digit(radix)?.into())
        })
    }
}

impl<'a> Parser<'a> {
    /// The offset of the next token.
    #[inline]
    pub fn offset(&self) -> usize {
        self.at
    }

    /// The whole input.
    pub fn source(&self) -> &'a [u8] {
        self.source
    }

    /// An error at the next token.
    #[cold]
    pub fn error<T>(&self, cause: impl Into<String>) -> Parsed<T> {
        self.error_at(self.at, cause)
    }

    /// An error at an offset.
    #[cold]
    pub fn error_at<T>(&self, offset: usize, cause: impl Into<String>) -> Parsed<T> {
        Err(Box::new(Diagnostic::error(offset, cause)))
    }

    /// The byte at an offset, or zero past the end.
    #[inline]
    pub(super) fn byte(&self, offset: usize) -> u8 {
        self.source.get(offset).copied().unwrap_or(0)
    }

    /// The first byte of the next token, or zero at the end.
    #[inline]
    pub fn peek(&self) -> u8 {
        self.byte(self.at)
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.at >= self.source.len()
    }

    /// Goes to the first token at or after `offset`.
    #[inline]
    pub fn seek(&mut self, offset: usize) {
        let offset = offset + usize::from(self.byte(offset) == b' ');
        self.at = match self.byte(offset) {
            0..=b' ' | b'/' => self.skip_blanks(offset),
            _ => offset,
        };
    }

    /// The offset of the first token at or after `offset`, where a line starts.
    #[inline(always)]
    pub(super) fn token_from(&self, offset: usize) -> usize {
        let indented = self.source[offset..].first_chunk().map_or(0, leading_spaces) + offset;
        match self.byte(indented) {
            0..=b' ' | b'/' => self.skip_blanks(indented),
            _ => indented,
        }
    }

    fn skip_blanks(&self, mut offset: usize) -> usize {
        while let Some(&byte) = self.source.get(offset) {
            offset = match byte {
                b' ' => offset + self.source[offset..].first_chunk().map_or(1, leading_spaces),
                b'\n' | b'\t' | b'\r' | 0 => offset + 1,
                b'/' if self.byte(offset + 1) == b'/' => self.end_of_line(offset),
                _ => break,
            };
        }
        offset
    }

    /// The text from here through the next `close`, or nothing if that is far.
    #[inline]
    pub(super) fn short_text_through(&self, close: u8) -> &'a [u8] {
        let rest = &self.source[self.at..self.source.len().min(self.at + REMEMBERED_BYTES)];
        &rest[..memchr::memchr(close, rest).map_or(0, |last| last + 1)]
    }

    fn end_of_line(&self, offset: usize) -> usize {
        memchr::memchr2(b'\n', b'\r', &self.source[offset..])
            .map_or(self.source.len(), |it| offset + it)
    }

    /// The offset of the first byte from `offset` on that `keep` refuses.
    #[inline]
    pub(super) fn scan(&self, offset: usize, keep: impl Fn(u8) -> bool) -> usize {
        let rest = self.source.get(offset..).unwrap_or_default();
        offset + rest.iter().position(|&byte| !keep(byte)).unwrap_or(rest.len())
    }

    /// Whether this keyword or punctuation comes next.
    #[inline(always)]
    pub fn sees(&self, token: &str) -> bool {
        match token.as_bytes() {
            &[only] if !starts_word(only) => self.peek() == only,
            token => {
                self.peek() == token[0]
                    && self.source[self.at..].starts_with(token)
                    && !(starts_word(token[0]) && in_word(self.byte(self.at + token.len())))
            }
        }
    }

    /// Reads this keyword or punctuation if it comes next.
    #[inline(always)]
    pub fn eat(&mut self, token: &str) -> bool {
        let is_next = self.sees(token);
        if is_next {
            self.seek(self.at + token.len());
        }
        is_next
    }

    /// Reads this keyword or punctuation.
    #[inline(always)]
    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { self.missing(token) }
    }

    #[cold]
    fn missing(&self, token: &str) -> Parsed<()> {
        self.error(format!("expected '{token}'"))
    }

    /// The bare word that comes next, or nothing.
    #[inline]
    pub fn peek_word(&self) -> &'a [u8] {
        if starts_word(self.peek()) {
            &self.source[self.at..self.scan(self.at, in_word)]
        } else {
            &[]
        }
    }

    /// Reads a bare word, or nothing.
    #[inline]
    pub fn word(&mut self) -> &'a [u8] {
        let word = self.peek_word();
        self.seek(self.at + word.len());
        word
    }

    /// Reads a bare word or a string.
    pub fn word_or_string(&mut self) -> Parsed<Cow<'a, [u8]>> {
        match self.word() {
            [] if self.sees("\"") => self.string(),
            [] => self.error("expected a name or a string"),
            word => Ok(word.into()),
        }
    }

    /// Reads a word that `meaning` knows, bare or in quotes.
    pub fn known_word<T>(&mut self, what: &str, meaning: impl Fn(&[u8]) -> Option<T>) -> Parsed<T> {
        let offset = self.at;
        match self.word_or_string().ok().and_then(|word| meaning(&word)) {
            Some(found) => Ok(found),
            None => self.error_at(offset, format!("expected a valid value for '{what}'")),
        }
    }

    /// Reads a `%`, `^`, `#` or `!` and the name after it, and stays on the byte that follows.
    #[inline]
    pub(super) fn sigil_name(&mut self) -> Parsed<&'a [u8]> {
        let start = self.at + 1;
        let Some(end) = self.end_of_name(start) else {
            return self.error("expected a name after this sign");
        };
        self.at = end;
        Ok(&self.source[start..end])
    }

    /// Where the name ends that starts after its sign at `start`, if there is one.
    #[inline(always)]
    pub(super) fn end_of_name(&self, start: usize) -> Option<usize> {
        let end = match self.byte(start) {
            b'0'..=b'9' => self.scan(start + 1, |byte| byte.is_ascii_digit()),
            _ => self.scan(start, in_name),
        };
        (end > start).then_some(end)
    }

    /// Reads `@name` or `@"name"`.
    pub fn symbol_name(&mut self) -> Parsed<Symbol> {
        let first = self.byte(self.at + 1);
        if !self.sees("@") || !(starts_word(first) || first == b'"') {
            return self.error("expected a symbol name, such as @name");
        }
        self.at += 1;
        Ok(self.context.symbol(&self.word_or_string()?))
    }

    /// Reads a string in quotes, and resolves its escapes.
    pub fn string(&mut self) -> Parsed<Cow<'a, [u8]>> {
        let (text, end) = self.string_at(self.at)?;
        self.seek(end);
        Ok(text)
    }

    /// The string that starts at `offset`, and the offset after it.
    pub(super) fn string_at(&self, offset: usize) -> Parsed<(Cow<'a, [u8]>, usize)> {
        if self.byte(offset) != b'"' {
            return self.error_at(offset, "expected a string");
        }
        let (mut resolved, mut start) = (Vec::new(), offset + 1);
        loop {
            let rest = &self.source[start..];
            let plain = &rest[..memchr::memchr3(b'"', b'\\', b'\n', rest).unwrap_or(rest.len())];
            let stop = start + plain.len();
            match self.byte(stop) {
                b'"' if resolved.is_empty() => return Ok((plain.into(), stop + 1)),
                b'"' => return Ok(([&resolved, plain].concat().into(), stop + 1)),
                b'\\' => resolved.extend_from_slice(plain),
                _ => return self.error_at(stop, "expected '\"' in string literal"),
            }
            let (byte, length) = match self.byte(stop + 1) {
                byte @ (b'"' | b'\\') => (byte, 2),
                b'n' => (b'\n', 2),
                b't' => (b'\t', 2),
                high => match read_hex(&[high, self.byte(stop + 2)]) {
                    Some(bytes) => (bytes[0], 3),
                    None => return self.error_at(stop, "unknown escape in string literal"),
                },
            };
            resolved.push(byte);
            start = stop + length;
        }
    }

    /// Whether a number comes next.
    #[inline]
    pub fn sees_number(&self) -> bool {
        matches!(self.peek(), b'-' | b'0'..=b'9') && !self.sees("->")
    }

    /// Reads an integer or a float, with its sign.
    #[inline]
    pub(super) fn literal(&mut self) -> Parsed<Literal<'a>> {
        let (offset, negative) = (self.at, self.eat("-"));
        let is_digit = |byte: u8| byte.is_ascii_digit();
        let (mut start, mut end, mut form) = (self.at, self.scan(self.at, is_digit), Form::Decimal);
        if start == end {
            return self.error("expected a number");
        }
        if self.sees("0x") && self.byte(start + 2).is_ascii_hexdigit() {
            start += 2;
            (end, form) = (self.scan(start, |byte| byte.is_ascii_hexdigit()), Form::Hex);
        } else if self.byte(end) == b'.' {
            (end, form) = (self.scan(end + 1, is_digit), Form::Float);
            let exponent = end + 1 + usize::from(matches!(self.byte(end + 1), b'+' | b'-'));
            if matches!(self.byte(end), b'e' | b'E') && is_digit(self.byte(exponent)) {
                end = self.scan(exponent, is_digit);
            }
        }
        self.seek(end);
        Ok(Literal { offset, negative, form, digits: &self.source[start..end] })
    }

    /// Reads an integer that fits in `T`.
    pub fn integer<T: TryFrom<i128>>(&mut self) -> Parsed<T> {
        let literal = self.literal()?;
        let sign = if literal.negative { -1 } else { 1 };
        match literal.magnitude().and_then(|size| T::try_from(sign * i128::from(size)).ok()) {
            Some(number) => Ok(number),
            None if literal.form == Form::Float => {
                self.error_at(literal.offset, "expected an integer")
            }
            None => self.error_at(literal.offset, "integer value out of range"),
        }
    }

    /// Reads one or more items with commas between them.
    #[inline]
    pub fn separated(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        item(self)?;
        while self.eat(",") {
            item(self)?;
        }
        Ok(())
    }

    /// Reads any number of items with commas between them, in brackets.
    #[inline]
    pub fn bracketed(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        self.expect(open)?;
        if !self.sees(close) {
            self.separated(item)?;
        }
        self.expect(close)
    }

    /// Reads `[1, 2]`.
    pub fn integer_list(&mut self) -> Parsed<Vec<i64>> {
        let mut numbers = Vec::new();
        self.bracketed("[", "]", |parser| parser.integer().map(|number| numbers.push(number)))?;
        Ok(numbers)
    }
}

/// Indentation can be half of a file, so it is passed many bytes at a time.
#[inline]
fn leading_spaces(bytes: &[u8; 16]) -> usize {
    (u128::from_le_bytes(*bytes) ^ u128::from_le_bytes([b' '; 16])).trailing_zeros() as usize / 8
}
