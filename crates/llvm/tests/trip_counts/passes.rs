//! Runs each loop before and after the loop passes, on all inputs and on poison.

use foldwright_llvm::module::Module;
use foldwright_llvm::passes::{Pipeline, Settings};
use foldwright_llvm::text;
use foldwright_rewrite::{Account, Controls};

use crate::interpreter::{Outcome, interpret};
use crate::model::{Model, Run, WIDTH};
use crate::read;
use crate::uses::{LAYOUT, Uses};

const PIPELINES: &[&str] = &["indvars"];

/// The rewrites that the passes made.
fn optimize(module: &mut Module, passes: &str) -> Result<String, String> {
    let controls = &Controls { keeps_accounts: true, ..Controls::default() };
    let settings = Settings { verify_each: true, controls, ..Settings::default() };
    let report = passes.parse::<Pipeline>().unwrap().run(module, settings, None);
    let trace = Vec::from_iter(report.accounts.iter().flat_map(Account::rules)).join("\n");

    let warning = report.warnings.first().map(|warning| warning.cause.clone());
    report.invalid.or(warning).map_or(Ok(trace), Err)
}

/// Whether a pass has changed the loop, or else the first run that a pass has changed.
pub fn check(model: &Model, source: &str) -> Result<bool, String> {
    let (before, mut results) = (read(source)?, Vec::<(Module, String)>::new());
    for passes in PIPELINES {
        let mut after = read(source)?;
        let trace = optimize(&mut after, passes)?;
        if !trace.is_empty() && results.iter().all(|it| text::print(&it.0) != text::print(&after)) {
            results.push((after, trace));
        }
    }
    let choices = || (0..1 << WIDTH).map(Some).chain([None]);
    for inputs in choices().flat_map(|first| choices().map(move |second| [first, second])) {
        let expected = interpret(&before, &inputs, None);
        let numbers = inputs[0].zip(inputs[1]).map(|it| [it.0 as i32, it.1 as i32]);
        // A division may make the run undefined, which the model does not know.
        let is_endless = !source.contains("div")
            && !source.contains("rem")
            && numbers.is_some_and(|it| matches!(model.run(it), Run::Endless));
        if matches!(expected, Outcome::Undefined) && !is_endless {
            continue;
        }
        for (after, trace) in &results {
            let found = interpret(after, &inputs, Some(-1));
            if !Outcome::refines(&found, &expected)
                || is_endless && matches!(found, Outcome::Returned(_))
            {
                let result = String::from_utf8(text::print(after).concat()).unwrap();
                return Err(format!(
                    "on {inputs:?}, {found:?} and not {expected:?}\n{result}{trace}"
                ));
            }
        }
    }
    Ok(!results.is_empty())
}

/// A loop with random uses of its counters.
pub fn source(model: &Model, random: &mut fastrand::Rng) -> String {
    format!("{LAYOUT}{}", model.text(&Uses::random(random)))
}
