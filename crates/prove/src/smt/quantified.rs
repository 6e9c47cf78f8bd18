//! Formulas that must hold for all values of some variables.
//!
//! To refute a rewrite is to find inputs on which the target differs from *every* choice of the
//! source. z3 is weak at that, so we try instances first. If a few choices already cover the target
//! there is no counterexample, and each candidate that proves false yields one more choice.

use std::time::Instant;

use foldwright_num::Int;

use super::process::SolverError;
use super::solver::{Answer, Solver};
use super::terms::{Substitution, Term};

/// How many bound variables of one bit are simply tried both ways.
const MOST_EXPANDED: usize = 6;
/// How many instances are added before the quantifier goes to the solver.
const MOST_ROUNDS: usize = 12;

/// `formula`, for all values of `bound`.
pub struct ForAll<'t> {
    /// Variables that are truth values or bit-vectors.
    pub bound: Vec<Term<'t>>,
    pub formula: Term<'t>,
    /// Values for bound variables, as terms of the free ones, that are likely to make the formula
    /// false. They only affect speed. A variable that a guess leaves out is taken as zero.
    pub guesses: Vec<Substitution<'t>>,
}

impl<'t> ForAll<'t> {
    /// `guess`, with a value for every bound variable.
    fn completed(&self, guess: &[(Term<'t>, Term<'t>)]) -> Substitution<'t> {
        let zero = |&it: &Term<'t>| (it, it.with_value(Int::zero(it.width())));
        let mut zeros: Substitution<'t> = self.bound.iter().map(zero).collect();
        let guessed: Substitution<'t> =
            guess.iter().map(|&(variable, value)| (variable, value.substitute(&zeros))).collect();
        // The later of two entries wins.
        zeros.extend(guessed);
        zeros
    }

    /// The formula with its one-bit variables tried both ways, and the variables that remain.
    fn expanded(&self) -> (Term<'t>, Vec<Term<'t>>) {
        let mentioned = |formula: Term<'t>| -> Vec<Term<'t>> {
            let parts = formula.terms().parts(&[formula]).into_iter();
            parts.filter(|part| part.is_variable() && self.bound.contains(part)).collect()
        };
        let mut formula = self.formula;
        let bits = mentioned(formula).into_iter().rev().filter(|variable| variable.width() == 1);
        for variable in bits.take(MOST_EXPANDED) {
            let with =
                |bit| formula.substitute(&[(variable, variable.with_value(Int::from_bool(bit)))]);
            formula = with(false) & with(true);
        }
        (formula, mentioned(formula))
    }
}

fn assignment<'t>(variables: &[Term<'t>], values: Vec<Int>) -> Substitution<'t> {
    variables.iter().zip(values).map(|(&it, value)| (it, it.with_value(value))).collect()
}

impl Solver {
    /// Whether some values of the free variables make the claim true. Watched terms see the bound
    /// variables as the first guess has them.
    pub fn solve_for_all<'t>(
        &mut self,
        claim: &ForAll<'t>,
        watched: &[Term<'t>],
    ) -> Result<Answer, SolverError> {
        let (terms, deadline) = (claim.formula.terms(), Instant::now() + self.timeout);
        let first = claim.completed(claim.guesses.first().map_or(&[], Vec::as_slice));
        let watched = terms.substitute(watched, &first);
        let (formula, bound) = claim.expanded();
        if bound.is_empty() {
            return self.query(formula, &[], &watched, deadline);
        }
        let guessed = claim.guesses.iter().map(|guess| formula.substitute(&claim.completed(guess)));
        let mut instances = formula.substitute(&first) & terms.all(guessed);
        let mut free = terms.parts(&[formula]);
        free.retain(|part| part.is_variable() && !bound.contains(part));
        for _ in 0..MOST_ROUNDS {
            // A candidate is also what the unknown functions give wherever they were applied.
            let mut applied = terms.parts(&[instances]);
            applied.retain(|it| it.is_unknown_bits());
            let asked = [&watched[..], &free[..], &applied[..]].concat();
            let mut values = match self.query(instances, &[], &asked, deadline)? {
                Answer::Possible(values) => values,
                other => return Ok(other),
            };
            let results = assignment(&applied, values.split_off(watched.len() + free.len()));
            let candidate = assignment(&free, values.split_off(watched.len()));
            let pinned = terms.all(results.into_iter().map(|(it, result)| it.equals(result)));
            match self.query((pinned & !formula).substitute(&candidate), &[], &bound, deadline)? {
                Answer::Impossible => return Ok(Answer::Possible(values)),
                Answer::Possible(choice) => {
                    instances &= formula.substitute(&assignment(&bound, choice))
                }
                Answer::Unknown => return Ok(Answer::Unknown),
            }
        }
        self.query(formula & instances, &bound, &watched, deadline)
    }
}
