//! The `ub` dialect to the `llvm` dialect.

use foldwright_ir::Op;

use super::conversion::{Lowered, Lowering};
use crate::dialects::{Llvm, Ub};
use crate::model::Draft;

pub(super) fn lower(lowering: &mut Lowering<'_>, op: Op, kind: Ub) -> Lowered {
    let counterpart = match kind {
        Ub::Poison => Llvm::Poison,
        Ub::Unreachable => Llvm::Unreachable,
    };
    let types = lowering.converted_results(op)?;
    lowering.replace_with(op, Draft::new(counterpart, &[], &types))
}
