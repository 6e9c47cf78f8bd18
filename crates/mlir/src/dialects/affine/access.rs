//! The syntax and the rules of loads, stores, prefetches and transfers.

use foldwright_ir::Type;

use super::operands::{print_inline, result_count, verify_count, verify_dims};
use super::{Affine, MAP, MapPlace};
use crate::dialects::OpKind;
use crate::dialects::memref::PREFETCH_HINTS;
use crate::model::{Attr, OpRef, TypeData};
use crate::text::{Operand, Operands, Parse, Parsed, Parser, Print, Printer};
use crate::verify::{Check, Verdict, ensure};

/// `%memref[subscripts]`, before the type of the memref has been read.
struct Subscripted {
    memref: Operand,
    map: Attr,
    indices: Operands,
}

impl Subscripted {
    fn parse(parser: &mut Parser<'_>) -> Parsed<Self> {
        let memref = parser.operand()?;
        let (map, indices) = parser.subscripts()?;
        Ok(Self { memref, map, indices })
    }

    fn add_operands(&self, parser: &mut Parser<'_>, ty: Type) -> Parsed<()> {
        parser.add_operands(&[self.memref], ty)?;
        parser.add_operands(&self.indices, Type::INDEX)
    }
}

fn print_subscripted(printer: &mut Printer<'_>, op: OpRef<'_>, place: &MapPlace) {
    let applied = place.read(op);
    printer.value(op.operand(place.operands.start - 1));
    printer.text("[");
    print_inline(printer, &applied, &applied.exprs);
    printer.text("]");
}

fn memref_type(op: OpRef<'_>, place: &MapPlace) -> Type {
    op.operand_type(place.operands.start - 1)
}

fn verify_rank(check: &Check<'_>, place: &MapPlace) -> Verdict {
    let rank = check.context.shape(memref_type(check.view, place)).map(<[i64]>::len);
    ensure!(
        rank == Some(result_count(check.view, place)),
        "affine map num results must equal memref rank"
    );
    Ok(())
}

fn is_store(kind: OpKind) -> bool {
    matches!(kind, OpKind::Affine(Affine::Store | Affine::VectorStore))
}

fn is_vector(kind: OpKind) -> bool {
    matches!(kind, OpKind::Affine(Affine::VectorLoad | Affine::VectorStore))
}

fn accessed_type(op: OpRef<'_>) -> Type {
    if is_store(op.kind()) { op.operand_type(0) } else { op.result_type() }
}

/// `%value, %memref[subscripts] : memref, vector`, with a value for a store and a vector type for a
/// vector access.
pub(super) fn parse_access(parser: &mut Parser<'_>) -> Parsed<Parse> {
    let kind = parser.draft().kind;
    let stored = is_store(kind).then(|| parser.operand()).transpose()?;
    if stored.is_some() {
        parser.expect(",")?;
    }
    let place = Subscripted::parse(parser)?;
    parser.set(MAP, place.map);
    parser.attr_dict()?;
    let ty = parser.colon_type()?;
    let Some(mut accessed) = parser.context.as_memref(ty).map(|memref| memref.element) else {
        return parser.op_error("expects a memref type");
    };
    if is_vector(kind) {
        parser.expect(",")?;
        accessed = parser.ty()?;
    }
    match stored {
        Some(value) => parser.add_operands(&[value], accessed)?,
        None => parser.draft().results.push(accessed),
    }
    place.add_operands(parser, ty).map(|()| Parse::Done)
}

pub(super) fn print_access(printer: &mut Printer<'_>, op: OpRef<'_>) -> Print {
    let place = &MapPlace::all(op)[0];
    printer.text(" ");
    if is_store(op.kind()) {
        printer.value(op.operand(0));
        printer.text(", ");
    }
    print_subscripted(printer, op, place);
    printer.entries(" ", op.attributes());
    printer.text(" : ");
    printer.types(
        std::iter::once(memref_type(op, place))
            .chain(is_vector(op.kind()).then(|| accessed_type(op))),
    );
    Print::Done
}

