//! The interval in which an integer lies.

use foldwright_ir::{Flags, Op, Opcode, Value};
use foldwright_num::{Float, Int, IntPredicate, Overflow, Preference, Range};

use super::{Comparison, Facts, WIDEST, depth_past_phi};

/// Intervals are dearer than bits, and add little beyond the first levels.
const RANGE_DEPTH: u32 = 3;

impl Facts<'_> {
    /// An interval that holds an integer, as tight as can be found for signed or unsigned use.
    pub fn range(&self, value: Value, signed: bool) -> Range {
        match self.body.context().as_int(value) {
            Some(number) => Range::single(number),
            None => self.remembered.range(value, signed, || self.find_range(value, signed)),
        }
    }

    fn find_range(&self, value: Value, signed: bool) -> Range {
        let preference = if signed { Preference::Signed } else { Preference::Unsigned };
        let interval = self.interval(value, preference, RANGE_DEPTH);
        if self.is_constant(value) {
            return interval;
        }
        let by_bits = Range::from_known_bits(&self.known_bits(value), signed);
        let both = if interval.is_full() {
            by_bits
        } else {
            interval.intersect_preferring(&by_bits, preference)
        };
        if both.is_empty() { Range::full(both.width()) } else { both }
    }

    /// Whether `add`, `sub` or `mul` of two integers wraps.
    pub fn overflow(&self, opcode: Opcode, signed: bool, left: Value, right: Value) -> Overflow {
        if !matches!(opcode, Opcode::Add | Opcode::Sub | Opcode::Mul) {
            return Overflow::May;
        }
        let width = self.int_width(left);
        if width > WIDEST {
            return Overflow::May;
        }
        let by_ranges = overflow_of_ranges(
            opcode,
            signed,
            &self.range(left, signed),
            &self.range(right, signed),
        );
        if by_ranges != Overflow::May {
            return by_ranges;
        }
        if !signed {
            let borrows = || self.tested_order(left, right).decide(IntPredicate::Ult);
            return match (opcode == Opcode::Sub).then(borrows).flatten() {
                Some(true) => Overflow::AlwaysLow,
                Some(false) => Overflow::Never,
                None => Overflow::May,
            };
        }
        let has_room = match (self.sign_bits(right), opcode) {
            (1, _) => false,
            (spare, Opcode::Mul) => spare + self.sign_bits(left) > width + 1,
            _ => self.sign_bits(left) > 1,
        };
        if has_room { Overflow::Never } else { Overflow::May }
    }

    fn interval(&self, value: Value, preference: Preference, depth: u32) -> Range {
        if let Some(number) = self.int(value) {
            return Range::single(&number);
        }
        let width = self.int_width(value);
        let op = self.definition(value).filter(|_| depth > 0 && width <= WIDEST);
        let derived = op.and_then(|op| self.result_interval(op, preference, depth - 1));
        let is_plain = derived.is_some() && op.is_some_and(|op| self.body.call_site(op).is_none());
        let mut range = derived.unwrap_or_else(|| Range::full(width));
        if !is_plain && let Some(declared) = self.host.declared_range(self.body, value) {
            range = range.intersect_preferring(&declared, preference);
        }
        self.each_known_condition(value, |condition, truth| {
            let comparison = self.comparison(condition).map(|it| it.with_truth(truth));
            if let Some(region) =
                comparison.and_then(|it| self.allowed_by(it, value, preference, depth))
            {
                range = range.intersect_preferring(&region, preference);
            }
        });
        if range.is_empty() { Range::full(width) } else { range }
    }

    /// Where `value` may lie if a comparison holds.
    fn allowed_by(
        &self,
        comparison: Comparison,
        value: Value,
        preference: Preference,
        depth: u32,
    ) -> Option<Range> {
        self.region_of(comparison, value).or_else(|| {
            let Comparison { predicate, right, .. } = comparison.with_left(value)?;
            // Conditions on the other operand would lead back here.
            let bare = Facts::new(self.host, self.body, Default::default(), self.at);
            Some(Range::allowed_region(predicate, &bare.interval(right, preference, depth.min(1))))
        })
    }

    /// The side of zero on which conditions on its operands put a difference that does not wrap.
    fn tested_difference(&self, sub: Op, width: u32) -> Range {
        use IntPredicate::{Sge, Sgt, Sle, Slt};
        let [left, right] = self.body.leading_operands(sub);
        let order = self.tested_order(left, right);
        let side = [Sgt, Slt, Sge, Sle].into_iter().find(|&side| order.decide(side) == Some(true));
        side.map_or_else(|| Range::full(width), |side| Range::exact_region(side, &Int::zero(width)))
    }

    /// The interval of one arm of a select, given that it is the one chosen.
    fn arm_interval(&self, select: Op, truth: bool, preference: Preference, depth: u32) -> Range {
        let arm = self.body.operand(select, if truth { 1 } else { 2 });
        let range = self.interval(arm, preference, depth);
        let comparison =
            self.comparison(self.body.operand(select, 0)).map(|it| it.with_truth(truth));
        // The condition and the arm could see different values of an `undef`.
        match comparison.and_then(|it| self.region_of(it, arm)) {
            Some(region) if self.is_never_undef(arm) => {
                range.intersect_preferring(&region, preference)
            }
            _ => range,
        }
    }

    /// The interval of a constant that is shifted by any amount that its flags allow.
    fn shifted_constant(&self, shift: Op, number: Int) -> Option<Range> {
        let (width, negative) = (number.width(), number.is_negative());
        let ends = |one: Int, other: Int| Range::inclusive(one, other);
        let spare = number.trailing_zeros().min(width - 1);
        Some(match self.body.opcode(shift) {
            Opcode::Shl if self.has(shift, Flags::NSW) => {
                let furthest = number.shl(number.sign_bits() - 1);
                if negative { ends(furthest, number) } else { ends(number, furthest) }
            }
            Opcode::Shl if self.has(shift, Flags::NUW) => {
                ends(number.clone(), number.shl(number.leading_zeros()))
            }
            Opcode::Shl => ends(
                Int::new(width, number.get_bit(0).into()),
                Int::high_bits(width, number.count_ones()),
            ),
            _ if !self.has(shift, Flags::EXACT) => return None,
            Opcode::AShr if negative => ends(number.clone(), number.ashr(spare)),
            _ => ends(number.lshr(spare), number),
        })
    }

    /// The integers that a float of a narrow format can be converted to.
    fn converted_float(&self, conversion: Op, width: u32) -> Option<Range> {
        let signed = self.body.opcode(conversion) == Opcode::FpToSi;
        let kind = self.float_kind(self.body.operand(conversion, 0))?;
        let largest = Some(Float::largest(kind)).filter(|_| kind.max_exponent() < width as i32)?;
        Some(Range::inclusive((-largest).to_int(width, signed).0, largest.to_int(width, signed).0))
    }

    fn result_interval(&self, op: Op, preference: Preference, depth: u32) -> Option<Range> {
        let body = self.body;
        let width = self.int_width(body.result(op));
        let operand = |index| self.interval(body.operand(op, index), preference, depth);
        Some(match body.opcode(op) {
            Opcode::Sub if self.has(op, Flags::NSW) => {
                let difference =
                    range_of_result(Opcode::Sub, body.flags(op), width, preference, operand)?;
                difference.intersect_preferring(&self.tested_difference(op, width), preference)
            }
            Opcode::Xor => self.interval(self.negated(body.result(op))?, preference, depth).not(),
            Opcode::And if self.isolated_lowest_bit(op).is_some() => {
                Range::inclusive(Int::zero(width), Int::signed_min(width))
            }
            Opcode::Shl | Opcode::LShr | Opcode::AShr
                if let Some(range) =
                    self.int(body.operand(op, 0)).and_then(|it| self.shifted_constant(op, it)) =>
            {
                range
            }
            Opcode::Trunc if body.flags(op).intersects(Flags::NO_WRAP) => operand(0).trunc(width),
            Opcode::FpToSi | Opcode::FpToUi => self.converted_float(op, width)?,
            Opcode::Abs if body.operands(op).get(1) == Some(&Value::TRUE) && width > 1 => {
                let non_negative = Range::new(Int::zero(width), Int::signed_min(width));
                operand(0).abs().intersect_preferring(&non_negative, preference)
            }
            Opcode::Select => {
                let [if_true, if_false] =
                    [true, false].map(|it| self.arm_interval(op, it, preference, depth));
                if_true.union_preferring(&if_false, preference)
            }
            Opcode::Ctlz | Opcode::Cttz => up_to(width, self.most_counted(op, width)),
            Opcode::Phi => {
                let mut all = Range::empty(width);
                for (value, facts) in self.origins(op)? {
                    let range =
                        facts.interval(value, preference, depth_past_phi(depth).saturating_sub(1));
                    all = all.union_preferring(&range, preference);
                    if all.is_full() {
                        break;
                    }
                }
                all
            }
            opcode => range_of_result(opcode, body.flags(op), width, preference, operand)?,
        })
    }
}

