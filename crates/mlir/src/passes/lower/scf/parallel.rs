//! `scf.parallel` and `scf.forall`, which first become nests of `scf.for`.

use foldwright_ir::{Block, Op, Position, Type, Value};

use super::super::conversion::Values;
use super::take_yielded;
use crate::dialects::{Scf, scf};
use crate::model::{Builder, DYNAMIC, Draft, Report, Types, move_ops};

/// A nest of loops whose innermost body is still empty.
struct Nest {
    counters: Values,
    /// The values that a trip of the innermost loop starts with.
    carried: Values,
    /// The operation before which that loop's body goes: its `scf.yield`, if there is a loop.
    end: Op,
    results: Values,
}

/// Makes a loop before `op` for each lower bound, upper bound and step, and queues them.
fn nest(
    builder: &mut Builder<'_>,
    op: Op,
    bounds: &[Values; 3],
    initial: &[Value],
    pending: &mut Vec<Op>,
) -> Nest {
    let types: Types = initial.iter().map(|&value| builder.body.ty(value)).collect();
    let mut nest =
        Nest { counters: Values::new(), carried: initial.into(), end: op, results: Values::new() };
    let queued = pending.len();
    for dimension in 0..bounds[0].len() {
        builder.position = Position::Before(nest.end);
        let operands = [&bounds.each_ref().map(|list| list[dimension])[..], &nest.carried].concat();
        let inner = builder.insert(Draft::new(Scf::For, &operands, &types));
        let results: Values = builder.body.results(inner).collect();
        match dimension {
            0 => nest.results = results,
            _ => builder.body.set_operands(nest.end, &results),
        }
        let region = builder.context.op(builder.body, inner).region(0);
        let block = builder.add_block(region, &[&[Type::INDEX], &types[..]].concat());
        nest.carried = builder.body.arguments(block).into();
        nest.counters.push(nest.carried.remove(0));
        builder.position = Position::End(block);
        nest.end = builder.insert(Draft::new(Scf::Yield, &[], &[]));
        pending.push(inner);
    }
    pending[queued..].reverse();
    nest
}

/// Moves the operations of `block` before `next`, with `arguments` for its own. Its terminator
/// comes last of them.
fn splice(builder: &mut Builder<'_>, block: Block, arguments: &[Value], next: Op) {
    let parameters: Values = builder.body.arguments(block).into();
    parameters
        .into_iter()
        .zip(arguments)
        .for_each(|(old, &new)| builder.body.replace_all_uses(old, new));
    move_ops(builder.body, block, next);
}

pub(super) fn parallel(builder: &mut Builder<'_>, op: Op, pending: &mut Vec<Op>) -> Values {
    let view = builder.context.op(builder.body, op);
    let (bounds, initial) =
        ([0, 1, 2].map(|group| view.group(group).into()), Values::from_slice(view.group(3)));
    let block = view.entry(0).expect("the loop has a body");
    let reduce = builder.body.terminator(block);
    let nest = nest(builder, op, &bounds, &initial, pending);
    splice(builder, block, &nest.counters, nest.end);

    for (index, (region, &so_far)) in builder.body.regions_of(reduce).zip(&nest.carried).enumerate()
    {
        let combine = builder.body.first_block(region).expect("a reduction has a body");
        let end = builder.body.terminator(combine);
        splice(builder, combine, &[so_far, builder.body.operand(reduce, index)], nest.end);
        builder.body.push_operand(nest.end, builder.body.operand(end, 0));
        builder.body.erase(end);
    }
    builder.body.erase(reduce);
    nest.results
}

pub(super) fn forall(
    builder: &mut Builder<'_>,
    op: Op,
    pending: &mut Vec<Op>,
) -> Result<Values, Report> {
    let view = builder.context.op(builder.body, op);
    if !view.group(3).is_empty() {
        return Err(view
            .error("cannot be lowered while it has shared outputs")
            .with_note("bufferize it first"));
    }
    let block = view.entry(0).expect("the loop has a body");
    let bounds = [0, 1, 2].map(|group| {
        let view = builder.context.op(builder.body, op);
        let (numbers, mut computed) = (
            view.array_property(scf::BOUNDS[group]).to_vec(),
            Values::from_slice(view.group(group)).into_iter(),
        );
        let bound = |number| {
            if number == DYNAMIC {
                computed.next()
            } else {
                Some(builder.int_constant(Type::INDEX, number))
            }
        };
        numbers.into_iter().filter_map(bound).collect()
    });
    let nest = nest(builder, op, &bounds, &[], pending);
    take_yielded(builder.body, block);
    splice(builder, block, &nest.counters, nest.end);
    Ok(nest.results)
}
