//! One step of an address.

use foldwright_ir::{Body, Detail, Flags, NewOp, Op, Opcode, Type, Value};
use foldwright_num::Int;
use foldwright_rewrite::{Change, Editor};

use super::builder;
use crate::Scope;

/// A `getelementptr` with one index, which has the index width.
#[derive(Clone, Copy)]
pub(super) struct Stride {
    pub base: Value,
    pub index: Value,
    pub element: Type,
    pub bytes: u64,
    pub flags: Flags,
}

impl Stride {
    /// The scalar step that `value` is, as an instruction or as a constant.
    #[inline]
    pub fn of(scope: Scope<'_>, body: &Body, value: Value) -> Option<Self> {
        Self::of_lanes(scope, body, value).filter(|_| body.ty(value).is_pointer())
    }

    /// The same, where the base, the index or both may be vectors.
    #[inline]
    pub fn of_lanes(scope: Scope<'_>, body: &Body, value: Value) -> Option<Self> {
        let gep = scope.as_gep(body, value)?;
        let &[index] = gep.indices else { return None };
        let bytes = scope.module.alloc_size(gep.indexed)?;
        (scope.context.lane_width(body.ty(index)) == Some(scope.index_width(body.ty(value))))
            .then_some(Self {
                base: gep.base,
                index,
                element: gep.indexed,
                bytes,
                flags: gep.flags,
            })
    }

    pub fn at(scope: Scope<'_>, body: &Body, op: Op) -> Option<Self> {
        Self::of(scope, body, body.result(op))
    }

    pub fn constant_bytes(self, scope: Scope<'_>) -> Option<&Int> {
        scope.context.as_int(self.index).filter(|_| self.bytes == 1)
    }

    /// The wrap flags that arithmetic on the offset has.
    pub fn wrap_flags(self) -> Flags {
        let signed = if self.flags.contains(Flags::NUSW) { Flags::NSW } else { Flags::empty() };
        signed | self.flags & Flags::NUW
    }

    /// Builds the offset in bytes.
    pub fn offset(self, scope: Scope<'_>, editor: &mut Editor<'_, '_>) -> Value {
        let ty = editor.body.ty(self.index);
        let operands = [self.index, scope.context.int_of(ty, self.bytes as i64)];
        let product = NewOp::new(Opcode::Mul, &operands).flags(self.wrap_flags());
        if self.bytes == 1 { self.index } else { builder(scope, editor).value(product, ty) }
    }

    /// Builds the step.
    pub fn build(self, scope: Scope<'_>, editor: &mut Editor<'_, '_>) -> Value {
        let operands = [self.base, self.index];
        let [base, index] = operands.map(|it| editor.body.ty(it));
        let ty = if base.is_pointer() { scope.context.with_scalar(index, base) } else { base };
        let new = NewOp::new(Opcode::Gep, &operands).detail(Detail::Gep(self.element));
        builder(scope, editor).value(new.flags(self.flags), ty)
    }

    /// Makes the visited instruction into this step.
    pub fn rewrite(self, editor: &mut Editor<'_, '_>) -> Change {
        editor.body.set_operands(editor.at, &[self.base, self.index]);
        editor.body.set_detail(editor.at, Detail::Gep(self.element));
        editor.body.set_flags(editor.at, self.flags);
        Change::Updated
    }

    pub fn in_bytes(base: Value, index: Value, flags: Flags) -> Self {
        Self { base, index, element: Type::I8, bytes: 1, flags }
    }
}