/// The range of a result of `width` bits, for the opcodes where that says more than known bits do.
/// `operand` is asked only for the ranges that are needed.
pub fn range_of_result(
    opcode: Opcode,
    flags: Flags,
    width: u32,
    preference: Preference,
    operand: impl Fn(usize) -> Range,
) -> Option<Range> {
    let (nsw, nuw) = (flags.contains(Flags::NSW), flags.contains(Flags::NUW));
    Some(match opcode {
        Opcode::Add => operand(0).add_no_wrap(&operand(1), nsw, nuw, preference),
        Opcode::Sub => operand(0).sub_no_wrap(&operand(1), nsw, nuw, preference),
        Opcode::Mul => operand(0).mul(&operand(1)),
        Opcode::UDiv => operand(0).udiv(&operand(1)),
        Opcode::SDiv => operand(0).sdiv(&operand(1)),
        Opcode::URem => operand(0).urem(&operand(1)),
        Opcode::SRem => operand(0).srem(&operand(1)),
        Opcode::LShr => operand(0).lshr(&operand(1)),
        Opcode::AShr => operand(0).ashr(&operand(1)),
        Opcode::UMin => operand(0).umin(&operand(1)),
        Opcode::UMax => operand(0).umax(&operand(1)),
        Opcode::SMin => operand(0).smin(&operand(1)),
        Opcode::SMax => operand(0).smax(&operand(1)),
        Opcode::UAddSat => operand(0).uadd_sat(&operand(1)),
        Opcode::SAddSat => operand(0).sadd_sat(&operand(1)),
        Opcode::USubSat => operand(0).usub_sat(&operand(1)),
        Opcode::SSubSat => operand(0).ssub_sat(&operand(1)),
        Opcode::Abs => operand(0).abs(),
        Opcode::ZExt => operand(0).zext(width),
        Opcode::SExt => operand(0).sext(width),
        Opcode::Ctpop => up_to(width, width),
        Opcode::UCmp | Opcode::SCmp => Range::inclusive(Int::all_ones(width), Int::one(width)),
        Opcode::Select => operand(1).union_preferring(&operand(2), preference),
        _ => return None,
    })
}

fn up_to(width: u32, most: u32) -> Range {
    Range::inclusive(Int::zero(width), Int::new(width, most.into()))
}

/// Whether `add`, `sub` or `mul` of members of two ranges wraps.
pub fn overflow_of_ranges(opcode: Opcode, signed: bool, left: &Range, right: &Range) -> Overflow {
    let ask = match (opcode, signed) {
        (Opcode::Add, false) => Range::uadd_overflow,
        (Opcode::Add, true) => Range::sadd_overflow,
        (Opcode::Sub, false) => Range::usub_overflow,
        (Opcode::Sub, true) => Range::ssub_overflow,
        (Opcode::Mul, false) => Range::umul_overflow,
        (Opcode::Mul, true) => Range::smul_overflow,
        _ => return Overflow::May,
    };
    ask(left, right)
}
