//! `foldwright mlir-translate`: turns MLIR's `llvm` dialect into LLVM IR.

use super::flags::Arguments;
use super::{Failure, failure, output, threads};
use crate::source::Source;
use crate::{Language, Module};

pub(super) const HELP: &str = "\
Usage: foldwright mlir-translate --mlir-to-llvmir [flags] [input.mlir]

With no input, or with -, reads standard input.

  --mlir-to-llvmir     Translate the llvm dialect to LLVM IR; there is no other translation
  -o FILE              Write to FILE, which is replaced only on success
  --mtriple TRIPLE     The target, which also gives the data layout unless the module states one
  --threads N          Use N threads; the output is the same with any number
  --help, --version
";

pub(super) fn run(mut arguments: Arguments) -> Result<(), Failure> {
    let (mut is_asked, mut triple) = (false, None);
    while let Some(flag) = arguments.next_flag()? {
        match flag.name.as_str() {
            "mlir-to-llvmir" => is_asked = flag.switch()?,
            "mtriple" => triple = Some(arguments.text(&flag)?),
            _ => return Err(arguments.unknown(&flag)),
        }
    }
    if !is_asked {
        return Err(Failure::usage("name the translation: --mlir-to-llvmir"));
    }
    let source = Source::read(arguments.common.input()?)?;
    threads::start(arguments.common.threads, source.bytes.len())?;
    // The exit frees the modules much faster than dropping them would.
    let module = Box::leak(Box::new(Module::of(source, Some(Language::Mlir))?));
    let translated = Box::leak(Box::new(module.translate(triple.as_deref())?));
    translated.warnings().iter().for_each(|warning| failure::tell(warning));
    output::write(arguments.common.output.as_deref(), &translated.text_pieces()?)
}
