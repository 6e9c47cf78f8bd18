//! The built-in rules, which are unpacked when they are first needed.

use std::sync::LazyLock;

use foldwright_ir::{Flags, Opcode};
use foldwright_rules::{ExprKind, PatternKind, Rule, RuleSet, RuleTable, rule_files};

use super::evaluate::can_hold_constant;
use crate::dialects::OpKind;
use crate::model::OpRef;

/// The name and text of each file of each set, in the order that their rules are tried. `index`
/// has a set of its own, since its operations share their opcodes with `arith`'s.
pub const FILES: [&[(&str, &str)]; 2] = include!("../../rules/order.rs");

static SETS: LazyLock<[RuleSet; 2]> = LazyLock::new(|| {
    [
        RuleSet::unpack(include_bytes!(concat!(env!("OUT_DIR"), "/rules-0"))),
        RuleSet::unpack(include_bytes!(concat!(env!("OUT_DIR"), "/rules-1"))),
    ]
});

/// A rule matches and builds the operations of only one set.
#[inline]
pub(super) fn set_of(kind: OpKind) -> Option<usize> {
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
    pub fn new(wanted: impl Fn(&str) -> bool + Clone + Send + Sync + 'static) -> Self {
        let is_wanted = move |rule: &Rule| !rule.only_simplifies() && wanted(&rule.name);
        Self(SETS.each_ref().map(|set| set.table(is_wanted.clone())))
    }

    /// The rules to try on an operation. None applies where no constant could be built.
    #[inline]
    pub(super) fn of(&self, op: OpRef<'_>) -> Option<&RuleTable<'static>> {
        let table = &self.0[set_of(op.kind())?];
        can_hold_constant(op.context, op.result_type()).then_some(table)
    }
}

/// A user's rules for `arith` and `math`, which `--canonicalize` tries before its own that build.
pub struct UserRules(RuleTable<'static>);

impl UserRules {
    /// The table of these rules, each of which has passed [`Self::check`].
    pub fn new(set: &'static RuleSet) -> Self {
        Self(set.table(|_| true))
    }

    /// Refuses a rule that matches or builds what `arith` and `math` lack.
    pub fn check(rule: &Rule) -> Result<(), String> {
        let matched = rule.patterns.iter().filter_map(|pattern| match pattern.kind {
            PatternKind::Operation { opcode, flags, .. } => Some((opcode, flags)),
            _ => None,
        });
        let built =
            rule.exprs.iter().filter(|expr| !expr.is_constant).filter_map(|expr| {
                match &expr.kind {
                    ExprKind::Apply { opcode, flags, .. } => {
                        Some((*opcode, flags.iter().map(|it| it.0).collect()))
                    }
                    _ => None,
                }
            });
        for (opcode, flags) in matched.chain(built) {
            let (name, lacking) =
                (opcode.name(), flags & (Flags::DISJOINT | Flags::NNEG | Flags::SAMESIGN));
            if operation_of(0, opcode).is_none() {
                return Err(format!("arith and math have no operation for '{name}'"));
            } else if let Some((flag, _)) = lacking.iter_names().next() {
                return Err(format!("in MLIR '{name}' has no flag '{}'", flag.to_lowercase()));
            }
        }
        Ok(())
    }

    /// The rules to try on an operation.
    pub(super) fn of(&self, op: OpRef<'_>) -> Option<&RuleTable<'static>> {
        (set_of(op.kind())? == 0 && can_hold_constant(op.context, op.result_type()))
            .then_some(&self.0)
    }
}

/// The operation with this opcode among those of a set.
pub(super) fn operation_of(set: usize, opcode: Opcode) -> Option<OpKind> {
    OpKind::all().find(|&kind| set_of(kind) == Some(set) && kind.info().opcode == opcode)
}
