//! Questions about LLVM IR that several passes ask.

mod address;
mod alias;
mod effects;
mod pointers;
mod type_tags;

pub use self::address::{Address, Gep, Step};
pub use self::alias::Span;
