//! What a module says about its machine: the target triple and the data layout.

mod data_layout;
mod known_layouts;
mod triple;

pub use data_layout::{Alignments, DataLayout, FunctionPointerAlignment};
pub use triple::{Architecture, ObjectFormat, Triple};
