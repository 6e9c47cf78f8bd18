//! The folds of vectors and of bitcasts.
//!
//! Code generators handle the masks that programs are written with, but not every mask. So a fold
//! may drop a shuffle or move it past other work, and makes a new mask only of a plain kind.

mod bit_tests;
mod bitcasts;
mod blends;
mod chains;
mod demanded;
mod extractions;
mod hoist;
mod insertions;
mod masks;
mod merge;
mod pieces;
mod reductions;
mod reorder;
mod selects;
mod shuffles;
mod site;

use std::sync::LazyLock;

use foldwright_ir::{Body, Op, Opcode};
use foldwright_rewrite::{Change, Editor};

use self::site::Site;
use crate::Scope;
use crate::fold::{Fold, FoldTable, fold};

type VectorFold = fn(&mut Site<'_, '_, '_, '_>) -> Option<Change>;

/// For instructions that give a vector, or take one first. In the order that they are tried.
static OF_VECTORS: &[Fold<VectorFold>] = &[
    fold!(extractions::widen_lane_index, ExtractElement | InsertElement),
    fold!(extractions::extract_from_source, ExtractElement),
    fold!(pieces::extract_bits, ExtractElement),
    fold!(extractions::recurrence_of_one_lane, ExtractElement),
    fold!(extractions::compute_one_lane, ExtractElement),
    fold!(demanded::drop_unread_lanes, ExtractElement),
    fold!(insertions::order_insertions, InsertElement),
    fold!(insertions::insert_before_cast, InsertElement),
    fold!(chains::insertions_as_shuffle, InsertElement),
    fold!(shuffles::canonical_sources, ShuffleVector),
    fold!(shuffles::splat_of_operation_on_splat, ShuffleVector),
    fold!(merge::shuffle_through_bitcast, ShuffleVector),
    fold!(shuffles::splat_from_first_lane, ShuffleVector),
    fold!(blends::canonical_blend, ShuffleVector),
    fold!(blends::blend_of_blend, ShuffleVector),
    fold!(blends::blend_with_own_operand, ShuffleVector),
    fold!(blends::blend_of_operations, ShuffleVector),
    fold!(pieces::shuffle_as_truncation, ShuffleVector),
    fold!(selects::narrow_select, ShuffleVector),
    fold!(shuffles::shuffle_before_conversion, ShuffleVector),
    fold!(demanded::drop_unused_lanes, InsertElement | ShuffleVector | Select | Gep),
    fold!(demanded::drop_masked_lanes, [INTRINSIC], Call),
    fold!(insertions::constant_into_blend, InsertElement),
    fold!(chains::insertions_as_splat, InsertElement),
    fold!(insertions::insert_by_mask, InsertElement),
    fold!(pieces::insert_both_halves, InsertElement),
    fold!(merge::part_of_shuffle, ShuffleVector),
    fold!(shuffles::shuffle_as_insertion, ShuffleVector),
    fold!(merge::shuffle_before_padding, ShuffleVector),
    fold!(selects::lanes_of_constant_arm, ShuffleVector | ExtractElement),
    fold!(reorder::compute_in_order, ShuffleVector),
    fold!(merge::shuffle_of_shuffles, ShuffleVector),
    fold!(selects::select_as_blend, Select),
    fold!(selects::select_by_splat, Select),
    fold!(selects::select_within_blend, Select),
    fold!(hoist::operate_on_halves, if Opcode::is_binary),
    fold!(hoist::operate_before_reversal, if Opcode::is_lane_wise),
    fold!(hoist::operate_before_shuffle, if |opcode| opcode.is_lane_wise() || opcode.is_cast()),
    fold!(blends::operate_on_swapped_blends, if Opcode::is_commutative),
    fold!(hoist::gather_splats, Add | Mul | And | Or | Xor | FAdd | FMul),
    fold!(hoist::address_of_splats, Gep),
    fold!(insertions::narrow_inserted_lane, Trunc | FpTrunc),
    fold!(shuffles::subvector_as_shuffle, [INTRINSIC], Call),
    fold!(reductions::reduce_in_any_order, [INTRINSIC], if |opcode| reductions::is_reduction(opcode) || opcode == Opcode::Call),
    fold!(reductions::reduce_truths, if reductions::is_reduction),
    fold!(reductions::reduce_splat, if reductions::is_reduction),
];

/// For all instructions, after those above.
static OF_ANY_TYPE: &[Fold<VectorFold>] = &[
    fold!(bitcasts::merge_bitcasts, Bitcast),
    fold!(pieces::resize_by_shuffle, Bitcast),
    fold!(pieces::pieces_as_insertions, Bitcast),
    fold!(bitcasts::cast_only_lane, Bitcast),
    fold!(pieces::insert_low_bits, Bitcast),
    fold!(bitcasts::cast_of_shuffle, Bitcast),
    fold!(bitcasts::cast_before_extraction, Bitcast),
    fold!(bitcasts::logic_in_cast_type, Bitcast),
    fold!(bitcasts::select_in_cast_type, Bitcast),
    fold!(bitcasts::logic_before_casts, And | Or | Xor),
    fold!(pieces::truncation_as_extraction, Trunc),
    fold!(bit_tests::compare_packed_lanes, [COMPUTED], ICmp),
    fold!(reductions::difference_of_sums, Sub),
];

static TABLES: LazyLock<[FoldTable<VectorFold>; 2]> =
    LazyLock::new(|| [OF_VECTORS, OF_ANY_TYPE].map(FoldTable::new));

/// The name and the place of each fold.
pub(super) fn listed() -> impl Iterator<Item = (&'static str, &'static str)> {
    OF_VECTORS.iter().chain(OF_ANY_TYPE).map(|fold| (fold.name, fold.place))
}

fn is_on_vectors(scope: Scope<'_>, body: &Body, op: Op) -> bool {
    let mut values =
        body.first_result(op).into_iter().chain(body.inputs(op).iter().copied().take(2));
    values.any(|value| scope.context.is_vector(body.ty(value)))
}

/// Tries the folds on the visited instruction.
pub(super) fn combine(scope: Scope<'_>, editor: &mut Editor<'_, '_>, signs: u32) -> Option<Change> {
    let ([of_vectors, of_any_type], op) = (&*TABLES, editor.at);
    let opcode = editor.body.opcode(op);
    let mut first = of_vectors.of(opcode);
    if !first.is_empty() && !is_on_vectors(scope, editor.body, op) {
        first = &[];
    }
    let run = |run: VectorFold, editor: &mut Editor<'_, '_>| run(&mut Site { scope, editor, op });
    super::try_each(first, signs, editor, run)
        .or_else(|| super::try_each(of_any_type.of(opcode), signs, editor, run))
}
