//! Uses what the way into a block says about the branch that ends it.

use foldwright_ir::{Block, Edge, Op, Opcode, Value};
use smallvec::SmallVec;

use super::build;
use crate::edit::Copies;
use crate::edit::cfg::{Branch, CfgEditor};
use crate::module::AttributeKind;

/// The most instructions that are copied onto an edge, phis aside.
const LONGEST_COPIED: usize = 10;
/// How many uses of a block's values are examined, and how many blocks on the way to them.
const MOST_USES: usize = 128;
const MOST_SEARCHED: usize = 24;

/// `br (%x < 5), %next, ...; next: br (%x < 9), %a, %b  -->  next: br %a`
pub(super) fn follow_implied(cfg: &mut CfgEditor<'_>, block: Block, branch: Branch) -> Option<()> {
    let earlier =
        Branch::ending(cfg.body, cfg.body.sole_predecessor(block).filter(|&it| it != block)?)?;
    let holds = cfg.facts(branch.op).implies(
        earlier.condition,
        earlier.targets[0] == block,
        branch.condition,
    )?;
    cfg.jump(block, branch.targets[usize::from(!holds)]);
    Some(())
}

/// `br %join; join: %c = phi [true, ...]; X; br %c, %a, %b  -->  X; br %a`
pub(super) fn thread_known_edges(
    cfg: &mut CfgEditor<'_>,
    block: Block,
    branch: Branch,
) -> Option<()> {
    let mut known: SmallVec<[(Edge, bool); 4]> = SmallVec::new();
    let truth = |edge| Some((edge, truth_on(cfg, edge, block, branch.condition)?));
    known.extend(cfg.body.incoming_edges(block).filter_map(truth));
    if known.is_empty() || !can_copy(cfg, block) {
        return None;
    }
    known.sort_unstable_by_key(|(edge, _)| (cfg.body.block_rank(cfg.source(*edge)), edge.index));
    let needing_values = blocks_that_need_values(cfg, block)?;
    let target_on = |truth: bool| branch.targets[usize::from(!truth)];
    let is_open =
        |&truth: &bool| target_on(truth) != block && !needing_values.contains(&target_on(truth));
    let truth = known.iter().map(|it| it.1).find(is_open)?;
    let edges: SmallVec<[Edge; 4]> =
        known.iter().filter(|it| it.1 == truth).map(|it| it.0).collect();

    let shortcut = cfg.split_edges(block, &edges, ".thread");
    let jump = cfg.body.terminator(shortcut);
    let mut copies = Copies::default();
    for phi in cfg.body.phis(block) {
        copies.insert(cfg.body.result(phi), cfg.incoming(phi, shortcut));
    }
    copies.insert(branch.condition, truth.into());
    let copied: SmallVec<[Op; LONGEST_COPIED]> = working_ops(cfg, block).collect();
    for op in copied {
        let copy = copies.copy(cfg.body, op, jump);
        if let Some(result) = cfg.body.first_result(op) {
            copies.insert(result, build::simplified(cfg, copy));
        }
    }
    copies.copy_records(cfg.body, branch.op, jump);
    cfg.body.set_location(jump, cfg.body.location(branch.op));
    cfg.copy_entries(target_on(truth), block, shortcut);
    cfg.redirect(Edge { terminator: jump, index: 0 }, target_on(truth));
    cfg.merge_into_predecessor(shortcut);
    Some(())
}

/// What `condition` is when control enters `block` by an edge that can be led elsewhere.
fn truth_on(cfg: &CfgEditor<'_>, edge: Edge, block: Block, condition: Value) -> Option<bool> {
    let source = cfg.source(edge);
    if source == block
        || matches!(cfg.body.opcode(edge.terminator), Opcode::IndirectBr | Opcode::CallBr)
    {
        return None;
    }
    if cfg.body.defining_block(condition) != Some(block) {
        let earlier = Branch::ending(cfg.body, source)?;
        return (earlier.condition == condition).then_some(edge.index == 0);
    }
    let value = cfg.value_on_entry(condition, block, source);
    matches!(value, Value::TRUE | Value::FALSE).then_some(value == Value::TRUE)
}

/// The instructions of a block but its phis and its terminator.
fn working_ops<'c>(cfg: &'c CfgEditor<'_>, block: Block) -> impl Iterator<Item = Op> + 'c {
    let is_working =
        |&op: &Op| cfg.body.opcode(op) != Opcode::Phi && !cfg.body.opcode(op).is_terminator();
    cfg.body.block_ops(block).filter(is_working)
}

fn can_copy(cfg: &CfgEditor<'_>, block: Block) -> bool {
    working_ops(cfg, block).enumerate().all(|(count, op)| {
        let has = |kind| cfg.scope.is_call_with(cfg.body, op, kind);
        count < LONGEST_COPIED
            && !cfg.body.opcode(op).is_pad()
            && !has(AttributeKind::NoDuplicate)
            && !has(AttributeKind::Convergent)
    })
}

/// The other blocks from which a use of a value of `block` is reached without passing `block`.
fn blocks_that_need_values(cfg: &CfgEditor<'_>, block: Block) -> Option<SmallVec<[Block; 8]>> {
    let body = &*cfg.body;
    let values = || body.block_ops(block).flat_map(|op| body.results(op));
    if values().map(|value| body.use_count(value)).sum::<usize>() > MOST_USES {
        return None;
    }
    let mut pending: SmallVec<[Block; 8]> = SmallVec::new();
    for user in values().flat_map(|value| body.users(value)) {
        // A value that comes round a loop would be out of date after a trip through the copy.
        if body.block_of(user) == block && body.opcode(user) == Opcode::Phi {
            return None;
        }
        pending.push(body.block_of(user));
    }
    let mut found = SmallVec::new();
    while let Some(next) = pending.pop() {
        if next != block && !found.contains(&next) {
            if found.len() == MOST_SEARCHED || body.predecessor_count(next) > MOST_USES {
                return None;
            }
            found.push(next);
            pending.extend(body.predecessors(next));
        }
    }
    Some(found)
}
