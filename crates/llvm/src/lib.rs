//! LLVM IR for foldwright: text, bitcode, verifier and passes.

pub mod analysis;
pub mod bitcode;
mod edit;
mod fold;
pub mod intrinsics;
pub mod module;
pub mod passes;
mod scope;
mod seen;
pub mod target;
pub mod text;
pub mod upgrade;
pub mod verify;

pub use fold::rules;
pub use scope::Scope;
