//! The tables that all bodies of one module share.

use crate::types::Composite;
use crate::{Constant, IndexList, Interner, Symbol};

/// Interns types, constants, strings and number lists. Every method takes `&self`, so threads
/// that work on different bodies share one context.
pub struct Context {
    pub(crate) types: Interner<Composite>,
    pub(crate) constants: Interner<Constant>,
    symbols: Interner<Box<[u8]>>,
    index_lists: Interner<Box<[u32]>>,
}

impl Default for Context {
    fn default() -> Self {
        let context = Self {
            types: Interner::default(),
            constants: Interner::default(),
            symbols: Interner::default(),
            index_lists: Interner::default(),
        };
        context.intern_booleans();
        context
    }
}

impl Context {
    /// Interns a byte string.
    #[inline]
    pub fn symbol(&self, text: &[u8]) -> Symbol {
        Symbol::new(self.symbols.intern_slice(text))
    }

    /// The bytes of a symbol.
    #[inline]
    pub fn text(&self, symbol: Symbol) -> &[u8] {
        self.symbols.get(symbol.index())
    }

    /// Interns a list of numbers.
    pub fn index_list(&self, indices: &[u32]) -> IndexList {
        IndexList::new(self.index_lists.intern_slice(indices))
    }

    /// The numbers of a list.
    pub fn indices(&self, list: IndexList) -> &[u32] {
        self.index_lists.get(list.index())
    }
}
