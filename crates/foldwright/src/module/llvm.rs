//! Reads LLVM IR and runs passes on it.

use foldwright_llvm::bitcode::{self, is_bitcode};
use foldwright_llvm::module::Module;
use foldwright_llvm::passes::{Pipeline, Settings};
use foldwright_llvm::text::{self, ReadOptions};

use super::Onlooker;
use crate::source::Source;
use crate::view::View;
use crate::{Error, Language, Options, Report, Rules};

pub(super) const DEFAULT_PIPELINE: &str = "always-inline,\
    function(lower-expect,simplifycfg,sroa,early-cse),\
    cgscc(inline,function(sroa,early-cse<memssa>,simplifycfg,instcombine,sccp,\
    loop(loop-rotate,indvars,loop-deletion),simplifycfg,instcombine)),\
    function(lower-constant-intrinsics,early-cse<memssa>,adce,\
    simplifycfg<switch-range-to-icmp>,instcombine),\
    globaldce";

/// The input as it is, and verified.
pub(crate) const VERIFIED: ReadOptions<'static> =
    ReadOptions { identifier: &[], triple: None, data_layout: None, verify: true };

/// The module, and the reader's warnings.
pub(crate) fn read(
    source: &Source,
    options: ReadOptions<'_>,
) -> Result<(Module, Vec<String>), Error> {
    let options = ReadOptions { identifier: source.name.as_bytes(), ..options };
    let read = if is_bitcode(&source.bytes) { bitcode::read } else { text::read };
    let (module, warnings) = read(&source.bytes, &options).map_err(|it| source.refuse(&it))?;
    Ok((module, warnings.iter().map(|it| source.render(it)).collect()))
}

pub(crate) fn run(
    module: &mut Module,
    source: &Source,
    pipeline: &Pipeline,
    settings: Settings<'_>,
    options: &Options,
    onlooker: Onlooker<'_>,
) -> Result<Report, Error> {
    let controls = &options.controls()?;
    if options.ignores_optnone {
        module.ignore_optnone();
    }
    let settings =
        Settings { controls, user_rules: options.rules.as_ref().map(Rules::for_llvm), ..settings };
    let found = match onlooker {
        Some(look) => {
            pipeline.run(module, settings, Some(&mut |pass, module| look(pass, View::Llvm(module))))
        }
        None => pipeline.run(module, settings, None),
    };
    match found.invalid {
        Some(cause) if settings.verify_output => return Err(Error::internal(cause)),
        Some(cause) => {
            return Err(Error::new(format!("{cause}\nnote: the input was not verified")));
        }
        None => {}
    }
    let warnings = found.warnings.iter().map(|it| source.render(it)).collect();
    let mut report = Report { warnings, printed: found.printed, ..Report::default() };
    report.add_accounts(found.accounts, Language::Llvm, options);
    Ok(report)
}
