//! What an operation would give if it had other operands, where that is a value that exists.

use foldwright_ir::{Flags, Op, Opcode, Value};
use foldwright_num::{Int, IntPredicate};
use foldwright_rewrite::{Comparison, Facts};

use crate::Scope;

/// A value that may take the place of an operation.
#[derive(Clone, Copy)]
pub(crate) struct Outcome {
    pub value: Value,
    /// Whether the operation gives just that value, provided that no operand is poison.
    pub is_exact: bool,
}

/// What `op` would give with `operands` for its inputs.
pub(crate) fn outcome_with(
    scope: Scope<'_>,
    facts: &Facts<'_>,
    op: Op,
    operands: &[Value],
) -> Option<Outcome> {
    let (body, opcode) = (facts.body, facts.body.opcode(op));
    let is_plain = !scope.has_poison_annotations(body, op);
    if let Some(value) = scope.fold_with(body, op, operands) {
        // The evaluator makes choices for `undef`, and for some operations on floats.
        let is_choice =
            |&it: &Value| scope.context.scalar(body.ty(it)).is_float() || !facts.is_never_undef(it);
        return Some(Outcome { value, is_exact: is_plain && !operands.iter().any(is_choice) });
    }
    if let Some(value) = past_identity(scope, facts, op, operands) {
        return Some(Outcome { value, is_exact: is_plain });
    }
    let value = match *operands {
        [left, right] if opcode == Opcode::ICmp => {
            let truth = facts.decide(Comparison::new(body.int_predicate(op)?, left, right))?;
            scope.context.splat(body.result_type(op), truth.into())
        }
        [pointer] if opcode == Opcode::PtrToInt && scope.context.is_zero(pointer) => {
            scope.context.zero(body.result_type(op))
        }
        [left, right] if left == right => of_equal_operands(scope, facts, op, left)?,
        [left, right] => by_one_operand(scope, facts, op, [left, right]).or_else(|| {
            opcode.is_commutative().then(|| by_one_operand(scope, facts, op, [right, left]))?
        })?,
        _ => return None,
    };
    // Wrapping is out of the question in all these cases.
    let may_be_poison =
        body.flags(op).intersects(Flags::DISJOINT | Flags::SAMESIGN) || facts.creates_poison(op);
    Some(Outcome { value, is_exact: is_plain && !may_be_poison })
}

/// `x + 0` --> `x`, `select true, x, y` --> `x`, and the like.
fn past_identity(scope: Scope<'_>, facts: &Facts<'_>, op: Op, operands: &[Value]) -> Option<Value> {
    use Opcode::*;
    let opcode = facts.body.opcode(op);
    let is_identity = |value| {
        facts.int(value).is_some_and(|number| match opcode {
            Add | Sub | Or | Xor | Shl | LShr | AShr | UAddSat | SAddSat | USubSat | SSubSat => {
                number.is_zero()
            }
            Mul | UDiv | SDiv => number.is_one() && number.width() > 1,
            And => number.is_all_ones(),
            _ => false,
        })
    };
    match (opcode, operands) {
        (Select, &[condition, if_true, if_false]) if facts.body.flags(op).is_empty() => {
            Some(if facts.int(condition)?.is_one() { if_true } else { if_false })
        }
        (Fshl, &[kept, _, amount]) | (Fshr, &[_, kept, amount]) => {
            facts.is_zero(amount).then_some(kept)
        }
        (Gep, &[base, ref indices @ ..]) => {
            let stays = indices.iter().all(|&index| scope.context.is_zero(index));
            (stays && facts.body.ty(base) == facts.body.result_type(op)).then_some(base)
        }
        (_, &[left, right]) if is_identity(right) => Some(left),
        (_, &[left, right]) if opcode.is_commutative() && is_identity(left) => Some(right),
        _ => None,
    }
}

/// `x & x` --> `x`, `x - x` --> `0`, and the like.
fn of_equal_operands(scope: Scope<'_>, facts: &Facts<'_>, op: Op, operand: Value) -> Option<Value> {
    use Opcode::*;
    let ty = facts.body.result_type(op);
    match facts.body.opcode(op) {
        And | Or | UMin | UMax | SMin | SMax => Some(operand),
        Sub | Xor | URem | SRem | USubSat | SSubSat | UCmp | SCmp => Some(scope.context.zero(ty)),
        USubOverflow | SSubOverflow => Some(scope.context.zero(ty)),
        UDiv | SDiv => Some(scope.context.int_of(ty, 1)),
        _ => None,
    }
}

/// `0 * y` --> `0`, `C & y` --> `y` where that clears no bit, `umin(x, y)` --> `x` where it is less.
fn by_one_operand(
    scope: Scope<'_>,
    facts: &Facts<'_>,
    op: Op,
    [one, other]: [Value; 2],
) -> Option<Value> {
    use Opcode::*;
    let opcode = facts.body.opcode(op);
    if let Some(predicate) = choosing_predicate(opcode) {
        return (facts.decide(Comparison::new(predicate, one, other))?).then_some(one);
    }
    let zero = || scope.context.zero(facts.body.result_type(op));
    if matches!(opcode, URem | SRem) && facts.int(other).is_some_and(|it| it.is_one()) {
        return Some(zero());
    }
    let number: Int = facts.int(one)?;
    match opcode {
        And | Mul | Shl | LShr | AShr | UDiv | SDiv | URem | SRem | UMulOverflow | SMulOverflow => {
            let keeps_all =
                || opcode == And && (&number | facts.known_bits(other).zero).is_all_ones();
            if number.is_zero() { Some(zero()) } else { keeps_all().then_some(other) }
        }
        Or if number.is_all_ones() => Some(one),
        Or => number.is_subset_of(&facts.known_bits(other).one).then_some(other),
        _ => None,
    }
}

/// The comparison under which an integer minimum or maximum gives its first operand.
pub(super) fn choosing_predicate(opcode: Opcode) -> Option<IntPredicate> {
    match opcode {
        Opcode::UMin => Some(IntPredicate::Ule),
        Opcode::UMax => Some(IntPredicate::Uge),
        Opcode::SMin => Some(IntPredicate::Sle),
        Opcode::SMax => Some(IntPredicate::Sge),
        _ => None,
    }
}

/// `urem x, (select c, x, 1)` --> `0`, since both arms give the same.
pub(super) fn same_for_both_arms(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let operands: [Value; 2] = facts.body.leading_operands(op);
    (0..2).find_map(|index| {
        let [_, if_true, if_false] = facts.operands_of(operands[index], Opcode::Select)?;
        let with = |arm| {
            let mut changed = operands;
            changed[index] = arm;
            outcome_with(scope, facts, op, &changed).map(|outcome| outcome.value)
        };
        match [with(if_true)?, with(if_false)?] {
            results if results == [if_true, if_false] => Some(operands[index]),
            [only, other] | [other, only] if scope.context.is_poison(other) => Some(only),
            [first, second] => (first == second).then_some(first),
        }
    })
}

/// `x - y` --> `0` where a branch or an assumption has shown that `x == y`.
pub(super) fn operands_tested_equal(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let [left, right] = facts.body.leading_operands(op);
    let are_equal =
        !right.is_constant() && facts.tested_order(left, right).decide(IntPredicate::Eq)?;
    are_equal.then(|| of_equal_operands(scope, facts, op, right))?
}
