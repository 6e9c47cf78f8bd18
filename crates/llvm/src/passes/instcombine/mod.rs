//! `instcombine`: rewrites instructions into fewer, cheaper or canonical ones, to a fixpoint.
//!
//! Each instruction is first simplified, then put in canonical form, then matched against the
//! rules, and last given to the folds that are no tree patterns. Keeps the blocks as they are.

mod arithmetic;
mod assumptions;
mod bounds;
mod comparisons;
mod control;
mod counts;
mod demanded_bits;
mod flags;
mod floats;
mod freeze;
mod freeze_phi;
mod funnels;
mod inversion;
mod logic;
mod memory;
mod operand_order;
mod overflow;
mod permutations;
mod resize;
mod selects;
pub(crate) mod signs;
mod vectors;

use std::sync::LazyLock;

use foldwright_ir::{Body, Op, Opcode};
use foldwright_rewrite::{Change, Editor, Rewriter, Sweep, Work, rewrite_to_fixpoint};

use self::arithmetic::{amounts, logarithm, negation};
use self::control::dead_code::{self, DeadCode};
use self::control::{
    branches, into_phi, landing_pads, phis, recurrences, retype, sink, switches, through_phi,
};
use super::{Options, instsimplify};
use crate::Scope;
use crate::fold::{Fold, FoldTable, fold, rules};

/// A fold plans first and edits after, so that giving up leaves the function untouched.
type Combine = fn(Scope<'_>, &mut Editor<'_, '_>, Op) -> Option<Change>;

/// The commonest rewrites, which would otherwise come after all else had been tried in vain.
static FIRST: &[Fold<Combine>] = &[fold!(inversion::invert_plain_test_of_branch, ICmp)];

/// Tried before the rules, which expect the forms that these make.
static BEFORE_RULES: &[Fold<Combine>] = &[
    fold!(operand_order::simpler_operand_last, if |opcode| opcode.is_commutative() || opcode.is_comparison()),
    fold!(logarithm::divide_by_power, UDiv),
    fold!(negation::multiply_negatable, Mul),
    fold!(inversion::absorb_inverted_condition, Select),
    fold!(funnels::funnel_shift, Or | Xor | Add | Trunc),
    fold!(resize::compute_in_cast_type, Trunc | ZExt | SExt),
];

/// Tried after the rules.
static AFTER_RULES: &[Fold<Combine>] = &[
    // Arithmetic.
    fold!(negation::subtract_negatable, Sub),
    fold!(logarithm::multiply_by_power, Mul),
    fold!(amounts::shift_twice, Shl | LShr | AShr),
    fold!(amounts::shift_out_mask, Shl),
    fold!(amounts::extend_high_bits, AShr),
    fold!(amounts::extend_high_bits_by_hand, Add | Or | Sub),
    fold!(amounts::test_opposite_shifts, [COMPUTED], ICmp),
    fold!(demanded_bits::drop_unused_bits, if demanded_bits::is_root),
    fold!(selects::push_into_select, if |opcode| opcode.is_lane_wise() && opcode != Opcode::Freeze),
    fold!(bounds::bound_of_sum, [COMPUTED], ICmp),
    fold!(bounds::bound_to_equality, ICmp),
    fold!(bounds::compare_single_bit_with_zero, ICmp),
    fold!(bounds::compare_same_signs, ICmp),
    fold!(inversion::invert_comparison_and_users, ICmp | FCmp),
    fold!(inversion::invert_junction_and_users, And | Or | Select),
    fold!(permutations::reversed_bytes_or_bits, Or | Fshl | Bswap),
    fold!(flags::infer_flags, Add | Sub | Mul | Shl | LShr | AShr | Or | ZExt | Trunc | UiToFp),
    fold!(counts::state_range_of_count, Ctlz | Cttz | Ctpop),
    fold!(counts::count_guarded_for_zero, Select),
    fold!(counts::power_of_two_ceiling, Select),
    fold!(funnels::needless_guard, Select),
    fold!(funnels::undefined_half, Fshl),
    fold!(overflow::decided_overflow, if |opcode| opcode.checked_arithmetic().is_some()),
    fold!(overflow::half_of_checked_operation, ExtractValue),
    fold!(assumptions::known_assumption, Assume),
    fold!(assumptions::split_assumption, Assume),
    fold!(assumptions::assumption_to_load_metadata, Assume),
    fold!(freeze::choose_frozen_constant, Freeze),
    fold!(freeze::share_freeze, Freeze),
    fold!(freeze::push_freeze, Freeze),
    fold!(freeze_phi::push_freeze_through_phi, Freeze),
    // Control flow.
    fold!(phis::unused_cycle, Phi),
    fold!(phis::web_of_one_value, Phi),
    fold!(phis::phi_of_condition, Phi),
    fold!(phis::select_of_condition, Select),
    fold!(through_phi::common_operation, Phi),
    fold!(through_phi::narrow_extended_inputs, Phi),
    fold!(phis::phi_tested_for_zero, Phi),
    fold!(phis::commuted_phis, [PHI], if Opcode::is_commutative),
    fold!(phis::equal_phis, Phi),
    fold!(recurrences::recurrence_that_stays, Phi),
    fold!(recurrences::offset_from_other_recurrence, Phi),
    fold!(recurrences::repeated_idempotent_step, And | Or),
    fold!(recurrences::merge_recurrences, Add | Mul | And | Or | Xor | FAdd | FMul),
    fold!(into_phi::operation_into_phi, [PHI], if into_phi::is_root),
    fold!(retype::phis_in_cast_type, Bitcast),
    fold!(landing_pads::needless_clauses, LandingPad),
    fold!(branches::branch_on_not, CondBr),
    fold!(branches::branch_on_and_not, CondBr),
    fold!(branches::branch_either_way, CondBr),
    fold!(branches::condition_known_past_branch, CondBr),
    fold!(switches::switch_on_invertible, Switch),
    fold!(switches::switch_on_clamped, Switch),
    fold!(switches::narrow_switch, Switch),
    fold!(dead_code::code_before_unreachable, Unreachable | Store),
    fold!(sink::into_user_block, if sink::is_root),
];

/// The folds that come before simplification, before the rules, and after them.
static STAGES: [&[&[Fold<Combine>]]; 3] = [
    &[FIRST, memory::FIRST_FOLDS, floats::FIRST_FOLDS],
    &[BEFORE_RULES, comparisons::EARLY_FOLDS, selects::EARLY_FOLDS, logic::EARLY_FOLDS],
    &[floats::FOLDS, memory::FOLDS, comparisons::FOLDS, logic::FOLDS, selects::FOLDS, AFTER_RULES],
];

static TABLES: LazyLock<[FoldTable<Combine>; 3]> =
    LazyLock::new(|| STAGES.map(|lists| FoldTable::new(lists.iter().copied().flatten())));

/// The name and the place of each fold.
pub(super) fn listed() -> impl Iterator<Item = (&'static str, &'static str)> {
    let folds = STAGES.iter().flat_map(|lists| lists.iter().copied().flatten());
    folds.map(|fold| (fold.name, fold.place)).chain(vectors::listed())
}

pub(super) fn run(scope: Scope<'_>, body: &mut Body, work: &mut Work<'_>, _: &Options) {
    rewrite_to_fixpoint(
        &scope,
        body,
        &mut Combiner { scope, dead_code: DeadCode::default() },
        work,
    );
}

struct Combiner<'m> {
    scope: Scope<'m>,
    dead_code: DeadCode,
}

