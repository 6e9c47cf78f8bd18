//! Finds the edges that may be taken and the state of each value.
//!
//! Instructions are visited in reverse post-order, so each sees its operands' states, and a state
//! that keeps growing is given up after a few steps. That bounds the visits of each use.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::{EntitySet, SecondaryMap};
use foldwright_ir::{Block, Body, Op, Opcode, Use, Value};
use foldwright_num::Int;
use foldwright_rewrite::Work;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::PhiReads;
use super::lattice::{Extent, Lattice, State};
use super::transfer;
use super::views::Views;
use crate::Scope;

/// How often the state of a phi may grow. A counter would otherwise take a step for each trip.
const MOST_STEPS_OF_PHI: u8 = 4;
/// The same for other values, which may grow with each of several phis.
const MOST_STEPS: u8 = 16;

#[derive(Default)]
pub(super) struct Solution {
    states: SecondaryMap<Value, State>,
    pub reached: EntitySet<Block>,
    pub taken: FxHashSet<(Block, Block)>,
}

impl Solution {
    pub fn state(&self, lattice: Lattice<'_>, value: Value) -> Cow<'_, State> {
        match value.is_constant() {
            true => Cow::Owned(lattice.of_constant(value)),
            false => Cow::Borrowed(&self.states[value]),
        }
    }

    /// The constant that may take the place of `value`.
    pub fn constant(&self, lattice: Lattice<'_>, value: Value) -> Option<Value> {
        if value.is_constant() {
            return Some(value);
        }
        let ty = lattice.body.ty(value);
        lattice.constant(&self.states[value], ty)
    }
}

pub(super) struct Solver<'a> {
    scope: Scope<'a>,
    body: &'a mut Body,
    phi_reads: &'a PhiReads,
    views: &'a Views,
    order: &'a [Op],
    places: SecondaryMap<Op, u32>,
    queue: BinaryHeap<Reverse<u32>>,
    queued: SecondaryMap<Op, bool>,
    /// The join of what has arrived at each phi. It becomes the phi's state at the next visit.
    arrived: FxHashMap<Op, State>,
    steps: SecondaryMap<Value, u8>,
    solution: Solution,
}

impl<'a> Solver<'a> {
    /// `order` has the reachable instructions in reverse post-order.
    pub fn new(
        scope: Scope<'a>,
        body: &'a mut Body,
        order: &'a [Op],
        phi_reads: &'a PhiReads,
        views: &'a Views,
    ) -> Self {
        let mut places = SecondaryMap::with_capacity(body.op_capacity());
        for (place, &op) in order.iter().enumerate() {
            places[op] = place as u32;
        }
        Self {
            scope,
            body,
            phi_reads,
            views,
            order,
            places,
            queue: BinaryHeap::new(),
            queued: SecondaryMap::new(),
            arrived: FxHashMap::default(),
            steps: SecondaryMap::new(),
            solution: Solution::default(),
        }
    }

    /// Gives nothing if the budget runs out, as the states are true only once all are settled.
    pub fn solve(mut self, work: &mut Work<'_>) -> Option<Solution> {
        let entry = self.body.entry();
        for parameter in self.body.arguments(entry).to_vec() {
            self.raise(parameter, self.lattice().declared(parameter));
        }
        self.reach(entry);
        while let Some(Reverse(place)) = self.queue.pop() {
            let op = self.order[place as usize];
            self.queued[op] = false;
            work.spend(1).then(|| self.visit(op))?;
        }
        Some(self.solution)
    }

