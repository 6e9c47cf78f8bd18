//! Collects what branches and assumptions have settled by the time that control reaches a place.

use std::rc::Rc;

use foldwright_ir::{Block, Opcode, Value};
use foldwright_num::{Int, IntPredicate, Range};

use super::exprs::Leaves;
use super::progress::MOST_LATCHES;
use super::{Evolution, Expr, ExprKind};
use crate::analysis::Loop;
use crate::edit::cfg::Branch;

/// How many dominators are looked at, and how many conditions and parts of them are read.
const MOST_DOMINATORS: usize = 64;
const MOST_FACTS: usize = 32;

/// A comparison of two integer expressions.
#[derive(Clone, Copy)]
pub struct Relation {
    pub predicate: IntPredicate,
    pub left: Expr,
    pub right: Expr,
}

impl Relation {
    /// The comparison that holds just where this one does not.
    pub fn inverted(self) -> Self {
        Self { predicate: self.predicate.inverted(), ..self }
    }

    /// The same comparison, with its sides exchanged.
    pub fn swapped(self) -> Self {
        Self { predicate: self.predicate.swapped(), left: self.right, right: self.left }
    }

    /// The same comparison, with the lesser side on the left.
    pub fn ascending(self) -> Self {
        if is_descending(self.predicate) { self.swapped() } else { self }
    }
}

/// Whether the predicate is `>` or `>=`, with or without sign.
pub(super) fn is_descending(predicate: IntPredicate) -> bool {
    use IntPredicate::{Sge, Sgt, Uge, Ugt};
    matches!(predicate, Ugt | Uge | Sgt | Sge)
}

type Ranges = Vec<(Expr, Leaves, Range)>;

/// One thing that a branch or an assumption has settled.
pub(super) struct Fact {
    /// What was settled before it.
    earlier: Guards,
    /// It is [ascending](Relation::ascending).
    pub relation: Relation,
    /// The leaves of its two sides.
    pub leaves: [Leaves; 2],
    /// The ranges that follow, of expressions that have no constant term.
    pub ranges: Ranges,
    /// An expression, and a number that divides it.
    pub multiple: Option<(Expr, Int)>,
}

/// What holds at one place: the last of a chain of facts, which it shares with its dominators.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Guards(Option<u32>);

impl Guards {
    pub const NONE: Self = Self(None);
}

impl Evolution<'_, '_> {
    /// The nearest facts, each with the guards that end in it.
    pub(super) fn chain_of(&self, guards: Guards) -> impl Iterator<Item = (Guards, &Fact)> {
        let link = |guards: Guards| Some((guards, &self.settled[guards.0? as usize]));
        std::iter::successors(link(guards), move |last| link(last.1.earlier)).take(MOST_FACTS)
    }

    /// The guards without the last facts that say nothing of the range of any part of `expr`.
    pub(super) fn focused(&self, guards: Guards, expr: Expr) -> Guards {
        let leaves = self.leaves(expr);
        let bears = |fact: &Fact| {
            fact.ranges.iter().any(|it| leaves.has_all(it.1))
                || fact.multiple.as_ref().is_some_and(|it| leaves.has_all(self.leaves(it.0)))
        };
        self.chain_of(guards).find(|it| bears(it.1)).map_or(Guards::NONE, |it| it.0)
    }

    /// What holds when the block is entered. For a header, that is what held on entry to its loop.
    pub(super) fn guards_at(&mut self, block: Block) -> Guards {
        if let Some(&guards) = self.entry_guards.get(&block) {
            return guards;
        }
        let found = self.nested_in_loop(|this| {
            let mut path = vec![block];
            while let Some(above) = this.dominators.immediate_dominator(path[path.len() - 1])
                && path.len() <= MOST_DOMINATORS
                && !this.entry_guards.contains_key(&path[path.len() - 1])
            {
                path.push(above);
            }
            let top = path[path.len() - 1];
            let mut guards = this.entry_guards.get(&top).copied().unwrap_or(Guards::NONE);
            for step in path.windows(2).rev() {
                // Reading a condition may have asked about the blocks below it.
                guards = match this.entry_guards.get(&step[0]) {
                    Some(&known) => known,
                    None => this.guards_below(guards, step[1], step[0]),
                };
                this.entry_guards.insert(step[0], guards);
            }
            Some(guards)
        });
        found.unwrap_or(Guards::NONE)
    }

