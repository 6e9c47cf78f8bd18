//! `--rules`, on `opt` and `mlir-opt`.

use crate::sandbox::{Sandbox, printed, refusal};

const LL: &str = "define i8 @f(i8 noundef %x) {\n  %y = mul i8 %x, 3\n  ret i8 %y\n}\n";
const MLIR: &str = "func.func @f(%x: i8) -> i8 {
  %c = arith.constant 8 : i8
  %y = arith.muli %x, %c : i8
  return %y : i8
}";

fn sandbox_with(rules: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("my.rules", &format!("version 1\n{rules}\n"));
    sandbox.write("in.ll", LL);
    sandbox.write("in.mlir", MLIR);
    sandbox
}

#[test]
fn rewrites_llvm_ir() {
    let sandbox = sandbox_with("rule by_hand  urem(x, 3) if is_non_negative(x) => 2");
    sandbox.write("in.ll", &LL.replace("%y = mul i8 %x", "%h = lshr i8 %x, 1\n  %y = urem i8 %h"));
    // Rules are taken on trust; `prove` is what checks them.
    for pass in ["instsimplify", "instcombine"] {
        assert!(!printed(sandbox.run(&format!("-S -p {pass} in.ll"))).contains("ret i8 2"));
        let text = printed(sandbox.run(&format!("-S -p {pass} --rules my.rules in.ll")));
        assert!(text.contains("{\n  ret i8 2\n}"), "{text}");
    }
}

#[test]
fn rewrites_mlir() {
    let sandbox = sandbox_with("rule shift  mul(x, C) if is_power_of_two(C) => shl(x, log2(C))");
    assert!(printed(sandbox.run_tool("mlir-opt --canonicalize in.mlir")).contains("arith.muli"));
    let text = printed(sandbox.run_tool("mlir-opt --canonicalize --rules my.rules in.mlir"));
    assert!(text.contains("arith.shli %arg0, %c3_i8"), "{text}");
}

#[test]
fn applies_to_constants_that_differ_by_lane() {
    let sandbox = sandbox_with("rule flip  xor(x, C) if C <u 4 => uadd_sat(x, C + 1)");
    let run = |constant: &str| {
        let body = format!("%y = xor <2 x i8> %x, {constant}\n ret <2 x i8> %y");
        sandbox.write("in.ll", &format!("define <2 x i8> @f(<2 x i8> %x) {{\n{body}\n}}"));
        printed(sandbox.run("-S -p instcombine --rules my.rules in.ll"))
    };
    assert!(run("<i8 1, i8 2>").contains("(<2 x i8> %x, <2 x i8> <i8 2, i8 3>)"));
    assert!(run("<i8 1, i8 4>").contains("xor"));
}

#[test]
fn places_a_mistake() {
    for (rules, expected) in [
        ("rule a  plus(x, 0) => x", "my.rules:2:9: error: "),
        ("rule a  add(x, 0) => y", "my.rules:2:22: error: "),
        ("rule a  add(x, 0) =>", "my.rules:"),
        ("rule a  mul(x, 2) => add(x, x)", "my.rules:2:"),
        ("rule a  add(x, 0) => x\nrule a  sub(x, 0) => x", "my.rules:3:6: error: "),
    ] {
        let sandbox = sandbox_with(rules);
        for command in ["opt -S in.ll", "mlir-opt in.mlir"] {
            let message =
                refusal(sandbox.run_tool(&format!("{command} --rules my.rules -o old.ll")));
            assert!(message.starts_with(expected) && message.contains(" error: "), "{message}");
            assert_eq!(sandbox.read("old.ll"), "old");
        }
    }
}

#[test]
fn refuses_a_later_format() {
    let sandbox = sandbox_with("");
    sandbox.write("my.rules", "version 2\nrule a  add(x, 0) => x");
    let message = refusal(sandbox.run("-S --rules my.rules in.ll"));
    assert!(message.starts_with("my.rules:1:") && message.contains("version"), "{message}");
}

#[test]
fn names_rules_that_undo_each_other() {
    let sandbox = sandbox_with(
        "rule there  mul(x, C) if C >s 2 => neg(mul(x, -C))
         rule back  neg(mul(x, C)) => mul(x, -C)",
    );
    for command in ["opt -S -p instcombine in.ll", "mlir-opt --canonicalize in.mlir"] {
        let output = sandbox.run_tool(&format!("{command} --rules my.rules"));
        let warning = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success() && !output.stdout.is_empty(), "{warning}");
        assert!(
            ["work budget", "there", "back"].iter().all(|it| warning.contains(it)),
            "{warning}"
        );
    }
}
