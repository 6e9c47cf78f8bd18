//! `sccp`: sparse conditional propagation of constants and ranges.
//!
//! Assumes that no block runs and no value varies until that is shown. Then puts in the constants,
//! states the flags that the ranges prove, and deletes the edges and blocks that never run.

mod apply;
mod lattice;
mod solver;
mod transfer;
mod views;

use foldwright_ir::{Block, Body, DomTree, Op, Opcode, Region, Use};
use foldwright_rewrite::Work;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::solver::Solver;
use self::views::Views;
use super::Options;
use crate::Scope;

/// The operands of phis, by the source and the target of the edge on which they are read.
type PhiReads = FxHashMap<(Block, Block), SmallVec<[Use; 2]>>;

pub(super) fn run(scope: Scope<'_>, body: &mut Body, work: &mut Work<'_>, _: &Options) {
    let dominators = DomTree::new(body, Region::ROOT);
    let blocks = dominators.reverse_post_order();
    let order: Vec<Op> = blocks.iter().flat_map(|&block| body.block_ops(block)).collect();
    let phi_reads = phi_reads(body, &order);
    let views = Views::insert(scope, body, &dominators, &phi_reads);
    let Some(solution) = Solver::new(scope, body, &order, &phi_reads, &views).solve(work) else {
        return views.remove(body);
    };
    apply::rewrite_values(scope, body, &order, &solution, &views, work);
    views.remove(body);
    apply::remove_dead_edges(scope, body, &solution, work);
}

fn phi_reads(body: &Body, order: &[Op]) -> PhiReads {
    let mut reads = PhiReads::default();
    for &user in order.iter().filter(|&&op| body.opcode(op) == Opcode::Phi) {
        for (index, &source) in body.op_blocks(user).iter().enumerate() {
            reads.entry((source, body.block_of(user))).or_default().push(Use { user, index });
        }
    }
    reads
}
