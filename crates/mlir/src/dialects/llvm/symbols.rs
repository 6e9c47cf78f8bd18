//! Functions and globals: their syntax, their rules, and how to make them.

use foldwright_ir::{Region, Symbol, Type, TypeKind};

use super::attributes::{CONVENTION, LINKAGE, LINKED, UNNAMED_ADDRESS, VISIBILITY};
use super::syntax::{parse_optional_word, print_optional_word};
use super::types::{as_function, as_results};
use super::{Llvm, is_compatible};
use crate::definition::Inherent;
use crate::dialects::func::signature::{self, Signature};
use crate::model::{Attr, AttrData, Draft, MlirContext, OpRef};
use crate::text::{Parse, Parsed, Parser, Print, Printer};
use crate::verify::{Check, Verdict, ensure};

fn name_attr(context: &MlirContext, name: Symbol) -> Attr {
    context.make_attr(AttrData::String { text: name, ty: None })
}

/// An external `llvm.func`, which still needs its body.
pub fn function_draft(context: &MlirContext, name: Symbol, ty: Type) -> Draft {
    let named = Draft::new(Llvm::Func, &[], &[]).property("sym_name", name_attr(context, name));
    named.property("function_type", context.type_attr(ty))
}

/// An `llvm.mlir.global`, which still needs its body and any value.
pub fn global_draft(
    context: &MlirContext,
    name: Symbol,
    ty: Type,
    linkage: &str,
    address_space: u32,
) -> Draft {
    Draft::new(Llvm::Global, &[], &[])
        .property("sym_name", name_attr(context, name))
        .property("global_type", context.type_attr(ty))
        .property("linkage", LINKAGE.attr(context, linkage))
        .property("addr_space", context.int_attr(Type::I32, address_space.into()))
}

/// The words that may come before the name of a function, in order.
const FUNCTION_WORDS: [Inherent; 4] = [LINKED, VISIBILITY, UNNAMED_ADDRESS, CONVENTION];

fn set_unless_given(parser: &mut Parser<'_>, name: &'static str, value: Attr) {
    if parser.get(name).is_none() {
        parser.set(name, value);
    }
}

fn parse_name(parser: &mut Parser<'_>) -> Parsed<()> {
    set_unless_given(parser, UNNAMED_ADDRESS.name, parser.context.int_attr(Type::I64, 0));
    let name = parser.symbol_name()?;
    parser.set("sym_name", name_attr(parser.context, name));
    Ok(())
}

fn print_name(printer: &mut Printer<'_>, op: OpRef<'_>) {
    printer.text(" ");
    printer.symbol_name(op.symbol_name().expect("it is required"));
}

fn type_of(function: OpRef<'_>) -> (&[Type], Type, bool) {
    let ty =
        function.type_property("function_type").and_then(|ty| as_function(function.context, ty));
    ty.unwrap_or((&[], Type::VOID, false))
}

pub(super) fn parse_function(parser: &mut Parser<'_>) -> Parsed<Parse> {
    FUNCTION_WORDS.iter().try_for_each(|word| parse_optional_word(parser, word))?;
    parse_name(parser)?;
    let (context, signature) = (parser.context, Signature::parse(parser, true)?);
    let result = match signature.results[..] {
        [] => Type::VOID,
        [only] => only,
        _ => return parser.op_error("expects at most one result"),
    };
    let ty = TypeKind::Function {
        result,
        parameters: &signature.inputs,
        variadic: signature.is_variadic,
    };
    parser.set("function_type", context.type_attr(context.intern_type(ty)));
    parser.attr_dict_with_keyword()?;
    signature.parse_body(parser)
}

pub(super) fn print_function(printer: &mut Printer<'_>, op: OpRef<'_>) -> Print {
    FUNCTION_WORDS.iter().for_each(|word| print_optional_word(printer, op, word));
    print_name(printer, op);
    let (parameters, result, is_variadic) = type_of(op);
    signature::print(printer, op, parameters, is_variadic, as_results(&result));
    let spelled = ["sym_name", "function_type", "arg_attrs", "res_attrs"];
    printer.attr_dict_with_keyword(op, &[spelled, FUNCTION_WORDS.map(|word| word.name)].concat());
    signature::print_body(printer, op)
}

/// Whether a function may have this linkage.
pub fn suits_function(linkage: &str, has_body: bool) -> bool {
    if has_body { linkage != "common" } else { matches!(linkage, "external" | "extern_weak") }
}

fn has_body(check: &Check<'_>) -> bool {
    check.nested_body().is_some_and(|id| check.module.body(id).first_block(Region::ROOT).is_some())
}

