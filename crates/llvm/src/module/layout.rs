//! Sizes, alignments and field offsets, by the module's data layout.

use std::sync::OnceLock;

use foldwright_ir::{Alignment, Type, TypeKind};

use super::Module;
use crate::target::Alignments;

/// How a sized type lies in memory. Sizes that do not fit 64 bits saturate.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct TypeLayout {
    /// The size in bits; for a scalable type, when `vscale` is 1.
    pub bits: u64,
    pub scalable: bool,
    pub alignment: Alignment,
    pub preferred_alignment: Alignment,
}

impl TypeLayout {
    fn new(bits: u64, scalable: bool, alignments: Alignments) -> Self {
        let [alignment, preferred_alignment] =
            [alignments.abi, alignments.preferred].map(|bytes| Alignment::of(bytes.max(1)));
        Self { bits, scalable, alignment, preferred_alignment }
    }

    /// The bytes that a store writes.
    pub fn store_size(self) -> u64 {
        self.bits.div_ceil(8)
    }

    /// The bytes between consecutive elements of an array.
    pub fn alloc_size(self) -> u64 {
        aligned(self.store_size(), self.alignment)
    }

    /// Whether the size is a known number of bytes.
    fn is_fixed(self) -> bool {
        !self.scalable && self.bits < u64::MAX
    }
}

fn aligned(offset: u64, alignment: Alignment) -> u64 {
    offset.checked_next_multiple_of(alignment.bytes()).unwrap_or(u64::MAX)
}

#[derive(Default)]
struct Entry {
    layout: Option<TypeLayout>,
    field_offsets: Box<[u64]>,
}

const USUAL_SCALARS: [Type; 6] = [Type::I8, Type::PTR, Type::I64, Type::I32, Type::I16, Type::I1];

/// The layouts found so far. Reading one takes no lock.
#[derive(Default)]
pub(super) struct Cache {
    /// By [`Type::composite_index`].
    composites: boxcar::Vec<OnceLock<Entry>>,
    scalars: [OnceLock<Option<TypeLayout>>; USUAL_SCALARS.len()],
}

impl Cache {
    fn slot(&self, index: u32) -> &OnceLock<Entry> {
        // Another thread may have claimed the index without having filled it yet.
        loop {
            if let Some(slot) = self.composites.get(index as usize) {
                return slot;
            }
            if self.composites.count() <= index as usize {
                self.composites.push(OnceLock::new());
            }
        }
    }
}

impl Module {
    /// Changes the target's layout, and forgets the sizes that followed from the old one.
    pub fn set_data_layout(&mut self, layout: crate::target::DataLayout) {
        (self.data_layout, self.layouts) = (layout, Cache::default());
    }

    /// The layout of a type, unless it has no size.
    #[inline]
    pub fn layout_of(&self, ty: Type) -> Option<TypeLayout> {
        match ty.composite_index() {
            Some(index) => self.layout_entry(ty, index).layout,
            None => self.scalar_layout(ty),
        }
    }

    /// The bytes that a store of the type writes, if that is a fixed number.
    #[inline]
    pub fn store_size(&self, ty: Type) -> Option<u64> {
        self.layout_of(ty).filter(|layout| layout.is_fixed()).map(TypeLayout::store_size)
    }

    /// The bytes between array elements of the type, if that is a fixed number.
    #[inline]
    pub fn alloc_size(&self, ty: Type) -> Option<u64> {
        self.layout_of(ty).filter(|layout| layout.is_fixed()).map(TypeLayout::alloc_size)
    }

    /// The ABI alignment of a type; one byte if it has no size.
    pub fn abi_alignment(&self, ty: Type) -> Alignment {
        self.layout_of(ty).map_or(Alignment::ONE, |layout| layout.alignment)
    }

    /// The offset in bytes of each field of a sized struct; none for any other type.
    pub fn field_offsets(&self, ty: Type) -> &[u64] {
        ty.composite_index().map_or(&[], |index| &self.layout_entry(ty, index).field_offsets)
    }

    /// The bytes between the elements of an array, or of a vector whose lanes are whole bytes.
    fn stride_of(&self, ty: Type) -> Option<u64> {
        match self.context.kind(ty) {
            TypeKind::Array { element, .. } => self.alloc_size(element),
            TypeKind::Vector { element, .. } => {
                self.layout_of(element).filter(|it| it.bits % 8 == 0).map(TypeLayout::store_size)
            }
            _ => None,
        }
    }

    /// Where element `index` of a struct, an array or a vector starts.
    pub fn element_offset(&self, ty: Type, index: u64) -> Option<u64> {
        match self.stride_of(ty) {
            Some(stride) => stride.checked_mul(index),
            None => self.field_offsets(ty).get(usize::try_from(index).ok()?).copied(),
        }
    }

    /// The index of the last element that starts at or before `offset`, and where it starts.
    pub fn element_at(&self, ty: Type, offset: u64) -> Option<(u64, u64)> {
        let index = match self.stride_of(ty) {
            Some(stride) => offset.checked_div(stride)?,
            None => {
                self.field_offsets(ty).partition_point(|&it| it <= offset).checked_sub(1)? as u64
            }
        };
        Some((index, self.element_offset(ty, index)?))
    }

    /// The integer type, or vector of it, in which offsets from this pointer type are computed.
    pub fn index_type(&self, pointer: Type) -> Type {
        let address_space = self.context.scalar(pointer).address_space().unwrap_or(0);
        self.context.with_scalar(pointer, Type::int(self.data_layout.index_bits(address_space)))
    }

