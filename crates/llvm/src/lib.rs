//! LLVM IR for foldwright: text, verifier and passes.
