//! The checks on constant expressions, for the readers of text and of bitcode.

use foldwright_ir::{ConstantKind, Detail, Flags, Opcode, Type, TypeKind, Value};
use foldwright_num::Int;

use super::Module;
use crate::verify::is_valid_cast;

type Result<T> = std::result::Result<T, String>;

/// The operator of a constant expression, with what precedes its operands.
pub struct Operator {
    pub opcode: Opcode,
    pub flags: Flags,
    pub indexed: Option<Type>,
    pub in_range: Option<(Int, Int)>,
}

/// Whether an operation may still be a constant expression.
pub fn has_constant_form(opcode: Opcode) -> bool {
    use Opcode::{
        Add, AddrSpaceCast, Bitcast, ExtractElement, Gep, InsertElement, IntToPtr, PtrToAddr,
        PtrToInt, ShuffleVector, Sub, Trunc, Xor,
    };
    matches!(opcode, Add | Sub | Xor | Gep | ExtractElement | InsertElement | ShuffleVector)
        || matches!(opcode, Trunc | PtrToInt | PtrToAddr | IntToPtr | Bitcast | AddrSpaceCast)
}

/// The longest vector that is kept or printed lane by lane, though its text may be short.
pub const MOST_LANES: u32 = 1 << 20;

impl Module {
    /// Checks and folds an expression. Only a cast has a `target`.
    pub(crate) fn checked_expression(
        &self,
        operator: &Operator,
        operands: &[Value],
        target: Type,
    ) -> Result<Value> {
        let (context, opcode) = (&*self.context, operator.opcode);
        let ty = |value| self.constant_type(value);
        let is_vector = |value| context.is_vector(ty(value));
        let folded = match (opcode, operands) {
            (_, &[operand]) if opcode.is_cast() => is_valid_cast(self, opcode, ty(operand), target)
                .then(|| self.constant_cast(opcode, operand, target)),
            (_, &[left, right]) if opcode.is_binary() => (ty(left) == ty(right)
                && context.scalar(ty(left)).is_int())
            .then(|| self.constant_binary(opcode, operator.flags, left, right)),
            (Opcode::ExtractElement, &[vector, index]) => (is_vector(vector) && ty(index).is_int())
                .then(|| self.constant_extract_element(vector, index)),
            (Opcode::InsertElement, &[vector, lane, index]) => {
                (is_vector(vector) && context.scalar(ty(vector)) == ty(lane) && ty(index).is_int())
                    .then(|| self.constant_insert_element(vector, lane, index))
            }
            (Opcode::ShuffleVector, &[left, right, mask]) => {
                let lanes = self.shuffle_mask(ty(left), ty(right), mask)?;
                Some(self.constant_shuffle(left, right, mask, &lanes))
            }
            (Opcode::Gep, [_, ..]) => self.address_expression(operator, operands)?,
            _ => None,
        };
        let invalid = || format!("invalid operands for a constant '{}'", opcode.name());
        folded.ok_or_else(invalid)
    }

    fn address_expression(&self, operator: &Operator, operands: &[Value]) -> Result<Option<Value>> {
        let context = &*self.context;
        let (base, indices) = (self.constant_type(operands[0]), &operands[1..]);
        let (Some(indexed), Some(space)) = (operator.indexed, context.scalar(base).address_space())
        else {
            return Err("the base of 'getelementptr' must be a pointer".into());
        };
        let types = || operands.iter().map(|&operand| self.constant_type(operand));
        let shapes = types().filter(|&ty| context.is_vector(ty));
        let mut shapes = shapes.map(|ty| context.with_scalar(ty, Type::I1));
        let first_shape = shapes.next();
        if first_shape.and_then(|shape| context.fixed_lanes(shape)) > Some(MOST_LANES) {
            return Err(format!("a constant vector of addresses has at most {MOST_LANES} lanes"));
        }
        if !types().skip(1).all(|ty| context.scalar(ty).is_int())
            || shapes.any(|shape| Some(shape) != first_shape)
        {
            return Ok(None);
        }
        if !indices.is_empty() && self.layout_of(indexed).is_none() {
            return Err("'getelementptr' cannot index a type that has no size".into());
        }
        let width = self.data_layout.index_bits(space);
        let in_range = (operator.in_range.as_ref())
            .map(|(lower, upper)| (lower.sext_or_trunc(width), upper.sext_or_trunc(width)));
        if in_range.as_ref().is_some_and(|(lower, upper)| lower.signed_cmp(upper).is_ge()) {
            return Err("the end of 'inrange' must be greater than its start".into());
        }
        Ok(self.constant_gep(indexed, operator.flags, operands, in_range))
    }

    /// The lanes that `mask` picks from two vectors of these types.
    pub(crate) fn shuffle_mask(&self, left: Type, right: Type, mask: Value) -> Result<Vec<u32>> {
        let context = &*self.context;
        let invalid = || Err("invalid operands for 'shufflevector'".into());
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
            return Err(format!("a shuffle has at most {MOST_LANES} lanes"));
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
    pub(crate) fn signed_pointer(&self, operands: &[Value]) -> Result<Value> {
        let context = &*self.context;
        let defaults =
            [context.int(Int::zero(64)), context.zero(Type::PTR), context.zero(Type::PTR)];
        let Some(omitted) = operands.len().checked_sub(2).and_then(|given| defaults.get(given..))
        else {
            return Err("'ptrauth' takes two to five operands".into());
        };
        let operands = [operands, omitted].concat();
        let is_int = |index: usize, width| {
            context.as_int(operands[index]).is_some_and(|number| number.width() == width)
        };
        let is_pointer = |index: usize| self.constant_type(operands[index]).is_pointer();
        if !(is_pointer(0) && is_int(1, 32) && is_int(2, 64) && is_pointer(3) && is_pointer(4)) {
            return Err("'ptrauth' takes a pointer, an i32, an i64 and two pointers".into());
        }
        let ty = self.constant_type(operands[0]);
        Ok(context.intern_constant(ty, ConstantKind::PtrAuth(operands.into())))
    }
}
