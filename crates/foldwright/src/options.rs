//! How passes are run.

use std::sync::{Arc, OnceLock};

use foldwright_ir::suggestion;
use foldwright_llvm::rules::UserRules as LlvmRules;
use foldwright_mlir::fold::rules::UserRules as MlirRules;
use foldwright_rewrite::{Controls, rule_family};
use foldwright_rules::RuleSet;

use crate::rule_files::RuleFiles;
use crate::source::Source;
use crate::{Error, Language, catalog};

/// Rewrite rules of your own, in the rule language. They are taken on trust; `foldwright prove`
/// proves them.
///
/// Once they have been used, their memory is kept until the process ends. So parse them once, and
/// clone the handle.
///
/// ```
/// use foldwright::{Module, Options, Rules};
///
/// let rules = Rules::parse("version 1  rule thrice  mul(x, 3) if is_never_undef(x) => add(x, shl(x, 1))")?;
/// let mut module = Module::read("func.func @f(%x: i32) -> i32 {
///   %three = arith.constant 3 : i32
///   %product = arith.muli %x, %three : i32
///   return %product : i32
/// }")?;
/// module.run("canonicalize", &Options::default().rules(rules))?;
/// # Ok::<(), foldwright::Error>(())
/// ```
#[derive(Clone)]
pub struct Rules(Arc<Tables>);

struct Tables {
    files: RuleFiles,
    llvm: OnceLock<&'static LlvmRules>,
    mlir: OnceLock<&'static MlirRules>,
}

impl Rules {
    /// Reads the text of a rule file.
    pub fn parse(text: &str) -> Result<Self, Error> {
        RuleFiles::of(vec![Source::new("<rules>", text.as_bytes())]).map(Self::of)
    }

    pub(crate) fn of(files: RuleFiles) -> Self {
        Self(Arc::new(Tables { files, llvm: OnceLock::new(), mlir: OnceLock::new() }))
    }

    /// The name of each rule, and where it is written.
    pub(crate) fn places(&self) -> impl Iterator<Item = (String, String)> {
        let files = &self.0.files;
        files.rules.iter().map(|it| (it.rule.name.clone(), files.place_of(it)))
    }

    fn lasting_set(&self) -> &'static RuleSet {
        Box::leak(Box::new(RuleSet::new(self.0.files.rules.iter().map(|it| it.rule.clone()))))
    }

    pub(crate) fn for_llvm(&self) -> &'static LlvmRules {
        self.0.llvm.get_or_init(|| Box::leak(Box::new(LlvmRules::new(self.lasting_set()))))
    }

    pub(crate) fn for_mlir(&self) -> Result<&'static MlirRules, Error> {
        for listed in &self.0.files.rules {
            MlirRules::check(&listed.rule).map_err(|cause| self.0.files.error_at(listed, cause))?;
        }
        Ok(self.0.mlir.get_or_init(|| Box::leak(Box::new(MlirRules::new(self.lasting_set())))))
    }
}

/// What a run of passes may use, and what it keeps a record of.
#[derive(Clone, Default)]
#[must_use]
pub struct Options {
    pub(crate) rules: Option<Rules>,
    disabled: Vec<String>,
    fuel: Option<u64>,
    pub(crate) keeps_record: bool,
    explains: bool,
    explained_functions: Vec<String>,
    pub(crate) pure_operations: Vec<String>,
    pub(crate) ignores_optnone: bool,
}

impl Options {
    /// Tries these rules beside the built-in ones.
    pub fn rules(self, rules: Rules) -> Self {
        Self { rules: Some(rules), ..self }
    }

    /// Switches off one rule or fold, by a name that [`built_in_rules`](crate::built_in_rules) or
    /// your own rules give.
    pub fn disable_rule(mut self, name: &str) -> Self {
        self.disabled.push(name.into());
        self
    }

    /// Stops after this many rewrites, so that a bad one can be found by bisection.
    pub fn fuel(self, rewrites: u64) -> Self {
        Self { fuel: Some(rewrites), ..self }
    }

    /// Has the [`Report`](crate::Report) name each rewrite, and time each pass.
    pub fn record(self) -> Self {
        Self { keeps_record: true, ..self }
    }

    /// As [`Self::record`], and also keeps the operations before and after each rewrite.
    pub fn explain(self) -> Self {
        Self { explains: true, ..self.record() }
    }

    /// As [`Self::explain`], but only for the functions that are named in this way.
    pub fn explain_function(mut self, name: &str) -> Self {
        self.explained_functions.push(name.strip_prefix('@').unwrap_or(name).into());
        self.explain()
    }

    /// Says that an MLIR operation of another dialect has no effect, so that it may be merged with
    /// its like and removed when unused. `dialect.*` stands for all of a dialect's.
    pub fn pure_operation(mut self, name: &str) -> Self {
        self.pure_operations.push(name.into());
        self
    }

    /// Optimises LLVM functions that are marked `optnone`, as all from `clang -O0` are.
    pub fn ignore_optnone(self) -> Self {
        Self { ignores_optnone: true, ..self }
    }

    pub(crate) fn controls(&self) -> Result<Controls, Error> {
        if !self.disabled.is_empty() {
            // One command may run passes on both IRs.
            let mut known = catalog::places(Language::Llvm, self.rules.as_ref());
            known.extend(catalog::places(Language::Mlir, None));
            if let Some(name) = self.disabled.iter().find(|it| !known.contains_key(rule_family(it)))
            {
                let hint = suggestion(name, known.keys().map(String::as_str));
                return Err(Error::new(format!(
                    "there is no rule '{name}'{hint}\nnote: `foldwright rules` lists them"
                )));
            }
        }
        Ok(Controls {
            disabled: self.disabled.clone(),
            fuel: self.fuel.map(Into::into),
            keeps_accounts: self.keeps_record,
            explains: self.explains,
            explained_functions: self.explained_functions.clone(),
        })
    }
}
