//! The syntax and the rules of `llvm.call`, and operand bundles.

use foldwright_ir::Type;

use super::Llvm;
use super::attributes::{BUNDLE_SIZES, BUNDLE_TAGS, CONVENTION, TAIL_CALL};
use super::syntax::{parse_optional_word, print_optional_word};
use super::types::{as_function, as_results};
use crate::definition::{Hook, Inherent, Slot};
use crate::dialects::func::signature::{
    ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES, Signature, attributes_of,
};
use crate::model::{Attr, OpRef, Types};
use crate::text::{Operands, Parsed, Parser, Printer};
use crate::verify::{Check, Verdict, ensure};

/// ` fastcc tail @callee(%argument)`, or with an operand for the callee.
pub(super) const CALLEE: Hook = Hook {
    parse: parse_callee,
    print: print_callee,
    covers: &["callee", CONVENTION.name, TAIL_CALL.name],
};
/// ` ["tag"(%operand : type), ...]` for operand group 1, or nothing.
pub(super) const BUNDLES: Hook = Hook {
    parse: parse_bundles,
    print: print_bundles,
    covers: &[BUNDLE_SIZES.name, BUNDLE_TAGS.name],
};
/// `(type {attributes}) -> type`, after the type of a callee that is an operand.
pub(super) const TYPES: Hook = Hook {
    parse: parse_types,
    print: print_types,
    covers: &[ARGUMENT_ATTRIBUTES.name, RESULT_ATTRIBUTES.name],
};

/// How many operands come before the arguments.
fn callee_operands(call: OpRef<'_>) -> usize {
    call.property("callee").is_none().into()
}

fn parse_callee(parser: &mut Parser<'_>) -> Parsed<()> {
    parse_optional_word(parser, &CONVENTION)?;
    parse_optional_word(parser, &TAIL_CALL)?;
    let mut operands = Operands::new();
    if parser.sees("%") {
        operands.push(parser.operand()?);
    } else {
        let name = parser.symbol_name()?;
        parser.set("callee", parser.context.symbol_ref(name));
    }
    operands.extend(parser.operands_in("(", ")")?);
    parser.set_group(0, operands);
    Ok(())
}

fn print_callee(printer: &mut Printer<'_>, op: OpRef<'_>) {
    print_optional_word(printer, op, &CONVENTION);
    print_optional_word(printer, op, &TAIL_CALL);
    printer.text(" ");
    match op.property("callee") {
        Some(name) => printer.attr(name),
        None => printer.value(op.operand(0)),
    }
    printer.text("(");
    printer.values(&op.group(0)[callee_operands(op)..]);
    printer.text(")");
}

fn parse_bundles(parser: &mut Parser<'_>) -> Parsed<()> {
    if !parser.sees("[") {
        return Ok(());
    }
    let context = parser.context;
    let (mut tags, mut sizes, mut operands, mut types) =
        (Vec::new(), Vec::new(), Operands::new(), Types::new());
    parser.bracketed("[", "]", |parser| {
        tags.push(context.string_attr(&parser.string()?));
        parser.expect("(")?;
        let members = parser.operands()?;
        if !members.is_empty() {
            parser.expect(":")?;
            types.extend(parser.type_list()?);
        }
        sizes.push(members.len() as i64);
        operands.extend(members);
        parser.expect(")")
    })?;
    if !tags.is_empty() {
        parser.set(BUNDLE_TAGS.name, context.array_attr(&tags));
    }
    parser.set(BUNDLE_SIZES.name, context.dense_array(Type::I32, &sizes));
    parser.set_group(1, operands);
    parser.set_types(Slot::Operand(1), types);
    Ok(())
}

fn bundle_tags(op: OpRef<'_>) -> &[Attr] {
    op.property(BUNDLE_TAGS.name).and_then(|tags| op.context.as_array(tags)).unwrap_or_default()
}

