//! Convergence control: which calls make and take its tokens, and where.

use foldwright_ir::Op;

use super::body::Checker;
use super::{Check, VerifyError};
use crate::module::{AttributeKind, Slot};

const PREFIX: &[u8] = b"llvm.experimental.convergence.";

impl<'a> Checker<'a> {
    /// Checks a function that has a convergence intrinsic or token.
    pub fn convergence(&self) -> Result<(), VerifyError> {
        for block in self.body.blocks() {
            let mut is_first = true;
            for op in self.body.block_ops(block).filter(|&op| self.body.call_site(op).is_some()) {
                let is_convergent =
                    self.module.call_has(self.body, op, Slot::Function, AttributeKind::Convergent);
                self.at(op, self.controlled_call(op, is_convergent, is_first))?;
                is_first &= !is_convergent;
            }
        }
        Ok(())
    }

    /// `entry`, `anchor` or `loop`, for a call that makes a token.
    fn token_source(&self, op: Op) -> Option<&'a [u8]> {
        self.module.callee(self.body, op)?.name.strip_prefix(PREFIX)
    }

    fn controlled_call(&self, op: Op, is_convergent: bool, is_first: bool) -> Check {
        let token = self.bundle(op, b"convergencectrl").map(|bundle| bundle.operands[0]);
        if let Some(token) = token {
            ensure!(
                self.body.defining_op(token).and_then(|maker| self.token_source(maker)).is_some(),
                "a convergence token must come from a convergence intrinsic"
            );
        }
        match self.token_source(op) {
            Some(b"loop") => ensure!(
                token.is_some() && is_first,
                "a convergence loop takes a token, and is the first convergent call in its block"
            ),
            Some(source) => {
                ensure!(token.is_none(), "a convergence entry or anchor takes no token");
                let opens_function = is_first
                    && self.body.block_of(op) == self.body.entry()
                    && self.own_attributes(Slot::Function).has(AttributeKind::Convergent);
                ensure!(
                    source != b"entry" || opens_function,
                    "a convergence entry must be the first convergent call of a convergent function"
                );
            }
            None => ensure!(
                !is_convergent || token.is_some(),
                "in a function with convergence tokens, each convergent call needs one"
            ),
        }
        Ok(())
    }
}
