//! `loop-deletion`: removes loops that do nothing, and back edges that are never taken.
//!
//! Running for ever is an effect, so a loop goes only if it has a count or must make progress.

use foldwright_ir::{Block, Body, DebugRecord, DomTree, NewOp, Op, Opcode, RecordKind, Value};
use foldwright_num::Int;
use foldwright_rewrite::Work;
use rustc_hash::FxHashSet;

use super::hoist::Entered;
use super::{Round, closed_form, first_trip};
use crate::Scope;
use crate::analysis::evolution::Evolution;
use crate::analysis::{Loop, LoopForest};
use crate::edit::cfg::{Branch, CfgEditor, taken_successor};
use crate::module::AttachmentKind;
use crate::passes::Options;

/// What is learnt of a loop before any is edited.
struct Findings {
    own: Loop,
    /// It has no effect, and it ends.
    is_idle: bool,
    /// Whether it takes its back edge, if its count tells.
    repeats: Option<bool>,
}

pub(super) fn run(round: &mut Round<'_, '_>, _: &Options) {
    let findings = survey(round);
    let (forest, work) = (round.forest, &mut *round.work);
    let mut editor = CfgEditor::new(round.scope, round.body);
    for Findings { own, is_idle, repeats } in findings {
        let Some(entered) = Entered::new(&editor, forest, own) else { continue };
        if let Some(name) = delete(&mut editor, entered, is_idle, work) {
            work.fired(name);
            round.changes.edges = true;
        } else if !repeats.unwrap_or_else(|| !first_trip::is_last(&mut editor, entered, work))
            && break_back_edge(&mut editor, entered).is_some()
        {
            work.fired("break_back_edge");
            round.changes.edges = true;
            // Blocks that led only to the back edge have left the outer loop too.
            round.changes.open_uses |= forest.parent(own).is_some();
        }
    }
}

fn survey(round: &mut Round<'_, '_>) -> Vec<Findings> {
    let Round { scope, dominators, forest, loops, executed_trips, .. } = *round;
    let body = &*round.body;
    let is_quiet = |&own: &Loop| {
        // Inner loops come last, and one that is still there most likely has an effect.
        let mut ops = forest.blocks(own).iter().rev().flat_map(|&block| body.block_ops(block));
        ops.all(|op| round.work.spend(1) && !has_lasting_effect(scope, body, op))
    };
    let quiet: Vec<bool> = loops.iter().map(is_quiet).collect();
    let mut evolution = Evolution::new(scope, body, dominators, forest, round.work, executed_trips);
    let examine = |(&own, is_quiet): (&Loop, bool)| {
        let count = evolution.count(own);
        let is_never = count.constant_max.as_ref().is_some_and(Int::is_zero);
        let exact = count.exact.and_then(|it| evolution.as_constant(it));
        let repeats = if is_never { Some(false) } else { exact.map(|it| !it.is_zero()) };
        // A loop that must make progress cannot stay in any cycle inside it either.
        let promises_end = evolution.must_progress(own);
        let ends = |it| evolution.must_progress(it) || evolution.count(it).constant_max.is_some();
        let is_idle = is_quiet
            && (promises_end
                || !has_unnatural_cycle(body, dominators, forest, own)
                    && forest.nest(own).all(ends));
        Findings { own, is_idle, repeats }
    };
    loops.iter().zip(quiet).map(examine).collect()
}

/// Hints count as effects only to keep them in place.
fn has_lasting_effect(scope: Scope<'_>, body: &Body, op: Op) -> bool {
    scope.has_side_effects(body, op)
        && body.opcode(op) != Opcode::Assume
        && scope.declared_scopes(body, op).is_none()
}

/// Whether the loop holds a cycle with two entries, which has no count.
fn has_unnatural_cycle(body: &Body, dominators: &DomTree, forest: &LoopForest, own: Loop) -> bool {
    let place = |block| dominators.subtree(block).map(|places| places.start);
    forest.blocks(own).iter().any(|&source| {
        body.successors(source).iter().any(|&target| {
            forest.contains(own, target)
                && place(target) <= place(source)
                && !dominators.dominates(target, source)
        })
    })
}

