//! Lanes as pieces of wider integers, in the byte order of the target.

use foldwright_ir::{Flags, Opcode, Type, Value};
use foldwright_num::Int;
use foldwright_rewrite::Change;

use super::bitcasts::own_source;
use super::masks::defined;
use super::site::{MOST_LANES, Site};

/// How many instructions are searched for the pieces of an integer, for each lane.
const STEPS_PER_LANE: u32 = 6;

/// `x >> 8` as `x` and 8, and any other value as itself and 0.
fn unshifted(site: &Site, value: Value, opcode: Opcode) -> (Value, u32) {
    let shift = site.operands_of(value, opcode).and_then(|[source, amount]| {
        let amount = site.scope.context.as_int(amount)?;
        Some((source, amount.to_u32_saturating())).filter(|it| it.1 < amount.width())
    });
    shift.unwrap_or((value, 0))
}

/// `extractelement (bitcast x), 1` --> `trunc (x >> 8)`, for a scalar or an inserted lane
pub(super) fn extract_bits(site: &mut Site) -> Option<Change> {
    let (vector, lane) = site.as_extraction(site.result())?;
    let (source, ty) = (site.uncast(vector)?, site.result_type());
    let (bits, source_bits) = (site.lane_bits(ty)?, site.lane_bits(site.ty(source))?);
    let ratio = source_bits.is_multiple_of(bits).then(|| source_bits / bits)?;
    let shift = bits * site.significance(lane % ratio, ratio);
    let whole = if site.is_vector(source) {
        let insertion = site.as_insertion(source)?;
        let are_private = site.is_private(source) && site.is_private(vector);
        if insertion.lane != lane / ratio {
            return are_private.then(|| {
                let rest = site.bitcast(insertion.base, site.ty(vector));
                site.set_operand(0, rest)
            });
        }
        let floats = [site.ty(insertion.scalar), ty].iter().filter(|it| it.is_float()).count();
        let pays =
            floats < 2 && (floats == 0 || are_private) && (shift == 0 || site.is_private(vector));
        (ratio == 1 || pays).then_some(insertion.scalar)?
    } else {
        let is_common = matches!(source_bits, 8 | 16 | 32)
            || site.scope.module.data_layout.is_legal_integer(source_bits);
        (site.ty(source).is_int() && site.is_private(vector) && (shift == 0 || is_common))
            .then_some(source)?
    };
    let mut piece = site.bitcast(whole, Type::int(source_bits));
    if shift > 0 {
        piece = site.editor.binary_with(Opcode::LShr, piece, Int::new(source_bits, shift.into()));
    }
    let piece = site.cast(Opcode::Trunc, piece, Type::int(bits));
    Some(site.become_cast(piece))
}

/// `trunc (v[1] >> 32)` --> `(bitcast v)[3]`, and likewise of a whole vector as one integer
pub(super) fn truncation_as_extraction(site: &mut Site) -> Option<Change> {
    let ([wide], ty) = (site.operands(), site.result_type());
    let (whole, shift) = match unshifted(site, wide, Opcode::LShr) {
        (_, 0) => unshifted(site, wide, Opcode::AShr),
        found => found,
    };
    let (vector, lane, lanes) = match site.uncast(whole) {
        Some(vector) => (vector, 0, site.lanes(vector).map(|_| 1)?),
        None => site
            .as_extraction(whole)
            .and_then(|(it, lane)| Some((it, lane, site.least_lanes(site.ty(it))?)))?,
    };
    let (bits, whole_bits) = (ty.int_width()?, site.ty(whole).int_width()?);
    if !site.is_private(wide) || whole_bits % bits != 0 || shift % bits != 0 {
        return None;
    }
    let ratio = whole_bits / bits;
    let count = lanes.checked_mul(ratio).filter(|&it| it <= 8 * MOST_LANES)?;
    let narrow = site.bitcast(vector, site.vector_like(site.ty(vector), ty, count));
    Some(Change::Replace(
        site.extract(narrow, lane * ratio + site.significance(shift / bits, ratio)),
    ))
}

/// `shufflevector (bitcast v), <0, 2>` --> `trunc v`
pub(super) fn shuffle_as_truncation(site: &mut Site) -> Option<Change> {
    let shuffle = site.own_shuffle().filter(|it| it.is_unary && it.width % it.lanes() == 0)?;
    let (source, ratio) = (site.uncast(shuffle.sources[0])?, shuffle.width / shuffle.lanes());
    let is_fit = ratio > 1
        && site.lanes(source) == Some(shuffle.lanes())
        && [source, shuffle.result].iter().all(|&it| site.scalar_type(it).is_int())
        && defined(shuffle.mask)
            .all(|(lane, entry)| entry == lane * ratio + site.significance(0, ratio));
    is_fit.then(|| Change::Replace(site.cast(Opcode::Trunc, source, site.result_type())))
}

