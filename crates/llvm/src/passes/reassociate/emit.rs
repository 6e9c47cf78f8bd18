//! Builds the new form of one tree, from as many of its old instructions as still fit.

use foldwright_ir::{Body, ConstantKind, Flags, NewOp, Op, Opcode, Type, Value};
use foldwright_num::Float;
use foldwright_rewrite::eval::Lane;
use foldwright_rewrite::{Facts, Host, Surroundings};
use rustc_hash::FxHashMap;

use super::ranks::Ranks;
use super::trees::{Family, MOST_PAIRED, Pairs, Tree};
use crate::Scope;
use crate::edit::Builder;

/// Its methods take the opcodes of integers, and use those of floats where the type is one.
pub(super) struct Emitter<'a> {
    pub scope: Scope<'a>,
    pub body: &'a mut Body,
    pub ranks: &'a mut Ranks,
    pairs: &'a Pairs,
    root: Op,
    pub ty: Type,
    /// For floats, the flags that all the old instructions have. For integers, those that hold in
    /// any grouping.
    pub flags: Flags,
    /// The old instructions keep their flags, since the root was poison if one of them was.
    reusable: FxHashMap<(Opcode, Value, Value), Value>,
    built: Vec<Op>,
}

impl<'a> Emitter<'a> {
    pub fn new(
        scope: Scope<'a>,
        body: &'a mut Body,
        ranks: &'a mut Ranks,
        pairs: &'a Pairs,
        tree: &Tree,
    ) -> Self {
        let (root, ty) = (tree.root(), body.result_type(tree.root()));
        let flags = body.flags(root) & Flags::FAST;
        let (reusable, built) = Default::default();
        let mut emitter = Self { scope, body, ranks, pairs, root, ty, flags, reusable, built };
        tree.members[1..].iter().for_each(|&member| emitter.absorb(member));
        emitter
    }

    /// Notes that the new form also stands for `op`, which it may use again.
    pub fn absorb(&mut self, op: Op) {
        self.flags &= self.body.flags(op);
        let (opcode, operands) = (self.body.opcode(op), self.body.operands(op));
        let (left, right) = (operands[0], operands[operands.len() - 1]);
        self.reusable.insert((opcode, left, right), self.body.result(op));
        if opcode.is_commutative() {
            self.reusable.insert((opcode, right, left), self.body.result(op));
        }
    }

