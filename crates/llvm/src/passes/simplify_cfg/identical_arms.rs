//! Removes a branch or a switch whose successors all do the same.

use foldwright_ir::{Block, Op, Opcode, Value};

use super::build;
use super::undefined;
use crate::edit::Copies;
use crate::edit::cfg::{Branch, CfgEditor};
use crate::module::AttributeKind;

/// `br %c, %a, %b; a: X; br %next; b: X; br %next  -->  X; br %next`
///
/// Where the two arms of a branch give different values to a phi, a select chooses.
pub(super) fn merge(cfg: &mut CfgEditor<'_>, head: Block) -> Option<()> {
    let (&leader, others) = cfg.body.successors(head).split_first()?;
    let is_private =
        |arm| cfg.body.predecessor_count(arm) == 1 && arm != head && !cfg.is_address_taken(arm);
    let ends_alike = |arm| cfg.body.successors(arm) == cfg.body.successors(leader);
    if !is_private(leader) || !others.iter().all(|&arm| is_private(arm) && ends_alike(arm)) {
        return None;
    }
    let twins = others.iter().map(|&arm| Some((arm, match_up(cfg, leader, arm)?)));
    let twins: Vec<(Block, Copies)> = twins.collect::<Option<_>>()?;
    let branch = Branch::ending(cfg.body, head);
    let end = cfg.body.terminator(leader);
    let mut choices: Vec<(Op, [Value; 2])> = Vec::new();
    let mut joins = cfg.body.successors(leader).to_vec();
    joins.sort_unstable_by_key(|&join| cfg.body.block_rank(join));
    joins.dedup();
    for (arm, counterparts) in &twins {
        for phi in joins.iter().flat_map(|&join| cfg.body.phis(join)) {
            let values = [cfg.incoming(phi, leader), counterparts.of(cfg.incoming(phi, *arm))];
            let cannot_select = |&value: &Value| {
                cfg.body.defining_op(value) == Some(end)
                    || undefined::is_fatal(cfg.scope, cfg.body, phi, value)
            };
            if values[0] != values[1] {
                branch.filter(|_| !values.iter().any(cannot_select))?;
                choices.push((phi, values));
            }
        }
    }

    for (arm, counterparts) in &twins {
        let pairs: Vec<(Op, Op)> =
            cfg.body.block_ops(leader).zip(cfg.body.block_ops(*arm)).collect();
        for (kept, twin) in pairs {
            cfg.scope.merge_annotations(cfg.body, kept, twin);
            keep_shared_records(cfg, kept, twin, counterparts);
        }
    }
    for ((phi, values), branch) in choices.into_iter().zip(branch.into_iter().cycle()) {
        let value = build::select(cfg, end, branch, values, phi);
        cfg.set_incoming(phi, leader, value);
    }
    cfg.jump(head, leader);
    cfg.delete_blocks(&Vec::from_iter(twins.iter().map(|twin| twin.0)));
    Some(())
}

/// The value of `leader` for each value of `arm`, if the two blocks do the same.
fn match_up(cfg: &CfgEditor<'_>, leader: Block, arm: Block) -> Option<Copies> {
    let (scope, body) = (cfg.scope, &*cfg.body);
    let mut counterparts = Copies::default();
    // Only the last instruction is a terminator, so blocks of different lengths do not match.
    for (kept, twin) in body.block_ops(leader).zip(body.block_ops(arm)) {
        let is_pinned = |op| {
            matches!(body.opcode(op), Opcode::Phi | Opcode::CallBr)
                || [AttributeKind::Convergent, AttributeKind::NoMerge]
                    .iter()
                    .any(|&it| scope.is_call_with(body, op, it))
        };
        if !scope.is_mergeable_operation(body, kept, twin) || is_pinned(kept) || is_pinned(twin) {
            return None;
        }
        let agree = |swapped: bool| {
            body.operands(kept).iter().enumerate().all(|(index, &operand)| {
                let index = if swapped && index < 2 { 1 - index } else { index };
                counterparts.of(body.operand(twin, index)) == operand
            })
        };
        if !(agree(false) || body.opcode(kept).is_commutative() && agree(true)) {
            return None;
        }
        body.results(twin)
            .zip(body.results(kept))
            .for_each(|(own, kept)| counterparts.insert(own, kept));
    }
    Some(counterparts)
}

/// Erases the debug records before `kept` from the first that the other arm does not have too.
fn keep_shared_records(cfg: &mut CfgEditor<'_>, kept: Op, twin: Op, counterparts: &Copies) {
    let body = &*cfg.body;
    let pairs = body.records_before(kept).zip(body.records_before(twin));
    let shared = pairs.take_while(|((_, own), (_, other))| {
        (own.kind, own.variable, own.expression) == (other.kind, other.variable, other.expression)
            && other.values.iter().map(|&it| counterparts.of(it)).eq(own.values.iter().copied())
    });
    let unshared: Vec<_> = body.records_before(kept).skip(shared.count()).map(|it| it.0).collect();
    unshared.into_iter().for_each(|record| cfg.body.erase_record(record));
}
