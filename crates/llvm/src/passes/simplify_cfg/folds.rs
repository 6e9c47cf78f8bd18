//! Which folds are tried on a block, and in what order.

use foldwright_ir::{Block, Opcode};

use super::reachability::Survey;
use super::{
    common_destination, comparison_chain, conditional_stores, dead_ends, equality, exceptions,
    forward, hoist, identical_arms, phis, sink, speculate, switch_cases, switch_forms,
    switch_tables, thread, undefined,
};
use crate::Scope;
use crate::edit::cfg::{Branch, CfgEditor};
use crate::module::AttributeKind;
use crate::passes::Options;

/// What the options and the function's attributes allow.
pub(super) struct Policy {
    /// How many instructions may be copied to merge two branches.
    bonus_instructions: u32,
    keeps_loops: bool,
    simplifies_branches: bool,
    speculates: bool,
    compares_ranges: bool,
    forwards_switch_conditions: bool,
    hoists: bool,
    sinks: bool,
    speculates_unpredictables: bool,
    computes_cases: bool,
    looks_cases_up: bool,
}

impl Policy {
    pub fn new(scope: Scope<'_>, options: &Options) -> Self {
        // A fuzzer steers by the branches that a run takes.
        let is_fuzzed = scope.function_has(AttributeKind::OptForFuzzing);
        let is_on = |name| options.switch(name) == Some(true);
        Self {
            bonus_instructions: options.number("bonus-inst-threshold").unwrap_or(1),
            keeps_loops: options.switch("keep-loops").unwrap_or(true),
            simplifies_branches: options.switch("simplify-cond-branch").unwrap_or(true)
                && !is_fuzzed,
            speculates: options.switch("speculate-blocks").unwrap_or(true) && !is_fuzzed,
            compares_ranges: is_on("switch-range-to-icmp"),
            forwards_switch_conditions: is_on("forward-switch-cond"),
            hoists: is_on("hoist-common-insts"),
            sinks: is_on("sink-common-insts"),
            speculates_unpredictables: is_on("speculate-unpredictables"),
            computes_cases: is_on("switch-to-arithmetic") || is_on("switch-to-lookup"),
            looks_cases_up: is_on("switch-to-lookup"),
        }
    }
}

/// The name of the first fold that applies. A fold that answers `None` has changed nothing.
macro_rules! first_of {
    ($($name:literal $(if $is_allowed:expr)? => $fold:expr,)*) => {
        None$(.or_else(|| (true $(&& $is_allowed)?).then(|| $fold).flatten().map(|_| $name)))*
    };
}

/// Applies one fold to a block, and gives its name.
pub(super) fn simplify(
    cfg: &mut CfgEditor<'_>,
    block: Block,
    policy: &Policy,
    survey: &Survey,
) -> Option<&'static str> {
    let has_phis = cfg.has_phis(block);
    first_of! {
        "unreachable_block" => survey.delete_if_cut_off(cfg, block),
        "constant_terminator" => cfg.fold_constant_terminator(block),
        "merge_into_predecessor" => cfg.merge_into_predecessor(block),
        "redundant_phi" if has_phis => phis::remove_redundant(cfg, block),
        "edge_into_undefined" if has_phis => undefined::remove_fatal_edges(cfg, block),
        "sink_common_instruction" if policy.sinks => sink::common_instruction(cfg, block),
        "phis_to_selects" if has_phis && policy.speculates =>
            speculate::flatten_join(cfg, block, policy.speculates_unpredictables),
    }
    .or_else(|| simplify_terminator(cfg, block, policy, survey))
}

