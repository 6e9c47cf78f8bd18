//! The canonical form of a shuffle, and shuffles of insertions and conversions.

use foldwright_ir::{Flags, Op, Opcode, Value};
use foldwright_rewrite::Change;

use super::masks::{defined, mapped, padding, splat_entry};
use super::site::Site;

/// `shufflevector v, v, <0, 3>` --> `shufflevector v, poison, <0, 1>`. An only source goes first.
pub(super) fn canonical_sources(site: &mut Site) -> Option<Change> {
    let shuffle = site.as_any_shuffle(site.result())?;
    let [left, right] = shuffle.sources;
    if shuffle.is_scalable {
        return (!shuffle.is_unary).then(|| site.set_operand(1, site.poison_like(right)));
    }
    if left == right && !left.is_constant() {
        return Some(site.become_permutation(left, &mapped(shuffle.mask, |it| it % shuffle.width)));
    }
    let context = site.scope.context;
    (context.is_undef_or_poison(left) && !context.is_undef_or_poison(right))
        .then(|| site.become_shuffle([right, left], &shuffle.commuted()))
}

/// `splat (add (splat v), w)` --> `splat (add v, w)`, for splats of the first lane
pub(super) fn splat_of_operation_on_splat(site: &mut Site) -> Option<Change> {
    let first_lane_of = |value| {
        let shuffle = site.as_any_shuffle(value)?;
        (splat_entry(shuffle.mask)? == 0).then_some(shuffle.sources[0])
    };
    let (inner, body) = (first_lane_of(site.result())?, site.body());
    let op = body.defining_op(inner).filter(|&it| body.opcode(it).is_binary())?;
    let old = body.leading_operands::<2>(op);
    let new =
        old.map(|it| first_lane_of(it).filter(|&new| site.ty(new) == site.ty(it)).unwrap_or(it));
    (new != old && site.is_private(inner) && site.scope.is_speculatable(body, op)).then(|| {
        let value = site.rebuild(op, &new);
        site.set_operand(0, value)
    })
}

/// `shufflevector (insertelement poison, x, 2), <2, 2>` --> the same from the first lane
pub(super) fn splat_from_first_lane(site: &mut Site) -> Option<Change> {
    let shuffle = site.own_shuffle().filter(|it| it.is_unary)?;
    let insertion = site.as_insertion(shuffle.sources[0]).filter(|it| it.lane != 0)?;
    let is_fit = site.scope.context.is_poison(insertion.base)
        && site.is_private(insertion.result)
        && defined(shuffle.mask).count() > 1;
    is_fit.then(|| {
        let first = site.insert(site.poison_like(shuffle.result), insertion.scalar, 0);
        site.become_permutation(first, &mapped(shuffle.mask, |_| 0))
    })
}

/// `shufflevector (fneg v), (fneg w)` --> `fneg (shufflevector v, w)`; likewise for `fabs`, for
/// casts that do not narrow, and for the first lanes of one extension.
pub(super) fn shuffle_before_conversion(site: &mut Site) -> Option<Change> {
    use Opcode::{Bitcast, FAbs, FNeg, FpToSi, FpToUi, SExt, SiToFp, UiToFp, ZExt};
    let (shuffle, body) = (site.own_shuffle()?, site.body());
    let [left, right] = shuffle.sources;
    let first = body.defining_op(left)?;
    let (opcode, source) = (body.opcode(first), *body.operands(first).first()?);
    if matches!(opcode, ZExt | SExt) && shuffle.is_prefix() && site.is_private(left) {
        let part = site.permute(source, shuffle.mask);
        return Some(Change::Replace(site.cast(opcode, part, site.result_type())));
    }
    let pays = match opcode {
        FNeg | FAbs => true,
        Bitcast => site.lanes(source) == Some(shuffle.width),
        FpToSi | FpToUi | SiToFp | UiToFp => {
            shuffle.lanes() <= shuffle.width
                && site.lane_bits(site.ty(source)) <= site.lane_bits(site.ty(left))
        }
        _ => false,
    };
    let second = body.defined_by(right, opcode).filter(|_| pays)?;
    let (other, flags) = (body.operand(second, 0), body.flags(first) & body.flags(second));
    // A source that stays for its other users must go on choosing the sign of zero for all of them.
    let stays = |op: Op| !site.is_private(body.result(op));
    let splits_choice = |op: Op| stays(op) && body.flags(op).contains(Flags::NSZ);
    let is_gain = !(stays(first) && stays(second));
    if site.ty(other) != site.ty(source)
        || !is_gain
        || splits_choice(first)
        || splits_choice(second)
    {
        return None;
    }
    let shuffled = site.shuffle([source, other], shuffle.mask);
    Some(Change::Replace(site.rebuild_with(first, &[shuffled], flags)))
}

/// `shufflevector (insertelement v, x, 0), w, <4, 0, 6, 7>` --> `insertelement w, x, 1`. An
/// insertion whose lane is not taken is skipped.
pub(super) fn shuffle_as_insertion(site: &mut Site) -> Option<Change> {
    let shuffle = site.own_shuffle()?;
    (0..2).find_map(|side| {
        let insertion = site.as_insertion(shuffle.sources[side])?;
        let (taken, others): (Vec<_>, Vec<_>) =
            defined(shuffle.mask).partition(|it| shuffle.split(it.1) == (side, insertion.lane));
        let stay = others.iter().all(|&(lane, entry)| shuffle.split(entry) == (1 - side, lane));
        match *taken.as_slice() {
            [] => Some(site.set_operand(side, insertion.base)),
            [(lane, _)] if stay && shuffle.lanes() == shuffle.width => Some(Change::Replace(
                site.insert(shuffle.sources[1 - side], insertion.scalar, lane),
            )),
            _ => None,
        }
    })
}

/// `vector.extract(v, 2)` --> `shufflevector v, <2, 3>`, and likewise `vector.insert`
pub(super) fn subvector_as_shuffle(site: &mut Site) -> Option<Change> {
    let (name, context) = (site.scope.intrinsic_name(site.body(), site.op)?, site.scope.context);
    let start_of = |index: Value| Some(context.as_int(index)?.to_u32_saturating());
    match (name, site.scope.module.arguments(site.body(), site.op)) {
        ("vector.extract", &[whole, _]) | ("vector.insert", &[_, whole, _])
            if site.ty(whole) == site.result_type() =>
        {
            let index = *site.scope.module.arguments(site.body(), site.op).last()?;
            context.is_zero(index).then_some(Change::Replace(whole))
        }
        ("vector.extract", &[whole, index]) => {
            let (start, lanes) = (start_of(index)?, site.lanes(site.result())?);
            (start.checked_add(lanes)? <= site.lanes(whole)?)
                .then(|| site.become_permutation(whole, &Vec::from_iter(start..start + lanes)))
        }
        ("vector.insert", &[whole, part, index]) => {
            let (start, width, lanes) = (start_of(index)?, site.lanes(part)?, site.lanes(whole)?);
            let place = start..start.checked_add(width).filter(|&end| end <= lanes)?;
            let entry = |lane| if place.contains(&lane) { lanes + lane - start } else { lane };
            let padded = site.permute(part, &padding(width, lanes));
            Some(site.become_shuffle([whole, padded], &Vec::from_iter((0..lanes).map(entry))))
        }
        _ => None,
    }
}
