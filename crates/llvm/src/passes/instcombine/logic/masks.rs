//! Masks that come from conditions through casts, or that are an operand's own extension.

use foldwright_ir::{Flags, Op, Opcode, Value};
use foldwright_num::{Int, IntPredicate};
use foldwright_rewrite::{Change, Editor, Facts};

use super::complements::complemented;
use crate::Scope;

/// A value whose bits are those of a vector with all ones in some lanes, and zero in the rest.
#[derive(Clone, Copy)]
struct LaneMask {
    /// That vector, or its complement.
    lanes: Value,
    /// The value whose sign fills each lane.
    source: Value,
    is_inverted: bool,
}

fn lane_mask(facts: &Facts<'_>, value: Value) -> Option<LaneMask> {
    let mut is_inverted = false;
    let mut past_not = |value| {
        let inner = complemented(facts, value);
        is_inverted ^= inner.is_some();
        inner.unwrap_or(value)
    };
    let [cast] = facts.operands_of(past_not(value), Opcode::Bitcast)?;
    let inner = past_not(cast);
    let width = facts.width(inner)?;
    let source = match facts.operands_of(inner, Opcode::SExt) {
        Some([condition]) if facts.width(condition) == Some(1) => past_not(condition),
        _ if width == 1 => inner,
        _ => {
            let (source, amount) = facts.with_constant(inner, Opcode::AShr)?;
            (amount.to_u32_saturating() == width - 1).then_some(source)?
        }
    };
    // A cast to wider lanes would spread the poison of one lane to its neighbours.
    (facts.width(value)? % width == 0).then_some(LaneMask { lanes: inner, source, is_inverted })
}

/// `(a & bitcast (sext c)) | (b & ~bitcast (sext c))` -->
/// `bitcast (select c, (bitcast a), (bitcast b))`.
pub(super) fn merge_by_cast_mask(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let (body, halves) = (facts.body, facts.body.leading_operands::<2>(op));
    let [left, right] = halves.map(|half| facts.operands_of::<2>(half, Opcode::And));
    let (left, right) = (left?, right?);
    halves.iter().find(|&&half| body.has_one_use(half))?;
    let (mask, mut arms) = [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter().find_map(|(l, r)| {
        let (one, other) = (lane_mask(&facts, left[l])?, lane_mask(&facts, right[r])?);
        (one.source == other.source && one.is_inverted != other.is_inverted)
            .then_some((one, [left[1 - l], right[1 - r]]))
    })?;
    if mask.is_inverted {
        arms.reverse();
    }
    let (lanes, width) = (body.ty(mask.lanes), facts.width(mask.source)?);
    let mut condition = mask.source;
    if width > 1 {
        let zero = editor.int(lanes, Int::zero(width));
        condition = editor.compare(IntPredicate::Slt, condition, zero);
    }
    let [if_true, if_false] = arms.map(|arm| editor.cast(Opcode::Bitcast, arm, lanes));
    let chosen = editor.select(condition, if_true, if_false);
    Some(Change::Replace(editor.cast(Opcode::Bitcast, chosen, editor.body.result_type(op))))
}

/// `(zext x + 44) & zext x` --> `zext ((x + 44) & x)`.
pub(super) fn narrow_masked_by_operand(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let (body, [left, right]) = (facts.body, facts.body.leading_operands(op));
    let (inner, wide, narrow) =
        [(left, right), (right, left)].into_iter().find_map(|(it, wide)| {
            let [narrow] = facts.operands_of(wide, Opcode::ZExt)?;
            let inner = body.defining_op(it).filter(|&op| body.inputs(op).contains(&wide))?;
            (body.has_one_use(it) && body.use_count(wide) == 2).then_some((inner, wide, narrow))
        })?;
    let (opcode, width) = (body.opcode(inner), facts.width(narrow)?);
    let side = usize::from(body.operand(inner, 0) == wide);
    let number = facts.int(*body.inputs(inner).get(side)?)?;
    let commutes_with_truncation = match opcode {
        Opcode::Add | Opcode::Sub | Opcode::Mul => true,
        Opcode::Shl | Opcode::LShr => side == 1 && number.to_u32_saturating() < width,
        _ => false,
    };
    if !commutes_with_truncation || !facts.host.may_change_type(body.ty(wide), body.ty(narrow)) {
        return None;
    }
    let mut operands = [narrow; 2];
    operands[side] = editor.int(editor.body.ty(narrow), number.trunc(width));
    let changed = editor.binary(opcode, Flags::empty(), operands[0], operands[1]);
    let masked = editor.binary(Opcode::And, Flags::empty(), changed, narrow);
    Some(Change::Replace(editor.cast(Opcode::ZExt, masked, editor.body.result_type(op))))
}
