//! What is known of the memory that a pointer points to. Every walk has a constant bound.

use foldwright_ir::{Alignment, Body, Definition, Detail, Flags, Op, Opcode, Type, Value};

use super::Step;
use super::address::MOST_STEPS;
use crate::Scope;
use crate::module::{
    AttachmentKind, Attribute, AttributeKind, AttributeSet, Global, GlobalKind, Linkage, Slot,
};
use crate::target::FunctionPointerAlignment;

/// How many instructions are searched for an earlier access to the same address.
const MOST_SCANNED: usize = 32;
/// The attributes that give a parameter the type of what it points to.
const POINTEE_ATTRIBUTES: [AttributeKind; 5] = [
    AttributeKind::ByVal,
    AttributeKind::ByRef,
    AttributeKind::Sret,
    AttributeKind::InAlloca,
    AttributeKind::Preallocated,
];

impl<'m> Scope<'m> {
    /// The attributes of the parameter that `value` is.
    #[inline]
    pub fn parameter_attributes(&self, body: &Body, value: Value) -> Option<&'m AttributeSet> {
        match body.definition(value) {
            Definition::Argument(_) => {
                Some(self.attributes(Slot::Parameter(body.position_among_siblings(value)?)))
            }
            _ => None,
        }
    }

    /// An attribute of the parameter or the call result that `value` is.
    pub fn value_attribute(
        &self,
        body: &Body,
        value: Value,
        kind: AttributeKind,
    ) -> Option<&'m Attribute> {
        match body.defining_op(value) {
            Some(op) => {
                body.call_site(op)?;
                self.module.call_attribute(body, op, Slot::Result, kind)
            }
            None => self.parameter_attributes(body, value)?.get(kind),
        }
    }

    /// The number that an attribute or an attachment states of `value`.
    fn stated_number(
        &self,
        body: &Body,
        value: Value,
        attribute: AttributeKind,
        attachment: AttachmentKind,
    ) -> Option<u64> {
        if let Some(Attribute::Number(_, number)) = self.value_attribute(body, value, attribute) {
            return Some(*number);
        }
        let node = self.module.attachment(body, body.defining_op(value)?, attachment)?;
        self.module.metadata_int(*self.module.metadata.fields(node).first()?)?.to_u64()
    }

    /// The argument that a call is sure to return.
    pub fn returned_argument(&self, body: &Body, call: Op) -> Option<Value> {
        self.argument_with(body, call, AttributeKind::Returned)
    }

    /// The pointer that `pointer` is derived from by offsets and casts, as far as a short walk
    /// finds. It has the same provenance.
    pub fn underlying_object(&self, body: &Body, pointer: Value) -> Value {
        let source = |&pointer: &Value| match self.as_gep(body, pointer) {
            Some(gep) => Some(gep.base),
            None => (self.cast_source(body, pointer, Opcode::AddrSpaceCast))
                .or_else(|| self.cast_source(body, pointer, Opcode::Bitcast))
                .filter(|&source| body.ty(source).is_pointer()),
        };
        std::iter::successors(Some(pointer), source).take(MOST_STEPS).last().unwrap_or(pointer)
    }

    /// An alignment that a pointer has unless it is poison.
    pub fn known_alignment(&self, body: &Body, mut pointer: Value) -> Alignment {
        let (mut alignment, mut offset) = (Alignment::MAX, 0i64);
        for _ in 0..MOST_STEPS {
            let Some(gep) = self.as_gep(body, pointer) else { break };
            for step in self.gep_steps(gep) {
                match (self.step_offset(step), step) {
                    (Some(bytes), _) => offset = offset.wrapping_add(bytes),
                    (None, Step::Scaled { stride, .. }) => alignment = alignment.at_offset(stride),
                    (None, _) => return Alignment::ONE,
                }
            }
            pointer = gep.base;
        }
        alignment.min(self.stated_alignment(body, pointer)).at_offset(offset as u64)
    }

    /// The alignment that the definition of `pointer` itself gives it.
    pub fn stated_alignment(&self, body: &Body, pointer: Value) -> Alignment {
        if pointer.is_constant() {
            return self.constant_alignment(body, pointer);
        }
        if let Some(Detail::Alloca { alignment, .. }) =
            body.defining_op(pointer).map(|op| body.detail(op))
        {
            return alignment;
        }
        let returned_type = || self.parameter_attributes(body, pointer)?.ty(AttributeKind::Sret);
        (self.stated_number(body, pointer, AttributeKind::Align, AttachmentKind::Align))
            .map(Alignment::of)
            .or_else(|| returned_type().map(|ty| self.module.abi_alignment(ty)))
            .unwrap_or(Alignment::ONE)
    }

    fn constant_alignment(&self, body: &Body, pointer: Value) -> Alignment {
        let Some(global) = self.module.global_at(pointer) else {
            let address = self.cast_source(body, pointer, Opcode::IntToPtr);
            return match address.and_then(|address| self.context.as_int(address)) {
                Some(address) => Alignment::of(address.low_u64()),
                None if self.context.is_zero(pointer) => Alignment::MAX,
                None => Alignment::ONE,
            };
        };
        match (&global.kind, self.module.data_layout.function_pointer_alignment()) {
            (GlobalKind::Variable(_), _) => {
                global.alignment.unwrap_or_else(|| self.default_alignment(global))
            }
            (GlobalKind::Function(_), Some(FunctionPointerAlignment::Independent(bytes))) => {
                Alignment::of(bytes.max(1))
            }
            (GlobalKind::Function(_), Some(FunctionPointerAlignment::AtLeast(bytes))) => {
                Alignment::of(bytes.max(1)).max(global.alignment.unwrap_or(Alignment::ONE))
            }
            _ => Alignment::ONE,
        }
    }

    /// The alignment of a variable that states none. A definition that the linker must keep gets
    /// the preferred one of its type, and a large one that of a vector register.
    fn default_alignment(&self, global: &Global) -> Alignment {
        const REGISTER_BYTES: u64 = 16;
        let is_kept = !global.is_declaration()
            && (global.linkage == Linkage::External || global.linkage.is_local());
        match self.module.layout_of(global.value_type).filter(|_| is_kept) {
            Some(layout) if layout.bits > 8 * REGISTER_BYTES => {
                layout.preferred_alignment.max(Alignment::of(REGISTER_BYTES))
            }
            Some(layout) => layout.preferred_alignment,
            None => self.module.abi_alignment(global.value_type),
        }
    }

    /// Whether a pointer, or each lane of a vector of them, is poison or not null.
    pub fn is_known_non_null(&self, body: &Body, mut pointer: Value) -> bool {
        let Some(space) = self.context.scalar(body.ty(pointer)).address_space() else {
            return false;
        };
        for _ in 0..MOST_STEPS {
            let Some(gep) = self.as_gep(body, pointer) else {
                return self.is_stated_non_null(body, pointer, space);
            };
            let stays_in_object = gep.flags.contains(Flags::INBOUNDS) && !self.is_null_valid(space);
            if !stays_in_object && !gep.flags.contains(Flags::NUW) {
                return false;
            }
            if self.gep_constant_offset(body, gep).is_some_and(|offset| offset != 0) {
                return true;
            }
            pointer = gep.base;
        }
        false
    }

    fn is_stated_non_null(&self, body: &Body, pointer: Value, space: u32) -> bool {
        if let Some(global) = self.module.global_at(pointer) {
            let is_absolute = (self.module.attached(global.attachments).iter())
                .any(|it| it.kind == AttachmentKind::AbsoluteSymbol);
            return space == 0 && !global.may_be_missing() && !is_absolute;
        }
        let is_marked = |op| self.module.attachment(body, op, AttachmentKind::NonNull).is_some();
        self.value_attribute(body, pointer, AttributeKind::NonNull).is_some()
            || body.defining_op(pointer).is_some_and(is_marked)
            || !self.is_null_valid(space)
                && (body.defined_by(pointer, Opcode::Alloca).is_some()
                    || self.promised_bytes(body, pointer).is_some_and(|bytes| bytes > 0))
    }

    /// The bytes that an `alloca` reserves, if that is a fixed number.
    #[inline]
    pub fn alloca_size(&self, body: &Body, alloca: Op) -> Option<u64> {
        let Detail::Alloca { allocated, .. } = body.detail(alloca) else { return None };
        let count = self.context.as_int(body.operand(alloca, 0))?.to_u64()?;
        self.module.alloc_size(allocated)?.checked_mul(count)
    }

    /// The exact size of the object whose first byte `object` points to. The result of an
    /// allocation may also be null.
    pub fn object_size(&self, body: &Body, object: Value) -> Option<u64> {
        if let Some(global) = self.module.global_at(object) {
            global.as_variable()?.initializer.filter(|_| !global.linkage.is_interposable())?;
            return self.module.alloc_size(global.value_type);
        }
        match body.defining_op(object) {
            Some(op) => self.alloca_size(body, op).or_else(|| self.allocation_size(body, op)),
            None => {
                let copied = self.parameter_attributes(body, object)?.ty(AttributeKind::ByVal)?;
                self.module.alloc_size(copied)
            }
        }
    }

    /// The bytes at `pointer` that an attribute or an attachment says can be read.
    fn promised_bytes(&self, body: &Body, pointer: Value) -> Option<u64> {
        let pointee = || {
            let attributes = self.parameter_attributes(body, pointer)?;
            self.module.store_size(POINTEE_ATTRIBUTES.iter().find_map(|&it| attributes.ty(it))?)
        };
        let kinds = (AttributeKind::Dereferenceable, AttachmentKind::Dereferenceable);
        self.stated_number(body, pointer, kinds.0, kinds.1).or_else(pointee)
    }

    /// The bytes that can be read at `pointer`, by its own definition.
    pub fn dereferenceable_bytes(&self, body: &Body, pointer: Value) -> Option<u64> {
        if let Some(global) = self.module.global_at(pointer) {
            global.as_variable().filter(|_| !global.may_be_missing())?;
            return self.module.store_size(global.value_type);
        }
        if let Some(alloca) = body.defined_by(pointer, Opcode::Alloca) {
            return self.alloca_size(body, alloca);
        }
        self.promised_bytes(body, pointer).or_else(|| {
            let kinds =
                (AttributeKind::DereferenceableOrNull, AttachmentKind::DereferenceableOrNull);
            (self.stated_number(body, pointer, kinds.0, kinds.1))
                .or_else(|| self.allocation_size(body, body.defining_op(pointer)?))
                .filter(|_| self.is_known_non_null(body, pointer))
        })
    }

    /// Whether an access of `bytes` bytes with this alignment is defined wherever `pointer` is.
    pub fn is_dereferenceable(
        &self,
        body: &Body,
        pointer: Value,
        bytes: u64,
        alignment: Alignment,
    ) -> bool {
        let pointer = self.cast_source(body, pointer, Opcode::AddrSpaceCast).unwrap_or(pointer);
        let address = self.strip_constant_offsets(body, pointer);
        let end = u64::try_from(address.offset).ok().and_then(|start| start.checked_add(bytes));
        let available = self.dereferenceable_bytes(body, address.base);
        end.zip(available).is_some_and(|(end, available)| end <= available)
            && self.known_alignment(body, pointer) >= alignment
    }

    /// Whether a plain load of type `ty` may be put just before `before`, though the program has
    /// none there: the memory is always there, or has just been accessed.
    pub fn is_safe_to_load(
        &self,
        body: &Body,
        pointer: Value,
        ty: Type,
        alignment: Alignment,
        before: Op,
    ) -> bool {
        let Some(bytes) = self.module.store_size(ty).filter(|_| !self.forbids_extra_loads()) else {
            return false;
        };
        let covers = |op| {
            body.access(op).is_some_and(|it| !it.volatile && it.alignment >= alignment)
                && self.accessed(body, op).is_some_and(|(address, accessed)| {
                    address == pointer && self.module.store_size(accessed) >= Some(bytes)
                })
        };
        let may_free = |op| {
            body.call_site(op).is_some()
                && body.opcode(op) != Opcode::LifetimeStart
                && self.may_write(body, op)
        };
        self.is_dereferenceable(body, pointer, bytes, alignment)
            || body
                .ops_before(before)
                .take(MOST_SCANNED)
                .take_while(|&op| !may_free(op))
                .any(covers)
    }

    /// Whether a sanitizer would report a load that the program does not make.
    fn forbids_extra_loads(&self) -> bool {
        use AttributeKind::{SanitizeAddress, SanitizeHwAddress, SanitizeThread};
        [SanitizeAddress, SanitizeHwAddress, SanitizeThread].iter().any(|&it| self.function_has(it))
    }

    /// The address and the type of a `load` or a `store`.
    #[inline]
    pub fn accessed(&self, body: &Body, op: Op) -> Option<(Value, Type)> {
        match body.opcode(op) {
            Opcode::Load => Some((body.operand(op, 0), body.result_type(op))),
            Opcode::Store => Some((body.operand(op, 1), body.ty(body.operand(op, 0)))),
            _ => None,
        }
    }
}
