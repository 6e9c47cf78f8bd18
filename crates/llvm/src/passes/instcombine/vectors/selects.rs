//! Selects of vectors.

use foldwright_ir::{Opcode, Value};
use foldwright_rewrite::Change;

use super::masks::Shuffle;
use super::site::Site;

/// `select <true, false>, v, w` --> `shufflevector v, w, <0, 3>`
pub(super) fn select_as_blend(site: &mut Site) -> Option<Change> {
    let [condition, if_true, if_false] = site.operands();
    let (truths, count) = (site.scope.elements_of(condition)?, site.lanes(condition)?);
    let entry = |(lane, truth): (u32, Value)| match truth {
        Value::TRUE => Some(lane),
        Value::FALSE => Some(count + lane),
        _ => None,
    };
    let mask: Vec<u32> = (0..).zip(truths).map(entry).collect::<Option<_>>()?;
    Some(site.become_shuffle([if_true, if_false], &mask))
}

/// `select c[1], v, w` --> `select (shufflevector c, <1, 1>), v, w`
pub(super) fn select_by_splat(site: &mut Site) -> Option<Change> {
    let [condition, arm] = site.operands();
    let (truths, lane) = site.as_extraction(condition).filter(|_| site.is_private(condition))?;
    // Each lane of a splat of `undef` could choose another arm.
    site.editor.facts().is_never_undef(truths).then_some(())?;
    let mask = vec![lane; site.lanes(truths).and(site.lanes(arm))? as usize];
    let splat = site.permute(truths, &mask);
    Some(site.set_operand(0, splat))
}

/// `select c, (blend v, w), v` --> `blend v, (select c, w, v)`
pub(super) fn select_within_blend(site: &mut Site) -> Option<Change> {
    let [condition, arms @ ..] = site.operands::<3>();
    // A shuffle reads each lane anew, so one choice for all lanes must not rest on `undef`.
    (site.is_vector(condition) || site.editor.facts().is_never_undef(condition)).then_some(())?;
    (0..2).find_map(|arm| {
        let blend = site.as_shuffle(arms[arm]).filter(|it| it.is_blend() && !it.has_poison())?;
        let shared = blend.sources.iter().position(|&it| it == arms[1 - arm])?;
        site.is_private(blend.result).then(|| {
            let (mut operands, mut sources) = (site.operands::<3>(), blend.sources);
            operands[1 + arm] = sources[1 - shared];
            sources[1 - shared] = site.rebuild(site.op, &operands);
            site.become_shuffle(sources, blend.mask)
        })
    })
}

/// `prefix (select (pad c), v, w)` --> `select c, (prefix v), (prefix w)`
pub(super) fn narrow_select(site: &mut Site) -> Option<Change> {
    let prefix = site.own_shuffle().filter(Shuffle::is_prefix)?;
    let select = site.body().defined_by(prefix.sources[0], Opcode::Select)?;
    let [condition, arms @ ..] = site.body().leading_operands::<3>(select);
    let padding =
        site.as_shuffle(condition).filter(|it| it.is_padding() && it.width == prefix.lanes())?;
    (site.is_private(prefix.sources[0]) && site.is_private(condition)).then(|| {
        let [if_true, if_false] = arms.map(|arm| site.permute(arm, prefix.mask));
        Change::Replace(site.rebuild(select, &[padding.sources[0], if_true, if_false]))
    })
}

/// `extractelement (select c, <1, 2>, v), 1` --> `select c, 2, v[1]`, and likewise a shuffle
pub(super) fn lanes_of_constant_arm(site: &mut Site) -> Option<Change> {
    let ([vector, other], body) = (site.operands(), site.body());
    let select = body.defined_by(vector, Opcode::Select).filter(|_| site.is_private(vector))?;
    let [condition, arms @ ..] = body.leading_operands::<3>(select);
    let folded = arms.map(|arm| site.scope.fold_with(body, site.op, &[arm, other]));
    let is_too_long = site.opcode() == Opcode::ShuffleVector && site.own_shuffle().is_none();
    if site.is_vector(condition) || !other.is_constant() || folded == [None; 2] || is_too_long {
        return None;
    }
    // A poison condition would spread to the lanes that come from the constant.
    let takes_constant =
        site.opcode() == Opcode::ShuffleVector && !site.scope.context.is_poison(other);
    if takes_constant && !site.editor.facts().is_never_poison(condition) {
        return None;
    }
    let [if_true, if_false] = [0, 1].map(|side| {
        folded[side].unwrap_or_else(|| match site.as_any_shuffle(site.result()) {
            Some(shuffle) => site.shuffle_to([arms[side], other], shuffle.mask, site.result_type()),
            None => site.extract_at(arms[side], other),
        })
    });
    Some(Change::Replace(site.editor.select(condition, if_true, if_false)))
}
