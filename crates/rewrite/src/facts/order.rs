//! How two values stand to each other, by how one is made from the other and by known conditions.

use foldwright_ir::{Flags, Op, Opcode, Value};
use foldwright_num::{Int, IntPredicate, Order};

use super::{Comparison, Facts};

/// How many operations may lie between two values that are related.
const STEPS: u32 = 3;

impl Comparison {
    /// How the operands stand where the comparison holds.
    pub fn order(self) -> Order {
        let order = Order::of(self.predicate);
        if self.same_sign { order.with_same_sign() } else { order }
    }
}

impl Facts<'_> {
    /// How `left` may stand to `right`, without regard to their bounds.
    pub fn order(&self, left: Value, right: Value) -> Order {
        let order = self.derived_order(left, right, STEPS) & self.tested_order(left, right);
        if order == Order::ANY || self.width(left).is_none() {
            return order;
        }
        let [one, other] = [left, right].map(|value| self.known_bits(value));
        let agree = one.is_non_negative() && other.is_non_negative()
            || one.is_negative() && other.is_negative();
        if agree { order.with_same_sign() } else { order }
    }

    /// What the conditions that hold here say of how `left` stands to `right`.
    pub fn tested_order(&self, left: Value, right: Value) -> Order {
        let from_far = |far| {
            let order = self.derived_order(far, right, STEPS - 1);
            if order != Order::ANY || self.is_constant(far) {
                return order;
            }
            self.common_order([far], |known| self.order_given(known, far, right))
        };
        self.common_order([left, right], |known| self.order_by_way_of(known, left, from_far))
    }

    /// What `told` makes of all the comparisons that hold here and mention the values.
    fn common_order<const N: usize>(
        &self,
        values: [Value; N],
        told: impl Fn(Comparison) -> Order,
    ) -> Order {
        let mut order = Order::ANY;
        for value in values {
            self.each_known_condition(value, |condition, truth| {
                if let Some(known) = self.comparison(condition) {
                    order = order & told(known.with_truth(truth));
                }
            });
        }
        order
    }

    /// How `left` stands to `right` wherever `known` holds.
    pub(super) fn order_given(&self, known: Comparison, left: Value, right: Value) -> Order {
        self.order_by_way_of(known, left, |far| self.derived_order(far, right, STEPS - 1))
    }

    /// Goes from `start` to one operand of `known`, over to the other, and on as `rest` says.
    fn order_by_way_of(
        &self,
        known: Comparison,
        start: Value,
        rest: impl Fn(Value) -> Order,
    ) -> Order {
        if self.body.ty(known.left) != self.body.ty(start) {
            return Order::ANY;
        }
        let through = |near, order: Order, far| match self.derived_order(start, near, STEPS - 1) {
            Order::ANY => Order::ANY,
            first => first.then(order).then(rest(far)),
        };
        through(known.left, known.order(), known.right)
            & through(known.right, known.order().reversed(), known.left)
    }

    /// How `left` stands to `right` by the operations that make them from a common value.
    pub(super) fn derived_order(&self, left: Value, right: Value, depth: u32) -> Order {
        if left == right {
            return Order::SAME;
        }
        if self.is_constant(left) && self.is_constant(right) {
            let numbers = self.int(left).zip(self.int(right));
            return numbers.map_or(Order::ANY, |(left, right)| Order::between(&left, &right));
        }
        let Some(depth) = depth.checked_sub(1) else { return Order::ANY };
        let ops = [left, right].map(|value| self.definition(value));
        let mut order = match ops {
            [Some(one), Some(other)] => self.order_of_twins(one, other, depth),
            _ => Order::ANY,
        };
        if let Some(op) = ops[0] {
            order = order & self.order_through(op, right, depth);
        }
        match ops[1] {
            Some(op) => order & self.order_through(op, left, depth).reversed(),
            None => order,
        }
    }

    /// How the result of `op` stands to `target`, by way of its operands.
    fn order_through(&self, op: Op, target: Value, depth: u32) -> Order {
        use Opcode::*;
        let count = match self.body.opcode(op) {
            Add | Mul | And | Or | Xor | URem | UMin | UMax | SMin | SMax | UAddSat => 2,
            Sub | Shl | LShr | AShr | UDiv | USubSat => 1,
            _ => 0,
        };
        (0..count).fold(Order::ANY, |order, index| {
            let operand = self.body.operand(op, index);
            // What constants say, the bounds say better.
            if self.is_constant(operand) {
                return order;
            }
            match self.derived_order(operand, target, depth) {
                Order::ANY => order,
                rest => order & self.order_to_operand(op, index, depth).then(rest),
            }
        })
    }

    /// How the result of `op` stands to its operand `index`.
    fn order_to_operand(&self, op: Op, index: usize, depth: u32) -> Order {
        use IntPredicate::{Ne, Sge, Sle, Uge, Ule, Ult};
        let (own, other) = (self.body.operand(op, index), self.body.operand(op, 1 - index));
        let given = |holds: bool, predicate| if holds { Order::of(predicate) } else { Order::ANY };
        let signed = |order: Order, same: bool| if same { order.with_same_sign() } else { order };
        let bits = |value| self.bits(value, depth + 1);
        let non_zero = |value| self.non_zero(value, depth);
        let flags = self.wrap_flags(op);
        let (nuw, nsw) = (flags.contains(Flags::NUW), flags.contains(Flags::NSW));
        let exceeds_one = || bits(other).unsigned_min().active_bits() > 1;
        match self.as_sum(op) {
            opcode @ (Opcode::Add | Opcode::Sub) => {
                let step = bits(other);
                let order = given(nuw, Uge)
                    & given(nsw && step.is_non_negative(), Sge)
                    & given(nsw && step.is_negative(), Sle)
                    & given(non_zero(other), Ne);
                if opcode == Opcode::Add { order } else { order.reversed() }
            }
            Opcode::Xor => given(non_zero(other), Ne),
            Opcode::Or => {
                signed(Order::of(Uge), bits(other).is_non_negative() || bits(own).is_negative())
            }
            Opcode::And => {
                signed(Order::of(Ule), bits(other).is_negative() || bits(own).is_non_negative())
            }
            Opcode::Mul => {
                given(nuw && non_zero(other), Uge)
                    & given((nuw || nsw) && exceeds_one() && non_zero(own), Ne)
            }
            Opcode::Shl => {
                signed(given(nuw, Uge), nsw)
                    & given((nuw || nsw) && non_zero(other) && non_zero(own), Ne)
            }
            Opcode::LShr => Order::of(Ule) & given(non_zero(other) && non_zero(own), Ne),
            Opcode::UDiv => Order::of(Ule) & given(exceeds_one() && non_zero(own), Ne),
            Opcode::AShr => {
                let own = bits(own);
                (given(own.is_non_negative(), Ule) & given(own.is_negative(), Uge)).with_same_sign()
            }
            Opcode::URem if index == 1 => signed(Order::of(Ult), bits(own).is_non_negative()),
            Opcode::URem | Opcode::UMin | Opcode::USubSat => Order::of(Ule),
            Opcode::UMax | Opcode::UAddSat => Order::of(Uge),
            Opcode::SMin => Order::of(Sle),
            Opcode::SMax => Order::of(Sge),
            _ => Order::ANY,
        }
    }

    /// The opcode, with an `or disjoint` taken for the sum that it is.
    fn as_sum(&self, op: Op) -> Opcode {
        if self.body.opcode(op) == Opcode::Or && self.has(op, Flags::DISJOINT) {
            Opcode::Add
        } else {
            self.body.opcode(op)
        }
    }

    fn wrap_flags(&self, op: Op) -> Flags {
        if self.has(op, Flags::DISJOINT) { Flags::NO_WRAP } else { self.body.flags(op) }
    }

    /// How the results of two operations stand that are alike but for one operand.
    fn order_of_twins(&self, one: Op, other: Op, depth: u32) -> Order {
        use Opcode::*;
        let (body, opcode) = (self.body, self.as_sum(one));
        let sources = || [one, other].map(|op| body.operand(op, 0));
        let widened = Order::of(IntPredicate::Ule) & Order::of(IntPredicate::Sge);
        match (opcode, self.as_sum(other)) {
            (Phi, Phi) if self.phis_differ([one, other], depth) => Order::of(IntPredicate::Ne),
            (ZExt, SExt) if sources()[0] == sources()[1] => widened,
            (SExt, ZExt) if sources()[0] == sources()[1] => widened.reversed(),
            (ZExt, ZExt) | (SExt, SExt) | (Bswap, Bswap) | (BitReverse, BitReverse) => {
                let [left, right] = sources();
                if body.ty(left) != body.ty(right) {
                    return Order::ANY;
                }
                let order = self.derived_order(left, right, depth);
                match opcode {
                    ZExt => order.keeping(false, true).with_same_sign(),
                    _ => order.keeping(opcode == SExt, opcode == SExt),
                }
            }
            (Add | Sub | Mul | And | Or | Xor | Shl | LShr | AShr | UDiv, twin)
                if twin == opcode =>
            {
                let ([a, b], [c, d]) = (body.leading_operands(one), body.leading_operands(other));
                let (shared, varying, is_first) = match opcode.is_commutative() {
                    _ if b == d => (b, [a, c], true),
                    _ if a == c => (a, [b, d], false),
                    true if a == d => (a, [b, c], true),
                    true if b == c => (b, [a, d], true),
                    _ => return Order::ANY,
                };
                self.order_with_shared([one, other], shared, varying, is_first, depth)
            }
            _ => Order::ANY,
        }
    }

    /// The same, given the operand that they share, and the others, which may be the first.
    fn order_with_shared(
        &self,
        ops: [Op; 2],
        shared: Value,
        varying: [Value; 2],
        is_first: bool,
        depth: u32,
    ) -> Order {
        use Opcode::*;
        let opcode = self.as_sum(ops[0]);
        let numbers = self.int(varying[0]).zip(self.int(varying[1]));
        if matches!(opcode, And | Or) {
            return numbers.map_or(Order::ANY, |(left, right)| order_of_masks(&left, &right));
        }
        let order = self.derived_order(varying[0], varying[1], depth);
        let [mut flags, mut other_flags] = ops.map(|op| self.wrap_flags(op));
        // A shorter step in the same direction wraps no sooner.
        if let (Add, Some((left, right))) = (opcode, &numbers)
            && left.is_negative() == right.is_negative()
        {
            let (shorter, longer) = match left.slt(right) != left.is_negative() {
                true => (&mut flags, other_flags),
                false => (&mut other_flags, flags),
            };
            *shorter |= longer & Flags::NSW;
        }
        let flags = flags & other_flags;
        let (nsw, nuw) = (flags.contains(Flags::NSW), flags.contains(Flags::NUW));
        let rounded =
            |order: Order| if flags.contains(Flags::EXACT) { order } else { order.or_same() };
        match (opcode, is_first) {
            _ if order == Order::ANY => order,
            (Add | Xor, _) | (Sub, true) => order.keeping(nsw, nuw),
            (Sub, false) => order.keeping(nsw, nuw).reversed(),
            (Shl, true) if nsw || nuw => order.keeping(nsw, nuw),
            (Shl, false) | (Mul, _) if (nsw || nuw) && self.non_zero(shared, depth) => {
                order.keeping(false, nuw)
            }
            (Mul, _) if self.bits(shared, depth).one.get_bit(0) => order.keeping(false, false),
            (LShr | UDiv, true) => rounded(order.keeping(false, true)),
            (AShr, true) => rounded(order.keeping(true, false)),
            _ => Order::ANY,
        }
    }
}

/// How `x & left` stands to `x & right`, and likewise with `|`.
fn order_of_masks(left: &Int, right: &Int) -> Order {
    let order = match (left.is_subset_of(right), right.is_subset_of(left)) {
        (true, _) => Order::of(IntPredicate::Ule),
        (_, true) => Order::of(IntPredicate::Uge),
        _ => Order::ANY,
    };
    if left.is_negative() == right.is_negative() { order.with_same_sign() } else { order }
}
