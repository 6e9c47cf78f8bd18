//! `scf.if`, `scf.index_switch` and `scf.execute_region`.

use foldwright_ir::{Block, Op, Position, Region, Type};
use foldwright_num::Int;

use super::super::blocks::{block_before, inline_before, split_before};
use super::super::conversion::Values;
use super::{fork, jump, take_yielded};
use crate::definition::Successors;
use crate::dialects::cf::switch;
use crate::dialects::{Arith, Cf, OpKind, Scf};
use crate::model::{Builder, Draft};

/// Gives `join` an argument for each result of `op`.
fn receive_results(builder: &mut Builder<'_>, op: Op, join: Block) -> Values {
    let results = builder.body.results(op);
    let receive = |result| {
        let argument = builder.body.push_argument(join, builder.body.ty(result));
        builder.body.set_argument_location(argument, builder.location);
        argument
    };
    results.map(receive).collect()
}

/// Moves a region before `join`, with a branch there for each `scf.yield`. Gives the block that
/// starts it, which is `join` if it is empty.
fn inline_arm(builder: &mut Builder<'_>, region: Region, join: Block) -> Block {
    let blocks: Vec<Block> = builder.body.region_blocks(region).collect();
    for &block in &blocks {
        if builder
            .body
            .last_op(block)
            .is_some_and(|last| OpKind::of(builder.body, last) == Scf::Yield)
        {
            let yielded = take_yielded(builder.body, block);
            jump(builder, block, join, &yielded, None);
        }
    }
    inline_before(builder.body, region, join);
    blocks.first().copied().unwrap_or(join)
}

/// Moves regions before `join`, and gives the blocks that start them.
fn inline_arms(
    builder: &mut Builder<'_>,
    regions: impl Iterator<Item = Region>,
    join: Block,
) -> Vec<Block> {
    regions.map(|region| inline_arm(builder, region, join)).collect()
}

pub(super) fn two_way(builder: &mut Builder<'_>, op: Op) -> Values {
    let (before, after) = split_before(builder.body, op);
    let mut join = after;
    if builder.body.first_result(op).is_some() {
        join = block_before(builder.body, after);
        jump(builder, join, after, &[], None);
    }
    let arms = inline_arms(builder, builder.body.regions_of(op), join);
    builder.position = Position::End(before);
    builder.insert(fork(builder.body.operand(op, 0), [arms[0], arms[1]], &[]));
    receive_results(builder, op, join)
}

/// The flag keeps all of its 64 bits, or two indices that agree in fewer would take one case.
pub(super) fn many_way(builder: &mut Builder<'_>, op: Op) -> Values {
    let context = builder.context;
    let cases = context.op(builder.body, op).array_property("cases").iter();
    let cases: Vec<Int> = cases.map(|&case| Int::from_i64(64, case)).collect();
    let flag =
        builder.value(Draft::new(Arith::IndexCast, &[builder.body.operand(op, 0)], &[Type::I64]));
    let (before, join) = split_before(builder.body, op);
    // The default is the first region and the first successor, but the last block.
    let regions = builder.body.regions_of(op);
    let mut arms = inline_arms(builder, regions.clone().skip(1).chain(regions.take(1)), join);
    arms.rotate_right(1);

    let mut draft = Draft::grouped(Cf::Switch, &[&[flag], &[], &[]], &[]).successors(&arms);
    draft.properties.extend(
        switch::case_values_attr(context, Type::I64, &cases)
            .map(|it| (switch::CASE_VALUES.name, it)),
    );
    builder.position = Position::End(before);
    builder.insert(
        draft.property(
            Successors::CASE_SIZES,
            context.dense_array(Type::I32, &vec![0; cases.len()]),
        ),
    );
    receive_results(builder, op, join)
}

pub(super) fn once(builder: &mut Builder<'_>, op: Op) -> Values {
    let (before, join) = split_before(builder.body, op);
    let start = inline_arms(builder, builder.body.regions_of(op), join)[0];
    jump(builder, before, start, &[], None);
    receive_results(builder, op, join)
}
