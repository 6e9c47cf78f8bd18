//! The ways that a run can fail, with their messages and exit statuses.

use std::fmt::Display;
use std::io::Write;

use crate::Error;

/// The input, the flags or the surroundings are at fault.
const REFUSED: u8 = 1;
/// foldwright is at fault; `EX_SOFTWARE` in `sysexits.h`.
const INTERNAL: u8 = 70;

/// Why a tool stopped.
#[derive(Debug)]
pub(super) struct Failure {
    status: u8,
    /// Whole lines for standard error.
    text: String,
}

impl Failure {
    /// A refusal whose text is complete, such as a rendered diagnostic. It may be empty.
    pub fn rendered(text: String) -> Self {
        Self { status: REFUSED, text }
    }

    /// A refusal that is about no place in the input.
    pub fn error(cause: impl Display) -> Self {
        Self::rendered(format!("foldwright: error: {cause}\n"))
    }

    /// A fault in the command line.
    pub fn usage(cause: impl Display) -> Self {
        Self::error(format!("{cause}\nnote: --help lists what can be asked for"))
    }

    /// No failure, but an end all the same, as after `--help`.
    pub fn done() -> Self {
        Self { status: 0, text: String::new() }
    }

    /// A fault of foldwright's own.
    pub fn internal(cause: impl Display) -> Self {
        Self { status: INTERNAL, text: format!("foldwright: internal error: {cause}\n") }
    }

    /// The same failure with another exit status, if it is a refusal.
    pub fn with_status(self, status: u8) -> Self {
        Self { status: if self.status == REFUSED { status } else { self.status }, ..self }
    }

    /// Prints the message, and gives the exit status.
    pub fn report(self) -> u8 {
        tell(&self.text);
        self.status
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self {
            status: if error.is_internal() { INTERNAL } else { REFUSED },
            text: format!("{error}\n"),
        }
    }
}

/// Writes to standard error. If that is closed, nobody is left to hear of it.
pub(super) fn tell(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}

/// Makes a panic on any thread an internal error that ends the process at once.
pub(super) fn exit_on_panic() {
    std::panic::set_hook(Box::new(|panic| {
        let backtrace = std::backtrace::Backtrace::capture();
        let failure = match backtrace.status() {
            std::backtrace::BacktraceStatus::Captured => {
                Failure::internal(format!("{panic}\n{backtrace}"))
            }
            _ => Failure::internal(panic),
        };
        tell(&failure.text);
        std::process::exit(failure.status.into());
    }));
}
