//! Intervals of integers that may wrap: their bounds, and intersections and unions of them.

mod arithmetic;
mod comparison;
mod overflow;

use std::fmt;

pub use overflow::Overflow;

use crate::{Int, KnownBits};

/// The integers met by counting up from `lower` to just before `upper`, wrapping if need be.
///
/// An operation gives a range that holds every result that is neither poison nor undefined.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    /// Equal bounds are all ones in the full range, and zero in the empty one.
    lower: Int,
    upper: Int,
}

/// Which range to give when a set has two covers, neither inside the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preference {
    Smallest,
    /// One that does not wrap in the unsigned order, or else the smallest.
    Unsigned,
    /// One that does not wrap in the signed order, or else the smallest.
    Signed,
}

impl Preference {
    fn choose(self, first: Range, second: Range) -> Range {
        let wraps = |range: &Range| match self {
            Self::Smallest => false,
            Self::Unsigned => range.wraps_unsigned(),
            Self::Signed => range.wraps_signed(),
        };
        let first_is_better = match (wraps(&first), wraps(&second)) {
            (false, true) => true,
            (true, false) => false,
            _ => first.is_smaller_than(&second),
        };
        if first_is_better { first } else { second }
    }
}

impl Range {
    pub fn full(width: u32) -> Self {
        Self { lower: Int::all_ones(width), upper: Int::all_ones(width) }
    }

    pub fn empty(width: u32) -> Self {
        Self { lower: Int::zero(width), upper: Int::zero(width) }
    }

    pub fn single(value: &Int) -> Self {
        Self { lower: value.clone(), upper: value.successor() }
    }

    /// From `lower` to just before `upper`. Equal bounds give the full range.
    pub fn new(lower: Int, upper: Int) -> Self {
        if lower == upper { Self::full(lower.width()) } else { Self { lower, upper } }
    }

    /// From `first` up to and including `last`.
    pub fn inclusive(first: Int, last: Int) -> Self {
        Self::new(first, last.successor())
    }

    /// The least range that holds every value that fits and does not wrap in the given order.
    pub fn from_known_bits(known: &KnownBits, signed: bool) -> Self {
        if known.has_conflict() {
            Self::empty(known.width())
        } else if signed {
            Self::inclusive(known.signed_min(), known.signed_max())
        } else {
            Self::inclusive(known.unsigned_min(), known.unsigned_max())
        }
    }

    /// The bits that all members share; none for the empty range.
    pub fn to_known_bits(&self) -> KnownBits {
        KnownBits::between(&self.unsigned_min(), &self.unsigned_max())
    }

    pub fn width(&self) -> u32 {
        self.lower.width()
    }

    /// The first member, unless the range is empty.
    pub fn lower(&self) -> &Int {
        &self.lower
    }

    /// The value after the last member, unless the range is empty.
    pub fn upper(&self) -> &Int {
        &self.upper
    }

    fn last(&self) -> Int {
        self.upper.predecessor()
    }

    /// One less than the number of members, which must not be zero.
    fn span(&self) -> Int {
        self.last() - &self.lower
    }

    pub fn is_full(&self) -> bool {
        self.lower == self.upper && !self.lower.is_zero()
    }

    pub fn is_empty(&self) -> bool {
        self.lower == self.upper && self.lower.is_zero()
    }

    /// Whether this has fewer members than `other`.
    pub fn is_smaller_than(&self, other: &Self) -> bool {
        !other.is_empty() && (self.is_empty() || self.span().ult(&other.span()))
    }

    /// Whether the members run on from all ones to zero.
    pub fn wraps_unsigned(&self) -> bool {
        self.lower != self.upper && self.lower.ugt(&self.last())
    }

    /// Whether the members run on from the greatest signed value to the least.
    pub fn wraps_signed(&self) -> bool {
        self.lower != self.upper && self.lower.sgt(&self.last())
    }

    pub fn as_single(&self) -> Option<Int> {
        (self.lower.successor() == self.upper).then(|| self.lower.clone())
    }

    /// The first and last members, if they are the extremes; the empty range has none.
    fn ends(&self, wraps: bool) -> Option<(Int, Int)> {
        (self.lower != self.upper && !wraps).then(|| (self.lower.clone(), self.last()))
    }