fn print_bundles(printer: &mut Printer<'_>, op: OpRef<'_>) {
    if bundle_tags(op).is_empty() {
        return;
    }
    let mut rest = op.group(1);
    printer.text(" [");
    printer.list(
        bundle_tags(op).iter().zip(op.array_property(BUNDLE_SIZES.name)),
        |printer, (&tag, &size)| {
            let members = rest.split_off(..size as usize).expect("it is verified");
            printer.attr(tag);
            printer.text("(");
            printer.values(members);
            printer.text(if members.is_empty() { "" } else { " : " });
            printer.types(op.types(members));
            printer.text(")");
        },
    );
    printer.text("]");
}

fn parse_types(parser: &mut Parser<'_>) -> Parsed<()> {
    let mut types = Types::new();
    if parser.get("callee").is_none() {
        types.push(parser.ty()?);
        parser.expect(",")?;
    }
    let signature = Signature::parse(parser, false)?;
    types.extend(signature.inputs);
    parser.set_types(Slot::Operand(0), types);
    parser.set_types(Slot::Result(0), signature.results);
    Ok(())
}

fn print_types(printer: &mut Printer<'_>, op: OpRef<'_>) {
    let (callee, arguments) = op.group(0).split_at(callee_operands(op));
    printer.types(op.types(callee));
    printer.text(if callee.is_empty() { "" } else { ", " });
    print_with_attributes(printer, op, op.types(arguments), ARGUMENT_ATTRIBUTES);
    printer.text(" -> ");
    if op.result_types().len() == 1 && attributes_of(op, RESULT_ATTRIBUTES, 0).is_empty() {
        printer.ty(op.result_type());
    } else {
        print_with_attributes(printer, op, op.result_types(), RESULT_ATTRIBUTES);
    }
}

fn print_with_attributes(
    printer: &mut Printer<'_>,
    op: OpRef<'_>,
    types: impl Iterator<Item = Type>,
    inherent: Inherent,
) {
    printer.text("(");
    printer.list(types.enumerate(), |printer, (index, ty)| {
        printer.ty(ty);
        printer.entries(" ", attributes_of(op, inherent, index));
    });
    printer.text(")");
}

pub(super) fn verify_bundles(check: &Check<'_>) -> Verdict {
    let (tags, sizes) = (bundle_tags(check.view), check.array_property(BUNDLE_SIZES.name));
    let are_named =
        tags.len() == sizes.len() && tags.iter().all(|&tag| check.context.as_string(tag).is_some());
    ensure!(are_named, "expects a string as the tag of each operand bundle");
    let adds_up = sizes.iter().all(|&size| size >= 0)
        && sizes.iter().sum::<i64>() == check.group(1).len() as i64;
    ensure!(adds_up, "'{}' does not match the operands", BUNDLE_SIZES.name);
    Ok(())
}

pub(super) fn verify_call(check: &Check<'_>) -> Verdict {
    verify_bundles(check)?;
    let (context, operands) = (check.context, check.group(0));
    let Some(name) = check.property("callee") else {
        ensure!(
            operands.first().is_some_and(|&it| check.body.ty(it).is_pointer()),
            "expects a pointer as its callee"
        );
        return Ok(());
    };
    // An alias or an indirect function is an operation that the table lacks.
    if check.symbols.resolve(context, check.body_id, name).is_some_and(|it| it.kind.is_unknown()) {
        return Ok(());
    }
    let ty = check
        .symbol(name, Llvm::Func)?
        .and_then(|it| context.as_type(it.property(context, "function_type")?));
    let Some((parameters, result, is_variadic)) = ty.and_then(|ty| as_function(context, ty)) else {
        return Ok(());
    };
    ensure!(
        !is_variadic || check.property("var_callee_type").is_some(),
        "needs 'vararg(...)' to call a variadic function"
    );
    let fixed =
        if is_variadic { &operands[..parameters.len().min(operands.len())] } else { operands };
    check.same_types(
        "operands and callee parameters",
        check.types(fixed),
        parameters.iter().copied(),
    )?;
    check.same_types(
        "results and callee results",
        check.result_types(),
        as_results(&result).iter().copied(),
    )
}
