//! Runs random `arith`, `scf` and `affine` functions before and after each pass: what was defined must stay
//! the same.

mod affine;
mod generate;
mod interpret;

use foldwright_mlir::model::Module;
use foldwright_mlir::passes::Pipeline;
use foldwright_mlir::text::{PrintOptions, ReadOptions, print_module, read_module};
use foldwright_mlir::verify::verify_module;
use foldwright_num::Int;
use foldwright_rewrite::Controls;
use foldwright_rewrite::eval::Lane;

const FUNCTIONS: u64 = 60;
const INPUTS: usize = 6;

fn read(text: &str) -> Module {
    let module = read_module(text.as_bytes(), 0, ReadOptions::default());
    let module = module.unwrap_or_else(|_| panic!("this is not read:\n{text}"));
    assert!(verify_module(&module).is_ok(), "this is invalid:\n{text}");
    module
}

fn transform(text: &str, passes: &str) -> String {
    let (mut module, mut pipeline) = (read(text), Pipeline::default());
    pipeline.add_text(&format!("builtin.module({passes})")).expect("the passes exist");
    assert!(
        pipeline.run(&mut module, Controls::NONE, None).reports.is_empty(),
        "{passes} complains of:\n{text}"
    );
    assert!(verify_module(&module).is_ok(), "{passes} makes invalid IR of:\n{text}");
    String::from_utf8(print_module(&module, PrintOptions::default()).concat()).expect("UTF-8")
}

fn random_argument(random: &mut fastrand::Rng, width: u32) -> Lane {
    match random.u8(..16) {
        0 if width <= 8 => Lane::Poison,
        1..8 => Lane::Int(Int::from_i64(width, random.i64(-2..4))),
        _ => Lane::Int(Int::from_i64(width, random.i64(-128..128))),
    }
}

/// Checks `passes` on functions that have been through `preparation`. With `settles`, a second run
/// must also change nothing.
fn check(preparation: &str, passes: &str, settles: bool) {
    check_on(generate::module, preparation, passes, settles);
}

fn check_on(
    make: fn(&mut fastrand::Rng) -> String,
    preparation: &str,
    passes: &str,
    settles: bool,
) {
    let mut compared = 0;
    for seed in 0..FUNCTIONS {
        let mut random = fastrand::Rng::with_seed(seed);
        let before = transform(&make(&mut random), preparation);
        let after = transform(&before, passes);
        if settles {
            assert_eq!(transform(&after, passes), after, "{passes} has not settled on:\n{before}");
        }
        let modules = [read(&before), read(&after)];
        for _ in 0..INPUTS {
            let arguments = generate::PARAMETER_WIDTHS.map(|it| random_argument(&mut random, it));
            let [expected, found] = modules.each_ref().map(|it| interpret::run(it, &arguments));
            let Some(expected) = expected else { continue };
            let refines = |found: &Vec<Lane>| {
                found.len() == expected.len()
                    && expected.iter().zip(found).all(|(old, new)| old.is_poison() || old == new)
            };
            assert!(
                found.as_ref().is_some_and(refines),
                "on {arguments:?}, {passes} turns {expected:?} into {found:?}:\n{before}\n{after}"
            );
            compared += 1;
        }
    }
    assert!(compared > FUNCTIONS, "too few runs were defined to show anything");
}

#[test]
fn canonicalize() {
    check("", "canonicalize", true);
}

#[test]
fn canonicalize_on_branches() {
    check("convert-scf-to-cf", "canonicalize", true);
    check("convert-scf-to-cf", "canonicalize{region-simplify=aggressive}", true);
}

#[test]
fn cse() {
    check("", "cse", true);
    check("convert-scf-to-cf", "cse", true);
}

#[test]
fn sccp() {
    check("", "sccp", false);
    check("convert-scf-to-cf", "sccp", false);
}

#[test]
fn single_fold() {
    check("", "test-single-fold", false);
}

#[test]
fn loop_invariant_code_motion() {
    check("", "loop-invariant-code-motion", false);
}

#[test]
fn lowerings() {
    check("", "convert-scf-to-cf", false);
    check("", "lower-affine", false);
}

#[test]
fn affine_chains() {
    check_on(affine::module, "", "canonicalize", true);
    check_on(affine::module, "", "func.func(affine-simplify-structures)", false);
    check_on(affine::module, "", "lower-affine", false);
}
