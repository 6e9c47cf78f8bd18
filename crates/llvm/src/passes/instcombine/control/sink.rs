//! Moves an instruction into the one block that needs it, so that other paths skip it.

use foldwright_ir::{Block, Body, Op, Opcode, Type, Value};
use foldwright_rewrite::{Change, Editor};
use smallvec::{SmallVec, smallvec};

use super::{MOST_USES, dominators, top_of};
use crate::Scope;
use crate::module::{AttachmentKind, AttributeKind, MemoryEffects};

/// How many instructions a load may pass on its way to the end of its block.
const MOST_PASSED: usize = 64;

/// Whether [`into_user_block`] is tried on an opcode.
pub fn is_root(opcode: Opcode) -> bool {
    // A freeze is moved the other way, to be shared.
    opcode.is_pure() && opcode != Opcode::Freeze || matches!(opcode, Opcode::Load | Opcode::Call)
}

/// `%x = add ...; br %c, %a, %b; a: use %x  -->  br %c, %a, %b; a: %x = add ...; use %x`
pub fn into_user_block(scope: Scope<'_>, editor: &mut Editor<'_, '_>, op: Op) -> Option<Change> {
    let target = destination(scope, editor, op)?;
    let position = top_of(editor.body, target)?;
    // What only the moved instructions use follows at once, each going before its users.
    let mut pending: SmallVec<[Op; 8]> = smallvec![op];
    while let Some(next) = pending.pop() {
        if next == op
            || is_root(editor.body.opcode(next)) && destination(scope, editor, next) == Some(target)
        {
            editor.body.place(next, position);
            pending.extend(
                editor.body.operands(next).iter().filter_map(|&it| editor.body.defining_op(it)),
            );
        }
    }
    Some(Change::Updated)
}

/// The other block that holds all uses of `op`, if it runs no more often and `op` can wait till then.
#[inline]
fn destination(scope: Scope<'_>, editor: &Editor<'_, '_>, op: Op) -> Option<Block> {
    let (body, home) = (&*editor.body, editor.body.block_of(op));
    let value = body.first_result(op).filter(|&it| body.use_count(it) <= MOST_USES)?;
    let mut blocks = body.uses(value).map(|place| body.use_block(place));
    let target = blocks.next().filter(|&first| first != home && blocks.all(|it| it == first))?;
    let follows = body.predecessor_count(target) <= MOST_USES
        && body.predecessors(target).all(|it| it == home);
    if !dominators(editor).is_reachable(target) || !follows && !body.successors(target).is_empty() {
        return None;
    }
    let is_invariant = || {
        body.opcode(op) == Opcode::Load
            && scope.module.attachment(body, op, AttachmentKind::InvariantLoad).is_some()
    };
    let can_wait = body.opcode(op).is_pure()
        || (!scope.has_side_effects(body, op) || follows && only_writes_dead_slot(scope, body, op))
            && !scope.is_call_with(body, op, AttributeKind::Convergent)
            && body.call_site(op).is_none_or(|site| site.bundles.is_none())
            && body.result_type(op) != Type::TOKEN
            && (!scope.may_read(body, op)
                || is_invariant()
                || follows && is_unwritten_after(scope, body, op));
    can_wait.then_some(target)
}

/// Whether a call has no effect but to write stack slots that nothing else uses.
fn only_writes_dead_slot(scope: Scope<'_>, body: &Body, call: Op) -> bool {
    let is_private = |pointer| {
        let source = |&it: &Value| {
            let op = body.defining_op(it)?;
            matches!(body.opcode(op), Opcode::Gep | Opcode::AddrSpaceCast)
                .then(|| body.operand(op, 0))
        };
        let chain = std::iter::successors(Some(pointer), source).take(MOST_USES);
        chain
            .take_while(|&it| body.has_one_use(it))
            .any(|it| body.defined_by(it, Opcode::Alloca).is_some())
    };
    let is_harmless = |(index, &argument): (usize, &Value)| {
        !scope.context.scalar(body.ty(argument)).is_pointer()
            || !scope.may_write_argument(body, call, index)
            || is_private(argument)
    };
    body.opcode(call) == Opcode::Call
        && MemoryEffects::ARGUMENT.contains(scope.memory_effects(body, call) & MemoryEffects::WRITE)
        && scope.falls_through(body, call)
        && scope.module.arguments(body, call).iter().enumerate().all(is_harmless)
}

/// Whether nothing after `op` in its block writes memory.
pub(super) fn is_unwritten_after(scope: Scope<'_>, body: &Body, op: Op) -> bool {
    body.ops_after(op)
        .enumerate()
        .all(|(count, later)| count < MOST_PASSED && !scope.may_write(body, later))
}
