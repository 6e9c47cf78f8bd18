//! The parts of the custom forms that a template cannot spell.

use foldwright_ir::{Type, Value};

use crate::affine::AffineReader;
use crate::definition::{Hook, Slot};
use crate::dialects::scf::{
    parse_trailing_attributes, print_result_list, print_trailing_attributes,
};
use crate::model::{AttrData, OpRef, TypeData, Types};
use crate::text::{Operands, Parse, Parsed, Parser, Print, Printer, RegionStyle, ResultNames};

/// ` = dense<...>` or ` = uninitialized`, unless the global is external.
pub(super) const INITIAL_VALUE: Hook =
    Hook { parse: parse_initial_value, print: print_initial_value, covers: &["initial_value"] };

fn parse_initial_value(parser: &mut Parser<'_>) -> Parsed<()> {
    let context = parser.context;
    let ty = parser.get("type").and_then(|attr| context.as_type(attr));
    let Some(memref) =
        ty.filter(|&ty| context.static_size(ty).is_some()).and_then(|ty| context.as_memref(ty))
    else {
        return parser.op_error("expects a memref type of static shape");
    };
    if parser.eat("=") {
        let tensor = TypeData::Tensor {
            shape: memref.shape.clone(),
            element: memref.element,
            encoding: None,
        };
        let is_given = !parser.eat("uninitialized");
        let value = if is_given {
            parser.attribute_of_type(context.make_type(tensor))?
        } else {
            context.unit_attr()
        };
        parser.set("initial_value", value);
    }
    Ok(())
}

fn print_initial_value(printer: &mut Printer<'_>, op: OpRef<'_>) {
    let Some(value) = op.property("initial_value") else { return };
    printer.text(" = ");
    match op.context.attr_data(value) {
        AttrData::Unit => printer.text("uninitialized"),
        _ => printer.attr_without_type(value),
    }
}

/// `read, locality<3>, data`
pub const PREFETCH_HINTS: Hook = Hook {
    parse: parse_hints,
    print: print_hints,
    covers: &["isWrite", "localityHint", "isDataCache"],
};

const ACCESSES: [&str; 2] = ["read", "write"];
const CACHES: [&str; 2] = ["instr", "data"];

fn parse_hints(parser: &mut Parser<'_>) -> Parsed<()> {
    let context = parser.context;
    let choice = |parser: &mut Parser<'_>, name, words: [&str; 2]| {
        let position =
            parser.known_word(name, |word| words.iter().position(|it| it.as_bytes() == word));
        position.map(|position| parser.set(name, context.bool_attr(position == 1)))
    };
    choice(parser, "isWrite", ACCESSES)?;
    [",", "locality", "<"].into_iter().try_for_each(|token| parser.expect(token))?;
    let locality = parser.attribute_of_type(Type::I32)?;
    parser.set("localityHint", locality);
    [">", ","].into_iter().try_for_each(|token| parser.expect(token))?;
    choice(parser, "isDataCache", CACHES)
}

