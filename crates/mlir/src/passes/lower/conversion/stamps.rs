//! Most lowered operations repeat the properties of an earlier one. Those are interned once for
//! each body, which spares the shared tables several look-ups for each operation.

use foldwright_ir::{Flags, NewOp, Position, Type, Value};

use super::Lowering;
use crate::dialects::Llvm;
use crate::model::{Draft, Shape};

/// All that an operation's kind and properties follow from.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Stamp {
    pub kind: Llvm,
    pub ty: Type,
    pub numbers: Shape,
}

impl Stamp {
    /// For an operation whose properties follow from some numbers.
    #[inline]
    pub fn new(kind: Llvm, numbers: &[i64]) -> Self {
        Self { kind, ty: Type::VOID, numbers: Shape::from_slice(numbers) }
    }
}

impl Lowering<'_> {
    /// Makes an operation with one result. `describe` adds its properties, and is called only for
    /// the first operation with this stamp.
    #[inline]
    pub(super) fn stamped(
        &mut self,
        stamp: Stamp,
        (operands, flags): (&[Value], Flags),
        result: Type,
        describe: impl FnOnce(Draft) -> Draft,
    ) -> Value {
        let Some(&detail) = self.stamps.get(&stamp) else {
            let op =
                self.insert(describe(Draft::new(stamp.kind, operands, &[result]).flags(flags)));
            self.stamps.insert(stamp, self.body.detail(op));
            return self.body.result(op);
        };
        let new = NewOp::new(stamp.kind.info().opcode, operands).flags(flags).detail(detail);
        let op = self.body.create(new, &[result]);
        self.body.set_location(op, self.location);
        self.body.place(op, self.position);
        if matches!(self.position, Position::After(_) | Position::Start(_)) {
            self.position = Position::After(op);
        }
        self.body.result(op)
    }
}
