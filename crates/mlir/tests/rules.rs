//! Runs every built-in rule through the evaluator: the right side must refine the left.

use foldwright_mlir::fold::rules;
use foldwright_rewrite::refinement::test_built_in_rule;
use libtest_mimic::{Arguments, Trial};

fn main() {
    let trials =
        rules::all().map(|rule| Trial::test(&rule.name, move || Ok(test_built_in_rule(rule)?)));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}
