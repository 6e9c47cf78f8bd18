//! States on an instruction what is known of its operands, so that it outlives the reasons.

use foldwright_ir::{Flags, Op, Opcode};
use foldwright_num::Overflow;
use foldwright_rewrite::{Change, Editor, Facts};

use crate::Scope;

/// `add (zext a), (zext b)` --> `add nuw nsw ...`, and likewise for each flag that is a promise.
pub(super) fn infer_flags(_: Scope<'_>, editor: &mut Editor<'_, '_>, op: Op) -> Option<Change> {
    let (opcode, present) = (editor.body.opcode(op), editor.body.flags(op));
    let facts = editor.facts();
    let missing = opcode.allowed_flags().difference(present);
    let found: Flags = missing.iter().filter(|&flag| holds(&facts, op, flag)).collect();
    (!found.is_empty()).then(|| {
        editor.body.set_flags(op, present | found);
        Change::Updated
    })
}

fn holds(facts: &Facts<'_>, op: Op, flag: Flags) -> bool {
    let body = facts.body;
    let (opcode, left) = (body.opcode(op), body.operand(op, 0));
    let right = || body.operand(op, 1);
    let most_shifted = || {
        // A longer shift is poison whatever the flags.
        let amount = facts.known_bits(right());
        amount.unsigned_max().to_u32_saturating().min(amount.width() - 1)
    };
    let bits_cut = || Some(facts.width(left)? - facts.width(body.result(op))?);
    match (opcode, flag) {
        (Opcode::Add | Opcode::Sub | Opcode::Mul, _) => {
            let keeps_sign = || {
                opcode != Opcode::Sub
                    && body.flags(op).contains(Flags::NSW)
                    && facts.is_non_negative(right())
                    && facts.is_non_negative(left)
            };
            facts.overflow(opcode, flag == Flags::NSW, left, right()) == Overflow::Never
                || flag == Flags::NUW && keeps_sign()
        }
        (Opcode::Shl, Flags::NUW) => most_shifted() <= facts.known_bits(left).min_leading_zeros(),
        (Opcode::Shl, _) => most_shifted() < facts.sign_bits(left),
        (Opcode::LShr | Opcode::AShr, _) => {
            facts.operands_of(left, Opcode::Shl).is_some_and(|[_, amount]| amount == right())
                || most_shifted() <= facts.known_bits(left).min_trailing_zeros()
        }
        (Opcode::Or, _) => {
            (facts.known_bits(right()).zero | facts.known_bits(left).zero).is_all_ones()
        }
        (Opcode::ZExt, _) => facts.is_non_negative(left) || is_only_an_amount(facts, op),
        (Opcode::UiToFp, _) => facts.is_non_negative(left),
        (Opcode::Trunc, Flags::NUW) => {
            bits_cut() <= Some(facts.known_bits(left).min_leading_zeros())
        }
        (Opcode::Trunc, _) => bits_cut() < Some(facts.sign_bits(left)),
        _ => false,
    }
}

/// Whether an extension is only the amount of a shift, which a negative source would make poison.
fn is_only_an_amount(facts: &Facts<'_>, extension: Op) -> bool {
    let (body, result) = (facts.body, facts.body.result(extension));
    let is_amount = |user| body.opcode(user).is_shift() && body.operand(user, 1) == result;
    let widths = facts.width(body.operand(extension, 0)).zip(facts.width(result));
    body.sole_user(result).is_some_and(is_amount)
        && widths.is_some_and(|(from, to)| from > to.next_power_of_two().ilog2())
}
