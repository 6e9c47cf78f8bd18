//! The `func` dialect: functions, calls and returns.

pub(crate) mod folds;
pub mod signature;

use foldwright_ir::Type;

use self::signature::{ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES, Signature};
use super::{OpKind, operations};
use crate::definition::Slot::Operand;
use crate::definition::TypeRule::{Any, Is};
use crate::definition::{
    AttrClass, AttrRule, Blocks, Hook, Inherent, OpInfo, Slot, Traits, TypeClass, many, one,
};
use crate::model::{Attr, AttrData, MlirContext, OpRef, Types};
use crate::text::{Parse, Parsed, Parser, Print, Printer};
use crate::verify::{Check, Verdict, ensure};

operations! {
    /// The operations of the `func` dialect.
    Func "func" {
        Func "func" => OpInfo::new(FUNCTION_TRAITS)
            .regions(&[Blocks::Any])
            .inherent(&[
                Inherent::required("sym_name", AttrRule::SymbolName),
                Inherent::required("function_type", AttrRule::Is(&FUNCTION_TYPE)),
                Inherent::optional("sym_visibility", AttrRule::String),
                ARGUMENT_ATTRIBUTES,
                RESULT_ATTRIBUTES,
                NO_INLINE,
            ])
            .default_dialect("func")
            .custom(parse_function, print_function)
            .verify(verify_function);
        Return "return" => OpInfo::new(Traits::PURE.union(Traits::TERMINATOR))
            .operands(&[many(Any)])
            .parents(&[OpKind::Func(Func::Func)])
            .syntax("$attrs{ $0 : $t0}")
            .verify(verify_return);
        Call "call" => OpInfo::new(Traits::empty())
            .operands(&[many(Any)])
            .results(&[many(Any)])
            .inherent(&[Inherent::required("callee", AttrRule::FlatSymbol), ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES, NO_INLINE])
            .syntax(" $callee($0)$attrs : $fn0")
            .verify(verify_call);
        CallIndirect "call_indirect" => OpInfo::new(Traits::empty())
            .operands(&[one(Is(&FUNCTION)), many(Any)])
            .results(&[many(Any)])
            .inherent(&[ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES])
            .syntax(" $0($1)$attrs : $t0$&0")
            .hooks(&[Hook { parse: infer_from_callee, print: |_, _| {}, covers: &[] }])
            .verify(|check| verify_against(check, check.operand_type(0), 1));
        Constant "constant" => OpInfo::new(Traits::PURE)
            .opcode(foldwright_ir::Opcode::Constant)
            .results(&[one(Any)])
            .inherent(&[Inherent::required("value", AttrRule::FlatSymbol)])
            .syntax("$attrs $value : $r0")
            .result_names(|_, names| names.each(&["f"]))
            .verify(verify_constant);
    }
}

/// The traits of a function of any dialect.
pub const FUNCTION_TRAITS: Traits = Traits::ISOLATED
    .union(Traits::FUNCTION)
    .union(Traits::SYMBOL)
    .union(Traits::AFFINE_SCOPE)
    .union(Traits::ALLOCATION_SCOPE);

const NO_INLINE: Inherent = Inherent::optional("no_inline", AttrRule::Unit);
const FUNCTION: TypeClass = TypeClass {
    description: "a function type",
    accepts: |context, ty| context.as_signature(ty).is_some(),
};
const FUNCTION_TYPE: AttrClass = AttrClass {
    description: "a function type",
    accepts: |context, attr| signature_in(context, Some(attr)).is_some(),
};

/// The inputs and results that a function's `function_type` attribute gives.
pub fn signature_in(
    context: &MlirContext,
    function_type: Option<Attr>,
) -> Option<(&[Type], &[Type])> {
    context.as_signature(context.as_type(function_type?)?)
}

/// The inputs and results of a `func.func`.
pub fn signature_of(function: OpRef<'_>) -> (&[Type], &[Type]) {
    signature_in(function.context, function.property("function_type")).unwrap_or_default()
}

