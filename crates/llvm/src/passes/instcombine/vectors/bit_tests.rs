//! Comparisons of a vector's lanes, packed into one integer, with a constant.

use foldwright_ir::{Flags, NewOp, Opcode, Predicate, Type, Value};
use foldwright_num::{Int, IntPredicate};
use foldwright_rewrite::Change;

use super::site::Site;

/// `bitcast (v == w) == -1` --> `bitcast v == bitcast w`, and other tests of all lanes at once
pub(super) fn compare_packed_lanes(site: &mut Site) -> Option<Change> {
    let [packed, bound] = site.operands();
    let vector = site.uncast(packed).filter(|&it| site.lanes(it).is_some())?;
    let (bound, predicate) =
        (site.scope.context.as_int(bound)?, site.body().int_predicate(site.op)?);
    let is_private = site.is_private(packed);
    let (left, right) = if let Some(sides) = splat_and_pattern(site, vector, bound) {
        sides
    } else if !predicate.is_equality() || !is_private {
        return None;
    } else if bound.is_all_ones() {
        let inverse = inverted(site, vector)?;
        (pack(site, inverse), site.scope.context.zero(site.ty(packed)))
    } else {
        bound.is_zero().then(|| sides_of_zero_test(site, vector))??
    };
    Some(Change::Replace(site.editor.compare(predicate, left, right)))
}

fn packed_width(site: &Site, vector: Value) -> Option<u32> {
    site.scalar_type(vector).int_width()?.checked_mul(site.lanes(vector)?)
}

fn pack(site: &mut Site, vector: Value) -> Value {
    let width = packed_width(site, vector).expect("the lanes are integers");
    site.bitcast(vector, Type::int(width))
}

/// The one lane of a splat, and the piece that the bound repeats.
fn splat_and_pattern(site: &mut Site, vector: Value, bound: &Int) -> Option<(Value, Value)> {
    let splat =
        site.as_shuffle(vector).filter(|it| site.is_splat(vector) && it.mask[0] < it.width)?;
    let width = site.scalar_type(vector).int_width()?;
    let piece = |lane: u32| bound.lshr(lane * width).zext_or_trunc(width);
    (1..splat.lanes())
        .all(|lane| piece(lane) == piece(0))
        .then(|| (site.extract(splat.sources[0], splat.mask[0]), site.scope.context.int(piece(0))))
}

/// The complement of a vector, if it costs nothing.
fn inverted(site: &mut Site, vector: Value) -> Option<Value> {
    if let Some(source) = site.editor.facts().negated(vector) {
        return Some(source);
    }
    let (body, op) = (site.body(), site.body().defining_op(vector)?);
    let predicate = match body.predicate(op).filter(|_| site.is_private(vector))? {
        Predicate::Int(it) => Predicate::Int(it.inverted()),
        Predicate::Float(it) => Predicate::Float(it.inverted()),
    };
    let (sides, flags) = (body.leading_operands::<2>(op), body.flags(op) - Flags::SAMESIGN);
    let new = NewOp::new(body.opcode(op), &sides).predicate(predicate).flags(flags);
    Some(site.build(new, site.ty(vector)))
}

/// Two narrower or plainer integers that are equal just if all lanes are zero.
fn sides_of_zero_test(site: &mut Site, vector: Value) -> Option<(Value, Value)> {
    let op = site.body().defining_op(vector)?;
    match site.body().opcode(op) {
        Opcode::ZExt | Opcode::SExt => {
            let narrow = pack(site, site.body().operand(op, 0));
            Some((narrow, site.scope.context.zero(site.ty(narrow))))
        }
        Opcode::ICmp
            if site.body().int_predicate(op) == Some(IntPredicate::Ne)
                && site.is_private(vector) =>
        {
            let [left, right] = site.body().leading_operands(op);
            let is_legal =
                site.scope.module.data_layout.is_legal_integer(packed_width(site, left)?);
            is_legal.then(|| (pack(site, left), pack(site, right)))
        }
        _ => None,
    }
}
