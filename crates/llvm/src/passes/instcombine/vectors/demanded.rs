//! Makes poison of the lanes that nothing reads, and drops the work that went into them.
//!
//! A value is edited in place only if all its users are known to ignore the lanes that change.

use foldwright_ir::{Op, Opcode, Value};
use foldwright_rewrite::Change;

use super::masks::{POISON, Shuffle, defined};
use super::site::Site;
use crate::analysis::Step;

/// How many instructions deep the demand is passed.
const DEEPEST: u32 = 10;
/// A vector with more users is taken to be read whole.
const MOST_USERS: usize = 16;

/// A bit for each lane.
type Lanes = u128;

fn first_lanes(count: u32) -> Lanes {
    Lanes::MAX >> (Lanes::BITS - count)
}

fn has(lanes: Lanes, lane: u32) -> bool {
    lanes >> lane & 1 == 1
}

fn lanes_where(count: u32, test: impl Fn(u32) -> bool) -> Lanes {
    (0..count).filter(|&lane| test(lane)).fold(0, |lanes, lane| lanes | 1 << lane)
}

/// The same bits of a vector, as `to` lanes and not `from`. A lane is in the set if any of it was.
fn rescaled(lanes: Lanes, from: u32, to: u32) -> Lanes {
    lanes_where(to, |lane| {
        (lane * from / to..((lane + 1) * from).div_ceil(to)).any(|it| has(lanes, it))
    })
}

/// What is found of a vector: a value that serves as well, and the lanes that are poison.
type Trimmed = (Value, Lanes);

/// `shufflevector (insertelement v, x, 3), <0, 1>` --> `shufflevector v, <0, 1>`
pub(super) fn drop_unused_lanes(site: &mut Site) -> Option<Change> {
    let (result, edits) = (site.result(), site.body().edits());
    let (value, _) = site.trim_result(site.op, first_lanes(site.lanes(result)?), 0);
    (value != result || site.body().edits() != edits).then_some(Change::Replace(value))
}

/// `extractelement (add v, <1, 2>), 1` --> `extractelement (add v, <poison, 2>), 1`
pub(super) fn drop_unread_lanes(site: &mut Site) -> Option<Change> {
    let (vector, lane) = site.as_extraction(site.result())?;
    let (count, edits) = (site.lanes(vector)?, site.body().edits());
    let source = site.body().defining_op(vector)?;
    let read = site.lanes_read(vector).filter(|&it| it != first_lanes(count))?;
    debug_assert!(has(read, lane));
    let (value, _) = site.trim_result(source, read, 0);
    if value != vector {
        site.editor.body.kill_records(vector);
        site.editor.body.replace_all_uses(vector, value);
    }
    (site.body().edits() != edits).then_some(Change::Updated)
}

/// `masked.store(<1, 2>, p, <true, false>)` --> `masked.store(<1, poison>, p, <true, false>)`
pub(super) fn drop_masked_lanes(site: &mut Site) -> Option<Change> {
    let edits = site.body().edits();
    match site.scope.intrinsic_name(site.body(), site.op)? {
        "masked.load" | "masked.gather" => return drop_unused_lanes(site),
        "masked.store" | "masked.scatter" => {
            let [values, _, mask] = site.operands();
            let on = first_lanes(site.lanes(values)?) & !site.lanes_equal_to(mask, Value::FALSE);
            site.trim_argument(site.op, 0, on, 0);
            site.trim_argument(site.op, 1, on, 0);
        }
        _ => {}
    }
    (site.body().edits() != edits).then_some(Change::Updated)
}

impl Site<'_, '_, '_, '_> {
    /// The lanes of a vector that its users read, if they are all extractions and shuffles.
    fn lanes_read(&self, vector: Value) -> Option<Lanes> {
        let body = self.body();
        if body.use_count(vector) > MOST_USERS {
            return None;
        }
        body.uses(vector).try_fold(0, |read, place| {
            let user = body.first_result(place.user)?;
            let more = match self.as_shuffle(user) {
                Some(shuffle) => source_lanes(shuffle, Lanes::MAX)[place.index],
                None => 1 << self.as_extraction(user)?.1,
            };
            Some(read | more)
        })
    }

    fn lanes_equal_to(&self, vector: Value, scalar: Value) -> Lanes {
        let count = self.lanes(vector).filter(|_| vector.is_constant()).unwrap_or(0);
        lanes_where(count, |lane| self.scope.context.element(vector, lane.into()) == Some(scalar))
    }