fn parse_function(parser: &mut Parser<'_>) -> Parsed<Parse> {
    let context = parser.context;
    if matches!(parser.peek_word(), b"public" | b"private" | b"nested") {
        let visibility = context.string_attr(parser.word());
        parser.set("sym_visibility", visibility);
    }
    let text = parser.symbol_name()?;
    parser.set("sym_name", context.make_attr(AttrData::String { text, ty: None }));
    let signature = Signature::parse(parser, false)?;
    parser.set(
        "function_type",
        context.type_attr(context.signature_type(&signature.inputs, &signature.results)),
    );
    let visibility = parser.get("sym_visibility");
    parser.attr_dict_with_keyword()?;
    if parser.get("sym_visibility") != visibility {
        return parser.op_error("takes its visibility as a keyword before its name");
    }
    signature.parse_body(parser)
}

fn print_function(printer: &mut Printer<'_>, op: OpRef<'_>) -> Print {
    let context = op.context;
    printer.text(" ");
    if let Some(visibility) = op.property("sym_visibility").and_then(|attr| context.as_string(attr))
    {
        printer.out().extend_from_slice(context.text(visibility));
        printer.text(" ");
    }
    printer.symbol_name(op.symbol_name().expect("a function has a name"));
    let (inputs, results) = signature_of(op);
    signature::print(printer, op, inputs, false, results);
    printer.attr_dict_with_keyword(
        op,
        &["sym_name", "function_type", "sym_visibility", "arg_attrs", "res_attrs"],
    );
    signature::print_body(printer, op)
}

fn verify_function(check: &Check<'_>) -> Verdict {
    let (context, (inputs, results)) = (check.context, signature_of(check.view));
    let is_declaration =
        check.module.body(check.nested_body().expect("it is isolated")).blocks().next().is_none();
    let is_public =
        check.property("sym_visibility").is_none_or(|it| it == context.string_attr(b"public"));
    ensure!(!(is_declaration && is_public), "symbol declaration cannot have public visibility");
    signature::verify(check, inputs, results)
}

fn verify_return(check: &Check<'_>) -> Verdict {
    let (_, results) = signature_of(check.owner);
    check.same_types(
        "operands and function results",
        check.operand_types(),
        results.iter().copied(),
    )
}

/// The type of the function that a property names, unless that cannot be known.
fn referenced_type(check: &Check<'_>, property: &str) -> Result<Option<Type>, String> {
    let function = check.symbol(check.property(property).expect("it is required"), Func::Func)?;
    Ok(function.and_then(|it| check.context.as_type(it.property(check.context, "function_type")?)))
}

fn verify_call(check: &Check<'_>) -> Verdict {
    referenced_type(check, "callee")?.map_or(Ok(()), |callee| verify_against(check, callee, 0))
}

/// Checks the results, and the operands of one group, against a function type.
fn verify_against(check: &Check<'_>, callee: Type, group: usize) -> Verdict {
    let (inputs, results) = check.context.as_signature(callee).unwrap_or_default();
    check.same_types(
        "operands and callee inputs",
        check.types(check.group(group)),
        inputs.iter().copied(),
    )?;
    check.same_types("results and callee results", check.result_types(), results.iter().copied())
}

fn verify_constant(check: &Check<'_>) -> Verdict {
    let matches = referenced_type(check, "value")?.is_none_or(|ty| ty == check.result_type());
    ensure!(matches, "reference to function with mismatched type");
    Ok(())
}

fn infer_from_callee(parser: &mut Parser<'_>) -> Parsed<()> {
    let Some((inputs, results)) = parser.context.as_signature(parser.types_read(Operand(0))[0])
    else {
        return parser.op_error("expects the callee to have a function type");
    };
    parser.set_types(Operand(1), Types::from_slice(inputs));
    parser.set_types(Slot::Result(0), Types::from_slice(results));
    Ok(())
}
