//! Which special values a float cannot be.

use foldwright_ir::{Flags, Opcode, Value};
use foldwright_num::Float;

use super::{DEPTH, Facts};
use crate::eval::{FloatEnvironment, Lane};

impl Facts<'_> {
    /// The float that `value` is, or has in every lane.
    pub fn float(&self, value: Value) -> Option<Float> {
        self.is_constant(value)
            .then(|| self.host.constant(self.body, value, false))?
            .as_ref()
            .and_then(Lane::as_float)
    }

    /// Whether a float is no NaN.
    pub fn is_never_nan(&self, value: Value) -> bool {
        self.never_nan(value, DEPTH)
    }

    fn never_nan(&self, value: Value, depth: u32) -> bool {
        if let Some(number) = self.float(value) {
            return !number.is_nan();
        }
        let Some(op) = self.definition(value).filter(|_| depth > 0) else { return false };
        let operand = |index| self.never_nan(self.body.operand(op, index), depth - 1);
        self.has(op, Flags::NNAN)
            || match self.body.opcode(op) {
                Opcode::UiToFp | Opcode::SiToFp => true,
                Opcode::FNeg | Opcode::FAbs | Opcode::CopySign | Opcode::FpExt => operand(0),
                Opcode::Floor | Opcode::Ceil | Opcode::FTrunc | Opcode::Round => operand(0),
                Opcode::MinNum | Opcode::MaxNum | Opcode::Minimum | Opcode::Maximum => {
                    operand(0) && operand(1)
                }
                Opcode::Select => operand(1) && operand(2),
                _ => false,
            }
    }

    /// Whether a float is not `-0.0`, and is not read as that either.
    pub fn is_never_negative_zero(&self, value: Value) -> bool {
        self.host.float_environment() == FloatEnvironment::default()
            && self.never_negative_zero(value, DEPTH)
    }

    fn never_negative_zero(&self, value: Value, depth: u32) -> bool {
        if let Some(number) = self.float(value) {
            return !number.is_negative_zero();
        }
        let op = self.definition(value).filter(|&op| depth > 0 && !self.has(op, Flags::NSZ));
        let Some(op) = op else { return false };
        let operand = |index| self.never_negative_zero(self.body.operand(op, index), depth - 1);
        match self.body.opcode(op) {
            Opcode::UiToFp | Opcode::SiToFp | Opcode::FAbs => true,
            Opcode::FpExt | Opcode::Sqrt => operand(0),
            // A sum is a negative zero only if both terms are.
            Opcode::FAdd => operand(1) || operand(0),
            Opcode::Select => operand(1) && operand(2),
            _ => false,
        }
    }
}
