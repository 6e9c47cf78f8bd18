//! Finds the first rule that applies to an operation, and what it would build.

mod pattern;
pub(crate) mod plan;

use foldwright_ir::{Op, Opcode, Type, Value};
use foldwright_rules::{Rule, RuleTable};

pub(crate) use self::pattern::Match;
use self::plan::{Plan, Planned};
use crate::Facts;
use crate::eval::Lane;

/// What a rule that builds nothing gives.
#[derive(Clone, Debug)]
pub enum Simplified {
    Value(Value),
    /// A constant of this type with the same in every lane.
    Constant(Type, Lane),
}

/// The first rule of `table` that applies to `op`, handed to `found`.
#[inline]
pub(crate) fn first_match<'rules, T>(
    table: &RuleTable<'rules>,
    facts: &Facts<'_>,
    op: Op,
    found: impl FnOnce(&'rules Rule, &Match<'_, '_>, Plan) -> T,
) -> Option<T> {
    let body = facts.body;
    let opcode = body.opcode(op);
    if !table.has_root(opcode) || !facts.is_transparent(op) {
        return None;
    }
    let mut kinds = [Opcode::Other; 3];
    for (kind, &operand) in kinds.iter_mut().zip(body.operands(op)) {
        if operand.is_constant() {
            *kind = Opcode::Constant;
        } else if let Some(source) = body.defining_op(operand) {
            *kind = body.opcode(source);
        }
    }
    let mut attempt = Match::new(facts, op);
    let (rule, plan) =
        table.candidates(opcode, kinds).find_map(|rule| Some((rule, attempt.search(rule)?)))?;
    Some(found(rule, &attempt, plan))
}

/// What the first rule of `table` that applies makes of `op`, and that rule's name. The table holds
/// only rules that [build nothing](Rule::only_simplifies).
pub fn simplify_by_rules<'rules>(
    table: &RuleTable<'rules>,
    facts: &Facts<'_>,
    op: Op,
) -> Option<(Simplified, &'rules str)> {
    first_match(table, facts, op, |rule, matched, plan| {
        let simplified = match plan.result() {
            Planned::Matched(register) => Simplified::Value(matched.value(*register)),
            Planned::Constant { lane, .. } => {
                Simplified::Constant(facts.body.result_type(op), lane.clone())
            }
            Planned::Operation { .. } => return None,
        };
        Some((simplified, rule.name.as_str()))
    })?
}
