//! Lowering an operation that applies to each element. A vector of several dimensions becomes
//! nested arrays of one-dimensional rows, so such an operation is repeated for each row.

use foldwright_ir::{Op, Type, TypeKind, Value};

use super::{Lowered, Lowering, Values};
use crate::definition::Packed;
use crate::dialects::{Llvm, llvm};
use crate::model::{Draft, Shape};

/// The most rows that one operation is unrolled into.
const ROW_LIMIT: i64 = 1 << 16;

impl Lowering<'_> {
    /// Replaces `op` by `kind`, which gets its flags, its predicate and its discardable attributes.
    pub fn one_to_one(&mut self, op: Op, kind: Llvm) -> Lowered {
        self.one_to_one_with(op, kind, |draft| draft)
    }

    /// The same, where `complete` adds what else the new operation needs.
    pub fn one_to_one_with(
        &mut self,
        op: Op,
        kind: Llvm,
        complete: impl Fn(Draft) -> Draft,
    ) -> Lowered {
        let (packed, attributes) = (self.op(op).packed(), self.op(op).attributes_attr());
        let packed = Packed { flags: packed.flags & llvm::allowed_flags(kind), ..packed };
        self.each_row(op, |lowering, operands, ty| {
            lowering.value(complete(Draft {
                packed,
                attributes,
                ..Draft::new(kind, operands, &[ty])
            }))
        })
    }

    /// Replaces `op` by what `build` makes of the lowered operands and result type of each row.
    /// Declines arithmetic on a float format that LLVM lacks.
    pub fn each_row(
        &mut self,
        op: Op,
        build: impl Fn(&mut Self, &[Value], Type) -> Value,
    ) -> Lowered {
        let view = self.op(op);
        let mut scalars =
            view.operand_types().chain(view.result_types()).map(|ty| self.context.scalar(ty));
        if scalars.any(|ty| ty.is_float() && !llvm::is_float(ty)) {
            return None;
        }
        drop(scalars);
        self.each_row_of_bits(op, build)
    }

    /// The same for an operation that only moves bits, and so takes any float format.
    pub fn each_row_of_bits(
        &mut self,
        op: Op,
        build: impl Fn(&mut Self, &[Value], Type) -> Value,
    ) -> Lowered {
        let ty = self.converted_type(self.body.result(op))?;
        let operands = self.lowered_operands(op)?;
        let is_array = |&operand: &Value| {
            matches!(self.context.kind(self.ty(operand)), TypeKind::Array { .. })
        };
        let is_unrolled = operands.first().is_some_and(is_array)
            && self.context.is_vector(self.body.result_type(op));
        let result = if is_unrolled {
            self.unroll(op, &operands, ty, build)?
        } else {
            build(self, &operands, ty)
        };
        self.replace(op, &[result])
    }

    fn unroll(
        &mut self,
        op: Op,
        operands: &[Value],
        ty: Type,
        build: impl Fn(&mut Self, &[Value], Type) -> Value,
    ) -> Option<Value> {
        let (_, lengths) = self.context.shape(self.body.result_type(op))?.split_last()?;
        let rows = lengths.iter().fold(1, |rows: i64, &length| rows.saturating_mul(length));
        if rows > ROW_LIMIT {
            let cause = format!("has more than {ROW_LIMIT} one-dimensional vectors to unroll");
            return self.fail(self.op(op).error(cause));
        }
        let mut path: Shape = lengths.iter().map(|_| 0).collect();
        let row_type = llvm::field_type(self.context, ty, &path)?;
        let mut result = self.poison(ty);
        for row in 0..rows {
            path.iter_mut().zip(lengths).rfold(row, |rest, (index, length)| {
                *index = rest % length;
                rest / length
            });
            let row_operands: Values =
                operands.iter().map(|&operand| self.field(operand, &path)).collect();
            let value = build(self, &row_operands, row_type);
            result = self.with_field(result, &path, value);
        }
        Some(result)
    }
}
