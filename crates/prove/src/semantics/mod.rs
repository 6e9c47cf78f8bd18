//! What each pure operation means, as SMT terms. The rule prover and the function checker share it.
//!
//! A lane is bits and a poison bit. `undef` is not a value here: whoever has one passes a new
//! choice for each use. A vector operation is its lanes' operations.

mod casts;
mod classes;
mod float;
mod integer;
mod math;

use foldwright_ir::{Flags, Opcode, Predicate};
use foldwright_num::{Float, Int};
use foldwright_rewrite::eval::LaneType;

pub use self::classes::in_classes;
pub use self::integer::{compare, count_leading_zeros, count_ones, overflows};
use crate::smt::{Format, Sort, Substitution, Term, Terms};

/// Changes whenever a meaning does, so that recorded proofs are made again.
pub const VERSION: u32 = 1;

/// One scalar, or one lane of a vector. A float is its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lane<'t> {
    pub bits: Term<'t>,
    pub poison: Term<'t>,
}

impl<'t> Lane<'t> {
    /// A lane that is not poison.
    pub fn defined(bits: Term<'t>) -> Self {
        Self { bits, poison: bits.terms().truth(false) }
    }

    /// Any bits, or poison.
    pub fn variable(terms: &'t Terms, width: u32) -> Self {
        Self { bits: terms.variable(Sort::Bits(width)), poison: terms.variable(Sort::Bool) }
    }

    /// The lane, but poison where `condition` holds.
    pub fn poisoned_if(self, condition: Term<'t>) -> Self {
        Self { poison: self.poison | condition, ..self }
    }

    /// Whether `target` may stand in for this lane.
    pub fn is_refined_by(self, target: Self) -> Term<'t> {
        self.poison | (!target.poison & self.bits.equals(target.bits))
    }
}

/// An operation, apart from its operands. Its flags and predicate may be left to the solver.
#[derive(Clone, Debug)]
pub struct Operation<'t> {
    pub opcode: Opcode,
    /// Each flag that may be set, and when it is.
    pub flags: Vec<(Flags, Term<'t>)>,
    /// For a comparison, each predicate that it may have, and when it does.
    pub predicates: Vec<(Predicate, Term<'t>)>,
    /// The type of a lane of the first operand.
    pub operand: LaneType,
    /// The type of a lane of the result, or of the first result of a pair.
    pub result: LaneType,
}

impl<'t> Operation<'t> {
    /// The operation whose flags and predicate are known.
    pub fn known(
        terms: &'t Terms,
        operation: &foldwright_rewrite::eval::Operation,
        operand: LaneType,
    ) -> Self {
        let always = terms.truth(true);
        Self {
            opcode: operation.opcode,
            flags: vec![(operation.flags, always)],
            predicates: operation.predicate.map(|it| (it, always)).into_iter().collect(),
            operand,
            result: operation.result,
        }
    }

    /// When `flag` is set.
    pub fn has(&self, terms: &'t Terms, flag: Flags) -> Term<'t> {
        terms.any(self.flags.iter().filter(|(flags, _)| flags.contains(flag)).map(|it| it.1))
    }
}

/// What run time is free to pick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ChoiceKind {
    /// One of two ways: the sign of a NaN or a zero, or whether to fuse.
    Either,
    /// The fraction of a NaN.
    Payload,
    /// What a `freeze` gives for poison, or a use of `undef` sees.
    Value,
}

/// A variable that stands for a free choice. Every value of it is a legal one.
#[derive(Clone, Copy, Debug)]
pub struct Choice<'t> {
    pub kind: ChoiceKind,
    pub variable: Term<'t>,
}

/// Runs operations, and gathers what they need beside their results.
pub struct Machine<'t> {
    pub terms: &'t Terms,
    /// When some operation so far was undefined. A caller with control flow takes it after each.
    pub undefined: Term<'t>,
    pub choices: Vec<Choice<'t>>,
    /// When the function takes subnormal operands for zero. That is modelled for comparisons and
    /// `canonicalize`, the operations that a compiler may not drop or add.
    pub flushes_subnormals: Term<'t>,
    /// An operation that was run with only part of its meaning known, such as `sin`. A proof still
    /// holds, but a counterexample may be false.
    pub approximated: Option<Opcode>,
}

impl<'t> Machine<'t> {
    /// A machine with plain IEEE 754 floats.
    pub fn new(terms: &'t Terms) -> Self {
        let never = terms.truth(false);
        let choices = Vec::new();
        Self { terms, undefined: never, choices, flushes_subnormals: never, approximated: None }
    }

