//! The passes, and the registry that the command line finds them in.

mod affine;
mod canonicalize;
mod cse;
mod hoist;
mod lower;
mod options;
mod pipeline;
mod run;
mod sccp;
mod single_fold;
mod symbol_dce;

use foldwright_ir::{Body, BodyId};
use foldwright_rewrite::{Controls, Step, Work};

pub use self::options::Options;
pub use self::pipeline::Pipeline;
pub use self::run::{Findings, Onlooker};
use crate::dialects::OpKind;
use crate::fold::rules::UserRules;
use crate::model::{Declaration, MlirContext, Module, Nested, Report, Symbols};

/// Every pass, by name.
pub static PASSES: &[PassInfo] = &[
    affine::LOWER,
    affine::RAISE,
    affine::SIMPLIFY,
    canonicalize::PASS,
    lower::ARITH_TO_LLVM,
    lower::CF_TO_LLVM,
    lower::FUNC_TO_LLVM,
    lower::INDEX_TO_LLVM,
    lower::MATH_TO_LLVM,
    lower::SCF_TO_CF,
    lower::ALL_TO_LLVM,
    lower::UB_TO_LLVM,
    lower::EXPAND_METADATA,
    lower::MEMREF_TO_LLVM,
    lower::RECONCILE_CASTS,
    cse::PASS,
    hoist::PASS,
    sccp::PASS,
    single_fold::PASS,
    symbol_dce::PASS,
];

/// One entry of [`PASSES`].
pub struct PassInfo {
    /// The flag without its dashes, and any older spellings after it.
    pub names: &'static [&'static str],
    /// One line for `--help`.
    pub summary: &'static str,
    /// The only kind of operation that the pass runs on, if there is one.
    pub anchor: Option<OpKind>,
    /// Takes the options that it knows. Any that is left is an error.
    pub build: fn(&mut Options) -> Result<Pass, String>,
}

/// What a pass gives: nothing, or the error that stops the pipeline.
pub type Outcome = Result<(), Report>;

type BodyFn = dyn Fn(&mut Body, &mut Scope<'_>) -> Outcome + Send + Sync;
type ModuleFn = dyn Fn(&mut Module, Nested, &mut Vec<Report>) -> Outcome + Send + Sync;

/// A pass with its options.
pub enum Pass {
    /// See [`Pass::on_bodies`].
    Bodies(Box<BodyFn>),
    /// See [`Pass::on_module`].
    Module(Box<ModuleFn>),
}

impl Pass {
    /// A pass that runs in parallel on the body of the operation that it is given and on every body
    /// nested in that: functions, with no block if they are declarations, and modules too. A body
    /// goes through consecutive passes of this kind while it is in cache.
    pub fn on_bodies(
        run: impl Fn(&mut Body, &mut Scope<'_>) -> Outcome + Send + Sync + 'static,
    ) -> Self {
        Self::Bodies(Box::new(run))
    }

    /// A pass that runs alone, with the operation that it is given and a list for its warnings.
    /// [`Module::map_bodies`] lets it do a part of its work in parallel.
    pub fn on_module(
        run: impl Fn(&mut Module, Nested, &mut Vec<Report>) -> Outcome + Send + Sync + 'static,
    ) -> Self {
        Self::Module(Box::new(run))
    }
}

/// What a pass sees besides the body that it edits. It is as it was when the stage began.
pub struct Scope<'a> {
    pub context: &'a MlirContext,
    pub symbols: &'a Symbols,
    pub body: BodyId,
    /// The function or module whose body this is.
    pub owner: Declaration,
    pub user_rules: Option<&'static UserRules>,
    pub controls: &'a Controls,
    pub warnings: Vec<Report>,
    /// What the current pass has done, if that is to be kept.
    pub steps: Vec<Step>,
}

impl<'a> Scope<'a> {
    /// The name of the function or module, which is empty if it has none.
    pub fn name(&self) -> &'a [u8] {
        let context = self.context;
        let name = self.owner.property(context, "sym_name").and_then(|it| context.as_string(it));
        name.map_or(&[], |name| context.text(name))
    }

    /// Adds a warning if `pass` has used up its budget on this body.
    pub fn warn_if_spent(&mut self, pass: &str, work: &Work<'_>) {
        if !work.is_spent() {
            return;
        }
        let name = Some(self.name())
            .filter(|it| !it.is_empty())
            .map(|it| format!("@{}", it.escape_ascii()));
        let message = work.warning(pass, name.as_deref().unwrap_or("the module"));
        self.warnings.extend(message.map(|message| Report::warning(self.owner.location, message)));
    }
}
