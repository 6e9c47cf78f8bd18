//! Whether a value is not zero, or differs from another.

use foldwright_ir::{Flags, Op, Opcode, Value};
use foldwright_num::{Int, IntPredicate, KnownBits};

use super::{DEPTH, Facts};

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
        let bits = |index| self.bits(body.operand(op, index), depth + 1);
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
            UDiv | SDiv if self.has(op, Flags::EXACT) => operand(0),
            UDiv => bits(0).unsigned_min().uge(&bits(1).unsigned_max()),
            SDiv => bits(0).abs().unsigned_min().uge(&bits(1).abs().unsigned_max()),
            USubSat => bits(0).unsigned_min().ugt(&bits(1).unsigned_max()),
            Bitcast => {
                let source = body.operand(op, 0);
                let widths = self.width(source).zip(self.width(body.result(op)));
                widths.is_some_and(|(from, to)| to.is_multiple_of(from))
                    && self.of_lane(None).non_zero(source, depth)
            }
            Or | UMax | UAddSat => operand(1) || operand(0),
            And => self.isolated_lowest_bit(op).is_some_and(|source| self.non_zero(source, depth)),
            UMin => operand(1) && operand(0),
            SMin => bits(1).is_negative() || bits(0).is_negative() || operand(1) && operand(0),
            SMax => is_positive(1) || is_positive(0) || operand(1) && operand(0),
            Mul => self.product_is_non_zero(op, depth),
            Add | SAddSat => self.sum_is_non_zero(op, depth),
            ExtractValue => match self.wrapped_arithmetic(op) {
                Some((Add, checked)) => self.sum_is_non_zero(checked, depth),
                Some((Mul, checked)) => self.product_is_non_zero(checked, depth),
                Some((_, checked)) => {
                    let [left, right] = body.leading_operands(checked);
                    self.values_differ(left, right, depth)
                }
                None => false,
            },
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

    fn product_is_non_zero(&self, mul: Op, depth: u32) -> bool {
        let [left, right] = self.body.leading_operands(mul);
        let is_non_zero = |factor| self.non_zero(factor, depth);
        if self.body.flags(mul).intersects(Flags::NO_WRAP) {
            return is_non_zero(right) && is_non_zero(left);
        }
        // The lowest set bits of the factors make that of the product.
        match [left, right].map(|factor| self.bits(factor, depth).max_trailing_zeros()) {
            [one, other] if one + other < self.int_width(left) => true,
            [one, other] => one == 0 && is_non_zero(right) || other == 0 && is_non_zero(left),
        }
    }

    fn sum_is_non_zero(&self, add: Op, depth: u32) -> bool {
        let terms: [Value; 2] = self.body.leading_operands(add);
        let is_non_zero = |&term: &Value| self.non_zero(term, depth);
        if self.has(add, Flags::NUW) && terms.iter().any(is_non_zero) {
            return true;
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

    /// Whether two integers, or two pointers, are sure to be unequal.
    pub fn differ(&self, left: Value, right: Value) -> bool {
        self.values_differ(left, right, SHALLOW) || self.differ_in_a_bit(left, right)
    }

    pub(super) fn differ_in_a_bit(&self, left: Value, right: Value) -> bool {
        self.width(left).is_some() && clash([left, right].map(|value| self.known_bits(value)))
    }

    pub(super) fn values_differ(&self, left: Value, right: Value, depth: u32) -> bool {
        match (self.is_zero(left), self.is_zero(right)) {
            (true, _) => self.non_zero(right, depth),
            (_, true) => self.non_zero(left, depth),
            _ if self.differ_as_addresses(left, right) => true,
            _ if self.width(left).is_some()
                && clash([left, right].map(|it| self.bits(it, depth))) =>
            {
                true
            }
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

    /// Whether these are two pointers, or the whole addresses of two, that the host can tell apart.
    pub(super) fn differ_as_addresses(&self, left: Value, right: Value) -> bool {
        let pointer = |value| match self.body.defined_by(value, Opcode::PtrToInt) {
            Some(cast) => {
                self.host.keeps_all_bits(self.body, cast).then(|| self.body.operand(cast, 0))
            }
            None => self.width(value).is_none().then_some(value),
        };
        pointer(left)
            .zip(pointer(right))
            .is_some_and(|(left, right)| self.host.addresses_differ(self.body, left, right))
    }
}

/// Whether some bit is known to be set in one and clear in the other.
fn clash([one, other]: [KnownBits; 2]) -> bool {
    one.zero.intersects(&other.one) || one.one.intersects(&other.zero)
}
