//! The evaluator, value facts and rewrite driver of foldwright.
//!
//! Everything here serves both IRs. What only one of them knows, it answers as a [`Host`].

mod controls;
mod driver;
mod editor;
pub mod eval;
mod facts;
mod host;
mod matcher;
pub mod parallel;
pub mod refinement;
mod story;
mod table;
mod work;

pub use controls::{Account, Controls, Step, rule_family};
pub use driver::{Rewriter, Sweep, rewrite_to_fixpoint};
pub use editor::{Change, Editor};
pub use facts::{ClassTest, Comparison, Conditions, Facts, Hazard, SharedMemo, Surroundings};
pub use facts::{MOST_LANES_FOLLOWED, overflow_of_ranges, range_of_result};
pub use host::Host;
pub use matcher::plan::{is_well_typed, literal_lane};
pub use matcher::{Simplified, simplify_by_rules};
pub use story::Numbers;
pub use table::{Fold, FoldTable, Root};
pub use work::Work;
