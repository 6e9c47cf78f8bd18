//! `reassociate`: regroups sums, products and bitwise expressions.
//!
//! The operands that are known earliest are combined first, so that constants meet, equal terms
//! cancel, and what a loop does not change stands apart. Floats take part only with `reassoc` and
//! `nsz`. Keeps the control flow, and erases dead instructions.

mod bitwise;
mod emit;
mod normalize;
mod products;
mod ranks;
mod sums;
mod trees;

use foldwright_ir::{Body, Op, Region, reverse_post_order};
use foldwright_rewrite::Work;

use self::emit::Emitter;
use self::ranks::Ranks;
use self::trees::{Family, Forest, Tree};
use super::{Options, dce};
use crate::Scope;

pub(super) fn run(scope: Scope<'_>, body: &mut Body, work: &mut Work<'_>, options: &Options) {
    // A dead user would keep its operand out of a tree.
    dce::run(scope, body, work, options);
    let blocks = reverse_post_order(body, Region::ROOT);
    let order: Vec<Op> = blocks.iter().flat_map(|&block| body.block_ops(block)).collect();
    for &op in &order {
        if let Some(name) = normalize::expose_arithmetic(scope, body, op) {
            work.fired(name);
        }
    }
    let mut ranks = Ranks::new(scope, body, &blocks);
    let mut forest = Forest::new(scope, body, &order);
    for op in order {
        if !body.is_placed(op) {
            continue;
        }
        ranks.update(body, op);
        if normalize::constants_to_the_right(body, op) {
            work.fired("constant_last");
        }
        let fired = match forest.take(op) {
            Some(tree) => {
                rebuild(Emitter::new(scope, body, &mut ranks, &forest.pairs, &tree), &tree)
            }
            None if forest.is_inner(op) => None,
            None => normalize::positive_constants(scope, body, op),
        };
        fired.into_iter().for_each(|name| work.fired(name));
    }
}

/// Returns the name of the rewrite, if there was one.
fn rebuild(mut emitter: Emitter<'_>, tree: &Tree) -> Option<&'static str> {
    let (result, name) = match tree.family {
        Family::Sum => (sums::rebuild(&mut emitter, tree), "regroup_sum"),
        Family::Product => (products::rebuild(&mut emitter, tree), "regroup_product"),
        Family::Bitwise(opcode) => (bitwise::rebuild(&mut emitter, tree, opcode), "regroup_bits"),
    };
    emitter.finish(result).then_some(name)
}
