//! Every transfer function against every operand that fits, at small widths.

use foldwright_num::{Int, IntPredicate, KnownBits};

use crate::{FLAG_PAIRS, all_ints, defined_sdiv, pairs, shift_amount, unanimous, unless_wrapping};

/// Every state without a conflict, with the values that fit it.
fn all_states(width: u32) -> Vec<(KnownBits, Vec<Int>)> {
    let masks: Vec<Int> = all_ints(width).collect();
    pairs(&masks, &masks)
        .map(|(zero, one)| KnownBits { zero: zero.clone(), one: one.clone() })
        .filter(|known| !known.has_conflict())
        .map(|known| {
            (known.clone(), all_ints(width).filter(|value| known.contains(value)).collect())
        })
        .collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Claim {
    /// Sound, and exact on constants.
    Sound,
    Optimal,
}
use Claim::{Optimal, Sound};

fn check(
    name: &str,
    claim: Claim,
    transfer: impl Fn(&KnownBits, &KnownBits) -> KnownBits,
    concrete: impl Fn(&Int, &Int) -> Option<Int>,
) {
    for states in (1..=4).map(all_states) {
        for ((left, lefts), (right, rights)) in pairs(&states, &states) {
            let answer = transfer(left, right);
            assert!(!answer.has_conflict(), "{name} of {left:?} and {right:?}");
            let results = pairs(lefts, rights).filter_map(|(left, right)| concrete(left, right));
            let best = results
                .map(|value| KnownBits::constant(&value))
                .reduce(|all, next| all.common(&next));
            let Some(best) = best else { continue };
            let exact = claim == Optimal || lefts.len() * rights.len() == 1;
            let expected = if exact { best } else { best.common(&answer) };
            assert_eq!(answer, expected, "{name} of {left:?} and {right:?}");
        }
    }
}

fn check_unary(
    name: &str,
    claim: Claim,
    transfer: fn(&KnownBits) -> KnownBits,
    concrete: fn(&Int) -> Int,
) {
    check(name, claim, |known, _| transfer(known), |value, _| Some(concrete(value)));
}

#[test]
fn bitwise_operations_and_casts() {
    check("and", Optimal, KnownBits::and, |left, right| Some(left & right));
    check("or", Optimal, KnownBits::or, |left, right| Some(left | right));
    check("xor", Optimal, KnownBits::xor, |left, right| Some(left ^ right));
    check_unary("not", Optimal, KnownBits::not, |value| !value);
    check_unary("reverse", Optimal, KnownBits::reverse_bits, Int::reverse_bits);
    check_unary("zext", Optimal, |known| known.zext(6), |value| value.zext(6));
    check_unary("sext", Optimal, |known| known.sext(6), |value| value.sext(6));
    check_unary("trunc", Optimal, |known| known.trunc(1), |value| value.trunc(1));
}

#[test]
fn sums_and_differences() {
    for (nsw, nuw) in FLAG_PAIRS {
        let claim = if nsw || nuw { Sound } else { Optimal };
        let add =
            |x: &Int, y: &Int| unless_wrapping(x.sadd_overflow(y), x.uadd_overflow(y), nsw, nuw);
        let sub =
            |x: &Int, y: &Int| unless_wrapping(x.ssub_overflow(y), x.usub_overflow(y), nsw, nuw);
        check("add", claim, |left, right| left.add(right, nsw, nuw), add);
        check("sub", claim, |left, right| left.sub(right, nsw, nuw), sub);
    }
}

#[test]
fn products_and_quotients() {
    check("mul", Sound, KnownBits::mul, |left, right| Some(left * right));
    check("udiv", Sound, KnownBits::udiv, Int::udiv);
    check("sdiv", Sound, KnownBits::sdiv, defined_sdiv);
    check("urem", Sound, KnownBits::urem, Int::urem);
    check("srem", Sound, KnownBits::srem, Int::srem);
}

#[test]
fn shifts() {
    for (nsw, nuw) in FLAG_PAIRS {
        check(
            "shl",
            Optimal,
            |value, amount| value.shl(amount, nsw, nuw),
            |value, amount| {
                let by = shift_amount(amount)?;
                unless_wrapping(value.sshl_overflow(by), value.ushl_overflow(by), nsw, nuw)
            },
        );
    }
    check("lshr", Optimal, KnownBits::lshr, |value, by| Some(value.lshr(shift_amount(by)?)));
    check("ashr", Optimal, KnownBits::ashr, |value, by| Some(value.ashr(shift_amount(by)?)));
}

#[test]
fn wide_shifts_by_unknown_amounts_keep_the_ends() {
    let value = KnownBits::constant(&Int::new(200, 0b1100));
    let odd = KnownBits { zero: Int::zero(200), one: Int::one(200) };
    let zeros = |zero| KnownBits { zero, one: Int::zero(200) };
    assert_eq!(value.shl(&odd, false, false), zeros(Int::low_bits(200, 3)));
    assert_eq!(value.lshr(&odd), zeros(Int::high_bits(200, 197)));
    assert_eq!(value.not().ashr(&odd), zeros(Int::high_bits(200, 197)).not());
}

#[test]
fn magnitudes_and_extremes() {
    check_unary("abs", Optimal, KnownBits::abs, Int::abs);
    let defined_abs = |value: &Int, _: &Int| (!value.is_signed_min()).then(|| value.abs());
    check("abs_no_wrap", Sound, |known, _| known.abs_no_wrap(), defined_abs);
    check("umin", Optimal, KnownBits::umin, |left, right| Some(left.umin(right)));
    check("umax", Optimal, KnownBits::umax, |left, right| Some(left.umax(right)));
    check("smin", Optimal, KnownBits::smin, |left, right| Some(left.smin(right)));
    check("smax", Optimal, KnownBits::smax, |left, right| Some(left.smax(right)));
}

#[test]
fn comparisons_are_decided_whenever_they_can_be() {
    let states = all_states(3);
    for ((left, lefts), (right, rights)) in pairs(&states, &states) {
        for predicate in IntPredicate::ALL {
            let expected = unanimous(pairs(lefts, rights).map(|(x, y)| predicate.holds(x, y)));
            assert_eq!(KnownBits::compare(predicate, left, right), expected, "{left:?} {right:?}");
        }
    }
}
