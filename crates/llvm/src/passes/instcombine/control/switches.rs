//! Undoes on the cases of a switch what was done to its value.

use foldwright_ir::{Flags, Op, Opcode, Type, Value};
use foldwright_num::{Int, Range};
use foldwright_rewrite::{Change, Editor};

use crate::Scope;

fn numbers<'a>(scope: Scope<'a>, cases: &'a [Value]) -> impl Iterator<Item = &'a Int> {
    cases.iter().filter_map(move |&case| scope.context.as_int(case))
}

/// Makes a switch test `tested`, with each case changed by `undo`.
fn retarget(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    tested: Value,
    undo: impl Fn(&Int) -> Int,
) -> Change {
    let cases =
        numbers(scope, &editor.body.operands(editor.at)[1..]).map(|it| scope.context.int(undo(it)));
    let operands: Vec<Value> = [tested].into_iter().chain(cases).collect();
    editor.body.set_operands(editor.at, &operands);
    Change::Updated
}

/// `switch (%x + 4) [5: %a]  -->  switch %x [1: %a]`, and so for all that can be undone.
pub fn switch_on_invertible(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    switch: Op,
) -> Option<Change> {
    let (&tested, cases) = editor.body.operands(switch).split_first()?;
    let source = editor.body.defining_op(tested)?;
    let (opcode, flags) = (editor.body.opcode(source), editor.body.flags(source));
    let constant = |value| scope.context.as_int(value);
    let all_cases = |test: &dyn Fn(&Int) -> bool| numbers(scope, cases).all(test).then_some(());
    Some(match (opcode, editor.body.operands(source)) {
        (Opcode::Add, &[inner, offset]) => {
            let offset = constant(offset)?;
            retarget(scope, editor, inner, |case| case - offset)
        }
        (Opcode::Sub, &[minuend, inner]) => {
            let minuend = constant(minuend)?;
            retarget(scope, editor, inner, |case| minuend - case)
        }
        (Opcode::Xor, &[inner, mask]) => {
            let mask = constant(mask)?;
            retarget(scope, editor, inner, |case| case ^ mask)
        }
        (Opcode::Shl, &[mut inner, amount]) => {
            let width = constant(amount)?.width();
            let amount = Some(constant(amount)?.to_u32_saturating()).filter(|&it| it < width)?;
            all_cases(&|case| case.trailing_zeros() >= amount)?;
            if !flags.intersects(Flags::NO_WRAP) {
                editor.body.has_one_use(tested).then_some(())?;
                inner =
                    editor.binary_with(Opcode::And, inner, Int::low_bits(width, width - amount));
            }
            let is_signed = flags.contains(Flags::NSW);
            retarget(scope, editor, inner, |case| {
                if is_signed { case.ashr(amount) } else { case.lshr(amount) }
            })
        }
        (Opcode::ZExt | Opcode::SExt, &[inner]) => {
            let width = editor.body.ty(inner).int_width()?;
            let needed_bits =
                if opcode == Opcode::ZExt { Int::active_bits } else { Int::significant_bits };
            all_cases(&|case| needed_bits(case) <= width)?;
            retarget(scope, editor, inner, |case| case.trunc(width))
        }
        _ => return None,
    })
}

/// `switch (%x < 9 ? %x : 99) [1: %a]  -->  switch %x [1: %a]`: both ways, the rest goes to the default.
pub fn switch_on_clamped(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    switch: Op,
) -> Option<Change> {
    let (&tested, cases) = editor.body.operands(switch).split_first()?;
    let facts = editor.facts();
    let [condition, on_true, on_false] = facts.operands_of(tested, Opcode::Select)?;
    let (kept, constant) =
        if on_true.is_constant() { (on_false, on_true) } else { (on_true, on_false) };
    let comparison = facts.comparison(condition)?.with_truth(kept == on_true).with_left(kept)?;
    let passing =
        Range::exact_region(comparison.predicate, scope.context.as_int(comparison.right)?);
    let is_default = scope.context.as_int(constant).is_some() && !cases.contains(&constant);
    (is_default && numbers(scope, cases).all(|case| passing.contains(case))).then(|| {
        editor.body.set_operand(switch, 0, kept);
        Change::Updated
    })
}

/// `switch i64 (%x & 255) [1: %a]  -->  switch i8 (trunc ...) [1: %a]`
pub fn narrow_switch(scope: Scope<'_>, editor: &mut Editor<'_, '_>, switch: Op) -> Option<Change> {
    let (&tested, cases) =
        editor.body.operands(switch).split_first().filter(|it| !it.0.is_constant())?;
    let known = editor.facts().known_bits(tested);
    let zeros =
        numbers(scope, cases).map(Int::leading_zeros).fold(known.zero.leading_ones(), u32::min);
    let ones =
        numbers(scope, cases).map(Int::leading_ones).fold(known.one.leading_ones(), u32::min);
    let width = Some(known.width() - zeros.max(ones)).filter(|&it| it > 0 && it < known.width())?;
    editor.host.may_change_type(editor.body.ty(tested), Type::int(width)).then(|| {
        let narrow = editor.cast(Opcode::Trunc, tested, Type::int(width));
        retarget(scope, editor, narrow, |case| case.trunc(width))
    })
}