/// Removes the loop if it is idle or is never entered, and returns the name of the rewrite.
fn delete(
    editor: &mut CfgEditor<'_>,
    entered: Entered<'_>,
    is_idle: bool,
    work: &mut Work<'_>,
) -> Option<&'static str> {
    let exit = {
        let mut exits = entered.forest.exits(editor.body, entered.own).map(|(_, target)| target);
        let first = exits.next();
        exits.all(|other| Some(other) == first && work.spend(1)).then_some(first)?
    };
    let Some(exit) = exit else {
        (is_idle && can_erase(editor, entered)).then_some(())?;
        editor.make_unreachable(editor.body.terminator(entered.preheader));
        editor.delete_blocks(entered.forest.blocks(entered.own));
        return Some("delete_endless_loop");
    };
    let first = editor.body.first_non_phi(exit)?;
    if editor.body.opcode(first).is_pad() || !entered.owns_exit(editor, exit) {
        return None;
    }
    let phis = editor.phis(exit);
    let (results, name) = if is_never_entered(editor, entered.preheader) {
        let poison = |&phi| editor.scope.context.poison(editor.body.result_type(phi));
        (phis.iter().map(poison).collect(), "delete_unentered_loop")
    } else {
        let results = phis.iter().map(|&phi| invariant_result(editor, entered, phi, work));
        (results.collect::<Option<Vec<Value>>>().filter(|_| is_idle)?, "delete_idle_loop")
    };
    can_erase(editor, entered).then_some(())?;
    for (phi, value) in phis.into_iter().zip(results) {
        editor.add_incoming(phi, value, entered.preheader);
    }
    editor.redirect(editor.edge(entered.preheader, 0), exit);
    forget_variables(editor, entered, first);
    editor.delete_blocks(entered.forest.blocks(entered.own));
    Some(name)
}

fn is_never_entered(editor: &CfgEditor<'_>, preheader: Block) -> bool {
    let body = &*editor.body;
    let goes_elsewhere = |source| {
        Branch::ending(body, source)
            .and_then(|branch| taken_successor(editor.scope, body, branch.op))
            .is_some_and(|taken| taken != preheader)
    };
    preheader != body.entry() && body.predecessors(preheader).all(goes_elsewhere)
}

/// The one value that a phi of the exit takes, once that is made before the loop.
fn invariant_result(
    editor: &mut CfgEditor<'_>,
    entered: Entered<'_>,
    phi: Op,
    work: &mut Work<'_>,
) -> Option<Value> {
    let (&value, others) = editor.body.operands(phi).split_first()?;
    others.iter().all(|&other| other == value).then_some(())?;
    if let Some(op) = editor.body.defining_op(value) {
        entered.hoist(editor, op, work)?;
    }
    Some(value)
}

/// Whether nothing but the preheader and the phis of the exit names any part of the loop.
fn can_erase(editor: &CfgEditor<'_>, entered: Entered<'_>) -> bool {
    let body = &*editor.body;
    let is_inside = |block| entered.contains(block);
    entered.forest.blocks(entered.own).iter().all(|&block| {
        !editor.is_address_taken(block)
            && body.predecessors(block).all(|it| it == entered.preheader || is_inside(it))
            && (body.block_ops(block))
                .all(|op| closed_form::can_close(editor.scope, body, op, is_inside))
    })
}

/// Says before `next` that the variables which the loop has set are not known.
fn forget_variables(editor: &mut CfgEditor<'_>, entered: Entered<'_>, next: Op) {
    let (context, body) = (editor.scope.context, &mut *editor.body);
    let mut seen = FxHashSet::default();
    let ops = entered.forest.blocks(entered.own).iter().flat_map(|&block| body.block_ops(block));
    let forgotten: Vec<DebugRecord> = (ops.flat_map(|op| body.records_before(op)))
        .map(|(_, record)| record)
        .filter(|record| matches!(record.kind, RecordKind::Value | RecordKind::Assign))
        .filter(|record| seen.insert((record.variable, record.expression, record.location)))
        .map(|record| DebugRecord {
            kind: RecordKind::Value,
            values: record.values.iter().map(|&it| context.poison(body.ty(it))).collect(),
            assignment: None,
            ..*record
        })
        .collect();
    forgotten.into_iter().rev().for_each(|record| body.add_first_record(next, record));
}

/// `latch: br %c, %header, %exit --> latch: br %exit`, or `unreachable` in the edge's place.
fn break_back_edge(editor: &mut CfgEditor<'_>, entered: Entered<'_>) -> Option<()> {
    let (latch, header) = (entered.forest.latch(editor.body, entered.own)?, entered.header());
    let side = editor.body.successors(latch).iter().position(|&it| it == header)?;
    let edge = Some(editor.edge(latch, side)).filter(|&edge| editor.can_move(edge))?;
    let other = Branch::ending(editor.body, latch).map(|branch| branch.targets[1 - side]);
    if let Some(exit) = other.filter(|&it| !entered.contains(it)) {
        let jump = NewOp::new(Opcode::Br, &[]);
        let jump = editor.set_terminator(latch, jump.blocks(&[exit]), None);
        editor.scope.module.attach(editor.body, jump, AttachmentKind::Loop, None);
    } else if editor.body.opcode(edge.terminator) == Opcode::Br {
        editor.make_unreachable(edge.terminator);
    } else {
        let dead_end = editor.new_dead_end(latch);
        editor.redirect(edge, dead_end);
    }
    Some(())
}
