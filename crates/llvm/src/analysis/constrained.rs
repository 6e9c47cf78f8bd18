//! The `llvm.experimental.constrained` intrinsics, where they are no more than arithmetic.

use foldwright_ir::{Body, ConstantKind, Op};

use crate::Scope;
use crate::module::Field;

impl Scope<'_> {
    /// Whether `op` is a constrained operation whose exceptions need not be raised.
    pub fn is_quiet_constrained(&self, body: &Body, op: Op) -> bool {
        self.module.calls_intrinsic(body, op, "llvm.experimental.constrained")
            && !self.has_mode(body, op, b"fpexcept.strict")
    }

    /// Whether, besides, its result does not depend on the rounding mode of the moment.
    pub fn is_pure_constrained(&self, body: &Body, op: Op) -> bool {
        self.is_quiet_constrained(body, op) && !self.has_mode(body, op, b"round.dynamic")
    }

    fn has_mode(&self, body: &Body, call: Op, mode: &[u8]) -> bool {
        body.operands(call).iter().any(|&operand| match self.context.constant_kind(operand) {
            Some(&ConstantKind::Metadata(node)) => {
                self.module.metadata.string(Field::Link(node)) == Some(mode)
            }
            _ => false,
        })
    }
}