    pub fn facts(&self) -> Facts<'_> {
        Facts::new(&self.scope, self.body, Surroundings::default(), self.root)
    }

    pub fn is_float(&self) -> bool {
        self.scope.context.scalar(self.ty).is_float()
    }

    fn typed(&self, opcode: Opcode) -> Opcode {
        match opcode {
            Opcode::Add if self.is_float() => Opcode::FAdd,
            Opcode::Sub if self.is_float() => Opcode::FSub,
            Opcode::Mul if self.is_float() => Opcode::FMul,
            _ => opcode,
        }
    }

    pub fn zero(&self) -> Value {
        self.scope.context.zero(self.ty)
    }

    /// The constant 1, or -1.
    pub fn unit(&self, negative: bool) -> Value {
        let context = self.scope.context;
        match context.scalar(self.ty).float_kind() {
            Some(kind) => {
                context.splat(self.ty, context.float(Float::one(kind).with_sign(negative)))
            }
            None => context.int_of(self.ty, if negative { -1 } else { 1 }),
        }
    }

    /// Whether `value` is a constant with a plain number in each lane.
    pub fn is_number(&self, value: Value) -> bool {
        let context = self.scope.context;
        let is_scalar = |&value: &Value| {
            use ConstantKind::{Float, Int, Zero};
            matches!(context.constant_kind(value), Some(Int(_) | Float(_) | Zero))
        };
        match context.constant_kind(value) {
            Some(ConstantKind::Splat(lane)) => is_scalar(lane),
            Some(ConstantKind::Aggregate(lanes)) => lanes.iter().all(is_scalar),
            _ => is_scalar(&value),
        }
    }

    /// Whether a number is zero, of either sign.
    pub fn is_zero(&self, number: Value) -> bool {
        number == self.zero() || self.facts().float(number).is_some_and(Float::is_zero)
    }

    pub fn is_negative(&self, number: Value) -> bool {
        match self.scope.constant(self.body, number, false) {
            Some(Lane::Int(number)) => number.is_negative(),
            Some(Lane::Float(number)) => number.is_negative(),
            _ => false,
        }
    }

    /// Combines two numbers, unless the result depends on the mode at run time.
    pub fn fold(&self, opcode: Opcode, left: Value, right: Value) -> Option<Value> {
        self.scope.fold_constants(NewOp::new(self.typed(opcode), &[left, right]), self.ty)
    }

    pub fn opposite(&self, number: Value) -> Option<Value> {
        self.fold(Opcode::Mul, number, self.unit(true))
    }

    fn instruction(&mut self, opcode: Opcode, operands: &[Value]) -> Value {
        let key = (opcode, operands[0], operands[operands.len() - 1]);
        if let Some(&old) = self.reusable.get(&key) {
            return old;
        }
        let new = NewOp::new(opcode, operands).flags(self.flags & opcode.allowed_flags());
        let op = Builder::before(self.scope, self.body, self.root).op(new, self.ty);
        self.ranks.update(self.body, op);
        self.built.push(op);
        self.body.result(op)
    }

    pub fn binary(&mut self, opcode: Opcode, left: Value, right: Value) -> Value {
        let swaps = opcode.is_commutative() && left.is_constant() && !right.is_constant();
        self.instruction(self.typed(opcode), &if swaps { [right, left] } else { [left, right] })
    }

    pub fn negate(&mut self, value: Value) -> Value {
        match self.is_float() {
            true => self.instruction(Opcode::FNeg, &[value]),
            false => {
                // A product with -1 may be `nuw` where the difference is not.
                self.flags = Flags::empty();
                self.binary(Opcode::Sub, self.zero(), value)
            }
        }
    }

    /// Puts operands in the order in which to combine them: by rank, but first any pair that other
    /// expressions have too.
    pub fn arrange<T>(&self, family: Family, operands: &mut [T], value: impl Fn(&T) -> Value) {
        operands.sort_by_key(|operand| self.ranks.of(value(operand)));
        if !(3..=MOST_PAIRED).contains(&operands.len()) {
            return;
        }
        let (mut best, mut most_shared) = ((0, 1), 1);
        // An operand from a later block would keep the earlier ones from leaving a loop.
        let block_of = |operand: &T| self.ranks.block_of(value(operand));
        let early = operands.partition_point(|it| block_of(it) <= block_of(&operands[1]));
        for second in 1..early {
            for first in 0..second {
                let pair = (family, value(&operands[first]), value(&operands[second]));
                if let Some(&shared) = self.pairs.get(&pair).filter(|&&it| it > most_shared) {
                    (best, most_shared) = ((first, second), shared);
                }
            }
        }
        operands[..=best.0].rotate_right(1);
        operands[1..=best.1].rotate_right(1);
    }

    /// Combines all of `operands` by a commutative operation, unless there are none.
    pub fn chain(
        &mut self,
        family: Family,
        opcode: Opcode,
        mut operands: Vec<Value>,
    ) -> Option<Value> {
        self.arrange(family, &mut operands, |&value| value);
        operands.into_iter().reduce(|so_far, next| self.binary(opcode, so_far, next))
    }

    /// Keeps the wrap flags that all of `tree` has and that hold in any grouping of `operands`,
    /// which are its own, each once. No part of a sum or a product then exceeds the whole.
    pub fn keep_wrap_flags(&mut self, tree: &Tree, operands: &[Value]) {
        let opcode = if tree.family == Family::Sum { Opcode::Add } else { Opcode::Mul };
        let flags_of = |&op: &Op| match self.body.opcode(op) == opcode {
            true => self.body.flags(op),
            false => Flags::empty(),
        };
        let common = tree.members.iter().map(flags_of).fold(Flags::NO_WRAP, |all, it| all & it);
        let facts = self.facts();
        let holds = !common.is_empty()
            && (common.contains(Flags::NUW)
                || operands.iter().all(|&it| facts.is_non_negative(it)))
            && (opcode == Opcode::Add || operands.iter().all(|&it| facts.is_non_zero(it)));
        if holds {
            self.flags = common;
        }
    }

    /// Puts `result` in the root's place. Returns whether that changes anything.
    pub fn finish(self, result: Option<Value>) -> bool {
        let Self { scope, body, root, built, .. } = self;
        let is_like_root = |op| {
            let (new, old) = (body.operands(op), body.operands(root));
            body.opcode(op) == body.opcode(root)
                && (new == old || body.opcode(op).is_commutative() && new.iter().rev().eq(old))
        };
        let result = result.filter(|&it| !body.defining_op(it).is_some_and(is_like_root));
        if let Some(result) = result {
            if built.last().is_some_and(|&last| body.result(last) == result) {
                body.take_name(result, body.result(root));
            }
            body.replace_all_uses(body.result(root), result);
            scope.erase_with_operands(body, root);
        }
        for &op in built.iter().rev() {
            scope.erase_if_dead(body, op);
        }
        result.is_some()
    }
}
