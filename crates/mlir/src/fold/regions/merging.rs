//! Merges blocks that differ only in operands, and drops arguments that always get one value.

use std::hash::{BuildHasher, Hash};

use foldwright_ir::{Block, Body, Op, Region, Value};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::liveness::retain_arguments;
use crate::model::MlirContext;

/// An operand of a block, apart from which block that is.
#[derive(PartialEq, Hash)]
enum Operand {
    /// The block's own value with this number.
    Local(usize),
    Outer,
}

/// Whether every branch into `block` says what it passes.
fn has_known_edges(context: &MlirContext, body: &Body, block: Block) -> bool {
    body.incoming_edges(block).all(|edge| !context.op(body, edge.terminator).kind().is_unknown())
}

/// The operands of all the operations of a block, unless it cannot be merged with another: its
/// values are used elsewhere, or it holds regions.
fn operands_of(body: &Body, block: Block) -> Option<Vec<Operand>> {
    let results = body.block_ops(block).flat_map(|op| body.results(op));
    let own: FxHashMap<Value, usize> =
        body.arguments(block).iter().copied().chain(results).zip(0..).collect();
    let (mut operands, mut local_uses) = (Vec::new(), 0);
    for op in body.block_ops(block) {
        if body.regions_of(op).len() > 0 {
            return None;
        }
        for operand in body.operands(op) {
            local_uses += usize::from(own.contains_key(operand));
            operands.push(own.get(operand).map_or(Operand::Outer, |&it| Operand::Local(it)));
        }
    }
    (own.keys().map(|&value| body.use_count(value)).sum::<usize>() == local_uses)
        .then_some(operands)
}

fn all_operands(body: &Body, block: Block) -> impl Iterator<Item = Value> {
    body.block_ops(block).flat_map(|op| body.operands(op).iter().copied())
}

/// All that tells operations apart, except for their operands.
fn signature(body: &Body, op: Op) -> impl PartialEq + Hash {
    let types =
        |values: &mut dyn Iterator<Item = Value>| values.map(|it| body.ty(it)).collect::<Vec<_>>();
    let meaning = (body.detail(op), body.flags(op), body.predicate(op), body.attachments(op));
    (
        meaning,
        body.op_blocks(op),
        types(&mut body.results(op)),
        types(&mut body.operands(op).iter().copied()),
    )
}

/// Merges each set of blocks that differ only in operands from outside, which become arguments.
pub(super) fn merge_equal_blocks(context: &MlirContext, body: &mut Body, region: Region) {
    let shape_of = |block| {
        let arguments: Vec<_> = body.arguments(block).iter().map(|&it| body.ty(it)).collect();
        let ops: Vec<_> = body.block_ops(block).map(|op| signature(body, op)).collect();
        Some((arguments, ops, operands_of(body, block)?))
    };
    let (mut groups, mut group_of) = (Vec::<Vec<Block>>::new(), FxHashMap::default());
    for block in body.region_blocks(region).skip(1).filter(|&it| has_known_edges(context, body, it))
    {
        let Some(shape) = shape_of(block) else { continue };
        let group = *group_of.entry(FxBuildHasher.hash_one(&shape)).or_insert(groups.len());
        match groups.get_mut(group) {
            Some(group) if shape_of(group[0]) == Some(shape) => group.push(block),
            Some(_) => {}
            None => groups.push(vec![block]),
        }
    }
    // A merge changes the branches into its blocks, and so the shape of the blocks that hold those.
    let mut changed: FxHashSet<Block> = FxHashSet::default();
    for mut group in groups {
        group.retain(|block| !changed.contains(block));
        if group.len() > 1 {
            changed.extend(group.iter().flat_map(|&block| body.predecessors(block)));
            if !group.iter().any(|block| changed.contains(block)) {
                merge(context, body, &group);
            }
        }
    }
}

