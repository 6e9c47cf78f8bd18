//! Shuffles of shuffles, where one mask of a plain kind does for both.

use foldwright_ir::Value;
use foldwright_rewrite::Change;

use super::masks::{POISON, Shuffle, defined, mapped, splat_entry};
use super::site::Site;

/// `shufflevector (shufflevector v, w, <0, 5, 2>), <0, 1>` --> `shufflevector v, w, <0, 5>`, and the
/// first lanes of a bitcast of an insertion.
pub(super) fn part_of_shuffle(site: &mut Site) -> Option<Change> {
    let shuffle = site.own_shuffle().filter(Shuffle::is_prefix)?;
    let whole = shuffle.sources[0];
    if let Some(insertion) = site.uncast(whole).and_then(|it| site.as_insertion(it)) {
        let bits = site.lane_bits(site.ty(whole))? * shuffle.lanes();
        let is_it = insertion.lane == 0 && site.lane_bits(site.ty(insertion.scalar)) == Some(bits);
        return is_it.then(|| site.become_cast(insertion.scalar));
    }
    let inner = site.as_shuffle(whole).filter(|_| site.is_private(whole))?;
    Some(site.become_shuffle(inner.sources, &mapped(shuffle.mask, |it| inner.mask[it as usize])))
}

/// `shufflevector (pad v), (pad w), <0, 4>` --> `shufflevector v, w, <0, 2>`
pub(super) fn shuffle_before_padding(site: &mut Site) -> Option<Change> {
    let shuffle = site.own_shuffle()?;
    let [left, right] = shuffle.sources.map(|it| site.as_shuffle(it).filter(Shuffle::is_padding));
    let inner = [left?, right?];
    let width = inner[0].width;
    if width != inner[1].width
        || ![width, shuffle.width, shuffle.lanes()].iter().all(|it| it.is_power_of_two())
    {
        return None;
    }
    let mask = mapped(shuffle.mask, |entry| {
        let (side, lane) = shuffle.split(entry);
        if inner[side].mask[lane as usize] == POISON { POISON } else { side as u32 * width + lane }
    });
    Some(site.become_shuffle(inner.map(|it| it.sources[0]), &mask))
}

/// `shufflevector (shufflevector v, <1, 0>), <0, 0>` --> `shufflevector v, <1, 1>`, if the new mask
/// is a splat or is one of the old.
pub(super) fn shuffle_of_shuffles(site: &mut Site) -> Option<Change> {
    let shuffle = site.own_shuffle()?;
    let mut inner =
        shuffle.sources.map(|it| site.as_shuffle(it).filter(|it| it.is_unary || shuffle.is_unary));
    let is_shared = matches!(inner, [Some(left), Some(right)] if left.sources == right.sources);
    if !is_shared && !shuffle.is_unary {
        inner = inner.map(|it| it.filter(|it| it.width == shuffle.width));
    }
    let source = |side: usize| inner[side].map_or(shuffle.sources[side], |it| it.sources[0]);
    let (sources, second_start) = match inner {
        [None, None] => return None,
        [Some(left), _] if is_shared || shuffle.is_unary => (left.sources, 0),
        _ => ([source(0), source(1)], shuffle.width),
    };
    let mask = mapped(shuffle.mask, |entry| match shuffle.split(entry) {
        (1, _) if shuffle.is_unary => POISON,
        (side, lane) => match inner[side].map(|it| (it, it.mask[lane as usize])) {
            Some((it, from)) if from == POISON || it.is_unary && from >= it.width => POISON,
            found => found.map_or(lane, |it| it.1) + side as u32 * second_start,
        },
    });
    let is_old = inner.iter().flatten().chain([&shuffle]).any(|it| it.mask == mask);
    (is_old || splat_entry(&mask).is_some()).then(|| site.become_shuffle(sources, &mask))
}

/// The same mask for `lanes` wider or narrower lanes, if it keeps each of those whole.
fn rescaled(mask: &[u32], lanes: u32) -> Option<Vec<u32>> {
    let count = mask.len() as u32;
    if lanes.is_multiple_of(count) {
        let ratio = lanes / count;
        let parts = |&entry: &u32| {
            (0..ratio).map(move |it| if entry == POISON { entry } else { entry * ratio + it })
        };
        return Some(mask.iter().flat_map(parts).collect());
    }
    let ratio = count.is_multiple_of(lanes).then(|| count / lanes)?;
    let joined = |parts: &[u32]| {
        let wide = defined(parts).next().map_or(POISON, |it| it.1 / ratio);
        defined(parts).all(|(at, entry)| entry == wide * ratio + at).then_some(wide)
    };
    mask.chunks(ratio as usize).map(joined).collect()
}

/// `shufflevector (bitcast (shufflevector v))` --> `bitcast v`, where one undoes the other or moves
/// only lanes that are equal.
pub(super) fn shuffle_through_bitcast(site: &mut Site) -> Option<Change> {
    let shuffle = site.own_shuffle().filter(|it| it.is_unary && it.lanes() == it.width)?;
    let inner = site.as_shuffle(site.uncast(shuffle.sources[0])?)?;
    let mask = rescaled(shuffle.mask, inner.lanes())?;
    let mask = mapped(&mask, |it| inner.mask.get(it as usize).copied().unwrap_or(POISON));
    let source: Value = if defined(&mask).all(|(lane, entry)| inner.mask[lane as usize] == entry) {
        inner.result
    } else {
        let is_undone = inner.lanes() == inner.width && defined(&mask).all(|it| it.0 == it.1);
        is_undone.then_some(inner.sources[0])?
    };
    Some(site.become_cast(source))
}
