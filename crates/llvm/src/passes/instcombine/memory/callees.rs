//! Direct calls that do not call a function as it is defined.

use foldwright_ir::{
    AttributeList, Body, CallSite, Detail, NewOp, Op, Opcode, TailCall, Type, TypeKind, Value,
};
use foldwright_rewrite::{Change, Editor};
use smallvec::SmallVec;

use super::arguments::MOST_ARGUMENTS;
use super::builder;
use crate::Scope;
use crate::edit::{convert, is_convertible};
use crate::module::{AttachmentKind, AttributeKind, AttributeSetId, Function, Slot};

/// The attributes that change how a value is passed, or where it is.
const PASSING: [AttributeKind; 6] = {
    use AttributeKind::*;
    [ByRef, ByVal, InAlloca, Preallocated, Sret, SwiftError]
};

/// Whether a cast gives a value of one type as the other, in the same bits.
fn is_same_bits(scope: Scope<'_>, one: Type, other: Type) -> bool {
    let is_address = |ty| scope.context.scalar(ty).is_pointer();
    let is_plain_cast = match (is_address(one), is_address(other)) {
        (false, false) => true,
        (true, true) => false,
        _ => one.is_pointer() && other.is_int() || one.is_int() && other.is_pointer(),
    };
    one == other || is_plain_cast && is_convertible(scope, one, other)
}

/// The attributes of a call for a place whose type changes, unless one says how to extend the value.
fn retyped(scope: Scope<'_>, list: AttributeList, slot: Slot) -> Option<AttributeSetId> {
    let set = scope.module.attributes.at(list, slot);
    let kept = [AttributeKind::InReg, AttributeKind::NoUndef].map(|it| set.get(it).cloned());
    (!set.has(AttributeKind::ZeroExt) && !set.has(AttributeKind::SignExt))
        .then(|| scope.module.attribute_set(&Vec::from_iter(kept.into_iter().flatten())))
}

/// Whether the caller's way of calling may be traded for the callee's own.
fn may_adapt(scope: Scope<'_>, site: CallSite, callee: &Function, places: usize) -> bool {
    let at = |list, slot| scope.module.attributes.at(list, slot);
    let own = at(callee.attributes, Slot::Function);
    let is_passed_plainly = |index| {
        let sets =
            [site.attributes, callee.attributes].map(|list| at(list, Slot::Parameter(index)));
        !PASSING.iter().any(|&kind| sets.iter().any(|set| set.has(kind)))
    };
    // These may read arguments that their type does not mention.
    let sees_registers =
        own.has(AttributeKind::Naked) || own.text(scope.context.symbol(b"thunk")).is_some();
    callee.has_body
        && !sees_registers
        && site.tail != TailCall::MustTail
        && site.convention == callee.convention
        && !at(site.attributes, Slot::Function).has(AttributeKind::AllocSize)
        && places <= MOST_ARGUMENTS
        && (0..places).all(is_passed_plainly)
}

