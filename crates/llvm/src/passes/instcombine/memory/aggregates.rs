//! `extractvalue` and `insertvalue`.

use foldwright_ir::{Access, Block, Body, Flags, NewOp, Op, Opcode, Position, Value};
use foldwright_rewrite::{Change, Editor};
use smallvec::SmallVec;

use super::builder;
use super::choices::choose;
use crate::Scope;
use crate::edit::Builder;
use crate::edit::cfg::jump_target;
use crate::passes::instcombine::control::dominators;

/// How many later insertions are searched for one that overwrites a part.
const MOST_INSERTIONS: usize = 16;
/// Phis with more inputs are not merged into one of aggregates.
const MOST_INPUTS: usize = 64;

/// `extractvalue(insertvalue(a, x, 0), 1) --> extractvalue(a, 1)`, and
/// `extractvalue(insertvalue(a, x, 0), 0, 1) --> extractvalue(x, 1)`
pub(super) fn extract_from_holder(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let body = &*editor.body;
    let (holder, path) = scope.holder_of(body, body.operand(op, 0), scope.path_of(body, op))?;
    let ty = body.result_type(op);
    (holder != body.operand(op, 0) && !path.is_empty())
        .then(|| Change::Replace(builder(scope, editor).extract_value(holder, path, ty)))
}

/// `extractvalue(insertvalue(a, x, 1, 0), 1) --> insertvalue(extractvalue(a, 1), x, 0)`
pub(super) fn insert_into_extracted(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (body, whole) = (&*editor.body, editor.body.operand(op, 0));
    let insertion =
        body.defined_by(whole, Opcode::InsertValue).filter(|_| body.has_one_use(whole))?;
    let (path, ty) = (scope.path_of(body, op), body.result_type(op));
    let within = scope.path_of(body, insertion).strip_prefix(path).filter(|it| !it.is_empty())?;
    let [before, inserted] = body.leading_operands(insertion);
    let mut builder = builder(scope, editor);
    let part = builder.extract_value(before, path, ty);
    Some(Change::Replace(builder.insert_value(part, within, inserted)))
}

/// `extractvalue(select(c, {x, y}, b), 0) --> select(c, x, extractvalue(b, 0))`
pub(super) fn extract_from_each_arm(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (body, whole) = (&*editor.body, editor.body.operand(op, 0));
    let select = body.defined_by(whole, Opcode::Select)?;
    let ([_, arms @ ..], path) = (body.leading_operands::<3>(select), scope.path_of(body, op));
    let known =
        arms.map(|arm| Some(scope.holder_of(body, arm, path).filter(|it| it.1.is_empty())?.0));
    let needed = if body.has_one_use(whole) { 1 } else { 2 };
    (known.iter().flatten().count() >= needed).then_some(())?;
    let ty = body.result_type(op);
    let [yes, no] = [0, 1].map(|side| {
        known[side].unwrap_or_else(|| builder(scope, editor).extract_value(arms[side], path, ty))
    });
    Some(Change::Replace(choose(scope, editor, select, [yes, no])))
}

/// `extractvalue(load p, n) --> load(gep(p, n))`
pub(super) fn load_only_part(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let body = &*editor.body;
    let whole = Some(body.operand(op, 0)).filter(|&it| body.has_one_use(it))?;
    let load = body.defined_by(whole, Opcode::Load)?;
    let access = body.access(load).filter(|access| access.is_plain())?;
    let (mut ty, mut offset) = (body.ty(whole), 0);
    scope.module.store_size(ty)?;
    for &index in scope.path_of(body, op) {
        offset += scope.module.element_offset(ty, index.into())?;
        ty = scope.context.element_type(ty, index.into())?;
    }
    let (pointer, bytes) = (body.operand(load, 0), scope.module.store_size(ty)?);
    let mut builder = Builder::before(scope, editor.body, load);
    let address = builder.offset_pointer(pointer, offset as i64, Flags::WITHIN_OBJECT);
    let part = builder.load(ty, address, Access::plain(access.alignment.at_offset(offset)));
    scope.annotate_share(editor.body, load, part, offset, bytes);
    Some(Change::Replace(editor.body.result(part)))
}

/// `insertvalue(insertvalue(a, x, n), y, n) --> insertvalue(a, y, n)`
pub(super) fn skip_overwritten_part(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let body = &*editor.body;
    let next = |&op: &Op| {
        let user = body.sole_user(body.result(op))?;
        (body.opcode(user) == Opcode::InsertValue && body.operand(user, 0) == body.result(op))
            .then_some(user)
    };
    let mut later = std::iter::successors(next(&op), next).take(MOST_INSERTIONS);
    let overwrites = |later| scope.path_of(body, op).starts_with(scope.path_of(body, later));
    later.any(overwrites).then(|| Change::Replace(body.operand(op, 0)))
}

/// `{phi(a.0, b.0), phi(a.1, b.1)} --> phi(a, b)`. An aggregate is put together on the edges
/// that bring none, if that makes the phis of the parts needless.
pub(super) fn join_whole_aggregates(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let body = &*editor.body;
    let model = body.defined_by(body.operand(op, 1), Opcode::Phi)?;
    let (block, ty) = (body.block_of(model), body.result_type(op));
    let sources = Some(body.op_blocks(model)).filter(|it| it.len() <= MOST_INPUTS)?.to_vec();
    let phi_of = |&element: &Value| {
        body.defined_by(element, Opcode::Phi).filter(|&it| body.block_of(it) == block)
    };
    let phis: SmallVec<[Op; 4]> = scope
        .inserted_elements(body, body.result(op))?
        .iter()
        .map(phi_of)
        .collect::<Option<_>>()?;
    let parts: Vec<_> =
        sources.iter().map(|&it| inputs_from(body, &phis, it)).collect::<Option<_>>()?;
    let found: Vec<_> = parts.iter().map(|it| scope.common_source(body, ty, it)).collect();
    let can_assemble = |place: usize| {
        phis.iter().all(|&it| body.has_one_use(body.result(it)))
            && body.block_of(op) == block
            && jump_target(body, sources[place]).is_some()
            && !dominators(editor).dominates(block, sources[place])
            && !parts[place].iter().all(|it| it.is_constant())
    };
    found.iter().flatten().next()?;
    (0..sources.len()).all(|place| found[place].is_some() || can_assemble(place)).then_some(())?;
    let mut assemble = |place: usize| {
        let end = editor.body.terminator(sources[place]);
        let mut builder = Builder::before(scope, editor.body, end);
        let add = |whole, (index, &part)| builder.insert_value(whole, &[index], part);
        (0..).zip(&parts[place]).fold(scope.context.poison(ty), add)
    };
    let inputs: Vec<Value> =
        (0..sources.len()).map(|it| found[it].unwrap_or_else(|| assemble(it))).collect();
    let phi = NewOp::new(Opcode::Phi, &inputs).blocks(&sources);
    Some(Change::Replace(editor.build_at(Position::Start(block), phi, ty)))
}

/// What each of `phis` takes from `source`.
fn inputs_from(body: &Body, phis: &[Op], source: Block) -> Option<SmallVec<[Value; 4]>> {
    phis.iter().map(|&phi| body.incoming_value(phi, source)).collect()
}
