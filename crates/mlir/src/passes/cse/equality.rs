//! Tells whether two operations, with all that is nested in them, compute the same.

use std::hash::{BuildHasher, Hash, Hasher};

use foldwright_ir::{Body, Op, Value};
use foldwright_rewrite::Work;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::definition::Traits;
use crate::fold::channels::is_defined_outside;
use crate::model::OpRef;

/// A hash that equal operations share. It looks one level into regions, which keeps a nest linear.
pub(super) fn hash(op: OpRef<'_>, era: u32) -> u64 {
    let (body, mut hasher) = (op.body, FxBuildHasher.build_hasher());
    let meaning = |op| {
        (
            body.detail(op),
            body.predicate(op),
            body.flags(op),
            body.attachments(op),
            body.result_type(op),
        )
    };
    (era, meaning(op.op)).hash(&mut hasher);
    match *op.operands() {
        [left, right] if op.has(Traits::COMMUTATIVE) => {
            (left.as_u32().min(right.as_u32()), left.as_u32().max(right.as_u32()))
                .hash(&mut hasher);
        }
        ref operands => operands.hash(&mut hasher),
    }
    let blocks = body.regions_of(op.op).flat_map(|region| body.region_blocks(region));
    for inner in blocks.flat_map(|block| body.block_ops(block)) {
        let outer = body.operands(inner).iter().filter(|&&it| is_defined_outside(body, it, op.op));
        let operands = outer.fold(0u64, |sum, it| sum.wrapping_add(FxBuildHasher.hash_one(it)));
        (meaning(inner), operands).hash(&mut hasher);
    }
    hasher.finish()
}

/// Whether `op` can be replaced by `other`. Regions of more than one block are never equal.
pub(super) fn are_equal(op: OpRef<'_>, other: Op, work: &mut Work<'_>) -> bool {
    let body = op.body;
    let mut twins = Twins(FxHashMap::default());
    if !twins.match_heads(op, other) {
        return false;
    }
    let nested = |op| body.regions_of(op).flat_map(|region| body.walk(region));
    // Since each pair agrees on its regions and on being last, both walks end together.
    nested(op.op).zip(nested(other)).all(|(inner, twin)| {
        twins.0.extend(body.results(inner).zip(body.results(twin)));
        work.spend(1)
            && body.next_op(inner).is_some() == body.next_op(twin).is_some()
            && twins.match_heads(op.at(inner), twin)
    })
}

/// For each value inside one operation, the one at the same place inside the other.
struct Twins(FxHashMap<Value, Value>);

impl Twins {
    /// Compares all but the nested operations, and pairs the arguments of the regions.
    fn match_heads(&mut self, op: OpRef<'_>, other: Op) -> bool {
        let body = op.body;
        let operands = op.operands().iter().map(|operand| self.0.get(operand).unwrap_or(operand));
        let theirs = body.operands(other);
        body.is_same_operation(op.op, other)
            && (body.flags(op.op), body.attachments(op.op))
                == (body.flags(other), body.attachments(other))
            && (operands.clone().eq(theirs)
                || op.has(Traits::COMMUTATIVE) && operands.rev().eq(theirs))
            && self.match_regions(body, op.op, other)
    }

    fn match_regions(&mut self, body: &Body, op: Op, other: Op) -> bool {
        let shape = |region| {
            let entry = body.first_block(region);
            let types = entry.into_iter().flat_map(|it| body.arguments(it)).map(|&it| body.ty(it));
            let has_ops = entry.map(|block| body.first_op(block).is_some());
            (entry == body.last_block(region)).then(|| (has_ops, types.collect::<Vec<_>>()))
        };
        let arguments = |region| {
            body.first_block(region).into_iter().flat_map(|it| body.arguments(it)).copied()
        };
        body.regions_of(op).len() == body.regions_of(other).len()
            && body.regions_of(op).zip(body.regions_of(other)).all(|(region, twin)| {
                self.0.extend(arguments(region).zip(arguments(twin)));
                shape(region).is_some_and(|own| Some(own) == shape(twin))
            })
    }
}
