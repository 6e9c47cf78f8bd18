//! The transcendental functions. Each is computed in `f64` by `pxfm`, never by the host's library,
//! and rounded to the operand's format.

use foldwright_ir::Opcode;
use foldwright_num::{Float, FloatKind, Status};

pub(super) fn unary(opcode: Opcode, value: Float) -> Option<(Float, Status)> {
    let function: fn(f64) -> f64 = match opcode {
        Opcode::Exp => pxfm::f_exp,
        Opcode::Exp2 => pxfm::f_exp2,
        Opcode::Exp10 => pxfm::f_exp10,
        Opcode::ExpM1 => pxfm::f_expm1,
        Opcode::Log => pxfm::f_log,
        Opcode::Log2 => pxfm::f_log2,
        Opcode::Log10 => pxfm::f_log10,
        Opcode::Log1p => pxfm::f_log1p,
        Opcode::Sin => pxfm::f_sin,
        Opcode::Cos => pxfm::f_cos,
        Opcode::Tan => pxfm::f_tan,
        Opcode::Asin => pxfm::f_asin,
        Opcode::Acos => pxfm::f_acos,
        Opcode::Atan => pxfm::f_atan,
        Opcode::Sinh => pxfm::f_sinh,
        Opcode::Cosh => pxfm::f_cosh,
        Opcode::Tanh => pxfm::f_tanh,
        Opcode::Asinh => pxfm::f_asinh,
        Opcode::Acosh => pxfm::f_acosh,
        Opcode::Atanh => pxfm::f_atanh,
        Opcode::Cbrt => pxfm::f_cbrt,
        Opcode::Erf => pxfm::f_erf,
        Opcode::Erfc => pxfm::f_erfc,
        _ => return None,
    };
    Some(narrow(function(widen(value)?), &[value]))
}

/// The result has the format of `left`.
pub(super) fn binary(opcode: Opcode, left: Float, right: Float) -> Option<(Float, Status)> {
    let function: fn(f64, f64) -> f64 = match opcode {
        Opcode::Pow => pxfm::f_pow,
        Opcode::Atan2 => pxfm::f_atan2,
        _ => return None,
    };
    Some(narrow(function(widen(left)?, widen(right)?), &[left, right]))
}

/// `None` for a format whose results need more precision than `f64` has.
fn widen(value: Float) -> Option<f64> {
    (value.kind().precision() <= FloatKind::Double.precision()).then(|| value.to_f64())
}

fn narrow(result: f64, operands: &[Float]) -> (Float, Status) {
    // The bits of a NaN that the hardware made differ between hosts.
    let nan = || operands.iter().copied().find(|operand| operand.is_nan());
    let result = match result.is_nan() {
        true => nan().unwrap_or_else(|| Float::nan(FloatKind::Double)),
        false => Float::from_f64(result),
    };
    result.convert(operands[0].kind())
}
