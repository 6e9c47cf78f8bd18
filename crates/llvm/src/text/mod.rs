//! LLVM's text form: a reader, and a printer whose output is `opt -S`'s.
//!
//! Both work on the current `rayon` pool, and give the same result at any thread count.

pub(crate) mod keywords;
mod print;
mod read;

pub use keywords::{convention_named, linkage_named};
pub(crate) use print::{Excerpts, Numbering, spell_instruction};
pub use print::{print, print_functions, print_to};
pub use read::{ReadOptions, TargetPart, read};
