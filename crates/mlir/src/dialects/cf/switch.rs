//! The cases of a switch: `default: ^a, 42: ^b(%x : i32)`.

use foldwright_ir::{Block, Type, Value};
use foldwright_num::Int;

use crate::definition::{AttrClass, AttrRule, Hook, Inherent, Slot, Successors};
use crate::model::{Attr, AttrData, MlirContext, OpRef, Scalar, Types};
use crate::text::{Operands, Parsed, Parser, Printer};
use crate::verify::{Check, Verdict, ensure};

/// A vector with the value of each case; it is absent if there is no case.
pub const CASE_VALUES: Inherent = Inherent::optional("case_values", AttrRule::Is(&DENSE_INTEGERS));
/// The number of operands of each case.
pub const CASE_SIZES: Inherent =
    Inherent::required(Successors::CASE_SIZES, AttrRule::DenseArray(Type::I32));
pub(super) const CASES: Hook = Hook { parse, print, covers: &[CASE_VALUES.name, CASE_SIZES.name] };

const DENSE_INTEGERS: AttrClass = AttrClass {
    description: "dense integer elements",
    accepts: |context, attr| {
        let has_integers =
            |ty| context.shaped_element(ty).is_some_and(|it| context.integer_width(it).is_some());
        matches!(context.attr_data(attr), AttrData::Dense(dense) if has_integers(dense.ty))
    },
};

/// The value of each case of a switch, in the order of the successors after the default.
pub fn case_values(switch: OpRef<'_>) -> Vec<Int> {
    let context = switch.context;
    let Some(&AttrData::Dense(dense)) =
        switch.property(CASE_VALUES.name).map(|it| context.attr_data(it))
    else {
        return Vec::new();
    };
    let integer = |number| if let Scalar::Int(value) = number { Some(value) } else { None };
    let stored: Vec<Int> = context.dense_numbers(dense).filter_map(integer).collect();
    stored.iter().cycle().take(switch.successors().len() - 1).cloned().collect()
}

/// The `case_values` of a switch on a value of the type `flag`.
pub fn case_values_attr(context: &MlirContext, flag: Type, values: &[Int]) -> Option<Attr> {
    let numbers: Vec<Scalar> = values.iter().cloned().map(Scalar::Int).collect();
    (!values.is_empty()).then(|| {
        context.constant_attr(context.fixed_vector(&[values.len() as i64], flag), &numbers)
    })
}

/// The cases of a switch that have been read.
#[derive(Default)]
pub struct Cases {
    values: Vec<i128>,
    sizes: Vec<i64>,
    operands: Operands,
    types: Types,
}

impl Cases {
    /// Reads `42: ^target(%a : type)`.
    pub fn parse_one(&mut self, parser: &mut Parser<'_>) -> Parsed<()> {
        self.values.push(parser.integer()?);
        parser.expect(":")?;
        let (operands, types) = parse_target(parser)?;
        self.sizes.push(operands.len() as i64);
        self.operands.extend(operands);
        self.types.extend(types);
        Ok(())
    }

    /// Gives the cases to a template that has read the type of the flag.
    pub fn finish(self, parser: &mut Parser<'_>) -> Parsed<()> {
        let (context, flag) = (parser.context, parser.types_read(Slot::Operand(0))[0]);
        let Some(width) = context.scalar_width(flag) else {
            return parser.op_error("expects an integer flag");
        };
        let values: Vec<Int> =
            self.values.iter().map(|&value| Int::from_i128(width, value)).collect();
        if let Some(attr) = case_values_attr(context, flag, &values) {
            parser.set(CASE_VALUES.name, attr);
        }
        parser.set(CASE_SIZES.name, context.dense_array(Type::I32, &self.sizes));
        parser.set_group(2, self.operands);
        parser.set_types(Slot::Operand(2), self.types);
        Ok(())
    }
}

/// Reads `^target` or `^target(%a : type)`.
fn parse_target(parser: &mut Parser<'_>) -> Parsed<(Operands, Types)> {
    parser.successor()?;
    if !parser.eat("(") {
        return Ok(Default::default());
    }
    let operands = parser.operands()?;
    let types = if parser.eat(":") { parser.type_list()? } else { Types::new() };
    if operands.len() != types.len() {
        return parser.error("expected a type for each operand");
    }
    parser.expect(")").map(|()| (operands, types))
}

/// Prints `^target` or `^target(%a : type)`.
pub fn print_target(
    printer: &mut Printer<'_>,
    op: OpRef<'_>,
    (block, operands): (Block, &[Value]),
) {
    printer.block_name(block);
    if !operands.is_empty() {
        printer.text("(");
        printer.values(operands);
        printer.text(" : ");
        printer.types(op.types(operands));
        printer.text(")");
    }
}

fn parse(parser: &mut Parser<'_>) -> Parsed<()> {
    parser.expect("default")?;
    parser.expect(":")?;
    let (operands, types) = parse_target(parser)?;
    parser.set_group(1, operands);
    parser.set_types(Slot::Operand(1), types);
    let mut cases = Cases::default();
    while parser.eat(",") {
        cases.parse_one(parser)?;
    }
    cases.finish(parser)
}

fn print(printer: &mut Printer<'_>, op: OpRef<'_>) {
    let values = case_values(op);
    for (index, target) in op.successor_operands().enumerate() {
        printer.text(if index == 0 { "" } else { "," });
        printer.newline();
        printer.text("  ");
        match index.checked_sub(1) {
            Some(case) => values[case].write_unsigned(printer.out()),
            None => printer.text("default"),
        }
        printer.text(": ");
        print_target(printer, op, target);
    }
    if !values.is_empty() {
        printer.newline();
    }
}

/// Checks that there is a value of the flag's type for each case.
pub fn verify(check: &Check<'_>) -> Verdict {
    let (context, cases) = (check.context, check.successors().len() as u64 - 1);
    let ty = check.property(CASE_VALUES.name).and_then(|values| context.attr_type(values));
    ensure!(
        ty.map_or(Some(0), |ty| context.static_size(ty)) == Some(cases),
        "expects a value for each of {cases} cases"
    );
    let has_flag_type =
        ty.is_none_or(|ty| context.shaped_element(ty) == Some(check.operand_type(0)));
    ensure!(has_flag_type, "expects the case values to have the type of the flag");
    Ok(())
}
