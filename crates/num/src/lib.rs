//! Fixed-width integers, floats, known bits and ranges for foldwright.

mod float;
mod int;
mod predicate;

pub use float::{Arithmetic, Float, FloatKind};
pub use int::Int;
pub use predicate::{FloatPredicate, IntPredicate};
pub use rustc_apfloat::{Round, Status};