    /// A new free choice.
    pub fn choose(&mut self, kind: ChoiceKind, sort: Sort) -> Term<'t> {
        let variable = self.terms.variable(sort);
        self.choices.push(Choice { kind, variable });
        variable
    }

    /// The result of a lane-wise operation, or of a bitcast of one lane, unless it has no meaning
    /// here. `reassoc`, `arcp`, `contract` and `afn` have none, and are ignored.
    pub fn apply(&mut self, operation: &Operation<'t>, operands: &[Lane<'t>]) -> Option<Lane<'t>> {
        let opcode = operation.opcode;
        if opcode.arity() != Some(operands.len()) {
            return None;
        }
        let is_float = |ty| matches!(ty, LaneType::Float(_));
        let result = match (opcode, operands) {
            (Opcode::Freeze, &[value]) => return Some(self.freeze(value)),
            (Opcode::Select, &[test, yes, no]) => {
                let holds = test.bits.bit(0);
                let poison = test.poison | holds.choose(yes.poison, no.poison);
                let mut bits = holds.choose(yes.bits, no.bits);
                if let Some(format) = format_of(operation.result) {
                    let [yes, no] = [yes, no].map(|arm| arm.bits.to_float(format));
                    bits = bits.being(holds.choose(yes, no));
                }
                return self.with_float_flags(operation, Lane { bits, poison });
            }
            (Opcode::Bitcast, &[value]) => {
                return (value.bits.width() == operation.result.bits()).then_some(value);
            }
            _ if is_float(operation.operand) || is_float(operation.result) => {
                self.float(operation, operands)?
            }
            _ => self.integer(operation, operands)?,
        };
        Some(result.poisoned_if(self.terms.any(operands.iter().map(|operand| operand.poison))))
    }

    /// Both results of an operation on integers for which [`Opcode::gives_pair`] holds.
    pub fn apply_pair(opcode: Opcode, left: Lane<'t>, right: Lane<'t>) -> Option<[Lane<'t>; 2]> {
        let poison = left.poison | right.poison;
        Some(integer::pair(opcode, left.bits, right.bits)?.map(|bits| Lane { bits, poison }))
    }

    /// The lane, with any value in the place of poison.
    pub fn freeze(&mut self, value: Lane<'t>) -> Lane<'t> {
        if value.poison.is_false() {
            return value;
        }
        let any = self.choose(ChoiceKind::Value, value.bits.sort());
        Lane::defined(value.poison.choose(any, value.bits))
    }

    /// The choices' variables.
    pub fn choice_variables(&self) -> Vec<Term<'t>> {
        self.choices.iter().map(|choice| choice.variable).collect()
    }

    /// The choices by which this machine would most likely give `wanted`, which is a lane of `ty`.
    pub fn guess_toward(&self, wanted: Term<'t>, ty: LaneType) -> Substitution<'t> {
        let guess = |choice: &Choice<'t>| {
            let width = choice.variable.width();
            let value = match choice.kind {
                ChoiceKind::Either => wanted.is_negative(),
                ChoiceKind::Payload => float::resized_payload(wanted, format_of(ty)?, width),
                ChoiceKind::Value => wanted.zext(width),
            };
            (value.sort() == choice.variable.sort()).then_some((choice.variable, value))
        };
        self.choices.iter().filter_map(guess).collect()
    }

    fn constant(&self, value: Int) -> Term<'t> {
        self.terms.constant(value)
    }
}

/// The format of a float type that SMT-LIB has.
pub fn format_of(ty: LaneType) -> Option<Format> {
    match ty {
        LaneType::Float(kind) => Format::of(kind),
        LaneType::Int(_) => None,
    }
}

/// A value as LLVM IR would show it, and for a float its bits too.
pub(crate) fn value_text(bits: &Int, ty: LaneType) -> String {
    match ty {
        LaneType::Int(1) => format!("i1 {}", bits.is_one()),
        LaneType::Int(width) => {
            format!("i{width} {}", bits.to_i64().map_or(bits.to_string(), |it| it.to_string()))
        }
        LaneType::Float(kind) => {
            let (number, digits) = (Float::from_int_bits(kind, bits), kind.bits() as usize / 4);
            format!("{} {:?} (0x{:0digits$X})", kind.mlir_name(), number.to_f64(), number.bits())
        }
    }
}
