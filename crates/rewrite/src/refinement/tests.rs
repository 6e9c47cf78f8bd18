//! The test of rules must itself catch each kind of wrong rule.

use foldwright_rules::list;

use super::test_rule;

fn cases(rule: &str) -> Result<u64, String> {
    let listed = list(&[&format!("rule tested {rule}")]).unwrap();
    test_rule(&listed[0].rule)
}

#[test]
fn right_rules_pass() {
    for rule in [
        "mul<nuw?a, nsw?b>(x, C) if is_power_of_two(C) => shl<nuw?a, nsw?(b && !is_signed_min(C))>(x, log2(C))",
        "add(x, y) if no_common_bits(x, y) => or<disjoint>(x, y)",
        "logical_and(a, b) => and(a, freeze(b))",
        "fadd<nsz>(x, 0.0) => x",
        "bswap(bswap(x)) => x",
    ] {
        assert!(cases(rule).unwrap() > 0, "{rule}");
    }
}

#[test]
fn wrong_rules_get_a_counterexample() {
    for rule in [
        // A flag that does not survive.
        "mul<nsw?b>(x, C) if is_power_of_two(C) => shl<nsw?b>(x, log2(C))",
        // Poison that the left side hides.
        "logical_and(a, b) => and(a, b)",
        // Undefined behaviour from poison.
        "select(c, 1, 1) => udiv(1, select(c, 1, 1))",
        // A reused operation may be poison by a flag that the rule does not mention.
        "select(icmp(eq, x, 0), 1, m @ add(x, 1)) => m",
        // An analysis need not give its best answer.
        "and(x, 1) if known_one(x) & 1 == 0 => 0",
        // A freeze may choose any value.
        "select(c, C, C) => select(freeze(c), C, 0)",
        // The sign of a zero, and the bits of a NaN.
        "fadd(x, 0.0) => x",
        "fneg(x) => fsub(-0.0, x)",
        // Wrong only at a wide type.
        "and(x, 255) => x",
    ] {
        assert!(cases(rule).is_err_and(|text| text.contains("is wrong")), "{rule}");
    }
}

#[test]
fn a_rule_that_never_applies_has_no_cases() {
    assert_eq!(cases("add(x, C) if C != C => x"), Ok(0));
}
