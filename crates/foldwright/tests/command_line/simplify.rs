//! `foldwright simplify`, and the flags that show what a run does.

use std::fs;
use std::path::Path;

use crate::sandbox::{Sandbox, printed, refusal};

const TWO: &str = "define i8 @f(i8 %x) {\n  %y = mul i8 %x, 8\n  ret i8 %y\n}\n\
                   define i8 @g(i8 %x) {\n  %y = udiv i8 %x, 8\n  ret i8 %y\n}\n";
const LOOP: &str = "func.func @f(%m: memref<4xf32>, %x: f32) {\n  affine.for %i = 0 to 4 {\n    \
                    affine.store %x, %m[%i] : memref<4xf32>\n  }\n  return\n}\n";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("two.ll", TWO);
    sandbox.write("loop.txt", LOOP);
    sandbox
}

/// The standard output and the messages of a run that succeeds.
#[track_caller]
fn run(sandbox: &Sandbox, words: &str) -> (String, String) {
    let output = sandbox.run_tool(words);
    let [text, messages] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(output.status.success(), "{messages}");
    (text, messages)
}

#[test]
fn writes_the_form_that_it_read_unless_the_name_says_otherwise() {
    let sandbox = sandbox();
    for (words, output, start) in [
        ("two.ll", "a", &b"; ModuleID"[..]),
        ("two.ll", "b.bc", b"BC\xC0\xDE"),
        ("b.bc", "c", b"BC\xC0\xDE"),
        ("c", "d.ll", b"; ModuleID"),
        ("loop.txt", "e", b"module {"),
        ("loop.txt --mtriple x86_64-linux", "f.ll", b"; ModuleID"),
        ("loop.txt", "g.bc", b"BC\xC0\xDE"),
    ] {
        printed(sandbox.run_tool(&format!("simplify {words} -o {output}")));
        assert!(fs::read(sandbox.path(output)).unwrap().starts_with(start), "{words}");
    }
    assert!(sandbox.read("d.ll").contains("%y = lshr i8 %x, 3"));
    assert!(
        sandbox.read("f.ll").contains("store float") && sandbox.read("f.ll").contains("i128:128")
    );
    assert!(sandbox.run("two.ll").stdout.starts_with(b"BC\xC0\xDE"));
    assert!(
        refusal(sandbox.run_tool("simplify two.ll -o x.mlir"))
            .contains("cannot be written as MLIR")
    );
}

#[test]
fn says_when_every_function_is_optnone() {
    let sandbox = sandbox();
    sandbox.write("o0.ll", &TWO.replace(") {", ") noinline optnone {"));
    let (text, note) = run(&sandbox, "simplify o0.ll");
    assert!(text.contains("mul") && note.contains("--ignore-optnone"));
    assert!(printed(sandbox.run_tool("simplify o0.ll --ignore-optnone")).contains("shl"));
}

#[test]
fn explains_all_or_a_part() {
    let explained = |flags| run(&sandbox(), &format!("simplify two.ll {flags}")).1;
    let (all, first) = (explained("--explain"), explained("--explain-function f"));
    assert!(first.starts_with("@f: instcombine: mul_by_power_of_two (crates/llvm/rules/"));
    assert!(first.ends_with(")\n  - %y = mul i8 %x, 8\n  + %y = shl i8 %x, 3\n"), "{first}");
    assert_eq!(all, first + &explained("--explain-rule udiv_by_power_of_two"));
}

#[test]
fn fuel_and_disabled_rules_hold_rewrites_back() {
    let left = |flags| {
        ["mul", "udiv"].map(|it| {
            run(&sandbox(), &format!("opt -S -p instcombine two.ll {flags}")).0.contains(it)
        })
    };
    assert_eq!(
        ["--fuel 0", "--fuel 1", "--fuel 2"].map(left),
        [[true, true], [false, true], [false, false]]
    );
    assert_eq!(left("--disable-rule mul_by_power_of_two"), [true, false]);
}

#[test]
fn takes_the_debugging_flags_of_llvm() {
    let sandbox = sandbox();
    sandbox.write("flags", "-passes='dce,instcombine' -verify-dom-info\n-disable-output two.ll");
    for (words, wanted, count) in [
        ("opt @flags -print-after-all", "*** IR Dump After", 4),
        ("opt @flags -print-changed", "*** IR Dump After instcombine", 2),
        ("opt @flags -stats", "1 instcombine - ", 2),
        ("opt @flags -time-passes", " ms  ", 2),
        ("mlir-opt loop.txt --cse --mlir-print-ir-after-all", "IR Dump After cse", 1),
        ("mlir-opt loop.txt --cse --mlir-timing", " ms  cse", 1),
    ] {
        let (_, messages) = run(&sandbox, words);
        assert_eq!(messages.matches(wanted).count(), count, "{words}\n{messages}");
    }
}

#[test]
fn a_mistake_gets_the_way_out() {
    for (words, wanted) in [
        ("opt -S -O1 two.ll", "foldwright simplify"),
        ("opt -S -passes=default<O2> two.ll", "foldwright simplify"),
        ("opt -S -passes=instcombin two.ll", "did you mean 'instcombine'"),
        ("mlir-opt --canonicalise loop.txt", "canonicalize'"),
        ("simplify --explian two.ll", "explain'"),
        ("simplify --disable-rule mul_by_power_of_to two.ll", "did you mean 'mul_by_power_of_two'"),
        ("simplfy", "did you mean 'simplify'"),
    ] {
        let message = refusal(sandbox().run_tool(words));
        assert!(message.contains(wanted), "{words}\n{message}");
    }
}

#[test]
fn operations_that_are_declared_pure_are_merged_and_removed() {
    let sandbox = sandbox();
    sandbox.write("pure.txt", "\u{feff}# Ours.\r\nmy.*\r\n");
    sandbox.write("my.mlir", "func.func @f() -> (i8, i8) {\n%a = \"my.get\"() : () -> i8\n%b = \"my.get\"() : () -> i8\n\"my.idle\"() : () -> ()\nreturn %a, %b : i8, i8\n}");
    let count = |flags| {
        printed(sandbox.run_tool(&format!("simplify my.mlir {flags}"))).matches("\"my.").count()
    };
    assert_eq!((count(""), count("--pure-ops pure.txt")), (3, 1));
}

#[test]
fn lists_rules_and_completes_words() {
    let sandbox = sandbox();
    let listed = printed(sandbox.run_tool("rules ^mul_by_power_of_two$"));
    assert!(listed.lines().all(|it| it.contains("proved:")) && listed.contains("llvm"), "{listed}");
    for shell in ["bash", "zsh", "fish"] {
        assert!(
            printed(sandbox.run_tool(&format!("completions {shell}"))).contains("ignore-optnone")
        );
    }
}

/// Each `console` block is a command and a part of what it prints.
#[test]
fn the_examples_of_the_readme_hold() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let readme = fs::read_to_string(root.join("README.md")).unwrap().replace('\r', "");
    let blocks: Vec<&str> =
        readme.split("```console\n$ ").skip(1).filter_map(|it| it.split("```").next()).collect();
    assert!(blocks.len() >= 3);
    for (command, expected) in blocks.iter().filter_map(|it| it.split_once('\n')) {
        let found = match command.split_once(' ').unwrap() {
            ("cat", path) => fs::read_to_string(root.join(path)).unwrap(),
            ("foldwright" | "scripts/foldwright", words) => {
                let output = Sandbox::new().tool(words).current_dir(&root).output().unwrap();
                String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
            }
            _ => panic!("cannot run `{command}`"),
        };
        assert!(found.contains(expected), "{command}\n{found}");
    }
}
