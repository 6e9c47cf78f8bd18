//! The worklist of `--sccp`, and where it starts.

use std::collections::VecDeque;

use foldwright_ir::{Block, Body, BodyId, Op, Region, Value};
use foldwright_rewrite::Work;
use rustc_hash::{FxHashMap, FxHashSet};

use super::lattice::{BodyState, Lattice};
use crate::dialects::Func;
use crate::fold::Folder;
use crate::model::References;
use crate::passes::Scope;

/// Solves for some bodies, which it numbers in their order. Each is after the one around it.
pub(super) struct Solver<'a, 'scope> {
    pub scopes: &'a [Scope<'scope>],
    pub folders: &'a [Folder<'a>],
    /// All the bodies of the module. A visit may make operations, but erases them again.
    pub bodies: &'a mut [Body],
    pub work: &'a mut Work<'static>,
    pub numbers: FxHashMap<BodyId, usize>,
    pub states: Vec<BodyState>,
    pending: VecDeque<(usize, Op)>,
}

impl<'a, 'scope> Solver<'a, 'scope> {
    pub fn new(
        scopes: &'a [Scope<'scope>],
        folders: &'a [Folder<'a>],
        bodies: &'a mut [Body],
        work: &'a mut Work<'static>,
    ) -> Self {
        let numbers = scopes.iter().map(|scope| scope.body).zip(0..).collect();
        let states = scopes.iter().map(|_| BodyState::default()).collect();
        Self { scopes, folders, bodies, work, numbers, states, pending: VecDeque::new() }
    }

    /// What holds of each body. With `is_outermost`, no code is around the first.
    pub fn solve(mut self, is_outermost: bool) -> Vec<BodyState> {
        let escaped = self.escaped_bodies();
        for (number, scope) in self.scopes.iter().enumerate() {
            let has_only_known_callers = number > 0
                && scope.owner.kind == Func::Func
                && !scope.owner.is_visible(scope.context, !is_outermost)
                && self.is_in_known_table(number)
                && !escaped.contains(&scope.body);
            if !has_only_known_callers {
                self.run_with_any_arguments(number, Region::ROOT);
            }
        }
        while let Some((number, op)) = self.pending.pop_front()
            && self.work.spend(1 + self.body(number).operands(op).len() as u64 / 8)
        {
            self.states[number].is_queued[op] = false;
            self.visit(number, op);
        }
        self.states
    }

    /// The bodies of the functions that anything but a call names.
    fn escaped_bodies(&self) -> FxHashSet<BodyId> {
        let mut escaped = FxHashSet::default();
        let mut searches: FxHashMap<_, References> = FxHashMap::default();
        for (number, scope) in self.scopes.iter().enumerate() {
            let (body, search) = (
                self.body(number),
                searches.entry(scope.symbols.table_of(scope.body)).or_default(),
            );
            let attrs =
                body.walk(Region::ROOT).map(|op| scope.context.op(body, op)).flat_map(|op| {
                    [op.properties_attr().filter(|_| op.kind() != Func::Call), op.attributes_attr()]
                });
            search.search(scope.context, attrs.flatten().chain(scope.owner.attributes), |path| {
                escaped.extend(scope.symbols.along(scope.body, path).filter_map(|it| it.body));
            });
        }
        escaped
    }

    /// Whether a function is directly in a module. An unknown operation around it may be a symbol
    /// table, in which its name and those that it uses mean something else.
    pub fn is_in_known_table(&self, number: usize) -> bool {
        let Scope { symbols, owner, .. } = self.scopes[number];
        symbols.table_of(owner.parent) == Some(owner.parent)
            && self.bodies[owner.parent.index() as usize].parent_op(owner.op).is_none()
    }

    pub fn body(&self, number: usize) -> &Body {
        &self.bodies[self.scopes[number].body.index() as usize]
    }

    pub fn queue(&mut self, number: usize, op: Op) {
        let body = &self.bodies[self.scopes[number].body.index() as usize];
        Self::queue_in(&mut self.pending, &mut self.states[number], body, number, op);
    }

    fn queue_in(
        pending: &mut VecDeque<(usize, Op)>,
        state: &mut BodyState,
        body: &Body,
        number: usize,
        op: Op,
    ) {
        if state.can_run[body.block_of(op)] && !std::mem::replace(&mut state.is_queued[op], true) {
            pending.push_back((number, op));
        }
    }

    /// Records that a block can run.
    pub fn reach(&mut self, number: usize, block: Block) {
        let (body, state) =
            (&self.bodies[self.scopes[number].body.index() as usize], &mut self.states[number]);
        if !std::mem::replace(&mut state.can_run[block], true) {
            body.block_ops(block)
                .for_each(|op| Self::queue_in(&mut self.pending, state, body, number, op));
        }
    }

    /// Records that `value` may be what `given` admits.
    pub fn widen(&mut self, number: usize, value: Value, given: Lattice) {
        let (body, state) =
            (&self.bodies[self.scopes[number].body.index() as usize], &mut self.states[number]);
        if state.values[value].widen(given) {
            body.users(value)
                .for_each(|op| Self::queue_in(&mut self.pending, state, body, number, op));
        }
    }

    /// Records that `values` may be anything.
    pub fn give_up(&mut self, number: usize, values: impl IntoIterator<Item = Value>) {
        values.into_iter().for_each(|value| self.widen(number, value, Lattice::Varying));
    }

    /// Records that a block can run with any arguments.
    pub fn reach_with_any_arguments(&mut self, number: usize, block: Block) {
        self.reach(number, block);
        self.give_up(number, self.body(number).arguments(block).to_vec());
    }

    pub fn run_with_any_arguments(&mut self, number: usize, region: Region) {
        if let Some(entry) = self.body(number).first_block(region) {
            self.reach_with_any_arguments(number, entry);
        }
    }
}