    /// The least and greatest members in the unsigned order; the type's own for the empty range.
    pub fn unsigned_bounds(&self) -> (Int, Int) {
        let whole = || (Int::zero(self.width()), Int::all_ones(self.width()));
        self.ends(self.wraps_unsigned()).unwrap_or_else(whole)
    }

    /// The least and greatest members in the signed order; the type's own for the empty range.
    pub fn signed_bounds(&self) -> (Int, Int) {
        let whole = || (Int::signed_min(self.width()), Int::signed_max(self.width()));
        self.ends(self.wraps_signed()).unwrap_or_else(whole)
    }

    pub fn unsigned_min(&self) -> Int {
        self.unsigned_bounds().0
    }

    pub fn unsigned_max(&self) -> Int {
        self.unsigned_bounds().1
    }

    pub fn signed_min(&self) -> Int {
        self.signed_bounds().0
    }

    pub fn signed_max(&self) -> Int {
        self.signed_bounds().1
    }

    pub fn contains(&self, value: &Int) -> bool {
        !self.is_empty() && (value - &self.lower).ule(&self.span())
    }

    pub fn contains_range(&self, other: &Self) -> bool {
        self.complement().is_disjoint_from(other)
    }

    pub fn is_disjoint_from(&self, other: &Self) -> bool {
        self.is_empty()
            || other.is_empty()
            || !(self.contains(&other.lower) || other.contains(&self.lower))
    }

    pub fn complement(&self) -> Self {
        if self.lower == self.upper {
            return Self { lower: !&self.lower, upper: !&self.upper };
        }
        Self { lower: self.upper.clone(), upper: self.lower.clone() }
    }

    /// The common members, as one range or two that do not touch.
    fn overlap(&self, other: &Self) -> (Self, Option<Self>) {
        if self.is_empty() || other.is_full() {
            return (self.clone(), None);
        }
        if other.is_empty() || self.is_full() {
            return (other.clone(), None);
        }
        // A shared run starts where one range starts, and goes on to the nearer end.
        let run_from = |start: &Int| {
            let length = (&self.upper - start).umin(&(&other.upper - start));
            Self { lower: start.clone(), upper: start + length }
        };
        match (other.contains(&self.lower), self.contains(&other.lower)) {
            (true, true) if self.lower != other.lower => {
                (run_from(&self.lower), Some(run_from(&other.lower)))
            }
            (true, _) => (run_from(&self.lower), None),
            (false, true) => (run_from(&other.lower), None),
            (false, false) => (Self::empty(self.width()), None),
        }
    }

    /// The intersection, if it is a range.
    pub fn exact_intersect(&self, other: &Self) -> Option<Self> {
        let (first, second) = self.overlap(other);
        second.is_none().then_some(first)
    }

    /// The union, if it is a range.
    pub fn exact_union(&self, other: &Self) -> Option<Self> {
        Some(self.complement().exact_intersect(&other.complement())?.complement())
    }

    /// The smallest range that holds the intersection.
    pub fn intersect(&self, other: &Self) -> Self {
        self.intersect_preferring(other, Preference::Smallest)
    }

    /// The smallest range that holds the union.
    pub fn union(&self, other: &Self) -> Self {
        self.union_preferring(other, Preference::Smallest)
    }

    pub fn intersect_preferring(&self, other: &Self, preference: Preference) -> Self {
        self.exact_intersect(other)
            .unwrap_or_else(|| preference.choose(self.clone(), other.clone()))
    }

    pub fn union_preferring(&self, other: &Self, preference: Preference) -> Self {
        match self.complement().overlap(&other.complement()) {
            (gap, None) => gap.complement(),
            (gap, Some(other_gap)) => preference.choose(other_gap.complement(), gap.complement()),
        }
    }
}

/// As LLVM's analyses print a range, such as `[-4,8)`.
impl fmt::Display for Range {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_full() {
            formatter.write_str("full-set")
        } else if self.is_empty() {
            formatter.write_str("empty-set")
        } else {
            write!(formatter, "[{},{})", self.lower, self.upper)
        }
    }
}
