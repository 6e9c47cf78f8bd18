//! Edits of LLVM IR that several passes make.

mod annotations;
mod call_attributes;
pub mod cfg;
mod dead;
mod debug_expression;
mod locations;
mod salvage;
mod weights;
