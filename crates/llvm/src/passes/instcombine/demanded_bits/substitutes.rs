//! What may take the place of an operation, or of its constant, where only some bits matter.

use foldwright_ir::{Flags, Op, Opcode, Value};
use foldwright_num::Int;
use foldwright_rewrite::Facts;

use super::demands::{constant_amount, with_lower};

/// A value to be built. Its constants and operations all have the type of the value it replaces.
pub(super) enum Term {
    Value(Value),
    Int(Int),
    Operation(Opcode, Flags, Vec<Term>),
}

impl Term {
    fn binary(opcode: Opcode, left: Term, right: Term) -> Self {
        Self::Operation(opcode, Flags::empty(), vec![left, right])
    }
}

/// A value that exists and has the same demanded bits as the result of `op`.
pub(super) fn bypass(facts: &Facts<'_>, op: Op, demanded: &Int) -> Option<Value> {
    let (opcode, width) = (facts.body.opcode(op), demanded.width());
    let &[left, right] = facts.body.inputs(op) else { return None };
    let passes = |kept: Value, other: Value| {
        let (kept, other) = (|| facts.known_bits(kept), || facts.known_bits(other));
        match opcode {
            Opcode::And => demanded.is_subset_of(&(other().one | kept().zero)),
            Opcode::Or => demanded.is_subset_of(&(other().zero | kept().one)),
            Opcode::Xor => demanded.is_subset_of(&other().zero),
            _ => with_lower(demanded).is_subset_of(&other().zero),
        }
    };
    let unused_low = demanded.trailing_zeros();
    let are_sign_copies =
        |spent: u32| unused_low > spent && facts.sign_bits(left) + unused_low >= width + spent;
    let is_passed = match opcode {
        Opcode::And | Opcode::Or | Opcode::Xor | Opcode::Add | Opcode::Sub => {
            let commutes = opcode != Opcode::Sub || demanded.is_one();
            if passes(left, right) {
                return Some(left);
            }
            return (commutes && !right.is_constant() && passes(right, left)).then_some(right);
        }
        Opcode::AShr => {
            // `ashr (shl x, C), C` changes only the high bits of `x`.
            if let Some([source, amount]) = facts.operands_of(left, Opcode::Shl)
                && amount == right
                && constant_amount(facts, op).is_some_and(|it| it <= demanded.leading_zeros())
            {
                return Some(source);
            }
            are_sign_copies(0)
        }
        Opcode::LShr => {
            constant_amount(facts, op)? <= demanded.leading_zeros() && are_sign_copies(0)
        }
        Opcode::Shl => are_sign_copies(constant_amount(facts, op)?),
        Opcode::SRem => {
            facts.int(right).is_some_and(|it| it.is_power_of_two() && demanded.ult(&it))
        }
        Opcode::UMax => facts.int(right)?.active_bits() <= unused_low,
        Opcode::UMin => (!facts.int(right)?).active_bits() <= unused_low,
        Opcode::Abs => demanded.is_one(),
        _ => false,
    };
    is_passed.then_some(left)
}

/// A cheaper or more canonical operation with the same demanded bits as `op`.
pub(super) fn cheaper_form(facts: &Facts<'_>, op: Op, demanded: &Int) -> Option<Term> {
    use Opcode::*;
    let (body, width) = (facts.body, demanded.width());
    let (unused_high, unused_low) = (demanded.leading_zeros(), demanded.trailing_zeros());
    let operand = |index| Term::Value(body.operand(op, index));
    let count = |count: u32| Term::Int(Int::new(width, count.into()));
    let recoded = |opcode| {
        Term::Operation(
            opcode,
            body.flags(op),
            body.operands(op).iter().map(|&it| Term::Value(it)).collect(),
        )
    };
    let number = || facts.int(body.operand(op, 1));
    match body.opcode(op) {
        SExt => (width - facts.width(body.operand(op, 0))? <= unused_high).then(|| recoded(ZExt)),
        AShr => {
            (demanded.is_one() || constant_amount(facts, op)? <= unused_high).then(|| recoded(LShr))
        }
        Xor => {
            let [left, right] = body.leading_operands(op).map(|it| facts.known_bits(it));
            if demanded.is_subset_of(&(&left.zero | &right.zero)) {
                return Some(recoded(Or));
            }
            let flipped = number().filter(|it| it.is_subset_of(&left.one))?;
            Some(Term::binary(And, operand(0), Term::Int(!flipped & demanded)))
        }
        Add => {
            let top =
                number().filter(|it| it.is_power_of_two() && it.leading_zeros() == unused_high)?;
            Some(Term::binary(Xor, operand(0), Term::Int(top)))
        }
        Mul => (demanded.is_power_of_two() && number()?.trailing_zeros() == unused_low)
            .then(|| Term::binary(Shl, operand(0), count(unused_low))),
        Trunc => {
            let shift = body
                .defined_by(body.operand(op, 0), LShr)
                .filter(|&it| body.has_one_use(body.result(it)))?;
            let amount =
                constant_amount(facts, shift).filter(|&it| it <= unused_high && it < width)?;
            let narrow =
                Term::Operation(Trunc, Flags::empty(), vec![Term::Value(body.operand(shift, 0))]);
            Some(Term::binary(LShr, narrow, count(amount)))
        }
        Shl | LShr => merged_shifts(facts, op, demanded),
        Fshl => {
            let amount = constant_amount(facts, op).filter(|&it| it > 0)?;
            match (unused_low >= amount, unused_high >= width - amount) {
                (true, _) => Some(Term::binary(Shl, operand(0), count(amount))),
                (_, true) => Some(Term::binary(LShr, operand(1), count(width - amount))),
                _ => None,
            }
        }
        Bswap => match [unused_high, unused_low].map(|bits| bits / 8 * 8) {
            [high, low] if high + low + 8 != width => None,
            [high, low] if high > low => Some(Term::binary(LShr, operand(0), count(high - low))),
            [high, low] => Some(Term::binary(Shl, operand(0), count(low - high))),
        },
        _ => None,
    }
}

