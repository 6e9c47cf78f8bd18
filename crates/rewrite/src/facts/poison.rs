//! Whether a value can be poison or `undef`.

use foldwright_ir::{Detail, Flags, Op, Opcode, Value};

use super::{DEPTH, Facts};

/// What a value might be instead of one definite value.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Hazard {
    Poison,
    Undef,
    Either,
}

impl Facts<'_> {
    /// Whether no lane of the value is poison.
    pub fn is_never_poison(&self, value: Value) -> bool {
        self.is_free_of(value, Hazard::Poison) == Some(true)
    }

    /// Whether all uses of the value see the same bits, or all see poison.
    pub fn is_never_undef(&self, value: Value) -> bool {
        self.is_free_of(value, Hazard::Undef) == Some(true)
    }

    /// Whether freezing the value would change nothing.
    pub fn is_well_defined(&self, value: Value) -> bool {
        self.is_free_of(value, Hazard::Either) == Some(true)
    }

    /// `Some(false)` where a source of the hazard is in sight, and `None` where the search ended
    /// at its limit without one.
    pub fn is_free_of(&self, value: Value, hazard: Hazard) -> Option<bool> {
        self.free_within(value, hazard, DEPTH)
    }

    fn free_within(&self, value: Value, hazard: Hazard, depth: u32) -> Option<bool> {
        if self.host.is_declared_free_of(self.body, value, hazard)
            || self.was_branched_on(value, hazard)
        {
            return Some(true);
        }
        let Some(op) = self.definition(value) else { return Some(false) };
        let opcode = self.body.opcode(op);
        if opcode == Opcode::Freeze {
            return Some(true);
        }
        let has_promises = self.body.flags(op).intersects(Flags::POISON_GENERATING)
            || self.host.has_poison_annotations(self.body, op);
        let creates = match hazard {
            Hazard::Undef => !opcode.is_pure() && self.creates_poison(op),
            Hazard::Poison | Hazard::Either => has_promises || self.creates_poison(op),
        };
        if creates {
            return Some(false);
        }
        let depth = depth.checked_sub(1)?;
        let mut answer = Some(true);
        let mut rules_out = |found: Option<bool>| {
            answer = if found == Some(false) { found } else { answer.and(found) };
            found != Some(false)
        };
        let operands = self.body.operands(op);
        let is_clear = if opcode == Opcode::Phi {
            // Half the depth bounds the search where phis feed phis.
            let Some(mut incoming) = self.incoming(op) else { return Some(false) };
            incoming.all(|(value, facts)| rules_out(facts.free_within(value, hazard, depth / 2)))
        } else {
            operands.len() <= super::MOST_INCOMING
                && operands
                    .iter()
                    .all(|&operand| rules_out(self.free_within(operand, hazard, depth)))
        };
        if is_clear { answer } else { Some(false) }
    }

    /// Whether an operation can give poison or `undef` from operands that are neither, even
    /// without its flags and annotations.
    pub fn creates_poison(&self, op: Op) -> bool {
        let (body, context) = (self.body, self.body.context());
        let is_below = |index, bound: Option<u32>| {
            let value = body.operand(op, index);
            let most = self.int(value).or_else(|| {
                let is_plain = self.is_constant(value) && self.is_well_defined(value);
                Some(self.host.declared_range(body, value).filter(|_| is_plain)?.unsigned_max())
            });
            most.zip(bound).is_some_and(|(most, bound)| most.to_u32_saturating() < bound)
        };
        let lanes = || context.fixed_lanes(body.ty(body.operand(op, 0)));
        match (body.opcode(op), body.detail(op)) {
            (Opcode::Shl | Opcode::LShr | Opcode::AShr | Opcode::UShlSat | Opcode::SShlSat, _) => {
                !is_below(1, self.width(body.result(op)))
            }
            (Opcode::Abs | Opcode::Ctlz | Opcode::Cttz, _) => {
                body.operands(op).get(1) == Some(&Value::TRUE)
            }
            (Opcode::ExtractElement, _) => !is_below(1, lanes()),
            (Opcode::InsertElement, _) => !is_below(2, lanes()),
            (Opcode::ShuffleVector, Detail::Mask(mask)) => {
                context.indices(mask).contains(&Detail::POISON_LANE)
            }
            (Opcode::Phi, _) => false,
            (Opcode::Call, _) => !self.host.is_poison_free_call(body, op),
            (opcode, _) => !opcode.is_pure() || opcode.may_create_poison(),
        }
    }

    /// Whether `consequent` is poison in each lane where `antecedent` is.
    pub fn poison_implies(&self, antecedent: Value, consequent: Value) -> bool {
        self.poison_implies_within(antecedent, consequent, 3)
    }

    fn poison_implies_within(&self, antecedent: Value, consequent: Value, depth: u32) -> bool {
        if self.poisons(antecedent, consequent, 3) || self.is_never_poison(antecedent) {
            return true;
        }
        // An operation that makes no poison of its own is poison only through an operand.
        self.definition(antecedent).is_some_and(|op| {
            depth > 0
                && self.body.opcode(op).is_lane_wise()
                && !self.body.flags(op).intersects(Flags::POISON_GENERATING)
                && !self.host.has_poison_annotations(self.body, op)
                && !self.creates_poison(op)
                && self
                    .body
                    .inputs(op)
                    .iter()
                    .all(|&operand| self.poison_implies_within(operand, consequent, depth - 1))
        })
    }

    /// Whether poison in `source` flows straight into `value`.
    pub(super) fn poisons(&self, source: Value, value: Value, depth: u32) -> bool {
        source == value
            || self.definition(value).is_some_and(|op| {
                let passing = match self.body.opcode(op) {
                    Opcode::Select => &self.body.inputs(op)[..1],
                    opcode if opcode.is_lane_wise() && opcode != Opcode::Freeze => {
                        self.body.inputs(op)
                    }
                    _ => &[],
                };
                depth > 0 && passing.iter().any(|&operand| self.poisons(source, operand, depth - 1))
            })
    }
}