    fn trim(&mut self, vector: Value, demand: Lanes, depth: u32) -> Trimmed {
        let Some(count) = self.lanes(vector) else { return (vector, 0) };
        if demand == 0 || self.scope.context.is_poison(vector) {
            return (self.poison_like(vector), first_lanes(count));
        }
        if vector.is_constant() {
            return self.trim_constant(vector, demand, count).unwrap_or((vector, 0));
        }
        match self.body().defining_op(vector) {
            Some(op) if depth < DEEPEST && self.is_private(vector) => {
                self.trim_result(op, demand, depth)
            }
            _ => (vector, 0),
        }
    }

    fn trim_constant(&self, vector: Value, demand: Lanes, count: u32) -> Option<Trimmed> {
        let mut lanes = self.scope.elements_of(vector).filter(|_| demand != first_lanes(count))?;
        let poison = self.poison_like(lanes[0]);
        (0..count).filter(|&it| !has(demand, it)).for_each(|it| lanes[it as usize] = poison);
        Some((self.constant_vector(&lanes), lanes_where(count, |it| lanes[it as usize] == poison)))
    }

    /// Returns the lanes of the operand that are poison.
    fn trim_operand(&mut self, op: Op, index: usize, demand: Lanes, depth: u32) -> Lanes {
        let (old, edits) = (self.body().operand(op, index), self.body().edits());
        let (new, poison) = self.trim(old, demand, depth + 1);
        if self.body().edits() != edits {
            self.editor.body.kill_records(old);
        }
        if new != old {
            self.editor.body.set_operand(op, index, new);
        }
        poison
    }

    /// As for an operand, but the call no longer promises that nothing is poison.
    fn trim_argument(&mut self, call: Op, index: usize, demand: Lanes, depth: u32) {
        let edits = self.body().edits();
        self.trim_operand(call, index, demand, depth);
        if self.body().edits() != edits {
            self.scope.drop_undefined_behaviour_annotations(self.editor.body, call);
        }
    }

    fn trim_result(&mut self, op: Op, demand: Lanes, depth: u32) -> Trimmed {
        let (result, opcode) = (self.body().result(op), self.body().opcode(op));
        let unchanged = |poison| Some((result, poison));
        let found = match opcode {
            Opcode::InsertElement => Some(self.trim_insertion(op, demand, depth)),
            Opcode::ShuffleVector => self.trim_shuffle(op, demand, depth),
            Opcode::Select => unchanged(self.trim_select(op, demand, depth)),
            Opcode::Gep => self.trim_address(op, demand, depth).and_then(unchanged),
            Opcode::Bitcast => self.trim_bitcast(op, demand, depth).and_then(unchanged),
            Opcode::FpTrunc | Opcode::FpExt => unchanged(self.trim_operand(op, 0, demand, depth)),
            Opcode::Call => self.trim_masked_read(op, demand, depth).and_then(unchanged),
            _ if opcode.is_binary() && !opcode.is_division() && !opcode.is_shift() => {
                let [left, right] = [0, 1].map(|side| self.trim_operand(op, side, demand, depth));
                unchanged(left & right)
            }
            _ => None,
        };
        match (found, self.lanes(result)) {
            (Some((_, poison)), Some(count)) if poison == first_lanes(count) => {
                (self.poison_like(result), poison)
            }
            _ => found.unwrap_or((result, 0)),
        }
    }

    fn trim_insertion(&mut self, op: Op, demand: Lanes, depth: u32) -> Trimmed {
        let result = self.body().result(op);
        let Some(insertion) = self.as_insertion(result) else {
            self.trim_operand(op, 0, demand, depth);
            return (result, 0);
        };
        let own: Lanes = 1 << insertion.lane;
        if let Some((source, lane)) = self.as_extraction(insertion.scalar)
            && demand == own
            && lane == insertion.lane
            && self.ty(source) == self.ty(result)
        {
            return (source, 0);
        }
        let poison = self.trim_operand(op, 0, demand & !own, depth);
        if demand & own == 0 {
            (self.body().operand(op, 0), poison)
        } else {
            (result, poison & !own)
        }
    }

