//! The range of an expression, and a number that divides it.

use foldwright_ir::{Block, Opcode, Value};
use foldwright_num::{Int, Preference, Range};
use smallvec::SmallVec;

use super::guards::Guards;
use super::{EXPR_DEPTH, Evolution, Expr, ExprKind, LOOP_DEPTH, Wrap};

/// The ranges of a phi's inputs are joined only if it has no more than this.
const MOST_JOINED: usize = 8;

fn preference(signed: bool) -> Preference {
    if signed { Preference::Signed } else { Preference::Unsigned }
}

fn greatest_common_divisor(mut left: Int, mut right: Int) -> Int {
    while let Some(rest) = left.urem(&right) {
        (left, right) = (right, rest);
    }
    left
}

/// The number with this many zeros at its end and a one before them, if that fits.
fn power_of_two(width: u32, exponent: u32) -> Int {
    if exponent < width { Int::bit(width, exponent) } else { Int::zero(width) }
}

impl Evolution<'_, '_> {
    /// An interval that holds the expression, as tight as can be found for signed or unsigned use.
    pub fn range(&mut self, expr: Expr, signed: bool) -> Range {
        self.range_under(expr, signed, Guards::NONE)
    }

    pub(crate) fn is_non_negative(&mut self, expr: Expr) -> bool {
        !self.range(expr, true).signed_min().is_negative()
    }

    /// The range of an expression whenever `block` is entered.
    pub(crate) fn range_at(&mut self, expr: Expr, signed: bool, block: Block) -> Range {
        let guards = self.guards_at(block);
        self.range_under(expr, signed, guards)
    }

    /// How many of the expression's low bits are sure to be zero.
    pub(crate) fn trailing_zeros(&mut self, expr: Expr) -> u32 {
        self.multiple(expr, Guards::NONE).trailing_zeros()
    }

    /// The range of an expression where the guards hold.
    pub(super) fn range_under(&mut self, expr: Expr, signed: bool, guards: Guards) -> Range {
        if let Some(number) = self.as_constant(expr) {
            return Range::single(number);
        }
        let guards = self.focused(guards, expr);
        let epoch = self.epoch_of(expr);
        if let Some((_, range)) =
            self.ranges.get(&(expr, signed, guards)).filter(|it| it.0 == epoch)
        {
            return range.clone();
        }
        let found = self.nested(EXPR_DEPTH, |this| {
            let range = match guards {
                Guards::NONE => this.range_from_parts(expr, signed, guards),
                _ => this.narrowed_range(expr, signed, guards),
            };
            if this.open_phis == 0 {
                let epoch = this.epoch_of(expr);
                this.ranges.insert((expr, signed, guards), (epoch, range.clone()));
            }
            Some(range)
        });
        found.unwrap_or_else(|| Range::full(self.width(expr)))
    }

    fn narrowed_range(&mut self, expr: Expr, signed: bool, guards: Guards) -> Range {
        let everywhere = self.range(expr, signed);
        let mut range = everywhere.clone();
        if self.operands(expr).iter().any(|&it| self.focused(guards, it) != Guards::NONE) {
            let from_parts = self.range_from_parts(expr, signed, guards);
            range = from_parts.intersect_preferring(&range, preference(signed));
        }
        let (constant, rest) = self.split_constant(expr);
        let stated = self.chain_of(guards).flat_map(|it| &it.1.ranges).filter(|it| it.0 == rest);
        // The farthest first: a nearer fact may exclude the value at an end of what that allows.
        for (.., stated) in SmallVec::<[_; 4]>::from_iter(stated).into_iter().rev() {
            range = range.intersect_preferring(&stated.offset(&constant), preference(signed));
        }
        // Guards that contradict each other are of code that never runs.
        Some(self.aligned(range, expr, signed, guards))
            .filter(|it| !it.is_empty())
            .unwrap_or(everywhere)
    }

