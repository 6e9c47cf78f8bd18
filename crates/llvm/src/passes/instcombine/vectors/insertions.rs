//! Single insertions, and their order.

use foldwright_ir::{Flags, Opcode, Value};
use foldwright_rewrite::Change;

use super::masks::{POISON, defined, splat_entry};
use super::site::{Insertion, Site};

/// Of two insertions, a constant goes first, and else the lower lane.
pub(super) fn order_insertions(site: &mut Site) -> Option<Change> {
    let outer = site.as_insertion(site.result())?;
    let inner = site.as_insertion(outer.base).filter(|it| site.is_private(it.result))?;
    let goes_first =
        if outer.scalar.is_constant() { outer.lane != inner.lane } else { outer.lane < inner.lane };
    if inner.scalar.is_constant() || !goes_first || site.lanes(outer.result).is_none() {
        return None;
    }
    let first = site.insert(inner.base, outer.scalar, outer.lane);
    Some(Change::Replace(site.insert(first, inner.scalar, inner.lane)))
}

/// `insertelement (sext v), (sext x), i` --> `sext (insertelement v, x, i)`; likewise for the other
/// extensions and for `bitcast`.
pub(super) fn insert_before_cast(site: &mut Site) -> Option<Change> {
    let ([vector, scalar, index], context) = (site.operands(), site.scope.context);
    let opcode = site.body().opcode(site.body().defining_op(scalar)?);
    let is_bitcast = opcode == Opcode::Bitcast;
    if !is_bitcast && !matches!(opcode, Opcode::ZExt | Opcode::SExt | Opcode::FpExt) {
        return None;
    }
    let [source] = site.operands_of(scalar, opcode)?;
    let ty = site
        .lane_bits(site.ty(source))
        .filter(|_| !site.is_vector(source))
        .map(|_| site.ty(source))?;
    let ty = context.with_scalar(site.ty(vector), ty);
    let base = match site.operands_of(vector, opcode) {
        Some([base]) => {
            let pays = site.is_private(vector) || is_bitcast && site.is_private(scalar);
            (pays && site.ty(base) == ty).then_some(base)?
        }
        None if !is_bitcast || !site.is_private(scalar) => return None,
        None if context.is_poison(vector) => context.poison(ty),
        None => context.is_undef(vector).then(|| context.undef(ty))?,
    };
    let inserted = site.insert_at(base, source, index);
    Some(Change::Replace(site.cast(opcode, inserted, site.result_type())))
}

/// `trunc (insertelement poison, x, i)` --> `insertelement poison, (trunc x), i`
pub(super) fn narrow_inserted_lane(site: &mut Site) -> Option<Change> {
    let ([vector], context) = (site.operands(), site.scope.context);
    let [base, scalar, index] = site.operands_of(vector, Opcode::InsertElement)?;
    let is_blank = |lanes: Vec<Value>| lanes.into_iter().all(|it| context.is_undef_or_poison(it));
    let is_blank =
        context.is_undef_or_poison(base) || site.scope.elements_of(base).is_some_and(is_blank);
    (is_blank && site.is_private(vector)).then(|| {
        let [base, scalar] =
            [base, scalar].map(|it| site.rebuild_with(site.op, &[it], Flags::empty()));
        Change::Replace(site.insert_at(base, scalar, index))
    })
}

/// `insertelement (insertelement v, 1, 0), 2, 1` --> `shufflevector v, <1, 2, poison>, <3, 4, 2>`,
/// and likewise an insertion into such a blend.
pub(super) fn constant_into_blend(site: &mut Site) -> Option<Change> {
    let outer = site.as_insertion(site.result()).filter(|it| it.scalar.is_constant())?;
    let count = site.lanes(outer.base).filter(|_| site.is_private(outer.base))?;
    let (source, mut constants, mut mask, first) = match site.as_insertion(outer.base) {
        Some(inner) if inner.scalar.is_constant() => {
            let blank = vec![site.poison_like(inner.scalar); count as usize];
            (inner.base, blank, Vec::from_iter(0..count), Some(inner))
        }
        _ => {
            let blend = site.as_shuffle(outer.base).filter(|it| it.width == count)?;
            let stays = defined(blend.mask).all(|(lane, entry)| entry % count == lane);
            let constants = site.scope.elements_of(blend.sources[1]).filter(|_| stays)?;
            (blend.sources[0], constants, blend.mask.to_vec(), None)
        }
    };
    for insertion in first.into_iter().chain([outer]) {
        constants[insertion.lane as usize] = insertion.scalar;
        mask[insertion.lane as usize] = count + insertion.lane;
    }
    Some(site.become_shuffle([source, site.constant_vector(&constants)], &mask))
}

/// `insertelement (shufflevector v, <0, poison>), v[1], 1` --> `shufflevector v, <0, 1>`, where the
/// shuffle is a splat or only changes the length.
pub(super) fn insert_by_mask(site: &mut Site) -> Option<Change> {
    let insertion = site.as_insertion(site.result())?;
    let shuffle = site.as_shuffle(insertion.base).filter(|it| it.is_unary)?;
    let (source, lane) = (shuffle.sources[0], insertion.lane);
    let is_first = |it: Insertion| it.lane == 0 && it.scalar == insertion.scalar;
    let entry = if splat_entry(shuffle.mask) == Some(0)
        && site.as_insertion(source).is_some_and(is_first)
    {
        0
    } else {
        let is_resize = shuffle.is_prefix() || shuffle.is_padding();
        (is_resize && site.as_extraction(insertion.scalar)? == (source, lane)).then_some(lane)?
    };
    let mut mask = shuffle.mask.to_vec();
    if std::mem::replace(&mut mask[lane as usize], entry) != POISON {
        return Some(Change::Replace(insertion.base));
    }
    Some(site.become_permutation(source, &mask))
}
