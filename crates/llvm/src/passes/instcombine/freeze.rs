//! Moves `freeze` toward the values that may be poison, so that later folds see through it.
//!
//! One freeze never becomes two. Where two operands may be poison and one is frozen elsewhere,
//! [`share_freeze`] hands that freeze to all the operand's users, which leaves only one for
//! [`push_freeze`]; the driver's next visit or sweep finds that.

use std::iter::successors;

use foldwright_ir::{Body, Definition, NewOp, Op, Opcode, Position, Type, Use, Value};
use foldwright_num::Int;
use foldwright_rewrite::{Change, Editor, Facts};
use smallvec::SmallVec;

use crate::Scope;

/// A freeze that would have to travel further to come to rest stays where it is. Otherwise each
/// freeze along a chain would climb the whole of it.
const LONGEST_PUSH: usize = 12;
/// The users of a frozen `undef` choose its value only if they are at most so many.
const MOST_VOTERS: usize = 16;

/// The one operand of `op` that needs a freeze, or `None` inside if no operand does. `None` if
/// a freeze cannot pass the operation.
fn operand_to_freeze(facts: &Facts<'_>, op: Op) -> Option<Option<Value>> {
    let body = facts.body;
    if matches!(body.opcode(op), Opcode::Phi | Opcode::Freeze) || facts.creates_poison(op) {
        return None;
    }
    let mut suspects = body.operands(op).iter().copied().filter(|&it| !facts.is_well_defined(it));
    let first = suspects.next();
    let can_be_frozen = first.is_none_or(|value| body.ty(value) != Type::TOKEN);
    (can_be_frozen && suspects.all(|other| Some(other) == first)).then_some(first)
}

/// `freeze (op a, b)` --> `op (freeze a), b` when only `a` may be poison, and so on up through the
/// operations that have no other user.
pub(super) fn push_freeze(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    freeze: Op,
) -> Option<Change> {
    let (facts, result) = (editor.facts(), editor.body.operand(freeze, 0));
    let step = |value: Value| {
        let op = facts.definition(value)?;
        // What a later branch has shown need not hold where the operation is.
        Some((op, operand_to_freeze(&facts.before(op), op)?))
    };
    let first = facts.body.has_one_use(result).then(|| step(result))?;
    let mut path: SmallVec<[_; LONGEST_PUSH + 1]> =
        successors(first, |&(_, suspect)| step(suspect?)).take(LONGEST_PUSH + 1).collect();
    if path.len() > LONGEST_PUSH && path[LONGEST_PUSH].1.is_some() {
        return None;
    }
    let is_private = |&&(op, _): &&(Op, _)| facts.body.has_one_use(facts.body.result(op));
    path.truncate(path.iter().take_while(is_private).count());
    let &(last, suspect) = path.last()?;
    for &(op, _) in &path {
        scope.drop_poison_annotations(editor.body, op);
    }
    if let Some(suspect) = suspect {
        let frozen = freeze_at(editor, Position::Before(last), suspect);
        for index in 0..editor.body.operands(last).len() {
            if editor.body.operand(last, index) == suspect {
                editor.body.set_operand(last, index, frozen);
            }
        }
    }
    Some(Change::Replace(result))
}

/// Builds a freeze that is named after its operand.
pub(super) fn freeze_at(editor: &mut Editor<'_, '_>, position: Position, value: Value) -> Value {
    let frozen =
        editor.build_at(position, NewOp::new(Opcode::Freeze, &[value]), editor.body.ty(value));
    editor.body.derive_name(frozen, value, ".fr");
    frozen
}

/// The first instruction before which a use of `value` may be put.
fn earliest_place(body: &Body, value: Value) -> Option<Op> {
    let first_ordinary = |block| {
        let first = body.first_non_phi(block)?;
        if body.opcode(first).is_pad() { body.next_op(first) } else { Some(first) }
    };
    match body.definition(value) {
        Definition::Argument(entry) => body
            .block_ops(entry)
            .find(|&op| body.opcode(op) != Opcode::Alloca || !body.operand(op, 0).is_constant()),
        Definition::Result(op) => match body.opcode(op) {
            Opcode::Phi => first_ordinary(body.block_of(op)),
            Opcode::Invoke => first_ordinary(body.op_blocks(op)[0]),
            _ => body.next_op(op),
        },
        Definition::Constant | Definition::Placeholder => None,
    }
}

/// `use(x) ... freeze x` --> `f = freeze x; use(f)`, with the freeze just after `x` is defined.
pub(super) fn share_freeze(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    freeze: Op,
) -> Option<Change> {
    let (body, tree) = (&*editor.body, editor.surroundings.dominators?);
    let (value, frozen) = (body.operand(freeze, 0), body.result(freeze));
    let place = (body.use_count(value) > 1).then(|| earliest_place(body, value))??;
    let block = body.block_of(place);
    // Only some uses of an invoke's result may come after that place.
    let is_served = |body: &Body, each: Use| {
        let reader = body.use_block(each);
        each.user != freeze && tree.is_reachable(reader) && tree.dominates(block, reader)
    };
    if !tree.is_available(body, value, place) || !body.uses(value).any(|each| is_served(body, each))
    {
        return None;
    }
    editor.body.place(freeze, Position::Before(place));
    editor.body.replace_uses_if(value, frozen, is_served);
    Some(Change::Updated)
}

/// `freeze undef` --> the constant that all its users like best, and `freeze <1, poison>` -->
/// `<1, 1>`.
pub(super) fn choose_frozen_constant(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    freeze: Op,
) -> Option<Change> {
    let (body, context) = (&*editor.body, scope.context);
    let (constant, frozen) = (body.operand(freeze, 0), body.result(freeze));
    if !context.is_undef_or_poison(constant) {
        return defined_version(scope, &editor.facts(), constant).map(Change::Replace);
    }
    let ty = body.ty(frozen);
    let wants_ones = |Use { user, index }| match body.opcode(user) {
        Opcode::Or => true,
        Opcode::Select => index == 0 && body.operand(user, 1).is_constant(),
        _ => false,
    };
    if body.use_count(frozen) <= MOST_VOTERS && body.uses(frozen).all(wants_ones) {
        return Some(Change::Replace(editor.int(ty, Int::all_ones(context.lane_width(ty)?))));
    }
    defined_version(scope, &editor.facts(), constant).map(Change::Replace)
}

/// A constant that `freeze` may give for `constant`, if one is plain to see.
pub(super) fn defined_version(
    scope: Scope<'_>,
    facts: &Facts<'_>,
    constant: Value,
) -> Option<Value> {
    let context = scope.context;
    let ty = context.constant(constant)?.ty;
    let scalar = context.scalar(ty);
    if !(scalar.is_int() || scalar.is_float() || scalar.is_pointer() || context.is_aggregate(ty)) {
        return None;
    }
    if context.is_undef_or_poison(constant) {
        return Some(context.zero(ty));
    }
    let mut lanes = scope.elements_of(constant).filter(|_| scalar != ty)?;
    let filler = *lanes
        .iter()
        .find(|&&lane| !context.is_undef_or_poison(lane))
        .unwrap_or(&context.zero(scalar));
    lanes
        .iter_mut()
        .filter(|lane| context.is_undef_or_poison(**lane))
        .for_each(|lane| *lane = filler);
    lanes.iter().all(|&lane| facts.is_well_defined(lane)).then(|| context.aggregate(ty, &lanes))
}
