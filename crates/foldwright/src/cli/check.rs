//! `foldwright check`: decides whether LLVM functions refine others.

use std::path::Path;
use std::time::Duration;

use foldwright_llvm::module::{Global, Module};
use foldwright_prove::check::{Function, Verdict, check};
use foldwright_prove::smt::Solver;
use rayon::iter::{IntoParallelRefIterator, ParallelIterator};

use super::flags::Arguments;
use super::{Failure, failure, output, threads};
use crate::module::llvm;
use crate::source::Source;

pub(super) const HELP: &str = "\
Usage: foldwright check [flags] SOURCE.ll TARGET.ll
       foldwright check [flags] FILE.ll

Decides whether each function of TARGET.ll refines its namesake in SOURCE.ll. In one file, @tgt is
compared with @src, and each @tgtNAME with @srcNAME.

The exit status is 0 for a proof, 1 for a counterexample, 2 for bad input, 3 for \"cannot tell\".

  --function NAME      Check only this function of the target; may be repeated
  --solver PATH        The z3 to run, if not the one on the PATH
  --timeout SECONDS    How long one query may take (10)
  --threads N          Run N solvers at once
  --help, --version
";

const REFUTED: u8 = 1;
const BAD_INPUT: u8 = 2;
const CANNOT_TELL: u8 = 3;

struct Pair<'m> {
    name: String,
    source: Function<'m>,
    target: Function<'m>,
}

pub(super) fn run(arguments: Arguments) -> Result<(), Failure> {
    match decide(arguments).map_err(|failure| failure.with_status(BAD_INPUT))? {
        0 => Ok(()),
        status => Err(Failure::rendered(String::new()).with_status(status)),
    }
}

/// Prints the verdicts, and gives the exit status.
fn decide(mut arguments: Arguments) -> Result<u8, Failure> {
    let (mut solver, mut timeout, mut wanted) = (None, super::prove::DEFAULT_TIMEOUT, Vec::new());
    while let Some(flag) = arguments.next_flag()? {
        match flag.name.as_str() {
            "function" => wanted.push(arguments.text(&flag)?),
            "solver" => solver = Some(arguments.path(&flag)?),
            "timeout" => timeout = arguments.seconds(&flag)?,
            _ => return Err(arguments.unknown(&flag)),
        }
    }
    let common = &arguments.common;
    if common.output.is_some() || !matches!(common.inputs.len(), 1 | 2) {
        return Err(Failure::usage("check takes one or two inputs, and no -o"));
    }
    threads::start(common.threads, usize::MAX)?;
    let modules: Vec<Module> = common.inputs.iter().map(|it| read(it)).collect::<Result<_, _>>()?;
    let mut pairs = pairs(&modules);
    if let Some(name) = wanted.iter().find(|&name| pairs.iter().all(|it| it.name != *name)) {
        return Err(Failure::error(format!(
            "the target has no @{name} with a partner in the source"
        )));
    }
    pairs.retain(|pair| wanted.is_empty() || wanted.contains(&pair.name));
    if pairs.is_empty() {
        return Err(Failure::error(match modules.len() {
            1 => "the file does not define both @src and @tgt",
            _ => "no function is defined in both files",
        }));
    }
    let verdicts = verdicts(&pairs, solver.as_deref(), timeout)?;
    let mut statuses = Vec::new();
    for (Pair { name, .. }, verdict) in pairs.iter().zip(verdicts) {
        let (status, text) = match verdict {
            Verdict::Proved => (0, "proved\n".to_owned()),
            Verdict::Refuted(case) => (REFUTED, format!("wrong\n{case}")),
            Verdict::Unknown(why) => (CANNOT_TELL, format!("cannot tell: {why}\n")),
        };
        output::print(&format!("@{}: {text}", name.escape_debug()))?;
        statuses.push(status);
    }
    Ok([REFUTED, CANNOT_TELL].into_iter().find(|it| statuses.contains(it)).unwrap_or(0))
}

fn read(path: &Path) -> Result<Module, Failure> {
    let (module, warnings) = llvm::read(&Source::read(Some(path))?, llvm::VERIFIED)?;
    warnings.iter().for_each(|warning| failure::tell(warning));
    Ok(module)
}

/// Each function of the target that has a partner. Those with no name are paired in order.
fn pairs(modules: &[Module]) -> Vec<Pair<'_>> {
    let (source, target) = (&modules[0], &modules[modules.len() - 1]);
    let is_unnamed = |it: &(_, &Global)| it.1.name.is_empty() && it.1.as_function().is_some();
    let mut unnamed = source.globals.iter().filter(is_unnamed).map(|it| it.0).enumerate();
    let pair = |entry @ (id, global): (_, &Global)| {
        let mut name = String::from_utf8_lossy(&global.name).into_owned();
        let partner = if modules.len() == 1 {
            source.globals.named(&[b"src", global.name.strip_prefix(b"tgt")?].concat())?
        } else if is_unnamed(&entry) {
            let (number, partner) = unnamed.next()?;
            name = number.to_string();
            partner
        } else {
            source.globals.named(&global.name)?
        };
        Some(Pair {
            name,
            source: Function::new(source, partner)?,
            target: Function::new(target, id)?,
        })
    };
    target.globals.iter().filter_map(pair).collect()
}

fn verdicts(
    pairs: &[Pair<'_>],
    solver: Option<&Path>,
    timeout: Duration,
) -> Result<Vec<Verdict>, Failure> {
    let decide = |solver: &mut Result<Solver, _>, pair: &Pair<'_>| {
        let solver = solver.as_mut().map_err(Failure::error)?;
        check(solver, pair.source, pair.target).map_err(Failure::error)
    };
    pairs.par_iter().map_init(|| Solver::start(solver, timeout), decide).collect()
}