    #[inline]
    fn scalar_layout(&self, ty: Type) -> Option<TypeLayout> {
        let usual = USUAL_SCALARS.iter().position(|&usual| usual == ty);
        match usual {
            Some(index) => *self.layouts.scalars[index].get_or_init(|| self.lay_out_scalar(ty)),
            None => self.lay_out_scalar(ty),
        }
    }

    fn lay_out_scalar(&self, ty: Type) -> Option<TypeLayout> {
        let target = &self.data_layout;
        let (bits, alignments) = match self.context.kind(ty) {
            TypeKind::Int(width) => (width, target.int_alignment(width)),
            TypeKind::Float(kind) => (kind.bits(), target.float_alignment(kind.bits())),
            TypeKind::Pointer(space) => {
                (target.pointer_bits(space), target.pointer_alignment(space))
            }
            TypeKind::Keyword(Type::X86_AMX) => (8192, Alignments { abi: 64, preferred: 64 }),
            _ => return None,
        };
        Some(TypeLayout::new(bits.into(), false, alignments))
    }

    #[inline]
    fn layout_entry(&self, ty: Type, index: u32) -> &Entry {
        self.layouts.slot(index).get().unwrap_or_else(|| {
            self.lay_out(ty);
            self.layouts.slot(index).get_or_init(Entry::default)
        })
    }

    /// Lays out `root` and all that it contains, innermost first. A type that contains itself
    /// has no size.
    #[cold]
    fn lay_out(&self, root: Type) {
        let mut open = rustc_hash::FxHashSet::default();
        let mut pending = vec![(root, false)];
        while let Some((ty, parts_are_done)) = pending.pop() {
            let Some(slot) = ty.composite_index().map(|index| self.layouts.slot(index)) else {
                continue;
            };
            if parts_are_done {
                slot.get_or_init(|| self.composite_entry(ty).unwrap_or_default());
            } else if slot.get().is_none() && open.insert(ty) {
                pending.push((ty, true));
                match self.context.kind(ty) {
                    TypeKind::Array { element, .. } => pending.push((element, false)),
                    TypeKind::Target { .. } => {
                        pending.extend(self.stand_in(ty).map(|it| (it, false)))
                    }
                    _ => {
                        let fields = self.context.struct_body(ty).map_or(&[][..], |it| it.fields);
                        pending.extend(fields.iter().map(|&field| (field, false)));
                    }
                }
            }
        }
    }

    /// The layout of a part that [`Self::lay_out`] has been through.
    fn part_layout(&self, ty: Type) -> Option<TypeLayout> {
        match ty.composite_index() {
            Some(index) => self.layouts.slot(index).get()?.layout,
            None => self.scalar_layout(ty),
        }
    }

    fn composite_entry(&self, ty: Type) -> Option<Entry> {
        let layout = match self.context.kind(ty) {
            TypeKind::Vector { element, lanes, scalable } => {
                let bits = self.scalar_layout(element)?.bits * u64::from(lanes);
                TypeLayout::new(bits, scalable, self.data_layout.vector_alignment(bits))
            }
            TypeKind::Array { element, length } => {
                let element = self.part_layout(element)?;
                let bits = element.alloc_size().saturating_mul(length).saturating_mul(8);
                TypeLayout { bits, ..element }
            }
            TypeKind::Target { .. } => self.part_layout(self.stand_in(ty)?)?,
            _ => return self.struct_entry(ty),
        };
        Some(Entry { layout: Some(layout), field_offsets: Box::default() })
    }

    fn struct_entry(&self, ty: Type) -> Option<Entry> {
        let body = self.context.struct_body(ty)?;
        let (mut end, mut widest, mut scalable) = (0, Alignment::ONE, false);
        let mut field_offsets = Vec::with_capacity(body.fields.len());
        for &field in body.fields {
            let field = self.part_layout(field)?;
            let alignment = if body.packed { Alignment::ONE } else { field.alignment };
            let offset = aligned(end, alignment);
            field_offsets.push(offset);
            end = offset.saturating_add(field.alloc_size());
            widest = widest.max(alignment);
            scalable |= field.scalable;
        }
        // Fields that grow with `vscale` have offsets only if they are all alike.
        if scalable && body.fields.iter().any(|&field| field != body.fields[0]) {
            return None;
        }
        let least = self.data_layout.aggregate_alignment();
        let abi = if body.packed { 1 } else { least.abi.max(widest.bytes()) };
        let alignments = Alignments { abi, preferred: least.preferred.max(widest.bytes()) };
        let layout = TypeLayout::new(aligned(end, widest).saturating_mul(8), scalable, alignments);
        Some(Entry { layout: Some(layout), field_offsets: field_offsets.into() })
    }

    /// The type whose layout a target's own type has.
    fn stand_in(&self, ty: Type) -> Option<Type> {
        let TypeKind::Target { name, types, numbers } = self.context.kind(ty) else { return None };
        let scalable = |element, lanes| {
            self.context.intern_type(TypeKind::Vector { element, lanes, scalable: true })
        };
        match self.context.text(name) {
            b"aarch64.svcount" => Some(scalable(Type::I1, 16)),
            b"amdgcn.named.barrier" => Some(self.context.vector_type(Type::I32, 4)),
            b"llvm.test.vectorelement" => Some(Type::I32),
            b"riscv.vector.tuple" => {
                let TypeKind::Vector { lanes, .. } = self.context.kind(*types.first()?) else {
                    return None;
                };
                let fields = *self.context.indices(numbers).first()?;
                Some(scalable(Type::I8, lanes.max(8).checked_mul(fields)?))
            }
            name if name.starts_with(b"spirv.") || name.starts_with(b"dx.") => Some(Type::PTR),
            _ => None,
        }
    }
}
