//! The basic operations of IEEE 754, by way of `rustc_apfloat`.
//!
//! A format is computed in a carrier, `Double` or `Quad`, that has at least two more bits. The
//! carrier's result is rounded to odd, so rounding it again gives the correctly rounded result.

use std::ops::{Add, Div, Mul, Neg, Rem, Sub};

use rustc_apfloat::ieee::{Double, Quad};
use rustc_apfloat::ppc::DoubleDouble;
use rustc_apfloat::{Float as SoftFloat, Round, Status, StatusAnd};

use super::{Float, FloatKind};

/// An operation that IEEE 754 defines for two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// The remainder of a quotient rounded toward zero, as C's `fmod`.
    Modulo,
    /// The remainder of a quotient rounded to nearest, as C's `remainder`.
    Remainder,
}

/// What to ask of the library.
#[derive(Clone, Copy)]
enum Request {
    Binary(Arithmetic),
    MultiplyAdd,
}

impl Request {
    fn run<F: SoftFloat>(self, operands: [Float; 3], round: Round) -> (Float, Status) {
        let [left, right, addend] = operands.map(|operand| F::from_bits(operand.bits()));
        let StatusAnd { value, status } = match self {
            Self::Binary(Arithmetic::Add) => left.add_r(right, round),
            Self::Binary(Arithmetic::Subtract) => left.sub_r(right, round),
            Self::Binary(Arithmetic::Multiply) => left.mul_r(right, round),
            Self::Binary(Arithmetic::Divide) => left.div_r(right, round),
            Self::Binary(Arithmetic::Modulo) => left.c_fmod(right),
            Self::Binary(Arithmetic::Remainder) => left.ieee_rem(right),
            Self::MultiplyAdd => left.mul_add_r(right, addend, round),
        };
        (Float::from_bits(operands[0].kind, value.to_bits()), status)
    }

    /// An operation with fewer than three operands repeats its last.
    fn compute(self, operands: [Float; 3], round: Round) -> (Float, Status) {
        use Arithmetic::{Add, Multiply, Subtract};
        let kind = operands[0].kind;
        debug_assert!(operands.iter().all(|operand| operand.kind == kind));
        if let Some(nan) = operands.iter().find(|operand| operand.is_nan()) {
            let signals = operands.iter().any(|operand| operand.is_signalling());
            return (nan.quieted(), if signals { Status::INVALID_OP } else { Status::OK });
        }
        if let (FloatKind::PpcDouble, Self::Binary(Add | Subtract | Multiply)) = (kind, self) {
            return self.run::<DoubleDouble>(operands, round);
        }
        let carrier = if kind.bits() <= 64 { FloatKind::Double } else { FloatKind::Quad };
        let carried = operands.map(|operand| operand.convert(carrier).0);
        round_through_carrier(kind, carrier, round, |round| match carrier {
            FloatKind::Double => self.run::<Double>(carried, round),
            _ => self.run::<Quad>(carried, round),
        })
    }
}

/// Rounds a result to `kind` only once, although `compute` gives it in `carrier`.
pub(super) fn round_through_carrier(
    kind: FloatKind,
    carrier: FloatKind,
    round: Round,
    compute: impl Fn(Round) -> (Float, Status),
) -> (Float, Status) {
    if kind == carrier {
        return compute(round);
    }
    let (truncated, status) = compute(Round::TowardZero);
    let carried = if status.contains(Status::INEXACT) {
        Float::from_bits(carrier, truncated.bits() | 1)
    } else if truncated.is_zero() {
        // The sign of a cancelled sum depends on the direction of rounding.
        compute(round).0
    } else {
        truncated
    };
    let (value, final_status) = carried.convert_rounded(kind, round);
    (value, final_status | status & (Status::INVALID_OP | Status::DIV_BY_ZERO | Status::INEXACT))
}

impl Float {
    /// The rounded result and the exceptions that it raises. The first NaN operand passes through.
    pub fn apply(self, operation: Arithmetic, other: Self, round: Round) -> (Self, Status) {
        Request::Binary(operation).compute([self, other, other], round)
    }

    /// `self * factor + addend` with one rounding, and the exceptions that it raises.
    pub fn fma_rounded(self, factor: Self, addend: Self, round: Round) -> (Self, Status) {
        Request::MultiplyAdd.compute([self, factor, addend], round)
    }

    /// `self * factor + addend` with one rounding.
    pub fn fma(self, factor: Self, addend: Self) -> Self {
        self.fma_rounded(factor, addend, Round::NearestTiesToEven).0
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $operation:ident,)*) => {$(
        impl $trait for Float {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                self.apply(Arithmetic::$operation, other, Round::NearestTiesToEven).0
            }
        }
    )*};
}

operators! {
    Add add Add,
    Sub sub Subtract,
    Mul mul Multiply,
    Div div Divide,
    Rem rem Modulo,
}

impl Neg for Float {
    type Output = Self;
    fn neg(self) -> Self {
        self.negated()
    }
}
