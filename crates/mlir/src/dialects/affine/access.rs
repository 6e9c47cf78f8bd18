//! The syntax and the rules of loads, stores, prefetches and transfers.

use foldwright_ir::Type;

use super::operands::{
    parse_inline, print_inline, result_count, verify_count, verify_dims, verify_roles,
};
use super::{Affine, MAP, Site};
use crate::dialects::OpKind;
use crate::model::{Attr, AttrData, OpRef, TypeData};
use crate::text::{Operand, Operands, Parse, Parsed, Parser, Print, Printer};
use crate::verify::{Check, Verdict, ensure};

pub(super) const IS_WRITE: &str = "isWrite";
pub(super) const LOCALITY: &str = "localityHint";
pub(super) const IS_DATA: &str = "isDataCache";
/// The words for false and true.
const DIRECTIONS: [&str; 2] = ["read", "write"];
const CACHES: [&str; 2] = ["instr", "data"];

/// `%memref[subscripts]`, before the type of the memref has been read.
struct Subscripted {
    memref: Operand,
    map: Attr,
    indices: Operands,
}

impl Subscripted {
    fn parse(parser: &mut Parser<'_>) -> Parsed<Self> {
        let memref = parser.operand()?;
        let (map, indices) = parse_inline(parser, |reader| reader.subscripts(*b"[]"))?;
        Ok(Self { memref, map: parser.context.make_attr(AttrData::AffineMap(map)), indices })
    }

    fn add_operands(&self, parser: &mut Parser<'_>, ty: Type) -> Parsed<()> {
        parser.add_operands(&[self.memref], ty)?;
        parser.add_operands(&self.indices, Type::INDEX)
    }
}

fn print_subscripted(printer: &mut Printer<'_>, op: OpRef<'_>, site: &Site) {
    let applied = site.read(op);
    printer.value(op.operand(site.operands.start - 1));
    printer.text("[");
    print_inline(printer, &applied, &applied.exprs);
    printer.text("]");
}

fn memref_type(op: OpRef<'_>, site: &Site) -> Type {
    op.operand_type(site.operands.start - 1)
}

fn verify_rank(check: &Check<'_>, site: &Site) -> Verdict {
    let rank = check.context.shape(memref_type(check.view, site)).map(<[i64]>::len);
    ensure!(
        rank == Some(result_count(check.view, site)),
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
    let site = &Site::all(op)[0];
    printer.text(" ");
    if is_store(op.kind()) {
        printer.value(op.operand(0));
        printer.text(", ");
    }
    print_subscripted(printer, op, site);
    printer.entries(" ", op.attributes());
    printer.text(" : ");
    printer.types(
        std::iter::once(memref_type(op, site))
            .chain(is_vector(op.kind()).then(|| accessed_type(op))),
    );
    Print::Done
}

pub(super) fn verify_access(check: &Check<'_>) -> Verdict {
    let (context, site) = (check.context, &Site::all(check.view)[0]);
    let (element, accessed) =
        (context.shaped_element(memref_type(check.view, site)), accessed_type(check.view));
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
    verify_rank(check, site)?;
    ensure!(verify_count(check, site).is_ok(), "expects as many subscripts as affine map inputs");
    verify_roles(check, site)
}

fn parse_choice(
    parser: &mut Parser<'_>,
    name: &'static str,
    words: [&str; 2],
    complaint: &str,
) -> Parsed<()> {
    parser.expect(",")?;
    let Some(choice) = words.iter().position(|word| parser.eat(word)) else {
        return parser.op_error(complaint);
    };
    parser.set(name, parser.context.bool_attr(choice == 1));
    Ok(())
}

/// `%memref[subscripts], read, locality<3>, data : memref`
pub(super) fn parse_prefetch(parser: &mut Parser<'_>) -> Parsed<Parse> {
    let place = Subscripted::parse(parser)?;
    parser.set(MAP, place.map);
    parse_choice(parser, IS_WRITE, DIRECTIONS, "rw specifier has to be 'read' or 'write'")?;
    [",", "locality", "<"].into_iter().try_for_each(|token| parser.expect(token))?;
    let locality = parser.attribute_of_type(Type::I32)?;
    parser.set(LOCALITY, locality);
    parser.expect(">")?;
    parse_choice(parser, IS_DATA, CACHES, "cache type has to be 'data' or 'instr'")?;
    parser.attr_dict()?;
    let ty = parser.colon_type()?;
    place.add_operands(parser, ty).map(|()| Parse::Done)
}

pub(super) fn print_prefetch(printer: &mut Printer<'_>, op: OpRef<'_>) -> Print {
    let word =
        |name, words: [&'static str; 2]| words[usize::from(op.int_property(name) != Some(0))];
    printer.text(" ");
    print_subscripted(printer, op, &Site::all(op)[0]);
    let locality = op.int_property(LOCALITY).unwrap_or_default();
    printer.text(&format!(
        ", {}, locality<{locality}>, {}",
        word(IS_WRITE, DIRECTIONS),
        word(IS_DATA, CACHES)
    ));
    printer.entries(" ", op.attributes());
    printer.text(" : ");
    printer.ty(op.operand_type(0));
    Print::Done
}

pub(super) fn verify_prefetch(check: &Check<'_>) -> Verdict {
    ensure!(
        matches!(check.int_property(LOCALITY), Some(0..=3)),
        "expects a locality hint from 0 to 3"
    );
    verify_unchecked_symbols(check, &Site::all(check.view)[0])
}

/// MLIR lets any dimension stand for a symbol in a prefetch or a transfer.
fn verify_unchecked_symbols(check: &Check<'_>, site: &Site) -> Verdict {
    verify_count(check, site)?;
    verify_rank(check, site)?;
    verify_dims(check, &check.operands()[site.operands.clone()])
}

/// `%source[..], %target[..], %tag[..], %count, %stride, %per_stride : types`. A wait has only the
/// tag and the count.
pub(super) fn parse_dma(parser: &mut Parser<'_>) -> Parsed<Parse> {
    let (context, names) = (parser.context, Site::transfer_maps(parser.draft().kind));
    let mut places = Vec::new();
    for _ in names {
        places.push(Subscripted::parse(parser)?);
        parser.expect(",")?;
    }
    let counts = parser.operands()?;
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
    let sites = Site::all(op);
    printer.text(" ");
    printer.list(&sites, |printer, site| print_subscripted(printer, op, site));
    printer.text(", ");
    printer.values(&op.operands()[sites[sites.len() - 1].operands.end..]);
    printer.text(" : ");
    printer.types(sites.iter().map(|site| memref_type(op, site)));
    Print::Done
}

pub(super) fn verify_dma(check: &Check<'_>) -> Verdict {
    let (names, sites) = (Site::transfer_maps(check.kind()), Site::all(check.view));
    ensure!(sites.len() == names.len(), "requires the affine map '{}'", names[sites.len()]);
    let counts = check.operands().get(sites[sites.len() - 1].operands.end..).unwrap_or_default();
    let is_strided = counts.len() == 3 && check.kind() == Affine::DmaStart;
    ensure!(counts.len() == 1 || is_strided, "has an incorrect number of operands");
    ensure!(
        check.types(counts).all(|ty| ty == Type::INDEX),
        "expects its counts to be of index type"
    );
    sites.iter().try_for_each(|site| {
        ensure!(
            check.context.as_memref(memref_type(check.view, site)).is_some(),
            "expects a memref for '{}'",
            site.name
        );
        verify_unchecked_symbols(check, site)
    })
}
