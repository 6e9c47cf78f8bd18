//! What the language accepts, and how it refuses the rest.

use foldwright_ir::Opcode;
use foldwright_num::IntPredicate;

use crate::{Operand, Outline, RuleSet, list};

fn refusal(text: &str) -> String {
    let (_, error) = list(&[text]).expect_err("the text is refused");
    let (_, column) = error.line_and_column(text.as_bytes()).unwrap();
    format!("{column}: {}", error.cause)
}

#[test]
fn mistakes_get_located_errors() {
    for (text, expected) in [
        ("rule r add(x, 0) => y", "21: 'y' is not bound"),
        ("rule r frob(x) => x", "8: 'frob' is no operation"),
        ("rule r add(x) => x", "8: 'add' takes 2 arguments"),
        ("rule r and<nuw>(x, y) => x", "12: 'and' has no flag 'nuw'"),
        ("rule r add(x, 1.0) => x", "15: this cannot have the type"),
        ("rule r add(x, y) if x == 0 => y", "23: this is not known until run time"),
        ("rule r icmp(oeq, x, y) => true", "13: expected a predicate of 'icmp'"),
        ("rule r add(x, y) => zext(icmp(eq, trunc(x), 0))", "35: the type of this cannot be told"),
        ("rule r mul(x, 2) => add(x, x)", "21: a value that may be undef is used twice"),
        ("rule r freeze(x) if is_never_poison(x) => x", "43: a value that may be undef"),
        ("rule r load(x) => x", "8: 'load' cannot be used in a rule"),
        ("rule r x => x", "8: the left side must be an operation"),
        ("rule r add(x, 0) => x rule r sub(x, 0) => x", "28: there is already a rule named"),
        ("rule r for a, b in (add, 0, 1) a(x, b) => x", "20: expected 2 choices"),
        ("version 2 rule r add(x, 0) => x", "9: these rules are of version 2"),
        ("rule r f(x) => x define f(x) = add(x, 0)", "8: 'f' is no operation"),
        (
            "algebraic rule r fsub<reassoc>(fadd(x, y), y) => x",
            "18: an algebraic rule must require",
        ),
        ("rule r add(x, 0) => x $", "23: unexpected character"),
    ] {
        let found = refusal(text);
        assert!(found.starts_with(expected), "{text}: {found}");
    }
}

#[test]
fn undef_may_be_used_twice_once_frozen_or_ruled_out() {
    let text = "rule guarded mul(x, 2) if is_never_undef(x) => add(x, x)
        rule frozen mul(x, 2) let f = freeze(x) => add(f, f)";
    assert_eq!(list(&[text]).unwrap().len(), 2);
}

#[test]
fn huge_rules_are_refused() {
    let deep = format!("rule r add(x, {}0{}) => x", "(".repeat(100_000), ")".repeat(100_000));
    assert!(refusal(&deep).contains("levels of nesting"));
    let long = format!("rule r add(x, 0{}) => x", " + 0".repeat(100_000));
    assert!(refusal(&long).contains("levels of nesting"));
    let doubling: String = (0..40)
        .map(|level| format!("define d{}(x) = d{level}(x) + d{level}(x) ", level + 1))
        .collect();
    assert!(refusal(&format!("define d0(x) = x {doubling}")).contains("too large"));
}

#[test]
fn the_table_offers_only_rules_whose_operands_may_match() {
    let text = "rule zero for op in add, or op(x, 0) => x
        rule double add(x, x) => shl(x, 1)
        rule bits add(x as i1, y) => xor(x, y)
        rule cancel add(sub(x, y), y) => x";
    let set = RuleSet::unpack(crate::pack(&[("test.rules", text)]).leak());
    let table = set.table(|_| true);
    let names = |first, second| -> Vec<&str> {
        let operands = [first, second, Operand::Result(Opcode::Other)];
        let outline = Outline {
            opcode: Opcode::Add,
            predicate: None,
            operands,
            is_on_bits: false,
            repeats_operand: false,
            gives_bits: false,
            comparison: None,
        };
        table.candidates(&outline).iter().map(|rule| rule.name.as_str()).collect()
    };
    assert_eq!(names(Operand::Zero, Operand::Result(Opcode::Sub)), ["zero[add]", "cancel"]);
    assert_eq!(names(Operand::One, Operand::Result(Opcode::Sub)), ["cancel"]);
    assert!(names(Operand::Result(Opcode::Mul), Operand::OtherNumber).is_empty());
}

#[test]
fn the_table_looks_into_a_leading_comparison_in_both_orders() {
    let text = "rule equal select(icmp(eq, x, 0), x, y) => y
        rule below select(icmp(ult, x, signed_min), x, y) => y
        rule any select(c, x, y) => y";
    let set = RuleSet::unpack(crate::pack(&[("test.rules", text)]).leak());
    let (table, other) = (set.table(|_| true), Operand::Result(Opcode::Other));
    let names = |predicate, operands| -> Vec<&str> {
        let outline = Outline {
            opcode: Opcode::Select,
            predicate: None,
            operands: [Operand::Result(Opcode::ICmp), other, other],
            is_on_bits: false,
            repeats_operand: false,
            gives_bits: false,
            comparison: Some((predicate, operands)),
        };
        table.candidates(&outline).iter().map(|rule| rule.name.as_str()).collect()
    };
    assert_eq!(names(IntPredicate::Eq, [other, Operand::Zero]), ["equal", "any"]);
    assert_eq!(names(IntPredicate::Ugt, [Operand::SignBit, other]), ["below", "any"]);
    assert_eq!(names(IntPredicate::Ult, [other, Operand::OtherNumber]), ["any"]);
}

#[test]
fn damaged_files_never_panic() {
    let text = "define twice(C) = C + C
        rule r for op, flag in (add, nuw), (sub, nsw) m @ op<flag?a>(once zext(x as i1), C)
          let D = twice(C) if D <u width(m) || !a => select(x, op<flag?(a && true)>(D, 1), C)";
    assert!(list(&[text]).is_ok());
    let mut random = fastrand::Rng::with_seed(5);
    let refused = (0..3000).filter(|_| {
        let mut bytes = text.as_bytes().to_vec();
        let (start, length) = (random.usize(..bytes.len() - 6), random.usize(..6));
        let source = random.usize(..bytes.len() - 6);
        bytes.splice(start..start + length, text.bytes().skip(source).take(random.usize(..6)));
        list(&[std::str::from_utf8(&bytes).unwrap()]).is_err()
    });
    assert!(refused.count() > 2000);
}

#[test]
fn the_text_of_a_rule_follows_its_definitions_and_not_its_name_or_layout() {
    let text = |file: &str| list(&[file]).unwrap().remove(0).text;
    let plain = text("rule one add<nsw?a>(x, -1) => sub<nsw?a>(x, 1)");
    assert_eq!(plain, "add<nsw?a>(x, -1) => sub<nsw?a>(x, 1)");
    let saved = "\u{feff}version 1\r\ndefine step() = 1\r\nrule other # why\r\n add<nsw?a>(x,-1)=>sub<nsw?a>(x,step())";
    assert_eq!(text(saved), plain);
}
