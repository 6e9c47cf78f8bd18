//! Bitwise logic on a few values, worked out for every combination of their bits at once.

use foldwright_ir::{Flags, Op, Opcode, Value};
use foldwright_num::Int;
use foldwright_rewrite::eval::Lane;
use foldwright_rewrite::{Facts, Host};
use smallvec::SmallVec;

use crate::Scope;

/// Each of so many leaves is clear, set or poison, which makes 81 rows.
const MOST_LEAVES: usize = 4;
const ROWS: u32 = 3u32.pow(MOST_LEAVES as u32);
const EVERY_ROW: u128 = (1 << ROWS) - 1;
const DEEPEST: u32 = 4;

/// The rows in which a bit is set, and those in which it is poison.
#[derive(Clone, Copy)]
struct Table {
    set: u128,
    poison: u128,
}

const LEAVES: [Table; MOST_LEAVES] = {
    let mut tables = [Table { set: 0, poison: 0 }; MOST_LEAVES];
    let mut cell = 0;
    while cell < ROWS * MOST_LEAVES as u32 {
        let (leaf, row) = (cell / ROWS, cell % ROWS);
        let digit = row / 3u32.pow(leaf) % 3;
        tables[leaf as usize].set |= ((digit == 1) as u128) << row;
        tables[leaf as usize].poison |= ((digit == 2) as u128) << row;
        cell += 1;
    }
    tables
};

#[derive(Clone, Copy)]
struct Node {
    value: Value,
    table: Table,
    /// A bit for each leaf below.
    leaves: u8,
    /// Whether a leaf is used twice, and so may be seen to have two values if it is `undef`.
    repeats_leaf: bool,
    /// Whether it may be poison in rows that the table does not show.
    hides_poison: bool,
    /// Whether poison here makes the whole poison.
    poisons_root: bool,
}

struct Tree<'t, 'a> {
    scope: Scope<'t>,
    facts: &'t Facts<'a>,
    leaves: SmallVec<[Value; MOST_LEAVES]>,
    /// Each node comes after those below it.
    nodes: SmallVec<[Node; 16]>,
}

/// `(x | y) & (x | ~y)` --> `x`, and any other logic that comes to a constant or to a part of itself.
pub(super) fn redundant_logic(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let body = facts.body;
    let is_nested =
        |&operand: &Value| body.defining_op(operand).is_some_and(|it| is_logic(facts, it));
    if !is_logic(facts, op)
        || facts.width(body.operand(op, 0)) != Some(1) && !body.inputs(op).iter().any(is_nested)
    {
        return None;
    }
    // A shallower tree has other leaves, and perhaps few enough.
    (2..=DEEPEST).rev().find_map(|depth| {
        let mut tree = Tree { scope, facts, leaves: SmallVec::new(), nodes: SmallVec::new() };
        let root = tree.add(body.result(op), true, depth)?;
        Some(tree.replacement(root))
    })?
}

/// Whether each bit of the result depends only on the same bit of the operands.
fn is_logic(facts: &Facts<'_>, op: Op) -> bool {
    use Opcode::*;
    let body = facts.body;
    match body.opcode(op) {
        And | Or | Xor => true,
        Add | Sub | Mul | ICmp | Select => {
            let ty = body.result_type(op);
            facts.width(body.result(op)) == Some(1)
                && body.inputs(op).iter().all(|&it| body.ty(it) == ty)
        }
        _ => false,
    }
}

impl Tree<'_, '_> {
    fn add(&mut self, value: Value, poisons_root: bool, depth: u32) -> Option<Node> {
        let facts = self.facts;
        let table = Table { set: 0, poison: 0 };
        let mut node = Node {
            value,
            table,
            leaves: 0,
            repeats_leaf: false,
            hides_poison: false,
            poisons_root,
        };
        if let Some(Lane::Int(number)) = self.scope.constant(facts.body, value, true)
            && (number.is_zero() || number.is_all_ones())
        {
            node.table.set = if number.is_zero() { 0 } else { EVERY_ROW };
            node.hides_poison = facts.int(value).is_none();
            return Some(node);
        }
        match facts
            .definition(value)
            .filter(|&op| depth > 0 && is_logic(facts, op) && !self.leaves.contains(&value))
        {
            Some(op) => self.add_operation(op, &mut node, depth - 1)?,
            None => {
                if !self.leaves.contains(&value) {
                    self.leaves.push(value);
                }
                let index = self.leaves.iter().position(|&leaf| leaf == value)?;
                (node.table, node.leaves) = (*LEAVES.get(index)?, 1 << index);
            }
        }
        self.nodes.push(node);
        Some(node)
    }

    fn add_operation(&mut self, op: Op, node: &mut Node, depth: u32) -> Option<()> {
        let (body, mut tables) = (self.facts.body, [node.table; 3]);
        node.hides_poison = body.flags(op).intersects(Flags::POISON_GENERATING);
        for (index, &operand) in body.inputs(op).iter().enumerate() {
            let passes_poison = index == 0 || body.opcode(op) != Opcode::Select;
            let part = self.add(operand, node.poisons_root && passes_poison, depth)?;
            node.repeats_leaf |= part.repeats_leaf || node.leaves & part.leaves != 0;
            node.hides_poison |= part.hides_poison;
            node.leaves |= part.leaves;
            tables[index] = part.table;
        }
        let [first, second, third] = tables;
        let (left, right) = (first.set, second.set);
        let choose = |if_true, if_false| left & if_true | !left & if_false;
        let mut poison = first.poison | second.poison;
        let set = match (body.opcode(op), body.int_predicate(op)) {
            (Opcode::Select, _) => {
                poison = first.poison | choose(second.poison, third.poison);
                choose(right, third.set)
            }
            (_, Some(predicate)) => {
                let rows = |one, other| {
                    if predicate.holds(&Int::from_bool(one), &Int::from_bool(other)) {
                        EVERY_ROW
                    } else {
                        0
                    }
                };
                let given = |one| right & rows(one, true) | !right & rows(one, false);
                choose(given(true), given(false))
            }
            (Opcode::And | Opcode::Mul, _) => left & right,
            (Opcode::Or, _) => left | right,
            _ => left ^ right,
        };
        node.table = Table { set: set & EVERY_ROW, poison };
        Some(())
    }

    fn replacement(&self, root: Node) -> Option<Value> {
        let (ty, defined) = (self.facts.body.ty(root.value), EVERY_ROW & !root.table.poison);
        let agrees = |set: u128| (set ^ root.table.set) & defined == 0;
        if agrees(0) || agrees(EVERY_ROW) {
            return Some(self.scope.context.int_of(ty, if agrees(0) { 0 } else { -1 }));
        }
        let may_stand_in = |node: &&Node| {
            node.value != root.value
                && agrees(node.table.set)
                && (node.poisons_root || !node.hides_poison && node.table.poison & defined == 0)
                && (!node.repeats_leaf || self.facts.is_never_undef(node.value))
        };
        self.nodes.iter().find(may_stand_in).map(|node| node.value)
    }
}
