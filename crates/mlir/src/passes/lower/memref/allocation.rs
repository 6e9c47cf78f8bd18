//! Allocating and freeing.

use foldwright_ir::{Op, Position, Type, Value};

use super::super::blocks::{block_before, inline_before, split_before};
use super::super::conversion::{Index, Lowered, Lowering};
use super::descriptor::{ALLOCATED, Converted, Extent};
use crate::dialects::{Llvm, memref};
use crate::model::{DYNAMIC, Draft, MemRef, TypeData};

/// The least alignment that is asked of `aligned_alloc` where the program states none.
const LEAST_ALIGNMENT: u64 = 16;

/// The type and the extent of an allocation, whose layout must be the identity.
fn planned<'a>(lowering: &mut Lowering<'a>, op: Op) -> Option<(Converted<'a>, Extent)> {
    let ty = lowering
        .result_memref(op)
        .filter(|ty| memref::has_identity_layout(lowering.context, ty.memref))?;
    let dynamic_sizes = lowering.lowered_operands(op)?;
    Some((ty, lowering.extent(ty.memref.sizes(), &dynamic_sizes)))
}

/// Calls one of C's allocation functions, or the one that the user defines in its place.
fn call_allocator(
    lowering: &mut Lowering<'_>,
    [standard, generic]: [&str; 2],
    arguments: &[Value],
    result: Type,
) -> Op {
    let name = if lowering.target.settings.generic_functions { generic } else { standard };
    lowering.call_library(name, arguments, result)
}

fn allocate(
    lowering: &mut Lowering<'_>,
    names: [&str; 2],
    arguments: &[Value],
    pointer: Type,
) -> Value {
    let call = call_allocator(lowering, names, arguments, Type::PTR);
    lowering.in_address_space(lowering.body.result(call), pointer)
}

pub(super) fn on_heap(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    let (ty, extent) = planned(lowering, op)?;
    let bytes = lowering.size_of(ty.element, Index::Computed(extent.count));
    let alignment = lowering.op(op).int_property("alignment");
    let pointers = if lowering.target.settings.aligned_alloc {
        [with_aligned_alloc(lowering, ty, bytes, alignment); 2]
    } else {
        with_malloc(lowering, ty, bytes, alignment)
    };
    let descriptor = lowering.contiguous_descriptor(ty.descriptor, pointers, &extent);
    lowering.replace(op, &[descriptor])
}

/// Allocates enough to round the pointer up. An element that is no scalar is aligned to its size.
fn with_malloc(
    lowering: &mut Lowering<'_>,
    ty: Converted<'_>,
    bytes: Value,
    alignment: Option<i64>,
) -> [Value; 2] {
    let alignment = match alignment {
        Some(stated) => Some(lowering.index_constant(stated)),
        None if ty.memref.element.composite_index().is_none()
            && !ty.memref.element.is_pointer() =>
        {
            None
        }
        None => Some(lowering.size_of(ty.element, Index::Fixed(1))),
    };
    let bytes = alignment.map_or(bytes, |slack| lowering.binary(Llvm::Add, bytes, slack));
    let allocated =
        allocate(lowering, ["malloc", "_mlir_memref_to_llvm_alloc"], &[bytes], ty.pointer);
    let Some(alignment) = alignment else { return [allocated; 2] };
    let address = lowering.cast(Llvm::PtrToInt, allocated, lowering.target.index);
    let address = round_up(lowering, address, alignment);
    [allocated, lowering.cast(Llvm::IntToPtr, address, ty.pointer)]
}

/// `aligned_alloc` needs a size that is a multiple of the alignment.
fn with_aligned_alloc(
    lowering: &mut Lowering<'_>,
    ty: Converted<'_>,
    mut bytes: Value,
    alignment: Option<i64>,
) -> Value {
    let element_bytes = natural_bytes(lowering, ty.memref.element);
    let natural =
        element_bytes.and_then(u64::checked_next_power_of_two).unwrap_or(0).max(LEAST_ALIGNMENT);
    let alignment = alignment.map_or(natural, |stated| stated as u64);
    let static_sizes = ty.memref.sizes().iter().filter(|&&size| size != DYNAMIC);
    // The alignment is a power of two, so a product that wraps still has the right remainder.
    let factor = static_sizes
        .fold(element_bytes.unwrap_or(1), |product, &size| product.wrapping_mul(size as u64));
    let amount = lowering.index_constant(alignment as i64);
    if !factor.is_multiple_of(alignment) {
        bytes = round_up(lowering, bytes, amount);
    }
    allocate(
        lowering,
        ["aligned_alloc", "_mlir_memref_to_llvm_aligned_alloc"],
        &[amount, bytes],
        ty.pointer,
    )
}

