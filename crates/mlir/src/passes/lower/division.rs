//! Divisions that round up or down, from one that rounds toward zero.
//!
//! Nothing here negates or adjusts a signed dividend before dividing, which would wrap, or trap,
//! at the ends of the range.

use foldwright_ir::{Predicate, Type, Value};
use foldwright_num::Int;
use foldwright_num::IntPredicate::{self, Eq, Ne, Slt};

use super::conversion::Lowering;
use crate::dialects::{Arith, Llvm, OpKind};
use crate::model::{Draft, Scalar};

/// The operations of one dialect that a division is spelled with.
pub(super) struct Vocabulary {
    constant: OpKind,
    add: OpKind,
    multiply: OpKind,
    divide: OpKind,
    and: OpKind,
    compare: OpKind,
    select: OpKind,
}

/// Operations that go on to be folded and lowered themselves.
pub(super) const ARITH: Vocabulary = Vocabulary {
    constant: OpKind::Arith(Arith::Constant),
    add: OpKind::Arith(Arith::AddI),
    multiply: OpKind::Arith(Arith::MulI),
    divide: OpKind::Arith(Arith::DivSI),
    and: OpKind::Arith(Arith::AndI),
    compare: OpKind::Arith(Arith::CmpI),
    select: OpKind::Arith(Arith::Select),
};

pub(super) const LLVM: Vocabulary = Vocabulary {
    constant: OpKind::Llvm(Llvm::Constant),
    add: OpKind::Llvm(Llvm::Add),
    multiply: OpKind::Llvm(Llvm::Mul),
    divide: OpKind::Llvm(Llvm::SDiv),
    and: OpKind::Llvm(Llvm::And),
    compare: OpKind::Llvm(Llvm::ICmp),
    select: OpKind::Llvm(Llvm::Select),
};

/// Spells one division of `dividend` by `divisor`.
pub(super) struct Division<'l, 'a> {
    pub lowering: &'l mut Lowering<'a>,
    pub words: &'static Vocabulary,
    pub dividend: Value,
    pub divisor: Value,
}

impl Division<'_, '_> {
    /// `ceil(n / d)` --> `n / d`, plus 1 if that is inexact and the signs agree
    pub fn signed_ceiling(&mut self) -> Value {
        let (zero, one) = (self.constant(0), self.constant(1));
        let (quotient, is_inexact) = self.truncated();
        let rounds = self.rounds(is_inexact, zero, Eq);
        self.step_if(rounds, quotient, one)
    }

    /// `floor(n / d)` --> `n / d`, minus 1 if that is inexact and the signs differ
    pub fn signed_floor(&mut self) -> Value {
        let (quotient, is_inexact) = self.truncated();
        let zero = self.constant(0);
        let rounds = self.rounds(is_inexact, zero, Ne);
        let minus_one = self.constant(-1);
        self.step_if(rounds, quotient, minus_one)
    }

    /// `ceil(n / d)` --> `n == 0 ? 0 : (n - 1) / d + 1`
    pub fn unsigned_ceiling(
        &mut self,
        subtract: impl Into<OpKind>,
        divide: impl Into<OpKind>,
    ) -> Value {
        let zero = self.constant(0);
        let is_zero = self.compare(Eq, self.dividend, zero);
        let one = self.constant(1);
        let previous = self.binary(subtract.into(), self.dividend, one);
        let quotient = self.binary(divide.into(), previous, self.divisor);
        let ceiling = self.binary(self.words.add, quotient, one);
        self.select(is_zero, zero, ceiling)
    }

    /// The quotient rounded toward zero, and whether that left a remainder.
    fn truncated(&mut self) -> (Value, Value) {
        let quotient = self.binary(self.words.divide, self.dividend, self.divisor);
        let product = self.binary(self.words.multiply, quotient, self.divisor);
        (quotient, self.compare(Ne, self.dividend, product))
    }

    fn rounds(&mut self, is_inexact: Value, zero: Value, signs: IntPredicate) -> Value {
        let [dividend, divisor] =
            [self.dividend, self.divisor].map(|it| self.compare(Slt, it, zero));
        let signs_fit = self.compare(signs, dividend, divisor);
        self.binary(self.words.and, is_inexact, signs_fit)
    }

    fn step_if(&mut self, condition: Value, quotient: Value, step: Value) -> Value {
        let stepped = self.binary(self.words.add, quotient, step);
        self.select(condition, stepped, quotient)
    }

    fn constant(&mut self, number: i64) -> Value {
        let (context, ty) = (self.lowering.context, self.lowering.ty(self.dividend));
        let width = context.lane_width(ty).expect("a division is of integers");
        let value = context.constant_attr(ty, &[Scalar::Int(Int::from_i64(width, number))]);
        self.lowering.value(Draft::new(self.words.constant, &[], &[ty]).property("value", value))
    }

    fn binary(&mut self, kind: OpKind, left: Value, right: Value) -> Value {
        self.lowering.value(Draft::new(kind, &[left, right], &[self.lowering.ty(left)]))
    }

    fn compare(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        let ty = self.lowering.context.with_element(self.lowering.ty(left), Type::I1);
        self.lowering.value(
            Draft::new(self.words.compare, &[left, right], &[ty])
                .predicate(Predicate::Int(predicate)),
        )
    }

    fn select(&mut self, condition: Value, chosen: Value, other: Value) -> Value {
        self.lowering.value(Draft::new(
            self.words.select,
            &[condition, chosen, other],
            &[self.lowering.ty(chosen)],
        ))
    }
}
