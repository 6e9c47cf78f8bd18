//! Known bits.

use foldwright_ir::{Detail, Flags, Op, Opcode, Value};
use foldwright_num::{Float, FloatClasses, FloatKind, Int, KnownBits, Range};

use super::products::saturated_bits;
use super::{DEPTH, Facts, WIDEST};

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
            Some(op) if matches!(self.body.opcode(op), Opcode::Load | Opcode::Call) => None,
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
            Opcode::LShr | Opcode::AShr => {
                let (shifted, mut amount) = (operand(0), operand(1));
                if self.has(op, Flags::EXACT) {
                    amount.zero =
                        &amount.zero | count(shifted.max_trailing_zeros()).zero & !&amount.one;
                }
                if body.opcode(op) == Opcode::LShr {
                    shifted.lshr(&amount)
                } else {
                    shifted.ashr(&amount)
                }
            }
            Opcode::UMin => operand(0).umin(&operand(1)),
            Opcode::UMax => operand(0).umax(&operand(1)),
            Opcode::SMin => self.with_clamp(op, operand(0).smin(&operand(1))),
            Opcode::SMax => self.with_clamp(op, operand(0).smax(&operand(1))),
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
            Opcode::Bitcast if self.width(body.operand(op, 0)).is_some() => {
                self.regrouped_bits(op, depth)?
            }
            Opcode::Bitcast => self.float_bits(body.operand(op, 0), width, depth)?,
            Opcode::ReduceXor => {
                let vector = body.operand(op, 0);
                let KnownBits { zero, one } = self.of_lane(None).bits(vector, depth);
                match body.context().fixed_lanes(body.ty(vector)).map(|lanes| lanes % 2) {
                    Some(0) => KnownBits { zero: zero | one, one: Int::zero(width) },
                    Some(_) => KnownBits { zero, one },
                    None => KnownBits { zero, one: Int::zero(width) },
                }
            }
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
            let terms = self
                .operands_of(moved, Opcode::Add)
                .or_else(|| self.operands_of(moved, Opcode::Sub));
            let step = match terms {
                Some([own, step] | [step, own]) if own == value => step,
                _ => continue,
            };
            // Two uses of an `undef` need not agree.
            if !self.bits(step, depth).one.get_bit(0) || !self.is_never_undef(value) {
                continue;
            }
            let flipped = if opcode == Opcode::And { &mut known.zero } else { &mut known.one };
            *flipped = flipped.with_bit(0, true);
            if opcode == Opcode::Xor
                && self.with_constant(moved, Opcode::Add).is_some_and(|it| it.1.is_all_ones())
            {
                known.zero = &known.zero | above_lowest(value);
            }
        }
        known
    }

    /// Adds the bits that the two bounds share, where a signed minimum is taken of a maximum.
    fn with_clamp(&self, outer: Op, known: KnownBits) -> KnownBits {
        self.clamp(outer).map_or(known.clone(), |range| known.combined(&range.to_known_bits()))
    }

    /// The values left by `smin(smax(x, A), B)` or `smax(smin(x, B), A)`.
    pub(super) fn clamp(&self, outer: Op) -> Option<Range> {
        let is_minimum = self.body.opcode(outer) == Opcode::SMin;
        let dual = if is_minimum { Opcode::SMax } else { Opcode::SMin };
        let (_, inner) = self.with_constant(self.body.operand(outer, 0), dual)?;
        let own = self.int(self.body.operand(outer, 1))?;
        let (least, most) = if is_minimum { (inner, own) } else { (own, inner) };
        least.sle(&most).then(|| Range::inclusive(least, most))
    }

    /// The bits that each lane has after a cast that splits or joins lanes, in either byte order.
    fn regrouped_bits(&self, cast: Op, depth: u32) -> Option<KnownBits> {
        let source = self.body.operand(cast, 0);
        let (from, to) = (self.int_width(source), self.int_width(self.body.result(cast)));
        let (part, whole) = (from.min(to), from.max(to));
        (whole <= WIDEST && whole.is_multiple_of(part)).then_some(())?;
        let known = self.of_lane(None).bits(source, depth);
        let offsets = (0..whole).step_by(part as usize);
        Some(known.map(|bits| match from < to {
            true => offsets.clone().fold(Int::zero(to), |all, at| all.insert(at, bits)),
            false => offsets.clone().fold(Int::all_ones(to), |all, at| all & bits.extract(at, to)),
        }))
    }

    /// The bits of the first result of an operation that also tells whether it overflowed.
    fn wrapped_result_bits(&self, extraction: Op, depth: u32) -> Option<KnownBits> {
        let (opcode, checked) = self.wrapped_arithmetic(extraction)?;
        let [left, right] = self.body.leading_operands(checked).map(|it| self.bits(it, depth));
        Some(match opcode {
            Opcode::Add => left.add(&right, false, false),
            Opcode::Sub => left.sub(&right, false, false),
            _ => left.mul(&right),
        })
    }

    /// For the first result of such an operation: the arithmetic that it does, and the operation.
    pub(super) fn wrapped_arithmetic(&self, extraction: Op) -> Option<(Opcode, Op)> {
        let checked = self.definition(self.body.operand(extraction, 0))?;
        let (opcode, _) = self.body.opcode(checked).checked_arithmetic()?;
        let Detail::Indices(path) = self.body.detail(extraction) else { return None };
        (self.body.context().indices(path) == [0]).then_some((opcode, checked))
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
        let mut both = known.clone();
        self.each_part(self.body.operand(select, 0), truth, &mut |part, truth| {
            if let Some(told) = self.bits_from_condition(arm, part, truth) {
                both = both.combined(&told);
            }
        });
        // The condition and the arm could see different values of an `undef`.
        if both != known && !both.has_conflict() && self.is_never_undef(arm) { both } else { known }
    }
}

/// The bits that all the values share, each as its own facts have it.
pub(super) fn common_bits<'a>(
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
