//! The text of attributes and locations.

use foldwright_ir::Type;
use foldwright_num::FloatKind;

use super::elements::{
    write_dense, write_dense_array, write_dense_strings, write_number_of, write_sparse_indices,
};
use super::{Part, Renderer, Typed, put, write_size};
use crate::model::{Attr, AttrData, LocationData, NamedAttr, Scalar};
use crate::text::spelling::{write_number, write_string, write_word_or_string};

impl Renderer<'_> {
    pub(super) fn attr(&mut self, attr: Attr, typed: Typed, out: &mut Vec<u8>) {
        let start = out.len();
        let Some(ty) = self.attr_value(attr, out) else { return };
        let is_plain = match self.context.attr_data(attr) {
            AttrData::Int { .. } => ty == Type::I64,
            // A float in hexadecimal would be read back as an integer.
            AttrData::Float(number) => {
                number.kind() == FloatKind::Double && !out[start..].starts_with(b"0x")
            }
            _ => false,
        };
        if typed == Typed::Always || (typed == Typed::UnlessPlain && !is_plain) {
            self.then([Part::Text(" : "), Part::Type(ty)]);
        }
    }

    /// Writes an attribute without its type, and gives the type that may follow it.
    fn attr_value(&mut self, attr: Attr, out: &mut Vec<u8>) -> Option<Type> {
        let context = self.context;
        match context.attr_data(attr) {
            AttrData::Int { ty, value } if *ty != Type::I1 && value.width() == 1 => {
                if context.is_unsigned(*ty) {
                    value.write_unsigned(out)
                } else {
                    value.write_signed(out)
                }
            }
            AttrData::Int { ty, value } => {
                write_number_of(context, *ty, &Scalar::Int(value.clone()), out);
                return Some(*ty).filter(|&ty| ty != Type::I1);
            }
            AttrData::Float(number) => _ = number.write_mlir(out),
            &AttrData::String { text, ty } => {
                write_string(out, context.text(text));
                return ty;
            }
            &AttrData::Opaque { foreign, ty } => {
                self.foreign(b'#', foreign, out);
                return ty;
            }
            AttrData::Dense(_) | AttrData::DenseStrings { .. } => {
                put(out, "dense<");
                self.elements(attr, out);
                put(out, ">");
            }
            &AttrData::DenseResource { key, .. } => {
                self.then([Part::Text("dense_resource<"), Part::Key(key), Part::Text(">")])
            }
            &AttrData::Sparse { indices, values, .. } => {
                put(out, "sparse<");
                if context.attr_type(indices).and_then(|ty| context.static_size(ty)) != Some(0) {
                    write_sparse_indices(context, indices, values, out);
                    put(out, ", ");
                    self.elements(values, out);
                }
                put(out, ">");
            }
            _ => self.untyped_attr(attr, out),
        }
        context.attr_type(attr)
    }

    fn elements(&self, attr: Attr, out: &mut Vec<u8>) {
        match self.context.attr_data(attr) {
            &AttrData::Dense(dense) => write_dense(self.context, dense, true, out),
            AttrData::DenseStrings { ty, strings } => {
                write_dense_strings(self.context, *ty, strings, out)
            }
            _ => unreachable!("the attribute is dense"),
        }
    }

    fn untyped_attr(&mut self, attr: Attr, out: &mut Vec<u8>) {
        let context = self.context;
        match context.attr_data(attr) {
            AttrData::Unit => put(out, "unit"),
            &AttrData::Type(ty) => self.then([Part::Type(ty)]),
            AttrData::Array(items) => {
                put(out, "[");
                self.then_list(items, |item| Part::Attr(item, Typed::UnlessPlain), "]");
            }
            AttrData::Dictionary(entries) => self.dictionary(entries),
            AttrData::SymbolRef(path) => {
                for (index, &name) in path.iter().enumerate() {
                    put(out, if index == 0 { "@" } else { "::@" });
                    write_word_or_string(out, context.text(name));
                }
            }
            &AttrData::AffineMap(map) => {
                put(out, "affine_map<");
                context.affine.write_map(out, map);
                put(out, ">");
            }
            &AttrData::IntegerSet(set) => {
                put(out, "affine_set<");
                context.affine.write_set(out, set);
                put(out, ">");
            }
            AttrData::Strided(layout) => {
                put(out, "strided<[");
                for (index, &stride) in layout.strides.iter().enumerate() {
                    put(out, if index == 0 { "" } else { ", " });
                    write_size(out, stride);
                }
                put(out, "]");
                if layout.offset != 0 {
                    put(out, ", offset: ");
                    write_size(out, layout.offset);
                }
                put(out, ">");
            }
            AttrData::DenseArray { element, values } => {
                put(out, "array<");
                self.ty(*element, "!llvm.", out);
                write_dense_array(context, *element, values, out);
                put(out, ">");
            }
            &AttrData::Distinct { id, referenced } => self.distinct(id, referenced, out),
            AttrData::Location(_) => {
                self.then([Part::Text("loc("), Part::Location(attr), Part::Text(")")])
            }
            _ => unreachable!("the attribute has no type"),
        }
    }

    /// Like [`Self::expand`] for a distinct attribute that is to be shown with this number.
    pub fn expand_distinct(&mut self, id: u64, referenced: Attr, out: &mut Vec<u8>) {
        let earlier = self.pending.len();
        self.distinct(id, referenced, out);
        self.pending[earlier..].reverse();
    }

    fn distinct(&mut self, id: u64, referenced: Attr, out: &mut Vec<u8>) {
        put(out, "distinct[");
        write_number(out, id);
        put(out, "]<");
        let is_unit = matches!(self.context.attr_data(referenced), AttrData::Unit);
        self.then((!is_unit).then_some(Part::Attr(referenced, Typed::Always)));
        self.then([Part::Text(">")]);
    }

    fn dictionary(&mut self, entries: &[NamedAttr]) {
        self.then([Part::Text("{")]);
        for (index, entry) in entries.iter().enumerate() {
            self.then([Part::Text(if index == 0 { "" } else { ", " }), Part::Key(entry.name)]);
            if !matches!(self.context.attr_data(entry.value), AttrData::Unit) {
                self.then([Part::Text(" = "), Part::Attr(entry.value, Typed::Always)]);
            }
        }
        self.then([Part::Text("}")]);
    }

    pub(super) fn location(&mut self, attr: Attr, out: &mut Vec<u8>) {
        let context = self.context;
        let AttrData::Location(location) = context.attr_data(attr) else {
            unreachable!("it is a location")
        };
        match *location {
            LocationData::Unknown | LocationData::Forward { .. } => put(out, "unknown"),
            LocationData::File { file, start, end } => {
                write_string(out, context.text(file));
                let numbers =
                    [(":", start.0, true), (":", start.1, true), (" to ", end.0, start.0 != end.0)];
                let column = (if start.0 == end.0 { " to :" } else { ":" }, end.1, start != end);
                for (before, number, _) in
                    numbers.into_iter().chain([column]).filter(|shown| shown.2)
                {
                    put(out, before);
                    write_number(out, number);
                }
            }
            LocationData::Name { name, child } => {
                write_string(out, context.text(name));
                if child != context.unknown_location() {
                    self.then([Part::Text("("), Part::Location(child), Part::Text(")")]);
                }
            }
            LocationData::CallSite { callee, caller } => {
                put(out, "callsite(");
                self.then([
                    Part::Location(callee),
                    Part::Text(" at "),
                    Part::Location(caller),
                    Part::Text(")"),
                ]);
            }
            LocationData::Fused { metadata, ref parts } => {
                put(out, "fused");
                if let Some(metadata) = metadata {
                    self.then([
                        Part::Text("<"),
                        Part::Attr(metadata, Typed::Always),
                        Part::Text(">"),
                    ]);
                }
                self.then([Part::Text("[")]);
                self.then_list(parts, Part::Location, "]");
            }
        }
    }
}
