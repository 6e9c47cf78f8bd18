//! The syntax and the rules of `affine.for`, `affine.if` and `affine.yield`.

use foldwright_ir::Type;
use smallvec::SmallVec;

use super::operands::{
    parse_variables, print_applied, result_count, verify_count, verify_roles, verify_variables,
};
use super::{Affine, Applied, CONDITION, FOR_BOUNDS, MapPlace, STEP};
use crate::affine::Variable;
use crate::dialects::OpKind;
use crate::dialects::scf::{
    parse_trailing_attributes, print_result_list, print_trailing_attributes,
};
use crate::model::{AttrData, OpRef};
use crate::text::{Argument, Parse, Parsed, Parser, Print, Printer, RegionStyle};
use crate::verify::{Check, Verdict, ensure};

/// What each bound is called, and how its several results combine.
pub(super) const BOUND_WORDS: [(&str, &str); 2] = [("lower", "max"), ("upper", "min")];

/// `%i = max #map(%a)[%b] to %n step 2 iter_args(%x = %initial) -> (type) {...}`
pub(super) fn parse_for(parser: &mut Parser<'_>) -> Parsed<Parse> {
    let name = parser.value_name()?;
    let counter = Argument { name, ty: Type::INDEX, location: parser.location_or(name.offset())? };
    parser.expect("=")?;
    parse_bound(parser, 0)?;
    if !parser.eat("to") {
        return parser.error("expected 'to' between bounds");
    }
    parse_bound(parser, 1)?;
    let step = match parser.eat("step") {
        true => parser.attribute_of_type(Type::INDEX)?,
        false => parser.context.int_attr(Type::INDEX, 1),
    };
    parser.set(STEP, step);
    let ((names, initial), types) = if parser.eat("iter_args") {
        (parser.assignments()?, parser.arrow_types()?)
    } else {
        Default::default()
    };
    if initial.len() != types.len() {
        return parser.op_error("mismatch between the number of loop-carried values and results");
    }
    parser.add_typed_operands(&initial, &types)?;
    let mut arguments = SmallVec::<[Argument; 4]>::from_slice(&[counter]);
    arguments.extend(names.iter().zip(&types).map(|(&name, &ty)| Argument::new(name, ty)));
    parser.draft().results = types;
    parser.region(&arguments, parse_trailing_attributes)
}

fn parse_bound(parser: &mut Parser<'_>, bound: usize) -> Parsed<()> {
    let (context, (name, keyword)) = (parser.context, BOUND_WORDS[bound]);
    let (table, has_keyword, start) = (&context.affine, parser.eat(keyword), parser.offset());
    let map = if parser.sees("%") {
        let operand = parser.operand()?;
        parser.add_operands(&[operand], Type::INDEX)?;
        table.map(0, 1, &[table.symbol(0)])
    } else {
        let attr = parser.attribute_of_type(Type::INDEX)?;
        match (context.as_i64(attr), context.as_map(attr)) {
            (Some(number), _) => {
                parser.add_operands(&[], Type::INDEX).map(|()| table.constant_map(number))?
            }
            (_, Some(map)) => parse_variables(parser, attr).map(|()| map)?,
            _ => {
                return parser
                    .error_at(start, "expected valid affine map representation for loop bounds");
            }
        }
    };
    if table.map_data(map).results.len() > 1 && !has_keyword {
        let cause = format!(
            "{name} loop bound affine map with multiple results requires '{keyword}' prefix"
        );
        return parser.error_at(start, cause);
    }
    parser.set(FOR_BOUNDS[bound], context.make_attr(AttrData::AffineMap(map)));
    Ok(())
}

pub(super) fn print_for(printer: &mut Printer<'_>, op: OpRef<'_>) -> Print {
    let (arguments, initial) = (op.region_arguments(0), op.group(2));
    printer.text(" ");
    printer.value(arguments[0]);
    printer.argument_location(op.body, arguments[0]);
    for ((place, before), (_, keyword)) in
        MapPlace::all(op).iter().zip([" = ", " to "]).zip(BOUND_WORDS)
    {
        printer.text(before);
        print_bound(printer, op, place, keyword);
    }
    if let Some(step) = op.int_property(STEP).filter(|&step| step != 1) {
        printer.text(" step ");
        printer.number(step);
    }
    if !initial.is_empty() {
        printer.text(" iter_args(");
        printer.assignments(&arguments[1..], initial);
        printer.text(")");
        print_result_list(printer, op);
    }
    printer.text(" ");
    Print::region(0, body_style(op), print_trailing_attributes)
}

