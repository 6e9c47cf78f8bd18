//! Leads the edges into a block that only jumps straight to where it jumps.

use foldwright_ir::{Block, Edge, Op, Opcode, Value};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::edit::cfg::{CfgEditor, jump_target};
use crate::module::AttachmentKind;

/// How many entries the phis of the target may gain in all.
const MOST_NEW_ENTRIES: usize = 1000;
/// So many edges are not handed down a chain of empty blocks one block at a time.
const MANY_EDGES: usize = 16;

/// `br %empty; empty: br %next  -->  br %next`
///
/// A block that gathers the edges into or around a loop stays, if `keeps_header` names that loop's header.
pub(super) fn bypass(
    cfg: &mut CfgEditor<'_>,
    block: Block,
    keeps_header: &impl Fn(Block) -> bool,
) -> Option<()> {
    let target = forwarding_target(cfg, block)?;
    let edits = cfg.body.edits();
    let mut chain: SmallVec<[Block; 2]> = SmallVec::from_elem(block, 1);
    if cfg.body.predecessor_count(block) >= MANY_EDGES {
        let mut seen = FxHashSet::from_iter([block]);
        let onward = std::iter::successors(Some(target), |&it| forwarding_target(cfg, it));
        chain.extend(onward.take_while(|&it| seen.insert(it)));
    }
    for &link in chain.iter().rev() {
        bypass_one(cfg, link, keeps_header);
    }
    (cfg.body.edits() != edits).then_some(())
}

/// Where a block jumps, if it holds nothing else but phis.
fn forwarding_target(cfg: &CfgEditor<'_>, block: Block) -> Option<Block> {
    let is_phi = |op| cfg.body.opcode(op) == Opcode::Phi;
    let is_empty = cfg.body.previous_op(cfg.body.terminator(block)).is_none_or(is_phi);
    jump_target(cfg.body, block).filter(|&target| is_empty && target != block)
}

fn bypass_one(
    cfg: &mut CfgEditor<'_>,
    block: Block,
    keeps_header: &impl Fn(Block) -> bool,
) -> Option<()> {
    let target = forwarding_target(cfg, block)?;
    let edge_count = cfg.body.predecessor_count(block);
    let shapes_loop = edge_count > 1 && (keeps_header(block) || keeps_header(target));
    // A target with no other predecessor is merged into the block instead.
    let will_merge = cfg.body.predecessor_count(target) == 1 && !cfg.is_address_taken(target);
    if edge_count == 0 || shapes_loop || will_merge || cfg.is_address_taken(block) {
        return None;
    }
    if !phis_only_feed_phis(cfg, block, target) || adds_too_many_entries(cfg, block, target) {
        return None;
    }
    let jump = cfg.body.terminator(block);
    let mut edges = cfg.edges_into(block);
    let names_loop = |op| cfg.scope.module.attachment(cfg.body, op, AttachmentKind::Loop).is_some();
    if names_loop(jump) && edges.iter().any(|edge| names_loop(edge.terminator)) {
        return None;
    }
    edges.retain(|edge| can_skip(cfg, block, target, cfg.source(*edge)));
    // Skipping a block that has to stay helps only if its phis go.
    if edges.len() < edge_count
        && (edges.len() + 1 < edge_count || edges.is_empty() || !cfg.has_phis(block))
    {
        return None;
    }
    for &edge in &edges {
        skip(cfg, block, target, edge);
        cfg.scope.copy_attachments(cfg.body, edge.terminator, jump, &[AttachmentKind::Loop]);
    }
    if edges.len() == edge_count {
        cfg.delete_blocks(&[block]);
    }
    Some(())
}

fn phis_only_feed_phis(cfg: &CfgEditor<'_>, block: Block, target: Block) -> bool {
    let body = &*cfg.body;
    body.phis(block).flat_map(|phi| body.uses(body.result(phi))).all(|place| {
        body.block_of(place.user) == target
            && body.opcode(place.user) == Opcode::Phi
            && body.use_block(place) == block
    })
}

fn adds_too_many_entries(cfg: &CfgEditor<'_>, block: Block, target: Block) -> bool {
    let more_edges = cfg.body.predecessor_count(block) - 1;
    let grows = |&phi: &Op| cfg.body.defining_block(cfg.incoming(phi, block)) != Some(block);
    more_edges > 0 && more_edges * cfg.body.phis(target).filter(grows).count() > MOST_NEW_ENTRIES
}

/// Whether the phis of `target` can do without knowing if `source` came through `block`.
fn can_skip(cfg: &CfgEditor<'_>, block: Block, target: Block, source: Block) -> bool {
    cfg.body.phis(target).all(|phi| {
        let [kept, dropped] = values_from(cfg, phi, block, source);
        kept == dropped
            || cfg.scope.context.is_poison(dropped)
            || cfg.scope.context.is_undef(dropped) && cfg.facts(phi).is_never_poison(kept)
    })
}

/// What `phi` takes when `source` comes directly and when it comes through `block`, the better
/// defined one first. With no direct edge, the two are the same.
fn values_from(cfg: &CfgEditor<'_>, phi: Op, block: Block, source: Block) -> [Value; 2] {
    let through = cfg.value_on_entry(cfg.incoming(phi, block), block, source);
    let mut values = [cfg.find_incoming(phi, source).unwrap_or(through), through];
    let context = cfg.scope.context;
    if values[0] != values[1] {
        values.sort_by_key(|&value| (context.is_poison(value), context.is_undef(value)));
    }
    values
}

fn skip(cfg: &mut CfgEditor<'_>, block: Block, target: Block, edge: Edge) {
    let source = cfg.source(edge);
    for phi in cfg.phis(target) {
        let [value, _] = values_from(cfg, phi, block, source);
        if cfg.find_incoming(phi, source).is_some_and(|direct| direct != value) {
            cfg.set_incoming(phi, source, value);
        }
        cfg.add_incoming(phi, value, source);
    }
    cfg.redirect(edge, target);
}
