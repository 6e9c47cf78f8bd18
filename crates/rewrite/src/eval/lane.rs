//! The values that the evaluator works on, and their types.

use foldwright_ir::{Context, Type};
use foldwright_num::{Float, FloatKind, Int};

/// One scalar, or one lane of a vector.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Lane {
    Poison,
    Undef,
    Int(Int),
    Float(Float),
}

/// The type of a [`Lane`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LaneType {
    Int(u32),
    Float(FloatKind),
}

impl LaneType {
    /// The type of the lanes of a scalar, a vector or a tensor, if they are numbers with bits.
    #[inline]
    pub fn of(context: &Context, ty: Type) -> Option<Self> {
        let int = context.lane_width(ty).filter(|&width| width > 0).map(Self::Int);
        int.or_else(|| context.scalar(ty).float_kind().map(Self::Float))
    }

    /// The width of a lane.
    pub fn bits(self) -> u32 {
        match self {
            Self::Int(width) => width,
            Self::Float(kind) => kind.bits(),
        }
    }

    pub(super) fn float_kind(self) -> Option<FloatKind> {
        match self {
            Self::Int(_) => None,
            Self::Float(kind) => Some(kind),
        }
    }
}

impl Lane {
    /// The lane with every bit clear.
    pub fn zero(lane_type: LaneType) -> Self {
        Self::from_bits(lane_type, Int::zero(lane_type.bits()))
    }

    /// An `i1`.
    pub fn from_bool(value: bool) -> Self {
        Self::Int(Int::from_bool(value))
    }

    /// The lane that has these bits, which must be as wide as the type.
    pub fn from_bits(lane_type: LaneType, bits: Int) -> Self {
        match lane_type {
            LaneType::Int(_) => Self::Int(bits),
            LaneType::Float(kind) => Self::Float(Float::from_int_bits(kind, &bits)),
        }
    }

    /// The bits of a lane that is neither poison nor undef.
    pub fn bits(&self) -> Option<Int> {
        match self {
            Self::Int(value) => Some(value.clone()),
            Self::Float(value) => Some(value.to_int_bits()),
            Self::Poison | Self::Undef => None,
        }
    }

    #[inline]
    pub fn is_poison(&self) -> bool {
        matches!(self, Self::Poison)
    }

    #[inline]
    pub fn is_undef(&self) -> bool {
        matches!(self, Self::Undef)
    }

    #[inline]
    pub fn as_int(&self) -> Option<&Int> {
        match self {
            Self::Int(value) => Some(value),
            _ => None,
        }
    }

    #[inline]
    pub fn as_float(&self) -> Option<Float> {
        match self {
            Self::Float(value) => Some(*value),
            _ => None,
        }
    }
}
