//! A record of proofs, so that only what changed is proved again.
//!
//! The file is text: a line `version 1`, and then for each rule its key, its standing and its name.
//! The name is only for people. Lines that start with `#` are comments.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use foldwright_ir::Diagnostic;
use sha2::{Digest, Sha256};

use super::Standing;
use super::types::LEVELS;
use crate::semantics;

const VERSION: u32 = 1;
const HEADING: &str = "\
# Written by `foldwright prove`. proved:N holds at each listed type of up to N bits, where half
# counts as 8. An algebraic rule is not proved; algebraic:reals holds over the reals.
";

/// Stands for a rule's text under one version of the semantics.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct Key(u64);

impl Key {
    /// The key of the rule that says `text`.
    pub fn of(text: &str) -> Self {
        let digest = Sha256::digest(format!("semantics {}\n{text}", semantics::VERSION));
        Self(digest[..8].iter().fold(0, |key, &byte| key << 8 | u64::from(byte)))
    }
}

impl fmt::Display for Standing {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Proved { through } => write!(formatter, "proved:{through}"),
            Self::Algebraic { holds_over_reals: true } => formatter.write_str("algebraic:reals"),
            Self::Algebraic { holds_over_reals: false } => formatter.write_str("algebraic"),
        }
    }
}

fn standing_named(word: &str) -> Option<Standing> {
    let proved = LEVELS.map(|through| Standing::Proved { through });
    let algebraic = [false, true].map(|holds_over_reals| Standing::Algebraic { holds_over_reals });
    proved.into_iter().chain(algebraic).find(|standing| standing.to_string() == word)
}

/// The standing of each rule that has been proved.
#[derive(Default, Debug)]
pub struct Record {
    standings: BTreeMap<Key, Standing>,
}

impl Record {
    /// Reads a record. An empty text is a record of nothing.
    pub fn read(text: &str) -> Result<Self, Diagnostic> {
        let (mut record, mut has_version, mut end) = (Self::default(), false, 0);
        for line in text.split_inclusive('\n') {
            let refuse = |cause: String| Err(Diagnostic::error(end, cause));
            match (
                &line.trim_start_matches('\u{feff}').split_whitespace().collect::<Vec<_>>()[..],
                has_version,
            ) {
                ([], _) => {}
                ([first, ..], _) if first.starts_with('#') => {}
                (["version", number], false) if matches!(number.parse(), Ok(1..=VERSION)) => {
                    has_version = true
                }
                (["version", number], false) => {
                    let number = number.escape_debug();
                    return refuse(format!(
                        "this record is of version {number}, and this foldwright reads up to version {VERSION}"
                    ));
                }
                (_, false) => {
                    return refuse(
                        "expected 'version', as this should be a record of proofs".into(),
                    );
                }
                (words, true) => {
                    let key = u64::from_str_radix(words[0], 16).ok().map(Key);
                    let Some((key, standing)) =
                        key.zip(words.get(1).and_then(|it| standing_named(it)))
                    else {
                        return refuse("expected a key, and a standing such as proved:64".into());
                    };
                    record.standings.insert(key, standing);
                }
            }
            end += line.len();
        }
        Ok(record)
    }

    /// What is recorded of a rule.
    pub fn get(&self, key: Key) -> Option<Standing> {
        self.standings.get(&key).copied()
    }

    /// The text of a record of these rules, in the order of their names.
    pub fn text_of<'a>(rules: impl Iterator<Item = (&'a str, Key, Standing)>) -> String {
        let sorted: BTreeMap<_, _> =
            rules.map(|(name, key, standing)| ((name, key), standing)).collect();
        let mut text = format!("{HEADING}version {VERSION}\n");
        for ((name, key), standing) in sorted {
            let _ = writeln!(text, "{:016x} {standing} {name}", key.0);
        }
        text
    }
}
