//! LLVM IR for foldwright: text, verifier and passes.

pub mod target;
