//! A whole input, from a file, from standard input or from memory.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use foldwright_ir::Diagnostic;

use crate::Error;

/// Offsets and handles have 32 bits, one of which some use as a tag.
const MOST_BYTES: u64 = 2 << 30;

pub(crate) struct Source {
    /// What messages call it.
    pub name: String,
    pub bytes: Vec<u8>,
}

impl Source {
    pub fn new(name: &str, bytes: &[u8]) -> Self {
        Self { name: name.into(), bytes: bytes.into() }
    }

    /// Reads the file at `path`, or with none or `-`, standard input.
    pub fn read(path: Option<&Path>) -> Result<Self, Error> {
        match path.filter(|&path| path != "-") {
            Some(path) => Self::read_file(path),
            None => Self::of("<stdin>".into(), read_bounded(io::stdin().lock(), 0)),
        }
    }

    pub fn read_file(path: &Path) -> Result<Self, Error> {
        Self::of(path.display().to_string(), read_file(path))
    }

    fn of(name: String, bytes: io::Result<Vec<u8>>) -> Result<Self, Error> {
        match bytes {
            Ok(bytes) => Ok(Self { name, bytes }),
            Err(cause) => Err(Error::new(format!("cannot read {name}: {cause}"))),
        }
    }

    /// The input as text.
    pub fn text(&self) -> Result<&str, Error> {
        let not_text = |offset| {
            self.refuse(&Diagnostic::error(offset, "this is not UTF-8; save the file as that"))
        };
        str::from_utf8(&self.bytes).map_err(|error| not_text(error.valid_up_to()))
    }

    /// The names of MLIR operations, one to a line. A `#` starts a comment.
    pub fn operation_names(&self) -> Result<Vec<&str>, Error> {
        let text = self.text()?;
        let lines = text.trim_start_matches('\u{feff}').lines();
        let names = lines
            .map(|line| line.split('#').next().unwrap_or_default().trim())
            .filter(|it| !it.is_empty());
        let check = |name| {
            let is_part = |it: char| it.is_ascii_alphanumeric() || "._$".contains(it);
            if str::contains(name, '.')
                && name.strip_suffix(".*").unwrap_or(name).chars().all(is_part)
            {
                return Ok(name);
            }
            let offset = name.as_ptr().addr() - text.as_ptr().addr();
            Err(self.refuse(&Diagnostic::error(
                offset,
                "expected a name such as 'dialect.op' or 'dialect.*'",
            )))
        };
        names.map(check).collect()
    }

    /// A message about this input, in whole lines.
    pub fn render(&self, message: &Diagnostic) -> String {
        message.render(&self.name, &self.bytes)
    }

    pub fn refuse(&self, error: &Diagnostic) -> Error {
        Error::located(&self.render(error), &error.cause, error.line_and_column(&self.bytes))
    }
}

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    read_bounded(file, if metadata.is_file() { metadata.len() } else { 0 })
}

fn read_bounded(source: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    let check = |size: u64| match size {
        0..=MOST_BYTES => Ok(()),
        _ => Err(io::Error::other(format!(
            "it is larger than the limit of {} GiB",
            MOST_BYTES >> 30
        ))),
    };
    check(expected)?;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(expected as usize + 1)?;
    source.take(MOST_BYTES + 1).read_to_end(&mut bytes)?;
    check(bytes.len() as u64)?;
    Ok(bytes)
}
