//! Questions about LLVM IR that several passes ask.

mod address;
mod aggregates;
mod alias;
mod allocation;
mod block_addresses;
mod constant_memory;
mod constrained;
mod effects;
pub mod evolution;
mod library;
mod loops;
mod math_library;
mod mentions;
mod object_size;
mod pointers;
mod type_tags;

pub use self::address::{Address, Gep, Step};
pub use self::aggregates::Leaf;
pub use self::alias::Span;
pub use self::allocation::{Family, Filling};
pub use self::constant_memory::Tail;
pub use self::library::Library;
pub use self::loops::{Loop, LoopForest};
pub use self::math_library::MathFunction;
