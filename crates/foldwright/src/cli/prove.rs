//! `foldwright prove`: proves rules, and keeps the record of that.

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use foldwright_prove::rules::{Flaw, Key, Record, Standing, Verdict, prove};
use foldwright_prove::smt::{Solver, SolverError};
use foldwright_rules::Listed;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::iter::{ParallelBridge, ParallelIterator};

use super::flags::Arguments;
use super::input::Input;
use super::rule_files::RuleFiles;
use super::{Failure, failure, output, threads};

const HELP: &str = "\
Usage: foldwright prove [flags] [FILE...]

Proves the rules in the files, or with none, the built-in rules of both IRs. What is on record
is not proved again. The exit status is 1 if a rule is wrong, never applies, or cannot be proved.

  --all                Ignore the record, and prove everything
  --record FILE        Read the record in FILE if there is one, and bring it up to date
  --list               Print how far each rule holds
  --solver PATH        The z3 to run, if not the one on the PATH
  --timeout SECONDS    How long one query may take (10)
  --threads N          Run N solvers at once
  --help, --version
";

/// The record of the built-in rules.
const PROOFS: &str = include_str!("../../proofs.txt");
pub(super) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

/// What the flags ask for.
#[derive(Default)]
struct Request {
    starts_afresh: bool,
    lists: bool,
    record: Option<PathBuf>,
    solver: Option<PathBuf>,
    timeout: Option<Duration>,
}

/// One rule, and what is known of it.
struct Entry<'a> {
    files: &'a RuleFiles,
    listed: &'a Listed,
    key: Key,
    verdict: Option<Verdict>,
}

pub(super) fn run(mut arguments: Arguments) -> Result<(), Failure> {
    let mut request = Request::default();
    while let Some(flag) = arguments.next_flag()? {
        match flag.name.as_str() {
            "all" => request.starts_afresh = flag.switch()?,
            "list" => request.lists = flag.switch()?,
            "record" => request.record = Some(arguments.path(&flag)?),
            "solver" => request.solver = Some(arguments.path(&flag)?),
            "timeout" => request.timeout = Some(arguments.seconds(&flag)?),
            "h" | "help" => return output::print(HELP),
            "version" => return super::print_version(),
            _ => return Err(flag.unknown()),
        }
    }
    if arguments.common.output.is_some() {
        return Err(Failure::usage("prove takes no -o; --record names the file to write"));
    }
    let sets = match &arguments.common.inputs[..] {
        [] => built_in_sets()?,
        paths => vec![RuleFiles::read(paths)?],
    };
    threads::start(arguments.common.threads, usize::MAX)?;
    request.prove_sets(&sets)
}

fn built_in_sets() -> Result<Vec<RuleFiles>, Failure> {
    let llvm = [("llvm", foldwright_llvm::rules::FILES)];
    let mlir = foldwright_mlir::fold::rules::FILES.map(|files| ("mlir", files));
    let set = |(ir, files): (&str, &[(&str, &str)])| {
        let input = |(name, text): &(&str, &str)| Input {
            name: format!("{ir}/rules/{name}"),
            bytes: text.as_bytes().to_vec(),
        };
        RuleFiles::of(files.iter().map(input).collect())
    };
    llvm.into_iter().chain(mlir).map(set).collect()
}

impl Request {
    /// The named record, and the built-in one. The named one is read even to start afresh, so that
    /// a file that is no record is never overwritten.
    fn records(&self) -> Result<Vec<Record>, Failure> {
        let named =
            self.record.as_deref().filter(|path| path.exists()).map(|path| Input::read(Some(path)));
        let built_in = Input { name: "proofs.txt".into(), bytes: PROOFS.into() };
        let read = |input: Input| Record::read(input.text()?).map_err(|error| input.refuse(&error));
        let records: Vec<Record> =
            named.transpose()?.into_iter().chain([built_in]).map(read).collect::<Result<_, _>>()?;
        Ok(if self.starts_afresh { Vec::new() } else { records })
    }

