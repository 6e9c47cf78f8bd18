//! Runs passes over a module.
//!
//! Consecutive function passes make one stage. Each function goes through a whole stage, and then
//! through the verifier, while it is in cache.

use std::cmp::Reverse;
use std::fmt::Write;

use foldwright_ir::{Body, Diagnostic, GlobalId};
use foldwright_rewrite::Work;
use rayon::iter::{ParallelBridge, ParallelIterator};

use super::loops::{self, LoopPass};
use super::print::{self, Printout};
use super::{FunctionPass, Options};
use crate::Scope;
use crate::analysis::evolution::DEFAULT_EXECUTED_TRIPS;
use crate::module::{AttributeKind, Module};
use crate::rules::UserRules;
use crate::verify::{verify, verify_function};

/// The passes to run, in order. [Parse](str::parse) one from the text after `-passes=`.
#[derive(Default)]
pub struct Pipeline {
    stages: Vec<Stage>,
}

enum Stage {
    Functions(Vec<Step>),
    Print(Vec<Printout>),
    Verify,
}

pub(super) enum Step {
    Function(&'static FunctionPass, Options),
    Loops(Vec<(&'static LoopPass, Options)>),
}

impl Step {
    fn name(&self) -> &'static str {
        match self {
            Self::Function(pass, _) => pass.name,
            Self::Loops(passes) if passes.len() == 1 => passes[0].0.name,
            Self::Loops(_) => "loop",
        }
    }

    fn budget(&self, body: &Body) -> Work<'static> {
        match self {
            Self::Function(..) => Work::new(body.size()),
            Self::Loops(passes) => Work::new(body.size() * passes.len().max(1)),
        }
    }

    fn run(&self, scope: Scope<'_>, body: &mut Body, work: &mut Work<'_>, settings: Settings) {
        match self {
            Self::Function(pass, options) => (pass.run)(scope, body, work, options),
            Self::Loops(passes) => loops::run(scope, body, work, passes, settings.executed_trips),
        }
    }
}

/// How a pipeline runs.
#[derive(Clone, Copy)]
pub struct Settings {
    /// Whether to verify each function that a stage has edited.
    pub verify_output: bool,
    /// Whether to verify a function after each pass that has edited it.
    pub verify_each: bool,
    /// Whether to fill [`Report::trace`].
    pub trace: bool,
    /// Whether `print<scalar-evolution>` lists each instruction's expression.
    pub classify_expressions: bool,
    /// For how many trips a loop with no closed form may be run to count it.
    pub executed_trips: u32,
    /// Rules to try beside the built-in ones.
    pub user_rules: Option<&'static UserRules>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            verify_output: false,
            verify_each: false,
            trace: false,
            classify_expressions: true,
            executed_trips: DEFAULT_EXECUTED_TRIPS,
            user_rules: None,
        }
    }
}

/// What a pipeline has to say, in the order of the functions.
#[derive(Default)]
pub struct Report {
    pub warnings: Vec<Diagnostic>,
    /// A line of `@function: pass: rule` for each rewrite.
    pub trace: String,
    /// What the `print<...>` passes have written.
    pub printed: String,
    /// Why the module is not valid, if the verifier has stopped the pipeline.
    pub invalid: Option<String>,
}

impl Report {
    pub(super) fn append(&mut self, later: Self) {
        self.warnings.extend(later.warnings);
        self.trace.push_str(&later.trace);
        self.printed.push_str(&later.printed);
        self.invalid = self.invalid.take().or(later.invalid);
    }
}

impl Pipeline {
    pub(super) fn push_step(&mut self, step: Step) {
        match self.stages.last_mut() {
            Some(Stage::Functions(steps)) => steps.push(step),
            _ => self.stages.push(Stage::Functions(vec![step])),
        }
    }

