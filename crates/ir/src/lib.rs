//! The operation store that foldwright's LLVM IR and MLIR share.
