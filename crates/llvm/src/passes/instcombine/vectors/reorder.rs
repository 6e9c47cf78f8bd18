//! Drops a shuffle by computing its source with the lanes in the wanted order.

use foldwright_ir::{Opcode, Value};
use foldwright_rewrite::Change;

use super::masks::{POISON, Shuffle, defined};
use super::site::Site;

/// How many instructions deep the source may be.
const DEEPEST: u32 = 5;

/// `shufflevector (add (insertelement C, x, 0), D), <1, 0>` --> `add (insertelement C', x, 1), D'`
pub(super) fn compute_in_order(site: &mut Site) -> Option<Change> {
    let shuffle = site.own_shuffle().filter(|it| it.is_unary)?;
    let is_fit = defined(shuffle.mask).all(|it| it.1 < shuffle.width)
        && can_reorder(site, shuffle.sources[0], shuffle, 0);
    is_fit.then(|| Change::Replace(reordered(site, shuffle.sources[0], shuffle.mask)))
}

fn can_reorder(site: &Site, value: Value, shuffle: Shuffle<'_>, depth: u32) -> bool {
    let body = site.body();
    let Some(op) = body.defining_op(value).filter(|_| site.is_vector(value)) else {
        return !site.is_vector(value) || site.scope.elements_of(value).is_some();
    };
    if depth == DEEPEST || !body.has_one_use(value) {
        return false;
    }
    if let Some(insertion) = site.as_insertion(value) {
        return shuffle.mask.iter().filter(|&&it| it == insertion.lane).count() <= 1
            && can_reorder(site, insertion.base, shuffle, depth + 1);
    }
    let opcode = body.opcode(op);
    let is_lane_wise =
        opcode.is_binary() || opcode.is_comparison() || opcode.is_cast() && opcode.is_lane_wise();
    // Nothing may divide by poison, and the index of a field must be the same in every lane.
    let bears_poison =
        !opcode.is_division() && (opcode != Opcode::Gep || body.operands(op).len() <= 2);
    (is_lane_wise || opcode == Opcode::Gep)
        && (bears_poison || !shuffle.has_poison())
        && shuffle.lanes() <= shuffle.width
        && body.operands(op).iter().all(|&it| can_reorder(site, it, shuffle, depth + 1))
}

fn reordered(site: &mut Site, value: Value, mask: &[u32]) -> Value {
    if !site.is_vector(value) {
        return value;
    }
    if let Some(insertion) = site.as_insertion(value) {
        let base = reordered(site, insertion.base, mask);
        let place = defined(mask).find(|it| it.1 == insertion.lane);
        return place.map_or(base, |(lane, _)| site.insert(base, insertion.scalar, lane));
    }
    let Some(op) = site.body().defining_op(value) else {
        let lanes = site.scope.elements_of(value).expect("only plain constants can be reordered");
        let lane =
            |&it: &u32| if it == POISON { site.poison_like(lanes[0]) } else { lanes[it as usize] };
        return site.constant_vector(&Vec::from_iter(mask.iter().map(lane)));
    };
    let mut operands = site.body().operands(op).to_vec();
    operands.iter_mut().for_each(|it| *it = reordered(site, *it, mask));
    site.rebuild(op, &operands)
}