    fn range_from_parts(&mut self, expr: Expr, signed: bool, guards: Guards) -> Range {
        let (width, kind, operands) = (self.width(expr), self.kind(expr).clone(), self.parts(expr));
        let mut joined = |signed: bool, join: &dyn Fn(&Range, &Range) -> Range| {
            let ranges = operands.iter().map(|&it| self.range_under(it, signed, guards));
            ranges.reduce(|all, it| join(&all, &it)).expect("the expression has operands")
        };
        let range = match kind {
            ExprKind::Constant(number) => return Range::single(&number),
            ExprKind::Opaque => return Range::full(width),
            ExprKind::Unknown(value) => self.value_range(value, width, signed),
            ExprKind::Truncate => joined(signed, &Range::union).trunc(width),
            ExprKind::ZeroExtend => joined(false, &Range::union).zext(width),
            ExprKind::SignExtend => joined(true, &Range::union).sext(width),
            ExprKind::PtrToInt => joined(signed, &Range::union),
            ExprKind::Mul => joined(signed, &Range::mul),
            ExprKind::UDiv => joined(false, &Range::udiv),
            ExprKind::UMax => joined(false, &Range::umax),
            ExprKind::SMax => joined(true, &Range::smax),
            ExprKind::UMin | ExprKind::SequentialUMin => joined(false, &Range::umin),
            ExprKind::SMin => joined(true, &Range::smin),
            ExprKind::Add => self.sum_range(expr, signed, guards),
            ExprKind::Recurrence(_) => self.recurrence_range(expr, signed, guards),
        };
        let range = self.aligned(range, expr, signed, guards);
        if range.is_empty() { Range::full(width) } else { range }
    }

    fn sum_range(&mut self, sum: Expr, signed: bool, guards: Guards) -> Range {
        let (wrap, terms) = (self.wrap(sum), self.parts(sum));
        let (nsw, nuw) = (wrap.contains(Wrap::NSW) && terms.len() == 2, wrap.contains(Wrap::NUW));
        let ranges = terms.iter().map(|&term| self.range_under(term, signed, guards));
        let total = ranges.reduce(|all, it| all.add_no_wrap(&it, nsw, nuw, preference(signed)));
        total.expect("a sum has terms")
    }

    /// The range, with its ends moved inward to multiples of what divides the expression.
    fn aligned(&mut self, range: Range, expr: Expr, signed: bool, guards: Guards) -> Range {
        let multiple = self.multiple(expr, guards);
        if multiple.is_one() || range.is_empty() {
            return range;
        }
        let divisor = match signed {
            true => power_of_two(range.width(), multiple.trailing_zeros()),
            false => multiple,
        };
        let (least, greatest) =
            if signed { range.signed_bounds() } else { range.unsigned_bounds() };
        let Some((under, over)) = least.urem(&divisor).zip(greatest.urem(&divisor)) else {
            return Range::single(&divisor);
        };
        let least = if under.is_zero() { least } else { &least + &(&divisor - &under) };
        range.intersect_preferring(&Range::inclusive(least, &greatest - &over), preference(signed))
    }

    fn recurrence_range(&mut self, expr: Expr, signed: bool, guards: Guards) -> Range {
        let width = self.width(expr);
        let Some((start, step, own)) = self.as_affine(expr) else { return Range::full(width) };
        let most = self.count(own).constant_max.filter(|most| most.active_bits() <= width);
        let starts = [false, true].map(|signed| self.range_under(start, signed, guards));
        let steps = self.range_under(step, true, guards);
        let (rises, falls) = (!steps.signed_min().is_negative(), !steps.signed_max().is_positive());
        let (unsigned_ends, signed_ends) = (starts[0].unsigned_bounds(), starts[1].signed_bounds());
        let wrap = self.wrap(expr);
        let bounds = [
            (wrap.contains(Wrap::NUW), unsigned_ends.0, Int::all_ones(width)),
            (wrap.contains(Wrap::NUSW) && falls, Int::zero(width), unsigned_ends.1),
            (wrap.contains(Wrap::NSW) && rises, signed_ends.0, Int::signed_max(width)),
            (wrap.contains(Wrap::NSW) && falls, Int::signed_min(width), signed_ends.1),
        ];
        let mut ranges: SmallVec<[Range; 4]> =
            bounds.into_iter().filter(|it| it.0).map(|it| Range::inclusive(it.1, it.2)).collect();
        if let Some(most) = most {
            let trips = Range::inclusive(Int::zero(width), most.zext_or_trunc(width));
            let travel = if falls { steps.neg().mul(&trips).neg() } else { steps.mul(&trips) };
            ranges.extend(starts.iter().map(|start| start.add(&travel)));
        }
        let narrow = |all: Range, it: &Range| all.intersect_preferring(it, preference(signed));
        ranges.iter().fold(Range::full(width), narrow)
    }

    /// The range of a value that has no closed form.
    fn value_range(&mut self, value: Value, width: u32, signed: bool) -> Range {
        if let Some(range) = self.value_ranges.get(&(value, signed)) {
            return range.clone();
        }
        let mut range = self.stated_range(value, width, signed);
        // This is also the answer for a phi that comes round to itself.
        self.value_ranges.insert((value, signed), range.clone());
        if let Some(inputs) = self.inputs_range(value, signed) {
            range = range.intersect_preferring(&inputs, preference(signed));
            self.value_ranges.insert((value, signed), range.clone());
        }
        range
    }

