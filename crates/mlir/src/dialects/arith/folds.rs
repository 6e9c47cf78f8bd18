//! The folds and patterns of the `arith` dialect that are no rules, apart from those of casts.

use foldwright_ir::{Predicate, Type, Value};
use foldwright_num::{Float, Int, IntPredicate};
use foldwright_rewrite::eval::Lane;
use smallvec::smallvec;

use super::{Arith, casts, comparisons};
use crate::dialects::OpKind;
use crate::fold::evaluate::{Lanes, attr_of_lanes, can_hold_constant, is_poison};
use crate::fold::{Change, Fold, Folded, Known, Pattern, Site, on};
use crate::model::{Draft, Scalar};

pub(crate) static FOLDS: &[Fold] = &[
    on!(without_bits, Arith::ExtSI, Arith::ExtUI, Arith::TruncI, Arith::MaxSI, Arith::MinSI),
    on!(without_bits, Arith::ShLI, Arith::ShRSI, Arith::ShRUI),
    on!(decided_select, Arith::Select),
    on!(select_elements, Arith::Select),
    on!(neutral_float_bound, Arith::MinimumF, Arith::MaximumF, Arith::MinNumF, Arith::MaxNumF),
    on!(trivial_extended, Arith::AddUIExtended, Arith::MulSIExtended, Arith::MulUIExtended),
    on!(comparisons::compare_constant_on_right, Arith::CmpI),
    on!(comparisons::compare_with_nan, Arith::CmpF),
    on!(casts::constant_index_cast, Arith::IndexCast, Arith::IndexCastUI),
    on!(casts::index_cast_and_back, Arith::IndexCast, Arith::IndexCastUI),
    on!(casts::needless_bitcast, Arith::Bitcast),
    on!(casts::truncate_extended_float, Arith::TruncF),
    on!(casts::contract_float_casts, Arith::ExtF),
];

pub(crate) static PATTERNS: &[Pattern] = &[
    on!(unused_high_part, Arith::AddUIExtended, Arith::MulSIExtended, Arith::MulUIExtended),
    on!(signed_product_with_one, Arith::MulSIExtended),
    on!(comparisons::compare_converted_integer, Arith::CmpF),
    on!(casts::index_cast_of_extension, Arith::IndexCast, Arith::IndexCastUI),
    on!(casts::convert_to_narrow_float, Arith::TruncF),
];

/// The float that `value` is, or has in every element.
pub(super) fn float_constant(site: &Site<'_>, value: Value) -> Option<Float> {
    match site.context.as_scalar_or_splat(site.constant(value)?)? {
        Scalar::Float(number) => Some(number),
        Scalar::Int(_) => None,
    }
}

/// `op(x)` --> `0` if `x` or the result is an `i0`, whose one value the evaluator cannot hold.
fn without_bits(site: &mut Site<'_>) -> Option<Folded> {
    let (context, view) = (site.context, site.view());
    let [from, to] = [view.operand_type(0), view.result_type()].map(|ty| context.lane_width(ty));
    let zero = (from? == 0 || to? == 0).then_some(Lane::Int(Int::zero(to?.max(1))))?;
    attr_of_lanes(context, view.result_type(), [zero]).map(Folded::constant)
}

/// `select(true, x, y)`, `select(c, x, x)` and `select(c, x, poison)` --> `x`.
fn decided_select(site: &mut Site<'_>) -> Option<Folded> {
    let [condition, if_true, if_false] = site.body.leading_operands(site.op);
    let is_poison = |arm| site.constant(arm).is_some_and(|it| is_poison(site.context, it));
    let takes_true = match site.truth(condition) {
        Some(truth) => truth,
        None if site.is_same(if_true, if_false) || is_poison(if_false) => true,
        None if is_poison(if_true) => false,
        None => return None,
    };
    Some(Folded::value(if takes_true { if_true } else { if_false }))
}

/// `select([true, false], [A, B], [C, D])` --> `[A, D]`.
fn select_elements(site: &mut Site<'_>) -> Option<Folded> {
    site.map_lanes(|lanes| {
        let arm = if lanes[0].as_int()?.is_zero() { 2 } else { 1 };
        Some(Lanes::from_iter([lanes[arm].clone()]))
    })
}

/// `minimumf(x, +inf)` and `minnumf(x, NaN)` --> `x`, and likewise for the maximum.
fn neutral_float_bound(site: &mut Site<'_>) -> Option<Folded> {
    let bound = float_constant(site, site.operand(1))?;
    let is_neutral = match site.view().kind() {
        OpKind::Arith(Arith::MinimumF) => bound.is_infinite() && !bound.is_negative(),
        OpKind::Arith(Arith::MaximumF) => bound.is_infinite() && bound.is_negative(),
        _ => bound.is_nan() && !bound.is_signalling(),
    };
    is_neutral.then(|| Folded::value(site.operand(0)))
}

/// `addui_extended(x, 0)` and `mului_extended(x, 1)` --> `x, 0`; a product with 0 --> `0, 0`.
fn trivial_extended(site: &mut Site<'_>) -> Option<Folded> {
    let (view, [left, right]) = (site.view(), site.body.leading_operands(site.op));
    let (kind, number) = (view.kind(), site.int(right)?);
    let low = match kind {
        OpKind::Arith(Arith::AddUIExtended) if number.is_zero() => left,
        OpKind::Arith(Arith::MulUIExtended) if number.is_one() => left,
        _ if number.is_zero() => {
            return Some(Folded::Results(smallvec![Known::Value(right), Known::Value(right)]));
        }
        _ => return None,
    };
    let width = if kind == Arith::AddUIExtended { 1 } else { number.width() };
    let zero =
        attr_of_lanes(site.context, view.result_types().nth(1)?, [Lane::Int(Int::zero(width))])?;
    Some(Folded::Results(smallvec![Known::Value(low), Known::Constant(zero)]))
}

/// `addui_extended(x, y)` --> `addi(x, y)` if only the sum is used, and likewise for a product.
fn unused_high_part(site: &mut Site<'_>) -> Option<Change> {
    if site.body.use_count(site.body.results(site.op).nth(1)?) > 0 {
        return None;
    }
    let kind = if site.view().kind() == Arith::AddUIExtended { Arith::AddI } else { Arith::MulI };
    let operands: [Value; 2] = site.body.leading_operands(site.op);
    Some(Change::Replace(site.builder().same_type(kind, &operands)))
}

/// `mulsi_extended(x, 1)` --> `x, extsi(x < 0)`. In `i1` that constant is -1, and `index` has no
/// extension.
fn signed_product_with_one(site: &mut Site<'_>) -> Option<Change> {
    let (context, value, ty) = (site.context, site.operand(0), site.view().result_type());
    let width = context.scalar(ty).int_width().filter(|&width| width > 1)?;
    if !site.int(site.operand(1))?.is_one() || !can_hold_constant(context, ty) {
        return None;
    }
    let mut builder = site.builder();
    let zero = builder.constant(context.constant_attr(ty, &[Scalar::Int(Int::zero(width))]));
    let test = Draft::new(Arith::CmpI, &[value, zero], &[context.with_element(ty, Type::I1)]);
    let is_negative = builder.value(test.predicate(Predicate::Int(IntPredicate::Slt)));
    let high = builder.value(Draft::new(Arith::ExtSI, &[is_negative], &[ty]));
    site.replace(&[value, high])
}