    fn prove_sets(&self, sets: &[RuleFiles]) -> Result<(), Failure> {
        let records = self.records()?;
        let rules =
            sets.iter().flat_map(|files| files.rules.iter().map(move |listed| (files, listed)));
        let mut entries: Vec<Entry<'_>> = rules
            .map(|(files, listed)| {
                let key = Key::of(&listed.text);
                Entry {
                    files,
                    listed,
                    key,
                    verdict: records.iter().find_map(|it| it.get(key)).map(Ok),
                }
            })
            .collect();
        let open: Vec<&mut Entry<'_>> =
            entries.iter_mut().filter(|it| it.verdict.is_none()).collect();
        let tried = open.len();
        self.prove_entries(open).map_err(Failure::error)?;

        let complaints: String = entries.iter().filter_map(Entry::complaint).collect();
        let standing = || {
            entries.iter().filter_map(|it| {
                Some((it.listed.rule.name.as_str(), it.key, it.verdict.clone()?.ok()?))
            })
        };
        if let Some(path) = &self.record {
            output::write(Some(path), &[Record::text_of(standing())])?;
        }
        failure::tell(&complaints);
        if self.lists {
            output::print(
                &standing().map(|(name, _, it)| format!("{name} {it}\n")).collect::<String>(),
            )?;
        }
        output::print(&summary(
            &standing().map(|it| it.2).collect::<Vec<_>>(),
            entries.len(),
            tried,
        ))?;
        if complaints.is_empty() { Ok(()) } else { Err(Failure::rendered(String::new())) }
    }

    fn prove_entries(&self, entries: Vec<&mut Entry<'_>>) -> Result<(), SolverError> {
        let start =
            || Solver::start(self.solver.as_deref(), self.timeout.unwrap_or(DEFAULT_TIMEOUT));
        let idle = Mutex::new(vec![start()?]);
        let idle = || idle.lock().expect("a panic ends the process");
        // The bar shows only on a terminal.
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}");
        let bar = ProgressBar::new(entries.len() as u64)
            .with_style(style.expect("the template is well formed"));
        let outcome = entries.into_iter().par_bridge().try_for_each(|entry| {
            let spare = idle().pop();
            let mut solver = spare.map_or_else(start, Ok)?;
            bar.set_message(entry.listed.rule.name.clone());
            entry.verdict = Some(prove(&entry.listed.rule, &mut solver)?);
            bar.inc(1);
            idle().push(solver);
            Ok(())
        });
        bar.finish_and_clear();
        outcome
    }
}

impl Entry<'_> {
    fn complaint(&self) -> Option<String> {
        let (fault, details) = match self.verdict.as_ref()?.as_ref().err()? {
            Flaw::Wrong(counterexample) => ("is wrong".to_owned(), counterexample.as_str()),
            Flaw::NeverApplies => ("never applies: its condition cannot be true".to_owned(), ""),
            Flaw::Unproved(reason) => (format!("is not proved: {reason}"), ""),
        };
        Some(
            self.files.error_at(self.listed, format!("rule '{}' {fault}", self.listed.rule.name))
                + details,
        )
    }
}

fn summary(standings: &[Standing], total: usize, tried: usize) -> String {
    let count = |wanted: fn(Standing) -> bool| standings.iter().filter(|&&it| wanted(it)).count();
    let whole = count(|it| it == Standing::WHOLE);
    let narrower = count(|it| matches!(it, Standing::Proved { .. })) - whole;
    let algebraic = standings.len() - whole - narrower;
    let over_reals = count(|it| it == Standing::Algebraic { holds_over_reals: true });
    format!(
        "{total} rules: {whole} proved through 64 bits, {narrower} proved only at narrower types, \
         {algebraic} algebraic ({over_reals} hold over the reals), {} failed\n\
         {tried} were tried now, and {} were on record\n",
        total - standings.len(),
        total - tried,
    )
}
