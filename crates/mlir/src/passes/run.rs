//! Running a pipeline: stages of body passes in parallel, with module passes between them.

use foldwright_ir::{Body, Severity};
use rayon::prelude::*;

use super::pipeline::{ANY, Step};
use super::{Outcome, Pass, Pipeline, Scope};
use crate::model::{Declaration, Module, Nested, Report, Symbols};

impl Pipeline {
    /// Runs the passes on a verified module. Gives their warnings, and the error that stopped them
    /// if one did.
    pub fn run(&self, module: &mut Module) -> Vec<Report> {
        let mut reports = Vec::new();
        let is_on_bodies = |step: &Step| matches!(step.pass, Pass::Bodies(_));
        for stage in
            self.steps.chunk_by(|first, second| is_on_bodies(first) && is_on_bodies(second))
        {
            let outcome = match &stage[0].pass {
                Pass::Module(run) => targets(module, &stage[0].path)
                    .into_iter()
                    .try_for_each(|target| run(module, target, &mut reports)),
                Pass::Bodies(_) => self.run_stage(module, stage, &mut reports),
            };
            if let Err(error) = outcome {
                reports.push(Report { severity: Severity::Error, ..error });
                break;
            }
        }
        reports
    }

    fn run_stage(&self, module: &mut Module, stage: &[Step], reports: &mut Vec<Report>) -> Outcome {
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
        let outcomes = module.map_listed(&bodies, &bodies, |body, scope| {
            scope.user_rules = self.user_rules;
            let index = scope.body.index() as usize;
            let mut steps = stage.iter().zip(&reaches).filter(|(_, reach)| reach[index]);
            let outcome = steps.try_for_each(|(step, _)| match &step.pass {
                Pass::Bodies(run) => run(body, scope),
                Pass::Module(_) => unreachable!("a module pass is a stage of its own"),
            });
            (std::mem::take(&mut scope.warnings), outcome)
        });
        outcomes.into_iter().try_for_each(|(_, (warnings, outcome))| {
            reports.extend(warnings);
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
        self.map_listed(&all, chosen.as_ref().unwrap_or(&all), edit)
    }

    fn map_listed<T: Send>(
        &mut self,
        all: &[Nested],
        chosen: &[Nested],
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
                warnings: Vec::new(),
            };
            (nested, edit(body, &mut scope))
        };
        jobs.into_par_iter().map(run).collect()
    }
}
