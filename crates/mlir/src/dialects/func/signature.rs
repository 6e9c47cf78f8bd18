//! What the functions of all dialects share: `(%a: i32 {attributes}) -> (i32 {attributes}) {body}`.

use foldwright_ir::{Region, Type};

use crate::definition::{AttrRule, Inherent};
use crate::model::{Attr, Entries, NamedAttr, OpRef, Types};
use crate::text::{Argument, Parse, Parsed, Parser, Print, Printer, RegionStyle};
use crate::verify::{Check, Verdict, ensure};

/// A dictionary for each argument.
pub const ARGUMENT_ATTRIBUTES: Inherent = Inherent::optional("arg_attrs", AttrRule::Dictionaries);
/// A dictionary for each result.
pub const RESULT_ATTRIBUTES: Inherent = Inherent::optional("res_attrs", AttrRule::Dictionaries);

/// The arguments and results of a function, as they were read.
#[derive(Default)]
pub struct Signature {
    pub inputs: Types,
    pub is_variadic: bool,
    pub results: Types,
    /// None, if the inputs have no names.
    arguments: Vec<Argument>,
}

impl Signature {
    /// Reads from the `(` on, and gives the operation its `arg_attrs` and `res_attrs`.
    pub fn parse(parser: &mut Parser<'_>, may_be_variadic: bool) -> Parsed<Self> {
        let (mut signature, mut dictionaries) = (Self::default(), Vec::new());
        parser.bracketed("(", ")", |parser| {
            if signature.is_variadic {
                return parser.error("variadic arguments must be in the end of the argument list");
            }
            signature.is_variadic = may_be_variadic && parser.eat("...");
            if signature.is_variadic {
                Ok(())
            } else {
                signature.parse_input(parser).map(|it| dictionaries.push(it))
            }
        })?;
        set_dictionaries(parser, ARGUMENT_ATTRIBUTES, &std::mem::take(&mut dictionaries));
        match parser.eat("->") {
            true if parser.sees("(") => parser.bracketed("(", ")", |parser| {
                signature.results.push(parser.ty()?);
                parser.optional_dictionary().map(|it| dictionaries.push(it))
            })?,
            true => signature.results.push(parser.ty()?),
            false => {}
        }
        set_dictionaries(parser, RESULT_ATTRIBUTES, &dictionaries);
        Ok(signature)
    }

    /// Reads one input, and gives its attributes.
    fn parse_input(&mut self, parser: &mut Parser<'_>) -> Parsed<Option<Attr>> {
        let is_named =
            if self.inputs.is_empty() { parser.sees("%") } else { !self.arguments.is_empty() };
        let name = is_named.then(|| parser.value_name()).transpose()?;
        let ty = if is_named { parser.colon_type()? } else { parser.ty()? };
        let attributes = parser.optional_dictionary()?;
        let location = parser.location_or(name.map_or(0, |name| name.offset()))?;
        self.inputs.push(ty);
        self.arguments.extend(name.map(|name| Argument { name, ty, location }));
        Ok(attributes)
    }

    /// Reads the body, if there is one, as the last thing of the operation.
    pub fn parse_body(self, parser: &mut Parser<'_>) -> Parsed<Parse> {
        if !parser.sees("{") || parser.sees("{-#") {
            return Ok(Parse::Done);
        }
        let (offset, state) =
            (parser.offset(), parser.region(&self.arguments, |_| Ok(Parse::Done))?);
        if parser.sees("}") && self.arguments.is_empty() {
            return parser.error_at(offset, "expected non-empty function body");
        }
        Ok(state)
    }
}

fn set_dictionaries(parser: &mut Parser<'_>, inherent: Inherent, dictionaries: &[Option<Attr>]) {
    let context = parser.context;
    if dictionaries.iter().any(|&dictionary| !context.entries(dictionary).is_empty()) {
        let empty = context.dictionary(Entries::new());
        let items: Vec<Attr> = dictionaries.iter().map(|it| it.unwrap_or(empty)).collect();
        parser.set(inherent.name, context.array_attr(&items));
    }
}

/// The attributes of one argument or result; `inherent` says which.
pub fn attributes_of<'a>(function: OpRef<'a>, inherent: Inherent, index: usize) -> &'a [NamedAttr] {
    let dictionaries =
        function.property(inherent.name).and_then(|it| function.context.as_array(it));
    function.context.entries(dictionaries.and_then(|it| it.get(index).copied()))
}

/// Prints from the `(` to the end of the results.
pub fn print(
    printer: &mut Printer<'_>,
    op: OpRef<'_>,
    inputs: &[Type],
    is_variadic: bool,
    results: &[Type],
) {
    let body = printer.own_body(op);
    let entry = body.first_block(Region::ROOT);
    let typed = |printer: &mut Printer<'_>, ty, attributes| {
        printer.ty(ty);
        printer.entries(" ", attributes);
    };
    printer.text("(");
    printer.list(inputs.iter().enumerate(), |printer, (index, &ty)| {
        let attributes = attributes_of(op, ARGUMENT_ATTRIBUTES, index);
        match entry {
            Some(entry) => printer.own_argument(op, body.arguments(entry)[index], attributes),
            None => typed(printer, ty, attributes),
        }
    });
    if is_variadic {
        printer.text(if inputs.is_empty() { "..." } else { ", ..." });
    }
    printer.text(")");
    if results.len() == 1 && attributes_of(op, RESULT_ATTRIBUTES, 0).is_empty() {
        printer.arrow_types(results.iter().copied());
    } else if !results.is_empty() {
        printer.text(" -> (");
        printer.list(results.iter().enumerate(), |printer, (index, &ty)| {
            typed(printer, ty, attributes_of(op, RESULT_ATTRIBUTES, index));
        });
        printer.text(")");
    }
}

/// Prints the body, if there is one, as the last thing of the operation.
pub fn print_body(printer: &mut Printer<'_>, op: OpRef<'_>) -> Print {
    if printer.own_body(op).first_block(Region::ROOT).is_none() {
        return Print::Done;
    }
    printer.text(" ");
    Print::region(0, RegionStyle::without_arguments(true), |_, _| Print::Done)
}

/// Checks the attributes of the arguments and results, and the entry block, against the types.
pub fn verify(check: &Check<'_>, inputs: &[Type], results: &[Type]) -> Verdict {
    let context = check.context;
    for (name, count) in
        [(ARGUMENT_ATTRIBUTES.name, inputs.len()), (RESULT_ATTRIBUTES.name, results.len())]
    {
        let Some(dictionaries) = check.property(name).and_then(|it| context.as_array(it)) else {
            continue;
        };
        ensure!(
            dictionaries.len() == count,
            "expects '{name}' to have {count} elements, but got {}",
            dictionaries.len()
        );
        let mut entries =
            dictionaries.iter().flat_map(|&dictionary| context.entries(Some(dictionary)));
        ensure!(
            entries.all(|entry| context.text(entry.name).contains(&b'.')),
            "may only have dialect attributes in '{name}'"
        );
    }
    let body = check.module.body(check.nested_body().expect("a function is isolated"));
    body.first_block(Region::ROOT).map_or(Ok(()), |entry| {
        let arguments = body.arguments(entry).iter().map(|&argument| body.ty(argument));
        check.same_types(
            "entry block arguments and function inputs",
            arguments,
            inputs.iter().copied(),
        )
    })
}
