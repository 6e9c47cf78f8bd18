//! What holds of a phi, by its incoming values or by induction over a loop's trips.

use foldwright_ir::{Flags, Op, Opcode, Value};
use foldwright_num::{Int, KnownBits};

use super::bits::common_bits;
use super::{Facts, depth_past_phi};

/// How deep the value that a recurrence starts with is looked at: enough to reach an outer loop's.
const START_DEPTH: u32 = 3;

/// `phi(start, op(phi, step))`.
struct Recurrence {
    start: Value,
    op: Op,
    step: Value,
}

impl<'a> Facts<'a> {
    fn recurrence(&self, phi: Op) -> Option<Recurrence> {
        let &[first, second] = self.body.operands(phi) else { return None };
        let own = self.body.result(phi);
        [(first, second), (second, first)].into_iter().find_map(|(start, next)| {
            let op = self.definition(next).filter(|&op| self.body.opcode(op).is_binary())?;
            let step = match self.body.leading_operands(op) {
                [left, step] if left == own => step,
                [step, right] if right == own && self.body.opcode(op).is_commutative() => step,
                _ => return None,
            };
            Some(Recurrence { start, op, step })
        })
    }

    /// As [`Self::incoming`], but a choice between the phi itself and another value gives the other.
    pub(super) fn origins(&self, phi: Op) -> Option<impl Iterator<Item = (Value, Facts<'a>)>> {
        let (body, own) = (self.body, self.body.result(phi));
        let past_choice = move |(value, facts): (Value, Facts<'a>)| {
            let Some(op) = facts.definition(value) else { return (value, facts) };
            match (body.opcode(op), body.operands(op)) {
                (Opcode::Select, &[_, kept, other] | &[_, other, kept]) if kept == own => {
                    (other, facts)
                }
                (Opcode::Phi, &[kept, _] | &[_, kept]) if kept == own => {
                    let other = facts.incoming(op).and_then(|mut all| all.find(|it| it.0 != own));
                    other.unwrap_or((value, facts))
                }
                _ => (value, facts),
            }
        };
        Some(self.incoming(phi)?.map(past_choice))
    }

    pub(super) fn phi_bits(&self, phi: Op, depth: u32) -> Option<KnownBits> {
        let by_induction = self.recurrence_bits(phi, depth).filter(|known| !known.is_unknown());
        by_induction.or_else(|| common_bits(self.origins(phi)?, depth_past_phi(depth)))
    }

    /// What each trip of a simple recurrence keeps of the bits that it starts with.
    fn recurrence_bits(&self, phi: Op, depth: u32) -> Option<KnownBits> {
        let Recurrence { start, op, step } = self.recurrence(phi)?;
        // Conditions that hold here need not have held on earlier trips.
        let start = match self.int(start) {
            Some(number) => KnownBits::constant(&number),
            None => {
                self.incoming(phi)?.find(|it| it.0 == start)?.1.bits(start, depth.min(START_DEPTH))
            }
        };
        if start.is_unknown() {
            return None;
        }
        let step = self.before(op).bits(step, depth_past_phi(depth));
        let width = start.width();
        let low = |count| Int::low_bits(width, count);
        let shared_low = low(start.min_trailing_zeros().min(step.min_trailing_zeros()));
        let sign_if = |kept: bool| Int::high_bits(width, (kept && self.has(op, Flags::NSW)).into());
        let moves = |up: bool, down: bool| {
            sign_if(start.is_non_negative() && up || start.is_negative() && down)
        };
        let kept = match self.body.opcode(op) {
            Opcode::Add => shared_low | moves(step.is_non_negative(), step.is_negative()),
            Opcode::Sub => shared_low | moves(step.is_negative(), step.is_non_negative()),
            Opcode::Mul => low(start.min_trailing_zeros()) | moves(step.is_non_negative(), false),
            Opcode::Shl => low(start.min_trailing_zeros()),
            Opcode::AShr => Int::high_bits(width, start.min_sign_bits()),
            Opcode::LShr | Opcode::UDiv | Opcode::URem => {
                Int::high_bits(width, start.min_leading_zeros())
            }
            Opcode::And => &start.zero | step.one,
            Opcode::Or => &start.one | step.zero,
            Opcode::Xor => step.zero,
            _ => return None,
        };
        Some(start.masked(&kept))
    }

