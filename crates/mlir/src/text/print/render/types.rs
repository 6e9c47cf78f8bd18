//! The text of types.

use foldwright_ir::{Type, TypeKind};

use super::{Part, Renderer, Typed, put, write_scalar_type, write_size};
use crate::model::{Attr, MemRef, TypeData};
use crate::text::spelling::{write_number, write_string};

impl Renderer<'_> {
    pub(super) fn ty(&mut self, ty: Type, llvm_prefix: &str, out: &mut Vec<u8>) {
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
}
