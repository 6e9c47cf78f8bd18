//! The evaluator's twin over classes: which a float operation may give, from its operands'.
//!
//! It covers the formats that have infinities, with the default rounding.

use foldwright_ir::{Flags, Opcode};
use foldwright_num::{FloatClasses as Classes, FloatKind};

use super::{SubnormalMode, float};

const ZERO: Classes = Classes::POSITIVE_ZERO;
const TINY: Classes = Classes::POSITIVE_SUBNORMAL;
const NORMAL: Classes = Classes::POSITIVE_NORMAL;
const INFINITY: Classes = Classes::POSITIVE_INFINITY;
const INVALID: Classes = Classes::QUIET_NAN;
const NONE: Classes = Classes::empty();
const NUMBERS: Classes = Classes::NAN.complement();
const POSITIVE_FINITE: Classes = Classes::POSITIVE.difference(INFINITY);

/// The classes that `nnan` and `ninf` leave to an operation's operands and result.
pub fn classes_allowed_by(flags: Flags) -> Classes {
    let mut allowed = Classes::all();
    allowed.set(Classes::NAN, !flags.contains(Flags::NNAN));
    allowed.set(Classes::INFINITE, !flags.contains(Flags::NINF));
    allowed
}

/// An operation that computes a float from floats.
#[derive(Clone, Copy, Debug)]
pub struct ClassOperation {
    pub opcode: Opcode,
    pub flags: Flags,
    /// The format of the operands and its treatment of subnormal numbers.
    pub from: (FloatKind, SubnormalMode),
    /// The same for the result.
    pub to: (FloatKind, SubnormalMode),
    /// Whether the first two operands are one value.
    pub repeats_operand: bool,
}

impl ClassOperation {
    /// The classes of the result, from those of the operands that are floats.
    pub fn result(&self, operands: &[Classes]) -> Classes {
        let allowed = classes_allowed_by(self.flags);
        let blur = |classes: Classes| match self.flags.contains(Flags::NSZ) {
            true => classes.with_either_zero(),
            false => classes,
        };
        // An operation may be folded away, and so is never sure to flush.
        let read = |classes: Classes| blur(classes | self.from.1.input.flush_classes(classes));
        if operands.iter().any(|operand| !operand.intersects(allowed)) {
            return NONE;
        }
        let mut inputs = [NONE; 3];
        for (input, &operand) in inputs.iter_mut().zip(operands) {
            *input = read(operand & allowed);
        }
        let result = match inputs {
            [first, _, addend] if self.repeats_operand => {
                first.map(|class| self.unflushed([class, class, addend]))
            }
            _ => self.unflushed(inputs),
        };
        blur(result | self.to.1.output.flush_classes(result)) & allowed
    }

    fn unflushed(&self, operands: [Classes; 3]) -> Classes {
        use Opcode::*;
        let [left, right, addend] = operands;
        if float::is_extreme(self.opcode) {
            return extreme(self.opcode, left, right);
        }
        let numbers = match self.opcode {
            FAdd => sum(left, right),
            FSub | FRem if self.repeats_operand => {
                let difference = if self.opcode == FSub { ZERO } else { Classes::ZERO | INVALID };
                difference | if left.intersects(Classes::INFINITE) { INVALID } else { NONE }
            }
            FSub => sum(left, right.negated()),
            FMul => with_product_sign(left, right, product),
            FDiv if self.repeats_operand => left.map(|it| {
                if it.intersects(Classes::ZERO | Classes::INFINITE) { INVALID } else { NORMAL }
            }),
            FDiv => with_product_sign(left, right, quotient),
            FRem => pairs(left, right.abs(), remainder),
            Fma | FMulAdd => {
                let product = with_product_sign(left, right, product);
                // A fused sum may be too small to be a number, which no sum of two floats is.
                let total = sum(product, addend) | product & Classes::NAN;
                let may_vanish = (total | product).intersects(Classes::NEGATIVE_SUBNORMAL);
                total | if may_vanish { Classes::NEGATIVE_ZERO } else { NONE }
            }
            CopySign => (left - Classes::NAN).with_either_sign(),
            Pow if !left.intersects(Classes::NEGATIVE) => Classes::POSITIVE,
            Powi if !left.intersects(Classes::NEGATIVE) => Classes::POSITIVE,
            Powi => NUMBERS,
            Pow => NUMBERS | INVALID,
            Atan2 => Classes::FINITE,
            _ => (left - Classes::NAN).map(|class| self.unary(class)),
        };
        numbers | passed_nans(left | right | addend)
    }

