//! Builds products, quotients and remainders in their simplest form.

use foldwright_num::Int;

use super::exprs::Operands;
use super::guards::Guards;
use super::{EXPR_DEPTH, Evolution, Expr, ExprKind, Wrap};

impl Evolution<'_, '_> {
    /// `left * right`.
    pub fn multiply(&mut self, left: Expr, right: Expr) -> Expr {
        self.product(&[left, right])
    }

    pub(crate) fn scale(&mut self, expr: Expr, factor: Int) -> Expr {
        let factor = self.constant(factor);
        self.multiply(factor, expr)
    }

    /// The constant factor of a product, and the rest.
    pub(super) fn split_factor(&mut self, expr: Expr) -> (Int, Expr) {
        if *self.kind(expr) == ExprKind::Mul
            && let Some(factor) = self.as_constant(self.operands(expr)[0]).cloned()
        {
            let operands = self.parts(expr);
            return (factor, self.node(ExprKind::Mul, &operands[1..]));
        }
        (Int::one(self.width(expr)), expr)
    }

    pub(super) fn product(&mut self, operands: &[Expr]) -> Expr {
        let mut factors = self.flattened(&ExprKind::Mul, operands);
        let constants = factors.iter().filter_map(|&factor| self.as_constant(factor));
        let constant = constants.fold(Int::one(self.width(operands[0])), |all, it| &all * it);
        factors.retain(|&mut factor| self.as_constant(factor).is_none());
        if factors.is_empty() || constant.is_zero() {
            return self.constant(constant);
        }
        if !constant.is_one() {
            factors.insert(0, self.constant(constant));
        }
        if let &[only] = factors.as_slice() {
            return only;
        }
        let simplified = self.nested(EXPR_DEPTH, |this| {
            this.distribute(&factors)
                .or_else(|| this.cancel_division(&factors))
                .or_else(|| this.scale_recurrence(&factors))
        });
        simplified.unwrap_or_else(|| self.sorted_node(ExprKind::Mul, factors))
    }

    /// `2 * (3 + x)` --> `6 + 2 * x`, and `-1 * (x + -1 * y)` --> `-1 * x + y`
    fn distribute(&mut self, factors: &[Expr]) -> Option<Expr> {
        let &[factor, total] = factors else { return None };
        let is_negation = self.as_constant(factor)?.is_all_ones();
        if *self.kind(total) != ExprKind::Add {
            return None;
        }
        let is_short = self.operands(total).len() == 2 && self.has_constant_part(total);
        if !is_short && !is_negation {
            return None;
        }
        let terms = self.map_operands(total, |this, term| this.multiply(factor, term));
        let is_simpler = is_short || terms.iter().any(|&term| *self.kind(term) != ExprKind::Mul);
        is_simpler.then(|| self.sum(&terms))
    }

    fn has_constant_part(&self, expr: Expr) -> bool {
        match self.kind(expr) {
            ExprKind::Add | ExprKind::Mul => {
                self.operands(expr).iter().any(|&operand| self.has_constant_part(operand))
            }
            kind => matches!(kind, ExprKind::Constant(_)),
        }
    }

    /// `8 * (x /u 4)` --> `2 * x`, where 4 divides `x`
    fn cancel_division(&mut self, factors: &[Expr]) -> Option<Expr> {
        let &[factor, quotient] = factors else { return None };
        let (dividend, divisor) = self.as_division_by_constant(quotient)?;
        let factor = self.as_constant(factor)?.clone();
        let cancels = divisor.is_power_of_two()
            && factor.trailing_zeros() >= divisor.trailing_zeros()
            && self.is_multiple(dividend, &divisor, Guards::NONE);
        cancels.then(|| self.scale(dividend, factor.ashr(divisor.trailing_zeros())))
    }

    /// `x * {a,+,b}` --> `{x * a,+,x * b}`
    fn scale_recurrence(&mut self, factors: &[Expr]) -> Option<Expr> {
        let own = self.latest_loop(factors)?;
        let (fixed, mut rest): (Vec<Expr>, Vec<Expr>) =
            factors.iter().partition(|&&factor| self.is_available_at_entry(factor, own));
        if fixed.is_empty() {
            return None;
        }
        let place = rest.iter().position(|&factor| self.loop_of(factor) == Some(own))?;
        let (scale, recurrence) = (self.product(&fixed), rest[place]);
        let operands = self.map_operands(recurrence, |this, it| this.multiply(scale, it));
        rest[place] = self.chain(&operands, own);
        if self.as_constant(scale).is_some_and(Int::is_all_ones) {
            let kept = self.wrap(recurrence) & Wrap::NW;
            self.exprs.add_wrap(rest[place], kept);
        }
        Some(self.product(&rest))
    }

