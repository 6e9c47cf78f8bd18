//! Affine expressions, maps and integer sets.
//!
//! An expression is an interned binary node. Nothing here recurses on an expression's depth, and
//! a node that several others share is visited once.

mod build;
mod layout;
mod linear;
mod parse;
mod print;
mod sets;
mod simplify;
mod table;
#[cfg(test)]
mod tests;
mod walk;

pub use linear::{Flattener, LinearForm, Term};
pub use parse::{AffineReader, OperandNames};
pub(crate) use table::gcd;
pub use table::{
    AffineExpr, AffineMap, AffineTable, BinaryOp, Constraint, ExprKind, IntegerSet, MapData,
    SetData, Variable,
};
pub use walk::{NoValue, Visit};
