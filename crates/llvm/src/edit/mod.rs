//! Edits of LLVM IR that several passes make.

mod accesses;
mod aggregates;
mod alias_scopes;
mod annotations;
mod builder;
mod call_attributes;
pub mod cfg;
mod constant_globals;
mod convert;
mod copies;
mod dead;
mod debug_expression;
mod locations;
mod salvage;
mod variables;
mod weights;

pub(crate) use self::alias_scopes::FreshScopes;
pub(crate) use self::builder::Builder;
pub(crate) use self::convert::{convert, is_convertible, is_single_value};
pub(crate) use self::copies::Copies;
pub(crate) use self::variables::SlotPart;
