//! The evaluator: what each pure opcode gives on constant operands.
//!
//! It works on lanes, and knows nothing of bodies or interned types. Operands of the wrong number
//! or sort are declined, but the widths of integer operands must agree as the verifier requires.

mod classes;
mod cost;
mod environment;
mod float;
mod integer;
mod lane;
mod math;
mod pair;
#[cfg(test)]
mod tests;
mod undef;
mod vector;

use foldwright_ir::{Flags, Opcode, Predicate};

pub(crate) use self::integer::evaluate_words;
pub use classes::{ClassOperation, classes_allowed_by};
pub use cost::cost;
pub use environment::{FloatEnvironment, SubnormalMode, Subnormals};
pub use float::{is_extreme, may_set_errno, rounding};
pub use lane::{Lane, LaneType};
pub use pair::evaluate_pair;
pub use vector::{ByteOrder, bitcast_lanes, evaluate_lanes, evaluate_pair_lanes, shuffle_lanes};

/// What the caller will do with a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// It replaces every use, so any legal result will do.
    Replace,
    /// It predicts what run time will compute, so only a result that run time must repeat will do.
    Exact,
}

/// An operation, apart from its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operation {
    pub opcode: Opcode,
    pub flags: Flags,
    pub predicate: Option<Predicate>,
    /// The type of a lane of the result. For a pair it is the first result's, except that for
    /// `frexp` it is the exponent's.
    pub result: LaneType,
}

impl Operation {
    /// An operation with no flags and no predicate.
    pub fn new(opcode: Opcode, result: LaneType) -> Self {
        Self { opcode, flags: Flags::empty(), predicate: None, result }
    }
}

/// What came of evaluating.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome<T> {
    Value(T),
    /// Running the operation is undefined.
    UndefinedBehaviour,
    /// The evaluator does not say.
    Declined,
}

impl<T> Outcome<T> {
    /// The value, if there is one.
    pub fn value(self) -> Option<T> {
        match self {
            Self::Value(value) => Some(value),
            Self::UndefinedBehaviour | Self::Declined => None,
        }
    }

    /// Goes on from the value, if there is one.
    pub fn and_then<U>(self, next: impl FnOnce(T) -> Outcome<U>) -> Outcome<U> {
        match self {
            Self::Value(value) => next(value),
            Self::UndefinedBehaviour => Outcome::UndefinedBehaviour,
            Self::Declined => Outcome::Declined,
        }
    }

    /// Changes the value, if there is one.
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Outcome<U> {
        self.and_then(|value| Outcome::Value(change(value)))
    }
}

/// `None` is declined.
impl<T> From<Option<T>> for Outcome<T> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Declined, Self::Value)
    }
}

/// All the values, or else the first outcome that is not a value.
impl<T, C: Default + Extend<T>> FromIterator<Outcome<T>> for Outcome<C> {
    fn from_iter<I: IntoIterator<Item = Outcome<T>>>(outcomes: I) -> Self {
        let mut values = C::default();
        for outcome in outcomes {
            match outcome {
                Outcome::Value(value) => values.extend([value]),
                Outcome::UndefinedBehaviour => return Self::UndefinedBehaviour,
                Outcome::Declined => return Self::Declined,
            }
        }
        Self::Value(values)
    }
}

/// Evaluates a lane-wise operation with one result, or a bitcast of one lane to one lane.
pub fn evaluate_lane(
    mode: Mode,
    environment: &FloatEnvironment,
    operation: &Operation,
    operands: &[Lane],
) -> Outcome<Lane> {
    let opcode = operation.opcode;
    let has_one_result = opcode.is_lane_wise() || opcode == Opcode::Bitcast;
    if !has_one_result || !is_admitted(mode, environment, operation, operands) {
        return Outcome::Declined;
    }
    if opcode.is_division() && integer::is_undefined_division(opcode, &operands[0], &operands[1]) {
        return Outcome::UndefinedBehaviour;
    }
    match (opcode, operands) {
        (Opcode::Freeze, [Lane::Poison | Lane::Undef]) => {
            (mode == Mode::Replace).then(|| Lane::zero(operation.result)).into()
        }
        (Opcode::Freeze, [value]) => Outcome::Value(value.clone()),
        (Opcode::Select, [condition, if_true, if_false]) => {
            select(operation.flags, condition, if_true, if_false).into()
        }
        _ if operands.iter().any(Lane::is_poison) => Outcome::Value(Lane::Poison),
        _ if operands.iter().any(Lane::is_undef) => {
            undef::evaluate(environment, operation, operands).into()
        }
        _ => evaluate_defined(mode, environment, operation, operands).into(),
    }
}

/// Whether the operation may be evaluated at all.
#[inline]
fn is_admitted(
    mode: Mode,
    environment: &FloatEnvironment,
    operation: &Operation,
    operands: &[Lane],
) -> bool {
    operation.opcode.arity() == Some(operands.len())
        && (mode == Mode::Replace || !operands.iter().any(Lane::is_undef))
        && (!involves_floats(operation, operands)
            || float::is_admitted(mode, environment, operation, operands))
}

#[inline]
fn involves_floats(operation: &Operation, operands: &[Lane]) -> bool {
    matches!(operation.result, LaneType::Float(_))
        || operation.opcode == Opcode::FCmp
        || matches!(operands.first(), Some(Lane::Float(_)))
}

/// Evaluates operands that are neither poison nor undef.
fn evaluate_defined(
    mode: Mode,
    environment: &FloatEnvironment,
    operation: &Operation,
    operands: &[Lane],
) -> Option<Lane> {
    if operation.opcode == Opcode::Bitcast {
        let bits = operands[0].bits().filter(|bits| bits.width() == operation.result.bits())?;
        Some(Lane::from_bits(operation.result, bits))
    } else if involves_floats(operation, operands) {
        float::evaluate(mode, environment, operation, operands)
    } else {
        integer::evaluate(operation, operands)
    }
}

/// Only the chosen arm matters, to poison and to the flags alike.
fn select(flags: Flags, condition: &Lane, if_true: &Lane, if_false: &Lane) -> Option<Lane> {
    let takes_true = match condition {
        Lane::Poison => return Some(Lane::Poison),
        Lane::Undef => if_true.is_undef() || if_true.is_poison(),
        defined => defined.as_int()?.is_one(),
    };
    let chosen = if takes_true { if_true } else { if_false };
    Some(if float::breaks_flags(flags, chosen) { Lane::Poison } else { chosen.clone() })
}
