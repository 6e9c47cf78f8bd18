//! Divides a stack slot into ranges of bytes that can live apart.

use foldwright_ir::{Body, Opcode};

use super::slices::{Slice, Survey};

/// A slot whose slices would on average be cut into more pieces than this is left whole.
const MOST_PIECES_PER_SLICE: usize = 32;

/// A range of a slot's bytes that no slice leaves unless it can be split.
pub(super) struct Partition {
    pub begin: u64,
    pub end: u64,
    /// The slices that touch it, in their order.
    pub slices: Vec<Slice>,
}

impl Partition {
    pub fn bytes(&self) -> u64 {
        self.end - self.begin
    }

    /// Whether a slice is of just these bytes.
    pub fn is_exactly(&self, slice: &Slice) -> bool {
        (slice.begin, slice.end) == (self.begin, self.end)
    }

    /// The bytes of a slice that are in the partition, counted from its start.
    pub fn share_of(&self, slice: &Slice) -> (u64, u64) {
        (slice.begin.max(self.begin) - self.begin, slice.end.min(self.end) - self.begin)
    }
}

/// The partitions of a slot of `size` bytes, in order. Bytes that nothing touches are in none.
pub(super) fn find(body: &Body, survey: &mut Survey, size: u64) -> Option<Vec<Partition>> {
    keep_fields_whole(body, survey, size);
    let mut partitions: Vec<Partition> = (ranges(&survey.slices).into_iter())
        .map(|(begin, end)| Partition { begin, end, slices: Vec::new() })
        .collect();
    let mut allowance = MOST_PIECES_PER_SLICE * survey.slices.len().max(MOST_PIECES_PER_SLICE);
    for slice in &survey.slices {
        let first = partitions.partition_point(|it| it.end <= slice.begin);
        for partition in partitions[first..].iter_mut().take_while(|it| it.begin < slice.end) {
            allowance = allowance.checked_sub(1)?;
            partition.slices.push(*slice);
        }
    }
    Some(partitions)
}

/// Runs of sorted slices that overlap one another, and none of another run.
pub(super) fn overlapping_groups(mut slices: &[Slice]) -> impl Iterator<Item = &[Slice]> {
    std::iter::from_fn(move || {
        let mut end = slices.first()?.end;
        let overlaps = |slice: &&Slice| {
            let is_within = slice.begin < end;
            end = end.max(slice.end);
            is_within
        };
        slices.split_off(..slices.iter().take_while(overlaps).count())
    })
}

fn extent(group: &[Slice]) -> (u64, u64) {
    (group[0].begin, group.iter().map(|slice| slice.end).max().unwrap_or(0))
}

/// An integer load or store is split only if it spans all that it overlaps, as one that moves a
/// whole struct does. Any other is taken for an access to a field.
fn keep_fields_whole(body: &Body, survey: &mut Survey, size: u64) {
    let has_markers = survey.hints.iter().any(|it| body.opcode(it.user) != Opcode::Assume);
    let extents: Vec<(u64, u64)> = match has_markers {
        true => vec![(0, size)],
        false => overlapping_groups(&survey.slices).map(extent).collect(),
    };
    for slice in survey.slices.iter_mut().filter(|it| body.access(it.place.user).is_some()) {
        slice.is_splittable &= extents.binary_search(&(slice.begin, slice.end)).is_ok();
    }
    survey.sort_slices(body);
}

/// The extents of the slices that cannot be split, and of what the others cover between them.
fn ranges(slices: &[Slice]) -> Vec<(u64, u64)> {
    let fixed: Vec<Slice> = slices.iter().copied().filter(|it| !it.is_splittable).collect();
    let mut fixed = overlapping_groups(&fixed).map(extent).peekable();
    let mut ranges = Vec::new();
    for (mut begin, end) in overlapping_groups(slices).map(extent) {
        while let Some(next) = fixed.next_if(|next| next.0 < end) {
            ranges.extend([(begin, next.0), next]);
            begin = next.1;
        }
        ranges.push((begin, end));
    }
    ranges.retain(|(begin, end)| begin < end);
    ranges
}
