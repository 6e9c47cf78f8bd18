//! Integer and floating-point literals.

use foldwright_ir::{Type, Value};
use foldwright_num::{Float, FloatKind, Int};

use super::cursor::{Cursor, Result, fail};
use super::parser::Parser;

impl<'s> Cursor<'s> {
    /// Takes an integer of any size, just wide enough to hold its signed value.
    pub fn integer(&mut self) -> Result<Int> {
        let start = self.at;
        let is_negative = self.peek() == b'-';
        self.at += usize::from(is_negative);
        let (prefix, digits, radix) = match self.word() {
            [prefix @ (b'u' | b's'), b'0', b'x', digits @ ..] => (*prefix, digits, 16),
            digits => (b'u', digits, 10),
        };
        if digits.len() > Int::MAX_WIDTH as usize / 3 {
            return fail(start, "the number is too large for any type");
        }
        let Some(magnitude) = Int::parse_magnitude(digits, radix) else {
            return fail(start, "expected an integer");
        };
        // The highest set bit of an `s0x` literal is its sign.
        let width = magnitude.active_bits() + u32::from(prefix == b'u');
        let number = magnitude.zext_or_trunc(width.clamp(1, Int::MAX_WIDTH));
        let number = if is_negative { -number } else { number };
        Ok(number.sext_or_trunc(number.significant_bits().max(1)))
    }

    /// The decimal floating-point literal that is next, if one is.
    fn peek_decimal_float(&self) -> Option<&'s [u8]> {
        let rest = self.rest();
        let digits_from =
            |at: usize| at + rest[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let sign = |at: usize| usize::from(matches!(rest.get(at), Some(b'-' | b'+')));
        let point = digits_from(sign(0));
        if point == sign(0) || rest.get(point) != Some(&b'.') {
            return None;
        }
        let mut end = digits_from(point + 1);
        if matches!(rest.get(end), Some(b'e' | b'E')) {
            let exponent = end + 1 + sign(end + 1);
            if digits_from(exponent) > exponent {
                end = digits_from(exponent);
            }
        }
        Some(&rest[..end])
    }

    /// Takes a floating-point literal in the format that it is written in.
    fn float(&mut self) -> Option<Float> {
        if let Some(literal) = self.peek_decimal_float() {
            self.advance(literal.len());
            return Float::parse_decimal(FloatKind::Double, literal);
        }
        let hex = |digits: &[u8]| Int::parse_magnitude(digits, 16)?.to_u64().map(u128::from);
        let halves = |digits: &[u8], leading: usize| {
            let (first, second) = digits.split_at(leading.min(digits.len()));
            Some((hex(first).unwrap_or(0), if second.is_empty() { 0 } else { hex(second)? }))
        };
        let (kind, bits) = match self.word().strip_prefix(b"0x")? {
            [b'H', digits @ ..] => (FloatKind::Half, hex(digits)? & 0xffff),
            [b'R', digits @ ..] => (FloatKind::BFloat, hex(digits)? & 0xffff),
            [b'K', digits @ ..] => {
                let (high, low) = halves(digits, 4)?;
                (FloatKind::X87, high << 64 | low)
            }
            [format @ (b'L' | b'M'), digits @ ..] => {
                let (low, high) = halves(digits, if digits.len() < 16 { 0 } else { 16 })?;
                let kind = if *format == b'L' { FloatKind::Quad } else { FloatKind::PpcDouble };
                (kind, high << 64 | low)
            }
            digits => (FloatKind::Double, hex(digits)?),
        };
        Some(Float::from_bits(kind, bits))
    }
}

impl Parser<'_> {
    /// Reads a number of type `ty`.
    #[inline(always)]
    pub fn number(&mut self, ty: Type) -> Result<Value> {
        let is_negative = self.text.peek() == b'-';
        if let Some(width) = ty.int_width()
            && let Some((magnitude, end)) =
                self.text.short_decimal(self.text.at + usize::from(is_negative))
            && !matches!(self.text.source.get(end), Some(b'.' | b'x'))
        {
            self.text.advance_to(end);
            let bits = if is_negative { magnitude.wrapping_neg() } else { magnitude };
            let intern = || self.context.int(Int::from_i64(width, bits as i64));
            return Ok(self.caches.integers.get_or((ty, bits), intern));
        }
        self.uncommon_number(ty)
    }

    fn uncommon_number(&mut self, ty: Type) -> Result<Value> {
        let start = self.text.at;
        let is_float =
            self.text.rest().starts_with(b"0x") || self.text.peek_decimal_float().is_some();
        match (ty.int_width(), ty.float_kind()) {
            (Some(width), _) if !is_float => {
                Ok(self.context.int(self.text.integer()?.sext_or_trunc(width)))
            }
            (_, Some(kind)) if is_float => {
                let Some(written) = self.text.float() else {
                    return fail(start, "malformed floating-point number");
                };
                let narrows = written.kind() == FloatKind::Double && kind.bits() < 64;
                let same = (written.kind() == kind).then_some(written);
                match if narrows { written.convert_exactly(kind) } else { same } {
                    Some(number) => Ok(self.context.float(number)),
                    None => self.wrong_constant(start, ty),
                }
            }
            _ => self.wrong_constant(start, ty),
        }
    }

    /// Fails because the constant at `offset` cannot have the type `ty`.
    #[cold]
    pub fn wrong_constant<T>(&self, offset: usize, ty: Type) -> Result<T> {
        fail(offset, format!("this is not a constant of type '{}'", self.describe(ty)))
    }
}
