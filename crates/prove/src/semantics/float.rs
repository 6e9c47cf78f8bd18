//! Operations that take or give floats.
//!
//! A computed NaN has either sign. Its payload is the preferred one or that of an operand which is
//! a NaN, quieted or not. With `nsz`, a zero operand or result has either sign.

use std::cmp::Ordering;

use foldwright_ir::{Flags, Opcode, Predicate};
use foldwright_num::Int;
use foldwright_rewrite::eval::LaneType;

use super::{ChoiceKind, Lane, Machine, Operation, format_of, in_classes};
use crate::smt::{Format, Rounding, Sort, Term};

/// The fraction of the float with these bits, cut or padded at its low end to `width`.
pub(super) fn resized_payload(bits: Term<'_>, format: Format, width: u32) -> Term<'_> {
    let padded = bits.zext(format.fraction_bits).concat(bits.terms().number(width, 0));
    padded.extract(format.fraction_bits, width)
}

fn with_sign<'t>(bits: Term<'t>, is_negative: Term<'t>) -> Term<'t> {
    is_negative.to_bit().concat(bits.zext(bits.width() - 1))
}

impl<'t> Machine<'t> {
    /// The result, with only the poison that the operation itself makes.
    pub(super) fn float(
        &mut self,
        operation: &Operation<'t>,
        operands: &[Lane<'t>],
    ) -> Option<Lane<'t>> {
        let opcode = operation.opcode;
        let Some(format) = format_of(operation.operand) else {
            return self.int_to_float(operation, operands[0].bits);
        };
        let takes_integer = matches!(opcode, Opcode::IsFpClass | Opcode::Ldexp | Opcode::Powi);
        let (floats, rest) = operands.split_at(if takes_integer { 1 } else { operands.len() });
        // Elsewhere the sign of a zero operand can change no more than the sign of a zero result.
        let minds_zeros = matches!(
            opcode,
            Opcode::FDiv | Opcode::CopySign | Opcode::Pow | Opcode::Powi | Opcode::Atan2
        );
        let mut read = |lane: &Lane<'t>| match minds_zeros {
            true => self.with_either_zero(operation, lane.bits, format),
            false => lane.bits,
        };
        let bits: Vec<Term<'t>> = floats.iter().map(&mut read).collect();
        let result = match (opcode, rest) {
            (Opcode::IsFpClass, [mask]) => {
                Lane::defined(in_classes(bits[0], format, mask.bits).to_bit())
            }
            (Opcode::FCmp, _) => Lane::defined(self.compare(operation, &bits, format).to_bit()),
            _ if matches!(operation.result, LaneType::Int(_)) => {
                self.float_to_int(operation, bits[0].to_float(format))?
            }
            _ => Lane::defined(self.float_result(
                operation,
                &bits,
                rest.first().map(|it| it.bits),
            )?),
        };
        let broken = bits.iter().map(|bits| self.breaks_flags(operation, bits.to_float(format)));
        let result = result.poisoned_if(self.terms.any(broken));
        self.with_float_flags(operation, result)
    }

    fn breaks_flags(&self, operation: &Operation<'t>, value: Term<'t>) -> Term<'t> {
        let has = |flag| operation.has(self.terms, flag);
        has(Flags::NNAN) & value.is_nan() | has(Flags::NINF) & value.is_infinite()
    }

    /// What the fast-math flags make of a result, such as a phi's. Only the operation's flags and
    /// result type are read.
    pub fn with_float_flags(
        &mut self,
        operation: &Operation<'t>,
        result: Lane<'t>,
    ) -> Option<Lane<'t>> {
        let has_none =
            operation.flags.iter().all(|(flags, when)| flags.is_empty() || when.is_false());
        if has_none || matches!(operation.result, LaneType::Int(_)) {
            return Some(result);
        }
        let format = format_of(operation.result)?;
        let broken = self.breaks_flags(operation, result.bits.to_float(format));
        Some(
            Lane { bits: self.with_either_zero(operation, result.bits, format), ..result }
                .poisoned_if(broken),
        )
    }

    fn with_either_zero(
        &mut self,
        operation: &Operation<'t>,
        bits: Term<'t>,
        format: Format,
    ) -> Term<'t> {
        let (is_free, value) = (operation.has(self.terms, Flags::NSZ), bits.to_float(format));
        if is_free.is_false() {
            return bits;
        }
        let sign = self.choose(ChoiceKind::Either, Sort::Bool);
        let flips = is_free & value.is_float_zero() & (sign ^ bits.is_negative());
        with_sign(bits, flips ^ bits.is_negative()).being(value.negated_if(flips))
    }

    fn flushed(&self, value: Term<'t>) -> Term<'t> {
        let zero = self.terms.number(value.format().bits(), 0).to_float(value.format());
        (self.flushes_subnormals & value.is_subnormal())
            .choose(zero.negated_if(value.has_minus_sign()), value)
    }

    fn compare(&self, operation: &Operation<'t>, bits: &[Term<'t>], format: Format) -> Term<'t> {
        let [left, right] = [bits[0], bits[1]].map(|bits| self.flushed(bits.to_float(format)));
        let outcomes = [
            (Some(Ordering::Less), left.float_less(right)),
            (Some(Ordering::Equal), left.float_equal(right)),
            (Some(Ordering::Greater), right.float_less(left)),
            (None, left.is_nan() | right.is_nan()),
        ];
        self.terms.any(outcomes.map(|(outcome, happens)| {
            let accepts =
                |it: &&(Predicate, _)| matches!(it.0, Predicate::Float(it) if it.accepts(outcome));
            happens & self.terms.any(operation.predicates.iter().filter(accepts).map(|it| it.1))
        }))
    }

    /// The bits of a float that is computed from floats, and perhaps an integer exponent.
    fn float_result(
        &mut self,
        operation: &Operation<'t>,
        bits: &[Term<'t>],
        exponent: Option<Term<'t>>,
    ) -> Option<Term<'t>> {
        let (opcode, format) = (operation.opcode, format_of(operation.operand)?);
        let values: Vec<Term<'t>> = bits.iter().map(|bits| bits.to_float(format)).collect();
        let signed = |is_negative| Some(with_sign(bits[0], is_negative));
        let value = match (opcode, &values[..]) {
            (Opcode::FNeg, &[value]) => {
                return Some(signed(!bits[0].is_negative())?.being(value.negated()));
            }
            (Opcode::FAbs, &[value]) => {
                return Some(signed(self.terms.truth(false))?.being(value.magnitude()));
            }
            (Opcode::CopySign, &[value, _]) => {
                let sign = bits[1].is_negative();
                return Some(signed(sign)?.being(value.magnitude().negated_if(sign)));
            }
            (Opcode::FpTrunc | Opcode::FpExt, &[value]) => {
                value.round_to(format_of(operation.result)?, true)
            }
            (Opcode::Canonicalize, &[value]) => self.flushed(value),
            (Opcode::Sqrt, &[value]) => value.square_root(),
            (Opcode::Floor, &[value]) => value.to_integral(Rounding::Down),
            (Opcode::Ceil, &[value]) => value.to_integral(Rounding::Up),
            (Opcode::FTrunc, &[value]) => value.to_integral(Rounding::TowardZero),
            (Opcode::Round, &[value]) => value.to_integral(Rounding::NearestAway),
            (Opcode::RoundEven | Opcode::Rint | Opcode::NearbyInt, &[value]) => {
                value.to_integral(Rounding::NearestEven)
            }
            (Opcode::FAdd, &[left, right]) => left.float_add(right),
            (Opcode::FSub, &[left, right]) => left.float_add(right.negated()),
            (Opcode::FMul, &[left, right]) => left.float_mul(right),
            (Opcode::FDiv, &[left, right]) => left.float_div(right),
            (Opcode::Fma, &[left, right, addend]) => left.fused(right, addend),
            (Opcode::FMulAdd, &[left, right, addend]) => {
                let fuses = self.choose(ChoiceKind::Either, Sort::Bool);
                fuses.choose(left.fused(right, addend), left.float_mul(right).float_add(addend))
            }
            (Opcode::Ldexp, &[value]) => super::casts::scaled(value, exponent?),
            _ => self
                .extreme(opcode, bits, format)
                .or_else(|| self.library_function(opcode, &values, exponent))?,
        };
        Some(self.with_any_nan(value, bits, format, opcode != Opcode::Canonicalize))
    }

    /// One of the six minima and maxima.
    fn extreme(&mut self, opcode: Opcode, bits: &[Term<'t>], format: Format) -> Option<Term<'t>> {
        let is_minimum = match opcode {
            Opcode::MinNum | Opcode::Minimum | Opcode::MinimumNum => true,
            Opcode::MaxNum | Opcode::Maximum | Opcode::MaximumNum => false,
            _ => return None,
        };
        let [left, right] = [bits[0], bits[1]].map(|bits| bits.to_float(format));
        let (mut breaks_tie, mut keeps_nan) = (
            left.has_minus_sign(),
            self.terms.truth(matches!(opcode, Opcode::Minimum | Opcode::Maximum)),
        );
        if matches!(opcode, Opcode::MinNum | Opcode::MaxNum) {
            // Targets differ on opposite zeros and on signalling NaNs.
            let either = self.choose(ChoiceKind::Either, Sort::Bool);
            let signals = |&bits| in_classes(bits, format, self.terms.number(10, 1));
            (breaks_tie, keeps_nan) = (either, either & self.terms.any(bits.iter().map(signals)));
        }
        let is_less = left.float_less(right) | left.float_equal(right) & breaks_tie;
        let ordered = if is_minimum { is_less } else { !is_less };
        let takes_left =
            left.is_nan().choose(keeps_nan, right.is_nan().choose(!keeps_nan, ordered));
        Some(takes_left.choose(left, right))
    }

    /// The bits of `value`, which was computed from `operands` of format `from`.
    fn with_any_nan(
        &mut self,
        value: Term<'t>,
        operands: &[Term<'t>],
        from: Format,
        may_signal: bool,
    ) -> Term<'t> {
        let format = value.format();
        let width = format.fraction_bits;
        let quiet = self.constant(Int::signed_min(width));
        let wanted = self.choose(ChoiceKind::Payload, Sort::Bits(width));
        let is_inherited = self.terms.any(operands.iter().map(|&operand| {
            let payload = resized_payload(operand, from, width);
            let is_unchanged =
                self.terms.truth(may_signal) & wanted.equals(payload) & !wanted.is_zero();
            operand.to_float(from).is_nan() & (wanted.equals(payload | quiet) | is_unchanged)
        }));
        let sign = self.choose(ChoiceKind::Either, Sort::Bool);
        let exponent = self.terms.number(format.exponent_bits, -1);
        let nan = sign.to_bit().concat(exponent.concat(is_inherited.choose(wanted, quiet)));
        value.is_nan().choose(nan, value.float_bits()).being(value)
    }
}