fn simplify_terminator(
    cfg: &mut CfgEditor<'_>,
    block: Block,
    policy: &Policy,
    survey: &Survey,
) -> Option<&'static str> {
    let keeps_header = |block| policy.keeps_loops && survey.is_loop_header(block);
    match cfg.body.opcode(cfg.body.terminator(block)) {
        Opcode::Br => first_of! {
            "forward_empty_block" => forward::bypass(cfg, block, &keeps_header),
            "comparison_after_switch" => equality::absorb_comparison(cfg, block),
            "duplicate_landing_pad" => exceptions::merge_landing_pads(cfg, block),
        },
        Opcode::CondBr if policy.simplifies_branches => simplify_branch(cfg, block, policy),
        Opcode::Switch => simplify_switch(cfg, block, policy),
        Opcode::IndirectBr => first_of! {
            "indirect_branch_targets" => switch_forms::prune_indirect_branch(cfg, block),
            "indirect_branch_on_select" => switch_forms::branch_on_select(cfg, block),
        },
        Opcode::Resume => first_of! {
            "landing_pad_only_resumes" => exceptions::remove_resuming_pads(cfg, block),
        },
        Opcode::CleanupRet => first_of! {
            "merge_cleanups" => exceptions::merge_cleanups(cfg, block),
            "empty_cleanup" => exceptions::remove_empty_cleanup(cfg, block),
        },
        Opcode::Unreachable => first_of! {
            "code_before_unreachable" => dead_ends::erase_doomed_code(cfg, block),
            "edge_into_unreachable" => dead_ends::remove_edges(cfg, block),
        },
        _ => None,
    }
}

fn simplify_branch(cfg: &mut CfgEditor<'_>, block: Block, policy: &Policy) -> Option<&'static str> {
    let branch = Branch::ending(cfg.body, block)?;
    first_of! {
        "value_known_from_predecessor" => equality::use_predecessor(cfg, block),
        "merge_equality_tests" => equality::merge_into_predecessors(cfg, block),
        "comparisons_to_switch" => comparison_chain::to_switch(cfg, block, branch),
        "implied_condition" => thread::follow_implied(cfg, block, branch),
        "common_destination" if policy.speculates =>
            common_destination::merge_conditions(cfg, block, branch, policy.bonus_instructions),
        "identical_arms" => identical_arms::merge(cfg, block),
        "hoist_common_instructions" if policy.hoists => hoist::common_instructions(cfg, block),
        "speculate_arm" if policy.speculates => speculate::flatten_arm(cfg, block, branch),
        "thread_known_condition" => thread::thread_known_edges(cfg, block, branch),
        "branch_to_bare_branch" => common_destination::merge_bare_branch(cfg, block, branch),
        "merge_conditional_stores" if policy.speculates => conditional_stores::merge(cfg, block, branch),
        "mirrored_branches" => common_destination::merge_mirrored(cfg, block, branch),
    }
}

fn simplify_switch(cfg: &mut CfgEditor<'_>, block: Block, policy: &Policy) -> Option<&'static str> {
    first_of! {
        "case_like_default" => switch_cases::remove_default_cases(cfg, block),
        "switch_with_one_case" => switch_forms::to_branch(cfg, block),
        "value_known_from_predecessor" => equality::use_predecessor(cfg, block),
        "switch_on_select" => switch_forms::branch_on_select(cfg, block),
        "merge_equality_tests" => equality::merge_into_predecessors(cfg, block),
        "switch_to_range_test" if policy.compares_ranges => switch_forms::to_range_test(cfg, block),
        "impossible_case" => switch_cases::remove_impossible(cfg, block),
        "switch_on_three_way_comparison" => switch_forms::to_comparison(cfg, block),
        "switch_to_select" => switch_forms::to_select(cfg, block),
        "forward_switch_condition" if policy.forwards_switch_conditions =>
            switch_tables::forward_condition(cfg, block),
        "switch_to_lookup" if policy.computes_cases =>
            switch_tables::to_lookup(cfg, block, policy.looks_cases_up),
        "pack_sparse_cases" => switch_cases::pack(cfg, block),
        "identical_arms" => identical_arms::merge(cfg, block),
        "hoist_common_instructions" if policy.hoists => hoist::common_instructions(cfg, block),
        "duplicate_empty_arms" => switch_cases::share_empty_arms(cfg, block),
        "switch_on_minimum" => switch_cases::look_through_minimum(cfg, block),
    }
}
