//! The tokens of the text, read straight from its bytes.
//!
//! Between calls the cursor rests on the first byte of a token: whoever takes a token also skips
//! the spaces and comments after it.

use std::borrow::Cow;
use std::fmt;

use foldwright_ir::Diagnostic;

use crate::text::keywords::Keyword;

/// The error is boxed to keep results in registers.
pub(super) type Result<T> = std::result::Result<T, Box<Diagnostic>>;

/// Fails at an offset.
#[cold]
pub(super) fn fail<T>(offset: usize, cause: impl Into<String>) -> Result<T> {
    Err(Box::new(Diagnostic::error(offset, cause)))
}

const SPACE: u8 = 1;
const COMMENT: u8 = 1 << 1;
const WORD: u8 = 1 << 2;
const NAME: u8 = 1 << 3;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b' ' | b'\t' | b'\n' | b'\r' | 0 => SPACE,
            b';' | b'/' => COMMENT,
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => WORD | NAME,
            b'-' | b'$' | b'.' => NAME,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline(always)]
fn is(byte: u8, class: u8) -> bool {
    CLASSES[usize::from(byte)] & class != 0
}

/// Whether a name may hold this byte without quotes.
#[inline]
pub(in crate::text) fn is_name_byte(byte: u8) -> bool {
    is(byte, NAME)
}

/// What follows a `%`, `@` or `$`, or precedes the colon of a label.
#[derive(Clone, PartialEq, Eq, Debug)]
pub(super) enum Name<'s> {
    Number(u32),
    Text(Cow<'s, [u8]>),
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(formatter),
            Self::Text(text) => excerpt(text).fmt(formatter),
        }
    }
}

/// The start of a piece of the input, for a message.
pub(super) fn excerpt(text: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(&text[..text.len().min(200)])
}

/// A place in the text.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'s> {
    /// The text up to the end of what is being read.
    pub source: &'s [u8],
    pub at: usize,
}

impl<'s> Cursor<'s> {
    /// A cursor on the first token from `at` on.
    pub fn new(source: &'s [u8], at: usize) -> Self {
        let mut cursor = Self { source, at };
        cursor.advance(0);
        cursor
    }

    /// The next byte, or zero at the end.
    #[inline(always)]
    pub fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    #[inline(always)]
    pub fn peek_at(&self, ahead: usize) -> u8 {
        self.source.get(self.at + ahead).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub fn rest(&self) -> &'s [u8] {
        self.source.get(self.at..).unwrap_or_default()
    }

    pub fn is_at_end(&self) -> bool {
        self.at >= self.source.len()
    }

    /// Takes a token of `length` bytes.
    #[inline(always)]
    pub fn advance(&mut self, length: usize) {
        self.at += length;
        self.at += usize::from(self.peek() == b' ');
        if is(self.peek(), SPACE | COMMENT) {
            self.skip_trivia();
        }
    }

    fn skip_trivia(&mut self) {
        const SPACES: &[u8] = b"        ";
        loop {
            match self.rest() {
                [b'\n', b' ', b' ', next, ..] if !is(*next, SPACE | COMMENT) => {
                    return self.at += 3;
                }
                rest if rest.starts_with(SPACES) => self.at += SPACES.len(),
                [byte, ..] if is(*byte, SPACE) => self.at += 1,
                rest @ [b';', ..] => {
                    self.at += memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
                }
                [b'/', b'*', rest @ ..] => match memchr::memmem::find(rest, b"*/") {
                    Some(length) => self.at += length + 4,
                    None => return,
                },
                _ => return,
            }
        }
    }

    /// Fails here, saying what should have come.
    #[cold]
    pub fn expected<T>(&self, what: &str) -> Result<T> {
        match self.peek() {
            0 | b' '..=b'~' => fail(self.at, format!("expected {what}")),
            byte => fail(
                self.at,
                format!(
                    "expected {what}, but found the byte {byte:#04X}, which can only stand in quotes or in a comment"
                ),
            ),
        }
    }

