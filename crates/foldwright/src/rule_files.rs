//! Reads rule files, and places messages in them.

use std::path::PathBuf;

use foldwright_ir::Diagnostic;
use foldwright_rules::{Listed, list};

use crate::Error;
use crate::source::Source;

/// Files of which each may use the definitions of those before it, and their rules.
pub(crate) struct RuleFiles {
    files: Vec<Source>,
    pub rules: Vec<Listed>,
}

impl RuleFiles {
    pub fn read(paths: &[PathBuf]) -> Result<Self, Error> {
        Self::of(paths.iter().map(|path| Source::read(Some(path))).collect::<Result<_, _>>()?)
    }

    pub fn of(files: Vec<Source>) -> Result<Self, Error> {
        let texts: Vec<&str> = files.iter().map(Source::text).collect::<Result<_, _>>()?;
        let rules = list(&texts).map_err(|(file, error)| files[file].refuse(&error))?;
        Ok(Self { files, rules })
    }

    /// An error at the name of one of the rules.
    pub fn error_at(&self, listed: &Listed, cause: String) -> Error {
        self.files[listed.file].refuse(&Diagnostic::error(listed.offset, cause))
    }

    /// The file and line of one of the rules.
    pub fn place_of(&self, listed: &Listed) -> String {
        let Source { name, bytes } = &self.files[listed.file];
        format!("{name}:{}", 1 + memchr::memchr_iter(b'\n', &bytes[..listed.offset]).count())
    }
}
