//! Reads constants as memory, by the data layout.

use std::borrow::Cow;

use foldwright_ir::{Body, ConstantKind, Op, Opcode, Type, TypeKind, Value};
use foldwright_num::{Float, FloatKind, Int};

use crate::Scope;
use crate::module::{Global, GlobalKind};

/// The most bytes that are put together from parts for one load.
const WIDEST_LOAD: u64 = 256;
/// How many nested constants one read goes through.
const MOST_PARTS: usize = 1024;

impl<'m> Scope<'m> {
    /// What the memory of a constant global holds, given its address or an alias of that.
    pub fn constant_object(&self, object: Value) -> Option<Value> {
        let global = self.module.global_at(object)?;
        match global.kind {
            GlobalKind::Alias { aliasee } if !global.linkage.is_interposable() => {
                self.module.global_at(aliasee)?.constant_contents()
            }
            _ => global.constant_contents(),
        }
    }

    /// Whether `op` loads from memory that is never written, so that even an atomic load orders nothing.
    pub fn reads_constant(&self, body: &Body, op: Op) -> bool {
        body.opcode(op) == Opcode::Load
            && !self.is_volatile(body, op)
            && self.constant_object(self.underlying_object(body, body.operand(op, 0))).is_some()
    }

    /// What a load of type `ty` gives, if `pointer` points into a constant.
    pub fn load_constant(&self, body: &Body, pointer: Value, ty: Type) -> Option<Value> {
        let source = self.without_disguises(body, self.underlying_object(body, pointer));
        let contents = self.constant_object(self.underlying_object(body, source))?;
        self.load_at_offset(body, pointer, ty).or_else(|| self.read_uniform(contents, ty))
    }

    /// The pointer that has the same address and contents behind a cast, an alias or a barrier.
    fn without_disguises(&self, body: &Body, pointer: Value) -> Value {
        let is_barrier = |&call: &Op| {
            ["llvm.launder.invariant.group", "llvm.strip.invariant.group"]
                .iter()
                .any(|it| self.module.calls_intrinsic(body, call, it))
        };
        match self.module.global_at(pointer) {
            Some(Global { kind: GlobalKind::Alias { aliasee }, linkage, .. })
                if !linkage.is_interposable() =>
            {
                *aliasee
            }
            Some(_) => pointer,
            None => match body.defined_by(pointer, Opcode::Call).filter(is_barrier) {
                Some(call) => body.operand(call, 0),
                None => self.cast_source(body, pointer, Opcode::AddrSpaceCast).unwrap_or(pointer),
            },
        }
    }

    fn load_at_offset(&self, body: &Body, pointer: Value, ty: Type) -> Option<Value> {
        let near = self.strip_constant_offsets(body, pointer);
        let far = self.strip_constant_offsets(body, self.without_disguises(body, near.base));
        let (contents, offset) =
            (self.constant_object(far.base)?, near.offset.checked_add(far.offset)?);
        let size = self.module.alloc_size(self.module.constant_type(contents))?;
        let bytes = self.module.store_size(ty).filter(|&bytes| bytes > 0)?;
        if offset.unsigned_abs() >= if offset < 0 { bytes } else { size } {
            return Some(self.context.poison(ty));
        }
        u64::try_from(offset)
            .ok()
            .and_then(|offset| self.read_constant(contents, offset, ty))
            .or_else(|| {
                // What lies outside the object reads as zeros: masked loads leave those lanes out.
                let mut buffer = vec![0; Some(bytes).filter(|&it| it <= WIDEST_LOAD)? as usize];
                let inside = buffer.get_mut(offset.min(0).unsigned_abs() as usize..)?;
                self.read_bytes(contents, offset.max(0).unsigned_abs(), inside)?;
                self.constant_of_bytes(&buffer, ty)
            })
    }

