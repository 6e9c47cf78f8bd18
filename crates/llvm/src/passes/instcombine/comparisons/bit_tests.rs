//! One normal form for the many ways to test some bits of a value.

use foldwright_ir::{Opcode, Value};
use foldwright_num::{Int, Range};
use foldwright_rewrite::{Editor, Facts};

use super::super::bounds::test_membership;
use super::preimage::runs;
use super::{equality, truth_like};

/// How many operations a test is followed up through.
const MOST_STEPS: usize = 3;

/// `value & mask == bits`, or its opposite. `bits` is within `mask`, and a test of one bit is `equal`.
#[derive(Clone)]
pub(super) struct BitTest {
    pub value: Value,
    mask: Int,
    bits: Int,
    equal: bool,
}

/// The mask and bits of the members of a range, if it is a block that is aligned to its size.
fn aligned_block(range: &Range) -> Option<(Int, Int)> {
    let size = range.upper() - range.lower();
    let mask = -&size;
    (size.is_power_of_two() && range.lower().is_subset_of(&mask))
        .then(|| (mask, range.lower().clone()))
}

impl BitTest {
    fn new(value: Value, mask: Int, bits: Int, equal: bool) -> Self {
        match !equal && mask.is_power_of_two() {
            true => Self { value, bits: &bits ^ &mask, mask, equal: true },
            false => Self { value, mask, bits, equal },
        }
    }

    /// The test of whether `value` is in `range`.
    pub fn of_range(value: Value, range: &Range) -> Option<Self> {
        let (equal, (mask, bits)) = (aligned_block(range).map(|it| (true, it)))
            .or_else(|| Some((false, aligned_block(&range.complement())?)))?;
        Some(Self::new(value, mask, bits, equal))
    }

    /// This test, and then the same of each value further up. Each is poison only where this is.
    pub fn views<'a>(self, facts: &'a Facts<'_>) -> impl Iterator<Item = Self> + 'a {
        std::iter::successors(Some(self), |it| it.of_operand(facts)).take(MOST_STEPS + 1)
    }

    fn of_operand(&self, facts: &Facts<'_>) -> Option<Self> {
        let (op, width) = (facts.definition(self.value)?, self.mask.width());
        let source = *facts.body.operands(op).first()?;
        let constant = || facts.int(facts.body.operand(op, 1));
        let (mask, bits) = match facts.body.opcode(op) {
            Opcode::And => (&self.mask & &constant()?, self.bits.clone()),
            Opcode::Trunc => {
                let width = facts.width(source)?;
                (self.mask.zext(width), self.bits.zext(width))
            }
            Opcode::LShr => {
                let amount = constant()?.to_u32_saturating();
                (amount < width && amount <= self.bits.leading_zeros()).then_some(())?;
                (self.mask.shl(amount), self.bits.shl(amount))
            }
            _ => return None,
        };
        (bits.is_subset_of(&mask) && !mask.is_zero())
            .then(|| Self::new(source, mask, bits, self.equal))
    }

    pub fn inverted(self) -> Self {
        Self::new(self.value, self.mask, self.bits, !self.equal)
    }

    /// Where the test holds, if that is a range.
    pub fn as_range(&self) -> Option<Range> {
        self.within(&Int::zero(self.mask.width()), &Int::all_ones(self.mask.width()))
    }

    /// The numbers from `first` to `last` for which the test holds, if they are a range.
    fn within(&self, first: &Int, last: &Int) -> Option<Range> {
        let width = self.mask.width();
        let fixed = Int::high_bits(width, (first ^ last).leading_zeros());
        let tested = &self.mask | &fixed;
        let matching = if (first ^ &self.bits).intersects(&(&self.mask & &fixed)) {
            Range::empty(width)
        } else if tested.leading_ones() == tested.count_ones() {
            let least = &(first & &fixed) | &self.bits;
            Range::inclusive(least.clone(), &least | &!&tested)
        } else {
            return None;
        };
        let accepted = if self.equal { matching } else { matching.complement() };
        accepted.exact_intersect(&Range::inclusive(first.clone(), last.clone()))
    }

    /// The members of `range` for which the test holds, if they are a range.
    pub fn restrict(&self, range: &Range) -> Option<Range> {
        runs(range).try_fold(Range::empty(range.width()), |found, (first, last)| {
            found.exact_union(&self.within(&first, &last)?)
        })
    }

    /// The one test that holds where both of two tests of one value do.
    pub fn and(&self, other: &Self) -> Option<Self> {
        let (value, width) = (self.value, self.mask.width());
        let clash = (&self.bits ^ &other.bits).intersects(&(&self.mask & &other.mask));
        let never = || Self::new(value, Int::zero(width), Int::zero(width), false);
        let both = |other: &Self| {
            Self::new(value, &self.mask | &other.mask, &self.bits | &other.bits, true)
        };
        match (self.equal, other.equal) {
            (true, true) => Some(if clash { never() } else { both(other) }),
            (true, false) if clash => Some(self.clone()),
            (true, false) => {
                let open = &other.mask & &!&self.mask;
                match open.count_ones() {
                    0 => Some(never()),
                    1 => Some(both(&Self::new(value, open.clone(), &other.bits & &open, false))),
                    _ => None,
                }
            }
            (false, true) => other.and(self),
            (false, false) if !clash => [(self, other), (other, self)]
                .into_iter()
                .find_map(|(few, many)| few.mask.is_subset_of(&many.mask).then(|| few.clone())),
            (false, false) => {
                let differing = &self.bits ^ &other.bits;
                (self.mask == other.mask && differing.is_power_of_two()).then(|| {
                    Self::new(value, &self.mask ^ &differing, &self.bits & &other.bits, false)
                })
            }
        }
    }

    pub fn build(self, editor: &mut Editor<'_, '_>) -> Value {
        if self.mask.is_zero() {
            return truth_like(editor, self.value, self.equal);
        }
        if let Some(range) = self.as_range() {
            return test_membership(editor, self.value, &range);
        }
        let masked = editor.binary_with(Opcode::And, self.value, self.mask);
        let bits = editor.int(editor.body.ty(masked), self.bits);
        editor.compare(equality(self.equal), masked, bits)
    }
}
