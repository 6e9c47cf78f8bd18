//! The rewrite rule language: its syntax, its checks, and the tables that find candidate rules.
//!
//! A rule is data, so the text that fires is the text that is proved. `docs/rules.md` is the
//! guide to the language; `foldwright-rewrite` matches and applies what this crate compiles.

mod check;
mod rule;
mod set;
mod syntax;
mod table;
#[cfg(test)]
mod tests;

pub use rule::{
    Class, ClassInfo, Domain, Expr, ExprId, ExprKind, Literal, Pattern, PatternKind, PredicateBase,
    PredicateExpr, PredicateStep, Query, Register, Rule, is_scalar_operand,
};
pub use set::{FileError, Listed, RuleSet, list, pack};
pub use table::{Operand, Outline, RuleTable};
