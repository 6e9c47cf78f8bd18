//! Atomic updates and fences.

use foldwright_ir::{Access, AtomicOp, Detail, Op, Opcode, Ordering};
use foldwright_num::{Float, Int};
use foldwright_rewrite::{Change, Editor};

use crate::Scope;

/// What an update by a constant comes to.
enum Effect {
    /// Memory keeps its value.
    Keeps,
    /// Memory gets the constant.
    Overwrites,
}

fn integer_effect(update: AtomicOp, number: &Int) -> Option<Effect> {
    use AtomicOp::*;
    let (keeps, overwrites) = match update {
        Add | Sub | Xor => (number.is_zero(), false),
        Or | UMax => (number.is_zero(), number.is_all_ones()),
        And | UMin => (number.is_all_ones(), number.is_zero()),
        Max => (number.is_signed_min(), number.is_signed_max()),
        Min => (number.is_signed_max(), number.is_signed_min()),
        _ => return None,
    };
    if keeps { Some(Effect::Keeps) } else { overwrites.then_some(Effect::Overwrites) }
}

fn float_effect(update: AtomicOp, number: Float) -> Option<Effect> {
    use AtomicOp::*;
    match update {
        FSub if number.is_positive_zero() => Some(Effect::Keeps),
        FAdd | FSub if number.is_nan() => Some(Effect::Overwrites),
        FMax | FMin if number.is_infinite() && number.is_negative() == (update == FMin) => {
            Some(Effect::Overwrites)
        }
        _ => None,
    }
}

/// `atomicrmw add p, 0 --> atomicrmw or p, 0` and `atomicrmw and p, 0 --> atomicrmw xchg p, 0`.
/// It stays an update, which takes part in more orderings than a load or a store.
pub(super) fn canonical_update(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (body, context) = (&mut *editor.body, scope.context);
    let (access, operand) = (body.access(op).filter(|it| !it.volatile)?, body.operand(op, 1));
    let float = context.as_float(operand);
    let effect = match float {
        Some(number) => float_effect(access.update?, number)?,
        None => integer_effect(access.update?, context.as_int(operand)?)?,
    };
    let (update, operand) = match (effect, float) {
        (Effect::Overwrites, _) => (AtomicOp::Xchg, operand),
        (Effect::Keeps, Some(zero)) => (AtomicOp::FAdd, context.float(zero.negated())),
        (Effect::Keeps, None) => (AtomicOp::Or, context.zero(body.ty(operand))),
    };
    body.set_detail(op, Detail::Access(Access { update: Some(update), ..access }));
    body.set_operand(op, 1, operand);
    Some(Change::Updated)
}

/// `fence acquire; fence seq_cst --> fence seq_cst`
pub(super) fn erase_covered_fence(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    fence: Op,
) -> Option<Change> {
    let (body, own) = (&*editor.body, editor.body.access(fence)?);
    let covers = |other: Op| {
        let is_alike = body.opcode(other) == Opcode::Fence
            && body.attachments(other) == body.attachments(fence);
        body.access(other).filter(|it| is_alike && it.scope == own.scope).is_some_and(|it| {
            it.ordering == own.ordering
                || it.ordering == Ordering::SequentiallyConsistent
                || it.ordering == Ordering::AcquireRelease
                    && own.ordering != Ordering::SequentiallyConsistent
        })
    };
    [body.next_op(fence), body.previous_op(fence)]
        .into_iter()
        .flatten()
        .any(covers)
        .then(|| editor.erase(fence))
}

/// An unused atomic load of a constant goes: with no write to meet, it orders nothing.
pub(super) fn erase_load_of_constant(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    load: Op,
) -> Option<Change> {
    (editor.body.is_unused(load) && scope.reads_constant(editor.body, load))
        .then(|| editor.erase(load))
}
