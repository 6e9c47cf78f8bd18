//! The folds of addresses, memory, aggregates and library calls.

mod addresses;
mod aggregates;
mod allocations;
mod arguments;
mod atomics;
mod bulk;
mod callees;
mod choices;
mod constant_copies;
mod deallocations;
mod inductions;
mod intrinsics;
mod library;
mod loads;
mod masked;
mod masks;
mod non_null;
mod object_uses;
mod pointer_casts;
mod pointers;
mod signatures;
mod statepoints;
mod stores;
mod strides;
mod tables;

use foldwright_ir::Opcode;
use foldwright_rewrite::Editor;

pub(super) use self::intrinsics::erase_unused_scopes;
use super::Combine;
use crate::Scope;
use crate::edit::Builder;
use crate::fold::{Fold, fold};

/// Most addresses need this, and are worth a closer look only after it.
pub(super) static FIRST_FOLDS: &[Fold<Combine>] =
    &[fold!(addresses::offset_in_bytes, [TYPED_STEP], Gep)];

/// In the order that they are tried.
pub(super) static FOLDS: &[Fold<Combine>] = &[
    fold!(addresses::canonical_constants, [EXPRESSION], if |_| true),
    fold!(addresses::index_at_index_width, Gep),
    fold!(addresses::scalable_step_in_bytes, [TYPED_STEP], Gep),
    fold!(addresses::one_index_per_step, [TYPED_STEP], Gep),
    fold!(addresses::merge_constant_offsets, [GEP], Gep),
    fold!(addresses::merge_indices, [GEP], Gep),
    fold!(addresses::cancel_constant_offsets, [GEP], Gep),
    fold!(addresses::scale_into_index, [COMPUTED], Gep),
    fold!(addresses::step_per_summand, [COMPUTED], Gep),
    fold!(addresses::infer_address_flags, Gep),
    fold!(choices::step_from_each_constant, [SELECT], Gep),
    fold!(inductions::step_after_phi, [PHI], Gep),
    fold!(choices::step_after_select, Select),
    fold!(masked::select_as_masked_lanes, Select),
    fold!(non_null::choose_non_null, [SELECT | GEP], Load | Store | Call | Invoke | Ret),
    fold!(non_null::null_test_after_use, [POINTER], ICmp),
    fold!(pointer_casts::use_same_address, [POINTER], ICmp | PtrToInt),
    fold!(tables::test_table_index, ICmp | FCmp),
    fold!(inductions::never_comes_back, [POINTER | COMPUTED], ICmp),
    fold!(pointers::compare_offsets, [POINTER], ICmp),
    fold!(pointers::compare_bases, [POINTER], ICmp),
    fold!(inductions::count_in_offsets, [PHI], ICmp),
    fold!(pointer_casts::compare_before_pointer_cast, [COMPUTED], ICmp),
    fold!(pointers::subtract_offsets, Sub),
    fold!(pointers::subtract_widened_addresses, Sub),
    fold!(pointer_casts::cast_at_pointer_width, PtrToInt | IntToPtr),
    fold!(pointer_casts::address_of_numeric_base, PtrToInt),
    fold!(pointer_casts::address_less_its_base, PtrToInt),
    fold!(pointer_casts::insert_address, PtrToInt),
    fold!(masks::address_of_masked, PtrToInt),
    fold!(pointer_casts::merge_space_casts, AddrSpaceCast),
    fold!(atomics::canonical_update, AtomicRmw),
    fold!(atomics::erase_covered_fence, Fence),
    fold!(atomics::erase_load_of_constant, [UNUSED], Load),
    fold!(loads::load_known_contents, Load),
    fold!(loads::load_from_nowhere, Load),
    fold!(loads::load_as_cast_type, Load),
    fold!(stores::store_whole_vector, [AGGREGATE], Store),
    fold!(loads::unpack_aggregate, [AGGREGATE], Load | Store),
    fold!(loads::unpack_scalable, [AGGREGATE], Load | Store),
    fold!(loads::access_only_element, [GEP], Load | Store),
    fold!(loads::load_each_choice, [SELECT], Load),
    fold!(stores::erase_needless_store, Store),
    fold!(stores::erase_overwritten_store, Store),
    fold!(stores::store_before_cast, [COMPUTED], Store),
    fold!(stores::merge_stores_at_join, Store),
    fold!(aggregates::extract_from_holder, ExtractValue),
    fold!(aggregates::insert_into_extracted, ExtractValue),
    fold!(aggregates::extract_from_each_arm, ExtractValue),
    fold!(aggregates::load_only_part, ExtractValue),
    fold!(aggregates::skip_overwritten_part, InsertValue),
    fold!(aggregates::join_whole_aggregates, InsertValue),
    fold!(allocations::erase_unread_object, [GIVES_POINTER], Alloca | Call | Invoke),
    fold!(allocations::compare_private_slot, Alloca),
    fold!(allocations::count_in_slot_type, Alloca),
    fold!(constant_copies::use_copied_constant, Alloca),
    fold!(bulk::erase_needless_bulk, [INTRINSIC], MemCpy | MemMove | MemSet | Call),
    fold!(bulk::bulk_at_null, [INTRINSIC], MemCpy | MemMove | MemSet | Call),
    fold!(bulk::raise_bulk_alignment, [INTRINSIC], MemCpy | MemMove | MemSet | Call),
    fold!(bulk::bulk_as_one_access, [INTRINSIC], MemCpy | MemMove | MemSet | Call),
    fold!(bulk::move_from_constant, [INTRINSIC], MemMove | Call),
    fold!(bulk::annotate_bulk, MemCpy | MemMove | MemSet),
    fold!(allocations::erase_empty_lifetime, LifetimeEnd),
    fold!(callees::call_as_defined, Call | Invoke),
    fold!(callees::drop_type_check, Call | Invoke),
    fold!(deallocations::free_without_resizing, Call),
    fold!(deallocations::free_without_test, Call),
    fold!(library::library_call, Call),
    fold!(arguments::annotate_allocation, [GIVES_POINTER], Call | Invoke),
    fold!(arguments::use_returned_argument, Call | Invoke),
    fold!(intrinsics::memory_intrinsic, [INTRINSIC], Call | Invoke),
    fold!(
        arguments::annotate_arguments,
        MemCpy | MemMove | MemSet | LifetimeStart | LifetimeEnd | Call | Invoke
    ),
];

/// A builder for the place just before the visited instruction.
fn builder<'a>(scope: Scope<'a>, editor: &'a mut Editor<'_, '_>) -> Builder<'a> {
    Builder::before(scope, editor.body, editor.at)
}
