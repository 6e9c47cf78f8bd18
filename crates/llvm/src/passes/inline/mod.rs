//! `inline` and `always-inline`: copies callees into their callers, from the leaves up.
//!
//! Functions are put in a post-order of the graph of who mentions whom, and one may take in only
//! those before it. So there is no cycle to chase, and each function starts once those that it
//! mentions are done, on any thread, with the same result.

mod copy;
mod cost;
mod exceptions;
mod fitness;
mod locations;
mod schedule;

use foldwright_ir::{Body, GlobalId, Op};
use foldwright_rewrite::Work;
use rustc_hash::FxHashSet;

pub(super) use self::schedule::run_bottom_up;
use self::schedule::{Finished, Progress};
use crate::Scope;
use crate::module::AttributeKind;

/// A callee that is too large for the usual limit goes no more levels up than this, so that no
/// instruction is copied more often on its way.
const DEEPEST_LARGE_CALLEE: u32 = 12;

/// Which calls to take.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// Those that `alwaysinline` asks for.
    Always,
    /// Those too, and all that are likely to pay.
    Worthwhile,
}

/// What one function may inline, and has inlined.
pub(super) struct Inliner<'p> {
    progress: &'p Progress,
    /// The functions that are sure to be finished, whatever the other threads do.
    ready: FxHashSet<GlobalId>,
    /// How many large callees lie within one another here.
    depth: u32,
    inlined: Vec<GlobalId>,
}

/// A call that may be inlined.
struct Site {
    call: Op,
    /// For a call that came with a callee, that callee's place in the order.
    came_from: Option<u32>,
}

impl<'p> Inliner<'p> {
    fn new(progress: &'p Progress, id: GlobalId) -> Self {
        let ready = progress.earlier_mentions(id).collect();
        Self { progress, ready, depth: 0, inlined: Vec::new() }
    }

    pub fn run(&mut self, scope: Scope<'_>, body: &mut Body, work: &mut Work<'_>, mode: Mode) {
        if self.ready.is_empty() {
            return;
        }
        let calls = body.root_ops().filter(|&op| body.call_site(op).is_some());
        // The last call comes first, so that splitting a block never moves much of it.
        let mut sites: Vec<Site> = calls.map(|call| Site { call, came_from: None }).collect();
        let mut frame = copy::Frame::default();
        while let Some(site) = sites.pop().filter(|_| work.spend(1)) {
            let Some((id, callee)) = self.callee_to_take(scope, body, &site, mode) else {
                continue;
            };
            let came_from = Some(self.progress.position(id));
            let calls = copy::inline(
                scope,
                body,
                &mut frame,
                site.call,
                &callee.body,
                Scope::new(scope.module, id),
            );
            sites.extend(calls.into_iter().map(|call| Site { call, came_from }));
            self.ready.extend(self.progress.earlier_mentions(id));
            self.inlined.push(id);
            work.spend(callee.summary.instructions.into());
            work.fired("inline_call");
            work.end_step(&scope, body);
        }
    }

    fn callee_to_take(
        &mut self,
        scope: Scope<'_>,
        body: &Body,
        site: &Site,
        mode: Mode,
    ) -> Option<(GlobalId, &'p Finished)> {
        let call = site.call;
        scope.module.callee(body, call)?;
        let id = scope
            .context
            .as_global(*body.operands(call).last()?)
            .filter(|it| self.ready.contains(it))?;
        let is_forced = scope.is_call_with(body, call, AttributeKind::AlwaysInline);
        if !is_forced && mode == Mode::Always
            || site.came_from.is_some_and(|it| self.progress.position(id) >= it)
        {
            return None;
        }
        let callee = self.progress.finished(id);
        let is_small = cost::is_small(scope, body, call, &callee.summary);
        let is_only_call =
            site.came_from.is_none() && self.progress.has_one_mention(scope.module, id);
        let is_wanted = is_small
            || callee.depth < DEEPEST_LARGE_CALLEE
                && (is_forced || is_only_call && cost::is_worth_moving(&callee.summary));
        if !is_wanted
            || !fitness::allows(scope, body, call, Scope::new(scope.module, id), &callee.summary)
        {
            return None;
        }
        self.depth = self.depth.max(callee.depth + u32::from(!is_small));
        Some((id, callee))
    }
}
