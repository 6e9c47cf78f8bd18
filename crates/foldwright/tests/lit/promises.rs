//! What every run in every case must keep to, whatever the case itself checks:
//! the same bytes with one thread and with four, no spent work budget, and a settled result.

use crate::tool::{self, Outcome};

/// The passes that stop only at a fixpoint.
const SETTLING: [&str; 5] = ["instcombine", "instsimplify", "simplifycfg", "canonicalize", "cse"];
/// The beginnings of those flags of `mlir-opt` that name no pass.
const MLIR_SETTINGS: [&str; 5] = ["allow-", "split-", "mlir-", "verify-", "no-implicit-"];

/// Runs a tool, whose name is the first word, and fails if the run breaks a promise.
pub fn run_checked(words: &[String], input: &[u8]) -> Result<Outcome, String> {
    let with_threads = |count| tool::run(&[words, &[format!("--threads={count}")]].concat(), input);
    let (outcome, parallel) = (with_threads(1)?, with_threads(4)?);
    tool::expect_same("four threads differ from one", &outcome.text(), &parallel.text())?;
    if outcome != parallel {
        return Err("four threads end otherwise than one".into());
    }
    if outcome.errors.contains("work budget") {
        return Err(outcome.errors);
    }
    if let Some(again) = last_pass_alone(words).filter(|_| outcome.status == Some(0)) {
        expect_settled(&again, &outcome.output)?;
    }
    Ok(outcome)
}

fn expect_settled(again: &[String], output: &[u8]) -> Result<(), String> {
    if output.is_empty() {
        return Ok(());
    }
    let second = tool::run(again, output)?;
    second.expect_status(0).map_err(|cause| format!("the output is not read back: {cause}"))?;
    let code = |text: &[u8]| {
        let text = String::from_utf8_lossy(text);
        Vec::from_iter(text.lines().filter(|line| !line.starts_with("; ModuleID"))).join("\n")
    };
    let complaint = format!("`{}` changes the output again", again.join(" "));
    tool::expect_same(&complaint, code(output).trim(), code(&second.output).trim())
}

/// The command that runs just the last pass of `words` on standard input, if that pass settles.
fn last_pass_alone(words: &[String]) -> Option<Vec<String>> {
    let mut command = vec![words.first()?.clone()];
    let mut last = None;
    for (index, word) in words.iter().enumerate().filter(|(_, word)| word.starts_with('-')) {
        let flag = word.trim_start_matches('-');
        let (name, attached) =
            flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
        match name {
            "passes" | "p" | "pass-pipeline" => {
                let pipeline = attached.or_else(|| words.get(index + 1).map(String::as_str))?;
                last = last_element(pipeline).map(|alone| format!("--{name}={alone}"));
            }
            "S" => command.push(word.clone()),
            _ if words[0] == "opt" || matches!(name, "" | "o" | "trace-rules") => {}
            // The output no longer holds the comments that this flag looks for.
            "verify-diagnostics" => {}
            _ if MLIR_SETTINGS.iter().any(|start| name.starts_with(start)) => {
                command.push(word.clone())
            }
            _ => last = SETTLING.contains(&name).then(|| word.clone()),
        }
    }
    command.push(last?);
    Some(command)
}

/// The last pass of a pipeline within its adaptors, if it settles: `f(b<x>)` for `a,f(a,b<x>)`.
fn last_element(pipeline: &str) -> Option<String> {
    let pipeline = pipeline.trim_end_matches(')');
    let (mut adaptors, mut start) = (Vec::new(), 0);
    for (at, mark) in pipeline.match_indices(['(', ')', ',']) {
        match mark {
            "(" => adaptors.push(&pipeline[start..=at]),
            ")" => _ = adaptors.pop(),
            _ => {}
        }
        start = at + 1;
    }
    let pass = pipeline[start..].trim();
    let name = pass.split(['<', '{']).next()?;
    SETTLING.contains(&name).then(|| adaptors.concat() + pass + &")".repeat(adaptors.len()))
}
