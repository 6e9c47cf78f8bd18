//! Folds of `affine.apply` and of memory accesses.

use foldwright_rewrite::Change;

use super::compose::{is_normal, normalize};
use super::counters::simplify_divisions;
use super::{index_constant, results, update};
use crate::affine::NoValue;
use crate::dialects::affine::{Application, Applied};
use crate::dialects::{MemRefOp, ub};
use crate::fold::{Folded, Site};
use crate::model::AttrData;

/// `apply (d0) -> (d0) (x) --> x`, and `apply (d0) -> (d0 + 1) (2) --> 3`
pub fn evaluate_apply(site: &mut Site<'_>) -> Option<Folded> {
    let (table, applied) = (&site.context.affine, Application::of(site.view()));
    if let Some(variable) = table.as_variable(applied.exprs[0]) {
        return Some(Folded::value(applied.value(variable)));
    }
    match table.evaluate(applied.exprs[0], |variable| site.i64(applied.value(variable))) {
        Ok(number) => Some(results([index_constant(site, number)])),
        Err(NoValue::Undefined) => Some(Folded::constant(ub::poison_attr(site.context))),
        Err(NoValue::Unknown) => None,
    }
}

/// `load m[apply (d0) -> (d0 + 1) (i)] --> load m[i + 1]`
pub fn normalize_map(site: &mut Site<'_>) -> Option<Change> {
    if Applied::sole(site.view()).is_some_and(|it| is_normal(site.view(), it)) {
        return None;
    }
    update(site, 0, |site, old| {
        let mut new = normalize(site.view(), old);
        simplify_divisions(site.view(), &mut new);
        new
    })?;
    Some(Change::Updated)
}

/// `load (get_global @table)[1] --> element 1`, if the table is constant and has that element.
pub fn load_constant_global(site: &mut Site<'_>) -> Option<Folded> {
    let context = site.context;
    let name = site.producer(site.operand(0), MemRefOp::GetGlobal)?.property("name")?;
    let global = site.scope.symbols.resolve(context, site.scope.body, name)?;
    global.property(context, "constant")?;
    let AttrData::Dense(dense) = *context.attr_data(global.property(context, "initial_value")?)
    else {
        return None;
    };
    let (element, 1) = context.dense_layout(dense.ty)? else { return None };
    let mut position = 0;
    if !dense.splat {
        for (&subscript, &size) in
            Application::of(site.view()).exprs.iter().zip(context.shape(dense.ty)?)
        {
            let index =
                context.affine.as_constant(subscript).filter(|index| (0..size).contains(index))?;
            position = i64::checked_mul(position, size)? + index;
        }
    }
    let number = context.dense_numbers(dense).nth(position.try_into().ok()?)?;
    (element == site.view().result_type())
        .then(|| Folded::constant(context.constant_attr(element, &[number])))
}
