//! Splits a rule file into tokens.

use foldwright_ir::Diagnostic;

/// Longer spellings come before their prefixes.
const PUNCTUATION: [&str; 27] = [
    "<=u", "<=s", ">=u", ">=s", "<u", "<s", ">u", ">s", "=>", "==", "!=", "&&", "||", "<<", "<",
    ">", "?", "@", "=", "+", "-", "*", "&", "|", "^", "~", "!",
];

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum TokenKind {
    Word,
    Number,
    Punctuation,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'text> {
    pub kind: TokenKind,
    pub text: &'text str,
    pub offset: usize,
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The first token at or after `offset`.
pub fn token_at(source: &str, mut offset: usize) -> Result<Token<'_>, Diagnostic> {
    let bytes = source.as_bytes();
    while let Some(byte) = bytes.get(offset) {
        match byte {
            b'#' => offset += source[offset..].find('\n').unwrap_or(source.len() - offset),
            _ if byte.is_ascii_whitespace() => offset += 1,
            _ => break,
        }
    }
    let rest = &bytes[offset..];
    let run = |accepts: fn(u8) -> bool| rest.iter().take_while(|&&byte| accepts(byte)).count();
    let (kind, length) = match rest.first() {
        None => (TokenKind::End, 0),
        Some(b'0'..=b'9') => (TokenKind::Number, run(|byte| is_word_byte(byte) || byte == b'.')),
        Some(&byte) if is_word_byte(byte) => (TokenKind::Word, run(is_word_byte)),
        Some(b'(' | b')' | b',') => (TokenKind::Punctuation, 1),
        Some(_) => {
            // `<s` is an operator, but `<samesign` opens a list of flags.
            let splits_a_word = |spelling: &[u8]| {
                spelling.last().is_some_and(|&last| is_word_byte(last))
                    && rest.get(spelling.len()).is_some_and(|&next| is_word_byte(next))
            };
            let found = PUNCTUATION
                .iter()
                .map(|spelling| spelling.as_bytes())
                .find(|spelling| rest.starts_with(spelling) && !splits_a_word(spelling))
                .ok_or_else(|| Diagnostic::error(offset, "unexpected character"))?;
            (TokenKind::Punctuation, found.len())
        }
    };
    Ok(Token { kind, text: &source[offset..offset + length], offset })
}
