//! The tests that need a solver. `scripts/test` installs one.

mod meaning;
mod passes;
mod shortcuts;

use std::time::Duration;

use foldwright_prove::smt::Solver;

fn solver() -> Solver {
    Solver::start(None, Duration::from_secs(60)).unwrap_or_else(|error| panic!("{error}"))
}
