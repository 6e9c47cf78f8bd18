//! MLIR for foldwright: text, dialects, affine expressions and passes.

pub mod affine;
