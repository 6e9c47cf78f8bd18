//! Rebuilds a piece of logic from its truth table, as the cheapest formula that reads each leaf once.
//!
//! Such a formula is right even for a leaf that is `undef`: the old logic could have seen the same
//! value at every use.

use foldwright_ir::{NewOp, Op, Opcode, Type, Value};
use foldwright_rewrite::{Change, Editor};

use super::cut::{Cut, LEAF_TABLES, MOST_LEAVES, Poison, Table};
use crate::Scope;
use crate::edit::Builder;

/// The operands are indices of earlier steps.
#[derive(Clone, Copy)]
enum Step {
    Existing(Value),
    Uniform(bool),
    Not(usize),
    Binary(Opcode, [usize; 2]),
    Select([usize; 3]),
}

/// The less, the better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    /// The instructions that are built, or else would have died.
    instructions: u32,
    built: u32,
}

struct Search<'c> {
    cut: &'c Cut,
    is_on_truths: bool,
    steps: Vec<(Step, Cost)>,
    answers: Vec<(Table, Poison, Option<usize>)>,
}

/// `(~(a | b) & c) | (~(a | c) & b)` --> `(b ^ c) & ~a`, and `(a && c) || (c && b)` -->
/// `c && (a || b)`.
pub(super) fn rebuild_logic(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (facts, ty) = (editor.facts(), editor.body.result_type(op));
    let cut = Cut::under(scope, &facts, facts.body.result(op))?;
    let root = *cut.nodes.last()?;
    let is_on_truths = facts.width(root.value) == Some(1);
    let mut search = Search { cut: &cut, is_on_truths, steps: Vec::new(), answers: Vec::new() };
    let best = search.formula(root.table, root.poison)?;
    let (new, old) = (search.steps[best].1.instructions, cut.dying.count_ones());
    // Rules repeat a constant to reach their canonical forms.
    let is_plainer = root.repeats_leaf && !cut.has_constant_leaf;
    (new < old || new == old && is_plainer).then(|| {
        Change::Replace(search.build(&mut Builder::before(scope, editor.body, op), best, ty))
    })
}

/// `table` with one leaf fixed.
fn cofactor(table: Table, leaf: usize, is_set: bool) -> Table {
    let (rows, distance) = (LEAF_TABLES[leaf], 1 << leaf);
    let lower = if is_set { (table & rows) >> distance } else { table & !rows };
    lower | lower << distance
}

/// A bit for each leaf that `table` depends on.
fn support(table: Table) -> usize {
    let matters = |&leaf: &usize| cofactor(table, leaf, false) != cofactor(table, leaf, true);
    (0..MOST_LEAVES).filter(matters).map(|leaf| 1 << leaf).sum()
}

/// `table` as `[condition, if_true, if_false]`, where only the condition reads the leaves in `group`.
fn split(table: Table, group: usize) -> Option<[Table; 3]> {
    let given = |row: usize| {
        let leaves = (0..MOST_LEAVES).filter(|leaf| group >> leaf & 1 == 1);
        leaves.fold(table, |rest, leaf| cofactor(rest, leaf, row >> leaf & 1 == 1))
    };
    let (if_false, mut if_true, mut condition) = (given(0), None, 0);
    for row in 1..1 << MOST_LEAVES {
        let rest = given(row);
        if rest != if_false {
            (*if_true.get_or_insert(rest) == rest).then_some(())?;
            condition |= 1 << row;
        }
    }
    Some([condition, if_true?, if_false])
}

