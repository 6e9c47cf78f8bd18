//! The tables that all bodies of one MLIR module share.

use std::ops::Deref;
use std::sync::{Arc, Mutex, PoisonError};

use foldwright_ir::{Body, Context, Interner, Op, Symbol, Type, TypeKind};
use rustc_hash::FxHashMap;

use super::build::Completion;
use super::{AttrData, OpRef, TypeData};
use crate::affine::AffineTable;
use crate::definition::SEGMENTS;
use crate::dialects::OpKind;

/// Interns MLIR's types and attributes. Every method takes `&self`, so threads share one context.
/// It dereferences to the store's [`Context`], which has the strings and the `llvm` dialect's types.
pub struct MlirContext {
    core: Arc<Context>,
    pub(super) types: Interner<TypeData>,
    pub(super) attributes: Interner<AttrData>,
    pub(super) completions: Interner<Completion>,
    /// The text of the first symbols, which are the names of the inherent attributes. Finding a property
    /// is the commonest thing that a pass does, and this spares it the table of strings.
    inherent_names: Vec<&'static str>,
    named_structs: Mutex<FxHashMap<Symbol, Type>>,
    /// The names of operations of other dialects that the user says are pure; `d.*` is all of `d`.
    pub pure_operations: Vec<String>,
    /// The affine expressions, maps and sets.
    pub affine: AffineTable,
}

impl Default for MlirContext {
    fn default() -> Self {
        let (core, mut inherent_names) = (Arc::<Context>::default(), Vec::new());
        let declared =
            OpKind::all().flat_map(|kind| kind.info().inherent).map(|inherent| inherent.name);
        for name in declared.chain([SEGMENTS]) {
            if core.symbol(name.as_bytes()).index() as usize == inherent_names.len() {
                inherent_names.push(name);
            }
        }
        let (types, attributes, completions, named_structs, pure_operations, affine) =
            Default::default();
        Self {
            core,
            types,
            attributes,
            completions,
            inherent_names,
            named_structs,
            pure_operations,
            affine,
        }
    }
}

impl Deref for MlirContext {
    type Target = Context;

    #[inline]
    fn deref(&self) -> &Context {
        &self.core
    }
}

impl MlirContext {
    /// An empty body with room for about `ops` operations.
    pub fn new_body(&self, ops: usize) -> Body {
        Body::with_capacity(Arc::clone(&self.core), ops)
    }

    /// A view of an operation, for reading it.
    #[inline]
    pub fn op<'a>(&'a self, body: &'a Body, op: Op) -> OpRef<'a> {
        OpRef { context: self, body, op }
    }

    /// Whether a symbol has this text.
    #[inline(always)]
    pub fn is_named(&self, symbol: Symbol, name: &str) -> bool {
        match self.inherent_names.get(symbol.index() as usize) {
            Some(&known) => is_same_name(known, name),
            None => self.spells(symbol, name),
        }
    }

    #[inline(never)]
    fn spells(&self, symbol: Symbol, name: &str) -> bool {
        self.text(symbol) == name.as_bytes()
    }

    /// The `llvm` dialect's struct of this name, which has no body until one is defined.
    pub fn named_struct(&self, name: Symbol) -> Type {
        let mut structs = self.named_structs.lock().unwrap_or_else(PoisonError::into_inner);
        let new = || self.intern_type(TypeKind::Named { name: Some(name), body: None });
        *structs.entry(name).or_insert_with(new)
    }
}

/// Compares two names with no call of `memcmp`, which costs more than these few words do.
#[inline(always)]
pub(crate) fn is_same_name(first: &str, second: &str) -> bool {
    first.len() == second.len()
        && (std::ptr::eq(first, second) || have_same_bytes(first.as_bytes(), second.as_bytes()))
}

#[inline(always)]
fn have_same_bytes(first: &[u8], second: &[u8]) -> bool {
    match first.len() {
        0..8 => first.iter().eq(second),
        _ => {
            first.last_chunk::<8>() == second.last_chunk()
                && first.as_chunks::<8>().0.iter().eq(second.as_chunks().0)
        }
    }
}