    fn stated_range(&self, value: Value, width: u32, signed: bool) -> Range {
        if self.body.ty(value).is_pointer() {
            let space = self.body.ty(value).address_space().unwrap_or(0);
            let is_whole = self.scope.module.data_layout.pointer_bits(space) == width;
            let is_non_null = is_whole && self.scope.is_known_non_null(self.body, value);
            return Range::new(Int::new(width, is_non_null.into()), Int::zero(width));
        }
        let facts = self.facts();
        let magnitude = width - facts.sign_bits(value) + 1;
        let by_sign = match magnitude < width {
            true => Range::full(magnitude).sext(width),
            false => Range::full(width),
        };
        facts.range(value, signed).intersect_preferring(&by_sign, preference(signed))
    }

    fn inputs_range(&mut self, value: Value, signed: bool) -> Option<Range> {
        let body = self.body;
        let inputs = body.operands(body.defined_by(value, Opcode::Phi)?);
        if inputs.len() > MOST_JOINED || self.open_phis > 0 {
            return None;
        }
        self.nested(LOOP_DEPTH / 2, |this| {
            let mut all = Range::empty(body.ty(value).int_width()?);
            for &input in inputs {
                let expr = this.of(input)?;
                all = all.union_preferring(&this.range(expr, signed), preference(signed));
                if all.is_full() {
                    return None;
                }
            }
            Some(all)
        })
    }

    /// Whether `divisor` divides the expression, both read as unsigned, where the guards hold.
    pub(super) fn is_multiple(&mut self, expr: Expr, divisor: &Int, guards: Guards) -> bool {
        self.multiple(expr, guards).urem(divisor).is_some_and(|rest| rest.is_zero())
    }

    /// A number that divides the expression where the guards hold, or zero if that is its value.
    pub(super) fn multiple(&mut self, expr: Expr, guards: Guards) -> Int {
        if let Some(number) = self.as_constant(expr) {
            return number.clone();
        }
        let leaves = self.leaves(expr);
        let stated = self.chain_of(guards).filter_map(|it| it.1.multiple.clone());
        let stated = Vec::from_iter(stated.filter(|it| leaves.has_all(self.leaves(it.0))));
        if !stated.is_empty() {
            let found = self.multiple_from_parts(expr, guards);
            let own = stated.iter().filter(|it| it.0 == expr);
            return own
                .fold(found, |best, it| if best.is_zero() { best } else { best.umax(&it.1) });
        }
        let key = (expr, self.wrap(expr));
        if let Some(known) = self.multiples.get(&key) {
            return known.clone();
        }
        let found = self.multiple_from_parts(expr, Guards::NONE);
        self.multiples.insert(key, found.clone());
        found
    }

    fn multiple_from_parts(&mut self, expr: Expr, guards: Guards) -> Int {
        let width = self.width(expr);
        let parts: SmallVec<[Int; 4]> =
            self.parts(expr).iter().map(|&it| self.multiple(it, guards)).collect();
        let zeros = parts.iter().map(|it| if it.is_zero() { width } else { it.trailing_zeros() });
        let is_exact = self.wrap(expr).contains(Wrap::NUW);
        let common = || parts.iter().cloned().fold(Int::zero(width), greatest_common_divisor);
        match *self.kind(expr) {
            ExprKind::Unknown(value) => power_of_two(width, self.low_zeros(value)),
            ExprKind::Opaque | ExprKind::UDiv => Int::one(width),
            ExprKind::ZeroExtend | ExprKind::PtrToInt => parts[0].zext_or_trunc(width),
            ExprKind::Mul if is_exact && parts[1..].iter().all(Int::is_one) => parts[0].clone(),
            ExprKind::Mul => power_of_two(width, zeros.sum()),
            ExprKind::Add | ExprKind::Recurrence(_) if is_exact => common(),
            ref kind if kind.order().is_some() => common(),
            _ => power_of_two(width, zeros.min().unwrap_or(0)),
        }
    }

    /// How many of a value's low bits are known to be zero.
    fn low_zeros(&mut self, value: Value) -> u32 {
        if let Some(&count) = self.low_zeros.get(&value) {
            return count;
        }
        let count = match self.body.ty(value).is_pointer() {
            true => self.scope.known_alignment(self.body, value).log2(),
            false => self.facts().known_bits(value).min_trailing_zeros(),
        };
        self.low_zeros.insert(value, count);
        count
    }
}