    /// Takes one byte of punctuation, if it is next.
    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == byte;
        if is_next {
            self.advance(1);
        }
        is_next
    }

    #[inline(always)]
    pub fn expect(&mut self, byte: u8) -> Result<()> {
        if self.eat(byte) { Ok(()) } else { self.missing(&[byte]) }
    }

    #[cold]
    fn missing(&self, token: &[u8]) -> Result<()> {
        self.expected(&format!("'{}'", excerpt(token)))
    }

    /// Takes `...`, if it is next.
    #[inline]
    pub fn eat_ellipsis(&mut self) -> bool {
        let is_next = self.rest().starts_with(b"...");
        if is_next {
            self.advance(3);
        }
        is_next
    }

    /// Takes a comma, unless metadata attachments follow it.
    #[inline(always)]
    pub fn eat_comma_before_operand(&mut self) -> bool {
        let mut after = *self;
        let is_next = after.eat(b',') && after.peek() != b'!';
        if is_next {
            *self = after;
        }
        is_next
    }

    #[inline(always)]
    fn run(&self, start: usize, class: u8) -> &'s [u8] {
        let rest = self.source.get(start..).unwrap_or_default();
        &rest[..rest.iter().position(|&byte| !is(byte, class)).unwrap_or(rest.len())]
    }

    /// The letters, digits and underscores that are next.
    #[inline(always)]
    pub fn peek_word(&self) -> &'s [u8] {
        self.run(self.at, WORD)
    }

    /// The bytes that are next and may be part of a name.
    #[inline(always)]
    pub fn peek_name_bytes(&self) -> &'s [u8] {
        self.run(self.at, NAME)
    }

    /// How many bytes from here on may be part of a name that may well be long, as a mangled one is.
    #[inline]
    pub fn long_name_length(&self) -> usize {
        let is_plain = |byte: u8| {
            byte.is_ascii_alphanumeric() | (byte == b'_') | (byte == b'.') | (byte == b'$')
        };
        // With no early exit the compiler tests a whole chunk at once.
        let is_all_plain =
            |chunk: &&[u8; 16]| chunk.iter().fold(true, |all, &it| all & is_plain(it));
        let skipped = 16 * self.rest().as_chunks().0.iter().take_while(is_all_plain).count();
        skipped + self.run(self.at + skipped, NAME).len()
    }

    /// Takes the next word, which may be empty.
    #[inline]
    pub fn word(&mut self) -> &'s [u8] {
        let word = self.peek_word();
        self.advance(word.len());
        word
    }

    #[inline(always)]
    pub fn is_at(&self, word: &str) -> bool {
        self.rest().starts_with(word.as_bytes()) && {
            let after = self.peek_at(word.len());
            !is(after, NAME) && after != b':'
        }
    }

    /// Takes a keyword, if it is next and is no label.
    #[inline(always)]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let is_next = self.is_at(word);
        if is_next {
            self.advance(word.len());
        }
        is_next
    }

    #[inline(always)]
    pub fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { self.missing(word.as_bytes()) }
    }

    /// Takes the next word, if `lookup` knows it.
    #[inline]
    pub fn eat_known<T>(&mut self, lookup: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        let word = self.peek_word();
        let found = lookup(word)?;
        self.advance(word.len());
        Some(found)
    }

    /// Takes one keyword of a set, if one is next.
    #[inline]
    pub fn eat_keyword<K: Keyword>(&mut self) -> Option<K> {
        self.eat_known(K::from_keyword)
    }

    pub fn expect_keyword<K: Keyword>(&mut self, what: &str) -> Result<K> {
        self.eat_keyword().map_or_else(|| self.expected(what), Ok)
    }

    /// The number that up to 18 digits from `start` spell, and where they end.
    #[inline(always)]
    pub fn short_decimal(&self, start: usize) -> Option<(u64, usize)> {
        let (mut number, mut end) = (0u64, start);
        while let Some(digit @ 0..=9) = self.source.get(end).map(|byte| byte.wrapping_sub(b'0')) {
            number = number.wrapping_mul(10).wrapping_add(digit.into());
            end += 1;
        }
        (1..=18).contains(&(end - start)).then_some((number, end))
    }

    /// Takes the token that ends at `end`.
    #[inline(always)]
    pub fn advance_to(&mut self, end: usize) {
        self.at = end;
        self.advance(0);
    }

    /// Takes an unsigned integer that is at most `limit`.
    #[inline(always)]
    pub fn unsigned(&mut self, limit: u64) -> Result<u64> {
        match self.short_decimal(self.at) {
            Some((number, end)) if number <= limit => {
                self.advance_to(end);
                Ok(number)
            }
            _ => self.long_unsigned(limit),
        }
    }

    fn long_unsigned(&mut self, limit: u64) -> Result<u64> {
        let word = self.peek_word();
        let (digits, radix) = word.strip_prefix(b"u0x").map_or((word, 10), |digits| (digits, 16));
        if digits.is_empty() || !digits.iter().all(|&byte| char::from(byte).is_digit(radix)) {
            return self.expected("an unsigned integer");
        }
        match u64::from_str_radix(&String::from_utf8_lossy(digits), radix) {
            Ok(number) if number <= limit => {
                self.advance(word.len());
                Ok(number)
            }
            _ => fail(self.at, format!("the number is too large; the limit is {limit}")),
        }
    }

    #[inline]
    pub fn unsigned_32(&mut self) -> Result<u32> {
        Ok(self.unsigned(u32::MAX.into())? as u32)
    }

    /// Takes an integer that fits a signed type of `bits` bits.
    pub fn signed(&mut self, bits: u32) -> Result<i64> {
        let is_negative = self.peek() == b'-';
        self.at += usize::from(is_negative);
        let magnitude = self.unsigned((1 << (bits - 1)) - u64::from(!is_negative))? as i64;
        Ok(if is_negative { magnitude.wrapping_neg() } else { magnitude })
    }

    /// Takes a string in quotes.
    pub fn string(&mut self) -> Result<Cow<'s, [u8]>> {
        let Some((b'"', rest)) = self.rest().split_first() else {
            return self.expected("a string");
        };
        let Some(length) = memchr::memchr(b'"', rest) else {
            return fail(self.at, "the string has no end");
        };
        self.advance(length + 2);
        Ok(unescaped(&rest[..length]))
    }

    /// Takes a sigil and the name after it.
    #[inline(always)]
    pub fn name(&mut self) -> Result<Name<'s>> {
        if let Some((number, end)) = self.short_decimal(self.at + 1)
            && let Ok(number) = u32::try_from(number)
        {
            self.advance_to(end);
            return Ok(Name::Number(number));
        }
        self.at += 1;
        self.text_name().map(Name::Text)
    }

    fn text_name(&mut self) -> Result<Cow<'s, [u8]>> {
        match &self.rest()[..self.long_name_length()] {
            [] if self.peek() == b'"' => self.quoted_name(),
            [] => self.expected("a name"),
            [b'0'..=b'9', ..] => fail(self.at, "the number is too large for a name"),
            name => {
                self.advance(name.len());
                Ok(Cow::Borrowed(name))
            }
        }
    }

    /// Takes a name in quotes.
    pub fn quoted_name(&mut self) -> Result<Cow<'s, [u8]>> {
        let start = self.at;
        let name = self.string()?;
        if memchr::memchr(0, &name).is_some() {
            fail(start, "a name cannot hold a zero byte")
        } else {
            Ok(name)
        }
    }

    /// Takes a name with this sigil.
    #[inline(always)]
    pub fn expect_name(&mut self, sigil: u8, what: &str) -> Result<Name<'s>> {
        if self.peek() == sigil { self.name() } else { self.expected(what) }
    }

    /// Takes `!name`.
    #[inline]
    pub fn metadata_name(&mut self) -> Result<Cow<'s, [u8]>> {
        let start = self.at + 1;
        let mut end = start + self.run(start, NAME).len();
        let is_escaped = self.source.get(end) == Some(&b'\\');
        while self.source.get(end) == Some(&b'\\') {
            end += 1 + self.run(end + 1, NAME).len();
        }
        if self.peek() != b'!' || end == start || self.peek_at(1).is_ascii_digit() {
            return self.expected("a metadata name");
        }
        let name = &self.source[start..end];
        self.advance_to(end);
        Ok(if is_escaped { unescaped(name) } else { Cow::Borrowed(name) })
    }

    /// For a loop over a list that was just opened: whether another element follows. Takes the
    /// comma before it, or the closing bracket.
    #[inline(always)]
    pub fn has_element(&mut self, is_first: bool, closer: u8) -> Result<bool> {
        if self.eat(closer) {
            Ok(false)
        } else if is_first || self.eat(b',') {
            Ok(true)
        } else {
            self.expected(&format!("',' or '{}'", char::from(closer)))
        }
    }
}

/// Resolves `\\` and `\XX`, and reads a Windows line end as a Unix one.
fn unescaped(text: &[u8]) -> Cow<'_, [u8]> {
    if memchr::memchr2(b'\\', b'\r', text).is_none() {
        return Cow::Borrowed(text);
    }
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text;
    while let Some(&first) = rest.first() {
        let (byte, length) = match *rest {
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\r', b'\n', ..] => (b'\n', 2),
            [b'\\', high, low, ..] => match digit(high).zip(digit(low)) {
                Some((high, low)) => ((high << 4 | low) as u8, 3),
                None => (first, 1),
            },
            _ => (first, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    Cow::Owned(bytes)
}
