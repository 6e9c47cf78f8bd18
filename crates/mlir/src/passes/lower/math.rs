//! The `math` dialect to the `llvm` dialect's intrinsics. A function that has none stays.

use foldwright_ir::{Flags, Op, Type, Value};
use foldwright_num::{Float, Int};

use super::conversion::{Lowered, Lowering};
use crate::dialects::{Llvm, Math};
use crate::model::{Draft, Scalar};

/// The masks of `is.fpclass`.
const ANY_NAN: i64 = 0b11;
const ANY_FINITE: i64 = 0b1_1111_1000;

pub(super) fn lower(lowering: &mut Lowering<'_>, op: Op, kind: Math) -> Lowered {
    match kind {
        Math::AbsI => defined_everywhere(lowering, op, Llvm::Abs, "is_int_min_poison"),
        Math::Ctlz => defined_everywhere(lowering, op, Llvm::Ctlz, "is_zero_poison"),
        Math::Cttz => defined_everywhere(lowering, op, Llvm::Cttz, "is_zero_poison"),
        Math::IsNaN => classify(lowering, op, ANY_NAN),
        Math::IsFinite => classify(lowering, op, ANY_FINITE),
        Math::Sincos => sine_and_cosine(lowering, op),
        // `expm1(x)` --> `exp(x) - 1`
        Math::ExpM1 => with_one(lowering, op, |lowering, x, one, flags| {
            let power = lowering.compute(Llvm::Exp, &[x], flags);
            lowering.compute(Llvm::FSub, &[power, one], flags)
        }),
        Math::Log1p if lowering.target.settings.keeps_log1p => None,
        // `log1p(x)` --> `log(1 + x)`
        Math::Log1p => with_one(lowering, op, |lowering, x, one, flags| {
            let sum = lowering.compute(Llvm::FAdd, &[one, x], flags);
            lowering.compute(Llvm::Log, &[sum], flags)
        }),
        // `rsqrt(x)` --> `1 / sqrt(x)`
        Math::Rsqrt => with_one(lowering, op, |lowering, x, one, flags| {
            let root = lowering.compute(Llvm::Sqrt, &[x], flags);
            lowering.compute(Llvm::FDiv, &[one, root], flags)
        }),
        // The intrinsic takes one exponent for all lanes.
        Math::FPowI if lowering.context.is_vector(lowering.op(op).operand_type(1)) => None,
        _ => lowering.one_to_one(op, counterpart(kind)?),
    }
}

/// The intrinsic that differs from `kind` only in its name.
fn counterpart(kind: Math) -> Option<Llvm> {
    Some(match kind {
        Math::AbsF => Llvm::FAbs,
        Math::Acos => Llvm::Acos,
        Math::Asin => Llvm::Asin,
        Math::Atan => Llvm::Atan,
        Math::Atan2 => Llvm::Atan2,
        Math::Ceil => Llvm::Ceil,
        Math::CopySign => Llvm::CopySign,
        Math::Cos => Llvm::Cos,
        Math::Cosh => Llvm::Cosh,
        Math::CtPop => Llvm::Ctpop,
        Math::Exp => Llvm::Exp,
        Math::Exp2 => Llvm::Exp2,
        Math::Floor => Llvm::Floor,
        Math::Fma => Llvm::Fma,
        Math::FPowI => Llvm::Powi,
        Math::Log => Llvm::Log,
        Math::Log10 => Llvm::Log10,
        Math::Log2 => Llvm::Log2,
        Math::PowF => Llvm::Pow,
        Math::Round => Llvm::Round,
        Math::RoundEven => Llvm::RoundEven,
        Math::Sin => Llvm::Sin,
        Math::Sinh => Llvm::Sinh,
        Math::Sqrt => Llvm::Sqrt,
        Math::Tan => Llvm::Tan,
        Math::Tanh => Llvm::Tanh,
        Math::Trunc => Llvm::FTrunc,
        _ => return None,
    })
}

/// Lowers to an intrinsic, with the switch off that would make it poison on one operand.
fn defined_everywhere(
    lowering: &mut Lowering<'_>,
    op: Op,
    kind: Llvm,
    switch: &'static str,
) -> Lowered {
    let off = lowering.context.bool_attr(false);
    lowering.one_to_one_with(op, kind, |draft| draft.attributes(None).property(switch, off))
}

fn classify(lowering: &mut Lowering<'_>, op: Op, mask: i64) -> Lowered {
    let mask = lowering.context.int_attr(Type::I32, mask);
    lowering
        .one_to_one_with(op, Llvm::IsFpClass, |draft| draft.attributes(None).property("bit", mask))
}

fn sine_and_cosine(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    let (context, types) = (lowering.context, lowering.converted_results(op)?);
    context.scalar(types[0]).is_float().then_some(())?;
    let draft =
        Draft::new(Llvm::SinCos, &lowering.lowered_operands(op)?, &[context.struct_type(&types)]);
    let pair = lowering.value(draft.flags(lowering.body.flags(op)));
    let results = lowering.fields(pair, 2);
    lowering.replace(op, &results)
}

/// Replaces a function of one operand by a formula in that operand and the constant 1.
fn with_one(
    lowering: &mut Lowering<'_>,
    op: Op,
    formula: fn(&mut Lowering<'_>, Value, Value, Flags) -> Value,
) -> Lowered {
    let (context, flags) = (lowering.context, lowering.body.flags(op));
    let format = context.scalar(lowering.body.result_type(op)).float_kind()?;
    let one = [Scalar::Float(Float::from_int(format, &Int::from_i64(2, 1), false).0)];
    lowering.each_row(op, |lowering, operands, ty| {
        let one = lowering.constant(context.constant_attr(ty, &one), ty);
        formula(lowering, operands[0], one, flags)
    })
}
