//! Puts an expression in the form that MLIR's simplifier gives: through its linear form and back.

use super::table::BinaryOp::{Add, CeilDiv, FloorDiv, Mod, Mul};
use super::{
    AffineExpr, AffineMap, AffineReader, AffineTable, BinaryOp, ExprKind, Flattener, LinearForm,
    Term, Variable, Visit,
};

/// Rebuilding a local can expose more to do, but seldom more than once.
const ROUNDS: usize = 6;
/// Small expressions may grow by this many nodes, as they do in MLIR.
const FREE_GROWTH: u64 = 256;
/// A dividend is searched for its divisor only up to this size, or nests would be quadratic.
const LARGEST_SEARCHED_DIVIDEND: u32 = 128;

impl AffineTable {
    /// An equal expression that `simplify` leaves alone. It is `expr` itself if simplifying
    /// overflows, meets a constant divisor that is not positive, or makes it much larger.
    pub fn simplify(&self, expr: AffineExpr) -> AffineExpr {
        if !matches!(self.kind(expr), ExprKind::Binary(..)) {
            return expr;
        }
        self.simplified(expr).get().copied().unwrap_or_else(|| {
            let settled = self.settle(expr).unwrap_or(expr);
            self.simplified(settled).get_or_init(|| settled);
            *self.simplified(expr).get_or_init(|| settled)
        })
    }

    /// The map with each result simplified.
    pub fn simplify_map(&self, map: AffineMap) -> AffineMap {
        let map = self.map_data(map);
        let results: Vec<_> = map.results.iter().map(|&result| self.simplify(result)).collect();
        self.map(map.dims, map.symbols, &results)
    }

    /// Gives expressions the shape that printing and reading them would, so that a second run of a
    /// pass starts from what the first one ended with.
    pub fn regroup_as_read(&self, dims: u32, symbols: u32, exprs: &mut [AffineExpr]) {
        for _ in 0..ROUNDS {
            if !exprs.iter().any(|&expr| self.has_sum_on_right(expr)) {
                return;
            }
            let mut text = Vec::new();
            self.write_map(&mut text, self.map(dims, symbols, exprs));
            let Ok((map, _)) = AffineReader::new(self, &text, 0).map() else { return };
            exprs.copy_from_slice(&self.map_data(map).results);
        }
    }

    /// Whether a rewrite from `old_size` nodes to `new_size` is not worth having.
    pub fn is_much_larger(new_size: u64, old_size: u64) -> bool {
        new_size >= u32::MAX.into() || new_size > 2 * old_size + FREE_GROWTH
    }

    fn settle(&self, original: AffineExpr) -> Option<AffineExpr> {
        let mut expr = original;
        for _ in 0..ROUNDS {
            let next = self.simplify_once(expr)?;
            if next == expr {
                return Some(expr);
            }
            if Self::is_much_larger(self.size(next).into(), self.size(original).into()) {
                return None;
            }
            expr = next;
        }
        None
    }

    fn simplify_once(&self, expr: AffineExpr) -> Option<AffineExpr> {
        let expr = if self.is_pure(expr) { expr } else { self.cancel_symbolic_divisors(expr) };
        let mut flattener = Flattener::new(self);
        let mut form = flattener.flatten(expr)?;
        let rebuilt = flattener.to_expr(&form);
        if self.is_pure(expr) || rebuilt == expr {
            return Some(rebuilt);
        }
        form.terms.sort_by_key(|&(term, _)| self.semi_affine_rank(term, &flattener));
        Some(flattener.to_expr(&form))
    }

    /// A semi-affine sum groups its terms by the position of the variable that they start with:
    /// `d0 + d0 floordiv 2 + d0 * s1 + s0 + s0 * s1 + d1`, and last those that start with none.
    fn semi_affine_rank(&self, term: Term, flattener: &Flattener<'_>) -> (u32, u8, u32) {
        use Variable::{Dim, Symbol};
        let expr = flattener.term_expr(term);
        let (first, second) = match self.kind(expr) {
            ExprKind::Binary(_, left, right) => (left, Some(self.kind(right))),
            _ => (expr, None),
        };
        match (self.as_variable(first), second) {
            (None, _) | (_, Some(ExprKind::Binary(..))) => (u32::MAX, 0, 0),
            (Some(Dim(dim)), None) => (dim, 0, 0),
            (Some(Dim(dim)), Some(ExprKind::Variable(Symbol(symbol)))) => (dim, 2, symbol),
            (Some(Dim(dim)), Some(_)) => (dim, 1, 0),
            (Some(Symbol(symbol)), None) => (symbol, 3, 0),
            (Some(Symbol(symbol)), Some(_)) => (symbol, 4, 0),
        }
    }

