//! Folds of selects, minima and maxima that are no fixed tree patterns.

mod arms;
mod bit_tests;
mod extremes;
mod operations;
mod saturation;
mod three_way;

use foldwright_ir::{Body, Op, Opcode, Value};
use foldwright_rewrite::Editor;
use smallvec::SmallVec;

pub(super) use self::operations::push_into_select;
use super::Combine;
use crate::Scope;
use crate::fold::{Fold, fold};
use crate::module::AttachmentKind;

/// Tried before the rules, which would break up the forms that these look for.
pub(super) static EARLY_FOLDS: &[Fold<Combine>] = &[
    fold!(extremes::selects_of_compared, ICmp),
    fold!(extremes::select_of_compared, Select),
    fold!(three_way::three_way_comparison, Select | Add | Sub | Or),
    fold!(saturation::select_on_overflow, Select),
    fold!(arms::skip_implied_select, Select),
    fold!(arms::refine_arm, Select),
    fold!(arms::drop_needless_special_case, Select),
    fold!(bit_tests::move_tested_bit, Select),
    fold!(operations::mirrored_selects, if Opcode::is_commutative),
    fold!(operations::operation_on_each_arm, if operations::is_arithmetic),
];

/// Tried after the rules.
pub(super) static FOLDS: &[Fold<Combine>] = &[
    fold!(arms::refine_operands_of_arm, Select),
    fold!(arms::junction_with_implied_select, And | Or),
    fold!(extremes::operation_on_extreme, Select),
    fold!(saturation::decided_saturation, UAddSat | SAddSat | USubSat | SSubSat),
];

/// `operands` with `new` for each `old`.
fn substituted(operands: &[Value], old: Value, new: Value) -> SmallVec<[Value; 4]> {
    operands.iter().map(|&operand| if operand == old { new } else { operand }).collect()
}

/// Gives `select` what is known of how the condition of `model` behaves.
pub(super) fn copy_profile(scope: Scope<'_>, body: &mut Body, select: Op, model: Op) {
    let kinds = [AttachmentKind::Prof, AttachmentKind::Unpredictable];
    scope.copy_attachments(body, select, model, &kinds);
}

/// Builds a select on the condition of `model`.
fn select_like(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    model: Op,
    arms: [Value; 2],
) -> Value {
    let result = editor.select(editor.body.operand(model, 0), arms[0], arms[1]);
    let select = editor.body.defining_op(result).expect("it was just built");
    copy_profile(scope, editor.body, select, model);
    result
}
