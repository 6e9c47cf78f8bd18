//! LLVM's debug records.
//!
//! A record sits between two operations and is kept by the later one. It is never a use, so `-g`
//! cannot change the code; a reverse index keeps it true when its value is replaced or erased.

use std::iter::successors;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Block, Body, Op, Value};
use crate::{MetadataId, Opcode};

/// A debug record of one body.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Record(u32);
entity_impl!(Record, "record");

/// Which `#dbg_...` a record is.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum RecordKind {
    Value,
    Declare,
    DeclareValue,
    Assign,
    Label,
}

/// What only a `#dbg_assign` has.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Assignment {
    pub id: MetadataId,
    pub address: Value,
    pub address_expression: MetadataId,
}

/// The contents of a debug record.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct DebugRecord {
    pub kind: RecordKind,
    /// One value, or those of a `!DIArgList`; none for a label. A node such as `!{}` in a value's
    /// place is a metadata constant.
    pub values: SmallVec<[Value; 2]>,
    /// Whether `values` is written as a `!DIArgList`.
    pub is_list: bool,
    /// The variable, or the label.
    pub variable: MetadataId,
    /// Only a label has none.
    pub expression: Option<MetadataId>,
    pub assignment: Option<Box<Assignment>>,
    pub location: MetadataId,
}

impl DebugRecord {
    fn mentions(&mut self) -> impl Iterator<Item = &mut Value> {
        self.values.iter_mut().chain(self.assignment.as_mut().map(|it| &mut it.address))
    }
}

#[derive(Clone)]
struct Entry {
    /// An erased record stays in its list, so that a record need not know who keeps it.
    contents: Option<DebugRecord>,
    next: PackedOption<Record>,
}

/// `last` may lag behind records that were inserted after it.
#[derive(Clone, Copy)]
struct List {
    first: Record,
    last: Record,
}

#[derive(Clone, Default)]
pub(super) struct Records {
    entries: PrimaryMap<Record, Entry>,
    before: SecondaryMap<Op, Option<List>>,
    /// Records after the last operation of a block whose terminator is being replaced.
    trailing: FxHashMap<Block, List>,
    /// May also list records that are erased, or that no longer mention the value.
    by_value: FxHashMap<Value, SmallVec<[Record; 2]>>,
}

impl Records {
    fn chain(&self, first: Option<Record>) -> impl Iterator<Item = Record> {
        successors(first, |&record| self.entries[record].next.expand())
    }

    fn joined(&mut self, front: Option<List>, back: Option<List>) -> Option<List> {
        let (Some(front), Some(back)) = (front, back) else { return front.or(back) };
        let end = self.chain(Some(front.last)).last().unwrap_or(front.last);
        self.entries[end].next = back.first.into();
        Some(List { first: front.first, last: back.last })
    }

    fn store(&mut self, record: Record, mut contents: DebugRecord) {
        for &mut value in contents.mentions().filter(|value| !value.is_constant()) {
            self.by_value.entry(value).or_default().push(record);
        }
        self.entries[record].contents = Some(contents);
    }

    fn add(&mut self, contents: DebugRecord) -> List {
        let record = self.entries.push(Entry { contents: None, next: None.into() });
        self.store(record, contents);
        List { first: record, last: record }
    }
}

impl Body {
    /// Whether the body has ever had a debug record.
    #[inline]
    pub fn has_records(&self) -> bool {
        self.debug.is_some()
    }

    fn records_mut(&mut self) -> &mut Records {
        self.debug.get_or_insert_default()
    }

    /// The contents of a record, unless it is erased.
    pub fn record(&self, record: Record) -> Option<&DebugRecord> {
        self.debug.as_ref()?.entries[record].contents.as_ref()
    }

    /// The records just before an operation, in order.
    #[inline]
    pub fn records_before(&self, op: Op) -> impl Iterator<Item = (Record, &DebugRecord)> {
        self.debug.iter().flat_map(move |records| {
            let chain = records.chain(records.before[op].map(|list| list.first));
            chain.filter_map(|record| Some((record, records.entries[record].contents.as_ref()?)))
        })
    }