impl Search<'_> {
    /// The best step that has this table, and is poison only where that is `allowed`. Each level of
    /// recursion has fewer leaves.
    fn formula(&mut self, table: Table, allowed: Poison) -> Option<usize> {
        if table == 0 || table == Table::MAX {
            return Some(self.push(Step::Uniform(table != 0)));
        }
        if let Some(known) = self.answers.iter().find(|it| it.0 == table && it.1 == allowed) {
            return known.2;
        }
        let direct = self.direct_formula(table, allowed);
        let inverted = self.direct_formula(!table, allowed).map(|it| self.push(Step::Not(it)));
        let best = self.better(direct, inverted);
        self.answers.push((table, allowed, best));
        best
    }

    fn direct_formula(&mut self, table: Table, allowed: Poison) -> Option<usize> {
        let (cut, leaves, mut best) = (self.cut, support(table), None);
        for node in &cut.nodes[..cut.nodes.len() - 1] {
            // Only a select can keep hidden poison from the root.
            let is_safe =
                !(self.is_on_truths && node.hides_poison) && node.poison.is_within(allowed);
            if node.table == table && !node.repeats_leaf && is_safe {
                let cost = Cost { instructions: (node.cone & cut.dying).count_ones(), built: 0 };
                self.steps.push((Step::Existing(node.value), cost));
                best = self.better(best, Some(self.steps.len() - 1));
            }
        }
        for group in (1..leaves).filter(|group| group & !leaves == 0) {
            let Some([condition, one, other]) = split(table, group) else { continue };
            for parts in [[condition, one, other], [!condition, other, one]] {
                let found = self.choice(parts, allowed);
                best = self.better(best, found);
            }
        }
        best
    }

    fn choice(&mut self, parts: [Table; 3], allowed: Poison) -> Option<usize> {
        let [condition, if_true, if_false] = parts;
        let plain = match (if_true, if_false) {
            (_, 0) => Some((Opcode::And, if_true)),
            (Table::MAX, _) => Some((Opcode::Or, if_false)),
            (0, _) | (_, Table::MAX) => return None,
            _ if if_true == !if_false => Some((Opcode::Xor, if_false)),
            _ => None,
        };
        let first = self.formula(condition, allowed)?;
        let binary = plain.and_then(|(opcode, second)| {
            let second = self.formula(second, allowed)?;
            Some(self.push(Step::Binary(opcode, [first, second])))
        });
        let mut select = || {
            (self.is_on_truths && support(if_true) & support(if_false) == 0).then_some(())?;
            let if_true = self.formula(if_true, allowed.also_in(!condition))?;
            let if_false = self.formula(if_false, allowed.also_in(condition))?;
            Some(self.push(Step::Select([first, if_true, if_false])))
        };
        let select = select();
        self.better(binary, select)
    }

    fn push(&mut self, step: Step) -> usize {
        let operands: &[usize] = match &step {
            Step::Existing(_) | Step::Uniform(_) => &[],
            Step::Not(operand) => std::slice::from_ref(operand),
            Step::Binary(_, operands) => operands,
            Step::Select(operands) => operands,
        };
        let own = u32::from(!operands.is_empty());
        let mut cost = Cost { instructions: own, built: own };
        for &operand in operands {
            cost.instructions += self.steps[operand].1.instructions;
            cost.built += self.steps[operand].1.built;
        }
        self.steps.push((step, cost));
        self.steps.len() - 1
    }

    /// The first wins a tie.
    fn better(&self, one: Option<usize>, other: Option<usize>) -> Option<usize> {
        one.into_iter().chain(other).min_by_key(|&index| self.steps[index].1)
    }

    fn build(&self, builder: &mut Builder<'_>, index: usize, ty: Type) -> Value {
        let context = builder.scope.context;
        match self.steps[index].0 {
            Step::Existing(value) => value,
            Step::Uniform(is_set) => context.int_of(ty, if is_set { -1 } else { 0 }),
            Step::Not(operand) => {
                let operand = self.build(builder, operand, ty);
                builder.binary(Opcode::Xor, operand, context.int_of(ty, -1))
            }
            Step::Binary(opcode, operands) => {
                let [left, right] = operands.map(|it| self.build(builder, it, ty));
                builder.binary(opcode, left, right)
            }
            Step::Select(operands) => {
                let operands = operands.map(|it| self.build(builder, it, ty));
                builder.value(NewOp::new(Opcode::Select, &operands), ty)
            }
        }
    }
}
