//! The bitwise logic between a value and a few leaves, with a truth table for each part.

use std::ops::BitOr;

use foldwright_ir::{Op, Opcode, Value};
use foldwright_rewrite::eval::Lane;
use foldwright_rewrite::{Facts, Host};
use smallvec::{SmallVec, smallvec};

use crate::Scope;

pub(super) const MOST_LEAVES: usize = 4;
const MOST_OPERATIONS: usize = 12;

/// A bit for each combination of the leaves' values.
pub(super) type Table = u16;
pub(super) const LEAF_TABLES: [Table; MOST_LEAVES] = [0xaaaa, 0xcccc, 0xf0f0, 0xff00];

/// For each set of leaves that are poison, the rows in which a value is.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(super) struct Poison([Table; 1 << MOST_LEAVES]);

impl Poison {
    fn of_leaf(leaf: usize) -> Self {
        Self(std::array::from_fn(|set| if set >> leaf & 1 == 1 { Table::MAX } else { 0 }))
    }

    fn only_in(self, rows: Table) -> Self {
        Self(self.0.map(|it| it & rows))
    }

    pub fn also_in(self, rows: Table) -> Self {
        Self(self.0.map(|it| it | rows))
    }

    pub fn is_within(self, other: Self) -> bool {
        self | other == other
    }
}

impl BitOr for Poison {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|set| self.0[set] | other.0[set]))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub value: Value,
    pub table: Table,
    pub poison: Poison,
    /// A bit for each leaf that it reads.
    pub leaves: u8,
    /// A bit for itself and for each node below it.
    pub cone: u32,
    /// Whether it reads a leaf twice, and so may see two values of one that is `undef`.
    pub repeats_leaf: bool,
    /// Whether a flag or a constant's lane may make it poison where `poison` does not say so.
    pub hides_poison: bool,
}

pub(super) struct Cut {
    /// Each comes after its operands, and the root is last.
    pub nodes: SmallVec<[Node; 8]>,
    /// A bit for each instruction that nothing but the root keeps alive.
    pub dying: u32,
    pub has_constant_leaf: bool,
}

/// Finds the parts of a [`Cut`].
struct Walk<'w, 'a> {
    scope: Scope<'w>,
    facts: &'w Facts<'a>,
    inner: SmallVec<[Value; MOST_OPERATIONS]>,
    /// Holds only one of two values that are each other's complement.
    leaves: SmallVec<[Value; MOST_LEAVES]>,
    complements: usize,
    is_reconvergent: bool,
}

/// The operation that defines `value`, if each bit of it comes from that bit of its operands.
fn logic(facts: &Facts<'_>, value: Value) -> Option<Op> {
    let body = facts.body;
    body.defining_op(value).filter(|&op| match body.opcode(op) {
        Opcode::And | Opcode::Or | Opcode::Xor => true,
        Opcode::Select => body.ty(body.operand(op, 0)) == body.ty(value),
        _ => false,
    })
}

fn are_opposites(facts: &Facts<'_>, one: Value, other: Value) -> bool {
    if one.is_constant() {
        return facts.int(one).is_some_and(|number| facts.int(other) == Some(!number));
    }
    let plain = |value| facts.comparison(value).filter(|it| !it.same_sign);
    plain(one).is_some_and(|one| {
        plain(other)
            .and_then(|it| it.with_left(one.left))
            .is_some_and(|it| it.right == one.right && it.predicate == one.predicate.inverted())
    })
}

impl Cut {
    /// The logic under `root`, if it reads a value twice or has two complements. Other logic has no
    /// smaller form.
    pub fn under(scope: Scope<'_>, facts: &Facts<'_>, root: Value) -> Option<Self> {
        let operands = facts.body.inputs(logic(facts, root)?);
        operands.iter().find_map(|&it| logic(facts, it))?;
        let (inner, leaves) = (SmallVec::new(), smallvec![root]);
        let mut walk = Walk { scope, facts, inner, leaves, complements: 0, is_reconvergent: false };
        while walk.inner.len() < MOST_OPERATIONS && walk.open_one_leaf().is_some() {}
        if !walk.is_reconvergent && walk.complements < 2 {
            return None;
        }
        let has_constant_leaf = walk.leaves.iter().any(|leaf| leaf.is_constant());
        let mut cut = Self { nodes: SmallVec::new(), dying: 0, has_constant_leaf };
        cut.add(&walk, root)?;
        cut.find_dying(&walk);
        Some(cut)
    }

