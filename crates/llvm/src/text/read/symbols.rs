//! What the names in the text stand for.

use std::borrow::Cow;
use std::sync::OnceLock;

use foldwright_ir::{GlobalId, MetadataId, Type};
use hashbrown::HashMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::cursor::{Name, Result, fail};
use crate::module::Attribute;

/// A map from names and numbers. Numbers may leave gaps, so only small ones index a vector.
pub(super) struct NameMap<'s, T> {
    dense_limit: usize,
    dense: Vec<Option<T>>,
    sparse: FxHashMap<u32, T>,
    named: HashMap<Cow<'s, [u8]>, T, FxBuildHasher>,
}

impl<T> Default for NameMap<'_, T> {
    fn default() -> Self {
        let (sparse, named) = Default::default();
        Self { dense_limit: 0, dense: Vec::new(), sparse, named }
    }
}

impl<'s, T: Copy> NameMap<'s, T> {
    /// Empties the map, for at most about `count` names. Takes time in proportion to its size.
    pub fn reset(&mut self, count: usize) {
        self.dense_limit = 2 * count + 16;
        self.dense.clear();
        self.sparse = FxHashMap::default();
        if self.named.capacity() > 1024 + 8 * self.named.len() {
            self.named = HashMap::default();
        }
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
            Name::Text(text) => self.named.get(&**text).copied(),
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
            Name::Text(text) => self.named.insert(text, meaning),
        }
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