    /// Adds a pass to the last `loop(...)` if `joins` and nothing has come since, or else to a new one.
    pub(super) fn push_loop_pass(&mut self, pass: (&'static LoopPass, Options), joins: bool) {
        if joins
            && let Some(Stage::Functions(steps)) = self.stages.last_mut()
            && let Some(Step::Loops(passes)) = steps.last_mut()
        {
            passes.push(pass);
        } else {
            self.push_step(Step::Loops(vec![pass]));
        }
    }

    pub(super) fn push_printout(&mut self, printout: Printout) {
        match self.stages.last_mut() {
            Some(Stage::Print(printouts)) => printouts.push(printout),
            _ => self.stages.push(Stage::Print(vec![printout])),
        }
    }

    pub(super) fn push_verifier(&mut self) {
        self.stages.push(Stage::Verify);
    }

    /// Whether the first thing asked for is to verify the input.
    pub fn starts_by_verifying(&self) -> bool {
        matches!(self.stages.first(), Some(Stage::Verify))
    }

    /// Has an idle thread read the rules, which function passes would otherwise all wait for.
    pub fn prepare(&self) {
        if self.stages.iter().any(|stage| matches!(stage, Stage::Functions(_))) {
            rayon::spawn(|| _ = crate::rules::built_in());
        }
    }

    /// Runs the passes on rayon's current pool.
    pub fn run(&self, module: &mut Module, settings: Settings) -> Report {
        let mut report = Report::default();
        for stage in &self.stages {
            match stage {
                Stage::Functions(steps) => report.append(run_stage(module, steps, settings)),
                Stage::Print(printouts) => report.append(print::run(module, printouts, settings)),
                Stage::Verify => {
                    report.invalid =
                        verify(module).err().map(|it| format!("the module is invalid: {it}"));
                }
            }
            if report.invalid.is_some() {
                break;
            }
        }
        report
    }
}

fn run_stage(module: &mut Module, steps: &[Step], settings: Settings) -> Report {
    module.survey_block_addresses();
    let mut bodies = std::mem::take(&mut module.bodies);
    let mut reports: Vec<Report> = bodies.iter().map(|_| Report::default()).collect();
    let mut jobs: Vec<_> = (0..)
        .map(GlobalId::new)
        .zip(bodies.iter_mut().zip(&mut reports))
        .filter_map(|(id, (body, report))| Some((id, body.as_deref_mut()?, report)))
        .collect();
    // A huge function that started last would leave the other threads idle.
    jobs.sort_by_key(|(_, body, _)| Reverse(body.size()));
    let frozen = &*module;
    jobs.into_iter().par_bridge().for_each(|(id, body, report)| {
        *report = run_function(frozen, id, body, steps, settings);
    });
    module.bodies = bodies;
    module.globals.settle_requests();

    let mut report = Report::default();
    for id in &module.globals.order {
        report.append(reports.get_mut(id.index() as usize).map(std::mem::take).unwrap_or_default());
    }
    report
}

fn run_function(
    module: &Module,
    id: GlobalId,
    body: &mut Body,
    steps: &[Step],
    settings: Settings,
) -> Report {
    let mut scope = Scope::new(module, id);
    scope.user_rules = settings.user_rules;
    let mut report = Report::default();
    if scope.function_has(AttributeKind::OptNone) {
        return report;
    }
    let function = || format!("@{}", scope.function.name.escape_ascii());
    let mut edits_verified = body.edits();
    for (index, step) in steps.iter().enumerate() {
        let mut work = step.budget(body);
        if settings.trace {
            work.start_trace();
        }
        step.run(scope, body, &mut work, settings);
        for rule in work.trace() {
            let _ = writeln!(report.trace, "{}: {}: {rule}", function(), step.name());
        }
        if work.is_spent() {
            report.warnings.extend(work.warning(step.name(), &function()).map(Diagnostic::warning));
        }
        let verifies = settings.verify_each || settings.verify_output && index + 1 == steps.len();
        if verifies
            && std::mem::replace(&mut edits_verified, body.edits()) != body.edits()
            && let Err(error) = verify_function(module, id, body)
        {
            report.invalid =
                Some(format!("{} is invalid after {}: {error}", function(), step.name()));
            break;
        }
    }
    report
}
