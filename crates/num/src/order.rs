//! What is known of how one integer stands to another.

use std::cmp::Ordering;
use std::ops::BitAnd;

use crate::{Int, IntPredicate};

const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const EVERY: u8 = LESS | EQUAL | GREATER;

/// The outcomes that comparing two integers may have, as signed and as unsigned numbers.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Order {
    signed: u8,
    unsigned: u8,
}

impl Order {
    /// Nothing is known.
    pub const ANY: Self = Self { signed: EVERY, unsigned: EVERY };
    /// The two are equal.
    pub const SAME: Self = Self { signed: EQUAL, unsigned: EQUAL };

    /// Each signedness tells the other whether the two are equal.
    fn new(signed: u8, unsigned: u8) -> Self {
        let mut shared = signed & unsigned & EQUAL;
        if signed & !EQUAL != 0 && unsigned & !EQUAL != 0 {
            shared |= LESS | GREATER;
        }
        Self { signed: signed & shared, unsigned: unsigned & shared }
    }

    /// What holds of operands that satisfy the predicate.
    pub fn of(predicate: IntPredicate) -> Self {
        let outcomes = accepted(predicate);
        if predicate.is_signed() { Self::new(outcomes, EVERY) } else { Self::new(EVERY, outcomes) }
    }

    pub fn between(left: &Int, right: &Int) -> Self {
        Self {
            signed: outcome(left.signed_cmp(right)),
            unsigned: outcome(left.unsigned_cmp(right)),
        }
    }

    /// How the second stands to the first.
    pub fn reversed(self) -> Self {
        let reverse = |outcomes: u8| outcomes.reverse_bits() >> 5;
        Self { signed: reverse(self.signed), unsigned: reverse(self.unsigned) }
    }

    /// How `a` stands to `c`, if this is `a` to `b` and `next` is `b` to `c`.
    pub fn then(self, next: Self) -> Self {
        let chain = |first: u8, second: u8| match (first | second) & !EQUAL {
            _ if first == EQUAL => second,
            _ if second == EQUAL => first,
            direction @ (LESS | GREATER) => direction | first & second & EQUAL,
            _ => EVERY,
        };
        Self::new(chain(self.signed, next.signed), chain(self.unsigned, next.unsigned))
    }

    /// Adds that the two have the same sign.
    pub fn with_same_sign(self) -> Self {
        Self::new(self.signed & self.unsigned, self.signed & self.unsigned)
    }

    /// What is left after a one-to-one function that keeps only these orders.
    pub fn keeping(self, signed: bool, unsigned: bool) -> Self {
        let keep = |outcomes, is_kept| if is_kept { outcomes } else { outcomes | LESS | GREATER };
        if self == Self::SAME {
            self
        } else {
            Self::new(keep(self.signed, signed), keep(self.unsigned, unsigned))
        }
    }

    /// Allows that the two are equal.
    pub fn or_same(self) -> Self {
        Self { signed: self.signed | EQUAL, unsigned: self.unsigned | EQUAL }
    }

    /// The result of a comparison, if it is settled. A contradiction settles nothing.
    pub fn decide(self, predicate: IntPredicate) -> Option<bool> {
        let possible = if predicate.is_signed() { self.signed } else { self.unsigned };
        let (holds, fails) =
            (possible & accepted(predicate) != 0, possible & !accepted(predicate) != 0);
        (holds != fails).then_some(holds)
    }
}

/// Both hold.
impl BitAnd for Order {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self::new(self.signed & other.signed, self.unsigned & other.unsigned)
    }
}

fn outcome(ordering: Ordering) -> u8 {
    1 << (ordering as i8 + 1)
}

fn accepted(predicate: IntPredicate) -> u8 {
    let orderings = [Ordering::Less, Ordering::Equal, Ordering::Greater];
    orderings.into_iter().filter(|&it| predicate.accepts(it)).map(outcome).sum()
}