    /// What holds on entry to `block`, given what does on entry to its immediate dominator.
    fn guards_below(&mut self, guards: Guards, above: Block, block: Block) -> Guards {
        let is_decided = self.body.successors(above).len() == 2
            && self.body.predecessor_count(block) <= MOST_LATCHES
            && self.dominators.edge_dominates(self.body, above, block, block);
        self.guards_after(guards, above, is_decided.then_some(block))
    }

    /// What holds whenever the loop's only back edge is taken.
    pub(super) fn guards_at_latch(&mut self, of: Loop) -> Guards {
        if let Some(&guards) = self.latch_guards.get(&of) {
            return guards;
        }
        let found = self.nested_in_loop(|this| {
            let latch = this.forest.latch(this.body, of)?;
            let on_entry = this.guards_at(latch);
            let guards = this.guards_after(on_entry, latch, Some(this.forest.header(of)));
            this.latch_guards.insert(of, guards);
            Some(guards)
        });
        found.unwrap_or(Guards::NONE)
    }

    /// Adds what a block assumes, and what its branch says if it goes to `target`.
    fn guards_after(&mut self, mut guards: Guards, block: Block, target: Option<Block>) -> Guards {
        let mut pending = Vec::from_iter(target.and_then(|it| self.edge_condition(block, it)));
        pending.extend(self.assumed_in(block).iter().map(|&it| (it, true)));
        for _ in 0..MOST_FACTS {
            let Some((condition, truth)) = pending.pop() else { break };
            if let Some((relation, values)) = self.relation_of(condition, truth) {
                let multiple = self.stated_multiple(relation, values[0]);
                guards = self.with_fact(guards, relation, multiple, block);
            } else if let Some(halves) = self.facts().junction(condition, truth) {
                pending.extend(halves.into_iter().rev().map(|half| (half, truth)));
            } else if let Some(inner) = self.facts().negated(condition) {
                pending.push((inner, !truth));
            }
        }
        guards
    }

    /// The guards, and a comparison that is found to hold in `block`.
    pub(super) fn with_fact(
        &mut self,
        earlier: Guards,
        relation: Relation,
        multiple: Option<(Expr, Int)>,
        block: Block,
    ) -> Guards {
        let (relation, mut ranges) = (relation.ascending(), Vec::new());
        for side in [relation, relation.swapped()] {
            self.note_range(side, earlier, block, &mut ranges);
        }
        self.note_difference(relation, &mut ranges);
        let leaves = [relation.left, relation.right].map(|side| self.leaves(side));
        self.settled.push(Fact { earlier, relation, leaves, ranges, multiple });
        Guards(u32::try_from(self.settled.len() - 1).ok())
    }

    fn edge_condition(&self, source: Block, target: Block) -> Option<(Value, bool)> {
        let branch = Branch::ending(self.body, source)?;
        Some((branch.condition, branch.targets[0] == target))
    }

    /// The last few conditions that a block assumes, or that it leaves the function without.
    fn assumed_in(&mut self, block: Block) -> Rc<[Value]> {
        let (module, body) = (self.scope.module, self.body);
        let assumes = |&op: &_| match body.opcode(op) {
            Opcode::Call => module.calls_intrinsic(body, op, "llvm.experimental.guard"),
            opcode => opcode == Opcode::Assume,
        };
        let assumed = self.assumptions.entry(block).or_insert_with(|| {
            let calls = body.ops_before(body.terminator(block)).filter(assumes);
            calls.map(|call| body.operand(call, 0)).take(MOST_FACTS).collect()
        });
        assumed.clone()
    }

