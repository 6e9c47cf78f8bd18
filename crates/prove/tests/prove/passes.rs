//! Runs seeded random functions through each pass, and has the checker compare the two. This is what
//! holds the folds that are written in Rust to the same meaning as the rules.
//!
//! `FOLDWRIGHT_SEEDS=FIRST:LAST` tries other functions.

#[path = "../../../llvm/tests/random_functions/generator/mod.rs"]
#[expect(dead_code, reason = "the checker takes no loop, and needs no inputs")]
mod generator;

use std::time::Duration;

use foldwright_llvm::module::Module;
use foldwright_llvm::passes::{Pipeline, Settings};
use foldwright_llvm::text::{self, ReadOptions};
use foldwright_prove::check::{Function, Verdict, check};

const PIPELINES: [&str; 9] = [
    "instcombine",
    "mem2reg,instsimplify",
    "sroa",
    "early-cse<memssa>",
    "mem2reg,simplifycfg",
    "simplifycfg<hoist-common-insts;sink-common-insts;switch-to-arithmetic>",
    "mem2reg,sccp",
    "mem2reg,adce",
    "mem2reg,reassociate",
];

fn read(source: &str) -> Module {
    text::read(source.as_bytes(), &ReadOptions { verify: true, ..ReadOptions::default() })
        .unwrap()
        .0
}

fn function(module: &Module) -> Function<'_> {
    Function::new(module, module.globals.named(b"f").unwrap()).unwrap()
}

#[test]
fn no_pass_is_refuted() {
    let seeds = std::env::var("FOLDWRIGHT_SEEDS").unwrap_or("0:30".into());
    let (first, last) = seeds.split_once(':').expect("FIRST:LAST");
    let sources = (first.parse().unwrap()..last.parse().unwrap()).map(generator::function);
    let (mut solver, mut proved, mut tried) = (crate::solver(), 0, 0);
    solver.timeout = Duration::from_secs(1);
    for source in sources.filter(|it| !it.contains("loop")) {
        for passes in PIPELINES {
            let (before, mut after) = (read(&source), read(&source));
            passes.parse::<Pipeline>().unwrap().run(&mut after, Settings::default(), None);
            tried += 1;
            match check(&mut solver, function(&before), function(&after)).unwrap() {
                Verdict::Proved => proved += 1,
                Verdict::Unknown(_) => {}
                Verdict::Refuted(case) => panic!(
                    "{passes} is wrong for\n{source}{case}{}",
                    String::from_utf8_lossy(&text::print(&after).concat())
                ),
            }
        }
    }
    println!("{proved} of {tried} were proved");
    assert!(2 * proved > tried);
}
