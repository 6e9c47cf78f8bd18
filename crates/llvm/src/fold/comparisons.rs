//! Comparisons, and junctions of them, whose result follows from what is known.

use foldwright_ir::{Op, Opcode, Type, Value};
use foldwright_num::{IntPredicate, Order};
use foldwright_rewrite::{Comparison, Facts, MOST_LANES_FOLLOWED};

use super::supposition::Supposition;
use crate::Scope;

/// How many selects deep a comparison is decided from their arms.
const SELECT_DEPTH: u32 = 2;

/// `icmp ult (and x, 7), 8` --> `true`, by bounds or by a condition that dominates.
pub(super) fn decided_comparison(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let (asked, ty) = (facts.comparison(facts.body.result(op))?, facts.body.result_type(op));
    if let Some(truth) = facts.decide(asked) {
        return Some(scope.context.splat(ty, truth.into()));
    }
    let lanes = scope
        .context
        .fixed_lanes(ty)
        .filter(|&it| it <= MOST_LANES_FOLLOWED && asked.right.is_constant())?;
    let in_lane = |lane: u32| match scope.context.element(asked.right, lane.into())? {
        bound if scope.context.is_poison(bound) => Some(scope.context.poison(Type::I1)),
        bound if scope.context.is_undef(bound) => {
            Some(asked.predicate.accepts(std::cmp::Ordering::Equal).into())
        }
        _ => facts.of_lane(Some(lane)).decide(asked).map(Value::from),
    };
    Some(scope.context.aggregate(ty, &(0..lanes).map(in_lane).collect::<Option<Vec<_>>>()?))
}

/// `ucmp(x, y)` --> `-1` where `x < y` is known.
pub(super) fn decided_order(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    use IntPredicate::{Eq, Ugt, Ult};
    let [left, right] = facts.body.leading_operands(op);
    let holds = |&(predicate, _): &(IntPredicate, i64)| {
        let predicate =
            if facts.body.opcode(op) == Opcode::SCmp { predicate.signed() } else { predicate };
        facts.decide(Comparison::new(predicate, left, right)) == Some(true)
    };
    let (_, result) = [(Eq, 0), (Ugt, 1), (Ult, -1)].into_iter().find(holds)?;
    Some(scope.context.int_of(facts.body.result_type(op), result))
}

/// `icmp eq (select c, 1, 2), 1` --> `c`, and a comparison that each incoming value decides alike.
pub(super) fn compare_both_arms(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let (body, ty) = (facts.body, facts.body.result_type(op));
    let asked = facts.comparison(body.result(op))?;
    let truth = match truths_of_arms(facts, asked, SELECT_DEPTH) {
        Some((_, [first, second])) if first == second => first,
        Some((condition, _)) if body.ty(condition) != ty => return None,
        Some((condition, [true, _])) => return Some(condition),
        Some((condition, _)) => return facts.negated(condition),
        None => {
            let phi =
                body.defined_by(asked.left, Opcode::Phi).filter(|_| asked.right.is_constant())?;
            let mut truths = facts
                .incoming(phi)?
                .map(|(left, facts)| facts.decide(Comparison { left, ..asked }));
            let first = truths.next()??;
            truths.all(|truth| truth == Some(first)).then_some(first)?
        }
    };
    Some(scope.context.splat(ty, truth.into()))
}

/// Where an operand is a select: its condition, and the result for each of its arms.
fn truths_of_arms(facts: &Facts<'_>, asked: Comparison, depth: u32) -> Option<(Value, [bool; 2])> {
    let depth = depth.checked_sub(1)?;
    [asked.left, asked.right].into_iter().find_map(|chosen| {
        let [condition, if_true, if_false] = facts.operands_of(chosen, Opcode::Select)?;
        let asked = asked.with_left(chosen)?;
        let with = |left, truth| {
            let (facts, asked) = (facts.assuming(condition, truth), Comparison { left, ..asked });
            facts.decide(asked).or_else(|| {
                let (_, [first, second]) = truths_of_arms(&facts, asked, depth)?;
                (first == second).then_some(first)
            })
        };
        Some((condition, [with(if_true, true)?, with(if_false, false)?]))
    })
}

/// `(x < 5) <= (x < 9)` --> `true`: an order of two truths that says that one implies the other.
pub(super) fn compared_truths(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let asked =
        facts.comparison(facts.body.result(op)).filter(|it| facts.width(it.left) == Some(1))?;
    // As a signed number, true is the lesser.
    let at_most = Order::of(IntPredicate::Ule) & Order::of(IntPredicate::Sge);
    let truth =
        [Some(asked), asked.with_left(asked.right)].into_iter().flatten().find_map(|it| {
            let truth = at_most.decide(it.predicate)?;
            follows(scope, facts, (it.left, true), it.right)?.then_some(truth)
        })?;
    Some(scope.context.splat(facts.body.result_type(op), truth.into()))
}

/// The truth of `asked` where a condition has a truth.
fn follows(
    scope: Scope<'_>,
    facts: &Facts<'_>,
    (condition, truth): (Value, bool),
    asked: Value,
) -> Option<bool> {
    facts
        .implies(condition, truth, asked)
        .or_else(|| Supposition::new(scope, facts, condition, truth).truth_of(asked))
}

/// `x < 5 && x < 9` --> `x < 5`, and `x < 5 && x > 9` --> `false`; likewise for `||`.
pub(super) fn implied_junction(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let (result, ty) = (facts.body.result(op), facts.body.result_type(op));
    let ([first, second], open) = facts.any_junction(result)?;
    let follows = |condition, truth, asked| follows(scope, facts, (condition, truth), asked);
    let settled = || scope.context.splat(ty, (!open).into());
    if let Some(truth) = follows(first, open, second) {
        return Some(if truth == open { first } else { settled() });
    }
    // Written with `select`, the junction hides poison in its second half.
    let may_give_second =
        || facts.body.opcode(op) != Opcode::Select || facts.poison_implies(second, first);
    match follows(second, open, first) {
        Some(truth) if truth != open => Some(settled()),
        Some(_) => may_give_second().then_some(second),
        None if follows(second, !open, first) == Some(!open) => Some(first),
        None => {
            (follows(first, !open, second) == Some(!open) && may_give_second()).then_some(second)
        }
    }
}
