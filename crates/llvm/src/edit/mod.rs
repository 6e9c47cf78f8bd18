//! Edits of LLVM IR that several passes make.

mod accesses;
mod annotations;
mod builder;
mod call_attributes;
pub mod cfg;
mod dead;
mod debug_expression;
mod locations;
mod salvage;
mod variables;
mod weights;

pub(crate) use self::builder::Builder;
pub(crate) use self::variables::SlotPart;
