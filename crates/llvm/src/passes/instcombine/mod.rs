//! `instcombine`: rewrites instructions into fewer, cheaper or canonical ones, to a fixpoint.
//!
//! Each instruction is first simplified, then put in canonical form, then matched against the
//! rules, and last given to the folds that are no tree patterns. Keeps the blocks as they are.

mod operand_order;

use std::sync::LazyLock;

use foldwright_ir::{Body, Op, Opcode};
use foldwright_rewrite::{Change, Editor, Rewriter, Sweep, Work, rewrite_to_fixpoint};

use super::{Options, instsimplify};
use crate::Scope;
use crate::fold::{Fold, FoldTable, fold, rules};

/// A fold plans first and edits after, so that giving up leaves the function untouched.
type Combine = fn(Scope<'_>, &mut Editor<'_, '_>, Op) -> Option<Change>;

/// Tried before the rules, which expect the forms that these make.
static BEFORE_RULES: &[Fold<Combine>] = &[
    fold!(operand_order::simpler_operand_last, if |opcode| opcode.is_commutative() || opcode.is_comparison()),
];

/// Tried after the rules.
static AFTER_RULES: &[Fold<Combine>] = &[
    // Arithmetic.

    // Memory and addresses.

    // Control flow.
];

static TABLES: LazyLock<[FoldTable<Combine>; 2]> =
    LazyLock::new(|| [BEFORE_RULES, AFTER_RULES].map(FoldTable::new));

pub(super) fn run(scope: Scope<'_>, body: &mut Body, work: &mut Work<'_>, _: &Options) {
    rewrite_to_fixpoint(&scope, body, &mut Combiner { scope }, work);
}

struct Combiner<'m> {
    scope: Scope<'m>,
}

impl<'names> Rewriter<'names> for Combiner<'_> {
    fn start_sweep(&mut self, body: &mut Body, sweep: &mut Sweep, _: &mut Work<'names>) {
        instsimplify::plan_sweep(body, sweep);
    }

    fn visit(&mut self, editor: &mut Editor<'_, 'names>) -> Option<Change> {
        let [before, after] = &*TABLES;
        instsimplify::simplify(self.scope, editor)
            .or_else(|| self.try_folds(before, editor))
            .or_else(|| editor.apply_rules(rules::combining()))
            .or_else(|| self.try_folds(after, editor))
    }
}

impl Combiner<'_> {
    #[inline]
    fn try_folds(&self, table: &FoldTable<Combine>, editor: &mut Editor<'_, '_>) -> Option<Change> {
        let op = editor.at;
        let folds = table.of(editor.body.opcode(op));
        folds.iter().find_map(|fold| editor.attempt(fold.name, |it| (fold.run)(self.scope, it, op)))
    }
}
