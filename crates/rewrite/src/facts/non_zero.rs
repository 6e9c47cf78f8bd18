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

    /// Whether `value` is the integer zero or a null pointer, in every lane.
    #[inline]
    pub fn is_zero(&self, value: Value) -> bool {
        self.body.context().is_zero(value) || self.int(value).is_some_and(|it| it.is_zero())
    }

    pub(super) fn non_zero(&self, value: Value, depth: u32) -> bool {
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
        let Some(comparison) = self.comparison(condition).map(|it| it.with_truth(truth)) else {
            return false;
        };
        let is_zero_with_value = |tested: Value| {
            tested == value
                || [Opcode::PtrToInt, Opcode::Ctpop, Opcode::Trunc]
                    .into_iter()
                    .any(|opcode| self.operands_of(tested, opcode) == Some([value]))
        };
        let tested =
            [comparison.left, comparison.right].into_iter().find(|&it| is_zero_with_value(it));
        let Some(comparison) = tested.and_then(|it| comparison.with_left(it)) else { return false };
        match (comparison.predicate, self.int(comparison.right)) {
            (IntPredicate::Ugt, _) => true,
            (predicate, Some(bound)) => !predicate.holds(&Int::zero(bound.width()), &bound),
            (predicate, None) => predicate == IntPredicate::Ne && self.is_zero(comparison.right),
        }
    }

    fn gives_non_zero(&self, op: Op, depth: u32) -> bool {
        use Opcode::*;
        let body = self.body;
        let operand = |index| self.non_zero(body.operand(op, index), depth);
        let bits = |index| self.bits(body.operand(op, index), depth);
        let cannot_wrap = body.flags(op).intersects(Flags::NO_WRAP);
        let is_positive = |index| bits(index).is_non_negative() && operand(index);
        match body.opcode(op) {
            Add | Sub | Or | Xor | UMax | UAddSat if self.fills_in_for_zero(op) => true,
            ZExt | SExt | Abs | Ctpop | Bswap | BitReverse | UShlSat | SShlSat => operand(0),
            PtrToInt | IntToPtr => self.host.keeps_all_bits(body, op) && operand(0),
            Fshl | Fshr => body.operand(op, 0) == body.operand(op, 1) && operand(0),
            Trunc => cannot_wrap && operand(0),
            Shl => cannot_wrap && operand(0) || self.keeps_a_bit(op, &bits(0), depth),
            LShr | AShr => {
                self.has(op, Flags::EXACT) && operand(0) || self.keeps_a_bit(op, &bits(0), depth)
            }
            UDiv | SDiv => self.has(op, Flags::EXACT) && operand(0),
            Or | UMax | UAddSat => operand(1) || operand(0),
            And => self.isolated_lowest_bit(op).is_some_and(|source| self.non_zero(source, depth)),
            UMin => operand(1) && operand(0),
            SMin => bits(1).is_negative() || bits(0).is_negative() || operand(1) && operand(0),
            SMax => is_positive(1) || is_positive(0) || operand(1) && operand(0),
            Mul => {
                let is_odd = |index| bits(index).one.get_bit(0);
                operand(1) && operand(0) && cannot_wrap
                    || is_odd(1) && operand(0)
                    || is_odd(0) && operand(1)
            }
            Add | SAddSat => self.sum_is_non_zero(op, depth),
            Sub | Xor | SSubSat | UCmp | SCmp => {
                let [left, right] = body.leading_operands(op);
                self.values_differ(left, right, depth)
            }
            Ctlz => bits(0).is_non_negative(),
            Cttz => bits(0).zero.get_bit(0),
            Select => [(1, true), (2, false)].into_iter().all(|(index, truth)| {
                let arm = body.operand(op, index);
                operand(index)
                    || self.excludes_zero(body.operand(op, 0), truth, arm)
                        && self.is_never_undef(arm)
            }),
            Freeze => operand(0) && self.is_well_defined(body.operand(op, 0)),
            ExtractElement | InsertElement | ShuffleVector => {
                self.lane_sources(op).all(|(value, facts)| {
                    facts.non_zero(value, depth)
                        || facts.width(value).is_some() && facts.bits(value, depth).is_non_zero()
                })
            }
            ReduceOr | ReduceUMin | ReduceUMax | ReduceSMin | ReduceSMax => {
                self.of_lane(None).non_zero(body.operand(op, 0), depth)
            }
            Phi => self.phi_is_non_zero(op, depth),
            _ => false,
        }
    }

    /// Whether the operands are `x` and an extension of `x == 0`, of which just one is zero.
    fn fills_in_for_zero(&self, op: Op) -> bool {
        let [left, right] = self.body.leading_operands(op);
        [(left, right), (right, left)].into_iter().any(|(value, extended)| {
            let source = self
                .operands_of(extended, Opcode::ZExt)
                .or_else(|| self.operands_of(extended, Opcode::SExt));
            source.and_then(|[test]| self.comparison(test)).is_some_and(|test| {
                test.predicate == IntPredicate::Eq && test.left == value && self.is_zero(test.right)
            })
        })
    }

    /// Whether a set bit of `shifted` outlasts the longest shift that is not poison.
    fn keeps_a_bit(&self, shift: Op, shifted: &KnownBits, depth: u32) -> bool {
        shifted.is_non_zero() && {
            let amount = self.bits(self.body.operand(shift, 1), depth).unsigned_max();
            let amount = amount.to_u32_saturating().min(shifted.width() - 1);
            let apply = if self.body.opcode(shift) == Opcode::Shl { Int::shl } else { Int::lshr };
            !apply(&shifted.one, amount).is_zero()
        }
    }

    fn sum_is_non_zero(&self, add: Op, depth: u32) -> bool {
        let terms: [Value; 2] = self.body.leading_operands(add);
        let is_non_zero = |&term: &Value| self.non_zero(term, depth);
        if self.has(add, Flags::NUW) {
            return terms.iter().any(is_non_zero);
        }
        let right = self.bits(terms[1], depth);
        let is_single_bit = |term| self.at_most_one_bit(term, depth) && is_non_zero(&term);
        if !right.is_negative() && !right.is_non_negative() && !is_single_bit(terms[1]) {
            return false;
        }
        let left = self.bits(terms[0], depth);
        match (left.is_non_negative(), right.is_non_negative()) {
            (true, true) => terms.iter().any(is_non_zero),
            (true, false) => is_single_bit(terms[1]),
            (false, true) => is_single_bit(terms[0]),
            // Of negative numbers, only the least and itself add up to zero.
            _ => {
                left.is_negative()
                    && right.is_negative()
                    && (&left.one | &right.one).count_ones() > 1
            }
        }
    }

    fn phi_is_non_zero(&self, phi: Op, depth: u32) -> bool {
        if let Some((start, op, step)) = self.recurrence(phi)
            && let Some(start) = self.int(start).filter(|start| !start.is_zero())
        {
            let (step, cannot_wrap) =
                (self.int(step), self.body.flags(op).intersects(Flags::NO_WRAP));
            let moves_away =
                step.as_ref().is_some_and(|it| it.is_negative() == start.is_negative());
            let stays = match self.body.opcode(op) {
                Opcode::Add => self.has(op, Flags::NUW) || cannot_wrap && moves_away,
                Opcode::Mul => cannot_wrap && step.is_some_and(|it| !it.is_zero()),
                Opcode::Shl => cannot_wrap,
                Opcode::LShr | Opcode::AShr => self.has(op, Flags::EXACT),
                opcode => opcode == Opcode::Or,
            };
            if stays {
                return true;
            }
        }
        self.incoming(phi).is_some_and(|mut incoming| {
            incoming.all(|(value, facts)| facts.non_zero(value, depth_past_phi(depth)))
        })
    }

    /// Whether two integers, or two pointers, are sure to be unequal.
    pub fn differ(&self, left: Value, right: Value) -> bool {
        self.values_differ(left, right, SHALLOW) || self.differ_in_a_bit(left, right)
    }

    pub(super) fn differ_in_a_bit(&self, left: Value, right: Value) -> bool {
        self.width(left).is_some() && {
            let bits = [left, right].map(|value| self.known_bits(value));
            KnownBits::compare(IntPredicate::Ne, &bits[0], &bits[1]) == Some(true)
        }
    }

    fn values_differ(&self, left: Value, right: Value, depth: u32) -> bool {
        match (self.is_zero(left), self.is_zero(right)) {
            (true, _) => self.non_zero(right, depth),
            (_, true) => self.non_zero(left, depth),
            _ if self.is_constant(left) || self.is_constant(right) => false,
            _ => {
                let mut order = self.derived_order(left, right, depth);
                // Conditions lead back here, so only the outermost questions read them.
                if depth + 1 >= SHALLOW {
                    order = order & self.tested_order(left, right);
                }
                order.decide(IntPredicate::Ne) == Some(true)
            }
        }
    }

    /// For `x & -x`, `x`.
    pub(super) fn isolated_lowest_bit(&self, and: Op) -> Option<Value> {
        let [left, right] = self.body.leading_operands(and);
        let negates = |&(value, other): &(Value, Value)| {
            self.operands_of(other, Opcode::Sub)
                .is_some_and(|[zero, it]| it == value && self.is_zero(zero))
        };
        [(left, right), (right, left)].into_iter().find(negates).map(|pair| pair.0)
    }

    /// Whether an integer is zero or a power of two.
    pub fn has_at_most_one_bit(&self, value: Value) -> bool {
        self.at_most_one_bit(value, SHALLOW + 1) || self.known_bits(value).max_count_ones() <= 1
    }

    fn at_most_one_bit(&self, value: Value, depth: u32) -> bool {
        use Opcode::*;
        if let Some(number) = self.int(value) {
            return number.count_ones() <= 1;
        }
        if self.host.is_declared_single_bit(self.body, value) || self.is_tested_for_one_bit(value) {
            return true;
        }
        let Some(op) = self.definition(value).filter(|_| depth > 0) else { return false };
        let operand = |index| self.at_most_one_bit(self.body.operand(op, index), depth - 1);
        match self.body.opcode(op) {
            Shl | LShr | ZExt | Trunc | Bswap | BitReverse => operand(0),
            UDiv => self.has(op, Flags::EXACT) && operand(0),
            Fshl | Fshr => self.body.operand(op, 0) == self.body.operand(op, 1) && operand(0),
            And => self.isolated_lowest_bit(op).is_some() || operand(1) || operand(0),
            Mul | UMin | UMax | SMin | SMax => operand(1) && operand(0),
            Select => operand(1) && operand(2),
            Phi => match self.recurrence(op) {
                Some((start, step, _)) if matches!(self.body.opcode(step), Shl | LShr) => {
                    self.int(start).is_some_and(|start| start.count_ones() <= 1)
                }
                _ => self.incoming(op).is_some_and(|mut incoming| {
                    incoming.all(|(value, facts)| {
                        facts.at_most_one_bit(value, depth_past_phi(depth - 1))
                    })
                }),
            },
            _ => false,
        }
    }

    /// Whether a condition that holds here keeps `ctpop(value)` below two.
    fn is_tested_for_one_bit(&self, value: Value) -> bool {
        let mut found = false;
        self.each_known_condition(value, |condition, truth| {
            let region =
                self.comparison(condition).and_then(|it| self.region(it.with_truth(truth)));
            found |= region.is_some_and(|(count, region)| {
                self.operands_of(count, Opcode::Ctpop) == Some([value])
                    && region.unsigned_max().active_bits() <= 1
            });
        });
        found
    }
}
