//! The `arith` dialect to the `llvm` dialect.

use foldwright_ir::{Op, Type, Value};
use foldwright_num::Int;

use super::conversion::{Lowered, Lowering};
use super::division::{self, Division};
use crate::dialects::{Arith, Llvm};
use crate::model::{Draft, Scalar};

pub(super) fn lower(lowering: &mut Lowering<'_>, op: Op, kind: Arith) -> Lowered {
    match kind {
        Arith::Constant => constant(lowering, op),
        Arith::CmpI => compare(lowering, op, Llvm::ICmp),
        Arith::CmpF => compare(lowering, op, Llvm::FCmp),
        Arith::IndexCast => index_cast(lowering, op, Llvm::SExt),
        Arith::IndexCastUI => index_cast(lowering, op, Llvm::ZExt),
        Arith::Bitcast => bitcast(lowering, op),
        Arith::Select => move_bits(lowering, op, Llvm::Select),
        Arith::ExtF => float_cast(lowering, op, Llvm::FpExt),
        Arith::TruncF => truncate_float(lowering, op),
        Arith::AddUIExtended => add_with_carry(lowering, op),
        Arith::MulSIExtended => multiply_wide(lowering, op, Llvm::SExt),
        Arith::MulUIExtended => multiply_wide(lowering, op, Llvm::ZExt),
        Arith::CeilDivSI => divide(lowering, op, |division| division.signed_ceiling()),
        Arith::FloorDivSI => divide(lowering, op, |division| division.signed_floor()),
        Arith::CeilDivUI => {
            divide(lowering, op, |division| division.unsigned_ceiling(Arith::SubI, Arith::DivUI))
        }
        _ => lowering.one_to_one(op, counterpart(kind)?),
    }
}

/// The operation that differs from `kind` only in its name.
fn counterpart(kind: Arith) -> Option<Llvm> {
    Some(match kind {
        Arith::AddI => Llvm::Add,
        Arith::SubI => Llvm::Sub,
        Arith::MulI => Llvm::Mul,
        Arith::DivSI => Llvm::SDiv,
        Arith::DivUI => Llvm::UDiv,
        Arith::RemSI => Llvm::SRem,
        Arith::RemUI => Llvm::URem,
        Arith::AndI => Llvm::And,
        Arith::OrI => Llvm::Or,
        Arith::XOrI => Llvm::Xor,
        Arith::ShLI => Llvm::Shl,
        Arith::ShRSI => Llvm::AShr,
        Arith::ShRUI => Llvm::LShr,
        Arith::MinSI => Llvm::SMin,
        Arith::MaxSI => Llvm::SMax,
        Arith::MinUI => Llvm::UMin,
        Arith::MaxUI => Llvm::UMax,
        Arith::NegF => Llvm::FNeg,
        Arith::AddF => Llvm::FAdd,
        Arith::SubF => Llvm::FSub,
        Arith::MulF => Llvm::FMul,
        Arith::DivF => Llvm::FDiv,
        Arith::RemF => Llvm::FRem,
        Arith::MinimumF => Llvm::Minimum,
        Arith::MaximumF => Llvm::Maximum,
        Arith::MinNumF => Llvm::MinNum,
        Arith::MaxNumF => Llvm::MaxNum,
        Arith::ExtSI => Llvm::SExt,
        Arith::ExtUI => Llvm::ZExt,
        Arith::TruncI => Llvm::Trunc,
        Arith::SIToFP => Llvm::SiToFp,
        Arith::UIToFP => Llvm::UiToFp,
        Arith::FPToSI => Llvm::FpToSi,
        Arith::FPToUI => Llvm::FpToUi,
        _ => return None,
    })
}

fn constant(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    let types = lowering.converted_results(op)?;
    let view = lowering.op(op);
    lowering.context.as_memref(view.result_type()).is_none().then_some(())?;
    let draft = Draft::new(Llvm::Constant, &[], &types).property("value", view.constant()?);
    lowering.replace_with(op, draft.attributes(view.attributes_attr()))
}

fn compare(lowering: &mut Lowering<'_>, op: Op, kind: Llvm) -> Lowered {
    lowering.one_to_one_with(op, kind, |draft| draft.attributes(None))
}

fn move_bits(lowering: &mut Lowering<'_>, op: Op, kind: Llvm) -> Lowered {
    let attributes = lowering.op(op).attributes_attr();
    lowering.each_row_of_bits(op, |lowering, operands, ty| {
        lowering.value(Draft::new(kind, operands, &[ty]).attributes(attributes))
    })
}