/// `call void @f(i32 1, i32 2) --> call void @f(i32 1)`, where `@f` is defined with one parameter.
/// Arguments that are missing become zero, and those of another type are cast.
pub(super) fn call_as_defined(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    call: Op,
) -> Option<Change> {
    let body = &*editor.body;
    let (site, global) =
        (body.call_site(call)?, scope.module.global_at(*body.operands(call).last()?)?);
    let signature = Some(global.value_type).filter(|&it| it != site.signature)?;
    let TypeKind::Function { result, parameters, variadic } = scope.context.kind(signature) else {
        return None;
    };
    let (arguments, wanted) = (scope.module.arguments(body, call), body.result_type(call));
    let is_result_fit = wanted == result
        || body.is_unused(call) && !scope.context.is_aggregate(result)
        || body.opcode(call) == Opcode::Call && is_same_bits(scope, result, wanted);
    let is_fit =
        may_adapt(scope, site, global.as_function()?, arguments.len().max(parameters.len()))
            && !global.linkage.is_interposable()
            && is_result_fit
            && arguments
                .iter()
                .zip(parameters)
                .all(|(&it, &ty)| is_same_bits(scope, body.ty(it), ty))
            && parameters
                .iter()
                .skip(arguments.len())
                .all(|&ty| scope.context.scalar(ty).is_int() || ty.is_pointer() || ty.is_float());
    is_fit.then_some(())?;

    // What is passed beyond the parameters is promoted, as C does.
    let promoted = |&it: &Value| {
        if body.ty(it).int_width().is_some_and(|width| width < 32) {
            Type::I32
        } else {
            body.ty(it)
        }
    };
    let extra = arguments.iter().skip(parameters.len()).filter(|_| variadic).map(promoted);
    let types: SmallVec<[Type; 4]> = parameters.iter().copied().chain(extra).collect();
    let attributes = adapted_attributes(scope, body, call, (&types, result))?;
    let (arguments, rest) = (arguments.to_vec(), body.operands(call)[arguments.len()..].to_vec());
    let (targets, opcode) = (body.op_blocks(call).to_vec(), body.opcode(call));
    let mut builder = builder(scope, editor);
    let adapt = |(index, &ty): (usize, &Type)| match arguments.get(index) {
        Some(&argument) if index < parameters.len() => convert(&mut builder, argument, ty),
        Some(&argument) => builder.cast(Opcode::ZExt, argument, ty),
        None => scope.context.zero(ty),
    };
    let operands: Vec<Value> = types.iter().enumerate().map(adapt).chain(rest).collect();
    let detail = Detail::Call(CallSite { signature, attributes, ..site });
    let new = builder.op(NewOp::new(opcode, &operands).detail(detail).blocks(&targets), result);
    scope.copy_attachments(builder.body, new, call, &[AttachmentKind::Prof]);
    if !builder.body.is_unused(call) {
        let value = builder.body.result(new);
        let value = if wanted == result { value } else { convert(&mut builder, value, wanted) };
        editor.body.replace_all_uses(editor.body.result(call), value);
    }
    Some(editor.erase(call))
}

/// The attributes of `call` for these types of arguments and result.
fn adapted_attributes(
    scope: Scope<'_>,
    body: &Body,
    call: Op,
    (types, result): (&[Type], Type),
) -> Option<AttributeList> {
    let (table, old) = (&scope.module.attributes, body.call_site(call)?.attributes);
    let mut new =
        table.with_set(AttributeList::EMPTY, Slot::Function, table.id_at(old, Slot::Function));
    if result == body.result_type(call) {
        new = table.with_set(new, Slot::Result, table.id_at(old, Slot::Result));
    } else if !body.is_unused(call) {
        new = table.with_set(new, Slot::Result, retyped(scope, old, Slot::Result)?);
    }
    for (index, (&argument, &ty)) in
        scope.module.arguments(body, call).iter().zip(types).enumerate()
    {
        let slot = Slot::Parameter(index);
        let set = if body.ty(argument) == ty {
            table.id_at(old, slot)
        } else {
            retyped(scope, old, slot)?
        };
        new = scope.module.without_attributes(
            table.with_set(new, slot, set),
            slot,
            &[AttributeKind::Returned],
        );
    }
    Some(new)
}

/// `call @f() ["kcfi"(i32 1)] --> call @f()`: only an indirect call has its target's type checked.
pub(super) fn drop_type_check(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    call: Op,
) -> Option<Change> {
    let body = &mut *editor.body;
    let site = body.call_site(call).filter(|site| site.bundles.is_some())?;
    let callee =
        *body.operands(call).last().filter(|_| scope.module.callee(body, call).is_some())?;
    scope
        .module
        .bundles(body, call)
        .all(|it| scope.context.text(it.tag) == b"kcfi")
        .then_some(())?;
    let operands = [scope.module.arguments(body, call), &[callee]].concat();
    body.set_operands(call, &operands);
    body.set_detail(call, Detail::Call(CallSite { bundles: None, ..site }));
    Some(Change::Updated)
}
