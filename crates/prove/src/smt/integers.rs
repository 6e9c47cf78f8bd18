//! Restates a formula over bit-vectors as one over integers.
//!
//! Products, quotients and chains of sums that are hopeless bit by bit at 16 bits are often easy as
//! arithmetic, at any width. The restatement is an abstraction: of a product that wraps, or of the
//! middle bits of an `and`, it says little. So every case of the original has a case here, and only
//! "impossible" carries back.

use foldwright_num::Int;
use rustc_hash::FxHashMap;

use super::bits::BitOp;
use super::terms::{Head, Sort, Term, Terms};

/// A shift by a variable takes a case for each amount.
const WIDEST: u32 = 256;

/// A bit-vector, read both ways.
#[derive(Clone, Copy)]
struct Number<'t> {
    unsigned: Term<'t>,
    signed: Term<'t>,
}

struct Restatement<'t> {
    terms: &'t Terms,
    truths: FxHashMap<Term<'t>, Term<'t>>,
    numbers: FxHashMap<Term<'t>, Number<'t>>,
    /// What the new variables satisfy when each stands for the value that it was made for.
    facts: Term<'t>,
}

impl<'t> Term<'t> {
    /// A formula over integers that can be true if this one can, unless this one has other sorts.
    pub fn over_integers(self) -> Option<Self> {
        let terms = self.terms();
        let mut restated = Restatement {
            terms,
            truths: FxHashMap::default(),
            numbers: FxHashMap::default(),
            facts: terms.truth(true),
        };
        for part in terms.parts(&[self]) {
            match part.sort() {
                Sort::Bool => {
                    let truth = restated.truth(part)?;
                    restated.truths.insert(part, truth);
                }
                Sort::Bits(..=WIDEST) => {
                    let number = restated.number(part)?;
                    restated.numbers.insert(part, number);
                }
                _ => return None,
            }
        }
        Some(restated.truths[&self] & restated.facts)
    }

    fn arithmetic(self, name: &str, other: Self) -> Self {
        self.terms().named(name, &[self, other], Sort::Integer)
    }

    fn plus(self, other: Self) -> Self {
        self.arithmetic("+", other)
    }

    fn minus(self, other: Self) -> Self {
        self.arithmetic("-", other)
    }

    fn times(self, other: Self) -> Self {
        self.arithmetic("*", other)
    }

    fn below(self, other: Self) -> Self {
        self.terms().named("<", &[self, other], Sort::Bool)
    }

    /// Whether this is at least `start`, and less than `end`.
    fn lies_in(self, start: Self, end: Self) -> Self {
        !self.below(start) & self.below(end)
    }
}

