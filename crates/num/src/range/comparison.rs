//! Ranges as the sets that comparisons accept, and comparisons that accept a given range.

use super::Range;
use crate::{Int, IntPredicate};

impl Range {
    /// Exactly the values `x` for which `x predicate bound` holds.
    pub fn exact_region(predicate: IntPredicate, bound: &Int) -> Self {
        let width = bound.width();
        match predicate {
            IntPredicate::Eq => Self::single(bound),
            IntPredicate::Uge => Self::new(bound.clone(), Int::zero(width)),
            IntPredicate::Ule => Self::inclusive(Int::zero(width), bound.clone()),
            IntPredicate::Sge => Self::new(bound.clone(), Int::signed_min(width)),
            IntPredicate::Sle => Self::inclusive(Int::signed_min(width), bound.clone()),
            _ => Self::exact_region(predicate.inverted(), bound).complement(),
        }
    }

    /// The values `x` for which `x predicate y` holds for some member `y` of `other`.
    pub fn allowed_region(predicate: IntPredicate, other: &Self) -> Self {
        let easiest = match predicate {
            _ if other.is_empty() => return other.clone(),
            IntPredicate::Eq => return other.clone(),
            IntPredicate::Ne if other.as_single().is_some() => return other.complement(),
            IntPredicate::Ne => return Self::full(other.width()),
            IntPredicate::Ugt | IntPredicate::Uge => other.unsigned_min(),
            IntPredicate::Ult | IntPredicate::Ule => other.unsigned_max(),
            IntPredicate::Sgt | IntPredicate::Sge => other.signed_min(),
            IntPredicate::Slt | IntPredicate::Sle => other.signed_max(),
        };
        Self::exact_region(predicate, &easiest)
    }

    /// The values `x` for which `x predicate y` holds for every member `y` of `other`.
    pub fn satisfying_region(predicate: IntPredicate, other: &Self) -> Self {
        Self::allowed_region(predicate.inverted(), other).complement()
    }

    /// The answer of a comparison, if it is the same for all pairs of members.
    pub fn compare(&self, predicate: IntPredicate, other: &Self) -> Option<bool> {
        let never = |predicate| self.is_disjoint_from(&Self::allowed_region(predicate, other));
        if never(predicate.inverted()) { Some(true) } else { never(predicate).then_some(false) }
    }

    /// A predicate, bound and offset such that `x` is a member just if `(x + offset) predicate bound`.
    /// The offset is zero wherever it can be.
    pub fn as_comparison(&self) -> (IntPredicate, Int, Int) {
        let (lower, upper) = (self.lower.clone(), self.upper.clone());
        let zero = Int::zero(self.width());
        let (predicate, bound) = if self.is_full() {
            (IntPredicate::Uge, zero.clone())
        } else if self.as_single().is_some() {
            (IntPredicate::Eq, lower)
        } else if self.complement().as_single().is_some() {
            (IntPredicate::Ne, upper)
        } else if lower.is_zero() {
            (IntPredicate::Ult, upper)
        } else if lower.is_signed_min() {
            (IntPredicate::Slt, upper)
        } else if upper.is_zero() {
            (IntPredicate::Uge, lower)
        } else if upper.is_signed_min() {
            (IntPredicate::Sge, lower)
        } else {
            return (IntPredicate::Ult, upper - &lower, -lower);
        };
        (predicate, bound, zero)
    }
}
