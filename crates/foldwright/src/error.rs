//! What goes wrong, as a value.

use std::fmt;

/// Why a call failed. It displays as the command line would print it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    text: String,
    cause: String,
    place: Option<(usize, usize)>,
    is_internal: bool,
}

impl Error {
    /// An error that is about no place in a text.
    pub(crate) fn new(cause: impl fmt::Display) -> Self {
        let cause = cause.to_string();
        Self { text: format!("foldwright: error: {cause}"), cause, place: None, is_internal: false }
    }

    /// An error whose full text shows where it is.
    pub(crate) fn located(text: &str, cause: &str, place: Option<(usize, usize)>) -> Self {
        Self { text: text.trim_end().into(), cause: cause.into(), place, is_internal: false }
    }

    pub(crate) fn internal(cause: impl fmt::Display) -> Self {
        Self {
            text: format!("foldwright: internal error: {cause}"),
            is_internal: true,
            ..Self::new(cause)
        }
    }

    /// What is wrong, without where.
    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// The line and the column, from 1, if the error is at a place in a text.
    pub fn line_and_column(&self) -> Option<(usize, usize)> {
        self.place
    }

    /// Whether foldwright is at fault, and not its input.
    pub fn is_internal(&self) -> bool {
        self.is_internal
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl std::error::Error for Error {}
