//! What an operation is, apart from its values, blocks and regions. Machine-made code has few
//! signatures and repeats each many times, so work that rests on nothing else is done once.

use foldwright_ir::{Detail, Predicate};
use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;

use super::OpRef;

/// An operation with more operands and results than this has no signature.
const MOST_TYPES: usize = 8;
/// A map that holds this many signatures starts again.
const ROOM: usize = 7000;

/// An operation's kind, attributes, and the types of its operands and results. It is packed into a
/// few words so that it stays in registers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Signature {
    kind_and_properties: u64,
    /// The attributes, the flags, the predicate and the number of operands.
    details: u64,
    /// Those of the operands and then of the results, after as many bits set as are left.
    types: u128,
}

impl Signature {
    /// An operation that is isolated from above has none, since no other is like it.
    #[inline(always)]
    pub fn of(OpRef { body, op, .. }: OpRef<'_>) -> Option<Self> {
        let Detail::Dialect { name, properties, body: None } = body.detail(op) else {
            return None;
        };
        let (operands, results) = (body.operands(op), body.results(op));
        if operands.len() + results.len() > MOST_TYPES {
            return None;
        }
        let mut types = u128::MAX;
        for &operand in operands {
            types = types << 16 | u128::from(body.ty(operand).short_key()?);
        }
        for result in results {
            types = types << 16 | u128::from(body.ty(result).short_key()?);
        }
        let predicate = match body.predicate(op) {
            None => 0,
            Some(Predicate::Int(predicate)) => 0x40 | predicate as u64,
            Some(Predicate::Float(predicate)) => 0x80 | predicate as u64,
        };
        let (properties, attributes) = (
            properties.map_or(0, |it| u64::from(it.index()) + 1),
            body.attachments(op).map_or(0, |it| u64::from(it.index()) + 1),
        );
        let flags: u16 = body.flags(op).bits();
        Some(Self {
            kind_and_properties: u64::from(name) << 32 | properties,
            details: attributes << 32
                | u64::from(flags) << 16
                | predicate << 8
                | operands.len() as u64,
            types,
        })
    }
}

/// What one thread has worked out for recent signatures.
pub(crate) struct SignatureMap<T>(HashMap<Signature, T, FxBuildHasher>);

impl<T> Default for SignatureMap<T> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<T> SignatureMap<T> {
    #[inline(always)]
    pub fn get(&self, signature: &Signature) -> Option<&T> {
        self.0.get(signature)
    }

    pub fn insert(&mut self, signature: Signature, answer: T) {
        if self.0.len() == ROOM {
            self.0.clear();
        }
        self.0.insert(signature, answer);
    }
}
