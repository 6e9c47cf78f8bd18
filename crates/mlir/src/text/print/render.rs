//! The text of types, attributes and locations, written with a stack of the parts still to come.

use foldwright_ir::{Symbol, Type, TypeKind};
use foldwright_num::FloatKind;
use rustc_hash::FxHashSet;

use super::elements::{write_dense, write_dense_array, write_dense_strings, write_number_of};
use crate::model::{
    Attr, AttrData, DYNAMIC, Foreign, LocationData, MemRef, MlirContext, NamedAttr, Scalar,
    TypeData,
};
use crate::text::spelling::{starts_word, write_number, write_string, write_word_or_string};

/// The most that a message shows of a type or an attribute.
const MESSAGE_BYTES: usize = 512;

/// Whether an attribute is followed by its type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Typed {
    Always,
    /// Unless it is the `i64` or `f64` that a bare number has.
    UnlessPlain,
    Never,
}

/// Something to be written.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Part {
    Text(&'static str),
    Key(Symbol),
    /// A stretch of an interned string.
    Bytes {
        text: Symbol,
        start: u32,
        end: u32,
    },
    Type(Type),
    /// A type inside one of the `llvm` dialect's, without `!llvm.`.
    LlvmType(Type),
    Attr(Attr, Typed),
    /// A location without `loc(` and `)`.
    Location(Attr),
    /// The end of the fields of a named struct.
    LeaveStruct(Type),
}

/// Writes parts one level at a time.
pub(super) struct Renderer<'a> {
    context: &'a MlirContext,
    /// What is still to be written; the next is last.
    pub pending: Vec<Part>,
    /// The named structs whose fields are being written, in which they appear by name alone.
    open_structs: FxHashSet<Type>,
}

impl MlirContext {
    /// The text of a type for a message, which is cut short if it is long.
    pub fn type_text(&self, ty: Type) -> String {
        self.part_text(Part::Type(ty))
    }

    /// The text of an attribute for a message, which is cut short if it is long.
    pub fn attr_text(&self, attr: Attr) -> String {
        self.part_text(Part::Attr(attr, Typed::Always))
    }

    fn part_text(&self, part: Part) -> String {
        let (mut renderer, mut out) = (Renderer::new(self), Vec::new());
        renderer.expand(part, &mut out);
        while let Some(next) = renderer.pending.pop().filter(|_| out.len() <= MESSAGE_BYTES) {
            renderer.expand(next, &mut out);
        }
        if out.len() > MESSAGE_BYTES {
            out.truncate(MESSAGE_BYTES);
            put(&mut out, "...");
        }
        String::from_utf8_lossy(&out).into_owned()
    }
}

impl<'a> Renderer<'a> {
    pub fn new(context: &'a MlirContext) -> Self {
        Self { context, pending: Vec::new(), open_structs: FxHashSet::default() }
    }

    /// Gives up on what is pending.
    pub fn abandon(&mut self) {
        self.pending.clear();
        self.open_structs.clear();
    }

    /// Writes the start of a part, and makes the rest of it pending.
    pub fn expand(&mut self, part: Part, out: &mut Vec<u8>) {
        let earlier = self.pending.len();
        match part {
            Part::Text(text) => put(out, text),
            Part::Key(name) => write_word_or_string(out, self.context.text(name)),
            Part::Bytes { text, start, end } => {
                out.extend_from_slice(&self.context.text(text)[start as usize..end as usize])
            }
            Part::Type(ty) => self.ty(ty, "!llvm.", out),
            Part::LlvmType(ty) => self.ty(ty, "", out),
            Part::Attr(attr, typed) => self.attr(attr, typed, out),
            Part::Location(attr) => self.location(attr, out),
            Part::LeaveStruct(ty) => _ = self.open_structs.remove(&ty),
        }
        self.pending[earlier..].reverse();
    }

    fn then(&mut self, parts: impl IntoIterator<Item = Part>) {
        self.pending.extend(parts);
    }

