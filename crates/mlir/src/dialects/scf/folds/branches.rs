//! The patterns of `scf.if`, `scf.index_switch` and `scf.execute_region`.

use foldwright_ir::{Block, Op, Position, Type, Use, Value};
use foldwright_num::Int;

use super::{is_empty, with_results, yielded};
use crate::definition::Traits;
use crate::dialects::{Arith, Cf, Scf};
use crate::fold::channels::is_defined_outside;
use crate::fold::{Change, Site};
use crate::model::{Builder, Draft, OpRef};

/// Merging one `if` after another into one with more results would take quadratic time.
const MOST_MERGED_RESULTS: usize = 64;

/// Which region an `if` or an `index_switch` runs when its operand is `flag`.
pub(crate) fn taken_region(op: OpRef<'_>, flag: &Int) -> usize {
    if op.kind() == Scf::If {
        return usize::from(flag.is_zero());
    }
    let is_taken = |&case: &i64| Some(case) == flag.to_i64();
    op.array_property("cases").iter().position(is_taken).map_or(0, |case| case + 1)
}

/// `if true { a } else { b }` --> `a`, and likewise for a switch on a constant.
pub(super) fn decided_region(site: &mut Site<'_>) -> Option<Change> {
    match site.view().entry(taken_region(site.view(), &site.int(site.operand(0))?)) {
        Some(block) => site.replace_by_block(block, &[]),
        None => site.erase(),
    }
}

/// `execute_region { a }` --> `a`.
pub(super) fn inline_region(site: &mut Site<'_>) -> Option<Change> {
    let view = site.view();
    let block = view.entry(0).filter(|&entry| site.body.next_block(entry).is_none())?;
    let may_inline =
        view.region_terminator(0)?.kind() == Scf::Yield && view.property("no_inline").is_none();
    if may_inline { site.replace_by_block(block, &[]) } else { None }
}

/// `execute_region { blocks }` --> `blocks`, in a region that may have many.
pub(super) fn inline_blocks(site: &mut Site<'_>) -> Option<Change> {
    let view = site.view();
    let takes_blocks = match view.parent() {
        Some(parent) => parent.kind() == Scf::ExecuteRegion,
        None => site.scope.owner.kind.info().traits.contains(Traits::FUNCTION),
    };
    let (inner, entry) = (view.region(0), view.entry(0)?);
    let ends: Vec<Op> = site.body.region_blocks(inner).map(|it| site.body.terminator(it)).collect();
    let may_leave_otherwise = ends
        .iter()
        .any(|&end| view.at(end).kind().is_unknown() && view.at(end).successors().is_empty());
    if !takes_blocks || may_leave_otherwise || view.property("no_inline").is_some() {
        return None;
    }
    let rest = site.body.block_of(site.op);
    let head = split_off_head(site)?;
    let jump = |operands: &[Value], block| Draft::new(Cf::Br, operands, &[]).successors(&[block]);
    Builder { position: Position::End(head), ..site.builder() }.insert(jump(&[], entry));
    for end in ends {
        if site.view().at(end).kind() == Scf::Yield {
            let draft = jump(site.body.operands(end), rest);
            Builder::before(site.context, site.body, end).insert(draft);
            site.body.erase(end);
        }
    }
    site.body.move_blocks(inner, site.body.region_of(rest)?, Some(rest));
    let types: Vec<Type> = site.view().result_types().collect();
    let arguments: Vec<Value> =
        types.into_iter().map(|ty| site.body.push_argument(rest, ty)).collect();
    site.replace(&arguments)
}

/// Gives the arguments and predecessors of the visited operation's block, and all that precedes the
/// operation, to a new block. A sweep goes top-down, so this moves less than moving the rest would.
fn split_off_head(site: &mut Site<'_>) -> Option<Block> {
    let body = &mut *site.body;
    let (rest, head) = (body.block_of(site.op), body.create_block());
    body.place_block(head, body.region_of(rest)?, Some(rest));
    let arguments = body.arguments(rest).to_vec();
    body.set_arguments(rest, &[]);
    body.set_arguments(head, &arguments);
    for edge in body.incoming_edges(rest).collect::<Vec<_>>() {
        body.set_op_block(edge.terminator, edge.index, head);
    }
    while let Some(op) = body.first_op(rest).filter(|&op| op != site.op) {
        body.place(op, Position::End(head));
    }
    site.folder.note_bypass(rest, head);
    Some(head)
}

/// For `xori(c, true)`, `c`.
fn negated(site: &Site<'_>, condition: Value) -> Option<Value> {
    let negation = site.producer(condition, Arith::XOrI)?;
    site.truth(negation.operand(1))?.then(|| negation.operand(0))
}

/// `if not(c) { a } else { b }` --> `if c { b } else { a }`.
pub(super) fn if_on_negation(site: &mut Site<'_>) -> Option<Change> {
    let view = site.view();
    let (condition, blocks) = (negated(site, site.operand(0))?, [view.entry(1)?, view.entry(0)?]);
    for (block, region) in blocks.into_iter().zip(site.body.regions_of(site.op)) {
        site.body.place_block(block, region, None);
    }
    site.body.set_operand(site.op, 0, condition);
    Some(Change::Updated)
}

/// `if c { a } else {}` --> `if c { a }`.
pub(super) fn drop_empty_else(site: &mut Site<'_>) -> Option<Change> {
    let block = site.view().entry(1).filter(|&block| is_empty(site.body, block))?;
    site.body.first_result(site.op).is_none().then(|| {
        site.body.erase_block(block);
        Change::Updated
    })
}