    /// Recurses no deeper than there are inner operations.
    fn add(&mut self, walk: &Walk<'_, '_>, value: Value) -> Option<Node> {
        if let Some(known) = self.nodes.iter().find(|node| node.value == value) {
            return Some(*known);
        }
        let (facts, poison) = (walk.facts, Poison::default());
        let (repeats_leaf, hides_poison) = (false, false);
        let mut node =
            Node { value, table: 0, poison, leaves: 0, cone: 0, repeats_leaf, hides_poison };
        if let Some(table) = walk.uniform(value) {
            return Some(Node { table, hides_poison: facts.int(value).is_none(), ..node });
        }
        if walk.inner.contains(&value) {
            self.add_operands(walk, logic(facts, value)?, &mut node)?;
        } else {
            let leaf = walk.leaf_of(value)?;
            node.table =
                if walk.leaves[leaf] == value { LEAF_TABLES[leaf] } else { !LEAF_TABLES[leaf] };
            (node.poison, node.leaves) = (Poison::of_leaf(leaf), 1 << leaf);
        }
        node.cone |= 1u32.checked_shl(self.nodes.len() as u32)?;
        self.nodes.push(node);
        Some(node)
    }

    fn add_operands(&mut self, walk: &Walk<'_, '_>, op: Op, node: &mut Node) -> Option<()> {
        let (body, mut parts) = (walk.facts.body, [*node; 3]);
        node.hides_poison = !body.flags(op).is_empty();
        for (part, &operand) in parts.iter_mut().zip(body.inputs(op)) {
            *part = self.add(walk, operand)?;
            node.repeats_leaf |= part.repeats_leaf || node.leaves & part.leaves != 0;
            node.hides_poison |= part.hides_poison;
            node.leaves |= part.leaves;
            node.cone |= part.cone;
        }
        let [first, second, third] = parts;
        node.poison = first.poison | second.poison;
        node.table = match body.opcode(op) {
            Opcode::And => first.table & second.table,
            Opcode::Or => first.table | second.table,
            Opcode::Xor => first.table ^ second.table,
            _ => {
                let arms = second.poison.only_in(first.table) | third.poison.only_in(!first.table);
                node.poison = first.poison | arms;
                first.table & second.table | !first.table & third.table
            }
        };
        Some(())
    }

    /// Of the leaves only comparisons are counted, since one may stand in for its opposite.
    fn find_dying(&mut self, walk: &Walk<'_, '_>) {
        let body = walk.facts.body;
        let mut released: SmallVec<[Value; 32]> = SmallVec::new();
        for (index, node) in self.nodes.iter().enumerate().rev() {
            let Some(op) = body.defining_op(node.value) else { continue };
            let is_inner = walk.inner.contains(&node.value);
            let uses = released.iter().filter(|&&it| it == node.value).count();
            let is_unused = index == self.nodes.len() - 1 || uses == body.use_count(node.value);
            if is_unused && (is_inner || body.opcode(op) == Opcode::ICmp) {
                self.dying |= 1 << index;
                released.extend_from_slice(if is_inner { body.inputs(op) } else { &[] });
            }
        }
    }
}

impl Walk<'_, '_> {
    /// The table of a constant whose bits are all alike.
    fn uniform(&self, value: Value) -> Option<Table> {
        match value.is_constant().then(|| self.scope.constant(self.facts.body, value, true))?? {
            Lane::Int(number) if number.is_zero() => Some(0),
            Lane::Int(number) if number.is_all_ones() => Some(Table::MAX),
            _ => None,
        }
    }

    fn leaf_of(&self, value: Value) -> Option<usize> {
        let position = |test: &dyn Fn(Value) -> bool| self.leaves.iter().position(|&it| test(it));
        position(&|leaf| leaf == value)
            .or_else(|| position(&|leaf| are_opposites(self.facts, leaf, value)))
    }

    fn is_new(&self, value: Value) -> bool {
        self.uniform(value).is_none()
            && !self.inner.contains(&value)
            && self.leaf_of(value).is_none()
    }

    /// Puts the operands of a leaf in its place, choosing the leaf that brings the fewest new ones.
    fn open_one_leaf(&mut self) -> Option<()> {
        let body = self.facts.body;
        let openings = self.leaves.iter().enumerate().filter_map(|(index, &leaf)| {
            let operands = body.inputs(logic(self.facts, leaf)?);
            Some((operands.iter().filter(|&&it| self.is_new(it)).count(), index, operands))
        });
        let (added, index, operands) = openings.min_by_key(|it| it.0)?;
        (self.leaves.len() - 1 + added <= MOST_LEAVES).then_some(())?;
        let opened = self.leaves.remove(index);
        self.inner.push(opened);
        self.complements += usize::from(operands.len() == 2 && self.uniform(operands[1]).is_some());
        for &operand in operands {
            if self.is_new(operand) {
                self.leaves.push(operand);
            } else {
                self.is_reconvergent |= self.uniform(operand).is_none();
            }
        }
        Some(())
    }
}
