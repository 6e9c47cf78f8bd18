//! Reading floats from decimal text, and writing them as LLVM and MLIR spell their literals.

use std::fmt;
use std::io::Write;

use rustc_apfloat::ieee::Quad;
use rustc_apfloat::{Float as SoftFloat, Round};

use super::arithmetic::round_through_carrier;
use super::{Float, FloatKind, X87_INTEGER_BIT};
use crate::Int;

/// The significant digits of the short form, such as `1.250000e+00`.
const SHORT_DIGITS: usize = 6;

/// The most zeros that the long form pads with before it turns to an exponent.
const MAX_PADDING: usize = 3;

impl Float {
    /// Reads a decimal number such as `-1.5e3`, correctly rounded. Words such as `inf` are refused.
    pub fn parse_decimal(kind: FloatKind, text: &[u8]) -> Option<Self> {
        if !text.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-')) {
            return None;
        }
        let text = str::from_utf8(text).ok()?;
        if kind == FloatKind::Single {
            return text.parse().ok().map(Self::from_f32);
        }
        // Every other format is held to the same syntax by this.
        let double = Self::from_f64(text.parse().ok()?);
        if kind == FloatKind::Double {
            return Some(double);
        }
        let read = |round| match Quad::from_str_r(text, round) {
            Ok(read) => (Self::from_bits(FloatKind::Quad, read.value.to_bits()), read.status),
            Err(_) => double.convert(FloatKind::Quad),
        };
        Some(round_through_carrier(kind, FloatKind::Quad, Round::NearestTiesToEven, read).0)
    }

    /// Appends the literal that LLVM prints, without its type.
    pub fn write_llvm(self, out: &mut Vec<u8>) {
        let [low, high] = self.words;
        match self.kind {
            FloatKind::Half => write_hex(out, b"0xH", low, 4),
            FloatKind::BFloat => write_hex(out, b"0xR", low, 4),
            FloatKind::X87 => {
                write_hex(out, b"0xK", self.x87_sign_and_exponent(), 4);
                write_hex(out, b"", low, 16);
            }
            FloatKind::Quad | FloatKind::PpcDouble => {
                write_hex(out, if self.kind == FloatKind::Quad { b"0xL" } else { b"0xM" }, low, 16);
                write_hex(out, b"", high, 16);
            }
            _ => {
                let double = self.convert_exactly(FloatKind::Double).unwrap_or(self);
                if !double.write_short(out) {
                    write_hex(out, b"0x", double.words[0], 1);
                }
            }
        }
    }

    /// The top word, with the exponent made to agree with a stray or missing integer bit.
    fn x87_sign_and_exponent(self) -> u64 {
        let least = u64::from(self.bits() & X87_INTEGER_BIT != 0 && self.exponent_field() == 0);
        self.words[1] | if self.is_nan() { 0x7fff } else { least }
    }

    /// Appends the literal that MLIR prints, without its type. Returns `false` if it is
    /// hexadecimal, in which case a reader needs the type even for `f64`.
    pub fn write_mlir(self, out: &mut Vec<u8>) -> bool {
        if self.write_short(out) {
            return true;
        }
        let start = out.len();
        if self.is_finite() {
            // Writing to a vector cannot fail.
            let _ = write!(out, "{self}");
        }
        // With no point, it would read back as an integer.
        let decimal = out[start..].contains(&b'.');
        if !decimal {
            out.truncate(start);
            out.extend_from_slice(b"0x");
            self.to_int_bits().write_hex(out, 1);
        }
        decimal
    }

    /// Appends the short form if it reads back as this very value.
    fn write_short(self, out: &mut Vec<u8>) -> bool {
        if !self.is_finite() {
            return false;
        }
        // The standard library is much the quicker, so it rules out most values. Both tools drop
        // digits before they round, though, so its text is not always theirs.
        let host_can_tell = matches!(self.kind, FloatKind::Single | FloatKind::Double);
        let start = out.len();
        if host_can_tell {
            let fits = self
                .write_if_faithful(out, format_args!("{:.*e}", SHORT_DIGITS - 1, self.to_f64()));
            out.truncate(start);
            if !fits {
                return false;
            }
        }
        self.write_if_faithful(out, format_args!("{:#1$.2$}", self.to_quad(), 0, SHORT_DIGITS))
    }

    fn write_if_faithful(self, out: &mut Vec<u8>, text: fmt::Arguments<'_>) -> bool {
        let start = out.len();
        let faithful = out.write_fmt(text).is_ok()
            && Self::parse_decimal(self.kind, &out[start..]) == Some(self);
        if !faithful {
            out.truncate(start);
        }
        faithful
    }

    fn to_quad(self) -> Quad {
        Quad::from_bits(self.convert(FloatKind::Quad).0.bits())
    }
}

fn write_hex(out: &mut Vec<u8>, prefix: &[u8], word: u64, min_digits: usize) {
    out.extend_from_slice(prefix);
    Int::new(64, word).write_hex(out, min_digits);
}

/// Decimal, with enough digits to tell the value from every other of its format.
impl fmt::Display for Float {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // 59/196 is just below the decimal digits that one bit is worth.
        let digits = 2 + self.kind.precision() as usize * 59 / 196;
        write!(formatter, "{:MAX_PADDING$.digits$}", self.to_quad())
    }
}
