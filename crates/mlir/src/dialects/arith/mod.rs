//! The `arith` dialect: integer and float arithmetic on scalars, vectors and tensors.

mod casts;
mod checks;
mod comparisons;
pub(crate) mod folds;
mod shapes;

use foldwright_ir::Opcode;

use self::checks::{Widens, resizes};
use self::shapes::*;
pub(crate) use self::shapes::{ELEMENTWISE, FAST_MATH_FLAGS, LIKE_RESULT};
pub use self::shapes::{
    FAST_MATH, FLOAT_BINARY, FLOAT_PREDICATES, FLOAT_UNARY, INT_PREDICATES, OVERFLOW,
};
use super::operations;
use crate::definition::Traits;

operations! {
    /// The operations of the `arith` dialect.
    Arith "arith" {
        Constant "constant" => CONSTANT;

        AddI "addi" => WRAPPING.with(Traits::COMMUTATIVE).opcode(Opcode::Add);
        SubI "subi" => WRAPPING.opcode(Opcode::Sub);
        MulI "muli" => WRAPPING.with(Traits::COMMUTATIVE).opcode(Opcode::Mul);
        DivUI "divui" => EXACT.without(Traits::SPECULATABLE).opcode(Opcode::UDiv);
        DivSI "divsi" => EXACT.without(Traits::SPECULATABLE).opcode(Opcode::SDiv);
        CeilDivUI "ceildivui" => DIVISION.opcode(Opcode::CeilUDiv);
        CeilDivSI "ceildivsi" => DIVISION.opcode(Opcode::CeilSDiv);
        FloorDivSI "floordivsi" => DIVISION.opcode(Opcode::FloorSDiv);
        RemUI "remui" => DIVISION.opcode(Opcode::URem);
        RemSI "remsi" => DIVISION.opcode(Opcode::SRem);
        AndI "andi" => SYMMETRIC.opcode(Opcode::And);
        OrI "ori" => SYMMETRIC.opcode(Opcode::Or);
        XOrI "xori" => SYMMETRIC.opcode(Opcode::Xor);
        ShLI "shli" => WRAPPING.opcode(Opcode::Shl);
        ShRUI "shrui" => EXACT.opcode(Opcode::LShr);
        ShRSI "shrsi" => EXACT.opcode(Opcode::AShr);
        MaxSI "maxsi" => SYMMETRIC.opcode(Opcode::SMax);
        MaxUI "maxui" => SYMMETRIC.opcode(Opcode::UMax);
        MinSI "minsi" => SYMMETRIC.opcode(Opcode::SMin);
        MinUI "minui" => SYMMETRIC.opcode(Opcode::UMin);
        AddUIExtended "addui_extended" => ADD_EXTENDED.opcode(Opcode::UAddOverflow);
        MulSIExtended "mulsi_extended" => MUL_EXTENDED.opcode(Opcode::SMulExtended);
        MulUIExtended "mului_extended" => MUL_EXTENDED.opcode(Opcode::UMulExtended);

        NegF "negf" => FLOAT_UNARY.opcode(Opcode::FNeg);
        AddF "addf" => FLOAT_SYMMETRIC.opcode(Opcode::FAdd);
        SubF "subf" => FLOAT_BINARY.opcode(Opcode::FSub);
        MulF "mulf" => FLOAT_SYMMETRIC.opcode(Opcode::FMul);
        DivF "divf" => FLOAT_BINARY.opcode(Opcode::FDiv);
        RemF "remf" => FLOAT_BINARY.opcode(Opcode::FRem);
        MaximumF "maximumf" => FLOAT_SYMMETRIC.opcode(Opcode::Maximum);
        MinimumF "minimumf" => FLOAT_SYMMETRIC.opcode(Opcode::Minimum);
        MaxNumF "maxnumf" => FLOAT_SYMMETRIC.opcode(Opcode::MaxNum);
        MinNumF "minnumf" => FLOAT_SYMMETRIC.opcode(Opcode::MinNum);

        ExtUI "extui" => INT_TO_INT.opcode(Opcode::ZExt).verify_types(|check| resizes(check, Widens::Yes));
        ExtSI "extsi" => INT_TO_INT.opcode(Opcode::SExt).verify_types(|check| resizes(check, Widens::Yes));
        TruncI "trunci" => TRUNCATE_INT.opcode(Opcode::Trunc).verify_types(|check| resizes(check, Widens::No));
        ExtF "extf" => EXTEND_FLOAT.opcode(Opcode::FpExt).verify_types(|check| resizes(check, Widens::Yes));
        TruncF "truncf" => TRUNCATE_FLOAT.opcode(Opcode::FpTrunc).verify_types(|check| resizes(check, Widens::No));
        ScalingExtF "scaling_extf" => SCALING_EXTEND.verify_types(|check| resizes(check, Widens::Yes));
        ScalingTruncF "scaling_truncf" => SCALING_TRUNCATE.verify_types(|check| resizes(check, Widens::No));
        UIToFP "uitofp" => INT_TO_FLOAT.opcode(Opcode::UiToFp);
        SIToFP "sitofp" => INT_TO_FLOAT.opcode(Opcode::SiToFp);
        FPToUI "fptoui" => FLOAT_TO_INT.opcode(Opcode::FpToUi);
        FPToSI "fptosi" => FLOAT_TO_INT.opcode(Opcode::FpToSi);
        IndexCast "index_cast" => CAST.verify_types(checks::index_cast);
        IndexCastUI "index_castui" => CAST.verify_types(checks::index_cast);
        Bitcast "bitcast" => CAST.opcode(Opcode::Bitcast).verify_types(checks::bitcast);

        CmpI "cmpi" => COMPARE_INTS.opcode(Opcode::ICmp);
        CmpF "cmpf" => COMPARE_FLOATS.opcode(Opcode::FCmp);
        Select "select" => SELECT.opcode(Opcode::Select);
    }
}
