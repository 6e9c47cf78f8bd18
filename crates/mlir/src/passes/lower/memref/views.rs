//! Operations that make a new descriptor for the same buffer.

use foldwright_ir::{Op, Type, Value};

use super::super::conversion::{Index, Lowered, Lowering};
use super::descriptor::{ALIGNED, ALLOCATED, Converted, OFFSET, SIZES, STRIDES};
use super::unranked::{RANK, RANKED};
use crate::dialects::{Llvm, memref};
use crate::model::{DYNAMIC, Shape};

pub(super) fn cast(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    let (source, result) = (lowering.operand_memref(op, 0)?, lowering.result_memref(op)?);
    let descriptor = lowering.lowered_operands(op)?[0];
    let cast = match (source.is_ranked(), result.is_ranked()) {
        (true, false) => {
            let (ranked, rank) =
                (lowering.spill(descriptor), lowering.index_constant(source.rank() as i64));
            lowering.aggregate(result.descriptor, &[rank, ranked])
        }
        (false, true) => {
            let ranked = lowering.field(descriptor, &[RANKED]);
            lowering.load(ranked, result.descriptor)
        }
        _ => descriptor,
    };
    lowering.replace(op, &[cast])
}

pub(super) fn change_space(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    let (source, result) = (lowering.operand_memref(op, 0)?, lowering.result_memref(op)?);
    (source.is_ranked() == result.is_ranked()).then_some(())?;
    let descriptor = lowering.lowered_operands(op)?[0];
    let cast = if source.is_ranked() {
        let mut parts = lowering.descriptor_parts(descriptor, source.memref);
        parts[..2]
            .iter_mut()
            .for_each(|pointer| *pointer = lowering.in_address_space(*pointer, result.pointer));
        lowering.descriptor_from_parts(result.descriptor, &parts)
    } else {
        change_space_of_unranked(lowering, descriptor, source.pointer, result.pointer)
    };
    lowering.replace(op, &[cast])
}

fn change_space_of_unranked(
    lowering: &mut Lowering<'_>,
    descriptor: Value,
    from: Type,
    to: Type,
) -> Value {
    let [rank, source] = [RANK, RANKED].map(|field| lowering.field(descriptor, &[field]));
    let [cast, target, bytes] = lowering.new_unranked(rank);
    let pointers = [ALLOCATED, ALIGNED].map(|field| lowering.load_pointer(source, from, field));
    let pointers = pointers.map(|pointer| lowering.in_address_space(pointer, to));
    lowering.store_fields(target, to, &pointers);

    let [source, target] = [(source, from), (target, to)]
        .map(|(ranked, ty)| lowering.field_address(ranked, ty, OFFSET));
    let pointer_bytes = lowering.index_constant(2 * lowering.target.pointer_bytes);
    let number_bytes = lowering.binary(Llvm::Sub, bytes, pointer_bytes);
    lowering.copy_bytes(target, source, number_bytes);
    cast
}

/// A descriptor of type `result` that has only the pointers of `source`.
pub(super) fn with_pointers_of(
    lowering: &mut Lowering<'_>,
    source: Converted<'_>,
    descriptor: Value,
    result: Type,
) -> Value {
    let empty = lowering.poison(result);
    let [allocated, aligned] = lowering.pointers_of(source, descriptor);
    let partial = lowering.with_field(empty, &[ALLOCATED], allocated);
    lowering.with_field(partial, &[ALIGNED], aligned)
}

pub(super) fn reinterpret(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    let (source, result) = (lowering.operand_memref(op, 0)?, lowering.result_memref(op)?);
    let operands = lowering.lowered_operands(op)?;
    let [offsets, sizes, strides] =
        memref::STATIC_LISTS.map(|name| Shape::from_slice(lowering.op(op).array_property(name)));
    let mut computed =
        [1, 2, 3].map(|group| operands[lowering.op(op).group_range(group)].iter().copied());

    let mut descriptor = with_pointers_of(lowering, source, operands[0], result.descriptor);
    let offset = lowering.number_or_next(offsets[0], &mut computed[0]);
    descriptor = lowering.with_field(descriptor, &[OFFSET], offset);
    for dimension in 0..sizes.len() {
        for (array, numbers, group) in [(SIZES, &sizes, 1), (STRIDES, &strides, 2)] {
            let number = lowering.number_or_next(numbers[dimension], &mut computed[group]);
            descriptor = lowering.with_field(descriptor, &[array, dimension as i64], number);
        }
    }
    lowering.replace(op, &[descriptor])
}

/// Copies one field from `source` to `target`.
fn copy_field(
    lowering: &mut Lowering<'_>,
    (source, from): (Value, &[i64]),
    (target, to): (Value, &[i64]),
) -> Value {
    let value = lowering.field(source, from);
    lowering.with_field(target, to, value)
}

pub(super) fn transpose(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    let (order, result) = (memref::permutation(lowering.op(op))?, lowering.result_memref(op)?);
    let source = lowering.lowered_operands(op)?[0];
    if order.iter().copied().eq(0..order.len()) {
        return lowering.replace(op, &[source]);
    }
    let mut descriptor = lowering.poison(result.descriptor);
    for field in [ALLOCATED, ALIGNED, OFFSET] {
        descriptor = copy_field(lowering, (source, &[field]), (descriptor, &[field]));
    }
    for (&from, to) in order.iter().zip(0..) {
        for array in [SIZES, STRIDES] {
            descriptor =
                copy_field(lowering, (source, &[array, from as i64]), (descriptor, &[array, to]));
        }
    }
    lowering.replace(op, &[descriptor])
}

pub(super) fn view(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    let (result, operands) = (lowering.result_memref(op)?, lowering.lowered_operands(op)?);
    let empty = lowering.poison(result.descriptor);
    let mut descriptor = copy_field(lowering, (operands[0], &[ALLOCATED]), (empty, &[ALLOCATED]));
    let bytes = lowering.field(operands[0], &[ALIGNED]);
    let shifted = lowering.advance(bytes, Type::I8, Index::Computed(operands[1]));
    descriptor = lowering.with_field(descriptor, &[ALIGNED], shifted);
    let zero = lowering.index_constant(0);
    descriptor = lowering.with_field(descriptor, &[OFFSET], zero);

    let (layout, mut dynamic_sizes) =
        (lowering.layout(result), operands[2..].iter().rev().copied());
    let mut inner = None;
    for dimension in (0..result.rank()).rev() {
        let size = lowering.number_or_next(result.memref.sizes()[dimension], &mut dynamic_sizes);
        descriptor = lowering.with_field(descriptor, &[SIZES, dimension as i64], size);
        let stride = match (layout.strides[dimension], inner) {
            (DYNAMIC, Some((inner_stride, inner_size))) => {
                lowering.binary(Llvm::Mul, inner_stride, inner_size)
            }
            (known, _) => lowering.index_constant(known),
        };
        descriptor = lowering.with_field(descriptor, &[STRIDES, dimension as i64], stride);
        inner = Some((stride, size));
    }
    lowering.replace(op, &[descriptor])
}
