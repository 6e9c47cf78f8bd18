//! Divides a function's arithmetic into expressions that can be regrouped as a whole.

use cranelift_entity::SecondaryMap;
use foldwright_ir::{Body, Flags, Op, Opcode, Type, Value};
use foldwright_rewrite::Host;
use foldwright_rewrite::eval::Lane;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Scope;

/// Pairs are counted only in expressions with at most so many operands.
pub(super) const MOST_PAIRED: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Family {
    Sum,
    Product,
    Bitwise(Opcode),
}

impl Family {
    /// The kind of expression that `op` can be the root of.
    pub fn of(body: &Body, op: Op) -> Option<Self> {
        let may_regroup = body.flags(op).contains(Flags::REASSOC | Flags::NSZ);
        // The order of conditions is often the order in which they are best tested.
        if body.result_type(op) == Type::I1 {
            return None;
        }
        match body.opcode(op) {
            Opcode::Add | Opcode::Sub => Some(Self::Sum),
            Opcode::FAdd | Opcode::FSub | Opcode::FNeg if may_regroup => Some(Self::Sum),
            Opcode::Mul => Some(Self::Product),
            Opcode::FMul if may_regroup => Some(Self::Product),
            opcode @ (Opcode::And | Opcode::Or | Opcode::Xor) => Some(Self::Bitwise(opcode)),
            _ => None,
        }
    }
}

/// The `x` of `-x`, where `op` is part of a sum.
pub(super) fn negated(scope: Scope<'_>, body: &Body, op: Op) -> Option<Value> {
    let is_zero = |value| match scope.constant(body, value, false) {
        Some(Lane::Int(number)) => number.is_zero(),
        Some(Lane::Float(number)) => number.is_zero(),
        _ => false,
    };
    Family::of(body, op)?;
    match body.opcode(op) {
        Opcode::FNeg => Some(body.operand(op, 0)),
        Opcode::Sub | Opcode::FSub if is_zero(body.operand(op, 0)) => Some(body.operand(op, 1)),
        _ => None,
    }
}

/// Instructions of one family, all of whose uses but the root's are among themselves.
pub(super) struct Tree {
    pub family: Family,
    /// The root first, and each before its operands.
    pub members: SmallVec<[Op; 4]>,
}

/// A value that a tree combines.
pub(super) struct Leaf<Weight> {
    pub value: Value,
    /// How often it counts.
    pub weight: Weight,
    /// Whether nothing but the tree uses it.
    pub is_private: bool,
}

impl Tree {
    pub fn root(&self) -> Op {
        self.members[0]
    }

    /// The operands from outside, each once, in an order that the text fixes. `pass_down` gives the
    /// weight of an operand of a member from the member's own, and `add` sums the weights of a
    /// value that is used twice. This fails if either does.
    pub fn leaves<Weight: Copy>(
        &self,
        body: &Body,
        whole: Weight,
        mut pass_down: impl FnMut(Op, usize, Weight) -> Option<Weight>,
        add: impl Fn(Weight, Weight) -> Option<Weight>,
    ) -> Option<Vec<Leaf<Weight>>> {
        // A member leaves its slot when its turn comes, by which time all its users have had theirs.
        let mut slots = vec![Some((body.result(self.root()), whole, 0))];
        let mut places: FxHashMap<Value, usize> =
            [(body.result(self.root()), 0)].into_iter().collect();
        for &member in &self.members {
            let (_, weight, _) = slots[*places.get(&body.result(member))?].take()?;
            for (index, &operand) in body.operands(member).iter().enumerate() {
                let share = pass_down(member, index, weight)?;
                let place = *places.entry(operand).or_insert(slots.len());
                match slots.get_mut(place) {
                    Some(Some((_, sum, uses))) => (*sum, *uses) = (add(*sum, share)?, *uses + 1),
                    _ => slots.push(Some((operand, share, 1))),
                }
            }
        }
        let leaf = |(value, weight, uses)| Leaf {
            value,
            weight,
            is_private: body.use_count(value) == uses,
        };
        Some(slots.into_iter().flatten().map(leaf).collect())
    }
}

/// In how many expressions of a family two operands stand together. Has both orders of each pair.
pub(super) type Pairs = FxHashMap<(Family, Value, Value), u32>;

pub(super) struct Forest {
    roots: SecondaryMap<Op, Option<Op>>,
    trees: FxHashMap<Op, Tree>,
    pub pairs: Pairs,
}

impl Forest {
    /// `order` has the reachable instructions in reverse post-order.
    pub fn new(scope: Scope<'_>, body: &Body, order: &[Op]) -> Self {
        let mut forest = Self {
            roots: SecondaryMap::new(),
            trees: FxHashMap::default(),
            pairs: Pairs::default(),
        };
        for &op in order.iter().rev() {
            let Some(family) = Family::of(body, op) else { continue };
            let root =
                forest.root_of_users(body, op).filter(|root| match forest.trees[root].family {
                    Family::Product if negated(scope, body, op).is_some() => true,
                    other => other == family,
                });
            let root = root.unwrap_or(op);
            forest.roots[op] = Some(root);
            let members = SmallVec::new();
            forest.trees.entry(root).or_insert(Tree { family, members }).members.push(op);
        }
        for op in order {
            if let Some(tree) = forest.trees.get(op) {
                count_pairs(body, tree, &mut forest.pairs);
            }
        }
        forest
    }

    fn root_of_users(&self, body: &Body, op: Op) -> Option<Op> {
        let mut roots = body.users(body.result(op)).map(|user| self.roots[user]);
        let first = roots.next()?;
        roots.all(|root| root == first).then_some(first)?
    }

    /// Whether `op` is in a tree.
    pub fn is_inner(&self, op: Op) -> bool {
        self.roots[op].is_some()
    }

    /// The tree whose root is `op`.
    pub fn take(&mut self, op: Op) -> Option<Tree> {
        self.trees.remove(&op)
    }
}

fn count_pairs(body: &Body, tree: &Tree, pairs: &mut Pairs) {
    if tree.members.len() >= MOST_PAIRED {
        return;
    }
    let leaves = tree.leaves(body, (), |_, _, ()| Some(()), |(), ()| Some(())).unwrap_or_default();
    for one in &leaves {
        for other in leaves.iter().filter(|other| other.value != one.value) {
            *pairs.entry((tree.family, one.value, other.value)).or_default() += 1;
        }
    }
}
