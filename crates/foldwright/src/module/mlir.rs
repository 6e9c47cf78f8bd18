//! Reads MLIR and runs passes on it.

use foldwright_ir::Severity;
use foldwright_mlir::model::{Message, Module};
use foldwright_mlir::passes::Pipeline;
use foldwright_mlir::text::{ReadOptions, read_module};
use foldwright_mlir::verify::verify_module;

use super::Onlooker;
use crate::source::Source;
use crate::view::View;
use crate::{Error, Language, Options, Report};

pub(super) const DEFAULT_PIPELINE: &str = "canonicalize,cse,sccp,\
    func.func(affine-simplify-structures),loop-invariant-code-motion,\
    canonicalize,cse,symbol-dce";

pub(super) const LOWERING: &str = "expand-strided-metadata,lower-affine,convert-scf-to-cf,\
    convert-math-to-llvm,convert-index-to-llvm,convert-arith-to-llvm,finalize-memref-to-llvm,\
    convert-func-to-llvm,convert-cf-to-llvm,convert-ub-to-llvm,reconcile-unrealized-casts";

/// The LLVM IR of a module in the `llvm` dialect, and warnings.
pub(super) fn translate(
    module: &Module,
    source: &Source,
    triple: Option<&str>,
) -> Result<(foldwright_llvm::module::Module, Vec<String>), Error> {
    let (translated, warnings) = foldwright_translate::translate(module, triple)
        .map_err(|it| refusal(&it.resolve(&module.context), source))?;
    Ok((
        translated,
        warnings
            .into_iter()
            .map(|it| it.resolve(&module.context).render(&source.name, &source.bytes))
            .collect(),
    ))
}

pub(crate) fn refusal(message: &Message, source: &Source) -> Error {
    let (text, diagnostic) = (message.render(&source.name, &source.bytes), &message.diagnostic);
    Error::located(&text, &diagnostic.cause, diagnostic.line_and_column(&source.bytes))
}

pub(super) fn read(source: &Source) -> Result<Module, Error> {
    let options = ReadOptions { allow_unregistered_dialects: true, expands_aliases: false };
    let module = read_module(&source.bytes, 0, options).map_err(|it| source.refuse(&it))?;
    verify(&module, source).map(|()| module)
}

pub(super) fn verify(module: &Module, source: &Source) -> Result<(), Error> {
    verify_module(module).map_err(|it| refusal(&it.resolve(&module.context), source))
}

/// Runs the passes, and gives their warnings and any error apart from the report.
pub(crate) fn apply(
    module: &mut Module,
    pipeline: &mut Pipeline,
    options: &Options,
    onlooker: Onlooker<'_>,
) -> Result<(Report, Vec<Message>), Error> {
    let controls = options.controls()?;
    pipeline.user_rules = options.rules.as_ref().map(|it| it.for_mlir()).transpose()?;
    module.context.pure_operations.clone_from(&options.pure_operations);
    let found = match onlooker {
        Some(look) => pipeline.run(
            module,
            &controls,
            Some(&mut |pass, module| look(pass, View::Mlir(module))),
        ),
        None => pipeline.run(module, &controls, None),
    };
    let mut report = Report::default();
    report.add_accounts(found.accounts, Language::Mlir, options);
    Ok((report, found.reports.into_iter().map(|it| it.resolve(&module.context)).collect()))
}

pub(super) fn run(
    module: &mut Module,
    source: &Source,
    text: &str,
    options: &Options,
    onlooker: Onlooker<'_>,
) -> Result<Report, Error> {
    let mut pipeline = Pipeline::default();
    let is_wrapped = text.trim_start().starts_with("builtin.module");
    pipeline
        .add_text(&if is_wrapped { text.into() } else { format!("builtin.module({text})") })
        .map_err(Error::new)?;
    let (mut report, messages) = apply(module, &mut pipeline, options, onlooker)?;
    if let Some(error) = messages.iter().find(|it| it.diagnostic.severity == Severity::Error) {
        return Err(refusal(error, source));
    }
    verify(module, source)
        .map_err(|it| Error::internal(format!("the passes made invalid IR\n{it}")))?;
    report.warnings = messages.iter().map(|it| it.render(&source.name, &source.bytes)).collect();
    Ok(report)
}
