//! The two ways to write a map with its operands, the rules for those operands, and the
//! operations that are nothing else: `affine.apply`, `affine.min` and `affine.max`.

use foldwright_ir::{Type, Value};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::application::variable_counts;
use super::{Affine, Application, Applied, MAP, MapPlace, Role, bound_groups};
use crate::affine::{AffineExpr, Variable};
use crate::dialects::OpKind;
use crate::model::{Attr, AttrData, OpRef};
use crate::text::{Operands, Parse, Parsed, Parser, Print, Printer};
use crate::verify::{Check, Verdict, ensure};

/// Reads `(%dims)[%symbols]` for a map or set, and gives the operation them as a group.
pub(super) fn parse_variables(parser: &mut Parser<'_>, attr: Attr) -> Parsed<()> {
    let (dims, symbols) = variable_counts(parser.context, attr);
    let mut operands = parser.operands_in("(", ")")?;
    if operands.len() != dims {
        return parser.op_error("dim operand count and affine map dim count must match");
    }
    operands.extend(parse_symbols(parser)?);
    if operands.len() != dims + symbols {
        return parser.op_error("symbol operand count and affine map symbol count must match");
    }
    parser.add_operands(&operands, Type::INDEX)
}

fn parse_symbols(parser: &mut Parser<'_>) -> Parsed<Operands> {
    if parser.sees("[") { parser.operands_in("[", "]") } else { Ok(Operands::new()) }
}

/// Prints `#map(%dims)[%symbols]`.
pub(super) fn print_applied(printer: &mut Printer<'_>, op: OpRef<'_>, place: &MapPlace) {
    let attr = place.attr(op);
    let (dims, symbols) =
        op.operands()[place.operands.clone()].split_at(variable_counts(op.context, attr).0);
    printer.attr(attr);
    printer.text("(");
    printer.values(dims);
    printer.text(")");
    if !symbols.is_empty() {
        printer.text("[");
        printer.values(symbols);
        printer.text("]");
    }
}

/// Prints `%i + symbol(%n), 0` for some of the expressions of `applied`.
pub(super) fn print_inline(printer: &mut Printer<'_>, applied: &Application, exprs: &[AffineExpr]) {
    let table = &printer.context.affine;
    printer.list(exprs, |printer, &expr| {
        printer.with_names(|out, write_name| {
            table.write_expr_with(out, expr, |out, variable| {
                let is_symbol = matches!(variable, Variable::Symbol(_));
                out.extend_from_slice(if is_symbol { b"symbol(" } else { b"" });
                write_name(out, applied.value(variable));
                out.extend_from_slice(if is_symbol { b")" } else { b"" });
            });
        });
    });
}

/// Whether some list of subscripts would name one group of results twice, as `[%0#0, %0#1]` does.
/// MLIR prints that but cannot read it back, so such an operation is printed in the generic form.
pub(crate) fn has_unreadable_subscripts(printer: &mut Printer<'_>, op: OpRef<'_>) -> bool {
    let has_siblings =
        |&value: &Value| op.body.defining_op(value).is_some_and(|it| op.body.results(it).len() > 1);
    match op.kind() {
        OpKind::Affine(Affine::Apply | Affine::Min | Affine::Max | Affine::For | Affine::If) => {
            return false;
        }
        OpKind::Affine(_) if op.operands().iter().any(has_siblings) => {}
        _ => return false,
    }
    MapPlace::all(op).iter().enumerate().any(|(side, place)| {
        let applied = place.read(op);
        let lists = if op.kind() == Affine::Parallel {
            bound_groups(op, side, &applied)
        } else {
            vec![&applied.exprs[..]]
        };
        lists.into_iter().any(|list| repeats_group(printer, &applied, list))
    })
}

fn repeats_group(printer: &mut Printer<'_>, applied: &Application, exprs: &[AffineExpr]) -> bool {
    let (table, mut groups, mut is_repeated) =
        (&printer.context.affine, FxHashSet::default(), false);
    printer.with_names(|_, write_name| {
        for &expr in exprs {
            table.write_expr_with(&mut Vec::new(), expr, |_, variable| {
                let mut name = Vec::new();
                write_name(&mut name, applied.value(variable));
                is_repeated |= memchr::memchr(b'#', &name)
                    .is_some_and(|end| !groups.insert(name[..end].to_vec()));
            });
        }
    });
    is_repeated
}

