//! What a run of passes has done.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use foldwright_rewrite::{Account, rule_family};

use crate::{Language, Options, catalog};

/// What a run of passes has to say.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// Each as the command line would print it.
    pub warnings: Vec<String>,
    /// What the `print<...>` passes have written.
    pub printed: String,
    /// In the order of each function's passes, if [`Options::record`] asked for them.
    pub rewrites: Vec<Rewrite>,
    /// For each pass, longest first, if [`Options::record`] asked for them.
    pub times: Vec<PassTime>,
}

/// One rewrite, or several of a pass that leaves the function whole only at its end.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rewrite {
    /// The function's name, without its `@`.
    pub function: String,
    /// The pass that made it.
    pub pass: String,
    /// The name of each rule or fold, with the file and line where it is written. There is none
    /// where the pass only erased or moved operations.
    pub rules: Vec<(String, String)>,
    /// The operations that were changed or erased, if [`Options::explain`] asked for them.
    pub before: Vec<String>,
    /// The operations that were changed or made, likewise.
    pub after: Vec<String>,
}

/// The processor time that one pass took, over all functions and threads.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PassTime {
    /// The pass's name.
    pub pass: String,
    /// How long it took.
    pub time: Duration,
}

/// How often a loop runs each time that it is entered.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TripCount {
    /// The function's name, without its `@`.
    pub function: String,
    /// The header block of an LLVM loop, or the name of an MLIR loop and its place among them.
    pub name: String,
    /// How often the header of an LLVM loop or the body of an MLIR loop runs, if that is constant.
    pub exact: Option<u64>,
    /// A bound on the same.
    pub at_most: Option<u64>,
    /// For an LLVM loop, how often it goes back to its header, in terms of the function's values.
    pub back_edges: Option<String>,
}

impl Report {
    pub(crate) fn add_accounts(
        &mut self,
        accounts: Vec<Account>,
        language: Language,
        options: &Options,
    ) {
        if accounts.is_empty() {
            return;
        }
        let places = catalog::places(language, options.rules.as_ref());
        self.add_times(accounts.iter().map(|it| (it.pass.clone(), it.time)));
        for Account { function, pass, steps, .. } in accounts {
            for step in steps {
                let placed = |(name, caller): (String, &std::panic::Location<'_>)| {
                    let applied =
                        || format!("{}:{}", catalog::within_project(caller.file()), caller.line());
                    let place = places.get(rule_family(&name)).cloned().unwrap_or_else(applied);
                    (name, place)
                };
                let (function, pass, rules) =
                    (function.clone(), pass.clone(), step.rules.into_iter().map(placed).collect());
                self.rewrites.push(Rewrite {
                    function,
                    pass,
                    rules,
                    before: step.before,
                    after: step.after,
                });
            }
        }
    }

    /// Adds what a later run has done.
    pub(crate) fn append(&mut self, mut later: Self) {
        self.warnings.append(&mut later.warnings);
        self.printed += &later.printed;
        self.rewrites.append(&mut later.rewrites);
        self.add_times(later.times.into_iter().map(|it| (it.pass, it.time)));
    }

    fn add_times(&mut self, added: impl Iterator<Item = (String, Duration)>) {
        let mut times: BTreeMap<String, Duration> =
            self.times.drain(..).map(|it| (it.pass, it.time)).collect();
        added.for_each(|(pass, time)| *times.entry(pass).or_default() += time);
        self.times = times.into_iter().map(|(pass, time)| PassTime { pass, time }).collect();
        self.times.sort_by_key(|it| std::cmp::Reverse(it.time));
    }

    /// How often each pass applied each rule, by pass and then by rule.
    pub fn counts(&self) -> BTreeMap<(&str, &str), usize> {
        let mut counts = BTreeMap::new();
        for rewrite in &self.rewrites {
            for (rule, _) in &rewrite.rules {
                *counts.entry((rewrite.pass.as_str(), rule.as_str())).or_default() += 1;
            }
        }
        counts
    }
}

impl Rewrite {
    /// Each rule once, with how often it was applied and where it is written.
    pub(crate) fn tally(&self) -> Vec<(&str, usize, &str)> {
        let mut tally: Vec<(&str, usize, &str)> = Vec::new();
        for (name, place) in &self.rules {
            match tally.iter_mut().find(|it| it.0 == name) {
                Some(entry) => entry.1 += 1,
                None => tally.push((name, 1, place)),
            }
        }
        tally
    }
}

/// A line for the rules, then the lines that went with `-`, and those that came with `+`.
impl fmt::Display for Rewrite {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rule = |(name, count, place)| match count {
            1 => format!("{name} ({place})"),
            _ => format!("{name} x{count} ({place})"),
        };
        let rules = Vec::from_iter(self.tally().into_iter().map(rule)).join(", ");
        let rules = if rules.is_empty() { "clean-up" } else { &rules };
        writeln!(formatter, "@{}: {}: {rules}", self.function.escape_debug(), self.pass)?;
        self.before.iter().try_for_each(|line| writeln!(formatter, "  - {line}"))?;
        self.after.iter().try_for_each(|line| writeln!(formatter, "  + {line}"))
    }
}
