//! The classes that a float may have, and its sign.

use foldwright_ir::{Flags, Op, Opcode, Value};
use foldwright_num::{Float, FloatClasses as Classes, FloatKind, Int, KnownBits};
use smallvec::SmallVec;

use super::{DEPTH, Facts, depth_past_phi};
use crate::eval::{ClassOperation, Lane, SubnormalMode, classes_allowed_by};

impl Facts<'_> {
    /// The float that `value` is, or has in every lane.
    pub fn float(&self, value: Value) -> Option<Float> {
        let value = self.in_lane(value);
        self.is_constant(value)
            .then(|| self.host.constant(self.body, value, false))?
            .as_ref()
            .and_then(Lane::as_float)
    }

    /// The format of a float's lanes, if it has all ten classes.
    pub fn float_kind(&self, value: Value) -> Option<FloatKind> {
        self.body.context().scalar(self.body.ty(value)).float_kind().filter(|it| it.has_infinity())
    }

    /// How operations treat a float where it is subnormal.
    pub fn subnormal_mode(&self, value: Value) -> SubnormalMode {
        let mode = |kind| self.host.float_environment().subnormals(kind);
        self.float_kind(value).map(mode).unwrap_or_default()
    }

    /// The classes that a float may have; none, if it is sure to be poison.
    pub fn float_classes(&self, value: Value) -> Classes {
        self.remembered.classes(value, || self.classes(value, DEPTH))
    }

    /// The classes that a float may have, and those that arithmetic may take it for.
    pub fn float_classes_as_read(&self, value: Value) -> Classes {
        let classes = self.float_classes(value);
        if !classes.intersects(Classes::SUBNORMAL) || classes.contains(Classes::ZERO) {
            return classes;
        }
        classes | self.subnormal_mode(value).input.flush_classes(classes)
    }

    /// Whether the sign bit of a float is set, if that is known even where it is a NaN.
    pub fn float_sign(&self, value: Value) -> Option<bool> {
        self.sign(value, self.float_classes(value), DEPTH)
    }

    pub(super) fn sign(&self, value: Value, classes: Classes, depth: u32) -> Option<bool> {
        if !classes.intersects(Classes::NAN) {
            return classes.sign_of_numbers();
        }
        if let Some(number) = self.float(value) {
            return Some(number.is_negative());
        }
        // NaNs aside, the classes have said all that there is to say.
        classes.sign_of_numbers()?;
        let (op, depth) = (self.definition(value)?, depth.checked_sub(1)?);
        let operand = |index| {
            let operand = self.body.operand(op, index);
            self.sign(operand, self.classes(operand, depth), depth)
        };
        match self.body.opcode(op) {
            Opcode::FAbs => Some(false),
            Opcode::FNeg => operand(0).map(|negative| !negative),
            Opcode::CopySign => operand(1),
            Opcode::Select => operand(1).filter(|&sign| operand(2) == Some(sign)),
            Opcode::Bitcast => self.bits_behind(op, depth).map(|it| it.is_negative()),
            _ => None,
        }
    }

    pub(super) fn classes(&self, value: Value, depth: u32) -> Classes {
        if self.float_kind(value).is_none() {
            return Classes::all();
        }
        if let Some(number) = self.float(value) {
            return number.class();
        }
        let mut classes = self.host.declared_classes(self.body, value);
        if let Some(op) = self.definition(value) {
            classes &= classes_allowed_by(self.body.flags(op));
            if let Some(derived) = depth.checked_sub(1).and_then(|it| self.result_classes(op, it)) {
                classes &= derived;
            }
        }
        self.each_known_condition(value, |condition, truth| {
            classes &= self.classes_where(condition, truth, value);
        });
        classes
    }

    fn result_classes(&self, op: Op, depth: u32) -> Option<Classes> {
        let body = self.body;
        let operand = |index| self.classes(body.operand(op, index), depth);
        let moved = match body.opcode(op) {
            Opcode::FNeg => operand(0).negated(),
            // Whatever `nsz` allows, nobody clears a sign bit and leaves it set.
            Opcode::FAbs => return Some(operand(0).abs()),
            Opcode::CopySign => match self.sign(body.operand(op, 1), operand(1), depth) {
                Some(negative) => operand(0).with_sign(negative),
                None => operand(0).with_either_sign(),
            },
            Opcode::Select => match self.arm_classes(op, false, depth) {
                if_false if if_false.is_all() => if_false,
                if_false => if_false | self.arm_classes(op, true, depth),
            },
            Opcode::Phi => {
                let incoming = self.incoming(op)?;
                incoming.map(|(value, facts)| facts.classes(value, depth_past_phi(depth))).collect()
            }
            Opcode::Freeze if self.is_well_defined(body.operand(op, 0)) => operand(0),
            Opcode::ExtractElement | Opcode::InsertElement | Opcode::ShuffleVector => {
                self.lane_sources(op).map(|(value, facts)| facts.classes(value, depth)).collect()
            }
            Opcode::ExtractValue => {
                let pair = body.defined_by(body.operand(op, 0), Opcode::Frexp)?;
                self.computed_classes(pair, Opcode::Frexp, body.result(op), depth)?
            }
            Opcode::Bitcast => self.bitcast_classes(op, depth)?,
            Opcode::Call => {
                let opcode = self.host.function_with_same_classes(body, op)?;
                self.of_lane(None).computed_classes(op, opcode, body.result(op), depth)?
            }
            opcode if opcode.is_lane_wise() && opcode != Opcode::Freeze => {
                self.computed_classes(op, opcode, body.result(op), depth)?
            }
            _ => return None,
        };
        Some(if self.has(op, Flags::NSZ) { moved.with_either_zero() } else { moved })
    }

    /// The classes of one arm of a select, given that it is the one chosen.
    fn arm_classes(&self, select: Op, truth: bool, depth: u32) -> Classes {
        let arm = self.body.operand(select, if truth { 1 } else { 2 });
        let (classes, mut told) = (self.classes(arm, depth), Classes::all());
        self.each_part(self.body.operand(select, 0), truth, &mut |part, truth| {
            told &= self.classes_where(part, truth, arm);
        });
        // The condition and the arm could see different values of an `undef`.
        if !told.contains(classes) && self.is_never_undef(arm) { classes & told } else { classes }
    }

    /// The classes of `result`, which `op` computes as `opcode` does.
    fn computed_classes(
        &self,
        op: Op,
        opcode: Opcode,
        result: Value,
        depth: u32,
    ) -> Option<Classes> {
        if matches!(opcode, Opcode::UiToFp | Opcode::SiToFp) {
            return self.converted_classes(op, opcode == Opcode::SiToFp, depth);
        }
        let environment = self.host.float_environment();
        let inputs = self.body.operands(op).get(..opcode.arity()?)?;
        let format =
            |value| self.float_kind(value).map(|kind| (kind, environment.subnormals(kind)));
        let repeats_operand = inputs.get(1) == Some(&inputs[0]) && self.is_never_undef(inputs[0]);
        let (flags, from, to) = (self.body.flags(op), format(inputs[0])?, format(result)?);
        let floats = inputs.iter().filter(|&&input| self.float_kind(input).is_some());
        let operands: SmallVec<[Classes; 3]> = floats.map(|&it| self.classes(it, depth)).collect();
        let mut classes =
            ClassOperation { opcode, flags, from, to, repeats_operand }.result(&operands);
        if let (Opcode::Powi | Opcode::Ldexp, &[_, exponent]) = (opcode, inputs) {
            let exponent = self.bits(exponent, depth);
            if opcode == Opcode::Powi && exponent.min_trailing_zeros() > 0 {
                classes -= Classes::BELOW_ZERO;
            } else if opcode == Opcode::Ldexp && !exponent.signed_max().is_positive() {
                classes -= Classes::INFINITE - operands[0];
            }
        }
        // A pair of doubles has numbers that are normal by one measure and not by another.
        let ordinary = Classes::NORMAL | Classes::SUBNORMAL;
        let is_pair = from.0 == FloatKind::PpcDouble || to.0 == FloatKind::PpcDouble;
        let widen = |class: Classes| match class.intersects(ordinary) {
            true => class | ordinary.with_sign(class.intersects(Classes::NEGATIVE)),
            false => class,
        };
        Some(if is_pair { classes.map(widen) } else { classes })
    }

    /// The classes of an integer that is converted to a float.
    fn converted_classes(&self, op: Op, is_signed: bool, depth: u32) -> Option<Classes> {
        let kind = self.float_kind(self.body.result(op))?;
        let known = self.bits(self.body.operand(op, 0), depth);
        let spare = if is_signed { known.min_sign_bits() } else { known.min_leading_zeros() };
        let mut classes = Classes::POSITIVE_NORMAL;
        classes
            .set(Classes::POSITIVE_INFINITY, (known.width() - spare) as i32 > kind.max_exponent());
        if is_signed && !known.is_non_negative() {
            classes =
                if known.is_negative() { classes.negated() } else { classes.with_either_sign() };
        }
        classes.set(Classes::POSITIVE_ZERO, !known.is_non_zero());
        Some(classes)
    }

    /// The known bits of the integer that a bitcast reads, lane for lane, as a plain format.
    fn bits_behind(&self, bitcast: Op, depth: u32) -> Option<KnownBits> {
        let (source, kind) =
            (self.body.operand(bitcast, 0), self.float_kind(self.body.result(bitcast))?);
        let is_plain = !matches!(kind, FloatKind::X87 | FloatKind::PpcDouble);
        (is_plain && self.width(source) == Some(kind.bits())).then(|| self.bits(source, depth))
    }

    fn bitcast_classes(&self, op: Op, depth: u32) -> Option<Classes> {
        let (known, kind) = (self.bits_behind(op, depth)?, self.float_kind(self.body.result(op))?);
        let exponent = Float::infinity(kind, false).to_int_bits();
        let magnitude = Int::signed_max(kind.bits());
        let mut classes = Classes::all();
        if known.zero.intersects(&exponent) {
            classes -= Classes::NAN | Classes::INFINITE;
        }
        if known.one.intersects(&exponent) {
            classes -= Classes::ZERO | Classes::SUBNORMAL;
        }
        if known.one.intersects(&(&magnitude ^ &exponent)) {
            classes -= Classes::ZERO | Classes::INFINITE;
        }
        if exponent.is_subset_of(&known.one) {
            classes -= Classes::FINITE;
        }
        if known.is_negative() || known.is_non_negative() {
            classes &= classes.with_sign(known.is_negative());
        }
        Some(classes)
    }
}
