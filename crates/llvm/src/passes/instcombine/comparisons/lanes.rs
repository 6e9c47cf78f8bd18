//! Comparisons of vectors, and of their lanes packed into one integer.

use foldwright_ir::{Op, Opcode, Type, Value};
use foldwright_num::{Int, IntPredicate};
use foldwright_rewrite::{Change, Editor};

use super::{compare_instead, compare_with_number, comparison_at};
use crate::Scope;

/// `icmp ne (and v, 1), 0` --> `trunc v`, for a vector.
pub(super) fn truncate_to_low_bits(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let ty = facts.body.result_type(op);
    scope.context.is_vector(ty).then_some(())?;
    let comparison = comparison_at(&facts, op).filter(|it| it.predicate == IntPredicate::Ne)?;
    let (source, mask) = facts.with_constant(comparison.left, Opcode::And)?;
    (mask.is_one() && facts.is_zero(comparison.right))
        .then(|| Change::Replace(editor.cast(Opcode::Trunc, source, ty)))
}

/// `icmp eq (bitcast (icmp eq v, w)), -1` --> `icmp eq (bitcast (icmp ne v, w)), 0` -->
/// `icmp eq (bitcast v), (bitcast w)`, and a test for zero of extended lanes tests their sources.
pub(super) fn compare_packed_lanes(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let body = facts.body;
    let comparison = comparison_at(&facts, op).filter(|it| it.predicate.is_equality())?;
    let [vector] = facts.operands_of(comparison.left, Opcode::Bitcast)?;
    let (predicate, packed_type) = (comparison.predicate, body.ty(comparison.left));
    packed_type.int_width().filter(|_| body.has_one_use(comparison.left))?;
    let (count, source) = (scope.context.fixed_lanes(body.ty(vector))?, facts.definition(vector)?);
    let bound = facts.int(comparison.right)?;
    let packed_width = |value: Value| facts.width(value)?.checked_mul(count);
    let lane_test = facts.comparison(vector).filter(|_| body.has_one_use(vector));
    if bound.is_all_ones() {
        let inverted = match lane_test {
            Some(test) => editor.compare(test.predicate.inverted(), test.left, test.right),
            None => facts.negated(vector)?,
        };
        let packed = editor.cast(Opcode::Bitcast, inverted, packed_type);
        return Some(compare_with_number(editor, predicate, packed, Int::zero(bound.width())));
    }
    bound.is_zero().then_some(())?;
    if matches!(body.opcode(source), Opcode::ZExt | Opcode::SExt) {
        let narrow = body.operand(source, 0);
        let width = packed_width(narrow)?;
        let packed = editor.cast(Opcode::Bitcast, narrow, Type::int(width));
        return Some(compare_with_number(editor, predicate, packed, Int::zero(width)));
    }
    let test = lane_test.filter(|it| it.predicate == IntPredicate::Ne)?;
    let width =
        packed_width(test.left).filter(|&it| scope.module.data_layout.is_legal_integer(it))?;
    let [left, right] =
        [test.left, test.right].map(|it| editor.cast(Opcode::Bitcast, it, Type::int(width)));
    Some(compare_instead(editor, predicate, left, right))
}
