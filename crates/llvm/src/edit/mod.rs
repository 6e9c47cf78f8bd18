//! Edits of LLVM IR that several passes make.

mod accesses;
mod aggregates;
mod annotations;
mod builder;
mod call_attributes;
pub mod cfg;
mod convert;
mod dead;
mod debug_expression;
mod locations;
mod salvage;
mod variables;
mod weights;

pub(crate) use self::builder::Builder;
pub(crate) use self::convert::{convert, is_convertible, is_single_value};
pub(crate) use self::variables::SlotPart;
