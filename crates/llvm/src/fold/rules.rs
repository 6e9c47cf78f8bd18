//! The built-in rules, which are read when they are first needed.

use std::sync::LazyLock;

use foldwright_rules::{Rule, RuleSet, RuleTable, rule_files};

/// The name and text of each file, in the order that their rules are tried.
const FILES: &[(&str, &str)] = rule_files![
    "add.rules",
    "multiply.rules",
    "logic.rules",
    "shift.rules",
    "cast.rules",
    "compare.rules",
    "junction.rules",
    "select.rules",
    "intrinsic.rules",
    "float.rules"
];

static RULES: LazyLock<RuleSet> = LazyLock::new(|| RuleSet::built_in(FILES));

/// Every built-in rule.
pub fn all() -> &'static [Rule] {
    RULES.rules()
}

/// The rules that build no instruction.
pub(crate) fn simplifying() -> &'static RuleTable<'static> {
    static TABLE: LazyLock<RuleTable<'_>> = LazyLock::new(|| RULES.table(Rule::only_simplifies));
    &TABLE
}

/// The rules that do.
pub(crate) fn combining() -> &'static RuleTable<'static> {
    static TABLE: LazyLock<RuleTable<'_>> =
        LazyLock::new(|| RULES.table(|it| !it.only_simplifies()));
    &TABLE
}
