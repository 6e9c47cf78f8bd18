//! LLVM IR for foldwright: text, verifier and passes.

pub mod analysis;
mod edit;
mod fold;
pub mod intrinsics;
pub mod module;
pub mod passes;
mod scope;
pub mod target;
pub mod text;
pub mod upgrade;
pub mod verify;

pub use fold::rules;
pub use scope::Scope;
