//! Equalities that hold in any ring.
//!
//! A solver that works bit by bit cannot see that multiplication distributes, even at 8 bits. So
//! both sides of an equality are multiplied out here, and are often the same.

use std::collections::BTreeMap;

use foldwright_num::Int;

use super::bits::BitOp;
use super::terms::{Head, Term};

/// How many operations are looked into. This also bounds the recursion.
const MOST_OPERATIONS: usize = 48;
const MOST_MONOMIALS: usize = 64;
/// How many tests of if-then-else are taken both ways. Any others are opaque.
const MOST_TESTS: usize = 2;

/// The coefficient of each product of opaque terms, which are listed in order. None is zero.
#[derive(Default)]
struct Polynomial(BTreeMap<Vec<u32>, Int>);

impl Polynomial {
    fn monomial(factors: Vec<u32>, coefficient: Int) -> Self {
        let mut polynomial = Self::default();
        polynomial.add(factors, coefficient);
        polynomial
    }

    fn add(&mut self, factors: Vec<u32>, coefficient: Int) {
        let sum = self.0.remove(&factors).map_or(coefficient.clone(), |it| &it + &coefficient);
        if !sum.is_zero() {
            self.0.insert(factors, sum);
        }
    }

    fn plus(mut self, other: Self) -> Self {
        other.0.into_iter().for_each(|(factors, coefficient)| self.add(factors, coefficient));
        self
    }

    fn minus(self, other: Self) -> Self {
        self.plus(Self(other.0.into_iter().map(|(factors, it)| (factors, -&it)).collect()))
    }

    fn times(self, other: Self) -> Option<Self> {
        (self.0.len() * other.0.len() <= MOST_MONOMIALS).then_some(())?;
        let mut product = Self::default();
        for (ours, scale) in &self.0 {
            for (theirs, coefficient) in &other.0 {
                let mut factors = [&ours[..], &theirs[..]].concat();
                factors.sort_unstable();
                product.add(factors, scale * coefficient);
            }
        }
        Some(product)
    }
}

/// Multiplies terms out, for one outcome of each test that it meets.
struct Expansion<'t> {
    /// Bit `i` is the outcome of the `i`th test.
    outcomes: u32,
    tests: Vec<Term<'t>>,
    operations_left: usize,
}

impl<'t> Expansion<'t> {
    fn polynomial(&mut self, term: Term<'t>) -> Option<Polynomial> {
        let opaque = |it: Term<'_>| match it.value() {
            Some(value) => Polynomial::monomial(Vec::new(), value),
            None => Polynomial::monomial(vec![it.id], Int::from_i64(it.width(), 1)),
        };
        let arm = term.operands_under(&Head::IfThenElse).and_then(|it| self.taken_arm(it));
        if arm.is_none() && !term.is_ring_operation() {
            return Some(opaque(term));
        }
        self.operations_left = self.operations_left.checked_sub(1)?;
        let operands = term.operands();
        let mut of = |operand| self.polynomial(operand);
        match term.head() {
            Head::Bits(BitOp::Add) => Some(of(operands[0])?.plus(of(operands[1])?)),
            Head::Bits(BitOp::Sub) => Some(of(operands[0])?.minus(of(operands[1])?)),
            Head::Bits(BitOp::Mul) => of(operands[0])?.times(of(operands[1])?),
            // A shift past the end gives zero, and so does its power of two.
            Head::Bits(_) => of(operands[0])?.times(opaque(term.like(1) << operands[1])),
            Head::Not => Some(opaque(term.like(-1)).minus(of(operands[0])?)),
            _ => of(arm?),
        }
    }

    fn taken_arm(&mut self, [test, yes, no]: [Term<'t>; 3]) -> Option<Term<'t>> {
        if !self.tests.contains(&test) && self.tests.len() < MOST_TESTS {
            self.tests.push(test);
        }
        let index = self.tests.iter().position(|&it| it == test)?;
        Some(if self.outcomes >> index & 1 == 1 { yes } else { no })
    }
}

impl Term<'_> {
    fn is_ring_operation(self) -> bool {
        use BitOp::{Add, Mul, Shl, Sub};
        matches!(self.head(), Head::Not | Head::Bits(Add | Sub | Mul | Shl))
    }

    /// Whether two bit-vectors are equal by the laws of a ring alone.
    pub(super) fn is_same_polynomial(self, other: Self) -> bool {
        let mut expansion = Expansion { outcomes: 0, tests: Vec::new(), operations_left: 0 };
        (self.is_ring_operation() || other.is_ring_operation())
            && (0..1 << MOST_TESTS).all(|outcomes| {
                (expansion.outcomes, expansion.operations_left) = (outcomes, MOST_OPERATIONS);
                let sides = expansion.polynomial(self).zip(expansion.polynomial(other));
                sides.is_some_and(|(ours, theirs)| ours.0 == theirs.0)
            })
    }
}
