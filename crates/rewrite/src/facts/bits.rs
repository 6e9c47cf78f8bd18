//! Known bits, and the number of sign bits.

use foldwright_ir::{Flags, Op, Opcode, Value};
use foldwright_num::{Int, IntPredicate, KnownBits};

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
        let mut known = match derived {
            Some(derived) => derived,
            None => match self.host.declared_range(self.body, value) {
                Some(range) => range.to_known_bits(),
                None => KnownBits::unknown(width),
            },
        };
        self.each_known_condition(value, |condition, truth| {
            if let Some(told) = self.bits_from_condition(value, condition, truth) {
                known = known.combined(&told);
            }
        });
        if known.has_conflict() { KnownBits::unknown(width) } else { known }
    }

    fn bits_from_condition(
        &self,
        value: Value,
        condition: Value,
        truth: bool,
    ) -> Option<KnownBits> {
        if condition == value {
            return Some(KnownBits::constant(&Int::from_bool(truth)));
        }
        if self.operands_of(condition, Opcode::Trunc) == Some([value]) {
            let width = self.int_width(value);
            let lowest = KnownBits::constant(&Int::new(width, truth.into()));
            return Some(lowest.masked(&Int::one(width)));
        }
        let comparison = self.comparison(condition)?.with_truth(truth);
        if let Some((masked, mask)) = self.with_constant(comparison.left, Opcode::And)
            && masked == value
        {
            let bound = self.int(comparison.right)?;
            return match comparison.predicate {
                IntPredicate::Eq => Some(KnownBits::constant(&bound).masked(&mask)),
                IntPredicate::Ne if bound.is_zero() && mask.is_power_of_two() => {
                    Some(KnownBits::constant(&mask).masked(&mask))
                }
                _ => None,
            };
        }
        self.region_of(comparison, value).map(|region| region.to_known_bits())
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
            Opcode::And => operand(0).and(&operand(1)),
            Opcode::Or => operand(0).or(&operand(1)),
            Opcode::Xor => operand(0).xor(&operand(1)),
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
            Opcode::UDiv => operand(0).udiv(&operand(1)),
            Opcode::SDiv => operand(0).sdiv(&operand(1)),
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
            Opcode::USubSat => KnownBits::between(&Int::zero(width), &operand(0).unsigned_max()),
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
            Opcode::ExtractElement => operand(0),
            Opcode::InsertElement => operand(0).common(&operand(1)),
            Opcode::ShuffleVector if body.context().is_poison(body.operand(op, 1)) => operand(0),
            Opcode::ShuffleVector => operand(0).common(&operand(1)),
            Opcode::PtrToInt | Opcode::PtrToAddr => self.host.opaque_bits(body, body.result(op))?,
            _ => return None,
        })
    }

    /// The largest count of zeros, which is less than the width where zero gives poison.
    pub(super) fn most_counted(&self, count: Op, by_bits: u32) -> u32 {
        let zero_is_poison = self.body.operands(count).get(1) == Some(&Value::TRUE);
        by_bits.min(self.int_width(self.body.result(count)) - u32::from(zero_is_poison))
    }

    fn product_bits(&self, mul: Op, left: &KnownBits, right: &KnownBits) -> KnownBits {
        let mut known = left.mul(right);
        let signs_agree = left.is_non_negative() && right.is_non_negative()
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
        let mut common: Option<KnownBits> = None;
        for (value, facts) in self.incoming(phi)? {
            let known = facts.bits(value, depth);
            let known = common.map_or(known.clone(), |common| common.common(&known));
            if known.is_unknown() {
                return Some(known);
            }
            common = Some(known);
        }
        common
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

    /// A lower bound, at least 1, on how many leading bits of an integer are the same.
    pub fn sign_bits(&self, value: Value) -> u32 {
        self.copied_sign_bits(value, DEPTH).max(self.known_bits(value).min_sign_bits())
    }

    /// The sign bits that come of copying a sign which need not be known.
    fn copied_sign_bits(&self, value: Value, depth: u32) -> u32 {
        if let Some(number) = self.int(value) {
            return number.sign_bits();
        }
        let Some(op) = self.definition(value).filter(|_| depth > 0) else { return 1 };
        let (body, width) = (self.body, self.int_width(value));
        let operand = |index| self.copied_sign_bits(body.operand(op, index), depth - 1);
        let least = |first, second| match operand(second) {
            1 => 1,
            count => count.min(operand(first)),
        };
        let amount = || self.int(body.operand(op, 1)).map(|it| it.to_u32_saturating().min(width));
        let source_width = || self.int_width(body.operand(op, 0));
        let count = match body.opcode(op) {
            Opcode::SExt => operand(0) + width - source_width(),
            Opcode::ZExt => width - source_width(),
            Opcode::Trunc => operand(0).saturating_sub(source_width() - width),
            Opcode::AShr => operand(0) + amount().unwrap_or(0),
            Opcode::LShr => amount().unwrap_or(0),
            Opcode::Shl => amount().map_or(1, |amount| operand(0).saturating_sub(amount)),
            Opcode::And => {
                let mask = self.int(body.operand(op, 1));
                least(0, 1).max(mask.map_or(0, |mask| mask.leading_zeros()))
            }
            Opcode::Or | Opcode::Xor | Opcode::SMin | Opcode::SMax => least(0, 1),
            Opcode::Add | Opcode::Sub => least(0, 1) - 1,
            Opcode::Mul => (operand(0) + operand(1)).saturating_sub(width + 1),
            Opcode::SDiv => match self.int(body.operand(op, 1)) {
                Some(divisor) if divisor.is_positive() => operand(0) + divisor.active_bits() - 1,
                _ => 1,
            },
            Opcode::SRem => operand(0).max(operand(1)),
            Opcode::Select => least(1, 2),
            Opcode::UCmp | Opcode::SCmp => width - 1,
            Opcode::Phi => {
                let depth = depth_past_phi(depth - 1);
                let incoming = self.incoming(op).into_iter().flatten();
                incoming.map(|(value, _)| self.copied_sign_bits(value, depth)).min().unwrap_or(1)
            }
            _ => 1,
        };
        count.clamp(1, width.max(1))
    }
}
