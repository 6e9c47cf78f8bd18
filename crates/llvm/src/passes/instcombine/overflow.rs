//! The `with.overflow` intrinsics, where only half of the answer is needed or in doubt.

use foldwright_ir::{Detail, Flags, NewOp, Op, Opcode};
use foldwright_num::{Int, IntPredicate, Overflow, Range};
use foldwright_rewrite::{Change, Editor};

use super::bounds::test_membership;
use crate::Scope;

/// `uadd.with.overflow(a, b)` --> `{ add nuw a, b, false }` where it cannot overflow.
pub(super) fn decided_overflow(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (opcode, signed) = editor.body.opcode(op).checked_arithmetic()?;
    let ([left, right], ty) = (editor.body.leading_operands(op), editor.body.result_type(op));
    let context = scope.context;
    let &[value_type, flag_type] = context.struct_body(ty)?.fields else { return None };
    let overflow = editor.facts().overflow(opcode, signed, left, right);
    let flags = match overflow {
        Overflow::May => return None,
        Overflow::Never if signed => Flags::NSW,
        Overflow::Never => Flags::NUW,
        Overflow::AlwaysLow | Overflow::AlwaysHigh => Flags::empty(),
    };
    let value = editor.binary(opcode, flags, left, right);
    let fields =
        [context.poison(value_type), context.splat(flag_type, overflow.is_always().into())];
    let operands = [context.aggregate(ty, &fields), value];
    let new = NewOp::new(Opcode::InsertValue, &operands)
        .detail(Detail::Indices(context.index_list(&[0])));
    Some(Change::Replace(editor.build(new, ty)))
}

/// `extractvalue (uadd.with.overflow(a, b)), 0` --> `add a, b`, and `..., 1` --> a comparison,
/// where the other half is not used.
pub(super) fn half_of_checked_operation(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let body = &*editor.body;
    let pair = body.operand(op, 0);
    let call = body.defining_op(pair).filter(|_| body.has_one_use(pair))?;
    let (opcode, signed) = body.opcode(call).checked_arithmetic()?;
    let [left, right] = body.leading_operands(call);
    if body.detail(op) == Detail::Indices(scope.context.index_list(&[0])) {
        return Some(Change::Replace(editor.binary(opcode, Flags::empty(), left, right)));
    }
    if (opcode, signed) == (Opcode::Sub, false) {
        return Some(Change::Replace(editor.compare(IntPredicate::Ult, left, right)));
    }
    let safe = safe_operands(opcode, signed, scope.splat_int(right)?)?;
    Some(Change::Replace(test_membership(editor, left, &safe.complement())))
}

/// The left operands with which arithmetic on the constant `right` does not overflow.
fn safe_operands(opcode: Opcode, signed: bool, right: &Int) -> Option<Range> {
    let width = right.width();
    let (least, most) = (Int::signed_min(width), Int::signed_max(width));
    let (first, last) = match (opcode, signed) {
        (Opcode::Add, false) => (Int::zero(width), !right),
        (Opcode::Mul, false) => (Int::zero(width), Int::all_ones(width).udiv(right)?),
        (Opcode::Add, true) => (least.ssub_sat(right), most.ssub_sat(right)),
        (Opcode::Sub, true) => (least.sadd_sat(right), most.sadd_sat(right)),
        (Opcode::Mul, true) if right.is_positive() => (least.sdiv(right)?, most.sdiv(right)?),
        _ => return None,
    };
    Some(Range::inclusive(first, last))
}