    fn trim_shuffle(&mut self, op: Op, demand: Lanes, depth: u32) -> Option<Trimmed> {
        let shuffle = self.as_shuffle(self.body().result(op))?;
        let read = source_lanes(shuffle, demand);
        let poison = [0, 1].map(|side| self.trim_operand(op, side, read[side], depth));
        let shuffle = Shuffle { sources: self.body().leading_operands(op), ..shuffle };
        let entries = || (0..).zip(shuffle.mask.iter().copied());
        let stays = |(lane, entry)| lane == entry || !has(demand, lane);
        if shuffle.lanes() == shuffle.width && entries().all(stays) {
            return Some((shuffle.sources[0], 0));
        }
        let is_live = |lane, entry| {
            let (side, from) = shuffle.split(entry);
            entry != POISON && has(demand, lane) && !has(poison[side], from)
        };
        let mask =
            Vec::from_iter(entries().map(|(lane, it)| if is_live(lane, it) { it } else { POISON }));
        let trimmed = Shuffle { mask: &mask, ..shuffle };
        if depth == 0
            && let Some(insertion) = self.insertion_of_constant(op, trimmed)
        {
            return Some((insertion, 0));
        }
        if mask != shuffle.mask {
            self.editor.body.set_detail(op, self.mask_detail(&mask));
        }
        Some((shuffle.result, lanes_where(shuffle.lanes(), |it| mask[it as usize] == POISON)))
    }

    /// `shufflevector v, <poison, 7>, <0, 3>` --> `insertelement v, 7, 1`
    fn insertion_of_constant(&mut self, op: Op, shuffle: Shuffle<'_>) -> Option<Value> {
        let side = shuffle.sources.iter().position(|it| it.is_constant())?;
        let (taken, kept): (Vec<_>, Vec<_>) =
            defined(shuffle.mask).partition(|it| shuffle.split(it.1).0 == side);
        let &[(lane, entry)] = taken.as_slice() else { return None };
        let scalar =
            self.scope.context.element(shuffle.sources[side], shuffle.split(entry).1.into())?;
        let stay = kept.iter().all(|&(lane, entry)| shuffle.split(entry).1 == lane);
        (op == self.op && shuffle.lanes() == shuffle.width && stay)
            .then(|| self.insert(shuffle.sources[1 - side], scalar, lane))
    }

    fn trim_select(&mut self, op: Op, demand: Lanes, depth: u32) -> Lanes {
        self.trim_operand(op, 0, demand, depth);
        let [if_true, if_false] = [(1, Value::FALSE), (2, Value::TRUE)].map(|(arm, other)| {
            let unchosen = self.lanes_equal_to(self.body().operand(op, 0), other);
            self.trim_operand(op, arm, demand & !unchosen, depth)
        });
        if_true & if_false
    }

    fn trim_address(&mut self, op: Op, demand: Lanes, depth: u32) -> Option<Lanes> {
        let gep = self.scope.as_gep(self.body(), self.body().result(op))?;
        // The index of a field must be the same in every lane.
        if self.scope.gep_steps(gep).any(|step| matches!(step, Step::Field(_))) {
            return None;
        }
        let operands = 0..self.body().operands(op).len();
        Some(operands.fold(0, |poison, index| poison | self.trim_operand(op, index, demand, depth)))
    }

    fn trim_bitcast(&mut self, op: Op, demand: Lanes, depth: u32) -> Option<Lanes> {
        let (from, to) =
            (self.lanes(self.body().operand(op, 0))?, self.lanes(self.body().result(op))?);
        if from.max(to) % from.min(to) != 0 {
            return None;
        }
        let poison = self.trim_operand(op, 0, rescaled(demand, to, from), depth);
        Some(first_lanes(to) & !rescaled(!poison, from, to))
    }

    fn trim_masked_read(&mut self, call: Op, demand: Lanes, depth: u32) -> Option<Lanes> {
        let name = self.scope.intrinsic_name(self.body(), call)?;
        let mask = matches!(name, "masked.load" | "masked.gather")
            .then(|| self.body().operand(call, 1))?;
        let reading = first_lanes(self.lanes(mask)?) & !self.lanes_equal_to(mask, Value::FALSE);
        self.trim_argument(call, 0, reading, depth);
        self.trim_argument(call, 2, demand & !self.lanes_equal_to(mask, Value::TRUE), depth);
        Some(0)
    }
}

/// The lanes of each source that the demanded lanes of a shuffle come from.
fn source_lanes(shuffle: Shuffle<'_>, demand: Lanes) -> [Lanes; 2] {
    let mut read = [0; 2];
    for (_, entry) in defined(shuffle.mask).filter(|it| has(demand, it.0)) {
        let (side, lane) = shuffle.split(entry);
        read[side] |= 1 << lane;
    }
    read
}
