//! `foldwright mlir-opt`: reads MLIR, runs passes and prints it.

use std::path::PathBuf;

use foldwright_ir::Severity;
use foldwright_mlir::fold::rules::UserRules;
use foldwright_mlir::model::{Message, Module, Report};
use foldwright_mlir::passes::{PASSES, PassInfo, Pipeline};
use foldwright_mlir::text::{PrintOptions, ReadOptions, print_module, read_module};
use foldwright_mlir::verify::verify_module;

use super::flags::{Arguments, Flag};
use super::input::Input;
use super::rule_files::RuleFiles;
use super::{Failure, expectations, failure, output, threads};

const HELP: &str = "\
Usage: foldwright mlir-opt [flags] [input.mlir]

With no input, or with -, reads standard input. A flag takes one dash or two.

  --PASS, --PASS='OPTIONS'       Run a pass; passes run in the order of their flags
  --pass-pipeline=PIPELINE       The passes to run, such as 'builtin.module(func.func(cse))'
  -o FILE                        Write to FILE, which is replaced only on success
  --allow-unregistered-dialect   Accept the generic form of dialects that mlir-opt lacks
  --split-input-file[=MARKER]    Treat the parts between '// -----' lines as separate inputs
  --verify-diagnostics           Compare errors and warnings with the expected-* comments
  --mlir-print-op-generic        Print every operation in the generic form
  --mlir-print-local-scope       Print no aliases
  --mlir-print-debuginfo         Print locations
  --mlir-disable-threading       Use one thread
  --rules FILE                   Add the rules in FILE to --canonicalize
  --threads N                    Use N threads; the output is the same with any number
  --help, --version

Passes:
";
const SPLIT_MARKER: &str = "// -----";

/// What the flags ask for.
#[derive(Default)]
struct Request {
    pipeline: Pipeline,
    has_pass_flags: bool,
    has_pipeline_flag: bool,
    read: ReadOptions,
    split_marker: Option<String>,
    verifies_diagnostics: bool,
    generic: bool,
    local_scope: bool,
    locations: bool,
    is_serial: bool,
    rule_paths: Vec<PathBuf>,
}

/// What came of one part of the input. There is no output after an error.
struct Outcome {
    output: Option<Vec<Vec<u8>>>,
    messages: Vec<Message>,
}

pub(super) fn run(mut arguments: Arguments) -> Result<(), Failure> {
    let mut request = Request::default();
    while let Some(flag) = arguments.next_flag()? {
        match flag.name.as_str() {
            "h" | "help" => return print_help(),
            "version" => return super::print_version(),
            _ => request.take(&flag, &mut arguments)?,
        }
    }
    if request.has_pass_flags && request.has_pipeline_flag {
        return Err(Failure::usage("--pass-pipeline cannot be used with flags that name passes"));
    }
    if !request.rule_paths.is_empty() {
        let set = RuleFiles::read(&request.rule_paths)?.into_set(UserRules::check)?;
        request.pipeline.user_rules = Some(Box::leak(Box::new(UserRules::new(set))));
    }
    let common = arguments.common;
    let input = Input::read(common.input()?)?;
    let asked = if request.is_serial { Some(std::num::NonZeroUsize::MIN) } else { common.threads };
    threads::start(asked, input.bytes.len())?;

    let (text, is_good) = request.process_all(&input)?;
    // As in mlir-opt, the parts that were good are still shown, but no file is written.
    if is_good || common.output.as_deref().is_none_or(|path| path == "-") {
        output::write(common.output.as_deref(), &text)?;
    }
    if is_good { Ok(()) } else { Err(Failure::rendered(String::new())) }
}

fn print_help() -> Result<(), Failure> {
    let line = |pass: &PassInfo| format!("  --{:<29}{}\n", pass.names[0], pass.summary);
    output::print(&format!("{HELP}{}", PASSES.iter().map(line).collect::<String>()))
}

