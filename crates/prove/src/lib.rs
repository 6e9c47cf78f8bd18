//! Proofs for foldwright: one SMT meaning for each operation, and what is built on it.
//!
//! Correct means refinement: wherever the source is defined, the target is defined and does one of
//! the things that the source may do.

pub mod check;
pub mod rules;
pub mod semantics;
pub mod smt;
