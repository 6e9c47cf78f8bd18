//! Builds expressions with the local simplifications that MLIR's printed form shows.
//!
//! A rule that would overflow does not fire, so the value of an expression never changes.

use rustc_hash::FxHashMap;

use super::table::BinaryOp::{Add, CeilDiv, FloorDiv, Mod, Mul};
use super::{AffineExpr, AffineTable, BinaryOp, ExprKind};

/// How many rules may fire one inside another. Only contrived operands need more than four.
const RULE_DEPTH: u32 = 16;
/// Dividing by -1 shrinks no coefficient, so doing it term by term could be repeated for ever.
const LARGEST_SUM_DIVIDED_BY_MINUS_ONE: u32 = 64;

impl AffineTable {
    /// `left op right`, locally simplified.
    pub fn binary(&self, op: BinaryOp, left: AffineExpr, right: AffineExpr) -> AffineExpr {
        Builder { table: self, depth: RULE_DEPTH }.binary(op, left, right)
    }

    /// `left + right`.
    pub fn add(&self, left: AffineExpr, right: AffineExpr) -> AffineExpr {
        self.binary(Add, left, right)
    }

    /// `left - right`.
    pub fn subtract(&self, left: AffineExpr, right: AffineExpr) -> AffineExpr {
        self.add(left, self.scale(right, -1))
    }

    /// `left * right`.
    pub fn multiply(&self, left: AffineExpr, right: AffineExpr) -> AffineExpr {
        self.binary(Mul, left, right)
    }

    /// `expr * factor`.
    pub fn scale(&self, expr: AffineExpr, factor: i64) -> AffineExpr {
        self.multiply(expr, self.constant(factor))
    }

    /// Splits `term * factor`; any other expression has the factor 1.
    pub fn term_and_factor(&self, expr: AffineExpr) -> (AffineExpr, i64) {
        self.as_binary_with_constant(Mul, expr).unwrap_or((expr, 1))
    }
}

#[derive(Clone, Copy)]
struct Builder<'a> {
    table: &'a AffineTable,
    depth: u32,
}

