//! Loads, stores and calls that an earlier one makes needless.

use std::collections::hash_map::Entry;

use foldwright_ir::{Op, Opcode, Ordering, Value};

use super::{Undo, Walk};
use crate::module::{AttachmentKind, MemoryEffects};

impl Walk<'_, '_> {
    /// `store x, p; load p --> x` and `x = load p; load p --> x`
    pub(super) fn visit_load(&mut self, load: Op) {
        if self.scope.may_write(self.body, load) {
            self.history.advance(Some(load));
        }
        match self.known_contents(load) {
            Some((earlier, _)) if self.body.opcode(earlier) == Opcode::Load => {
                self.reuse(earlier, load, "repeated_load");
            }
            Some((_, value)) => self.replace(load, value, "forward_store"),
            None => {
                self.unseen_store = None;
                self.remember_access(load);
            }
        }
    }

    /// `x = load p; store x, p --> x = load p` and `store x, p; store y, p --> store y, p`
    pub(super) fn visit_store(&mut self, store: Op) {
        if self.known_contents(store).is_some_and(|(_, it)| it == self.body.operand(store, 0)) {
            return self.erase(store, "store_of_contents");
        }
        let is_unordered = self.body.access(store).is_some_and(|it| it.is_unordered());
        let unseen = std::mem::replace(&mut self.unseen_store, is_unordered.then_some(store));
        if let Some(earlier) = unseen
            && is_unordered
            && self.scope.accessed(self.body, earlier) == self.scope.accessed(self.body, store)
        {
            self.erase(earlier, "overwritten_store");
        }
        self.history.advance(Some(store));
        self.remember_access(store);
    }

    /// `x = call f(p); call f(p) --> x`, if `f` only reads and nothing was written.
    pub(super) fn visit_reading_call(&mut self, call: Op) {
        self.reuse_if_quiet(call, "repeated_call");
    }

    /// Any other instruction that may write. `memset(p, x, n); memset(p, x, n) --> memset(p, x, n)`
    pub(super) fn visit_write(&mut self, op: Op, effects: MemoryEffects) {
        let only_fills = effects == MemoryEffects::ARGUMENT & MemoryEffects::WRITE
            && self.is_repeatable_call(op);
        // Later loads may move above a release, so what they would read is still known.
        let is_release = self.body.opcode(op) == Opcode::Fence
            && self.body.access(op).is_some_and(|it| it.ordering == Ordering::Release);
        if is_release || only_fills && self.reuse_if_quiet(op, "repeated_fill") {
            return;
        }
        self.history.advance(Some(op));
        if only_fills {
            self.expressions.renew(self.scope, self.body, op, self.history.now());
        }
    }

    /// Notes a call of `llvm.invariant.start` that nothing ends.
    pub(super) fn start_invariant(&mut self, call: Op) {
        let [size, address] = self.body.leading_operands(call);
        self.unseen_store = None;
        if let Some(bytes) = self.scope.context.as_int(size).and_then(|it| it.to_u64())
            && let Entry::Vacant(entry) = self.invariants.entry(address)
        {
            entry.insert((bytes, self.history.now()));
            self.undo.push(Undo::Invariant(address));
        }
    }

    /// Replaces a call by an equal one since which nothing was written. Returns whether it did.
    fn reuse_if_quiet(&mut self, call: Op, rule: &'static str) -> bool {
        let now = self.history.now();
        match self.expressions.find(self.scope, self.body, self.tree, call, now) {
            Some((earlier, then)) if then == now => self.reuse(earlier, call, rule),
            Some(_) => self.expressions.renew(self.scope, self.body, call, now),
            None => {}
        }
        !self.body.is_placed(call)
    }

    fn remember_access(&mut self, op: Op) {
        if let Some((address, _)) = self.scope.accessed(self.body, op) {
            let earlier = self.accesses.insert(address, (op, self.history.now()));
            self.undo.push(Undo::Access(address, earlier));
        }
    }

    /// What the memory of an unordered load or store holds just before it, and the earlier access
    /// that tells.
    fn known_contents(&self, op: Op) -> Option<(Op, Value)> {
        let (scope, body) = (self.scope, &*self.body);
        let (address, ty) = scope.accessed(body, op)?;
        let &(earlier, then) = self.accesses.get(&address).filter(|it| body.is_placed(it.0))?;
        let value = body.first_result(earlier).unwrap_or_else(|| body.operand(earlier, 0));
        let is_atomic = |op| body.access(op).is_some_and(|it| it.ordering != Ordering::NotAtomic);
        if body.ty(value) != ty
            || !body.access(op)?.is_unordered()
            || is_atomic(op) && !is_atomic(earlier)
        {
            return None;
        }
        let is_invariant =
            |op| scope.module.attachment(body, op, AttachmentKind::InvariantLoad).is_some();
        let mut span = scope.span_of(body, op)?;
        // A store may give the memory another type, so its tag says nothing of what came before.
        span.tag = span.tag.filter(|_| body.opcode(op) == Opcode::Load);
        let is_current =
            self.history.is_quiet_since(body, then, |it| scope.may_modify(body, it, span))
                || is_invariant(op)
                || is_invariant(earlier)
                || self.invariants.get(&address).is_some_and(|&(bytes, since)| {
                    since <= then && span.bytes.is_some_and(|it| it <= bytes)
                });
        is_current.then_some((earlier, value))
    }
}
