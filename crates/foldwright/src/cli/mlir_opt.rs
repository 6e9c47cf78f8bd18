//! `foldwright mlir-opt`: reads MLIR, runs passes and prints it.

use foldwright_ir::Severity;
use foldwright_mlir::model::{Message, Module, Report};
use foldwright_mlir::passes::{PASSES, PassInfo, Pipeline};
use foldwright_mlir::text::{PrintOptions, ReadOptions, print_module, read_module};
use foldwright_mlir::verify::verify_module;

use super::flags::{Arguments, Flag};
use super::watching::{self, Watching};
use super::{Failure, expectations, failure, output, threads};
use crate::module::mlir;
use crate::source::Source;
use crate::view::View;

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
  --list-passes                  List the passes
  --threads N                    Use N threads; the output is the same with any number
  --help, --version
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
    watching: Watching,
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
            "list-passes" | "print-passes" => return output::print(&pass_list()),
            _ => request.take(&flag, &mut arguments)?,
        }
    }
    if request.has_pass_flags && request.has_pipeline_flag {
        return Err(Failure::usage("--pass-pipeline cannot be used with flags that name passes"));
    }
    request.watching.prepare()?;
    let common = arguments.common;
    let input = Source::read(common.input()?)?;
    let asked = if request.is_serial { Some(std::num::NonZeroUsize::MIN) } else { common.threads };
    threads::start(asked, input.bytes.len())?;

    let (text, is_good) = request.process_all(&input)?;
    // As in mlir-opt, the parts that were good are still shown, but no file is written.
    if is_good || common.output.as_deref().is_none_or(|path| path == "-") {
        output::write(common.output.as_deref(), &text)?;
    }
    if is_good { Ok(()) } else { Err(Failure::rendered(String::new())) }
}

fn pass_list() -> String {
    PASSES.iter().map(|pass| format!("  --{:<29}{}\n", pass.names[0], pass.summary)).collect()
}

pub(super) fn help() -> String {
    format!("{HELP}{}\nPasses:\n{}", watching::HELP, pass_list())
}

impl Request {
    fn take(&mut self, flag: &Flag, arguments: &mut Arguments) -> Result<(), Failure> {
        let attached = flag.attached.as_deref().unwrap_or_default();
        match flag.name.as_str() {
            "pass-pipeline" | "p" => {
                self.has_pipeline_flag = true;
                self.pipeline.add_text(&arguments.text(flag)?).map_err(Failure::error)?;
            }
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
            // The input and the output are always verified, and these ask for no other result.
            "verify-each" | "verify-roundtrip" | "mlir-print-op-on-diagnostic" => {
                _ = flag.switch()?
            }
            _ if self.watching.take(flag, arguments)? => {}
            name => {
                let pass = PassInfo::named(name).ok_or_else(|| arguments.unknown(flag))?;
                self.has_pass_flags = true;
                self.pipeline.add_pass(pass, attached).map_err(Failure::error)?;
            }
        }
        Ok(())
    }

    /// The output for all the parts of the input, and whether all were good.
    fn process_all(&mut self, input: &Source) -> Result<(Vec<Vec<u8>>, bool), Failure> {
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
    fn process(&mut self, name: &str, source: &[u8], start: usize) -> Result<Outcome, Failure> {
        let options = ReadOptions { expands_aliases: self.local_scope, ..self.read };
        let mut module = match read_module(source, start, options) {
            Ok(module) => module,
            Err(error) => {
                return Ok(Outcome { output: None, messages: vec![Message::from(*error)] });
            }
        };
        let messages = match verify_module(&module) {
            Ok(()) => {
                let first = self.watching.start(View::Mlir(&module));
                let (report, messages) = self.watching.watch(first, |options, onlooker| {
                    mlir::apply(&mut module, &mut self.pipeline, options, onlooker)
                })?;
                if !messages.iter().any(is_error) {
                    self.watching.finish(name, View::Mlir(&module), &report)?;
                }
                messages
            }
            Err(error) => vec![error.resolve(&module.context)],
        };
        let output = if messages.iter().any(is_error) {
            None
        } else {
            Some(self.print(&module, name, source)?)
        };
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

fn is_error(message: &Message) -> bool {
    message.diagnostic.severity == Severity::Error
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
