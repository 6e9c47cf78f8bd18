//! Values: results, block arguments and constants.

use cranelift_entity::entity_impl;

use super::slots::Referrers;
use super::{Block, Body, Op, ValueData};
use crate::{Opcode, Type};

const CONSTANT: u32 = 1 << 31;

/// A value of one body, or a constant interned in the [`Context`](crate::Context).
///
/// Only a body's own values may index a side table.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(u32);
entity_impl!(Value, "value");

impl Value {
    pub(crate) const fn of_constant(index: u32) -> Self {
        Self(CONSTANT | index)
    }

    /// Whether this is one of LLVM's constants, which include the addresses of globals.
    #[inline]
    pub fn is_constant(self) -> bool {
        self.0 & CONSTANT != 0
    }

    /// For a constant, a dense index for side tables. It differs between runs.
    #[inline]
    pub fn constant_index(self) -> Option<u32> {
        self.is_constant().then_some(self.0 & !CONSTANT)
    }
}

/// Where a value comes from.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Definition {
    Result(Op),
    Argument(Block),
    Constant,
    /// A stand-in for a value that a reader has not met yet.
    Placeholder,
}

impl Body {
    #[inline]
    pub(super) fn new_value(&mut self, ty: Type, definition: Definition) -> Value {
        self.values.push(ValueData { ty, definition, uses: Referrers::default() })
    }

    /// A stand-in that must be replaced before the body is used.
    pub fn placeholder(&mut self, ty: Type) -> Value {
        self.new_value(ty, Definition::Placeholder)
    }

    /// The type of a value.
    #[inline(always)]
    pub fn ty(&self, value: Value) -> Type {
        match self.values.get(value) {
            Some(data) => data.ty,
            None => self.type_of_constant(value),
        }
    }

    #[inline(never)]
    fn type_of_constant(&self, value: Value) -> Type {
        self.context.constant(value).expect("the value is this body's").ty
    }

    /// Changes the type of one of the body's own values; the caller keeps its users valid.
    pub fn set_type(&mut self, value: Value, ty: Type) {
        self.edits += u64::from(std::mem::replace(&mut self.values[value].ty, ty) != ty);
    }

    /// Where a value comes from.
    #[inline]
    pub fn definition(&self, value: Value) -> Definition {
        // A constant's tag puts it past the end of the arena.
        self.values.get(value).map_or(Definition::Constant, |data| data.definition)
    }

    /// The operation whose result `value` is.
    #[inline]
    pub fn defining_op(&self, value: Value) -> Option<Op> {
        match self.definition(value) {
            Definition::Result(op) => Some(op),
            _ => None,
        }
    }

    /// The operation whose result `value` is, if it has this opcode.
    #[inline]
    pub fn defined_by(&self, value: Value, opcode: Opcode) -> Option<Op> {
        self.defining_op(value).filter(|&op| self.opcode(op) == opcode)
    }

    /// The block that defines `value`, as a result or as an argument.
    #[inline]
    pub fn defining_block(&self, value: Value) -> Option<Block> {
        match self.definition(value) {
            Definition::Result(op) => self.placed_block(op),
            Definition::Argument(block) => Some(block),
            Definition::Constant | Definition::Placeholder => None,
        }
    }

    /// Which result of its operation, or which argument of its block, `value` is.
    pub fn position_among_siblings(&self, value: Value) -> Option<usize> {
        match self.definition(value) {
            Definition::Result(op) => Some((value.0 - self.ops[op].results.start) as usize),
            Definition::Argument(block) => {
                let arguments = self.arguments(block);
                // Arguments that were added together have consecutive handles.
                let guess = value.0.wrapping_sub(arguments.first()?.0) as usize;
                if arguments.get(guess) == Some(&value) {
                    return Some(guess);
                }
                arguments.iter().position(|&argument| argument == value)
            }
            Definition::Constant | Definition::Placeholder => None,
        }
    }
}
