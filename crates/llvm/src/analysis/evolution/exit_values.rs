//! The values that a loop leaves behind.

use foldwright_ir::{Block, Opcode, Value};
use foldwright_num::{Int, IntPredicate};

use super::exit_tests::inverse;
use super::exprs::Operands;
use super::{EXPR_DEPTH, Evolution, Expr, ExprKind};
use crate::analysis::Loop;

/// A recurrence with more operands than this is not evaluated.
const LONGEST_CHAIN: usize = 8;

impl Evolution<'_, '_> {
    /// The value that a recurrence has after `count` back edges.
    pub fn at_iteration(&mut self, recurrence: Expr, count: Expr) -> Option<Expr> {
        self.loop_of(recurrence)?;
        let operands = Some(self.parts(recurrence)).filter(|it| it.len() <= LONGEST_CHAIN)?;
        let mut total = operands[0];
        for (order, &operand) in (1..).zip(&operands[1..]) {
            let times = self.binomial(count, order, self.width(recurrence));
            let term = self.multiply(operand, times);
            total = self.add(total, term);
        }
        Some(total).filter(|&total| !self.is_too_large(total))
    }

    /// `count` choose `order`, at this width.
    fn binomial(&mut self, count: Expr, order: u32, width: u32) -> Expr {
        let factorial: u64 = (1..=u64::from(order)).product();
        // The odd part of the divisor has an inverse. Its twos need as many spare bits.
        let twos = factorial.trailing_zeros();
        let mut product = self.resize(count, width + twos);
        for taken in 1..order {
            // A factor that wraps comes after one that is zero.
            let factor = self.offset(count, -i64::from(taken));
            let factor = self.resize(factor, width + twos);
            product = self.multiply(product, factor);
        }
        let halved = self.divide(product, Int::bit(width + twos, twos));
        let narrow = self.truncate(halved, width);
        self.scale(narrow, inverse(&Int::new(64, factorial >> twos).zext_or_trunc(width)))
    }

    /// What `value` is on the last trip of the loop, in terms of what the loop does not change.
    pub fn exit_value(&mut self, value: Value, of: Loop) -> Option<Expr> {
        let expr = self.of(value)?;
        let settled = self.settle(expr, &|this, own| this.forest.encloses(of, own));
        Some(settled).filter(|&it| self.is_invariant(it, of))
    }

    /// The expression, with the last values of the loops that have ended before `block`.
    pub fn seen_from(&mut self, expr: Expr, block: Block) -> Expr {
        self.settle(expr, &|this, own| !this.forest.contains(own, block))
    }

    /// What a header's phi is after `count` back edges, if that comes from outside the loop.
    fn last_input(&mut self, value: Value, own: Loop, count: Expr) -> Option<Value> {
        let body = self.body;
        let phi = body
            .defined_by(value, Opcode::Phi)
            .filter(|&it| body.block_of(it) == self.forest.header(own))?;
        let ((start, next), zero) = (self.start_and_next(phi, own)?, self.number(count, 0));
        if count == zero {
            return Some(start);
        }
        (!self.forest.defines(body, own, next) && self.is_known(IntPredicate::Ne, count, zero))
            .then_some(next)
    }

    /// The expression on the last trip of each loop that has ended and has a count.
    fn settle(&mut self, expr: Expr, has_ended: &dyn Fn(&Self, Loop) -> bool) -> Expr {
        let count_of =
            |this: &mut Self, own| has_ended(this, own).then(|| this.count(own).exact)?;
        let settled = self.nested(EXPR_DEPTH, |this| {
            if let ExprKind::Unknown(value) = *this.kind(expr) {
                let own = this.forest.innermost(this.body.defining_block(value)?)?;
                let count = count_of(this, own)?;
                let last = this
                    .last_input(value, own, count)
                    .or_else(|| this.execute_to(value, own, count))?;
                return this.of(last);
            }
            if let Some(count) = this.loop_of(expr).and_then(|own| count_of(this, own)) {
                let last = this.at_iteration(expr, count)?;
                return Some(this.settle(last, has_ended));
            }
            let operands: Operands = this.map_operands(expr, |this, it| this.settle(it, has_ended));
            (operands.as_slice() != this.operands(expr)).then(|| this.rebuild(expr, &operands))
        });
        settled.filter(|&it| !self.is_too_large(it)).unwrap_or(expr)
    }
}
