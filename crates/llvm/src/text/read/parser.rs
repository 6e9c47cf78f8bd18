//! One thread's reader: a cursor, scratch space, and caches in front of the shared tables.

use foldwright_ir::{Alignment, Attachments, Context, GlobalId, MetadataId, Symbol, Type, Value};
use rustc_hash::FxBuildHasher;

use super::cursor::{Cursor, Result, excerpt, fail};
use super::scan::Item;
use super::symbols::Symbols;
use crate::module::drafts::Drafts;
use crate::module::{Attribute, AttributeSetId, Module};
use crate::text::print::type_text;

/// Unlike those of the standard library, its look-ups are inlined.
type FxHashMap<Key, Value> = hashbrown::HashMap<Key, Value, FxBuildHasher>;

/// Remembers recent answers, and forgets them all when it is full.
pub(super) struct Recent<Key, Answer>(FxHashMap<Key, Answer>);

impl<Key, Answer> Default for Recent<Key, Answer> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<Key: Eq + std::hash::Hash, Answer: Copy> Recent<Key, Answer> {
    const ROOM: usize = 14_000;

    #[inline(always)]
    pub fn get_or(&mut self, key: Key, compute: impl FnOnce() -> Answer) -> Answer {
        match self.0.get(&key) {
            Some(&answer) => answer,
            None => self.remember(key, compute()),
        }
    }

    #[cold]
    fn remember(&mut self, key: Key, answer: Answer) -> Answer {
        if self.0.len() >= Self::ROOM {
            self.0.clear();
        }
        self.0.insert(key, answer);
        answer
    }
}

/// A `blockaddress`, whose block is looked up once all bodies are read.
pub(super) struct BlockReference {
    pub function: GlobalId,
    pub label: Symbol,
    pub offset: usize,
}

/// What a parser met that can only be settled later.
#[derive(Default)]
pub(super) struct Findings {
    /// Globals that were used before their headers were read, with the type that they must have.
    pub early_uses: Vec<(GlobalId, Type, usize)>,
    /// Globals that must be functions.
    pub function_uses: Vec<(GlobalId, usize)>,
    pub block_references: Vec<BlockReference>,
    /// Attachment names of the producer's own, with where each was met.
    pub custom_kinds: Vec<(usize, Symbol)>,
}

#[derive(Default)]
pub(super) struct Caches {
    pub integers: Recent<(Type, u64), Value>,
    pub addresses: Recent<GlobalId, Value>,
    /// By the rank of its kind, an attachment that is the only one of its instruction.
    pub attachments: Recent<(u8, MetadataId), Option<Attachments>>,
    /// By the attributes as they were written.
    pub attribute_sets: FxHashMap<Box<[Attribute]>, AttributeSetId>,
    /// By their text, with the first byte of the token after it.
    pub spelled_sets: FxHashMap<Box<[u8]>, AttributeSetId>,
    /// By the number of a group, the set of a function that has only that group.
    pub group_sets: FxHashMap<u32, AttributeSetId>,
}

/// Reads the parts of the text that may stand anywhere: types, constants, attributes and metadata.
pub(super) struct Parser<'s> {
    pub text: Cursor<'s>,
    source: &'s [u8],
    pub module: &'s Module,
    pub context: &'s Context,
    pub symbols: &'s Symbols<'s>,
    pub findings: Findings,
    pub caches: Caches,
    pub drafts: Drafts,
    pub attributes: Vec<Attribute>,
}

impl<'s> Parser<'s> {
    pub fn new(source: &'s [u8], module: &'s Module, symbols: &'s Symbols<'s>) -> Self {
        Self {
            text: Cursor { source, at: 0 },
            source,
            module,
            context: &module.context,
            symbols,
            findings: Findings::default(),
            caches: Caches::default(),
            drafts: Drafts::default(),
            attributes: Vec::new(),
        }
    }

    /// Goes to the start of an item.
    pub fn seek(&mut self, item: &Item) {
        self.text = Cursor { source: &self.source[..item.end], at: item.start };
    }

    /// Reads all of an item with `read`.
    pub fn item<T>(&mut self, item: &Item, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.seek(item);
        let read = read(self)?;
        self.text.expect_item_end()?;
        Ok(read)
    }

    /// Reads the elements of a list up to its closing bracket, or `(a, b)` after its `(`.
    #[inline]
    pub fn list(
        &mut self,
        closer: u8,
        mut element: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let mut is_first = true;
        while self.text.has_element(std::mem::take(&mut is_first), closer)? {
            element(self)?;
        }
        Ok(())
    }

    /// Reads `(...)`.
    pub fn in_parentheses<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.text.expect(b'(')?;
        let read = read(self)?;
        self.text.expect(b')')?;
        Ok(read)
    }

    /// Reads a string and interns it.
    pub fn symbol(&mut self) -> Result<Symbol> {
        Ok(self.context.symbol(&self.text.string()?))
    }

    /// Reads the number after `align`.
    #[inline(always)]
    pub fn alignment(&mut self) -> Result<Alignment> {
        let start = self.text.at;
        match self.text.unsigned(Alignment::MAX.bytes())? {
            bytes if bytes.is_power_of_two() => Ok(Alignment::of(bytes)),
            _ => fail(start, "the alignment is not a power of two"),
        }
    }

    /// Reads `addrspace(...)`, if it is next.
    #[inline]
    pub fn address_space(&mut self) -> Result<Option<u32>> {
        if !self.text.eat_word("addrspace") {
            return Ok(None);
        }
        self.in_parentheses(Self::address_space_number).map(Some)
    }

    fn address_space_number(&mut self) -> Result<u32> {
        if self.text.peek() != b'"' {
            return Ok(self.text.unsigned((1 << 24) - 1)? as u32);
        }
        let (start, layout) = (self.text.at, &self.module.data_layout);
        let found = match &*self.text.string()? {
            b"A" => Some(layout.alloca_address_space()),
            b"G" => Some(layout.global_address_space()),
            b"P" => Some(layout.program_address_space()),
            name => layout.named_address_space(name),
        };
        found.map_or_else(|| fail(start, "the data layout names no such address space"), Ok)
    }

    /// Fails because what is at `offset` has the type `found`.
    #[cold]
    pub fn mismatch<T>(&self, offset: usize, found: Type, expected: Type) -> Result<T> {
        let [found, expected] = [found, expected].map(|ty| self.describe(ty));
        fail(offset, format!("this value has type '{found}', but '{expected}' is expected"))
    }

    /// A type as a message shows it.
    pub fn describe(&self, ty: Type) -> String {
        excerpt(&type_text(self.module, ty)).into_owned()
    }
}

impl Cursor<'_> {
    /// Checks that nothing is left of the item that was being read.
    pub fn expect_item_end(&self) -> Result<()> {
        if self.is_at_end() { Ok(()) } else { self.expected("a top-level entity") }
    }
}
