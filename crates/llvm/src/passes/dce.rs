//! Erases instructions that have no use and no effect.
//!
//! Needs nothing. Keeps the control-flow graph, and debug records where they can be put in terms
//! of what remains. A cycle of phis that only use each other stays.

use foldwright_ir::{Body, Op};
use foldwright_rewrite::Work;

use super::Options;
use crate::Scope;

pub(super) fn run(scope: Scope<'_>, body: &mut Body, work: &mut Work<'_>, _: &Options) {
    let dead: Vec<Op> = body.root_ops().filter(|&op| scope.is_dead(body, op)).collect();
    for op in dead {
        for _ in 0..scope.erase_if_dead(body, op) {
            work.fired("erase_dead");
        }
    }
}