    fn as_division_by_constant(&self, expr: Expr) -> Option<(Expr, Int)> {
        match (self.kind(expr), self.operands(expr)) {
            (ExprKind::UDiv, &[dividend, divisor]) => {
                Some((dividend, self.as_constant(divisor).filter(|it| !it.is_zero())?.clone()))
            }
            _ => None,
        }
    }

    /// `dividend /u divisor`.
    pub fn udiv(&mut self, dividend: Expr, divisor: Expr) -> Expr {
        let simplified = match self.as_constant(divisor).cloned() {
            _ if self.is_zero(dividend) => Some(dividend),
            Some(number) if number.is_one() => Some(dividend),
            Some(number) if !number.is_zero() => {
                self.nested(EXPR_DEPTH, |this| this.divide_by_constant(dividend, &number))
            }
            _ => None,
        };
        simplified.unwrap_or_else(|| self.node(ExprKind::UDiv, &[dividend, divisor]))
    }

    pub(crate) fn divide(&mut self, dividend: Expr, divisor: Int) -> Expr {
        let divisor = self.constant(divisor);
        self.udiv(dividend, divisor)
    }

    fn divide_by_constant(&mut self, dividend: Expr, divisor: &Int) -> Option<Expr> {
        // `(x /u 2) /u 3` --> `x /u 6`
        if let Some((inner, first)) = self.as_division_by_constant(dividend) {
            let (both, overflows) = first.umul_overflow(divisor);
            return Some(if overflows { self.number(inner, 0) } else { self.divide(inner, both) });
        }
        // `{x,+,8} /u 4` --> `{x /u 4,+,2}`, where it does not wrap
        if let Some((start, step, own)) = self.as_affine(dividend) {
            self.as_constant(step)?;
            let step = self.exact_quotient(step, divisor)?;
            return self.cannot_wrap(dividend, Wrap::NUW).then(|| {
                let start = self.divide(start, divisor.clone());
                let quotient = self.recurrence(start, step, own);
                self.exprs.add_wrap(quotient, Wrap::NUW);
                quotient
            });
        }
        match self.as_constant(dividend) {
            Some(number) => number.udiv(divisor).map(|quotient| self.constant(quotient)),
            None => self.exact_quotient(dividend, divisor),
        }
    }

    /// `(8 + 4 * x) /u 4` --> `2 + x`, where nothing wraps
    fn exact_quotient(&mut self, dividend: Expr, divisor: &Int) -> Option<Expr> {
        let mut operands = self.parts(dividend);
        match self.kind(dividend).clone() {
            ExprKind::Constant(number) if number.urem(divisor)?.is_zero() => {
                Some(self.constant(number.udiv(divisor)?))
            }
            ExprKind::Mul if self.cannot_wrap(dividend, Wrap::NUW) => {
                operands[0] = self.exact_quotient(operands[0], divisor)?;
                Some(self.product(&operands))
            }
            ExprKind::Add if self.cannot_wrap(dividend, Wrap::NUW) => {
                let terms = operands.iter().map(|&term| self.exact_quotient(term, divisor));
                let terms = terms.collect::<Option<Operands>>()?;
                Some(self.sum(&terms))
            }
            _ => None,
        }
    }

    /// `dividend %u divisor`, which has no kind of its own.
    pub(super) fn urem(&mut self, dividend: Expr, divisor: Expr) -> Expr {
        match self.as_constant(divisor).filter(|it| it.is_power_of_two()).map(Int::trailing_zeros) {
            Some(0) => self.number(dividend, 0),
            Some(bits) => self.low_bits(dividend, bits),
            None => {
                let quotient = self.udiv(dividend, divisor);
                let whole = self.multiply(quotient, divisor);
                self.subtract(dividend, whole)
            }
        }
    }

    /// `dividend /u divisor` rounded up, in a form that cannot wrap.
    pub(super) fn udiv_ceil(&mut self, dividend: Expr, divisor: Expr) -> Expr {
        let one = self.number(dividend, 1);
        let any = self.min_max(ExprKind::UMin, dividend, one);
        let rest = self.subtract(dividend, any);
        let quotient = self.udiv(rest, divisor);
        self.add(any, quotient)
    }
}