    /// What holds when `condition` has this truth, and the values that it compares.
    pub(super) fn relation_of(
        &mut self,
        condition: Value,
        truth: bool,
    ) -> Option<(Relation, [Value; 2])> {
        let compare = self.body.defined_by(condition, Opcode::ICmp)?;
        let (predicate, values) =
            (self.body.int_predicate(compare)?, self.body.leading_operands(compare));
        let predicate = if truth { predicate } else { predicate.inverted() };
        let (left, right) = (self.integer_of(values[0])?, self.integer_of(values[1])?);
        Some((Relation { predicate, left, right }, values))
    }

    /// `x %u 12 == 0` and `x & 3 == 0` each give a divisor of `x`.
    fn stated_multiple(&mut self, relation: Relation, left: Value) -> Option<(Expr, Int)> {
        if relation.predicate != IntPredicate::Eq || !self.is_zero(relation.right) {
            return None;
        }
        let masked = self.facts().with_constant(left, Opcode::And).filter(|it| it.1.is_low_mask());
        let divided = self.facts().with_constant(left, Opcode::URem);
        let (value, divisor) = divided.or(masked.map(|it| (it.0, it.1.successor())))?;
        Some((self.of(value).filter(|_| !divisor.is_zero())?, divisor))
    }

    fn note_range(&mut self, fact: Relation, guards: Guards, block: Block, ranges: &mut Ranges) {
        let Relation { predicate, left, right } = fact;
        if self.as_constant(left).is_none() {
            // The range of a counter needs its loop's count, and so that loop's guards in turn.
            let other = match self.loop_of(right).is_some_and(|own| self.is_last_test(own, block)) {
                true => Range::full(self.width(right)),
                false => self.range_under(right, predicate.is_signed(), guards),
            };
            self.confine(left, Range::allowed_region(predicate, &other), ranges);
        }
    }

    /// Whether the block is a latch of the loop, or comes after the loop.
    fn is_last_test(&self, own: Loop, block: Block) -> bool {
        !self.forest.contains(own, block)
            || self.body.successors(block).contains(&self.forest.header(own))
    }

    /// Two sides that differ have a difference that is not zero.
    fn note_difference(
        &mut self,
        Relation { predicate, left, right }: Relation,
        ranges: &mut Ranges,
    ) {
        let differ = predicate == IntPredicate::Ne || predicate.is_strict();
        if differ && self.as_constant(left).is_none() && self.as_constant(right).is_none() {
            let non_zero = Range::single(&Int::zero(self.width(left))).complement();
            let difference = self.subtract(left, right);
            for difference in [difference, self.negate(difference)] {
                self.confine(difference, non_zero.clone(), ranges);
            }
        }
    }

    /// Records a range for an expression, and what follows for its operands.
    fn confine(&mut self, expr: Expr, range: Range, ranges: &mut Ranges) {
        if range.is_full() || range.is_empty() {
            return;
        }
        let (constant, rest) = self.split_constant(expr);
        let range = range.offset(&-&constant);
        ranges.push((rest, self.leaves(rest), range.clone()));
        for operand in self.parts(rest) {
            let (narrow, width) = (self.width(operand), self.width(rest));
            let implied = match self.kind(rest) {
                ExprKind::ZeroExtend => {
                    range.intersect(&Range::full(narrow).zext(width)).trunc(narrow)
                }
                ExprKind::SignExtend => {
                    range.intersect(&Range::full(narrow).sext(width)).trunc(narrow)
                }
                ExprKind::SequentialUMin => return,
                kind => match kind.order() {
                    Some(order) => Range::allowed_region(order.swapped(), &range),
                    None => return,
                },
            };
            self.confine(operand, implied, ranges);
        }
    }
}
