//! Complements that cost nothing, because they sink through an expression into its leaves.

use foldwright_ir::{Flags, NewOp, Op, Opcode, Value};
use foldwright_rewrite::eval::Lane;
use foldwright_rewrite::{Change, Editor, Facts};

use crate::Scope;
use crate::edit::Builder;
use crate::passes::instcombine::selects::copy_profile;

const DEEPEST: u32 = 5;

/// How to compute the complement of a value with no more instructions than the value took.
pub(in crate::passes::instcombine) enum Complement {
    /// The value is `not` of this one.
    Operand(Value),
    Constant(Value),
    Comparison(Op),
    /// An operation on the complement of one operand, and on the other as it is.
    OfOne(Opcode, Box<Self>, Value),
    Cast(Op, Box<Self>),
    /// The dual operation on the complements of both operands.
    OfBoth(Opcode, Box<[Self; 2]>),
    /// The dual of a junction that is written as a select.
    OfHalves(Op, bool, Box<[Self; 2]>),
    OfArms(Op, Box<[Self; 2]>),
}

fn dual(opcode: Opcode) -> Option<Opcode> {
    use Opcode::*;
    let pairs = [(And, Or), (UMin, UMax), (SMin, SMax)];
    pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).find(|it| it.0 == opcode).map(|it| it.1)
}

/// For `xor x, -1`, in which some lanes may be poison, `x`.
pub(in crate::passes::instcombine) fn complemented(
    facts: &Facts<'_>,
    value: Value,
) -> Option<Value> {
    let [operand, mask] = facts.operands_of(value, Opcode::Xor).filter(|it| it[1].is_constant())?;
    matches!(facts.host.constant(facts.body, mask, true)?, Lane::Int(it) if it.is_all_ones())
        .then_some(operand)
}

impl Complement {
    /// The complement of a value that loses one use.
    pub fn of(facts: &Facts<'_>, value: Value) -> Option<Self> {
        Self::within(facts, value, DEEPEST)
    }

    fn within(facts: &Facts<'_>, value: Value, depth: u32) -> Option<Self> {
        if value.is_constant() {
            let is_number = facts.int(value).is_some() || is_vector_of_numbers(facts, value);
            return is_number.then_some(Self::Constant(value));
        }
        if let Some(operand) = complemented(facts, value) {
            return Some(Self::Operand(operand));
        }
        let body = facts.body;
        let op = body.defining_op(value).filter(|_| depth > 0 && body.has_one_use(value))?;
        let of = |value| Self::within(facts, value, depth - 1);
        let both = |[left, right]: [Value; 2]| Some(Box::new([of(left)?, of(right)?]));
        let one = |opcode, index: usize| {
            let inverted = of(body.operand(op, index))?;
            Some(Self::OfOne(opcode, Box::new(inverted), body.operand(op, 1 - index)))
        };
        match body.opcode(op) {
            Opcode::ICmp | Opcode::FCmp => Some(Self::Comparison(op)),
            Opcode::Add => one(Opcode::Sub, 1).or_else(|| one(Opcode::Sub, 0)),
            Opcode::Xor => one(Opcode::Xor, 1).or_else(|| one(Opcode::Xor, 0)),
            Opcode::Sub => one(Opcode::Add, 0),
            Opcode::AShr => one(Opcode::AShr, 0),
            Opcode::ZExt if !body.flags(op).contains(Flags::NNEG) => None,
            Opcode::ZExt | Opcode::SExt | Opcode::Trunc | Opcode::Bitcast => {
                facts.width(body.operand(op, 0))?;
                Some(Self::Cast(op, Box::new(of(body.operand(op, 0))?)))
            }
            Opcode::Select => match facts.any_junction(value) {
                Some((halves, conjunction)) => Some(Self::OfHalves(op, conjunction, both(halves)?)),
                None => Some(Self::OfArms(op, both([1, 2].map(|it| body.operand(op, it)))?)),
            },
            opcode => Some(Self::OfBoth(dual(opcode)?, both(body.leading_operands(op))?)),
        }
    }