impl Builder<'_> {
    fn binary(self, op: BinaryOp, left: AffineExpr, right: AffineExpr) -> AffineExpr {
        self.simplified(op, left, right).unwrap_or_else(|| self.node(op, left, right))
    }

    fn with_constant(self, op: BinaryOp, left: AffineExpr, right: i64) -> AffineExpr {
        self.binary(op, left, self.table.constant(right))
    }

    /// `d1 + d0 --> d0 + d1`
    fn node(self, op: BinaryOp, left: AffineExpr, right: AffineExpr) -> AffineExpr {
        let variables = self.table.as_variable(left).zip(self.table.as_variable(right));
        let swap = matches!(op, Add | Mul) && variables.is_some_and(|(left, right)| left > right);
        let (left, right) = if swap { (right, left) } else { (left, right) };
        self.table.intern(ExprKind::Binary(op, left, right))
    }

    fn simplified(self, op: BinaryOp, left: AffineExpr, right: AffineExpr) -> Option<AffineExpr> {
        let table = self.table;
        let inner = Self { table, depth: self.depth.checked_sub(1)? };
        let belongs_right = |first, second| table.is_symbolic(first) && !table.is_symbolic(second);
        match (op, table.as_constant(left), table.as_constant(right)) {
            (_, Some(left), Some(right)) => Some(table.constant(op.apply(left, right)?)),
            // 4 + x --> x + 4
            (Add | Mul, Some(_), None) => Some(inner.binary(op, right, left)),
            // s0 + d0 --> d0 + s0
            (Add | Mul, None, None) if belongs_right(left, right) => {
                Some(inner.binary(op, right, left))
            }
            (_, None, Some(right)) if op.is_undefined_for(right) => None,
            (Add, None, Some(0)) | (Mul | FloorDiv | CeilDiv, None, Some(1)) => Some(left),
            (Mul, None, Some(0)) => Some(right),
            (Add | Mul, None, Some(right)) => inner.merge_constants(op, left, right),
            (Add, None, None) => inner.sum(left, right),
            (Mul, None, None) if !table.is_symbolic(right) => None,
            (Mul, None, None) => inner.move_constant_out(op, left, right),
            (Mod, None, Some(modulus)) => inner.remainder(left, modulus),
            (FloorDiv, None, Some(divisor)) if inner.splits(left, divisor).is_some() => {
                Some(inner.divide_each_term(left, divisor))
            }
            (FloorDiv | CeilDiv, None, Some(divisor)) => inner.divide_factor(left, divisor),
            (Mod | FloorDiv | CeilDiv, _, None) => None,
        }
    }

    /// `(x + 2) + 3 --> x + 5`, and the same for products.
    fn merge_constants(self, op: BinaryOp, left: AffineExpr, right: i64) -> Option<AffineExpr> {
        let (rest, constant) = self.table.as_binary_with_constant(op, left)?;
        Some(self.with_constant(op, rest, op.apply(constant, right)?))
    }

    /// `(x + 2) + y --> (x + y) + 2`, and the same for products.
    fn move_constant_out(
        self,
        op: BinaryOp,
        left: AffineExpr,
        right: AffineExpr,
    ) -> Option<AffineExpr> {
        let (rest, constant) = self.table.as_binary_with_constant(op, left)?;
        Some(self.with_constant(op, self.binary(op, rest, right), constant))
    }

    fn sum(self, left: AffineExpr, right: AffineExpr) -> Option<AffineExpr> {
        let (left_term, left_factor) = self.table.term_and_factor(left);
        let (right_term, right_factor) = self.table.term_and_factor(right);
        // x * 2 + x * 3 --> x * 5
        if left_term == right_term {
            return Some(self.with_constant(
                Mul,
                left_term,
                left_factor.checked_add(right_factor)?,
            ));
        }
        self.move_constant_out(Add, left, right)
            .or_else(|| self.remainder_by_expression(left, right))
            .or_else(|| self.remainder_by_constant(left, right))
    }

    /// `x - (x floordiv q) * q --> x mod q`
    fn remainder_by_expression(self, left: AffineExpr, right: AffineExpr) -> Option<AffineExpr> {
        let (product, -1) = self.table.term_and_factor(right) else { return None };
        let (quotient, modulus) = self.table.as_binary(Mul, product)?;
        (self.table.as_binary(FloorDiv, quotient)? == (left, modulus))
            .then(|| self.binary(Mod, left, modulus))
    }

    /// `x + (x floordiv 4) * -4 --> x mod 4`, where `x` may be the last term of a sum.
    fn remainder_by_constant(self, left: AffineExpr, right: AffineExpr) -> Option<AffineExpr> {
        let table = self.table;
        let (quotient, factor) = table.as_binary(Mul, right)?;
        let (dividend, divisor) = table.as_binary(FloorDiv, quotient)?;
        if let Some(modulus @ 1..) = table.as_constant(divisor)
            && dividend == left
            && table.as_constant(factor) == Some(-modulus)
        {
            return Some(self.binary(Mod, left, divisor));
        }
        let (rest, last) = table.as_binary(Add, left)?;
        Some(self.binary(Add, rest, self.simplified(Add, last, right)?))
    }

    /// `(x * 8) floordiv 4 --> x * 2`, and the same for `ceildiv`.
    fn divide_factor(self, dividend: AffineExpr, divisor: i64) -> Option<AffineExpr> {
        let (term, factor) = self.table.as_binary_with_constant(Mul, dividend)?;
        (factor.checked_rem(divisor)? == 0).then(|| self.with_constant(Mul, term, factor / divisor))
    }

    /// The two sides of a sum of which at least one is a multiple of `divisor`.
    fn splits(self, sum: AffineExpr, divisor: i64) -> Option<(AffineExpr, AffineExpr)> {
        let table = self.table;
        if divisor == -1 && table.size(sum) > LARGEST_SUM_DIVIDED_BY_MINUS_ONE {
            return None;
        }
        let (left, right) = table.as_binary(Add, sum)?;
        (table.is_multiple_of(left, divisor) || table.is_multiple_of(right, divisor))
            .then_some((left, right))
    }

    /// `(x * 4 + y) floordiv 4 --> x + y floordiv 4`
    fn divide_each_term(self, sum: AffineExpr, divisor: i64) -> AffineExpr {
        let mut quotients = FxHashMap::default();
        let mut pending = vec![sum];
        while let Some(&expr) = pending.last() {
            let quotient = match self.splits(expr, divisor) {
                None => self.with_constant(FloorDiv, expr, divisor),
                Some((left, right)) => match (quotients.get(&left), quotients.get(&right)) {
                    (Some(&left), Some(&right)) => self.binary(Add, left, right),
                    (known, _) => {
                        pending.push(if known.is_none() { left } else { right });
                        continue;
                    }
                },
            };
            quotients.insert(expr, quotient);
            pending.pop();
        }
        quotients[&sum]
    }

    /// `(x * 4 + y mod 8) mod 4 --> y mod 4`
    fn remainder(self, dividend: AffineExpr, modulus: i64) -> Option<AffineExpr> {
        let table = self.table;
        if table.is_multiple_of(dividend, modulus) {
            return Some(table.constant(0));
        }
        let congruent_part = |&expr: &AffineExpr| match table.kind(expr) {
            ExprKind::Binary(Add, left, right) if table.is_multiple_of(left, modulus) => {
                Some(right)
            }
            ExprKind::Binary(Add, left, right) if table.is_multiple_of(right, modulus) => {
                Some(left)
            }
            ExprKind::Binary(Mod, left, right) => {
                table.as_constant(right).filter(|&outer| outer > 0 && outer % modulus == 0)?;
                Some(left)
            }
            _ => None,
        };
        let rest = std::iter::successors(congruent_part(&dividend), congruent_part).last()?;
        Some(self.with_constant(Mod, rest, modulus))
    }
}
