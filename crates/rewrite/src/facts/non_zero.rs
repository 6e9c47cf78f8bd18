//! Whether a value is not zero, differs from another, or has at most one bit set.

use foldwright_ir::{Flags, Op, Opcode, Value};
use foldwright_num::{Int, IntPredicate, KnownBits};

use super::{DEPTH, Facts, depth_past_phi};

/// These questions branch at most levels, and each level asks for bits too.
const SHALLOW: u32 = DEPTH / 2;

impl Facts<'_> {
    /// Whether an integer is not zero, or a pointer not null.
    pub fn is_non_zero(&self, value: Value) -> bool {
        self.non_zero(value, SHALLOW)
            || self.width(value).is_some() && self.known_bits(value).is_non_zero()
    }

    fn non_zero(&self, value: Value, depth: u32) -> bool {
        if let Some(number) = self.int(value) {
            return !number.is_zero();
        }
        let is_declared = match self.width(value) {
            Some(width) => self
                .host
                .declared_range(self.body, value)
                .is_some_and(|range| !range.contains(&Int::zero(width))),
            None => self.host.is_non_null(self.body, value),
        };
        is_declared
            || self.is_tested_non_zero(value)
            || self
                .definition(value)
                .is_some_and(|op| depth > 0 && self.gives_non_zero(op, depth - 1))
    }

    fn is_tested_non_zero(&self, value: Value) -> bool {
        let mut found = false;
        self.each_known_condition(value, |condition, truth| {
            found |= self.excludes_zero(condition, truth, value);
        });
        found
    }

    /// Whether `condition` having this truth shows that `value` is not zero.
    fn excludes_zero(&self, condition: Value, truth: bool, value: Value) -> bool {
        let comparison = self.comparison(condition).map(|it| it.with_truth(truth));
        let Some(comparison) = comparison.and_then(|it| it.with_left(value)) else { return false };
        match (comparison.predicate, self.int(comparison.right)) {
            (IntPredicate::Ugt, _) => true,
            (predicate, Some(bound)) => !predicate.holds(&Int::zero(bound.width()), &bound),
            (predicate, None) => {
                predicate == IntPredicate::Ne && self.body.context().is_zero(comparison.right)
            }
        }
    }

    fn gives_non_zero(&self, op: Op, depth: u32) -> bool {
        let body = self.body;
        let operand = |index| self.non_zero(body.operand(op, index), depth);
        let bits = |index| self.bits(body.operand(op, index), depth);
        let cannot_wrap = body.flags(op).intersects(Flags::NO_WRAP);
        match body.opcode(op) {
            Opcode::ZExt | Opcode::SExt | Opcode::Abs | Opcode::Ctpop => operand(0),
            Opcode::Bswap | Opcode::BitReverse => operand(0),
            Opcode::Shl if bits(0).one.get_bit(0) => true,
            Opcode::Trunc | Opcode::Shl => cannot_wrap && operand(0),
            Opcode::LShr | Opcode::AShr | Opcode::UDiv | Opcode::SDiv => {
                self.has(op, Flags::EXACT) && operand(0)
            }
            Opcode::Or | Opcode::UMax | Opcode::UAddSat => operand(1) || operand(0),
            Opcode::UMin | Opcode::SMin | Opcode::SMax => operand(1) && operand(0),
            Opcode::Mul => cannot_wrap && operand(1) && operand(0),
            Opcode::Add => {
                let only_grows = self.has(op, Flags::NUW)
                    || bits(1).is_non_negative() && bits(0).is_non_negative();
                only_grows && (operand(1) || operand(0))
            }
            Opcode::Sub | Opcode::Xor => {
                let [left, right] = body.leading_operands(op);
                self.values_differ(left, right, depth)
            }
            Opcode::Select => [(1, true), (2, false)].into_iter().all(|(index, truth)| {
                let arm = body.operand(op, index);
                operand(index)
                    || self.excludes_zero(body.operand(op, 0), truth, arm)
                        && self.is_never_undef(arm)
            }),
            Opcode::Phi => self.phi_is_non_zero(op, depth),
            _ => false,
        }
    }

    fn phi_is_non_zero(&self, phi: Op, depth: u32) -> bool {
        if let Some((start, op, step)) = self.recurrence(phi)
            && let Some(start) = self.int(start).filter(|start| !start.is_zero())
            && self.body.opcode(op) == Opcode::Add
        {
            let moves_away =
                self.int(step).is_some_and(|it| it.is_negative() == start.is_negative());
            return self.has(op, Flags::NUW) || self.has(op, Flags::NSW) && moves_away;
        }
        self.incoming(phi).is_some_and(|mut incoming| {
            incoming.all(|(value, facts)| facts.non_zero(value, depth_past_phi(depth)))
        })
    }

    /// Whether two integers, or two pointers, are sure to be unequal.
    pub fn differ(&self, left: Value, right: Value) -> bool {
        self.values_differ(left, right, SHALLOW)
            || self.width(left).is_some() && {
                let bits = [left, right].map(|value| self.known_bits(value));
                KnownBits::compare(IntPredicate::Ne, &bits[0], &bits[1]) == Some(true)
            }
    }

    fn values_differ(&self, left: Value, right: Value, depth: u32) -> bool {
        let is_zero = |value| {
            self.body.context().is_zero(value) || self.int(value).is_some_and(|it| it.is_zero())
        };
        // `x + y`, `x - y` and `x ^ y` are `x` only where `y` is zero.
        let is_moved = |moved, start| {
            [Opcode::Add, Opcode::Sub, Opcode::Xor].into_iter().any(|opcode| {
                self.operands_of(moved, opcode).is_some_and(|[first, second]| {
                    first == start && self.non_zero(second, depth)
                        || second == start && opcode != Opcode::Sub && self.non_zero(first, depth)
                })
            })
        };
        [(left, right), (right, left)]
            .into_iter()
            .any(|(one, other)| is_zero(other) && self.non_zero(one, depth) || is_moved(one, other))
    }

    /// Whether an integer is zero or a power of two.
    pub fn has_at_most_one_bit(&self, value: Value) -> bool {
        self.at_most_one_bit(value, SHALLOW) || self.known_bits(value).max_count_ones() <= 1
    }

    fn at_most_one_bit(&self, value: Value, depth: u32) -> bool {
        if let Some(number) = self.int(value) {
            return number.count_ones() <= 1;
        }
        let Some(op) = self.definition(value).filter(|_| depth > 0) else { return false };
        let operand = |index| self.at_most_one_bit(self.body.operand(op, index), depth - 1);
        match self.body.opcode(op) {
            Opcode::Shl | Opcode::LShr | Opcode::ZExt | Opcode::Trunc => operand(0),
            Opcode::Bswap | Opcode::BitReverse => operand(0),
            Opcode::And => operand(1) || operand(0),
            Opcode::Mul | Opcode::UMin | Opcode::UMax | Opcode::SMin | Opcode::SMax => {
                operand(1) && operand(0)
            }
            Opcode::Select => operand(1) && operand(2),
            _ => false,
        }
    }
}
