//! Every operation on ranges against every member, at small widths.

use foldwright_num::{Int, IntPredicate, Overflow, Preference, Range};

use crate::{FLAG_PAIRS, all_ints, defined_sdiv, pairs, shift_amount, unanimous, unless_wrapping};

fn members(range: &Range) -> Vec<Int> {
    all_ints(range.width()).filter(|value| range.contains(value)).collect()
}

/// Every range, with its members.
fn all_ranges(width: u32) -> Vec<(Range, Vec<Int>)> {
    let values: Vec<Int> = all_ints(width).collect();
    pairs(&values, &values)
        .filter(|(lower, upper)| lower != upper)
        .map(|(lower, upper)| Range::new(lower.clone(), upper.clone()))
        .chain([Range::empty(width), Range::full(width)])
        .map(|range| (range.clone(), members(&range)))
        .collect()
}

/// Requires soundness, and the exact answer for single values.
fn check(
    name: &str,
    on_ranges: impl Fn(&Range, &Range) -> Range,
    concrete: impl Fn(&Int, &Int) -> Option<Int>,
) {
    for ranges in (1..=3).map(all_ranges) {
        for ((left, lefts), (right, rights)) in pairs(&ranges, &ranges) {
            let answer = on_ranges(left, right);
            for result in pairs(lefts, rights).filter_map(|(left, right)| concrete(left, right)) {
                assert!(
                    answer.contains(&result),
                    "{name} of {left} and {right} is {answer}: {result:?}"
                );
                if lefts.len() * rights.len() == 1 {
                    assert_eq!(answer, Range::single(&result), "{name} of {left} and {right}");
                }
            }
        }
    }
}

fn check_total(
    name: &str,
    on_ranges: fn(&Range, &Range) -> Range,
    concrete: fn(&Int, &Int) -> Int,
) {
    check(name, on_ranges, |left, right| Some(concrete(left, right)));
}

#[test]
fn arithmetic() {
    check_total("mul", Range::mul, |left, right| left * right);
    check_total("uadd_sat", Range::uadd_sat, Int::uadd_sat);
    check_total("sadd_sat", Range::sadd_sat, Int::sadd_sat);
    check_total("usub_sat", Range::usub_sat, Int::usub_sat);
    check_total("ssub_sat", Range::ssub_sat, Int::ssub_sat);
    check_total("abs", |range, _| range.abs(), |value, _| value.abs());
    check("udiv", Range::udiv, Int::udiv);
    check("sdiv", Range::sdiv, defined_sdiv);
    check("urem", Range::urem, Int::urem);
    check("srem", Range::srem, Int::srem);
    for (nsw, nuw) in FLAG_PAIRS {
        let add =
            |x: &Int, y: &Int| unless_wrapping(x.sadd_overflow(y), x.uadd_overflow(y), nsw, nuw);
        let sub =
            |x: &Int, y: &Int| unless_wrapping(x.ssub_overflow(y), x.usub_overflow(y), nsw, nuw);
        check("add", |left, right| left.add_no_wrap(right, nsw, nuw, Preference::Signed), add);
        check("sub", |left, right| left.sub_no_wrap(right, nsw, nuw, Preference::Unsigned), sub);
    }
    check_total("sub", Range::sub, |left, right| left - right);
}

#[test]
fn bits_extremes_and_casts() {
    check("shl", Range::shl, |value, by| Some(value.shl(shift_amount(by)?)));
    check("lshr", Range::lshr, |value, by| Some(value.lshr(shift_amount(by)?)));
    check("ashr", Range::ashr, |value, by| Some(value.ashr(shift_amount(by)?)));
    check_total("and", Range::and, |left, right| left & right);
    check_total("or", Range::or, |left, right| left | right);
    check_total("xor", Range::xor, |left, right| left ^ right);
    check_total("umin", Range::umin, Int::umin);
    check_total("umax", Range::umax, Int::umax);
    check_total("smin", Range::smin, Int::smin);
    check_total("smax", Range::smax, Int::smax);
    check_total("zext", |range, _| range.zext(5), |value, _| value.zext(5));
    check_total("sext", |range, _| range.sext(5), |value, _| value.sext(5));
    check_total("trunc", |range, _| range.zext(3).trunc(2), |value, _| value.zext(3).trunc(2));
}

#[test]
fn intersections_and_unions_are_the_smallest_covers() {
    let ranges = all_ranges(3);
    let check_cover = |set: Vec<Int>, cover: Range, exact: Option<Range>| {
        let covers =
            ranges.iter().filter(|(range, _)| set.iter().all(|value| range.contains(value)));
        let least = covers.map(|(_, members)| members.len()).min();
        assert!(set.iter().all(|value| cover.contains(value)));
        assert_eq!(Some(members(&cover).len()), least);
        assert_eq!(exact, (least == Some(set.len())).then_some(cover));
    };
    for ((left, lefts), (right, _)) in pairs(&ranges, &ranges) {
        let both: Vec<Int> = lefts.iter().filter(|value| right.contains(value)).cloned().collect();
        assert_eq!(right.contains_range(left), both == *lefts);
        check_cover(both, left.intersect(right), left.exact_intersect(right));
        let either = all_ints(3).filter(|value| left.contains(value) || right.contains(value));
        check_cover(either.collect(), left.union(right), left.exact_union(right));
    }
}

#[test]
fn comparisons_are_exact() {
    let ranges = all_ranges(3);
    for ((left, lefts), (right, rights)) in pairs(&ranges, &ranges) {
        for predicate in IntPredicate::ALL {
            let allowed = all_ints(3).filter(|x| rights.iter().any(|y| predicate.holds(x, y)));
            assert_eq!(members(&Range::allowed_region(predicate, right)), Vec::from_iter(allowed));
            if !left.is_empty() && !right.is_empty() {
                let expected = unanimous(pairs(lefts, rights).map(|(x, y)| predicate.holds(x, y)));
                assert_eq!(left.compare(predicate, right), expected);
            }
        }
    }
}

#[test]
fn a_range_is_one_comparison_and_fits_its_known_bits() {
    for (range, values) in (1..=4).flat_map(all_ranges) {
        let (predicate, bound, offset) = range.as_comparison();
        assert_eq!(Range::exact_region(predicate, &bound).offset(&-offset), range);
        assert!(values.iter().all(|value| range.to_known_bits().contains(value)));
    }
}

#[test]
fn overflow_answers_hold_for_every_pair() {
    type Question = (fn(&Range, &Range) -> Overflow, fn(&Int, &Int) -> (Int, bool));
    let questions: [Question; 6] = [
        (Range::uadd_overflow, Int::uadd_overflow),
        (Range::usub_overflow, Int::usub_overflow),
        (Range::umul_overflow, Int::umul_overflow),
        (Range::sadd_overflow, Int::sadd_overflow),
        (Range::ssub_overflow, Int::ssub_overflow),
        (Range::smul_overflow, Int::smul_overflow),
    ];
    let mut ranges = all_ranges(3);
    ranges.retain(|(range, _)| !range.is_empty());
    for ((left, lefts), (right, rights)) in pairs(&ranges, &ranges) {
        for (ask, compute) in questions {
            let truth = unanimous(pairs(lefts, rights).map(|(left, right)| compute(left, right).1));
            let answer = ask(left, right);
            assert_eq!(answer == Overflow::Never, truth == Some(false), "{left} {right}");
            assert!(!answer.is_always() || truth == Some(true), "{left} {right}");
        }
    }
}
