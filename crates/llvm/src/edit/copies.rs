//! Copies a run of instructions, with their debug records, to another place in the function.

use foldwright_ir::{Body, Op, Position, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The copy that stands for each value that has one.
#[derive(Default)]
pub struct Copies(FxHashMap<Value, Value>);

impl Copies {
    pub fn insert(&mut self, original: Value, copy: Value) {
        self.0.insert(original, copy);
    }

    /// The copy of `value`, or else `value` itself.
    pub fn of(&self, value: Value) -> Value {
        self.0.get(&value).copied().unwrap_or(value)
    }

    /// Puts a copy of `op` before `next`, with the copies of its operands.
    pub fn copy(&mut self, body: &mut Body, op: Op, next: Op) -> Op {
        self.copy_records(body, op, next);
        let operands: SmallVec<[Value; 4]> =
            body.operands(op).iter().map(|&it| self.of(it)).collect();
        let copy = body.create_like(op, &operands);
        body.place(copy, Position::Before(next));
        if let Some(result) = body.first_result(op) {
            body.derive_name(body.result(copy), result, "");
            self.insert(result, body.result(copy));
        }
        copy
    }

    /// Puts copies of the debug records that precede `op` before `next`.
    pub fn copy_records(&self, body: &mut Body, op: Op, next: Op) {
        let records: Vec<_> =
            body.records_before(op).map(|(_, contents)| contents.clone()).collect();
        for mut record in records {
            let address = record.assignment.as_mut().map(|it| &mut it.address);
            record.values.iter_mut().chain(address).for_each(|value| *value = self.of(*value));
            body.add_record(next, record);
        }
    }
}
