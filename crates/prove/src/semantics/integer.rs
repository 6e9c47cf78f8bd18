//! Operations on integers.

use std::cmp::Ordering;

use foldwright_ir::{Flags, Opcode, Predicate};
use foldwright_num::{Int, IntPredicate};

use super::{Lane, Machine, Operation};
use crate::smt::Term;

impl<'t> Machine<'t> {
    /// The result, with only the poison that the operation itself makes.
    pub(super) fn integer(
        &mut self,
        operation: &Operation<'t>,
        operands: &[Lane<'t>],
    ) -> Option<Lane<'t>> {
        let (bits, poison) = match *operands {
            [value] => self.unary(operation, value.bits)?,
            [left, right] if operation.opcode.is_division() => self.divide(operation, left, right),
            [left, right] => self.binary(operation, left.bits, right.bits)?,
            [high, low, amount] => (
                funnel_shift(operation.opcode, high.bits, low.bits, amount.bits)?,
                self.terms.truth(false),
            ),
            _ => return None,
        };
        Some(Lane { bits, poison })
    }

    fn unary(&self, operation: &Operation<'t>, value: Term<'t>) -> Option<(Term<'t>, Term<'t>)> {
        let (width, never) = (operation.result.bits(), self.terms.truth(false));
        let has = |flag| operation.has(self.terms, flag);
        Some(match operation.opcode {
            Opcode::Trunc => {
                let cut = value.zext(width);
                let loses = |signed| cut.resize(value.width(), signed).differs(value);
                (cut, has(Flags::NUW) & loses(false) | has(Flags::NSW) & loses(true))
            }
            Opcode::ZExt => (value.zext(width), has(Flags::NNEG) & value.is_negative()),
            Opcode::SExt => (value.sext(width), never),
            Opcode::Ctpop => (count_ones(value), never),
            Opcode::Bswap if width.is_multiple_of(8) => (reversed(value, 8), never),
            Opcode::BitReverse => (reversed(value, 1), never),
            _ => return None,
        })
    }

    fn divide(
        &mut self,
        operation: &Operation<'t>,
        left: Lane<'t>,
        right: Lane<'t>,
    ) -> (Term<'t>, Term<'t>) {
        let (dividend, divisor) = (left.bits, right.bits);
        self.undefined |= right.poison | divisor.is_zero();
        let (quotient, remainder) = match operation.opcode {
            Opcode::UDiv | Opcode::URem | Opcode::CeilUDiv => {
                (dividend.udiv(divisor), dividend.urem(divisor))
            }
            _ => {
                let may_be_least = left.poison | dividend.equals(signed_min(dividend));
                self.undefined |= may_be_least & (!divisor).is_zero();
                (dividend.sdiv(divisor), dividend.srem(divisor))
            }
        };
        let is_inexact = !remainder.is_zero();
        let is_below_zero = dividend.is_negative() ^ divisor.is_negative();
        let step = |condition: Term<'t>| (is_inexact & condition).to_bit().zext(dividend.width());
        let bits = match operation.opcode {
            Opcode::URem | Opcode::SRem => remainder,
            Opcode::CeilUDiv => quotient + step(is_inexact),
            Opcode::CeilSDiv => quotient + step(!is_below_zero),
            Opcode::FloorSDiv => quotient - step(is_below_zero),
            _ => quotient,
        };
        (bits, operation.has(self.terms, Flags::EXACT) & is_inexact)
    }

