//! The names of the values that are in scope.

use foldwright_ir::{Value, hash_of};

const NONE: u32 = u32::MAX;
/// Set in the key of a name too long to be its own key. No byte of a name has its top bit.
const HASHED: u64 = 1 << 63;

/// The name of a value, without its `%`.
#[derive(Clone, Copy)]
pub(super) struct Name<'a> {
    key: u64,
    text: &'a [u8],
}

impl<'a> Name<'a> {
    /// The name that is the first `length` bytes of `rest`.
    #[inline(always)]
    pub fn starting(rest: &'a [u8], length: usize) -> Self {
        let text = &rest[..length];
        let key = match rest.first_chunk() {
            Some(&word) if (1..=8).contains(&length) => {
                u64::from_le_bytes(word) & u64::MAX >> (64 - 8 * length)
            }
            _ if length <= 8 => text.iter().rev().fold(0, |key, &byte| key << 8 | u64::from(byte)),
            _ => hash_of(text) | HASHED,
        };
        Self { key, text }
    }

    pub fn text(self) -> &'a [u8] {
        self.text
    }
}

impl PartialEq for Name<'_> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key && (self.key & HASHED == 0 || self.text == other.text)
    }
}

struct Binding<'a> {
    name: Name<'a>,
    first: Value,
    count: u32,
    /// The binding before this one in its bucket.
    earlier: u32,
}

/// A stack of names with a hash index. The last name is the first of its bucket, so leaving a
/// scope searches nothing.
#[derive(Default)]
pub(super) struct Scopes<'a> {
    bindings: Vec<Binding<'a>>,
    /// None, or a power of two of them.
    buckets: Vec<u32>,
}

impl<'a> Scopes<'a> {
    /// How many names are in scope.
    pub fn depth(&self) -> usize {
        self.bindings.len()
    }

    #[inline(always)]
    fn bucket(&self, name: Name<'_>) -> usize {
        let mixed = (name.key ^ name.key >> 29).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (mixed >> 32) as usize & self.buckets.len().wrapping_sub(1)
    }

    /// The first of the consecutive values that a name stands for, and how many there are.
    #[inline(always)]
    pub fn get(&self, name: Name<'_>) -> Option<(Value, u32)> {
        let latest = self.bindings.get(*self.buckets.get(self.bucket(name))? as usize);
        let mut chain = std::iter::successors(latest, |it| self.bindings.get(it.earlier as usize));
        chain.find(|binding| binding.name == name).map(|binding| (binding.first, binding.count))
    }

    /// Adds a name that is not in scope.
    #[inline]
    pub fn push(&mut self, name: Name<'a>, first: Value, count: u32) {
        if 2 * self.bindings.len() >= self.buckets.len() {
            self.grow();
        }
        let bucket = self.bucket(name);
        let earlier = std::mem::replace(&mut self.buckets[bucket], self.bindings.len() as u32);
        self.bindings.push(Binding { name, first, count, earlier });
    }

    #[cold]
    fn grow(&mut self) {
        self.buckets = vec![NONE; (4 * self.buckets.len()).max(64)];
        for index in 0..self.bindings.len() {
            let bucket = self.bucket(self.bindings[index].name);
            self.bindings[index].earlier =
                std::mem::replace(&mut self.buckets[bucket], index as u32);
        }
    }

    /// Forgets all but the first `depth` names.
    #[inline]
    pub fn truncate(&mut self, depth: usize) {
        for index in (depth..self.bindings.len()).rev() {
            let bucket = self.bucket(self.bindings[index].name);
            self.buckets[bucket] = self.bindings[index].earlier;
        }
        self.bindings.truncate(depth);
    }
}