/// The bytes that an element takes in the default data layout, where that is known.
fn natural_bytes(lowering: &mut Lowering<'_>, element: Type) -> Option<u64> {
    let (context, target) = (lowering.context, lowering.target);
    let mut scalar_bytes =
        |ty| Some(u64::from(context.scalar_width(lowering.convert(ty)?)?.div_ceil(8)));
    let (pointer_bytes, index_bytes) =
        (target.pointer_bytes as u64, u64::from(target.index_width().div_ceil(8)));
    match context.type_data(element) {
        &TypeData::Complex(part) => Some(2 * scalar_bytes(part)?),
        TypeData::Vector { shape, element, .. } if context.scalar_width(*element)? >= 8 => {
            let (&lanes, outer) = shape.split_last().unwrap_or((&1, &[]));
            let row =
                (lanes as u64).checked_next_power_of_two()?.checked_mul(scalar_bytes(*element)?)?;
            outer.iter().try_fold(row, |bytes, &length| bytes.checked_mul(length as u64))
        }
        TypeData::MemRef(MemRef { shape: Some(shape), .. }) => {
            Some(2 * pointer_bytes + (1 + 2 * shape.len() as u64) * index_bytes)
        }
        TypeData::MemRef(_) => Some(pointer_bytes + index_bytes),
        _ => scalar_bytes(element),
    }
}

/// The least multiple of `alignment` that is not below `number`.
fn round_up(lowering: &mut Lowering<'_>, number: Value, alignment: Value) -> Value {
    let one = lowering.index_constant(1);
    let slack = lowering.binary(Llvm::Sub, alignment, one);
    let raised = lowering.binary(Llvm::Add, number, slack);
    let excess = lowering.binary(Llvm::URem, raised, alignment);
    lowering.binary(Llvm::Sub, raised, excess)
}

pub(super) fn on_stack(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    let (ty, extent) = planned(lowering, op)?;
    let mut draft = Draft::new(Llvm::Alloca, &[extent.count], &[ty.pointer]);
    draft.properties.extend(lowering.op(op).property("alignment").map(|it| ("alignment", it)));
    let pointer =
        lowering.value(draft.property("elem_type", lowering.context.type_attr(ty.element)));
    let descriptor = lowering.contiguous_descriptor(ty.descriptor, [pointer; 2], &extent);
    lowering.replace(op, &[descriptor])
}

pub(super) fn free(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    let (ty, descriptor) = (lowering.operand_memref(op, 0)?, lowering.lowered_operands(op)?[0]);
    let allocated = lowering.pointer_of(ty, descriptor, ALLOCATED);
    let allocated = lowering.in_address_space(allocated, Type::PTR);
    call_allocator(lowering, ["free", "_mlir_memref_to_llvm_free"], &[allocated], Type::VOID);
    lowering.replace(op, &[])
}

/// `alloca_scope { body }` --> `stacksave`, the body, `stackrestore`
pub(super) fn stack_scope(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    let types = lowering.converted_results(op)?;
    lowering.need_blocks(op)?;
    let view = lowering.op(op);
    let (region, entry, end) = (view.region(0), view.entry(0)?, view.region_terminator(0)?.op);
    let saved = lowering.save_stack();
    lowering.jump(entry, &[]);
    let (_, rest) = split_before(lowering.body, op);
    inline_before(lowering.body, region, rest);

    let join = if types.is_empty() { rest } else { block_before(lowering.body, rest) };
    let results = lowering.push_arguments(join, &types);
    if join != rest {
        lowering.at(Position::End(join), |lowering| lowering.jump(rest, &[]));
    }
    lowering.position = Position::Before(end);
    let returned = lowering.lowered_operands(end)?;
    lowering.restore_stack(saved);
    lowering.jump(join, &returned);
    lowering.body.erase(end);
    lowering.replace(op, &results)
}

impl Lowering<'_> {
    pub(super) fn save_stack(&mut self) -> Value {
        self.value(Draft::new(Llvm::StackSave, &[], &[Type::PTR]))
    }

    pub(super) fn restore_stack(&mut self, saved: Value) {
        self.insert(Draft::new(Llvm::StackRestore, &[saved], &[]));
    }
}
