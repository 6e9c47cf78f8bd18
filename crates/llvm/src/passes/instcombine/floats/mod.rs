//! The folds of floats that are no tree patterns.

mod bits;
mod build;
mod class_tests;
mod comparisons;
mod conversions;
mod demanded;
mod library;
mod magnitudes;
mod matrices;
mod narrowing;
mod selects;
mod sums;

use foldwright_ir::Opcode;
use foldwright_rewrite::eval;

use self::library::{calls, exponentials, powers, symmetry};
use super::Combine;
use crate::fold::{Fold, fold};

/// Tried before the instruction is simplified, which would keep one of two tests as it stands.
pub(super) static FIRST_FOLDS: &[Fold<Combine>] =
    &[fold!(class_tests::merge_float_tests, And | Or | Xor | Select)];

/// Tried after the rules, in this order.
pub(super) static FOLDS: &[Fold<Combine>] = &[
    fold!(class_tests::canonical_class_test, IsFpClass),
    fold!(comparisons::canonical_float_bound, FCmp),
    fold!(comparisons::compare_before_function, FCmp),
    fold!(comparisons::compare_before_canonicalize, FCmp),
    fold!(conversions::compare_before_conversion, FCmp),
    fold!(bits::compare_as_bits, FCmp),
    fold!(bits::class_of_bits, [COMPUTED], ICmp),
    fold!(bits::sign_bit_operation, And | Or | Xor),
    fold!(magnitudes::select_without_nans, Select),
    fold!(magnitudes::select_as_magnitude, Select),
    fold!(magnitudes::select_as_copied_sign, Select),
    fold!(magnitudes::copy_known_sign, CopySign),
    fold!(selects::ordered_float_extreme, Select),
    fold!(selects::use_tested_float, Select),
    fold!(selects::select_float_operand, Select),
    fold!(selects::choose_after_scaling, FMul | Ldexp),
    fold!(conversions::integer_round_trip, FpToSi | FpToUi),
    fold!(conversions::convert_at_once, FpExt | FpTrunc),
    fold!(conversions::convert_to_narrow_integer, Trunc),
    fold!(conversions::compute_before_conversion, FAdd | FSub | FMul),
    fold!(narrowing::round_once, FpTrunc),
    fold!(narrowing::compute_before_fpext, if |opcode| {
        opcode == Opcode::FAbs || eval::rounding(opcode).is_some() || eval::is_extreme(opcode)
    }),
    fold!(sums::collect_like_terms, FAdd | FSub),
    fold!(demanded::drop_excluded_classes, Ret),
    fold!(matrices::negate_smallest_matrix, [INTRINSIC], Call),
    fold!(symmetry::even_function, [FLOAT], Call | Cos | Cosh | Powi),
    fold!(symmetry::odd_function, [FLOAT], Call | Sin | Tan | Sinh | Tanh | Asin | Atan),
    fold!(symmetry::undo_inverse_function, [FLOAT], Call | Tan),
    fold!(powers::known_power, [FLOAT], Call | Pow),
    fold!(powers::root_of_square, [FLOAT], Call | Sqrt),
    fold!(powers::complex_magnitude, [FLOAT], Call),
    fold!(exponentials::power_as_exponential, [FLOAT], Call | Pow),
    fold!(powers::power_by_multiplying, [FLOAT], Call | Pow),
    fold!(exponentials::power_of_two_as_ldexp, [FLOAT], Call | Exp2),
    fold!(exponentials::root_of_exponential, [FLOAT], Call | Sqrt),
    fold!(exponentials::logarithm_of_power, Log | Log2 | Log10),
    fold!(calls::math_as_intrinsic, [FLOAT], Call),
    fold!(calls::call_narrow_function, FpTrunc),
];