    pub(super) fn phi_is_non_zero(&self, phi: Op, depth: u32) -> bool {
        if let Some(Recurrence { start, op, step }) = self.recurrence(phi)
            && let Some(start) = self.int(start).filter(|start| !start.is_zero())
        {
            let step = self.int(step);
            let cannot_wrap = self.body.flags(op).intersects(Flags::NO_WRAP);
            let moves_away =
                step.as_ref().is_some_and(|it| it.is_negative() == start.is_negative());
            let stays = match self.body.opcode(op) {
                Opcode::Add => self.has(op, Flags::NUW) || cannot_wrap && moves_away,
                Opcode::Mul => cannot_wrap && step.is_some_and(|it| !it.is_zero()),
                Opcode::Shl => cannot_wrap,
                Opcode::LShr | Opcode::AShr => self.has(op, Flags::EXACT),
                opcode => opcode == Opcode::Or,
            };
            if stays {
                return true;
            }
        }
        self.origins(phi).is_some_and(|mut origins| {
            origins.all(|(value, facts)| facts.non_zero(value, depth_past_phi(depth)))
        })
    }

    pub(super) fn phi_has_at_most_one_bit(&self, phi: Op, depth: u32) -> bool {
        let depth = depth_past_phi(depth);
        let keeps_one_bit = |&Recurrence { start, op, step }: &Recurrence| {
            let is_power = self.int(step).is_some_and(|it| it.is_power_of_two());
            let is_positive = self.int(start).is_some_and(|it| it.is_positive());
            match self.body.opcode(op) {
                Opcode::Shl | Opcode::LShr => true,
                Opcode::Mul | Opcode::UDiv => is_power,
                Opcode::AShr => is_positive,
                Opcode::SDiv => is_positive && is_power,
                _ => false,
            }
        };
        let next = self.recurrence(phi).filter(keeps_one_bit).map(|it| self.body.result(it.op));
        self.origins(phi).is_some_and(|mut origins| {
            origins.all(|(value, facts)| Some(value) == next || facts.at_most_one_bit(value, depth))
        })
    }

    /// Whether two phis of one block are unequal on each edge, given that they were on the trip before.
    pub(super) fn phis_differ(&self, phis: [Op; 2], depth: u32) -> bool {
        let body = self.body;
        let own = phis.map(|phi| body.result(phi));
        let on_edge = |(one, block)| {
            let values = [one, body.incoming_value(phis[1], block)?];
            let facts = self.before(body.last_op(block)?);
            Some(
                facts.are_images_of(values, own)
                    || facts.values_differ(values[0], values[1], depth),
            )
        };
        body.placed_block(phis[0]) == body.placed_block(phis[1])
            && body.operands(phis[0]).len() <= 2
            && body.pairs(phis[0]).all(|pair| on_edge(pair) == Some(true))
    }

    /// Whether one function that is one-to-one makes `images` of `sources`.
    fn are_images_of(&self, images: [Value; 2], sources: [Value; 2]) -> bool {
        let body = self.body;
        let [Some(one), Some(other)] = images.map(|it| self.definition(it)) else { return false };
        let (&[a, b], &[c, d]) = (body.operands(one), body.operands(other)) else { return false };
        let (is_first, is_second) = ([a, c] == sources && b == d, [b, d] == sources && a == c);
        let flags = body.flags(one) & body.flags(other);
        let is_lossless = flags.intersects(Flags::NO_WRAP | Flags::EXACT);
        body.opcode(one) == body.opcode(other)
            && match body.opcode(one) {
                Opcode::Add | Opcode::Sub | Opcode::Xor => is_first || is_second,
                Opcode::Shl | Opcode::LShr | Opcode::AShr => is_first && is_lossless,
                Opcode::Mul => {
                    is_first
                        && self
                            .int(b)
                            .is_some_and(|it| it.get_bit(0) || is_lossless && !it.is_zero())
                }
                _ => false,
            }
    }
}
