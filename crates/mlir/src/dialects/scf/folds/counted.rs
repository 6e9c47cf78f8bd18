//! The patterns of the loops that count: `scf.for`, `scf.parallel` and `scf.forall`.

use foldwright_ir::{Flags, Type, Value};
use foldwright_num::Int;

use super::{is_empty, yielded};
use crate::dialects::scf::parallel::BOUNDS;
use crate::dialects::{Arith, Scf};
use crate::fold::channels::is_defined_outside;
use crate::fold::{Change, Known, Site};
use crate::model::DYNAMIC;

/// How often a loop runs.
#[derive(Clone, Copy, PartialEq)]
enum Trips {
    None,
    One,
    Some,
}

/// The lower bound, the upper bound and the step of one dimension.
type Dimension = [Known; 3];

fn trips(site: &Site<'_>, [lower, upper, step]: Dimension, is_signed: bool) -> Option<Trips> {
    let number = |bound| match bound {
        Known::Value(value) => site.context.as_integer(site.constant(value)?),
        Known::Constant(constant) => site.context.as_integer(constant),
    };
    let is_positive = |it: &Int| if is_signed { it.is_positive() } else { !it.is_zero() };
    let stated_distance = || {
        let Known::Value(upper) = upper else { return None };
        let sum = site.producer(upper, Arith::AddI)?;
        let never_wraps =
            sum.packed().flags.contains(if is_signed { Flags::NSW } else { Flags::NUW });
        number(Known::Value(sum.operand(1)))
            .filter(|_| never_wraps && Known::Value(sum.operand(0)) == lower)
    };
    if lower == upper {
        return Some(Trips::None);
    }
    // If there is any way to go, it is exact as an unsigned number.
    let (is_ahead, distance) = match number(upper).zip(number(lower)) {
        Some((upper, lower)) => {
            let order = if is_signed { upper.signed_cmp(lower) } else { upper.unsigned_cmp(lower) };
            (order.is_gt(), upper - lower)
        }
        None => stated_distance().map(|it| (is_positive(it), it.clone()))?,
    };
    Some(match number(step) {
        Some(step) if !is_positive(step) => return None,
        _ if !is_ahead => Trips::None,
        Some(step) if distance.unsigned_cmp(step).is_le() => Trips::One,
        _ => Trips::Some,
    })
}

fn trips_of_for(site: &Site<'_>) -> Option<Trips> {
    let is_signed = site.view().property("unsignedCmp").is_none();
    let [lower, upper, step] = site.body.leading_operands(site.op);
    trips(site, [Known::Value(lower), Known::Value(upper), Known::Value(step)], is_signed)
}

/// A `for` that never runs --> its initial values, and one that runs once --> its body.
pub(super) fn at_most_one_trip(site: &mut Site<'_>) -> Option<Change> {
    let trips = trips_of_for(site).filter(|&trips| trips != Trips::Some)?;
    let arguments = [&[site.operand(0)], site.view().group(3)].concat();
    match trips {
        Trips::None => site.replace(&arguments[1..]),
        _ => site.replace_by_block(site.view().entry(0)?, &arguments),
    }
}

/// `for { yield x }` --> `x`, if that comes from outside and the loop is sure to run.
pub(super) fn yielded_invariant(site: &mut Site<'_>) -> Option<Change> {
    site.body.first_result(site.op)?;
    trips_of_for(site).filter(|&trips| trips != Trips::None)?;
    let (block, edits) = (site.view().entry(0)?, site.body.edits());
    for (index, result) in site.body.results(site.op).enumerate() {
        let value = yielded(site.body, block)[index];
        if is_defined_outside(site.body, value, site.op) {
            site.body.replace_all_uses(result, value);
        }
    }
    (site.body.edits() != edits).then_some(Change::Updated)
}

/// The dimensions of the visited `parallel` or `forall`.
fn dimensions(site: &Site<'_>) -> Vec<Dimension> {
    let view = site.view();
    let [lower, upper, step] = [0, 1, 2].map(|group| -> Vec<Known> {
        let mut operands = view.group(group).iter().copied().map(Known::Value);
        if view.kind() == Scf::Parallel {
            return operands.collect();
        }
        let bound = |&number| match number {
            DYNAMIC => operands.next(),
            _ => Some(Known::Constant(site.context.int_attr(Type::INDEX, number))),
        };
        view.array_property(BOUNDS[group]).iter().filter_map(bound).collect()
    });
    (0..lower.len()).map(|index| [lower[index], upper[index], step[index]]).collect()
}

fn set_dimensions(site: &mut Site<'_>, dimensions: &[Dimension]) {
    let (context, op) = (site.context, site.op);
    for (group, name) in BOUNDS.into_iter().enumerate() {
        let (mut operands, mut numbers) = (Vec::new(), Vec::new());
        for dimension in dimensions {
            match dimension[group] {
                Known::Value(value) => {
                    operands.push(value);
                    numbers.push(DYNAMIC);
                }
                Known::Constant(constant) => numbers.extend(context.as_i64(constant)),
            }
        }
        context.set_group(site.body, op, group, &operands);
        if site.view().kind() == Scf::Forall {
            context.set_property(
                site.body,
                op,
                name,
                Some(context.dense_array(Type::I64, &numbers)),
            );
        }
    }
}

