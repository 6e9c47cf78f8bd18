//! `--reconcile-unrealized-casts`: removes the casts that cancel each other, and the dead ones.

use cranelift_entity::EntitySet;
use foldwright_ir::{Body, Op, Region, Value};
use smallvec::SmallVec;

use crate::dialects::{Builtin, OpKind};
use crate::passes::{Outcome, Scope};

/// How many casts a round trip may have. This also ends the walk along a cycle.
const LONGEST_ROUND_TRIP: usize = 64;

/// Reconciles all the casts of a body.
pub(super) fn reconcile_body(body: &mut Body, _: &mut Scope<'_>) -> Outcome {
    let casts: Vec<Op> = body.walk(Region::ROOT).filter(|&op| is_cast(body, op)).collect();
    reconcile(body, &casts);
    Ok(())
}

/// Bypasses each of these casts that ends a round trip, then erases those that nothing else needs.
pub(super) fn reconcile(body: &mut Body, casts: &[Op]) {
    for &cast in casts {
        let Some(start) = round_trip_start(body, cast) else { continue };
        let inputs: SmallVec<[Value; 2]> = body.operands(start).into();
        if inputs.iter().all(|&input| body.defining_op(input) != Some(cast)) {
            body.results(cast)
                .zip(inputs)
                .for_each(|(result, input)| body.replace_all_uses(result, input));
        }
    }
    erase_dead(body, casts);
}

fn is_cast(body: &Body, op: Op) -> bool {
    OpKind::of(body, op) == Builtin::UnrealizedConversionCast
}

/// The nearest cast in the chain that ends in `cast` whose inputs have the types of its results.
fn round_trip_start(body: &Body, cast: Op) -> Option<Op> {
    let feeding = |&op: &Op| {
        let source = body.defining_op(*body.operands(op).first()?)?;
        (is_cast(body, source) && body.results(source).eq(body.operands(op).iter().copied()))
            .then_some(source)
    };
    std::iter::successors(Some(cast), feeding).take(LONGEST_ROUND_TRIP).find(|&start| {
        body.operands(start)
            .iter()
            .map(|&input| body.ty(input))
            .eq(body.results(cast).map(|it| body.ty(it)))
    })
}

/// Erases those of `casts` whose results reach nothing but others of them.
fn erase_dead(body: &mut Body, casts: &[Op]) {
    let mut dead = EntitySet::new();
    dead.extend(casts.iter().copied());
    let is_needed = |&cast: &Op| {
        body.results(cast).flat_map(|it| body.users(it)).any(|user| !dead.contains(user))
    };
    let mut needed: Vec<Op> = casts.iter().copied().filter(is_needed).collect();
    while let Some(op) = needed.pop() {
        if dead.remove(op) {
            needed.extend(body.operands(op).iter().filter_map(|&input| body.defining_op(input)));
        }
    }
    casts.iter().filter(|&&cast| dead.contains(cast)).for_each(|&cast| body.erase(cast));
}
