//! How many times a loop takes its back edge, from the counts of its exits.

use std::rc::Rc;

use foldwright_ir::{Block, Opcode, Value};
use foldwright_num::{Int, IntPredicate};

use super::exit_tests::Exit;
use super::exprs::Operands;
use super::guards::Relation;
use super::{Evolution, Expr, ExprKind, VALUE_DEPTH, Wrap};
use crate::analysis::Loop;
use crate::edit::cfg::Branch;

/// Later exits of a loop than this many are not counted.
const MOST_EXITS: usize = 64;
/// How many levels of `and`, `or` and `not` an exit's condition is followed through.
const DEEPEST_CONDITION: u32 = 6;

/// How many back edges are taken before a loop, or one exit of it, is left. A run that ends in a
/// call, or by another exit, takes no more.
#[derive(Clone, Default, Debug)]
pub struct Count {
    pub exact: Option<Expr>,
    pub constant_max: Option<Int>,
    pub symbolic_max: Option<Expr>,
    /// Whether `exact` may be poison on a defined run, such as one that never adds a poison step.
    pub(super) may_be_poison: bool,
}

#[derive(Default)]
pub(super) struct LoopCounts {
    whole: Count,
    exits: Vec<(Block, Count)>,
}

impl Evolution<'_, '_> {
    /// The count of a loop.
    pub fn count(&mut self, of: Loop) -> Count {
        self.loop_counts(of).map(|counts| counts.whole.clone()).unwrap_or_default()
    }

    /// The count that the loop would have if `exiting` held its only exit.
    pub fn exit_count(&mut self, of: Loop, exiting: Block) -> Count {
        let counts = self.loop_counts(of).unwrap_or_default();
        counts.exits.iter().find(|it| it.0 == exiting).map(|it| it.1.clone()).unwrap_or_default()
    }

    /// A number that divides how many times the header runs.
    pub fn trip_multiple(&mut self, of: Loop) -> u32 {
        let Some(count) = self.count(of).exact else { return 1 };
        let guards = self.guards_at(self.forest.header(of));
        let may_wrap = self.range_under(count, false, guards).unsigned_max().is_all_ones();
        let trips = match self.as_constant(count) {
            Some(number) => number.zext(number.width() + 1).successor(),
            None => {
                let trips = self.offset(count, 1);
                let multiple = self.multiple(trips, guards);
                let width = multiple.width() + 1;
                if may_wrap { Int::bit(width, multiple.trailing_zeros()) } else { multiple }
            }
        };
        match trips.active_bits() {
            1..=32 => trips.to_u32_saturating(),
            _ => 1 << trips.trailing_zeros().min(31),
        }
    }

    fn loop_counts(&mut self, of: Loop) -> Option<Rc<LoopCounts>> {
        if let Some(counts) = self.counts.get(&of) {
            return Some(counts.clone());
        }
        self.nested_in_loop(|this| {
            // While it is being counted, a loop has no count.
            this.counts.insert(of, Rc::default());
            let counts = Rc::new(this.count_exits(of));
            this.counts.insert(of, counts.clone());
            this.epoch += 1;
            Some(counts)
        })
    }

    fn count_exits(&mut self, of: Loop) -> LoopCounts {
        let mut blocks: Vec<Block> = self.forest.exiting_blocks(of).take(MOST_EXITS + 1).collect();
        let is_complete = blocks.len() <= MOST_EXITS;
        blocks.retain(|&block| !self.never_leaves(block, of));
        blocks.sort_by_key(|&block| self.dominators.depth(block));
        let is_only = is_complete && blocks.len() == 1;
        let count = |block| {
            let count = self.count_exit(Exit { of, block, is_only }).unwrap_or_default();
            (block, count)
        };
        let exits: Vec<(Block, Count)> = blocks.into_iter().map(count).collect();
        let counts: Vec<Count> = exits.iter().map(|it| it.1.clone()).collect();
        let mut whole = self.earliest(&counts, ExprKind::SequentialUMin);
        whole.exact = whole.exact.filter(|_| is_complete);
        LoopCounts { whole: self.completed(whole, of), exits }
    }

    fn never_leaves(&self, block: Block, of: Loop) -> bool {
        Branch::ending(self.body, block).is_some_and(|branch| {
            let truth = self.scope.context.as_int(branch.condition);
            truth.is_some_and(|it| {
                self.forest.contains(of, branch.targets[usize::from(it.is_zero())])
            })
        })
    }

    fn count_exit(&mut self, exit: Exit) -> Option<Count> {
        if !self.precedes_latches(exit.block, exit.of) {
            return None;
        }
        let stays = |block: &Block| self.forest.contains(exit.of, *block);
        if let Some(branch) = Branch::ending(self.body, exit.block) {
            let staying = stays(&branch.targets[0]);
            return self.count_condition(exit, branch.condition, staying, DEEPEST_CONDITION);
        }
        let switch = self.body.terminator(exit.block);
        let targets = self.body.op_blocks(switch);
        let mut leaving = (0..targets.len()).filter(|&index| !stays(&targets[index]));
        let case = leaving.next().filter(|&case| case > 0 && leaving.next().is_none())?;
        if self.body.opcode(switch) != Opcode::Switch {
            return None;
        }
        let left = self.of(self.body.operand(switch, 0))?;
        let right = self.of(self.body.operand(switch, case))?;
        let staying = Relation { predicate: IntPredicate::Ne, left, right };
        let count = self.count_relation(exit, staying, [Wrap::empty(); 2])?;
        let count = self.tested_by(count, self.body.operand(switch, 0));
        Some(self.completed(count, exit.of))
    }

