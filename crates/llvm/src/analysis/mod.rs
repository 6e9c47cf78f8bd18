//! Questions about LLVM IR that several passes ask.

mod effects;
