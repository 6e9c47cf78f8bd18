//! The text of types, attributes and locations, written with a stack of the parts still to come.

mod attributes;
mod elements;
mod types;

use foldwright_ir::{Symbol, Type};
use foldwright_num::FloatKind;
use rustc_hash::FxHashSet;

use crate::model::{Attr, DYNAMIC, Foreign, MlirContext};
use crate::text::spelling::{starts_word, write_number, write_word_or_string};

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
