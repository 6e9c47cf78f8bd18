//! The `math` dialect: mathematical functions on scalars, vectors and tensors.

pub(crate) mod folds;

use foldwright_ir::Opcode;

use super::arith::{ELEMENTWISE, FAST_MATH_FLAGS, FLOAT_BINARY, FLOAT_UNARY, LIKE_RESULT};
use super::operations;
use crate::definition::TypeRule::{BoolLike, Is};
use crate::definition::classes::{FLOAT_LIKE, INTEGER_OR_INDEX_LIKE};
use crate::definition::{Group, OpInfo, Slot, one};

operations! {
    /// The operations of the `math` dialect. `absi`, `ctlz` and `cttz` lack the second operand
    /// that their opcodes would need.
    Math "math" {
        AbsF "absf" => FLOAT_UNARY.opcode(Opcode::FAbs);
        AbsI "absi" => INT_UNARY;
        Acos "acos" => FLOAT_UNARY.opcode(Opcode::Acos);
        Acosh "acosh" => FLOAT_UNARY.opcode(Opcode::Acosh);
        Asin "asin" => FLOAT_UNARY.opcode(Opcode::Asin);
        Asinh "asinh" => FLOAT_UNARY.opcode(Opcode::Asinh);
        Atan "atan" => FLOAT_UNARY.opcode(Opcode::Atan);
        Atan2 "atan2" => FLOAT_BINARY.opcode(Opcode::Atan2);
        Atanh "atanh" => FLOAT_UNARY.opcode(Opcode::Atanh);
        Cbrt "cbrt" => FLOAT_UNARY.opcode(Opcode::Cbrt);
        Ceil "ceil" => FLOAT_UNARY.opcode(Opcode::Ceil);
        ClampF "clampf" => FLOAT_TERNARY.syntax(" $0 to [$1, $2]{ fastmath<$fastmath>}$attrs : $r0");
        CopySign "copysign" => FLOAT_BINARY.opcode(Opcode::CopySign);
        Cos "cos" => FLOAT_UNARY.opcode(Opcode::Cos);
        Cosh "cosh" => FLOAT_UNARY.opcode(Opcode::Cosh);
        Ctlz "ctlz" => INT_UNARY;
        CtPop "ctpop" => INT_UNARY.opcode(Opcode::Ctpop);
        Cttz "cttz" => INT_UNARY;
        Erf "erf" => FLOAT_UNARY.opcode(Opcode::Erf);
        Erfc "erfc" => FLOAT_UNARY.opcode(Opcode::Erfc);
        Exp "exp" => FLOAT_UNARY.opcode(Opcode::Exp);
        Exp2 "exp2" => FLOAT_UNARY.opcode(Opcode::Exp2);
        ExpM1 "expm1" => FLOAT_UNARY.opcode(Opcode::ExpM1);
        Floor "floor" => FLOAT_UNARY.opcode(Opcode::Floor);
        Fma "fma" => FLOAT_TERNARY.opcode(Opcode::Fma);
        FPowI "fpowi" => FLOAT_BINARY
            .operands(&[LIKE_RESULT, INTEGERS])
            .syntax(" $0, $1{ fastmath<$fastmath>}$attrs : $r0, $t1");
        IPowI "ipowi" => INT_UNARY.operands(&[LIKE_RESULT, LIKE_RESULT]).syntax(" $0, $1$attrs : $r0");
        IsFinite "isfinite" => CLASSIFY;
        IsInf "isinf" => CLASSIFY;
        IsNaN "isnan" => CLASSIFY;
        IsNormal "isnormal" => CLASSIFY;
        Log "log" => FLOAT_UNARY.opcode(Opcode::Log);
        Log10 "log10" => FLOAT_UNARY.opcode(Opcode::Log10);
        Log1p "log1p" => FLOAT_UNARY.opcode(Opcode::Log1p);
        Log2 "log2" => FLOAT_UNARY.opcode(Opcode::Log2);
        PowF "powf" => FLOAT_BINARY.opcode(Opcode::Pow);
        Round "round" => FLOAT_UNARY.opcode(Opcode::Round);
        RoundEven "roundeven" => FLOAT_UNARY.opcode(Opcode::RoundEven);
        Rsqrt "rsqrt" => FLOAT_UNARY;
        Sin "sin" => FLOAT_UNARY.opcode(Opcode::Sin);
        Sincos "sincos" => FLOAT_UNARY
            .results(&[FLOATS, LIKE_RESULT])
            .result_names(|_, names| names.each(&["sin", "cos"]));
        Sinh "sinh" => FLOAT_UNARY.opcode(Opcode::Sinh);
        Sqrt "sqrt" => FLOAT_UNARY.opcode(Opcode::Sqrt);
        Tan "tan" => FLOAT_UNARY.opcode(Opcode::Tan);
        Tanh "tanh" => FLOAT_UNARY.opcode(Opcode::Tanh);
        Trunc "trunc" => FLOAT_UNARY.opcode(Opcode::FTrunc);
    }
}

const INTEGERS: Group = one(Is(&INTEGER_OR_INDEX_LIKE));
const FLOATS: Group = one(Is(&FLOAT_LIKE));

const INT_UNARY: OpInfo =
    ELEMENTWISE.operands(&[LIKE_RESULT]).results(&[INTEGERS]).syntax(" $0$attrs : $r0");
const FLOAT_TERNARY: OpInfo = FLOAT_BINARY
    .operands(&[LIKE_RESULT, LIKE_RESULT, LIKE_RESULT])
    .syntax(" $0, $1, $2{ fastmath<$fastmath>}$attrs : $r0");
const CLASSIFY: OpInfo = ELEMENTWISE
    .operands(&[FLOATS])
    .results(&[one(BoolLike(Slot::Operand(0)))])
    .inherent(&[FAST_MATH_FLAGS])
    .syntax(" $0$attrs : $t0");
