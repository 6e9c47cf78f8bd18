//! Whether arithmetic on members of two ranges overflows.

use super::Range;
use crate::Int;

/// Whether an operation overflows for every pair of operands, for some, or for none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    /// The exact result is always below the least value of the type.
    AlwaysLow,
    /// The exact result is always above the greatest value of the type.
    AlwaysHigh,
    May,
    Never,
}

impl Overflow {
    pub fn is_always(self) -> bool {
        matches!(self, Self::AlwaysLow | Self::AlwaysHigh)
    }
}

type Checked = fn(&Int, &Int) -> (Int, bool);

/// Sums, differences and products have their extremes where both operands have theirs.
pub(super) fn corners(left: &(Int, Int), right: &(Int, Int)) -> [(Int, Int); 4] {
    [(&left.0, &right.0), (&left.0, &right.1), (&left.1, &right.0), (&left.1, &right.1)]
        .map(|(left, right)| (left.clone(), right.clone()))
}

/// `is_low` tells the direction of an overflow from the operands.
fn classify(
    left: (Int, Int),
    right: (Int, Int),
    operation: Checked,
    is_low: fn(&Int, &Int) -> bool,
) -> Overflow {
    let [first, rest @ ..] = corners(&left, &right).map(|(left, right)| {
        match (operation(&left, &right).1, is_low(&left, &right)) {
            (false, _) => Overflow::Never,
            (true, true) => Overflow::AlwaysLow,
            (true, false) => Overflow::AlwaysHigh,
        }
    });
    if rest == [first; 3] { first } else { Overflow::May }
}

impl Range {
    pub fn uadd_overflow(&self, other: &Self) -> Overflow {
        classify(self.unsigned_bounds(), other.unsigned_bounds(), Int::uadd_overflow, |_, _| false)
    }

    pub fn usub_overflow(&self, other: &Self) -> Overflow {
        classify(self.unsigned_bounds(), other.unsigned_bounds(), Int::usub_overflow, |_, _| true)
    }

    pub fn umul_overflow(&self, other: &Self) -> Overflow {
        classify(self.unsigned_bounds(), other.unsigned_bounds(), Int::umul_overflow, |_, _| false)
    }

    pub fn sadd_overflow(&self, other: &Self) -> Overflow {
        let is_low = |left: &Int, _: &Int| left.is_negative();
        classify(self.signed_bounds(), other.signed_bounds(), Int::sadd_overflow, is_low)
    }

    pub fn ssub_overflow(&self, other: &Self) -> Overflow {
        let is_low = |left: &Int, _: &Int| left.is_negative();
        classify(self.signed_bounds(), other.signed_bounds(), Int::ssub_overflow, is_low)
    }

    pub fn smul_overflow(&self, other: &Self) -> Overflow {
        let is_low = |left: &Int, right: &Int| left.is_negative() != right.is_negative();
        classify(self.signed_bounds(), other.signed_bounds(), Int::smul_overflow, is_low)
    }
}