    fn then_list<T: Copy>(&mut self, items: &[T], part: impl Fn(T) -> Part, close: &'static str) {
        self.then(items.iter().flat_map(|&item| [Part::Text(", "), part(item)]).skip(1));
        self.then([Part::Text(close)]);
    }

    fn ty(&mut self, ty: Type, llvm_prefix: &str, out: &mut Vec<u8>) {
        match self.context.type_data(ty) {
            TypeData::Core if write_scalar_type(out, ty) => {}
            TypeData::Core => {
                put(out, llvm_prefix);
                self.llvm_type(ty, out);
            }
            &TypeData::Integer { width, signed } => {
                put(out, if signed { "si" } else { "ui" });
                write_number(out, width);
            }
            TypeData::None => put(out, "none"),
            &TypeData::Complex(part) => {
                self.then([Part::Text("complex<"), Part::Type(part), Part::Text(">")])
            }
            TypeData::Tuple(types) => {
                put(out, "tuple<");
                self.then_list(types, Part::Type, ">");
            }
            TypeData::Function { inputs, results } => {
                let is_bare =
                    matches!(results[..], [only] if self.context.as_signature(only).is_none());
                put(out, "(");
                self.then_list(inputs, Part::Type, if is_bare { ") -> " } else { ") -> (" });
                self.then_list(results, Part::Type, if is_bare { "" } else { ")" });
            }
            TypeData::Vector { shape, scalable, element } => {
                put(out, "vector<");
                for (&size, &is_scalable) in shape.iter().zip(scalable) {
                    put(out, if is_scalable { "[" } else { "" });
                    write_number(out, size);
                    put(out, if is_scalable { "]x" } else { "x" });
                }
                self.then([Part::Type(*element), Part::Text(">")]);
            }
            TypeData::Tensor { shape, element, encoding } => {
                put(out, "tensor<");
                self.shaped(shape.as_deref(), *element, [*encoding, None], Typed::Always, out);
            }
            TypeData::MemRef(MemRef { shape, element, layout, space }) => {
                put(out, "memref<");
                self.shaped(shape.as_deref(), *element, [*layout, *space], Typed::UnlessPlain, out);
            }
            &TypeData::Opaque(foreign) => self.foreign(b'!', foreign, out),
        }
    }

    fn shaped(
        &mut self,
        shape: Option<&[i64]>,
        element: Type,
        extras: [Option<Attr>; 2],
        typed: Typed,
        out: &mut Vec<u8>,
    ) {
        for &size in shape.unwrap_or_default() {
            write_size(out, size);
            put(out, "x");
        }
        put(out, if shape.is_none() { "*x" } else { "" });
        self.then([Part::Type(element)]);
        self.then(
            extras
                .into_iter()
                .flatten()
                .flat_map(|attr| [Part::Text(", "), Part::Attr(attr, typed)]),
        );
        self.then([Part::Text(">")]);
    }

    fn llvm_type(&mut self, ty: Type, out: &mut Vec<u8>) {
        match self.context.kind(ty) {
            TypeKind::Pointer(0) => put(out, "ptr"),
            TypeKind::Pointer(space) => {
                put(out, "ptr<");
                write_number(out, space);
                put(out, ">");
            }
            TypeKind::Array { element, length } => {
                put(out, "array<");
                write_number(out, length);
                self.then([Part::Text(" x "), Part::LlvmType(element), Part::Text(">")]);
            }
            TypeKind::Function { result, parameters, variadic } => {
                self.then([Part::Text("func<"), Part::LlvmType(result), Part::Text(" (")]);
                let rest = if parameters.is_empty() { "...)>" } else { ", ...)>" };
                self.then_list(parameters, Part::LlvmType, if variadic { rest } else { ")>" });
            }
            TypeKind::Struct(_) | TypeKind::Named { .. } => self.llvm_struct(ty, out),
            TypeKind::Float(_) => put(out, "ppc_fp128"),
            TypeKind::Keyword(Type::VOID) => put(out, "void"),
            TypeKind::Keyword(Type::TOKEN) => put(out, "token"),
            TypeKind::Keyword(Type::LABEL) => put(out, "label"),
            TypeKind::Keyword(Type::METADATA) => put(out, "metadata"),
            TypeKind::Keyword(Type::X86_AMX) => put(out, "x86_amx"),
            other => unreachable!("MLIR has no type {other:?}"),
        }
    }

