//! The syntax and the rules of `scf.parallel`, `scf.reduce` and `scf.forall`.

use std::iter::{repeat, repeat_n};

use foldwright_ir::{Type, Value};

use super::loops::arguments;
use super::{Scf, parse_trailing_attributes, print_result_list, print_trailing_attributes};
use crate::definition::SEGMENTS;
use crate::model::{DYNAMIC, OpRef, Shape, TypeData};
use crate::text::{Operands, Parse, Parsed, Parser, Print, Printer, RegionStyle};
use crate::verify::{Check, Verdict, ensure};

/// The lower bounds, upper bounds and steps of `scf.forall`, with [`DYNAMIC`] for each operand.
pub const BOUNDS: [&str; 3] = ["staticLowerBound", "staticUpperBound", "staticStep"];
const KEYWORDS: [&str; 3] = ["=", "to", "step"];

fn parse_counters(parser: &mut Parser<'_>) -> Parsed<Operands> {
    let mut counters = Operands::new();
    parser.bracketed("(", ")", |parser| parser.value_name().map(|name| counters.push(name)))?;
    Ok(counters)
}

fn print_in_parentheses(
    printer: &mut Printer<'_>,
    keyword: &str,
    print: impl FnOnce(&mut Printer<'_>),
) {
    printer.text(if keyword.is_empty() { "" } else { " " });
    printer.text(keyword);
    printer.text(" (");
    print(printer);
    printer.text(")");
}

/// `(%i) = (%lower) to (%upper) step (%step) init (%initial) -> type {...}`
pub(super) fn parse_parallel(parser: &mut Parser<'_>) -> Parsed<Parse> {
    let counters = parse_counters(parser)?;
    for keyword in KEYWORDS {
        parser.expect(keyword)?;
        let bounds = parser.operands_in("(", ")")?;
        parser.add_operands(&bounds, Type::INDEX)?;
    }
    let initial = if parser.eat("init") { parser.operands_in("(", ")")? } else { Operands::new() };
    let results = parser.arrow_types()?;
    parser.add_typed_operands(&initial, &results)?;
    parser.draft().results = results;
    parser.region(
        &arguments(&counters, repeat(Type::INDEX)).collect::<Vec<_>>(),
        parse_trailing_attributes,
    )
}

pub(super) fn print_parallel(printer: &mut Printer<'_>, op: OpRef<'_>) -> Print {
    print_in_parentheses(printer, "", |printer| printer.values(op.region_arguments(0)));
    for (group, keyword) in KEYWORDS.into_iter().enumerate() {
        print_in_parentheses(printer, keyword, |printer| printer.values(op.group(group)));
    }
    if !op.group(3).is_empty() {
        print_in_parentheses(printer, "init", |printer| printer.values(op.group(3)));
        printer.arrow_types(op.result_types());
    }
    printer.text(" ");
    Print::region(0, RegionStyle::without_arguments(true), print_trailing_attributes)
}

pub(super) fn verify_parallel(check: &Check<'_>) -> Verdict {
    let steps = check.group(2);
    ensure!(
        !steps.is_empty(),
        "needs at least one tuple element for lowerBound, upperBound and step"
    );
    ensure!(
        (0..2).all(|group| check.group(group).len() == steps.len()),
        "expects as many bounds as steps"
    );
    let is_positive =
        |&step: &Value| check.context.constant_i64(check.body, step).is_none_or(|step| step > 0);
    ensure!(steps.iter().all(is_positive), "constant step operand must be positive");
    check.same_types(
        "induction variables and steps",
        check.types(check.region_arguments(0)),
        check.types(steps),
    )?;
    let reduce = check.region_terminator(0).expect("the block has a terminator");
    check.same_types("reductions and results", reduce.operand_types(), check.result_types())?;
    check.same_types(
        "initial values and results",
        check.types(check.group(3)),
        check.result_types(),
    )
}

/// `(%a, %b : types) {...}, {...}`
pub(super) fn parse_reduce(parser: &mut Parser<'_>) -> Parsed<Parse> {
    fn after_region(parser: &mut Parser<'_>) -> Parsed<Parse> {
        if parser.eat(",") {
            parser.region(&[], after_region)
        } else {
            parse_trailing_attributes(parser)
        }
    }
    if parser.eat("(") {
        let operands = parser.operands()?;
        parser.expect(":")?;
        let types = parser.type_list()?;
        parser.add_typed_operands(&operands, &types)?;
        parser.expect(")")?;
    }
    if parser.sees("{") && !parser.draft().operands.is_empty() {
        parser.region(&[], after_region)
    } else {
        parse_trailing_attributes(parser)
    }
}

pub(super) fn print_reduce(printer: &mut Printer<'_>, op: OpRef<'_>) -> Print {
    fn print_from(printer: &mut Printer<'_>, op: OpRef<'_>, index: usize) -> Print {
        if index == op.operands().len() {
            return print_trailing_attributes(printer, op);
        }
        printer.text(if index == 0 { "" } else { ", " });
        Print::region(index, RegionStyle::WHOLE, |printer, op| {
            print_from(printer, op, printer.last_region() + 1)
        })
    }
    if !op.operands().is_empty() {
        printer.text("(");
        printer.values(op.operands());
        printer.text(" : ");
        printer.types(op.operand_types());
        printer.text(")");
    }
    printer.text(" ");
    print_from(printer, op, 0)
}

pub(super) fn verify_reduce(check: &Check<'_>) -> Verdict {
    ensure!(
        check.body.regions_of(check.op).len() == check.operands().len(),
        "expects one region for each operand"
    );
    for (index, ty) in check.operand_types().enumerate() {
        let arguments = check.types(check.region_arguments(index));
        check.same_types(
            "block arguments and twice the reduced value",
            arguments,
            repeat_n(ty, 2),
        )?;
        let last = check.region_terminator(index).expect("the block has a terminator");
        ensure!(
            last.kind() == Scf::ReduceReturn,
            "reduction bodies must be terminated with an 'scf.reduce.return' op"
        );
        check.same_types("returned and reduced values", last.operand_types(), repeat_n(ty, 1))?;
    }
    Ok(())
}

/// `(%i) in (%count) shared_outs(%a = %initial) -> (type) {...}`, or with `= (..) to (..) step (..)`.
pub(super) fn parse_forall(parser: &mut Parser<'_>) -> Parsed<Parse> {
    let counters = parse_counters(parser)?;
    let is_normalized = parser.eat("in");
    for ((name, keyword), implied) in BOUNDS.into_iter().zip(KEYWORDS).zip([Some(0), None, Some(1)])
    {
        let (operands, numbers) = match implied.filter(|_| is_normalized) {
            Some(number) => (Operands::new(), Shape::from_elem(number, counters.len())),
            None => {
                if !is_normalized {
                    parser.expect(keyword)?;
                }
                parser.expect("(")?;
                let list = parser.mixed_list()?;
                parser.expect(")").map(|()| list)?
            }
        };
        parser.add_operands(&operands, Type::INDEX)?;
        parser.set(name, parser.context.dense_array(Type::I64, &numbers));
    }
    let ((names, outputs), results) = if parser.eat("shared_outs") {
        (parser.assignments()?, parser.arrow_types()?)
    } else {
        Default::default()
    };
    parser.add_typed_operands(&outputs, &results)?;
    let all: Vec<_> = arguments(&counters, repeat(Type::INDEX))
        .chain(arguments(&names, results.clone()))
        .collect();
    parser.draft().results = results;
    parser.region(&all, parse_trailing_attributes)
}

pub(super) fn print_forall(printer: &mut Printer<'_>, op: OpRef<'_>) -> Print {
    let bounds = BOUNDS.map(|name| op.array_property(name));
    let (counters, shared) = op.region_arguments(0).split_at(bounds[0].len());
    let is_all = |group: usize, wanted: i64| {
        let mut operands =
            op.group(group).iter().map(|&operand| op.context.constant_i64(op.body, operand));
        bounds[group].iter().all(|&it| {
            if it == DYNAMIC { operands.next() == Some(Some(wanted)) } else { it == wanted }
        })
    };
    print_in_parentheses(printer, "", |printer| printer.values(counters));
    let shown: &[_] = if is_all(0, 0) && is_all(2, 1) {
        &[(1, "in")]
    } else {
        &[(0, "="), (1, "to"), (2, "step")]
    };
    for &(group, keyword) in shown {
        print_in_parentheses(printer, keyword, |printer| {
            printer.mixed_list(bounds[group], op.group(group))
        });
    }
    if !shared.is_empty() {
        printer.text(" shared_outs(");
        printer.assignments(shared, op.group(3));
        printer.text(")");
        print_result_list(printer, op);
    }
    printer.text(" ");
    Print::region(0, RegionStyle::without_arguments(!shared.is_empty()), |printer, op| {
        printer.attr_dict(op, &[SEGMENTS, BOUNDS[0], BOUNDS[1], BOUNDS[2]]);
        Print::Done
    })
}

pub(super) fn verify_forall(check: &Check<'_>) -> Verdict {
    let (context, rank, outputs) =
        (check.context, check.array_property(BOUNDS[0]).len(), check.group(3));
    for (group, name) in BOUNDS.into_iter().enumerate() {
        let numbers = check.array_property(name);
        let dynamic = numbers.iter().filter(|&&number| number == DYNAMIC).count();
        ensure!(numbers.len() == rank, "expected {rank} values in '{name}', got {}", numbers.len());
        ensure!(
            dynamic == check.group(group).len(),
            "expected {dynamic} dynamic values for '{name}'"
        );
    }
    let is_ranked_tensor =
        |ty| matches!(context.type_data(ty), TypeData::Tensor { shape: Some(_), .. });
    ensure!(check.types(outputs).all(is_ranked_tensor), "expects its outputs to be ranked tensors");
    check.same_types("outputs and results", check.types(outputs), check.result_types())?;
    let passed: Vec<Type> = repeat_n(Type::INDEX, rank).chain(check.types(outputs)).collect();
    check.same_types(
        "block arguments and passed values",
        check.types(check.region_arguments(0)),
        passed.into_iter(),
    )?;
    if let Some(mapping) = check.property("mapping") {
        let Some(items) = context.as_array(mapping) else {
            return Err("expects 'mapping' to be an array".to_owned());
        };
        let mapped =
            items.iter().filter(|&&item| context.dialect_parameter(item, "gpu", "mask").is_none());
        ensure!(
            items.is_empty() || mapped.count() == rank,
            "mapping attribute size must match op rank"
        );
    }
    Ok(())
}

pub(super) fn verify_in_parallel(check: &Check<'_>) -> Verdict {
    // The operations that may be here all belong to other dialects.
    let is_foreign = |op| check.at(op).kind().is_unknown();
    ensure!(
        check.entry(0).is_some_and(|block| check.body.block_ops(block).all(is_foreign)),
        "expected only parallel combining ops"
    );
    Ok(())
}
