//! Copies the header of a loop to its preheader, where it runs for the first trip.
//!
//! In closed form a header's value is used only in the loop and by phis on its exit edges. The new
//! header dominates all of those, so one phi there is all the repair that SSA form needs.

use foldwright_ir::{Block, Edge, NewOp, Op, Opcode, Position, Record, Use, Value};
use rustc_hash::FxHashSet;

use super::TopTested;
use crate::edit::cfg::{CfgEditor, taken_successor};
use crate::edit::{Copies, FreshScopes};
use crate::module::AttributeKind;

/// A loop that mostly repeats is taken to be skipped once in this many times.
const RUNS_PER_SKIP: u64 = 128;

/// Leaves the old header with the latch as its only predecessor.
pub(super) fn copy_header(editor: &mut CfgEditor<'_>, found: TopTested<'_>) {
    let (header, preheader) = (found.entered.header(), found.entered.preheader);
    editor.fold_single_entry_phis(found.next());
    let (copies, made) = copy_instructions(editor, found);
    renew_alias_scopes(editor, found, &made);

    let jump = editor.body.terminator(preheader);
    copies.copy_records(editor.body, found.test.op, jump);
    let guard = editor.before(jump).copy(found.test.op, &[copies.of(found.test.condition)]);
    editor.body.erase(jump);
    editor.remove_entries(header, preheader);
    for phi in editor.phis(found.exit()) {
        editor.add_incoming(phi, copies.of(editor.incoming(phi, header)), preheader);
    }
    join_values(editor, found, &copies);

    let always_enters = taken_successor(editor.scope, editor.body, guard) == Some(found.next());
    share_weights(editor, found, guard, always_enters);
    if always_enters {
        editor.jump(preheader, found.next());
    } else {
        editor.split_edges(found.next(), &[editor.edge(preheader, 1 - found.exit_side)], ".lr.ph");
        dedicate_exit(editor, found);
    }
}

/// Returns what each value of the header is on the first trip, and the new instructions.
fn copy_instructions(editor: &mut CfgEditor<'_>, found: TopTested<'_>) -> (Copies, Vec<Op>) {
    let (scope, entered) = (editor.scope, found.entered);
    let (mut copies, mut made) = (Copies::default(), Vec::new());
    let next = editor.body.terminator(entered.preheader);
    let ops = editor.body.block_ops(entered.header()).take_while(|&op| op != found.test.op);
    for op in ops.collect::<Vec<Op>>() {
        if editor.body.opcode(op) == Opcode::Phi {
            copies.insert(editor.body.result(op), editor.incoming(op, entered.preheader));
        } else if is_invariant(editor, found, op) {
            copies.copy_records(editor.body, op, next);
            editor.body.place(op, Position::Before(next));
        } else {
            let body = &mut *editor.body;
            let copy = copies.copy(body, op, next);
            let stays_closed = |&value: &Value| {
                let home = body.defining_block(value).and_then(|it| entered.forest.innermost(it));
                home.is_none_or(|home| entered.forest.contains(home, entered.header()))
            };
            if let Some(simpler) = scope.simplify(body, None, copy).filter(stays_closed) {
                copies.insert(body.result(op), simpler);
                if scope.is_removable(body, copy) {
                    body.erase(copy);
                    continue;
                }
            }
            made.push(copy);
        }
    }
    (copies, made)
}

/// Whether running `op` once is as good as on every trip. A coroutine may change threads between.
fn is_invariant(editor: &CfgEditor<'_>, found: TopTested<'_>, op: Op) -> bool {
    let (scope, body, entered) = (editor.scope, &*editor.body, found.entered);
    !body.operands(op).iter().any(|&it| entered.forest.defines(body, entered.own, it))
        && body.opcode(op) != Opcode::Alloca
        && scope.memory_effects(body, op).is_empty()
        && !scope.function_has(AttributeKind::PresplitCoroutine)
}

/// A scope that the header declares spans one trip. The header's two copies now share a trip with
/// the wrong body, so each gets scopes of its own, and the body declares the old ones.
fn renew_alias_scopes(editor: &mut CfgEditor<'_>, found: TopTested<'_>, made: &[Op]) {
    let (scope, body) = (editor.scope, &mut *editor.body);
    let originals: Vec<Op> = body.block_ops(found.entered.header()).collect();
    let declaration = |&op: &Op| Some((op, scope.declared_scopes(body, op)?));
    let declarations: Vec<_> = originals.iter().filter_map(declaration).collect();
    let Some(first) = body.first_non_phi(found.next()).filter(|_| !declarations.is_empty()) else {
        return;
    };
    for &(op, _) in &declarations {
        let operands = body.operands(op).to_vec();
        let copy = body.create_like(op, &operands);
        body.place(copy, Position::Before(first));
    }
    for ops in [made, &originals] {
        let mut fresh = FreshScopes::default();
        declarations.iter().for_each(|&(_, list)| fresh.renew(&scope.module.metadata, list));
        ops.iter().for_each(|&op| fresh.apply(scope, body, op));
    }
}

