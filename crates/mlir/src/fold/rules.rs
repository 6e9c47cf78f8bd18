//! The built-in rules, which are read when they are first needed.

use std::sync::LazyLock;

use foldwright_rules::{Rule, RuleSet, RuleTable, rule_files};

use super::evaluate::can_hold_constant;
use crate::dialects::OpKind;
use crate::model::OpRef;

/// The name and text of each file of each set, in the order that their rules are tried. `index`
/// has a set of its own, since its operations share their opcodes with `arith`'s.
const FILES: [&[(&str, &str)]; 2] = [
    rule_files!["integer.rules", "cast.rules", "compare.rules", "float.rules"],
    rule_files!["index.rules"],
];

static SETS: LazyLock<[RuleSet; 2]> = LazyLock::new(|| FILES.map(RuleSet::built_in));

#[inline]
fn set_of(kind: OpKind) -> Option<usize> {
    match kind {
        OpKind::Arith(_) | OpKind::Math(_) => Some(0),
        OpKind::Index(_) => Some(1),
        _ => None,
    }
}

/// Every built-in rule.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    SETS.iter().flat_map(RuleSet::rules)
}

/// The rules that build no operation, and so are folds.
#[inline]
pub(super) fn simplifying(kind: OpKind) -> Option<&'static RuleTable<'static>> {
    static TABLES: LazyLock<[RuleTable<'_>; 2]> =
        LazyLock::new(|| SETS.each_ref().map(|set| set.table(Rule::only_simplifies)));
    Some(&TABLES[set_of(kind)?])
}

/// Some of the rules that build operations.
pub struct Combining([RuleTable<'static>; 2]);

impl Combining {
    /// Those whose names `wanted` accepts.
    pub fn new(wanted: impl Fn(&str) -> bool) -> Self {
        let is_wanted = |rule: &Rule| !rule.only_simplifies() && wanted(&rule.name);
        Self(SETS.each_ref().map(|set| set.table(is_wanted)))
    }

    /// The rules to try on an operation. None applies where no constant could be built.
    #[inline]
    pub(super) fn of(&self, op: OpRef<'_>) -> Option<&RuleTable<'static>> {
        let table = &self.0[set_of(op.kind())?];
        can_hold_constant(op.context, op.result_type()).then_some(table)
    }
}