    /// The count of an exit that would be undefined if `tested` were poison.
    fn tested_by(&mut self, count: Count, tested: Value) -> Count {
        let may_be_poison = count.exact.is_some_and(|exact| self.may_add_poison(exact, tested));
        Count { may_be_poison, ..count }
    }

    /// The count of an exit that is not taken while `condition` is `staying`.
    fn count_condition(
        &mut self,
        exit: Exit,
        condition: Value,
        staying: bool,
        depth: u32,
    ) -> Option<Count> {
        let solved = self.nested(VALUE_DEPTH, |this| {
            this.count_compound(exit, condition, staying, depth).or_else(|| {
                let count = this.count_test(exit, condition, staying)?;
                Some(this.tested_by(count, condition))
            })
        });
        let mut count = solved.unwrap_or_default();
        if count.exact.is_none()
            && let Some(trips) = self.count_by_execution(exit.of, condition, staying)
        {
            count = Count::exactly(self.constant(Int::new(32, trips.into())));
        }
        Some(self.completed(count, exit.of))
    }

    fn count_compound(
        &mut self,
        exit: Exit,
        condition: Value,
        staying: bool,
        depth: u32,
    ) -> Option<Count> {
        let depth = depth.checked_sub(1)?;
        let (negated, junction) =
            (self.facts().negated(condition), self.facts().any_junction(condition));
        if let Some(inner) = negated {
            return self.count_condition(exit, inner, !staying, depth);
        }
        let (halves, is_conjunction) = junction?;
        if let Some(neutral) = halves.iter().position(|&it| it == Value::from(is_conjunction)) {
            return self.count_condition(exit, halves[1 - neutral], staying, depth);
        }
        let either_leaves = is_conjunction == staying;
        let exit = Exit { is_only: false, ..exit };
        let counts =
            halves.map(|it| self.count_condition(exit, it, staying, depth).unwrap_or_default());
        if either_leaves {
            let is_lazy = self.body.defined_by(condition, Opcode::Select).is_some();
            let kind = if is_lazy { ExprKind::SequentialUMin } else { ExprKind::UMin };
            return Some(self.earliest(&counts, kind));
        }
        let shared = counts[0].exact.filter(|&it| Some(it) == counts[1].exact)?;
        Some(Count { may_be_poison: counts[0].may_be_poison, ..Count::exactly(shared) })
    }

    /// The count of whichever of these exits is taken first.
    fn earliest(&mut self, counts: &[Count], kind: ExprKind) -> Count {
        let exact: Option<Operands> = counts.iter().map(|it| it.exact).collect();
        let symbolic: Operands = counts.iter().filter_map(|it| it.symbolic_max).collect();
        let constants = counts.iter().filter_map(|it| it.constant_max.clone());
        let constant_max = constants.reduce(|least, it| {
            let width = least.width().max(it.width());
            least.zext_or_trunc(width).umin(&it.zext_or_trunc(width))
        });
        let mut least = |all: Operands| {
            let width = all.iter().map(|&it| self.width(it)).max()?;
            let all: Operands = all.iter().map(|&it| self.zero_extend(it, width)).collect();
            Some(self.extremum(kind.clone(), &all))
        };
        let (exact, may_be_poison) =
            (exact.and_then(&mut least), counts.iter().any(|it| it.may_be_poison));
        Count { exact, constant_max, symbolic_max: least(symbolic), may_be_poison }
    }

    /// The count, with each maximum as good as what else is known makes it.
    fn completed(&mut self, count: Count, of: Loop) -> Count {
        let usable = |expr: &Expr| self.is_available_at_entry(*expr, of);
        let exact = count.exact.filter(usable);
        let symbolic = exact.or(count.symbolic_max.filter(usable));
        let mut constant_max = count.constant_max;
        if let Some(bound) = symbolic {
            let most = self.as_constant(bound).cloned().unwrap_or_else(|| {
                let guards = self.guards_at(self.forest.header(of));
                self.range_under(bound, false, guards).unsigned_max()
            });
            constant_max = Some(match constant_max {
                Some(known) if known.active_bits() <= most.width() => {
                    most.umin(&known.zext_or_trunc(most.width()))
                }
                _ => most,
            });
        }
        let symbolic_max = symbolic.or_else(|| Some(self.constant(constant_max.clone()?)));
        Count { exact, constant_max, symbolic_max, may_be_poison: count.may_be_poison }
    }
}

impl Count {
    /// The exact count, if code that computes it gives it on each defined run that it is about.
    pub fn computable(&self) -> Option<Expr> {
        self.exact.filter(|_| !self.may_be_poison)
    }

    pub(super) fn exactly(count: Expr) -> Self {
        Self { exact: Some(count), ..Self::default() }
    }

    pub(super) fn at_most(count: Int) -> Self {
        Self { constant_max: Some(count), ..Self::default() }
    }
}
