//! LLVM's text form: a reader, and a printer whose output is `opt -S`'s.
//!
//! Both work on the current `rayon` pool, and give the same result at any thread count.

mod keywords;
mod parallel;
mod print;
mod read;

use foldwright_ir::{Context, Type, TypeKind};

pub(crate) use print::{Excerpts, Numbering};
pub use print::{print, print_to};
pub use read::{ReadOptions, read};

/// The types that `ty` is directly made of, in the order that they are written.
fn type_parts(context: &Context, ty: Type) -> impl DoubleEndedIterator<Item = Type> {
    let (first, rest) = match context.kind(ty) {
        TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => {
            (Some(element), &[][..])
        }
        TypeKind::Function { result, parameters, .. } => (Some(result), parameters),
        TypeKind::Target { types, .. } => (None, types),
        TypeKind::Struct(body) | TypeKind::Named { body: Some(body), .. } => (None, body.fields),
        _ => (None, &[][..]),
    };
    first.into_iter().chain(rest.iter().copied())
}