impl Request {
    fn take(&mut self, flag: &Flag, arguments: &mut Arguments) -> Result<(), Failure> {
        let attached = flag.attached.as_deref().unwrap_or_default();
        match flag.name.as_str() {
            "pass-pipeline" | "p" => {
                self.has_pipeline_flag = true;
                self.pipeline.add_text(&arguments.text(flag)?).map_err(Failure::error)?;
            }
            "rules" => self.rule_paths.push(arguments.path(flag)?),
            "split-input-file" => {
                self.split_marker =
                    Some(if attached.is_empty() { SPLIT_MARKER } else { attached }.to_owned());
            }
            "allow-unregistered-dialect" => {
                self.read.allow_unregistered_dialects = flag.switch()?
            }
            "verify-diagnostics" => self.verifies_diagnostics = flag.switch()?,
            "mlir-print-op-generic" => self.generic = flag.switch()?,
            "mlir-print-local-scope" => self.local_scope = flag.switch()?,
            "mlir-print-debuginfo" => self.locations = flag.switch()?,
            "mlir-disable-threading" => self.is_serial = flag.switch()?,
            name => {
                let pass = PassInfo::named(name).ok_or_else(|| flag.unknown())?;
                self.has_pass_flags = true;
                self.pipeline.add_pass(pass, attached).map_err(Failure::error)?;
            }
        }
        Ok(())
    }

    /// The output for all the parts of the input, and whether all were good.
    fn process_all(&self, input: &Input) -> Result<(Vec<Vec<u8>>, bool), Failure> {
        let (mut text, mut is_good) = (Vec::new(), true);
        for (index, part) in
            split(&input.bytes, self.split_marker.as_deref()).into_iter().enumerate()
        {
            if index > 0 {
                text.push(format!("{SPLIT_MARKER}\n").into_bytes());
            }
            let source = &input.bytes[..part.end];
            let Outcome { output, mut messages } = self.process(&input.name, source, part.start)?;
            if self.verifies_diagnostics {
                messages = expectations::compare(source, part.start, messages);
                is_good &= messages.is_empty();
            } else {
                is_good &= output.is_some();
            }
            messages.iter().for_each(|message| failure::tell(&message.render(&input.name, source)));
            text.extend(output.into_iter().flatten());
        }
        Ok((text, is_good))
    }

    /// Reads, changes and prints the text of `source` from `start` on.
    fn process(&self, name: &str, source: &[u8], start: usize) -> Result<Outcome, Failure> {
        let options = ReadOptions { expands_aliases: self.local_scope, ..self.read };
        let mut module = match read_module(source, start, options) {
            Ok(module) => module,
            Err(error) => {
                return Ok(Outcome { output: None, messages: vec![Message::from(*error)] });
            }
        };
        let reports = match verify_module(&module) {
            Ok(()) => self.pipeline.run(&mut module),
            Err(error) => vec![error],
        };
        let has_failed = reports.iter().any(|report| report.severity == Severity::Error);
        let messages = reports.into_iter().map(|report| report.resolve(&module.context)).collect();
        let output = if has_failed { None } else { Some(self.print(&module, name, source)?) };
        if self.split_marker.is_none() {
            // The exit frees the module much faster than dropping it would.
            std::mem::forget(module);
        }
        Ok(Outcome { output, messages })
    }

    fn print(&self, module: &Module, name: &str, source: &[u8]) -> Result<Vec<Vec<u8>>, Failure> {
        if !self.pipeline.is_empty() {
            verify_module(module).map_err(|error: Report| {
                let shown = error.resolve(&module.context).render(name, source);
                Failure::internal(format!("the passes made invalid IR\n{}", shown.trim_end()))
            })?;
        }
        let locations = self.locations.then_some((name, source));
        Ok(print_module(
            module,
            PrintOptions { generic: self.generic, local_scope: self.local_scope, locations },
        ))
    }
}

/// The stretches of `source` between the markers. A marker that goes on with more dashes is none.
fn split(source: &[u8], marker: Option<&str>) -> Vec<std::ops::Range<usize>> {
    let (mut parts, mut start) = (Vec::new(), 0);
    if let Some(marker) = marker.map(str::as_bytes) {
        for found in memchr::memmem::find_iter(source, marker) {
            if source.get(found + marker.len()) != marker.last() {
                parts.push(start..found);
                start = found + marker.len();
            }
        }
    }
    parts.push(start..source.len());
    parts
}
