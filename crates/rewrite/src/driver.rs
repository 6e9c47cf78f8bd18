//! The worklist driver.
//!
//! It sweeps over all operations, revisiting at once those near an edit, and stops only after a
//! sweep that changed nothing. So the result is a fixpoint whatever the worklist missed.

use cranelift_entity::EntityRef;
use foldwright_ir::{Body, DomTree, Journal, Op, Value};

use crate::{Change, Conditions, Editor, Host, SharedMemo, Surroundings, Work};

/// The users of a changed value with more uses wait for the next sweep.
const MOST_USERS_REVISITED: usize = 32;

/// What a sweep visits, and what it knows of the control flow.
#[derive(Default)]
pub struct Sweep {
    /// The operations to visit, in order; emptied before each sweep.
    pub order: Vec<Op>,
    /// Kept from sweep to sweep. If set, no operation of a block that it does not reach is visited.
    pub dominators: Option<DomTree>,
    /// Emptied before each sweep.
    pub conditions: Conditions,
}

/// The folds of one pass.
pub trait Rewriter<'names> {
    /// Says what the next sweep visits. It may edit the body first; the sweep is then not clean.
    fn start_sweep(&mut self, body: &mut Body, sweep: &mut Sweep, work: &mut Work<'names>);

    /// Tries the folds on [`Editor::at`], which is not dead, each through [`Editor::attempt`].
    fn visit(&mut self, editor: &mut Editor<'_, 'names>) -> Option<Change>;
}

/// Rewrites until nothing changes or the budget is spent. Returns whether anything changed.
pub fn rewrite_to_fixpoint<'names>(
    host: &dyn Host,
    body: &mut Body,
    rewriter: &mut dyn Rewriter<'names>,
    work: &mut Work<'names>,
) -> bool {
    let (edits_at_start, controls) = (body.edits(), host.controls());
    let (mut sweep, mut worklist) = (Sweep::default(), Worklist::default());
    while !work.is_spent() {
        let edits = body.edits();
        sweep.order.clear();
        sweep.conditions.clear();
        rewriter.start_sweep(body, &mut sweep, work);
        work.end_step(host, body);
        sweep.order.iter().rev().for_each(|&op| worklist.push(op));

        body.swap_journal(Some(Journal::default()));
        let surroundings = Surroundings {
            dominators: sweep.dominators.as_ref(),
            conditions: Some(&sweep.conditions),
        };
        let memo = &SharedMemo::default();
        while let Some(at) = worklist.pop()
            && work.spend(1)
        {
            let is_live =
                |block| surroundings.dominators.is_none_or(|tree| tree.is_reachable(block));
            if body.placed_block(at).is_some_and(is_live) {
                let edits = body.edits();
                visit(
                    &mut Editor { host, controls, body, surroundings, work, at, memo },
                    rewriter,
                    &mut worklist,
                );
                if body.edits() != edits {
                    worklist.follow_journal(host, body, work);
                    work.end_step(host, body);
                }
            }
        }
        body.swap_journal(None);
        if body.edits() == edits {
            break;
        }
    }
    body.edits() != edits_at_start
}

fn visit<'names>(
    editor: &mut Editor<'_, 'names>,
    rewriter: &mut dyn Rewriter<'names>,
    worklist: &mut Worklist,
) {
    let op = editor.at;
    let is_dead = |editor: &Editor<'_, '_>| {
        editor.body.is_unused(op) && editor.host.is_removable(editor.body, op)
    };
    if is_dead(editor) {
        editor.erase(op);
        return;
    }
    let first_new_value = editor.body.value_capacity();
    match rewriter.visit(editor) {
        Some(Change::Replace(value)) => {
            let old = editor.body.result(op);
            if value.index() >= first_new_value {
                editor.body.take_name(value, old);
            }
            editor.body.replace_all_uses(old, value);
            if is_dead(editor) {
                editor.erase(op);
            }
        }
        Some(Change::Updated) if editor.body.is_placed(op) => {
            editor.body.results(op).for_each(|result| worklist.push_users(editor.body, result));
            worklist.push(op);
        }
        _ => {}
    }
}

/// A stack in which no operation stands twice.
#[derive(Default)]
struct Worklist {
    stack: Vec<Op>,
    is_queued: Vec<bool>,
    spare_journal: Journal,
}

impl Worklist {
    #[inline]
    fn push(&mut self, op: Op) {
        if op.index() >= self.is_queued.len() {
            self.is_queued.resize(op.index() + 1 + self.is_queued.len() / 2, false);
        }
        if !std::mem::replace(&mut self.is_queued[op.index()], true) {
            self.stack.push(op);
        }
    }

    #[inline]
    fn pop(&mut self) -> Option<Op> {
        self.stack.pop().inspect(|op| self.is_queued[op.index()] = false)
    }

    fn push_users(&mut self, body: &Body, value: Value) {
        if body.use_count(value) <= MOST_USERS_REVISITED {
            body.users(value).for_each(|user| self.push(user));
        }
    }

    /// Queues what the last fold touched, and erases what it left without a use, so that the next
    /// fold sees true use counts.
    fn follow_journal(&mut self, host: &dyn Host, body: &mut Body, work: &mut Work<'_>) {
        let mut changed = Vec::new();
        // Each round but the last erases something.
        loop {
            let spare = std::mem::take(&mut self.spare_journal);
            let mut journal = body.swap_journal(Some(spare)).unwrap_or_default();
            work.spend((journal.changed.len() + journal.released.len()) as u64 / 4);
            if changed.is_empty() {
                std::mem::swap(&mut changed, &mut journal.changed);
            }
            changed.append(&mut journal.changed);
            let edits = body.edits();
            for value in journal.released.drain(..) {
                self.release(host, body, value);
            }
            self.spare_journal = journal;
            if body.edits() == edits {
                break;
            }
        }
        changed.drain(..).rev().filter(|&op| body.is_placed(op)).for_each(|op| self.push(op));
        self.spare_journal.changed = changed;
    }

    fn release(&mut self, host: &dyn Host, body: &mut Body, value: Value) {
        let source = body.defining_op(value).filter(|&op| body.is_placed(op));
        match source {
            Some(op) if body.is_unused(op) && host.is_removable(body, op) => host.erase(body, op),
            // A fold that wants a single use may now apply, to the user or to the value.
            _ if body.use_count(value) <= 1 => {
                self.push_users(body, value);
                source.into_iter().for_each(|op| self.push(op));
            }
            _ => {}
        }
    }
}
