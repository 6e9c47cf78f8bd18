//! Stores.

use foldwright_ir::{Block, Body, NewOp, Op, Opcode, Position, Value};
use foldwright_rewrite::{Change, Editor};

use super::constant_copies::is_read_only;
use super::loads::{MOST_SCANNED, is_same_address, may_retype, points_nowhere};
use crate::Scope;
use crate::analysis::Span;

/// How many instructions around a branch are searched for stores to merge.
const MOST_SCANNED_AT_JOIN: usize = 32;

/// `store poison, p -->` and `x = load p; store x, p --> x = load p`. A store to null keeps only
/// its address, which says that it is never reached.
pub(super) fn erase_needless_store(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    store: Op,
) -> Option<Change> {
    let body = &*editor.body;
    let [value, pointer] = body.leading_operands(store);
    body.access(store).filter(|access| access.is_unordered())?;
    if points_nowhere(scope, body, pointer) {
        let poison = (!scope.context.is_undef_or_poison(pointer))
            .then(|| scope.context.poison(body.ty(value)))?;
        editor.body.set_operand(store, 0, poison);
        return Some(Change::Updated);
    }
    let changes_nothing = scope.context.is_poison(value)
        || is_read_only(scope, body, pointer)
        || writes_back(scope, body, store);
    changes_nothing.then(|| editor.erase(store))
}

/// Whether a store writes what was loaded from its address, which nothing has changed since.
fn writes_back(scope: Scope<'_>, body: &Body, store: Op) -> bool {
    let [value, pointer] = body.leading_operands(store);
    let load = body
        .defined_by(value, Opcode::Load)
        .filter(|&it| is_same_address(body, body.operand(it, 0), pointer));
    let span = Span { bytes: scope.module.store_size(body.ty(value)), ..Span::around(pointer) };
    let is_harmless = |&op: &Op| Some(op) == load || !scope.may_modify(body, op, span);
    load.is_some_and(|load| {
        body.ops_before(store).take(MOST_SCANNED).take_while(is_harmless).any(|op| op == load)
    })
}

/// Whether the memory that was just stored may be seen while `op` runs.
fn may_observe(scope: Scope<'_>, body: &Body, op: Op) -> bool {
    scope.may_read(body, op) || !scope.falls_through(body, op)
}

/// `store x, p; store y, p --> store y, p`
pub(super) fn erase_overwritten_store(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    store: Op,
) -> Option<Change> {
    let body = &*editor.body;
    let (pointer, ty) = scope
        .accessed(body, store)
        .filter(|_| body.access(store).is_some_and(|it| it.is_unordered()))?;
    let is_covered = |&op: &Op| {
        body.opcode(op) == Opcode::Store && is_same_address(body, body.operand(op, 1), pointer) && {
            let sizes = [body.ty(body.operand(op, 0)), ty].map(|it| scope.module.store_size(it));
            sizes[0].is_some() && sizes[0] <= sizes[1]
        }
    };
    let is_blind = |&op: &Op| !may_observe(scope, body, op);
    let earlier =
        body.ops_before(store).take(MOST_SCANNED).take_while(is_blind).find(is_covered)?;
    Some(editor.erase(earlier))
}

/// `store(bitcast x), p --> store x, p`
pub(super) fn store_before_cast(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    store: Op,
) -> Option<Change> {
    let body = &mut *editor.body;
    let source = body.operand(body.defined_by(body.operand(store, 0), Opcode::Bitcast)?, 0);
    may_retype(scope, body, store, body.ty(source)).then(|| {
        body.set_operand(store, 0, source);
        Change::Updated
    })
}

/// `store {v[0], v[1]}, p --> store v, p`
pub(super) fn store_whole_vector(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    store: Op,
) -> Option<Change> {
    let body = &mut *editor.body;
    let whole = body.result(body.defined_by(body.operand(store, 0), Opcode::InsertValue)?);
    let elements = scope.inserted_elements(body, whole)?;
    let vector = body.operand(body.defined_by(*elements.first()?, Opcode::ExtractElement)?, 0);
    let lane_bits = scope.module.layout_of(body.ty(elements[0]))?.bits;
    let lies_alike = |(lane, &element): (u64, &Value)| {
        let [source, index] =
            body.leading_operands(body.defined_by(element, Opcode::ExtractElement)?);
        let offset = scope.module.element_offset(body.ty(whole), lane)?;
        Some(
            source == vector
                && scope.context.as_int(index)?.to_u64()? == lane
                && offset * 8 == lane * lane_bits,
        )
    };
    let is_same = scope.context.fixed_lanes(body.ty(vector))? as usize == elements.len()
        && lane_bits % 8 == 0
        && (0..).zip(&elements).all(|it| lies_alike(it) == Some(true));
    (is_same && may_retype(scope, body, store, body.ty(vector))).then(|| {
        body.set_operand(store, 0, vector);
        Change::Updated
    })
}

/// `if c { store x, p } else { store y, p } --> store phi(x, y), p`, and the like when one store
/// comes before the branch
pub(super) fn merge_stores_at_join(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    store: Op,
) -> Option<Change> {
    let body = &mut *editor.body;
    let jump = body.next_op(store).filter(|&it| body.opcode(it) == Opcode::Br)?;
    let (arm, join) = (body.block_of(store), body.op_blocks(jump)[0]);
    (body.predecessor_count(join) == 2 && body.access(store)?.is_unordered()).then_some(())?;
    let other_arm =
        body.predecessors(join).find(|&it| it != arm).filter(|&it| it != join && arm != join)?;
    editor.surroundings.dominators.filter(|tree| tree.is_reachable(other_arm))?;
    let other = last_store_of(scope, body, other_arm, store)?;
    let [address, other_address] = [store, other].map(|it| body.operand(it, 1));
    let values = [store, other].map(|it| body.operand(it, 0));
    let (ty, first) = (body.ty(values[0]), body.first_non_phi(join)?);
    (address == other_address
        && body.ty(values[1]) == ty
        && body.detail(store) == body.detail(other))
    .then_some(())?;
    if values[0] != values[1] {
        let phi = body.create(NewOp::new(Opcode::Phi, &values).blocks(&[arm, other_arm]), &[ty]);
        body.place(phi, Position::Start(join));
        body.set_operand(store, 0, body.result(phi));
    }
    scope.merge_annotations(body, store, other);
    body.place(store, Position::Before(first));
    Some(editor.erase(other))
}

/// The store that ends `block`, if on every way out of it either `store` or the join comes before
/// anything that could tell whether it ran.
fn last_store_of(scope: Scope<'_>, body: &Body, block: Block, store: Op) -> Option<Op> {
    let (exit, arm) = (body.terminator(block), body.block_of(store));
    let touches_memory = |&op: &Op| may_observe(scope, body, op) || scope.may_write(body, op);
    let is_arm_quiet = || {
        let mut earlier = body.ops_before(store);
        !earlier.by_ref().take(MOST_SCANNED_AT_JOIN).any(|op| touches_memory(&op))
            && earlier.next().is_none()
    };
    let last = match body.opcode(exit) {
        Opcode::Br => body.previous_op(exit),
        Opcode::CondBr if body.op_blocks(exit).contains(&arm) && is_arm_quiet() => {
            body.ops_before(exit).take(MOST_SCANNED_AT_JOIN).find(touches_memory)
        }
        _ => None,
    };
    last.filter(|&op| body.opcode(op) == Opcode::Store)
}
