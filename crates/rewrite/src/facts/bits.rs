//! Known bits.

use foldwright_ir::{Detail, Flags, Op, Opcode, Value};
use foldwright_num::{Float, FloatClasses, FloatKind, Int, KnownBits, Range};

use super::{DEPTH, Facts, WIDEST, depth_past_phi};

impl Facts<'_> {
    /// The bits of an integer that are known.
    pub fn known_bits(&self, value: Value) -> KnownBits {
        if value.is_constant() {
            return self.bits(value, 0);
        }
        self.remembered.bits(value, || self.bits(value, DEPTH))
    }

    /// Whether the sign bit of an integer is known to be clear.
    pub fn is_non_negative(&self, value: Value) -> bool {
        self.known_bits(value).is_non_negative()
    }

    /// The known bits of an operation's result, from its operands as they are known here.
    pub fn result_bits(&self, op: Op) -> KnownBits {
        let result = self.body.result(op);
        self.with_declared(result, self.transfer(op, DEPTH, &|operand| self.known_bits(operand)))
    }

    /// The known bits, looking `depth` operations deep.
    pub fn bits(&self, value: Value, depth: u32) -> KnownBits {
        if let Some(number) = self.int(value) {
            return KnownBits::constant(&number);
        }
        let derived = match self.definition(value) {
            Some(op) if depth > 0 => self.transfer(op, depth - 1, &|it| self.bits(it, depth - 1)),
            _ if self.is_constant(value) => self.host.opaque_bits(self.body, value),
            _ => None,
        };
        self.with_declared(value, derived)
    }

    /// Adds what annotations and conditions say. They contradict the rest only where the value is
    /// poison or the code never runs; claiming nothing there keeps every caller consistent.
    fn with_declared(&self, value: Value, derived: Option<KnownBits>) -> KnownBits {
        let width = self.int_width(value);
        let declared = || self.host.declared_range(self.body, value).map(|it| it.to_known_bits());
        let is_call =
            || self.body.defining_op(value).is_some_and(|op| self.body.call_site(op).is_some());
        let mut known = match derived {
            Some(derived)
                if is_call()
                    && let Some(declared) = declared() =>
            {
                derived.combined(&declared)
            }
            Some(derived) => derived,
            None => declared().unwrap_or_else(|| KnownBits::unknown(width)),
        };
        self.each_known_condition(value, |condition, truth| {
            if let Some(told) = self.bits_from_condition(value, condition, truth) {
                known = known.combined(&told);
            }
        });
        if known.has_conflict() { KnownBits::unknown(width) } else { known }
    }

    /// What the opcode makes of its operands' bits, which `of` gives.
    fn transfer(&self, op: Op, depth: u32, of: &dyn Fn(Value) -> KnownBits) -> Option<KnownBits> {
        let body = self.body;
        let width = self.width(body.first_result(op)?).filter(|&width| width <= WIDEST)?;
        let operand = |index| of(body.operand(op, index));
        let (nsw, nuw) = (self.has(op, Flags::NSW), self.has(op, Flags::NUW));
        let count =
            |most: u32| KnownBits::between(&Int::zero(width), &Int::new(width, most.into()));
        Some(match body.opcode(op) {
            Opcode::And => self.with_lowest_bit(op, operand(0).and(&operand(1)), depth),
            Opcode::Or => self.with_lowest_bit(op, operand(0).or(&operand(1)), depth),
            Opcode::Xor => self.with_lowest_bit(op, operand(0).xor(&operand(1)), depth),
            Opcode::Add | Opcode::Sub => {
                let right = operand(1);
                if right.is_unknown() && !nsw && !nuw {
                    return Some(right);
                }
                let combine =
                    if body.opcode(op) == Opcode::Add { KnownBits::add } else { KnownBits::sub };
                combine(&operand(0), &right, nsw, nuw)
            }
            Opcode::Mul => self.product_bits(op, &operand(0), &operand(1)),
            Opcode::UDiv | Opcode::SDiv => self.quotient_bits(op, &operand(0), &operand(1)),
            Opcode::URem => operand(0).urem(&operand(1)),
            Opcode::SRem => operand(0).srem(&operand(1)),
            Opcode::Shl => operand(0).shl(&operand(1), nsw, nuw),
            Opcode::LShr => operand(0).lshr(&operand(1)),
            Opcode::AShr => operand(0).ashr(&operand(1)),
            Opcode::UMin => operand(0).umin(&operand(1)),
            Opcode::UMax => operand(0).umax(&operand(1)),
            Opcode::SMin => operand(0).smin(&operand(1)),
            Opcode::SMax => operand(0).smax(&operand(1)),
            Opcode::Trunc => operand(0).trunc(width),
            Opcode::ZExt if self.has(op, Flags::NNEG) => {
                let mut source = operand(0);
                source.zero = &source.zero | Int::signed_min(source.width());
                source.zext(width)
            }
            Opcode::ZExt => operand(0).zext(width),
            Opcode::SExt => operand(0).sext(width),
            Opcode::Bswap => operand(0).swap_bytes(),
            Opcode::BitReverse => operand(0).reverse_bits(),
            Opcode::Abs if body.operands(op).get(1) == Some(&Value::TRUE) => {
                operand(0).abs_no_wrap()
            }
            Opcode::Abs => operand(0).abs(),
            Opcode::Ctpop => count(operand(0).max_count_ones()),
            Opcode::Ctlz => count(self.most_counted(op, operand(0).max_leading_zeros())),
            Opcode::Cttz => count(self.most_counted(op, operand(0).max_trailing_zeros())),
            Opcode::Fshl | Opcode::Fshr => self.funnel_bits(op, &operand(0), &operand(1))?,
            Opcode::UAddSat | Opcode::USubSat | Opcode::SAddSat | Opcode::SSubSat => {
                saturated_bits(body.opcode(op), &operand(0), &operand(1))
            }
            Opcode::ExtractValue => self.wrapped_result_bits(op, depth)?,
            Opcode::Bitcast => self.float_bits(body.operand(op, 0), width, depth)?,
            Opcode::ReduceAnd
            | Opcode::ReduceOr
            | Opcode::ReduceUMin
            | Opcode::ReduceUMax
            | Opcode::ReduceSMin
            | Opcode::ReduceSMax => self.of_lane(None).bits(body.operand(op, 0), depth),
            Opcode::Select => {
                let if_false = self.arm_bits(op, false, of);
                if if_false.is_unknown() {
                    if_false
                } else {
                    if_false.common(&self.arm_bits(op, true, of))
                }
            }
            Opcode::Phi => self.phi_bits(op, depth)?,
            Opcode::Freeze if self.is_never_poison(body.operand(op, 0)) => operand(0),
            Opcode::ExtractElement | Opcode::InsertElement | Opcode::ShuffleVector => {
                common_bits(self.lane_sources(op), depth)?
            }
            Opcode::PtrToInt | Opcode::PtrToAddr => self.host.opaque_bits(body, body.result(op))?,
            _ => return None,
        })
    }

    /// The largest count of zeros, which is less than the width where zero gives poison.
    pub(super) fn most_counted(&self, count: Op, by_bits: u32) -> u32 {
        let zero_is_poison = self.body.operands(count).get(1) == Some(&Value::TRUE);
        by_bits.min(self.int_width(self.body.result(count)) - u32::from(zero_is_poison))
    }

    /// Adds what follows where a value is combined with its own negation or an odd offset of itself.
    fn with_lowest_bit(&self, logic: Op, mut known: KnownBits, depth: u32) -> KnownBits {
        let (opcode, width) = (self.body.opcode(logic), known.width());
        let [left, right] = self.body.leading_operands(logic);
        if right.is_constant() {
            return known;
        }
        // These bits lie above the lowest that is set, wherever that is.
        let above_lowest = |value| {
            !Int::low_bits(width, (self.bits(value, depth).max_trailing_zeros() + 1).min(width))
        };
        if opcode == Opcode::And
            && let Some(source) = self.isolated_lowest_bit(logic)
        {
            known.zero = &known.zero | above_lowest(source);
        }
        for (value, moved) in [(left, right), (right, left)] {
            let step = self
                .with_constant(moved, Opcode::Add)
                .filter(|it| it.0 == value && it.1.get_bit(0));
            let Some((_, step)) = step else { continue };
            let flipped = if opcode == Opcode::And { &mut known.zero } else { &mut known.one };
            *flipped = flipped.with_bit(0, true);
            if opcode == Opcode::Xor && step.is_all_ones() {
                known.zero = &known.zero | above_lowest(value);
            }
        }
        known
    }

    fn quotient_bits(&self, division: Op, dividend: &KnownBits, divisor: &KnownBits) -> KnownBits {
        let divide = if self.body.opcode(division) == Opcode::UDiv {
            KnownBits::udiv
        } else {
            KnownBits::sdiv
        };
        let mut known = divide(dividend, divisor);
        if self.has(division, Flags::EXACT) {
            let zeros = dividend.min_trailing_zeros().saturating_sub(divisor.max_trailing_zeros());
            known.zero = &known.zero | Int::low_bits(known.width(), zeros);
            known.one = &known.one | &dividend.one & Int::one(known.width());
        }
        known
    }

    /// The bits of the first result of an operation that also tells whether it overflowed.
    fn wrapped_result_bits(&self, extraction: Op, depth: u32) -> Option<KnownBits> {
        use Opcode::*;
        let checked = self.definition(self.body.operand(extraction, 0))?;
        let Detail::Indices(path) = self.body.detail(extraction) else { return None };
        (self.body.context().indices(path) == [0]).then_some(())?;
        let operand = |index| self.bits(self.body.operand(checked, index), depth);
        match self.body.opcode(checked) {
            UAddOverflow | SAddOverflow => Some(operand(0).add(&operand(1), false, false)),
            USubOverflow | SSubOverflow => Some(operand(0).sub(&operand(1), false, false)),
            UMulOverflow | SMulOverflow => Some(operand(0).mul(&operand(1))),
            _ => None,
        }
    }

    /// The bits of a float that is read as an integer of its own width.
    fn float_bits(&self, float: Value, width: u32, depth: u32) -> Option<KnownBits> {
        let is_plain = |kind: &FloatKind| !matches!(kind, FloatKind::X87 | FloatKind::PpcDouble);
        let kind = self.float_kind(float).filter(is_plain).filter(|kind| kind.bits() == width)?;
        let classes = self.classes(float, depth);
        let exponent = Float::infinity(kind, false).to_int_bits();
        let fraction = Int::signed_max(width) ^ &exponent;
        let sign = Int::signed_min(width);
        let negative = self.sign(float, classes, depth);
        let given = |holds: bool, bits: &Int| if holds { bits.clone() } else { Int::zero(width) };
        let is_within = |allowed: FloatClasses| allowed.contains(classes);
        let zero = given(negative == Some(false), &sign)
            | given(is_within(FloatClasses::ZERO | FloatClasses::SUBNORMAL), &exponent)
            | given(is_within(FloatClasses::ZERO | FloatClasses::INFINITE), &fraction);
        let one = given(negative == Some(true), &sign)
            | given(is_within(!FloatClasses::FINITE), &exponent);
        Some(KnownBits { zero, one })
    }

    fn product_bits(&self, mul: Op, left: &KnownBits, right: &KnownBits) -> KnownBits {
        let mut known = left.mul(right);
        let [first, second] = self.body.leading_operands(mul);
        let is_square = first == second && self.is_never_undef(first);
        if is_square && known.width() > 1 {
            known.zero = known.zero.with_bit(1, true);
        }
        let signs_agree = is_square
            || left.is_non_negative() && right.is_non_negative()
            || left.is_negative() && right.is_negative();
        if signs_agree && self.has(mul, Flags::NSW) && !known.is_negative() {
            known.zero = &known.zero | Int::signed_min(known.width());
        }
        known
    }

    fn funnel_bits(&self, op: Op, high: &KnownBits, low: &KnownBits) -> Option<KnownBits> {
        let width = high.width();
        let amount = (self.int(self.body.operand(op, 2))?.to_u64()? % u64::from(width)) as u32;
        let is_left = self.body.opcode(op) == Opcode::Fshl;
        let shift = if is_left { Int::funnel_shift_left } else { Int::funnel_shift_right };
        let (zero, one) =
            (shift(&high.zero, &low.zero, amount), shift(&high.one, &low.one, amount));
        Some(KnownBits { zero, one })
    }

    /// The bits of one arm of a select, given that it is the one chosen.
    fn arm_bits(&self, select: Op, truth: bool, of: &dyn Fn(Value) -> KnownBits) -> KnownBits {
        let arm = self.body.operand(select, if truth { 1 } else { 2 });
        let known = of(arm);
        if self.is_constant(arm) {
            return known;
        }
        // The condition and the arm could see different values of an `undef`.
        let told = self.bits_from_condition(arm, self.body.operand(select, 0), truth);
        told.map(|told| known.combined(&told))
            .filter(|both| *both != known && !both.has_conflict() && self.is_never_undef(arm))
            .unwrap_or(known)
    }

    fn phi_bits(&self, phi: Op, depth: u32) -> Option<KnownBits> {
        let depth = depth_past_phi(depth);
        if let Some(known) = self.recurrence_bits(phi, depth).filter(|known| !known.is_unknown()) {
            return Some(known);
        }
        common_bits(self.incoming(phi)?, depth)
    }

    /// What each trip of a simple recurrence keeps of the bits that it starts with.
    fn recurrence_bits(&self, phi: Op, depth: u32) -> Option<KnownBits> {
        let (start, op, step) = self.recurrence(phi)?;
        // Conditions that hold here need not have held on earlier trips.
        let anywhere = Facts::new(self.host, self.body, Default::default(), phi);
        let (start, step) = (anywhere.bits(start, depth), anywhere.bits(step, depth));
        let width = start.width();
        let low = |count| Int::low_bits(width, count);
        let high = Int::high_bits(width, start.min_leading_zeros());
        let keeps_sign =
            start.is_non_negative() && step.is_non_negative() && self.has(op, Flags::NSW);
        let sign = if keeps_sign { Int::signed_min(width) } else { Int::zero(width) };
        let shared_low = low(start.min_trailing_zeros().min(step.min_trailing_zeros()));
        let zero = match self.body.opcode(op) {
            Opcode::Add => shared_low | sign,
            Opcode::Mul => low(start.min_trailing_zeros()) | sign,
            Opcode::Sub => shared_low,
            Opcode::Shl => low(start.min_trailing_zeros()),
            Opcode::LShr | Opcode::AShr | Opcode::UDiv | Opcode::URem => high,
            Opcode::And => start.zero,
            Opcode::Or | Opcode::Xor => start.zero & step.zero,
            _ => return None,
        };
        Some(KnownBits { zero, one: Int::zero(width) })
    }
}

/// The bits that all the values share, each as its own facts have it.
fn common_bits<'a>(
    values: impl Iterator<Item = (Value, Facts<'a>)>,
    depth: u32,
) -> Option<KnownBits> {
    let mut common: Option<KnownBits> = None;
    for (value, facts) in values {
        let known = facts.bits(value, depth);
        let known = common.map_or(known.clone(), |common| common.common(&known));
        if known.is_unknown() {
            return Some(known);
        }
        common = Some(known);
    }
    common
}

fn saturated_bits(opcode: Opcode, left: &KnownBits, right: &KnownBits) -> KnownBits {
    let (apply, signed): (fn(&Range, &Range) -> Range, _) = match opcode {
        Opcode::UAddSat => (Range::uadd_sat, false),
        Opcode::USubSat => (Range::usub_sat, false),
        Opcode::SAddSat => (Range::sadd_sat, true),
        _ => (Range::ssub_sat, true),
    };
    apply(&Range::from_known_bits(left, signed), &Range::from_known_bits(right, signed))
        .to_known_bits()
}