impl<'names> Rewriter<'names> for Combiner<'_> {
    fn start_sweep(&mut self, body: &mut Body, sweep: &mut Sweep, work: &mut Work<'names>) {
        memory::erase_unused_scopes(self.scope, body, work);
        instsimplify::plan_sweep(body, sweep);
        if let Some(tree) = &sweep.dominators {
            self.dead_code.start_sweep(self.scope, body, tree, work);
        }
    }

    fn visit(&mut self, editor: &mut Editor<'_, 'names>) -> Option<Change> {
        let ([first, before, after], scope) = (&*TABLES, self.scope);
        let (op, opcode) = (editor.at, editor.body.opcode(editor.at));
        let signs = signs::of(scope, editor.body, op);
        let try_folds = |table: &FoldTable<Combine>, editor: &mut Editor<'_, 'names>| {
            try_each(table.of(opcode), signs, editor, |run, editor| run(scope, editor, op))
        };
        try_folds(first, editor)
            .or_else(|| instsimplify::simplify(self.scope, editor))
            .or_else(|| self.dead_code.visit(self.scope, editor))
            .or_else(|| editor.apply_rules(&self.scope.user_rules?.combining))
            .or_else(|| try_folds(before, editor))
            .or_else(|| vectors::combine(self.scope, editor, signs))
            .or_else(|| editor.apply_rules(rules::combining()))
            .or_else(|| try_folds(after, editor))
    }
}

/// Tries in turn the folds that the [`signs`] of the visited instruction allow.
#[inline(always)]
fn try_each<'names, Run: Copy + 'static>(
    folds: &[Fold<Run>],
    signs: u32,
    editor: &mut Editor<'_, 'names>,
    run: impl Fn(Run, &mut Editor<'_, 'names>) -> Option<Change>,
) -> Option<Change> {
    for fold in folds {
        let is_allowed = fold.signs & signs != 0;
        if (is_allowed || cfg!(debug_assertions))
            && let Some(change) = editor.attempt(fold.name, |it| run(fold.run, it))
        {
            debug_assert!(is_allowed, "{} needs more signs", fold.name);
            return Some(change);
        }
    }
    None
}