fn print_bound(printer: &mut Printer<'_>, op: OpRef<'_>, place: &MapPlace, keyword: &str) {
    let (table, bound) = (&op.context.affine, place.read(op));
    let &[only] = &bound.exprs[..] else {
        printer.text(keyword);
        printer.text(" ");
        return print_applied(printer, op, place);
    };
    match (place.operands.len(), table.as_constant(only)) {
        (0, Some(number)) => printer.number(number),
        (1, _) if table.as_variable(only) == Some(Variable::Symbol(0)) => {
            printer.value(bound.symbols[0])
        }
        _ => print_applied(printer, op, place),
    }
}

/// A terminator that yields nothing is left out.
pub(super) fn body_style(op: OpRef<'_>) -> RegionStyle {
    RegionStyle::without_arguments(op.result_types().len() > 0)
}

pub(super) fn verify_bounds(check: &Check<'_>) -> Verdict {
    ensure!(
        check.int_property(STEP).is_some_and(|step| step > 0),
        "expected step to be representable as a positive signed integer"
    );
    for (place, (name, _)) in MapPlace::all(check.view).iter().zip(BOUND_WORDS) {
        verify_count(check, place)?;
        ensure!(
            result_count(check.view, place) > 0,
            "expected {name} bound map to have at least one result"
        );
    }
    check.same_types(
        "initial values and results",
        check.types(check.group(2)),
        check.result_types(),
    )
}

pub(super) fn verify_for(check: &Check<'_>) -> Verdict {
    let mut arguments = check.types(check.region_arguments(0));
    ensure!(
        arguments.next() == Some(Type::INDEX),
        "expected body to have a single index argument for the induction variable"
    );
    for bound in Applied::bounds(check.view).0 {
        verify_variables(check, bound.variables())?;
    }
    check.same_types("loop-carried arguments and results", arguments, check.result_types())
}

/// `#set(%dims)[%symbols] -> types {...} else {...}`
pub(super) fn parse_if(parser: &mut Parser<'_>) -> Parsed<Parse> {
    let (start, set) = (parser.offset(), parser.attribute()?);
    if parser.context.as_set(set).is_none() {
        return parser.error_at(start, "expected an integer set");
    }
    parser.set(CONDITION, set);
    parse_variables(parser, set)?;
    parser.draft().results = parser.arrow_types()?;
    parser.region(&[], |parser| match parser.eat("else") {
        true => parser.region(&[], parse_trailing_attributes),
        false => parse_trailing_attributes(parser),
    })
}

pub(super) fn print_if(printer: &mut Printer<'_>, op: OpRef<'_>) -> Print {
    printer.text(" ");
    print_applied(printer, op, &MapPlace::all(op)[0]);
    if op.result_types().len() > 0 {
        printer.arrow_types(op.result_types());
    }
    printer.text(" ");
    Print::region(0, body_style(op), |printer, op| {
        if op.entry(1).is_none() {
            return print_trailing_attributes(printer, op);
        }
        printer.text(" else ");
        Print::region(1, body_style(op), print_trailing_attributes)
    })
}

pub(super) fn verify_if(check: &Check<'_>) -> Verdict {
    for index in 0..2 {
        ensure!(
            check.region_arguments(index).is_empty(),
            "region #{index} should have no arguments"
        );
    }
    ensure!(
        check.result_types().len() == 0 || check.entry(1).is_some(),
        "must have an else block if defining values"
    );
    verify_roles(check, &MapPlace::all(check.view)[0])
}

pub(super) fn verify_yield(check: &Check<'_>) -> Verdict {
    let parent = check.enclosing();
    let is_affine =
        matches!(parent.kind(), OpKind::Affine(Affine::For | Affine::If | Affine::Parallel));
    ensure!(is_affine, "only terminates affine.if/for/parallel regions");
    ensure!(
        parent.result_types().len() == check.operands().len(),
        "parent of yield must have same number of results as the yield operands"
    );
    ensure!(
        parent.result_types().eq(check.operand_types()),
        "types mismatch between yield op and its parent"
    );
    Ok(())
}
