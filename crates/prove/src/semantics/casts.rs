//! Conversions between floats and integers, and scaling by a power of two.

use foldwright_ir::{Flags, Opcode};
use foldwright_num::Int;

use super::{Lane, Machine, Operation, format_of};
use crate::smt::{Format, Rounding, Term};

/// 2 to the power of `exponent`, which is as wide as the format's exponent field and in its range.
fn power_of_two(format: Format, exponent: Term<'_>) -> Term<'_> {
    let scale = exponent.sext(format.bits())
        << exponent.terms().number(format.bits(), format.fraction_bits.into());
    (exponent.terms().constant(format.one()) + scale).to_float(format)
}

/// `ldexp`: the product is exact in a format of wider range, and is then rounded once.
pub(super) fn scaled<'t>(value: Term<'t>, exponent: Term<'t>) -> Term<'t> {
    let format = value.format();
    let wide = Format { exponent_bits: format.exponent_bits + 4, ..format };
    let exponent = exponent.sext(exponent.width().max(wide.exponent_bits));
    let limit = exponent.like(2 << format.exponent_bits);
    let clamped = limit.slt(exponent).choose(limit, exponent.slt(-limit).choose(-limit, exponent));
    let factor = power_of_two(wide, clamped.sext(wide.exponent_bits));
    value.round_to(wide, true).float_mul(factor).round_to(format, true)
}

impl<'t> Machine<'t> {
    pub(super) fn int_to_float(
        &self,
        operation: &Operation<'t>,
        number: Term<'t>,
    ) -> Option<Lane<'t>> {
        let signed = match operation.opcode {
            Opcode::SiToFp => true,
            Opcode::UiToFp => false,
            _ => return None,
        };
        // One conversion serves both, so that they are the same circuit on equal numbers.
        let value =
            number.resize(number.width() + 1, signed).round_to(format_of(operation.result)?, true);
        let poison = operation.has(self.terms, Flags::NNEG) & number.is_negative();
        Some(Lane { bits: value.float_bits().being(value), poison })
    }

    pub(super) fn float_to_int(
        &self,
        operation: &Operation<'t>,
        value: Term<'t>,
    ) -> Option<Lane<'t>> {
        let (signed, saturates) = match operation.opcode {
            Opcode::FpToUi => (false, false),
            Opcode::FpToSi => (true, false),
            Opcode::FpToUiSat => (false, true),
            Opcode::FpToSiSat => (true, true),
            _ => return None,
        };
        let (width, format) = (operation.result.bits(), value.format());
        // The first number past the range is a power of two, so it rounds to itself or to infinity.
        let past =
            self.constant(Int::bit(width + 1, width - u32::from(signed))).round_to(format, false);
        let least = if signed {
            past.negated()
        } else {
            self.terms.number(format.bits(), 0).to_float(format)
        };
        let whole = value.to_integral(Rounding::TowardZero);
        let fits = whole.float_less(past) & !whole.float_less(least) & !whole.is_infinite();
        let bits = value.to_signed(width + 1).zext(width);
        let (lowest, highest) = match signed {
            true => (Int::signed_min(width), Int::signed_max(width)),
            false => (Int::zero(width), Int::all_ones(width)),
        };
        let limit = value.has_minus_sign().choose(self.constant(lowest), self.constant(highest));
        let bits = fits.choose(bits, value.is_nan().choose(bits.like(0), limit));
        Some(Lane { bits, poison: self.terms.truth(!saturates) & !fits })
    }
}
