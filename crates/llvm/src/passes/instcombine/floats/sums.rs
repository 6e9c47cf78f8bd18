//! Collects the like terms of a small sum, where the flags allow algebra over the reals.

use foldwright_ir::{Flags, Op, Opcode, Value};
use foldwright_num::{Arithmetic, Float, FloatKind, Round};
use foldwright_rewrite::eval::Lane;
use foldwright_rewrite::{Change, Editor, Facts};
use smallvec::{SmallVec, smallvec};

use super::build::BuildFloats;
use crate::Scope;

/// How many operations deep a sum is read.
const DEEPEST: u32 = 3;

/// A constant, plus each value times its factor.
struct Sum {
    constant: Float,
    terms: SmallVec<[(Value, Float); 8]>,
    /// The operations that were read and have no other use.
    freed: SmallVec<[Op; 8]>,
    has_like_terms: bool,
}

fn compute(operation: Arithmetic, left: Float, right: Float) -> Float {
    left.apply(operation, right, Round::NearestTiesToEven).0
}

impl Sum {
    fn read(facts: &Facts<'_>, root: Op, kind: FloatKind, depth: u32) -> Self {
        let body = facts.body;
        let (terms, freed) = Default::default();
        let mut sum = Self { constant: Float::zero(kind), terms, freed, has_like_terms: false };
        let mut pending: SmallVec<[_; 8]> =
            smallvec![(body.result(root), Float::one(kind), depth, true)];
        while let Some((value, factor, depth, is_freed)) = pending.pop() {
            let may_read = |&op: &Op| {
                depth > 0
                    && (body.flags(op).contains(Flags::REASSOC) || body.opcode(op) == Opcode::FNeg)
            };
            let op = facts.definition(value).filter(may_read);
            let parts: SmallVec<[(Value, Float); 2]> = match op
                .map(|op| (body.opcode(op), body.operands(op)))
            {
                Some((Opcode::FAdd, &[left, right])) => smallvec![(right, factor), (left, factor)],
                Some((Opcode::FSub, &[left, right])) => smallvec![(right, -factor), (left, factor)],
                Some((Opcode::FNeg, &[source])) => smallvec![(source, -factor)],
                Some((Opcode::FMul, &[source, scale])) => {
                    let scaled = |scale| (source, compute(Arithmetic::Multiply, factor, scale));
                    facts.float(scale).map(scaled).into_iter().collect()
                }
                _ => smallvec![],
            };
            if parts.is_empty() {
                sum.add(facts, value, factor);
            } else if let Some(op) = op.filter(|op| is_freed && !sum.freed.contains(op)) {
                sum.freed.push(op);
            }
            for &(part, factor) in &parts {
                let uses = parts.iter().filter(|it| it.0 == part).count();
                let is_freed = is_freed && !part.is_constant() && body.use_count(part) == uses;
                pending.push((part, factor, depth - 1, is_freed));
            }
        }
        sum.terms.retain(|term| !term.1.is_zero());
        sum
    }

    fn add(&mut self, facts: &Facts<'_>, value: Value, factor: Float) {
        if let Some(number) = facts.float(value) {
            self.has_like_terms |= !self.constant.is_zero();
            self.constant = compute(
                Arithmetic::Add,
                self.constant,
                compute(Arithmetic::Multiply, factor, number),
            );
        } else if let Some(term) = self.terms.iter_mut().find(|term| term.0 == value) {
            self.has_like_terms = true;
            term.1 = compute(Arithmetic::Add, term.1, factor);
        } else {
            self.terms.push((value, factor));
        }
    }

    /// Whether the sum has to end in a negation.
    fn is_all_negated(&self) -> bool {
        self.constant.is_zero()
            && !self.terms.is_empty()
            && self.terms.iter().all(|term| is_subtracted(term.1))
    }

    /// How many operations [`Self::build`] makes.
    fn cost(&self) -> usize {
        let scalings = self.terms.iter().filter(|term| !term.1.abs().is_one()).count();
        let addends = self.terms.len() + usize::from(!self.constant.is_zero());
        scalings + addends.saturating_sub(1) + usize::from(self.is_all_negated())
    }

    fn pays(&self, facts: &Facts<'_>, root: Op) -> bool {
        let is_ordinary =
            self.constant.is_finite() && self.terms.iter().all(|term| term.1.is_normal());
        // One operation for another pays if it no longer waits for an operand.
        let is_shallower = || {
            facts.body.operands(root).iter().any(|&operand| {
                !operand.is_constant() && self.terms.iter().all(|term| term.0 != operand)
            })
        };
        let saves = self.cost() < self.freed.len() || self.cost() == 1 && is_shallower();
        self.has_like_terms && is_ordinary && saves
    }

    fn build(&self, editor: &mut Editor<'_, '_>, flags: Flags) -> Value {
        let ty = editor.body.result_type(editor.at);
        let mut sum: Option<(Value, bool)> = None;
        let constant = (!self.constant.is_zero() || self.terms.is_empty())
            .then(|| editor.constant(ty, Lane::Float(self.constant)));
        let addends = self
            .terms
            .iter()
            .copied()
            .chain(constant.map(|it| (it, Float::one(self.constant.kind()))));
        for (value, factor) in addends {
            let negated = is_subtracted(factor) || factor.is_negative() && !self.constant.is_zero();
            let factor = if negated { -factor } else { factor };
            let addend = if factor.is_one() {
                value
            } else {
                let scale = editor.constant(ty, Lane::Float(factor));
                editor.apply(Opcode::FMul, flags, &[value, scale])
            };
            sum = Some(match sum {
                None => (addend, negated),
                Some((total, same)) if same == negated => {
                    (editor.apply(Opcode::FAdd, flags, &[total, addend]), same)
                }
                Some((total, false)) => {
                    (editor.apply(Opcode::FSub, flags, &[total, addend]), false)
                }
                Some((total, true)) => (editor.apply(Opcode::FSub, flags, &[addend, total]), false),
            });
        }
        let (total, negated) = sum.expect("there is a term or a constant");
        if negated { editor.apply(Opcode::FNeg, flags, &[total]) } else { total }
    }
}

fn is_subtracted(factor: Float) -> bool {
    (-factor).is_one()
}

/// `(x + x) + x` --> `x * 3.0`, and `(1.0 - x) + (2.0 - y)` --> `3.0 - (x + y)`.
pub(super) fn collect_like_terms(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (facts, flags) = (editor.facts(), editor.body.flags(op));
    flags.contains(Flags::REASSOC | Flags::NSZ).then_some(())?;
    let kind = facts.float_kind(facts.body.result(op))?;
    let sum = (2..=DEEPEST)
        .map(|depth| Sum::read(&facts, op, kind, depth))
        .find(|it| it.pays(&facts, op))?;
    Some(Change::Replace(sum.build(editor, flags)))
}
