//! Reads the whole input, from a file or from standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use foldwright_ir::Diagnostic;

use super::{Failure, failure};

/// Offsets and handles have 32 bits, one of which some use as a tag.
const MOST_BYTES: u64 = 2 << 30;

/// The text that a tool works on.
pub(super) struct Input {
    /// What messages call it.
    pub name: String,
    pub bytes: Vec<u8>,
}

impl Input {
    /// Reads the file at `path`, or with none or `-`, standard input.
    pub fn read(path: Option<&Path>) -> Result<Self, Failure> {
        let (name, bytes) = match path.filter(|&path| path != "-") {
            Some(path) => (path.display().to_string(), read_file(path)),
            None => ("<stdin>".to_owned(), read_bounded(io::stdin().lock(), 0)),
        };
        match bytes {
            Ok(bytes) => Ok(Self { name, bytes }),
            Err(cause) => Err(Failure::error(format!("cannot read {name}: {cause}"))),
        }
    }

    /// The input as text.
    pub fn text(&self) -> Result<&str, Failure> {
        let not_text = |offset| {
            self.refuse(&Diagnostic::error(offset, "this is not UTF-8; save the file as that"))
        };
        str::from_utf8(&self.bytes).map_err(|error| not_text(error.valid_up_to()))
    }

    /// The failure for an error in this input.
    pub fn refuse(&self, error: &Diagnostic) -> Failure {
        Failure::rendered(error.render(&self.name, &self.bytes))
    }

    /// Prints warnings about this input.
    pub fn warn(&self, warnings: &[Diagnostic]) {
        for warning in warnings {
            failure::tell(&warning.render(&self.name, &self.bytes));
        }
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
