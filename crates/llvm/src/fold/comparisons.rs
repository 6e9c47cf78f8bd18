//! Comparisons, and junctions of them, whose result follows from what is known.

use foldwright_ir::{Op, Opcode, Value};
use foldwright_rewrite::{Comparison, Facts};

use crate::Scope;

/// `icmp ult (and x, 7), 8` --> `true`, by bounds or by a condition that dominates.
pub(super) fn decided_comparison(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let truth = facts.decide(facts.comparison(facts.body.result(op))?)?;
    Some(scope.context.splat(facts.body.result_type(op), truth.into()))
}

/// `icmp eq (select c, 1, 2), 1` --> `c`, and a comparison that each incoming value decides alike.
pub(super) fn compare_both_arms(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    const MOST_INCOMING: usize = 16;
    let (body, ty) = (facts.body, facts.body.result_type(op));
    let asked = facts.comparison(body.result(op)).filter(|it| it.right.is_constant())?;
    let join = body.defining_op(asked.left)?;
    let decide = |facts: &Facts<'_>, left| facts.decide(Comparison { left, ..asked });
    let truth = match (body.opcode(join), body.operands(join)) {
        (Opcode::Select, &[condition, if_true, if_false]) => {
            match (decide(facts, if_true)?, decide(facts, if_false)?) {
                (true, false) if body.ty(condition) == ty => return Some(condition),
                (first, second) => (first == second).then_some(first)?,
            }
        }
        (Opcode::Phi, incoming) if incoming.len() <= MOST_INCOMING => {
            let pairs = body.pairs(join).filter(|&(value, _)| value != asked.left);
            let mut truths =
                pairs.map(|(value, block)| decide(&facts.before(body.last_op(block)?), value));
            let first = truths.next()??;
            truths.all(|truth| truth == Some(first)).then_some(first)?
        }
        _ => return None,
    };
    Some(scope.context.splat(ty, truth.into()))
}

/// `x < 5 && x < 9` --> `x < 5`, and `x < 5 && x > 9` --> `false`; likewise for `||`.
pub(super) fn implied_junction(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let (result, ty) = (facts.body.result(op), facts.body.result_type(op));
    let ([first, second], conjunction) = facts.any_junction(result)?;
    let settled = || scope.context.splat(ty, (!conjunction).into());
    if let Some(truth) = facts.implies(first, conjunction, second) {
        return Some(if truth == conjunction { first } else { settled() });
    }
    // Written with `select`, the junction hides poison in its second half, which so cannot replace
    // it, nor be relied on to decide the first.
    let may_use_second =
        facts.body.opcode(op) != Opcode::Select || facts.poison_implies(second, first);
    let truth = may_use_second.then(|| facts.implies(second, conjunction, first))??;
    Some(if truth == conjunction { second } else { settled() })
}
