//! The folding and simplification layer of LLVM and MLIR, as one small library.
//!
//! A [`Module`] is read from text, changed by passes or by hand, and printed:
//!
//! ```
//! use foldwright::{Module, Options};
//!
//! let mut module = Module::read(
//!     "define i32 @f(i32 %x) {
//!        %twice = add i32 %x, %x
//!        %result = sub i32 %twice, %x
//!        ret i32 %result
//!      }",
//! )?;
//! module.simplify(&Options::default())?;
//! assert!(module.to_text()?.contains("ret i32 %x"));
//! # Ok::<(), foldwright::Error>(())
//! ```
//!
//! Passes run on rayon's current pool, and give the same bytes with any number of threads.
//! This crate's items are what later releases keep. The `foldwright-*` crates are internal.

#![warn(missing_docs)]

mod affine;
mod catalog;
mod cli;
mod error;
mod function;
mod html;
mod module;
mod options;
mod report;
mod rule_files;
mod source;
mod view;

pub use affine::simplify_affine_map;
pub use catalog::{RuleInfo, built_in_rules};
pub use cli::run_command_line;
pub use error::Error;
pub use function::{Function, Operation, Value};
pub use module::{Language, Module};
pub use options::{Options, Rules};
pub use report::{PassTime, Report, Rewrite, TripCount};
