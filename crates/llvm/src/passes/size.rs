//! How much machine code an instruction becomes, for the passes that copy code.

use foldwright_ir::{Body, Op, Opcode};

use super::simplify_cfg::cost;
use crate::Scope;

/// Intrinsics that leave no code behind.
const HINTS: [&str; 9] = [
    "llvm.experimental.noalias.scope.decl",
    "llvm.invariant",
    "llvm.is.constant",
    "llvm.launder.invariant.group",
    "llvm.objectsize",
    "llvm.pseudoprobe",
    "llvm.sideeffect",
    "llvm.strip.invariant.group",
    "llvm.var.annotation",
];

impl Scope<'_> {
    /// About how many machine instructions `op` becomes.
    pub(super) fn code_size(&self, body: &Body, op: Op) -> u32 {
        use Opcode::*;
        let is_assumed = |value| body.sole_user(value).is_some_and(|it| body.opcode(it) == Assume);
        match body.opcode(op) {
            Phi | Assume | Expect | LifetimeStart | LifetimeEnd | Unreachable => 0,
            ICmp if is_assumed(body.result(op)) => 0,
            Call | Invoke | CallBr => match self.module.callee(body, op) {
                Some(callee) if callee.is_intrinsic() => {
                    (!HINTS.iter().any(|hint| self.module.calls_intrinsic(body, op, hint))).into()
                }
                _ => body.operands(op).len() as u32,
            },
            _ => cost::of(*self, body, op),
        }
    }
}
