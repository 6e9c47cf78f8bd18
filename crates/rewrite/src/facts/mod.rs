//! What is known about a value at one place in a function.
//!
//! Each answer is a pure function of the IR with a limit on depth, so it is the same after the
//! file is printed and read back. Each holds only where the value is not poison, and for a vector
//! holds of every lane.

mod bits;
mod class_tests;
mod compare;
mod conditions;
mod floats;
mod lanes;
mod memo;
mod non_zero;
mod order;
mod phis;
mod poison;
mod products;
mod range;
mod sign_bits;
mod single_bit;
mod tested_bits;

use foldwright_ir::{Body, Detail, DomTree, Flags, Op, Opcode, Value};
use foldwright_num::Int;

pub use self::class_tests::ClassTest;
pub use self::compare::Comparison;
pub use self::conditions::Conditions;
pub use self::lanes::MOST_LANES_FOLLOWED;
use self::memo::Remembered;
pub use self::memo::SharedMemo;
pub use self::poison::Hazard;
pub use self::range::{overflow_of_ranges, range_of_result};
use crate::Host;
use crate::eval::Lane;

/// How many operations deep a question looks.
const DEPTH: u32 = 6;
/// A phi with more incoming values is not looked through.
const MOST_INCOMING: usize = 16;
/// Nothing is worked out about wider integers, on which each step would be costly.
const WIDEST: u32 = 1024;

/// What is known of the control flow around an operation.
#[derive(Clone, Copy, Default)]
pub struct Surroundings<'a> {
    pub dominators: Option<&'a DomTree>,
    pub conditions: Option<&'a Conditions>,
}

/// Answers questions about values as the operation `at` sees them. It borrows the body, so what
/// it remembers cannot outlive an edit.
pub struct Facts<'a> {
    pub host: &'a dyn Host,
    pub body: &'a Body,
    pub surroundings: Surroundings<'a>,
    pub at: Op,
    /// The latest conditions that are taken to have a truth, besides those of the surroundings.
    assumed: [Option<(Value, bool)>; 2],
    /// The one lane of vectors that answers are about.
    lane: Option<u32>,
    remembered: Remembered<'a>,
}

impl<'a> Facts<'a> {
    /// The facts that hold just before `at`.
    #[inline]
    pub fn new(host: &'a dyn Host, body: &'a Body, surroundings: Surroundings<'a>, at: Op) -> Self {
        let remembered = Remembered::Own(Default::default());
        Self { host, body, surroundings, at, assumed: [None; 2], lane: None, remembered }
    }

    /// The same, with a memo that is used with no other body or surroundings.
    #[inline]
    pub(crate) fn sharing(
        host: &'a dyn Host,
        body: &'a Body,
        surroundings: Surroundings<'a>,
        at: Op,
        memo: &'a SharedMemo,
    ) -> Self {
        let remembered = Remembered::Shared(memo.at(at, body.edits()));
        Self { host, body, surroundings, at, assumed: [None; 2], lane: None, remembered }
    }

    /// The facts that hold just before another operation.
    pub fn before(&self, at: Op) -> Self {
        Self::new(self.host, self.body, self.surroundings, at)
    }

    /// The facts that hold in the lanes where `condition` has the given truth.
    ///
    /// Each use of `undef` may see another value, so the condition binds other uses only by choice.
    /// That serves to replace a value, but not to promise something of one that stays.
    pub fn assuming(&self, condition: Value, truth: bool) -> Self {
        let assumed = [Some((condition, truth)), self.assumed[0]];
        Self { assumed, lane: self.lane, ..self.before(self.at) }
    }

    /// The operation that defines `value`, if it may be looked at.
    #[inline]
    pub fn definition(&self, value: Value) -> Option<Op> {
        self.body.defining_op(value).filter(|&op| self.is_transparent(op))
    }

    #[inline(always)]
    pub(crate) fn is_transparent(&self, op: Op) -> bool {
        !matches!(self.body.detail(op), Detail::Dialect { .. })
            || self.host.is_transparent(self.body, op)
    }

    /// The operands of the operation that defines `value`, if it has this opcode.
    #[inline]
    pub fn operands_of<const N: usize>(&self, value: Value, opcode: Opcode) -> Option<[Value; N]> {
        let op = self.body.defined_by(value, opcode).filter(|&op| self.is_transparent(op))?;
        self.body.operands(op).first_chunk().copied()
    }

    /// Whether `value` is a constant of any form.
    #[inline(always)]
    pub fn is_constant(&self, value: Value) -> bool {
        value.is_constant() || self.body.defined_by(value, Opcode::Constant).is_some()
    }

