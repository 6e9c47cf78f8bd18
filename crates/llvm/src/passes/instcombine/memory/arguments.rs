//! What a call can be told of its pointer arguments and of its result.

use foldwright_ir::{Alignment, Body, CallSite, Detail, Op, Opcode, TailCall, Use, Value};
use foldwright_rewrite::{Change, Editor, Facts};

use super::builder;
use super::non_null::is_non_null_here;
use crate::Scope;
use crate::edit::{convert, is_convertible};
use crate::module::{Attribute, AttributeKind, Slot};

/// Each new attribute copies the call's list, so a longer one is left alone.
pub(super) const MOST_ARGUMENTS: usize = 64;

/// Intrinsics that LLVM leaves as they are written, as they may be meant for any address.
const UNANNOTATED: [&str; 3] = ["llvm.objectsize", "llvm.masked.store", "llvm.va_end"];

/// `call f(p) --> call f(nonnull p)`
pub(super) fn annotate_arguments(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    user: Op,
) -> Option<Change> {
    let count =
        Some(scope.module.arguments(editor.body, user).len()).filter(|&it| it <= MOST_ARGUMENTS)?;
    for index in 0..count {
        let (body, argument) = (&*editor.body, editor.body.operand(user, index));
        if body.ty(argument).is_pointer()
            && !scope.module.call_has(body, user, Slot::Parameter(index), AttributeKind::NonNull)
            && is_non_null_here(scope, &editor.facts(), argument)
            && !scope.is_volatile(body, user)
            && !UNANNOTATED.iter().any(|name| scope.module.calls_intrinsic(body, user, name))
        {
            let non_null = Attribute::Flag(AttributeKind::NonNull);
            scope.add_argument_attribute(editor.body, Use { user, index }, non_null);
        }
    }
    Some(Change::Updated)
}

/// Gives the result of a call an attribute, in the place of any of its kind.
pub(super) fn add_result_attribute(scope: Scope<'_>, body: &mut Body, call: Op, new: Attribute) {
    if let Some(site) = body.call_site(call) {
        let attributes = scope.module.with_attribute(site.attributes, Slot::Result, new);
        body.set_detail(call, Detail::Call(CallSite { attributes, ..site }));
    }
}

/// States an alignment of a call's result, unless as much is stated.
pub(super) fn raise_result_alignment(
    scope: Scope<'_>,
    body: &mut Body,
    call: Op,
    known: Alignment,
) {
    let stated = scope.module.call_attribute(body, call, Slot::Result, AttributeKind::Align);
    if !matches!(stated, Some(&Attribute::Number(_, bytes)) if bytes >= known.bytes())
        && known > Alignment::ONE
    {
        add_result_attribute(
            scope,
            body,
            call,
            Attribute::Number(AttributeKind::Align, known.bytes()),
        );
    }
}

/// `call @malloc(8) --> call dereferenceable_or_null(8) @malloc(8)`
pub(super) fn annotate_allocation(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    call: Op,
) -> Option<Change> {
    let body = &mut *editor.body;
    let result = body.first_result(call).filter(|&it| body.ty(it).is_pointer())?;
    if let Some(bytes) = scope.object_size(body, result).filter(|&it| it > 0) {
        let kind = match scope.value_attribute(body, result, AttributeKind::NonNull) {
            Some(_) => AttributeKind::Dereferenceable,
            None => AttributeKind::DereferenceableOrNull,
        };
        add_result_attribute(scope, body, call, Attribute::Number(kind, bytes));
    }
    if let Some(alignment) = scope.allocation_alignment(body, call) {
        raise_result_alignment(scope, body, call, alignment);
    }
    Some(Change::Updated)
}

/// `y = call f(returned x); use(y) --> call f(returned x); use(x)`
pub(super) fn use_returned_argument(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    call: Op,
) -> Option<Change> {
    let body = &*editor.body;
    let is_free = !body.is_unused(call) && body.call_site(call)?.tail != TailCall::MustTail;
    let (argument, ty) =
        (is_free.then(|| scope.returned_argument(body, call))??, body.result_type(call));
    (body.ty(argument) == ty || is_convertible(scope, body.ty(argument), ty))
        .then(|| Change::Replace(convert(&mut builder(scope, editor), argument, ty)))
}

/// A number of bytes that a length is sure to reach.
pub(super) fn least_length(facts: &Facts<'_>, length: Value) -> u64 {
    let constant = |value| facts.int(value)?.to_u64();
    let chosen = || {
        let [_, yes, no] = facts.operands_of(length, Opcode::Select)?;
        constant(yes).min(constant(no))
    };
    constant(length).or_else(chosen).unwrap_or_else(|| facts.is_non_zero(length).into())
}

fn is_null_excluded(scope: Scope<'_>, body: &Body, Use { user, index }: Use) -> bool {
    body.ty(body.operand(user, index)).address_space().is_some_and(|it| !scope.is_null_valid(it))
        || scope.module.call_has(body, user, Slot::Parameter(index), AttributeKind::NonNull)
}

/// Says of an argument that the call accesses at least `bytes` bytes through it.
pub(super) fn note_accessed(scope: Scope<'_>, body: &mut Body, place: Use, bytes: u64) {
    if bytes == 0 {
        return;
    }
    let is_not_null = is_null_excluded(scope, body, place);
    for kind in
        [AttributeKind::NoUndef].into_iter().chain(is_not_null.then_some(AttributeKind::NonNull))
    {
        if !scope.module.call_has(body, place.user, Slot::Parameter(place.index), kind) {
            scope.add_argument_attribute(body, place, Attribute::Flag(kind));
        }
    }
    if is_not_null || bytes > 1 {
        note_dereferenceable(scope, body, place, bytes);
    }
}

/// Says of an argument that at least `bytes` bytes can be read there.
pub(super) fn note_dereferenceable(scope: Scope<'_>, body: &mut Body, place: Use, mut bytes: u64) {
    use AttributeKind::{Dereferenceable, DereferenceableOrNull};
    let Some(site) = body.call_site(place.user) else { return };
    let (slot, is_not_null) = (Slot::Parameter(place.index), is_null_excluded(scope, body, place));
    let stated = |kind| scope.module.attributes.at(site.attributes, slot).number(kind).unwrap_or(0);
    if is_not_null {
        bytes = bytes.max(stated(DereferenceableOrNull));
    }
    if stated(Dereferenceable) < bytes {
        if is_not_null {
            scope.drop_call_attributes(body, place.user, slot, &[DereferenceableOrNull]);
        }
        scope.add_argument_attribute(body, place, Attribute::Number(Dereferenceable, bytes));
    }
}
