//! The text of one check: literal parts, `{{regex}}`, `[[NAME:regex]]`, `[[NAME]]` and `[[@LINE+1]]`.

use std::collections::HashMap;
use std::ops::Range;

use regex::Regex;

/// What `[[NAME:regex]]` has captured so far.
pub type Variables = HashMap<String, String>;

enum Piece {
    Regex(String),
    Define { name: String, regex: String },
    Use(String),
}

/// What one check looks for.
pub struct Pattern {
    pieces: Vec<Piece>,
}

impl Pattern {
    /// The pattern that matches just `text`.
    pub fn literal(text: &str) -> Self {
        Self { pieces: vec![Piece::Regex(regex::escape(text))] }
    }

    /// Reads a pattern that is on line `line` of its case.
    pub fn parse(mut text: &str, line: usize) -> Result<Self, String> {
        let mut pieces = Vec::new();
        while let Some(first) = text.chars().next() {
            let (piece, rest) = if let Some(inner) = text.strip_prefix("{{") {
                let (regex, rest) = inner.split_once("}}").ok_or("`{{` is not closed")?;
                (Piece::Regex(format!("(?:{regex})")), rest)
            } else if let Some(inner) = text.strip_prefix("[[").filter(|it| !it.starts_with('[')) {
                let end = end_of_variable(inner).ok_or("`[[` is not closed")?;
                (variable(&inner[..end], line)?, &inner[end + 2..])
            } else {
                let (letter, rest) = text.split_at(first.len_utf8());
                (Piece::Regex(regex::escape(letter)), rest)
            };
            pieces.push(piece);
            text = rest;
        }
        Ok(Self { pieces })
    }

    /// The first match within a part of `text`. Its captures go into `variables`.
    pub fn find(
        &self,
        text: &str,
        within: Range<usize>,
        variables: &mut Variables,
    ) -> Result<Option<Range<usize>>, String> {
        let (regex, groups) = self.compile(variables)?;
        let text = &text[..within.end];
        let mut from = within.start;
        while let Some(captures) = regex.captures_at(text, from) {
            let whole = captures.get(0).expect("a match has a span").range();
            // The regex engine has no back references, so a name that comes twice is compared here.
            let mut captured = Variables::new();
            let agrees = groups.iter().enumerate().all(|(index, &name)| {
                let found = &captures[format!("group{index}").as_str()];
                captured.entry(name.to_owned()).or_insert_with(|| found.to_owned()) == found
            });
            if agrees {
                variables.extend(captured);
                return Ok(Some(whole));
            }
            let Some(skipped) = text[whole.start..].chars().next() else { break };
            from = whole.start + skipped.len_utf8();
        }
        Ok(None)
    }

    /// The regex, and the variable that each of its named groups stands for.
    fn compile(&self, variables: &Variables) -> Result<(Regex, Vec<&str>), String> {
        let mut source = "(?m)".to_owned();
        let mut groups = Vec::new();
        let mut defined_here = HashMap::new();
        for piece in &self.pieces {
            if let Piece::Define { name, regex } = piece {
                defined_here.insert(name, regex);
            }
            match piece {
                Piece::Regex(regex) => source += regex,
                Piece::Define { name, .. } | Piece::Use(name) => match defined_here.get(name) {
                    Some(regex) => {
                        source += &format!("(?<group{}>{regex})", groups.len());
                        groups.push(name.as_str());
                    }
                    None => {
                        let value =
                            variables.get(name).ok_or(format!("[[{name}]] is undefined"))?;
                        source += &regex::escape(value);
                    }
                },
            }
        }
        Ok((Regex::new(&source).map_err(|cause| cause.to_string())?, groups))
    }
}

/// Where the `]]` is that no `[` of a regex accounts for.
fn end_of_variable(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    let mut letters = text.char_indices();
    while let Some((at, letter)) = letters.next() {
        match letter {
            '\\' => _ = letters.next(),
            '[' => depth += 1,
            ']' if depth == 0 => return text[at..].starts_with("]]").then_some(at),
            ']' => depth -= 1,
            _ => {}
        }
    }
    None
}

fn variable(text: &str, line: usize) -> Result<Piece, String> {
    if let Some(offset) = text.trim_start_matches('#').strip_prefix("@LINE") {
        let offset: isize = if offset.is_empty() { Ok(0) } else { offset.parse() }
            .map_err(|_| format!("[[{text}]] has a bad offset"))?;
        return Ok(Piece::Regex(line.saturating_add_signed(offset).to_string()));
    }
    Ok(match text.split_once(':') {
        Some((name, regex)) => Piece::Define { name: name.to_owned(), regex: regex.to_owned() },
        None => Piece::Use(text.to_owned()),
    })
}
