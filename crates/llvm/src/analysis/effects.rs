//! What an instruction may do besides giving its result.

use foldwright_ir::{Body, Op, Opcode, Value};

use crate::Scope;
use crate::module::{AttributeKind, MemoryEffects, Slot};

/// Bundles that carry no state of the caller's to the callee.
const INERT_BUNDLES: [&[u8]; 4] = [b"ptrauth", b"kcfi", b"convergencectrl", b"deactivation-symbol"];
/// Bundles through which the callee may read any memory, but not write it.
const READING_BUNDLES: [&[u8]; 2] = [b"deopt", b"funclet"];

/// Intrinsics whose declared effects only keep them in order; with its result unused one can go.
const REMOVABLE_INTRINSICS: [&str; 4] = [
    "llvm.stacksave",
    "llvm.launder.invariant.group",
    "llvm.allow.runtime.check",
    "llvm.allow.ubsan.check",
];

impl Scope<'_> {
    /// What memory an instruction may read or write. An access that orders others does both.
    #[inline]
    pub fn memory_effects(&self, body: &Body, op: Op) -> MemoryEffects {
        let is_unordered = || body.access(op).is_some_and(|access| access.is_unordered());
        match body.opcode(op) {
            opcode if opcode.is_pure() => MemoryEffects::empty(),
            Opcode::Load if is_unordered() => MemoryEffects::READ,
            Opcode::Store if is_unordered() => MemoryEffects::WRITE,
            Opcode::Load
            | Opcode::Store
            | Opcode::Fence
            | Opcode::CmpXchg
            | Opcode::AtomicRmw
            | Opcode::VaArg
            | Opcode::CatchPad
            | Opcode::CatchRet => MemoryEffects::all(),
            _ if body.call_site(op).is_some() => self.call_effects(body, op),
            _ => MemoryEffects::empty(),
        }
    }

    fn call_effects(&self, body: &Body, call: Op) -> MemoryEffects {
        let lists = self.module.call_attribute_lists(body, call);
        let [own, mut callee] =
            lists.map(|it| self.module.attributes.at(it, Slot::Function).memory());
        if body.opcode(call) != Opcode::Assume {
            for bundle in self.module.bundles(body, call) {
                let tag = self.context.text(bundle.tag);
                if READING_BUNDLES.contains(&tag) {
                    callee |= MemoryEffects::READ;
                } else if !INERT_BUNDLES.contains(&tag) {
                    callee = MemoryEffects::all();
                }
            }
        }
        if self.is_volatile(body, call) {
            callee |= MemoryEffects::INACCESSIBLE;
        }
        own & callee
    }

    /// Whether an instruction may read memory.
    #[inline]
    pub fn may_read(&self, body: &Body, op: Op) -> bool {
        self.memory_effects(body, op).intersects(MemoryEffects::READ)
    }

    /// Whether an instruction may write memory.
    #[inline]
    pub fn may_write(&self, body: &Body, op: Op) -> bool {
        self.memory_effects(body, op).intersects(MemoryEffects::WRITE)
    }

    /// Whether an instruction is a volatile access, or a volatile copy or fill.
    pub fn is_volatile(&self, body: &Body, op: Op) -> bool {
        match body.opcode(op) {
            Opcode::MemCpy | Opcode::MemMove | Opcode::MemSet => {
                body.operand(op, 3) != Value::FALSE
            }
            _ => body.access(op).is_some_and(|access| access.volatile),
        }
    }

    /// Whether `op` is a call with this function attribute, on itself or on its callee.
    #[inline]
    pub fn is_call_with(&self, body: &Body, op: Op, kind: AttributeKind) -> bool {
        body.call_site(op).is_some() && self.module.call_has(body, op, Slot::Function, kind)
    }

    /// Whether an instruction may unwind, to a pad or to the caller.
    #[inline]
    pub fn may_throw(&self, body: &Body, op: Op) -> bool {
        match body.opcode(op) {
            Opcode::Call | Opcode::Invoke => !self.is_call_with(body, op, AttributeKind::NoUnwind),
            Opcode::Resume | Opcode::CleanupRet | Opcode::CatchSwitch => true,
            _ => false,
        }
    }

    /// Whether an instruction is sure to end, by returning or by unwinding.
    #[inline]
    pub fn will_return(&self, body: &Body, op: Op) -> bool {
        match body.opcode(op) {
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => {
                self.is_call_with(body, op, AttributeKind::WillReturn)
            }
            // A volatile write may be what stops the machine.
            Opcode::Load => true,
            _ => !self.is_volatile(body, op),
        }
    }

    /// Whether the next instruction is sure to run once this one has started.
    #[inline]
    pub fn falls_through(&self, body: &Body, op: Op) -> bool {
        let opcode = body.opcode(op);
        opcode.is_pure()
            || !opcode.is_terminator()
                && opcode != Opcode::CatchPad
                && !self.may_throw(body, op)
                && self.will_return(body, op)
    }

    /// Whether leaving an instruction out could be noticed other than through its result.
    #[inline]
    pub fn has_side_effects(&self, body: &Body, op: Op) -> bool {
        self.may_write(body, op) || self.may_throw(body, op) || !self.will_return(body, op)
    }

    /// Whether an instruction can be erased once its result has no use.
    #[inline]
    pub fn is_removable(&self, body: &Body, op: Op) -> bool {
        match body.opcode(op) {
            opcode if opcode.is_pure() => true,
            opcode if opcode.is_terminator() || opcode.is_pad() => false,
            Opcode::Assume => {
                body.operand(op, 0) == Value::TRUE
                    && self
                        .module
                        .bundles(body, op)
                        .all(|it| self.context.text(it.tag) == b"ignore")
            }
            Opcode::LifetimeStart | Opcode::LifetimeEnd => self.marks_nothing(body, op),
            Opcode::Call => !self.has_side_effects(body, op) || self.is_removable_call(body, op),
            _ => !self.has_side_effects(body, op),
        }
    }

    /// Whether an instruction has no use and can be erased.
    #[inline]
    pub fn is_dead(&self, body: &Body, op: Op) -> bool {
        body.is_unused(op) && self.is_removable(body, op)
    }

    /// Whether a lifetime marker is of no slot, or of one that only markers use.
    fn marks_nothing(&self, body: &Body, marker: Op) -> bool {
        const MOST_MARKERS: usize = 16;
        let slot = body.operand(marker, 0);
        let is_marker =
            |user| matches!(body.opcode(user), Opcode::LifetimeStart | Opcode::LifetimeEnd);
        self.context.is_undef_or_poison(slot)
            || body.defined_by(slot, Opcode::Alloca).is_some()
                && body.use_count(slot) <= MOST_MARKERS
                && body.users(slot).all(is_marker)
    }

    fn is_removable_call(&self, body: &Body, call: Op) -> bool {
        match self.module.callee(body, call) {
            Some(callee) if callee.is_intrinsic() => self.is_removable_intrinsic(body, call),
            Some(_) if body.first_result(call).is_some() => {
                self.allocation(body, call).is_some()
                    || self.evaluate_math_call(body, call).is_some()
            }
            Some(_) => {
                let is_nothing = |pointer| {
                    self.context.is_zero(pointer) || self.context.is_undef_or_poison(pointer)
                };
                is_nothing(body.operand(call, 0))
                    && self.deallocation(body, call).is_some_and(|(_, it)| is_nothing(it))
            }
            None => false,
        }
    }

    fn is_removable_intrinsic(&self, body: &Body, call: Op) -> bool {
        let calls = |name| self.module.calls_intrinsic(body, call, name);
        if calls("llvm.experimental.guard") {
            return body.operand(call, 0) == Value::TRUE;
        }
        REMOVABLE_INTRINSICS.into_iter().any(calls) || self.is_quiet_constrained(body, call)
    }

    /// Whether an instruction that reads no memory may run where the program would not have run
    /// it. What it says of its result with `noundef` must be dropped when it moves.
    pub fn is_speculatable(&self, body: &Body, op: Op) -> bool {
        let opcode = body.opcode(op);
        if opcode.is_division() {
            let constant = |index| self.splat_int(body.operand(op, index));
            let is_signed = matches!(opcode, Opcode::SDiv | Opcode::SRem);
            return constant(1).is_some_and(|divisor| {
                let may_overflow = is_signed
                    && divisor.is_all_ones()
                    && constant(0).is_none_or(|dividend| dividend.is_signed_min());
                !divisor.is_zero() && !may_overflow
            });
        }
        opcode.is_total()
            || opcode == Opcode::Call
                && self.is_call_with(body, op, AttributeKind::Speculatable)
                && !self.is_call_with(body, op, AttributeKind::Convergent)
                && self.memory_effects(body, op).is_empty()
    }
}
