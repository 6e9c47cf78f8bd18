//! The reader and the printer of LLVM's text, on inputs that are wrong, odd, deep or damaged.

use std::fs;
use std::path::Path;

use foldwright_llvm::text::{ReadOptions, print, read};

/// The printed module, or the error as `line:column: cause`.
fn reprint(source: &[u8]) -> Result<String, String> {
    match read(source, &ReadOptions { verify: true, ..ReadOptions::default() }) {
        Ok((module, _)) => Ok(String::from_utf8_lossy(&print(&module).concat()).into_owned()),
        Err(error) => {
            let (line, column) = error.line_and_column(source).expect("every error has a place");
            Err(format!("{line}:{column}: {}", error.cause))
        }
    }
}

/// The text of each case about the text form.
fn cases() -> Vec<String> {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/text");
    let mut paths: Vec<_> = fs::read_dir(directory).unwrap().map(|it| it.unwrap().path()).collect();
    paths.sort();
    paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect()
}

/// Each is a module with `»` before the place of its first error, and a part of the message.
const ERRORS: &[(&str, &str)] = &[
    ("»hello", "expected a top-level entity"),
    ("@g = global i8 0 »)", "expected a top-level entity"),
    ("@g = global i8 0 »/* no end", "expected a top-level entity"),
    ("define void @f() { %caf»é = add i8 1, 1 }", "only stand in quotes"),
    ("»^0 = module: (path: \"\")", "ThinLTO"),
    ("target datalayout = »\"q\"", "q"),
    ("target triple = »\"abacus-none\"", "unknown architecture"),
    ("@g = global [1 x i8] c»\"a", "has no end"),
    ("@»\"a\\00\" = global i8 0", "zero byte"),
    ("@g = external global »i0", "bits"),
    ("@g = external global ptr»*", "write 'ptr'"),
    ("@g = external global <»0 x i8>", "at least one element"),
    ("@g = external global [2 x »label]", "cannot hold"),
    ("@g = external global »%missing", "undefined type '%missing'"),
    ("%a = type »{ [1 x %a] }", "contains itself"),
    ("%a = type {} »%a = type {}", "defined twice"),
    ("@g = global float »0.1", "not a constant of type 'float'"),
    ("@g = global [2 x i8] »[i8 1]", "not a constant of type '[2 x i8]'"),
    ("@g = global i8 »mul (i8 1, i8 2)", "no constant expression"),
    ("@g = global i8 »trunc (i8 1 to i8)", "invalid operands"),
    ("@g = global ptr addrspace(1) »@g", "has type 'ptr'"),
    ("@g = global <4000000000 x ptr> »splat (ptr @g)", "lanes"),
    ("@g = global i8 0, align »3", "power of two"),
    ("@g = global i8 0, »comdat", "undefined comdat"),
    ("@1 = global i8 0 »@0 = global i8 0", "number 2"),
    ("@g = global i8 0 declare void »@g()", "defined twice"),
    ("@g = global ptr blockaddress(@f, »%a) define void @f() { ret void }", "no block"),
    ("declare »internal void @f()", "linkage"),
    ("declare void @f(i8 range(i8 0, »256))", "too large"),
    ("declare void @f() memory(argmem: read, »none)", "comes first"),
    ("!0 = !{»!1}", "undefined metadata"),
    ("!0 = !{} »!0 = !{}", "defined twice"),
    ("!0 = »!DIFile(filename: \"a\")", "'directory' is missing"),
    ("!0 = !DIBasicType(size: 1, »size: 2)", "given twice"),
    ("!0 = !DIBasicType(»colour: 1)", "no field 'colour'"),
    ("!0 = !DILocation(column: »65536, scope: !0)", "limit is 65535"),
    ("!0 = »!DISubprogram(spFlags: DISPFlagDefinition)", "'distinct'"),
    ("define void @f() { »}", "at least one block"),
    ("define void @f() { %a = add i8 1, 1 »}", "expected an instruction"),
    ("define i8 @f() { ret i8 »%a }", "undefined value '%a'"),
    ("define i8 @f(i16 %a) { ret i8 »%a }", "has type 'i16'"),
    ("define void @f(i8 %a) { »%a = add i8 1, 1 ret void }", "defined twice"),
    ("define void @f() { »%a = call void @f() ret void }", "no result"),
    ("define void @f() { call void »@llvm.nothing() ret void }", "intrinsic"),
    ("define void @f() { call »void (i8) @f() ret void }", "do not fit"),
    ("define void @f(i8 %a) { ret void uselistorder i8 %a, »{ 1, 0 } }", "0 uses"),
    // These are the verifier's.
    ("define void @f() {\n  %a = add i8 1, 1\n  »ret i8 %a\n}", ""),
    ("define void @f() {\n  »%a = add i8 %b, 1\n  %b = add i8 1, 1\n  ret void\n}", ""),
    // The first error is reported, whichever stage finds it.
    ("define void @f() { »oops } @g = global oops !0 = oops %t = type oops", "an instruction"),
    ("define ptr addrspace(1) @f() { ret ptr addrspace(1) @g } @g = »oops", "'global'"),
];

