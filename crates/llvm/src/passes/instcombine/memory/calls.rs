//! What a call can be told of its pointer arguments, and `llvm.objectsize`.

use foldwright_ir::{Body, CallSite, Detail, Op, Use, Value};
use foldwright_num::Int;
use foldwright_rewrite::{Change, Editor};

use crate::Scope;
use crate::module::{Attribute, AttributeKind, Slot};

/// `call f(p) --> call f(nonnull p)`
pub(super) fn annotate_arguments(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    user: Op,
) -> Option<Change> {
    /// Each new attribute copies the call's list, so a longer one is left alone.
    const MOST_ARGUMENTS: usize = 64;
    let count =
        Some(scope.module.arguments(editor.body, user).len()).filter(|&it| it <= MOST_ARGUMENTS)?;
    for index in 0..count {
        let argument = editor.body.operand(user, index);
        let has = |kind| scope.module.call_has(editor.body, user, Slot::Parameter(index), kind);
        if editor.body.ty(argument).is_pointer()
            && !has(AttributeKind::NonNull)
            && editor.facts().is_non_zero(argument)
        {
            scope.add_argument_attribute(
                editor.body,
                Use { user, index },
                Attribute::Flag(AttributeKind::NonNull),
            );
        }
    }
    Some(Change::Updated)
}

/// `call @malloc(8) --> call dereferenceable_or_null(8) @malloc(8)`
pub(super) fn annotate_allocation(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    call: Op,
) -> Option<Change> {
    let body = &mut *editor.body;
    let result = body.first_result(call).filter(|&it| body.ty(it).is_pointer())?;
    let (bytes, site) =
        (scope.object_size(body, result).filter(|&it| it > 0)?, body.call_site(call)?);
    let kind = match scope.value_attribute(body, result, AttributeKind::NonNull) {
        Some(_) => AttributeKind::Dereferenceable,
        None => AttributeKind::DereferenceableOrNull,
    };
    let attributes =
        scope.module.with_attribute(site.attributes, Slot::Result, Attribute::Number(kind, bytes));
    body.set_detail(call, Detail::Call(CallSite { attributes, ..site }));
    Some(Change::Updated)
}

/// Says of an argument that the call accesses at least `bytes` bytes through it.
pub(super) fn annotate_accessed(scope: Scope<'_>, body: &mut Body, place: Use, bytes: u64) {
    let Some(site) = body.call_site(place.user) else { return };
    let stated = scope.module.attributes.at(site.attributes, Slot::Parameter(place.index));
    let space = body.ty(body.operand(place.user, place.index)).address_space();
    if stated.number(AttributeKind::Dereferenceable).unwrap_or(0) < bytes
        && space.is_some_and(|it| !scope.is_null_valid(it))
    {
        let flags = [AttributeKind::NoUndef, AttributeKind::NonNull].map(Attribute::Flag);
        for attribute in
            flags.into_iter().chain([Attribute::Number(AttributeKind::Dereferenceable, bytes)])
        {
            scope.add_argument_attribute(body, place, attribute);
        }
    }
}

/// `objectsize(gep(@g, 4)) --> size - 4`
pub(super) fn known_object_size(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    call: Op,
) -> Option<Change> {
    let body = &*editor.body;
    let width = body.result_type(call).int_width()?;
    scope.module.calls_intrinsic(body, call, "llvm.objectsize").then_some(())?;
    let address = scope.strip_constant_offsets(body, body.operand(call, 0));
    let is_null_empty =
        body.operand(call, 2) == Value::FALSE && body.ty(address.base).address_space() == Some(0);
    let size = match scope.context.is_zero(address.base) {
        true => is_null_empty.then_some(0)?,
        false => scope.object_size(body, address.base)?,
    };
    let rest = u64::try_from(address.offset).map_or(0, |offset| size.saturating_sub(offset));
    (Int::new(64, rest).active_bits() <= width)
        .then(|| Change::Replace(scope.context.int(Int::new(width, rest))))
}
