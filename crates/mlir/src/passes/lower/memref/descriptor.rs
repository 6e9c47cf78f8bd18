//! The struct that stands for a ranked memref.

use foldwright_ir::{Flags, Op, Type, Value};
use smallvec::smallvec;

use super::super::conversion::{Index, Lowering, Values};
use crate::dialects::{Llvm, memref};
use crate::model::{DYNAMIC, MemRef, Strides};

/// The pointer that the allocator gave, which serves only to free the buffer.
pub(in super::super) const ALLOCATED: i64 = 0;
/// The pointer that elements are counted from.
pub(in super::super) const ALIGNED: i64 = 1;
pub(super) const OFFSET: i64 = 2;
pub(super) const SIZES: i64 = 3;
pub(super) const STRIDES: i64 = 4;

/// A memref type that the `llvm` dialect can express.
#[derive(Clone, Copy)]
pub(super) struct Converted<'a> {
    pub memref: &'a MemRef,
    pub descriptor: Type,
    pub element: Type,
    pub pointer: Type,
}

impl Converted<'_> {
    pub fn is_ranked(self) -> bool {
        self.memref.shape.is_some()
    }

    pub fn rank(self) -> usize {
        self.memref.sizes().len()
    }
}

/// The sizes and strides of a contiguous buffer, and its number of elements.
pub(super) struct Extent {
    pub sizes: Values,
    pub strides: Values,
    pub count: Value,
}

