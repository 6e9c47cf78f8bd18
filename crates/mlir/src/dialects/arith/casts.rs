//! The folds and patterns of `arith`'s casts that are no rules. `index` has 64 bits here.

use foldwright_ir::{Flags, Value};
use foldwright_num::{FloatKind, Int};
use foldwright_rewrite::eval::Lane;

use super::{Arith, FAST_MATH};
use crate::fold::evaluate::Lanes;
use crate::fold::{Change, Folded, Site};
use crate::model::{Draft, OpRef};

/// The width of the integers in a value, which may be a memref.
fn width_of(site: &Site<'_>, value: Value) -> Option<u32> {
    let ty = site.body.ty(value);
    site.context.scalar_width(site.context.shaped_element(ty).unwrap_or(ty))
}

fn float_kind_of(site: &Site<'_>, value: Value) -> Option<FloatKind> {
    site.context.scalar(site.body.ty(value)).float_kind()
}

/// `value`, if the visited cast ends at its type.
fn if_same_type(site: &Site<'_>, value: Value) -> Option<Folded> {
    (site.body.ty(value) == site.view().result_type()).then(|| Folded::value(value))
}

/// `index_cast(A)` --> `B`.
pub(super) fn constant_index_cast(site: &mut Site<'_>) -> Option<Folded> {
    let width = width_of(site, site.result()).filter(|&width| width > 0)?;
    let is_signed = site.view().kind() == Arith::IndexCast;
    let resize = if is_signed { Int::sext_or_trunc } else { Int::zext_or_trunc };
    site.map_lanes(|lanes| Some(Lanes::from_iter([Lane::Int(resize(lanes[0].as_int()?, width))])))
}

/// `index_cast(index_cast(x))` --> `x`, unless the first cast drops bits.
pub(super) fn index_cast_and_back(site: &mut Site<'_>) -> Option<Folded> {
    let middle = site.operand(0);
    let source = site.producer(middle, site.view().kind())?.operand(0);
    if_same_type(site, source).filter(|_| width_of(site, middle) >= width_of(site, source))
}

/// `index_cast(extsi(x))` --> `index_cast(x)`, and likewise if unsigned.
pub(super) fn index_cast_of_extension(site: &mut Site<'_>) -> Option<Change> {
    let extension =
        if site.view().kind() == Arith::IndexCast { Arith::ExtSI } else { Arith::ExtUI };
    let source = site.producer(site.operand(0), extension)?.operand(0);
    site.body.set_operand(site.op, 0, source);
    Some(Change::Updated)
}

/// `bitcast(bitcast(x))` --> `bitcast(x)`, and `bitcast(x)` --> `x` if the type stays.
pub(super) fn needless_bitcast(site: &mut Site<'_>) -> Option<Folded> {
    if let Some(unchanged) = if_same_type(site, site.operand(0)) {
        return Some(unchanged);
    }
    let source = site.producer(site.operand(0), Arith::Bitcast)?.operand(0);
    if_same_type(site, source).or_else(|| {
        site.body.set_operand(site.op, 0, source);
        Some(Folded::Updated)
    })
}

/// Whether `wide` has every value of `narrow`.
fn holds_all_of(wide: FloatKind, narrow: FloatKind) -> bool {
    let specials = [FloatKind::has_infinity, FloatKind::has_nan, FloatKind::has_negative_zero];
    wide.precision() >= narrow.precision()
        && wide.max_exponent() > narrow.max_exponent() - i32::from(narrow.has_infinity())
        && wide.min_exponent() <= narrow.min_exponent()
        && specials.iter().all(|has| has(wide) || !has(narrow))
}

/// `truncf(extf(x))` --> `x` or `truncf(x)`, if the extension is exact.
pub(super) fn truncate_extended_float(site: &mut Site<'_>) -> Option<Folded> {
    let source = site.producer(site.operand(0), Arith::ExtF)?.operand(0);
    let [from, middle, to] =
        [source, site.operand(0), site.result()].map(|it| float_kind_of(site, it));
    if !holds_all_of(middle?, from?) {
        return None;
    }
    if from?.bits() <= to?.bits() {
        return if_same_type(site, source);
    }
    site.body.set_operand(site.op, 0, source);
    Some(Folded::Updated)
}

/// `extf<contract>(truncf<contract>(x))` --> `x`.
pub(super) fn contract_float_casts(site: &mut Site<'_>) -> Option<Folded> {
    let may_contract = |cast: OpRef<'_>| {
        let flags = cast.property("fastmath").and_then(|it| FAST_MATH.flags(cast.context, it));
        flags.is_some_and(|flags| flags.contains(Flags::CONTRACT))
    };
    let truncation = site.producer(site.operand(0), Arith::TruncF)?;
    if_same_type(site, truncation.operand(0))
        .filter(|_| may_contract(truncation) && may_contract(site.view()))
}

/// `truncf(sitofp(x))` --> `sitofp(x)`, and likewise if unsigned. The first conversion must be
/// exact, since rounding twice can differ from rounding once.
pub(super) fn convert_to_narrow_float(site: &mut Site<'_>) -> Option<Change> {
    let conversion = site.definition(site.operand(0))?;
    let kind = Some(conversion.kind()).filter(|&it| it == Arith::SIToFP || it == Arith::UIToFP)?;
    let (source, middle) = (conversion.operand(0), float_kind_of(site, site.operand(0))?);
    let width = width_of(site, source)?;
    let is_exact = width <= middle.precision() && width as i32 <= middle.max_exponent();
    if !is_exact || site.view().property("roundingmode").is_some() {
        return None;
    }
    let draft = Draft::new(kind, &[source], &[site.view().result_type()]);
    Some(Change::Replace(site.builder().value(draft)))
}
