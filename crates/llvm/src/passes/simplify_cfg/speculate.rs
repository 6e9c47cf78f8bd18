//! Runs the few cheap instructions of a branch's arms whichever way it goes, and selects.

use foldwright_ir::{Block, Op, Opcode, Position, Value};
use smallvec::SmallVec;

use super::{build, cost, undefined};
use crate::edit::cfg::{Branch, CfgEditor, jump_target};
use crate::module::AttachmentKind;

/// The limits for removing all the phis of a join: their number, and the cost of both arms.
const MOST_PHIS: usize = 3;
const JOIN_BUDGET: u32 = cost::EXPENSIVE;
/// What a branch that is guessed wrong costs.
const MISPREDICTION: u32 = 14;
/// The limit for removing one arm: on its instruction's cost, and on the number of selects.
const ARM_BUDGET: u32 = 2;
/// Free instructions are not speculated without end either.
const LONGEST_ARM: usize = 10;
/// How far before the branch an access is looked for that makes a store safe.
const MOST_SCANNED: usize = 9;

/// The block that `arm` comes from, if it has one edge in and jumps on.
pub(super) fn head_of(cfg: &CfgEditor<'_>, arm: Block) -> Option<Block> {
    jump_target(cfg.body, arm).filter(|_| !cfg.is_address_taken(arm))?;
    cfg.body.sole_predecessor(arm)
}

/// The instructions of a short arm, without its jump.
pub(super) fn contents(cfg: &CfgEditor<'_>, arm: Block) -> Option<SmallVec<[Op; LONGEST_ARM + 2]>> {
    let mut ops: SmallVec<_> = cfg.body.block_ops(arm).take(LONGEST_ARM + 2).collect();
    ops.pop();
    (ops.len() <= LONGEST_ARM).then_some(ops)
}

fn hoist(cfg: &mut CfgEditor<'_>, op: Op, branch: Branch) {
    cfg.body.place(op, Position::Before(branch.op));
    build::mark_speculated(cfg, op, branch.op);
}

/// `br %c, %a, %b; ...; join: phi [%x, %a], [%y, %b]  -->  select %c, %x, %y`
///
/// One of the two arms may be missing.
pub(super) fn flatten_join(
    cfg: &mut CfgEditor<'_>,
    join: Block,
    minds_unpredictable: bool,
) -> Option<()> {
    let (head, branch) = enclosing_branch(cfg, join)?;
    let hint = cfg.scope.module.attachment(cfg.body, branch.op, AttachmentKind::Unpredictable);
    let budget =
        JOIN_BUDGET + if minds_unpredictable && hint.is_some() { MISPREDICTION } else { 0 };
    let is_arm = |&side: &usize| branch.targets[side] != join;
    let is_mostly_skipped =
        |side: usize| cost::is_predictable(cfg.scope, cfg.body, branch, 1 - side);
    if cfg.body.phis(join).nth(MOST_PHIS).is_some() || (0..2).filter(is_arm).any(is_mostly_skipped)
    {
        return None;
    }
    let arms: SmallVec<[Block; 2]> =
        (0..2).filter(is_arm).map(|side| branch.targets[side]).collect();
    let mut hoisted: SmallVec<[Op; 8]> = SmallVec::new();
    for &arm in &arms {
        hoisted.extend(contents(cfg, arm)?);
    }
    if !hoisted.iter().all(|&op| cost::can_speculate(cfg.scope, cfg.body, op, branch.op))
        || hoisted.iter().map(|&op| cost::of(cfg.scope, cfg.body, op)).sum::<u32>() > budget
    {
        return None;
    }
    hoisted.into_iter().for_each(|op| hoist(cfg, op, branch));
    let sources = branch.targets.map(|target| if target == join { head } else { target });
    for phi in cfg.phis(join) {
        let value =
            build::select(cfg, branch.op, branch, sources.map(|it| cfg.incoming(phi, it)), phi);
        cfg.replace_phi(phi, value);
    }
    cfg.jump(head, join);
    cfg.delete_blocks(&arms);
    Some(())
}

/// The branch whose two sides are the only ways into `join`, and its block.
pub(super) fn enclosing_branch(cfg: &CfgEditor<'_>, join: Block) -> Option<(Block, Branch)> {
    if cfg.body.predecessor_count(join) != 2 {
        return None;
    }
    let mut heads = cfg.body.predecessors(join).map(|it| head_of(cfg, it).unwrap_or(it));
    let head = heads.next().filter(|&first| heads.next() == Some(first) && first != join)?;
    Some((head, Branch::ending(cfg.body, head)?))
}

