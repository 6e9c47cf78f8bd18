//! Pointers that a loop moves through an object in one direction.

use foldwright_ir::{Body, Flags, Opcode, Value};

use crate::Scope;
use crate::analysis::Address;

/// How many constant offsets of one pointer are added up.
const MOST_STEPS: usize = 4;

impl Scope<'_> {
    /// Whether `moving` starts beyond `fixed`, and only ever moves away from it.
    pub(super) fn has_walked_past(&self, body: &Body, moving: Value, fixed: Value) -> Option<bool> {
        let within_object = |pointer| {
            body.ty(pointer).is_pointer().then_some(())?;
            let nearer = |&address: &Address| {
                self.strip_one_offset(body, address).filter(|it| it.flags.contains(Flags::INBOUNDS))
            };
            let own = Address { base: pointer, offset: 0, flags: Flags::INBOUNDS };
            std::iter::successors(Some(own), nearer).take(MOST_STEPS).last()
        };
        let moving = within_object(moving)?;
        let &[one, other] = body.operands(body.defined_by(moving.base, Opcode::Phi)?) else {
            return None;
        };
        let (one, other, fixed) =
            (within_object(one)?, within_object(other)?, within_object(fixed)?);
        let (start, step) = if one.base == moving.base { (other, one) } else { (one, other) };
        let lead = start.offset.checked_add(moving.offset)?.checked_sub(fixed.offset)?;
        Some(
            step.base == moving.base
                && start.base == fixed.base
                && lead != 0
                && lead.signum() == step.offset.signum(),
        )
    }
}
