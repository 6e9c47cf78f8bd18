//! The canonicalisation patterns of the `cf` dialect.
//!
//! A block that loses its last predecessor gives up its own edges at once, so that a chain of
//! decided branches collapses in one sweep. The driver erases it before the next.

use foldwright_ir::{Block, Op, Position, Type, Value};
use foldwright_num::Int;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Cf;
use super::switch::{CASE_VALUES, case_values, case_values_attr};
use crate::dialects::{Arith, Ub};
use crate::fold::{Change, Pattern, Site, on};
use crate::model::{Builder, Draft, OpRef};

/// About as many cases of a switch are read for one step of the work budget.
const CASES_PER_STEP: u64 = 64;

pub(crate) static PATTERNS: &[Pattern] = &[
    on!(assert_true, Cf::Assert),
    on!(merge_successor, Cf::Br),
    on!(decided_branch, Cf::CondBr, Cf::Switch),
    on!(skip_empty_blocks, Cf::Br, Cf::CondBr, Cf::Switch),
    on!(branch_to_one_block, Cf::CondBr),
    on!(branch_to_unreachable, Cf::CondBr),
    on!(condition_known_in_successor, Cf::CondBr),
    on!(cases_like_default, Cf::Switch),
    on!(switch_after_switch, Cf::Switch),
];

/// A successor, and the values that become its arguments.
type Target = (Block, Vec<Value>);

fn targets(branch: OpRef<'_>) -> Vec<Target> {
    branch.successor_operands().map(|(block, operands)| (block, operands.to_vec())).collect()
}

/// Gives a branch these successors. The caller keeps the case values of a switch in step.
fn set_targets(site: &mut Site<'_>, branch: Op, targets: Vec<Target>) {
    let former = site.body.op_blocks(branch).to_vec();
    let (blocks, lists): (Vec<_>, Vec<_>) = targets.into_iter().unzip();
    site.body.truncate_op_blocks(branch, blocks.len());
    for (index, block) in blocks.into_iter().enumerate() {
        site.body.set_op_block(branch, index, block);
    }
    site.context.set_successor_operands(site.body, branch, &lists);
    cut_off_orphans(site, former);
}

/// Replaces the visited branch by a jump.
fn jump(site: &mut Site<'_>, (block, operands): Target) -> Option<Change> {
    let former = site.view().successors().to_vec();
    site.builder().insert(Draft::new(Cf::Br, &operands, &[]).successors(&[block]));
    site.erase();
    cut_off_orphans(site, former);
    Some(Change::Updated)
}

/// Takes the edges from those of `blocks` that have no predecessor, and so on.
fn cut_off_orphans(site: &mut Site<'_>, mut blocks: Vec<Block>) {
    while let Some(block) = blocks.pop() {
        let branch = site.body.terminator(block);
        let view = site.context.op(site.body, branch);
        if site.body.predecessor_count(block) == 0 && view.successor_ranges().next().is_some() {
            blocks.extend(view.successors());
            let mut builder = Builder::before(site.context, site.body, branch);
            builder.insert(Draft::new(Ub::Unreachable, &[], &[]));
            site.body.erase(branch);
        }
    }
}

/// `assert(true)` --> nothing.
fn assert_true(site: &mut Site<'_>) -> Option<Change> {
    if site.truth(site.operand(0))? { site.erase() } else { None }
}

/// `br ^b` --> the operations of `^b`, if nothing else leads there.
fn merge_successor(site: &mut Site<'_>) -> Option<Change> {
    let (block, successor) = (site.body.block_of(site.op), site.view().successors()[0]);
    if site.body.predecessor_count(successor) != 1
        || site.folder.is_loop_header(successor)
        || block == successor
    {
        return None;
    }
    for (index, argument) in site.body.arguments(successor).to_vec().into_iter().enumerate() {
        site.body.replace_all_uses(argument, site.operand(index));
    }
    site.erase();
    site.body.move_tail(site.body.first_op(successor)?, block);
    site.body.erase_block(successor);
    Some(Change::Updated)
}

