//! Fixed-width integers, floats, known bits and ranges for foldwright.

mod float;
mod int;
mod known_bits;
mod order;
mod predicate;
mod range;

pub use float::{Arithmetic, Float, FloatClasses, FloatKind};
pub use int::Int;
pub use known_bits::KnownBits;
pub use order::Order;
pub use predicate::{FloatPredicate, IntPredicate};
pub use range::{Overflow, Preference, Range};
pub use rustc_apfloat::{Round, Status};
