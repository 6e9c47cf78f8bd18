//! Folds one operation, and keeps what that needs to know of the whole body.

use std::cell::RefCell;

use foldwright_ir::{Block, Body, Op, Opcode, Value};
use foldwright_rewrite::eval::Lane;
use foldwright_rewrite::{Facts, Simplified, Surroundings, Work, simplify_by_rules};
use rustc_hash::FxHashSet;

use super::effects::DeadCode;
use super::host::DialectHost;
use super::{Folded, Known, Site, cycles, evaluate, registry, rules};
use crate::definition::Traits;
use crate::dialects::OpKind;
use crate::model::Attr;
use crate::passes::Scope;

/// Folds the operations of one body.
pub struct Folder<'a> {
    pub(super) scope: &'a Scope<'a>,
    pub(super) dead_code: DeadCode,
    pub(super) on_cycles: RefCell<FxHashSet<Op>>,
    /// Blocks of which every cycle in the control flow has one. Only the greedy driver finds them.
    pub(super) loop_headers: RefCell<FxHashSet<Block>>,
}

impl<'a> Folder<'a> {
    /// A folder for `body`, which must not gain a cycle of operations while it is in use.
    pub fn new(scope: &'a Scope<'a>, body: &Body) -> Self {
        let folder = Self::without_cycles(scope);
        if cycles::may_have_cycles(scope, body) {
            folder.on_cycles.replace(cycles::ops_on_cycles(body));
        }
        folder
    }

    pub(super) fn without_cycles(scope: &'a Scope<'a>) -> Self {
        let (on_cycles, loop_headers) = Default::default();
        Self { scope, dead_code: DeadCode::default(), on_cycles, loop_headers }
    }

    /// Whether an operation depends on itself, and so is neither rewritten nor looked through.
    #[inline]
    pub fn is_on_cycle(&self, op: Op) -> bool {
        let on_cycles = self.on_cycles.borrow();
        !on_cycles.is_empty() && on_cycles.contains(&op)
    }

    /// Whether a block headed a loop when the sweep began. That loop may have become unreachable,
    /// and replacing the block's arguments would then make operations depend on themselves.
    pub(crate) fn is_loop_header(&self, block: Block) -> bool {
        self.loop_headers.borrow().contains(&block)
    }

    /// Records that `block` takes the place of `bypassed` on some path.
    pub(crate) fn note_bypass(&self, bypassed: Block, block: Block) {
        if self.is_loop_header(bypassed) {
            self.loop_headers.borrow_mut().insert(block);
        }
    }

    /// The attribute that `value` stands for, unless the attribute's own type is another.
    #[inline(always)]
    pub(crate) fn constant(&self, body: &Body, value: Value) -> Option<Attr> {
        self.constant_made_by(body, body.defined_by(value, Opcode::Constant)?, value)
    }

    fn constant_made_by(&self, body: &Body, op: Op, value: Value) -> Option<Attr> {
        let context = self.scope.context;
        let constant = context.op(body, op).constant()?;
        let agrees = |ty| ty == body.ty(value) || evaluate::is_poison(context, constant);
        context.attr_type(constant).is_none_or(agrees).then_some(constant)
    }

    /// The place of an operation, as folds and patterns are given it.
    #[inline]
    pub fn site<'s>(&'s self, body: &'s mut Body, work: &'s mut Work<'static>, op: Op) -> Site<'s> {
        Site { context: self.scope.context, scope: self.scope, folder: self, body, work, op }
    }

    /// Whether any fold or rule has this kind of operation at its root.
    #[inline]
    pub(crate) fn has_folds(kind: OpKind) -> bool {
        rules::simplifying(kind).is_some() || !registry::folds_of(kind).is_empty()
    }

    /// Folds `op` in place, and then to values or constants. It is neither replaced nor erased.
    pub fn fold(&self, body: &mut Body, op: Op) -> Option<Folded> {
        self.site(body, &mut Work::new(0), op).fold()
    }
}

impl Site<'_> {
    /// [`Folder::fold`] for the visited operation, under the site's budget.
    pub fn fold(&mut self) -> Option<Folded> {
        if self.body.opcode(self.op) == Opcode::Constant || self.folder.is_on_cycle(self.op) {
            return None;
        }
        let (kind, edits) = (self.view().kind(), self.body.edits());
        if kind.info().traits.contains(Traits::COMMUTATIVE) && self.move_constant_right() {
            self.work.fired("move_constant_right");
        }
        for fold in registry::folds_of(kind).iter().filter(|it| self.scope.controls.allow(it.name))
        {
            let edits = self.body.edits();
            match (fold.run)(self) {
                Some(results @ Folded::Results(_)) => return self.accept(fold.name, results),
                _ if self.body.edits() != edits => self.work.fired(fold.name),
                _ => {}
            }
        }
        let by_rules = |_| self.fold_by_rules().or_else(|| evaluate::spread_poison(self));
        let found = rules::set_of(kind).and_then(by_rules);
        let replaced = found.and_then(|(name, results)| self.accept(name, results));
        replaced.or((self.body.edits() != edits).then_some(Folded::Updated))
    }

    /// `op(C, x)` --> `op(x, C)`. Returns whether the operands were exchanged.
    pub(crate) fn move_constant_right(&mut self) -> bool {
        let is_constant = |value| self.body.defined_by(value, Opcode::Constant).is_some();
        let operands = self.body.operands(self.op);
        let is_misplaced =
            matches!(*operands, [left, right] if is_constant(left) && !is_constant(right));
        if is_misplaced {
            self.body.swap_operands(self.op);
        }
        is_misplaced
    }

    fn fold_by_rules(&self) -> Option<(&'static str, Folded)> {
        let kind = self.view().kind();
        let host = DialectHost { folder: self.folder, kind: Some(kind) };
        let table = rules::simplifying(kind)?;
        let facts = Facts::new(&host, self.body, Surroundings::default(), self.op);
        let (found, name) = simplify_by_rules(table, &facts, self.op)?;
        let folded = match found {
            Simplified::Value(value) => Folded::value(value),
            Simplified::Constant(_, Lane::Poison | Lane::Undef) | Simplified::Vector(..) => {
                return None;
            }
            Simplified::Constant(ty, lane) => {
                Folded::constant(evaluate::attr_of_lanes(self.context, ty, [lane])?)
            }
        };
        Some((name, folded))
    }

    /// Replacing a result with itself is no change.
    fn accept(&mut self, name: &'static str, folded: Folded) -> Option<Folded> {
        let is_own = |known: &Known| matches!(*known, Known::Value(value) if self.body.defining_op(value) == Some(self.op));
        if matches!(&folded, Folded::Results(results) if results.iter().any(is_own)) {
            return None;
        }
        self.work.fired(name);
        Some(folded)
    }
}
