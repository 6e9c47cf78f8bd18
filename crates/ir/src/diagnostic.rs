//! Errors and warnings that point into a source text.

use std::fmt::Write;

/// The longest part of a source line that a message quotes; machine-made lines can be huge.
const EXCERPT_BYTES: usize = 160;

/// How grave a [`Diagnostic`] is.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Severity {
    Error,
    Warning,
}

/// A message about the input: the place, the cause, and perhaps the way out.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    /// The byte offset in the source, if the message is about one place.
    pub offset: Option<usize>,
    pub cause: String,
    pub note: Option<String>,
}

impl Diagnostic {
    /// An error at a byte offset.
    #[cold]
    pub fn error(offset: usize, cause: impl Into<String>) -> Self {
        Self { severity: Severity::Error, offset: Some(offset), cause: cause.into(), note: None }
    }

    /// A warning about the input as a whole.
    pub fn warning(cause: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, offset: None, cause: cause.into(), note: None }
    }

    /// Adds the way out.
    pub fn with_note(self, note: impl Into<String>) -> Self {
        Self { note: Some(note.into()), ..self }
    }

    /// The line and the column, both from 1, of the place in `source`.
    pub fn line_and_column(&self, source: &[u8]) -> Option<(usize, usize)> {
        let before = &source[..self.offset?.min(source.len())];
        let line_start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
        Some((memchr::memchr_iter(b'\n', before).count() + 1, before.len() - line_start + 1))
    }

    /// The message as `file:line:col: error: cause`, with the source line and a caret under it.
    pub fn render(&self, file: &str, source: &[u8]) -> String {
        let severity = match self.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
        };
        let cause = printable(self.cause.as_bytes());
        let mut text = match self.offset.zip(self.line_and_column(source)) {
            Some((offset, (line, column))) => {
                let excerpt = excerpt(source, offset.min(source.len()), column);
                format!("{file}:{line}:{column}: {severity}: {cause}\n{excerpt}")
            }
            None => format!("{file}: {severity}: {cause}\n"),
        };
        if let Some(note) = &self.note {
            let _ = writeln!(text, "note: {}", printable(note.as_bytes()));
        }
        text
    }
}

/// The line around `offset`, and a line with a caret under that byte.
fn excerpt(source: &[u8], offset: usize, column: usize) -> String {
    let start = offset - (column - 1).min(EXCERPT_BYTES / 2);
    let rest = &source[offset..source.len().min(start + EXCERPT_BYTES)];
    let end = offset + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
    let before = printable(&source[start..offset]);
    let padding = " ".repeat(before.chars().count());
    format!("{before}{}\n{padding}^\n", printable(&source[offset..end]))
}

/// The input's control characters must not reach the user's terminal.
fn printable(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace(char::is_control, " ")
}

/// `; did you mean 'x'?` for the known name that is nearest to `given`, or nothing if none is near.
pub fn suggestion<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const LONGEST_NAME: usize = 100;
    let candidates = known.into_iter().filter(|_| given.len() <= LONGEST_NAME);
    let nearest = candidates.map(|name| (strsim::osa_distance(given, name), name)).min();
    let is_near = |it: &(usize, &str)| 3 * it.0 <= given.len().max(it.1.len());
    nearest.filter(is_near).map(|it| format!("; did you mean '{}'?", it.1)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_at_the_place() {
        let rendered =
            Diagnostic::error(7, "bad").with_note("mend it").render("f", b"one\r\ntwo\r\n");
        assert_eq!(rendered, "f:2:3: error: bad\ntwo\n  ^\nnote: mend it\n");
    }

    #[test]
    fn quotes_little_of_a_huge_line() {
        let rendered = Diagnostic::error(500_000, "bad").render("f", &vec![b'x'; 1_000_000]);
        assert!(rendered.starts_with("f:1:500001: error: bad\n") && rendered.len() < 400);
    }
}
