//! States on an instruction what is known of its operands, so that it outlives the reasons.

use foldwright_ir::{CallSite, Detail, Flags, Op, Opcode};
use foldwright_num::{Int, Overflow};
use foldwright_rewrite::{Change, Editor, Facts};

use crate::Scope;
use crate::module::{Attribute, AttributeKind, Slot};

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
    // A shift by the width or more is poison with or without a flag.
    let most_shifted = || {
        let most = facts.known_bits(right()).unsigned_max();
        most.to_u32_saturating().min(most.width() - 1)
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
        (Opcode::ZExt | Opcode::UiToFp, _) => {
            is_too_large_if_negative(facts, op) || facts.is_non_negative(left)
        }
        (Opcode::Trunc, Flags::NUW) => {
            bits_cut() <= Some(facts.known_bits(left).min_leading_zeros())
        }
        (Opcode::Trunc, _) => bits_cut() < Some(facts.sign_bits(left)),
        _ => false,
    }
}

/// Whether an extension is only the amount of a shift, which a set sign bit would make poison.
fn is_too_large_if_negative(facts: &Facts<'_>, extension: Op) -> bool {
    let body = facts.body;
    let amount = body.result(extension);
    let widths = facts.width(body.operand(extension, 0)).zip(facts.width(amount));
    body.sole_user(amount)
        .is_some_and(|user| body.opcode(user).is_shift() && body.operand(user, 0) != amount)
        && widths.is_some_and(|(from, to)| from > to.next_power_of_two().ilog2())
}

/// `ctpop(x)` --> `range(i32 0, 33) ctpop(x)`: bits alone cannot say that a count is at most 32.
pub(super) fn state_range_of_count(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (body, module) = (&*editor.body, scope.module);
    let site = body.call_site(op)?;
    if module.attributes.at(site.attributes, Slot::Result).has(AttributeKind::Range) {
        return None;
    }
    let known = editor.facts().known_bits(body.operand(op, 0));
    let (least, most) = match body.opcode(op) {
        Opcode::Ctlz => (known.min_leading_zeros(), known.max_leading_zeros()),
        Opcode::Cttz => (known.min_trailing_zeros(), known.max_trailing_zeros()),
        _ => (known.min_count_ones(), known.max_count_ones()),
    };
    let count = |count: u32| Int::new(known.width(), count.into());
    if least == most {
        let ty = body.result_type(op);
        return Some(Change::Replace(editor.int(ty, count(least))));
    }
    // In one bit, the range would wrap round to itself.
    (known.width() > 1).then(|| {
        let range = Attribute::Range(count(least), count(most + 1));
        let attributes = module.with_attribute(site.attributes, Slot::Result, range);
        editor.body.set_detail(op, Detail::Call(CallSite { attributes, ..site }));
        Change::Updated
    })
}
