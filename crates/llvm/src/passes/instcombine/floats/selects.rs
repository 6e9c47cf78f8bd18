//! Selects of floats, and selects on comparisons of floats.

use foldwright_ir::{Flags, Op, Opcode, Predicate, Value};
use foldwright_num::{FloatClasses, FloatKind, FloatPredicate};
use foldwright_rewrite::{Change, Editor};

use super::build::{BuildFloats, PROMISES, change_operand, is_number, never_flushes, sole_source};
use crate::Scope;
use crate::module::AttachmentKind;

fn keep_weights(scope: Scope<'_>, editor: &mut Editor<'_, '_>, new: Value, old: Op) {
    if let Some(select) = editor.body.defining_op(new) {
        let kinds = [AttachmentKind::Prof, AttachmentKind::Unpredictable];
        scope.copy_attachments(editor.body, select, old, &kinds);
    }
}

/// `select (fcmp ult x, y), x, y` --> `select (fcmp oge x, y), y, x`.
pub(super) fn ordered_float_extreme(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    use FloatPredicate::{Uge, Ugt, Ule, Ult};
    let facts = editor.facts();
    let [condition, if_true, if_false] = facts.body.leading_operands(op);
    let (predicate, compared) = facts.float_comparison(condition)?;
    let is_extreme = matches!(predicate, Ult | Ule | Ugt | Uge)
        && (compared == [if_true, if_false] || compared == [if_false, if_true]);
    let comparison = sole_source(&facts, condition).filter(|_| is_extreme)?;
    let body = &mut *editor.body;
    body.set_operands(comparison, &compared);
    body.set_predicate(comparison, Predicate::Float(predicate.inverted()));
    body.kill_records(condition);
    body.set_operands(op, &[condition, if_false, if_true]);
    body.set_flags(op, body.flags(op) | body.flags(comparison) & PROMISES);
    scope.swap_branch_weights(body, op);
    Some(Change::Updated)
}

/// `select (x == 2.0), (fadd y, x), z` --> `select (x == 2.0), (fadd y, 2.0), z`.
pub(super) fn use_tested_float(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    use FloatPredicate::{Oeq, One, Ueq, Une};
    let facts = editor.facts();
    let (body, condition) = (facts.body, facts.body.operand(op, 0));
    let (predicate, [tested, constant]) = facts.float_comparison(condition)?;
    let has_no_nans = body.flags(facts.definition(condition)?).contains(Flags::NNAN);
    let index = match (predicate, has_no_nans) {
        (Oeq, _) | (Ueq, true) => 1,
        (Une, _) | (One, true) => 2,
        _ => return None,
    };
    // Other numbers may be equal and still differ.
    facts
        .float(constant)
        .filter(|it| (it.is_normal() || it.is_infinite()) && it.kind() != FloatKind::PpcDouble)?;
    let arm = sole_source(&facts, body.operand(op, index)).filter(|_| !tested.is_constant())?;
    let place = body.inputs(arm).iter().position(|&it| it == tested)?;
    (body.opcode(arm).is_lane_wise() && body.opcode(arm).is_total()).then_some(())?;
    // The arm changes where it is not chosen.
    change_operand(scope, editor.body, arm, place, constant);
    editor.body.kill_records(editor.body.result(arm));
    Some(Change::Updated)
}

/// `select nnan c, (fadd x, y), x` --> `fadd x, (select c, y, -0.0)`.
pub(super) fn select_float_operand(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let (body, outer) = (facts.body, facts.body.flags(op));
    let [condition, arms @ ..] = body.leading_operands::<3>(op);
    let (side, inner, identity, other) = (0..2).find_map(|side| {
        let inner = sole_source(&facts, arms[side])?;
        let identity = match body.opcode(inner) {
            Opcode::FAdd if !outer.contains(Flags::NSZ) => -0.0,
            Opcode::FAdd | Opcode::FSub => 0.0,
            Opcode::FMul | Opcode::FDiv => 1.0,
            _ => return None,
        };
        match body.leading_operands(inner) {
            [kept, other] if kept == arms[1 - side] => Some((side, inner, identity, other)),
            [other, kept] if kept == arms[1 - side] && body.opcode(inner).is_commutative() => {
                Some((side, inner, identity, other))
            }
            _ => None,
        }
    })?;
    let (kept, opcode, own) = (arms[1 - side], body.opcode(inner), body.flags(inner));
    // Arithmetic would change the bits of a NaN, or of a number that it flushes.
    let is_exact = (outer.contains(Flags::NNAN)
        || !facts.float_classes(kept).intersects(FloatClasses::NAN))
        && never_flushes(&facts, kept);
    (is_exact && !kept.is_constant() && !other.is_constant()).then_some(())?;
    // A quotient may be finite though its divisor is not, and minds the sign of a zero divisor.
    let unsure = match (opcode, outer.contains(Flags::NNAN)) {
        (Opcode::FDiv, _) => Flags::NINF | Flags::NSZ,
        (_, false) => Flags::NINF,
        _ => Flags::empty(),
    };
    let mut operands = [condition, other, other];
    operands[2 - side] = editor.float_like(kept, identity);
    let chosen = editor.select_with((outer - unsure) | own & Flags::NINF, operands);
    keep_weights(scope, editor, chosen, op);
    let flags = own - ((PROMISES | Flags::NSZ) - outer);
    Some(Change::Replace(editor.apply(opcode, flags, &[kept, chosen])))
}

/// `fmul x, (select c, 1.0, -1.0)` --> `select c, x, (fneg x)`, and
/// `ldexp(x, select c, n, 0)` --> `select c, ldexp(x, n), x`.
pub(super) fn choose_after_scaling(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let (body, opcode, flags) = (facts.body, facts.body.opcode(op), facts.body.flags(op));
    let [left, right] = body.leading_operands(op);
    let orders = [(left, right), (right, left)];
    let (scaled, select, changed) = orders[..if opcode == Opcode::FMul { 2 } else { 1 }]
        .iter()
        .find_map(|&(scaled, scale)| {
            let select =
                body.defined_by(scale, Opcode::Select).filter(|_| body.has_one_use(scale))?;
            let changed = (1..3).find(|&index| {
                let (changed, neutral) =
                    (body.operand(select, index), body.operand(select, 3 - index));
                match opcode {
                    Opcode::FMul => {
                        is_number(&facts, neutral, 1.0) && is_number(&facts, changed, -1.0)
                    }
                    _ => scope.context.is_zero(neutral),
                }
            })?;
            Some((scaled, select, changed))
        })?;
    let (mut operands, exponent): ([Value; 3], _) =
        ([body.operand(select, 0), scaled, scaled], body.operand(select, changed));
    operands[changed] = match opcode {
        Opcode::FMul => editor.apply(Opcode::FNeg, flags, &[scaled]),
        _ => editor.apply(opcode, flags, &[scaled, exponent]),
    };
    let chosen =
        editor.select_with(if opcode == Opcode::FMul { flags } else { Flags::empty() }, operands);
    keep_weights(scope, editor, chosen, select);
    Some(Change::Replace(chosen))
}