    /// The integer that `value` is, or has in every lane.
    #[inline(always)]
    pub fn int(&self, value: Value) -> Option<Int> {
        self.is_constant(value).then(|| self.int_of_constant(value))?
    }

    fn int_of_constant(&self, value: Value) -> Option<Int> {
        let value = self.in_lane(value);
        if let Some(number) = self.body.context().as_int(value) {
            return Some(number.clone());
        }
        match self.host.constant(self.body, value, false) {
            Some(Lane::Int(number)) => Some(number),
            _ => None,
        }
    }

    /// For `opcode(x, C)` with an integer constant, `x` and `C`.
    #[inline]
    pub fn with_constant(&self, value: Value, opcode: Opcode) -> Option<(Value, Int)> {
        let [left, right] = self.operands_of(value, opcode)?;
        Some((left, self.int(right)?))
    }

    /// For `xor(x, -1)`, `x`.
    pub fn negated(&self, value: Value) -> Option<Value> {
        self.with_constant(value, Opcode::Xor).filter(|(_, mask)| mask.is_all_ones()).map(|it| it.0)
    }

    /// For a conjunction, or else a disjunction, of two conditions written with `and`, `or` or
    /// `select`, the two.
    #[inline(always)]
    pub fn junction(&self, value: Value, conjunction: bool) -> Option<[Value; 2]> {
        let opcode = self.body.opcode(self.body.defining_op(value)?);
        matches!(opcode, Opcode::And | Opcode::Or | Opcode::Select)
            .then(|| self.halves(value, conjunction))?
    }

    fn halves(&self, value: Value, conjunction: bool) -> Option<[Value; 2]> {
        let op = self.definition(value).filter(|_| self.width(value) == Some(1))?;
        let is = |arm, truth| self.int(arm).is_some_and(|number| number.is_one() == truth);
        match (self.body.opcode(op), conjunction, self.body.operands(op)) {
            (Opcode::And, true, &[left, right]) | (Opcode::Or, false, &[left, right]) => {
                Some([left, right])
            }
            (Opcode::Select, _, &[left, ..]) if self.body.ty(left) != self.body.ty(value) => None,
            (Opcode::Select, true, &[left, right, other]) if is(other, false) => {
                Some([left, right])
            }
            (Opcode::Select, false, &[left, other, right]) if is(other, true) => {
                Some([left, right])
            }
            _ => None,
        }
    }

    /// The two halves of a conjunction or a disjunction, and whether it is the former.
    pub fn any_junction(&self, value: Value) -> Option<([Value; 2], bool)> {
        [true, false]
            .into_iter()
            .find_map(|conjunction| Some((self.junction(value, conjunction)?, conjunction)))
    }

    /// The width of an integer value's lanes.
    #[inline(always)]
    pub fn width(&self, value: Value) -> Option<u32> {
        self.body.context().lane_width(self.body.ty(value))
    }

    #[inline(always)]
    fn int_width(&self, value: Value) -> u32 {
        self.width(value).expect("the value is an integer")
    }

    #[inline]
    fn has(&self, op: Op, flag: Flags) -> bool {
        self.body.flags(op).contains(flag)
    }

    /// The values that come into a phi other than itself, each with the facts on its edge.
    /// Edges that never run are left out.
    pub fn incoming(&self, phi: Op) -> Option<impl Iterator<Item = (Value, Facts<'a>)>> {
        let (body, dominators) = (self.body, self.surroundings.dominators);
        let is_live = move |&(value, block): &(Value, _)| {
            value != body.result(phi) && dominators.is_none_or(|tree| tree.is_reachable(block))
        };
        let on_edge = move |(value, block): (Value, _)| {
            let Some(branch) = body.last_op(block) else { return (value, self.before(phi)) };
            let facts = self.before(branch);
            match (body.opcode(branch), body.op_blocks(branch)) {
                (Opcode::CondBr, &[if_true, if_false])
                    if if_true != if_false && !value.is_constant() =>
                {
                    (
                        value,
                        facts.assuming(
                            body.operand(branch, 0),
                            Some(if_true) == body.placed_block(phi),
                        ),
                    )
                }
                _ => (value, facts),
            }
        };
        let pairs = body.pairs(phi);
        (pairs.len() <= MOST_INCOMING).then(|| pairs.filter(is_live).map(on_edge))
    }
}

/// A phi's incoming values are looked at only one level deep, which keeps loops cheap.
fn depth_past_phi(depth: u32) -> u32 {
    depth.min(1)
}
