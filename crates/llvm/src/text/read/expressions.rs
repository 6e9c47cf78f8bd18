//! The checks on constant expressions, whose operands have been read.

use foldwright_ir::{ConstantKind, Detail, Opcode, Type, TypeKind, Value};
use foldwright_num::Int;

use super::constants::Operator;
use super::cursor::{Result, fail};
use super::parser::Parser;
use crate::verify::is_valid_cast;

/// The longest vector that is kept or printed lane by lane, though its text may be short.
pub(super) const MOST_LANES: u32 = 1 << 20;

impl Parser<'_> {
    /// Checks and folds an expression. The rest of a cast is still to be read.
    pub fn expression(
        &mut self,
        operator: &Operator,
        operands: &[Value],
        offset: usize,
    ) -> Result<Value> {
        let (module, context, opcode) = (self.module, self.context, operator.opcode);
        let ty = |value| module.constant_type(value);
        let is_vector = |value| context.is_vector(ty(value));
        let folded = match (opcode, operands) {
            (_, &[operand]) if opcode.is_cast() => {
                self.text.expect_word("to")?;
                let target = self.ty()?;
                self.text.expect(b')')?;
                is_valid_cast(module, opcode, ty(operand), target)
                    .then(|| module.constant_cast(opcode, operand, target))
            }
            (_, &[left, right]) if opcode.is_binary() => (ty(left) == ty(right)
                && context.scalar(ty(left)).is_int())
            .then(|| module.constant_binary(opcode, operator.flags, left, right)),
            (Opcode::ExtractElement, &[vector, index]) => (is_vector(vector) && ty(index).is_int())
                .then(|| module.constant_extract_element(vector, index)),
            (Opcode::InsertElement, &[vector, lane, index]) => {
                (is_vector(vector) && context.scalar(ty(vector)) == ty(lane) && ty(index).is_int())
                    .then(|| module.constant_insert_element(vector, lane, index))
            }
            (Opcode::ShuffleVector, &[left, right, mask]) => {
                let lanes = self.shuffle_mask(ty(left), ty(right), mask, offset)?;
                Some(module.constant_shuffle(left, right, mask, &lanes))
            }
            (Opcode::Gep, [_, ..]) => self.address_expression(operator, operands, offset)?,
            _ => None,
        };
        let invalid = || format!("invalid operands for a constant '{}'", opcode.name());
        folded.map_or_else(|| fail(offset, invalid()), Ok)
    }

    fn address_expression(
        &self,
        operator: &Operator,
        operands: &[Value],
        offset: usize,
    ) -> Result<Option<Value>> {
        let (module, context) = (self.module, self.context);
        let (base, indices) = (module.constant_type(operands[0]), &operands[1..]);
        let (Some(indexed), Some(space)) = (operator.indexed, context.scalar(base).address_space())
        else {
            return fail(offset, "the base of 'getelementptr' must be a pointer");
        };
        let types = || operands.iter().map(|&operand| module.constant_type(operand));
        let shapes = types().filter(|&ty| context.is_vector(ty));
        let mut shapes = shapes.map(|ty| context.with_scalar(ty, Type::I1));
        let first_shape = shapes.next();
        if first_shape.and_then(|shape| context.fixed_lanes(shape)) > Some(MOST_LANES) {
            return fail(
                offset,
                format!("a constant vector of addresses has at most {MOST_LANES} lanes"),
            );
        }
        if !types().skip(1).all(|ty| context.scalar(ty).is_int())
            || shapes.any(|shape| Some(shape) != first_shape)
        {
            return Ok(None);
        }
        if !indices.is_empty() && module.layout_of(indexed).is_none() {
            return fail(offset, "'getelementptr' cannot index a type that has no size");
        }
        let width = module.data_layout.index_bits(space);
        let in_range = (operator.in_range.as_ref())
            .map(|(lower, upper)| (lower.sext_or_trunc(width), upper.sext_or_trunc(width)));
        if in_range.as_ref().is_some_and(|(lower, upper)| lower.signed_cmp(upper).is_ge()) {
            return fail(offset, "the end of 'inrange' must be greater than its start");
        }
        Ok(module.constant_gep(indexed, operator.flags, operands, in_range))
    }

    /// The lanes that `mask` picks from two vectors of these types.
    pub fn shuffle_mask(
        &self,
        left: Type,
        right: Type,
        mask: Value,
        offset: usize,
    ) -> Result<Vec<u32>> {
        let context = self.context;
        let invalid = || fail(offset, "invalid operands for 'shufflevector'");
        let (
            TypeKind::Vector { lanes: source_lanes, scalable, .. },
            Some(TypeKind::Vector { element: Type::I32, lanes, scalable: mask_is_scalable }),
        ) = (context.kind(left), context.constant(mask).map(|mask| context.kind(mask.ty)))
        else {
            return invalid();
        };
        let is_uniform = context.is_zero(mask) || context.is_undef_or_poison(mask);
        if left != right || scalable != mask_is_scalable || (scalable && !is_uniform) {
            return invalid();
        }
        if lanes > MOST_LANES {
            return fail(offset, format!("a shuffle has at most {MOST_LANES} lanes"));
        }
        let pick = |index| match context.element(mask, index)? {
            lane if context.is_undef_or_poison(lane) => Some(Detail::POISON_LANE),
            lane => (context.as_int(lane)?.to_u64())
                .filter(|&lane| lane < 2 * u64::from(source_lanes))
                .map(|lane| lane as u32),
        };
        let picked: Option<_> = (0..if scalable { 1 } else { lanes.into() }).map(pick).collect();
        picked.map_or_else(invalid, Ok)
    }

    /// Checks a `ptrauth`, and fills in the operands that it leaves out.
    pub fn signed_pointer(&self, operands: &[Value], offset: usize) -> Result<Value> {
        let (module, context) = (self.module, self.context);
        let defaults =
            [context.int(Int::zero(64)), context.zero(Type::PTR), context.zero(Type::PTR)];
        let Some(omitted) = operands.len().checked_sub(2).and_then(|given| defaults.get(given..))
        else {
            return fail(offset, "'ptrauth' takes two to five operands");
        };
        let operands = [operands, omitted].concat();
        let is_int = |index: usize, width| {
            context.as_int(operands[index]).is_some_and(|number| number.width() == width)
        };
        let is_pointer = |index: usize| module.constant_type(operands[index]).is_pointer();
        if !(is_pointer(0) && is_int(1, 32) && is_int(2, 64) && is_pointer(3) && is_pointer(4)) {
            return fail(offset, "'ptrauth' takes a pointer, an i32, an i64 and two pointers");
        }
        let ty = module.constant_type(operands[0]);
        Ok(context.intern_constant(ty, ConstantKind::PtrAuth(operands.into())))
    }
}
