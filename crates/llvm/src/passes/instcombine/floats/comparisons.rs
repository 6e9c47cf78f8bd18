//! Comparisons of floats, worked out on the four outcomes that a predicate accepts or refuses.

use foldwright_ir::{Flags, NewOp, Op, Opcode, Predicate, Value};
use foldwright_num::FloatPredicate::{self, Oeq, Ogt, Olt, Ord, Uno};
use foldwright_num::{Float, FloatClasses as Classes};
use foldwright_rewrite::eval::Subnormals;
use foldwright_rewrite::{Change, Editor};

use super::build::{never_flushes, number};
use crate::Scope;

/// The predicate that says of one comparison what `predicate` says of another, where the outcomes
/// less, equal and greater of the first are `images` for the second. NaNs stay unordered.
fn preimage(predicate: FloatPredicate, images: [FloatPredicate; 3]) -> FloatPredicate {
    let pairs = [Olt, Oeq, Ogt].into_iter().zip(images).chain([(Uno, Uno)]);
    let accepted = pairs.filter(|&(_, image)| predicate.and(image) == image);
    FloatPredicate::from_outcomes(accepted.map(|(outcome, _)| outcome as u8).sum())
}

fn rewrite(
    editor: &mut Editor<'_, '_>,
    predicate: FloatPredicate,
    flags: Flags,
    operands: [Value; 2],
) -> Change {
    let new = NewOp::new(Opcode::FCmp, &operands).predicate(Predicate::Float(predicate));
    editor.rewrite_as(new.flags(flags))
}

/// `fcmp olt x, inf` --> `fcmp one x, inf`, `fcmp ord x, 1.0` --> `fcmp ord x, 0.0`, and
/// `fcmp P x, -0.0` --> `fcmp P x, 0.0`.
pub(super) fn canonical_float_bound(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let (predicate, [subject, bound]) = facts.float_comparison(facts.body.result(op))?;
    let (flags, zero) = (facts.body.flags(op), scope.context.zero(facts.body.ty(subject)));
    let only_asks_for_nans = matches!(predicate, Ord | Uno);
    if bound == zero || !bound.is_constant() && !only_asks_for_nans {
        return None;
    }
    let classes = facts.float_classes(bound);
    if only_asks_for_nans && !facts.float_classes(subject).intersects(Classes::NAN) {
        return Some(rewrite(editor, predicate, flags, [bound, zero]));
    }
    if Classes::ZERO.contains(classes) || only_asks_for_nans && !classes.intersects(Classes::NAN) {
        return Some(rewrite(editor, predicate, flags, [subject, zero]));
    }
    let canonical = match classes {
        Classes::POSITIVE_INFINITY => preimage(predicate, [Olt, Oeq, Olt]),
        Classes::NEGATIVE_INFINITY => preimage(predicate, [Ogt, Oeq, Ogt]),
        _ => predicate,
    };
    (canonical != predicate).then(|| rewrite(editor, canonical, flags, [subject, bound]))
}

/// `fcmp ogt (fabs x), 0.0` --> `fcmp one x, 0.0`, and likewise for `sqrt x` and `C / x`.
pub(super) fn compare_before_function(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let (predicate, [subject, bound]) = facts.float_comparison(facts.body.result(op))?;
    let (function, bound) = (facts.definition(subject)?, number(&facts, bound)?);
    let (mut flags, own_flags) = (facts.body.flags(op), facts.body.flags(function));
    let (source, images) = match (facts.body.opcode(function), facts.body.inputs(function)) {
        (Opcode::FAbs, &[source]) if bound.is_zero() => (source, [Ogt, Oeq, Ogt]),
        // Where subnormal numbers are read as zero, nothing else is below the normal ones.
        (Opcode::FAbs, &[source]) if bound == Float::smallest_normal(bound.kind()) => {
            let input = facts.subnormal_mode(source).input;
            let flushes = matches!(input, Subnormals::PreserveSign | Subnormals::PositiveZero);
            let accepts = |outcome| predicate.and(outcome) == outcome;
            (flushes && accepts(Oeq) == accepts(Ogt)).then_some((source, [Ogt, Olt, Ogt]))?
        }
        (Opcode::Sqrt, &[source]) if bound.is_zero() => {
            // The root of negative infinity is no infinity.
            flags -= Flags::NINF - own_flags;
            (source, [Uno, Oeq, Ogt])
        }
        (Opcode::FDiv, &[dividend, source])
            if bound.is_zero() && own_flags.contains(Flags::NINF) =>
        {
            // A smaller dividend could give a quotient that rounds to zero. A zero divisor is poison.
            let dividend =
                number(&facts, dividend).filter(|it| it.is_normal() && it.ilogb() >= Some(0))?;
            never_flushes(&facts, source).then_some(())?;
            (source, if dividend.is_negative() { [Ogt, Oeq, Olt] } else { [Olt, Oeq, Ogt] })
        }
        _ => return None,
    };
    let zero = scope.context.zero(facts.body.ty(source));
    Some(rewrite(editor, preimage(predicate, images), flags, [source, zero]))
}

/// `fcmp P (canonicalize x), y` --> `fcmp P x, y`.
pub(super) fn compare_before_canonicalize(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let (index, [source]) = (0..2).find_map(|index| {
        Some((index, facts.operands_of(facts.body.operand(op, index), Opcode::Canonicalize)?))
    })?;
    // What `canonicalize` flushes, the comparison must flush too.
    let mode = facts.subnormal_mode(source);
    let flushes = matches!(mode.input, Subnormals::PreserveSign | Subnormals::PositiveZero);
    (flushes || mode.output == Subnormals::Ieee).then_some(())?;
    editor.body.set_operand(op, index, source);
    Some(Change::Updated)
}
