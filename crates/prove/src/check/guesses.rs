//! Guesses at the choices by which the source would do what the target does.

use foldwright_num::Int;
use foldwright_rewrite::eval::LaneType;
use rustc_hash::{FxHashMap, FxHashSet};

use super::comparison::Comparison;
use super::run::Run;
use super::undef::{Origin, Role};
use crate::semantics::{Choice, ChoiceKind};
use crate::smt::{ForAll, Sort, Substitution, Term};

/// Choices of one family can stand for each other.
type Family = (ChoiceKind, Sort, Origin);

/// The choices of a run that a formula mentions, in the order that they were made.
fn mentioned<'t>(
    run: &Run<'_, 't, '_>,
    parts: &FxHashSet<Term<'t>>,
) -> Vec<(Term<'t>, Family, Option<Role>)> {
    let describe = |&Choice { kind, variable }: &Choice<'t>| {
        let undef = run.undefs.variables.get(&variable);
        (variable, (kind, variable.sort(), undef.and_then(|it| it.origin)), undef.map(|it| it.role))
    };
    run.machine.choices.iter().filter(|it| parts.contains(&it.variable)).map(describe).collect()
}

impl<'t> Comparison<'_, 't, '_> {
    fn parts(&self, formula: Term<'t>) -> FxHashSet<Term<'t>> {
        self.source.terms.parts(&[formula]).into_iter().collect()
    }

    /// Whether the target takes at most one sample of each argument. The source can then take the
    /// same, so `undef` is no worse than any one value.
    pub fn reads_each_argument_once(&self) -> bool {
        let mut seen = FxHashSet::default();
        let samples = mentioned(&self.target, &self.parts(self.fails()));
        let is_whole = |run: &Run<'_, 't, '_>| run.check_size().is_ok();
        is_whole(&self.target)
            && samples.iter().filter_map(|it| it.1.2).all(|origin| seen.insert(origin))
    }

    /// The claim that `formula` holds whatever the source chooses.
    pub fn for_all_choices(&self, formula: Term<'t>) -> ForAll<'t> {
        let parts = self.parts(formula);
        let [own, others] = [&self.source, &self.target].map(|run| mentioned(run, &parts));
        let mut families: FxHashMap<Family, Vec<Term<'t>>> = FxHashMap::default();
        let mut roles: FxHashMap<(Family, Option<Role>), Vec<Term<'t>>> = FxHashMap::default();
        for &(variable, family, role) in &others {
            families.entry(family).or_default().push(variable);
            roles.entry((family, role)).or_default().push(variable);
        }
        let mut counts: FxHashMap<(Family, Option<Role>), usize> = FxHashMap::default();
        let [mut in_step, mut as_first, mut as_last, mut contrary] = [(); 4].map(|()| Vec::new());
        for &(variable, family, role) in &own {
            let count = counts.entry((family, role)).and_modify(|it| *it += 1).or_default();
            let kin = families.get(&family);
            if let Some(partners) = roles.get(&(family, role)).or(kin) {
                in_step.push((variable, partners[(*count).min(partners.len() - 1)]));
            }
            as_first.extend(kin.map(|it| (variable, it[0])));
            as_last.extend(kin.map(|it| (variable, it[it.len() - 1])));
            if role == Some(Role::Rival) {
                contrary.push((variable, variable.with_value(Int::all_ones(variable.width()))));
            }
        }
        let toward = [in_step.clone(), self.toward_target()].concat();
        let mut guesses = Vec::new();
        for guess in [in_step, toward, as_first, as_last, contrary] {
            if !guesses.contains(&guess) {
                guesses.push(guess);
            }
        }
        ForAll { bound: own.iter().map(|it| it.0).collect(), formula, guesses }
    }

    /// The claim of failure with a probe that depends on the source's choices, if that is another.
    /// `undef` in memory is chosen anew for each byte, so the probe need not depend on it.
    pub fn with_moving_probe(&self) -> Option<ForAll<'t>> {
        let (mut claim, world) = (self.for_all_choices(self.fails()), self.source.world);
        let parts = self.parts(claim.formula);
        let choices = mentioned(&self.source, &parts).into_iter();
        let settled: Vec<_> =
            choices.filter(|it| it.2 != Some(Role::Open)).map(|it| it.0).collect();
        let probe = [("object", world.probe.object), ("address", world.probe.address)];
        if settled.is_empty() || !probe.iter().any(|it| parts.contains(&it.1)) {
            return None;
        }
        let moving = probe.map(|(name, fixed)| {
            (fixed, world.unknown(&format!("probe {name}"), &settled, fixed.sort()))
        });
        claim.formula = claim.formula.substitute(&moving);
        for (_, guess) in claim.guesses.iter_mut().flatten() {
            *guess = guess.substitute(&moving);
        }
        Some(claim)
    }

    /// Makes each choice that goes into a compared lane from what the target has there.
    fn toward_target(&self) -> Substitution<'t> {
        let mut guess = Vec::new();
        let mut taken = FxHashSet::default();
        for pair in self.failures.iter().flat_map(|it| &it.pairs) {
            let [old, new] = pair.lanes.map(|it| it.bits);
            let ty = pair.ty.float_kind().map_or(LaneType::Int(new.width()), LaneType::Float);
            let parts = self.parts(old);
            let toward = self.source.machine.guess_toward(new, ty).into_iter();
            guess.extend(toward.filter(|it| parts.contains(&it.0) && taken.insert(it.0)));
        }
        guess
    }
}
