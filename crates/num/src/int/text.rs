//! Reading and writing integers as digits.

use std::fmt;

use num_bigint::BigUint;

use super::{Int, Repr, sign_extend_word};

/// Up to this many decimal digits are read directly; splitting only pays above it.
const DIRECT_DIGITS: usize = 1024;

impl Int {
    /// Reads decimal digits, with an optional leading `-`, modulo 2 to the `width`.
    pub fn parse_decimal(width: u32, text: &[u8]) -> Option<Self> {
        let (negative, digits) = text.strip_prefix(b"-").map_or((false, text), |rest| (true, rest));
        // Ten to the `width` is a multiple of the modulus, so higher digits add nothing.
        let (ignored, digits) = digits.split_at(digits.len().saturating_sub(width as usize));
        if !ignored.iter().all(u8::is_ascii_digit) {
            return None;
        }
        let magnitude = Self::parse_magnitude(digits, 10)?.zext_or_trunc(width);
        Some(if negative { -magnitude } else { magnitude })
    }

    /// Reads hexadecimal digits, with no prefix, modulo 2 to the `width`.
    pub fn parse_hex(width: u32, digits: &[u8]) -> Option<Self> {
        Some(Self::parse_magnitude(digits, 16)?.zext_or_trunc(width))
    }

    /// Reads an unsigned number in radix 10 or 16 without loss. The result is 64 bits wide, or
    /// wider if it must be; [`Int::active_bits`] tells which types can hold it.
    pub fn parse_magnitude(digits: &[u8], radix: u32) -> Option<Self> {
        let mut word = (!digits.is_empty()).then_some(Some(0u64))?;
        for &byte in digits {
            let digit = char::from(byte).to_digit(radix)?;
            word = word.and_then(|word| word.checked_mul(radix.into())?.checked_add(digit.into()));
        }
        if let Some(word) = word {
            return Some(Self::new(64, word));
        }
        let value = match radix {
            10 => parse_long_decimal(digits)?,
            _ => BigUint::parse_bytes(digits, radix)?,
        };
        Some(Self::wrapping(u32::try_from(value.bits()).ok()?, value))
    }

    /// Appends the signed reading in decimal.
    #[inline]
    pub fn write_signed(&self, out: &mut Vec<u8>) {
        match &self.0 {
            Repr::Narrow { width, bits } => {
                let value = sign_extend_word(*bits, *width);
                out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
            }
            Repr::Wide { value, .. } => out.extend(value.to_str_radix(10).bytes()),
        }
    }

    /// Appends the unsigned reading in decimal.
    #[inline]
    pub fn write_unsigned(&self, out: &mut Vec<u8>) {
        match self.to_u64() {
            Some(value) => out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes()),
            None => out.extend(self.unsigned_big().to_str_radix(10).bytes()),
        }
    }

    /// Appends upper-case hexadecimal digits, with no prefix, padded with zeros to `min_digits`.
    pub fn write_hex(&self, out: &mut Vec<u8>, min_digits: usize) {
        let count = (self.active_bits().div_ceil(4) as usize).max(min_digits).max(1);
        let bytes = self.to_le_bytes();
        out.extend((0..count).rev().map(|index| {
            let byte = bytes.get(index / 2).copied().unwrap_or(0);
            b"0123456789ABCDEF"[usize::from(byte >> (index % 2 * 4) & 0xf)]
        }));
    }
}

/// Joins runs of digits pairwise, since reading them one by one takes quadratic time.
fn parse_long_decimal(digits: &[u8]) -> Option<BigUint> {
    let runs = digits.rchunks(DIRECT_DIGITS).map(|run| BigUint::parse_bytes(run, 10));
    let mut parts: Vec<BigUint> = runs.collect::<Option<_>>()?;
    let mut scale = None;
    while parts.len() > 1 {
        let factor = match scale {
            None => BigUint::from(10u8).pow(DIRECT_DIGITS as u32),
            Some(previous) => &previous * &previous,
        };
        let join = |pair: &[BigUint]| match pair {
            [low, high] => high * &factor + low,
            _ => pair[0].clone(),
        };
        parts = parts.chunks(2).map(join).collect();
        scale = Some(factor);
    }
    parts.pop()
}

/// The signed reading, in decimal.
impl fmt::Display for Int {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.signed_big(), formatter)
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "i{} {self}", self.width())
    }
}
