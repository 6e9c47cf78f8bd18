//! Patterns on the values that any structured operation carries through its regions.

use std::collections::hash_map::Entry;

use foldwright_ir::{Body, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::with_results;
use crate::dialects::Scf;
use crate::fold::channels::{Channel, is_defined_outside};
use crate::fold::{Change, Site};

/// The channels of the visited operation, if any carries a value.
#[inline]
fn channels(site: &Site<'_>) -> Option<SmallVec<[Channel; 2]>> {
    if site.body.first_result(site.op).is_none() && site.view().kind() != Scf::While {
        return None;
    }
    Channel::all_of(site.view()).filter(|channels| channels.iter().any(|it| it.width > 0))
}

/// One position of one of the channels.
type Place = (usize, usize);

fn places(channels: &[Channel]) -> impl Iterator<Item = Place> {
    channels.iter().enumerate().flat_map(|(index, it)| (0..it.width).map(move |at| (index, at)))
}

/// The values that can reach a place.
#[derive(Clone, Copy, PartialEq)]
enum Sources {
    None,
    One(Value),
    Many,
}

impl Sources {
    fn joined(self, other: Self) -> Self {
        match (self, other) {
            (Self::None, known) | (known, Self::None) => known,
            _ if self == other => self,
            _ => Self::Many,
        }
    }
}

/// For each channel and position, what can reach it along any path through the operation.
fn trace_sources(body: &Body, channels: &[Channel]) -> Vec<Vec<Sources>> {
    let argument_at =
        |(index, at): Place| Some((*channels[index].arguments(body).get(at)?, (index, at)));
    let place_of: FxHashMap<Value, Place> = places(channels).filter_map(argument_at).collect();
    let mut feeds: FxHashMap<Place, Vec<Place>> = FxHashMap::default();
    let mut pending = Vec::new();
    for place in places(channels) {
        for value in channels[place.0].sent_at(body, place.1) {
            match place_of.get(&value) {
                Some(&earlier) => feeds.entry(earlier).or_default().push(place),
                None => pending.push((place, Sources::One(value))),
            }
        }
    }
    let mut sources: Vec<_> = channels.iter().map(|it| vec![Sources::None; it.width]).collect();
    // A place changes at most twice.
    while let Some((place, arriving)) = pending.pop() {
        let known = &mut sources[place.0][place.1];
        let joined = known.joined(arriving);
        if std::mem::replace(known, joined) != joined {
            pending.extend(feeds.get(&place).into_iter().flatten().map(|&later| (later, joined)));
        }
    }
    sources
}

/// An argument or result that only one value from outside can reach --> that value.
pub(super) fn forward_sole_source(site: &mut Site<'_>) -> Option<Change> {
    let (channels, edits) = (channels(site)?, site.body.edits());
    let sources = trace_sources(site.body, &channels);
    for (index, at) in places(&channels) {
        if let Sources::One(source) = sources[index][at]
            && is_defined_outside(site.body, source, site.op)
        {
            for receiver in channels[index].receivers_at(site.body, at) {
                site.body.replace_all_uses(receiver, source);
            }
        }
    }
    (site.body.edits() != edits).then_some(Change::Updated)
}

/// An argument or result that always gets the same values as an earlier one --> that one.
pub(super) fn merge_equal_positions(site: &mut Site<'_>) -> Option<Change> {
    let edits = site.body.edits();
    for channel in channels(site)?.iter().filter(|channel| channel.width > 1) {
        let mut first_with: FxHashMap<SmallVec<[Value; 2]>, usize> = FxHashMap::default();
        for at in 0..channel.width {
            match first_with.entry(channel.sent_at(site.body, at).collect()) {
                Entry::Vacant(entry) => _ = entry.insert(at),
                Entry::Occupied(first) => {
                    let kept = channel.receivers_at(site.body, *first.get());
                    for (receiver, kept) in channel.receivers_at(site.body, at).zip(kept) {
                        site.body.replace_all_uses(receiver, kept);
                    }
                }
            }
        }
    }
    (site.body.edits() != edits).then_some(Change::Updated)
}

/// A position at which no argument or result has a use --> nothing.
pub(super) fn drop_unused_positions(site: &mut Site<'_>) -> Option<Change> {
    let body = &*site.body;
    let with_uses = |channel: Channel| {
        let is_used = |at| channel.receivers_at(body, at).any(|it| body.use_count(it) > 0);
        let used: SmallVec<[bool; 8]> = (0..channel.width).map(is_used).collect();
        used.contains(&false).then_some((channel, used))
    };
    let (channel, used) = channels(site)?.into_iter().find_map(with_uses)?;
    let retained = |values: &[Value]| -> Vec<Value> {
        let (leading, carried) = values.split_at(values.len() - used.len());
        let kept = carried.iter().zip(&used).filter(|(_, is_used)| **is_used);
        leading.iter().chain(kept.map(|(value, _)| value)).copied().collect()
    };
    for &sender in &channel.senders {
        site.body.set_operands(sender, &retained(site.body.operands(sender)));
    }
    if let Some(block) = channel.block {
        site.body.set_arguments(block, &retained(site.body.arguments(block)));
    }
    if !channel.reaches_results {
        return Some(Change::Updated);
    }
    let kept = retained(&site.body.results(site.op).collect::<Vec<_>>());
    let types: Vec<_> = site.view().types(&kept).collect();
    let new = with_results(site, &types);
    for (old, new) in kept.into_iter().zip(site.body.results(new)) {
        site.body.replace_all_uses(old, new);
    }
    site.erase()
}
