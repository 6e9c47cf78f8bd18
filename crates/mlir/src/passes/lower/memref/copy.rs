//! `memref.copy`: one `memcpy` where both sides are contiguous, and else a call of `memrefCopy`,
//! which MLIR's runner library defines.

use foldwright_ir::{Op, Type, Value};

use super::super::conversion::{Index, Lowered, Lowering};
use super::descriptor::{Converted, SIZES};
use crate::dialects::{Llvm, memref};
use crate::model::DYNAMIC;

pub(super) fn copy(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    let types = [lowering.operand_memref(op, 0)?, lowering.operand_memref(op, 1)?];
    let operands = lowering.lowered_operands(op)?;
    let descriptors = [operands[0], operands[1]];
    if types.iter().all(|ty| memref::is_contiguous(lowering.context, ty.memref)) {
        copy_at_once(lowering, types[0], descriptors);
    } else {
        copy_by_library(lowering, types, descriptors);
    }
    lowering.replace(op, &[])
}

fn copy_at_once(lowering: &mut Lowering<'_>, ty: Converted<'_>, descriptors: [Value; 2]) {
    let mut count = lowering.index_constant(1);
    for dimension in 0..ty.rank() as i64 {
        let size = lowering.field(descriptors[0], &[SIZES, dimension]);
        count = lowering.binary(Llvm::Mul, count, size);
    }
    let element_bytes = lowering.size_of(ty.element, Index::Fixed(1));
    let bytes = lowering.binary(Llvm::Mul, count, element_bytes);
    let [source, target] = descriptors.map(|it| lowering.first_element(it, ty.element, DYNAMIC));
    lowering.copy_bytes(target, source, bytes);
}

fn copy_by_library(
    lowering: &mut Lowering<'_>,
    types: [Converted<'_>; 2],
    descriptors: [Value; 2],
) {
    let saved = lowering.save_stack();
    let unranked = [0, 1].map(|side| {
        if !types[side].is_ranked() {
            return descriptors[side];
        }
        let rank = lowering.int_constant(lowering.target.index, types[side].rank() as i64);
        let ranked = lowering.spill(descriptors[side]);
        lowering.aggregate(lowering.unranked_descriptor_type(), &[rank, ranked])
    });
    let one = lowering.index_constant(1);
    let [source, target] = unranked.map(|descriptor| lowering.spill_with(descriptor, one));
    let element_bytes = lowering.size_of(types[0].element, Index::Fixed(1));
    lowering.call_library("memrefCopy", &[element_bytes, source, target], Type::VOID);
    lowering.restore_stack(saved);
}
