//! Running a pipeline: stages of body passes in parallel, with module passes between them.

use std::time::Instant;

use foldwright_ir::{Body, Severity};
use foldwright_rewrite::{Account, Controls};
use rayon::prelude::*;

use super::pipeline::{ANY, Step};
use super::{Outcome, Pass, Pipeline, Scope};
use crate::model::{Declaration, Module, Nested, Report, Symbols};

/// What a pipeline has to say.
#[derive(Default)]
pub struct Findings {
    /// The warnings, and the error that stopped the passes if one did.
    pub reports: Vec<Report>,
    /// Filled if the controls ask for it.
    pub accounts: Vec<Account>,
}

/// Is shown the module after each pass, with the pass's name.
pub type Onlooker<'a> = &'a mut dyn FnMut(&str, &Module);

impl Pipeline {
    /// Runs the passes on a verified module.
    pub fn run(
        &self,
        module: &mut Module,
        controls: &Controls,
        mut onlooker: Option<Onlooker<'_>>,
    ) -> Findings {
        let (mut findings, merges) = (Findings::default(), onlooker.is_none());
        let is_on_bodies = |step: &Step| merges && matches!(step.pass, Pass::Bodies(_));
        for stage in
            self.steps.chunk_by(|first, second| is_on_bodies(first) && is_on_bodies(second))
        {
            let outcome = match &stage[0].pass {
                Pass::Module(run) => {
                    let (start, targets) = (Instant::now(), targets(module, &stage[0].path));
                    let outcome = targets
                        .into_iter()
                        .try_for_each(|target| run(module, target, &mut findings.reports));
                    let account = Account {
                        pass: stage[0].name.into(),
                        time: start.elapsed(),
                        ..Account::default()
                    };
                    findings.accounts.extend(controls.keeps_accounts.then_some(account));
                    outcome
                }
                Pass::Bodies(_) => self.run_stage(module, stage, controls, &mut findings),
            };
            if let Err(error) = outcome {
                findings.reports.push(Report { severity: Severity::Error, ..error });
                break;
            }
            onlooker.iter_mut().for_each(|look| look(stage[0].name, module));
        }
        findings
    }

    fn run_stage(
        &self,
        module: &mut Module,
        stage: &[Step],
        controls: &Controls,
        findings: &mut Findings,
    ) -> Outcome {
        let bodies = module.descendants(module.root());
        let reach = |step: &Step| {
            let mut is_reached = vec![false; module.bodies.len()];
            targets(module, &step.path)
                .iter()
                .for_each(|target| is_reached[target.body.index() as usize] = true);
            for nested in &bodies {
                is_reached[nested.body.index() as usize] |=
                    is_reached[nested.parent.index() as usize];
            }
            is_reached
        };
        let reaches: Vec<Vec<bool>> = stage.iter().map(reach).collect();
        let outcomes = module.map_listed(&bodies, &bodies, controls, |body, scope| {
            scope.user_rules = self.user_rules;
            let (index, mut accounts) = (scope.body.index() as usize, Vec::new());
            let mut steps = stage.iter().zip(&reaches).filter(|(_, reach)| reach[index]);
            let outcome = steps.try_for_each(|(step, _)| {
                let Pass::Bodies(run) = &step.pass else {
                    unreachable!("a module pass is a stage of its own")
                };
                let start = controls.keeps_accounts.then(Instant::now);
                let outcome = run(body, scope);
                accounts.extend(start.map(|start| Account {
                    function: String::from_utf8_lossy(scope.name()).into_owned(),
                    pass: step.name.into(),
                    time: start.elapsed(),
                    steps: std::mem::take(&mut scope.steps),
                }));
                outcome
            });
            (Findings { reports: std::mem::take(&mut scope.warnings), accounts }, outcome)
        });
        outcomes.into_iter().try_for_each(|(_, (found, outcome))| {
            findings.reports.extend(found.reports);
            findings.accounts.extend(found.accounts);
            outcome
        })
    }
}

/// The operations that a path leads to.
fn targets(module: &Module, path: &[String]) -> Vec<Nested> {
    path.iter().fold(vec![module.root()], |outer, name| {
        let is_named = |nested: &Nested| {
            let op = module.owner(*nested);
            op.parent().is_none() && (name == ANY || op.name() == name.as_bytes())
        };
        outer.iter().flat_map(|nested| module.children(nested.body)).filter(is_named).collect()
    })
}

impl Module {
    /// Calls `edit` in parallel on the body of `root` and on every body nested in it, and gives the
    /// results in program order. Warnings that it leaves in the scope are lost.
    pub fn map_bodies<T: Send>(
        &mut self,
        root: Nested,
        edit: impl Fn(&mut Body, &mut Scope<'_>) -> T + Sync,
    ) -> Vec<(Nested, T)> {
        let all = self.descendants(self.root());
        let chosen = (root != all[0]).then(|| self.descendants(root));
        self.map_listed(&all, chosen.as_ref().unwrap_or(&all), Controls::NONE, edit)
    }

    fn map_listed<T: Send>(
        &mut self,
        all: &[Nested],
        chosen: &[Nested],
        controls: &Controls,
        edit: impl Fn(&mut Body, &mut Scope<'_>) -> T + Sync,
    ) -> Vec<(Nested, T)> {
        let symbols = Symbols::new(self, all);
        let owners: Vec<_> = chosen
            .iter()
            .map(|&nested| Declaration::of(nested.parent, self.owner(nested)))
            .collect();
        let (context, mut bodies) =
            (&self.context, self.bodies.iter_mut().map(Some).collect::<Vec<_>>());
        let claim = |(&nested, owner): (&Nested, _)| {
            Some((nested, owner, bodies[nested.body.index() as usize].take()?))
        };
        let jobs: Vec<_> = chosen.iter().zip(owners).filter_map(claim).collect();
        let run = |(nested, owner, body): (Nested, Declaration, &mut Body)| {
            let mut scope = Scope {
                context,
                symbols: &symbols,
                body: nested.body,
                owner,
                user_rules: None,
                controls,
                warnings: Vec::new(),
                steps: Vec::new(),
            };
            let outcome = edit(body, &mut scope);
            body.shrink_to_fit();
            (nested, outcome)
        };
        // Left to itself, rayon makes a few long runs, and one thread waits for the last.
        let most_in_a_row = 1 + jobs.len() / 1024;
        match controls.fuel {
            Some(_) => jobs.into_iter().map(run).collect(),
            None => jobs.into_par_iter().with_max_len(most_in_a_row).map(run).collect(),
        }
    }
}
