//! `adce`: takes every instruction and branch to be dead until something live needs it.
//!
//! Erases cycles of dead values, and turns a branch on which nothing live depends into a jump.
//! Deletes no block. Every loop stays, since it may not end.

mod control_dependence;

use cranelift_entity::{EntitySet, SecondaryMap};
use foldwright_ir::{Block, Body, Op, Opcode, Region, reverse_post_order};
use foldwright_rewrite::Work;

use self::control_dependence::ControlDependence;
use super::Options;
use crate::Scope;
use crate::edit::cfg::CfgEditor;

pub(super) fn run(scope: Scope<'_>, body: &mut Body, work: &mut Work<'_>, _: &Options) {
    let order = reverse_post_order(body, Region::ROOT);
    let mut dependence = ControlDependence::new(scope, body);
    let roots = roots(scope, body, &order, &dependence);
    let live = live_instructions(body, roots, &mut dependence);
    let mut dead: Vec<Op> = body.root_ops().filter(|&op| !live.contains(op)).collect();
    let branches: Vec<Op> = dead.extract_if(.., |op| body.opcode(*op).is_terminator()).collect();

    let mut editor = CfgEditor::new(scope, body);
    // Users go first, so that a debug record can follow a chain of dead values to a live one.
    for &op in dead.iter().rev() {
        if editor.body.has_records() {
            scope.salvage_records(editor.body, op);
        }
        editor.erase_with_uses(op);
        work.fired("erase_dead");
    }
    for branch in branches {
        if editor.body.opcode(branch) != Opcode::Br {
            let (block, targets) = (editor.body.block_of(branch), editor.body.op_blocks(branch));
            // No way to the join holds anything live, or a loop, so any will do.
            let join = dependence.join_after(block).filter(|join| targets.contains(join));
            editor.jump(block, join.unwrap_or(targets[0]));
            work.fired("dead_branch");
        }
    }
}

/// The instructions that are live whatever uses them. `order` has the reachable blocks.
fn roots(
    scope: Scope<'_>,
    body: &Body,
    order: &[Block],
    dependence: &ControlDependence,
) -> Vec<Op> {
    let mut places: SecondaryMap<Block, Option<usize>> = SecondaryMap::new();
    for (place, &block) in order.iter().enumerate() {
        places[block] = Some(place);
    }
    // Every cycle has an edge that does not go forward, even one that is no natural loop.
    let may_close_cycle = |block| {
        places[block].is_none()
            || body.successors(block).iter().any(|&it| places[it] <= places[block])
    };
    let is_root = |&op: &Op| match body.opcode(op) {
        Opcode::Br | Opcode::CondBr | Opcode::Switch => {
            let block = body.block_of(op);
            may_close_cycle(block) || dependence.join_after(block).is_none()
        }
        _ => !scope.is_removable(body, op),
    };
    body.root_ops().filter(is_root).collect()
}

fn live_instructions(
    body: &Body,
    mut pending: Vec<Op>,
    dependence: &mut ControlDependence,
) -> EntitySet<Op> {
    let mut live = EntitySet::with_capacity(body.op_capacity());
    while let Some(op) = pending.pop() {
        if !live.insert(op) {
            continue;
        }
        pending.extend(body.operands(op).iter().filter_map(|&it| body.defining_op(it)));
        // It matters by which edge a live phi is reached.
        let sources = if body.opcode(op) == Opcode::Phi { body.op_blocks(op) } else { &[] };
        for &block in sources.iter().chain([&body.block_of(op)]) {
            dependence.take_deciders(block, |decider| pending.push(body.terminator(decider)));
        }
    }
    live
}
