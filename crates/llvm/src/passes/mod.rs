//! The passes, and the pipeline that runs them.

mod adce;
mod dce;
mod early_cse;
mod global_dce;
mod inline;
mod instcombine;
mod instsimplify;
mod loops;
mod lower_hints;
mod mem2reg;
mod options;
mod pipeline;
mod pipeline_text;
mod print;
mod reassociate;
mod sccp;
mod simplify_cfg;
mod size;
mod sroa;

use foldwright_ir::Body;
use foldwright_rewrite::Work;

pub(crate) use self::instcombine::signs;
pub use self::options::Options;
pub use self::pipeline::{Onlooker, Pipeline, Report, Settings};
pub use self::print::{TripCount, trip_counts};
use crate::Scope;

type Run = fn(Scope<'_>, &mut Body, &mut Work<'_>, &Options);

/// A pass that edits one function and only reads the rest of the module.
struct FunctionPass {
    name: &'static str,
    run: Run,
    /// What may stand between `<` and `>`. A spelling that ends in `=` is followed by a number.
    options: &'static [&'static str],
}

const fn pass(name: &'static str, run: Run, options: &'static [&'static str]) -> FunctionPass {
    FunctionPass { name, run, options }
}

/// Every function pass, by the name that `opt` gives it.
static FUNCTION_PASSES: &[FunctionPass] = &[
    // In alphabetical order, one to a line.
    pass("adce", adce::run, &[]),
    pass("dce", dce::run, &[]),
    pass("early-cse", early_cse::run, &["memssa", "no-memssa"]),
    pass(
        "instcombine",
        instcombine::run,
        &["verify-fixpoint", "no-verify-fixpoint", "max-iterations="],
    ),
    pass("instsimplify", instsimplify::run, &[]),
    pass("lcssa", loops::close, &[]),
    pass("loop-simplify", loops::simplify, &[]),
    pass("lower-constant-intrinsics", lower_hints::lower_questions, &[]),
    pass("lower-expect", lower_hints::lower_expect, &[]),
    pass("mem2reg", mem2reg::run, &[]),
    pass("no-op-function", |_, _, _, _| {}, &[]),
    pass("reassociate", reassociate::run, &[]),
    pass("sccp", sccp::run, &[]),
    pass("simplifycfg", simplify_cfg::run, simplify_cfg::OPTIONS),
    pass("sroa", sroa::run, &["modify-cfg", "preserve-cfg"]),
];

/// The names that a pipeline may hold.
pub fn names() -> impl Iterator<Item = &'static str> {
    let loop_passes = loops::LOOP_PASSES.iter().map(|pass| pass.name);
    FUNCTION_PASSES.iter().map(|pass| pass.name).chain(loop_passes).chain([
        "always-inline",
        "globaldce",
        "inline",
        "print",
        "verify",
    ])
}

/// The name and the place of each fold of `instsimplify` and `instcombine` that is written in Rust.
pub fn listed_folds() -> impl Iterator<Item = (&'static str, &'static str)> {
    crate::fold::listed().chain(instcombine::listed())
}
