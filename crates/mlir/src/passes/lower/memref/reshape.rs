//! `memref.reshape`, whose new sizes are read from another memref.

use foldwright_ir::{Op, Position, Value};
use foldwright_num::IntPredicate;

use super::super::blocks::{block_before, split_before};
use super::super::conversion::{Index, Lowered, Lowering};
use super::descriptor::{ALIGNED, Converted, OFFSET, SIZES};
use super::unranked::RANKED;
use super::views::with_pointers_of;
use crate::dialects::Llvm;
use crate::model::DYNAMIC;

/// A lowered memref with its type.
type Operand<'a> = (Converted<'a>, Value);

pub(super) fn reshape(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    let (source, shape) = (lowering.operand_memref(op, 0)?, lowering.operand_memref(op, 1)?);
    let (result, operands) = (lowering.result_memref(op)?, lowering.lowered_operands(op)?);
    let (source, shape) = ((source, operands[0]), (shape, operands[1]));
    let descriptor = if result.is_ranked() {
        to_known_rank(lowering, source, shape, result)
    } else {
        lowering.need_blocks(op)?;
        to_unknown_rank(lowering, op, source, shape)
    };
    lowering.replace(op, &[descriptor])
}

/// Reads a size at `address`, which may be an integer of any width.
fn load_size(lowering: &mut Lowering<'_>, address: Value, shape: Converted<'_>) -> Value {
    let size = lowering.load(address, shape.element);
    lowering.resize(size, lowering.target.index, Llvm::SExt)
}

fn to_known_rank(
    lowering: &mut Lowering<'_>,
    source: Operand<'_>,
    shape: Operand<'_>,
    result: Converted<'_>,
) -> Value {
    let mut descriptor = with_pointers_of(lowering, source.0, source.1, result.descriptor);
    let zero = lowering.index_constant(0);
    descriptor = lowering.with_field(descriptor, &[OFFSET], zero);
    let (layout, mut inner_count) = (lowering.layout(result), None);
    for dimension in (0..result.rank()).rev() {
        let stride =
            lowering.number_or_next(layout.strides[dimension], &mut inner_count.into_iter());
        let size = match result.memref.sizes()[dimension] {
            DYNAMIC => {
                let index = lowering.index_constant(dimension as i64);
                let address = lowering.element_address(shape.0, shape.1, &[index], true);
                load_size(lowering, address, shape.0)
            }
            known => lowering.index_constant(known),
        };
        descriptor = lowering.with_dimension(descriptor, dimension, size, stride);
        inner_count = Some(lowering.binary(Llvm::Mul, stride, size));
    }
    descriptor
}

fn to_unknown_rank(
    lowering: &mut Lowering<'_>,
    op: Op,
    source: Operand<'_>,
    shape: Operand<'_>,
) -> Value {
    let (index, pointer) = (lowering.target.index, source.0.pointer);
    let rank = lowering.field(shape.1, &[SIZES, 0]);
    let [unranked, ranked, _] = lowering.new_unranked(rank);
    let [allocated, aligned] = lowering.pointers_of(source.0, source.1);
    let offset = offset_of(lowering, source);
    lowering.store_fields(ranked, pointer, &[allocated, aligned, offset]);
    let sizes = lowering.member_address(
        ranked,
        lowering.context.struct_type(&[pointer, pointer, index, index]),
        SIZES,
    );
    let strides = lowering.advance(sizes, index, Index::Computed(rank));
    let is_plain = shape.0.memref.layout.is_none();
    let given = is_plain.then(|| lowering.field(shape.1, &[ALIGNED]));

    for_each_dimension(lowering, op, rank, |lowering, dimension, stride| {
        let address = match given {
            Some(given) => lowering.advance(given, shape.0.element, Index::Computed(dimension)),
            None => lowering.element_address(shape.0, shape.1, &[dimension], true),
        };
        let size = load_size(lowering, address, shape.0);
        for (array, number) in [(sizes, size), (strides, stride)] {
            let address = lowering.advance(array, index, Index::Computed(dimension));
            lowering.store(number, address);
        }
        lowering.binary(Llvm::Mul, stride, size)
    });
    unranked
}

fn offset_of(lowering: &mut Lowering<'_>, (ty, descriptor): Operand<'_>) -> Value {
    if ty.is_ranked() {
        return lowering.field(descriptor, &[OFFSET]);
    }
    let ranked = lowering.field(descriptor, &[RANKED]);
    let address = lowering.field_address(ranked, ty.pointer, OFFSET);
    lowering.load(address, lowering.target.index)
}

/// Makes a loop before `op` over the dimensions, from the last to the first. `step` gets one with
/// its stride, and gives the next stride.
fn for_each_dimension(
    lowering: &mut Lowering<'_>,
    op: Op,
    rank: Value,
    step: impl Fn(&mut Lowering<'_>, Value, Value) -> Value,
) {
    let one = lowering.index_constant(1);
    let last = lowering.binary(Llvm::Sub, rank, one);
    let (before, done) = split_before(lowering.body, op);
    let [header, trip] = [(); 2].map(|()| block_before(lowering.body, done));
    let carried = lowering.push_arguments(header, &[lowering.target.index; 2]);
    lowering.position = Position::End(before);
    lowering.jump(header, &[last, one]);

    lowering.position = Position::End(header);
    let zero = lowering.index_constant(0);
    let remains = lowering.compare(IntPredicate::Sge, carried[0], zero);
    lowering.branch(remains, [trip, done], &[]);

    lowering.position = Position::End(trip);
    let stride = step(lowering, carried[0], carried[1]);
    let next = lowering.binary(Llvm::Sub, carried[0], one);
    lowering.jump(header, &[next, stride]);
}
