//! Affine expressions, maps and integer sets.
//!
//! An expression is an interned binary node. Nothing here recurses on an expression's depth, and
//! a node that several others share is visited once.

mod build;
mod parse;
mod print;
mod table;

pub use parse::{AffineReader, OperandNames};
pub use table::{
    AffineExpr, AffineMap, AffineTable, BinaryOp, Constraint, ExprKind, IntegerSet, MapData,
    SetData, Variable,
};
