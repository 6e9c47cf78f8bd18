//! Where poison comes from, and where it would be undefined behaviour.

use foldwright_ir::{Op, Opcode, Use, Value};
use smallvec::SmallVec;

use super::{Evolution, Expr, ExprKind};
use crate::module::{AttributeKind, Slot};

/// How many uses poison is followed through, and back through how many values.
const MOST_USES: usize = 128;
const MOST_SOURCES: usize = 32;

impl Evolution<'_, '_> {
    /// The value, and others that it is poison with, nearest first. None is a constant.
    pub(crate) fn poison_sources(&mut self, value: Value) -> Vec<Value> {
        let (body, mut sources, mut visited) = (self.body, vec![value], 0);
        while let Some(&value) = sources.get(visited).filter(|_| sources.len() < MOST_SOURCES) {
            visited += 1;
            let Some(op) = body.defining_op(value) else { continue };
            let inputs: SmallVec<[Value; 4]> = match (body.opcode(op), body.inputs(op)) {
                (Opcode::Phi, &[only]) => SmallVec::from_slice(&[only]),
                (Opcode::Phi, _) => {
                    self.of(value);
                    self.accumulators.get(&value).copied().into_iter().collect()
                }
                (opcode, inputs) => {
                    let passing = inputs.iter().enumerate().take(MOST_SOURCES);
                    passing.filter(|it| passes_poison(opcode, it.0)).map(|it| *it.1).collect()
                }
            };
            for input in inputs {
                if !input.is_constant() && !sources.contains(&input) {
                    sources.push(input);
                }
            }
        }
        sources
    }

    /// Whether the value is not poison on any defined run that comes to `at`.
    pub(crate) fn is_never_poison_at(&self, value: Value, at: Op) -> bool {
        let precedes = |&trap: &Op| trap != at && self.dominators.op_dominates(self.body, trap, at);
        self.facts().is_never_poison(value)
            || !value.is_constant() && self.poison_traps(value).iter().any(precedes)
    }

    /// Whether the expression is made of a value that may be poison while `condition` is not.
    pub(super) fn may_add_poison(&mut self, expr: Expr, condition: Value) -> bool {
        if self.as_constant(expr).is_some() {
            return false;
        }
        let (sources, test) = (self.poison_sources(condition), self.body.defining_op(condition));
        self.any_part(expr, &|part| match *self.kind(part) {
            ExprKind::Unknown(value) => {
                !sources.contains(&value)
                    && !test.is_some_and(|at| self.is_never_poison_at(value, at))
            }
            _ => false,
        })
    }

    /// Operations that are undefined if `value` is poison. The search reads a whole list of uses
    /// or none of it, in program order.
    pub(super) fn poison_traps(&self, value: Value) -> SmallVec<[Op; 4]> {
        let body = self.body;
        let (mut poisoned, mut traps) = (vec![value], SmallVec::new());
        let (mut visited, mut allowance) = (0, MOST_USES);
        while let Some(&value) = poisoned.get(visited) {
            visited += 1;
            let Some(left) = allowance.checked_sub(body.use_count(value)) else { continue };
            allowance = left;
            let mut uses: Vec<Use> = body.uses(value).collect();
            uses.sort_by_key(|it| body.program_order(it.user));
            for place in uses {
                if self.traps_on_poison(place) {
                    traps.push(place.user);
                } else if passes_poison(body.opcode(place.user), place.index)
                    && !poisoned.contains(&body.result(place.user))
                {
                    poisoned.push(body.result(place.user));
                }
            }
        }
        traps
    }

    fn traps_on_poison(&self, Use { user, index }: Use) -> bool {
        let (module, body) = (self.scope.module, self.body);
        match body.opcode(user) {
            Opcode::CondBr | Opcode::Switch | Opcode::Load | Opcode::Assume => index == 0,
            Opcode::Store => index == 1,
            Opcode::Ret => self.scope.attributes(Slot::Result).has(AttributeKind::NoUndef),
            Opcode::Call | Opcode::Invoke => {
                index < module.arguments(body, user).len()
                    && module.call_has(body, user, Slot::Parameter(index), AttributeKind::NoUndef)
            }
            opcode => opcode.is_division() && index == 1,
        }
    }
}

/// Whether the result is poison if this operand is.
fn passes_poison(opcode: Opcode, index: usize) -> bool {
    match opcode {
        Opcode::Select => index == 0,
        Opcode::ICmp | Opcode::Gep => true,
        Opcode::UMin | Opcode::UMax | Opcode::SMin | Opcode::SMax => true,
        _ => opcode.is_binary() || opcode.is_cast(),
    }
}
