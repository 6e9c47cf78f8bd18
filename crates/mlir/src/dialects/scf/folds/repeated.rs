//! The patterns of `scf.while`.

use foldwright_ir::{Block, Body, Op, Position, Type, Value};
use rustc_hash::FxHashMap;

use super::{is_empty, with_results, yielded};
use crate::dialects::{Arith, Scf};
use crate::fold::{Change, Site};

/// Comparisons are not looked for among the users of an argument that has more uses.
const MOST_USERS_SEARCHED: usize = 64;

/// The two blocks of a `while`, and the operands of its `scf.condition`.
struct Parts {
    before: Block,
    after: Block,
    end: Op,
    condition: Value,
    forwarded: Vec<Value>,
}

impl Parts {
    fn of(site: &Site<'_>) -> Option<Self> {
        let (before, after) = (site.view().entry(0)?, site.view().entry(1)?);
        let (&condition, forwarded) = yielded(site.body, before).split_first()?;
        let end = site.body.terminator(before);
        Some(Self { before, after, end, condition, forwarded: forwarded.to_vec() })
    }

    /// Each forwarded value with the argument of the body that it becomes.
    fn pairs(&self, body: &Body) -> Vec<(Value, Value)> {
        self.forwarded.iter().copied().zip(body.arguments(self.after).iter().copied()).collect()
    }

    fn forward(&self, body: &mut Body, values: &[Value]) {
        body.set_operands(self.end, &[&[self.condition], values].concat());
    }
}

/// `while { a; condition(false) x } do { b }` --> `a; x`.
pub(super) fn never_repeats(site: &mut Site<'_>) -> Option<Change> {
    let parts = Parts::of(site).filter(|parts| site.truth(parts.condition) == Some(false))?;
    let initial = site.view().operands().to_vec();
    let operands = site.inline_block(parts.before, &initial);
    site.replace(&operands[1..])
}

/// In the body, the forwarded condition --> `true`, and so does the comparison that it is made by.
pub(super) fn condition_known_in_body(site: &mut Site<'_>) -> Option<Change> {
    let (parts, mut known) = (Parts::of(site)?, Vec::new());
    for (value, argument) in parts.pairs(site.body) {
        if value == parts.condition {
            known.push((argument, true));
        } else if site.body.use_count(argument) <= MOST_USERS_SEARCHED {
            let decided = |user| {
                Some((
                    site.body.first_result(user)?,
                    repeated_test(site, &parts, user, value, argument)?,
                ))
            };
            known.extend(site.body.users(argument).filter_map(decided));
        }
    }
    known.retain(|&(value, _)| site.body.use_count(value) > 0);
    // One constant of each truth keeps the result free of the order of uses.
    for truth in [true, false] {
        let mut values = known.iter().filter(|it| it.1 == truth).map(|it| it.0).peekable();
        if values.peek().is_some() {
            let constant = site.builder().int_constant(Type::I1, truth.into());
            values.for_each(|value| site.body.replace_all_uses(value, constant));
        }
    }
    (!known.is_empty()).then_some(Change::Updated)
}

/// The truth of `user`, if it is the loop's test or its inverse with `argument` for `value`.
fn repeated_test(
    site: &Site<'_>,
    parts: &Parts,
    user: Op,
    value: Value,
    argument: Value,
) -> Option<bool> {
    let (test, user) = (site.producer(parts.condition, Arith::CmpI)?, site.view().at(user));
    let forwarded = test.operands().iter().map(|&it| if it == value { argument } else { it });
    if user.kind() != Arith::CmpI || !forwarded.eq(user.operands().iter().copied()) {
        return None;
    }
    let (tested, asked) = (test.packed().predicate?, user.packed().predicate?);
    (asked == tested || asked == tested.inverted()).then_some(asked == tested)
}

/// Gives the loop the results that its condition now forwards, of which `positions` are the old.
fn with_forwarded_results(
    site: &mut Site<'_>,
    parts: &Parts,
    positions: &[usize],
) -> Option<Change> {
    let types: Vec<Type> = site.view().types(site.body.arguments(parts.after)).collect();
    let new = with_results(site, &types);
    let results: Vec<Value> = site.body.results(new).collect();
    site.replace(&positions.iter().map(|&position| results[position]).collect::<Vec<_>>())
}

/// `^before(a, b): condition(c) b, a` --> `^before(a, b): condition(c) a, b`.
pub(super) fn align_forwarded_arguments(site: &mut Site<'_>) -> Option<Change> {
    let parts = Parts::of(site)?;
    let own = site.body.arguments(parts.before).to_vec();
    if own.len() != parts.forwarded.len() || own == parts.forwarded {
        return None;
    }
    let mut unclaimed: FxHashMap<Value, usize> = own.iter().copied().zip(0..).collect();
    let positions: Vec<usize> =
        parts.forwarded.iter().map(|it| unclaimed.remove(it)).collect::<Option<_>>()?;
    let mut arguments = own.clone();
    for (&position, &argument) in positions.iter().zip(site.body.arguments(parts.after)) {
        arguments[position] = argument;
    }
    parts.forward(site.body, &own);
    site.body.set_arguments(parts.after, &arguments);
    with_forwarded_results(site, &parts, &positions)
}

/// `while { r = if c { a; yield x } else { yield y }; condition(c) r } do (r) { b(r) }`
/// --> `while { condition(c) y } do { a; b(x) }`.
pub(super) fn move_guarded_work_into_body(site: &mut Site<'_>) -> Option<Change> {
    let (body, parts) = (&*site.body, Parts::of(site)?);
    let guard = site.view().at(body.previous_op(parts.end)?);
    if guard.kind() != Scf::If || guard.operand(0) != parts.condition {
        return None;
    }
    let (guard, work, otherwise) = (guard.op, guard.entry(0)?, guard.entry(1));
    if otherwise.is_some_and(|block| !is_empty(body, block)) {
        return None;
    }
    let mut forwarded = parts.forwarded.clone();
    for (slot, (value, argument)) in forwarded.iter_mut().zip(parts.pairs(body)) {
        if site.body.defining_op(value) == Some(guard) {
            let position = site.body.position_among_siblings(value)?;
            *slot = yielded(site.body, otherwise?)[position];
            site.body.replace_all_uses(argument, yielded(site.body, work)[position]);
        }
    }
    let positions: Vec<usize> = (0..forwarded.len()).collect();
    site.body.erase(site.body.terminator(work));
    while let Some(op) = site.body.last_op(work) {
        site.body.place(op, Position::Start(parts.after));
    }
    forwarded.extend(capture_values(site, &parts));
    parts.forward(site.body, &forwarded);
    site.body.erase(guard);
    with_forwarded_results(site, &parts, &positions)
}

/// Gives the body an argument for each value of the first block that it uses, and lists those.
fn capture_values(site: &mut Site<'_>, parts: &Parts) -> Vec<Value> {
    let (mut captured, mut arguments) = (Vec::new(), FxHashMap::default());
    let ops: Vec<Op> = site.body.walk(site.view().region(1)).collect();
    site.work.spend(ops.len() as u64);
    for op in ops {
        for index in 0..site.body.operands(op).len() {
            let value = site.body.operand(op, index);
            if site.body.defining_block(value) == Some(parts.before) {
                let argument = *arguments.entry(value).or_insert_with(|| {
                    captured.push(value);
                    site.body.push_argument(parts.after, site.body.ty(value))
                });
                site.body.set_operand(op, index, argument);
            }
        }
    }
    captured
}
