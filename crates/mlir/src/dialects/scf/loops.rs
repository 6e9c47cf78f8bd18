//! The syntax and the rules of `scf.for` and `scf.while`.

use foldwright_ir::Type;

use super::{
    Scf, parse_trailing_attributes, print_result_list, print_trailing_attributes, verify_yielded,
};
use crate::model::OpRef;
use crate::text::{
    Argument, Operand, Operands, Parse, Parsed, Parser, Print, Printer, RegionStyle,
};
use crate::verify::{Check, Verdict, ensure};

/// Pairs the names of a region's arguments with their types.
pub(super) fn arguments(
    names: &[Operand],
    types: impl IntoIterator<Item = Type>,
) -> impl Iterator<Item = Argument> {
    names.iter().zip(types).map(|(&name, ty)| Argument::new(name, ty))
}

/// `%i = %lower to %upper step %step iter_args(%a = %initial) -> (type) : i32 {...}`
pub(super) fn parse_for(parser: &mut Parser<'_>) -> Parsed<Parse> {
    if parser.eat("unsigned") {
        parser.set("unsignedCmp", parser.context.unit_attr());
    }
    let counter = parser.value_name()?;
    let mut bounds = Operands::new();
    for keyword in ["=", "to", "step"] {
        parser.expect(keyword)?;
        bounds.push(parser.operand()?);
    }
    let ((names, initial), types) = if parser.eat("iter_args") {
        (parser.assignments()?, parser.arrow_types()?)
    } else {
        Default::default()
    };
    let ty = if parser.eat(":") { parser.ty()? } else { Type::INDEX };
    parser.add_operands(&bounds, ty)?;
    parser.add_typed_operands(&initial, &types)?;
    let mut all = smallvec::SmallVec::<[Argument; 4]>::from_slice(&[Argument::new(counter, ty)]);
    all.extend(arguments(&names, types.iter().copied()));
    parser.draft().results = types;
    parser.region(&all, parse_trailing_attributes)
}

pub(super) fn print_for(printer: &mut Printer<'_>, op: OpRef<'_>) -> Print {
    let (arguments, (bounds, initial)) = (op.region_arguments(0), op.operands().split_at(3));
    printer.text(if op.property("unsignedCmp").is_some() { " unsigned " } else { " " });
    printer.value(arguments[0]);
    for (keyword, &bound) in [" = ", " to ", " step "].into_iter().zip(bounds) {
        printer.text(keyword);
        printer.value(bound);
    }
    if !initial.is_empty() {
        printer.text(" iter_args(");
        printer.assignments(&arguments[1..], initial);
        printer.text(")");
        print_result_list(printer, op);
    }
    if op.operand_type(0) != Type::INDEX {
        printer.text("  : ");
        printer.ty(op.operand_type(0));
    }
    printer.text(" ");
    Print::region(0, RegionStyle::without_arguments(!initial.is_empty()), print_trailing_attributes)
}

pub(super) fn verify_for(check: &Check<'_>) -> Verdict {
    check.same_types(
        "initial values and results",
        check.types(check.group(3)),
        check.result_types(),
    )?;
    // The step stands for the counter, whose type it has.
    let passed = check.types(&check.operands()[2..]);
    check.same_types(
        "block arguments and loop-carried values",
        check.types(check.region_arguments(0)),
        passed,
    )?;
    verify_yielded(check, 0)
}

/// `(%a = %initial) : (inputs) -> results {...} do {...}`
pub(super) fn parse_while(parser: &mut Parser<'_>) -> Parsed<Parse> {
    let (names, initial) =
        if parser.sees("(") { parser.assignments()? } else { Default::default() };
    parser.expect(":")?;
    let (inputs, results) = parser.signature()?;
    parser.add_typed_operands(&initial, &inputs)?;
    parser.draft().results = results;
    parser.region(&arguments(&names, inputs).collect::<Vec<_>>(), |parser| {
        parser.expect("do")?;
        parser.region(&[], |parser| parser.attr_dict_with_keyword().map(|()| Parse::Done))
    })
}

pub(super) fn print_while(printer: &mut Printer<'_>, op: OpRef<'_>) -> Print {
    if !op.operands().is_empty() {
        printer.text(" (");
        printer.assignments(op.region_arguments(0), op.operands());
        printer.text(")");
    }
    printer.text(" : ");
    printer.signature(op.operand_types(), op.result_types());
    printer.text(" ");
    Print::region(0, RegionStyle::without_arguments(true), |printer, _| {
        printer.text(" do ");
        Print::region(1, RegionStyle::WHOLE, |printer, op| {
            printer.attr_dict_with_keyword(op, &[]);
            Print::Done
        })
    })
}

pub(super) fn verify_while(check: &Check<'_>) -> Verdict {
    let [condition, yielded] =
        [0, 1].map(|index| check.region_terminator(index).expect("the block has a terminator"));
    ensure!(
        condition.kind() == Scf::Condition,
        "expects the 'before' region to terminate with 'scf.condition'"
    );
    ensure!(
        yielded.kind() == Scf::Yield,
        "expects the 'after' region to terminate with 'scf.yield'"
    );
    let [before, after] = [0, 1].map(|index| check.region_arguments(index));
    check.same_types(
        "operands and 'before' arguments",
        check.operand_types(),
        check.types(before),
    )?;
    check.same_types(
        "yielded values and 'before' arguments",
        yielded.operand_types(),
        check.types(before),
    )?;
    check.same_types(
        "forwarded values and 'after' arguments",
        check.types(condition.group(1)),
        check.types(after),
    )?;
    check.same_types(
        "forwarded values and results",
        check.types(condition.group(1)),
        check.result_types(),
    )
}
