//! `foldwright prove`.

use foldwright_llvm::rules::FILES;

use crate::sandbox::{Sandbox, printed};

const RIGHT: &str = "rule twice  add(x, x) => mul(x, 2)\n";

/// The status, the standard output and the messages.
fn prove(sandbox: &Sandbox, rules: &str, flags: &str) -> (i32, String, String) {
    sandbox.write("my.rules", &format!("version 1\n{rules}"));
    let output = sandbox.run_tool(&format!("prove my.rules {flags}"));
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[track_caller]
fn complaint(rules: &str) -> String {
    let (status, _, messages) = prove(&Sandbox::new(), rules, "");
    assert_eq!(status, 1, "{rules}");
    messages
}

fn built_in_rule(name: &str) -> String {
    let lines = || FILES.iter().flat_map(|(_, text)| text.lines());
    let is_head = |line: &str| line.split_whitespace().take(2).eq(["rule", name]);
    let head = lines().find(|it| is_head(it)).unwrap_or_else(|| panic!("no rule is named {name}"));
    let rest = lines().skip_while(|it| !is_head(it)).skip(1).take_while(|it| it.starts_with(' '));
    [head].into_iter().chain(rest).collect::<Vec<_>>().join("\n")
}

/// A rule that is not on record is proved now.
#[test]
fn every_built_in_rule_is_proved_or_algebraic() {
    let summary = printed(Sandbox::new().run_tool("prove"));
    assert!(summary.contains(", 0 failed\n"), "{summary}");
}

#[test]
fn refutes_broken_copies_of_real_rules() {
    for (name, right, wrong) in [
        // A flag is kept.
        ("mul_by_power_of_two", "nsw?(b && !is_signed_min(C))", "nsw?b"),
        ("sub_constant", "nsw?(a && !is_signed_min(C))", "nsw?a"),
        ("add_constants", "nuw?(a && c)", "nuw?a"),
        ("mul_constants", " && is_defined(mul<nsw>(A, B))", ""),
        // A condition is dropped.
        ("udiv_by_power_of_two", " if is_power_of_two(C)", ""),
        ("add_without_common_bits", " if no_common_bits(x, y)", ""),
        ("ashr_of_non_negative", " if is_non_negative(x)", ""),
        ("sub_zero_from_no_negative_zero", " if is_never_negative_zero(x)", ""),
        // A required flag is dropped.
        ("divide_product", "mul<flag>", "mul"),
        ("sub_any_zero", "<nsz>", ""),
    ] {
        let rule = built_in_rule(name);
        assert!(rule.contains(right), "{rule}");
        let messages = complaint(&rule.replace(right, wrong));
        assert!(messages.contains("is wrong"), "{name}: {messages}");
    }
}

#[test]
fn covers_what_the_matcher_accepts() {
    for rule in [
        // The operand may be poison.
        "select(c, x, false) => and(c, x)",
        // The reused operation may have flags that the rule does not mention.
        "and(m @ add(x, y), 0) => and(m, 0) | 1",
        "fabs(m @ fabs(x)) => m",
        // An analysis may know less than is true.
        "and(x, C) if known_one(x) & C == 0 => 0",
        // Division by zero is worse than poison.
        "select(icmp(eq, y, 0), 0, and(x, 0)) => udiv(0, y)",
        // Only one width shows it.
        "lshr(x, C) if C == 40 => 0",
    ] {
        let messages = complaint(&format!("rule broken  {rule}"));
        assert!(messages.starts_with("my.rules:2:6: error: rule 'broken' is wrong"), "{messages}");
    }
}

#[test]
fn shows_the_inputs_and_both_results() {
    let messages = complaint("rule off_by_one  icmp(sgt, add(x as i8, 1), x) => true");
    assert!(messages.contains("\n  x = i8 127"), "{messages}");
    assert!(messages.contains("gives i1 false\n  the right side gives i1 true\n"), "{messages}");
}

#[test]
fn refuses_a_rule_that_never_applies() {
    let messages = complaint("rule never  add(x, C) if C <u 1 && C != 0 => x");
    assert!(messages.contains("rule 'never' never applies"), "{messages}");
}

#[test]
fn proves_arithmetic_at_64_bits() {
    let rules = "rule spread  mul(x, add(y, C)) if is_never_undef(x) => add(mul(x, y), mul(x, C))
                 rule bound  icmp(ugt, udiv(x, A), B) => icmp(uge, x, mul<nuw>(A, add<nuw>(B, 1)))";
    let (status, listed, messages) = prove(&Sandbox::new(), rules, "--list");
    assert_eq!((status, &*messages), (0, ""));
    assert!(listed.starts_with("spread proved:64\nbound proved:64\n"), "{listed}");
}

#[test]
fn never_counts_an_algebraic_rule_as_proved() {
    let rule = "rule cancel  fsub<reassoc>(fadd<reassoc>(x, y), y) => x";
    assert!(complaint(rule).contains("is wrong"));
    let (status, listed, _) = prove(&Sandbox::new(), &format!("algebraic {rule}"), "--list");
    assert_eq!(status, 0);
    assert!(listed.starts_with("cancel algebraic:reals\n1 rules: 0 proved"), "{listed}");
    assert!(complaint(&format!("algebraic {}", rule.replace("=> x", "=> y"))).contains("is wrong"));
}

#[test]
fn proves_only_what_changed() {
    let sandbox = Sandbox::new();
    let tried = |rules: &str, flags: &str| {
        let (status, summary, _) = prove(&sandbox, rules, &format!("--record my.proofs {flags}"));
        assert_eq!(status, 0);
        summary.lines().last().unwrap().to_owned()
    };
    assert_eq!(tried(RIGHT, ""), "1 were tried now, and 0 were on record");
    let respaced = format!("# A note.\n{}", RIGHT.replace(" =>", "\n  =>"));
    assert_eq!(tried(&respaced, ""), "0 were tried now, and 1 were on record");
    assert_eq!(tried(RIGHT, "--all"), "1 were tried now, and 0 were on record");

    // The record of one text does not vouch for another, even where only a definition differs.
    let with_factor = |it| format!("define factor() = {it}\n{}", RIGHT.replace('2', "factor()"));
    tried(&with_factor(2), "");
    assert_eq!(prove(&sandbox, &with_factor(3), "--record my.proofs").0, 1);
    assert!(!sandbox.read("my.proofs").contains("twice"));
}

#[test]
fn leaves_a_file_that_is_no_record_of_ours() {
    let sandbox = Sandbox::new();
    for (text, cause) in [
        ("my notes\n", "1:1: error: expected 'version'"),
        ("version 99\n", "1:1: error: this record is of version 99"),
        ("version 1\n00ff proved:7 x\n", "2:1: error: expected a key"),
    ] {
        sandbox.write("my.proofs", text);
        let (status, _, messages) = prove(&sandbox, RIGHT, "--all --record my.proofs");
        assert!(status == 1 && messages.starts_with(&format!("my.proofs:{cause}")), "{messages}");
        assert_eq!(sandbox.read("my.proofs"), text);
    }
}

#[test]
fn says_how_to_install_a_solver() {
    let sandbox = Sandbox::new();
    let output = sandbox.tool("prove").env("PATH", sandbox.path("")).output().unwrap();
    assert!(crate::sandbox::refusal(output).contains("pip install z3-solver"));
}