    fn cancel_symbolic_divisors(&self, expr: AffineExpr) -> AffineExpr {
        self.reduce(expr, |expr, node| match node {
            Visit::Binary(op, left, right) => self
                .cancel_divisor(op, left, right)
                .unwrap_or_else(|| self.rebuild(expr, op, left, right)),
            _ => expr,
        })
    }

    fn cancel_divisor(
        &self,
        op: BinaryOp,
        dividend: AffineExpr,
        divisor: AffineExpr,
    ) -> Option<AffineExpr> {
        if matches!(op, Add | Mul) || self.size(dividend) > LARGEST_SEARCHED_DIVIDEND {
            return None;
        }
        match op {
            Mod if self.is_rounded_to_multiple(dividend, divisor) => Some(self.constant(0)),
            // (x * s) mod s --> 0
            Mod => self.exact_quotient(dividend, divisor).map(|_| self.constant(0)),
            _ => self.divide_through_quotients(op, dividend, divisor),
        }
    }

    /// `((x * s) floordiv y) floordiv s --> x floordiv y`, and the same for `ceildiv`. Rounding
    /// does not distribute over sums and products, so the quotients must nest directly.
    fn divide_through_quotients(
        &self,
        op: BinaryOp,
        mut dividend: AffineExpr,
        divisor: AffineExpr,
    ) -> Option<AffineExpr> {
        let mut earlier_divisors = Vec::new();
        while let Some((inner, earlier)) = self.as_binary(op, dividend) {
            earlier_divisors.push(earlier);
            dividend = inner;
        }
        let quotient = self.exact_quotient(dividend, divisor)?;
        Some(earlier_divisors.into_iter().rfold(quotient, |it, by| self.binary(op, it, by)))
    }

    /// `(x * s + s) / s --> x + 1`, when `divisor` is a symbol and nothing remains.
    fn exact_quotient(&self, dividend: AffineExpr, divisor: AffineExpr) -> Option<AffineExpr> {
        self.as_variable(divisor)?;
        let (_, quotient) = self.reduce(dividend, |expr, node| {
            let quotient = match node {
                Visit::Constant(0) => Some(expr),
                Visit::Variable(_) if expr == divisor => Some(self.constant(1)),
                Visit::Binary(op @ (Add | Mod), (_, Some(left)), (_, Some(right))) => {
                    Some(self.binary(op, left, right))
                }
                Visit::Binary(Mul, (_, Some(left)), (right, _))
                | Visit::Binary(Mul, (left, None), (_, Some(right))) => {
                    Some(self.multiply(left, right))
                }
                Visit::Binary(Add | Mul | Mod | FloorDiv | CeilDiv, ..)
                | Visit::Constant(_)
                | Visit::Variable(_) => None,
            };
            (expr, quotient)
        });
        quotient
    }

    /// Whether `expr` is `x - x mod modulus`, with its terms in any order.
    fn is_rounded_to_multiple(&self, expr: AffineExpr, modulus: AffineExpr) -> bool {
        if self.as_constant(modulus).is_some() {
            return false;
        }
        let mut flattener = Flattener::new(self);
        let Some(form) = flattener.flatten(expr) else { return false };
        form.terms.iter().any(|&(term, coefficient)| {
            let remainder = self.as_binary(Mod, flattener.term_expr(term));
            let Some((rounded, _)) = remainder.filter(|&(_, by)| by == modulus) else {
                return false;
            };
            let mut rest = form.clone();
            rest.terms.retain(|&mut (other, _)| other != term);
            let difference = flattener.flatten(rounded).and_then(|it| rest.combined(1, &it, -1));
            coefficient == -1 && difference == Some(LinearForm::default())
        })
    }
}
