//! Reads rule files, and places messages in them.

use std::path::PathBuf;

use foldwright_ir::Diagnostic;
use foldwright_rules::{Listed, Rule, RuleSet, list};

use super::Failure;
use super::input::Input;

/// Files of which each may use the definitions of those before it, and their rules.
pub(super) struct RuleFiles {
    files: Vec<Input>,
    pub rules: Vec<Listed>,
}

impl RuleFiles {
    pub fn read(paths: &[PathBuf]) -> Result<Self, Failure> {
        Self::of(paths.iter().map(|path| Input::read(Some(path))).collect::<Result<_, _>>()?)
    }

    pub fn of(files: Vec<Input>) -> Result<Self, Failure> {
        let texts: Vec<&str> = files.iter().map(Input::text).collect::<Result<_, _>>()?;
        let rules = list(&texts).map_err(|(file, error)| files[file].refuse(&error))?;
        Ok(Self { files, rules })
    }

    /// An error at the name of one of the rules.
    pub fn error_at(&self, listed: &Listed, cause: String) -> String {
        let Input { name, bytes } = &self.files[listed.file];
        Diagnostic::error(listed.offset, cause).render(name, bytes)
    }

    /// The rules, for as long as the process lasts, if `check` accepts each.
    pub fn into_set(
        self,
        check: impl Fn(&Rule) -> Result<(), String>,
    ) -> Result<&'static RuleSet, Failure> {
        for listed in &self.rules {
            check(&listed.rule).map_err(|cause| Failure::rendered(self.error_at(listed, cause)))?;
        }
        Ok(Box::leak(Box::new(RuleSet::new(self.rules.into_iter().map(|listed| listed.rule)))))
    }
}