pub(super) fn verify_function(check: &Check<'_>) -> Verdict {
    let (context, (parameters, result, _)) = (check.context, type_of(check.view));
    let mut types = parameters.iter().chain(as_results(&result));
    ensure!(
        types.all(|&ty| is_compatible(context, ty)),
        "expects arguments and results of the LLVM dialect's types"
    );
    let linkage = check.property(LINKED.name).and_then(|attr| LINKAGE.case(context, attr));
    let is_linked = linkage.is_some_and(|case| suits_function(case, has_body(check)));
    ensure!(
        is_linked,
        "cannot have 'common' linkage, and with no body needs 'external' or 'extern_weak'"
    );
    signature::verify(check, parameters, as_results(&result))
}

pub(super) fn verify_return(check: &Check<'_>) -> Verdict {
    let result = match check.owner.type_property("global_type") {
        Some(ty) => ty,
        None if check.owner.kind() == Llvm::Func => type_of(check.owner).1,
        None => return Ok(()),
    };
    check.same_types(
        "operands and results",
        check.operand_types(),
        as_results(&result).iter().copied(),
    )
}

/// The words of a global's two switches, and their attributes.
const THREAD_LOCAL: (&str, &str) = ("thread_local", "thread_local_");
const CONSTANT: (&str, &str) = ("constant", "constant");

/// The type of a global that holds a string, which need not be written.
fn string_type(context: &MlirContext, value: Option<Attr>) -> Option<Type> {
    Some(context.array_type(Type::I8, context.text(context.as_string(value?)?).len() as u64))
}

pub(super) fn parse_global(parser: &mut Parser<'_>) -> Parsed<Parse> {
    let context = parser.context;
    let parse_switch = |parser: &mut Parser<'_>, (word, name)| {
        if parser.eat(word) {
            parser.set(name, context.unit_attr());
        }
    };
    parse_optional_word(parser, &LINKED)?;
    parse_optional_word(parser, &VISIBILITY)?;
    parse_switch(parser, THREAD_LOCAL);
    parse_optional_word(parser, &UNNAMED_ADDRESS)?;
    parse_switch(parser, CONSTANT);
    parse_name(parser)?;
    parser.expect("(")?;
    if !parser.sees(")") {
        let value = parser.attribute()?;
        parser.set("value", value);
    }
    parser.expect(")")?;
    parser.attr_dict()?;
    set_unless_given(parser, "addr_space", context.int_attr(Type::I32, 0));
    let ty = match string_type(context, parser.get("value")) {
        Some(ty) if !parser.sees(":") => ty,
        _ => parser.colon_type()?,
    };
    parser.set("global_type", context.type_attr(ty));
    Signature::default().parse_body(parser)
}

pub(super) fn print_global(printer: &mut Printer<'_>, op: OpRef<'_>) -> Print {
    let print_switch = |printer: &mut Printer<'_>, (word, name)| {
        if op.property(name).is_some() {
            printer.text(" ");
            printer.text(word);
        }
    };
    printer.text(" ");
    printer.property(op, &LINKED);
    print_optional_word(printer, op, &VISIBILITY);
    print_switch(printer, THREAD_LOCAL);
    print_optional_word(printer, op, &UNNAMED_ADDRESS);
    print_switch(printer, CONSTANT);
    print_name(printer, op);
    printer.text("(");
    op.property("value").into_iter().for_each(|value| printer.attr(value));
    printer.text(")");
    let words = [LINKED.name, VISIBILITY.name, UNNAMED_ADDRESS.name, THREAD_LOCAL.1, CONSTANT.1];
    printer.attr_dict(op, &[&words[..], &["sym_name", "global_type", "value"]].concat());
    if string_type(op.context, op.property("value")).is_none() {
        printer.text(" : ");
        printer.ty(op.type_property("global_type").expect("it is required"));
    }
    signature::print_body(printer, op)
}

pub(super) fn verify_global(check: &Check<'_>) -> Verdict {
    let (context, value) = (check.context, check.property("value"));
    let ty = check.type_property("global_type").expect("it is required");
    ensure!(is_compatible(context, ty), "expects a type of the LLVM dialect");
    ensure!(
        string_type(context, value).is_none_or(|it| it == ty),
        "expects an array of as many bytes as its string has"
    );
    ensure!(value.is_none() || !has_body(check), "cannot have both a value and a region");
    signature::verify(check, &[], &[])
}

pub(super) fn verify_address(check: &Check<'_>) -> Verdict {
    let (context, name) = (check.context, check.property("global_name").expect("it is required"));
    if check
        .symbols
        .resolve(context, check.body_id, name)
        .is_some_and(|it| it.kind.is_unknown() || it.kind == Llvm::Func)
    {
        return Ok(());
    }
    let space = check
        .symbol(name, Llvm::Global)?
        .and_then(|it| context.as_i64(it.property(context, "addr_space")?));
    ensure!(
        space.is_none_or(|it| Some(it) == check.result_type().address_space().map(i64::from)),
        "expects a pointer in the address space of the global"
    );
    Ok(())
}
