//! Runs passes over a module.
//!
//! Consecutive function passes make one stage. Each function goes through a whole stage, and then
//! through the verifier, while it is in cache.

use std::cmp::Reverse;
use std::time::Instant;

use foldwright_ir::{Body, Diagnostic, GlobalId};
use foldwright_rewrite::{Account, Controls, Work};
use rayon::iter::{ParallelBridge, ParallelIterator};

use super::inline::{Inliner, Mode, run_bottom_up};
use super::loops::{self, LoopPass};
use super::print::{self, Printout, TripCount};
use super::{FunctionPass, Options, global_dce};
use crate::Scope;
use crate::analysis::evolution::DEFAULT_EXECUTED_TRIPS;
use crate::module::{AttributeKind, Module};
use crate::rules::UserRules;
use crate::verify::{Verifier, verify};

/// The passes to run, in order. [Parse](str::parse) one from the text after `-passes=`.
#[derive(Default)]
pub struct Pipeline {
    stages: Vec<Stage>,
    /// While the text is read, whether a `cgscc(` is open.
    is_bottom_up: bool,
}

enum Stage {
    Functions(Vec<Step>),
    /// The same, but each function after those that it calls.
    BottomUp(Vec<Step>),
    GlobalDce,
    Print(Vec<Printout>),
    Verify,
}

pub(super) enum Step {
    Function(&'static FunctionPass, Options),
    Loops(Vec<(&'static LoopPass, Options)>),
    Inline(Mode),
}

impl Step {
    fn name(&self) -> &'static str {
        match self {
            Self::Function(pass, _) => pass.name,
            Self::Loops(passes) if passes.len() == 1 => passes[0].0.name,
            Self::Loops(_) => "loop",
            Self::Inline(Mode::Always) => "always-inline",
            Self::Inline(Mode::Worthwhile) => "inline",
        }
    }

    fn budget(&self, body: &Body) -> Work<'static> {
        match self {
            Self::Function(..) | Self::Inline(_) => Work::new(body.size()),
            Self::Loops(passes) => Work::new(body.size() * passes.len().max(1)),
        }
    }

    fn run(
        &self,
        scope: Scope<'_>,
        body: &mut Body,
        work: &mut Work<'_>,
        settings: Settings<'_>,
        inliner: Option<&mut Inliner<'_>>,
    ) {
        match self {
            Self::Function(pass, options) => (pass.run)(scope, body, work, options),
            Self::Loops(passes) => loops::run(scope, body, work, passes, settings.executed_trips),
            Self::Inline(mode) => {
                inliner.expect("the stage goes bottom-up").run(scope, body, work, *mode)
            }
        }
    }
}

/// How a pipeline runs.
#[derive(Clone, Copy)]
pub struct Settings<'c> {
    /// Whether to verify each function that a stage has edited.
    pub verify_output: bool,
    /// Whether to verify a function after each pass that has edited it.
    pub verify_each: bool,
    pub controls: &'c Controls,
    /// Whether `print<scalar-evolution>` lists each instruction's expression.
    pub classify_expressions: bool,
    /// For how many trips a loop with no closed form may be run to count it.
    pub executed_trips: u32,
    /// Rules to try beside the built-in ones.
    pub user_rules: Option<&'static UserRules>,
}

