//! Folds of `affine.for`, `affine.parallel` and `affine.if`.

use foldwright_rewrite::Change;

use super::compose::{apply_of, is_normal, normalize, tidy};
use super::counters::{constant_bounds, drop_dominated, has_one_value};
use super::extrema::drop_repeats;
use super::{results, update};
use crate::dialects::affine::{Applied, MapPlace};
use crate::fold::{Folded, Known, Site};
use crate::model::OpRef;

/// `for i = max(0, 3) to apply(n + 1) --> for i = 3 to n + 1`
pub fn normalize_loop_bounds(site: &mut Site<'_>) -> Option<Folded> {
    let op = site.view();
    let is_settled = |bound: Applied<'_>| {
        bound.data.results.len() == 1
            && is_normal(op, bound)
            && (bound.operands.is_empty()
                || !bound.operands.iter().all(|&it| has_one_value(op, it)))
    };
    let [lower, upper] = Applied::bounds(op).0;
    let are_settled = [is_settled(lower), is_settled(upper)];
    if are_settled == [true; 2] {
        return None;
    }
    let [lower, upper] = [0, 1].map(|bound| {
        (!are_settled[bound]).then_some(())?;
        update(site, bound, |site, old| {
            let mut new = normalize(site.view(), old);
            drop_dominated(site.view(), &mut new, bound == 0);
            drop_repeats(&mut new);
            new
        })
    });
    lower.or(upper).map(|()| Folded::Updated)
}

/// As [`normalize_loop_bounds`], but each counter keeps its number of bounds.
pub fn normalize_parallel_bounds(site: &mut Site<'_>) -> Option<Folded> {
    let [lower, upper] =
        [0, 1].map(|side| update(site, side, |site, old| normalize(site.view(), old)));
    lower.or(upper).map(|()| Folded::Updated)
}

/// How often an `affine.for` runs, if its bounds are constant.
#[inline]
pub fn trip_count(op: OpRef<'_>) -> Option<u64> {
    let (lower, upper, step) = constant_bounds(op);
    Some(upper?.max(lower?).abs_diff(lower?).div_ceil(step.unsigned_abs()))
}

/// A loop that never runs gives its initial values, and one that only yields gives what it yields.
pub fn skip_idle_loop(site: &mut Site<'_>) -> Option<Folded> {
    let op = site.view();
    op.body.first_result(op.op)?;
    let (initial, trips, terminator) = (op.group(2), trip_count(op), op.region_terminator(0)?);
    if trips == Some(0) {
        return Some(results(initial.iter().copied().map(Known::Value)));
    }
    if op.body.previous_op(terminator.op).is_some() {
        return None;
    }
    let outcome = |(index, &yielded)| {
        if op.body.defining_block(yielded) != op.entry(0) {
            return trips.map(|_| Known::Value(yielded));
        }
        // The counter has no initial value, and values that change places depend on the trips.
        let carried = op.body.position_among_siblings(yielded)?.checked_sub(1)?;
        (carried == index || trips == Some(1)).then(|| Known::Value(initial[carried]))
    };
    terminator.operands().iter().enumerate().map(outcome).collect::<Option<Vec<_>>>().map(results)
}

/// `if (d0 >= 0) (apply(i + 1)) --> if (d0 + 1 >= 0) (i)`
pub fn normalize_condition(site: &mut Site<'_>) -> Option<Folded> {
    update(site, 0, |site, old| {
        let is_composed = old.operands().any(|operand| apply_of(site.view(), operand).is_some());
        if is_composed { normalize(site.view(), old) } else { tidy(site.view(), old) }
    })?;
    Some(Folded::Updated)
}

/// `if set {...} else {} --> if set {...}`
pub fn drop_empty_else(site: &mut Site<'_>) -> Option<Change> {
    let (block, terminator) = (site.view().entry(1)?, site.view().region_terminator(1)?);
    let is_empty =
        terminator.operands().is_empty() && site.body.previous_op(terminator.op).is_none();
    is_empty.then(|| site.body.erase_block(block))?;
    Some(Change::Updated)
}

/// `if (0 == 0) {a} else {b} --> a`, and `if (1 == 0) {a} else {b} --> b`
pub fn inline_decided_branch(site: &mut Site<'_>) -> Option<Change> {
    let op = site.view();
    let verdicts = MapPlace::all(op)[0].constraints(op).iter().map(|constraint| {
        let number = op.context.affine.as_constant(constraint.expr)?;
        Some(if constraint.is_equality { number == 0 } else { number >= 0 })
    });
    let fails = verdicts.clone().any(|holds| holds == Some(false));
    if !fails && verdicts.clone().any(|holds| holds.is_none()) {
        return None;
    }
    match op.entry(usize::from(fails)) {
        Some(block) => site.replace_by_block(block, &[]),
        None => site.erase(),
    }
}
