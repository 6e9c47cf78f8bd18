//! Applies a rule to constants that differ from lane to lane.
//!
//! A rule holds lane by lane, so it applies if it does in each lane, and builds the same
//! operations in all of them.

use foldwright_ir::{Flags, Predicate};
use foldwright_num::Int;
use foldwright_rules::{Class, Query, Register, Rule};

use super::plan::{Bindings, Plan, Planned, plan};
use crate::eval::{FloatEnvironment, Lane, LaneType};

/// The lanes of each matched constant that is no splat. All have as many.
pub(super) type Varying = [(Register, Vec<Lane>)];

struct OneLane<'a, B> {
    whole: &'a B,
    varying: &'a Varying,
    index: usize,
}

/// The right side for all the lanes. Where a matched constant is poison the root is too, and any
/// result will do.
pub(super) fn plan_each_lane(
    rule: &Rule,
    whole: &impl Bindings,
    varying: &Varying,
) -> Option<Plan> {
    let is_poison = |index: usize| varying.iter().any(|(_, lanes)| lanes[index].is_poison());
    let plan_lane = |index| match is_poison(index) {
        true => Some(None),
        false => plan(rule, &OneLane { whole, varying, index }).map(Some),
    };
    let plans: Vec<Option<Plan>> = (0..varying[0].1.len()).map(plan_lane).collect::<Option<_>>()?;
    let mut merged = plans.iter().flatten().next()?.clone();
    let divides = merged
        .steps
        .iter()
        .any(|it| matches!(it, Planned::Operation { opcode, .. } if opcode.is_division()));
    for (index, step) in merged.steps.iter_mut().enumerate() {
        let in_lanes = plans.iter().map(|plan| plan.as_ref().map(|plan| &plan.steps[index]));
        match step {
            Planned::Operation { flags, predicate, .. } => {
                for other in in_lanes.flatten() {
                    let Planned::Operation { flags: theirs, predicate: same, .. } = other else {
                        return None;
                    };
                    (same == predicate).then(|| *flags &= *theirs)?;
                }
            }
            Planned::Constant { lane: first, class, is_scalar } => {
                let constants = in_lanes.map(|step| match step {
                    Some(Planned::Constant { lane, .. }) => Some(lane),
                    _ => None,
                });
                if constants.clone().flatten().all(|lane| lane == first) {
                    continue;
                }
                // Poison could make a division undefined, where another lane's constants cannot.
                let filler = if divides { &*first } else { &Lane::Poison };
                let lanes = constants.map(|lane| lane.unwrap_or(filler).clone()).collect();
                *step = (!*is_scalar).then_some(Planned::Vector { lanes, class: *class })?;
            }
            Planned::Matched(_) | Planned::Vector { .. } => {}
        }
    }
    Some(merged)
}

impl<B: Bindings> Bindings for OneLane<'_, B> {
    fn constant(&self, register: Register) -> Option<Lane> {
        match self.varying.iter().find(|(at, _)| *at == register) {
            Some((_, lanes)) => Some(lanes[self.index].clone()),
            None => self.whole.constant(register),
        }
    }

    fn flags(&self, register: Register) -> Flags {
        self.whole.flags(register)
    }

    fn predicate(&self, register: Register) -> Option<Predicate> {
        self.whole.predicate(register)
    }

    fn lane_type(&self, rule: &Rule, class: Class) -> Option<LaneType> {
        self.whole.lane_type(rule, class)
    }

    fn environment(&self) -> FloatEnvironment {
        self.whole.environment()
    }

    fn ask(&self, query: Query, registers: [Register; 2]) -> Int {
        self.whole.ask(query, registers)
    }
}