    /// What any load of type `ty` from `contents` gives, if the place does not matter.
    fn read_uniform(&self, contents: Value, ty: Type) -> Option<Value> {
        match self.context.kind(ty) {
            TypeKind::Keyword(_) | TypeKind::Target { .. } => None,
            _ if self.context.is_poison(contents) => Some(self.context.poison(ty)),
            _ if self.context.is_undef(contents) => Some(self.context.undef(ty)),
            _ if self
                .splat_int(contents)
                .is_some_and(|it| it.is_all_ones() && it.width() % 8 == 0) =>
            {
                self.context.lane_width(ty).map(|_| self.context.int_of(ty, -1))
            }
            _ => self.context.is_zero(contents).then(|| self.context.zero(ty)),
        }
    }

    /// What a load of type `ty` gives, `offset` bytes into memory that holds `contents`.
    pub fn read_constant(&self, mut contents: Value, mut offset: u64, ty: Type) -> Option<Value> {
        let bytes = self.module.store_size(ty)?;
        let holds = |value, offset: u64| {
            self.module.store_size(self.module.constant_type(value))
                >= Some(offset.saturating_add(bytes))
        };
        holds(contents, offset).then_some(())?;
        for _ in 0..MOST_PARTS {
            if offset == 0 && self.module.constant_type(contents) == ty {
                return Some(contents);
            }
            match self.constant_element_at(contents, offset) {
                Some((element, start)) if holds(element, offset - start) => {
                    (contents, offset) = (element, offset - start);
                }
                _ => break,
            }
        }
        self.read_uniform(contents, ty).or_else(|| self.read_address(contents, ty)).or_else(|| {
            let mut buffer = vec![0; Some(bytes).filter(|&it| it <= WIDEST_LOAD)? as usize];
            self.read_bytes(contents, offset, &mut buffer)?;
            self.constant_of_bytes(&buffer, ty)
        })
    }

    /// A pointer read as an integer of its own width.
    fn read_address(&self, contents: Value, ty: Type) -> Option<Value> {
        let layout = &self.module.data_layout;
        let space = self.module.constant_type(contents).address_space()?;
        (ty == Type::int(layout.pointer_bits(space)) && !layout.is_non_integral(space))
            .then(|| self.module.constant_cast(Opcode::PtrToInt, contents, ty))
    }

    fn constant_element_at(&self, contents: Value, offset: u64) -> Option<(Value, u64)> {
        let (index, start) = self.module.element_at(self.module.constant_type(contents), offset)?;
        Some((self.context.element(contents, index)?, start))
    }

    /// Fills a zeroed buffer from `offset` bytes into `contents`. Padding and `undef` stay zero.
    fn read_bytes(&self, contents: Value, offset: u64, buffer: &mut [u8]) -> Option<()> {
        let end = offset + buffer.len() as u64;
        let mut pending = vec![(contents, 0u64)];
        for _ in 0..MOST_PARTS {
            let Some((part, start)) = pending.pop() else { return Some(()) };
            let mut copy = |bytes: &[u8]| {
                let source = bytes.iter().skip(offset.saturating_sub(start) as usize);
                let target = buffer.iter_mut().skip(start.saturating_sub(offset) as usize);
                target.zip(source).for_each(|(target, source)| *target = *source);
            };
            match self.context.constant_kind(part)? {
                ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => {}
                ConstantKind::Int(number) => copy(&self.in_memory_order(number)?),
                ConstantKind::Float(number) if has_plain_bytes(*number) => {
                    copy(&self.in_memory_order(&number.to_int_bits())?);
                }
                ConstantKind::Bytes(bytes) => copy(bytes),
                ConstantKind::Aggregate(_) | ConstantKind::Splat(_) => {
                    let ty = self.module.constant_type(part);
                    let (first, _) = self.module.element_at(ty, offset.saturating_sub(start))?;
                    let starts = (first..self.context.element_count(ty)?).map_while(|index| {
                        Some((index, start + self.module.element_offset(ty, index)?))
                    });
                    for (index, start) in starts.take_while(|&(_, start)| start < end) {
                        pending.push((self.context.element(part, index)?, start));
                    }
                }
                _ => return None,
            }
        }
        None
    }

    fn in_memory_order(&self, number: &Int) -> Option<Vec<u8>> {
        let mut bytes = number.width().is_multiple_of(8).then(|| number.to_le_bytes())?;
        if self.module.data_layout.is_big_endian() {
            bytes.reverse();
        }
        Some(bytes)
    }

