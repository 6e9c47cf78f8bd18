//! The connectives, which work on truth values and, bit by bit, on bit-vectors.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, Not};

use super::bits::BitOp;
use super::terms::{Head, Sort, Term};

/// How far a formula is searched for the equations that it requires.
const MOST_CONJUNCTS: usize = 256;

impl<'t> Term<'t> {
    /// The two terms in a fixed order, with any constant last.
    pub(super) fn ordered(self, other: Self) -> [Self; 2] {
        let key = |term: Self| (term.value().is_some(), term.id);
        if key(self) <= key(other) { [self, other] } else { [other, self] }
    }

    fn is_opposite_of(self, other: Self) -> bool {
        self.operands_under(&Head::Not) == Some([other])
            || other.operands_under(&Head::Not) == Some([self])
    }

    /// Whether the terms have one value. Floats are compared as values of SMT-LIB, not of IEEE 754.
    pub fn equals(self, other: Self) -> Self {
        let (terms, [left, right]) = (self.terms(), self.ordered(other));
        assert_eq!(left.sort(), right.sort(), "only terms of one sort can be equal");
        if left == right || left.value().is_some() {
            return terms.truth(left == right);
        }
        if matches!(left.sort(), Sort::Bits(_)) && left.is_same_polynomial(right) {
            return terms.truth(true);
        }
        if right.value().is_some() {
            if right.sort() == Sort::Bool {
                return if right.is_true() { left } else { !left };
            }
            if let Some([test, yes, no]) = left.operands_under(&Head::IfThenElse)
                && yes.value().is_some()
                && no.value().is_some()
            {
                return test.choose(terms.truth(yes == right), terms.truth(no == right));
            }
        }
        terms.make(Head::Equal, &[left, right], Sort::Bool)
    }

    pub fn differs(self, other: Self) -> Self {
        !self.equals(other)
    }

    pub fn implies(self, consequence: Self) -> Self {
        !self | consequence
    }

    /// `yes` where this truth value holds, and `no` elsewhere.
    pub fn choose(self, yes: Self, no: Self) -> Self {
        assert_eq!(yes.sort(), no.sort(), "both choices have one sort");
        if self.is_true() || yes == no {
            return yes;
        }
        if self.is_false() {
            return no;
        }
        if yes.sort() == Sort::Bool && (yes.value().is_some() || no.value().is_some()) {
            return match (yes.value(), no.is_true()) {
                (Some(value), _) if value.is_one() => self | no,
                (Some(_), _) => !self & no,
                (None, true) => !self | yes,
                (None, false) => self & yes,
            };
        }
        let operands = match self.operands_under(&Head::Not) {
            Some([opposite]) => [opposite, no, yes],
            None => [self, yes, no],
        };
        self.terms().make(Head::IfThenElse, &operands, yes.sort())
    }

    /// A truth value as one bit.
    pub fn to_bit(self) -> Self {
        self.choose(self.terms().number(1, 1), self.terms().number(1, 0))
    }

    /// The same formula, with each variable that it requires to equal an older term replaced by that
    /// term elsewhere, so that more of it folds.
    pub(super) fn with_equations_applied(self) -> Self {
        let (mut pending, mut equations) = (vec![self], Vec::new());
        for _ in 0..MOST_CONJUNCTS {
            let Some(conjunct) = pending.pop() else { break };
            pending.extend(conjunct.operands_under::<2>(&Head::And).into_iter().flatten());
            if let Some([left, right]) = conjunct.operands_under(&Head::Equal)
                && matches!(left.sort(), Sort::Bits(_))
            {
                // Operands are ordered by age, but for a constant, which is last.
                let (variable, value) =
                    if right.is_variable() { (right, left) } else { (left, right) };
                if variable.is_variable() && (value.id < variable.id || value.value().is_some()) {
                    equations.push((variable, value));
                }
            }
        }
        let kept =
            self.terms().all(equations.iter().map(|&(variable, value)| variable.equals(value)));
        self.substitute(&equations) & kept
    }

    /// `and` or `or`, which differ in the constant that decides them.
    fn junction(self, head: Head, other: Self) -> Self {
        let [left, right] = self.ordered(other);
        assert_eq!(left.sort(), right.sort(), "a connective joins terms of one sort");
        let is_and = head == Head::And;
        if let (Some(left), Some(right)) = (left.value(), right.value()) {
            return self.with_value(if is_and { &left & &right } else { &left | &right });
        }
        if left == right || (if is_and { right.is_true() } else { right.is_false() }) {
            return left;
        }
        if right.is_true() || right.is_false() {
            return right;
        }
        if left.sort() == Sort::Bool && left.is_opposite_of(right) {
            return self.terms().truth(!is_and);
        }
        self.terms().make(head, &[left, right], left.sort())
    }
}

impl Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        match (self.value(), self.operands_under(&Head::Not)) {
            (Some(value), _) => self.with_value(!&value),
            (_, Some([opposite])) => opposite,
            _ => self.terms().make(Head::Not, &[self], self.sort()),
        }
    }
}

impl BitAnd for Term<'_> {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.junction(Head::And, other)
    }
}

impl BitOr for Term<'_> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.junction(Head::Or, other)
    }
}

impl BitXor for Term<'_> {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        if self.sort() == Sort::Bool { self.differs(other) } else { self.apply(BitOp::Xor, other) }
    }
}

impl BitAndAssign for Term<'_> {
    fn bitand_assign(&mut self, other: Self) {
        *self = *self & other;
    }
}

impl BitOrAssign for Term<'_> {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}
