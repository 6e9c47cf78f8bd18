//! Small changes of form that let more instructions join a tree, or come out equal.

use foldwright_ir::{Body, Flags, Op, Opcode, Value};
use foldwright_num::Int;
use foldwright_rewrite::{Facts, Surroundings};
use smallvec::{SmallVec, smallvec};

use crate::Scope;

/// How many instructions a search below one instruction looks at.
const MOST_EXAMINED: usize = 32;

/// `x << 3 --> x * 8` and `or disjoint --> add`, next to other arithmetic.
pub(super) fn expose_arithmetic(scope: Scope<'_>, body: &mut Body, op: Op) -> Option<&'static str> {
    match body.opcode(op) {
        Opcode::Shl => shift_to_product(scope, body, op).map(|()| "shift_to_product"),
        Opcode::Or => or_to_sum(scope, body, op).map(|()| "or_to_sum"),
        _ => None,
    }
}

/// Whether `value` has one use, and comes from one of `opcodes`.
fn is_private(body: &Body, value: Value, opcodes: &[Opcode]) -> bool {
    body.has_one_use(value)
        && body.defining_op(value).is_some_and(|op| opcodes.contains(&body.opcode(op)))
}

fn feeds_only(body: &Body, op: Op, opcodes: &[Opcode]) -> bool {
    let user = body.sole_user(body.result(op)).and_then(|user| body.first_result(user));
    user.is_some_and(|user| is_private(body, user, opcodes))
}

fn shift_to_product(scope: Scope<'_>, body: &mut Body, op: Op) -> Option<()> {
    let amount = scope.splat_int(body.operand(op, 1))?;
    let (width, amount) = (amount.width(), amount.to_u32_saturating());
    let has_neighbour = is_private(body, body.operand(op, 0), &[Opcode::Mul])
        || feeds_only(body, op, &[Opcode::Mul, Opcode::Add]);
    (amount < width && has_neighbour).then(|| {
        let factor = scope.context.int(Int::bit(width, amount));
        // As a signed factor, the top bit is negative.
        if amount == width - 1 && !body.flags(op).contains(Flags::NUW) {
            body.set_flags(op, Flags::empty());
        }
        body.set_opcode(op, Opcode::Mul);
        body.set_operand(op, 1, scope.context.splat(body.result_type(op), factor));
    })
}

fn or_to_sum(scope: Scope<'_>, body: &mut Body, op: Op) -> Option<()> {
    const ARITHMETIC: [Opcode; 4] = [Opcode::Add, Opcode::Sub, Opcode::Mul, Opcode::Shl];
    let [left, right] = body.leading_operands(op);
    let has_neighbour = feeds_only(body, op, &ARITHMETIC)
        || [left, right].into_iter().any(|it| is_private(body, it, &ARITHMETIC));
    let is_disjoint = || {
        let facts = Facts::new(&scope, body, Surroundings::default(), op);
        body.flags(op).contains(Flags::DISJOINT)
            || (facts.known_bits(left).zero | facts.known_bits(right).zero).is_all_ones()
    };
    (has_neighbour && is_disjoint() && !assembles_loads(body, op)).then(|| {
        body.set_opcode(op, Opcode::Add);
        body.set_flags(op, Flags::NO_WRAP);
    })
}

/// Whether an `or` puts loaded pieces together, which a back end makes into one load.
fn assembles_loads(body: &Body, or: Op) -> bool {
    let mut pending: SmallVec<[Value; 8]> = smallvec![body.result(or)];
    for _ in 0..MOST_EXAMINED {
        let Some(value) = pending.pop() else { break };
        match body.defining_op(value).map(|op| (body.opcode(op), body.operands(op))) {
            Some((Opcode::Or, operands)) => pending.extend_from_slice(operands),
            Some((Opcode::Shl | Opcode::ZExt, operands)) => pending.push(operands[0]),
            Some((Opcode::Load, _)) => {}
            _ => return false,
        }
    }
    true
}

/// `add 1, x --> add x, 1`
pub(super) fn constants_to_the_right(body: &mut Body, op: Op) -> bool {
    let swaps = body.opcode(op).is_commutative()
        && body.operand(op, 0).is_constant()
        && !body.operand(op, 1).is_constant();
    if swaps {
        body.swap_operands(op);
    }
    swaps
}

/// `a + x * -2.0 --> a - x * 2.0`. This is exact, so it needs no flag.
pub(super) fn positive_constants(
    scope: Scope<'_>,
    body: &mut Body,
    op: Op,
) -> Option<&'static str> {
    let mut changed = false;
    for side in [1, 0] {
        let flipped = match (body.opcode(op), side) {
            (Opcode::FAdd, _) => Opcode::FSub,
            (Opcode::FSub, 1) => Opcode::FAdd,
            _ => continue,
        };
        let count = drop_signs(scope, body, op, body.operand(op, side));
        if count % 2 == 1 {
            body.set_opcode(op, flipped);
            if side == 0 {
                body.swap_operands(op);
            }
        }
        changed |= count > 0;
    }
    changed.then_some("positive_constants")
}

/// Makes the constants positive in the products and quotients that only `user` needs, from `term`
/// down. Returns how many were negative.
fn drop_signs(scope: Scope<'_>, body: &mut Body, user: Op, term: Value) -> usize {
    let mut pending: SmallVec<[Value; 8]> = smallvec![term];
    let (mut examined, mut count) = (SmallVec::<[Value; 8]>::new(), 0);
    while let Some(value) = pending.pop().filter(|_| examined.len() < MOST_EXAMINED) {
        let is_product = is_private(body, value, &[Opcode::FMul, Opcode::FDiv]);
        let Some(op) = body.defining_op(value).filter(|_| is_product) else { continue };
        examined.push(value);
        for (index, operand) in body.leading_operands::<2>(op).into_iter().enumerate() {
            let number = Facts::new(&scope, body, Surroundings::default(), user).float(operand);
            if let Some(number) = number.filter(|it| it.is_negative() && !it.is_nan()) {
                let positive = scope.context.float(number.abs());
                body.set_operand(op, index, scope.context.splat(body.ty(value), positive));
                count += 1;
            }
            pending.push(operand);
        }
    }
    if count > 0 {
        examined.into_iter().for_each(|value| body.kill_records(value));
    }
    count
}
