//! Runs each file under `tests/cases` against the built binary, in the manner of LLVM's `lit`.
//!
//! A case holds lines such as `; RUN: opt -S -passes=dce %s | FileCheck %s`. No shell or LLVM tool
//! takes part. A line is a pipe of our tools, and ends in one of two checks:
//!
//! - `FileCheck %s`; see [`filecheck`].
//! - `same-as %s`: the output is the case itself, without its `RUN:` lines and its notes, which
//!   start with `;;` or `///`. A `source_filename` is compared only if the case has one.
//!
//! `not` before a tool expects exit status 1, `2>&1` passes its messages on, `< %s` feeds it the
//! case, and `\` continues a line. Every run of a tool is also held to the [`promises`].
//!
//! Lines of `; -----` split a case into parts, each of which is run and checked as a file of its own.

mod filecheck;
mod pattern;
mod promises;
mod script;
mod tool;

use std::fs;
use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Failed, Trial};

use crate::script::Command;

const PART_SEPARATOR: &str = "\n; -----\n";

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let cases = files_under(&root).into_iter().map(|path| {
        let name = path.strip_prefix(&root).expect("a file under the root").display().to_string();
        Trial::test(name, move || run_case(&path))
    });
    libtest_mimic::run(&Arguments::from_args(), cases.chain(filecheck::own_tests()).collect())
        .exit();
}

fn files_under(root: &Path) -> Vec<PathBuf> {
    let (mut pending, mut files) = (vec![root.to_owned()], Vec::new());
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            let entries = fs::read_dir(&path).expect("the directory can be read");
            pending.extend(entries.map(|entry| entry.expect("the entry can be read").path()));
        } else {
            files.push(path);
        }
    }
    files.sort();
    files
}

fn run_case(path: &Path) -> Result<(), Failed> {
    let case = String::from_utf8_lossy(&fs::read(path)?).into_owned();
    let lines = script::run_lines(&case);
    if lines.is_empty() {
        return Err("the case has no RUN line".into());
    }
    let run_lines = |path: &Path, text: &str| {
        let run = |line| run_line(line, path, text).map_err(|cause| format!("RUN:{line}\n{cause}"));
        lines.iter().try_for_each(|line| run(line.as_str()))
    };
    if !case.contains(PART_SEPARATOR) {
        return Ok(run_lines(path, &case)?);
    }
    for part in case.split(PART_SEPARATOR) {
        let file = tempfile::NamedTempFile::new()?;
        fs::write(file.path(), part)?;
        run_lines(file.path(), part).map_err(|cause| format!("{cause}\nin this part:\n{part}"))?;
    }
    Ok(())
}

fn run_line(line: &str, path: &Path, case: &str) -> Result<(), String> {
    let commands = script::parse_pipe(line, &path.to_string_lossy())?;
    let [tools @ .., check] = commands.as_slice() else { return Err("the line is empty".into()) };
    let mut text = Vec::new();
    for command in tools {
        text = run_tool(command, text)?;
    }
    let output = String::from_utf8_lossy(&text);
    match check.words.as_slice() {
        [name, flags @ ..] if name == "FileCheck" && !check.must_fail => {
            let flags = flags.iter().filter(|&flag| Path::new(flag) != path);
            filecheck::check(case, &output, flags.map(String::as_str))
        }
        [name, file] if name == "same-as" && Path::new(file) == path && !check.must_fail => {
            same_as(case, &output)
        }
        _ => Err("the line does not end in `FileCheck %s` or `same-as %s`".into()),
    }
}

fn run_tool(command: &Command, piped: Vec<u8>) -> Result<Vec<u8>, String> {
    let input = match &command.input {
        Some(file) => fs::read(file).map_err(|cause| format!("{file}: {cause}"))?,
        None => piped,
    };
    let outcome = promises::run_checked(&command.words, &input)?;
    outcome.expect_status(command.must_fail.into())?;
    Ok(match command.joins_errors {
        true => [outcome.errors.into_bytes(), outcome.output].concat(),
        false => outcome.output,
    })
}

fn same_as(case: &str, output: &str) -> Result<(), String> {
    let names_source = |line: &str| line.starts_with("source_filename");
    let compares_source = case.lines().any(names_source);
    let kept = |text: &str| {
        let is_dropped = |line: &str| {
            [";;", "///", "; ModuleID"].iter().any(|start| line.trim_start().starts_with(start))
                || line.contains("RUN:")
                || names_source(line) && !compares_source
        };
        Vec::from_iter(text.lines().filter(|line| !is_dropped(line))).join("\n").trim().to_owned()
    };
    tool::expect_same("the output differs from the case", &kept(case), &kept(output))
}