impl Default for Settings<'_> {
    fn default() -> Self {
        Self {
            verify_output: false,
            verify_each: false,
            controls: Controls::NONE,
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
    /// Filled if the controls ask for it.
    pub accounts: Vec<Account>,
    /// What the `print<...>` passes have written.
    pub printed: String,
    pub trip_counts: Vec<TripCount>,
    /// Why the module is not valid, if the verifier has stopped the pipeline.
    pub invalid: Option<String>,
}

/// Is shown the module after each pass, with the pass's name. The passes of a `cgscc` count as one.
pub type Onlooker<'a> = &'a mut dyn FnMut(&str, &Module);

impl Report {
    pub(super) fn append(&mut self, later: Self) {
        self.warnings.extend(later.warnings);
        self.accounts.extend(later.accounts);
        self.printed.push_str(&later.printed);
        self.trip_counts.extend(later.trip_counts);
        self.invalid = self.invalid.take().or(later.invalid);
    }
}

impl Pipeline {
    pub(super) fn push_step(&mut self, step: Step) {
        let is_bottom_up = self.is_bottom_up;
        match self.open_steps() {
            Some(steps) => steps.push(step),
            None if is_bottom_up => self.stages.push(Stage::BottomUp(vec![step])),
            None => self.stages.push(Stage::Functions(vec![step])),
        }
    }

    /// The steps that a new one would join.
    fn open_steps(&mut self) -> Option<&mut Vec<Step>> {
        match (self.stages.last_mut()?, self.is_bottom_up) {
            (Stage::Functions(steps), false) | (Stage::BottomUp(steps), true) => Some(steps),
            _ => None,
        }
    }

    /// Starts or ends a run of steps that go through the functions from the leaves up.
    pub(super) fn set_bottom_up(&mut self, is_bottom_up: bool) {
        if is_bottom_up && !self.is_bottom_up {
            self.stages.push(Stage::BottomUp(Vec::new()));
        }
        self.is_bottom_up = is_bottom_up;
    }

    pub(super) fn push_global_dce(&mut self) {
        self.stages.push(Stage::GlobalDce);
    }

    /// Adds a pass to the last `loop(...)` if `joins` and nothing has come since, or else to a new one.
    pub(super) fn push_loop_pass(&mut self, pass: (&'static LoopPass, Options), joins: bool) {
        if joins
            && let Some(steps) = self.open_steps()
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

    /// Runs the passes on rayon's current pool.
    pub fn run(
        &self,
        module: &mut Module,
        settings: Settings<'_>,
        mut onlooker: Option<Onlooker<'_>>,
    ) -> Report {
        let (mut report, is_watched) = (Report::default(), onlooker.is_some());
        let mut show =
            |name, module: &Module| onlooker.iter_mut().for_each(|look| look(name, module));
        for stage in &self.stages {
            match stage {
                Stage::Functions(steps) => {
                    module.survey_block_addresses();
                    for steps in steps.chunks(if is_watched { 1 } else { steps.len() }) {
                        report.append(run_stage(module, steps, settings));
                        show(steps[0].name(), module);
                    }
                    module.globals.settle_requests();
                }
                Stage::BottomUp(steps) => {
                    report.append(run_bottom_up(module, steps, settings));
                    show(if let [only] = &steps[..] { only.name() } else { "cgscc" }, module);
                }
                Stage::GlobalDce => {
                    let start = Instant::now();
                    global_dce::run(module);
                    let account = Account {
                        pass: "globaldce".into(),
                        time: start.elapsed(),
                        ..Account::default()
                    };
                    report.accounts.extend(settings.controls.keeps_accounts.then_some(account));
                    show("globaldce", module);
                }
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

fn run_stage(module: &mut Module, steps: &[Step], settings: Settings<'_>) -> Report {
    let mut bodies = std::mem::take(&mut module.bodies);
    let mut reports: Vec<Report> = bodies.iter().map(|_| Report::default()).collect();
    let mut jobs: Vec<_> = (0..)
        .map(GlobalId::new)
        .zip(bodies.iter_mut().zip(&mut reports))
        .filter_map(|(id, (body, report))| Some((id, body.as_deref_mut()?, report)))
        .collect();
    let (frozen, verifier) = (&*module, Verifier::default());
    let run = |(id, body, report): (_, &mut Body, &mut Report)| {
        *report = run_function(frozen, id, body, steps, settings, &verifier, None);
    };
    if settings.controls.fuel.is_some() {
        jobs.into_iter().for_each(run);
    } else {
        // A huge function that started last would leave the other threads idle.
        jobs.sort_by_key(|(_, body, _)| Reverse(body.size()));
        jobs.into_iter().par_bridge().for_each(run);
    }
    module.bodies = bodies;

    let mut report = Report::default();
    for id in &module.globals.order {
        report.append(reports.get_mut(id.index() as usize).map(std::mem::take).unwrap_or_default());
    }
    report
}

pub(super) fn run_function(
    module: &Module,
    id: GlobalId,
    body: &mut Body,
    steps: &[Step],
    settings: Settings<'_>,
    verifier: &Verifier,
    mut inliner: Option<&mut Inliner<'_>>,
) -> Report {
    let (mut scope, controls) = (Scope::new(module, id), settings.controls);
    (scope.user_rules, scope.controls) = (settings.user_rules, controls);
    let (mut report, name) = (Report::default(), &scope.function.name);
    let function = || format!("@{}", name.escape_ascii());
    let (mut edits_verified, ops_at_start) = (body.edits(), body.op_capacity());
    for (index, step) in steps.iter().enumerate() {
        // Only what `alwaysinline` demands is done to a function that is not to be optimised.
        let step = match step {
            _ if !scope.function_has(AttributeKind::OptNone) => step,
            Step::Inline(_) => &Step::Inline(Mode::Always),
            _ => continue,
        };
        let (mut work, start) = (step.budget(body), controls.keeps_accounts.then(Instant::now));
        controls.start(&mut work, &scope, body, name);
        let edits = body.edits();
        if !controls.is_out_of_fuel() {
            step.run(scope, body, &mut work, settings, inliner.as_deref_mut());
        }
        if body.edits() != edits {
            scope.locate_inlinable_calls(body);
        }
        let taken = controls.finish(&mut work, &scope, body);
        report.accounts.extend(start.map(|start| Account {
            function: String::from_utf8_lossy(name).into_owned(),
            pass: step.name().into(),
            time: start.elapsed(),
            steps: taken,
        }));
        if work.is_spent() {
            report.warnings.extend(work.warning(step.name(), &function()).map(Diagnostic::warning));
        }
        let verifies = settings.verify_each || settings.verify_output && index + 1 == steps.len();
        if verifies
            && std::mem::replace(&mut edits_verified, body.edits()) != body.edits()
            && let Err(error) = verifier.function(module, id, body)
        {
            report.invalid =
                Some(format!("{} is invalid after {}: {error}", function(), step.name()));
            break;
        }
    }
    if body.op_capacity() > ops_at_start {
        body.shrink_to_fit();
    }
    report
}
