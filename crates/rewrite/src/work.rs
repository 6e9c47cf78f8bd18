//! The work budget, and the trace of what fired.

use std::collections::VecDeque;
use std::panic::Location;

use foldwright_ir::Body;

use crate::story::Story;
use crate::{Host, Step};

/// The steps that a pass may take for each operation of the function, and besides those.
const STEPS_PER_OP: u64 = 256;
const STEPS_PER_FUNCTION: u64 = 50_000;
/// How many of the latest rewrites are kept to name in a warning.
const RECENT: usize = 8;

/// What one pass may still do to one function, and what it has done.
///
/// The budget is linear in the function's size and never a clock, so where it runs out is the
/// same on every machine. A pass that finds it spent stops, leaving valid IR.
pub struct Work<'names> {
    steps_left: u64,
    recent: VecDeque<&'names str>,
    /// How many more rewrites may be made.
    fuel: Option<u64>,
    trace: Option<Box<Trace>>,
}

#[derive(Default)]
struct Trace {
    steps: Vec<Step>,
    /// The rewrites since the function was last seen whole.
    open: Step,
    story: Option<Story>,
}

impl Trace {
    #[cold]
    fn end_step(&mut self, host: &dyn Host, body: &mut Body) {
        let mut step = std::mem::take(&mut self.open);
        if let Some(story) = &mut self.story {
            [step.before, step.after] = story.changes(host, body);
        }
        if !(step.rules.is_empty() && step.before.is_empty() && step.after.is_empty()) {
            self.steps.push(step);
        }
    }
}

impl<'names> Work<'names> {
    /// A full budget for a function of `size` operations and operands.
    pub fn new(size: usize) -> Self {
        let steps_left = STEPS_PER_FUNCTION + STEPS_PER_OP * size as u64;
        Self { steps_left, recent: VecDeque::new(), fuel: None, trace: None }
    }

    /// Keeps the name of every rewrite from now on.
    pub(crate) fn start_trace(&mut self) {
        self.trace = Some(Box::default());
    }

    /// Also keeps what each rewrite changes.
    pub(crate) fn start_story(&mut self, host: &dyn Host, body: &mut Body) {
        self.trace =
            Some(Box::new(Trace { story: Some(Story::start(host, body)), ..Trace::default() }));
    }

    /// Says that the function is whole again, so that the latest rewrites can be shown.
    #[inline]
    pub fn end_step(&mut self, host: &dyn Host, body: &mut Body) {
        if let Some(trace) = &mut self.trace {
            trace.end_step(host, body);
        }
    }

    pub(crate) fn take_steps(&mut self, host: &dyn Host, body: &mut Body) -> Vec<Step> {
        self.end_step(host, body);
        body.swap_touched(None);
        self.trace.take().map(|trace| trace.steps).unwrap_or_default()
    }

    /// Makes the budget run out after this many rewrites.
    #[inline]
    pub(crate) fn set_fuel(&mut self, fuel: Option<u64>) {
        self.fuel = fuel;
        if fuel == Some(0) {
            self.steps_left = 0;
        }
    }

    pub(crate) fn fuel(&self) -> Option<u64> {
        self.fuel
    }

    /// Takes `steps` from the budget. Returns whether the pass may go on.
    #[inline]
    pub fn spend(&mut self, steps: u64) -> bool {
        self.steps_left = self.steps_left.saturating_sub(steps);
        !self.is_spent()
    }

    /// Whether the budget has run out.
    #[inline]
    pub fn is_spent(&self) -> bool {
        self.steps_left == 0
    }

    /// Records that the rule or fold `name` changed the function, which costs a step.
    #[inline]
    #[track_caller]
    pub fn fired(&mut self, name: &'names str) {
        self.spend(1);
        if self.recent.len() == RECENT {
            self.recent.pop_front();
        }
        self.recent.push_back(name);
        if let Some(trace) = &mut self.trace {
            trace.open.rules.push((name.to_owned(), Location::caller()));
        }
        self.set_fuel(self.fuel.map(|fuel| fuel.saturating_sub(1)));
    }

    /// If the budget ran out, a warning that names the last rewrites.
    pub fn warning(&self, pass: &str, function: &str) -> Option<String> {
        (self.is_spent() && self.fuel != Some(0)).then(|| {
            let mut names: Vec<&str> = self.recent.iter().copied().collect();
            names.sort_unstable();
            names.dedup();
            let last = match names.as_slice() {
                [] => String::new(),
                names => format!("; the last rules were {}", names.join(", ")),
            };
            format!("{pass} used up its work budget on {function} and stopped early{last}")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spent_budget_names_the_last_rules() {
        let mut work = Work::new(0);
        work.fired("early");
        assert_eq!(work.warning("pass", "@f"), None);
        while !work.is_spent() {
            work.fired("undo");
            work.fired("redo");
        }
        let warning = work.warning("pass", "@f").unwrap();
        assert!(warning.contains("work budget") && warning.ends_with("were redo, undo"));
    }
}
