//! Decides whether one LLVM function refines another.
//!
//! Both functions are run on terms in one `World`, which stands for any caller and
//! any callees. Two lists keep the answers honest. A run that reaches what is not modelled counts as
//! a failure, so it is never part of a proof. A run that passes through something modelled loosely
//! raises a doubt, and a counterexample must raise none.

mod accesses;
mod addresses;
mod allocations;
mod calls;
mod comparison;
mod constants;
mod contract;
mod control;
mod encoding;
mod guesses;
mod library;
mod library_names;
mod memory;
mod objects;
mod operations;
mod pointer;
mod promises;
mod report;
mod run;
mod undef;
mod world;

use foldwright_ir::{Body, GlobalId};
use foldwright_llvm::Scope;
use foldwright_llvm::module::Module;

use self::comparison::Comparison;
use self::run::Run;
use self::world::{Side, World};
use crate::smt::{Answer, Solver, SolverError, Terms};

/// A function with a body.
#[derive(Clone, Copy)]
pub struct Function<'m> {
    scope: Scope<'m>,
    body: &'m Body,
}

impl<'m> Function<'m> {
    /// The function `id` of a verified module, if it is defined there.
    pub fn new(module: &'m Module, id: GlobalId) -> Option<Self> {
        Some(Self { scope: Scope::new(module, id), body: module.body(id)? })
    }
}

/// What is known of a pair of functions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The target refines the source.
    Proved,
    /// It does not. The text is a counterexample, in indented lines.
    Refuted(String),
    /// Neither could be shown, for this reason.
    Unknown(String),
}

/// The name of something that the checker does not model.
#[derive(Clone, Debug)]
struct Unmodelled(String);

type Modelled<T> = Result<T, Unmodelled>;

fn unmodelled<T>(what: impl Into<String>) -> Modelled<T> {
    Err(Unmodelled(what.into()))
}

/// Whether `target` refines `source`.
pub fn check(
    solver: &mut Solver,
    source: Function<'_>,
    target: Function<'_>,
) -> Result<Verdict, SolverError> {
    // Most faults need no `undef`, and are found far sooner without it.
    match check_once(solver, [source, target], false)? {
        Verdict::Proved => {}
        other => return Ok(other),
    }
    Ok(match check_once(solver, [source, target], true)? {
        Verdict::Unknown(why) => {
            Verdict::Unknown(format!("it holds unless an argument is undef; with one, {why}"))
        }
        other => other,
    })
}

fn check_once(
    solver: &mut Solver,
    functions: [Function<'_>; 2],
    allows_undef: bool,
) -> Result<Verdict, SolverError> {
    let terms = Terms::default();
    let world = match World::new(&terms, functions, allows_undef) {
        Ok(world) => world,
        Err(Unmodelled(what)) => return Ok(Verdict::Unknown(format!("{what} is not modelled"))),
    };
    let [mut source, mut target] = [Side::Source, Side::Target].map(|side| Run::new(&world, side));
    if let Err(Unmodelled(what)) = source.start().and_then(|()| target.start()) {
        return Ok(Verdict::Unknown(format!("{what} is not modelled")));
    }
    source.objects.share_constants(&mut target.objects, &world.globals);
    source.finish();
    target.source_calls.clone_from(&source.calls);
    target.finish();
    let comparison = Comparison::new(source, target);
    if allows_undef && comparison.reads_each_argument_once() {
        return Ok(Verdict::Proved);
    }
    let (fails, watched) = (comparison.fails(), report::watched(&comparison));
    let claim = |formula| comparison.for_all_choices(formula);
    let values = match solver.solve_for_all(&claim(fails), &watched)? {
        Answer::Possible(values) => values,
        Answer::Impossible => return confirm(solver, &comparison),
        Answer::Unknown => return Ok(out_of_time()),
    };
    let case = report::Case::new(&comparison, &watched, values);
    if comparison.doubts().is_false() {
        return Ok(Verdict::Refuted(case.describe()));
    }
    Ok(match solver.solve_for_all(&claim(fails & !comparison.doubts()), &watched)? {
        Answer::Possible(values) => {
            Verdict::Refuted(report::Case::new(&comparison, &watched, values).describe())
        }
        Answer::Impossible | Answer::Unknown => {
            case.doubt().map_or_else(out_of_time, Verdict::Unknown)
        }
    })
}

/// No one byte differs for all the source's choices. A proof also needs that none differs when
/// each choice may have a byte of its own.
fn confirm(
    solver: &mut Solver,
    comparison: &Comparison<'_, '_, '_>,
) -> Result<Verdict, SolverError> {
    let Some(claim) = comparison.with_moving_probe() else { return Ok(Verdict::Proved) };
    Ok(match solver.solve_for_all(&claim, &[])? {
        Answer::Impossible => Verdict::Proved,
        Answer::Possible(_) | Answer::Unknown => {
            Verdict::Unknown("memory may differ, at a byte that the source's choices move".into())
        }
    })
}

fn out_of_time() -> Verdict {
    Verdict::Unknown("the solver ran out of time".into())
}