/// `br %c, %arm, %join; arm: %x = add ...; br %join  -->  %x = add ...; select %c, %x, ...`
///
/// The join may have other predecessors. The arm may instead hold a store to an address that was
/// just accessed, which then writes either the new value or the old.
pub(super) fn flatten_arm(cfg: &mut CfgEditor<'_>, head: Block, branch: Branch) -> Option<()> {
    let rejoins =
        |side: usize| jump_target(cfg.body, branch.targets[side]) == Some(branch.targets[1 - side]);
    let side =
        (0..2).find(|&side| rejoins(side) && head_of(cfg, branch.targets[side]).is_some())?;
    let (arm, join) = (branch.targets[side], branch.targets[1 - side]);
    let ops = without_assumptions(cfg, &contents(cfg, arm)?);
    let overwritten = match *ops.as_slice() {
        [] => None,
        [op] if cfg.body.opcode(op) == Opcode::Store => Some(value_in_memory(cfg, op, branch.op)?),
        [op] if cost::can_speculate(cfg.scope, cfg.body, op, branch.op)
            && cost::of(cfg.scope, cfg.body, op) <= ARM_BUDGET =>
        {
            None
        }
        _ => return None,
    };
    let mut sources = [head; 2];
    sources[side] = arm;
    let values_of = |cfg: &CfgEditor<'_>, phi| sources.map(|source| cfg.incoming(phi, source));
    let mut phis = cfg.phis(join);
    phis.retain(|phi| cfg.incoming(*phi, arm) != cfg.incoming(*phi, head));
    // An edge that brings a fatal value is better removed.
    let has_fatal = |&phi: &Op| {
        values_of(cfg, phi).iter().any(|&it| undefined::is_fatal(cfg.scope, cfg.body, phi, it))
    };
    if phis.is_empty() && overwritten.is_none()
        || phis.len() > ARM_BUDGET as usize
        || phis.iter().any(has_fatal)
        || cost::is_predictable(cfg.scope, cfg.body, branch, 1 - side)
    {
        return None;
    }
    match (ops.first(), overwritten) {
        (Some(&store), Some(old)) => hoist_store(cfg, store, old, branch, side),
        (Some(&op), None) => hoist(cfg, op, branch),
        (None, _) => {}
    }
    for phi in phis {
        let value = build::select(cfg, branch.op, branch, values_of(cfg, phi), phi);
        cfg.set_incoming(phi, head, value);
    }
    cfg.jump(head, join);
    cfg.delete_blocks(&[arm]);
    Some(())
}

/// Those of `ops` that are neither assumptions nor there only to serve them.
fn without_assumptions(cfg: &CfgEditor<'_>, ops: &[Op]) -> SmallVec<[Op; 2]> {
    let (mut kept, mut dropped) = (SmallVec::new(), SmallVec::<[Op; 4]>::new());
    for &op in ops.iter().rev() {
        let serves_dropped = |result| {
            (1..=ops.len()).contains(&cfg.body.use_count(result))
                && cfg.body.users(result).all(|user| dropped.contains(&user))
                && cfg.scope.is_removable(cfg.body, op)
        };
        match cfg.body.opcode(op) == Opcode::Assume
            || cfg.body.first_result(op).is_some_and(serves_dropped)
        {
            true => dropped.push(op),
            false => kept.insert(0, op),
        }
    }
    kept
}

/// What the memory that `store` writes holds at `branch`, if writing that back cannot be noticed.
fn value_in_memory(cfg: &CfgEditor<'_>, store: Op, branch: Op) -> Option<Value> {
    let (scope, body) = (cfg.scope, &*cfg.body);
    let (access, (pointer, ty)) =
        (body.access(store).filter(|it| it.is_plain())?, scope.accessed(body, store)?);
    let is_alike = |op| {
        scope.accessed(body, op) == Some((pointer, ty))
            && body.access(op).is_some_and(|it| it.is_plain() && it.alignment >= access.alignment)
    };
    // After a mere load, the memory might be read-only, or another thread might be reading it.
    let is_private = || {
        let object = scope.underlying_object(body, pointer);
        body.defined_by(object, Opcode::Alloca).is_some() && !scope.may_escape(body, object)
    };
    for op in body.ops_before(branch).take(MOST_SCANNED) {
        match body.opcode(op) {
            Opcode::Store if is_alike(op) => return Some(body.operand(op, 0)),
            Opcode::Load if is_alike(op) && is_private() => return Some(body.result(op)),
            _ if scope.may_write(body, op) => return None,
            _ => {}
        }
    }
    None
}

fn hoist_store(cfg: &mut CfgEditor<'_>, store: Op, old: Value, branch: Branch, side: usize) {
    let mut values = [old; 2];
    values[side] = cfg.body.operand(store, 0);
    let value = build::select(cfg, branch.op, branch, values, store);
    cfg.body.set_operand(store, 0, value);
    cfg.body.place(store, Position::Before(branch.op));
    cfg.scope.retain_attachments(cfg.body, store, |kind| kind == AttachmentKind::Annotation);
    let location =
        cfg.scope.merged_location(cfg.body.location(store), cfg.body.location(branch.op));
    cfg.body.set_location(store, location);
}
