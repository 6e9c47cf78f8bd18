//! Runs the built binary.

use std::io::{Seek, Write};
use std::process::Command;

/// All that one run gave.
#[derive(PartialEq)]
pub struct Outcome {
    /// None if a signal ended the run.
    pub status: Option<i32>,
    pub output: Vec<u8>,
    pub errors: String,
}

impl Outcome {
    pub fn expect_status(&self, status: i32) -> Result<(), String> {
        if self.status == Some(status) {
            return Ok(());
        }
        Err(format!("expected exit status {status}, got {:?}\n{}", self.status, self.errors))
    }

    /// The output, then the messages.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.output).into_owned() + &self.errors
    }
}

/// Runs `foldwright` with these arguments and this standard input.
pub fn run(arguments: &[String], input: &[u8]) -> Result<Outcome, String> {
    let attempt = || {
        let mut file = tempfile::tempfile()?;
        file.write_all(input)?;
        file.rewind()?;
        Command::new(env!("CARGO_BIN_EXE_foldwright")).args(arguments).stdin(file).output()
    };
    let ended = attempt().map_err(|cause| format!("cannot run foldwright: {cause}"))?;
    let errors = String::from_utf8_lossy(&ended.stderr).into_owned();
    Ok(Outcome { status: ended.status.code(), output: ended.stdout, errors })
}

/// Fails with `complaint` and the first line that differs, unless the texts are the same.
pub fn expect_same(complaint: &str, expected: &str, actual: &str) -> Result<(), String> {
    if expected == actual {
        return Ok(());
    }
    let same = expected.lines().zip(actual.lines()).take_while(|(one, other)| one == other).count();
    let around =
        |text: &str| Vec::from_iter(text.lines().skip(same.saturating_sub(3)).take(8)).join("\n");
    Err(format!("{complaint}\n--- expected\n{}\n--- got\n{}", around(expected), around(actual)))
}