    /// The scalar or vector of type `ty` that these bytes are in memory.
    pub fn constant_of_bytes(&self, bytes: &[u8], ty: Type) -> Option<Value> {
        let Some(lanes) = self.context.fixed_lanes(ty) else {
            return self.scalar_of_bytes(bytes, ty);
        };
        let size = self.module.element_offset(ty, 1).filter(|&size| size > 0)?;
        let lane = |bytes| self.scalar_of_bytes(bytes, self.context.scalar(ty));
        let values: Vec<Value> = bytes.chunks(size as usize).map(lane).collect::<Option<_>>()?;
        (values.len() == lanes as usize).then(|| self.context.aggregate(ty, &values))
    }

    fn scalar_of_bytes(&self, bytes: &[u8], ty: Type) -> Option<Value> {
        let (layout, width) = (&self.module.data_layout, bytes.len() as u32 * 8);
        let mut bytes = bytes.to_vec();
        if layout.is_big_endian() {
            bytes.reverse();
        }
        let bits = (width > 0).then(|| Int::from_le_bytes(width, &bytes))?;
        match self.context.kind(ty) {
            TypeKind::Int(wanted) => Some(self.context.int(bits.zext_or_trunc(wanted))),
            TypeKind::Float(kind) => Some(Float::from_int_bits(kind, &bits))
                .filter(|&number| has_plain_bytes(number) && number.can_be_spelled())
                .map(|number| self.context.float(number)),
            TypeKind::Pointer(space) if bits.is_zero() || !layout.is_non_integral(space) => {
                Some(self.module.constant_cast(Opcode::IntToPtr, self.context.int(bits), ty))
            }
            _ => None,
        }
    }

    /// The bytes from `pointer` on, if it points into a constant.
    pub fn constant_tail(&self, body: &Body, pointer: Value) -> Option<Tail<'m>> {
        let address = self.strip_constant_offsets(body, pointer);
        let contents = self.constant_object(address.base)?;
        let offset = u64::try_from(address.offset).ok()?;
        let left =
            self.module.alloc_size(self.module.constant_type(contents))?.checked_sub(offset)?;
        let spelled = self.spelled_bytes(contents, offset).unwrap_or_default();
        let mut bytes = Cow::Borrowed(spelled);
        if (spelled.len() as u64) < left.min(WIDEST_LOAD) {
            let mut buffer = vec![0; left.min(WIDEST_LOAD) as usize];
            if self.read_bytes(contents, offset, &mut buffer).is_some() {
                bytes = Cow::Owned(buffer);
            }
        }
        Some(Tail { is_whole: bytes.len() as u64 == left, bytes })
    }

    /// The rest of the array of bytes in which `offset` lies.
    fn spelled_bytes(&self, mut contents: Value, mut offset: u64) -> Option<&'m [u8]> {
        for _ in 0..MOST_PARTS {
            if let ConstantKind::Bytes(bytes) = self.context.constant_kind(contents)? {
                return bytes.get(usize::try_from(offset).ok()?..);
            }
            let (element, start) = self.constant_element_at(contents, offset)?;
            (contents, offset) = (element, offset - start);
        }
        None
    }
}

/// The known bytes of a constant, from some address on.
pub struct Tail<'m> {
    pub bytes: Cow<'m, [u8]>,
    /// Whether they reach the end of the object, past which nothing may be read.
    pub is_whole: bool,
}

impl Tail<'_> {
    /// The bytes before the first zero.
    pub fn string(&self) -> Option<&[u8]> {
        Some(&self.bytes[..memchr::memchr(0, &self.bytes)?])
    }

    /// The same, or all the bytes of an object that has no zero. No reader of a string that stops
    /// within the object can tell.
    pub fn text(&self) -> Option<&[u8]> {
        self.string().or(self.is_whole.then_some(&self.bytes))
    }
}

/// Whether a float lies in memory as an integer of its bits does. A pair of doubles does not.
fn has_plain_bytes(number: Float) -> bool {
    number.kind() != FloatKind::PpcDouble
}
