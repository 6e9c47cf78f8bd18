//! The `memref` dialect: allocating, viewing, reading and writing buffers.

mod checks;
pub(crate) mod folds;
mod layout;
mod shapes;
mod syntax;
mod view_checks;

use foldwright_ir::Type;

pub use self::layout::{
    Slice, are_cast_compatible, collapsed_type, dropped_by, expanded_type, groups_of,
    has_identity_layout, is_contiguous, permutation, strided_type, strides_of, transposed_type,
};
use self::shapes::*;
pub use self::shapes::{ATOMIC_KINDS, PREFETCH_ATTRIBUTES, STATIC_LISTS};
pub use self::syntax::PREFETCH_HINTS;
use super::{OpKind, operations};
use crate::definition::Slot::Operand;
use crate::definition::TypeRule::{Any, ElementOf, Is, Like};
use crate::definition::{AttrRule, Blocks, Inherent, OpInfo, Traits, many, one, optional};

operations! {
    /// The operations of the `memref` dialect.
    MemRefOp "memref" {
        Alloc "alloc" => ALLOCATION.result_names(|_, names| names.each(&["alloc"]));
        Alloca "alloca" => ALLOCATION
            .result_names(|_, names| names.each(&["alloca"]))
            .verify(checks::stack_allocation);
        Realloc "realloc" => OpInfo::new(Traits::ALLOCATES.union(Traits::FREES))
            .operands(&[FLAT, optional(IS_INDEX)])
            .results(&[FLAT])
            .inherent(&[ALIGNMENT])
            .syntax(" $0{($1)}$attrs : $t0 to $r0")
            .verify(checks::reallocation);
        Dealloc "dealloc" => OpInfo::new(Traits::FREES).operands(&[ANY]).syntax(" $0$attrs : $t0");
        AllocaScope "alloca_scope" => OpInfo::new(Traits::RECURSIVE_EFFECTS.union(Traits::ALLOCATION_SCOPE))
            .results(&[many(Any)])
            .regions(&[Blocks::One])
            .terminator(OpKind::MemRefOp(MemRefOp::AllocaScopeReturn))
            .custom(syntax::parse_scope, syntax::print_scope)
            .verify(checks::scope);
        AllocaScopeReturn "alloca_scope.return" => END
            .operands(&[many(Any)])
            .parents(&[OpKind::MemRefOp(MemRefOp::AllocaScope)])
            .syntax("$attrs{ $0 : $t0}");
        Global "global" => OpInfo::new(Traits::SYMBOL)
            .inherent(GLOBAL_ATTRIBUTES)
            .syntax("{ $sym_visibility}{ constant$constant} $sym_name : $type$&0$attrs")
            .hooks(&[syntax::INITIAL_VALUE])
            .verify(checks::global);
        GetGlobal "get_global" => PURE
            .results(&[RANKED])
            .inherent(&[Inherent::required("name", AttrRule::FlatSymbol)])
            .syntax(" $name : $r0$attrs")
            .verify(checks::get_global);

        Load "load" => OpInfo::new(Traits::READS)
            .operands(&[RANKED, INDICES])
            .results(&[one(ElementOf(Operand(0)))])
            .inherent(ACCESS_ATTRIBUTES)
            .syntax(" $0[$1]$attrs : $t0")
            .verify_types(checks::subscripts::<0>);
        Store "store" => OpInfo::new(Traits::WRITES)
            .operands(&[one(ElementOf(Operand(1))), RANKED, INDICES])
            .inherent(ACCESS_ATTRIBUTES)
            .syntax(" $0, $1[$2]$attrs : $t1")
            .verify_types(checks::subscripts::<1>);
        Prefetch "prefetch" => OpInfo::new(Traits::WRITES)
            .operands(&[RANKED, INDICES])
            .inherent(PREFETCH_ATTRIBUTES)
            .syntax(" $0[$1], $&0$attrs : $t0")
            .hooks(&[syntax::PREFETCH_HINTS])
            .verify_types(checks::subscripts::<0>);
        AtomicRmw "atomic_rmw" => OpInfo::new(READS_AND_WRITES)
            .operands(&[one(ElementOf(Operand(1))), OF_NUMBERS, INDICES])
            .results(&[one(Like(Operand(0)))])
            .inherent(&[Inherent::required("kind", AttrRule::Enum(Type::I64, ATOMIC_KINDS))])
            .syntax(" $kind $0, $1[$2]$attrs : ($t0, $t1) -> $r0")
            .verify(checks::atomic_update);
        GenericAtomicRmw "generic_atomic_rmw" => OpInfo::new(READS_AND_WRITES)
            .operands(&[OF_NUMBERS, INDICES])
            .results(&[one(ElementOf(Operand(0)))])
            .regions(&[Blocks::One])
            .terminator(OpKind::MemRefOp(MemRefOp::AtomicYield))
            .syntax(" $0[$1] : $t0 $region0$attrs")
            .verify(checks::atomic_region);
        AtomicYield "atomic_yield" => END
            .operands(&[one(Any)])
            .parents(&[OpKind::MemRefOp(MemRefOp::GenericAtomicRmw)])
            .syntax(" $0$attrs : $t0");
        Copy "copy" => OpInfo::new(READS_AND_WRITES)
            .operands(&[ANY, ANY])
            .syntax(" $0, $1$attrs : $t0 to $t1")
            .verify(checks::copy);
        DmaStart "dma_start" => OpInfo::new(READS_AND_WRITES)
            .operands(&[many(Any)])
            .custom(syntax::parse_transfer, syntax::print_transfer)
            .verify(checks::transfer);
        DmaWait "dma_wait" => OpInfo::new(READS_AND_WRITES)
            .operands(&[RANKED, INDICES, INDEX])
            .syntax(" $0[$1], $2$attrs : $t0")
            .verify_types(checks::subscripts::<0>);

        Dim "dim" => OpInfo::new(Traits::NO_EFFECT)
            .operands(&[one(Is(&WITH_DIMENSIONS)), INDEX])
            .results(&[INDEX])
            .syntax("$attrs $0, $1 : $t0")
            .result_names(|_, names| names.each(&["dim"]));
        Rank "rank" => PURE.operands(&[ANY]).results(&[INDEX]).syntax(" $0$attrs : $t0");
        ExtractAlignedPointerAsIndex "extract_aligned_pointer_as_index" => PURE
            .operands(&[ANY])
            .results(&[INDEX])
            .syntax(" $0 : $t0 -> $r0$attrs")
            .result_names(|_, names| names.each(&["intptr"]));
        ExtractStridedMetadata "extract_strided_metadata" => PURE
            .operands(&[STRIDED])
            .results(&[STRIDED, INDEX, INDICES, INDICES])
            .syntax(" $0 : $t0 -> $&0$attrs")
            .hooks(&[syntax::ALL_RESULT_TYPES])
            .result_names(syntax::name_metadata)
            .verify(view_checks::metadata);

        AssumeAlignment "assume_alignment" => PURE
            .operands(&[RANKED])
            .results(&[one(Like(Operand(0)))])
            .inherent(&[Inherent::required("alignment", AttrRule::Int(Type::I32))])
            .syntax(" $0, $alignment$attrs : $t0")
            .result_names(|_, names| names.each(&["assume_align"]))
            .verify(checks::assumed_alignment);
        DistinctObjects "distinct_objects" => PURE
            .operands(&[many(RANKED.rule)])
            .results(&[many(Any)])
            .syntax(" $0$attrs : $t0$&0")
            .hooks(&[syntax::RESULTS_LIKE_OPERANDS])
            .verify(checks::distinct_objects);
        Cast "cast" => CAST.result_names(|_, names| names.each(&["cast"])).verify(view_checks::cast);
        MemorySpaceCast "memory_space_cast" => CAST
            .result_names(|_, names| names.each(&["memspacecast"]))
            .verify(view_checks::space_cast);
        ReinterpretCast "reinterpret_cast" => SLICE
            .operands(&[ANY, INDICES, INDICES, INDICES])
            .syntax(concat!(
                " $0 to offset: [$1|static_offsets], sizes: [$2|static_sizes],",
                " strides: [$3|static_strides]$attrs : $t0 to $r0"
            ))
            .result_names(|_, names| names.each(&["reinterpret_cast"]))
            .verify(view_checks::reinterpretation);
        SubView "subview" => SLICE
            .operands(&[STRIDED, INDICES, INDICES, INDICES])
            .syntax(" $0[$1|static_offsets] [$2|static_sizes] [$3|static_strides]$attrs : $t0 to $r0")
            .result_names(|_, names| names.each(&["subview"]))
            .verify(view_checks::subview);
        View "view" => PURE
            .operands(&[FLAT, INDEX, INDICES])
            .results(&[RANKED])
            .syntax(" $0[$1][$2]$attrs : $t0 to $r0")
            .result_names(|_, names| names.each(&["view"]))
            .verify(view_checks::view);
        Transpose "transpose" => RESTRIDE
            .inherent(&[Inherent::required("permutation", AttrRule::AffineMap)])
            .syntax(" $0 $&0$attrs : $t0 to $r0")
            .hooks(&[syntax::PERMUTATION])
            .result_names(|_, names| names.each(&["transpose"]))
            .verify(view_checks::transpose);
        // It reads its sizes, so it may not move past a write of them.
        Reshape "reshape" => OpInfo::new(Traits::READS)
            .operands(&[ANY, FLAT])
            .results(&[ANY])
            .syntax(" $0($1)$attrs : ($t0, $t1) -> $r0")
            .result_names(|_, names| names.each(&["reshape"]))
            .verify(view_checks::reshape);
        CollapseShape "collapse_shape" => RESTRIDE
            .inherent(&[GROUPS])
            .syntax(" $0 $reassociation$attrs : $t0 into $r0")
            .result_names(|_, names| names.each(&["collapse_shape"]))
            .verify(view_checks::collapse);
        ExpandShape "expand_shape" => RESTRIDE
            .operands(&[STRIDED, INDICES])
            .inherent(&[GROUPS, Inherent::required("static_output_shape", NUMBERS)])
            .syntax(" $0 $reassociation output_shape [$1|static_output_shape]$attrs : $t0 into $r0")
            .result_names(|_, names| names.each(&["expand_shape"]))
            .verify(view_checks::expand);
    }
}
