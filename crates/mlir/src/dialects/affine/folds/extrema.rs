//! Folds of `affine.min` and `affine.max`.

use std::cmp::Ordering;

use foldwright_rewrite::Change;
use rustc_hash::FxHashSet;

use super::compose::adopt;
use super::{index_constant, results, update};
use crate::affine::{AffineExpr, Flattener, LinearForm};
use crate::dialects::Affine;
use crate::dialects::affine::Application;
use crate::fold::{Folded, Site};
use crate::model::OpRef;

/// Copying more results along a chain would make it quadratic.
const MOST_RESULTS_COPIED: usize = 32;

/// `min(2, 3) --> 2`, `min(x) --> x`, and `min(x, 2 + 3) --> min(x, 5)`
pub fn evaluate_extremum(site: &mut Site<'_>) -> Option<Folded> {
    let (table, mut applied) = (&site.context.affine, Application::of(site.view()));
    let value = |&expr| table.evaluate(expr, |variable| site.i64(applied.value(variable))).ok();
    let numbers: Vec<Option<i64>> = applied.exprs.iter().map(value).collect();
    if numbers.iter().all(Option::is_some) {
        let best = if site.view().kind() == Affine::Min {
            numbers.iter().min()
        } else {
            numbers.iter().max()
        };
        return Some(results([index_constant(site, (*best?)?)]));
    }
    if let [only] = applied.exprs[..]
        && let Some(variable) = table.as_variable(only)
    {
        return Some(Folded::value(applied.value(variable)));
    }
    for (expr, number) in applied.exprs.iter_mut().zip(numbers) {
        *expr = number.map_or(*expr, |number| table.constant(number));
    }
    update(site, 0, |_, _| applied).map(|()| Folded::Updated)
}

/// `min(x + 1) --> apply(x + 1)`
pub fn single_result_to_apply(site: &mut Site<'_>) -> Option<Change> {
    let applied = Application::of(site.view());
    (applied.exprs.len() == 1).then(|| site.context.set_kind(site.body, site.op, Affine::Apply))?;
    Some(Change::Updated)
}

/// `min(a, a, min(b, c)) --> min(a, b, c)`
pub fn merge_extrema(site: &mut Site<'_>) -> Option<Change> {
    update(site, 0, |site, old| {
        let (table, kind) = (&site.context.affine, site.view().kind());
        let nested = |&expr: &AffineExpr| {
            let producer: OpRef<'_> = site.producer(old.value(table.as_variable(expr)?), kind)?;
            let inner = (producer.operands().len() <= MOST_RESULTS_COPIED)
                .then(|| Application::of(producer))?;
            (inner.exprs.len() <= MOST_RESULTS_COPIED).then_some(inner)
        };
        let mut new = old.clone();
        new.exprs.retain(|expr| nested(expr).is_none());
        for inner in old.exprs.iter().filter_map(nested) {
            let exprs = adopt(table, &mut new, &inner);
            new.exprs.extend(exprs);
        }
        drop_repeats(&mut new);
        new
    })?;
    Some(Change::Updated)
}

/// Keeps the first of equal results.
pub fn drop_repeats(applied: &mut Application) {
    if applied.exprs.len() > 1 {
        let mut seen = FxHashSet::default();
        applied.exprs.retain(|expr| seen.insert(*expr));
    }
}

/// `min(d0, 8, d1) --> min(8, d1, d0)`: linear results are sorted by their coefficients.
pub fn sort_results(site: &mut Site<'_>) -> Option<Change> {
    let (table, mut applied) = (&site.context.affine, Application::of(site.view()));
    let mut flattener = Flattener::new(table);
    let keyed = applied.exprs.iter().map(|&expr| Some((flattener.flatten(expr)?, expr)));
    let mut keyed: Vec<(LinearForm, AffineExpr)> = keyed.collect::<Option<_>>()?;
    if !flattener.locals().is_empty() {
        return None;
    }
    keyed.sort_by(|(first, _), (second, _)| compare_coefficients(first, second));
    applied.exprs = keyed.into_iter().map(|(_, expr)| expr).collect();
    update(site, 0, |_, _| applied).map(|()| Change::Updated)
}

/// Compares the coefficients of each variable in turn, and then the constants.
fn compare_coefficients(first: &LinearForm, second: &LinearForm) -> Ordering {
    let shared =
        first.terms.iter().zip(&second.terms).take_while(|(one, other)| one == other).count();
    match (first.terms.get(shared), second.terms.get(shared)) {
        (None, None) => first.constant.cmp(&second.constant),
        (Some(one), Some(other)) if one.0 == other.0 => one.1.cmp(&other.1),
        (Some(one), other) if other.is_none_or(|other| one.0 < other.0) => one.1.cmp(&0),
        (_, other) => other.map_or(Ordering::Equal, |other| 0.cmp(&other.1)),
    }
}
