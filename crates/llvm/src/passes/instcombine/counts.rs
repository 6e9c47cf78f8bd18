//! Counts of bits: the range of their results, and the selects that guard them against zero.

use foldwright_ir::{CallSite, Detail, Flags, Op, Opcode, Value};
use foldwright_num::{Int, IntPredicate, Range};
use foldwright_rewrite::{Change, Comparison, Editor, Facts, Host};

use crate::Scope;
use crate::module::{Attribute, Slot};

/// `ctpop(x)` --> `range(i32 0, 33) ctpop(x)`: bits alone cannot say that a count is at most 32.
pub(super) fn state_range_of_count(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (body, facts) = (&*editor.body, editor.facts());
    let (site, source) = (body.call_site(op)?, body.operand(op, 0));
    let known = facts.known_bits(source);
    let (least, most) = match body.opcode(op) {
        Opcode::Ctlz => (known.min_leading_zeros(), known.max_leading_zeros()),
        Opcode::Cttz => (known.min_trailing_zeros(), known.max_trailing_zeros()),
        _ => (known.min_count_ones().max(facts.is_non_zero(source).into()), known.max_count_ones()),
    };
    let count = |count: u32| Int::new(known.width(), count.into());
    if least >= most {
        let ty = body.result_type(op);
        return Some(Change::Replace(editor.int(ty, count(most))));
    }
    let found = Range::inclusive(count(least), count(most));
    let range = match scope.declared_range(body, body.result(op)) {
        None => found,
        Some(stated) if body.opcode(op) == Opcode::Ctpop && body.attachments(op).is_none() => {
            Some(stated.intersect(&found)).filter(|both| both.is_smaller_than(&stated))?
        }
        Some(_) => return None,
    };
    (!range.is_full() && !range.is_empty()).then(|| {
        let range = Attribute::Range(range.lower().clone(), range.upper().clone());
        let attributes = scope.module.with_attribute(site.attributes, Slot::Result, range);
        editor.body.set_detail(op, Detail::Call(CallSite { attributes, ..site }));
        Change::Updated
    })
}

/// `select (x == 0), 32, cttz(x, true)` --> `cttz(x, false)`, also past a cast of the count. With
/// another value for zero, the count's own is not needed and becomes poison.
pub(super) fn count_guarded_for_zero(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (body, facts) = (&*editor.body, editor.facts());
    let [condition, if_true, if_false] = body.leading_operands(op);
    let test = facts.comparison(condition).filter(|it| it.predicate.is_equality())?;
    let (if_zero, arm) =
        if test.predicate == IntPredicate::Eq { (if_true, if_false) } else { (if_false, if_true) };
    let cast =
        body.defining_op(arm).filter(|&it| matches!(body.opcode(it), Opcode::ZExt | Opcode::Trunc));
    let count = body.defining_op(cast.map_or(arm, |cast| body.operand(cast, 0)))?;
    let has_choice = matches!(body.opcode(count), Opcode::Ctlz | Opcode::Cttz);
    if !has_choice && body.opcode(count) != Opcode::Ctpop
        || !tests_for_zero(&facts, test, body.operand(count, 0))
    {
        return None;
    }
    let of_zero = if has_choice { facts.width(body.result(count))? } else { 0 };
    if facts.int(if_zero).is_some_and(|it| it.to_u32_saturating() == of_zero) {
        if has_choice {
            editor.body.set_operand(count, 1, Value::FALSE);
        }
        cast.into_iter()
            .chain([count])
            .for_each(|it| scope.drop_poison_annotations(editor.body, it));
        return Some(Change::Replace(arm));
    }
    let is_private = body.has_one_use(arm) && body.has_one_use(body.result(count));
    // An `undef` could pass the test and then be zero.
    let is_sure = || facts.is_never_undef(body.operand(count, 0));
    (has_choice && is_private && body.operand(count, 1) == Value::FALSE && is_sure()).then(|| {
        editor.body.set_operand(count, 1, Value::TRUE);
        scope.drop_undefined_behaviour_annotations(editor.body, count);
        Change::Updated
    })
}

/// Whether the operands of `test` are equal just where `value` is zero.
fn tests_for_zero(
    facts: &Facts<'_>,
    Comparison { left, right, .. }: Comparison,
    value: Value,
) -> bool {
    let is_difference = |opcode| {
        facts
            .operands_of(value, opcode)
            .is_some_and(|it| it == [left, right] || it == [right, left])
    };
    let undoes_offset =
        |(source, offset): (Value, Int)| source == left && facts.int(right) == Some(-offset);
    left == value && facts.is_zero(right)
        || is_difference(Opcode::Xor)
        || is_difference(Opcode::Sub)
        || facts.with_constant(value, Opcode::Add).is_some_and(undoes_offset)
}

/// `select (x > 1), 1 << (32 - ctlz(x - 1)), 1` --> `1 << (-ctlz(x - 1) & 31)`, the next power of
/// two, which is 1 anyway where the count is 0 or 32.
pub(super) fn power_of_two_ceiling(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (body, facts) = (&*editor.body, editor.facts());
    let [condition, if_true, if_false] = body.leading_operands(op);
    let is_one = |value| facts.int(value).is_some_and(|it| it.is_one());
    let power = if is_one(if_true) { if_false } else { is_one(if_false).then_some(if_true)? };
    let [one, amount] = facts.operands_of(power, Opcode::Shl)?;
    let [whole, zeros] = facts.operands_of(amount, Opcode::Sub)?;
    let (count, width) = (body.defined_by(zeros, Opcode::Ctlz)?, facts.width(zeros)?);
    if !is_one(one)
        || facts.int(whole)?.to_u32_saturating() != width
        || !width.is_power_of_two()
        || !body.has_one_use(power)
        || !body.has_one_use(amount)
    {
        return None;
    }
    let (tested, excluded) =
        facts.region(facts.comparison(condition)?.with_truth(power == if_false))?;
    let counted = body.operand(count, 0);
    let step = body.defining_op(counted).filter(|_| counted != tested);
    let excluded = match step.map(|step| (body.opcode(step), body.operands(step))) {
        None if counted == tested => excluded,
        Some((Opcode::Add, &[source, offset])) if source == tested => {
            excluded.offset(&facts.int(offset)?)
        }
        Some((Opcode::Sub, &[minuend, source])) if source == tested => {
            excluded.neg().offset(&facts.int(minuend)?)
        }
        Some(_) if facts.negated(counted) == Some(tested) => excluded.not(),
        _ => return None,
    };
    Range::exact_region(IntPredicate::Sle, &Int::zero(width))
        .contains_range(&excluded)
        .then_some(())?;

    editor.body.set_operand(count, 1, Value::FALSE);
    step.into_iter().chain([count]).for_each(|it| scope.drop_poison_annotations(editor.body, it));
    let zero = editor.int(editor.body.ty(zeros), Int::zero(width));
    let negated = editor.binary(Opcode::Sub, Flags::empty(), zero, zeros);
    let amount = editor.binary_with(Opcode::And, negated, Int::new(width, (width - 1).into()));
    Some(Change::Replace(editor.binary(Opcode::Shl, Flags::empty(), one, amount)))
}
