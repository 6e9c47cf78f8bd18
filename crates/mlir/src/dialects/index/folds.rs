//! The folds and patterns of the `index` dialect that are no rules.
//!
//! A constant is kept at 64 bits, and a narrower target uses its low bits. So a fold gives a number
//! only if working at 32 bits gives the low half of it.

use foldwright_ir::{Opcode, Predicate, Type};
use foldwright_num::{Int, IntPredicate};
use foldwright_rewrite::eval::{Lane, LaneType, Operation};

use super::Index;
use crate::dialects::OpKind;
use crate::fold::evaluate::apply;
use crate::fold::{Change, Fold, Folded, Pattern, Site, on};
use crate::model::{Draft, Scalar};

const NARROW: u32 = 32;
const WIDE: u32 = Type::INDEX_WIDTH;

pub(crate) static FOLDS: &[Fold] = &[
    on!(constant_arithmetic, if |kind| {
        matches!(kind, OpKind::Index(_)) && kind.info().operands.len() == 2 && kind != Index::Cmp
    }),
    on!(decided_comparison, Index::Cmp),
    on!(constant_cast, Index::CastS, Index::CastU),
];

pub(crate) static PATTERNS: &[Pattern] =
    &[on!(bounds_meet, Index::MaxS, Index::MaxU, Index::MinS, Index::MinU)];

/// What an opcode gives at both widths, if they agree.
fn at_both_widths(opcode: Opcode, operands: [&Int; 2]) -> Option<Int> {
    let at = |width| {
        let lanes = operands.map(|number| Lane::Int(number.zext_or_trunc(width)));
        apply(&Operation::new(opcode, LaneType::Int(width)), &lanes)?.as_int().cloned()
    };
    at(WIDE).filter(|wide| Some(wide.trunc(NARROW)) == at(NARROW))
}

fn constant_result(site: &Site<'_>, number: Int) -> Folded {
    Folded::constant(site.context.constant_attr(site.view().result_type(), &[Scalar::Int(number)]))
}

/// `op(A, B)` --> `C`.
fn constant_arithmetic(site: &mut Site<'_>) -> Option<Folded> {
    let (right, left) = (site.int(site.operand(1))?, site.int(site.operand(0))?);
    Some(constant_result(site, at_both_widths(site.body.opcode(site.op), [&left, &right])?))
}

/// `cmp(A, B)` and `cmp(maxs(x, A), B)` --> `true` or `false`, and likewise for other bounds.
fn decided_comparison(site: &mut Site<'_>) -> Option<Folded> {
    let Predicate::Int(predicate) = site.body.predicate(site.op)? else { return None };
    let (left, right) = (site.operand(0), site.int(site.operand(1))?);
    let (opcode, bound) = match site.int(left) {
        Some(number) => (Opcode::Constant, number),
        None => {
            let inner = site.definition(left).filter(|it| matches!(it.kind(), OpKind::Index(_)))?;
            (site.body.opcode(inner.op), site.int(*inner.operands().get(1)?)?)
        }
    };
    let at = |width| {
        compare_bounded(predicate, opcode, &bound.zext_or_trunc(width), &right.zext_or_trunc(width))
    };
    let truth = at(WIDE).filter(|&truth| at(NARROW) == Some(truth))?;
    Some(constant_result(site, Int::from_bool(truth)))
}

/// The one answer that comparing `opcode(x, bound)` with `right` gives for every `x`.
fn compare_bounded(
    predicate: IntPredicate,
    opcode: Opcode,
    bound: &Int,
    right: &Int,
) -> Option<bool> {
    let width = bound.width();
    let (is_signed, far_end) = match opcode {
        Opcode::Constant => return Some(predicate.holds(bound, right)),
        Opcode::SMax => (true, Int::signed_max(width)),
        Opcode::SMin => (true, Int::signed_min(width)),
        Opcode::UMax => (false, Int::all_ones(width)),
        Opcode::UMin => (false, Int::zero(width)),
        _ => return None,
    };
    let order = if is_signed { Int::signed_cmp } else { Int::unsigned_cmp };
    let (near, far) = (order(bound, right), order(&far_end, right));
    let is_comparable = predicate.is_equality() || predicate.is_signed() == is_signed;
    let truth = predicate.accepts(near);
    let is_constant = near == far || truth == predicate.accepts(far) && !predicate.is_equality();
    (is_comparable && is_constant).then_some(truth)
}

/// `casts(A)` --> `B`.
fn constant_cast(site: &mut Site<'_>) -> Option<Folded> {
    let (view, number) = (site.view(), site.int(site.operand(0))?);
    let resize = if view.kind() == Index::CastS { Int::sext_or_trunc } else { Int::zext_or_trunc };
    let width = site.context.scalar_width(view.result_type()).filter(|&width| width > 0)?;
    let result = resize(&number, width);
    let agrees =
        view.result_type() == Type::INDEX || resize(&number.trunc(NARROW), width) == result;
    agrees.then(|| constant_result(site, result))
}

/// `maxs(maxs(x, A), B)` --> `maxs(x, maxs(A, B))`, and likewise for other bounds.
fn bounds_meet(site: &mut Site<'_>) -> Option<Change> {
    let inner = site.producer(site.operand(0), site.view().kind())?;
    let (value, bounds) =
        (inner.operand(0), [site.int(inner.operand(1))?, site.int(site.operand(1))?]);
    let bound = at_both_widths(site.body.opcode(site.op), bounds.each_ref())?;
    let bound = site.context.constant_attr(Type::INDEX, &[Scalar::Int(bound)]);
    let draft = Draft::new(Index::Constant, &[], &[Type::INDEX]).property("value", bound);
    let bound = site.builder().value(draft);
    site.body.set_operands(site.op, &[value, bound]);
    Some(Change::Updated)
}