/// Replaces a cast by its operand, if the two types become the same.
fn drop_if_same_type(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    let source = lowering.body.operand(op, 0);
    (lowering.converted_type(source)? == lowering.converted_type(lowering.body.result(op))?)
        .then_some(())?;
    let source = lowering.lowered(source)?;
    lowering.replace(op, &[source])
}

fn bitcast(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    drop_if_same_type(lowering, op).or_else(|| move_bits(lowering, op, Llvm::Bitcast))
}

fn index_cast(lowering: &mut Lowering<'_>, op: Op, extension: Llvm) -> Lowered {
    let context = lowering.context;
    let ends = [lowering.op(op).operand_type(0), lowering.op(op).result_type()];
    let [source, result] =
        ends.map(|ty| lowering.convert(context.shaped_element(ty).unwrap_or(ty)));
    if source == result {
        return drop_if_same_type(lowering, op);
    }
    // A memref whose elements change their width is no view of the same bytes.
    context.as_memref(ends[0]).is_none().then_some(())?;
    lowering.each_row(op, |lowering, operands, ty| lowering.resize(operands[0], ty, extension))
}

/// The `llvm` dialect's float casts have no flags, so those of `op` become a discardable attribute.
fn float_cast(lowering: &mut Lowering<'_>, op: Op, kind: Llvm) -> Lowered {
    let view = lowering.op(op);
    let attributes =
        lowering.context.with_entry(view.attributes(), "fastmath", view.property("fastmath"));
    lowering.one_to_one_with(op, kind, |draft| draft.attributes(attributes))
}

fn truncate_float(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    /// LLVM's number for each of `arith`'s: to nearest even, down, up, toward zero, to nearest away.
    const ROUNDING_MODES: [i64; 5] = [1, 3, 2, 0, 4];
    let Some(mode) = lowering.op(op).int_property("roundingmode") else {
        return float_cast(lowering, op, Llvm::FpTrunc);
    };
    let [mode, ignore] =
        [ROUNDING_MODES[mode as usize], 0].map(|it| lowering.context.int_attr(Type::I64, it));
    lowering.one_to_one_with(op, Llvm::ConstrainedFpTrunc, |draft| {
        draft.property("roundingmode", mode).property("fpExceptionBehavior", ignore)
    })
}

/// Declines an operation on vectors of several dimensions.
fn need_one_row(lowering: &Lowering<'_>, op: Op) -> Lowered {
    lowering
        .context
        .shape(lowering.body.result_type(op))
        .is_none_or(|shape| shape.len() < 2)
        .then_some(())
}

/// `addui_extended(a, b)` --> the two fields of `uadd.with.overflow(a, b)`
fn add_with_carry(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    need_one_row(lowering, op)?;
    let pair = lowering.context.struct_type(&lowering.converted_results(op)?);
    let operands = lowering.lowered_operands(op)?;
    let sum = lowering.value(Draft::new(Llvm::UAddWithOverflow, &operands, &[pair]));
    let results = lowering.fields(sum, 2);
    lowering.replace(op, &results)
}

/// `mul_extended(a, b)` --> the two halves of the product at twice the width
fn multiply_wide(lowering: &mut Lowering<'_>, op: Op, extension: Llvm) -> Lowered {
    need_one_row(lowering, op)?;
    let (context, ty) = (lowering.context, lowering.converted_type(lowering.body.result(op))?);
    let width = context.lane_width(ty).filter(|width| (1..1 << 23).contains(width))?;
    let wide = context.with_element(ty, Type::int(2 * width));
    let operands = lowering.lowered_operands(op)?;
    let [left, right] = [0, 1].map(|index| lowering.cast(extension, operands[index], wide));
    let product = lowering.binary(Llvm::Mul, left, right);
    let low = lowering.cast(Llvm::Trunc, product, ty);
    let amount =
        context.constant_attr(wide, &[Scalar::Int(Int::from_i64(2 * width, width.into()))]);
    let amount = lowering.constant(amount, wide);
    let shifted = lowering.binary(Llvm::LShr, product, amount);
    let high = lowering.cast(Llvm::Trunc, shifted, ty);
    lowering.replace(op, &[low, high])
}

fn divide(
    lowering: &mut Lowering<'_>,
    op: Op,
    spell: fn(&mut Division<'_, '_>) -> Value,
) -> Lowered {
    let ty = lowering.body.result_type(op);
    lowering.convert(ty).and(lowering.context.lane_width(ty)).filter(|&width| width > 0)?;
    let [dividend, divisor] = lowering.body.leading_operands(op);
    let quotient = spell(&mut Division { lowering, words: &division::ARITH, dividend, divisor });
    lowering.replace(op, &[quotient])
}
