//! The folds and patterns of `arith`'s comparisons that are no rules.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use foldwright_ir::Predicate;
use foldwright_num::{Float, IntPredicate, Status};
use foldwright_rewrite::eval::Lane;

use super::Arith;
use super::folds::float_constant;
use crate::fold::evaluate::attr_of_lanes;
use crate::fold::{Change, Folded, Known, Site};
use crate::model::Draft;

/// `cmpi(slt, C, x)` --> `cmpi(sgt, x, C)`.
pub(super) fn compare_constant_on_right(site: &mut Site<'_>) -> Option<Folded> {
    let predicate = site.body.predicate(site.op)?;
    site.move_constant_right().then(|| {
        site.body.set_predicate(site.op, predicate.swapped());
        Folded::Updated
    })
}

/// `cmpf(P, x, NaN)` --> whether `P` holds of unordered operands.
pub(super) fn compare_with_nan(site: &mut Site<'_>) -> Option<Folded> {
    let view = site.view();
    let Predicate::Float(predicate) = view.packed().predicate? else { return None };
    view.operands().iter().find(|&&it| float_constant(site, it).is_some_and(Float::is_nan))?;
    let truth = Lane::from_bool(predicate.accepts(None));
    attr_of_lanes(site.context, view.result_type(), [truth]).map(Folded::constant)
}

/// `cmpf(P, sitofp(x), C)` --> `cmpi(Q, x, fptosi(C))` or a constant, and likewise if unsigned.
pub(super) fn compare_converted_integer(site: &mut Site<'_>) -> Option<Change> {
    let (context, result_type) = (site.context, site.view().result_type());
    let Predicate::Float(predicate) = site.body.predicate(site.op)? else { return None };
    let conversion = site.definition(site.operand(0))?;
    let is_signed = conversion.kind() == Arith::SIToFP;
    let integer = *conversion
        .operands()
        .first()
        .filter(|_| is_signed || conversion.kind() == Arith::UIToFP)?;
    let (bound, ty) = (float_constant(site, site.operand(1))?, site.body.ty(integer));
    let width = context.lane_width(ty).filter(|&width| width > 0)?;
    if !keeps_order_around(bound, width) {
        return None;
    }

    // How a converted number compares with the bound if it is below, at or above `pivot`.
    let (pivot, status) = bound.to_int(width, is_signed);
    let toward_zero = if bound.is_negative() { Greater } else { Less };
    let orders = match status {
        _ if status.contains(Status::INVALID_OP) => [toward_zero; 3],
        _ if bound.is_zero() || !status.contains(Status::INEXACT) => [Less, Equal, Greater],
        _ => [Less, toward_zero, Greater],
    };
    let answers = orders.map(|order| predicate.accepts(Some(order)));
    let Some(predicate) = predicate_with(answers, is_signed) else {
        let truth = attr_of_lanes(context, result_type, [Lane::from_bool(answers[0])])?;
        return site.replace_by_known(&[Known::Constant(truth)]);
    };
    let pivot = attr_of_lanes(context, ty, [Lane::Int(pivot)])?;
    let mut builder = site.builder();
    let operands = [integer, builder.constant(pivot)];
    let comparison = Draft::new(Arith::CmpI, &operands, &[result_type]);
    Some(Change::Replace(builder.value(comparison.predicate(Predicate::Int(predicate)))))
}

/// Whether converting an integer of this width never takes it to or past `bound`.
fn keeps_order_around(bound: Float, width: u32) -> bool {
    let kind = bound.kind();
    let precision = kind.precision() as i32;
    let is_small = bound.is_finite() && bound.ilogb().is_none_or(|exponent| exponent < precision);
    kind.has_infinity()
        && kind.max_exponent() >= precision
        && !bound.is_nan()
        && (is_small || width <= kind.precision())
}

/// The predicate that gives these answers for less, equal and greater, unless they are all one.
fn predicate_with(answers: [bool; 3], is_signed: bool) -> Option<IntPredicate> {
    use IntPredicate::{Eq, Ne, Uge, Ugt, Ule, Ult};
    const ORDERS: [Ordering; 3] = [Less, Equal, Greater];
    let mut predicates = [Eq, Ne, Ult, Ule, Ugt, Uge].into_iter();
    let found =
        predicates.find(|predicate| ORDERS.map(|order| predicate.accepts(order)) == answers)?;
    Some(if is_signed { found.signed() } else { found })
}