    fn llvm_struct(&mut self, ty: Type, out: &mut Vec<u8>) {
        put(out, "struct<");
        if let TypeKind::Named { name: Some(name), .. } = self.context.kind(ty) {
            write_string(out, self.context.text(name));
            if !self.open_structs.insert(ty) {
                return put(out, ">");
            }
            put(out, ", ");
        }
        match self.context.struct_body(ty) {
            Some(body) => {
                put(out, if body.packed { "packed (" } else { "(" });
                self.then_list(body.fields, Part::LlvmType, ")>");
            }
            None => put(out, "opaque>"),
        }
        self.then([Part::LeaveStruct(ty)]);
    }

    /// Writes `#dialect.data` if that would be read back the same, and else `#dialect<data>`.
    fn foreign(&mut self, sigil: u8, foreign: Foreign, out: &mut Vec<u8>) {
        let Foreign { dialect, data: text, inner } = foreign;
        let data = self.context.text(text);
        let in_mnemonic = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_');
        let rest = &data[data.iter().take_while(in_mnemonic).count()..];
        let is_pretty = data.first().is_some_and(|&first| first != b'_' && starts_word(first))
            && matches!(rest, [] | [b'<', .., b'>']);
        out.push(sigil);
        out.extend_from_slice(self.context.text(dialect));
        put(out, if is_pretty { "." } else { "<" });
        let inner = inner.and_then(|array| self.context.as_array(array)).unwrap_or_default();
        let mut start = 0;
        for (hole, &attr) in memchr::memchr_iter(Foreign::HOLE, data).zip(inner) {
            self.then([
                Part::Bytes { text, start, end: hole as u32 },
                Part::Attr(attr, Typed::Always),
            ]);
            start = hole as u32 + 1;
        }
        self.then([
            Part::Bytes { text, start, end: data.len() as u32 },
            Part::Text(if is_pretty { "" } else { ">" }),
        ]);
    }

    fn attr(&mut self, attr: Attr, typed: Typed, out: &mut Vec<u8>) {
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
                self.elements(attr, true, out);
                put(out, ">");
            }
            &AttrData::DenseResource { key, .. } => {
                self.then([Part::Text("dense_resource<"), Part::Key(key), Part::Text(">")])
            }
            &AttrData::Sparse { indices, values, .. } => {
                put(out, "sparse<");
                if context.attr_type(indices).and_then(|ty| context.static_size(ty)) != Some(0) {
                    self.elements(indices, false, out);
                    put(out, ", ");
                    self.elements(values, true, out);
                }
                put(out, ">");
            }
            _ => self.untyped_attr(attr, out),
        }
        context.attr_type(attr)
    }

    fn elements(&self, attr: Attr, may_be_hex: bool, out: &mut Vec<u8>) {
        match self.context.attr_data(attr) {
            &AttrData::Dense(dense) => write_dense(self.context, dense, may_be_hex, out),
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

    fn location(&mut self, attr: Attr, out: &mut Vec<u8>) {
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

#[inline]
pub(super) fn put(out: &mut Vec<u8>, text: &str) {
    out.extend_from_slice(text.as_bytes());
}

fn write_size(out: &mut Vec<u8>, size: i64) {
    if size == DYNAMIC { put(out, "?") } else { write_number(out, size) }
}

/// Writes a signless integer, a builtin float or `index`, and says whether `ty` is one.
#[inline]
pub(super) fn write_scalar_type(out: &mut Vec<u8>, ty: Type) -> bool {
    match (ty.int_width(), ty.float_kind()) {
        _ if ty == Type::INDEX => put(out, "index"),
        (Some(width), _) => {
            out.push(b'i');
            write_number(out, width);
        }
        (_, Some(kind)) if kind != FloatKind::PpcDouble => put(out, kind.mlir_name()),
        _ => return false,
    }
    true
}
