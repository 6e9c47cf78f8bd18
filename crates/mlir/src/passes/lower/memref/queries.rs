//! Reading a memref's rank, sizes, strides and address.

use foldwright_ir::{Flags, Op, Value};

use super::super::conversion::{Index, Lowered, Lowering, Values};
use super::descriptor::{ALIGNED, Converted, OFFSET, SIZES, STRIDES};
use super::unranked::{RANK, RANKED};
use crate::dialects::Llvm;

pub(super) fn rank(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    let (ty, descriptor) = (lowering.operand_memref(op, 0)?, lowering.lowered_operands(op)?[0]);
    let rank = if ty.is_ranked() {
        lowering.index_constant(ty.rank() as i64)
    } else {
        lowering.field(descriptor, &[RANK])
    };
    lowering.replace(op, &[rank])
}

pub(super) fn dimension(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    let (ty, operands) = (lowering.operand_memref(op, 0)?, lowering.lowered_operands(op)?);
    let known = lowering.context.constant_i64(lowering.body, lowering.body.operand(op, 1));
    let size = match known.filter(|known| (0..ty.rank() as i64).contains(known)) {
        Some(known) => lowering.number_or_field(
            ty.memref.sizes()[known as usize],
            operands[0],
            &[SIZES, known],
        ),
        None if ty.is_ranked() => size_of_ranked(lowering, operands[0], operands[1]),
        None => size_of_unranked(lowering, ty, operands[0], operands[1]),
    };
    lowering.replace(op, &[size])
}

/// Only an array in memory can be indexed by a value.
fn size_of_ranked(lowering: &mut Lowering<'_>, descriptor: Value, dimension: Value) -> Value {
    let (one, sizes) = (lowering.index_constant(1), lowering.field(descriptor, &[SIZES]));
    let slot = lowering.spill_with(sizes, one);
    let address = lowering.address(
        slot,
        lowering.ty(sizes),
        &[Index::Fixed(0), Index::Computed(dimension)],
        Flags::empty(),
    );
    lowering.load(address, lowering.target.index)
}

/// At every rank the sizes follow the offset.
fn size_of_unranked(
    lowering: &mut Lowering<'_>,
    ty: Converted<'_>,
    descriptor: Value,
    dimension: Value,
) -> Value {
    let ranked = lowering.field(descriptor, &[RANKED]);
    let offset = lowering.member_address(ranked, lowering.descriptor_type(ty.pointer, 0), OFFSET);
    let one = lowering.index_constant(1);
    let distance = lowering.binary(Llvm::Add, one, dimension);
    let address = lowering.advance(offset, lowering.target.index, Index::Computed(distance));
    lowering.load(address, lowering.target.index)
}

pub(super) fn aligned_address(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    let (ty, descriptor) = (lowering.operand_memref(op, 0)?, lowering.lowered_operands(op)?[0]);
    let aligned = lowering.pointer_of(ty, descriptor, ALIGNED);
    let address = lowering.cast(Llvm::PtrToInt, aligned, lowering.target.index);
    lowering.replace(op, &[address])
}

pub(super) fn metadata(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    let (source, base) = (lowering.operand_memref(op, 0)?, lowering.result_memref(op)?);
    let descriptor = lowering.lowered_operands(op)?[0];
    let pointers = lowering.pointers_of(source, descriptor);
    let mut results = Values::from_slice(&[
        lowering.static_descriptor(base, pointers),
        lowering.field(descriptor, &[OFFSET]),
    ]);
    for array in [SIZES, STRIDES] {
        results.extend(
            (0..source.rank() as i64)
                .map(|dimension| lowering.field(descriptor, &[array, dimension])),
        );
    }
    lowering.replace(op, &results)
}
