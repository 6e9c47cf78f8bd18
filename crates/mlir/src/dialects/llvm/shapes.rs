//! The groups and the shapes that the entries of the table share.

use foldwright_ir::{Flags, Opcode, Type};

use super::attributes::{FAST_MATH, OVERFLOW};
use super::{checks, is_compatible, is_float, syntax};
use crate::definition::TypeRule::{BoolLike, Is, Like};
use crate::definition::{AttrRule, Group, Inherent, OpInfo, Slot, Traits, TypeClass, many, one};
use crate::model::MlirContext;

/// One value of a type that `$accepts`.
macro_rules! class {
    ($description:literal, $accepts:expr) => {
        one(Is(&TypeClass { description: $description, accepts: $accepts }))
    };
}

#[inline]
fn has_lanes(context: &MlirContext, ty: Type, is_wanted: impl Fn(Type) -> bool) -> bool {
    is_wanted(ty) || (is_wanted(context.scalar(ty)) && is_compatible(context, ty))
}

pub(super) const VALUE: Group = class!("a type of the LLVM dialect", is_compatible);
pub(super) const VALUES: Group = many(VALUE.rule);
pub(super) const INTEGER: Group = class!("a signless integer", |_, ty| ty.is_int());
pub(super) const POINTER: Group = class!("a pointer", |_, ty| ty.is_pointer());
pub(super) const VECTOR: Group = class!("a vector of one dimension", |context, ty| context
    .is_vector(ty)
    && is_compatible(context, ty));
pub(super) const BOOLS: Group =
    class!("i1 or a vector of it", |context, ty| has_lanes(context, ty, |it| it == Type::I1));
pub(super) const INTEGERS: Group = class!(
    "a signless integer or a vector of them",
    |context, ty| has_lanes(context, ty, Type::is_int)
);
pub(super) const FLOATS: Group =
    class!("a float of LLVM or a vector of them", |context, ty| has_lanes(context, ty, is_float));
pub(super) const POINTERS: Group =
    class!("a pointer or a vector of them", |context, ty| has_lanes(context, ty, Type::is_pointer));
pub(super) const INTEGERS_OR_POINTERS: Group =
    class!("a signless integer, a pointer or a vector of them", |context, ty| {
        has_lanes(context, ty, |it| it.is_int() || it.is_pointer())
    });
pub(super) const LIKE_RESULT: Group = one(Like(Slot::Result(0)));
pub(super) const LIKE_FIRST: Group = one(Like(Slot::Operand(0)));

pub(super) const PURE: OpInfo = OpInfo::new(Traits::PURE);
pub(super) const EFFECTFUL: OpInfo = OpInfo::new(Traits::empty());
pub(super) const NULLARY: OpInfo =
    PURE.opcode(Opcode::Constant).results(&[VALUE]).syntax("$attrs : $r0");
pub(super) const BINARY: OpInfo =
    PURE.operands(&[LIKE_RESULT, LIKE_RESULT]).results(&[INTEGERS]).syntax(" $0, $1$attrs : $r0");
pub(super) const WRAPPING: OpInfo =
    BINARY.inherent(&[OVERFLOW]).syntax(" $0, $1{ overflow<$overflowFlags>}$attrs : $r0");
pub(super) const EXACT: OpInfo = BINARY
    .inherent(&[Inherent::optional("isExact", AttrRule::Flag(Flags::EXACT))])
    .syntax("{ exact$isExact} $0, $1$attrs : $r0");
pub(super) const FLOAT_BINARY: OpInfo = BINARY.results(&[FLOATS]).inherent(&[FAST_MATH]);
pub(super) const COMPARISON: OpInfo = PURE
    .results(&[one(BoolLike(Slot::Operand(0)))])
    .syntax(" $&0 $0, $1$attrs : $t0")
    .hooks(&[syntax::QUOTED_PREDICATE]);

pub(super) const INT_CAST: OpInfo =
    PURE.operands(&[INTEGERS]).results(&[INTEGERS]).syntax(" $0$attrs : $t0 to $r0");
pub(super) const FLOAT_CAST: OpInfo = INT_CAST.operands(&[FLOATS]).results(&[FLOATS]);
pub(super) const NOT_NEGATIVE_CAST: OpInfo = INT_CAST
    .inherent(&[Inherent::optional("nonNeg", AttrRule::Flag(Flags::NNEG))])
    .syntax("{ nneg$nonNeg} $0$attrs : $t0 to $r0");
pub(super) const FIELD_ACCESS: OpInfo =
    PURE.inherent(&[Inherent::required("position", AttrRule::DenseArray(Type::I64))]);

const INTRINSIC: OpInfo = PURE.operands(&[VALUES]).syntax("($0)$attrs : $fn0");
pub(super) const INT_INTRINSIC: OpInfo =
    INTRINSIC.results(&[INTEGERS]).verify_types(checks::uniform::<2>);
pub(super) const UNARY_MATH: OpInfo =
    INTRINSIC.results(&[FLOATS]).inherent(&[FAST_MATH]).verify_types(checks::uniform::<1>);
pub(super) const BINARY_MATH: OpInfo = UNARY_MATH.verify_types(checks::uniform::<2>);
pub(super) const GENERIC_UNARY: OpInfo = PURE.operands(&[LIKE_RESULT]).results(&[INTEGERS]);
pub(super) const COUNT_ZEROS: OpInfo =
    GENERIC_UNARY.inherent(&[Inherent::required("is_zero_poison", AttrRule::Bool)]);
