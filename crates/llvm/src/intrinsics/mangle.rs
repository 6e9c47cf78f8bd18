//! The type suffixes in the name of an overloaded intrinsic.

use foldwright_ir::{Context, Type, TypeKind};
use foldwright_num::FloatKind;

pub(crate) struct MangledName {
    pub text: Vec<u8>,
    /// Set if a struct with no name is among the types, so that other types may give this text too.
    pub is_ambiguous: bool,
}

enum Piece {
    Type(Type),
    Text(&'static str),
    Number(u32),
}

/// `base` with a suffix for each of `overloads`.
pub(crate) fn mangle(context: &Context, base: &str, overloads: &[Type]) -> MangledName {
    let mut name = MangledName { text: base.into(), is_ambiguous: false };
    let mut pending: Vec<Piece> =
        overloads.iter().rev().flat_map(|&ty| [Piece::Type(ty), Piece::Text(".")]).collect();
    while let Some(piece) = pending.pop() {
        match piece {
            Piece::Type(ty) => name.open(context, ty, &mut pending),
            Piece::Text(text) => name.push(text),
            Piece::Number(number) => name.push_numbered("_", number.into()),
        }
    }
    name
}

impl MangledName {
    fn push(&mut self, text: &str) {
        self.text.extend_from_slice(text.as_bytes());
    }

    fn push_numbered(&mut self, prefix: &str, number: u64) {
        self.push(prefix);
        self.push(itoa::Buffer::new().format(number));
    }

    /// Writes the start of a type, and stacks what follows it, last piece first.
    fn open(&mut self, context: &Context, ty: Type, pending: &mut Vec<Piece>) {
        match context.kind(ty) {
            TypeKind::Int(width) => self.push_numbered("i", width.into()),
            TypeKind::Pointer(space) => self.push_numbered("p", space.into()),
            TypeKind::Float(FloatKind::BFloat) => self.push("bf16"),
            TypeKind::Float(FloatKind::PpcDouble) => self.push("ppcf128"),
            TypeKind::Float(kind) => self.push_numbered("f", kind.bits().into()),
            TypeKind::Keyword(Type::METADATA) => self.push("Metadata"),
            TypeKind::Keyword(Type::X86_AMX) => self.push("x86amx"),
            TypeKind::Keyword(Type::TOKEN) => self.push("token"),
            TypeKind::Keyword(Type::LABEL) => self.push("label"),
            TypeKind::Keyword(_) | TypeKind::Dialect { .. } => self.push("isVoid"),
            TypeKind::Vector { element, lanes, scalable } => {
                self.push_numbered(if scalable { "nxv" } else { "v" }, lanes.into());
                pending.push(Piece::Type(element));
            }
            TypeKind::Array { element, length } => {
                self.push_numbered("a", length);
                pending.push(Piece::Type(element));
            }
            TypeKind::Named { name, .. } => {
                self.is_ambiguous |= name.is_none();
                self.push("s_");
                self.text.extend_from_slice(name.map_or(&[], |name| context.text(name)));
                self.push("s");
            }
            TypeKind::Struct(body) => {
                self.push("sl_");
                pending.push(Piece::Text("s"));
                pending.extend(body.fields.iter().rev().copied().map(Piece::Type));
            }
            TypeKind::Function { result, parameters, variadic } => {
                self.push("f_");
                pending.push(Piece::Text(if variadic { "varargf" } else { "f" }));
                pending.extend(parameters.iter().rev().chain([&result]).copied().map(Piece::Type));
            }
            TypeKind::Target { name, types, numbers } => {
                self.push("t");
                self.text.extend_from_slice(context.text(name));
                pending.push(Piece::Text("t"));
                pending.extend(context.indices(numbers).iter().rev().copied().map(Piece::Number));
                pending
                    .extend(types.iter().rev().flat_map(|&ty| [Piece::Type(ty), Piece::Text("_")]));
            }
        }
    }
}
