//! Sinks a negation into an expression that can take it at no cost.

use foldwright_ir::{Flags, NewOp, Op, Opcode, Position, Value};
use foldwright_num::Int;
use foldwright_rewrite::eval::Lane;
use foldwright_rewrite::{Change, Editor, Facts};

use crate::Scope;

/// How many operations down a negation sinks.
const DEPTH: u32 = 4;
const MOST_PHI_ENTRIES: usize = 8;

/// How to get the negative of a value.
enum Negative {
    Existing(Value),
    /// An operation to build beside `model`, with the same type.
    Built {
        model: Op,
        opcode: Opcode,
        flags: Flags,
        operands: Vec<Negative>,
    },
}

use Negative::Existing;

/// `x - (y - z) * w` --> `x + (z - y) * w`.
pub fn subtract_negatable(scope: Scope<'_>, editor: &mut Editor<'_, '_>, op: Op) -> Option<Change> {
    let [left, right] = editor.body.leading_operands(op);
    editor.body.defining_op(right)?;
    let facts = editor.facts();
    let is_bare = facts.body.context().is_zero(left);
    let flags = if is_bare { facts.body.flags(op) & Flags::NSW } else { Flags::empty() };
    let plan = Planner { scope, facts: &facts, root: op, is_bare }.plan(right, flags, DEPTH)?;
    let negative = build(editor, plan);
    Some(match is_bare {
        true => Change::Replace(negative),
        false => editor.rewrite_as(NewOp::new(Opcode::Add, &[negative, left])),
    })
}

/// `(x - y) * -8` --> `(y - x) * 8`, which is a shift.
pub fn multiply_negatable(scope: Scope<'_>, editor: &mut Editor<'_, '_>, op: Op) -> Option<Change> {
    let facts = editor.facts();
    let [left, right] = facts.body.leading_operands(op);
    let factor = -facts.int(right)?;
    if !factor.is_power_of_two() || factor.is_signed_min() || !facts.body.has_one_use(left) {
        return None;
    }
    let planner = Planner { scope, facts: &facts, root: op, is_bare: true };
    let plan = planner.plan(left, Flags::empty(), DEPTH)?;
    let negative = build(editor, plan);
    Some(Change::Replace(editor.binary_with(Opcode::Mul, negative, factor)))
}

struct Planner<'a> {
    scope: Scope<'a>,
    facts: &'a Facts<'a>,
    root: Op,
    /// Whether the root goes away, which pays for one new instruction.
    is_bare: bool,
}