    fn lattice(&self) -> Lattice<'_> {
        Lattice { scope: self.scope, body: self.body }
    }

    fn enqueue(&mut self, op: Op) {
        if !std::mem::replace(&mut self.queued[op], true) {
            self.queue.push(Reverse(self.places[op]));
        }
    }

    fn reach(&mut self, block: Block) {
        if self.solution.reached.insert(block) {
            let mut next = self.body.first_op(block);
            while let Some(op) = next {
                self.enqueue(op);
                next = self.body.next_op(op);
            }
        }
    }

    fn visit(&mut self, op: Op) {
        if let Some(result) = self.body.first_result(op)
            && self.solution.states[result].extent != Extent::Anything
        {
            let state = match self.body.opcode(op) {
                Opcode::Phi => self.arrived.get(&op).cloned().unwrap_or_default(),
                _ => transfer::result(self.scope, self.body, &self.solution, op),
            };
            self.raise(result, state);
        }
        if self.body.opcode(op).is_terminator() {
            let source = self.body.block_of(op);
            for target in self.possible_targets(op) {
                self.take_edge(source, target);
            }
        }
    }

    fn take_edge(&mut self, source: Block, target: Block) {
        if self.solution.taken.insert((source, target)) {
            self.reach(target);
            for &read in self.phi_reads.get(&(source, target)).into_iter().flatten() {
                self.deliver(read);
            }
        }
    }

    /// Joins one operand into its phi, so that a visit need not read them all.
    fn deliver(&mut self, Use { user: phi, index }: Use) {
        let (lattice, value) = (self.lattice(), self.body.operand(phi, index));
        let incoming = self.solution.state(lattice, value);
        let joined = match self.arrived.get(&phi) {
            Some(arrived) => lattice.join(arrived, &incoming, self.body.ty(value)),
            None => incoming.into_owned(),
        };
        self.arrived.insert(phi, joined);
        self.enqueue(phi);
    }

    /// Lets `value` be in `state` too, and tells its users and its views.
    fn raise(&mut self, value: Value, state: State) {
        let mut pending: SmallVec<[(Value, State); 2]> = [(value, state)].into_iter().collect();
        while let Some((value, state)) = pending.pop() {
            if self.widen(value, &state) {
                self.notify_users(value);
                for view in self.views.mentioning(value) {
                    let state = transfer::under_claim(self.lattice(), &self.solution, view.claim);
                    pending.push((view.name, state));
                }
            }
        }
    }

    /// Returns whether the state of `value` has grown.
    fn widen(&mut self, value: Value, state: &State) -> bool {
        let old = &self.solution.states[value];
        let joined = self.lattice().join(old, state, self.body.ty(value));
        if joined == *old {
            return false;
        }
        let is_phi = self.body.defined_by(value, Opcode::Phi).is_some();
        self.steps[value] += 1;
        let is_spent = self.steps[value] > if is_phi { MOST_STEPS_OF_PHI } else { MOST_STEPS };
        self.solution.states[value] = if is_spent { Extent::Anything.into() } else { joined };
        true
    }

    fn notify_users(&mut self, value: Value) {
        for place in self.body.uses(value).collect::<SmallVec<[Use; 8]>>() {
            let block = self.body.block_of(place.user);
            if self.body.opcode(place.user) != Opcode::Phi {
                if self.solution.reached.contains(block) {
                    self.enqueue(place.user);
                }
            } else if self.solution.taken.contains(&(self.body.use_block(place), block)) {
                self.deliver(place);
            }
        }
    }

    fn possible_targets(&self, terminator: Op) -> SmallVec<[Block; 2]> {
        let (opcode, targets) = (self.body.opcode(terminator), self.body.op_blocks(terminator));
        if !matches!(opcode, Opcode::CondBr | Opcode::Switch | Opcode::IndirectBr) {
            return targets.into();
        }
        let state = self.solution.state(self.lattice(), self.body.operand(terminator, 0));
        match (opcode, &state.extent) {
            // To branch on these is undefined.
            (_, Extent::Empty | Extent::Undef) => SmallVec::new(),
            (Opcode::CondBr, &Extent::Constant(Value::TRUE)) => targets[..1].into(),
            (Opcode::CondBr, &Extent::Constant(Value::FALSE)) => targets[1..].into(),
            (Opcode::IndirectBr, &Extent::Constant(address)) => {
                let named = self.scope.addressed_block(address);
                targets
                    .iter()
                    .copied()
                    .filter(|&it| named.is_none_or(|named| named == it))
                    .collect()
            }
            (Opcode::Switch, _) => {
                self.possible_cases(terminator, &state).unwrap_or(targets.into())
            }
            _ => targets.into(),
        }
    }

    fn possible_cases(&self, switch: Op, state: &State) -> Option<SmallVec<[Block; 2]>> {
        let ty = self.body.ty(self.body.operand(switch, 0));
        let range = self.lattice().range(state, ty).filter(|range| !range.is_full())?;
        let is_possible =
            |case| self.scope.context.as_int(case).is_some_and(|it| range.contains(it));
        let cases = self.body.pairs(switch).skip(1);
        let mut targets: SmallVec<[Block; 2]> =
            cases.filter(|case| is_possible(case.0)).map(|case| case.1).collect();
        let members: Int = range.upper() - range.lower();
        if members.to_u64() != Some(targets.len() as u64) {
            targets.push(self.body.op_blocks(switch)[0]);
        }
        Some(targets)
    }
}
