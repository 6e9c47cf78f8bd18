//! `foldwright check`.

use crate::sandbox::Sandbox;

/// The status and the verdicts for `@src` and `@tgt`, which have one header and these bodies.
fn check(header: &str, source: &str, target: &str) -> (i32, String) {
    let sandbox = Sandbox::new();
    let define = |name, body| format!("define {} {{\n{body}\n}}\n", header.replace('@', name));
    let declared =
        "@g = global i8 0\ndeclare void @call(ptr)\ndeclare double @llvm.sin.f64(double)\n";
    sandbox
        .write("pair.ll", &[declared, &define("@src", source), &define("@tgt", target)].concat());
    let output = sandbox.run_tool("check pair.ll");
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

/// Each is a header, a source, a target that refines it, and one that does not.
const PAIRS: &[[&str; 4]] = &[
    [
        "i8 @(i8 %x)",
        "%y = mul i8 %x, 4  ret i8 %y",
        "%y = shl i8 %x, 2  ret i8 %y",
        "%y = shl nuw i8 %x, 2  ret i8 %y",
    ],
    [
        "i8 @(i8 %x)",
        "%y = mul i8 %x, 2  ret i8 %y",
        "%f = freeze i8 %x  %y = add i8 %f, %f  ret i8 %y",
        "%y = add i8 %x, %x  ret i8 %y",
    ],
    [
        "i8 @(i1 %c, i8 %x)",
        "br i1 %c, label %a, label %b  a: %q = udiv i8 0, %x  ret i8 %q  b: ret i8 0",
        "ret i8 0",
        "%q = udiv i8 0, %x  ret i8 %q",
    ],
    [
        "i8 @(ptr %p)",
        "store i8 1, ptr @g  store i8 2, ptr %p  %v = load i8, ptr %p  ret i8 %v",
        "store i8 1, ptr @g  store i8 2, ptr %p  ret i8 2",
        "store i8 2, ptr %p  store i8 1, ptr @g  ret i8 2",
    ],
    [
        "i8 @()",
        "%s = alloca i8  store i8 1, ptr %s  call void @call(ptr @g)  %v = load i8, ptr %s  ret i8 %v",
        "call void @call(ptr @g)  ret i8 1",
        "ret i8 1",
    ],
];

#[test]
fn proves_and_refutes() {
    for [header, source, right, wrong] in PAIRS {
        assert_eq!(check(header, source, right), (0, "@tgt: proved\n".into()), "{source}");
        let (status, text) = check(header, source, wrong);
        assert!(status == 1 && text.starts_with("@tgt: wrong\n  "), "{source}\n{text}");
    }
}

#[test]
fn what_is_not_modelled_is_no_proof_and_no_counterexample() {
    let counting = "br label %l  l: %i = phi i8 [0, %0], [%n, %l]  %n = add i8 %i, 1  %c = icmp ult i8 %n, 3  br i1 %c, label %l, label %e  e: ret i8 %n";
    for [header, source, target] in [
        ["i8 @()", counting, "ret i8 3"],
        [
            "double @()",
            "%y = call double @llvm.sin.f64(double 1.0)  ret double %y",
            "ret double 0.5",
        ],
        [
            "half @(half %x)",
            "%y = fadd reassoc half %x, 1.0  %z = fadd reassoc half %y, 1.0  ret half %z",
            "%z = fadd reassoc half %x, 2.0  ret half %z",
        ],
    ] {
        let (status, text) = check(header, source, target);
        assert!(status == 3 && text.starts_with("@tgt: cannot tell: "), "{source}\n{text}");
    }
}

#[test]
fn the_sign_of_a_zero_is_no_undef() {
    let source = "br i1 %c, label %a, label %j  a: br label %j  j: %r = phi nsz half [%x, %a], [%y, %0]  ret half %r";
    let target = "%r = select nsz i1 %c, half %x, half %y  ret half %r";
    let (status, text) = check("half @(i1 %c, half %x, half %y)", source, target);
    assert!(matches!(status, 0 | 3), "{text}");
}

#[test]
fn bad_input_has_its_own_status() {
    let sandbox = Sandbox::new();
    for words in ["check bad.ll", "check good.ll", "check good.ll good.ll --solver ./absent"] {
        assert_eq!(sandbox.run_tool(words).status.code(), Some(2), "{words}");
    }
    assert_eq!(sandbox.run_tool("check good.ll good.ll").stdout, b"@f: proved\n");
}
