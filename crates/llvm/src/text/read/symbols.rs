//! What the names in the text stand for.

use std::borrow::Cow;
use std::sync::OnceLock;

use foldwright_ir::{GlobalId, MetadataId, Type, hash_of, widened_hash};
use hashbrown::HashTable;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cursor::{Name, Result, fail};
use crate::module::Attribute;

/// A map from names and numbers. Numbers may leave gaps, so only small ones index a vector.
pub(super) struct NameMap<'s, T> {
    dense_limit: usize,
    dense: Vec<Option<T>>,
    sparse: FxHashMap<u32, T>,
    named: Vec<(Cow<'s, [u8]>, T)>,
    /// The hash and the place of each of `named`. So small an entry keeps the table of a huge
    /// function in cache for longer, and growing it reads no name.
    index: HashTable<(u32, u32)>,
}

impl<T> Default for NameMap<'_, T> {
    fn default() -> Self {
        let (sparse, named, index) = Default::default();
        Self { dense_limit: 0, dense: Vec::new(), sparse, named, index }
    }
}

impl<'s, T: Copy> NameMap<'s, T> {
    /// Empties the map, for at most about `count` names. Takes time in proportion to its size.
    pub fn reset(&mut self, count: usize) {
        self.dense_limit = 2 * count + 16;
        self.dense.clear();
        self.sparse = FxHashMap::default();
        if self.index.capacity() > 1024 + 8 * self.named.len() {
            self.index = HashTable::new();
        }
        self.index.clear();
        self.named.clear();
    }

    #[inline(always)]
    pub fn numbered(&self, number: u32) -> Option<T> {
        match self.dense.get(number as usize) {
            Some(entry) => *entry,
            None if self.sparse.is_empty() => None,
            None => self.sparse.get(&number).copied(),
        }
    }

    #[inline(always)]
    pub fn get(&self, name: &Name<'_>) -> Option<T> {
        match name {
            Name::Number(number) => self.numbered(*number),
            Name::Text(text) => {
                self.place_of(text, hash_of(text) as u32).map(|it| self.named[it].1)
            }
        }
    }

    /// Sets what a name stands for, and returns what it stood for.
    #[inline(always)]
    pub fn insert(&mut self, name: Name<'s>, meaning: T) -> Option<T> {
        match name {
            Name::Number(number) if (number as usize) < self.dense_limit => {
                let index = number as usize;
                if index >= self.dense.len() {
                    self.dense.resize((index + 32).min(self.dense_limit), None);
                }
                self.dense[index].replace(meaning)
            }
            Name::Number(number) => self.sparse.insert(number, meaning),
            Name::Text(text) => self.insert_text(text, meaning),
        }
    }

    #[inline]
    fn place_of(&self, text: &[u8], hash: u32) -> Option<usize> {
        let is_match = |it: &(u32, u32)| it.0 == hash && *self.named[it.1 as usize].0 == *text;
        self.index.find(widened_hash(hash), is_match).map(|it| it.1 as usize)
    }

    fn insert_text(&mut self, text: Cow<'s, [u8]>, meaning: T) -> Option<T> {
        let hash = hash_of(&text) as u32;
        if let Some(place) = self.place_of(&text, hash) {
            return Some(std::mem::replace(&mut self.named[place].1, meaning));
        }
        let entry = (hash, self.named.len() as u32);
        self.index.insert_unique(widened_hash(hash), entry, |it| widened_hash(it.0));
        self.named.push((text, meaning));
        None
    }
}

/// Hands out the numbers of unnamed things, which must ascend.
#[derive(Default)]
pub(super) struct Numbering {
    next: u64,
}

impl Numbering {
    /// The name of a definition at `offset`: the one it states, or else the next number.
    #[inline(always)]
    pub fn assign<'s>(&mut self, stated: Option<Name<'s>>, offset: usize) -> Result<Name<'s>> {
        let number = match stated {
            Some(Name::Number(number)) => number.into(),
            Some(Name::Text(text)) if !text.is_empty() => return Ok(Name::Text(text)),
            _ => self.next,
        };
        match u32::try_from(number) {
            Ok(narrow) if number >= self.next => {
                self.next = number + 1;
                Ok(Name::Number(narrow))
            }
            _ => fail(offset, format!("expected the number {} or a greater one", self.next)),
        }
    }
}

/// The names that are known throughout the module.
#[derive(Default)]
pub(super) struct Symbols<'s> {
    pub types: NameMap<'s, Type>,
    pub comdats: NameMap<'s, u32>,
    pub attribute_groups: FxHashMap<u32, Vec<Attribute>>,
    pub globals: NameMap<'s, GlobalId>,
    /// The globals whose headers have an error, and so no type that a use could miss.
    pub unreadable_globals: FxHashSet<GlobalId>,
    /// For each `!N`, the index of its definition.
    pub node_indices: NameMap<'s, u32>,
    /// What each definition came to, as soon as that is known.
    pub nodes: Vec<OnceLock<MetadataId>>,
}
