//! Finds where control cannot go on, since behaviour is undefined or a call never returns.

use foldwright_ir::{Block, Body, Flags, Op, Opcode, TailCall, Use, Value};

use super::dead_ends;
use crate::Scope;
use crate::edit::cfg::CfgEditor;
use crate::module::{AttributeKind, Slot};

/// How far a use may be from the start of its block, and how many uses a value may have, for it
/// to be examined.
const MOST_SCANNED: usize = 32;
/// How many address computations may lie between a phi and a fatal use.
const DEEPEST_ADDRESS: u32 = 4;

/// Whether nothing can be at `pointer`: it is `undef`, poison, or a null that is not valid.
fn is_invalid_pointer(scope: Scope<'_>, body: &Body, pointer: Value) -> bool {
    let is_null_invalid =
        || body.ty(pointer).address_space().is_some_and(|it| !scope.is_null_valid(it));
    scope.context.is_undef_or_poison(pointer) || scope.context.is_zero(pointer) && is_null_invalid()
}

/// `op` if running it is undefined, or the next instruction if `op` never returns to it.
#[inline]
pub(super) fn first_never_run(scope: Scope<'_>, body: &Body, op: Op) -> Option<Op> {
    let has_invalid = |index| is_invalid_pointer(scope, body, body.operand(op, index));
    match body.opcode(op) {
        Opcode::Store => (has_invalid(1) && !scope.is_volatile(body, op)).then_some(op),
        Opcode::Assume => {
            let condition = body.operand(op, 0);
            (condition == Value::FALSE || scope.context.is_undef_or_poison(condition)).then_some(op)
        }
        Opcode::Call | Opcode::Invoke if has_invalid(body.operands(op).len() - 1) => Some(op),
        Opcode::Call if never_returns(scope, body, op) => {
            body.next_op(op).filter(|&next| body.opcode(next) != Opcode::Unreachable)
        }
        _ => None,
    }
}

fn never_returns(scope: Scope<'_>, body: &Body, call: Op) -> bool {
    let is_failing_guard = || {
        body.operand(call, 0) == Value::FALSE
            && scope.module.calls_intrinsic(body, call, "llvm.experimental.guard")
    };
    // These must be followed by their `ret`.
    let needs_return = || {
        body.call_site(call).is_some_and(|site| site.tail == TailCall::MustTail)
            || scope.module.calls_intrinsic(body, call, "llvm.experimental.deoptimize")
    };
    scope.is_call_with(body, call, AttributeKind::NoReturn) && !needs_return() || is_failing_guard()
}

/// `br %next; next: %p = phi [null, ...]; load %p  -->  unreachable`
pub(super) fn remove_fatal_edges(cfg: &mut CfgEditor<'_>, block: Block) -> Option<()> {
    let mut fatal = Vec::new();
    for phi in cfg.body.phis(block) {
        let sources =
            cfg.body.pairs(phi).filter(|&(value, _)| is_fatal(cfg.scope, cfg.body, phi, value));
        fatal.extend(sources.map(|(_, source)| source));
    }
    fatal.sort_unstable_by_key(|&source| cfg.body.block_rank(source));
    fatal.dedup();
    let edits = cfg.body.edits();
    for source in fatal {
        dead_ends::avoid(cfg, source, block);
    }
    (cfg.body.edits() != edits).then_some(())
}

/// Whether behaviour is sure to be undefined once `phi` has taken `value`.
#[inline]
pub(super) fn is_fatal(scope: Scope<'_>, body: &Body, phi: Op, value: Value) -> bool {
    let is_undef = scope.context.is_undef_or_poison(value);
    let bad = BadValue { scope, body, is_undef, is_moved: false };
    (is_undef || scope.context.is_zero(value)) && bad.has_fatal_use(phi, DEEPEST_ADDRESS)
}

/// A value that is zero, `undef` or poison, or an address computed from one.
#[derive(Clone, Copy)]
struct BadValue<'a> {
    scope: Scope<'a>,
    body: &'a Body,
    is_undef: bool,
    /// Whether an offset may have made it other than zero.
    is_moved: bool,
}

impl BadValue<'_> {
    fn has_fatal_use(self, definition: Op, depth: u32) -> bool {
        let (value, block) = (self.body.result(definition), self.body.block_of(definition));
        self.body.use_count(value) <= MOST_SCANNED
            && self.body.uses(value).any(|place| {
                self.body.placed_block(place.user) == Some(block)
                    && self.is_fatal_at(place, value, depth)
                    && self.is_sure_to_run(place.user)
            })
    }

    fn is_sure_to_run(self, op: Op) -> bool {
        let earlier =
            self.body.ops_before(op).take_while(|&it| self.body.opcode(it) != Opcode::Phi);
        earlier
            .enumerate()
            .all(|(count, it)| count < MOST_SCANNED && self.scope.falls_through(self.body, it))
    }

    fn is_fatal_at(self, Use { user, index }: Use, value: Value, depth: u32) -> bool {
        let Self { scope, body, .. } = self;
        let is_invalid = body.ty(value).address_space().is_some_and(|it| !scope.is_null_valid(it));
        let breaks = |has: &dyn Fn(AttributeKind) -> bool| {
            let must_be_defined =
                has(AttributeKind::NoUndef) || has(AttributeKind::Dereferenceable);
            let must_be_valid = has(AttributeKind::NonNull) || has(AttributeKind::Dereferenceable);
            must_be_defined && (self.is_undef || is_invalid && !self.is_moved && must_be_valid)
        };
        match (body.opcode(user), index) {
            (Opcode::Gep, 0) if depth > 0 && body.result_type(user).is_pointer() => {
                let is_in_bounds = body.flags(user).contains(Flags::INBOUNDS) && is_invalid;
                let stays = is_in_bounds
                    || body.operands(user)[1..].iter().all(|&it| scope.context.is_zero(it));
                Self { is_moved: self.is_moved || !stays, ..self }.has_fatal_use(user, depth - 1)
            }
            (Opcode::Load, 0) | (Opcode::Store, 1) => is_invalid && !scope.is_volatile(body, user),
            (Opcode::Assume, 0) => true,
            (opcode, 1) if opcode.is_division() => true,
            (Opcode::Ret, 0) => breaks(&|kind| scope.attributes(Slot::Result).has(kind)),
            _ if body.call_site(user).is_none() => false,
            _ if index + 1 == body.operands(user).len() => {
                (self.is_undef || is_invalid) && !self.is_moved
            }
            _ => {
                index < scope.module.arguments(body, user).len()
                    && breaks(&|kind| {
                        scope.module.call_has(body, user, Slot::Parameter(index), kind)
                    })
            }
        }
    }
}
