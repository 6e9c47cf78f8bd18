//! Chains of insertions that amount to one shuffle.

use foldwright_ir::{Opcode, Value};
use foldwright_rewrite::Change;

use super::masks::{POISON, padding};
use super::site::{Insertion, Site};

/// The insertions that end at the visited one, the last first.
fn chain(site: &Site) -> Option<Vec<Insertion>> {
    let (last, lanes) = (site.as_insertion(site.result())?, site.lanes(site.result())?);
    let earlier = |it: &Insertion| site.as_insertion(it.base);
    Some(std::iter::successors(Some(last), earlier).take(2 * lanes as usize).collect())
}

fn is_last(site: &Site) -> bool {
    let body = site.body();
    body.sole_user(site.result()).is_none_or(|user| body.opcode(user) != Opcode::InsertElement)
}

/// The lanes that a run of insertions takes from some vectors, and what the run starts from.
struct Run {
    /// For each lane that is inserted: which of the vectors it is from, and from which lane.
    picks: Vec<Option<(usize, u32)>>,
    base: Value,
}

impl Run {
    fn of(site: &Site, chain: &[Insertion], sources: &[Value], lanes: u32) -> Self {
        let mut run = Self { picks: vec![None; lanes as usize], base: site.result() };
        for insertion in chain {
            let Some((source, lane)) = site.as_extraction(insertion.scalar) else { break };
            let Some(side) = sources.iter().position(|&it| it == source) else { break };
            run.picks[insertion.lane as usize].get_or_insert((side, lane));
            run.base = insertion.base;
        }
        run
    }

    /// The mask over vectors of `width` lanes, with `rest` for the lanes that are not inserted.
    fn mask(&self, width: u32, rest: impl Fn(u32) -> u32) -> Vec<u32> {
        let entry = |(lane, pick): (u32, &Option<(usize, u32)>)| {
            pick.map_or_else(|| rest(lane), |(side, from)| side as u32 * width + from)
        };
        (0..).zip(&self.picks).map(entry).collect()
    }
}

/// `insertelement (insertelement v, w[2], 0), w[3], 1` --> `shufflevector v, w, <6, 7, 2, 3>`
pub(super) fn insertions_as_shuffle(site: &mut Site) -> Option<Change> {
    let ([_, scalar], context) = (site.operands(), site.scope.context);
    let (right, _) = site.as_extraction(scalar).filter(|_| is_last(site))?;
    let (chain, lanes, width) = (chain(site)?, site.lanes(site.result())?, site.lanes(right)?);
    let run = Run::of(site, &chain, &[site.poison_like(right), right], lanes);
    if context.is_poison(run.base) {
        return Some(
            site.become_shuffle([site.poison_like(right), right], &run.mask(width, |_| POISON)),
        );
    }
    let left = site.as_insertion(run.base).and_then(|it| site.as_extraction(it.scalar));
    if let Some((left, _)) = left.filter(|it| site.ty(it.0) == site.ty(right)) {
        let both = Run::of(site, &chain, &[left, right], lanes);
        let side = [left, right].iter().position(|&it| it == both.base);
        if side.is_some() || context.is_poison(both.base) {
            let rest = |lane| side.map_or(POISON, |side| side as u32 * width + lane);
            return Some(site.become_shuffle([left, right], &both.mask(width, rest)));
        }
    }
    // Padding is for this block alone, and so must not lengthen the life of its source.
    let home = |value| {
        site.body().defining_block(value).filter(|_| site.body().defining_op(value).is_some())
    };
    let is_near = home(right).or(home(scalar)) == home(site.result());
    if width > lanes || width < lanes && !is_near {
        return None;
    }
    let right = if width < lanes { site.permute(right, &padding(width, lanes)) } else { right };
    let is_zero = context.is_zero(run.base);
    Some(
        site.become_shuffle(
            [run.base, right],
            &run.mask(lanes, |lane| if is_zero { 0 } else { lane }),
        ),
    )
}

/// `insertelement (insertelement poison, x, 0), x, 1` --> a splat of `x`
pub(super) fn insertions_as_splat(site: &mut Site) -> Option<Change> {
    let ([base, scalar], lanes) = (site.operands(), site.lanes(site.result())?);
    site.as_insertion(base).filter(|it| it.scalar == scalar)?;
    let chain = chain(site)?;
    let (first, later) = chain.split_last()?;
    let is_whole = |it: &Insertion| it.result == site.result() || site.is_private(it.result);
    let is_fit = chain.iter().all(|it| it.scalar == scalar)
        && later.iter().all(is_whole)
        && (first.lane == 0 || is_whole(first));
    let mut mask = vec![POISON; lanes as usize];
    chain.iter().for_each(|it| mask[it.lane as usize] = 0);
    if !is_fit || mask.contains(&POISON) && !site.scope.context.is_poison(first.base) {
        return None;
    }
    let source = match first.lane {
        0 => first.result,
        _ => site.insert(site.poison_like(base), scalar, 0),
    };
    Some(site.become_permutation(source, &mask))
}
