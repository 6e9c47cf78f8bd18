//! The folds of integer arithmetic that follow an expression to any shape.

pub mod amounts;
pub mod logarithm;
pub mod negation;
