//! `undef`, and the values that are computed from it.
//!
//! Such a value holds open variables, and each use of it gets new ones in their place. A `freeze`,
//! or a use that must be well defined, takes a sample whose variables stay as they are.

use foldwright_ir::{Block, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Modelled;
use super::encoding::Lanes;
use super::run::Run;
use crate::semantics::{ChoiceKind, Lane};
use crate::smt::{Sort, Term};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Open,
    Settled,
    /// A second sample, taken to see whether it can differ from the first.
    Rival,
}

/// The parameter, and the lane of it, that a variable is a sample of. It is none for a constant.
pub(super) type Origin = Option<(usize, usize)>;

#[derive(Clone, Copy)]
pub(super) struct Sample {
    kind: ChoiceKind,
    pub origin: Origin,
    pub role: Role,
}

#[derive(Default)]
pub(super) struct Undefs<'t> {
    pub variables: FxHashMap<Term<'t>, Sample>,
    /// Whether a choice was left open, which is right only if an operand is in fact undef.
    pub has_open_choices: bool,
    /// The first use of a value can have the variables that it was made with.
    used: FxHashSet<Value>,
    /// What a value is below the block where it had to be well defined.
    settled: FxHashMap<Value, (Block, Lanes<'t>)>,
}

impl<'t> Run<'_, 't, '_> {
    pub(super) fn new_undef(&mut self, width: u32, origin: Origin) -> Term<'t> {
        self.new_sample(
            Sort::Bits(width),
            Sample { kind: ChoiceKind::Value, origin, role: Role::Open },
        )
    }

    fn new_sample(&mut self, sort: Sort, sample: Sample) -> Term<'t> {
        let variable = self.machine.choose(sample.kind, sort);
        self.undefs.variables.insert(variable, sample);
        variable
    }

    /// The lanes, with new variables of this role for the open ones.
    pub(super) fn sample(&mut self, lanes: &[Lane<'t>], role: Role) -> Lanes<'t> {
        if self.undefs.variables.is_empty() {
            return lanes.to_vec();
        }
        let roots: Vec<_> = lanes.iter().flat_map(|it| [it.bits, it.poison]).collect();
        let mut substitution = Vec::new();
        for part in self.terms.parts(&roots) {
            if let Some(&open @ Sample { role: Role::Open, .. }) = self.undefs.variables.get(&part)
            {
                substitution.push((part, self.new_sample(part.sort(), Sample { role, ..open })));
            }
        }
        if substitution.is_empty() {
            return lanes.to_vec();
        }
        let roots = self.terms.substitute(&roots, &substitution);
        roots.chunks(2).map(|it| Lane { bits: it[0], poison: it[1] }).collect()
    }

    /// Leaves open the choices from number `first` on, if they were made on lanes that are.
    pub(super) fn reopen_choices(&mut self, first: usize, operands: &[Lane<'t>]) {
        let (choices, variables) = (&self.machine.choices[first..], &mut self.undefs.variables);
        let roots: Vec<_> = operands.iter().map(|it| it.bits).collect();
        let is_open = |part| variables.get(part).is_some_and(|it| it.role == Role::Open);
        if !choices.is_empty()
            && !variables.is_empty()
            && self.terms.parts(&roots).iter().any(is_open)
        {
            let open = |kind| Sample { kind, origin: None, role: Role::Open };
            variables.extend(choices.iter().map(|it| (it.variable, open(it.kind))));
            self.undefs.has_open_choices = true;
        }
    }

    /// What one use of a value sees.
    pub(super) fn operand(&mut self, value: Value) -> Modelled<Lanes<'t>> {
        if let Some((block, lanes)) = self.undefs.settled.get(&value)
            && self.dominators.dominates(*block, self.block)
        {
            return Ok(lanes.clone());
        }
        if value.is_constant() {
            self.evaluate(value)?;
        }
        let lanes = self.values[&value].clone();
        Ok(if self.undefs.used.insert(value) { lanes } else { self.sample(&lanes, Role::Open) })
    }

    /// Makes it undefined behaviour for the lanes to be poison or `undef`, and gives what they are.
    pub(super) fn well_defined(&mut self, lanes: &[Lane<'t>]) -> Lanes<'t> {
        let [first, second] = [Role::Settled, Role::Rival].map(|role| self.sample(lanes, role));
        for (one, other) in first.iter().zip(second) {
            self.undefined_if(one.poison | other.poison | one.bits.differs(other.bits));
        }
        first.iter().map(|it| Lane::defined(it.bits)).collect()
    }

    /// What a use sees that must be well defined.
    pub(super) fn defined_operand(&mut self, value: Value) -> Modelled<Lanes<'t>> {
        let lanes = self.operand(value)?;
        let lanes = self.well_defined(&lanes);
        self.undefs.settled.insert(value, (self.block, lanes.clone()));
        Ok(lanes)
    }
}
