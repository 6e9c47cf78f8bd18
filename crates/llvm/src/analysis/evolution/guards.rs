//! Collects what branches and assumptions have settled by the time that control reaches a place.

use std::rc::Rc;

use foldwright_ir::{Block, Opcode, Value};
use foldwright_num::{Int, IntPredicate, Range};

use super::progress::MOST_LATCHES;
use super::{Evolution, Expr, ExprKind};
use crate::analysis::Loop;
use crate::edit::cfg::Branch;

/// How many dominators are looked at, and how many conditions and parts of them are read.
const MOST_DOMINATORS: usize = 64;
const MOST_CONDITIONS: usize = 32;

/// A comparison of two integer expressions.
#[derive(Clone, Copy)]
pub(super) struct Relation {
    pub predicate: IntPredicate,
    pub left: Expr,
    pub right: Expr,
}

impl Relation {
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

/// What holds at one place.
#[derive(Default)]
pub(super) struct Guards {
    /// Each is [ascending](Relation::ascending).
    pub facts: Vec<Relation>,
    /// The ranges of expressions that have no constant term.
    pub ranges: Vec<(Expr, Range)>,
    /// Expressions, each with a number that divides it.
    pub multiples: Vec<(Expr, Int)>,
}

impl Guards {
    pub const NONE: Self = Self { facts: Vec::new(), ranges: Vec::new(), multiples: Vec::new() };
}

impl Evolution<'_, '_> {
    /// What holds when the block is entered. For a header, that is what held on entry to its loop.
    pub(super) fn guards_at(&mut self, block: Block) -> Rc<Guards> {
        if let Some(guards) = self.entry_guards.get(&block) {
            return guards.clone();
        }
        let found = self.nested_in_loop(|this| {
            this.entry_guards.insert(block, Rc::default());
            let conditions = this.conditions_above(block, None);
            let guards = Rc::new(this.read_conditions(conditions));
            this.entry_guards.insert(block, guards.clone());
            Some(guards)
        });
        found.unwrap_or_default()
    }

    /// What a trip has settled by the time that it takes the loop's only back edge.
    pub(super) fn guards_at_latch(&mut self, of: Loop) -> Rc<Guards> {
        if let Some(guards) = self.latch_guards.get(&of) {
            return guards.clone();
        }
        let found = self.nested_in_loop(|this| {
            this.latch_guards.insert(of, Rc::default());
            let (latch, header) = (this.forest.latch(this.body, of)?, this.forest.header(of));
            let mut conditions = Vec::from_iter(this.edge_condition(latch, header));
            conditions.extend(this.assumed_in(latch).iter().map(|&it| (it, true)));
            conditions.extend(this.conditions_above(latch, Some(header)));
            let guards = Rc::new(this.read_conditions(conditions));
            this.latch_guards.insert(of, guards.clone());
            Some(guards)
        });
        found.unwrap_or_default()
    }

    /// The conditions, nearest first, that are settled between the start of `top` and `block`.
    fn conditions_above(&mut self, mut block: Block, top: Option<Block>) -> Vec<(Value, bool)> {
        let mut conditions = Vec::new();
        for _ in 0..MOST_DOMINATORS {
            let above = self.dominators.immediate_dominator(block).filter(|_| Some(block) != top);
            let Some(above) = above else { break };
            if self.body.predecessor_count(block) <= MOST_LATCHES
                && self.dominators.edge_dominates(self.body, above, block, block)
            {
                conditions.extend(self.edge_condition(above, block));
            }
            conditions.extend(self.assumed_in(above).iter().map(|&it| (it, true)));
            block = above;
        }
        conditions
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
            calls.map(|call| body.operand(call, 0)).take(MOST_CONDITIONS).collect()
        });
        assumed.clone()
    }

    fn read_conditions(&mut self, mut pending: Vec<(Value, bool)>) -> Guards {
        let mut guards = Guards::default();
        pending.reverse();
        for _ in 0..MOST_CONDITIONS {
            let Some((condition, truth)) = pending.pop() else { break };
            let (halves, negated) =
                (self.facts().junction(condition, truth), self.facts().negated(condition));
            if let Some(halves) = halves {
                pending.extend(halves.map(|half| (half, truth)));
            } else if let Some(inner) = negated {
                pending.push((inner, !truth));
            } else if let Some((relation, values)) = self.relation_of(condition, truth) {
                guards.facts.push(relation.ascending());
                self.note_multiple(relation, values[0], &mut guards);
            }
        }
        // The farthest first, since a nearer comparison may be with what a farther one bounds.
        for fact in guards.facts.clone().into_iter().rev() {
            self.note_range(fact, &mut guards);
            self.note_range(fact.swapped(), &mut guards);
            self.note_difference(fact, &mut guards);
        }
        guards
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
    fn note_multiple(&mut self, relation: Relation, left: Value, guards: &mut Guards) {
        if relation.predicate != IntPredicate::Eq || !self.is_zero(relation.right) {
            return;
        }
        let masked = self.facts().with_constant(left, Opcode::And).filter(|it| it.1.is_low_mask());
        let divided = self.facts().with_constant(left, Opcode::URem);
        if let Some((value, divisor)) = divided.or(masked.map(|it| (it.0, it.1.successor())))
            && let Some(expr) = self.of(value).filter(|_| !divisor.is_zero())
        {
            guards.multiples.push((expr, divisor));
        }
    }

    fn note_range(&mut self, Relation { predicate, left, right }: Relation, guards: &mut Guards) {
        if self.as_constant(left).is_none() {
            let other = self.range_under(right, predicate.is_signed(), guards);
            self.confine(left, Range::allowed_region(predicate, &other), guards);
        }
    }

    /// Two sides that differ have a difference that is not zero.
    fn note_difference(
        &mut self,
        Relation { predicate, left, right }: Relation,
        guards: &mut Guards,
    ) {
        let differ = predicate == IntPredicate::Ne || predicate.is_strict();
        if differ && self.as_constant(left).is_none() && self.as_constant(right).is_none() {
            let non_zero = Range::single(&Int::zero(self.width(left))).complement();
            for (from, taken) in [(left, right), (right, left)] {
                let difference = self.subtract(from, taken);
                self.confine(difference, non_zero.clone(), guards);
            }
        }
    }

    /// Records a range for an expression, and what follows for its operands.
    fn confine(&mut self, expr: Expr, range: Range, guards: &mut Guards) {
        if range.is_full() || range.is_empty() {
            return;
        }
        let (constant, rest) = self.split_constant(expr);
        let range = range.offset(&-&constant);
        guards.ranges.push((rest, range.clone()));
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
            self.confine(operand, implied, guards);
        }
    }
}