fn merge(context: &MlirContext, body: &mut Body, group: &[Block]) {
    let leader = group[0];
    let operands: Vec<Vec<Value>> =
        group.iter().map(|&it| all_operands(body, it).collect()).collect();
    let slots: Vec<(Op, usize)> = body
        .block_ops(leader)
        .flat_map(|op| (0..body.operands(op).len()).map(move |it| (op, it)))
        .collect();
    let differs = |&slot: &usize| {
        body.defining_block(operands[0][slot]) != Some(leader)
            && operands.iter().any(|it| it[slot] != operands[0][slot])
    };
    let differing: Vec<usize> = (0..slots.len()).filter(differs).collect();
    // A branch cannot pass on its own result.
    let is_branch_result =
        |value| body.defining_op(value).is_some_and(|op| !body.op_blocks(op).is_empty());
    if differing.iter().any(|&slot| operands.iter().any(|it| is_branch_result(it[slot]))) {
        return;
    }

    let mut passed: FxHashMap<Block, Vec<Value>> =
        group.iter().map(|&it| (it, Vec::new())).collect();
    let mut arguments = FxHashMap::default();
    for slot in differing {
        let values: Vec<Value> = operands.iter().map(|it| it[slot]).collect();
        let argument = *arguments.entry(values.clone()).or_insert_with(|| {
            group
                .iter()
                .zip(&values)
                .for_each(|(block, &value)| passed.entry(*block).or_default().push(value));
            body.push_argument(leader, body.ty(values[0]))
        });
        body.set_operand(slots[slot].0, slots[slot].1, argument);
    }
    for branch in branches_into(body, group) {
        let extended = |(block, operands): (Block, &[Value])| {
            [operands, passed.get(&block).map_or(&[][..], Vec::as_slice)].concat()
        };
        let lists: Vec<Vec<Value>> =
            context.op(body, branch).successor_operands().map(extended).collect();
        context.set_successor_operands(body, branch, &lists);
        for index in 0..lists.len() {
            if passed.contains_key(&body.op_blocks(branch)[index]) {
                body.set_op_block(branch, index, leader);
            }
        }
    }
    group[1..].iter().for_each(|&block| body.erase_block(block));
}

/// Each branch into any of `blocks`, once.
fn branches_into(body: &Body, blocks: &[Block]) -> Vec<Op> {
    let mut seen = FxHashSet::default();
    let edges = blocks.iter().flat_map(|&block| body.incoming_edges(block));
    edges.map(|edge| edge.terminator).filter(|&branch| seen.insert(branch)).collect()
}

/// A block argument to which every branch passes the same value --> that value.
pub(super) fn drop_redundant_arguments(context: &MlirContext, body: &mut Body, region: Region) {
    let blocks: Vec<Block> =
        body.region_blocks(region).filter(|&it| has_known_edges(context, body, it)).collect();
    let branches = branches_into(body, &blocks);
    let mut sole_sources: FxHashMap<Value, Option<Value>> = FxHashMap::default();
    for (block, operands) in
        branches.iter().flat_map(|&it| context.op(body, it).successor_operands())
    {
        for (&argument, &operand) in body.arguments(block).iter().zip(operands) {
            sole_sources.entry(argument).or_insert(Some(operand)).take_if(|it| *it != operand);
        }
    }
    // A source dominates its block, so top-down its own replacement is known first.
    let (known, mut replaced): (FxHashSet<Block>, _) =
        (blocks.into_iter().collect(), FxHashMap::default());
    for block in
        foldwright_ir::reverse_post_order(body, region).into_iter().filter(|it| known.contains(it))
    {
        for argument in body.arguments(block).to_vec() {
            if let Some(&Some(source)) = sole_sources.get(&argument) {
                let source = *replaced.get(&source).unwrap_or(&source);
                body.replace_all_uses(argument, source);
                replaced.insert(argument, source);
            }
        }
    }
    retain_arguments(context, body, &branches, |argument| !replaced.contains_key(&argument));
}
