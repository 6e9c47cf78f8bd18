//! Scalar evolution: closed forms for integers and pointers, and the trip counts of loops.
//!
//! A value is either poison or equal to its expression. A recurrence that is read outside its loop
//! has the value of the last trip. Every answer is a prediction about run time, so constants are
//! computed only by [`Int`] and by the exact evaluator in `exact.rs`.
//!
//! The questions here call each other. All share one count of nested calls, and past a constant
//! depth, or when the work budget is spent, each gives its least informed answer.

mod casts;
mod counts;
mod exact;
mod execution;
mod exit_tests;
mod exit_values;
mod exprs;
mod extrema;
mod guards;
mod inequalities;
mod invariance;
mod overflow;
mod phis;
mod poison;
mod predicates;
mod products;
mod progress;
mod ranges;
mod sums;
mod values;
mod wrap;

use std::ops::Deref;
use std::rc::Rc;

use foldwright_ir::{Block, Body, DomTree, Value};
use foldwright_num::{Int, Range};
use foldwright_rewrite::Work;
use rustc_hash::FxHashMap;

pub use self::counts::Count;
use self::counts::LoopCounts;
pub use self::execution::DEFAULT_EXECUTED_TRIPS;
pub use self::exprs::{Expr, ExprKind, Exprs, Wrap};
pub use self::guards::Relation;
use self::guards::{Fact, Guards};
use self::phis::Promise;
use self::progress::Conduct;
use super::{Loop, LoopForest};
use crate::Scope;

/// The depths of nested questions at which no more is asked about a loop, about a value, and
/// about an expression. Each leaves room for the questions that it needs.
const LOOP_DEPTH: u32 = 48;
const VALUE_DEPTH: u32 = 80;
const EXPR_DEPTH: u32 = 128;

/// The analysis of one function. It borrows the body, so nothing that it remembers can outlive an
/// edit, and it works only on demand.
pub struct Evolution<'a, 'names> {
    scope: Scope<'a>,
    body: &'a Body,
    dominators: &'a DomTree,
    forest: &'a LoopForest,
    work: &'a mut Work<'names>,
    exprs: Exprs,
    depth: u32,
    /// How many phis stand for themselves while their steps are worked out. Nothing is asked about
    /// loops meanwhile, since the answers would be poor and would be remembered.
    open_phis: u32,
    /// Grows with each loop that is counted, which may sharpen what was found before.
    epoch: u32,
    /// The operations that counting by execution has evaluated.
    executed: u64,
    executed_trips: u32,
    values: FxHashMap<Value, Expr>,
    /// The start of each header's phi that is only added to, and so is poison if that is.
    accumulators: FxHashMap<Value, Value>,
    promises: FxHashMap<Value, Promise>,
    ranges: FxHashMap<(Expr, bool, Guards), (u32, Range)>,
    multiples: FxHashMap<(Expr, Wrap), Int>,
    value_ranges: FxHashMap<(Value, bool), Range>,
    low_zeros: FxHashMap<Value, u32>,
    wrap_epochs: FxHashMap<(Expr, Wrap), u32>,
    settled: Vec<Fact>,
    entry_guards: FxHashMap<Block, Guards>,
    latch_guards: FxHashMap<Loop, Guards>,
    assumptions: FxHashMap<Block, Rc<[Value]>>,
    conduct: FxHashMap<Loop, Conduct>,
    counts: FxHashMap<Loop, Rc<LoopCounts>>,
}

impl<'a, 'names> Evolution<'a, 'names> {
    /// An analysis that knows nothing yet. The tree and the forest must be true of the body.
    /// A loop with no closed form is run for up to `executed_trips` trips.
    pub fn new(
        scope: Scope<'a>,
        body: &'a Body,
        dominators: &'a DomTree,
        forest: &'a LoopForest,
        work: &'a mut Work<'names>,
        executed_trips: u32,
    ) -> Self {
        Self {
            scope,
            body,
            dominators,
            forest,
            work,
            exprs: Exprs::default(),
            depth: 0,
            open_phis: 0,
            epoch: 0,
            executed: 0,
            executed_trips,
            values: FxHashMap::default(),
            accumulators: FxHashMap::default(),
            promises: FxHashMap::default(),
            ranges: FxHashMap::default(),
            multiples: FxHashMap::default(),
            settled: Vec::new(),
            value_ranges: FxHashMap::default(),
            low_zeros: FxHashMap::default(),
            wrap_epochs: FxHashMap::default(),
            entry_guards: FxHashMap::default(),
            latch_guards: FxHashMap::default(),
            assumptions: FxHashMap::default(),
            conduct: FxHashMap::default(),
            counts: FxHashMap::default(),
        }
    }

    /// Takes steps from the work budget. Returns whether any is left.
    pub(crate) fn spend(&mut self, steps: u64) -> bool {
        self.work.spend(steps)
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.work.is_spent()
    }

    /// Whether the expression has one value throughout each run of the loop.
    pub fn is_invariant(&self, expr: Expr, within: Loop) -> bool {
        let header = self.forest.header(within);
        !self.any_part(expr, &|part| match *self.kind(part) {
            ExprKind::Unknown(value) => self.forest.defines(self.body, within, value),
            ExprKind::Recurrence(own) => self.dominators.dominates(header, self.forest.header(own)),
            ExprKind::Opaque => true,
            _ => false,
        })
    }

    /// Whether all that the expression is made of is defined before `block` is entered.
    fn is_available_before(&self, expr: Expr, block: Block) -> bool {
        let is_late = |source| source == block || !self.dominators.dominates(source, block);
        !self.any_part(expr, &|part| match *self.kind(part) {
            ExprKind::Unknown(value) => {
                self.body.defining_op(value).is_some_and(|op| is_late(self.body.block_of(op)))
            }
            ExprKind::Recurrence(own) => is_late(self.forest.header(own)),
            ExprKind::Opaque => true,
            _ => false,
        })
    }

    fn is_available_at_entry(&self, expr: Expr, of: Loop) -> bool {
        self.is_available_before(expr, self.forest.header(of))
    }

    /// What was found of an expression stands while this does. Only a recurrence gains by a count.
    fn epoch_of(&self, expr: Expr) -> u32 {
        if self.leaves(expr).has_loop() { self.epoch } else { 0 }
    }

    /// Asks a question, unless `deepest` are open already or the budget is spent.
    fn nested<T>(&mut self, deepest: u32, ask: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.depth >= deepest || !self.work.spend(1) {
            return None;
        }
        self.depth += 1;
        let answer = ask(self);
        self.depth -= 1;
        answer
    }

    /// Asks a question about a loop or about control flow, if this is a time to.
    fn nested_in_loop<T>(&mut self, ask: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.open_phis > 0 { None } else { self.nested(LOOP_DEPTH, ask) }
    }
}

impl Deref for Evolution<'_, '_> {
    type Target = Exprs;

    fn deref(&self) -> &Exprs {
        &self.exprs
    }
}
