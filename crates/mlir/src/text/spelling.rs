//! The characters of identifiers, and how strings and numbers are written.

const STARTS_WORD: u8 = 1;
const IN_WORD: u8 = 2;
const IN_NAME: u8 = 4;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => STARTS_WORD | IN_WORD | IN_NAME,
            b'0'..=b'9' | b'$' | b'.' => IN_WORD | IN_NAME,
            b'-' => IN_NAME,
            _ => 0u8,
        };
        byte += 1u8;
    }
    classes
};

/// Whether a keyword or another bare word may start with this byte.
#[inline]
pub(super) fn starts_word(byte: u8) -> bool {
    CLASSES[usize::from(byte)] & STARTS_WORD != 0
}

/// Whether a bare word may go on with this byte.
#[inline]
pub(super) fn in_word(byte: u8) -> bool {
    CLASSES[usize::from(byte)] & IN_WORD != 0
}

/// Whether the name after `%`, `^`, `#` or `!` may have this byte.
#[inline]
pub(super) fn in_name(byte: u8) -> bool {
    CLASSES[usize::from(byte)] & IN_NAME != 0
}

/// Appends a number in decimal.
#[inline]
pub(super) fn write_number(out: &mut Vec<u8>, number: impl itoa::Integer) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// Appends two upper-case hexadecimal digits for each byte.
pub(super) fn write_hex(out: &mut Vec<u8>, bytes: &[u8]) {
    const DIGITS: &[u8; 16] = b"0123456789ABCDEF";
    let digits = |byte: &u8| [byte >> 4, byte & 15].map(|digit| DIGITS[usize::from(digit)]);
    out.extend(bytes.iter().flat_map(digits));
}

/// The bytes that pairs of hexadecimal digits stand for.
pub(super) fn read_hex(digits: &[u8]) -> Option<Vec<u8>> {
    let (pairs, []) = digits.as_chunks() else { return None };
    let value = |digit: u8| char::from(digit).to_digit(16);
    pairs.iter().map(|&[high, low]| Some((value(high)? << 4 | value(low)?) as u8)).collect()
}

/// Appends a string in quotes.
pub(super) fn write_string(out: &mut Vec<u8>, text: &[u8]) {
    out.push(b'"');
    for &byte in text {
        match byte {
            b'\\' => out.extend_from_slice(b"\\\\"),
            b' '..=b'~' if byte != b'"' => out.push(byte),
            _ => {
                out.push(b'\\');
                write_hex(out, &[byte]);
            }
        }
    }
    out.push(b'"');
}

/// Appends a name bare if it is a word, and else in quotes.
pub(super) fn write_word_or_string(out: &mut Vec<u8>, text: &[u8]) {
    match text {
        [first, rest @ ..] if starts_word(*first) && rest.iter().copied().all(in_word) => {
            out.extend_from_slice(text);
        }
        _ => write_string(out, text),
    }
}
