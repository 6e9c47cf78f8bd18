//! Turns stack slots that are only loaded and stored whole into values and phis.
//!
//! Needs dominators. Keeps the control-flow graph; a declared variable gets value records.

mod joins;
mod promoter;

use foldwright_ir::{Body, Detail, Op, Opcode, Use, Value};
use foldwright_rewrite::Work;

pub(super) use self::promoter::Promoter;
use super::Options;
use crate::Scope;

pub(super) fn run(scope: Scope<'_>, body: &mut Body, work: &mut Work<'_>, _: &Options) {
    let mut candidates = entry_slots(body);
    let mut promoter = None;
    loop {
        candidates.retain(|&slot| is_promotable(scope, body, slot));
        if candidates.is_empty() || work.is_spent() {
            return;
        }
        let promoter = promoter.get_or_insert_with(|| Promoter::new(scope, body));
        candidates = promoter.promote(body, work, &candidates);
        work.spend(candidates.iter().map(|&slot| body.use_count(body.result(slot)) as u64).sum());
    }
}

/// The `alloca`s of the entry block, in order.
pub(super) fn entry_slots(body: &Body) -> Vec<Op> {
    body.block_ops(body.entry()).filter(|&op| body.opcode(op) == Opcode::Alloca).collect()
}

/// The `alloca` of the entry block that `pointer` points into.
pub(super) fn slot_behind(scope: Scope<'_>, body: &Body, pointer: Value) -> Option<Op> {
    let slot = body.defined_by(scope.underlying_object(body, pointer), Opcode::Alloca)?;
    (body.placed_block(slot) == Some(body.entry())).then_some(slot)
}

/// Whether nothing needs the address of an `alloca` but to load or store its own type.
pub(super) fn is_promotable(scope: Scope<'_>, body: &Body, slot: Op) -> bool {
    let Detail::Alloca { allocated, .. } = body.detail(slot) else { return false };
    body.uses(body.result(slot)).all(|each| match (body.opcode(each.user), each.index) {
        (Opcode::Load, _) | (Opcode::Store, 1) => {
            scope.accessed(body, each.user).is_some_and(|(_, ty)| ty == allocated)
                && !scope.is_volatile(body, each.user)
        }
        (Opcode::Gep | Opcode::Bitcast | Opcode::AddrSpaceCast, _) => {
            body.users(body.result(each.user)).all(|user| is_hint(scope, body, user))
        }
        _ => is_hint(scope, body, each.user),
    })
}

/// Whether an instruction can do without an address that it names.
pub(super) fn is_hint(scope: Scope<'_>, body: &Body, op: Op) -> bool {
    matches!(body.opcode(op), Opcode::LifetimeStart | Opcode::LifetimeEnd | Opcode::Assume)
        || scope.module.calls_intrinsic(body, op, "llvm.fake.use")
}

/// Makes an instruction that [`is_hint`] accepts do without one operand.
pub(super) fn drop_hint(scope: Scope<'_>, body: &mut Body, each: Use) {
    match body.opcode(each.user) {
        Opcode::Assume => scope.ignore_bundle_operand(body, each),
        _ => body.erase(each.user),
    }
}
