//! Removes unwind edges that are never taken, and pads that do nothing.

use foldwright_ir::{Block, Edge, NewOp, Op, Opcode};

use crate::edit::cfg::{CfgEditor, is_dead_end, jump_target};
use crate::module::AttributeKind;

/// The personalities that also catch hardware faults, which `nounwind` does not rule out.
const ASYNCHRONOUS_PERSONALITIES: [&[u8]; 3] =
    [b"__C_specific_handler", b"_except_handler3", b"_except_handler4"];
/// How many of a block's predecessors are searched for a landing pad's twin.
const MOST_SIBLINGS: usize = 64;

/// Simplifies an `invoke` by what its callee cannot do, and gives the name of the fold.
pub(super) fn simplify_unwinding(cfg: &mut CfgEditor<'_>, block: Block) -> Option<&'static str> {
    let invoke = cfg.body.terminator(block);
    if cfg.body.opcode(invoke) != Opcode::Invoke {
        return None;
    }
    // invoke @nounwind  -->  call @nounwind
    if !cfg.scope.may_throw(cfg.body, invoke) && !catches_faults(cfg) {
        let call = cfg.invoke_to_call(invoke);
        cfg.scope.erase_if_dead(cfg.body, call);
        return Some("invoke_cannot_unwind");
    }
    // invoke @noreturn to %next  -->  invoke @noreturn to %unreachable
    if cfg.scope.is_call_with(cfg.body, invoke, AttributeKind::NoReturn)
        && !is_dead_end(cfg.body, cfg.body.op_blocks(invoke)[0])
    {
        let dead_end = cfg.new_dead_end(block);
        cfg.redirect(Edge { terminator: invoke, index: 0 }, dead_end);
        return Some("invoke_cannot_return");
    }
    None
}

fn catches_faults(cfg: &CfgEditor<'_>) -> bool {
    let module = cfg.scope.module;
    let personality =
        cfg.scope.function.as_function().and_then(|it| module.global_at(it.personality?));
    personality.is_some_and(|it| ASYNCHRONOUS_PERSONALITIES.contains(&&*it.name))
        || module.flag(b"eh-asynch").is_some()
}

/// Whether all that comes between `start` and its block's terminator just ends lifetimes.
fn does_nothing_after(cfg: &CfgEditor<'_>, start: Op) -> bool {
    let opcodes = cfg.body.ops_after(start).map(|op| cfg.body.opcode(op));
    opcodes.take_while(|it| !it.is_terminator()).all(|it| it == Opcode::LifetimeEnd)
}

/// `invoke ... unwind %pad; pad: %e = landingpad; resume %e  -->  call ...`
///
/// The `resume` may be in a block of its own, which several pads share through a phi.
pub(super) fn remove_resuming_pads(cfg: &mut CfgEditor<'_>, block: Block) -> Option<()> {
    let body = &*cfg.body;
    let resumed = body.defining_op(body.operand(body.terminator(block), 0))?;
    if body.block_of(resumed) != block || !does_nothing_after(cfg, resumed) {
        return None;
    }
    let is_idle_pad = |&(value, source): &(_, Block)| {
        jump_target(body, source).is_some()
            && body
                .defined_by(value, Opcode::LandingPad)
                .is_some_and(|pad| body.block_of(pad) == source && does_nothing_after(cfg, pad))
    };
    let pads: Vec<Block> = match body.opcode(resumed) {
        Opcode::LandingPad => vec![block],
        Opcode::Phi => body.pairs(resumed).filter(is_idle_pad).map(|(_, pad)| pad).collect(),
        _ => return None,
    };
    for &pad in &pads {
        cfg.sources_of(pad).into_iter().for_each(|source| cfg.remove_unwind_edge(source));
    }
    cfg.delete_blocks(&pads);
    (!pads.is_empty()).then_some(())
}

/// Of two equal landing pads that only jump to one block, one goes.
pub(super) fn merge_landing_pads(cfg: &mut CfgEditor<'_>, block: Block) -> Option<()> {
    let body = &*cfg.body;
    let bare_pad = |block| {
        let pad = body.first_op(block).filter(|&op| body.opcode(op) == Opcode::LandingPad)?;
        let is_bare = body.next_op(pad) == body.last_op(block) && body.is_unused(pad);
        jump_target(body, block).filter(|_| is_bare).map(|_| pad)
    };
    let (pad, target) = (bare_pad(block)?, jump_target(body, block)?);
    if body.predecessor_count(target) > MOST_SIBLINGS {
        return None;
    }
    let is_twin = |&other: &Block| {
        bare_pad(other).is_some_and(|it| {
            it != pad && body.is_same_operation(it, pad) && body.operands(it) == body.operands(pad)
        }) && cfg.phis_agree(target, block, other)
    };
    let twin = cfg.sources_of(target).into_iter().find(is_twin)?;
    for edge in cfg.edges_into(block) {
        cfg.redirect(edge, twin);
    }
    cfg.delete_blocks(&[block]);
    Some(())
}

/// `cleanupret from %a unwind %next; next: %b = cleanuppad  -->  br %next`, with `%a` for `%b`.
pub(super) fn merge_cleanups(cfg: &mut CfgEditor<'_>, block: Block) -> Option<()> {
    let end = cfg.body.terminator(block);
    let next =
        *cfg.body.op_blocks(end).first().filter(|&&it| cfg.body.predecessor_count(it) == 1)?;
    let pad = cfg.body.first_op(next).filter(|&op| cfg.body.opcode(op) == Opcode::CleanupPad)?;
    let own_pad = cfg.body.defining_op(cfg.body.operand(end, 0)).filter(|&own| own != pad)?;
    if cfg.body.operand(own_pad, 0) != cfg.body.operand(pad, 0) {
        return None;
    }
    cfg.body.replace(pad, cfg.body.result(own_pad));
    cfg.set_terminator(block, NewOp::new(Opcode::Br, &[]).blocks(&[next]), None);
    Some(())
}

/// `unwind %pad; pad: %p = cleanuppad; cleanupret from %p unwind %next  -->  unwind %next`
pub(super) fn remove_empty_cleanup(cfg: &mut CfgEditor<'_>, block: Block) -> Option<()> {
    let body = &*cfg.body;
    let end = body.terminator(block);
    let pad = body.defining_op(body.operand(end, 0)).filter(|&pad| body.block_of(pad) == block)?;
    let stays_local = |op| body.uses(body.result(op)).all(|place| body.use_block(place) == block);
    if !body.has_one_use(body.result(pad))
        || !does_nothing_after(cfg, pad)
        || !body.phis(block).all(stays_local)
    {
        return None;
    }
    let next = body.op_blocks(end).first().copied();
    for edge in cfg.edges_into(block) {
        let source = cfg.source(edge);
        let Some(next) = next else {
            cfg.remove_unwind_edge(source);
            continue;
        };
        for phi in cfg.phis(next) {
            cfg.add_incoming(
                phi,
                cfg.value_on_entry(cfg.incoming(phi, block), block, source),
                source,
            );
        }
        cfg.redirect(edge, next);
    }
    cfg.delete_blocks(&[block]);
    Some(())
}
