//! What each type becomes in the `llvm` dialect.

use foldwright_ir::{Type, Value};
use smallvec::{SmallVec, smallvec};

use super::Lowering;
use crate::dialects::{llvm, memref};
use crate::model::{MemRef, TypeData, Types};

impl Lowering<'_> {
    /// The type that stands for `ty`, if the `llvm` dialect has one.
    #[inline]
    pub fn convert(&mut self, ty: Type) -> Option<Type> {
        if ty.composite_index().is_none() {
            return self.convert_scalar(ty);
        }
        if let Some(&known) = self.converted_types.get(&ty) {
            return known;
        }
        // A memref needs its element to have a type, and that may be a memref again.
        let is_new = |element: &Type| !self.converted_types.contains_key(element);
        let nest = std::iter::successors(Some(ty), |&it| {
            Some(self.context.as_memref(it)?.element).filter(is_new)
        });
        for inner in nest.collect::<Types>().into_iter().rev() {
            let converted = self.convert_composite(inner);
            self.converted_types.insert(inner, converted);
        }
        self.converted_types[&ty]
    }

    /// The type that stands for that of `value`.
    #[inline]
    pub fn converted_type(&mut self, value: Value) -> Option<Type> {
        self.convert(self.ty(value))
    }

    /// A small float format, which LLVM lacks, becomes an integer of its width.
    #[inline]
    fn convert_scalar(&self, ty: Type) -> Option<Type> {
        match ty.float_kind() {
            Some(kind) if !llvm::is_float(ty) => (kind.bits() <= 8).then(|| Type::int(kind.bits())),
            _ if ty == Type::INDEX => Some(self.target.index),
            _ => Some(ty),
        }
    }

    fn convert_composite(&mut self, ty: Type) -> Option<Type> {
        let context = self.context;
        match context.type_data(ty) {
            TypeData::Core => self.convert_scalar(ty),
            &TypeData::Integer { width, .. } => Some(Type::int(width)),
            &TypeData::Complex(part) => Some(context.struct_type(&[self.convert(part)?; 2])),
            TypeData::Function { .. } => Some(Type::PTR),
            TypeData::Vector { shape, scalable, element } => {
                self.convert_vector(shape, scalable, *element)
            }
            TypeData::MemRef(memref) => self.convert_memref(memref),
            TypeData::Opaque(_) => llvm::is_compatible(context, ty).then_some(ty),
            TypeData::None | TypeData::Tuple(_) | TypeData::Tensor { .. } => None,
        }
    }

    /// `vector<2x3x4xT>` --> `array<2 x array<3 x vector<4xT>>>`
    fn convert_vector(&mut self, shape: &[i64], scalable: &[bool], element: Type) -> Option<Type> {
        let element = self.convert(element)?;
        let Some((&lanes, outer)) = shape.split_last() else {
            return Some(self.context.fixed_vector(&[1], element));
        };
        if scalable[..outer.len()].contains(&true) {
            return None;
        }
        let scalable = SmallVec::from_slice(&scalable[outer.len()..]);
        let row =
            self.context.make_type(TypeData::Vector { shape: smallvec![lanes], scalable, element });
        Some(self.nested_arrays(outer, row))
    }

    /// Arrays of arrays of `element`, with these lengths from the outermost on.
    pub fn nested_arrays(&self, lengths: &[i64], element: Type) -> Type {
        lengths
            .iter()
            .rfold(element, |inner, &length| self.context.array_type(inner, length as u64))
    }

    fn convert_memref(&mut self, memref: &MemRef) -> Option<Type> {
        self.convert(memref.element)?;
        let Some(shape) = &memref.shape else {
            return Some(self.unranked_descriptor_type());
        };
        memref::strides_of(self.context, memref)?;
        Some(self.descriptor_type(self.pointer_type(memref)?, shape.len()))
    }

    /// The type of a pointer into a memref, unless its memory space is no address space.
    pub fn pointer_type(&self, memref: &MemRef) -> Option<Type> {
        let Some(space) = memref.space else { return Some(Type::PTR) };
        let number = self.context.as_integer(space)?.to_u32_saturating();
        (number < 1 << 24).then(|| Type::pointer(number))
    }

    /// The allocated pointer, the aligned pointer, the offset, and any sizes and strides.
    pub fn descriptor_type(&self, pointer: Type, rank: usize) -> Type {
        let (index, array) =
            (self.target.index, self.context.array_type(self.target.index, rank as u64));
        let fields = [pointer, pointer, index, array, array];
        self.context.struct_type(if rank == 0 { &fields[..3] } else { &fields })
    }

    /// The rank, and a pointer to a descriptor of that rank.
    pub fn unranked_descriptor_type(&self) -> Type {
        self.context.struct_type(&[self.target.index, Type::PTR])
    }
}
