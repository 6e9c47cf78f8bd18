//! Runs every built-in rule through the evaluator: the right side must refine the left.

use foldwright_llvm::rules;
use foldwright_rewrite::refinement::test_rule;
use libtest_mimic::{Arguments, Trial};

fn main() {
    let trials = rules::all().iter().map(|rule| {
        Trial::test(&rule.name, move || {
            let coverage = test_rule(rule)?;
            if coverage.cases == 0 {
                return Err("the rule applied in no case, so nothing was tested".into());
            }
            if !coverage.is_exhaustive_when_tiny {
                return Err("the rule has too many cases to try them all at small widths".into());
            }
            Ok(())
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}
