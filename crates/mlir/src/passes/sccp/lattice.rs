//! What the solver believes of values, blocks and functions.

use cranelift_entity::SecondaryMap;
use foldwright_ir::{Block, Op, Value};

use crate::dialects::OpKind;
use crate::model::Attr;

/// What a value may be. It only ever moves down this list.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Lattice {
    /// Nothing that can run has given it a value yet.
    #[default]
    Unseen,
    /// With the kind of operation that gave it, whose dialect is to spell it.
    Constant(Attr, OpKind),
    Varying,
}

impl Lattice {
    /// Admits what `other` admits too. Returns whether that is a change.
    pub fn widen(&mut self, other: Self) -> bool {
        let joined = match (*self, other) {
            (Self::Unseen, known) | (known, Self::Unseen) => known,
            (Self::Constant(own, _), Self::Constant(given, _)) if own == given => *self,
            _ => Self::Varying,
        };
        std::mem::replace(self, joined) != joined
    }
}

/// What is believed of one body.
#[derive(Default)]
pub(super) struct BodyState {
    pub values: SecondaryMap<Value, Lattice>,
    pub can_run: SecondaryMap<Block, bool>,
    pub is_queued: SecondaryMap<Op, bool>,
    /// For a function, what it may return, and the calls to visit again when that changes.
    pub returned: Vec<Lattice>,
    pub callers: Vec<(usize, Op)>,
    /// Whether each call that it holds is among the callers of its callee.
    pub is_listed: SecondaryMap<Op, bool>,
}
