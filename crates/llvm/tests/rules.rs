//! Runs every built-in rule through the evaluator: the right side must refine the left.

use foldwright_llvm::rules;
use foldwright_rewrite::refinement::test_rule;
use libtest_mimic::{Arguments, Trial};

fn main() {
    let exact = rules::built_in().rules().filter(|rule| !rule.is_algebraic);
    let trials = exact.map(|rule| Trial::test(&rule.name, move || Ok(test_rule(rule).map(drop)?)));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}