impl<'t> Restatement<'t> {
    fn numeral(&self, value: &Int) -> Term<'t> {
        let mut digits = Vec::new();
        value.write_unsigned(&mut digits);
        self.terms.named(&String::from_utf8_lossy(&digits), &[], Sort::Integer)
    }

    fn zero(&self) -> Term<'t> {
        self.numeral(&Int::zero(1))
    }

    fn two_to(&self, exponent: u32) -> Term<'t> {
        self.numeral(&Int::signed_min(exponent + 1))
    }

    fn negated(&self, value: Term<'t>) -> Term<'t> {
        self.zero().minus(value)
    }

    fn is_negative(&self, number: Number<'t>) -> Term<'t> {
        number.signed.below(self.zero())
    }

    fn of_unsigned(&self, unsigned: Term<'t>, width: u32) -> Number<'t> {
        let is_small = unsigned.below(self.two_to(width - 1));
        Number { unsigned, signed: is_small.choose(unsigned, unsigned.minus(self.two_to(width))) }
    }

    fn of_signed(&self, signed: Term<'t>, width: u32) -> Number<'t> {
        let unsigned = signed.below(self.zero()).choose(signed.plus(self.two_to(width)), signed);
        Number { unsigned, signed }
    }

    fn any_number(&mut self, width: u32) -> Number<'t> {
        let unsigned = self.terms.variable(Sort::Integer);
        self.facts &= unsigned.lies_in(self.zero(), self.two_to(width));
        self.of_unsigned(unsigned, width)
    }

    fn truth(&self, part: Term<'t>) -> Option<Term<'t>> {
        let operands = part.operands();
        let number = |index: usize| self.numbers[&operands[index]];
        Some(match part.head() {
            Head::Constant(_) | Head::Variable(_) => part,
            Head::Bits(BitOp::Ult) => number(0).unsigned.below(number(1).unsigned),
            Head::Bits(BitOp::Slt) => number(0).signed.below(number(1).signed),
            Head::Equal if operands[0].sort() != Sort::Bool => {
                let (left, right) = (number(0), number(1));
                left.unsigned.equals(right.unsigned)
            }
            Head::Not | Head::And | Head::Or | Head::Equal | Head::IfThenElse => {
                part.with_operands(&operands.iter().map(|it| self.truths[it]).collect::<Vec<_>>())
            }
            _ => return None,
        })
    }

    fn number(&mut self, part: Term<'t>) -> Option<Number<'t>> {
        let (width, operands) = (part.width(), part.operands());
        let numbers: Vec<Number<'t>> =
            operands.iter().filter_map(|it| self.numbers.get(it).copied()).collect();
        Some(match (part.head(), &numbers[..]) {
            (Head::Constant(value), _) => self.of_unsigned(self.numeral(&value), width),
            (Head::Variable(_), _) => self.any_number(width),
            (Head::IfThenElse, [yes, no]) => {
                let test = self.truths[&operands[0]];
                Number {
                    unsigned: test.choose(yes.unsigned, no.unsigned),
                    signed: test.choose(yes.signed, no.signed),
                }
            }
            (Head::Not, [only]) => Number {
                unsigned: self.numeral(&Int::all_ones(width)).minus(only.unsigned),
                signed: self.negated(self.two_to(0)).minus(only.signed),
            },
            (Head::SignExtend, [narrow]) => self.of_signed(narrow.signed, width),
            (Head::Concat, [_, low]) if operands[0].is_false() => {
                Number { unsigned: low.unsigned, signed: low.unsigned }
            }
            (Head::Concat, [high, low]) => {
                let raised = high.unsigned.times(self.two_to(operands[1].width()));
                self.of_unsigned(raised.plus(low.unsigned), width)
            }
            (Head::Extract(offset), &[whole]) if offset + 1 == operands[0].width() => {
                self.of_unsigned(self.is_negative(whole).choose(self.two_to(0), self.zero()), 1)
            }
            (Head::Extract(offset), [whole]) => {
                let lowered = whole.unsigned.arithmetic("div", self.two_to(offset));
                self.of_unsigned(lowered.arithmetic("mod", self.two_to(width)), width)
            }
            (Head::And | Head::Or | Head::Bits(BitOp::Xor), &[left, right]) => {
                let common = self.common_bits(operands[0] & operands[1], left, right);
                let either = left.unsigned.plus(right.unsigned).minus(common);
                let unsigned = match part.head() {
                    Head::And => common,
                    Head::Or => either,
                    _ => either.minus(common),
                };
                self.of_unsigned(unsigned, width)
            }
            (Head::Bits(op), &[left, right]) => self.operation(part, op, left, right)?,
            _ => return None,
        })
    }

    fn operation(
        &mut self,
        part: Term<'t>,
        op: BitOp,
        left: Number<'t>,
        right: Number<'t>,
    ) -> Option<Number<'t>> {
        let width = part.width();
        Some(match op {
            BitOp::Add => self.wrapped(left, right, Term::plus, width),
            BitOp::Sub => self.wrapped(left, right, Term::minus, width),
            BitOp::Mul => self.product(left, right, width),
            BitOp::Shl => {
                let power = self.power(right, width);
                self.product(left, Number { unsigned: power, signed: power }, width)
            }
            BitOp::LShr => {
                self.of_unsigned(left.unsigned.arithmetic("div", self.power(right, width)), width)
            }
            BitOp::AShr => {
                self.of_signed(left.signed.arithmetic("div", self.power(right, width)), width)
            }
            BitOp::UDiv | BitOp::URem => {
                let name = if op == BitOp::UDiv { "div" } else { "mod" };
                let result = self.any_number(width);
                let exact = left.unsigned.arithmetic(name, right.unsigned);
                self.facts &= right.unsigned.equals(self.zero()) | result.unsigned.equals(exact);
                result
            }
            BitOp::SDiv | BitOp::SRem => self.signed_division(op, left, right, width),
            BitOp::Xor | BitOp::Ult | BitOp::Slt => return None,
        })
    }

    /// A sum or difference, which is at most once round from its range.
    fn wrapped(
        &self,
        left: Number<'t>,
        right: Number<'t>,
        combine: fn(Term<'t>, Term<'t>) -> Term<'t>,
        width: u32,
    ) -> Number<'t> {
        let (round, half) = (self.two_to(width), self.two_to(width - 1));
        let wrap = |exact: Term<'t>, start, end| {
            let lowered = exact.below(end).choose(exact, exact.minus(round));
            exact.below(start).choose(exact.plus(round), lowered)
        };
        Number {
            unsigned: wrap(combine(left.unsigned, right.unsigned), self.zero(), round),
            signed: wrap(combine(left.signed, right.signed), self.negated(half), half),
        }
    }

    /// The true product in each reading where that fits.
    fn product(&mut self, left: Number<'t>, right: Number<'t>, width: u32) -> Number<'t> {
        let (result, half) = (self.any_number(width), self.two_to(width - 1));
        let (unsigned, signed) =
            (left.unsigned.times(right.unsigned), left.signed.times(right.signed));
        self.facts &= unsigned.below(self.two_to(width)).implies(result.unsigned.equals(unsigned))
            & signed.lies_in(self.negated(half), half).implies(result.signed.equals(signed));
        result
    }

    /// Two to the power of a shift's amount. All amounts past the end act as the width does.
    fn power(&self, amount: Number<'t>, width: u32) -> Term<'t> {
        (0..width).fold(self.two_to(width), |others, exponent| {
            let numeral = self.numeral(&Int::from_i64(32, exponent.into()));
            amount.unsigned.equals(numeral).choose(self.two_to(exponent), others)
        })
    }

    /// SMT-LIB's `div` leaves a remainder that is not negative, so it rounds a dividend that is not
    /// negative toward zero.
    fn signed_division(
        &mut self,
        op: BitOp,
        dividend: Number<'t>,
        divisor: Number<'t>,
        width: u32,
    ) -> Number<'t> {
        let name = if op == BitOp::SDiv { "div" } else { "mod" };
        let of = |value: Term<'t>| value.arithmetic(name, divisor.signed);
        let mirrored = self.negated(of(self.negated(dividend.signed)));
        let exact = self.is_negative(dividend).choose(mirrored, of(dividend.signed));
        let result = self.any_number(width);
        let is_open = divisor.signed.equals(self.zero()) | exact.equals(self.two_to(width - 1));
        self.facts &= is_open | result.signed.equals(exact);
        result
    }

    /// The value of `both`, which is the `and` of these numbers: its bounds and its top bit.
    fn common_bits(&mut self, both: Term<'t>, left: Number<'t>, right: Number<'t>) -> Term<'t> {
        if let Some(known) = self.numbers.get(&both) {
            return known.unsigned;
        }
        let (width, common) = (both.width(), self.any_number(both.width()));
        let either = left.unsigned.plus(right.unsigned).minus(common.unsigned);
        let signs = [left, right].map(|it| self.is_negative(it));
        self.facts &= !left.unsigned.below(common.unsigned)
            & !right.unsigned.below(common.unsigned)
            & either.below(self.two_to(width))
            & self.is_negative(common).equals(signs[0] & signs[1])
            & either.below(self.two_to(width - 1)).equals(!(signs[0] | signs[1]));
        self.numbers.insert(both, common);
        common.unsigned
    }
}