/// Gives each value of the old header that the body uses a phi in the new one.
fn join_values(editor: &mut CfgEditor<'_>, found: TopTested<'_>, copies: &Copies) {
    let (header, body) = (found.entered.header(), &mut *editor.body);
    let values: Vec<Value> =
        body.block_ops(header).filter_map(|op| body.first_result(op)).collect();
    let mut joined = Copies::default();
    for &value in values.iter().rev() {
        let uses: Vec<Use> = body.uses(value).filter(|&it| body.use_block(it) != header).collect();
        if uses.is_empty() {
            joined.insert(value, editor.scope.context.poison(body.ty(value)));
            continue;
        }
        let (operands, sources) = ([copies.of(value), value], [found.entered.preheader, header]);
        let phi =
            body.create(NewOp::new(Opcode::Phi, &operands).blocks(&sources), &[body.ty(value)]);
        body.place(phi, Position::Start(found.next()));
        body.derive_name(body.result(phi), value, "");
        uses.into_iter().for_each(|it| body.set_operand(it.user, it.index, body.result(phi)));
        joined.insert(value, body.result(phi));
    }
    if body.has_records() {
        update_records(editor, found, &values, &joined);
    }
}

/// Has the body's records name the new phis. Past the loop, a header's value is no longer known.
fn update_records(
    editor: &mut CfgEditor<'_>,
    found: TopTested<'_>,
    values: &[Value],
    joined: &Copies,
) {
    let (entered, body) = (found.entered, &mut *editor.body);
    let records_in = |blocks: &[Block]| -> FxHashSet<Record> {
        let ops = blocks.iter().flat_map(|&block| body.block_ops(block));
        ops.flat_map(|op| body.records_before(op)).map(|it| it.0).collect()
    };
    let in_header = records_in(&[entered.header()]);
    let in_loop = records_in(entered.forest.blocks(entered.own));
    for &value in values {
        let gone = editor.scope.context.poison(body.ty(value));
        for record in body.records_of(value).into_iter().filter(|it| !in_header.contains(it)) {
            let Some(mut contents) = body.record(record).cloned() else { continue };
            let name = if in_loop.contains(&record) { joined.of(value) } else { gone };
            let address = contents.assignment.as_mut().map(|it| &mut it.address);
            let mentions = contents.values.iter_mut().chain(address);
            mentions.filter(|it| **it == value).for_each(|it| *it = name);
            body.set_record(record, contents);
        }
    }
}

/// Divides the counts of the old test between the guard and the test of later trips.
fn share_weights(editor: &mut CfgEditor<'_>, found: TopTested<'_>, guard: Op, always_enters: bool) {
    let (scope, side) = (editor.scope, found.exit_side);
    let Some(weights) = scope.branch_weights(editor.body, guard).filter(|it| !it.contains(&0))
    else {
        return;
    };
    let scale = if always_enters || weights[side] >= RUNS_PER_SKIP { 1 } else { RUNS_PER_SKIP };
    let (runs, trips) = (weights[side] * scale, weights[1 - side] * scale);
    let skipped =
        if always_enters { 0 } else { runs.saturating_sub(trips).max(runs / RUNS_PER_SKIP) };
    let entered = runs - skipped;
    let later_trips = trips.saturating_sub(entered);
    for (op, mut weights) in [(guard, [skipped, entered]), (found.test.op, [entered, later_trips])]
    {
        weights.swap(0, side);
        scope.set_branch_weights(editor.body, op, &weights);
    }
}

/// The guard now leads to the exit too, so each edge that leaves a loop for it gets a new block.
fn dedicate_exit(editor: &mut CfgEditor<'_>, found: TopTested<'_>) {
    let (forest, exit) = (found.entered.forest, found.exit());
    let guard_leaves_loop =
        forest.parent(found.entered.own).is_some_and(|outer| !forest.contains(outer, exit));
    let mut edges = editor.edges_into(exit);
    edges.retain(|edge| {
        editor.can_move(*edge)
            && (guard_leaves_loop || editor.source(*edge) != found.entered.preheader)
    });
    for group in edges.chunk_by(|one, other| one.terminator == other.terminator) {
        split_exit_edges(editor, exit, group);
    }
}

/// Splits the edges from one block, and passes their values through phis to keep closed form.
fn split_exit_edges(editor: &mut CfgEditor<'_>, exit: Block, edges: &[Edge]) {
    let sources = vec![editor.source(edges[0]); edges.len()];
    let middle = editor.split_edges(exit, edges, ".loopexit");
    for phi in editor.phis(exit) {
        let values = vec![editor.incoming(phi, middle); edges.len()];
        let (jump, ty) = (editor.body.terminator(middle), editor.body.result_type(phi));
        let closed = editor.compute(jump, NewOp::new(Opcode::Phi, &values).blocks(&sources), ty);
        editor.body.derive_name(closed, editor.body.result(phi), ".split");
        editor.set_incoming(phi, middle, closed);
    }
}