impl Planner<'_> {
    /// `flags` has `nsw` where the negative of the least number may be poison.
    fn plan(&self, value: Value, flags: Flags, depth: u32) -> Option<Negative> {
        let body = self.facts.body;
        if value.is_constant() {
            return self.constant(value, Opcode::Sub, Int::zero).map(Existing);
        }
        // Round a loop, the negation would chase itself.
        let op = self.facts.definition(value).filter(|&op| op != self.root)?;
        if body.opcode(op) == Opcode::Sub && body.context().is_zero(body.operand(op, 0)) {
            return Some(Existing(body.operand(op, 1)));
        }
        let is_sole = body.has_one_use(value);
        if !is_sole && !self.is_bare {
            return None;
        }
        self.in_one_step(op, flags).or_else(|| {
            (is_sole && depth > 0).then(|| self.through_operands(op, flags, depth - 1))?
        })
    }

    /// `opcode(number, constant)`, if that folds.
    fn constant(&self, constant: Value, opcode: Opcode, number: fn(u32) -> Int) -> Option<Value> {
        let ty = self.facts.body.ty(constant);
        let number = self.number(constant, number)?;
        self.scope.fold_constants(NewOp::new(opcode, &[number, constant]), ty)
    }

    /// A constant of the type of `like`, given its width.
    fn number(&self, like: Value, number: impl Fn(u32) -> Int) -> Option<Value> {
        let lane = Lane::Int(number(self.facts.width(like)?));
        Some(self.scope.constant_of(self.facts.body.ty(like), lane))
    }

    /// The negative as one instruction on the same operands.
    fn in_one_step(&self, op: Op, flags: Flags) -> Option<Negative> {
        let (facts, body) = (self.facts, self.facts.body);
        let (value, own) = (body.result(op), body.flags(op));
        let built = |opcode, flags, operands: &[Value]| {
            let operands = operands.iter().copied().map(Existing).collect();
            Some(Negative::Built { model: op, opcode, flags, operands })
        };
        let first = *body.operands(op).first()?;
        let constant = || facts.int(body.operand(op, 1));
        let none = Flags::empty();
        match body.opcode(op) {
            Opcode::Add | Opcode::Or if is_sum(facts, op) && constant()?.is_one() => {
                built(Opcode::Xor, none, &[first, self.number(value, Int::all_ones)?])
            }
            Opcode::Xor if constant()?.is_all_ones() => {
                built(Opcode::Add, none, &[first, self.number(value, Int::one)?])
            }
            Opcode::Sub if body.has_one_use(value) || first.is_constant() => {
                built(Opcode::Sub, own & flags, &[body.operand(op, 1), first])
            }
            shift @ (Opcode::LShr | Opcode::AShr) => {
                let other = if shift == Opcode::LShr { Opcode::AShr } else { Opcode::LShr };
                let amount = constant()?;
                (amount.to_u32_saturating() == amount.width() - 1).then_some(())?;
                built(other, own, body.operands(op))
            }
            Opcode::ZExt if facts.width(first)? == 1 => built(Opcode::SExt, none, &[first]),
            Opcode::SExt if facts.width(first)? == 1 => built(Opcode::ZExt, none, &[first]),
            Opcode::Select if body.operands(op)[1..].iter().all(|arm| arm.is_constant()) => {
                self.through_operands(op, flags, 0)
            }
            _ => None,
        }
    }

    /// The negative of an operation that has no other use.
    fn through_operands(&self, op: Op, flags: Flags, depth: u32) -> Option<Negative> {
        let (facts, body) = (self.facts, self.facts.body);
        let (opcode, own, none) = (body.opcode(op), body.flags(op), Flags::empty());
        let operand = |index| body.operand(op, index);
        let kept = |index| Existing(operand(index));
        let negated = |index, flags| self.plan(operand(index), flags, depth);
        let built =
            |opcode, flags, operands| Some(Negative::Built { model: op, opcode, flags, operands });
        let negating = |is_negated: fn(usize) -> bool| {
            let operands = (0..body.operands(op).len())
                .map(|at| if is_negated(at) { negated(at, flags) } else { Some(kept(at)) });
            built(opcode, none, operands.collect::<Option<_>>()?)
        };
        match opcode {
            Opcode::Phi if body.operands(op).len() <= MOST_PHI_ENTRIES => {
                // Two entries for one block must stay one value.
                let sources = body.op_blocks(op);
                (1..sources.len())
                    .all(|it| !sources[..it].contains(&sources[it]))
                    .then(|| negating(|_| true))?
            }
            Opcode::Freeze | Opcode::ShuffleVector => negating(|_| true),
            Opcode::Select => negating(|index| index > 0),
            Opcode::ExtractElement => negating(|index| index == 0),
            Opcode::InsertElement => negating(|index| index < 2),
            Opcode::Trunc => built(opcode, none, vec![negated(0, none)?]),
            Opcode::Shl => match negated(0, own & flags) {
                Some(shifted) => built(opcode, own & flags, vec![shifted, kept(1)]),
                None if self.is_bare => {
                    let factor = self.constant(operand(1), Opcode::Shl, Int::all_ones)?;
                    built(Opcode::Mul, own & flags, vec![kept(0), Existing(factor)])
                }
                None => None,
            },
            Opcode::Mul => [1, 0].into_iter().find_map(|index| {
                built(opcode, own & flags, vec![negated(index, none)?, kept(1 - index)])
            }),
            Opcode::Add | Opcode::Or if is_sum(facts, op) => {
                match [0, 1].map(|index| negated(index, none)) {
                    [Some(left), Some(right)] => built(Opcode::Add, none, vec![left, right]),
                    _ if !self.is_bare => None,
                    [Some(left), None] => built(Opcode::Sub, none, vec![left, kept(1)]),
                    [None, right] => built(Opcode::Sub, none, vec![right?, kept(0)]),
                }
            }
            Opcode::Xor if self.is_bare => {
                let mask = self.constant(operand(1), Opcode::Xor, Int::all_ones)?;
                let flipped = built(opcode, none, vec![kept(0), Existing(mask)])?;
                built(Opcode::Add, none, vec![flipped, Existing(self.number(mask, Int::one)?)])
            }
            Opcode::SDiv => {
                let divisor = facts.int(operand(1))?;
                (!divisor.is_one() && !divisor.is_signed_min()).then_some(())?;
                built(opcode, own, vec![kept(0), negated(1, none)?])
            }
            _ => None,
        }
    }
}

fn is_sum(facts: &Facts<'_>, op: Op) -> bool {
    facts.body.opcode(op) == Opcode::Add || facts.body.flags(op).contains(Flags::DISJOINT)
}

/// Recurses only as deep as the plan, which [`DEPTH`] bounds.
fn build(editor: &mut Editor<'_, '_>, plan: Negative) -> Value {
    let (model, opcode, flags, operands) = match plan {
        Existing(value) => return value,
        Negative::Built { model, opcode, flags, operands } => (model, opcode, flags, operands),
    };
    let operands: Vec<Value> = operands.into_iter().map(|it| build(editor, it)).collect();
    if opcode != editor.body.opcode(model) {
        let (new, ty) =
            (NewOp::new(opcode, &operands).flags(flags), editor.body.result_type(model));
        return editor.build_at(Position::Before(model), new, ty);
    }
    let copy = editor.body.create_like(model, &operands);
    editor.body.set_flags(copy, flags);
    editor.body.place(copy, Position::Before(model));
    editor.body.result(copy)
}
