//! The tables that all bodies of one MLIR module share.

use std::ops::Deref;
use std::sync::{Arc, Mutex, PoisonError};

use foldwright_ir::{Body, Context, Interner, Op, Symbol, Type, TypeKind};
use rustc_hash::FxHashMap;

use super::{AttrData, OpRef, TypeData};
use crate::affine::AffineTable;

/// Interns MLIR's types and attributes. Every method takes `&self`, so threads share one context.
/// It dereferences to the store's [`Context`], which has the strings and the `llvm` dialect's types.
#[derive(Default)]
pub struct MlirContext {
    core: Arc<Context>,
    pub(super) types: Interner<TypeData>,
    pub(super) attributes: Interner<AttrData>,
    named_structs: Mutex<FxHashMap<Symbol, Type>>,
    /// The affine expressions, maps and sets.
    pub affine: AffineTable,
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

    /// The `llvm` dialect's struct of this name, which has no body until one is defined.
    pub fn named_struct(&self, name: Symbol) -> Type {
        let mut structs = self.named_structs.lock().unwrap_or_else(PoisonError::into_inner);
        let new = || self.intern_type(TypeKind::Named { name: Some(name), body: None });
        *structs.entry(name).or_insert_with(new)
    }
}
