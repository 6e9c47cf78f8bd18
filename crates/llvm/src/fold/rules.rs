//! The built-in rules, which are read when they are first needed.

use std::sync::LazyLock;

use foldwright_rules::{Rule, RuleSet, RuleTable, rule_files};

/// The name and text of each file, in the order that their rules are tried.
pub const FILES: &[(&str, &str)] = rule_files![
    "add.rules",
    "factor.rules",
    "multiply.rules",
    "divide.rules",
    "logic.rules",
    "logic_masks.rules",
    "shift.rules",
    "shift_through.rules",
    "cast.rules",
    "narrow.rules",
    "bit_count.rules",
    "permutation.rules",
    "compare.rules",
    "compare_equality.rules",
    "compare_bits.rules",
    "compare_order.rules",
    "compare_self.rules",
    "compare_casts.rules",
    "compare_intrinsics.rules",
    "junction.rules",
    "extreme.rules",
    "saturate.rules",
    "select.rules",
    "select_operations.rules",
    "intrinsic.rules",
    "float.rules",
    "float_sign.rules",
    "float_compare.rules",
    "float_cast.rules",
    "float_algebra.rules",
    "simplify_integer.rules",
    "simplify_float.rules"
];

static RULES: LazyLock<RuleSet> = LazyLock::new(|| RuleSet::built_in(FILES));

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
