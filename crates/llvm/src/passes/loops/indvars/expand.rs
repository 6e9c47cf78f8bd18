//! Turns expressions into instructions, each in the outermost loop that has its operands.
//!
//! New code never has undefined behaviour, and is made only from [trusted](Trust) values.

use foldwright_ir::{Flags, Op, Opcode, Type};
use foldwright_num::Int;

use super::plan::{Draft, Term};
use super::trust::Trust;
use super::{Planner, Site};
use crate::analysis::evolution::{Expr, ExprKind, Wrap};

/// What new code may cost to be worth adding to a loop that stays, counted in additions.
pub(super) const CHEAP: usize = 4;
const DIVISION_COST: usize = 4;
/// How many loops an instruction is moved out of.
const HIGHEST_HOIST: usize = 32;

/// Where a value is wanted, and what may be assumed there.
#[derive(Clone, Copy)]
pub(super) struct Request<'t> {
    pub at: Op,
    pub trust: &'t Trust,
}

impl Planner<'_, '_> {
    /// The work that computing the expressions would add.
    pub(super) fn cost(&mut self, exprs: &[Expr], request: Request<'_>) -> usize {
        let (mut pending, mut seen, mut total) = (exprs.to_vec(), Vec::new(), 0);
        while let Some(expr) = pending.pop() {
            if seen.contains(&expr)
                || self.existing_value(expr, request.at, request.trust).is_some()
            {
                continue;
            }
            seen.push(expr);
            let operands = self.evolution.operands(expr);
            let joins = operands.len().saturating_sub(1);
            total += match self.evolution.kind(expr) {
                ExprKind::Truncate | ExprKind::PtrToInt => {
                    usize::from(!self.is_legal(self.evolution.width(expr)))
                }
                ExprKind::ZeroExtend | ExprKind::SignExtend => 1,
                ExprKind::UDiv if self.shift_for(operands[1]).is_none() => DIVISION_COST,
                ExprKind::Add | ExprKind::Mul | ExprKind::UDiv | ExprKind::Recurrence(_) => joins,
                ExprKind::SequentialUMin => 4 * joins,
                _ => 2 * joins,
            };
            pending.extend(operands);
        }
        total
    }

    /// As [`Self::expand`], unless that would cost more than [`CHEAP`].
    pub(super) fn expand_cheaply(&mut self, expr: Expr, request: Request<'_>) -> Option<Term> {
        if self.cost(&[expr], request) > CHEAP { None } else { self.expand(expr, request) }
    }

    /// The value of an expression. This recurses on the expression, whose depth is bounded.
    pub(super) fn expand(&mut self, expr: Expr, request: Request<'_>) -> Option<Term> {
        if let Some(value) = self.existing_value(expr, request.at, request.trust) {
            return Some(value.into());
        }
        match self.evolution.kind(expr) {
            ExprKind::Constant(_) | ExprKind::Unknown(_) | ExprKind::Opaque => None,
            ExprKind::Truncate => self.expand_cast(Opcode::Trunc, expr, request),
            ExprKind::ZeroExtend => self.expand_cast(Opcode::ZExt, expr, request),
            ExprKind::SignExtend => self.expand_cast(Opcode::SExt, expr, request),
            ExprKind::PtrToInt => self.expand_cast(Opcode::PtrToInt, expr, request),
            ExprKind::Add => self.expand_sum(expr, request),
            ExprKind::Mul => self.expand_product(expr, request),
            ExprKind::UDiv => self.expand_quotient(expr, request),
            ExprKind::UMax => self.expand_extremum(Opcode::UMax, expr, request),
            ExprKind::SMax => self.expand_extremum(Opcode::SMax, expr, request),
            ExprKind::SMin => self.expand_extremum(Opcode::SMin, expr, request),
            ExprKind::UMin | ExprKind::SequentialUMin => {
                self.expand_extremum(Opcode::UMin, expr, request)
            }
            ExprKind::Recurrence(_) => self.expand_recurrence(expr, request),
        }
    }

