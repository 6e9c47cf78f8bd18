//! The syntax and the rules of `affine.parallel`.
//!
//! Each side's bounds are the results of one map, cut into one group for each counter.

use foldwright_ir::{Type, Value};
use foldwright_num::Int;
use rustc_hash::FxHashMap;

use super::control::{BOUND_WORDS, body_style};
use super::operands::{print_inline, result_count, verify_roles};
use super::{Application, MapPlace};
use crate::affine::{AffineExpr, Variable};
use crate::definition::{AttrRule, Inherent};
use crate::dialects::memref::ATOMIC_KINDS;
use crate::dialects::scf::{parse_trailing_attributes, print_trailing_attributes};
use crate::model::{Attr, AttrData, MlirContext, OpRef, Scalar, TypeData};
use crate::text::{Argument, Parse, Parsed, Parser, Print, Printer};
use crate::verify::{Check, Verdict, ensure};

pub(super) const MAPS: [&str; 2] = ["lowerBoundsMap", "upperBoundsMap"];
const GROUPS: [&str; 2] = ["lowerBoundsGroups", "upperBoundsGroups"];
const STEPS: &str = "steps";
const REDUCTIONS: &str = "reductions";

pub(super) const INHERENT: &[Inherent] = &[
    Inherent::required(MAPS[0], AttrRule::AffineMap),
    Inherent::required(MAPS[1], AttrRule::AffineMap),
    Inherent::required(GROUPS[0], AttrRule::Any),
    Inherent::required(GROUPS[1], AttrRule::Any),
    Inherent::required(STEPS, AttrRule::Any),
    Inherent::required(REDUCTIONS, AttrRule::Any),
];

/// Whether a result of type `ty` may be reduced in this way.
fn is_reducible(context: &MlirContext, reduction: &str, ty: Type) -> bool {
    let has_sign = |wanted| matches!(*context.type_data(ty), TypeData::Integer { signed, .. } if signed == wanted);
    match reduction {
        "assign" => true,
        "addf" | "mulf" | "maximumf" | "minimumf" => ty.is_float(),
        "addi" | "muli" | "andi" | "ori" => context.integer_width(ty).is_some(),
        "maxs" | "mins" => has_sign(true),
        "maxu" | "minu" => has_sign(false),
        _ => false,
    }
}

fn numbers(op: OpRef<'_>, name: &str) -> Option<Vec<i64>> {
    op.context.as_array(op.property(name)?)?.iter().map(|&item| op.context.as_i64(item)).collect()
}

fn numbers_attr(context: &MlirContext, numbers: &[i64]) -> Attr {
    context.array_attr(
        &numbers.iter().map(|&number| context.int_attr(Type::I64, number)).collect::<Vec<_>>(),
    )
}

/// The step of each counter.
pub fn steps(op: OpRef<'_>) -> Vec<i64> {
    numbers(op, STEPS).unwrap_or_default()
}

/// The reduction of each result.
pub fn reductions(op: OpRef<'_>) -> Vec<&'static str> {
    let known = |number| ATOMIC_KINDS.get(usize::try_from(number).ok()?).copied();
    numbers(op, REDUCTIONS).unwrap_or_default().into_iter().map_while(known).collect()
}

/// The sizes of the lower (0) or upper (1) groups, if there is one for each counter.
fn group_sizes(op: OpRef<'_>, side: usize) -> Option<Vec<usize>> {
    let count = op.region_arguments(0).len();
    let attr = op.property(GROUPS[side])?;
    let (AttrData::Dense(dense), ty) = (op.context.attr_data(attr), op.context.attr_type(attr)?)
    else {
        return None;
    };
    if op.context.shaped_element(ty)? != Type::I32 || op.context.static_size(ty)? != count as u64 {
        return None;
    }
    let size = |number| match number {
        Scalar::Int(number) => usize::try_from(number.to_i64()?).ok(),
        _ => None,
    };
    let sizes: Vec<usize> = op.context.dense_numbers(*dense).map(size).collect::<Option<_>>()?;
    Some(sizes.into_iter().cycle().take(count).collect())
}

/// The expressions that bound each counter from below (0) or above (1).
pub fn bound_groups<'a>(
    op: OpRef<'_>,
    side: usize,
    bounds: &'a Application,
) -> Vec<&'a [AffineExpr]> {
    let mut rest = &bounds.exprs[..];
    group_sizes(op, side)
        .unwrap_or_default()
        .into_iter()
        .filter_map(|size| rest.split_off(..size))
        .collect()
}

/// `(%i) = (max(%a, 0)) to (%n) step (2) reduce ("addf") -> type {...}`
pub(super) fn parse(parser: &mut Parser<'_>) -> Parsed<Parse> {
    let (mut counters, mut steps, mut reductions) = (Vec::new(), Vec::new(), Vec::new());
    parser.bracketed("(", ")", |parser| {
        parser.value_name().map(|name| counters.push(Argument::new(name, Type::INDEX)))
    })?;
    for (side, keyword) in ["=", "to"].into_iter().enumerate() {
        parser.expect(keyword)?;
        parse_bounds(parser, side)?;
    }
    if parser.eat("step") {
        let (map, ..) = parser.affine_inline(|reader| reader.subscripts(*b"()"))?;
        for &step in &parser.context.affine.map_data(map).results {
            let Some(step) = parser.context.affine.as_constant(step) else {
                return parser.op_error("steps must be constant integers");
            };
            steps.push(step);
        }
    } else {
        steps.resize(counters.len(), 1);
    }
    if parser.eat("reduce") {
        parser.bracketed("(", ")", |parser| {
            parse_reduction(parser).map(|number| reductions.push(number))
        })?;
    }
    parser.set(STEPS, numbers_attr(parser.context, &steps));
    parser.set(REDUCTIONS, numbers_attr(parser.context, &reductions));
    parser.draft().results = parser.arrow_types()?;
    parser.region(&counters, parse_trailing_attributes)
}

