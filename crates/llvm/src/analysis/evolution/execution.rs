//! Runs the part of a loop that one value depends on, where that part starts from constants.

use foldwright_ir::{Op, Opcode, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::exact::{Exact, Predictor};
use super::{Evolution, Expr};
use crate::analysis::Loop;

/// How many trips of one loop are run, unless the user says otherwise.
pub const DEFAULT_EXECUTED_TRIPS: u32 = 1024;
/// The most values that may be needed on each trip.
const LARGEST_SLICE: usize = 256;
/// One function may evaluate as much as the full number of trips of this many operations, and of
/// one more for so many of its own.
const OPS_PER_FUNCTION: u64 = 1024;
const SIZE_PER_OP: u64 = 64;

/// The values that one value depends on, each in a slot.
#[derive(Default)]
struct Slice {
    /// What each is on the present trip, where that is known.
    slots: Vec<Option<Exact>>,
    /// Each operation, after those that it reads, with the slots of its result and its inputs.
    steps: Vec<(Op, usize, SmallVec<[usize; 3]>)>,
    /// The slot of each of the header's phis, and that of its next value.
    carried: Vec<(usize, usize)>,
    wanted: usize,
}

impl Slice {
    /// Runs one trip, and gives the wanted value.
    fn run_trip(&mut self, predictor: &Predictor<'_>) -> Option<&Exact> {
        for (op, result, inputs) in &self.steps {
            let inputs: Option<SmallVec<[&Exact; 3]>> =
                inputs.iter().map(|&input| self.slots[input].as_ref()).collect();
            let outcome = inputs.and_then(|inputs| predictor.run(*op, &inputs));
            self.slots[*result] = outcome;
        }
        self.slots[self.wanted].as_ref()
    }

    /// Takes the back edge. Returns whether the next trip can differ from this one.
    fn advance(&mut self) -> bool {
        let nexts: SmallVec<[Option<Exact>; 4]> =
            self.carried.iter().map(|&(_, next)| self.slots[next].clone()).collect();
        let mut has_changed = false;
        for (&(phi, _), next) in self.carried.iter().zip(nexts) {
            has_changed |= self.slots[phi] != next;
            self.slots[phi] = next;
        }
        has_changed
    }
}

impl Evolution<'_, '_> {
    /// The number of back edges before the first trip on which `condition` is not `staying`.
    pub(super) fn count_by_execution(
        &mut self,
        of: Loop,
        condition: Value,
        staying: bool,
    ) -> Option<u32> {
        let predictor = Predictor::new(self.scope, self.body);
        let mut slice = self.slice(&predictor, condition, of)?;
        for trip in 0..self.executed_trips {
            self.charge(&slice)?;
            if slice.run_trip(&predictor)?.as_int()?.is_one() != staying {
                return Some(trip);
            }
            if !slice.advance() {
                break;
            }
        }
        None
    }

    /// The constant that `value` is after `count` back edges.
    pub(super) fn execute_to(&mut self, value: Value, of: Loop, count: Expr) -> Option<Value> {
        let count = self.as_constant(count)?.to_u32_saturating();
        if count >= self.executed_trips {
            return None;
        }
        let predictor = Predictor::new(self.scope, self.body);
        let mut slice = self.slice(&predictor, value, of)?;
        for _ in 0..count {
            self.charge(&slice)?;
            slice.run_trip(&predictor);
            if !slice.advance() {
                break;
            }
        }
        predictor.write(slice.run_trip(&predictor)?)
    }

    /// Takes one trip from the function's allowance, which is apart from the work budget.
    fn charge(&mut self, slice: &Slice) -> Option<()> {
        let ops = OPS_PER_FUNCTION + self.body.size() as u64 / SIZE_PER_OP;
        self.executed += slice.slots.len() as u64;
        (self.executed <= ops * u64::from(self.executed_trips)).then_some(())
    }

    fn slice(&mut self, predictor: &Predictor<'_>, wanted: Value, of: Loop) -> Option<Slice> {
        let (body, header) = (self.body, self.forest.header(of));
        let (mut slice, mut slots) = (Slice::default(), FxHashMap::<Value, usize>::default());
        let (mut pending, mut carried) = (vec![wanted], Vec::new());
        while let Some(&value) = pending.last() {
            if slots.contains_key(&value) {
                pending.pop();
                continue;
            }
            if slots.len() + pending.len() > LARGEST_SLICE || !self.work.spend(1) {
                return None;
            }
            let slot = slots.len();
            let first = match body
                .defining_op(value)
                .filter(|_| self.forest.defines(body, of, value))
            {
                None => Some(predictor.read(value)?),
                Some(phi) if body.opcode(phi) == Opcode::Phi && body.block_of(phi) == header => {
                    let (start, next) = self.start_and_next(phi, of)?;
                    carried.push((slot, next));
                    pending.insert(0, next);
                    Some(predictor.read(start)?)
                }
                Some(op) => {
                    let inputs = predictor.inputs(op)?;
                    if let Some(&missing) = inputs.iter().find(|it| !slots.contains_key(it)) {
                        pending.push(missing);
                        continue;
                    }
                    slice.steps.push((op, slot, inputs.iter().map(|it| slots[it]).collect()));
                    None
                }
            };
            slots.insert(value, slot);
            slice.slots.push(first);
        }
        slice.carried = carried.into_iter().map(|(phi, next)| (phi, slots[&next])).collect();
        slice.wanted = slots[&wanted];
        Some(slice)
    }
}
