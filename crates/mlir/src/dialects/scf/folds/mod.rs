//! The canonicalisation patterns of the `scf` dialect.

mod branches;
mod carried;
mod conditions;
mod counted;
mod repeated;

use foldwright_ir::{Block, Body, Op, Type, Value};

pub(crate) use self::branches::taken_region;
pub(crate) use self::conditions::propagate_conditions;
use super::Scf;
use crate::dialects::OpKind;
use crate::fold::{Pattern, Site, on};
use crate::model::Draft;

pub(crate) static PATTERNS: &[Pattern] = &[
    on!(branches::decided_region, Scf::If, Scf::IndexSwitch),
    on!(branches::inline_region, Scf::ExecuteRegion),
    on!(branches::inline_blocks, Scf::ExecuteRegion),
    on!(counted::at_most_one_trip, Scf::For),
    on!(counted::yielded_invariant, Scf::For),
    on!(counted::constant_bounds, Scf::Forall),
    on!(counted::trivial_dimensions, Scf::Parallel, Scf::Forall),
    on!(counted::merge_parallel_nest, Scf::Parallel),
    on!(repeated::never_repeats, Scf::While),
    on!(carried::forward_sole_source, if carries_values),
    on!(carried::merge_equal_positions, if carries_values),
    on!(carried::drop_unused_positions, if carries_values),
    on!(branches::if_on_negation, Scf::If),
    on!(branches::merge_adjacent_ifs, Scf::If),
    on!(branches::yield_to_select, Scf::If),
    on!(branches::merge_nested_ifs, Scf::If),
    on!(branches::drop_empty_else, Scf::If),
    on!(repeated::condition_known_in_body, Scf::While),
    on!(repeated::align_forwarded_arguments, Scf::While),
    on!(repeated::move_guarded_work_into_body, Scf::While),
];

fn carries_values(kind: OpKind) -> bool {
    use Scf::{ExecuteRegion, For, If, IndexSwitch, While};
    matches!(kind, OpKind::Scf(For | While | If | IndexSwitch | ExecuteRegion))
}

/// Whether a block holds nothing but its terminator.
fn is_empty(body: &Body, block: Block) -> bool {
    body.first_op(block) == body.last_op(block)
}

/// The operands of a block's terminator.
fn yielded(body: &Body, block: Block) -> &[Value] {
    body.operands(body.terminator(block))
}

/// Makes, just before the visited operation, one like it with these results, and moves the
/// regions there.
fn with_results(site: &mut Site<'_>, types: &[Type]) -> Op {
    let view = site.view();
    let (properties, count) = (view.properties_attr(), site.body.regions_of(site.op).len());
    let draft = Draft::new(view.kind(), view.operands(), types).attributes(view.attributes_attr());
    let new = site.builder().insert(draft);
    site.context.set_properties(site.body, new, properties);
    for _ in site.body.regions_of(new).len()..count {
        site.body.push_region(new);
    }
    for (source, target) in site.body.regions_of(site.op).zip(site.body.regions_of(new)) {
        site.body.move_blocks(source, target, None);
    }
    new
}