#[test]
fn errors_name_their_place_and_cause() {
    for (marked, cause) in ERRORS {
        let (before, after) = marked.split_once('»').unwrap();
        let place = format!(
            "{}:{}: ",
            before.split('\n').count(),
            before.rsplit('\n').next().unwrap().len() + 1
        );
        let error = reprint([before, after].concat().as_bytes()).expect_err(marked);
        assert!(error.starts_with(&place) && error.contains(cause), "{marked}\ngave {error}");
    }
}

#[test]
fn layout_of_the_text_does_not_matter() {
    for case in cases() {
        let expected = reprint(case.as_bytes()).unwrap();
        let lines = || expected.lines().map(|line| line.split(';').next().unwrap());
        let settled = reprint(expected.as_bytes());
        assert_eq!(reprint(format!("\u{feff}{expected}").as_bytes()), settled);
        for separator in [" ", "\r\n", "\t; } \" ) define\n", " /* { \" ; */ "] {
            let text = Vec::from_iter(lines()).join(separator);
            assert_eq!(reprint(text.as_bytes()), settled, "with {separator:?}");
        }
    }
}

#[test]
fn depth_does_not_overflow_the_stack() {
    const DEPTH: usize = 50_000;
    let nested = |open: &str, core: &str, close: &str| {
        [&open.repeat(DEPTH), core, &close.repeat(DEPTH)].concat()
    };
    let types = format!("@g = external global {}\n", nested("[1 x { ", "i8", " }]"));
    let constant =
        format!("@g = global {}\n", nested("ptr getelementptr (i8, ", "ptr @g", ", i64 1)"));
    for text in [types, constant] {
        assert!(reprint(text.as_bytes()).unwrap().ends_with(&text));
    }
    let inline = format!("!n = !{{!0}}\n!0 = {}", nested("!{", "!\"end\"", "}"));
    let chain = reprint(inline.as_bytes()).unwrap();
    assert!(chain.ends_with(&format!("!{} = !{{!\"end\"}}\n", DEPTH - 1)));
    assert!(reprint(chain.as_bytes()).unwrap() == chain);
}

#[test]
fn a_module_of_many_batches_comes_back_in_order() {
    const COUNT: usize = 6000;
    let mut text = String::new();
    for index in 0..COUNT {
        let callee = (index + 1) % COUNT;
        text += &format!(
            "\ndefine void @f{index}() {{\n  call void @f{callee}(), !mine !{index}\n  ret void\n}}\n"
        );
    }
    text += "\n";
    (0..COUNT).for_each(|index| {
        text += &format!("!{index} = !{{i32 {index}, !{}}}\n", (index + 1) % COUNT)
    });
    assert!(reprint(text.as_bytes()).unwrap() == text);
}

/// Cuts, drops, repeats or replaces a little of `text`, or swaps in a word from elsewhere in it.
fn damaged(text: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let words: Vec<&[u8]> = text.split_inclusive(|byte| b" ,()\n".contains(byte)).collect();
    let (at, other) = (random.usize(..words.len()), words[random.usize(..words.len())]);
    let (before, word, after) = (words[..at].concat(), words[at], words[at + 1..].concat());
    let noise = [random.choice(*b"\"%@!#{}()[]<>*,=:;-09\\\0\xff").unwrap()];
    let middle = match random.u8(..6) {
        0 => return [&before, &word[..random.usize(..word.len())]].concat(),
        1 => Vec::new(),
        2 => [word, word].concat(),
        3 => [&word[..random.usize(..word.len())], &noise].concat(),
        _ => other.to_vec(),
    };
    [before, middle, after].concat()
}

#[test]
fn damaged_input_is_refused_or_printed_readably() {
    let mut random = fastrand::Rng::with_seed(1);
    for case in cases() {
        for _ in 0..150 {
            let text = damaged(case.as_bytes(), &mut random);
            let Ok((module, _)) =
                read(&text, &ReadOptions { verify: true, ..ReadOptions::default() })
            else {
                continue;
            };
            let again = reprint(&print(&module).concat());
            assert!(again.is_ok(), "{again:?} after reading\n{}", String::from_utf8_lossy(&text));
        }
    }
}
