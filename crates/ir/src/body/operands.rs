//! Operands and use lists.

use super::{Body, Op, Value};

/// One operand of one operation.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Use {
    pub user: Op,
    pub index: usize,
}

impl Body {
    /// The operands, in order. A call's last operand is its callee.
    #[inline]
    pub fn operands(&self, op: Op) -> &[Value] {
        self.uses.targets(self.ops[op].operands)
    }

    /// Operand `index`.
    #[inline]
    pub fn operand(&self, op: Op, index: usize) -> Value {
        self.uses.target(self.ops[op].operands.slot(index))
    }

    /// The operands that the opcode's meaning has: those of an intrinsic without its callee.
    #[inline]
    pub fn inputs(&self, op: Op) -> &[Value] {
        let operands = self.operands(op);
        self.opcode(op).arity().and_then(|arity| operands.get(..arity)).unwrap_or(operands)
    }

    /// The first `N` operands of an operation that has at least so many.
    #[inline]
    pub fn leading_operands<const N: usize>(&self, op: Op) -> [Value; N] {
        *self.operands(op).first_chunk().expect("the operation has that many operands")
    }

    /// The uses of a value, in no meaningful order. A constant has none.
    ///
    /// The order changes when a file is printed and read back, so read the whole list or, past a
    /// bound on [`Self::use_count`], none of it.
    #[inline]
    pub fn uses(&self, value: Value) -> impl Iterator<Item = Use> {
        self.use_slots(value).map(|slot| {
            let user = self.uses.owner(slot);
            Use { user, index: (slot - self.ops[user].operands.start) as usize }
        })
    }

    /// The user of each of a value's [uses](Self::uses), so one may come twice.
    #[inline]
    pub fn users(&self, value: Value) -> impl Iterator<Item = Op> {
        self.use_slots(value).map(|slot| self.uses.owner(slot))
    }

    #[inline]
    fn use_slots(&self, value: Value) -> impl Iterator<Item = u32> {
        self.uses.iter(self.values.get(value).map(|data| data.uses).unwrap_or_default())
    }

    /// The number of uses, in constant time. A constant has none, and a debug record is none.
    #[inline]
    pub fn use_count(&self, value: Value) -> usize {
        self.values.get(value).map_or(0, |data| data.uses.count as usize)
    }

    /// Whether the value has exactly one use.
    #[inline]
    pub fn has_one_use(&self, value: Value) -> bool {
        self.use_count(value) == 1
    }

    /// The user of a value that has exactly one use.
    #[inline]
    pub fn sole_user(&self, value: Value) -> Option<Op> {
        self.users(value).next().filter(|_| self.has_one_use(value))
    }

    /// Whether no result of the operation has a use.
    #[inline]
    pub fn is_unused(&self, op: Op) -> bool {
        self.results(op).all(|result| self.use_count(result) == 0)
    }

    #[inline]
    pub(super) fn link_use(&mut self, slot: u32) {
        if let Some(data) = self.values.get_mut(self.uses.target(slot)) {
            self.uses.link(slot, &mut data.uses);
        }
    }

    #[inline]
    fn unlink_use(&mut self, slot: u32) {
        let value = self.uses.target(slot);
        if let Some(data) = self.values.get_mut(value) {
            self.uses.unlink(slot, &mut data.uses);
            if let Some(journal) = &mut self.journal {
                journal.released.push(value);
            }
        }
    }

    #[inline]
    fn retarget_use(&mut self, slot: u32, value: Value) {
        if self.uses.target(slot) != value {
            self.unlink_use(slot);
            self.uses.set(slot, value);
            self.link_use(slot);
            self.note_changed(self.uses.owner(slot));
        }
    }

    /// Changes operand `index`.
    #[inline]
    pub fn set_operand(&mut self, op: Op, index: usize, value: Value) {
        self.retarget_use(self.ops[op].operands.slot(index), value);
    }

    /// Replaces all the operands.
    pub fn set_operands(&mut self, op: Op, values: &[Value]) {
        self.truncate_operands(op, values.len());
        let kept = self.operands(op).len();
        for (index, &value) in values.iter().enumerate() {
            if index < kept {
                self.set_operand(op, index, value);
            } else {
                self.push_operand(op, value);
            }
        }
    }

    /// Exchanges the first two operands.
    pub fn swap_operands(&mut self, op: Op) {
        let [first, second] = self.leading_operands(op);
        self.set_operand(op, 0, second);
        self.set_operand(op, 1, first);
    }

    /// Adds a last operand, in amortised constant time.
    pub fn push_operand(&mut self, op: Op, value: Value) {
        let mut run = self.ops[op].operands;
        if !self.uses.has_spare(op, run) {
            run.slots().for_each(|slot| self.unlink_use(slot));
            run = self.uses.relocate(op, run, value);
            run.slots().for_each(|slot| self.link_use(slot));
        }
        let slot = self.uses.grow(&mut run, value);
        self.ops[op].operands = run;
        self.link_use(slot);
        self.note_changed(op);
    }

    /// Keeps only the first `count` operands.
    pub fn truncate_operands(&mut self, op: Op, count: usize) {
        let mut run = self.ops[op].operands;
        if count < run.len as usize {
            for slot in run.slots().skip(count).rev() {
                self.unlink_use(slot);
                self.uses.shrink(&mut run);
            }
            self.ops[op].operands = run;
            self.note_changed(op);
        }
    }

    /// Makes every use of `old`, and every debug record of it, name `new`.
    pub fn replace_all_uses(&mut self, old: Value, new: Value) {
        if old == new {
            return;
        }
        for _ in 0..self.use_count(old) {
            let slot = self.use_slots(old).next().expect("the count is the list's length");
            self.retarget_use(slot, new);
        }
        self.retarget_records(old, new);
    }

    /// Makes the uses of `old` that `chosen` picks name `new`. Debug records stay as they are.
    pub fn replace_uses_if(&mut self, old: Value, new: Value, chosen: impl Fn(&Self, Use) -> bool) {
        let picked: Vec<Use> = self.uses(old).filter(|&each| chosen(self, each)).collect();
        for Use { user, index } in picked {
            self.set_operand(user, index, new);
        }
    }
}
