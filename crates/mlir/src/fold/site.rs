//! What a fold or a pattern sees, and the edits that many of them make.

use foldwright_ir::{Block, Body, Op, Value};
use foldwright_num::Int;
use foldwright_rewrite::{Change, Work};
use smallvec::SmallVec;

use super::{Folder, Known, constant_draft, cycles};
use crate::definition::Traits;
use crate::dialects::OpKind;
use crate::model::{Attr, Builder, MlirContext, OpRef, Scalar, move_ops};
use crate::passes::Scope;

/// The operation being visited, in its body. The driver learns of every edit from the body's
/// journal, so a pattern may edit [`Self::body`] directly.
pub struct Site<'a> {
    pub context: &'a MlirContext,
    pub scope: &'a Scope<'a>,
    pub folder: &'a Folder<'a>,
    pub body: &'a mut Body,
    pub work: &'a mut Work<'static>,
    pub op: Op,
}

impl Site<'_> {
    /// The visited operation, for reading.
    #[inline]
    pub fn view(&self) -> OpRef<'_> {
        self.context.op(self.body, self.op)
    }

    /// Operand `index` of the visited operation.
    #[inline]
    pub fn operand(&self, index: usize) -> Value {
        self.body.operand(self.op, index)
    }

    /// The first result of the visited operation.
    #[inline]
    pub fn result(&self) -> Value {
        self.body.result(self.op)
    }

    /// The attribute that `value` stands for, if a constant operation defines it.
    #[inline]
    pub fn constant(&self, value: Value) -> Option<Attr> {
        self.folder.constant(self.body, value)
    }

    /// The integer that `value` is, or has in every element.
    #[inline]
    pub fn int(&self, value: Value) -> Option<Int> {
        match self.context.as_scalar_or_splat(self.constant(value)?)? {
            Scalar::Int(number) => Some(number),
            Scalar::Float(_) => None,
        }
    }

    /// The signed reading of `value`, if it is a scalar integer or `index` constant that fits.
    #[inline]
    pub fn i64(&self, value: Value) -> Option<i64> {
        self.context.as_i64(self.constant(value)?)
    }

    /// The truth that a condition has, if it is constant.
    pub fn truth(&self, condition: Value) -> Option<bool> {
        self.int(condition).map(|number| !number.is_zero())
    }

    /// Whether two values are one, or are equal constants that have not been merged yet.
    pub fn is_same(&self, first: Value, second: Value) -> bool {
        first == second
            || self.body.ty(first) == self.body.ty(second)
                && self.constant(first).is_some_and(|it| self.constant(second) == Some(it))
    }

    /// The operation that defines `value`, unless it is on a cycle.
    #[inline]
    pub fn definition(&self, value: Value) -> Option<OpRef<'_>> {
        let op = self.body.defining_op(value).filter(|&op| !self.folder.is_on_cycle(op))?;
        Some(self.context.op(self.body, op))
    }

    /// The operation that defines `value`, if it is of this kind and on no cycle.
    #[inline(always)]
    pub fn producer(&self, value: Value, kind: impl Into<OpKind>) -> Option<OpRef<'_>> {
        let source = self.context.op(self.body, self.body.defining_op(value)?);
        (source.is(kind) && !self.folder.is_on_cycle(source.op)).then_some(source)
    }

    /// Whether a use of the visited operation may come before it.
    pub fn is_in_graph_region(&self) -> bool {
        self.view()
            .parent()
            .map_or_else(|| cycles::has_graph_root(self.scope), |it| it.has(Traits::GRAPH))
    }

    /// A builder that puts operations just before the visited one, at its location.
    #[inline]
    pub fn builder(&mut self) -> Builder<'_> {
        Builder::before(self.context, self.body, self.op)
    }

    /// Replaces the results of the visited operation, and erases it.
    pub fn replace(&mut self, values: &[Value]) -> Option<Change> {
        debug_assert_eq!(values.len(), self.body.results(self.op).len());
        for (result, &value) in self.body.results(self.op).zip(values) {
            self.body.replace_all_uses(result, value);
        }
        self.erase()
    }

    /// The same for what a fold has found. Fails if the operation's dialect lacks a constant.
    pub fn replace_by_known(&mut self, results: &[Known]) -> Option<Change> {
        let (context, kind) = (self.context, self.view().kind());
        let mut drafts: SmallVec<[_; 1]> = SmallVec::new();
        for (known, ty) in results.iter().zip(self.view().result_types()) {
            if let Known::Constant(constant) = *known {
                drafts.push(constant_draft(context, kind, constant, ty)?);
            }
        }
        let (mut drafts, mut builder) = (drafts.into_iter(), self.builder());
        let value_of = |known: &Known| match *known {
            Known::Value(value) => Some(value),
            Known::Constant(_) => Some(builder.value(drafts.next()?)),
        };
        let values: SmallVec<[Value; 2]> = results.iter().filter_map(value_of).collect();
        self.replace(&values)
    }

    /// Erases the visited operation, whose results have no use.
    pub fn erase(&mut self) -> Option<Change> {
        self.body.erase(self.op);
        Some(Change::Updated)
    }

    /// Moves the operations of `block` to just before the visited one, with `arguments` for its
    /// own. Erases its terminator, and gives the operands that that had.
    pub fn inline_block(&mut self, block: Block, arguments: &[Value]) -> Vec<Value> {
        for (own, &given) in self.body.arguments(block).to_vec().into_iter().zip(arguments) {
            self.body.replace_all_uses(own, given);
        }
        let terminator = self.body.terminator(block);
        let yielded = self.body.operands(terminator).to_vec();
        self.body.erase(terminator);
        move_ops(self.body, block, self.op);
        yielded
    }

    /// Replaces the visited operation by one run of one of its blocks.
    pub fn replace_by_block(&mut self, block: Block, arguments: &[Value]) -> Option<Change> {
        let yielded = self.inline_block(block, arguments);
        self.replace(&yielded)
    }
}
