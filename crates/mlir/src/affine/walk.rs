//! The bottom-up walk over an expression, and what follows from it at once: values, variables
//! and substitution.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{AffineExpr, AffineTable, BinaryOp, ExprKind, Variable};

/// Walking so small a tree again costs less than remembering it.
const LARGEST_UNREMEMBERED: u32 = 64;
/// A tree of this many nodes is at most 8 deep, so it is walked with no stack of our own.
const LARGEST_RECURSED: u32 = 15;

/// A node whose operands have been replaced by what the walk made of them.
#[derive(Clone, Copy)]
pub enum Visit<T> {
    Constant(i64),
    Variable(Variable),
    Binary(BinaryOp, T, T),
}

/// Why an expression has no value.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum NoValue {
    /// It needs a variable that is not known, or a step overflows.
    Unknown,
    /// It divides by zero, or its modulus is not positive.
    Undefined,
}

impl AffineTable {
    /// Visits operands before their operator, left before right. A large subexpression that
    /// occurs twice is visited once, so the time is linear in the number of distinct nodes.
    pub fn reduce<T: Copy>(
        &self,
        root: AffineExpr,
        mut visit: impl FnMut(AffineExpr, Visit<T>) -> T,
    ) -> T {
        if self.size(root) <= LARGEST_RECURSED {
            return self.reduce_small(root, &mut visit);
        }
        let mut remembered = FxHashMap::default();
        let mut pending: SmallVec<[(AffineExpr, bool); 16]> = smallvec![(root, false)];
        let mut done: SmallVec<[T; 16]> = SmallVec::new();
        while let Some((expr, has_operands)) = pending.pop() {
            let result = match self.kind(expr) {
                ExprKind::Constant(value) => visit(expr, Visit::Constant(value)),
                ExprKind::Variable(variable) => visit(expr, Visit::Variable(variable)),
                ExprKind::Binary(op, ..) if has_operands => {
                    let first = done.len() - 2;
                    let result = visit(expr, Visit::Binary(op, done[first], done[first + 1]));
                    done.truncate(first);
                    if self.size(expr) > LARGEST_UNREMEMBERED {
                        remembered.insert(expr, result);
                    }
                    result
                }
                ExprKind::Binary(_, left, right) => match remembered.get(&expr) {
                    Some(&result) => result,
                    None => {
                        pending.extend([(expr, true), (right, false), (left, false)]);
                        continue;
                    }
                },
            };
            done.push(result);
        }
        done[0]
    }

    fn reduce_small<T>(
        &self,
        expr: AffineExpr,
        visit: &mut impl FnMut(AffineExpr, Visit<T>) -> T,
    ) -> T {
        let node = match self.kind(expr) {
            ExprKind::Constant(value) => Visit::Constant(value),
            ExprKind::Variable(variable) => Visit::Variable(variable),
            ExprKind::Binary(op, left, right) => {
                Visit::Binary(op, self.reduce_small(left, visit), self.reduce_small(right, visit))
            }
        };
        visit(expr, node)
    }

    /// The value of an expression, given the values of some variables.
    pub fn evaluate(
        &self,
        expr: AffineExpr,
        mut value_of: impl FnMut(Variable) -> Option<i64>,
    ) -> Result<i64, NoValue> {
        self.reduce(expr, |_, node| match node {
            Visit::Constant(value) => Ok(value),
            Visit::Variable(variable) => value_of(variable).ok_or(NoValue::Unknown),
            Visit::Binary(op, left, right) => {
                let (left, right) = (left?, right?);
                let is_undefined = op.is_undefined_for(right);
                op.apply(left, right).ok_or(if is_undefined {
                    NoValue::Undefined
                } else {
                    NoValue::Unknown
                })
            }
        })
    }

    /// Calls `found` at least once for each variable that occurs, from left to right.
    pub fn for_each_variable(&self, expr: AffineExpr, mut found: impl FnMut(Variable)) {
        self.reduce(expr, |_, node| {
            if let Visit::Variable(variable) = node {
                found(variable);
            }
        });
    }

    /// Replaces all variables at once. Composing two maps is this, with the inner map's results.
    pub fn substitute(
        &self,
        expr: AffineExpr,
        mut replacement: impl FnMut(Variable) -> AffineExpr,
    ) -> AffineExpr {
        self.reduce(expr, |expr, node| match node {
            Visit::Constant(_) => expr,
            Visit::Variable(variable) => replacement(variable),
            Visit::Binary(op, left, right) => self.rebuild(expr, op, left, right),
        })
    }

    /// `left op right`, without simplifying again if that is what `original` already is.
    pub fn rebuild(
        &self,
        original: AffineExpr,
        op: BinaryOp,
        left: AffineExpr,
        right: AffineExpr,
    ) -> AffineExpr {
        if self.kind(original) == ExprKind::Binary(op, left, right) {
            original
        } else {
            self.binary(op, left, right)
        }
    }
}
