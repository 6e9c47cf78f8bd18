//! The table of expressions seen so far, which knows one in its commuted and swapped forms.

use std::hash::{Hash, Hasher};

use foldwright_ir::{Block, Body, Detail, DomTree, Op, Opcode, Predicate, Type, Value};
use foldwright_num::{Int, IntPredicate};
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxHasher;

use super::history::Moment;
use crate::Scope;
use crate::module::AttributeKind;

/// What an instruction computes. Operands are put in the order of their ids where it does not
/// matter; only equality is asked of a form, so the ids do not reach the output.
#[derive(PartialEq, Eq, Hash)]
enum Form<'a> {
    Plain { opcode: Opcode, operands: &'a [Value], block: Option<Block> },
    Commuted { opcode: Opcode, pair: [Value; 2], rest: &'a [Value] },
    Compare(Predicate, [Value; 2]),
    Offset(Value, i64),
    Select(Value, [Value; 2]),
    SelectByCompare(Predicate, [Value; 2], [Value; 2]),
    Extreme(IntPredicate, [Value; 2]),
}

impl<'a> Form<'a> {
    fn of(scope: Scope<'_>, body: &'a Body, op: Op) -> Self {
        let (opcode, operands) = (body.opcode(op), body.operands(op));
        let offset = || scope.gep_direct_offset(body, scope.as_gep(body, body.result(op))?);
        match (body.predicate(op), operands) {
            (Some(predicate), &[left, right]) => {
                let (predicate, pair) = ordered_comparison(predicate, left, right);
                Self::Compare(predicate, pair)
            }
            (_, &[condition, yes, no]) if opcode == Opcode::Select => {
                Self::select(scope, body, condition, yes, no)
            }
            (_, [left, right, rest @ ..]) if opcode.is_commutative() => {
                Self::Commuted { opcode, pair: ordered(*left, *right), rest }
            }
            _ if opcode == Opcode::Gep
                && let Some(offset) = offset() =>
            {
                Self::Offset(operands[0], offset)
            }
            _ => {
                // Which threads take part in a convergent call depends on the block that it is in.
                let is_convergent = scope.is_call_with(body, op, AttributeKind::Convergent);
                Self::Plain { opcode, operands, block: is_convergent.then(|| body.block_of(op)) }
            }
        }
    }

    fn select(scope: Scope<'_>, body: &Body, mut condition: Value, yes: Value, no: Value) -> Self {
        let mut arms = [yes, no];
        if let Some(not) = body.defined_by(condition, Opcode::Xor)
            && scope.splat_int(body.operand(not, 1)).is_some_and(Int::is_one)
        {
            (condition, arms) = (body.operand(not, 0), [no, yes]);
        }
        // A comparison with flags may be poison where its inverse is not.
        let compare = body.defining_op(condition).filter(|&op| body.flags(op).is_empty());
        let Some((compare, predicate)) = compare.and_then(|op| Some((op, body.predicate(op)?)))
        else {
            return Self::Select(condition, arms);
        };
        let [left, right] = body.leading_operands(compare);
        let (mut predicate, pair) = ordered_comparison(predicate, left, right);
        if arms != ordered(arms[0], arms[1]) {
            (predicate, arms) = (predicate.inverted(), [arms[1], arms[0]]);
        }
        match predicate {
            Predicate::Int(order) if arms == pair && !order.is_equality() => {
                Self::Extreme(order.strict(), pair)
            }
            _ => Self::SelectByCompare(predicate, pair, arms),
        }
    }

    fn hash_with(&self, ty: Type) -> u32 {
        let mut hasher = FxHasher::default();
        (self, ty).hash(&mut hasher);
        hasher.finish() as u32
    }
}

fn ordered(one: Value, other: Value) -> [Value; 2] {
    if one.as_u32() <= other.as_u32() { [one, other] } else { [other, one] }
}

fn ordered_comparison(predicate: Predicate, left: Value, right: Value) -> (Predicate, [Value; 2]) {
    let pair = ordered(left, right);
    (if pair[0] == left { predicate } else { predicate.swapped() }, pair)
}

struct Seen {
    hash: u32,
    op: Op,
    moment: Moment,
}

/// The latest instruction of each form. The walk never comes back below a block that it has left,
/// so one that does not dominate the present place is of no more use, and is overwritten.
pub(super) struct Expressions(HashTable<Seen>);

impl Expressions {
    pub fn new(body: &Body) -> Self {
        Self(HashTable::with_capacity(body.op_capacity() / 4))
    }

    /// An instruction that dominates `op` and computes the same, with the moment when it ran.
    /// If there is none, `op` is remembered.
    pub fn find(
        &mut self,
        scope: Scope<'_>,
        body: &Body,
        tree: &DomTree,
        op: Op,
        moment: Moment,
    ) -> Option<(Op, Moment)> {
        match self.entry(scope, body, op) {
            (_, Entry::Occupied(known))
                if tree.dominates(body.block_of(known.get().op), body.block_of(op)) =>
            {
                Some((known.get().op, known.get().moment))
            }
            (hash, entry) => {
                entry.insert(Seen { hash, op, moment });
                None
            }
        }
    }

    /// Remembers `op` in the place of any earlier instruction of its form.
    pub fn renew(&mut self, scope: Scope<'_>, body: &Body, op: Op, moment: Moment) {
        let (hash, entry) = self.entry(scope, body, op);
        entry.insert(Seen { hash, op, moment });
    }

    fn entry(&mut self, scope: Scope<'_>, body: &Body, op: Op) -> (u32, Entry<'_, Seen>) {
        let (form, ty) = (Form::of(scope, body, op), body.result_type(op));
        // The path of an `extractvalue` may be all that tells a great many apart.
        let hash = match body.detail(op) {
            Detail::Indices(list) | Detail::Mask(list) => {
                form.hash_with(ty).wrapping_add(list.index())
            }
            _ => form.hash_with(ty),
        };
        let is_equal = |seen: &Seen| {
            seen.hash == hash
                && body.result_type(seen.op) == ty
                && Form::of(scope, body, seen.op) == form
                && (!matches!(form, Form::Plain { .. } | Form::Commuted { .. })
                    || scope.is_mergeable_operation(body, seen.op, op))
        };
        let spread = |hash: u32| u64::from(hash).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (hash, self.0.entry(spread(hash), is_equal, |seen| spread(seen.hash)))
    }
}
