//! The evaluator, value facts and rewrite driver of foldwright.

mod work;

pub use work::Work;

pub mod eval;
