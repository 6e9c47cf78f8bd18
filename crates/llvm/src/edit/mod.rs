//! Edits of LLVM IR that several passes make.

mod annotations;
mod call_attributes;
mod dead;
mod debug_expression;
mod locations;
mod salvage;
