//! The functions of the math library, and `frem`.
//!
//! Each is an unknown function, apart from its symmetry and the special values that C fixes. `pow`
//! with an exponent of 1, 2 or -1 is taken for the one IEEE 754 operation that it comes to.

use foldwright_ir::Opcode;

use super::Machine;
use crate::smt::{Format, Term};

impl<'t> Machine<'t> {
    pub(super) fn library_function(
        &mut self,
        opcode: Opcode,
        operands: &[Term<'t>],
        exponent: Option<Term<'t>>,
    ) -> Option<Term<'t>> {
        let format = operands[0].format();
        let result = match (opcode, operands) {
            (Opcode::FRem, &[left, right]) => self.remainder(left, right),
            (Opcode::Pow, &[base, exponent]) => {
                let unknown = self.unknown(opcode, operands);
                let one = self.small_float(format, 1);
                let general = exponent.is_nan().choose(exponent, unknown);
                let power = self
                    .power(base, general, |it| exponent.float_equal(self.small_float(format, it)));
                base.float_equal(one).choose(one, power)
            }
            (Opcode::Powi, &[base]) => {
                let exponent = exponent?.sext(exponent?.width().max(3));
                let unknown = self.unknown(opcode, &[base, exponent]);
                self.power(base, unknown, |it| exponent.equals(exponent.like(it)))
            }
            (Opcode::Atan2, &[left, right]) => {
                let unknown = self.unknown(opcode, operands);
                left.is_nan().choose(left, right.is_nan().choose(right, unknown))
            }
            (_, &[value]) => value.is_nan().choose(value, self.of_one_number(opcode, value)?),
            _ => return None,
        };
        self.approximated = Some(opcode);
        Some(result)
    }

    fn small_float(&self, format: Format, number: i64) -> Term<'t> {
        self.terms.number(8, number).round_to(format, true)
    }

    /// A float that depends only on the opcode and the operands.
    fn unknown(&self, opcode: Opcode, operands: &[Term<'t>]) -> Term<'t> {
        self.terms.uninterpreted(opcode.name(), operands, operands[0].sort())
    }

    fn nan(&self, format: Format) -> Term<'t> {
        self.terms.number(format.bits(), -1).to_float(format)
    }

    fn remainder(&self, left: Term<'t>, right: Term<'t>) -> Term<'t> {
        let sizes = [left.magnitude(), right.magnitude()];
        let unknown = self.unknown(Opcode::FRem, &sizes).magnitude();
        let zero = self.small_float(left.format(), 0);
        let below =
            (unknown.float_less(sizes[1]) & sizes[0].differs(sizes[1])).choose(unknown, zero);
        let size = sizes[0].float_less(sizes[1]).choose(sizes[0], below);
        let is_invalid =
            left.is_nan() | left.is_infinite() | right.is_nan() | right.is_float_zero();
        is_invalid.choose(self.nan(left.format()), size.negated_if(left.has_minus_sign()))
    }

    fn power(
        &self,
        base: Term<'t>,
        general: Term<'t>,
        exponent_is: impl Fn(i64) -> Term<'t>,
    ) -> Term<'t> {
        let one = self.small_float(base.format(), 1);
        [(0, one), (1, base), (2, base.float_mul(base)), (-1, one.float_div(base))]
            .into_iter()
            .fold(base.is_nan().choose(base, general), |other, (exponent, value)| {
                exponent_is(exponent).choose(value, other)
            })
    }

    /// The result for an operand that is no NaN.
    fn of_one_number(&self, opcode: Opcode, value: Term<'t>) -> Option<Term<'t>> {
        use Opcode::{
            Acos, Acosh, Asin, Asinh, Atan, Atanh, Cbrt, Cos, Cosh, Erf, Erfc, Exp, Exp2, Exp10,
            ExpM1, Log, Log1p, Log2, Log10, Sin, Sinh, Tan, Tanh,
        };
        let format = value.format();
        let [zero, one] = [0, 1].map(|number| self.small_float(format, number));
        let (unknown, of_size) =
            (self.unknown(opcode, &[value]), self.unknown(opcode, &[value.magnitude()]));
        Some(match opcode {
            Cos | Cosh => value.is_float_zero().choose(one, of_size),
            Sin | Tan | Asin | Atan | Sinh | Tanh | Asinh | Atanh | Cbrt | Erf => {
                value.is_float_zero().choose(value, of_size.negated_if(value.has_minus_sign()))
            }
            Exp | Exp2 | Exp10 => {
                value.is_float_zero().choose(one, unknown.is_nan().choose(one, unknown.magnitude()))
            }
            Log | Log2 | Log10 => value
                .float_less(zero)
                .choose(self.nan(format), value.float_equal(one).choose(zero, unknown)),
            Acos | Acosh | Erfc | ExpM1 | Log1p => unknown,
            _ => return None,
        })
    }
}
