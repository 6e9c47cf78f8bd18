//! The built-in rules, which are unpacked when they are first needed.

use std::sync::LazyLock;

use foldwright_rules::{Rule, RuleSet, RuleTable, rule_files};

/// The name and text of each file, in the order that their rules are tried.
pub const FILES: &[(&str, &str)] = include!("../../rules/order.rs");

static RULES: LazyLock<RuleSet> =
    LazyLock::new(|| RuleSet::unpack(include_bytes!(concat!(env!("OUT_DIR"), "/rules"))));

/// The built-in rules.
pub fn built_in() -> &'static RuleSet {
    &RULES
}

/// A user's rules. `instsimplify` tries those that build nothing after its own, and `instcombine`
/// tries the rest before its own.
pub struct UserRules {
    pub(crate) simplifying: RuleTable<'static>,
    pub(crate) combining: RuleTable<'static>,
}

impl UserRules {
    /// The tables for these rules, whose names must outlast every trace and warning.
    pub fn new(set: &'static RuleSet) -> Self {
        Self {
            simplifying: set.table(Rule::only_simplifies),
            combining: set.table(|it| !it.only_simplifies()),
        }
    }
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