/// `forall (%i) in (%c8)` --> `forall (%i) in (8)`.
pub(super) fn constant_bounds(site: &mut Site<'_>) -> Option<Change> {
    let (mut dimensions, mut change) = (dimensions(site), None);
    for bound in dimensions.iter_mut().flatten() {
        if let Known::Value(value) = *bound
            && site.i64(value).is_some_and(|number| number != DYNAMIC)
        {
            (*bound, change) = (Known::Constant(site.constant(value)?), Some(Change::Updated));
        }
    }
    change.inspect(|_| set_dimensions(site, &dimensions))
}

/// A `parallel` or `forall` with an empty dimension --> its initial values. The counter of a
/// dimension that has one step --> its lower bound, and the dimension goes unless it is mapped.
pub(super) fn trivial_dimensions(site: &mut Site<'_>) -> Option<Change> {
    let (context, view, dimensions) = (site.context, site.view(), dimensions(site));
    let (block, initial) = (view.entry(0)?, view.group(3).to_vec());
    let mapping = view.property("mapping").and_then(|it| context.as_array(it));
    let is_mapped = mapping.is_some_and(|mapping| !mapping.is_empty());
    let counts: Vec<_> = dimensions.iter().map(|&it| trips(site, it, true)).collect();
    if counts.contains(&Some(Trips::None)) && !is_mapped {
        return site.replace(&initial);
    }
    let (edits, mut arguments) = (site.body.edits(), site.body.arguments(block).to_vec());
    let shared = arguments.split_off(dimensions.len());
    let mut kept: (Vec<Value>, Vec<Dimension>) = Default::default();
    for ((counter, dimension), count) in arguments.into_iter().zip(dimensions).zip(&counts) {
        if *count != Some(Trips::One) {
            kept.extend([(counter, dimension)]);
        } else if site.body.use_count(counter) > 0 {
            let start = match dimension[0] {
                Known::Value(value) => value,
                Known::Constant(constant) => site.builder().constant(constant),
            };
            site.body.replace_all_uses(counter, start);
        }
    }
    if kept.0.is_empty()
        && !is_mapped
        && let Some(change) = inline_single_trip(site, &initial, &shared)
    {
        return Some(change);
    }
    if !is_mapped && (1..counts.len()).contains(&kept.0.len()) {
        site.body.set_arguments(block, &[kept.0, shared].concat());
        set_dimensions(site, &kept.1);
    }
    (site.body.edits() != edits).then_some(Change::Updated)
}

/// Replaces a `parallel` or `forall` whose counters have no use by one run of its body. Fails for
/// a `forall` that inserts into its shared outputs, which only another dialect can spell.
fn inline_single_trip(site: &mut Site<'_>, initial: &[Value], shared: &[Value]) -> Option<Change> {
    let (block, end) = (site.view().entry(0)?, site.view().region_terminator(0)?);
    let reductions: Vec<_> =
        site.body.regions_of(end.op).filter_map(|it| site.body.first_block(it)).collect();
    if end.kind() == Scf::InParallel {
        if reductions.iter().any(|&block| site.body.first_op(block).is_some()) {
            return None;
        }
        shared
            .iter()
            .zip(initial)
            .for_each(|(&own, &given)| site.body.replace_all_uses(own, given));
        site.inline_block(block, &[]);
        return site.replace(initial);
    }
    // The reductions outlive the terminator that holds them.
    let spare = site.body.create_region();
    reductions.iter().for_each(|&block| site.body.place_block(block, spare, None));
    let contributions = site.inline_block(block, &[]);
    let reduced =
        |((block, &initial), contribution)| site.inline_block(block, &[initial, contribution])[0];
    let results: Vec<Value> =
        reductions.into_iter().zip(initial).zip(contributions).map(reduced).collect();
    site.replace(&results)
}

/// `parallel (%i) { parallel (%j) { a } }` --> `parallel (%i, %j) { a }`.
pub(super) fn merge_parallel_nest(site: &mut Site<'_>) -> Option<Change> {
    let (body, outer) = (&*site.body, site.view());
    let outer_block = outer.entry(0).filter(|&block| !is_empty(body, block))?;
    let inner = outer.at(body.first_op(outer_block)?);
    let is_alone =
        inner.kind() == Scf::Parallel && body.next_op(inner.op) == body.last_op(outer_block);
    let is_independent =
        || inner.operands().iter().all(|&it| is_defined_outside(body, it, outer.op));
    if !is_alone || !outer.group(3).is_empty() || !inner.group(3).is_empty() || !is_independent() {
        return None;
    }
    let (inner_block, region) = (inner.entry(0)?, outer.region(0));
    let counters = [body.arguments(outer_block), body.arguments(inner_block)].concat();
    let groups = [0, 1, 2].map(|group| [outer.group(group), inner.group(group)].concat());
    site.work.spend(counters.len() as u64);
    for (group, bounds) in groups.iter().enumerate() {
        site.context.set_group(site.body, site.op, group, bounds);
    }
    site.body.set_arguments(outer_block, &[]);
    site.body.set_arguments(inner_block, &counters);
    site.body.place_block(inner_block, region, None);
    site.body.erase_block(outer_block);
    Some(Change::Updated)
}
