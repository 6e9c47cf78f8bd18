//! The `affine` dialect: loops, conditions and memory accesses described by affine maps.

mod access;
mod application;
mod control;
mod folds;
mod indices;
mod operands;
mod parallel;
mod roles;

use foldwright_ir::Type;

use self::application::Applied;
pub use self::application::{Application, MapPlace};
pub(crate) use self::folds::{FOLDS, PATTERNS};
pub use self::folds::{folded_apply, trip_count};
pub use self::indices::{Basis, Extent, is_disjoint};
pub(crate) use self::operands::has_unreadable_subscripts;
pub use self::parallel::{bound_groups, reductions, steps};
pub use self::roles::{Role, Roles, argument_owner};
use super::memref::PREFETCH_ATTRIBUTES;
use super::{OpKind, operations};
use crate::definition::TypeRule::{Any, Exactly, Is};
use crate::definition::{AttrRule, Blocks, Group, Inherent, OpInfo, Traits, classes, many, one};

/// The property that holds the map of an operation that has only one.
pub const MAP: &str = "map";
/// The property that holds the set of an `affine.if`.
pub const CONDITION: &str = "condition";
/// The properties that hold the lower and upper bounds of an `affine.for`.
pub const FOR_BOUNDS: [&str; 2] = ["lowerBoundMap", "upperBoundMap"];
/// The property that holds the step of an `affine.for`.
pub const STEP: &str = "step";

operations! {
    /// The operations of the `affine` dialect.
    Affine "affine" {
        Apply "apply" => ARITHMETIC.custom(operands::parse_apply, operands::print_arithmetic).verify_types(operands::verify_single_result).verify(operands::verify_apply);
        Min "min" => EXTREMUM;
        Max "max" => EXTREMUM;
        For "for" => LOOP
            .with(Traits::SEGMENTS)
            .operands(&[INDICES, INDICES, many(Any)])
            .inherent(&[
                Inherent::required(FOR_BOUNDS[0], AttrRule::AffineMap),
                Inherent::required(FOR_BOUNDS[1], AttrRule::AffineMap),
                Inherent::required(STEP, AttrRule::Int(Type::INDEX)),
            ])
            .custom(control::parse_for, control::print_for)
            .verify_types(control::verify_bounds)
            .verify(control::verify_for);
        If "if" => STRUCTURED
            .operands(&[INDICES])
            .regions(&[Blocks::One, Blocks::AtMostOne])
            .inherent(&[Inherent::required(CONDITION, AttrRule::IntegerSet)])
            .custom(control::parse_if, control::print_if)
            .verify(control::verify_if);
        Parallel "parallel" => LOOP
            .operands(&[INDICES])
            .inherent(parallel::INHERENT)
            .custom(parallel::parse, parallel::print)
            .verify(parallel::verify);
        Yield "yield" => OpInfo::new(Traits::PURE.union(Traits::TERMINATOR))
            .operands(&[many(Any)])
            .syntax("$attrs{ $0 : $t0}")
            .verify(control::verify_yield);
        Load "load" => LOAD;
        Store "store" => STORE;
        VectorLoad "vector_load" => LOAD;
        VectorStore "vector_store" => STORE;
        Prefetch "prefetch" => OpInfo::new(Traits::empty())
            .operands(&[MEMREF, INDICES])
            .inherent(MAP_AND_HINTS)
            .custom(access::parse_prefetch, access::print_prefetch)
            .verify(access::verify_prefetch);
        DmaStart "dma_start" => DMA.with(Traits::READS.union(Traits::WRITES));
        DmaWait "dma_wait" => DMA;
        Delinearize "delinearize_index" => OpInfo::new(Traits::PURE)
            .operands(&[INDEX, INDICES])
            .results(&[INDICES])
            .inherent(&[STATIC_BASIS])
            .syntax(" $0 into ($1|static_basis)$attrs : $r0")
            .verify(indices::verify_delinearize);
        Linearize "linearize_index" => OpInfo::new(Traits::PURE.union(Traits::SEGMENTS))
            .operands(&[INDICES, INDICES])
            .results(&[INDEX])
            .inherent(&[STATIC_BASIS, indices::DISJOINT])
            .syntax("$&0 [$0] by ($1|static_basis)$attrs : $r0")
            .hooks(&[indices::DISJOINT_KEYWORD])
            .verify(indices::verify_linearize);
    }
}

const INDEX: Group = one(Exactly(Type::INDEX));
const INDICES: Group = many(Exactly(Type::INDEX));
const MEMREF: Group = one(Is(&classes::RANKED_MEMREF));
const STATIC_BASIS: Inherent = Inherent::required(Basis::PROPERTY, AttrRule::DenseArray(Type::I64));
const ONE_MAP: &[Inherent] = &[Inherent::required(MAP, AttrRule::AffineMap)];
const MAP_AND_HINTS: &[Inherent] =
    &[ONE_MAP[0], PREFETCH_ATTRIBUTES[0], PREFETCH_ATTRIBUTES[1], PREFETCH_ATTRIBUTES[2]];

const ARITHMETIC: OpInfo =
    OpInfo::new(Traits::PURE).operands(&[INDICES]).results(&[INDEX]).inherent(ONE_MAP);
const EXTREMUM: OpInfo = ARITHMETIC
    .custom(operands::parse_extremum, operands::print_arithmetic)
    .verify_types(operands::verify_extremum);
const STRUCTURED: OpInfo = OpInfo::new(Traits::RECURSIVE_EFFECTS)
    .results(&[many(Any)])
    .terminator(OpKind::Affine(Affine::Yield));
const LOOP: OpInfo =
    STRUCTURED.with(Traits::LOOP.union(Traits::ALLOCATION_SCOPE)).regions(&[Blocks::One]);
const ACCESS: OpInfo = OpInfo::new(Traits::empty())
    .inherent(ONE_MAP)
    .custom(access::parse_access, access::print_access)
    .verify_types(access::verify_access)
    .verify(|check| {
        Applied::sole(check.view)
            .map_or(Ok(()), |it| operands::verify_variables(check, it.variables()))
    });
const LOAD: OpInfo = ACCESS.with(Traits::READS).operands(&[MEMREF, INDICES]).results(&[one(Any)]);
const STORE: OpInfo = ACCESS.with(Traits::WRITES).operands(&[one(Any), MEMREF, INDICES]);
const DMA: OpInfo = OpInfo::new(Traits::empty())
    .operands(&[many(Any)])
    .custom(access::parse_dma, access::print_dma)
    .verify(access::verify_dma);