    /// Whether it does away with a `not`.
    pub fn consumes_not(&self) -> bool {
        match self {
            Self::Operand(_) => true,
            Self::Constant(_) | Self::Comparison(_) => false,
            Self::OfOne(_, part, _) | Self::Cast(_, part) => part.consumes_not(),
            Self::OfBoth(_, parts) | Self::OfHalves(_, _, parts) | Self::OfArms(_, parts) => {
                parts.iter().any(Self::consumes_not)
            }
        }
    }

    fn is_trivial(&self) -> bool {
        matches!(self, Self::Operand(_) | Self::Constant(_))
    }

    pub fn build(&self, builder: &mut Builder<'_>) -> Value {
        let (scope, context) = (builder.scope, builder.scope.context);
        let mut build_both = |parts: &[Self; 2]| parts.each_ref().map(|it| it.build(builder));
        match self {
            &Self::Operand(value) => value,
            &Self::Constant(value) => not(builder, value),
            &Self::Comparison(op) => {
                let operands: [Value; 2] = builder.body.leading_operands(op);
                let copy = builder.copy(op, &operands);
                let predicate = builder.body.predicate(op).expect("a comparison has a predicate");
                builder.body.set_predicate(copy, predicate.inverted());
                builder.body.result(copy)
            }
            Self::OfOne(opcode, part, other) => {
                let inverted = part.build(builder);
                builder.binary(*opcode, inverted, *other)
            }
            Self::Cast(op, part) => {
                let (opcode, source) = (builder.body.opcode(*op), part.build(builder));
                let opcode = if opcode == Opcode::ZExt { Opcode::SExt } else { opcode };
                builder.cast(opcode, source, builder.body.result_type(*op))
            }
            Self::OfBoth(opcode, parts) => {
                let operands = build_both(parts);
                operation(builder, *opcode, operands)
            }
            Self::OfHalves(op, conjunction, parts) => {
                let [first, second] = build_both(parts);
                let settled = context.splat(builder.body.ty(first), (*conjunction).into());
                let arms = if *conjunction { [settled, second] } else { [second, settled] };
                let select = select_like(builder, *op, [first, arms[0], arms[1]]);
                scope.swap_branch_weights(builder.body, select);
                builder.body.result(select)
            }
            Self::OfArms(op, parts) => {
                let [if_true, if_false] = build_both(parts);
                let condition = builder.body.operand(*op, 0);
                let select = select_like(builder, *op, [condition, if_true, if_false]);
                builder.body.result(select)
            }
        }
    }
}

fn is_vector_of_numbers(facts: &Facts<'_>, value: Value) -> bool {
    let context = facts.body.context();
    let is_number = |lane| context.as_int(lane).is_some() || context.is_poison(lane);
    context.fixed_lanes(facts.body.ty(value)).is_some_and(|count| {
        (0..count).all(|lane| context.element(value, lane.into()).is_some_and(is_number))
    })
}

fn select_like(builder: &mut Builder<'_>, model: Op, operands: [Value; 3]) -> Op {
    let select = builder.op(NewOp::new(Opcode::Select, &operands), builder.body.ty(operands[1]));
    copy_profile(builder.scope, builder.body, select, model);
    select
}

fn not(builder: &mut Builder<'_>, value: Value) -> Value {
    let all_ones = builder.scope.context.int_of(builder.body.ty(value), -1);
    builder.binary(Opcode::Xor, value, all_ones)
}

fn operation(builder: &mut Builder<'_>, opcode: Opcode, [left, right]: [Value; 2]) -> Value {
    if opcode.is_binary() {
        return builder.binary(opcode, left, right);
    }
    let call = builder.intrinsic(opcode, &[left, right], builder.body.ty(left));
    builder.body.result(call)
}

