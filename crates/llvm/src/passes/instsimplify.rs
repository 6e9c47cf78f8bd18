//! `instsimplify`: replaces instructions by constants or by values that exist, to a fixpoint.
//!
//! Builds nothing and keeps the control flow. Leaves unreachable blocks as they are.

use foldwright_ir::{Body, DomTree, Region};
use foldwright_rewrite::{Change, Editor, Rewriter, Sweep, Work, rewrite_to_fixpoint};

use super::Options;
use crate::Scope;

pub(super) fn run(scope: Scope<'_>, body: &mut Body, work: &mut Work<'_>, _: &Options) {
    rewrite_to_fixpoint(&scope, body, &mut Simplifier(scope), work);
}

struct Simplifier<'m>(Scope<'m>);

impl<'names> Rewriter<'names> for Simplifier<'_> {
    fn start_sweep(&mut self, body: &mut Body, sweep: &mut Sweep, _: &mut Work<'names>) {
        plan_sweep(body, sweep);
    }

    fn visit(&mut self, editor: &mut Editor<'_, 'names>) -> Option<Change> {
        simplify(self.0, editor)
    }
}

/// Has a sweep visit the reachable instructions in reverse post-order.
pub(super) fn plan_sweep(body: &Body, sweep: &mut Sweep) {
    let dominators = sweep.dominators.get_or_insert_with(|| DomTree::new(body, Region::ROOT));
    for op in dominators.reverse_post_order().iter().flat_map(|&block| body.block_ops(block)) {
        sweep.order.push(op);
        sweep.conditions.note(body, op);
    }
}

/// Replaces the visited instruction if it has a use and is known to equal something else.
#[inline]
pub(super) fn simplify(scope: Scope<'_>, editor: &mut Editor<'_, '_>) -> Option<Change> {
    if editor.body.is_unused(editor.at) {
        return None;
    }
    match scope.simplify_with(&editor.facts()) {
        Some((value, name)) => editor.attempt(name, |_| Some(Change::Replace(value))),
        None => editor.apply_rules(&scope.user_rules?.simplifying),
    }
}
