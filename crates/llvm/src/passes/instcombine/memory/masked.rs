//! Masked loads, stores, gathers and scatters.

use foldwright_ir::{Access, Body, NewOp, Op, Opcode, Type, Use, Value};
use foldwright_rewrite::{Change, Editor};

use super::builder;
use crate::Scope;

/// Which lanes a constant mask has on.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Active {
    None,
    Some,
    All,
}

/// An `undef` or poison lane is chosen to agree with the others.
fn active_lanes(scope: Scope<'_>, mask: Value) -> Option<Active> {
    if let Some(bit) = scope.splat_int(mask) {
        return Some(if bit.is_zero() { Active::None } else { Active::All });
    }
    let lanes = scope.elements_of(mask)?;
    let is_plain = |&lane: &Value| {
        scope.context.as_int(lane).is_some() || scope.context.is_undef_or_poison(lane)
    };
    lanes.iter().all(is_plain).then(|| {
        match [Value::TRUE, Value::FALSE].map(|it| lanes.contains(&it)) {
            [false, _] => Active::None,
            [true, true] => Active::Some,
            [true, false] => Active::All,
        }
    })
}

/// The value that a vector has in every lane, as a constant or by a shuffle of one insertion.
fn broadcast_scalar(scope: Scope<'_>, body: &Body, vector: Value) -> Option<Value> {
    if vector.is_constant() {
        return scope.module.splat_lane(vector);
    }
    let shuffle = body.defined_by(vector, Opcode::ShuffleVector)?;
    let [_, scalar, lane] =
        body.leading_operands(body.defined_by(body.operand(shuffle, 0), Opcode::InsertElement)?);
    (scope.context.is_zero(lane) && scope.path_of(body, shuffle).iter().all(|&it| it == 0))
        .then_some(scalar)
}

/// How a plain access does what `call` does through its argument `index`.
fn plain_access(scope: Scope<'_>, body: &Body, user: Op, index: usize) -> Access {
    Access::plain(scope.argument_alignment(body, Use { user, index }))
}

fn load_for(scope: Scope<'_>, editor: &mut Editor<'_, '_>, ty: Type, pointer: Value) -> Op {
    let access = plain_access(scope, editor.body, editor.at, 0);
    builder(scope, editor).load(ty, pointer, access)
}

/// `masked.load(p, true, x) --> load p`, and `--> select(m, load p, x)` where all of it can be read
pub(super) fn load(scope: Scope<'_>, editor: &mut Editor<'_, '_>, call: Op) -> Option<Change> {
    let (body, [pointer, mask, otherwise]) = (&*editor.body, editor.body.leading_operands(call));
    let (ty, active) = (body.result_type(call), active_lanes(scope, mask));
    let is_readable = || {
        let alignment = plain_access(scope, body, call, 0).alignment;
        scope.is_safe_to_load(body, pointer, ty, alignment, call)
    };
    if active == Some(Active::None) {
        return Some(Change::Replace(otherwise));
    }
    let new = (active == Some(Active::All) || is_readable())
        .then(|| load_for(scope, editor, ty, pointer))?;
    let whole = editor.body.result(new);
    if active == Some(Active::All) {
        editor.body.set_attachments(new, editor.body.attachments(call));
        return Some(Change::Replace(whole));
    }
    Some(Change::Replace(editor.select(mask, whole, otherwise)))
}

/// `masked.store(x, p, true) --> store x, p`, and with no lane on, nothing
pub(super) fn store(scope: Scope<'_>, editor: &mut Editor<'_, '_>, call: Op) -> Option<Change> {
    let [value, pointer, mask] = editor.body.leading_operands(call);
    if active_lanes(scope, mask).filter(|&it| it != Active::Some)? == Active::All {
        let access = plain_access(scope, editor.body, call, 1);
        let new = builder(scope, editor).store(value, pointer, access);
        editor.body.set_attachments(new, editor.body.attachments(call));
    }
    Some(editor.erase(call))
}

/// `masked.gather(splat(p), true, x) --> splat(load p)`
pub(super) fn gather(scope: Scope<'_>, editor: &mut Editor<'_, '_>, call: Op) -> Option<Change> {
    let ([pointers, mask, otherwise], ty) =
        (editor.body.leading_operands(call), editor.body.result_type(call));
    if active_lanes(scope, mask).filter(|&it| it != Active::Some)? == Active::None {
        return Some(Change::Replace(otherwise));
    }
    let poison = scope.context.poison(ty);
    let Some(pointer) = broadcast_scalar(scope, editor.body, pointers) else {
        editor.body.set_operand(call, 1, scope.context.int_of(editor.body.ty(mask), -1));
        editor.body.set_operand(call, 2, poison);
        return Some(Change::Updated);
    };
    let load = load_for(scope, editor, scope.context.scalar(ty), pointer);
    let scalar = editor.body.result(load);
    Some(Change::Replace(builder(scope, editor).spread(scalar, ty)))
}

/// `masked.scatter(x, splat(p), true) --> store(last lane of x), p`
pub(super) fn scatter(scope: Scope<'_>, editor: &mut Editor<'_, '_>, call: Op) -> Option<Change> {
    let (body, [values, pointers, mask]) = (&*editor.body, editor.body.leading_operands(call));
    let active = active_lanes(scope, mask)?;
    if active != Active::None {
        let (pointer, access) =
            (broadcast_scalar(scope, body, pointers)?, plain_access(scope, body, call, 1));
        let value = match broadcast_scalar(scope, body, values) {
            Some(value) => value,
            None => {
                let ty = body.ty(values);
                let lanes = scope.context.fixed_lanes(ty).filter(|_| active == Active::All)?;
                let operands = [values, scope.context.int_of(Type::I64, i64::from(lanes) - 1)];
                editor
                    .build(NewOp::new(Opcode::ExtractElement, &operands), scope.context.scalar(ty))
            }
        };
        builder(scope, editor).store(value, pointer, access);
    }
    Some(editor.erase(call))
}

/// `select(m, masked.load(p, m, undef), C) --> masked.load(p, m, C)`
pub(super) fn select_as_masked_lanes(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    select: Op,
) -> Option<Change> {
    let (facts, [condition, yes, no]) = (editor.facts(), editor.body.leading_operands(select));
    let (loaded, other, taken_on) =
        if no.is_constant() { (yes, no, true) } else { (no, yes, false) };
    let call = facts.body.defined_by(loaded, Opcode::Call).filter(|_| other.is_constant())?;
    ["llvm.masked.load", "llvm.masked.gather"]
        .iter()
        .find(|it| scope.module.calls_intrinsic(facts.body, call, it))?;
    let [_, mask, otherwise] = facts.body.leading_operands(call);
    let is_taken =
        |part| if taken_on { part == condition } else { facts.negated(part) == Some(condition) };
    let halves = facts.operands_of::<2>(mask, Opcode::And);
    // Where the mask has fewer lanes on than the select takes, those others must be able to be `other`.
    let may_be_other = otherwise == other
        || scope.context.is_undef_or_poison(otherwise) && scope.context.is_zero(other);
    let applies = is_taken(mask) && facts.body.has_one_use(loaded)
        || may_be_other
            && (is_taken(mask) || halves.is_some_and(|halves| halves.into_iter().any(is_taken)));
    applies.then(|| {
        editor.body.set_operand(call, 2, other);
        Change::Replace(loaded)
    })
}
