//! The reader, the verifier and the printer on input that is deep, long or damaged.

use foldwright_mlir::text::{PrintOptions, ReadOptions, print_module, read_module};
use foldwright_mlir::verify::verify_module;

/// Recursion to this depth would overflow a test's stack.
const DEPTH: usize = 30_000;

/// The text as it is printed, or the cause and the offset of its first fault.
fn reprint(text: &[u8], options: PrintOptions<'_>) -> Result<String, (String, Option<usize>)> {
    let read =
        ReadOptions { allow_unregistered_dialects: true, expands_aliases: options.local_scope };
    let module = read_module(text, 0, read).map_err(|error| (error.cause, error.offset))?;
    verify_module(&module).map_err(|error| (error.message, None))?;
    Ok(String::from_utf8_lossy(&print_module(&module, options).concat()).into_owned())
}

fn printed(text: &str) -> String {
    reprint(text.as_bytes(), PrintOptions::default()).unwrap()
}

fn nested(open: &str, middle: &str, close: &str) -> String {
    [&open.repeat(DEPTH), middle, &close.repeat(DEPTH)].concat()
}

#[test]
fn deep_types_and_attributes_print_as_they_were_read() {
    let ranked =
        format!("dense<{}> : tensor<{}2xi8>", nested("[", "[1, 2]", "]"), "1x".repeat(DEPTH));
    let attributes = [
        nested("[", "unit", "]"),
        nested("{a = ", "true", "}"),
        nested("tuple<", "i8", ">"),
        nested("(", "i8", ") -> i8"),
        nested("tensor<1xi8, ", "true", ">"),
        nested("#x.y<", "", ">"),
        format!("!llvm.{}", nested("array<1 x ", "ptr", ">")),
        ranked,
    ];
    for attribute in attributes {
        let line = format!("\"x.y\"() {{a = {attribute}}} : () -> ()");
        assert!(printed(&line).contains(&line), "{}", &attribute[..20]);
    }
}

#[test]
fn a_deep_location_gets_an_alias_for_each_level() {
    let text = format!("\"x.y\"() {{a = loc({})}} : () -> ()", nested("\"n\"(", "\"f\":1:1", ")"));
    assert_eq!(printed(&text).matches(" = loc(").count(), DEPTH + 1);
}

#[test]
fn deep_regions_are_indented_only_so_far() {
    for text in [nested("module {", "", "}"), nested("\"x.y\"() ({", "", "}) : () -> ()")] {
        let output = printed(&text);
        assert!(output.lines().count() >= 2 * DEPTH);
        assert_eq!(
            output.lines().map(|line| line.len() - line.trim_start().len()).max(),
            Some(128)
        );
    }
}

#[test]
fn windows_line_ends_read_as_unix_ones() {
    let text = "// note\n\"x.y\"() {a = #x.y<1,\n 2>} : () -> () // more\nfunc.func private @f()\n";
    assert_eq!(printed(&text.replace('\n', "\r\n")), printed(text));
}

/// Enough functions to be read ahead, each of which names `alias`.
fn many_functions(alias: &str) -> String {
    let function = |number| {
        format!("func.func @f{number}(%a: {alias}) -> {alias} {{\n  return %a : {alias}\n}}\n")
    };
    (0..2000).map(function).collect()
}

#[test]
fn reading_ahead_changes_neither_output_nor_errors() {
    // An indented function is never read ahead.
    let indented = |text: &str| text.replace("\nfunc", " func");
    let late_alias = format!("func.func private @g()\n!t = i8\n{}", many_functions("!t"));
    let two_faults = many_functions("i8").replace("@f1900(", "@f1900[").replace("@f900(", "@f900[");
    for text in [many_functions("i8"), late_alias, two_faults] {
        let outcome = |text: &str| reprint(text.as_bytes(), PrintOptions::default());
        assert_eq!(outcome(&text), outcome(&indented(&text)));
    }
}

#[test]
fn bytecode_is_refused_with_the_way_out() {
    let error = read_module(b"ML\xEFR\x0B", 0, ReadOptions::default()).err().unwrap();
    assert!(error.cause.contains("bytecode") && error.note.unwrap().contains("mlir-opt"));
}

/// Damaged text is refused, or else is printed in a form that reads back as itself.
#[test]
fn damaged_text_never_panics() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../foldwright/tests/cases/mlir-text");
    let mut random = fastrand::Rng::with_seed(3);
    for name in
        ["attributes", "core-dialects", "generic", "locations", "resources", "structured-control"]
    {
        let text = std::fs::read_to_string(format!("{folder}/{name}.mlir")).unwrap();
        let tokens: Vec<&str> =
            text.split_inclusive(|it: char| !it.is_alphanumeric() && it != '%').collect();
        for _ in 0..300 {
            let (mut damaged, place) = (tokens.clone(), random.usize(..tokens.len()));
            damaged[place] = if random.bool() { "" } else { tokens[random.usize(..tokens.len())] };
            let options = PrintOptions { generic: random.bool(), ..PrintOptions::default() };
            if let Ok(output) = reprint(damaged.concat().as_bytes(), options) {
                assert_eq!(reprint(output.as_bytes(), options), Ok(output), "{}", damaged.concat());
            }
        }
    }
}
