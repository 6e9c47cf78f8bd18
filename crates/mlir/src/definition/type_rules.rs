//! What type an operand or a result may have. One rule serves the verifier and the reader.

use foldwright_ir::Type;

use crate::model::{Attr, MlirContext};

/// The first value of a group.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Slot {
    Operand(usize),
    Result(usize),
}

/// A set of types.
pub struct TypeClass {
    /// Completes "must be ...".
    pub description: &'static str,
    pub accepts: fn(&MlirContext, Type) -> bool,
}

/// The types that a group may have.
#[derive(Clone, Copy)]
pub enum TypeRule {
    Any,
    Is(&'static TypeClass),
    Exactly(Type),
    /// The type of another value.
    Like(Slot),
    /// The element type of a vector, tensor or memref.
    ElementOf(Slot),
    /// `i1`, or a vector or tensor of it in the shape of another value.
    BoolLike(Slot),
    /// The type of an inherent attribute.
    OfProperty(&'static str),
}

impl TypeRule {
    /// The one type that the rule allows, if there is one and what it rests on is known.
    #[inline]
    pub(crate) fn required(
        self,
        context: &MlirContext,
        type_of: impl Fn(Slot) -> Option<Type>,
        property: impl Fn(&str) -> Option<Attr>,
    ) -> Option<Type> {
        match self {
            Self::Any | Self::Is(_) => None,
            Self::Exactly(ty) => Some(ty),
            Self::Like(slot) => type_of(slot),
            Self::ElementOf(slot) => context.shaped_element(type_of(slot)?),
            Self::BoolLike(slot) => Some(context.with_element(type_of(slot)?, Type::I1)),
            Self::OfProperty(name) => context.attr_type(property(name)?),
        }
    }
}

/// The sets of types that several dialects name. One that is "like" some scalars also has the
/// vectors and tensors of them.
pub mod classes {
    use super::{Type, TypeClass};

    pub const INTEGER_OR_INDEX: TypeClass = TypeClass {
        description: "a signless integer or index",
        accepts: |_, ty| ty.is_int() || ty == Type::INDEX,
    };
    pub const ANY_INTEGER: TypeClass = TypeClass {
        description: "an integer",
        accepts: |context, ty| context.integer_width(ty).is_some(),
    };
    pub const INTEGER_OR_INDEX_LIKE: TypeClass = TypeClass {
        description: "signless-integer-like",
        accepts: |context, ty| context.lane_width(ty).is_some(),
    };
    pub const INTEGER_LIKE: TypeClass = TypeClass {
        description: "signless-fixed-width-integer-like",
        accepts: |context, ty| context.scalar(ty).is_int(),
    };
    pub const BOOL_LIKE: TypeClass = TypeClass {
        description: "bool-like",
        accepts: |context, ty| context.scalar(ty) == Type::I1,
    };
    pub const FLOAT_LIKE: TypeClass = TypeClass {
        description: "floating-point-like",
        accepts: |context, ty| context.scalar(ty).is_float(),
    };
    pub const ANY_MEMREF: TypeClass = TypeClass {
        description: "a ranked or unranked memref",
        accepts: |context, ty| context.as_memref(ty).is_some(),
    };
    pub const RANKED_MEMREF: TypeClass = TypeClass {
        description: "a ranked memref",
        accepts: |context, ty| context.as_memref(ty).is_some_and(|memref| memref.shape.is_some()),
    };
}
