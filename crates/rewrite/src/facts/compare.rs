//! Deciding comparisons, from bounds and from conditions that are known to hold.

use foldwright_ir::{Flags, Opcode, Value};
use foldwright_num::{Int, IntPredicate, Order, Range};

use super::Facts;

/// How many `and`s and `or`s deep a condition is decided from its parts.
const JUNCTION_DEPTH: u32 = 3;

/// An integer or pointer comparison, which need not be an operation.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Comparison {
    pub predicate: IntPredicate,
    pub left: Value,
    pub right: Value,
    /// Whether the operands are known to have the same sign.
    pub same_sign: bool,
}

impl Comparison {
    /// A comparison that says nothing of signs.
    pub fn new(predicate: IntPredicate, left: Value, right: Value) -> Self {
        Self { predicate, left, right, same_sign: false }
    }

    /// The comparison that holds when this one has the given truth.
    pub fn with_truth(self, truth: bool) -> Self {
        Self { predicate: if truth { self.predicate } else { self.predicate.inverted() }, ..self }
    }

    /// The same comparison with `value` on the left, if that is one of its operands.
    pub fn with_left(self, value: Value) -> Option<Self> {
        let Self { predicate, left, right, .. } = self;
        if left == value {
            Some(self)
        } else {
            (right == value).then_some(Self {
                predicate: predicate.swapped(),
                left: right,
                right: left,
                ..self
            })
        }
    }
}

impl Facts<'_> {
    /// The comparison that `value` is, with any constant on the right.
    #[inline]
    pub fn comparison(&self, value: Value) -> Option<Comparison> {
        let op = self.body.defining_op(value)?;
        let predicate = self.body.int_predicate(op).filter(|_| self.is_transparent(op))?;
        let [left, right] = self.body.leading_operands(op);
        let found = Comparison { predicate, left, right, same_sign: self.has(op, Flags::SAMESIGN) };
        if self.is_constant(left) { found.with_left(right) } else { Some(found) }
    }

    /// For `x + A` or `x` compared with a constant: `x`, and just where the comparison holds.
    pub fn region(&self, comparison: Comparison) -> Option<(Value, Range)> {
        let region = Range::exact_region(comparison.predicate, &self.int(comparison.right)?);
        Some(match self.with_constant(comparison.left, Opcode::Add) {
            Some((inner, addend)) => (inner, region.offset(&-addend)),
            None => (comparison.left, region),
        })
    }

    /// As [`Self::region`], for a comparison that holds and so is not poison.
    fn possible_region(&self, known: Comparison) -> Option<(Value, Range)> {
        let (subject, region) = self.region(known)?;
        let bound = self.int(known.right).filter(|_| known.same_sign && subject == known.left);
        let sign =
            |bound: Int| if bound.is_negative() { IntPredicate::Slt } else { IntPredicate::Sge };
        let half = bound.map(|bound| Range::exact_region(sign(bound), &Int::zero(region.width())));
        Some((subject, half.map_or(region.clone(), |half| region.intersect(&half))))
    }

    /// Just where `value` lies when it, or it plus a constant, is compared with a constant.
    pub(super) fn region_of(&self, comparison: Comparison, value: Value) -> Option<Range> {
        if comparison.left == value {
            return Some(Range::exact_region(comparison.predicate, &self.int(comparison.right)?));
        }
        self.region(comparison).filter(|(inner, _)| *inner == value).map(|(_, region)| region)
    }

    /// The result of a comparison, if it is always the same here.
    pub fn decide(&self, asked: Comparison) -> Option<bool> {
        let Comparison { predicate, left, right, .. } = asked;
        if left == right {
            return Some(predicate.accepts(std::cmp::Ordering::Equal));
        }
        if self.is_constant(left)
            && (!self.is_constant(right) || self.is_zero(left) && !self.is_zero(right))
        {
            return self.decide(asked.with_left(right)?);
        }
        let related = match self.is_constant(right) {
            true => self.decided_by_condition(asked),
            false => self.order(left, right).decide(predicate),
        };
        if related.is_some() {
            return related;
        }
        if self.is_zero(right) {
            let at_least_zero = Order::of(IntPredicate::Uge);
            let if_non_zero = (at_least_zero & Order::of(IntPredicate::Ne)).decide(predicate);
            let found = at_least_zero
                .decide(predicate)
                .or_else(|| if_non_zero.filter(|_| self.is_non_zero(left)));
            if found.is_some() {
                return found;
            }
        }
        if predicate.is_equality()
            && (self.differ_in_a_bit(left, right) || self.differ_as_addresses(left, right))
        {
            return Some(predicate == IntPredicate::Ne);
        }
        self.width(left)?;
        let signed = predicate.is_signed();
        self.range(left, signed).compare(predicate, &self.range(right, signed))
    }

    fn decided_by_condition(&self, asked: Comparison) -> Option<bool> {
        let mut implied = None;
        self.each_known_condition(asked.left, |condition, truth| {
            let known = self.comparison(condition).map(|it| it.with_truth(truth));
            implied = implied.or_else(|| self.comparison_implies(known?, asked));
        });
        implied
    }

    /// The truth of a scalar condition, if a branch or an assumption has settled it.
    pub fn truth(&self, condition: Value) -> Option<bool> {
        let mut found = None;
        self.each_known_condition(condition, |part, truth| {
            found = found.or((part == condition).then_some(truth));
        });
        found
    }

    /// The truth of `asked` wherever `condition` has the given truth, if that settles it.
    pub fn implies(&self, condition: Value, truth: bool, asked: Value) -> Option<bool> {
        let same_shape = self.body.ty(condition) == self.body.ty(asked);
        same_shape.then(|| self.implies_within(condition, truth, asked, JUNCTION_DEPTH))?
    }

    fn implies_within(
        &self,
        condition: Value,
        truth: bool,
        asked: Value,
        depth: u32,
    ) -> Option<bool> {
        let comparison = self.comparison(asked);
        let mut answer = None;
        self.each_part(condition, truth, &mut |part, truth| {
            answer = answer.or((part == asked).then_some(truth)).or_else(|| match comparison {
                Some(asked) => {
                    self.comparison_implies(self.comparison(part)?.with_truth(truth), asked)
                }
                None => self.float_comparison_implies(part, truth, asked),
            });
        });
        if answer.is_some() || depth == 0 {
            return answer;
        }
        let inner = |part| self.implies_within(condition, truth, part, depth - 1);
        if let Some(negated) = self.negated(asked) {
            return inner(negated).map(|truth| !truth);
        }
        [true, false].into_iter().find_map(|conjunction| {
            let halves = self.junction(asked, conjunction)?.map(inner);
            let is_decided_by_one = halves.contains(&Some(!conjunction));
            if is_decided_by_one { Some(!conjunction) } else { halves[0].and(halves[1]) }
        })
    }

    /// The truth of `asked` wherever `known` holds, if that settles it.
    pub fn comparison_implies(&self, known: Comparison, asked: Comparison) -> Option<bool> {
        // That `asked` would be poison with other signs does not show that it is false there.
        let related = self.order_given(known, asked.left, asked.right).decide(asked.predicate);
        if related.is_some() {
            return related;
        }
        let ((subject, possible), (other, accepted)) =
            (self.possible_region(known)?, self.region(asked)?);
        if subject != other {
            None
        } else if accepted.contains_range(&possible) {
            Some(true)
        } else {
            accepted.is_disjoint_from(&possible).then_some(false)
        }
    }
}
