//! Whether two pieces of memory may overlap, and whether an instruction may touch one.
//!
//! The answers hold for one moment of a run: a value that both pointers come from is taken to be
//! the same in both, which it need not be in two trips of a loop.

use foldwright_ir::{Body, Definition, MetadataId, Op, Opcode, Ordering, Value};
use smallvec::{SmallVec, smallvec};

use crate::Scope;
use crate::module::{
    AttachmentKind, Attribute, AttributeKind, Captures, GlobalKind, MemoryEffects, Slot,
};

/// How many uses are followed before an object is taken to escape.
const MOST_USES: usize = 32;

/// A piece of memory.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Span {
    pub pointer: Value,
    /// With none, any bytes of the object, before or after the pointer.
    pub bytes: Option<u64>,
    /// The `!tbaa` tag of the access.
    pub tag: Option<MetadataId>,
}

impl Span {
    /// Any bytes of the object that `pointer` points into.
    pub fn around(pointer: Value) -> Self {
        Self { pointer, bytes: None, tag: None }
    }
}

impl Scope<'_> {
    /// The memory that a load, a store or an atomic update accesses.
    pub fn span_of(&self, body: &Body, op: Op) -> Option<Span> {
        let (pointer, ty) = match body.opcode(op) {
            Opcode::CmpXchg | Opcode::AtomicRmw => {
                (body.operand(op, 0), body.ty(body.operand(op, 1)))
            }
            _ => self.accessed(body, op)?,
        };
        let tag = self.module.attachment(body, op, AttachmentKind::Tbaa);
        Some(Span { pointer, bytes: self.module.store_size(ty), tag })
    }

    /// Whether two spans may have a byte in common.
    pub fn may_alias(&self, body: &Body, first: Span, second: Span) -> bool {
        let [one, other] = [first, second].map(|it| self.strip_constant_offsets(body, it.pointer));
        if one.base == other.base {
            let distance = other.offset.checked_sub(one.offset);
            let distance = distance.and_then(|it| self.wrap_offset(body.ty(one.base), it));
            return match (distance, first.bytes, second.bytes) {
                (Some(distance @ 0..), Some(bytes), Some(_))
                | (Some(distance), Some(_), Some(bytes)) => distance.unsigned_abs() < bytes,
                _ => true,
            };
        }
        if first.tag.zip(second.tag).is_some_and(|(one, other)| self.tags_differ(one, other)) {
            return false;
        }
        let [one, other] = [one, other].map(|it| self.underlying_object(body, it.base));
        let is_apart = |object, other, span: Span| {
            self.object_size(body, object).zip(span.bytes).is_some_and(|(size, bytes)| size < bytes)
                || self.is_out_of_reach(body, object, other)
        };
        one == other || !(is_apart(one, other, second) || is_apart(other, one, first))
    }

    /// Whether `object` is a whole object that a different underlying pointer cannot point into.
    fn is_out_of_reach(&self, body: &Body, object: Value, pointer: Value) -> bool {
        if self.is_identified_object(body, object) && self.is_identified_object(body, pointer) {
            return true;
        }
        self.is_local_object(body, object)
            && match body.definition(pointer) {
                Definition::Argument(_) => true,
                Definition::Result(op) => {
                    matches!(body.opcode(op), Opcode::Load | Opcode::Call | Opcode::Invoke)
                        && !self.may_escape(body, object)
                }
                Definition::Constant | Definition::Placeholder => false,
            }
    }

    /// Whether `pointer` names an object that no other pointer of this kind names.
    pub fn is_identified_object(&self, body: &Body, pointer: Value) -> bool {
        match self.module.global_at(pointer) {
            Some(global) => {
                matches!(global.kind, GlobalKind::Variable(_) | GlobalKind::Function(_))
            }
            None => self.is_local_object(body, pointer),
        }
    }

    /// Whether `pointer` names an object that nothing else can reach as the function starts.
    fn is_local_object(&self, body: &Body, pointer: Value) -> bool {
        body.defined_by(pointer, Opcode::Alloca).is_some()
            || self.value_attribute(body, pointer, AttributeKind::NoAlias).is_some()
            || self.value_attribute(body, pointer, AttributeKind::ByVal).is_some()
    }

    /// Whether a copy of a local pointer may come to be in memory or in another function's hands.
    pub fn may_escape(&self, body: &Body, object: Value) -> bool {
        let mut pending: SmallVec<[Value; 8]> = smallvec![object];
        let mut followed = 0;
        while let Some(pointer) = pending.pop() {
            followed += body.use_count(pointer);
            if followed > MOST_USES {
                return true;
            }
            for each in body.uses(pointer) {
                match (body.opcode(each.user), each.index) {
                    (Opcode::Gep | Opcode::Bitcast | Opcode::AddrSpaceCast, _) => {
                        pending.push(body.result(each.user));
                    }
                    (Opcode::ICmp | Opcode::LifetimeStart | Opcode::LifetimeEnd, _) => {}
                    (Opcode::Load | Opcode::MemCpy | Opcode::MemMove | Opcode::MemSet, _)
                    | (Opcode::Store, 1)
                        if !self.is_volatile(body, each.user) => {}
                    (_, index) if self.is_borrowed_argument(body, each.user, index) => {}
                    _ => return true,
                }
            }
        }
        false
    }

    /// Whether `op` is a call that keeps no copy of its argument `index`.
    pub fn is_borrowed_argument(&self, body: &Body, op: Op, index: usize) -> bool {
        let stated = |kind| self.module.call_attribute(body, op, Slot::Parameter(index), kind);
        body.call_site(op).is_some()
            && index < self.module.arguments(body, op).len()
            && (matches!(stated(AttributeKind::Captures), Some(Attribute::Number(_, 0)))
                || stated(AttributeKind::ByVal).is_some())
    }

    /// Whether a call may write through its argument `index`.
    pub fn may_write_argument(&self, body: &Body, call: Op, index: usize) -> bool {
        use AttributeKind::{ByVal, ReadNone, ReadOnly};
        let has = |kind| self.module.call_has(body, call, Slot::Parameter(index), kind);
        self.may_write(body, call) && ![ReadOnly, ReadNone, ByVal].into_iter().any(has)
    }

    /// Whether `op` is a call through whose argument `index` memory can only be read, then or later.
    pub fn only_reads_argument(&self, body: &Body, op: Op, index: usize) -> bool {
        let right_to_write = (Captures::PROVENANCE - Captures::READ_PROVENANCE).bits();
        let keeps_no_right = || match self.module.call_attribute(
            body,
            op,
            Slot::Parameter(index),
            AttributeKind::Captures,
        ) {
            Some(&Attribute::Number(_, kept)) => (kept | kept >> 4) & right_to_write == 0,
            _ => self.is_borrowed_argument(body, op, index),
        };
        body.call_site(op).is_some()
            && index < self.module.arguments(body, op).len()
            && keeps_no_right()
            && !self.may_write_argument(body, op, index)
    }

    /// Whether what `span` holds may be different after `op`, as this thread sees it.
    pub fn may_modify(&self, body: &Body, op: Op, span: Span) -> bool {
        if !self.may_write(body, op) {
            return false;
        }
        if let Some(access) = body.access(op) {
            // Past an access that orders others, this thread may see what another one wrote.
            return !matches!(access.ordering, Ordering::NotAtomic | Ordering::Unordered)
                || self.span_of(body, op).is_none_or(|it| self.may_alias(body, it, span));
        }
        match body.opcode(op) {
            Opcode::Assume => false,
            Opcode::MemCpy | Opcode::MemMove | Opcode::MemSet => {
                let bytes = self.context.as_int(body.operand(op, 2)).and_then(|it| it.to_u64());
                self.may_alias(body, Span { bytes, ..Span::around(body.operand(op, 0)) }, span)
            }
            _ => body.call_site(op).is_none() || self.call_may_modify(body, op, span),
        }
    }

    fn call_may_modify(&self, body: &Body, call: Op, span: Span) -> bool {
        let object = self.underlying_object(body, span.pointer);
        if self.module.global_at(object).is_some_and(|it| it.constant_contents().is_some()) {
            return false;
        }
        let is_slot = body.defined_by(object, Opcode::Alloca).is_some();
        if is_slot && self.module.calls_intrinsic(body, call, "llvm.stackrestore") {
            return true;
        }
        let written = self.memory_effects(body, call) & MemoryEffects::WRITE;
        let is_private = || {
            is_slot
                && !self.is_call_with(body, call, AttributeKind::ReturnsTwice)
                && !self.may_escape(body, object)
        };
        if written.intersects(MemoryEffects::OTHER | MemoryEffects::ERRNO) && !is_private() {
            return true;
        }
        let is_written = |(index, &argument): (usize, &Value)| {
            let ty = body.ty(argument);
            self.context.scalar(ty).is_pointer()
                && self.may_write_argument(body, call, index)
                && (!ty.is_pointer() || self.may_alias(body, Span::around(argument), span))
        };
        written.intersects(MemoryEffects::ARGUMENT)
            && self.module.arguments(body, call).iter().enumerate().any(is_written)
    }
}
