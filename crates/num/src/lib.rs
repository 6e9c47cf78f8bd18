//! Fixed-width integers, floats, known bits and ranges for foldwright.

mod float;
mod int;
mod predicate;

pub use float::{Float, FloatKind};
pub use int::Int;
pub use predicate::{FloatPredicate, IntPredicate};
