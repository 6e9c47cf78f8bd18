//! `foldwright opt`: reads LLVM IR, runs passes and prints it.

use foldwright_llvm::bitcode;
use foldwright_llvm::passes::{self, Pipeline, Settings};
use foldwright_llvm::text::{self, ReadOptions};

use super::flags::{Arguments, Common};
use super::watching::{self, Watching};
use super::{Failure, failure, output, threads};
use crate::module::llvm;
use crate::source::Source;
use crate::view::View;

/// These only switch on LLVM's checks of its own analyses, which we do not keep between passes.
const SELF_CHECKS: [&str; 11] = [
    "simplifycfg-require-and-preserve-domtree",
    "verify-analysis-invalidation",
    "verify-assumption-cache",
    "verify-cfg-preserved",
    "verify-dom-info",
    "verify-indvars",
    "verify-loop-info",
    "verify-loop-lcssa",
    "verify-memoryssa",
    "verify-scev",
    "verify-scev-strict",
];

const HELP: &str = "\
Usage: foldwright opt [flags] [input.ll | input.bc]

With no input, or with -, reads standard input. A flag takes one dash or two.

  -passes=PIPELINE, -p    The passes to run, such as 'function(sroa,instcombine)'
  -S                      Write text, and not bitcode
  -o FILE                 Write to FILE, which is replaced only on success
  -disable-output         Write nothing
  -disable-verify         Verify neither the input nor the output
  -verify-each            Verify after each pass
  -mtriple=TRIPLE         Override the module's target triple
  -data-layout=LAYOUT     Override the module's data layout
  -scalar-evolution-classify-expressions=0
                          Make print<scalar-evolution> list only the loops' counts
  -scalar-evolution-max-iterations=N
                          Run a loop for up to N trips to count it (1024)
  -f                      Write bitcode even to a terminal
  --print-passes          List the passes
  --threads N             Use N threads; the output is the same with any number
  --help, --version
";

/// What the flags ask for.
#[derive(Default)]
struct Request {
    pipeline: Pipeline,
    triple: Option<String>,
    data_layout: Option<String>,
    writes_text: bool,
    is_forced: bool,
    disable_output: bool,
    disable_verify: bool,
    settings: Settings<'static>,
    watching: Watching,
}

pub(super) fn run(mut arguments: Arguments) -> Result<(), Failure> {
    let mut request = Request::default();
    let mut pipeline = None;
    while let Some(flag) = arguments.next_flag()? {
        match flag.name.as_str() {
            "passes" | "p" if pipeline.is_some() => {
                return Err(Failure::usage("-passes is given twice; join the two with a comma"));
            }
            "passes" | "p" => pipeline = Some(arguments.text(&flag)?),
            "mtriple" => request.triple = Some(arguments.text(&flag)?),
            "data-layout" => request.data_layout = Some(arguments.text(&flag)?),
            "S" => request.writes_text = flag.switch()?,
            "disable-output" => request.disable_output = flag.switch()?,
            "disable-verify" => request.disable_verify = flag.switch()?,
            "verify-each" => request.settings.verify_each = flag.switch()?,
            "scalar-evolution-classify-expressions" => {
                request.settings.classify_expressions = flag.switch()?;
            }
            "scalar-evolution-max-iterations" => {
                request.settings.executed_trips = arguments.number(&flag)?
            }
            "f" => request.is_forced = flag.switch()?,
            "print-passes" => {
                return output::print(
                    &passes::names().map(|it| format!("{it}\n")).collect::<String>(),
                );
            }
            level @ ("O0" | "O1" | "O2" | "O3" | "Os" | "Oz") => {
                pipeline = Some(format!("default<{level}>"))
            }
            name if SELF_CHECKS.contains(&name) => _ = flag.switch()?,
            _ if request.watching.take(&flag, &mut arguments)? => {}
            name if passes::names().any(|pass| pass == name) => {
                return Err(Failure::error(format!("'-{name}' is no flag; write -passes={name}")));
            }
            _ => return Err(arguments.unknown(&flag)),
        }
    }
    request.pipeline = pipeline.unwrap_or_default().parse().map_err(Failure::error)?;
    if !request.writes_text && !request.disable_output && !request.is_forced {
        output::refuse_terminal(
            arguments.common.output.as_deref(),
            "pass -S for text, -o FILE, or -f",
        )?;
    }
    request.watching.prepare()?;
    optimize(request, &arguments.common)
}

pub(super) fn help() -> String {
    let passes = Vec::from_iter(passes::names()).join(", ");
    format!("{HELP}{}\nPasses: {passes}\n", watching::HELP)
}

fn optimize(mut request: Request, common: &Common) -> Result<(), Failure> {
    let mut input = Source::read(common.input()?)?;
    threads::start(common.threads, input.bytes.len())?;
    let options = ReadOptions {
        triple: request.triple.as_deref(),
        data_layout: request.data_layout.as_deref(),
        verify: !request.disable_verify
            || request.pipeline.starts_by_verifying()
            || !request.writes_text && !request.disable_output,
        ..llvm::VERIFIED
    };
    let (module, warnings) = llvm::read(&input, options)?;
    warnings.iter().for_each(|warning| failure::tell(warning));
    // No later message quotes the text, and its memory can serve the passes.
    input.bytes = Vec::new();
    // The exit frees the module much faster than dropping it would.
    let module = Box::leak(Box::new(module));

    let settings = Settings { verify_output: !request.disable_verify, ..request.settings };
    let first = request.watching.start(View::Llvm(module));
    let report = request.watching.watch(first, |options, onlooker| {
        llvm::run(module, &input, &request.pipeline, settings, options, onlooker)
    })?;
    request.watching.finish(&input.name, View::Llvm(module), &report)?;
    let path = common.output.as_deref();
    match (request.disable_output, request.writes_text) {
        (true, _) => Ok(()),
        (_, true) => output::write_with(path, |sink| text::print_to(module, sink)),
        _ => output::write(path, &[bitcode::write(module)]),
    }
}
