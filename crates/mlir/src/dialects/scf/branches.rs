//! The syntax and the rules of `scf.if`, `scf.index_switch` and `scf.execute_region`.

use foldwright_ir::Type;
use rustc_hash::FxHashSet;

use super::{
    Scf, parse_trailing_attributes, print_result_list, print_trailing_attributes, verify_yielded,
};
use crate::model::OpRef;
use crate::text::{Parse, Parsed, Parser, Print, Printer, RegionStyle};
use crate::verify::{Check, Verdict, ensure};

/// `%condition -> (types) {...} else {...}`
pub(super) fn parse_if(parser: &mut Parser<'_>) -> Parsed<Parse> {
    let condition = parser.operand()?;
    parser.add_operands(&[condition], Type::I1)?;
    parser.draft().results = parser.arrow_types()?;
    parser.region(&[], |parser| match parser.eat("else") {
        true => parser.region(&[], parse_trailing_attributes),
        false => parse_trailing_attributes(parser),
    })
}

pub(super) fn print_if(printer: &mut Printer<'_>, op: OpRef<'_>) -> Print {
    fn style(op: OpRef<'_>) -> RegionStyle {
        RegionStyle::without_arguments(op.result_types().len() > 0)
    }
    printer.text(" ");
    printer.value(op.operand(0));
    print_result_list(printer, op);
    printer.text(" ");
    Print::region(0, style(op), |printer, op| {
        if op.entry(1).is_none() {
            return print_trailing_attributes(printer, op);
        }
        printer.text(" else ");
        Print::region(1, style(op), print_trailing_attributes)
    })
}

pub(super) fn verify_if(check: &Check<'_>) -> Verdict {
    ensure!(
        check.result_types().len() == 0 || check.entry(1).is_some(),
        "must have an else block if defining values"
    );
    verify_alternatives(check)
}

/// Checks regions that take nothing and yield the results.
fn verify_alternatives(check: &Check<'_>) -> Verdict {
    (0..check.body.regions_of(check.op).len()).try_for_each(|index| {
        ensure!(
            check.region_arguments(index).is_empty(),
            "region #{index} should have no arguments"
        );
        verify_yielded(check, index)
    })
}

/// `%value -> types case 1 {...} default {...}`. The default is read last, but is region 0.
pub(super) fn parse_switch(parser: &mut Parser<'_>) -> Parsed<Parse> {
    let value = parser.operand()?;
    parser.add_operands(&[value], Type::INDEX)?;
    parser.attr_dict()?;
    if parser.eat("->") {
        parser.draft().results = parser.type_list()?;
    }
    parse_case(parser)
}

fn parse_case(parser: &mut Parser<'_>) -> Parsed<Parse> {
    if parser.eat("case") {
        let value = parser.integer()?;
        parser.noted_numbers().push(value);
        return parser.region(&[], parse_case);
    }
    parser.expect("default")?;
    let context = parser.context;
    let cases = context.dense_array(Type::I64, parser.noted_numbers());
    parser.set("cases", cases);
    parser.region(&[], |parser| {
        parser.move_last_region_first();
        Ok(Parse::Done)
    })
}

pub(super) fn print_switch(printer: &mut Printer<'_>, op: OpRef<'_>) -> Print {
    printer.text(" ");
    printer.value(op.operand(0));
    printer.attr_dict(op, &["cases"]);
    if op.result_types().len() > 0 {
        printer.text(" -> ");
        printer.types(op.result_types());
    }
    printer.text(" ");
    print_case(printer, op, 0)
}

fn print_case(printer: &mut Printer<'_>, op: OpRef<'_>, case: usize) -> Print {
    printer.newline();
    let Some(&value) = op.array_property("cases").get(case) else {
        printer.text("default ");
        let yields = op
            .region_terminator(0)
            .is_some_and(|it| !it.operands().is_empty() || !it.attributes().is_empty());
        return Print::region(0, RegionStyle::without_arguments(yields), |_, _| Print::Done);
    };
    printer.text("case ");
    printer.number(value);
    printer.text(" ");
    Print::region(case + 1, RegionStyle::WHOLE, |printer, op| {
        print_case(printer, op, printer.last_region())
    })
}

pub(super) fn verify_switch(check: &Check<'_>) -> Verdict {
    let (cases, regions) =
        (check.array_property("cases"), check.body.regions_of(check.op).len() - 1);
    ensure!(cases.len() == regions, "has {regions} case regions but {} case values", cases.len());
    let mut seen = FxHashSet::default();
    match cases.iter().find(|&&value| !seen.insert(value)) {
        Some(value) => Err(format!("has duplicate case value: {value}")),
        None => verify_alternatives(check),
    }
}

/// `-> type no_inline {...}`
pub(super) fn parse_execute(parser: &mut Parser<'_>) -> Parsed<Parse> {
    parser.draft().results = parser.arrow_types()?;
    if parser.eat("no_inline") {
        parser.set("no_inline", parser.context.unit_attr());
    }
    parser.region(&[], parse_trailing_attributes)
}

pub(super) fn print_execute(printer: &mut Printer<'_>, op: OpRef<'_>) -> Print {
    if op.result_types().len() > 0 {
        printer.arrow_types(op.result_types());
    }
    printer.text(if op.property("no_inline").is_some() { " no_inline " } else { " " });
    Print::region(0, RegionStyle::WHOLE, print_trailing_attributes)
}

pub(super) fn verify_execute(check: &Check<'_>) -> Verdict {
    ensure!(check.entry(0).is_some(), "region needs to have at least one block");
    ensure!(check.region_arguments(0).is_empty(), "region cannot have any arguments");
    let terminators = check
        .body
        .region_blocks(check.region(0))
        .map(|block| check.at(check.body.terminator(block)));
    terminators.filter(|terminator| terminator.kind() == Scf::Yield).try_for_each(|it| {
        check.same_types("yielded values and results", it.operand_types(), check.result_types())
    })
}
