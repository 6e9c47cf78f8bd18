//! Runs random functions before and after each pass: the result must refine the original, the pass
//! must stay within its budget, and one that promises a fixpoint must have reached it.
//!
//! This holds the folds that are written in Rust to the evaluator, as `tests/rules.rs` does rules.
//! `FOLDWRIGHT_SEEDS=FIRST:LAST` tries other functions.

mod generator;
mod interpreter;

use foldwright_llvm::module::Module;
use foldwright_llvm::passes::{Pipeline, Settings};
use foldwright_llvm::text::{self, ReadOptions};
use foldwright_rewrite::{Account, Controls};

use crate::interpreter::{Outcome, interpret};

const INPUTS_PER_FUNCTION: usize = 24;

fn read(source: &str) -> Module {
    let options = ReadOptions { verify: true, ..ReadOptions::default() };
    match text::read(source.as_bytes(), &options) {
        Ok((module, _)) => module,
        Err(error) => panic!("{}\n{source}", error.render("generated", source.as_bytes())),
    }
}

/// The text after the passes, and the rewrites that they made.
fn optimize(source: &str, passes: &str) -> Result<(String, String), String> {
    let mut module = read(source);
    let controls = &Controls { keeps_accounts: true, ..Controls::default() };
    let settings =
        Settings { verify_output: true, verify_each: true, controls, ..Settings::default() };
    let report = passes.parse::<Pipeline>().unwrap().run(&mut module, settings, None);
    let trace = Vec::from_iter(report.accounts.iter().flat_map(Account::rules)).join("\n");

    match report.invalid.or(report.warnings.first().map(|warning| warning.cause.clone())) {
        Some(cause) => Err(cause),
        None => Ok((String::from_utf8(text::print(&module).concat()).unwrap(), trace)),
    }
}

fn check(source: &str, passes: &str, settles_under: Option<&str>, seed: u64) -> Result<(), String> {
    let (result, trace) = optimize(source, passes)?;
    let (before, after) = (read(source), read(&result));
    let mut random = fastrand::Rng::with_seed(seed);
    for _ in 0..INPUTS_PER_FUNCTION {
        let inputs = generator::inputs(&mut random);
        let expected = interpret(&before, &inputs, None);
        for frozen in [0, -1, random.i64(..)] {
            let found = interpret(&after, &inputs, Some(frozen));
            if !Outcome::refines(&found, &expected) {
                return Err(format!(
                    "on {inputs:?}, {found:?} and not {expected:?}\n{result}{trace}"
                ));
            }
        }
    }
    match settles_under.map(|last| optimize(&result, last)).transpose()? {
        Some((again, trace)) if again != optimize(&result, "verify")?.0 => {
            Err(format!("a second run changes the result\n{result}{trace}"))
        }
        _ => Ok(()),
    }
}

fn check_all(passes: &str, settles_under: Option<&str>) {
    check_generated(generator::function, "0:600", passes, settles_under);
}

/// Loops take longer to run, so there are fewer. Each pass must leave them in closed form.
fn check_loops(passes: &str) {
    check_generated(generator::function_of_loops, "0:100", passes, Some("lcssa"));
}

fn check_generated(
    generate: fn(u64) -> String,
    seeds: &str,
    passes: &str,
    settles_under: Option<&str>,
) {
    let seeds = std::env::var("FOLDWRIGHT_SEEDS").unwrap_or(seeds.into());
    let (first, last) = seeds.split_once(':').expect("FIRST:LAST");
    let failures: Vec<String> = (first.parse().unwrap()..last.parse().unwrap())
        .filter_map(|seed| {
            let source = generate(seed);
            let cause = check(&source, passes, settles_under, seed).err()?;
            Some(format!("seed {seed}: {cause}\noriginal:\n{source}"))
        })
        .take(5)
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn instsimplify() {
    check_all("mem2reg,instsimplify", Some("instsimplify"));
}

#[test]
fn instcombine() {
    check_all("instcombine", Some("instcombine"));
}

#[test]
fn simplifycfg() {
    check_all("mem2reg,simplifycfg", Some("simplifycfg"));
}

#[test]
fn simplifycfg_with_options() {
    let pass = "simplifycfg<forward-switch-cond;hoist-common-insts;sink-common-insts;\
                switch-range-to-icmp;switch-to-arithmetic>";
    check_all(&format!("mem2reg,{pass}"), Some(pass));
    check_all(pass, Some(pass));
}

#[test]
fn whole_pipeline() {
    check_all("sroa,early-cse,simplifycfg,instcombine", Some("instcombine"));
}

#[test]
fn early_cse_and_dce() {
    check_all("early-cse,dce", None);
}

#[test]
fn sccp() {
    check_all("mem2reg,sccp", None);
}

#[test]
fn adce() {
    check_all("mem2reg,adce", None);
}

#[test]
fn reassociate() {
    check_all("mem2reg,reassociate", None);
}

#[test]
fn loop_forms() {
    check_loops("mem2reg,loop-simplify,lcssa");
}

#[test]
fn loop_rotate() {
    check_loops("mem2reg,loop-rotate");
}

#[test]
fn loop_deletion() {
    check_loops("mem2reg,dce,loop-deletion");
}

#[test]
fn loop_pipeline() {
    let passes = "mem2reg,dce,loop(loop-rotate,loop-deletion,loop-rotate)";
    check_loops(passes);
}
