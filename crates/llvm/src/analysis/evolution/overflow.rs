//! Proves that one instruction's arithmetic does not overflow.

use foldwright_ir::{Block, Opcode, Value};
use foldwright_num::{Int, IntPredicate, Overflow};
use foldwright_rewrite::overflow_of_ranges;

use super::guards::Relation;
use super::{Evolution, Expr, Wrap};

/// Wider arithmetic is not checked, since the proof works at twice the width.
const WIDEST: u32 = 256;

impl Evolution<'_, '_> {
    /// Whether a sum, a difference or a product that is computed in `block` fits its type, for
    /// any operands that equal their expressions.
    pub(crate) fn cannot_overflow(
        &mut self,
        opcode: Opcode,
        signed: bool,
        operands: [Value; 2],
        block: Block,
    ) -> bool {
        let Some((left, right)) = self.of(operands[0]).zip(self.of(operands[1])) else {
            return false;
        };
        let ranges = [left, right].map(|it| self.range(it, signed));
        if overflow_of_ranges(opcode, signed, &ranges[0], &ranges[1]) == Overflow::Never {
            return true;
        }
        let amount = self.as_constant(right).cloned();
        let room = amount.and_then(|amount| self.room_for(opcode, signed, left, &amount));
        room.is_some_and(|it| self.is_known_at(it.predicate, it.left, it.right, block))
            || self.commutes_with_extension(opcode, signed, left, right)
    }

    /// Whether the arithmetic gives the same at twice the width.
    fn commutes_with_extension(
        &mut self,
        opcode: Opcode,
        signed: bool,
        left: Expr,
        right: Expr,
    ) -> bool {
        let (wide, result) = (2 * self.width(left), self.arithmetic(opcode, left, right));
        let may_extend = self.cannot_wrap(result, Wrap::of_sign(signed))
            || !signed && self.cannot_wrap(result, Wrap::NUSW);
        may_extend && wide <= 2 * WIDEST && {
            let [left, right, result] =
                [left, right, result].map(|it| self.extend(it, wide, signed));
            result == self.arithmetic(opcode, left, right)
        }
    }

    fn arithmetic(&mut self, opcode: Opcode, left: Expr, right: Expr) -> Expr {
        match opcode {
            Opcode::Add => self.add(left, right),
            Opcode::Sub => self.subtract(left, right),
            _ => self.multiply(left, right),
        }
    }

    /// What holds of `left` just where `amount` can be added to it, or taken from it.
    pub(super) fn room_for(
        &mut self,
        opcode: Opcode,
        signed: bool,
        left: Expr,
        amount: &Int,
    ) -> Option<Relation> {
        let width = amount.width();
        let (least, greatest) = match signed {
            true => (Int::signed_min(width), Int::signed_max(width)),
            false => (Int::zero(width), Int::all_ones(width)),
        };
        let change = match opcode {
            Opcode::Add => amount.clone(),
            Opcode::Sub => -amount,
            _ => return None,
        };
        let rises = (opcode == Opcode::Add) != (signed && amount.is_negative());
        let (fits, limit) =
            if rises { (IntPredicate::Ule, greatest) } else { (IntPredicate::Uge, least) };
        let predicate = if signed { fits.signed() } else { fits };
        Some(Relation { predicate, left, right: self.constant(&limit - &change) })
    }
}
