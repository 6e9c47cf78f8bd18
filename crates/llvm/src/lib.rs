//! LLVM IR for foldwright: text, verifier and passes.

pub mod analysis;
mod edit;
pub mod intrinsics;
pub mod module;
pub mod passes;
mod scope;
pub mod target;
pub mod text;
pub mod upgrade;
pub mod verify;

pub use scope::Scope;
