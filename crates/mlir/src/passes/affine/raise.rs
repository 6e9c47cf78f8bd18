//! `--affine-raise-from-memref`: makes `memref.load` and `memref.store` affine accesses, where each
//! index is built by `arith.addi` and `arith.muli` from constants, symbols and dimensions.
//!
//! The arithmetic stays, for `--canonicalize` to remove.

use foldwright_ir::{Body, Op, Region, Value};
use rustc_hash::FxHashMap;

use crate::affine::{AffineExpr, BinaryOp, ExprKind, Variable, Visit};
use crate::dialects::affine::{Application, MAP, Role, Roles};
use crate::dialects::{Affine, Arith, MemRefOp, OpKind};
use crate::model::{MlirContext, OpRef};

/// An index keeps the shape that it was written in until it has about this many nodes.
const LARGEST_VERBATIM: u64 = 64;
/// All the subscripts together may have this many nodes for each operation and operand of the body.
const NODES_PER_OP: u64 = 64;

/// An index as an expression over the leaves of the whole body.
#[derive(Clone, Copy)]
struct Index {
    expr: AffineExpr,
    /// The size of the largest simplified part. Simplifying again only at twice this size keeps the
    /// total time linear.
    simplified_size: u64,
}

#[derive(Default)]
struct Raiser {
    roles: Roles,
    leaves: Application,
    /// `None` for a value that is not affine, or whose operands are still being visited.
    indices: FxHashMap<Value, Option<Index>>,
    nodes_left: u64,
}

pub fn raise_accesses(context: &MlirContext, body: &mut Body) {
    let mut raiser = Raiser { nodes_left: NODES_PER_OP * body.size() as u64, ..Raiser::default() };
    for op in body.walk(Region::ROOT).collect::<Vec<Op>>() {
        let access = context.op(body, op);
        let (kind, first_index) = match access.kind() {
            OpKind::MemRefOp(MemRefOp::Load) => (Affine::Load, 1),
            OpKind::MemRefOp(MemRefOp::Store) => (Affine::Store, 2),
            _ => continue,
        };
        let (others, indices) = access.operands().split_at(first_index);
        let Some(subscripts) = raiser.subscripts(access, indices) else { continue };
        let operands: Vec<Value> = others.iter().copied().chain(subscripts.operands()).collect();
        body.set_operands(op, &operands);
        context.set_kind(body, op, kind);
        context.set_properties(
            body,
            op,
            context.with_entry(&[], MAP, Some(subscripts.map_attr(context))),
        );
    }
}

impl Raiser {
    /// The indices over variables of their own, numbered in the order that they occur.
    fn subscripts(&mut self, access: OpRef<'_>, indices: &[Value]) -> Option<Application> {
        let table = &access.context.affine;
        let exprs: Vec<AffineExpr> =
            indices.iter().map(|&it| Some(self.index(access, it)?.expr)).collect::<Option<_>>()?;
        self.nodes_left =
            self.nodes_left.checked_sub(exprs.iter().map(|&it| u64::from(table.size(it))).sum())?;
        let (mut subscripts, mut own) = (Application::default(), FxHashMap::default());
        for expr in exprs {
            let subscript = table.reduce(expr, |expr, node| match node {
                Visit::Constant(_) => expr,
                Visit::Variable(leaf) => *own.entry(leaf).or_insert_with(|| {
                    table.variable(match leaf {
                        Variable::Dim(_) => subscripts.push_dim(self.leaves.value(leaf)),
                        Variable::Symbol(_) => subscripts.push_symbol(self.leaves.value(leaf)),
                    })
                }),
                Visit::Binary(op, left, right) => table.binary(op, left, right),
            });
            subscripts.exprs.push(subscript);
        }
        Some(subscripts)
    }

    fn index(&mut self, access: OpRef<'_>, root: Value) -> Option<Index> {
        let mut pending = vec![(root, false)];
        while let Some((value, has_operands)) = pending.pop() {
            if !has_operands && self.indices.contains_key(&value) {
                continue;
            }
            let index = match arithmetic(access, value) {
                None => self.leaf(access, value),
                Some((op, operands)) if has_operands => {
                    let [left, right] = operands.map(|operand| self.indices[&operand]);
                    // Too large an expression may still be a symbol as a whole.
                    left.zip(right).and_then(|(left, right)| {
                        self.combine(access, op, left, right).or_else(|| self.leaf(access, value))
                    })
                }
                Some((_, [left, right])) => {
                    pending.extend([(value, true), (right, false), (left, false)]);
                    None
                }
            };
            self.indices.insert(value, index);
        }
        self.indices[&root]
    }

    fn leaf(&mut self, access: OpRef<'_>, value: Value) -> Option<Index> {
        let table = &access.context.affine;
        let expr = match (
            access.context.constant_i64(access.body, value),
            self.roles.certain(access, value),
        ) {
            (Some(number), _) => table.constant(number),
            (_, Role::Symbol) => table.variable(self.leaves.push_symbol(value)),
            (_, Role::Dim) => table.variable(self.leaves.push_dim(value)),
            (_, Role::Neither) => return None,
        };
        Some(Index { expr, simplified_size: 0 })
    }

    fn combine(&self, access: OpRef<'_>, op: BinaryOp, left: Index, right: Index) -> Option<Index> {
        let table = &access.context.affine;
        if op == BinaryOp::Mul && !table.is_symbolic(left.expr) && !table.is_symbolic(right.expr) {
            return None;
        }
        let is_swapped = op == BinaryOp::Mul && !table.is_symbolic(right.expr);
        let (first, second) = if is_swapped { (right, left) } else { (left, right) };
        let expr = table.intern(ExprKind::Binary(op, first.expr, second.expr));
        let simplified_size = left.simplified_size.max(right.simplified_size);
        if u64::from(table.size(expr)) <= 2 * simplified_size + LARGEST_VERBATIM {
            return Some(Index { expr, simplified_size });
        }
        let expr = table.simplify(expr);
        // A tree that outgrows the operations it came from repeats its parts, and will go on doubling.
        let largest = 4 * self.indices.len() as u64 + LARGEST_VERBATIM;
        Some(Index { expr, simplified_size: table.size(expr).into() })
            .filter(|it| it.simplified_size <= largest)
    }
}

fn arithmetic(access: OpRef<'_>, value: Value) -> Option<(BinaryOp, [Value; 2])> {
    let definition = access.at(access.body.defining_op(value)?);
    let op = match definition.kind() {
        OpKind::Arith(Arith::AddI) => BinaryOp::Add,
        OpKind::Arith(Arith::MulI) => BinaryOp::Mul,
        _ => return None,
    };
    Some((op, access.body.leading_operands(definition.op)))
}
