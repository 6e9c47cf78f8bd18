//! Spells affine expressions, and the cutting and joining of indices, with `arith` operations.

use std::cmp::Reverse;

use foldwright_ir::{Flags, Op, Predicate, Type, Value};
use foldwright_num::IntPredicate::{self, Eq, Sge, Sgt, Slt};
use smallvec::SmallVec;

use crate::affine::{AffineExpr, BinaryOp, Constraint, Visit};
use crate::definition::Traits;
use crate::dialects::Arith;
use crate::dialects::affine::{Application, Basis, Extent, is_disjoint};
use crate::model::{Builder, Draft, OpRef};

/// How many enclosing operations decide the order in which the terms of an index are added.
const MOST_LOOPS_COUNTED: usize = 16;

/// Why an operation cannot be lowered.
pub type Refusal = &'static str;

/// Makes index arithmetic at one place.
pub struct Expander<'a>(pub Builder<'a>);

impl Expander<'_> {
    pub fn constant(&mut self, number: i64) -> Value {
        self.0.int_constant(Type::INDEX, number)
    }

    fn flagged(&mut self, kind: Arith, flags: Flags, left: Value, right: Value) -> Value {
        self.0.value(Draft::new(kind, &[left, right], &[Type::INDEX]).flags(flags))
    }

    fn binary(&mut self, kind: Arith, left: Value, right: Value) -> Value {
        self.0.same_type(kind, &[left, right])
    }

    fn compare(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        self.0.value(
            Draft::new(Arith::CmpI, &[left, right], &[Type::I1])
                .predicate(Predicate::Int(predicate)),
        )
    }

    fn select(&mut self, condition: Value, chosen: Value, other: Value) -> Value {
        self.0.value(Draft::new(Arith::Select, &[condition, chosen, other], &[Type::INDEX]))
    }

    /// The values of some of the expressions of `applied`.
    pub fn values(
        &mut self,
        applied: &Application,
        exprs: &[AffineExpr],
    ) -> Result<SmallVec<[Value; 4]>, Refusal> {
        exprs.iter().map(|&expr| self.value(applied, expr)).collect()
    }

    fn value(&mut self, applied: &Application, expr: AffineExpr) -> Result<Value, Refusal> {
        let table = &self.0.context.affine;
        let mut refusal = None;
        let (value, _) = table.reduce(expr, |_, node| match node {
            Visit::Constant(number) => (self.constant(number), number < 1),
            Visit::Variable(variable) => (applied.value(variable), false),
            Visit::Binary(op, (left, _), (right, is_below_one)) => {
                match op {
                    BinaryOp::Mod if is_below_one => {
                        refusal = Some("modulo by non-positive value is not supported")
                    }
                    BinaryOp::FloorDiv | BinaryOp::CeilDiv if is_below_one => {
                        refusal = Some("division by non-positive value is not supported");
                    }
                    _ => {}
                }
                (self.operation(op, left, right), false)
            }
        });
        refusal.map_or(Ok(value), Err)
    }

    /// A divisor is positive, or the expression has no meaning.
    fn operation(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        match op {
            BinaryOp::Add => self.binary(Arith::AddI, left, right),
            BinaryOp::Mul => self.flagged(Arith::MulI, Flags::NSW, left, right),
            BinaryOp::Mod => {
                let truncated = self.binary(Arith::RemSI, left, right);
                let zero = self.constant(0);
                self.wrap_remainder(truncated, right, zero, Flags::empty())
            }
            BinaryOp::FloorDiv => self.floor_quotient(left, right),
            BinaryOp::CeilDiv => self.ceiling_quotient(left, right),
        }
    }

    /// `r --> r < 0 ? r + modulus : r`
    fn wrap_remainder(
        &mut self,
        truncated: Value,
        modulus: Value,
        zero: Value,
        flags: Flags,
    ) -> Value {
        let is_negative = self.compare(Slt, truncated, zero);
        let wrapped = self.flagged(Arith::AddI, flags, truncated, modulus);
        self.select(is_negative, wrapped, truncated)
    }

    /// `n floordiv d --> n < 0 ? -1 - (-1 - n) / d : n / d`, in which nothing overflows.
    fn floor_quotient(&mut self, dividend: Value, divisor: Value) -> Value {
        let (zero, minus_one) = (self.constant(0), self.constant(-1));
        let is_negative = self.compare(Slt, dividend, zero);
        let complement = self.binary(Arith::SubI, minus_one, dividend);
        let magnitude = self.select(is_negative, complement, dividend);
        let quotient = self.binary(Arith::DivSI, magnitude, divisor);
        let complement = self.binary(Arith::SubI, minus_one, quotient);
        self.select(is_negative, complement, quotient)
    }

    /// `n ceildiv d --> n % d > 0 ? n / d + 1 : n / d`. Negating `n` would wrap at the least index.
    fn ceiling_quotient(&mut self, dividend: Value, divisor: Value) -> Value {
        let (zero, one) = (self.constant(0), self.constant(1));
        let quotient = self.binary(Arith::DivSI, dividend, divisor);
        let remainder = self.binary(Arith::RemSI, dividend, divisor);
        let is_short = self.compare(Sgt, remainder, zero);
        let next = self.binary(Arith::AddI, quotient, one);
        self.select(is_short, next, quotient)
    }

    /// The least or the greatest of one or more expressions, as `choose` says.
    pub fn extremum(
        &mut self,
        choose: Arith,
        applied: &Application,
        exprs: &[AffineExpr],
    ) -> Result<Value, Refusal> {
        let values = self.values(applied, exprs)?;
        Ok(values[1..].iter().fold(values[0], |best, &value| self.binary(choose, best, value)))
    }

    /// Whether all of one or more constraints hold.
    pub fn condition(
        &mut self,
        applied: &Application,
        constraints: &[Constraint],
    ) -> Result<Value, Refusal> {
        let (zero, mut all) = (self.constant(0), None);
        for constraint in constraints {
            let value = self.value(applied, constraint.expr)?;
            let holds = self.compare(if constraint.is_equality { Eq } else { Sge }, value, zero);
            all = Some(all.map_or(holds, |all| self.binary(Arith::AndI, all, holds)));
        }
        Ok(all.expect("a set has a constraint"))
    }

    /// The weight of each digit but the last.
    fn strides(&mut self, basis: &Basis, flags: Flags) -> Vec<Value> {
        let (mut number, mut product, mut strides) = (1_i64, None, Vec::new());
        for extent in basis.0.iter().skip(1).rev().flatten() {
            match *extent {
                Extent::Static(size) => number = number.wrapping_mul(size),
                Extent::Dynamic(size) => {
                    product =
                        Some(product.map_or(size, |product| {
                            self.flagged(Arith::MulI, flags, product, size)
                        }));
                }
            }
            strides.push(match product {
                Some(product) if number == 1 => product,
                Some(product) => {
                    let number = self.constant(number);
                    self.flagged(Arith::MulI, flags, product, number)
                }
                None => self.constant(number),
            });
        }
        strides.reverse();
        strides
    }

    /// The digits of `index`.
    pub fn digits(&mut self, index: Value, basis: &Basis) -> Vec<Value> {
        let strides = self.strides(basis, Flags::NO_WRAP);
        let Some(&outermost) = strides.first() else { return vec![index] };
        let zero = self.constant(0);
        let mut digits = vec![self.binary(Arith::FloorDivSI, index, outermost)];
        for (position, &stride) in strides.iter().enumerate() {
            let truncated = self.binary(Arith::RemSI, index, stride);
            let rest = self.wrap_remainder(truncated, stride, zero, Flags::NSW);
            digits.push(
                strides
                    .get(position + 1)
                    .map_or(rest, |&next| self.binary(Arith::DivSI, rest, next)),
            );
        }
        digits
    }

    /// The index that the digits of an `affine.linearize_index` make. The terms that fewer loops
    /// change are added first, so that their sum can be hoisted.
    pub fn linear_index(&mut self, op: Op) -> Value {
        let view = self.0.context.op(self.0.body, op);
        let digits: Vec<_> =
            view.group(0).iter().map(|&digit| (digit, loops_outside_of(view, digit))).collect();
        let flags = if is_disjoint(view) { Flags::NO_WRAP } else { Flags::NSW };
        let mut strides = self.strides(&Basis::of(view), flags).into_iter();
        let weigh = |(digit, loops)| {
            (
                strides
                    .next()
                    .map_or(digit, |stride| self.flagged(Arith::MulI, Flags::NSW, digit, stride)),
                loops,
            )
        };
        let mut terms: Vec<(Value, usize)> = digits.into_iter().map(weigh).collect();
        terms.sort_by_key(|&(_, loops)| Reverse(loops));
        let terms = terms.into_iter().map(|(term, _)| term);
        let sum = terms.reduce(|sum, term| self.flagged(Arith::AddI, Flags::NSW, sum, term));
        sum.unwrap_or_else(|| self.constant(0))
    }
}

/// How many of the loops around `user` have `value` defined outside of them.
fn loops_outside_of(user: OpRef<'_>, value: Value) -> usize {
    let region_of = |block| user.body.region_of(block);
    let home = user.body.defining_block(value).and_then(region_of);
    let inner = std::iter::successors(Some(user), |op| op.parent()).take(MOST_LOOPS_COUNTED);
    let left =
        inner.take_while(|op| region_of(op.body.block_of(op.op)) != home).filter_map(OpRef::parent);
    left.filter(|parent| parent.has(Traits::LOOP)).count()
}