/// `cond_br(true, ^a, ^b)` --> `br ^a`, and likewise for a switch on a constant.
fn decided_branch(site: &mut Site<'_>) -> Option<Change> {
    let taken = taken_successor(site.view(), &site.int(site.operand(0))?);
    jump(site, targets(site.view()).swap_remove(taken))
}

/// Which successor a `cond_br` or a `switch` takes when its first operand is `flag`.
pub(crate) fn taken_successor(branch: OpRef<'_>, flag: &Int) -> usize {
    if branch.kind() == Cf::CondBr {
        return usize::from(flag.is_zero());
    }
    case_values(branch).iter().position(|value| value == flag).map_or(0, |case| case + 1)
}

/// The jump that is all of `block`, if nothing else uses the block's arguments.
fn sole_jump<'a>(site: &'a Site<'_>, block: Block) -> Option<OpRef<'a>> {
    let jump = site.context.op(site.body, site.body.first_op(block)?);
    let stays_local = |&argument| site.body.users(argument).all(|user| user == jump.op);
    let is_sole = jump.kind() == Cf::Br
        && jump.successors()[0] != block
        && site.body.arguments(block).iter().all(stays_local);
    is_sole.then_some(jump)
}

/// Makes `target` go past its block, if that only jumps on. Returns whether it did.
fn bypass(site: &Site<'_>, target: &mut Target) -> bool {
    let Some(jump) = sole_jump(site, target.0) else { return false };
    let arguments = site.body.arguments(target.0).iter().copied();
    let given: FxHashMap<Value, Value> = arguments.zip(target.1.iter().copied()).collect();
    let operands = jump.operands().iter().map(|operand| *given.get(operand).unwrap_or(operand));
    site.folder.note_bypass(target.0, jump.successors()[0]);
    *target = (jump.successors()[0], operands.collect());
    true
}

/// Makes each block of a chain of jumps go straight to its end, so that no chain is followed twice.
/// A ring becomes one block that jumps to itself.
fn shorten_chain(site: &mut Site<'_>, start: Block) {
    let (mut jumps, mut seen, mut block) = (Vec::new(), FxHashSet::default(), start);
    while let Some(jump) = sole_jump(site, block).filter(|_| seen.insert(block)) {
        jumps.push(jump.op);
        block = jump.successors()[0];
    }
    for jump in jumps.into_iter().rev().skip(1) {
        let mut targets = targets(site.context.op(site.body, jump));
        if bypass(site, &mut targets[0]) {
            set_targets(site, jump, targets);
        }
    }
}

/// `br ^a`, where `^a: br ^b` --> `br ^b`, and likewise for any successor of any branch.
fn skip_empty_blocks(site: &mut Site<'_>) -> Option<Change> {
    site.view().successors().iter().find_map(|&block| sole_jump(site, block))?;
    for block in site.view().successors().to_vec() {
        shorten_chain(site, block);
    }
    // Shortening a ring may have rewritten this very jump.
    if site.body.is_placed(site.op) {
        let mut targets = targets(site.view());
        for target in &mut targets {
            bypass(site, target);
        }
        set_targets(site, site.op, targets);
    }
    Some(Change::Updated)
}

/// `cond_br(c, ^a(x), ^a(y))` --> `br ^a(select(c, x, y))`, unless that adds a selection while the
/// block keeps its argument.
fn branch_to_one_block(site: &mut Site<'_>) -> Option<Change> {
    let view = site.view();
    let (block, condition) = (view.successors()[0], site.operand(0));
    let is_worthwhile =
        || view.group(1) == view.group(2) || site.body.predecessor_count(block) == 2;
    if view.successors()[1] != block || !is_worthwhile() {
        return None;
    }
    let pairs: Vec<_> = view.group(1).iter().copied().zip(view.group(2).iter().copied()).collect();
    let mut builder = site.builder();
    let chosen = |(if_true, if_false)| {
        let types = [builder.body.ty(if_true)];
        let select = Draft::new(Arith::Select, &[condition, if_true, if_false], &types);
        if if_true == if_false { if_true } else { builder.value(select) }
    };
    let operands = pairs.into_iter().map(chosen).collect();
    jump(site, (block, operands))
}