fn print_hints(printer: &mut Printer<'_>, op: OpRef<'_>) {
    let choice =
        |name, words: [&'static str; 2]| words[usize::from(op.int_property(name) != Some(0))];
    printer.text(choice("isWrite", ACCESSES));
    printer.text(", locality<");
    printer.number(op.int_property("localityHint").unwrap_or(0));
    printer.text(">, ");
    printer.text(choice("isDataCache", CACHES));
}

/// `(d0, d1) -> (d1, d0)`
pub(super) const PERMUTATION: Hook = Hook {
    parse: |parser| {
        let context = parser.context;
        let (map, end) =
            AffineReader::new(&context.affine, parser.source(), parser.offset()).map()?;
        parser.seek(end);
        parser.set("permutation", context.make_attr(AttrData::AffineMap(map)));
        Ok(())
    },
    print: |printer, op| {
        let map = op.property("permutation").and_then(|attr| op.context.as_map(attr));
        op.context.affine.write_map(printer.out(), map.expect("it is verified"));
    },
    covers: &["permutation"],
};

/// The types of the results of all groups, as one list.
pub(super) const ALL_RESULT_TYPES: Hook = Hook {
    parse: |parser| {
        let types = parser.type_list()?;
        parser.set_types(Slot::Result(0), types);
        parser.set_types(Slot::Result(1), Types::new());
        Ok(())
    },
    print: |printer, op| printer.types(op.result_types()),
    covers: &[],
};

/// No text: each result has the type of its operand.
pub(super) const RESULTS_LIKE_OPERANDS: Hook = Hook {
    parse: |parser| {
        parser.set_types(Slot::Result(0), Types::from_slice(parser.types_read(Slot::Operand(0))));
        Ok(())
    },
    print: |_, _| {},
    covers: &[],
};

pub(super) fn name_metadata(op: OpRef<'_>, names: &mut ResultNames) {
    names.each(&["base_buffer", "offset"]);
    let rank = op.result_group(2).len();
    if rank > 0 {
        names.name(2, "sizes");
        names.name(2 + rank, "strides");
    }
}

/// `-> (types) {...}`
pub(super) fn parse_scope(parser: &mut Parser<'_>) -> Parsed<Parse> {
    parser.draft().results = parser.arrow_types()?;
    parser.region(&[], parse_trailing_attributes)
}

pub(super) fn print_scope(printer: &mut Printer<'_>, op: OpRef<'_>) -> Print {
    printer.text(" ");
    print_result_list(printer, op);
    printer.text(" ");
    Print::region(
        0,
        RegionStyle::without_arguments(op.result_types().len() > 0),
        print_trailing_attributes,
    )
}

/// The operands of a `dma_start`. Each place is a memref with its subscripts.
pub(super) struct Transfer<'a> {
    /// The source, the destination and the tag.
    pub places: [&'a [Value]; 3],
    pub count: Value,
    /// The stride and the number of elements in each, or nothing.
    pub strides: &'a [Value],
}

impl<'a> Transfer<'a> {
    /// Splits the operands by the ranks of the memrefs among them, if there are enough.
    pub fn of(op: OpRef<'a>) -> Option<Self> {
        let place = |rest: &mut &'a [Value]| {
            let rank = op.context.as_memref(op.body.ty(*rest.first()?))?.shape.as_ref()?.len();
            rest.split_off(..=rank)
        };
        let mut rest = op.operands();
        let (source, destination, &count) =
            (place(&mut rest)?, place(&mut rest)?, rest.split_off_first()?);
        Some(Self { places: [source, destination, place(&mut rest)?], count, strides: rest })
    }
}

/// `%source[%i], %destination[%j], %count, %tag[%k], %stride, %each : types of the three memrefs`
pub(super) fn parse_transfer(parser: &mut Parser<'_>) -> Parsed<Parse> {
    // Each memref, with the `index` operands that come before the next one.
    let mut places: Vec<(_, Operands)> = Vec::new();
    for place in 0..3 {
        let (memref, mut indices) = (parser.operand()?, parser.operands_in("[", "]")?);
        if place == 1 {
            parser.expect(",")?;
            indices.push(parser.operand()?);
        }
        if place < 2 {
            parser.expect(",")?;
        } else if parser.eat(",") {
            indices.extend(parser.operands()?);
        }
        places.push((memref, indices));
    }
    parser.attr_dict()?;
    for ((memref, indices), separator) in places.into_iter().zip([":", ",", ","]) {
        parser.expect(separator)?;
        let ty = parser.ty()?;
        parser.add_operands(&[memref], ty)?;
        parser.add_operands(&indices, Type::INDEX)?;
    }
    Ok(Parse::Done)
}

pub(super) fn print_transfer(printer: &mut Printer<'_>, op: OpRef<'_>) -> Print {
    let Transfer { places, count, strides } = Transfer::of(op).expect("it is verified");
    for ((place, before), after) in
        places.into_iter().zip([" ", ", ", ", "]).zip([&[][..], &[count], strides])
    {
        printer.text(before);
        printer.value(place[0]);
        printer.text("[");
        printer.values(&place[1..]);
        printer.text(if after.is_empty() { "]" } else { "], " });
        printer.values(after);
    }
    printer.attr_dict(op, &[]);
    printer.text(" : ");
    printer.types(places.map(|place| op.body.ty(place[0])));
    Print::Done
}