    /// Moves a draft out of the loops that define none of its operands.
    pub(super) fn hoisted(&self, mut draft: Draft) -> Draft {
        let (body, forest) = (self.body, self.forest);
        for _ in 0..HIGHEST_HOIST {
            let Some(own) = forest.innermost(body.block_of(draft.before)) else { break };
            let mut homes =
                draft.operands.iter().filter_map(|&it| self.plan.defining_block(body, it));
            match Site::of(body, forest, own) {
                Some(site) if !homes.any(|home| forest.contains(own, home)) => {
                    draft.before = site.entrance(body);
                }
                _ => break,
            }
        }
        draft
    }

    /// `term` with more bits before it, computed as seldom as can be.
    pub(super) fn extended(&mut self, term: Term, ty: Type, signed: bool, at: Op) -> Term {
        let opcode = if signed { Opcode::SExt } else { Opcode::ZExt };
        self.draft(self.hoisted(Draft::new(opcode, &[term], ty, at)))
    }

    fn emit(&mut self, draft: Draft) -> Term {
        self.shared_draft(self.hoisted(draft))
    }

    fn emit_binary(&mut self, opcode: Opcode, sides: [Term; 2], flags: Flags, at: Op) -> Term {
        let ty = self.plan.ty(self.body, sides[0]);
        self.emit(Draft::new(opcode, &sides, ty, at).flags(flags))
    }

    fn expand_cast(&mut self, opcode: Opcode, cast: Expr, request: Request<'_>) -> Option<Term> {
        let source = self.evolution.operands(cast)[0];
        let is_non_negative = opcode == Opcode::ZExt && self.evolution.is_non_negative(source);
        let flags = if is_non_negative { Flags::NNEG } else { Flags::empty() };
        let (source, ty) = (self.expand(source, request)?, self.evolution.ty(cast));
        Some(self.emit(Draft::new(opcode, &[source], ty, request.at).flags(flags)))
    }

    /// The flags that hold of each step toward a sum or a product.
    fn partial_flags(&mut self, expr: Expr) -> Flags {
        let is_pair = self.evolution.operands(expr).len() == 2;
        let is_sum = *self.evolution.kind(expr) == ExprKind::Add;
        let mut flags = Flags::empty();
        flags.set(Flags::NUW, (is_pair || is_sum) && self.evolution.cannot_wrap(expr, Wrap::NUW));
        flags.set(Flags::NSW, is_pair && self.evolution.cannot_wrap(expr, Wrap::NSW));
        flags
    }

    /// `x`, if the expression is `-x` or a like product with a negative constant.
    fn subtrahend(&mut self, term: Expr) -> Option<Expr> {
        let is_product = *self.evolution.kind(term) == ExprKind::Mul;
        let factor = self.evolution.as_constant(*self.evolution.operands(term).first()?)?;
        (is_product && factor.is_negative() && !factor.is_signed_min())
            .then(|| self.evolution.negate(term))
    }

    fn expand_sum(&mut self, sum: Expr, request: Request<'_>) -> Option<Term> {
        let (mut flags, mut terms) = (self.partial_flags(sum), self.evolution.parts(sum));
        if let Some(place) = terms.iter().position(|&it| self.evolution.ty(it).is_pointer()) {
            let base = self.expand(terms.remove(place), request)?;
            let offset = self.evolution.sum(&terms);
            let offset = self.expand(offset, request)?;
            return Some(self.emit_binary(
                Opcode::Gep,
                [base, offset],
                flags & Flags::NUW,
                request.at,
            ));
        }
        // A constant comes after the other addends, and what is subtracted comes last.
        let mut steps = Vec::from_iter(terms.iter().rev().map(|&it| (it, self.subtrahend(it))));
        steps.sort_by_key(|step| step.1.is_some());
        let mut total = self.expand(steps[0].0, request)?;
        for &(term, subtrahend) in &steps[1..] {
            let opcode = if subtrahend.is_some() { Opcode::Sub } else { Opcode::Add };
            flags = if subtrahend.is_some() { Flags::empty() } else { flags };
            let amount = self.expand(subtrahend.unwrap_or(term), request)?;
            total = self.emit_binary(opcode, [total, amount], flags, request.at);
        }
        Some(total)
    }