    /// What a function of one float makes of one class of numbers.
    fn unary(&self, class: Classes) -> Classes {
        use Opcode::*;
        let (size, negative) = (class.abs(), class.intersects(Classes::NEGATIVE));
        let signed = |classes: Classes| classes.with_sign(negative);
        let (from, to) = (self.from.0, self.to.0);
        let holds_all =
            from.max_exponent() <= to.max_exponent() && from.precision() <= to.precision();
        let is_ordinary = size == TINY || size == NORMAL;
        match self.opcode {
            Canonicalize => class,
            FAbs => size,
            Sqrt | Log | Log2 | Log10 if negative && size != ZERO => INVALID,
            Sqrt if size == TINY && from.bits() <= 8 => TINY | NORMAL,
            Sqrt if size == TINY => NORMAL,
            Sqrt => class,
            Log | Log2 | Log10 if size == ZERO => Classes::NEGATIVE_INFINITY,
            Log | Log2 | Log10 if size == INFINITY => INFINITY,
            Log | Log2 | Log10 => Classes::FINITE - Classes::NEGATIVE_ZERO,
            Exp | Exp2 | Exp10 if negative => POSITIVE_FINITE,
            Exp | Exp2 | Exp10 | Cosh => NORMAL | INFINITY,
            Sin | Cos | Tan if size == INFINITY => INVALID,
            Sin | Cos => Classes::FINITE,
            Tan => NUMBERS,
            Asin => signed(POSITIVE_FINITE) | INVALID,
            Acos => POSITIVE_FINITE | INVALID,
            Atan | Tanh | Erf => signed(POSITIVE_FINITE),
            Sinh | Asinh | Cbrt | ExpM1 => signed(Classes::POSITIVE),
            Floor | Ceil | FTrunc | Round | RoundEven | Rint | NearbyInt | Ldexp | FpTrunc
            | FpExt | Frexp
                if !is_ordinary =>
            {
                class
            }
            Floor | Ceil if negative == (self.opcode == Floor) => signed(NORMAL),
            Floor | Ceil | FTrunc | Round | RoundEven | Rint | NearbyInt => signed(ZERO | NORMAL),
            Frexp => signed(NORMAL),
            FpExt
                if holds_all
                    && from.min_exponent() - from.precision() as i32 >= to.min_exponent() =>
            {
                signed(NORMAL)
            }
            FpExt if holds_all => signed(size | NORMAL),
            Ldexp | FpTrunc | FpExt => signed(Classes::POSITIVE),
            _ => NUMBERS | INVALID,
        }
    }
}

/// A NaN operand comes out quiet, or as it is.
fn passed_nans(operands: Classes) -> Classes {
    if operands.intersects(Classes::NAN) { operands & Classes::NAN | INVALID } else { NONE }
}

/// The union of what `image` makes of each pair of classes of numbers.
fn pairs(left: Classes, right: Classes, image: impl Fn(Classes, Classes) -> Classes) -> Classes {
    (left - Classes::NAN).map(|one| (right - Classes::NAN).map(|other| image(one, other)))
}

fn sum(left: Classes, right: Classes) -> Classes {
    if (left & right).contains(NUMBERS) {
        return NUMBERS | INVALID;
    }
    pairs(left, right, |one, other| {
        let is_larger = one.abs().bits() >= other.abs().bits();
        let (large, small) = if is_larger { (one, other) } else { (other, one) };
        let negative = large.intersects(Classes::NEGATIVE);
        match (large.abs(), small.abs(), negative == small.intersects(Classes::NEGATIVE)) {
            (ZERO, _, false) => ZERO,
            (INFINITY, INFINITY, false) => INVALID,
            (INFINITY, ..) | (_, ZERO, _) | (NORMAL, TINY, true) => large,
            (NORMAL, TINY, false) | (TINY, _, true) => (TINY | NORMAL).with_sign(negative),
            (_, _, true) => (NORMAL | INFINITY).with_sign(negative),
            (size, _, false) => (size | TINY).with_either_sign() | ZERO,
        }
    })
}

/// What `size` makes of the magnitudes, with the sign of a product.
fn with_product_sign(
    left: Classes,
    right: Classes,
    size: fn(Classes, Classes) -> Classes,
) -> Classes {
    if (left & right).contains(NUMBERS) {
        return NUMBERS | INVALID;
    }
    pairs(left, right, |one, other| {
        let negative = one.intersects(Classes::NEGATIVE) != other.intersects(Classes::NEGATIVE);
        size(one.abs(), other.abs()).with_sign(negative)
    })
}

fn product(left: Classes, right: Classes) -> Classes {
    match (left, right) {
        (ZERO, INFINITY) | (INFINITY, ZERO) => INVALID,
        (ZERO, _) | (_, ZERO) => ZERO,
        (INFINITY, _) | (_, INFINITY) => INFINITY,
        (NORMAL, NORMAL) => Classes::POSITIVE,
        _ => POSITIVE_FINITE,
    }
}

fn quotient(left: Classes, right: Classes) -> Classes {
    match (left, right) {
        (ZERO, ZERO) | (INFINITY, INFINITY) => INVALID,
        (ZERO, _) | (_, INFINITY) => ZERO,
        (INFINITY, _) | (_, ZERO) => INFINITY,
        (NORMAL, TINY) => NORMAL | INFINITY,
        _ => Classes::POSITIVE,
    }
}

fn remainder(dividend: Classes, divisor: Classes) -> Classes {
    match (dividend.abs(), divisor) {
        (INFINITY, _) | (_, ZERO) => INVALID,
        (ZERO, _) | (_, INFINITY) => dividend,
        _ => POSITIVE_FINITE.with_sign(dividend.intersects(Classes::NEGATIVE)),
    }
}

fn extreme(opcode: Opcode, left: Classes, right: Classes) -> Classes {
    use Opcode::*;
    let takes_greater = matches!(opcode, MaxNum | Maximum | MaximumNum);
    let orders_zeros = !matches!(opcode, MinNum | MaxNum);
    let numbers =
        pairs(left, right, |one, other| match (one.bits() > other.bits()) == takes_greater {
            _ if !orders_zeros && one | other == Classes::ZERO => Classes::ZERO,
            true => one,
            false => other,
        });
    if matches!(opcode, Minimum | Maximum) {
        return numbers | passed_nans(left | right);
    }
    let instead_of_nan =
        |nan: Classes, other: Classes| if nan.intersects(Classes::NAN) { other } else { NONE };
    let chosen = instead_of_nan(left, right) | instead_of_nan(right, left);
    let signals = if orders_zeros { NONE } else { (left | right) & Classes::SIGNALLING_NAN };
    numbers | chosen | passed_nans(chosen | signals)
}
