//! A cast is no affine dimension or symbol, so a conversion that runs before `--lower-affine` may
//! leave an affine operation with an operand that it cannot have. That is the user's error.

use foldwright_ir::Op;

use super::Lowering;
use crate::dialects::affine::{MapPlace, Role, Roles};
use crate::dialects::{Affine, OpKind};
use crate::passes::Outcome;

impl Lowering<'_> {
    /// Those of `ops` that need dimensions and symbols. Where an unknown operation may be an affine
    /// scope, nothing can be said, and there are none.
    pub(super) fn affine_users(&self, ops: &[Op]) -> Vec<Op> {
        let mut users = Vec::new();
        for &op in ops {
            match self.op(op).kind() {
                OpKind::Affine(Affine::Apply | Affine::Min | Affine::Max) => {}
                OpKind::Affine(_) => users.push(op),
                OpKind::Unknown(_) if self.body.regions_of(op).len() > 0 => return Vec::new(),
                _ => {}
            }
        }
        users
    }

    /// Checks that those of `users` that are left still have them.
    pub(super) fn check_affine_users(&self, users: &[Op]) -> Outcome {
        let mut roles = Roles::default();
        for user in users.iter().filter(|&&op| self.body.is_placed(op)).map(|&op| self.op(op)) {
            for place in MapPlace::all(user) {
                if place.read(user).operands().any(|it| roles.certain(user, it) == Role::Neither) {
                    let error =
                        user.error("would get an operand that is no affine dimension or symbol");
                    return Err(error.with_note("run --lower-affine first"));
                }
            }
        }
        Ok(())
    }
}
