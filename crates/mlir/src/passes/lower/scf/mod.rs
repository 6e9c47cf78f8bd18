//! `--convert-scf-to-cf`: structured control flow becomes blocks and branches.
//!
//! An operation is lowered before those nested in it and before those that follow it, so each block
//! and each operation moves a bounded number of times.

mod branches;
mod loops;
mod parallel;

use foldwright_ir::{Block, Body, Op, Position, Region, Value};

use super::blocks::{check_room_for_blocks, inline_before};
use super::conversion::Values;
use crate::dialects::{Cf, OpKind, Scf};
use crate::model::{Attr, Builder, Draft};
use crate::passes::{Outcome, Scope};

pub(super) fn lower_body(body: &mut Body, scope: &mut Scope<'_>) -> Outcome {
    let is_structured =
        |&op: &Op| matches!(OpKind::of(body, op), OpKind::Scf(_)) && body.regions_of(op).len() > 0;
    let mut pending: Vec<Op> = body.walk(Region::ROOT).filter(is_structured).collect();
    pending.reverse();
    while let Some(op) = pending.pop() {
        // `scf.reduce` and `scf.forall.in_parallel` go with the loops that they end.
        if !body.is_placed(op) {
            continue;
        }
        check_room_for_blocks(scope.context.op(body, op), scope.owner.kind.info())?;
        let (kind, builder) = (OpKind::of(body, op), &mut Builder::before(scope.context, body, op));
        let results = match kind {
            OpKind::Scf(Scf::For) => loops::counted(builder, op),
            OpKind::Scf(Scf::While) => loops::conditional(builder, op),
            OpKind::Scf(Scf::If) => branches::two_way(builder, op),
            OpKind::Scf(Scf::IndexSwitch) => branches::many_way(builder, op),
            OpKind::Scf(Scf::ExecuteRegion) => branches::once(builder, op),
            OpKind::Scf(Scf::Parallel) => parallel::parallel(builder, op, &mut pending),
            OpKind::Scf(Scf::Forall) => parallel::forall(builder, op, &mut pending)?,
            _ => unreachable!("any other operation with a region ends one of these"),
        };
        body.results(op).zip(results).for_each(|(old, new)| body.replace_all_uses(old, new));
        body.erase(op);
    }
    Ok(())
}

/// Ends `block` with a branch.
fn jump(
    builder: &mut Builder<'_>,
    block: Block,
    target: Block,
    arguments: &[Value],
    attributes: Option<Attr>,
) {
    builder.position = Position::End(block);
    builder.insert(Draft::new(Cf::Br, arguments, &[]).successors(&[target]).attributes(attributes));
}

/// A branch that passes `arguments` to the first of its targets only.
fn fork(condition: Value, targets: [Block; 2], arguments: &[Value]) -> Draft {
    Draft::grouped(Cf::CondBr, &[&[condition], arguments, &[]], &[]).successors(&targets)
}

/// Erases the terminator of a block, and gives its operands.
fn take_yielded(body: &mut Body, block: Block) -> Values {
    let terminator = body.terminator(block);
    let operands = body.operands(terminator).into();
    body.erase(terminator);
    operands
}

/// The one block of region `index`, which is moved to just before `next`.
fn take_block(builder: &mut Builder<'_>, op: Op, index: usize, next: Block) -> Block {
    let view = builder.context.op(builder.body, op);
    let (region, block) = (view.region(index), view.entry(index).expect("the region has a block"));
    inline_before(builder.body, region, next);
    block
}
