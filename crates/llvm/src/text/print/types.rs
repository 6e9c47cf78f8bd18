//! Types, printed with an explicit stack.

use foldwright_ir::{StructBody, Type, TypeKind};
use smallvec::{SmallVec, smallvec};

use super::printer::{Memo, Printer};
use crate::text::keywords::Keyword;

/// What is left to print, last first.
type Pending = SmallVec<[Step; 16]>;

enum Step {
    Type(Type),
    Text(&'static str),
    Parameter(u32),
}

fn push_list(pending: &mut Pending, types: &[Type]) {
    for (index, &ty) in types.iter().enumerate().rev() {
        pending.push(Step::Type(ty));
        pending.extend((index > 0).then_some(Step::Text(", ")));
    }
}

impl Printer<'_> {
    #[inline(always)]
    pub fn ty(&mut self, ty: Type) {
        match ty {
            Type::PTR => self.put("ptr"),
            Type::I32 => self.put("i32"),
            Type::I64 => self.put("i64"),
            _ => self.uncommon_type(ty),
        }
    }

    fn uncommon_type(&mut self, ty: Type) {
        match ty.composite_index() {
            Some(index) => {
                self.memoized(Memo::Type, index, |it| it.type_steps(smallvec![Step::Type(ty)]))
            }
            None => self.scalar_type(ty),
        }
    }

    fn scalar_type(&mut self, ty: Type) {
        if let Some(width) = ty.int_width() {
            self.put("i");
            self.small_number(width);
        } else if let Some(space) = ty.address_space() {
            self.put("ptr");
            self.address_space(" ", space, false);
        } else {
            self.put(ty.float_kind().map_or_else(|| ty.keyword(), Keyword::keyword));
        }
    }

    /// Prints `before` and `addrspace(N)`, unless that goes without saying.
    #[inline]
    pub fn address_space(&mut self, before: &str, space: u32, even_if_zero: bool) {
        if space != 0 || even_if_zero {
            self.put(before);
            self.parenthesized("addrspace(", space);
        }
    }

    /// Prints `%name = type ...`.
    pub fn struct_definition(&mut self, ty: Type) {
        self.ty(ty);
        self.put(" = type ");
        let mut pending = Pending::new();
        match self.context.struct_body(ty) {
            Some(body) => self.open_struct(body, &mut pending),
            None => self.put("opaque"),
        }
        self.type_steps(pending);
        self.put("\n");
    }

    fn type_steps(&mut self, mut pending: Pending) {
        while let Some(step) = pending.pop() {
            match step {
                Step::Type(ty) => self.open_type(ty, &mut pending),
                Step::Text(text) => self.put(text),
                Step::Parameter(number) => {
                    self.put(", ");
                    self.number(number);
                }
            }
        }
    }

    fn open_struct(&mut self, body: StructBody<'_>, pending: &mut Pending) {
        let padding = if body.fields.is_empty() { "" } else { " " };
        self.put(if body.packed { "<{" } else { "{" });
        self.put(padding);
        pending.extend([if body.packed { "}>" } else { "}" }, padding].map(Step::Text));
        push_list(pending, body.fields);
    }

    /// Prints the start of a type, and queues the rest.
    fn open_type(&mut self, ty: Type, pending: &mut Pending) {
        match self.context.kind(ty) {
            TypeKind::Vector { element, lanes, scalable } => {
                self.put(if scalable { "<vscale x " } else { "<" });
                self.number(lanes);
                pending.extend([Step::Text(">"), Step::Type(element), Step::Text(" x ")]);
            }
            TypeKind::Array { element, length } => {
                self.put("[");
                self.number(length);
                pending.extend([Step::Text("]"), Step::Type(element), Step::Text(" x ")]);
            }
            TypeKind::Struct(body) => self.open_struct(body, pending),
            TypeKind::Named { name: Some(name), .. } => self.name("%", self.context.text(name)),
            TypeKind::Named { name: None, .. } => match self.survey.struct_numbers.get(&ty) {
                Some(&number) => {
                    self.put("%");
                    self.number(number);
                }
                None => self.put("%<numbered>"),
            },
            TypeKind::Function { result, parameters, variadic } => {
                pending.push(Step::Text(parameter_list_end(parameters.len(), variadic)));
                push_list(pending, parameters);
                pending.extend([Step::Text(" ("), Step::Type(result)]);
            }
            TypeKind::Target { name, types, numbers } => {
                self.labelled_string("target(", Some(name));
                pending.push(Step::Text(")"));
                pending.extend(
                    self.context.indices(numbers).iter().rev().copied().map(Step::Parameter),
                );
                push_list(pending, types);
                self.put_if(!types.is_empty(), ", ");
            }
            TypeKind::Dialect { .. } => unreachable!("an LLVM module has no type of MLIR's"),
            _ => self.scalar_type(ty),
        }
    }
}

/// What follows the last of `count` parameters.
pub(super) fn parameter_list_end(count: usize, variadic: bool) -> &'static str {
    match (variadic, count) {
        (false, _) => ")",
        (true, 0) => "...)",
        (true, _) => ", ...)",
    }
}
