//! The parts that the entries of the table share.

use foldwright_ir::Type;

use super::{checks, strides_of};
use crate::definition::TypeRule::{self, Exactly, Is};
use crate::definition::classes::{ANY_MEMREF, RANKED_MEMREF};
use crate::definition::{
    AttrClass, AttrRule, Group, Inherent, OpInfo, Traits, TypeClass, many, one,
};
use crate::model::{Attr, AttrData, MlirContext};

/// The ways that `atomic_rmw` combines two values.
pub const ATOMIC_KINDS: &[&str] = &[
    "addf", "addi", "andi", "assign", "maximumf", "maxnumf", "maxs", "maxu", "minimumf", "minnumf",
    "mins", "minu", "mulf", "muli", "ori", "xori",
];

/// The offsets, sizes and strides of `subview` and `reinterpret_cast`. Operand groups 1 to 3 have a
/// value for each dynamic one.
pub const STATIC_LISTS: [&str; 3] = ["static_offsets", "static_sizes", "static_strides"];

pub(super) const IS_INDEX: TypeRule = Exactly(Type::INDEX);
pub(super) const INDEX: Group = one(IS_INDEX);
pub(super) const INDICES: Group = many(IS_INDEX);
pub(super) const ANY: Group = one(Is(&ANY_MEMREF));
pub(super) const RANKED: Group = one(Is(&RANKED_MEMREF));
pub(super) const STRIDED: Group = one(Is(&TypeClass {
    description: "a strided memref",
    accepts: |context, ty| {
        context.as_memref(ty).is_some_and(|it| strides_of(context, it).is_some())
    },
}));
pub(super) const FLAT: Group = one(Is(&TypeClass {
    description: "a memref of one dimension",
    accepts: |context, ty| context.as_memref(ty).is_some_and(|it| it.sizes().len() == 1),
}));
pub(super) const OF_NUMBERS: Group = one(Is(&TypeClass {
    description: "a ranked memref of signless integers or floats",
    accepts: |context, ty| {
        context
            .as_memref(ty)
            .is_some_and(|it| it.shape.is_some() && (it.element.is_int() || it.element.is_float()))
    },
}));
pub(super) const WITH_DIMENSIONS: TypeClass = TypeClass {
    description: "a memref whose rank is not 0",
    accepts: |context, ty| {
        context
            .as_memref(ty)
            .is_some_and(|it| it.shape.as_ref().is_none_or(|shape| !shape.is_empty()))
    },
};

fn long_number(context: &MlirContext, attr: Attr) -> Option<i64> {
    context.as_i64(attr).filter(|_| context.attr_type(attr) == Some(Type::I64))
}

pub(super) const NUMBERS: AttrRule = AttrRule::DenseArray(Type::I64);
pub(super) const ALIGNMENT: Inherent = Inherent::optional(
    "alignment",
    AttrRule::Is(&AttrClass {
        description: "a 64-bit power of two",
        accepts: |context, attr| long_number(context, attr).is_some_and(checks::is_alignment),
    }),
);
pub(super) const GROUPS: Inherent = Inherent::required(
    "reassociation",
    AttrRule::Is(&AttrClass {
        description: "an array of arrays of 64-bit integers",
        accepts: |context, attr| {
            let is_number = |&item: &Attr| long_number(context, item).is_some();
            let is_group =
                |&group: &Attr| context.as_array(group).is_some_and(|it| it.iter().all(is_number));
            context.as_array(attr).is_some_and(|groups| groups.iter().all(is_group))
        },
    }),
);
pub(super) const ACCESS_ATTRIBUTES: &[Inherent] = &[
    ALIGNMENT,
    Inherent::implied("nontemporal", AttrRule::Bool, |context| context.bool_attr(false)),
];
/// Whether a write will follow, how long to keep the line, and which cache to fill.
pub const PREFETCH_ATTRIBUTES: &[Inherent] = &[
    Inherent::required("isWrite", AttrRule::Bool),
    Inherent::required("localityHint", AttrRule::Enum(Type::I32, &["0", "1", "2", "3"])),
    Inherent::required("isDataCache", AttrRule::Bool),
];
pub(super) const GLOBAL_ATTRIBUTES: &[Inherent] = &[
    Inherent::required("sym_name", AttrRule::SymbolName),
    Inherent::optional("sym_visibility", AttrRule::String),
    Inherent::required("type", AttrRule::Type),
    Inherent::optional("initial_value", AttrRule::Is(&INITIAL_VALUE)),
    Inherent::optional("constant", AttrRule::Unit),
    ALIGNMENT,
];
const INITIAL_VALUE: AttrClass = AttrClass {
    description: "a unit or elements attribute",
    accepts: |context, attr| {
        use AttrData::{Dense, DenseResource, DenseStrings, Sparse, Unit};
        matches!(
            context.attr_data(attr),
            Unit | Dense(_) | DenseStrings { .. } | DenseResource { .. } | Sparse { .. }
        )
    },
};

pub(super) const READS_AND_WRITES: Traits = Traits::READS.union(Traits::WRITES);
pub(super) const PURE: OpInfo = OpInfo::new(Traits::PURE);
pub(super) const END: OpInfo = PURE.with(Traits::TERMINATOR);
pub(super) const ALLOCATION: OpInfo = OpInfo::new(Traits::ALLOCATES.union(Traits::SEGMENTS))
    .operands(&[INDICES, INDICES])
    .results(&[RANKED])
    .inherent(&[ALIGNMENT])
    .syntax("($0){[$1]}$attrs : $r0")
    .verify_types(checks::allocation);
pub(super) const CAST: OpInfo =
    PURE.operands(&[ANY]).results(&[ANY]).syntax(" $0$attrs : $t0 to $r0");
pub(super) const RESTRIDE: OpInfo = PURE.operands(&[STRIDED]).results(&[STRIDED]);
pub(super) const SLICE: OpInfo = RESTRIDE.with(Traits::SEGMENTS).inherent(&[
    Inherent::required(STATIC_LISTS[0], NUMBERS),
    Inherent::required(STATIC_LISTS[1], NUMBERS),
    Inherent::required(STATIC_LISTS[2], NUMBERS),
]);
