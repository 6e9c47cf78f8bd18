//! The `func` dialect to the `llvm` dialect.
//!
//! A function is converted in two places that share only its [`Signature`]: the operation in the
//! module's body, and the arguments in its own.

mod calls;
mod signature;
mod wrappers;

use foldwright_ir::{Op, Region, Type};

use self::signature::Signature;
use super::conversion::{Lowered, Lowering, Values};
use crate::dialects::{Func, Llvm, llvm};
use crate::model::{Attr, Declaration, Draft, Entries, MlirContext, NamedAttr};

pub(super) fn lower(lowering: &mut Lowering<'_>, op: Op, kind: Func) -> Lowered {
    match kind {
        Func::Func => function(lowering, op),
        Func::Return => calls::lower_return(lowering, op),
        Func::Call | Func::CallIndirect => calls::lower_call(lowering, op),
        Func::Constant => address(lowering, op),
    }
}

/// A function that stays as it is has no address.
fn address(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    let (site, reference) = (lowering.site, lowering.op(op).constant()?);
    if let Some(&function) = site.symbols.resolve(lowering.context, site.body, reference) {
        Signature::of(lowering, function)?;
    }
    let draft = Draft::new(Llvm::AddressOf, &[], &[Type::PTR]).property("global_name", reference);
    lowering.replace_with(op, draft.attributes(lowering.op(op).attributes_attr()))
}

/// Converts the arguments of the function whose body is being lowered.
pub(super) fn lower_arguments(lowering: &mut Lowering<'_>) -> Lowered {
    let signature = Signature::of(lowering, lowering.site.owner)?;
    let Some(entry) = lowering.body.first_block(Region::ROOT) else {
        return signature.has_c_interface.then(|| wrappers::forward_to_c(lowering, &signature));
    };
    let (old_arguments, mut arguments) =
        (Values::from_slice(lowering.body.arguments(entry)), Values::new());
    for (old, types) in old_arguments.into_iter().zip(&signature.parts) {
        let ty = lowering.ty(old);
        if types[..] == [ty] {
            arguments.push(old);
            continue;
        }
        let parts: Values = types.iter().map(|&ty| lowering.argument_like(old, ty)).collect();
        match lowering.context.as_memref(ty) {
            Some(_) => lowering.replace_by_parts(old, &parts),
            None => lowering.replace_value(old, parts[0]),
        }
        arguments.extend(parts);
    }
    lowering.body.set_arguments(entry, &arguments);
    Some(())
}

fn function(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    let context = lowering.context;
    let declaration = Declaration::of(lowering.site.body, lowering.op(op));
    let signature = Signature::of(lowering, declaration)?;
    if signature.has_c_interface && signature.is_variadic {
        return lowering.fail(lowering.op(op).error("is variadic, and so can have no C interface"));
    }
    let is_external = lowering.site.is_external(declaration);
    let mut draft = function_draft(
        context,
        declaration,
        llvm::function_draft(context, signature.name, signature.ty),
    );
    draft = draft.property("linkage", linkage(lowering, op, &signature, is_external)?);
    if context.find(declaration.attributes(context), "llvm.readnone").is_some() {
        draft = draft.property(
            "memory_effects",
            context.dialect_attr("llvm", llvm::NO_MEMORY_EFFECTS.as_bytes()),
        );
    }
    draft
        .properties
        .extend(argument_attributes(lowering, declaration, &signature).map(|it| ("arg_attrs", it)));
    let result_attributes =
        declaration.property(context, "res_attrs").filter(|_| signature.results.len() == 1);
    draft.properties.extend(result_attributes.map(|it| ("res_attrs", it)));
    lowering.insert(draft.body(declaration.body?));
    if signature.has_c_interface {
        wrappers::add_c_interface(lowering, declaration, &signature, is_external);
    }
    lowering.replace(op, &[])
}

/// The linkage that `llvm.linkage` states. A declaration with a C interface gets a private body.
fn linkage(
    lowering: &mut Lowering<'_>,
    op: Op,
    signature: &Signature<'_>,
    is_external: bool,
) -> Option<Attr> {
    let context = lowering.context;
    let case = match lowering.op(op).attribute("llvm.linkage") {
        _ if signature.has_c_interface && is_external => Some("private"),
        Some(stated) => llvm::LINKAGE.case(context, stated),
        None => Some("external"),
    };
    match case.filter(|case| llvm::suits_function(case, !is_external || signature.has_c_interface))
    {
        Some(case) => Some(llvm::LINKAGE.attr(context, case)),
        None => lowering
            .fail(lowering.op(op).error("has an 'llvm.linkage' that such a function cannot have")),
    }
}

/// Gives an `llvm.func` the visibility and the attributes of the function that it comes from.
fn function_draft(context: &MlirContext, source: Declaration, mut draft: Draft) -> Draft {
    const CONSUMED: [&[u8]; 4] = [b"linkage", b"llvm.linkage", b"func.varargs", b"llvm.readnone"];
    draft
        .properties
        .extend(source.property(context, "sym_visibility").map(|it| ("sym_visibility", it)));
    let mut discardable = Entries::new();
    for &entry in source.attributes(context) {
        let name = context.text(entry.name);
        match Llvm::Func.info().find_inherent(name) {
            _ if CONSUMED.contains(&name) => {}
            Some(inherent) => draft.properties.push((inherent.name, entry.value)),
            None => discardable.push(entry),
        }
    }
    draft.attributes(context.dictionary_if_any(discardable))
}

/// The attributes of the new arguments. A memref that is passed in several parts loses its own.
fn argument_attributes(
    lowering: &mut Lowering<'_>,
    source: Declaration,
    signature: &Signature<'_>,
) -> Option<Attr> {
    let context = lowering.context;
    let given = context.as_array(source.property(context, "arg_attrs")?)?;
    let (empty, mut converted) = (context.dictionary(Entries::new()), Vec::new());
    for (&dictionary, parts) in given.iter().zip(&signature.parts) {
        let kept =
            if parts.len() == 1 { with_converted_types(lowering, dictionary) } else { empty };
        converted.extend(parts.iter().map(|_| kept));
    }
    converted.iter().any(|&dictionary| dictionary != empty).then(|| context.array_attr(&converted))
}

/// Converts the types in the attributes that say what a pointer points to.
fn with_converted_types(lowering: &mut Lowering<'_>, dictionary: Attr) -> Attr {
    const POINTEES: [&[u8]; 4] = [b"llvm.byval", b"llvm.byref", b"llvm.sret", b"llvm.inalloca"];
    let context = lowering.context;
    let convert = |&entry: &NamedAttr| {
        let pointee =
            context.as_type(entry.value).filter(|_| POINTEES.contains(&context.text(entry.name)));
        let converted = pointee.and_then(|ty| lowering.convert(ty));
        converted.map_or(entry, |ty| NamedAttr { value: context.type_attr(ty), ..entry })
    };
    context.dictionary(context.entries(Some(dictionary)).iter().map(convert).collect())
}
