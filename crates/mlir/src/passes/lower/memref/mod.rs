//! The `memref` dialect to the `llvm` dialect.
//!
//! `subview`, `expand_shape` and `collapse_shape` stay; `--expand-strided-metadata` removes them.

mod access;
mod allocation;
mod copy;
pub(super) mod descriptor;
mod globals;
mod queries;
mod reshape;
mod unranked;
mod views;

use foldwright_ir::Op;

use super::conversion::{Lowered, Lowering};
use crate::dialects::MemRefOp;

pub(super) fn lower(lowering: &mut Lowering<'_>, op: Op, kind: MemRefOp) -> Lowered {
    let lower = match kind {
        MemRefOp::Load => access::load,
        MemRefOp::Store => access::store,
        MemRefOp::Prefetch => access::prefetch,
        MemRefOp::AtomicRmw => access::atomic_update,
        MemRefOp::GenericAtomicRmw => access::atomic_loop,
        MemRefOp::AssumeAlignment => access::assume_alignment,
        MemRefOp::DistinctObjects => access::assume_distinct,
        MemRefOp::Alloc => allocation::on_heap,
        MemRefOp::Alloca => allocation::on_stack,
        MemRefOp::AllocaScope => allocation::stack_scope,
        MemRefOp::Dealloc => allocation::free,
        MemRefOp::Copy => copy::copy,
        MemRefOp::Global => globals::global,
        MemRefOp::GetGlobal => globals::get_global,
        MemRefOp::Dim => queries::dimension,
        MemRefOp::Rank => queries::rank,
        MemRefOp::ExtractAlignedPointerAsIndex => queries::aligned_address,
        MemRefOp::ExtractStridedMetadata => queries::metadata,
        MemRefOp::Reshape => reshape::reshape,
        MemRefOp::Cast => views::cast,
        MemRefOp::MemorySpaceCast => views::change_space,
        MemRefOp::ReinterpretCast => views::reinterpret,
        MemRefOp::Transpose => views::transpose,
        MemRefOp::View => views::view,
        _ => return None,
    };
    lower(lowering, op)
}
