//! Proves rewrite rules.
//!
//! A proof is of one lane, at each of a list of types, for all that the matcher accepts: any
//! constants, predicates and flags, any sound answer of an analysis, and poison inputs. `undef` is
//! covered by the rule checker, which lets a right side use each input only once.

mod answers;
mod counterexample;
mod left;
mod reals;
mod record;
mod right;
mod types;

use std::time::Duration;

use foldwright_rewrite::eval::LaneType;
use foldwright_rules::Rule;

use self::left::Left;
pub use self::record::{Key, Record};
use self::right::Right;
use crate::semantics::{Choice, ChoiceKind};
use crate::smt::{Answer, ForAll, Solver, SolverError, Substitution, Term, Terms};

/// A query at a rule's narrowest types, where it must hold, gets at least this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// How far a rule is known to hold.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Standing {
    /// At each listed type of up to this many bits, where `half` counts as 8.
    Proved { through: u32 },
    /// It rests on a flag with no formal meaning.
    Algebraic { holds_over_reals: bool },
}

impl Standing {
    /// Proved at every listed type.
    pub const WHOLE: Self = Self::Proved { through: 64 };
}

/// Why a rule cannot be trusted.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Flaw {
    /// With the lines of a counterexample.
    Wrong(String),
    /// Its condition is never true.
    NeverApplies,
    /// With the reason.
    Unproved(String),
}

/// What came of trying to prove a rule.
pub type Verdict = Result<Standing, Flaw>;

/// Proves a rule from its narrowest types up, as far as the solver can in its time.
pub fn prove(rule: &Rule, solver: &mut Solver) -> Result<Verdict, SolverError> {
    if rule.is_algebraic {
        return reals::check(rule, solver);
    }
    let Some(levels) = types::by_level(rule) else {
        return Ok(Err(Flaw::Unproved("it has too many independent types".into())));
    };
    let (mut through, mut applies) = (None, false);
    for (level, assignments) in levels {
        for types in assignments {
            let terms = Terms::default();
            let Some(claim) = Claim::new(&terms, rule, &types) else {
                return Ok(Err(Flaw::Unproved("one of its operations has no meaning".into())));
            };
            applies = applies || solver.solve(claim.can_apply(), &[])? != Answer::Impossible;
            if !applies {
                continue;
            }
            let usual = solver.timeout;
            solver.timeout = if through.is_some() { usual } else { usual.max(PATIENCE) };
            let flaw = claim.refute(solver);
            solver.timeout = usual;
            match (flaw?, through) {
                (None, _) => {}
                (Some(Flaw::Unproved(_)), Some(through)) => {
                    return Ok(Ok(Standing::Proved { through }));
                }
                (Some(flaw), _) => return Ok(Err(flaw)),
            }
        }
        through = applies.then_some(level);
    }
    Ok(if applies { Ok(Standing::WHOLE) } else { Err(Flaw::NeverApplies) })
}

/// That a rule is right at one assignment of types.
struct Claim<'t, 'r> {
    left: Left<'t, 'r>,
    right: Right<'t>,
}

impl<'t, 'r> Claim<'t, 'r> {
    fn new(terms: &'t Terms, rule: &'r Rule, types: &'r [LaneType]) -> Option<Self> {
        let mut left = Left::new(terms, rule, types)?;
        let right = Right::new(&mut left)?;
        Some(Self { left, right })
    }

    fn is_matched(&self) -> Term<'t> {
        self.left.assumed & self.right.applies
    }

    /// Any answer is sound of poison, so a condition must also be met without any.
    fn can_apply(&self) -> Term<'t> {
        self.is_matched() & !self.left.has_outside_poison
    }

    /// The source's choices that best follow the target's.
    fn guesses(&self) -> Vec<Substitution<'t>> {
        let (source, target) = (&self.left.source, &self.right.target);
        let toward = source.guess_toward(self.right.result.bits, self.left.type_of(0));
        let is_value = |choice: &&Choice<'t>| choice.kind == ChoiceKind::Value;
        let pairs =
            source.choices.iter().filter(is_value).zip(target.choices.iter().filter(is_value));
        let alike = pairs
            .map(|(ours, theirs)| (ours.variable, theirs.variable.zext(ours.variable.width())));
        let alike = toward.iter().copied().chain(alike).collect();
        vec![toward, alike]
    }

    fn refute(&self, solver: &mut Solver) -> Result<Option<Flaw>, SolverError> {
        let (left, right) = (&self.left, &self.right);
        let differs = right.target.undefined
            | right.invents_licence
            | !left.lanes[0].is_refined_by(right.result);
        let formula = self.is_matched() & !left.is_undefined() & differs;
        let claim =
            ForAll { bound: left.source.choice_variables(), formula, guesses: self.guesses() };
        let watched = counterexample::watched(self);
        let approximated =
            [&left.source, &left.shared, &right.target].into_iter().find_map(|it| it.approximated);
        Ok(match (solver.solve_for_all(&claim, &watched)?, approximated) {
            (Answer::Impossible, _) => None,
            (Answer::Possible(values), None) => {
                Some(Flaw::Wrong(counterexample::describe(self, &watched, values)))
            }
            (Answer::Possible(values), Some(opcode)) => Some(Flaw::Wrong(format!(
                "{}note: only the symmetry and some special values of '{}' are known here\n",
                counterexample::describe(self, &watched, values),
                opcode.name()
            ))),
            (Answer::Unknown, _) => {
                Some(Flaw::Unproved("the solver ran out of time at its narrowest types".into()))
            }
        })
    }
}
