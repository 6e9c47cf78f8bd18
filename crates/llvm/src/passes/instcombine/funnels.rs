//! Recognises two shifts by related amounts that make a funnel shift or a rotation.

use foldwright_ir::{NewOp, Op, Opcode, Position, Value};
use foldwright_num::IntPredicate;
use foldwright_rewrite::{Change, Editor, Facts};

use crate::Scope;

/// How many masks, casts and negations an amount is followed through.
const MOST_STEPS: usize = 5;

/// `shl x, n | lshr y, (32 - n)` --> `fshl x, y, n`, `shl x, (n & 31) | lshr x, (-n & 31)` -->
/// `fshl x, x, n`, and either of them done in a wider type and truncated.
pub(super) fn funnel_shift(_: Scope<'_>, editor: &mut Editor<'_, '_>, op: Op) -> Option<Change> {
    let facts = editor.facts();
    let (body, ty) = (facts.body, facts.body.result_type(op));
    let join = match body.opcode(op) {
        Opcode::Trunc => body
            .defined_by(body.operand(op, 0), Opcode::Or)
            .filter(|&it| body.has_one_use(body.result(it)))?,
        _ => op,
    };
    let halves: [Value; 2] = body.leading_operands(join);
    let shift = |opcode| {
        halves
            .into_iter()
            .find_map(|half| facts.operands_of(half, opcode).filter(|_| body.has_one_use(half)))
    };
    let ([high, up], [low, down]) = (shift(Opcode::Shl)?, shift(Opcode::LShr)?);
    let (width, wide) = (facts.width(body.result(op))?, facts.width(low)?);
    if up.is_constant() || down.is_constant() {
        return None;
    }
    // In its own type a shift by the width is poison; in a wider one it shifts everything out.
    let is_short = |amount| {
        width == wide || facts.known_bits(amount).unsigned_max().to_u32_saturating() < width
    };
    let completes = |amount, rest| {
        is_rest_of_width(&facts, width, amount, rest, width == wide)
            && (high == low || is_short(amount))
    };
    let is_rotation =
        || high == low && body.opcode(join) == Opcode::Or && is_short(up) && is_short(down);
    let (opcode, amount) = match (completes(up, down), completes(down, up)) {
        (true, _) => (Opcode::Fshl, up),
        (_, true) => (Opcode::Fshr, down),
        _ if !width.is_power_of_two() => return None,
        _ => match [up, down].map(|amount| residue(&facts, width, amount)) {
            [(one, false), (other, true)] if one == other && is_rotation() => (Opcode::Fshl, up),
            [(one, true), (other, false)] if one == other && is_rotation() => (Opcode::Fshr, down),
            _ => return None,
        },
    };
    if width < wide && facts.known_bits(low).min_leading_zeros() < wide - width {
        return None;
    }
    let first = editor.resize(high, ty, false);
    let second = if high == low { first } else { editor.resize(low, ty, false) };
    let amount = editor.resize(amount, ty, false);
    Some(Change::Replace(editor.build(NewOp::new(opcode, &[first, second, amount]), ty)))
}

/// Whether `rest` is `width - amount`, which may be worked out before both are extended.
fn is_rest_of_width(
    facts: &Facts<'_>,
    width: u32,
    amount: Value,
    rest: Value,
    may_extend: bool,
) -> bool {
    let sources =
        facts.operands_of(amount, Opcode::ZExt).zip(facts.operands_of(rest, Opcode::ZExt));
    let ([amount], [rest]) = sources.filter(|_| may_extend).unwrap_or(([amount], [rest]));
    facts.operands_of(rest, Opcode::Sub).is_some_and(|[whole, taken]| {
        taken == amount && facts.int(whole).is_some_and(|it| it.to_u32_saturating() == width)
    })
}

/// A value to which `amount` is equal modulo `width`, a power of two, and whether only once negated.
fn residue(facts: &Facts<'_>, width: u32, mut amount: Value) -> (Value, bool) {
    let (bits, mut is_negated) = (width.ilog2(), false);
    for _ in 0..MOST_STEPS {
        let Some(op) = facts.definition(amount) else { break };
        amount = match (facts.body.opcode(op), facts.body.operands(op)) {
            (Opcode::ZExt | Opcode::SExt | Opcode::Trunc, &[source])
                if facts.width(source) >= Some(bits) =>
            {
                source
            }
            (Opcode::And, &[source, mask])
                if facts.int(mask).is_some_and(|it| it.trailing_ones() >= bits) =>
            {
                source
            }
            (Opcode::Sub, &[whole, source])
                if facts.int(whole).is_some_and(|it| it.trailing_zeros() >= bits) =>
            {
                is_negated = !is_negated;
                source
            }
            _ => break,
        };
    }
    (amount, is_negated)
}

/// `select (n == 0), x, fshl(x, y, n)` --> `fshl(x, freeze y, n)`. The guard kept a plain shift
/// from going the whole width.
pub(super) fn needless_guard(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let [condition, kept, shifted] = facts.body.leading_operands(op);
    let funnel = facts
        .definition(shifted)
        .filter(|&it| matches!(facts.body.opcode(it), Opcode::Fshl | Opcode::Fshr))?;
    let test = facts
        .comparison(condition)
        .filter(|it| it.predicate == IntPredicate::Eq && facts.is_zero(it.right))?;
    let lost_index = usize::from(facts.body.opcode(funnel) == Opcode::Fshl);
    let [own, lost, amount] =
        [1 - lost_index, lost_index, 2].map(|it| facts.body.operand(funnel, it));
    let width = facts.width(shifted)?;
    let is_tested = amount == test.left
        || facts.operands_of(amount, Opcode::ZExt) == Some([test.left])
        || width.is_power_of_two()
            && residue(&facts, width, amount).0 == residue(&facts, width, test.left).0;
    let is_lost_harmless = lost == kept || facts.is_never_poison(lost);
    if own != kept
        || !is_tested
        || !facts.poison_implies(amount, condition)
        || !is_lost_harmless && !facts.body.has_one_use(shifted)
    {
        return None;
    }
    if !is_lost_harmless {
        let ty = editor.body.ty(lost);
        let frozen =
            editor.build_at(Position::Before(funnel), NewOp::new(Opcode::Freeze, &[lost]), ty);
        editor.body.set_operand(funnel, lost_index, frozen);
    }
    scope.drop_poison_annotations(editor.body, funnel);
    Some(Change::Replace(shifted))
}

/// `fshl undef, x, 7` --> `fshl 0, x, 7`, which is one shift.
pub(super) fn undefined_half(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let index = editor.body.operands(op)[..2].iter().position(|&it| scope.context.is_undef(it))?;
    editor.body.operand(op, 2).is_constant().then(|| {
        editor.body.set_operand(op, index, scope.context.zero(editor.body.result_type(op)));
        Change::Updated
    })
}
