//! The `index` dialect to the `llvm` dialect.

use foldwright_ir::{Op, Type, Value};

use super::conversion::{Lowered, Lowering};
use super::division::{self, Division};
use crate::dialects::{Index, Llvm};

pub(super) fn lower(lowering: &mut Lowering<'_>, op: Op, kind: Index) -> Lowered {
    let index = lowering.target.index;
    let result = match kind {
        Index::Constant => lowering.int_constant(index, lowering.op(op).int_property("value")?),
        Index::BoolConstant => lowering.constant(lowering.op(op).constant()?, Type::I1),
        Index::SizeOf => lowering.int_constant(index, lowering.target.index_width().into()),
        Index::CastS => cast(lowering, op, Llvm::SExt)?,
        Index::CastU => cast(lowering, op, Llvm::ZExt)?,
        Index::CeilDivS => division(lowering, op)?.signed_ceiling(),
        Index::FloorDivS => division(lowering, op)?.signed_floor(),
        Index::CeilDivU => division(lowering, op)?.unsigned_ceiling(Llvm::Sub, Llvm::UDiv),
        Index::Cmp => {
            return lowering.one_to_one_with(op, Llvm::ICmp, |draft| draft.attributes(None));
        }
        _ => return lowering.one_to_one(op, counterpart(kind)?),
    };
    lowering.replace(op, &[result])
}

/// The operation that differs from `kind` only in its name.
fn counterpart(kind: Index) -> Option<Llvm> {
    Some(match kind {
        Index::Add => Llvm::Add,
        Index::Sub => Llvm::Sub,
        Index::Mul => Llvm::Mul,
        Index::DivS => Llvm::SDiv,
        Index::DivU => Llvm::UDiv,
        Index::RemS => Llvm::SRem,
        Index::RemU => Llvm::URem,
        Index::MaxS => Llvm::SMax,
        Index::MaxU => Llvm::UMax,
        Index::MinS => Llvm::SMin,
        Index::MinU => Llvm::UMin,
        Index::Shl => Llvm::Shl,
        Index::ShrS => Llvm::AShr,
        Index::ShrU => Llvm::LShr,
        Index::And => Llvm::And,
        Index::Or => Llvm::Or,
        Index::XOr => Llvm::Xor,
        _ => return None,
    })
}

fn cast(lowering: &mut Lowering<'_>, op: Op, extension: Llvm) -> Option<Value> {
    let (ty, source) = (lowering.converted_results(op)?[0], lowering.lowered_operands(op)?[0]);
    Some(lowering.resize(source, ty, extension))
}

fn division<'l, 'a>(lowering: &'l mut Lowering<'a>, op: Op) -> Option<Division<'l, 'a>> {
    let operands = lowering.lowered_operands(op)?;
    Some(Division { lowering, words: &division::LLVM, dividend: operands[0], divisor: operands[1] })
}
