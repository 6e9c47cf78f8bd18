//! What an operation may do besides giving its results.

use std::cell::RefCell;

use foldwright_ir::Op;
use rustc_hash::FxHashSet;

use crate::definition::Traits;
use crate::model::OpRef;

/// The effects that an operation of unknown effects has.
pub const ANY_EFFECT: Traits =
    Traits::READS.union(Traits::WRITES).union(Traits::ALLOCATES).union(Traits::FREES);
/// The effects that can be seen even if no result is used.
pub const LASTING_EFFECTS: Traits = Traits::WRITES.union(Traits::FREES);

/// The effects of an operation, apart from those of the operations nested in it.
#[inline]
pub fn own_effects(op: OpRef<'_>) -> Traits {
    let traits = op.info().traits;
    if traits.intersects(Traits::KNOWN_EFFECTS) { traits & ANY_EFFECT } else { ANY_EFFECT }
}

/// Tells which operations may be erased once their results have no use.
///
/// It remembers those that it has found an effect in, so that no nest is searched twice. That
/// errs on the safe side after an edit.
#[derive(Default)]
pub struct DeadCode {
    hold_effects: RefCell<FxHashSet<Op>>,
}

impl DeadCode {
    /// Whether nothing would miss `op` but the users of its results.
    #[inline]
    pub fn is_removable(&self, op: OpRef<'_>) -> bool {
        !op.has(Traits::TERMINATOR | Traits::SYMBOL)
            && !own_effects(op).intersects(LASTING_EFFECTS)
            && !(op.has(Traits::RECURSIVE_EFFECTS) && self.holds_effect(op))
    }

    fn holds_effect(&self, op: OpRef<'_>) -> bool {
        let mut known = self.hold_effects.borrow_mut();
        if known.contains(&op.op) {
            return true;
        }
        let mut nested = op.body.regions_of(op.op).flat_map(|region| op.body.walk(region));
        let is_culprit = |inner: &Op| {
            own_effects(op.at(*inner)).intersects(LASTING_EFFECTS) || known.contains(inner)
        };
        let Some(mut inner) = nested.find(is_culprit) else { return false };
        while inner != op.op
            && let Some(parent) = op.body.parent_op(inner)
        {
            known.insert(parent);
            inner = parent;
        }
        true
    }

    /// Forgets what edits may have made untrue.
    pub fn clear(&self) {
        self.hold_effects.borrow_mut().clear();
    }
}
