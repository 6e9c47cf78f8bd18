//! Takes bits and lanes out of a value, and puts them in, where their bytes are in memory.

use foldwright_ir::{Detail, NewOp, Opcode, Type, Value};
use foldwright_num::Int;

use crate::Scope;
use crate::edit::Builder;

fn width_of(ty: Type) -> u32 {
    ty.int_width().expect("an integer type")
}

/// How far up within an integer of type `whole` lies one of type `part`, `offset` bytes into it.
fn bit_position(scope: Scope<'_>, whole: Type, part: Type, offset: u64) -> u32 {
    let bits = offset as u32 * 8;
    if scope.module.data_layout.is_big_endian() {
        width_of(whole) - width_of(part) - bits
    } else {
        bits
    }
}

fn shift(builder: &mut Builder<'_>, opcode: Opcode, value: Value, bits: u32) -> Value {
    let amount = builder.scope.context.int_of(builder.body.ty(value), bits.into());
    if bits == 0 { value } else { builder.binary(opcode, value, amount) }
}

/// The integer of type `part` that lies `offset` bytes into the integer `whole`.
pub(super) fn extract_bits(
    builder: &mut Builder<'_>,
    whole: Value,
    offset: u64,
    part: Type,
) -> Value {
    let position = bit_position(builder.scope, builder.body.ty(whole), part, offset);
    let shifted = shift(builder, Opcode::LShr, whole, position);
    builder.cast(Opcode::Trunc, shifted, part)
}

/// The integer of type `whole` that has `part` at `offset` bytes, and elsewhere zeros.
pub(super) fn place_bits(
    builder: &mut Builder<'_>,
    whole: Type,
    offset: u64,
    part: Value,
) -> Value {
    let position = bit_position(builder.scope, whole, builder.body.ty(part), offset);
    let widened = builder.cast(Opcode::ZExt, part, whole);
    shift(builder, Opcode::Shl, widened, position)
}

/// The integer `whole` with `part` at `offset` bytes.
pub(super) fn insert_bits(
    builder: &mut Builder<'_>,
    whole: Value,
    offset: u64,
    part: Value,
) -> Value {
    let (ty, part_type) = (builder.body.ty(whole), builder.body.ty(part));
    let position = bit_position(builder.scope, ty, part_type, offset);
    let mask = Int::all_ones(width_of(ty)).insert(position, &Int::zero(width_of(part_type)));
    let placed = place_bits(builder, ty, offset, part);
    let cleared = builder.binary(Opcode::And, whole, builder.scope.context.int(mask));
    builder.binary(Opcode::Or, cleared, placed)
}

/// The integer of type `ty` that has `byte` in each of its bytes.
pub(super) fn repeat_byte(builder: &mut Builder<'_>, byte: Value, ty: Type) -> Value {
    let ones = Int::from_le_bytes(width_of(ty), &vec![1; width_of(ty) as usize / 8]);
    let widened = builder.cast(Opcode::ZExt, byte, ty);
    if ty == Type::I8 {
        byte
    } else {
        builder.binary(Opcode::Mul, widened, builder.scope.context.int(ones))
    }
}

fn shuffle(builder: &mut Builder<'_>, left: Value, mask: &[u32]) -> Value {
    let (context, source) = (builder.scope.context, builder.body.ty(left));
    let operands = [left, context.poison(source)];
    let new =
        NewOp::new(Opcode::ShuffleVector, &operands).detail(Detail::Mask(context.index_list(mask)));
    builder.value(new, context.vector_type(context.scalar(source), mask.len() as u32))
}

/// The lanes from `first` of a vector, as many as `part` has: a scalar or a shorter vector.
pub(super) fn extract_lanes(
    builder: &mut Builder<'_>,
    whole: Value,
    first: u32,
    part: Type,
) -> Value {
    let context = builder.scope.context;
    match context.fixed_lanes(part) {
        Some(count) => shuffle(builder, whole, &Vec::from_iter(first..first + count)),
        None => {
            let operands = [whole, context.int_of(Type::I32, first.into())];
            builder.value(NewOp::new(Opcode::ExtractElement, &operands), part)
        }
    }
}

/// A vector with `part`, a scalar or a shorter vector, in the lanes from `first`.
pub(super) fn insert_lanes(
    builder: &mut Builder<'_>,
    whole: Value,
    first: u32,
    part: Value,
) -> Value {
    let (context, ty) = (builder.scope.context, builder.body.ty(whole));
    let Some((lanes, count)) =
        context.fixed_lanes(ty).zip(context.fixed_lanes(builder.body.ty(part)))
    else {
        let operands = [whole, part, context.int_of(Type::I32, first.into())];
        return builder.value(NewOp::new(Opcode::InsertElement, &operands), ty);
    };
    let is_new = |lane| (first..first + count).contains(&lane);
    let spread =
        (0..lanes).map(|lane| if is_new(lane) { lane - first } else { Detail::POISON_LANE });
    let widened = shuffle(builder, part, &Vec::from_iter(spread));
    let chosen: Vec<Value> = (0..lanes).map(|lane| is_new(lane).into()).collect();
    let condition = context.aggregate(context.with_scalar(ty, Type::I1), &chosen);
    builder.value(NewOp::new(Opcode::Select, &[condition, widened, whole]), ty)
}
