//! Global buffers, which become nested arrays.

use foldwright_ir::{Flags, Op, Type};

use super::super::conversion::{Index, Lowered, Lowering};
use super::descriptor::Converted;
use crate::dialects::{Llvm, llvm, memref};
use crate::model::{AttrData, Draft};

/// The allocated pointer of a global, which makes it plain in a debugger that one was freed.
const NOT_ALLOCATED: i64 = 0xdead_beef;

/// The type of a global's storage, whose layout must be the identity.
fn storage(lowering: &Lowering<'_>, ty: Converted<'_>) -> Option<Type> {
    memref::has_identity_layout(lowering.context, ty.memref)
        .then(|| lowering.nested_arrays(ty.memref.sizes(), ty.element))
}

pub(super) fn global(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    let (context, ty) =
        (lowering.context, lowering.converted_memref(lowering.op(op).type_property("type")?)?);
    let (stored, view) = (storage(lowering, ty)?, lowering.op(op));
    let initial = view.property("initial_value");
    let is_public =
        view.property("sym_visibility").is_none_or(|it| it == context.string_attr(b"public"));
    let linkage = if is_public || initial.is_none() { "external" } else { "private" };
    let mut draft = llvm::global_draft(
        context,
        view.symbol_name()?,
        stored,
        linkage,
        ty.pointer.address_space()?,
    );
    draft.properties.extend(
        ["constant", "alignment"].into_iter().filter_map(|name| Some((name, view.property(name)?))),
    );

    match initial {
        None => lowering.insert_declaration(draft),
        Some(value) if matches!(context.attr_data(value), AttrData::Unit) => {
            lowering.insert_definition(draft, &[], |initializer, _| {
                let undefined = initializer.value(Draft::new(Llvm::Undef, &[], &[stored]));
                initializer.insert(Draft::new(Llvm::Return, &[undefined], &[]));
            });
        }
        Some(value) => {
            let only = context.as_scalar_or_splat(value).filter(|_| ty.rank() == 0);
            let value =
                only.map_or(value, |number| context.constant_attr(ty.memref.element, &[number]));
            lowering.insert_declaration(draft.property("value", value));
        }
    }
    lowering.replace(op, &[])
}

pub(super) fn get_global(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    let ty = lowering.result_memref(op)?;
    let (stored, name) = (
        storage(lowering, ty)?,
        lowering.context.as_flat_symbol(lowering.op(op).property("name")?)?,
    );
    let extent = lowering.extent(ty.memref.sizes(), &[]);
    // Nothing needs the size, but `mlir-opt` computes it, and later values keep their numbers.
    lowering.size_of(ty.element, Index::Computed(extent.count));
    let global = lowering.address_of(name, ty.pointer);
    let first =
        lowering.address(global, stored, &vec![Index::Fixed(0); ty.rank() + 1], Flags::empty());
    let marker = lowering.index_constant(NOT_ALLOCATED);
    let allocated = lowering.cast(Llvm::IntToPtr, marker, ty.pointer);
    let descriptor = lowering.contiguous_descriptor(ty.descriptor, [allocated, first], &extent);
    lowering.replace(op, &[descriptor])
}
