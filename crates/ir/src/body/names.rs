//! The names of values and blocks, which no fold reads.

use cranelift_entity::SecondaryMap;

use super::slots::Run;
use super::{Block, Body, Value};

/// Passes derive names from names, which must not grow without bound.
const LONGEST_DERIVED_NAME: usize = 200;

#[derive(Clone, Default)]
pub(super) struct Names {
    text: Vec<u8>,
    /// Where the names that passes made start in `text`. Those before are unique.
    derived_from: Option<u32>,
    values: SecondaryMap<Value, Run>,
    blocks: SecondaryMap<Block, Run>,
}

impl Names {
    #[inline]
    fn get(&self, name: Run) -> Option<&[u8]> {
        (name.len > 0).then(|| &self.text[name.start as usize..][..name.len as usize])
    }

    #[inline]
    fn add(&mut self, name: &[u8]) -> Run {
        let start = self.text.len() as u32;
        self.text.extend_from_slice(name);
        Run { start, len: name.len() as u32 }
    }

    fn derive(&mut self, stem: Run, suffix: &str) -> Run {
        let start = self.text.len() as u32;
        self.derived_from.get_or_insert(start);
        let kept = (stem.len as usize).min(LONGEST_DERIVED_NAME);
        self.text.extend_from_within(stem.start as usize..stem.start as usize + kept);
        self.text.extend_from_slice(suffix.as_bytes());
        Run { start, len: self.text.len() as u32 - start }
    }

    fn derive_from_text(&mut self, stem: &[u8], suffix: &str) -> Run {
        self.derived_from.get_or_insert(self.text.len() as u32);
        let kept = self.add(&stem[..stem.len().min(LONGEST_DERIVED_NAME)]);
        Run { len: kept.len + self.add(suffix.as_bytes()).len, ..kept }
    }

    fn is_derived(&self, name: Run) -> bool {
        self.derived_from.is_some_and(|start| name.len > 0 && name.start >= start)
    }
}

impl Body {
    /// The name of a value, if it has one.
    #[inline]
    pub fn name(&self, value: Value) -> Option<&[u8]> {
        self.names.get(self.names.values[value])
    }

    /// The name of a block, if it has one.
    #[inline]
    pub fn block_name(&self, block: Block) -> Option<&[u8]> {
        self.names.get(self.names.blocks[block])
    }

    /// For a reader: names a value. No other value or block of the body has that name.
    #[inline]
    pub fn set_name(&mut self, value: Value, name: &[u8]) {
        if self.names.values.is_empty() {
            self.names.values.resize(self.notes.capacity());
        }
        self.names.values[value] = self.names.add(name);
    }

    /// For a reader: names a block. No other value or block of the body has that name.
    #[inline]
    pub fn set_block_name(&mut self, block: Block, name: &[u8]) {
        self.names.blocks[block] = self.names.add(name);
    }

    /// Moves the name of `old`, if it has one, to `new`, if that is no constant and has none.
    #[inline]
    pub fn take_name(&mut self, new: Value, old: Value) {
        if self.name(old).is_some() && !new.is_constant() && self.name(new).is_none() {
            self.names.values[new] = std::mem::take(&mut self.names.values[old]);
        }
    }

    /// Moves the name of `old`, if it has one, to `new`, if that has none.
    pub fn take_block_name(&mut self, new: Block, old: Block) {
        if self.block_name(old).is_some() && self.block_name(new).is_none() {
            self.names.blocks[new] = std::mem::take(&mut self.names.blocks[old]);
        }
    }

    /// Names `value` after `source` with a suffix such as `.fr`, if `source` has a name.
    pub fn derive_name(&mut self, value: Value, source: Value, suffix: &str) {
        if self.name(source).is_some() && !value.is_constant() {
            self.names.values[value] = self.names.derive(self.names.values[source], suffix);
        }
    }

    /// Names `block` after `source` with a suffix, if `source` has a name.
    pub fn derive_block_name(&mut self, block: Block, source: Block, suffix: &str) {
        if self.block_name(source).is_some() {
            self.names.blocks[block] = self.names.derive(self.names.blocks[source], suffix);
        }
    }

    /// As [`Self::derive_name`], from a name that is not this body's.
    pub fn name_after(&mut self, value: Value, stem: &[u8], suffix: &str) {
        self.names.values[value] = self.names.derive_from_text(stem, suffix);
    }

    /// As [`Self::derive_block_name`], from a name that is not this body's.
    pub fn name_block_after(&mut self, block: Block, stem: &[u8], suffix: &str) {
        self.names.blocks[block] = self.names.derive_from_text(stem, suffix);
    }

    /// Whether any name was derived. Such a name may be another's too; a printer must tell them apart.
    pub fn has_derived_names(&self) -> bool {
        self.names.derived_from.is_some()
    }

    /// Whether a value's name was derived, and so may not be unique.
    pub fn is_name_derived(&self, value: Value) -> bool {
        self.names.is_derived(self.names.values[value])
    }

    /// Whether a block's name was derived, and so may not be unique.
    pub fn is_block_name_derived(&self, block: Block) -> bool {
        self.names.is_derived(self.names.blocks[block])
    }
}