    fn binary(
        &self,
        operation: &Operation<'t>,
        left: Term<'t>,
        right: Term<'t>,
    ) -> Option<(Term<'t>, Term<'t>)> {
        let (opcode, terms) = (operation.opcode, self.terms);
        let has = |flag| operation.has(terms, flag);
        let wraps = || {
            has(Flags::NUW) & overflows(opcode, false, left, right)
                | has(Flags::NSW) & overflows(opcode, true, left, right)
        };
        let is_too_far = || right.like(left.width().into()).ule(right);
        let shifted_right = |bits: Term<'t>| {
            (bits, is_too_far() | has(Flags::EXACT) & (bits << right).differs(left))
        };
        Some(match opcode {
            Opcode::Add | Opcode::Sub | Opcode::Mul => (wrapping(opcode, left, right), wraps()),
            Opcode::Shl => (left << right, is_too_far() | wraps()),
            Opcode::LShr => shifted_right(left.lshr(right)),
            Opcode::AShr => shifted_right(left.ashr(right)),
            Opcode::UShlSat => (saturating(Opcode::Shl, false, left, right), is_too_far()),
            Opcode::SShlSat => (saturating(Opcode::Shl, true, left, right), is_too_far()),
            Opcode::Or => {
                // Where it is not poison a disjoint `or` is a sum, which the laws of a ring can use.
                let is_disjoint = has(Flags::DISJOINT);
                (
                    if is_disjoint.is_true() { left + right } else { left | right },
                    is_disjoint & !(left & right).is_zero(),
                )
            }
            Opcode::ICmp => {
                let case = |&(predicate, when): &(Predicate, Term<'t>)| match predicate {
                    Predicate::Int(predicate) => Some(when & compare(predicate, left, right)),
                    Predicate::Float(_) => None,
                };
                let holds = terms.any(operation.predicates.iter().filter_map(case));
                (holds.to_bit(), has(Flags::SAMESIGN) & (left.is_negative() ^ right.is_negative()))
            }
            Opcode::Abs => (
                left.is_negative().choose(-left, left),
                right.bit(0) & left.equals(signed_min(left)),
            ),
            Opcode::Ctlz => (count_leading_zeros(left), right.bit(0) & left.is_zero()),
            Opcode::Cttz => (count_leading_zeros(reversed(left, 1)), right.bit(0) & left.is_zero()),
            _ => (never_poison(operation, left, right)?, terms.truth(false)),
        })
    }
}

fn never_poison<'t>(
    operation: &Operation<'t>,
    left: Term<'t>,
    right: Term<'t>,
) -> Option<Term<'t>> {
    let number = |value| left.terms().number(operation.result.bits(), value);
    let three_way =
        |less: Term<'t>| less.choose(number(-1), left.equals(right).choose(number(0), number(1)));
    Some(match operation.opcode {
        Opcode::And => left & right,
        Opcode::Xor => left ^ right,
        Opcode::UMin => left.ult(right).choose(left, right),
        Opcode::UMax => left.ult(right).choose(right, left),
        Opcode::SMin => left.slt(right).choose(left, right),
        Opcode::SMax => left.slt(right).choose(right, left),
        Opcode::UCmp => three_way(left.ult(right)),
        Opcode::SCmp => three_way(left.slt(right)),
        Opcode::UAddSat => saturating(Opcode::Add, false, left, right),
        Opcode::SAddSat => saturating(Opcode::Add, true, left, right),
        Opcode::USubSat => saturating(Opcode::Sub, false, left, right),
        Opcode::SSubSat => saturating(Opcode::Sub, true, left, right),
        _ => return None,
    })
}

/// Whether a comparison of integers is true.
pub fn compare<'t>(predicate: IntPredicate, left: Term<'t>, right: Term<'t>) -> Term<'t> {
    let less = if predicate.is_signed() { Term::slt } else { Term::ult };
    let [below, equal, above] =
        [Ordering::Less, Ordering::Equal, Ordering::Greater].map(|it| predicate.accepts(it));
    // Each predicate is one test or its opposite.
    let (test, is_accepted) = match (below == above, below == equal) {
        (true, _) => (left.equals(right), equal),
        (false, true) => (less(right, left), above),
        (false, false) => (less(left, right), below),
    };
    if is_accepted { test } else { !test }
}