    /// The exponent, if the expression is a power of two.
    fn shift_for(&self, expr: Expr) -> Option<Term> {
        let number = self.evolution.as_constant(expr).filter(|it| it.is_power_of_two())?;
        let exponent = Int::new(number.width(), number.trailing_zeros().into());
        Some(self.scope.context.int(exponent).into())
    }

    fn expand_product(&mut self, product: Expr, request: Request<'_>) -> Option<Term> {
        let (flags, mut factors) = (self.partial_flags(product), self.evolution.parts(product));
        let mut total = self.expand(factors.pop()?, request)?;
        for &factor in factors.iter().rev() {
            let number = self.evolution.as_constant(factor);
            let (opcode, sides, flags) = match (number, self.shift_for(factor)) {
                (Some(number), _) if number.is_all_ones() => {
                    let zero = self.scope.context.zero(self.evolution.ty(product));
                    (Opcode::Sub, [zero.into(), total], Flags::empty())
                }
                (Some(number), Some(shift)) => {
                    let kept = if number.is_negative() { flags - Flags::NSW } else { flags };
                    (Opcode::Shl, [total, shift], kept)
                }
                _ => (Opcode::Mul, [total, self.expand(factor, request)?], flags),
            };
            total = self.emit_binary(opcode, sides, flags, request.at);
        }
        Some(total)
    }

    /// The code may run where the trust does not hold, so only a constant is a safe divisor.
    fn expand_quotient(&mut self, quotient: Expr, request: Request<'_>) -> Option<Term> {
        let &[dividend, divisor] = self.evolution.operands(quotient) else { return None };
        self.evolution.as_constant(divisor).filter(|it| !it.is_zero())?;
        let (opcode, right) = match self.shift_for(divisor) {
            Some(shift) => (Opcode::LShr, shift),
            None => (Opcode::UDiv, self.expand(divisor, request)?),
        };
        let dividend = self.expand(dividend, request)?;
        Some(self.emit_binary(opcode, [dividend, right], Flags::empty(), request.at))
    }

    fn expand_extremum(
        &mut self,
        opcode: Opcode,
        expr: Expr,
        request: Request<'_>,
    ) -> Option<Term> {
        let is_sequential = *self.evolution.kind(expr) == ExprKind::SequentialUMin;
        let (ty, mut picked) = (self.evolution.ty(expr), None);
        for (place, operand) in self.evolution.parts(expr).into_iter().enumerate().rev() {
            let mut term = self.expand(operand, request)?;
            if is_sequential && place > 0 && self.evolution.as_constant(operand).is_none() {
                term = self.emit(Draft::new(Opcode::Freeze, &[term], ty, request.at));
            }
            let join = |all| self.emit_binary(opcode, [all, term], Flags::empty(), request.at);
            picked = Some(picked.map_or(term, join));
        }
        picked
    }

    /// `{a,+,s}` --> `counter + (a - b)`, where a counter of a loop around the place is `{b,+,s}`
    fn expand_recurrence(&mut self, recurrence: Expr, request: Request<'_>) -> Option<Term> {
        let (start, step, own) = self.evolution.as_affine(recurrence)?;
        let ty = self.evolution.ty(recurrence);
        let phis = self.body.phis(self.forest.header(own)).take(HIGHEST_HOIST);
        phis.filter(|&phi| self.body.result_type(phi) == ty && ty.is_int()).find_map(|phi| {
            let counter = self.evolution.of(self.body.result(phi))?;
            let (first, ..) =
                self.evolution.as_affine(counter).filter(|it| (it.1, it.2) == (step, own))?;
            let counter = self.existing_value(counter, request.at, request.trust)?;
            let gap = self.evolution.subtract(start, first);
            let gap = self.expand(gap, request)?;
            Some(self.emit_binary(Opcode::Add, [counter.into(), gap], Flags::empty(), request.at))
        })
    }
}
