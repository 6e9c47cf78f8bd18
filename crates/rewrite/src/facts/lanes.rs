//! Follows lanes through the operations that move them.

use foldwright_ir::{Detail, Op, Opcode, Value};
use smallvec::SmallVec;

use super::Facts;

/// The lanes of a longer vector are not followed one by one.
pub const MOST_LANES_FOLLOWED: u32 = 16;

/// A scalar, one lane of a vector, or all its lanes.
type Source = (Value, Option<u32>);

impl<'a> Facts<'a> {
    /// The facts of one lane of vectors, or of them all. Nothing is assumed, since an assumption
    /// holds of each lane on its own.
    pub fn of_lane(&self, lane: Option<u32>) -> Self {
        Self { lane, ..self.before(self.at) }
    }

    /// For a constant vector, its part in the lane that these facts are of.
    #[inline]
    pub(super) fn in_lane(&self, value: Value) -> Value {
        let context = self.body.context();
        let lane =
            self.lane.filter(|_| value.is_constant() && context.is_vector(self.body.ty(value)));
        lane.and_then(|lane| context.element(value, lane.into())).unwrap_or(value)
    }

    /// The values that an element or shuffle operation takes its lanes from, each with the facts of
    /// the lane that it gives. Poison is left out.
    pub(super) fn lane_sources(&self, op: Op) -> impl Iterator<Item = (Value, Facts<'a>)> {
        let (body, context) = (self.body, self.body.context());
        let mut sources = SmallVec::<[Source; 4]>::new();
        let count =
            context.fixed_lanes(body.result_type(op)).filter(|&it| it <= MOST_LANES_FOLLOWED);
        // A scalar that is made from a vector has none of its lanes.
        let own = self.lane.filter(|&lane| Some(lane) < context.fixed_lanes(body.result_type(op)));
        match (own, count) {
            (None, Some(count)) => {
                (0..count).for_each(|lane| self.add_sources(op, Some(lane), &mut sources))
            }
            _ => self.add_sources(op, own, &mut sources),
        }
        let placed = sources.into_iter().map(|(value, lane)| (value, self.of_lane(lane)));
        placed.filter(move |(value, facts)| !context.is_poison(facts.in_lane(*value)))
    }

    fn add_sources(&self, op: Op, lane: Option<u32>, sources: &mut SmallVec<[Source; 4]>) {
        let (body, context) = (self.body, self.body.context());
        let operands = body.operands(op);
        let count = context.fixed_lanes(body.ty(operands[0]));
        let position =
            |index| Some(context.as_int(index)?.to_u32_saturating()).filter(|&it| Some(it) < count);
        let mut add = |source| {
            if !sources.contains(&source) {
                sources.push(source);
            }
        };
        match (body.opcode(op), body.detail(op), operands) {
            (Opcode::ExtractElement, _, &[vector, index]) => add((vector, position(index))),
            (Opcode::InsertElement, _, &[vector, scalar, index]) => {
                let is_inserted = position(index).zip(lane).map(|(place, lane)| place == lane);
                if is_inserted != Some(true) {
                    add((vector, lane));
                }
                if is_inserted != Some(false) {
                    add((scalar, None));
                }
            }
            (Opcode::ShuffleVector, Detail::Mask(mask), _)
                if let Some((count, lane)) = count.zip(lane) =>
            {
                let index = context.indices(mask)[lane as usize];
                if index != Detail::POISON_LANE {
                    add((operands[(index / count) as usize], Some(index % count)));
                }
            }
            _ => operands.iter().take(2).for_each(|&operand| add((operand, None))),
        }
    }
}