/// Checks that a place has one operand for each variable, and gives the dimensions and the symbols.
pub(super) fn verify_count<'a>(
    check: &Check<'a>,
    place: &MapPlace,
) -> Result<(&'a [Value], &'a [Value]), String> {
    let (dims, symbols) = variable_counts(check.context, place.attr(check.view));
    match check.operands().get(place.operands.clone()) {
        Some(operands) if operands.len() == dims + symbols => Ok(operands.split_at(dims)),
        _ => Err("operand count and affine map dimension and symbol count must match".to_owned()),
    }
}

#[inline]
fn role_of(check: &Check<'_>, value: Value) -> Role {
    check.affine_roles.borrow_mut().possible(check.view, check.affine_scope, value)
}

/// Checks that each operand of a place may stand for its variable.
pub(super) fn verify_roles(check: &Check<'_>, place: &MapPlace) -> Verdict {
    verify_variables(check, verify_count(check, place)?)
}

/// The same for some dimensions and symbols.
#[inline]
pub(super) fn verify_variables(
    check: &Check<'_>,
    (dims, symbols): (&[Value], &[Value]),
) -> Verdict {
    verify_dims(check, dims)?;
    ensure!(
        symbols.iter().all(|&it| role_of(check, it) == Role::Symbol),
        "operand cannot be used as a symbol"
    );
    Ok(())
}

/// Checks that each value is a dimension or a symbol.
#[inline]
pub(super) fn verify_dims(check: &Check<'_>, values: &[Value]) -> Verdict {
    ensure!(
        values.iter().all(|&it| role_of(check, it) >= Role::Dim),
        "operand cannot be used as a dimension id"
    );
    Ok(())
}

/// The number of results of a place's map.
pub(super) fn result_count(op: OpRef<'_>, place: &MapPlace) -> usize {
    op.context.as_map(place.attr(op)).map_or(0, |map| op.context.affine.map_data(map).results.len())
}

fn parse_arithmetic(
    parser: &mut Parser<'_>,
    operands: fn(&mut Parser<'_>, Attr) -> Parsed<()>,
) -> Parsed<Parse> {
    let (start, map) = (parser.offset(), parser.attribute()?);
    if !matches!(parser.context.attr_data(map), AttrData::AffineMap(_)) {
        return parser.error_at(start, "expected an affine map");
    }
    parser.set(MAP, map);
    operands(parser, map)?;
    parser.draft().results = SmallVec::from_slice(&[Type::INDEX]);
    parser.attr_dict().map(|()| Parse::Done)
}

/// `#map(%dims)[%symbols]`
pub(super) fn parse_apply(parser: &mut Parser<'_>) -> Parsed<Parse> {
    parse_arithmetic(parser, parse_variables)
}

/// As [`parse_apply`], but MLIR does not mind which brackets each operand is in.
pub(super) fn parse_extremum(parser: &mut Parser<'_>) -> Parsed<Parse> {
    parse_arithmetic(parser, |parser, _| {
        let mut operands = parser.operands_in("(", ")")?;
        operands.extend(parse_symbols(parser)?);
        parser.add_operands(&operands, Type::INDEX)
    })
}

pub(super) fn print_arithmetic(printer: &mut Printer<'_>, op: OpRef<'_>) -> Print {
    printer.text(" ");
    print_applied(printer, op, &MapPlace::all(op)[0]);
    printer.entries(" ", op.attributes());
    Print::Done
}

pub(super) fn verify_single_result(check: &Check<'_>) -> Verdict {
    let place = &MapPlace::all(check.view)[0];
    verify_count(check, place)?;
    ensure!(result_count(check.view, place) == 1, "mapping must produce one value");
    Ok(())
}

/// Any index will do as an operand, except a dimension in the place of a symbol.
pub(super) fn verify_apply(check: &Check<'_>) -> Verdict {
    let symbols = Applied::sole(check.view).map_or(&[][..], |it| it.variables().1);
    ensure!(
        symbols.iter().all(|&it| role_of(check, it) != Role::Dim),
        "dimensional operand cannot be used as a symbol"
    );
    Ok(())
}

pub(super) fn verify_extremum(check: &Check<'_>) -> Verdict {
    let place = &MapPlace::all(check.view)[0];
    verify_count(check, place)?;
    ensure!(result_count(check.view, place) > 0, "affine map expect at least one result");
    Ok(())
}