impl<'a> Lowering<'a> {
    pub(super) fn converted_memref(&mut self, ty: Type) -> Option<Converted<'a>> {
        let memref = self.context.as_memref(ty)?;
        let (descriptor, element) = (self.convert(ty)?, self.convert(memref.element)?);
        Some(Converted { memref, descriptor, element, pointer: self.pointer_type(memref)? })
    }

    /// The memref type of operand `index`.
    pub(super) fn operand_memref(&mut self, op: Op, index: usize) -> Option<Converted<'a>> {
        self.converted_memref(self.op(op).operand_type(index))
    }

    /// The memref type of the first result.
    pub(super) fn result_memref(&mut self, op: Op) -> Option<Converted<'a>> {
        self.converted_memref(self.body.result_type(op))
    }

    /// The strides of a ranked memref.
    pub(super) fn layout(&self, ty: Converted<'_>) -> Strides {
        memref::strides_of(self.context, ty.memref).expect("a memref that converts is strided")
    }

    /// `number`, or if that is dynamic the next of `computed`.
    pub(super) fn number_or_next(
        &mut self,
        number: i64,
        computed: &mut impl Iterator<Item = Value>,
    ) -> Value {
        match number {
            DYNAMIC => computed.next().expect("each dynamic number has an operand"),
            _ => self.index_constant(number),
        }
    }

    /// `number`, or if that is dynamic a field of the descriptor.
    pub(super) fn number_or_field(
        &mut self,
        number: i64,
        descriptor: Value,
        path: &[i64],
    ) -> Value {
        if number == DYNAMIC { self.field(descriptor, path) } else { self.index_constant(number) }
    }

    /// The fields of a ranked or unranked descriptor, with the arrays spread out.
    pub(in super::super) fn descriptor_parts(
        &mut self,
        descriptor: Value,
        memref: &MemRef,
    ) -> Values {
        let Some(shape) = &memref.shape else { return self.fields(descriptor, 2) };
        let mut parts = self.fields(descriptor, 3);
        for array in [SIZES, STRIDES] {
            parts.extend(
                (0..shape.len() as i64)
                    .map(|dimension| self.field(descriptor, &[array, dimension])),
            );
        }
        parts
    }

    /// The inverse of [`Self::descriptor_parts`].
    pub(super) fn descriptor_from_parts(&mut self, ty: Type, parts: &[Value]) -> Value {
        let (leading, numbers) = parts.split_at(parts.len().min(3));
        let mut descriptor = self.aggregate(ty, leading);
        let (sizes, strides) = numbers.split_at(numbers.len() / 2);
        for (dimension, (&size, &stride)) in sizes.iter().zip(strides).enumerate() {
            descriptor = self.with_dimension(descriptor, dimension, size, stride);
        }
        descriptor
    }

    pub(super) fn with_dimension(
        &mut self,
        descriptor: Value,
        dimension: usize,
        size: Value,
        stride: Value,
    ) -> Value {
        let sized = self.with_field(descriptor, &[SIZES, dimension as i64], size);
        self.with_field(sized, &[STRIDES, dimension as i64], stride)
    }

    /// The descriptor of a memref of type `ty` that was passed as its parts, or as a bare pointer.
    pub(in super::super) fn assemble_argument(&mut self, ty: Type, parts: &[Value]) -> Value {
        let ty = self.converted_memref(ty).expect("a memref that is passed converts");
        match *parts {
            [pointer] => self.static_descriptor(ty, [pointer; 2]),
            _ => self.descriptor_from_parts(ty.descriptor, parts),
        }
    }

    /// A descriptor with both pointers and a constant offset, and no size or stride yet.
    pub(super) fn start_descriptor(
        &mut self,
        ty: Type,
        pointers: [Value; 2],
        offset: i64,
    ) -> Value {
        let descriptor = self.aggregate(ty, &pointers);
        let offset = self.index_constant(offset);
        self.with_field(descriptor, &[OFFSET], offset)
    }

    /// The descriptor of a memref whose type has no dynamic number.
    pub(super) fn static_descriptor(&mut self, ty: Converted<'_>, pointers: [Value; 2]) -> Value {
        let layout = self.layout(ty);
        let mut descriptor = self.start_descriptor(ty.descriptor, pointers, layout.offset);
        for (dimension, (&size, &stride)) in
            ty.memref.sizes().iter().zip(&layout.strides).enumerate()
        {
            for (array, number) in [(SIZES, size), (STRIDES, stride)] {
                let number = self.index_constant(number);
                descriptor = self.with_field(descriptor, &[array, dimension as i64], number);
            }
        }
        descriptor
    }

    /// The extent of a contiguous buffer of this shape, given its dynamic sizes.
    pub(super) fn extent(&mut self, shape: &[i64], dynamic_sizes: &[Value]) -> Extent {
        let mut dynamic_sizes = dynamic_sizes.iter().copied();
        let sizes: Values =
            shape.iter().map(|&size| self.number_or_next(size, &mut dynamic_sizes)).collect();
        let (mut count, mut known) = (self.index_constant(1), Some(1_i64));
        let mut strides: Values = smallvec![count; shape.len()];
        for dimension in (0..shape.len()).rev() {
            strides[dimension] = count;
            let is_first_factor = known == Some(1);
            known = known
                .filter(|_| shape[dimension] != DYNAMIC)
                .and_then(|it| it.checked_mul(shape[dimension]));
            count = match known {
                _ if is_first_factor => sizes[dimension],
                Some(product) => self.index_constant(product),
                None => self.binary(Llvm::Mul, count, sizes[dimension]),
            };
        }
        Extent { sizes, strides, count }
    }

    /// The descriptor of a contiguous buffer.
    pub(super) fn contiguous_descriptor(
        &mut self,
        ty: Type,
        pointers: [Value; 2],
        extent: &Extent,
    ) -> Value {
        let mut descriptor = self.start_descriptor(ty, pointers, 0);
        for (array, values) in [(SIZES, &extent.sizes), (STRIDES, &extent.strides)] {
            for (&value, dimension) in values.iter().zip(0..) {
                descriptor = self.with_field(descriptor, &[array, dimension], value);
            }
        }
        descriptor
    }

    /// The address of the first element of a ranked memref whose type has this offset.
    pub(super) fn first_element(&mut self, descriptor: Value, element: Type, offset: i64) -> Value {
        let aligned = self.field(descriptor, &[ALIGNED]);
        if offset == 0 {
            return aligned;
        }
        let offset = self.number_or_field(offset, descriptor, &[OFFSET]);
        self.advance(aligned, element, Index::Computed(offset))
    }

    /// The address of one element. `is_accessed` says that it is surely within the buffer.
    pub(super) fn element_address(
        &mut self,
        ty: Converted<'_>,
        descriptor: Value,
        indices: &[Value],
        is_accessed: bool,
    ) -> Value {
        let layout = self.layout(ty);
        // A negative stride wraps as an unsigned number, and a dynamic one may be negative.
        let goes_forward =
            ty.memref.layout.is_none() || layout.strides.iter().all(|&stride| stride >= 0);
        let unsigned = if is_accessed && goes_forward { Flags::NUW } else { Flags::empty() };
        let [arithmetic, addressing] = [Flags::NSW, Flags::INBOUNDS | Flags::NUSW]
            .map(|it| if is_accessed { it | unsigned } else { unsigned });

        let (first, mut distance) =
            (self.first_element(descriptor, ty.element, layout.offset), None);
        for (dimension, (&index, &stride)) in indices.iter().zip(&layout.strides).enumerate() {
            let mut term = index;
            if stride != 1 {
                let stride = self.number_or_field(stride, descriptor, &[STRIDES, dimension as i64]);
                term = self.compute(Llvm::Mul, &[index, stride], arithmetic);
            }
            distance = Some(
                distance.map_or(term, |sum| self.compute(Llvm::Add, &[sum, term], arithmetic)),
            );
        }
        distance.map_or(first, |count| {
            self.address(first, ty.element, &[Index::Computed(count)], addressing)
        })
    }
}