pub(super) fn verify_access(check: &Check<'_>) -> Verdict {
    let (context, place) = (check.context, &MapPlace::all(check.view)[0]);
    let (element, accessed) =
        (context.shaped_element(memref_type(check.view, place)), accessed_type(check.view));
    if is_vector(check.kind()) {
        let fits = matches!(*context.type_data(accessed), TypeData::Vector { element: lane, ref shape, .. } if Some(lane) == element && !shape.is_empty());
        ensure!(fits, "requires memref and vector types of the same elemental type");
    } else if is_store(check.kind()) {
        ensure!(
            element == Some(accessed),
            "value to store must have the same type as memref element type"
        );
    } else {
        ensure!(element == Some(accessed), "result type must match element type of memref");
    }
    verify_rank(check, place)?;
    ensure!(verify_count(check, place).is_ok(), "expects as many subscripts as affine map inputs");
    Ok(())
}

/// `%memref[subscripts], read, locality<3>, data : memref`
pub(super) fn parse_prefetch(parser: &mut Parser<'_>) -> Parsed<Parse> {
    let place = Subscripted::parse(parser)?;
    parser.set(MAP, place.map);
    parser.expect(",")?;
    (PREFETCH_HINTS.parse)(parser)?;
    parser.attr_dict()?;
    let ty = parser.colon_type()?;
    place.add_operands(parser, ty).map(|()| Parse::Done)
}

pub(super) fn print_prefetch(printer: &mut Printer<'_>, op: OpRef<'_>) -> Print {
    printer.text(" ");
    print_subscripted(printer, op, &MapPlace::all(op)[0]);
    printer.text(", ");
    (PREFETCH_HINTS.print)(printer, op);
    printer.entries(" ", op.attributes());
    printer.text(" : ");
    printer.ty(op.operand_type(0));
    Print::Done
}

pub(super) fn verify_prefetch(check: &Check<'_>) -> Verdict {
    verify_unchecked_symbols(check, &MapPlace::all(check.view)[0])
}

/// MLIR lets any dimension stand for a symbol in a prefetch or a transfer.
fn verify_unchecked_symbols(check: &Check<'_>, place: &MapPlace) -> Verdict {
    verify_count(check, place)?;
    verify_rank(check, place)?;
    verify_dims(check, &check.operands()[place.operands.clone()])
}

/// `%source[..], %target[..], %tag[..], %count, %stride, %per_stride : types`. A wait has only the
/// tag and the count.
pub(super) fn parse_dma(parser: &mut Parser<'_>) -> Parsed<Parse> {
    let (context, names) = (parser.context, MapPlace::transfer_maps(parser.draft().kind));
    let mut places = Vec::new();
    for _ in names {
        places.push(Subscripted::parse(parser)?);
        parser.expect(",")?;
    }
    let mut counts = Operands::new();
    // MLIR lets a comma follow the last one.
    while parser.sees("%") {
        counts.push(parser.operand()?);
        if !parser.eat(",") {
            break;
        }
    }
    parser.expect(":")?;
    let types = parser.type_list()?;
    if types.len() != places.len() {
        return parser.op_error(format_args!("expected {} types", places.len()));
    }
    places.iter().zip(types).try_for_each(|(place, ty)| place.add_operands(parser, ty))?;
    let maps = names.iter().zip(&places).map(|(name, place)| context.named(name, place.map));
    parser.draft().attributes = context.dictionary_if_any(maps.collect());
    parser.add_operands(&counts, Type::INDEX).map(|()| Parse::Done)
}

pub(super) fn print_dma(printer: &mut Printer<'_>, op: OpRef<'_>) -> Print {
    let places = MapPlace::all(op);
    printer.text(" ");
    printer.list(&places, |printer, place| print_subscripted(printer, op, place));
    printer.text(", ");
    printer.values(&op.operands()[places[places.len() - 1].operands.end..]);
    printer.text(" : ");
    printer.types(places.iter().map(|place| memref_type(op, place)));
    Print::Done
}

pub(super) fn verify_dma(check: &Check<'_>) -> Verdict {
    let (names, places) = (MapPlace::transfer_maps(check.kind()), MapPlace::all(check.view));
    ensure!(places.len() == names.len(), "requires the affine map '{}'", names[places.len()]);
    let counts = check.operands().get(places[places.len() - 1].operands.end..).unwrap_or_default();
    let is_strided = counts.len() == 3 && check.kind() == Affine::DmaStart;
    ensure!(counts.len() == 1 || is_strided, "has an incorrect number of operands");
    ensure!(
        check.types(counts).all(|ty| ty == Type::INDEX),
        "expects its counts to be of index type"
    );
    places.iter().try_for_each(|place| {
        ensure!(
            check.context.as_memref(memref_type(check.view, place)).is_some(),
            "expects a memref for '{}'",
            place.name
        );
        verify_unchecked_symbols(check, place)
    })
}
