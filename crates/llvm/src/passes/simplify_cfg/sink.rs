//! Does once, in a join, what the blocks that jump to it end with.

use foldwright_ir::{Block, Body, Edge, NewOp, Op, Opcode, Position, Value};
use smallvec::SmallVec;

use super::hoist::is_pinned;
use crate::Scope;
use crate::analysis::Step;
use crate::edit::cfg::{CfgEditor, jump_target};
use crate::module::{AttributeKind, Slot};

/// A join with more edges is left alone.
const MOST_ARMS: usize = 64;

type Row = SmallVec<[Op; 2]>;

/// `a: store %x, %p; br %join; b: store %y, %p; br %join  -->  join: store phi(%x, %y), %p`
///
/// If other edges lead to the join too, the arms get a new one of their own.
pub(super) fn common_instruction(cfg: &mut CfgEditor<'_>, mut join: Block) -> Option<()> {
    let count = Some(cfg.body.predecessor_count(join)).filter(|it| (2..=MOST_ARMS).contains(it))?;
    let mut edges = cfg.edges_into(join);
    edges.retain(|edge| jump_target(cfg.body, cfg.source(*edge)).is_some());
    let last_of =
        |edge: &Edge| cfg.body.previous_op(edge.terminator).filter(|_| cfg.source(*edge) != join);
    let row: Row = edges.iter().map(last_of).collect::<Option<_>>()?;
    (row.len() > 1 && can_share(cfg, &row, join)).then_some(())?;
    if edges.len() < count {
        // A new block is not worth it for what could be run needlessly.
        (!cfg.scope.is_speculatable(cfg.body, row[0])).then_some(())?;
        join = cfg.split_edges(join, &edges, ".sink");
    }
    merge(cfg, &row, join);
    Some(())
}

fn column(body: &Body, row: &[Op], index: usize) -> SmallVec<[Value; 2]> {
    row.iter().map(|&op| body.operand(op, index)).collect()
}

fn varies(values: &[Value]) -> bool {
    values.iter().any(|&value| value != values[0])
}

/// Whether one instruction in `join` can stand for all of `row`, at the price of one more phi.
fn can_share(cfg: &CfgEditor<'_>, row: &[Op], join: Block) -> bool {
    let (scope, body, model) = (cfg.scope, &*cfg.body, row[0]);
    let user_of = |op| body.sole_user(body.first_result(op)?);
    let is_alike = |&op: &Op| {
        let types = |op| body.operands(op).iter().map(|&it| body.ty(it));
        let is_used_alike = match user_of(model) {
            Some(phi) => {
                user_of(op) == Some(phi)
                    && body.opcode(phi) == Opcode::Phi
                    && body.block_of(phi) == join
                    && body.incoming_value(phi, body.block_of(op)) == body.first_result(op)
            }
            None => body.is_unused(op),
        };
        scope.is_mergeable_operation(body, model, op)
            && types(op).eq(types(model))
            && is_used_alike
            && !is_pinned(scope, body, op)
            // In a loop, the join's values have moved on by the time that it is entered again.
            && body.operands(op).iter().all(|&it| body.defining_block(it) != Some(join))
    };
    if !row.iter().all(is_alike) {
        return false;
    }
    let mut lasting_phis = 0;
    for index in 0..body.operands(model).len() {
        let values = column(body, row, index);
        if varies(&values) {
            if !may_become_phi(scope, body, model, index, &values) {
                return false;
            }
            lasting_phis += usize::from(!can_follow(scope, body, row, &values));
        }
    }
    lasting_phis <= 1
}

/// Whether `values` come from like instructions that serve only `row`, and so may sink as well.
fn can_follow(scope: Scope<'_>, body: &Body, row: &[Op], values: &[Value]) -> bool {
    let source_of = |(&user, &value): (&Op, &Value)| {
        let is_private =
            |&op: &Op| body.has_one_use(value) && body.block_of(op) == body.block_of(user);
        body.defining_op(value).filter(is_private)
    };
    let sources: Option<Row> = row.iter().zip(values).map(source_of).collect();
    sources.is_some_and(|it| it.iter().all(|&op| scope.is_mergeable_operation(body, it[0], op)))
}

fn may_become_phi(scope: Scope<'_>, body: &Body, op: Op, index: usize, values: &[Value]) -> bool {
    let has_constant = values.iter().any(|value| value.is_constant());
    let is_slot = |&it: &Value| {
        body.defined_by(scope.strip_constant_offsets(body, it).base, Opcode::Alloca).is_some()
    };
    let is_error_slot = |it| scope.value_attribute(body, it, AttributeKind::SwiftError).is_some();
    let is_fit = match body.opcode(op) {
        // A phi of its address would hide a slot from `sroa`.
        Opcode::Load | Opcode::Store => !values.iter().any(is_slot),
        Opcode::Gep if index > 0 => {
            let gep = scope.as_gep(body, body.result(op));
            let step = gep.and_then(|gep| scope.gep_steps(gep).nth(index - 1));
            matches!(step, Some(Step::Scaled { .. })) && !has_constant
        }
        opcode if opcode.is_division() => index == 0 || !has_constant,
        _ if body.call_site(op).is_none() => true,
        _ if index >= scope.module.arguments(body, op).len() => false,
        _ => {
            use AttributeKind::{ImmArg, InAlloca, Preallocated};
            let has = |kind| scope.module.call_has(body, op, Slot::Parameter(index), kind);
            // Intrinsics and assembly may need a constant or a slot without saying so.
            let takes_any_value = scope.module.callee(body, op).map_or_else(
                || body.operands(op).last().is_some_and(|callee| !callee.is_constant()),
                |callee| !callee.is_intrinsic() || !has_constant && body.opcode(op).is_pure(),
            );
            takes_any_value && ![ImmArg, InAlloca, Preallocated].into_iter().any(has)
        }
    };
    is_fit && values.iter().all(|&it| scope.fits_phi(body, it) && !is_error_slot(it))
}

fn merge(cfg: &mut CfgEditor<'_>, row: &[Op], join: Block) {
    let (kept, first) = (row[0], cfg.body.first_non_phi(join).expect("a block has a terminator"));
    let arms: SmallVec<[Block; 2]> = row.iter().map(|&op| cfg.body.block_of(op)).collect();
    let user = cfg.body.first_result(kept).and_then(|result| cfg.body.sole_user(result));
    for index in 0..cfg.body.operands(kept).len() {
        let values = column(cfg.body, row, index);
        if varies(&values) {
            let new = NewOp::new(Opcode::Phi, &values).blocks(&arms);
            let phi = cfg.compute(first, new, cfg.body.ty(values[0]));
            cfg.body.set_operand(kept, index, phi);
        }
    }
    cfg.body.place(kept, Position::Before(first));
    if let Some(phi) = user {
        cfg.replace_phi(phi, cfg.body.result(kept));
    }
    for &twin in &row[1..] {
        cfg.scope.merge_annotations(cfg.body, kept, twin);
        cfg.body.erase(twin);
    }
    cfg.touched.extend(arms.into_iter().chain([join]));
}
