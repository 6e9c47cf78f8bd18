//! `foldwright simplify`: runs a good pipeline on a file of either IR.

use std::io::IsTerminal;
use std::path::Path;
use std::time::{Duration, Instant};

use foldwright_llvm::bitcode::is_bitcode;
use indicatif::ProgressBar;

use super::flags::Arguments;
use super::watching::Watching;
use super::{Failure, failure, output, threads};
use crate::source::Source;
use crate::{Language, Module};

pub(super) const HELP: &str = "\
Usage: foldwright simplify [flags] [FILE]

Simplifies LLVM IR or MLIR, whichever FILE holds. With no file, or with -, reads standard input.
The output has the form of the input, unless its name ends in .ll or .bc. MLIR is then lowered,
translated to LLVM IR and simplified again.

  -o FILE                  Write to FILE, which is replaced only on success
  --mtriple TRIPLE         The target of the LLVM IR that MLIR becomes
  --print-pipeline         Print the passes that would run, and stop
  --quiet                  Print no summary and no progress on a terminal
  --threads N              Use N threads; the output is the same with any number
  --help, --version
";

/// An input that is smaller than this is done before anyone would wonder.
const LEAST_SLOW_INPUT: usize = 4 << 20;

pub(super) fn run(mut arguments: Arguments) -> Result<(), Failure> {
    let (mut watching, mut is_quiet, mut prints_pipeline) = (Watching::default(), false, false);
    let mut triple = None;
    while let Some(flag) = arguments.next_flag()? {
        match flag.name.as_str() {
            "quiet" | "q" => is_quiet = flag.switch()?,
            "mtriple" => triple = Some(arguments.text(&flag)?),
            "print-pipeline" => prints_pipeline = flag.switch()?,
            _ if watching.take(&flag, &mut arguments)? => {}
            _ => return Err(arguments.unknown(&flag)),
        }
    }
    watching.prepare()?;
    let (common, start) = (&arguments.common, Instant::now());
    let source = Source::read(common.input()?)?;
    let (path, is_given_bitcode) = (common.output.as_deref(), is_bitcode(&source.bytes));
    let (name, talks) = (source.name.clone(), !is_quiet && std::io::stderr().is_terminal());
    threads::start(common.threads, source.bytes.len())?;
    let progress = Progress::new(talks && source.bytes.len() >= LEAST_SLOW_INPUT);
    progress.show("reading");
    // The exit frees the module much faster than dropping it would.
    let mut module = Box::leak(Box::new(Module::of(source, None)?));
    module.warnings().iter().for_each(|warning| failure::tell(warning));
    let pipeline = module.language().default_pipeline();
    if prints_pipeline {
        return output::print(&format!("{pipeline}\n"));
    }
    let form = Form::for_output(path, module.language(), is_given_bitcode)?;
    let lowers = module.language() == Language::Mlir && form != Form::Mlir;
    if triple.is_some() && !lowers {
        return Err(Failure::usage("--mtriple is only for MLIR that becomes LLVM IR"));
    }
    if !watching.options().ignores_optnone && module.view().is_all_optnone() {
        failure::tell(&format!(
            "{name}: note: every function is marked optnone, as clang -O0 does, and is left as it is; \
             pass --ignore-optnone to simplify them\n"
        ));
    }
    let (size, first) = (talks.then(|| module.view().size()), watching.start(module.view()));
    progress.show("simplifying");
    let mut report = watching
        .watch(first, |options, onlooker| module.run_watched(pipeline, options, onlooker))?;
    if lowers {
        progress.show("lowering");
        report.append(
            watching
                .watch(Vec::new(), |options, onlooker| module.lower_watched(options, onlooker))?,
        );
        module = Box::leak(Box::new(module.translate(triple.as_deref())?));
        report.warnings.extend_from_slice(module.warnings());
        progress.show("simplifying");
        let pipeline = Language::Llvm.default_pipeline();
        report.append(watching.watch(Vec::new(), |options, onlooker| {
            module.run_watched(pipeline, options, onlooker)
        })?);
    }
    drop(progress);
    watching.finish(&name, module.view(), &report)?;
    output::write(
        path,
        &if form == Form::Bitcode { vec![module.to_bitcode()?] } else { module.text_pieces()? },
    )?;
    if let Some(before) = size {
        let (after, milliseconds) = (module.view().size(), start.elapsed().as_millis());
        failure::tell(&format!(
            "{name}: {before} operations became {after} in {milliseconds} ms\n"
        ));
    }
    Ok(())
}

/// What is written.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Text,
    Bitcode,
    Mlir,
}

impl Form {
    fn for_output(
        path: Option<&Path>,
        language: Language,
        is_given_bitcode: bool,
    ) -> Result<Self, Failure> {
        let extension = path.and_then(Path::extension).map(|it| it.to_ascii_lowercase());
        Ok(match (extension.as_ref().and_then(|it| it.to_str()), language) {
            (Some("ll"), _) => Self::Text,
            (Some("bc"), _) => Self::Bitcode,
            (_, Language::Mlir) => Self::Mlir,
            (Some("mlir"), Language::Llvm) => {
                return Err(Failure::error("LLVM IR cannot be written as MLIR"));
            }
            _ if is_given_bitcode => {
                output::refuse_terminal(path, "pass -o FILE.bc, or -o FILE.ll for text")
                    .map(|()| Self::Bitcode)?
            }
            _ => Self::Text,
        })
    }
}

/// A spinner that names the phase and the time so far, and goes when this does.
struct Progress(Option<ProgressBar>);

impl Progress {
    fn new(is_shown: bool) -> Self {
        let style = indicatif::ProgressStyle::with_template("{spinner} {msg} {elapsed}");
        let bar = is_shown.then(|| {
            ProgressBar::new_spinner().with_style(style.expect("the template is well formed"))
        });
        Self(bar.inspect(|bar| bar.enable_steady_tick(Duration::from_millis(100))))
    }

    fn show(&self, phase: &'static str) {
        self.0.iter().for_each(|bar| bar.set_message(phase));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.iter().for_each(ProgressBar::finish_and_clear);
    }
}
