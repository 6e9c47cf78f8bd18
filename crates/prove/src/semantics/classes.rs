//! The classes of floats, as `is_fpclass` numbers them.

use crate::smt::{Format, Term};

/// Whether the float with these bits is in one of the classes that `mask` has a bit for.
pub fn in_classes<'t>(bits: Term<'t>, format: Format, mask: Term<'t>) -> Term<'t> {
    let exponent = bits.extract(format.fraction_bits, format.exponent_bits);
    let fraction = bits.zext(format.fraction_bits);
    let signed =
        |negative, positive| bits.is_negative().choose(mask.bit(negative), mask.bit(positive));
    let nan = fraction.is_negative().choose(mask.bit(1), mask.bit(0));
    let special = fraction.is_zero().choose(signed(2, 9), nan);
    let tiny = fraction.is_zero().choose(signed(5, 6), signed(4, 7));
    (!exponent).is_zero().choose(special, exponent.is_zero().choose(tiny, signed(3, 8)))
}