/// `~(select c, ~x, (y + 1))` --> `select c, x, (-2 - y)`.
pub(super) fn absorb_complement(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let operand = complemented(&facts, facts.body.result(op))?;
    let of_arms = || {
        let select = facts.body.defined_by(operand, Opcode::Select)?;
        let arm = |index| Complement::of(&facts, facts.body.operand(select, index));
        facts.body.has_one_use(operand).then_some(())?;
        Some(Complement::OfArms(select, Box::new([arm(1)?, arm(2)?])))
    };
    let complement = Complement::of(&facts, operand).or_else(of_arms)?;
    Some(Change::Replace(complement.build(&mut Builder::before(scope, editor.body, op))))
}

/// The complements of both operands, if that does away with a `not` that no rule sees.
fn inverted_operands(scope: Scope<'_>, editor: &mut Editor<'_, '_>, op: Op) -> Option<[Value; 2]> {
    let facts = editor.facts();
    let of = |index| Complement::of(&facts, facts.body.operand(op, index));
    facts.width(facts.body.operand(op, 0))?;
    let both = [of(0)?, of(1)?];
    (both.iter().any(Complement::consumes_not) && !both.iter().all(Complement::is_trivial))
        .then(|| both.map(|it| it.build(&mut Builder::before(scope, editor.body, op))))
}

/// `~z - (umax ~x, ~y)` --> `(umin x, y) - z`.
pub(super) fn subtract_complements(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let [left, right] = inverted_operands(scope, editor, op)?;
    Some(editor.rewrite_as(NewOp::new(Opcode::Sub, &[right, left])))
}

/// `icmp sgt (b + ~a), 0` --> `icmp slt (a - b), -1`.
pub(super) fn compare_complements(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let predicate = editor.body.predicate(op)?.swapped();
    let operands = inverted_operands(scope, editor, op)?;
    Some(editor.rewrite_as(NewOp::new(Opcode::ICmp, &operands).predicate(predicate)))
}

/// Builds `~(dual x, ~y)` before `extreme`, which is an operation on `~x`, at `side`, and on `y`.
fn with_complement_outside(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    extreme: Op,
    side: usize,
) -> Option<Value> {
    let facts = editor.facts();
    let opcode = dual(facts.body.opcode(extreme)).filter(|it| !it.is_binary())?;
    // Where the `not` will sink into its operand, it must not come out as well.
    let first = complemented(&facts, facts.body.operand(extreme, side))
        .filter(|&it| Complement::of(&facts, it).is_none())?;
    let second = Complement::of(&facts, facts.body.operand(extreme, 1 - side))?;
    let builder = &mut Builder::before(scope, editor.body, extreme);
    let second = second.build(builder);
    let inner = operation(builder, opcode, [first, second]);
    Some(not(builder, inner))
}

/// `smax ~x, 7` --> `~(smin x, -8)`.
pub(super) fn complement_after_extreme(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    (0..2).find_map(|side| {
        let operand = editor.body.operand(op, side);
        (!operand.is_constant() && editor.body.has_one_use(operand)).then_some(())?;
        with_complement_outside(scope, editor, op, side).map(Change::Replace)
    })
}

/// `~x - (umin ~x, ~y)` --> `~x - ~(umax x, y)`, for every use of the minimum. Then `~x` dies.
pub(super) fn subtract_extreme_of_complement(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let [left, right] = editor.body.leading_operands(op);
    [(left, right), (right, left)].into_iter().find_map(|(shared, other)| {
        let body = &*editor.body;
        body.defined_by(shared, Opcode::Xor).filter(|_| body.use_count(shared) == 2)?;
        let extreme = body.defining_op(other).filter(|&it| dual(body.opcode(it)).is_some())?;
        let side = body.inputs(extreme).iter().position(|&it| it == shared)?;
        let value = with_complement_outside(scope, editor, extreme, side)?;
        editor.body.replace(extreme, value);
        Some(Change::Updated)
    })
}
