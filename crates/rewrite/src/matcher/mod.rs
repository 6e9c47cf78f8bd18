//! Finds the first rule that applies to an operation, and what it would build.

mod lanes;
mod pattern;
pub(crate) mod plan;

use foldwright_ir::{Op, Opcode, Type, Value};
use foldwright_num::Int;
use foldwright_rules::{Operand, Outline, Rule, RuleTable};
use smallvec::SmallVec;

pub(crate) use self::pattern::Match;
use self::plan::{Plan, Planned};
use crate::Facts;
use crate::eval::Lane;

/// What a rule that builds nothing gives.
#[derive(Clone, Debug)]
pub enum Simplified {
    Value(Value),
    /// A constant of this type with the same in every lane.
    Constant(Type, Lane),
    /// A constant of this type whose lanes differ.
    Vector(Type, Vec<Lane>),
}

#[inline]
fn outline_of_number(number: &Int) -> Operand {
    match number {
        _ if number.width() == 1 => Operand::Result(Opcode::Constant),
        _ if number.is_zero() => Operand::Zero,
        _ if number.is_one() => Operand::One,
        _ if number.is_all_ones() => Operand::AllOnes,
        _ if number.is_signed_min() => Operand::SignBit,
        _ => Operand::OtherNumber,
    }
}

#[inline(always)]
fn outline_of_operand(facts: &Facts<'_>, value: Value) -> Operand {
    let (body, constant) = (facts.body, Operand::Result(Opcode::Constant));
    match body.defining_op(value).map(|source| body.opcode(source)) {
        Some(Opcode::Constant) => facts.int(value).as_ref().map_or(constant, outline_of_number),
        Some(opcode) => Operand::Result(opcode),
        None if value.is_constant() => {
            body.context().as_int(value).map_or(constant, outline_of_number)
        }
        None => Operand::Result(Opcode::Other),
    }
}

fn outline(facts: &Facts<'_>, op: Op) -> Outline {
    let body = facts.body;
    let (context, values) = (body.context(), body.inputs(op));
    let mut operands = [Operand::Result(Opcode::Other); 3];
    for (operand, &value) in operands.iter_mut().zip(values) {
        *operand = outline_of_operand(facts, value);
    }
    let comparison = || {
        let comparison = body.defining_op(values[0])?;
        let [left, right] = body.leading_operands(comparison);
        Some((
            body.int_predicate(comparison)?,
            [outline_of_operand(facts, left), outline_of_operand(facts, right)],
        ))
    };
    let is_bits = |ty| context.scalar(ty) == Type::I1;
    Outline {
        opcode: body.opcode(op),
        predicate: body.int_predicate(op),
        operands,
        is_on_bits: values.get(1).or(values.first()).is_some_and(|&value| is_bits(body.ty(value))),
        repeats_operand: values.first() == values.get(1),
        gives_bits: is_bits(body.result_type(op)),
        comparison: (operands[0] == Operand::Result(Opcode::ICmp)).then(comparison).flatten(),
    }
}

/// The rules of `table` that may match `op`.
fn candidates<'rules>(
    table: &RuleTable<'rules>,
    facts: &Facts<'_>,
    op: Op,
) -> SmallVec<[&'rules Rule; 16]> {
    table.candidates(&outline(facts, op))
}

/// The first rule of `table` that applies to `op`, handed to `found`.
#[inline]
pub(crate) fn first_match<'rules, T>(
    table: &RuleTable<'rules>,
    facts: &Facts<'_>,
    op: Op,
    found: impl FnOnce(&'rules Rule, &Match<'_, '_>, Plan) -> T,
) -> Option<T> {
    let body = facts.body;
    let opcode = body.opcode(op);
    if !table.has_root(opcode) || !facts.is_transparent(op) {
        return None;
    }
    let candidates = candidates(table, facts, op);
    candidates.first()?;
    let mut attempt = Match::new(facts, op);
    let (rule, plan) = candidates.iter().find_map(|&rule| {
        Some((rule, attempt.search(rule)?)).filter(|_| facts.host.controls().allow(&rule.name))
    })?;
    Some(found(rule, &attempt, plan))
}

/// What the first rule of `table` that applies makes of `op`, and that rule's name. The table holds
/// only rules that [build nothing](Rule::only_simplifies).
pub fn simplify_by_rules<'rules>(
    table: &RuleTable<'rules>,
    facts: &Facts<'_>,
    op: Op,
) -> Option<(Simplified, &'rules str)> {
    first_match(table, facts, op, |rule, matched, plan| {
        let simplified = match plan.result() {
            Planned::Matched(register) => Simplified::Value(matched.value(*register)),
            Planned::Constant { lane, .. } => {
                Simplified::Constant(facts.body.result_type(op), lane.clone())
            }
            Planned::Vector { lanes, .. } => {
                Simplified::Vector(facts.body.result_type(op), lanes.clone())
            }
            Planned::Operation { .. } => return None,
        };
        Some((simplified, rule.name.as_str()))
    })?
}
