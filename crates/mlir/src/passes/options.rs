//! The options of one pass: `name=value other-name`.

use std::str::FromStr;

/// The options that a pass has not taken yet.
#[derive(Default, Debug)]
pub struct Options {
    entries: Vec<(String, String)>,
}

impl Options {
    /// Splits text at the spaces that are outside braces and quotes.
    pub(super) fn parse(text: &str) -> Self {
        let (mut depth, mut is_quoted) = (0usize, false);
        let is_separator = |character: char| {
            match character {
                '"' | '\'' => is_quoted = !is_quoted,
                '{' => depth += 1,
                '}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            character.is_whitespace() && depth == 0 && !is_quoted
        };
        let entry = |word: &str| {
            let (name, value) = word.split_once('=').unwrap_or((word, ""));
            (name.to_owned(), value.trim_matches(['"', '\'', '{', '}']).to_owned())
        };
        Self {
            entries: text.split(is_separator).filter(|word| !word.is_empty()).map(entry).collect(),
        }
    }

    /// Takes the text of an option. If it is given more than once, the last one counts.
    pub fn text(&mut self, name: &str) -> Option<String> {
        self.entries.extract_if(.., |(given, _)| given == name).last().map(|(_, value)| value)
    }

    /// Takes an option that is true if it is given with no value.
    pub fn flag(&mut self, name: &str) -> Result<Option<bool>, String> {
        let meaning = |text: String| match text.as_str() {
            "" | "1" | "true" | "True" | "TRUE" => Ok(true),
            "0" | "false" | "False" | "FALSE" => Ok(false),
            _ => Err(format!("'{text}' is no value for the option '{name}': try true or false")),
        };
        self.text(name).map(meaning).transpose()
    }

    /// Takes an option that is a number.
    pub fn number<T: FromStr>(&mut self, name: &str) -> Result<Option<T>, String> {
        let meaning = |text: String| {
            text.parse().map_err(|_| format!("'{text}' is no number for the option '{name}'"))
        };
        self.text(name).map(meaning).transpose()
    }

    /// The name of an option that has not been taken.
    pub(super) fn leftover(&self) -> Option<&str> {
        self.entries.first().map(|(name, _)| name.as_str())
    }
}