fn parse_reduction(parser: &mut Parser<'_>) -> Parsed<i64> {
    let (start, name) = (parser.offset(), parser.string()?);
    match ATOMIC_KINDS.iter().position(|reduction| reduction.as_bytes() == &*name) {
        Some(number) => Ok(number as i64),
        None => {
            parser.error_at(start, format!("invalid reduction value: \"{}\"", name.escape_ascii()))
        }
    }
}

/// The bounds of one side, which share one variable for each value and role.
#[derive(Default)]
struct Bounds {
    applied: Application,
    variables: FxHashMap<(Value, bool), AffineExpr>,
    sizes: Vec<Scalar>,
}

impl Bounds {
    fn parse_group(&mut self, parser: &mut Parser<'_>, keyword: &str) -> Parsed<()> {
        let (table, is_list) = (&parser.context.affine, parser.eat(keyword));
        let (map, operands, _) = parser.affine_inline(|reader| {
            if is_list { reader.subscripts(*b"()") } else { reader.subscript() }
        })?;
        let (map, mut shared) = (table.map_data(map), Vec::new());
        for (index, operand) in operands.into_iter().enumerate() {
            let (value, is_dim) =
                (parser.resolve(operand, Type::INDEX)?, index < map.dims as usize);
            shared.push(*self.variables.entry((value, is_dim)).or_insert_with(|| {
                table.variable(if is_dim {
                    self.applied.push_dim(value)
                } else {
                    self.applied.push_symbol(value)
                })
            }));
        }
        let share = |variable: Variable| shared[variable.input_index(map.dims)];
        self.applied
            .exprs
            .extend(map.results.iter().map(|&result| table.substitute(result, share)));
        self.sizes.push(Scalar::Int(Int::from_i64(32, map.results.len() as i64)));
        Ok(())
    }
}

fn parse_bounds(parser: &mut Parser<'_>, side: usize) -> Parsed<()> {
    let (context, mut bounds) = (parser.context, Bounds::default());
    parser.bracketed("(", ")", |parser| bounds.parse_group(parser, BOUND_WORDS[side].1))?;
    let shape = Some([bounds.sizes.len() as i64][..].into());
    let ty = context.make_type(TypeData::Tensor { shape, element: Type::I32, encoding: None });
    parser.set(GROUPS[side], context.constant_attr(ty, &bounds.sizes));
    parser.set(MAPS[side], bounds.applied.map_attr(context));
    parser.draft().operands.extend(bounds.applied.operands());
    Ok(())
}

pub(super) fn print(printer: &mut Printer<'_>, op: OpRef<'_>) -> Print {
    printer.text(" (");
    printer.values(op.region_arguments(0));
    for (side, place) in MapPlace::all(op).iter().enumerate() {
        let bounds = place.read(op);
        printer.text([") = (", ") to ("][side]);
        printer.list(bound_groups(op, side, &bounds), |printer, group| {
            if group.len() == 1 {
                return print_inline(printer, &bounds, group);
            }
            printer.text(BOUND_WORDS[side].1);
            printer.text("(");
            print_inline(printer, &bounds, group);
            printer.text(")");
        });
    }
    if steps(op).iter().any(|&step| step != 1) {
        printer.text(") step (");
        printer.list(steps(op), Printer::number);
    }
    if op.result_types().len() > 0 {
        printer.text(") reduce (");
        printer
            .list(reductions(op), |printer, reduction| printer.text(&format!("\"{reduction}\"")));
        printer.text(") -> (");
        printer.types(op.result_types());
    }
    printer.text(") ");
    Print::region(0, body_style(op), print_trailing_attributes)
}

pub(super) fn verify(check: &Check<'_>) -> Verdict {
    let (op, places, counters) = (check.view, MapPlace::all(check.view), check.region_arguments(0));
    ensure!(
        check.types(counters).all(|ty| ty == Type::INDEX),
        "expects its counters to be of index type"
    );
    let mismatch =
        "the number of region arguments, of map groups for each bound and of steps must all match";
    ensure!(numbers(op, STEPS).is_some_and(|steps| steps.len() == counters.len()), "{mismatch}");
    for (side, place) in places.iter().enumerate() {
        let (sizes, name) = (group_sizes(op, side).ok_or(mismatch)?, BOUND_WORDS[side].0);
        ensure!(!sizes.contains(&0), "expected {name} bound map to have at least one result");
        let total: usize = sizes.iter().sum();
        ensure!(
            total == result_count(op, place),
            "expected {name} bounds map to have {total} results"
        );
        verify_roles(check, place)?;
    }
    ensure!(
        places[1].operands.end == check.operands().len(),
        "has more operands than its bounds take"
    );
    let (kinds, results) = (reductions(op), check.result_types());
    let given = numbers(op, REDUCTIONS).map(|numbers| numbers.len());
    ensure!(given == Some(results.len()), "a reduction must be specified for each output");
    ensure!(kinds.len() == results.len(), "invalid reduction attribute");
    ensure!(
        kinds.iter().zip(results).all(|(kind, ty)| is_reducible(check.context, kind, ty)),
        "result type cannot match reduction attribute"
    );
    Ok(())
}
