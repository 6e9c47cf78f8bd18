//! Terms of SMT-LIB, and a z3 process to decide them.

mod bits;
mod floats;
mod integers;
mod logic;
mod process;
mod quantified;
mod ring;
mod script;
mod solver;
mod terms;

pub use floats::{Format, Rounding};
pub use process::SolverError;
pub use quantified::ForAll;
pub use solver::{Answer, Solver};
pub use terms::{Sort, Substitution, Term, Terms};
