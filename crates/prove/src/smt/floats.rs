//! The floats of SMT-LIB, which have one NaN.
//!
//! A product or quotient is built from magnitudes, with its sign apart. Moving a negation then
//! leaves the costly circuit the same term, and the solver need not compare two copies of it.

use foldwright_num::{FloatKind, Int};

use super::terms::{Head, Sort, Term};

/// A binary format with infinities and NaNs, laid out as IEEE 754 has it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Format {
    pub exponent_bits: u32,
    /// Not counting the hidden bit.
    pub fraction_bits: u32,
}

impl Format {
    /// The format of `kind`, unless that departs from IEEE 754's layout.
    pub fn of(kind: FloatKind) -> Option<Self> {
        let is_plain =
            kind.has_infinity() && !matches!(kind, FloatKind::X87 | FloatKind::PpcDouble);
        is_plain.then(|| Self {
            exponent_bits: kind.bits() - kind.precision(),
            fraction_bits: kind.precision() - 1,
        })
    }

    /// The width of a value.
    pub fn bits(self) -> u32 {
        1 + self.exponent_bits + self.fraction_bits
    }

    /// The bits of positive infinity.
    pub fn infinity(self) -> Int {
        Int::low_bits(self.bits(), self.exponent_bits).shl(self.fraction_bits)
    }

    /// The bits of 1.0.
    pub fn one(self) -> Int {
        Int::low_bits(self.bits(), self.exponent_bits - 1).shl(self.fraction_bits)
    }

    /// The two indices by which SMT-LIB names the format.
    pub(super) fn indices(self) -> String {
        format!("{} {}", self.exponent_bits, self.fraction_bits + 1)
    }
}

/// A direction in which to round to an integer.
#[derive(Clone, Copy, Debug)]
pub enum Rounding {
    NearestEven,
    NearestAway,
    Up,
    Down,
    TowardZero,
}

const NEGATE: &str = "fp.neg";
const MAGNITUDE: &str = "fp.abs";

impl<'t> Term<'t> {
    /// The format of a float.
    pub fn format(self) -> Format {
        match self.sort() {
            Sort::Float(format) => format,
            sort => unreachable!("a term of sort {sort:?} is no float"),
        }
    }

    fn float_function(self, name: &str, operands: &[Self]) -> Self {
        self.terms().named(name, operands, self.sort())
    }

    fn float_test(self, name: &str) -> Self {
        self.terms().named(name, &[self], Sort::Bool)
    }

    fn under(self, name: &str) -> Option<Self> {
        self.operands_under(&Head::Named(name.into())).map(|[operand]| operand)
    }

    /// The float that has these bits.
    pub fn to_float(self, format: Format) -> Self {
        self.known_float(format).unwrap_or_else(|| {
            let name = format!("(_ to_fp {})", format.indices());
            self.terms().named(&name, &[self], Sort::Float(format))
        })
    }

    /// The bits of a float. Those of a NaN mean nothing.
    pub fn float_bits(self) -> Self {
        self.terms().named("fp.to_ieee_bv", &[self], Sort::Bits(self.format().bits()))
    }

    /// The nearest float of `format` to a float, or to a signed or unsigned bit-vector.
    pub fn round_to(self, format: Format, signed: bool) -> Self {
        let function = if signed { "to_fp" } else { "to_fp_unsigned" };
        let name = format!("(_ {function} {}) RNE", format.indices());
        self.terms().named(&name, &[self], Sort::Float(format))
    }

    /// A float rounded toward zero, as a signed number. It means nothing where that does not fit.
    pub fn to_signed(self, width: u32) -> Self {
        self.terms().named(&format!("(_ fp.to_sbv {width}) RTZ"), &[self], Sort::Bits(width))
    }

    pub fn negated(self) -> Self {
        self.under(NEGATE).unwrap_or_else(|| self.float_function(NEGATE, &[self]))
    }

    /// The term without the steps that only change its sign.
    fn unsigned_part(self) -> Self {
        let is_either_sign = |[_, yes, no]: &[Self; 3]| yes.under(NEGATE) == Some(*no);
        let step = |term: &Self| {
            let choice = term.operands_under(&Head::IfThenElse).filter(is_either_sign);
            term.under(NEGATE).or(term.under(MAGNITUDE)).or(choice.map(|[_, _, no]| no))
        };
        std::iter::successors(Some(self), step).last().unwrap_or(self)
    }

    pub fn magnitude(self) -> Self {
        self.float_function(MAGNITUDE, &[self.unsigned_part()])
    }

    /// The float with its sign changed where `flips` holds.
    pub fn negated_if(self, flips: Self) -> Self {
        if flips.value().is_some() {
            return flips.choose(self.negated(), self);
        }
        self.terms().make(Head::IfThenElse, &[flips, self.negated(), self], self.sort())
    }

    pub fn is_nan(self) -> Self {
        self.unsigned_part().float_test("fp.isNaN")
    }

    pub fn is_infinite(self) -> Self {
        self.unsigned_part().float_test("fp.isInfinite")
    }

    pub fn is_float_zero(self) -> Self {
        self.unsigned_part().float_test("fp.isZero")
    }

    pub fn is_subnormal(self) -> Self {
        self.unsigned_part().float_test("fp.isSubnormal")
    }

    /// Whether the sign of a float is set. That of a NaN is not.
    pub fn has_minus_sign(self) -> Self {
        self.float_test("fp.isNegative")
    }

    pub fn float_less(self, other: Self) -> Self {
        self.terms().named("fp.lt", &[self, other], Sort::Bool)
    }

    pub fn float_equal(self, other: Self) -> Self {
        self.terms().named("fp.eq", &self.ordered(other), Sort::Bool)
    }

    pub fn float_add(self, other: Self) -> Self {
        self.float_function("fp.add RNE", &self.ordered(other))
    }

    pub fn float_mul(self, other: Self) -> Self {
        self.float_function("fp.mul RNE", &self.magnitude().ordered(other.magnitude()))
            .negated_if(self.has_minus_sign() ^ other.has_minus_sign())
    }

    pub fn float_div(self, other: Self) -> Self {
        self.float_function("fp.div RNE", &[self.magnitude(), other.magnitude()])
            .negated_if(self.has_minus_sign() ^ other.has_minus_sign())
    }

    /// `self * factor + addend`, rounded once.
    pub fn fused(self, factor: Self, addend: Self) -> Self {
        let [left, right] = self.magnitude().ordered(factor.magnitude());
        let left = left.negated_if(self.has_minus_sign() ^ factor.has_minus_sign());
        self.float_function("fp.fma RNE", &[left, right, addend])
    }

    pub fn square_root(self) -> Self {
        self.float_function("fp.sqrt RNE", &[self])
    }

    pub fn to_integral(self, rounding: Rounding) -> Self {
        let mode = match rounding {
            Rounding::NearestEven => "RNE",
            Rounding::NearestAway => "RNA",
            Rounding::Up => "RTP",
            Rounding::Down => "RTN",
            Rounding::TowardZero => "RTZ",
        };
        self.float_function(&format!("fp.roundToIntegral {mode}"), &[self])
    }
}
