//! MLIR for foldwright: text, dialects, affine expressions and passes.

pub mod affine;
pub mod definition;
pub mod dialects;
pub mod fold;
pub mod model;
pub mod passes;
pub mod text;
pub mod verify;
