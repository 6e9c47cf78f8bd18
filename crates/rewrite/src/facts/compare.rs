//! Deciding comparisons, from bounds and from conditions that are known to hold.

use foldwright_ir::{Flags, Opcode, Value};
use foldwright_num::{IntPredicate, Range};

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

    /// Of the five ways in which two numbers can stand to each other (equal, or less or greater in
    /// each signedness), those in which the comparison holds.
    fn orderings(self) -> u8 {
        use IntPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
        const EQUAL: u8 = 0b00001;
        const SIGNS_AGREE: u8 = 0b10011;
        let (signed_less, unsigned_less) = (0b00110, 0b01010);
        let (signed_greater, unsigned_greater) = (0b11000, 0b10100);
        let orderings = match self.predicate {
            Eq => EQUAL,
            Ne => signed_less | signed_greater,
            Slt => signed_less,
            Sle => signed_less | EQUAL,
            Sgt => signed_greater,
            Sge => signed_greater | EQUAL,
            Ult => unsigned_less,
            Ule => unsigned_less | EQUAL,
            Ugt => unsigned_greater,
            Uge => unsigned_greater | EQUAL,
        };
        if self.same_sign { orderings & SIGNS_AGREE } else { orderings }
    }
}

impl Facts<'_> {
    /// The comparison that `value` is, with any constant on the right.
    pub fn comparison(&self, value: Value) -> Option<Comparison> {
        let op = self.definition(value)?;
        let predicate = self.body.int_predicate(op)?;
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
        let mut implied = None;
        self.each_known_condition(left, |condition, truth| {
            let known = self.comparison(condition).map(|it| it.with_truth(truth));
            implied = implied.or_else(|| self.comparison_implies(known?, asked));
        });
        if implied.is_some() {
            return implied;
        }
        if predicate.is_equality() && self.differ(left, right) {
            return Some(predicate == IntPredicate::Ne);
        }
        self.width(left)?;
        let signed = predicate.is_signed();
        self.range(left, signed).compare(predicate, &self.range(right, signed))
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
            answer = answer.or((part == asked).then_some(truth)).or_else(|| {
                self.comparison_implies(self.comparison(part)?.with_truth(truth), comparison?)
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
        if let Some(known) = known.with_left(asked.left).filter(|it| it.right == asked.right) {
            // That `asked` would be poison with other signs does not show that it is false there.
            let (possible, accepted) =
                (known.orderings(), Comparison { same_sign: false, ..asked }.orderings());
            if possible & !accepted == 0 || possible & accepted == 0 {
                return Some(possible & accepted != 0);
            }
        }
        let ((subject, possible), (other, accepted)) = (self.region(known)?, self.region(asked)?);
        if subject != other {
            None
        } else if accepted.contains_range(&possible) {
            Some(true)
        } else {
            accepted.is_disjoint_from(&possible).then_some(false)
        }
    }
}
