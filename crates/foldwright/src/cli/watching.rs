//! The flags that steer a run of passes or show what it does, which three tools share.

use std::collections::BTreeSet;
use std::path::PathBuf;

use foldwright_rewrite::rule_family;

use super::flags::{Arguments, Flag};
use super::{Failure, failure, output};
use crate::html::Page;
use crate::module::Onlooker;
use crate::rule_files::RuleFiles;
use crate::source::Source;
use crate::view::View;
use crate::{Language, Options, Report, Rules};

pub(super) const HELP: &str = "
Rules:
  --rules FILE             Try the rules in FILE beside the built-in ones
  --disable-rule NAME      Switch off one rule; `foldwright rules` lists them
  --fuel N                 Stop after N rewrites
  --pure-ops FILE          MLIR: the operations that FILE names, one to a line, have no effect
  --ignore-optnone         LLVM: optimise functions that are marked optnone

Seeing what happens, on standard error:
  --explain                Each rewrite: its rule, and the operations before and after
  --explain-function NAME  The same, only in this function
  --explain-rule NAME      The same, only for this rule
  --trace-rules            The rule of each rewrite
  --stats                  How often each rule fired
  --time-passes            The time of each pass; also --mlir-timing
  --print-after-all        Each function after each pass; also --mlir-print-ir-after-all
  --print-changed          The same, only where it changed; also --mlir-print-ir-after-change
  --report FILE            Write a page with each function before and after
";

/// The name and the text of each function.
type Texts = Vec<(String, String)>;

#[derive(Default)]
pub(super) struct Watching {
    options: Options,
    rule_paths: Vec<PathBuf>,
    explains: bool,
    explained_rules: Vec<String>,
    traces: bool,
    counts: bool,
    times: bool,
    dumps_all: bool,
    dumps_changes: bool,
    page: Option<PathBuf>,
    /// The functions and their size before the first pass, if a page is to show them.
    first: Option<(Texts, usize)>,
}

impl Watching {
    /// Takes a flag, if it is one of these.
    pub fn take(&mut self, flag: &Flag, arguments: &mut Arguments) -> Result<bool, Failure> {
        let options = self.options.clone();
        match flag.name.as_str() {
            "rules" => self.rule_paths.push(arguments.path(flag)?),
            "disable-rule" => self.options = options.disable_rule(&arguments.text(flag)?),
            "fuel" => self.options = options.fuel(arguments.number(flag)?),
            "pure-ops" => {
                let file = Source::read_file(&arguments.path(flag)?)?;
                self.options =
                    file.operation_names()?.into_iter().fold(options, Options::pure_operation);
            }
            "ignore-optnone" => self.options.ignores_optnone = flag.switch()?,
            "explain" => self.explains = flag.switch()?,
            "explain-function" => {
                (self.explains, self.options) =
                    (true, options.explain_function(&arguments.text(flag)?))
            }
            "explain-rule" => {
                self.explains = true;
                self.explained_rules.push(arguments.text(flag)?);
            }
            "trace-rules" => self.traces = flag.switch()?,
            "stats" | "mlir-pass-statistics" => self.counts = flag.switch()?,
            "time-passes" | "mlir-timing" => self.times = flag.switch()?,
            "print-after-all" | "mlir-print-ir-after-all" => self.dumps_all = flag.switch()?,
            "print-changed" if flag.attached.as_deref() == Some("quiet") => {
                self.dumps_changes = true
            }
            "print-changed" | "mlir-print-ir-after-change" => self.dumps_changes = flag.switch()?,
            "report" => self.page = Some(arguments.path(flag)?),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Reads the rule files, once all flags are taken.
    pub fn prepare(&mut self) -> Result<(), Failure> {
        if !self.rule_paths.is_empty() {
            self.options.rules = Some(Rules::of(RuleFiles::read(&self.rule_paths)?));
        }
        self.options.keeps_record |=
            self.traces || self.counts || self.times || self.page.is_some();
        if self.explains {
            self.options = self.options.clone().explain();
        }
        Ok(())
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Looks at the module before the first pass. Gives what [`Self::watch`] needs.
    pub fn start(&mut self, module: View<'_>) -> Texts {
        self.first = self.page.is_some().then(|| (module.function_texts(), module.size()));
        if self.dumps_changes { module.function_texts() } else { Vec::new() }
    }

    /// Calls `run` with the options, and with an onlooker if functions are to be printed.
    pub fn watch<T>(&self, first: Texts, run: impl FnOnce(&Options, Onlooker<'_>) -> T) -> T {
        let mut known = BTreeSet::from_iter(first);
        let mut dump = |pass: &str, module: View<'_>| {
            let texts = module.function_texts();
            for (name, text) in
                texts.iter().filter(|it| !self.dumps_changes || !known.contains(*it))
            {
                let name = name.escape_debug();
                failure::tell(&match module.language() {
                    Language::Llvm => format!("; *** IR Dump After {pass} on {name} ***\n{text}"),
                    Language::Mlir => {
                        format!("// -----// IR Dump After {pass} on {name} //----- //\n{text}\n")
                    }
                });
            }
            known = BTreeSet::from_iter(texts);
        };
        run(&self.options, (self.dumps_all || self.dumps_changes).then_some(&mut dump))
    }

    /// Prints and writes all that was asked for.
    pub fn finish(&self, input: &str, module: View<'_>, report: &Report) -> Result<(), Failure> {
        let is_wanted = |rule: &(String, String)| {
            self.explained_rules.iter().any(|it| *it == rule.0 || it == rule_family(&rule.0))
        };
        let mut text = String::new();
        for rewrite in &report.rewrites {
            let is_shown =
                self.explains && !(rewrite.before.is_empty() && rewrite.after.is_empty());
            if is_shown && (self.explained_rules.is_empty() || rewrite.rules.iter().any(is_wanted))
            {
                text += &rewrite.to_string();
            }
            for (rule, _) in rewrite.rules.iter().filter(|_| self.traces) {
                text +=
                    &format!("@{}: {}: {rule}\n", rewrite.function.escape_debug(), rewrite.pass);
            }
        }
        text += &report.printed;
        text.extend(report.warnings.iter().map(String::as_str));
        for ((pass, rule), count) in report.counts().into_iter().filter(|_| self.counts) {
            text += &format!("{count:8} {pass} - {rule}\n");
        }
        if self.times {
            text += "Processor time by pass\n";
            text.extend(
                report
                    .times
                    .iter()
                    .map(|it| format!("{:10.3} ms  {}\n", 1000.0 * it.time.as_secs_f64(), it.pass)),
            );
        }
        failure::tell(&text);
        let Some((before, size)) = &self.first else { return Ok(()) };
        let (after, trip_counts) = (&module.function_texts(), &module.trip_counts());
        let page =
            Page { input, before, after, sizes: [*size, module.size()], report, trip_counts };
        output::write(self.page.as_deref(), &[page.to_string()])
    }
}
