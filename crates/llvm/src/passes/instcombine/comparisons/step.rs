//! An operation with one variable operand, seen as a function of that operand.

use foldwright_ir::{Flags, Opcode, Value};
use foldwright_num::Int;
use foldwright_rewrite::Facts;
use foldwright_rewrite::eval::{FloatEnvironment, Lane, LaneType, Mode, Operation, evaluate_lane};

/// An integer operation of one or two operands that is poison wherever its variable is.
pub(super) struct Step {
    operation: Operation,
    pub variable: Value,
    /// The other operand.
    pub constant: Option<Int>,
    pub is_variable_first: bool,
}

impl Step {
    /// The step that gives `value`.
    pub fn of(facts: &Facts<'_>, value: Value) -> Option<Self> {
        let op = facts.definition(value)?;
        let opcode = facts.body.opcode(op);
        if !opcode.is_lane_wise() || opcode.is_comparison() || opcode == Opcode::Freeze {
            return None;
        }
        let (variable, constant, is_variable_first) = match *facts.body.inputs(op) {
            [only] => (only, None, true),
            [left, right] if right.is_constant() => (left, Some(facts.int(right)?), true),
            [left, right] => (right, Some(facts.int(left)?), false),
            _ => return None,
        };
        facts.width(variable)?;
        let plain = Operation::new(opcode, LaneType::Int(facts.width(value)?));
        let operation = Operation { flags: facts.body.flags(op), ..plain };
        Some(Self { operation, variable, constant, is_variable_first })
    }

    pub fn opcode(&self) -> Opcode {
        self.operation.opcode
    }

    /// The same step, with no flag or operand that asks for poison.
    pub fn without_promises(mut self) -> Self {
        self.operation.flags = Flags::empty();
        if matches!(self.opcode(), Opcode::Ctlz | Opcode::Cttz | Opcode::Abs) {
            self.constant = Some(Int::from_bool(false));
        }
        self
    }

    /// The result, unless it is poison or undefined.
    pub fn apply(&self, input: &Int) -> Option<Int> {
        let input = Lane::Int(input.clone());
        let evaluate = |operands: &[Lane]| {
            evaluate_lane(Mode::Exact, &FloatEnvironment::default(), &self.operation, operands)
        };
        let outcome = match self.constant.clone().map(Lane::Int) {
            None => evaluate(&[input]),
            Some(constant) if self.is_variable_first => evaluate(&[input, constant]),
            Some(constant) => evaluate(&[constant, input]),
        };
        outcome.value()?.as_int().cloned()
    }
}