/// `v[0] = trunc x; v[1] = trunc (x >> 16)` --> one insertion of `x`, into an undefined vector
pub(super) fn insert_both_halves(site: &mut Site) -> Option<Change> {
    let second = site.as_insertion(site.result()).filter(|it| it.lane % 2 == 1)?;
    let first = site.as_insertion(second.base).filter(|it| it.lane + 1 == second.lane)?;
    let (count, context) =
        (site.lanes(second.result).filter(|it| it % 2 == 0)?, site.scope.context);
    let half = |at| {
        site.operands_of::<1>(
            [first, second][site.significance(at, 2) as usize].scalar,
            Opcode::Trunc,
        )
    };
    let (([whole], [high]), bits) = (half(0).zip(half(1))?, site.ty(first.scalar).int_width()?);
    // A wide lane of any other vector would spread poison from one half to the other.
    let is_fit = context.is_undef_or_poison(first.base)
        && site.ty(whole).int_width() == Some(2 * bits)
        && unshifted(site, high, Opcode::LShr) == (whole, bits);
    is_fit.then(|| {
        let wide = site.bitcast(first.base, context.vector_type(site.ty(whole), count / 2));
        let wide = site.insert(wide, whole, first.lane / 2);
        site.become_cast(wide)
    })
}

/// `bitcast (insertelement (bitcast x), y, 0)` --> `x & -256 | zext y`
pub(super) fn insert_low_bits(site: &mut Site) -> Option<Change> {
    let (insertion, ty) = (site.as_insertion(own_source(site)?)?, site.result_type());
    let whole = site.uncast(insertion.base).filter(|&it| site.ty(it) == ty)?;
    let (width, bits) = (ty.int_width()?, site.ty(insertion.scalar).int_width()?);
    let is_common =
        matches!(width, 8 | 16 | 32) || site.scope.module.data_layout.is_legal_integer(width);
    let is_fit = bits < width
        && site.significance(insertion.lane, width / bits) == 0
        && site.is_private(insertion.result)
        && site.is_private(insertion.base);
    (is_common && is_fit).then(|| {
        let high = site.editor.binary_with(Opcode::And, whole, Int::high_bits(width, width - bits));
        let low = site.cast(Opcode::ZExt, insertion.scalar, ty);
        Change::Replace(site.editor.binary(Opcode::Or, Flags::empty(), high, low))
    })
}

/// `bitcast (trunc (bitcast v))` --> `shufflevector v, <0, 1>`, and likewise `zext` with zeros
pub(super) fn resize_by_shuffle(site: &mut Site) -> Option<Change> {
    let (resized, lanes) = (own_source(site)?, site.lanes(site.result())?);
    let [packed] = site
        .operands_of(resized, Opcode::Trunc)
        .or_else(|| site.operands_of(resized, Opcode::ZExt))?;
    let vector = site.uncast(packed).filter(|_| !site.is_vector(packed))?;
    let (width, context) = (site.lanes(vector)?, site.scope.context);
    if site.lane_bits(site.ty(vector)) != site.lane_bits(site.result_type()) {
        return None;
    }
    let entry = |lane| match site.significance(lane, lanes) {
        place if place < width => site.significance(place, width),
        _ => width,
    };
    let mask = Vec::from_iter((0..lanes).map(entry));
    let vector = site.bitcast(vector, context.vector_type(site.scalar_type(site.result()), width));
    Some(site.become_shuffle([vector, context.zero(site.ty(vector))], &mask))
}

/// `bitcast (zext x | zext y << 32)` --> `<x, y>`, by insertions
pub(super) fn pieces_as_insertions(site: &mut Site) -> Option<Change> {
    let (whole, count) = (own_source(site)?, site.lanes(site.result())?);
    let (element, context) = (site.scalar_type(site.result()), site.scope.context);
    let (bits, width) = (site.lane_bits(element)?, site.ty(whole).int_width()?);
    let mut pieces = vec![None; count as usize];
    let mut place = |at: u32, piece| {
        pieces[site.significance(at / bits, count) as usize].replace(piece).is_none()
    };
    // Each value with its position, and the position at which a shift has cut it off.
    let (mut pending, mut steps) = (vec![(whole, 0, width)], 0..STEPS_PER_LANE * count);
    while let Some((value, at, end)) = steps.next().and_then(|_| pending.pop()) {
        let own_bits =
            site.lane_bits(site.ty(value)).filter(|it| it % bits == 0 && !site.is_vector(value))?;
        let end = end.min(at + own_bits);
        if let Some(number) = context.as_int(value) {
            for start in (at..end).step_by(bits as usize) {
                let piece = context.int(number.lshr(start - at).zext_or_trunc(bits));
                let is_placed = context.is_zero(piece) || place(start, piece);
                is_placed.then_some(())?;
            }
        } else if site.ty(value) == element {
            (at < end && place(at, value)).then_some(())?;
        } else {
            let op = site.body().defining_op(value).filter(|_| site.is_private(value))?;
            match (site.body().opcode(op), unshifted(site, value, Opcode::Shl)) {
                (Opcode::Bitcast | Opcode::ZExt | Opcode::Or, _) => {
                    pending.extend(site.body().operands(op).iter().map(|&it| (it, at, end)));
                }
                (Opcode::Shl, (source, shift)) if shift > 0 && shift % bits == 0 => {
                    pending.push((source, at + shift, end))
                }
                _ => return None,
            }
        }
    }
    if !pending.is_empty() {
        return None;
    }
    let mut vector = context.zero(site.result_type());
    for (lane, piece) in (0..).zip(pieces).filter_map(|(lane, piece)| Some((lane, piece?))) {
        let piece = site.cast(Opcode::Bitcast, piece, element);
        vector = site.insert(vector, piece, lane);
    }
    Some(Change::Replace(vector))
}
