//! What an operation is, apart from its values, blocks and regions. Machine-made code has few
//! signatures and repeats each many times, so work that rests on nothing else is done once.

use foldwright_ir::{Attachments, Detail, Flags, Predicate, Properties, Type};
use hashbrown::HashTable;

use super::OpRef;

/// An operation with more operands and results than this has no signature.
const MOST_TYPES: usize = 8;
/// A map that holds this many signatures starts again.
const ROOM: usize = 7000;

/// An operation's kind, attributes, and the types of its operands and results.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Signature {
    hash: u64,
    kind: u32,
    properties: Option<Properties>,
    attributes: Option<Attachments>,
    flags: Flags,
    predicate: Option<Predicate>,
    operands: u32,
    /// Those of the operands and then of the results, filled up with `void`.
    types: [Type; MOST_TYPES],
}

impl Signature {
    /// An operation that is isolated from above has none, since no other is like it.
    #[inline(always)]
    pub fn of(OpRef { body, op, .. }: OpRef<'_>) -> Option<Self> {
        let Detail::Dialect { name: kind, properties, body: None } = body.detail(op) else {
            return None;
        };
        let (operands, results) = (body.operands(op), body.results(op));
        if operands.len() + results.len() > MOST_TYPES {
            return None;
        }
        let (attributes, flags) = (body.attachments(op), body.flags(op));
        let mut hash = foldwright_ir::hash_of(&(kind, properties, attributes, flags));
        let (mut types, mut count) = ([Type::VOID; MOST_TYPES], 0);
        let mut add = |value| {
            let ty = body.ty(value);
            types[count % MOST_TYPES] = ty;
            (count, hash) = (count + 1, foldwright_ir::hash_of(&(hash, ty)));
        };
        operands.iter().copied().for_each(&mut add);
        results.for_each(add);
        let (predicate, operands) = (body.predicate(op), operands.len() as u32);
        Some(Self { hash, kind, properties, attributes, flags, predicate, operands, types })
    }
}

/// What one thread has worked out for recent signatures.
pub(crate) struct SignatureMap<T>(HashTable<(Signature, T)>);

impl<T> Default for SignatureMap<T> {
    fn default() -> Self {
        Self(HashTable::new())
    }
}

impl<T> SignatureMap<T> {
    #[inline(always)]
    pub fn get(&self, signature: &Signature) -> Option<&T> {
        self.0.find(signature.hash, |entry| entry.0 == *signature).map(|entry| &entry.1)
    }

    /// Adds a signature that is not in the map.
    pub fn insert(&mut self, signature: Signature, answer: T) {
        if self.0.len() == ROOM {
            self.0.clear();
        }
        self.0.insert_unique(signature.hash, (signature, answer), |entry| entry.0.hash);
    }
}
