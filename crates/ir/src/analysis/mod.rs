//! Facts about the control-flow graph that both IRs need.

mod dominators;
mod order;

pub use dominators::DomTree;
pub use order::{post_order, reverse_post_order};
