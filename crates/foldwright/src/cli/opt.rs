//! `foldwright opt`: reads LLVM IR, runs passes and prints it.

use foldwright_llvm::passes::{self, Pipeline, Settings};
use foldwright_llvm::rules::UserRules;
use foldwright_llvm::text::{self, ReadOptions};

use super::flags::{Arguments, Common};
use super::input::Input;
use super::rule_files::RuleFiles;
use super::{Failure, failure, output, threads};

const HELP: &str = "\
Usage: foldwright opt [flags] [input.ll]

With no input, or with -, reads standard input. A flag takes one dash or two.

  -passes=PIPELINE, -p    The passes to run, such as 'function(sroa,instcombine)'
  -S                      Write text; needed unless -disable-output is given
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
  -f                      Accepted for opt's sake; changes nothing
  --rules FILE            Add the rules in FILE to instsimplify and instcombine
  --threads N             Use N threads; the output is the same with any number
  --trace-rules           List on standard error each rewrite that was made
  --help, --version
";

/// What the flags ask for.
#[derive(Default)]
struct Request {
    pipeline: Pipeline,
    triple: Option<String>,
    data_layout: Option<String>,
    writes_text: bool,
    disable_output: bool,
    disable_verify: bool,
    settings: Settings,
}

pub(super) fn run(mut arguments: Arguments) -> Result<(), Failure> {
    let mut request = Request::default();
    let (mut pipeline, mut rule_paths) = (None, Vec::new());
    while let Some(flag) = arguments.next_flag()? {
        match flag.name.as_str() {
            "passes" | "p" if pipeline.is_some() => {
                return Err(Failure::usage("-passes is given twice; join the two with a comma"));
            }
            "passes" | "p" => pipeline = Some(arguments.text(&flag)?),
            "rules" => rule_paths.push(arguments.path(&flag)?),
            "mtriple" => request.triple = Some(arguments.text(&flag)?),
            "data-layout" => request.data_layout = Some(arguments.text(&flag)?),
            "S" => request.writes_text = flag.switch()?,
            "disable-output" => request.disable_output = flag.switch()?,
            "disable-verify" => request.disable_verify = flag.switch()?,
            "verify-each" => request.settings.verify_each = flag.switch()?,
            "trace-rules" => request.settings.trace = flag.switch()?,
            "scalar-evolution-classify-expressions" => {
                request.settings.classify_expressions = flag.switch()?;
            }
            "scalar-evolution-max-iterations" => {
                let refusal = |_| Failure::usage(format!("-{} needs a number", flag.name));
                request.settings.executed_trips =
                    arguments.text(&flag)?.parse().map_err(refusal)?;
            }
            // In opt this allows bitcode on a terminal.
            "f" => _ = flag.switch()?,
            "h" | "help" => return print_help(),
            "version" => return super::print_version(),
            name if passes::names().any(|pass| pass == name) => {
                return Err(Failure::error(format!("'-{name}' is no flag; write -passes={name}")));
            }
            _ => return Err(flag.unknown()),
        }
    }
    request.pipeline = pipeline.unwrap_or_default().parse().map_err(Failure::error)?;
    if !request.writes_text && !request.disable_output {
        return Err(Failure::error("cannot write bitcode; pass -S for text, or -disable-output"));
    }
    if !rule_paths.is_empty() {
        let set = RuleFiles::read(&rule_paths)?.into_set(|_| Ok(()))?;
        request.settings.user_rules = Some(Box::leak(Box::new(UserRules::new(set))));
    }
    optimize(&request, &arguments.common)
}

fn print_help() -> Result<(), Failure> {
    output::print(&format!("{HELP}\nPasses: {}\n", Vec::from_iter(passes::names()).join(", ")))
}

fn optimize(request: &Request, common: &Common) -> Result<(), Failure> {
    let mut input = Input::read(common.input()?)?;
    threads::start(common.threads, input.bytes.len())?;
    request.pipeline.prepare();
    let options = ReadOptions {
        identifier: input.name.as_bytes(),
        triple: request.triple.as_deref(),
        data_layout: request.data_layout.as_deref(),
        verify: !request.disable_verify || request.pipeline.starts_by_verifying(),
    };
    let (module, warnings) = text::read(&input.bytes, &options).map_err(|it| input.refuse(&it))?;
    input.warn(&warnings);
    // No later message quotes the text, and its memory can serve the passes.
    input.bytes = Vec::new();
    // The exit frees the module much faster than dropping it would.
    let module = Box::leak(Box::new(module));

    let settings = Settings { verify_output: !request.disable_verify, ..request.settings };
    let report = request.pipeline.run(module, settings);
    failure::tell(&report.trace);
    failure::tell(&report.printed);
    input.warn(&report.warnings);
    match report.invalid {
        Some(cause) if options.verify => Err(Failure::internal(cause)),
        Some(cause) => Err(Failure::error(format!("{cause}\nnote: the input was not verified"))),
        None if request.disable_output => Ok(()),
        None => output::write_with(common.output.as_deref(), |sink| text::print_to(module, sink)),
    }
}
