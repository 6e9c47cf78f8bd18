//! Runs a list of passes on each function, once those that it mentions are done.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use foldwright_ir::{Body, GlobalId};
use rayon::iter::{IntoParallelIterator, ParallelIterator};

use super::Inliner;
use super::cost::Summary;
use super::exceptions::{lend_personalities, take_back_personalities};
use crate::Scope;
use crate::module::Module;
use crate::passes::global_dce;
use crate::passes::pipeline::{Report, Settings, Step, run_function};
use crate::verify::Verifier;

/// A function whose passes have run.
pub(super) struct Finished {
    pub body: Box<Body>,
    pub summary: Summary,
    pub depth: u32,
    inlined: Vec<GlobalId>,
    report: Report,
}

#[derive(Default)]
struct Entry {
    /// The functions with a body that this global mentions, each once, in the order of the text.
    mentions: Vec<GlobalId>,
    times_mentioned: usize,
    position: u32,
    /// Those that wait for this one, and how many this one still waits for.
    waiters: Vec<GlobalId>,
    awaited: AtomicUsize,
    unfinished: Mutex<Option<Box<Body>>>,
    finished: OnceLock<Finished>,
}

/// The graph of mentions, and how far each function has got.
pub(super) struct Progress {
    entries: Vec<Entry>,
    /// The functions with a body, each after those that it mentions, but for cycles.
    order: Vec<GlobalId>,
}

impl Progress {
    fn new(module: &Module) -> Self {
        let ids = module.globals.order.clone().into_par_iter();
        let mentioned: Vec<_> = ids.map(|id| (id, module.globals_mentioned_by(id))).collect();
        let entries = (0..module.globals.capacity()).map(|_| Entry::default()).collect();
        let mut progress = Self { entries, order: Vec::new() };
        let mut last_mentioner = vec![None; module.globals.capacity()];
        for (id, mut mentions) in mentioned {
            mentions.iter().for_each(|&it| progress.entry_mut(it).times_mentioned += 1);
            mentions.retain(|&it| {
                module.body(it).is_some()
                    && last_mentioner[it.index() as usize].replace(id) != Some(id)
            });
            progress.entry_mut(id).mentions = mentions;
        }
        progress.put_in_order(module);
        for id in progress.order.clone() {
            let earlier: Vec<_> = progress.earlier_mentions(id).collect();
            progress.entry_mut(id).awaited = earlier.len().into();
            earlier.into_iter().for_each(|it| progress.entry_mut(it).waiters.push(id));
        }
        progress
    }

    fn put_in_order(&mut self, module: &Module) {
        let mut is_seen = vec![false; self.entries.len()];
        let mut is_new = |id: GlobalId| !std::mem::replace(&mut is_seen[id.index() as usize], true);
        for &root in module.globals.order.iter().filter(|&&it| module.body(it).is_some()) {
            let mut path = Vec::from_iter(is_new(root).then_some((root, 0)));
            while let Some((id, next)) = path.pop() {
                if let Some(&mentioned) = self.entry(id).mentions.get(next) {
                    path.push((id, next + 1));
                    path.extend(is_new(mentioned).then_some((mentioned, 0)));
                } else {
                    self.entry_mut(id).position = self.order.len() as u32;
                    self.order.push(id);
                }
            }
        }
    }

    fn entry(&self, id: GlobalId) -> &Entry {
        &self.entries[id.index() as usize]
    }

    fn entry_mut(&mut self, id: GlobalId) -> &mut Entry {
        &mut self.entries[id.index() as usize]
    }

    pub fn order(&self) -> &[GlobalId] {
        &self.order
    }

    pub fn position(&self, id: GlobalId) -> u32 {
        self.entry(id).position
    }

    /// The functions that are finished before `id` starts, because it mentions them.
    pub fn earlier_mentions(&self, id: GlobalId) -> impl Iterator<Item = GlobalId> {
        self.entry(id)
            .mentions
            .iter()
            .copied()
            .filter(move |&it| self.position(it) < self.position(id))
    }

    pub fn finished(&self, id: GlobalId) -> &Finished {
        self.entry(id).finished.get().expect("a function waits for those that it may inline")
    }

    /// Whether a function can go once the one call of it is inlined.
    pub fn has_one_mention(&self, module: &Module, id: GlobalId) -> bool {
        module.globals[id].linkage.is_local() && self.entry(id).times_mentioned == 1
    }
}

struct Runner<'a> {
    module: &'a Module,
    progress: &'a Progress,
    steps: &'a [Step],
    settings: Settings<'a>,
    verifier: Verifier,
}

impl Runner<'_> {
    fn finish(&self, id: GlobalId) {
        let entry = self.progress.entry(id);
        let taken = entry.unfinished.lock().unwrap_or_else(PoisonError::into_inner).take();
        let (mut body, mut inliner) =
            (taken.expect("each function runs once"), Inliner::new(self.progress, id));
        let report = run_function(
            self.module,
            id,
            &mut body,
            self.steps,
            self.settings,
            &self.verifier,
            Some(&mut inliner),
        );
        let summary = match entry.waiters.is_empty() {
            true => Summary::default(),
            false => Summary::of(Scope::new(self.module, id), &body),
        };
        let Inliner { depth, inlined, .. } = inliner;
        entry.finished.get_or_init(|| Finished { body, summary, depth, inlined, report });
    }

    fn start<'s>(&'s self, pool: &rayon::Scope<'s>, id: GlobalId) {
        pool.spawn(move |pool| {
            self.finish(id);
            for &waiter in &self.progress.entry(id).waiters {
                if self.progress.entry(waiter).awaited.fetch_sub(1, Ordering::AcqRel) == 1 {
                    self.start(pool, waiter);
                }
            }
        });
    }
}

/// Runs the steps, and then removes the functions that inlining has left with no use.
pub(in crate::passes) fn run_bottom_up(
    module: &mut Module,
    steps: &[Step],
    settings: Settings<'_>,
) -> Report {
    module.survey_block_addresses();
    let mut progress = Progress::new(module);
    let borrowers = lend_personalities(module, &progress);
    let mut bodies = std::mem::take(&mut module.bodies);
    for (entry, body) in progress.entries.iter_mut().zip(&mut bodies) {
        entry.unfinished = body.take().into();
    }
    let runner =
        Runner { module, progress: &progress, steps, settings, verifier: Verifier::default() };
    if settings.controls.fuel.is_some() {
        progress.order.iter().for_each(|&id| runner.finish(id));
    } else {
        let leaves =
            progress.order.iter().filter(|&&id| progress.earlier_mentions(id).next().is_none());
        rayon::scope(|pool| leaves.for_each(|&id| runner.start(pool, id)));
    }
    let (mut report, mut is_inlined) = (Report::default(), vec![false; progress.entries.len()]);
    for id in std::mem::take(&mut progress.order) {
        let finished = progress.entry_mut(id).finished.take().expect("every function has run");
        finished.inlined.iter().for_each(|it| is_inlined[it.index() as usize] = true);
        bodies[id.index() as usize] = Some(finished.body);
        report.append(finished.report);
    }
    module.bodies = bodies;
    module.globals.settle_requests();
    take_back_personalities(module, &borrowers);
    if is_inlined.contains(&true) {
        global_dce::remove_unused(module, |id| is_inlined.get(id.index() as usize) == Some(&true));
    }
    report
}