/// One shift for a shift by a constant of a shift the other way, where the bits that they clear
/// between them do not matter.
fn merged_shifts(facts: &Facts<'_>, outer: Op, demanded: &Int) -> Option<Term> {
    use Opcode::{AShr, LShr, Shl};
    let (body, width) = (facts.body, demanded.width());
    let (amount, inner) =
        (constant_amount(facts, outer)?, facts.definition(body.operand(outer, 0))?);
    let &[source, first] = body.operands(inner) else { return None };
    let count = |count: u32| Term::Int(Int::new(width, count.into()));
    match (body.opcode(outer), body.opcode(inner), facts.int(source)) {
        (Shl, LShr, Some(number)) => (amount
            <= demanded.trailing_zeros().min(number.leading_zeros()))
        .then(|| Term::binary(LShr, Term::Int(number.shl(amount)), Term::Value(first))),
        (LShr, Shl, Some(number)) => (amount
            <= demanded.leading_zeros().min(number.trailing_zeros()))
        .then(|| Term::binary(Shl, Term::Int(number.lshr(amount)), Term::Value(first))),
        (Shl, LShr | AShr, None) => {
            let back = constant_amount(facts, inner).filter(|&it| it > 0)?;
            let cleared =
                Int::low_bits(width, amount) ^ Int::low_bits(width, amount.saturating_sub(back));
            let (shift, distance) =
                if amount > back { (outer, amount - back) } else { (inner, back - amount) };
            let operands = vec![Term::Value(source), count(distance)];
            (!demanded.intersects(&cleared)
                && (distance == 0 || body.has_one_use(body.result(inner))))
            .then(|| Term::Operation(body.opcode(shift), body.flags(shift), operands))
        }
        _ => None,
    }
}

/// A constant operand of `op` that has bits which do not matter: its place, and a simpler one.
pub(super) fn simpler_constant(facts: &Facts<'_>, op: Op, demanded: &Int) -> Option<(usize, Int)> {
    let (body, opcode) = (facts.body, facts.body.opcode(op));
    let places: &[usize] = match opcode {
        Opcode::And => &[1],
        _ if demanded.is_all_ones() => &[],
        Opcode::Or | Opcode::Xor | Opcode::Add | Opcode::Mul => &[1],
        Opcode::Sub => &[0],
        Opcode::Select => &[1, 2],
        _ => &[],
    };
    places.iter().find_map(|&index| {
        let number = facts.int(body.operand(op, index))?;
        let simpler = match opcode {
            Opcode::And => &number & demanded & !facts.known_bits(body.operand(op, 0)).zero,
            // A complement is the simplest `xor`.
            Opcode::Xor if demanded.is_subset_of(&number) => Int::all_ones(number.width()),
            Opcode::Or | Opcode::Xor => &number & demanded,
            // The condition's own constant keeps a minimum or a maximum in sight.
            Opcode::Select => (facts.comparison(body.operand(op, 0)))
                .and_then(|test| facts.int(test.right))
                .filter(|it| it.width() == number.width() && !(it ^ &number).intersects(demanded))
                .unwrap_or_else(|| &number & demanded),
            _ => &number & with_lower(demanded),
        };
        (simpler != number).then_some((index, simpler))
    })
}
