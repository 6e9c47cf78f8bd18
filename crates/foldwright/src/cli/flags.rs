//! Flags as LLVM's tools spell them: one dash or two, and a value after `=` or as the next word.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use foldwright_ir::suggestion;

use super::{Failure, output};
use crate::source::Source;

/// How many `@file` words are followed, which ends files that name each other.
const MOST_RESPONSE_FILES: usize = 64;

/// One flag, without its dashes.
pub(super) struct Flag {
    pub name: String,
    /// What follows `=`.
    pub attached: Option<String>,
}

impl Flag {
    /// Whether a flag that needs no value is on; `=false` and `=0` turn it off.
    pub fn switch(&self) -> Result<bool, Failure> {
        match self.attached.as_deref() {
            None | Some("true" | "1") => Ok(true),
            Some("false" | "0") => Ok(false),
            Some(other) => {
                Err(Failure::usage(format!("-{} takes true or false, not '{other}'", self.name)))
            }
        }
    }
}

/// What every tool takes.
#[derive(Default)]
pub(super) struct Common {
    pub inputs: Vec<PathBuf>,
    /// None, or `-`, means standard output.
    pub output: Option<PathBuf>,
    pub threads: Option<NonZeroUsize>,
}

impl Common {
    /// The input of a tool that takes one. None, or `-`, means standard input.
    pub fn input(&self) -> Result<Option<&Path>, Failure> {
        match &self.inputs[..] {
            [] | [_] => Ok(self.inputs.first().map(PathBuf::as_path)),
            _ => Err(Failure::usage("there is more than one input")),
        }
    }
}

/// The words after a tool's name.
pub(super) struct Arguments {
    words: std::vec::IntoIter<OsString>,
    /// The text of the tool's `--help`.
    help: fn() -> String,
    /// Whether `--` has been seen, after which no word is a flag.
    flags_ended: bool,
    /// Complete once [`Self::next_flag`] has given `None`.
    pub common: Common,
}

impl Arguments {
    pub fn new(
        words: impl Iterator<Item = OsString>,
        help: fn() -> String,
    ) -> Result<Self, Failure> {
        let words = with_response_files(words.collect())?.into_iter();
        Ok(Self { words, help, flags_ended: false, common: Common::default() })
    }

    /// The error for a flag that the tool lacks.
    pub fn unknown(&self, flag: &Flag) -> Failure {
        let help = (self.help)();
        let dashed = format!("--{}", flag.name);
        Failure::usage(format!(
            "unknown flag '-{}'{}",
            flag.name,
            suggestion(&dashed, flags_in(&help))
        ))
    }

    /// The next flag that is the tool's own. The input, `-o` and `--threads` go to `common`, and
    /// `--help` and `--version` end the run.
    pub fn next_flag(&mut self) -> Result<Option<Flag>, Failure> {
        while let Some(word) = self.words.next() {
            if self.flags_ended || word == "-" || !word.as_encoded_bytes().starts_with(b"-") {
                self.common.inputs.push(word.into());
            } else if word == "--" {
                self.flags_ended = true;
            } else {
                let flag = split_flag(&unicode(word)?);
                match flag.name.as_str() {
                    "o" => self.common.output = Some(self.path(&flag)?),
                    "threads" => self.common.threads = Some(self.count(&flag)?),
                    "h" | "help" => return output::print(&(self.help)()).and(Err(Failure::done())),
                    "version" => return super::print_version().and(Err(Failure::done())),
                    _ => return Ok(Some(flag)),
                }
            }
        }
        Ok(None)
    }

    /// The value of the flag that was just read, as a path.
    pub fn path(&mut self, flag: &Flag) -> Result<PathBuf, Failure> {
        self.value(flag).map(PathBuf::from)
    }

    fn value(&mut self, flag: &Flag) -> Result<OsString, Failure> {
        let value = flag.attached.clone().map(OsString::from).or_else(|| self.words.next());
        value.ok_or_else(|| Failure::usage(format!("-{} needs a value", flag.name)))
    }

    /// The value of the flag that was just read.
    pub fn text(&mut self, flag: &Flag) -> Result<String, Failure> {
        unicode(self.value(flag)?)
    }

    /// The value of the flag that was just read, as a time of up to a day.
    pub fn seconds(&mut self, flag: &Flag) -> Result<Duration, Failure> {
        let text = self.text(flag)?;
        let seconds = text.parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
        let refuse =
            || Failure::usage(format!("-{} takes seconds, up to 86400, not '{text}'", flag.name));
        seconds.map(Duration::from_secs_f64).ok_or_else(refuse)
    }

    /// The value of the flag that was just read, as a whole number.
    pub fn number<T: FromStr>(&mut self, flag: &Flag) -> Result<T, Failure> {
        let text = self.text(flag)?;
        text.parse()
            .map_err(|_| Failure::usage(format!("-{} needs a number, not '{text}'", flag.name)))
    }

    fn count(&mut self, flag: &Flag) -> Result<NonZeroUsize, Failure> {
        let text = self.text(flag)?;
        let refuse =
            |_| Failure::usage(format!("-{} takes a number from 1, not '{text}'", flag.name));
        text.parse().map_err(refuse)
    }
}

/// The flags that a help text mentions, with their dashes.
pub(super) fn flags_in(help: &str) -> impl Iterator<Item = &str> {
    let words = help.split(|it: char| !it.is_ascii_alphanumeric() && it != '-');
    words.filter(|it| {
        it.starts_with('-')
            && it
                .trim_start_matches('-')
                .starts_with(|it: char| it.is_ascii_lowercase() || it == 'S')
    })
}

/// The words, with each `@file` replaced by those in the file. As in LLVM's tools, one that names
/// no file stays as it is.
fn with_response_files(mut pending: Vec<OsString>) -> Result<Vec<OsString>, Failure> {
    let (mut words, mut files) = (Vec::new(), 0);
    pending.reverse();
    while let Some(word) = pending.pop() {
        let path = word.to_str().and_then(|it| it.strip_prefix('@')).map(Path::new);
        let Some(path) = path.filter(|it| it.is_file()) else {
            words.push(word);
            continue;
        };
        files += 1;
        if files > MOST_RESPONSE_FILES {
            return Err(Failure::error(format!(
                "there are more than {MOST_RESPONSE_FILES} @files; does one name itself?"
            )));
        }
        let file = Source::read_file(path)?;
        let text = file.text()?.trim_start_matches('\u{feff}').replace('\r', " ");
        let inner = shlex::split(&text).ok_or_else(|| {
            Failure::error(format!("{} has a quote that is not closed", file.name))
        })?;
        pending.extend(inner.into_iter().rev().map(OsString::from));
    }
    Ok(words)
}

fn unicode(word: OsString) -> Result<String, Failure> {
    word.into_string().map_err(|word| Failure::usage(format!("'{}' is not UTF-8", word.display())))
}

fn split_flag(word: &str) -> Flag {
    let bare = word.strip_prefix("--").unwrap_or(&word[1..]);
    match bare.split_once('=') {
        Some((name, value)) => Flag { name: name.to_owned(), attached: Some(value.to_owned()) },
        None => Flag { name: bare.to_owned(), attached: None },
    }
}
