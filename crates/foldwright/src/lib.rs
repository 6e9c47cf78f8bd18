//! The folding and simplification layer of LLVM and MLIR, as one small tool.