    /// The records that mention a value, in the order that they were made.
    pub fn records_of(&self, value: Value) -> SmallVec<[Record; 2]> {
        let listed = self.debug.as_ref().and_then(|records| records.by_value.get(&value));
        let mut found = listed.cloned().unwrap_or_default();
        found.retain(|record| {
            self.record(*record).is_some_and(|contents| {
                contents.values.contains(&value)
                    || contents.assignment.as_ref().is_some_and(|it| it.address == value)
            })
        });
        found.sort_unstable_by_key(|record| record.0);
        found.dedup();
        found
    }

    /// Adds a record just before an operation, after any that are there. The operation is no phi.
    pub fn add_record(&mut self, before: Op, contents: DebugRecord) -> Record {
        let records = self.records_mut();
        let added = records.add(contents);
        records.before[before] = records.joined(records.before[before], Some(added));
        added.first
    }

    /// Adds a record before an operation that is no phi, and before any records that are there.
    pub fn add_first_record(&mut self, before: Op, contents: DebugRecord) {
        let records = self.records_mut();
        let added = records.add(contents);
        records.before[before] = records.joined(Some(added), records.before[before]);
    }

    /// Adds a record just after another, which may be erased.
    pub fn add_record_after(&mut self, previous: Record, contents: DebugRecord) -> Record {
        let records = self.records_mut();
        let record = records.add(contents).first;
        records.entries[record].next = records.entries[previous].next;
        records.entries[previous].next = record.into();
        record
    }

    /// Replaces the contents of a record.
    pub fn set_record(&mut self, record: Record, contents: DebugRecord) {
        self.records_mut().store(record, contents);
    }

    /// Erases a record.
    pub fn erase_record(&mut self, record: Record) {
        self.records_mut().entries[record].contents = None;
    }

    /// Makes the records that mention `old` mention `new`.
    #[inline]
    pub fn retarget_records(&mut self, old: Value, new: Value) {
        let Some(records) = &mut self.debug else { return };
        for record in records.by_value.remove(&old).unwrap_or_default() {
            let mentions = records.entries[record].contents.iter_mut().flat_map(|it| it.mentions());
            mentions.filter(|value| **value == old).for_each(|value| *value = new);
            if !new.is_constant() {
                records.by_value.entry(new).or_default().push(record);
            }
        }
    }

    /// Makes the records that mention `value` say that it is gone.
    #[inline]
    pub fn kill_records(&mut self, value: Value) {
        if self.debug.as_ref().is_some_and(|records| records.by_value.contains_key(&value)) {
            self.retarget_records(value, self.context.poison(self.ty(value)));
        }
    }

    /// Hands the records before `op`, which is about to leave its block, to what follows it.
    #[inline]
    pub(super) fn pass_records_on(&mut self, op: Op) {
        let Some(list) = self.debug.as_ref().and_then(|records| records.before[op]) else { return };
        let (block, next) = (self.block_of(op), self.next_op(op));
        let records = self.records_mut();
        records.before[op] = None;
        if let Some(next) = next {
            records.before[next] = records.joined(Some(list), records.before[next]);
        } else {
            let trailing = records.trailing.remove(&block);
            let joined = records.joined(Some(list), trailing);
            records.trailing.extend(joined.map(|joined| (block, joined)));
        }
    }

    /// Moves the records that follow `op`, which was just placed, in front of it.
    #[inline]
    pub(super) fn adopt_records(&mut self, op: Op) {
        if self.debug.is_none() || self.opcode(op) == Opcode::Phi || self.opcode(op).is_pad() {
            return;
        }
        let (block, next) = (self.block_of(op), self.next_op(op));
        let records = self.records_mut();
        let adopted = match next {
            Some(next) => records.before[next].take(),
            None => records.trailing.remove(&block),
        };
        if adopted.is_some() {
            records.before[op] = records.joined(adopted, records.before[op]);
        }
    }

    /// Erases the records that are left in a block with no operation.
    pub(super) fn drop_trailing_records(&mut self, block: Block) {
        let Some(records) = &mut self.debug else { return };
        let mut cursor = records.trailing.remove(&block).map(|list| list.first);
        while let Some(record) = cursor {
            records.entries[record].contents = None;
            cursor = records.entries[record].next.expand();
        }
    }
}