/// `if c { yield x } else { yield y }` --> `select(c, x, y)`, where both come from outside.
pub(super) fn yield_to_select(site: &mut Site<'_>) -> Option<Change> {
    let (condition, mut change) = (site.operand(0), None);
    let blocks = [site.view().entry(0)?, site.view().entry(1)?];
    for (index, result) in site.body.results(site.op).enumerate() {
        let arms = blocks.map(|block| yielded(site.body, block)[index]);
        if site.body.use_count(result) > 0
            && arms.iter().all(|&arm| is_defined_outside(site.body, arm, site.op))
        {
            let select =
                Draft::new(Arith::Select, &[condition, arms[0], arms[1]], &[site.body.ty(result)]);
            let chosen = site.builder().value(select);
            site.body.replace_all_uses(result, chosen);
            change = Some(Change::Updated);
        }
    }
    change
}

/// `if c { a }; if c { b }` --> `if c { a; b }`, and likewise if one condition is the negation.
pub(super) fn merge_adjacent_ifs(site: &mut Site<'_>) -> Option<Change> {
    let (second, first) = (site.op, site.view().at(site.body.previous_op(site.op)?));
    let results: Vec<Value> =
        site.body.results(first.op).chain(site.body.results(second)).collect();
    if first.kind() != Scf::If
        || site.folder.is_on_cycle(first.op)
        || results.len() > MOST_MERGED_RESULTS
    {
        return None;
    }
    let (one, other) = (first.operand(0), site.operand(0));
    let is_opposite = negated(site, one) == Some(other) || negated(site, other) == Some(one);
    // In a graph region the first may use the second.
    if one != other && !is_opposite || site.is_in_graph_region() {
        return None;
    }
    let later_blocks = [0, 1].map(|arm| site.view().entry(arm ^ usize::from(is_opposite)));
    let (earlier_blocks, first) = ([0, 1].map(|arm| first.entry(arm)), first.op);
    for (earlier, later) in earlier_blocks.into_iter().zip(later_blocks) {
        if let Some((earlier, later)) = earlier.zip(later) {
            use_yielded_values(site, first, earlier, later);
        }
    }
    let types: Vec<Type> = site.view().types(&results).collect();
    site.op = first;
    let merged = with_results(site, &types);
    for (region, later) in site.body.regions_of(merged).zip(later_blocks) {
        match (site.body.first_block(region), later) {
            (Some(earlier), Some(later)) => append_block(site, earlier, later),
            (None, Some(later)) => site.body.place_block(later, region, None),
            (_, None) => {}
        }
    }
    for (old, new) in results.into_iter().zip(site.body.results(merged)) {
        site.body.replace_all_uses(old, new);
    }
    site.body.erase(second);
    site.erase()
}

/// Inside `later`, replaces the results of `op` by what its block `earlier` yields.
fn use_yielded_values(site: &mut Site<'_>, op: Op, earlier: Block, later: Block) {
    let outer = site.body.block_of(op);
    for (index, result) in site.body.results(op).enumerate() {
        for Use { user, index: operand } in site.body.uses(result).collect::<Vec<_>>() {
            let body = &*site.body;
            let around = std::iter::successors(Some(user), |&inner| body.parent_op(inner));
            let mut blocks = around.map(|it| body.block_of(it)).take_while(|&it| it != outer);
            if blocks.any(|block| site.work.spend(1) && block == later) {
                site.body.set_operand(user, operand, yielded(site.body, earlier)[index]);
            }
        }
    }
}

/// Moves the operations of `later` to the end of `earlier`, which then yields the values of both.
fn append_block(site: &mut Site<'_>, earlier: Block, later: Block) {
    let body = &mut *site.body;
    let values = [yielded(body, earlier), yielded(body, later)].concat();
    body.erase(body.terminator(earlier));
    body.set_operands(body.terminator(later), &values);
    while let Some(op) = body.first_op(later) {
        body.place(op, Position::End(earlier));
    }
}

/// `if c { if d { a } }` --> `if select(c, d, false) { a }`. An `andi` would branch on poison where
/// `c` is false and `d` is poison.
pub(super) fn merge_nested_ifs(site: &mut Site<'_>) -> Option<Change> {
    let (body, outer) = (&*site.body, site.view());
    let outer_then = outer.entry(0)?;
    let inner = outer.at(body.first_op(outer_then)?);
    let does_nothing_else = |op: OpRef<'_>| op.entry(1).is_none_or(|block| is_empty(body, block));
    let is_alone = inner.kind() == Scf::If && body.next_op(inner.op) == body.last_op(outer_then);
    if !is_alone || !does_nothing_else(outer) || !does_nothing_else(inner) {
        return None;
    }
    let inner_then = inner.entry(0)?;
    let merged_yield = |(index, &value): (usize, &Value)| {
        let position = body
            .position_among_siblings(value)
            .filter(|_| body.defining_op(value) == Some(inner.op))?;
        let agree =
            yielded(body, inner.entry(1)?)[position] == yielded(body, outer.entry(1)?)[index];
        agree.then(|| yielded(body, inner_then)[position])
    };
    let values: Vec<Value> =
        yielded(body, outer_then).iter().enumerate().map(merged_yield).collect::<Option<_>>()?;

    let (conditions, region) = ([outer.operand(0), inner.operand(0)], outer.region(0));
    let mut builder = site.builder();
    let operands = [conditions[0], conditions[1], builder.int_constant(Type::I1, 0)];
    let both = builder.value(Draft::new(Arith::Select, &operands, &[Type::I1]));
    site.body.set_operand(site.op, 0, both);
    site.body.set_operands(site.body.terminator(inner_then), &values);
    site.body.place_block(inner_then, region, None);
    site.body.erase_block(outer_then);
    Some(Change::Updated)
}