fn signed_min(like: Term<'_>) -> Term<'_> {
    like.with_value(Int::signed_min(like.width()))
}

fn wrapping<'t>(opcode: Opcode, left: Term<'t>, right: Term<'t>) -> Term<'t> {
    match opcode {
        Opcode::Add => left + right,
        Opcode::Sub => left - right,
        Opcode::Mul => left * right,
        _ => left << right,
    }
}

/// Whether the true result of an `add`, `sub`, `mul` or `shl` does not fit its type.
pub fn overflows<'t>(opcode: Opcode, signed: bool, left: Term<'t>, right: Term<'t>) -> Term<'t> {
    let result = wrapping(opcode, left, right);
    let signs_differ = |one: Term<'t>, other: Term<'t>| one.is_negative() ^ other.is_negative();
    match (opcode, signed) {
        (Opcode::Add, false) => result.ult(left),
        (Opcode::Add, true) => signs_differ(result, left) & signs_differ(result, right),
        (Opcode::Sub, false) => left.ult(right),
        (Opcode::Sub, true) => signs_differ(left, right) & signs_differ(result, left),
        (Opcode::Mul, _) => {
            whole_product(signed, left, right).differs(result.resize(2 * left.width(), signed))
        }
        (_, false) => result.lshr(right).differs(left),
        (_, true) => result.ashr(right).differs(left),
    }
}

fn whole_product<'t>(signed: bool, left: Term<'t>, right: Term<'t>) -> Term<'t> {
    let width = 2 * left.width();
    left.resize(width, signed) * right.resize(width, signed)
}

fn saturating<'t>(opcode: Opcode, signed: bool, left: Term<'t>, right: Term<'t>) -> Term<'t> {
    let limit = match (signed, opcode) {
        (true, _) => left.is_negative().choose(signed_min(left), !signed_min(left)),
        (false, Opcode::Sub) => left.like(0),
        (false, _) => left.like(-1),
    };
    overflows(opcode, signed, left, right).choose(limit, wrapping(opcode, left, right))
}

pub(super) fn pair<'t>(opcode: Opcode, left: Term<'t>, right: Term<'t>) -> Option<[Term<'t>; 2]> {
    if let Some((arithmetic, signed)) = opcode.checked_arithmetic() {
        return Some([
            wrapping(arithmetic, left, right),
            overflows(arithmetic, signed, left, right).to_bit(),
        ]);
    }
    let high = |signed| whole_product(signed, left, right).extract(left.width(), left.width());
    match opcode {
        Opcode::UMulExtended => Some([left * right, high(false)]),
        Opcode::SMulExtended => Some([left * right, high(true)]),
        _ => None,
    }
}

fn funnel_shift<'t>(
    opcode: Opcode,
    high: Term<'t>,
    low: Term<'t>,
    amount: Term<'t>,
) -> Option<Term<'t>> {
    let width = high.width();
    let amount = match width.is_power_of_two() {
        true => amount & amount.like(i64::from(width) - 1),
        false => amount.urem(amount.like(width.into())),
    };
    let (both, amount) = (high.concat(low), amount.zext(2 * width));
    match opcode {
        Opcode::Fshl => Some((both << amount).extract(width, width)),
        Opcode::Fshr => Some(both.lshr(amount).zext(width)),
        _ => None,
    }
}

/// The groups of `size` bits in the opposite order.
fn reversed(value: Term<'_>, size: u32) -> Term<'_> {
    let groups = (0..value.width() / size).map(|index| value.extract(index * size, size));
    groups.reduce(Term::concat).unwrap_or(value)
}

/// The number of set bits, at the value's own width.
pub fn count_ones(value: Term<'_>) -> Term<'_> {
    let mut sums: Vec<_> = (0..value.width()).map(|index| value.extract(index, 1)).collect();
    for width in 2..=value.width().next_power_of_two().ilog2() + 1 {
        let add =
            |pair: &[_]| pair.iter().map(|&it| Term::zext(it, width)).reduce(|sum, it| sum + it);
        sums = sums.chunks(2).filter_map(add).collect();
    }
    sums[0].zext(value.width())
}

/// The number of clear bits above the highest set one, at the value's own width.
pub fn count_leading_zeros(value: Term<'_>) -> Term<'_> {
    let width = value.width();
    (0..width).fold(value.like(width.into()), |below, index| {
        value.bit(index).choose(value.like((width - 1 - index).into()), below)
    })
}
