//! `foldwright prove`: proves rules, and keeps the record of that.

use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use foldwright_prove::rules::{Flaw, Key, Record, Standing, Verdict, prove};
use foldwright_prove::smt::Solver;
use foldwright_rules::Listed;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::iter::{ParallelBridge, ParallelIterator};

use super::flags::Arguments;
use super::{Failure, failure, output, threads};
use crate::catalog::{PROOFS, built_in_sets};
use crate::rule_files::RuleFiles;
use crate::source::Source;

pub(super) const HELP: &str = "\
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

pub(super) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

/// How often a record is saved, so that a run that is interrupted keeps most of its work.
const SAVING_PERIOD: Duration = Duration::from_secs(30);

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
    on_record: Option<Standing>,
    verdict: OnceLock<Verdict>,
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
            _ => return Err(arguments.unknown(&flag)),
        }
    }
    if arguments.common.output.is_some() {
        return Err(Failure::usage("prove takes no -o; --record names the file to write"));
    }
    let sets = match &arguments.common.inputs[..] {
        [] => built_in_sets().into_iter().map(|it| it.1).collect(),
        paths => vec![RuleFiles::read(paths)?],
    };
    threads::start(arguments.common.threads, usize::MAX)?;
    request.prove_sets(&sets)
}

impl Request {
    /// The named record, and the built-in one.
    fn records(&self) -> Result<Vec<Record>, Failure> {
        let named = self
            .record
            .as_deref()
            .filter(|path| path.exists())
            .map(|path| Source::read(Some(path)));
        let built_in = Source { name: "proofs.txt".into(), bytes: PROOFS.into() };
        let read =
            |input: Source| Record::read(input.text()?).map_err(|error| input.refuse(&error));
        named
            .transpose()?
            .into_iter()
            .chain([built_in])
            .map(read)
            .collect::<Result<_, _>>()
            .map_err(Failure::from)
    }

    fn prove_sets(&self, sets: &[RuleFiles]) -> Result<(), Failure> {
        let records = self.records()?;
        let rules =
            sets.iter().flat_map(|files| files.rules.iter().map(move |listed| (files, listed)));
        let entries: Vec<Entry<'_>> = rules
            .map(|(files, listed)| {
                let key = Key::of(&listed.text);
                let on_record = records.iter().find_map(|it| it.get(key));
                Entry { files, listed, key, on_record, verdict: OnceLock::new() }
            })
            .collect();
        let mut open: Vec<&Entry<'_>> =
            entries.iter().filter(|it| self.starts_afresh || it.on_record.is_none()).collect();
        // A new rule is the likeliest to be wrong.
        open.sort_by_key(|it| it.on_record.is_some());
        let standing = || {
            entries
                .iter()
                .filter_map(|it| Some((it.listed.rule.name.as_str(), it.key, it.standing()?)))
        };
        let save = || {
            self.record
                .iter()
                .try_for_each(|path| output::write(Some(path), &[Record::text_of(standing())]))
        };
        let tried = open.len();
        self.prove_entries(open, &save)?;
        save()?;

        let complaints: String = entries.iter().filter_map(Entry::complaint).collect();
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

    fn prove_entries(
        &self,
        entries: Vec<&Entry<'_>>,
        save: &(dyn Fn() -> Result<(), Failure> + Sync),
    ) -> Result<(), Failure> {
        let last_saved = Mutex::new(Instant::now());
        let start = || {
            Solver::start(self.solver.as_deref(), self.timeout.unwrap_or(DEFAULT_TIMEOUT))
                .map_err(Failure::error)
        };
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
            let verdict = prove(&entry.listed.rule, &mut solver).map_err(Failure::error)?;
            entry.verdict.get_or_init(|| verdict);
            bar.inc(1);
            idle().push(solver);
            let mut last_saved = last_saved.lock().expect("a panic ends the process");
            if last_saved.elapsed() > SAVING_PERIOD {
                *last_saved = Instant::now();
                save()?;
            }
            Ok(())
        });
        bar.finish_and_clear();
        outcome
    }
}

impl Entry<'_> {
    fn standing(&self) -> Option<Standing> {
        self.verdict.get().map_or(self.on_record, |verdict| verdict.as_ref().ok().copied())
    }

    fn complaint(&self) -> Option<String> {
        let (fault, details) = match self.verdict.get()?.as_ref().err()? {
            Flaw::Wrong(counterexample) => ("is wrong".to_owned(), counterexample.as_str()),
            Flaw::NeverApplies => ("never applies: its condition cannot be true".to_owned(), ""),
            Flaw::Unproved(reason) => (format!("is not proved: {reason}"), ""),
        };
        let error =
            self.files.error_at(self.listed, format!("rule '{}' {fault}", self.listed.rule.name));
        Some(format!("{error}\n{details}"))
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