/// `cond_br(c, ^a, ^b)` --> `br ^a`, where `^b` is only `ub.unreachable`.
fn branch_to_unreachable(site: &mut Site<'_>) -> Option<Change> {
    let view = site.view();
    let is_dead_end =
        |&block| site.body.first_op(block).is_some_and(|op| view.at(op).kind() == Ub::Unreachable);
    let avoided = view.successors().iter().position(is_dead_end)?;
    jump(site, targets(site.view()).swap_remove(1 - avoided))
}

/// In a block that only one edge of `cond_br(c, ...)` leads to, `c` --> `true` or `false`.
fn condition_known_in_successor(site: &mut Site<'_>) -> Option<Change> {
    let condition = Some(site.operand(0)).filter(|&it| !site.body.has_one_use(it))?;
    let mut change = None;
    for (index, truth) in [true, false].into_iter().enumerate() {
        let body = &*site.body;
        let block =
            Some(body.op_blocks(site.op)[index]).filter(|&it| body.predecessor_count(it) == 1);
        let ops = block.into_iter().flat_map(|block| body.block_ops(block));
        let users: Vec<Op> = ops.filter(|&op| body.operands(op).contains(&condition)).collect();
        let Some(&first) = users.first() else { continue };
        let position = Position::Before(first);
        let known = Builder { position, ..site.builder() }.int_constant(Type::I1, truth.into());
        for user in users {
            let replace = |&operand: &Value| if operand == condition { known } else { operand };
            let operands: Vec<Value> = site.body.operands(user).iter().map(replace).collect();
            site.body.set_operands(user, &operands);
        }
        change = Some(Change::Updated);
    }
    change
}

/// Keeps the cases of the visited switch that `keep` accepts. With none left, it becomes a jump.
fn retain_cases(
    site: &mut Site<'_>,
    keep: impl Fn(&Int, &Target, &Target) -> bool,
) -> Option<Change> {
    let mut cases = targets(site.view());
    let (default, count) = (cases.remove(0), cases.len());
    let cases = case_values(site.view()).into_iter().zip(cases);
    let (values, mut kept): (Vec<Int>, Vec<Target>) =
        cases.filter(|(value, target)| keep(value, target, &default)).unzip();
    if kept.is_empty() {
        return jump(site, default);
    }
    if kept.len() == count {
        return None;
    }
    let values = case_values_attr(site.context, site.view().operand_type(0), &values);
    site.context.set_property(site.body, site.op, CASE_VALUES.name, values);
    kept.insert(0, default);
    set_targets(site, site.op, kept);
    Some(Change::Updated)
}

/// `switch(x, default: ^a, 1: ^a, 2: ^b)` --> `switch(x, default: ^a, 2: ^b)`.
fn cases_like_default(site: &mut Site<'_>) -> Option<Change> {
    // Of several cases with one value the first is taken, so it may not go while another stays.
    let mut counts: FxHashMap<Int, usize> = FxHashMap::default();
    case_values(site.view()).into_iter().for_each(|value| *counts.entry(value).or_default() += 1);
    retain_cases(site, |value, target, default| target != default || counts[value] > 1)
}

/// A switch that only one edge of a switch on the same value leads to keeps the cases that remain
/// possible.
fn switch_after_switch(site: &mut Site<'_>) -> Option<Change> {
    let block = site.body.block_of(site.op);
    let edge = site
        .body
        .incoming_edges(block)
        .next()
        .filter(|_| site.body.predecessor_count(block) == 1)?;
    let earlier = site.context.op(site.body, edge.terminator);
    if earlier.kind() != Cf::Switch
        || earlier.op == site.op
        || earlier.operand(0) != site.operand(0)
    {
        return None;
    }
    let values = case_values(earlier);
    site.work.spend(values.len() as u64 / CASES_PER_STEP);
    if let Some(case) = edge.index.checked_sub(1) {
        let taken = taken_successor(site.view(), &values[case]);
        return jump(site, targets(site.view()).swap_remove(taken));
    }
    let excluded: FxHashSet<Int> = values.into_iter().collect();
    retain_cases(site, |value, _, _| !excluded.contains(value))
}
