//! What a user may ask of a run, to see and to steer its rewrites.

use std::panic::Location;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use foldwright_ir::Body;

use crate::{Host, Work};

/// The same for all functions and passes of a run.
#[derive(Debug, Default)]
pub struct Controls {
    /// The rules and folds not to apply. A name without `[...]` stands for all copies of a rule.
    pub disabled: Vec<String>,
    /// How many more rewrites may be made. With a limit, functions are taken one at a time.
    pub fuel: Option<AtomicU64>,
    /// Whether to keep an [`Account`] of each pass on each function.
    pub keeps_accounts: bool,
    /// Whether the accounts show the operations that each rewrite changed.
    pub explains: bool,
    /// If not empty, only these functions are explained.
    pub explained_functions: Vec<String>,
}

/// What one pass did to one function.
#[derive(Clone, Debug, Default)]
pub struct Account {
    pub function: String,
    pub pass: String,
    pub time: Duration,
    pub steps: Vec<Step>,
}

/// One rewrite, or several between which the function was not whole.
#[derive(Clone, Debug, Default)]
pub struct Step {
    /// The name of each rule or fold, and the code that applied it.
    pub rules: Vec<(String, &'static Location<'static>)>,
    /// The operations that were changed or erased, as they were.
    pub before: Vec<String>,
    /// The operations that were changed or made, as they now are.
    pub after: Vec<String>,
}

impl Account {
    /// The name of each rule that the pass applied, in order.
    pub fn rules(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().flat_map(|step| &step.rules).map(|rule| rule.0.as_str())
    }
}

/// The name of a rule without the choices of one copy.
pub fn rule_family(name: &str) -> &str {
    name.split('[').next().unwrap_or(name)
}

impl Controls {
    /// No limit, and no account.
    pub const NONE: &'static Self = {
        static NONE: Controls = Controls {
            disabled: Vec::new(),
            fuel: None,
            keeps_accounts: false,
            explains: false,
            explained_functions: Vec::new(),
        };
        &NONE
    };

    /// Whether the rule or fold `name` may be applied.
    #[inline]
    pub fn allow(&self, name: &str) -> bool {
        self.disabled.is_empty() || !self.is_disabled(name)
    }

    #[cold]
    fn is_disabled(&self, name: &str) -> bool {
        self.disabled.iter().any(|it| it == name || it == rule_family(name))
    }

    /// Whether no more rewrites may be made.
    pub fn is_out_of_fuel(&self) -> bool {
        self.fuel.as_ref().is_some_and(|fuel| fuel.load(Ordering::Relaxed) == 0)
    }

    /// Readies `work` for a pass on `body`. `name` is the function's, without its `@`.
    pub fn start(&self, work: &mut Work<'_>, host: &dyn Host, body: &mut Body, name: &[u8]) {
        work.set_fuel(self.fuel.as_ref().map(|fuel| fuel.load(Ordering::Relaxed)));
        let chosen = &self.explained_functions;
        if self.explains && (chosen.is_empty() || chosen.iter().any(|it| it.as_bytes() == name)) {
            work.start_story(host, body);
        } else if self.keeps_accounts {
            work.start_trace();
        }
    }

    /// Takes from the fuel what the pass used, and gives its steps if they were kept.
    pub fn finish(&self, work: &mut Work<'_>, host: &dyn Host, body: &mut Body) -> Vec<Step> {
        if let Some((fuel, left)) = self.fuel.as_ref().zip(work.fuel()) {
            fuel.store(left, Ordering::Relaxed);
        }
        work.take_steps(host, body)
    }
}
