//! Keeps a debugger's view of the variables in a stack slot that is promoted or split.

use foldwright_ir::{Body, DebugRecord, MetadataId, Record, RecordKind, Value};
use smallvec::{SmallVec, smallvec};

use super::debug_expression::{DebugExpression, Fragment, adding};
use crate::Scope;
use crate::module::dwarf;

/// Each variable costs a record at every store, so only this many of one slot are followed.
const MOST_VARIABLES: usize = 16;
/// How many qualifiers and type names are looked through for a variable's size.
const DEEPEST_TYPE: usize = 32;

/// A new stack slot that holds some bytes of an old one.
#[derive(Clone, Copy)]
pub struct SlotPart {
    pub slot: Value,
    pub offset: u64,
    pub bytes: u64,
}

impl Scope<'_> {
    /// Erases the records that rest on a slot's address. Returns its declarations, as the models
    /// that [`Self::value_record`] takes.
    pub fn take_declarations(&self, body: &mut Body, slot: Value) -> SmallVec<[DebugRecord; 1]> {
        let mut declarations = SmallVec::new();
        for (record, mut contents) in records_on(body, slot) {
            if contents.kind == RecordKind::Declare || self.reads_through(&contents) {
                body.erase_record(record);
            }
            if contents.kind == RecordKind::Declare && declarations.len() < MOST_VARIABLES {
                contents.location = self.location_without_line(contents.location);
                declarations.push(contents);
            }
        }
        declarations
    }

    fn reads_through(&self, record: &DebugRecord) -> bool {
        self.expression_of(record).is_some_and(|it| it.program.first() == Some(&dwarf::OP_DEREF))
    }

    fn expression_of(&self, record: &DebugRecord) -> Option<DebugExpression> {
        DebugExpression::read(self.module, record.expression?)
    }

    /// The record that says that the slot of `declaration` now holds `value`.
    pub fn value_record(
        &self,
        body: &Body,
        declaration: &DebugRecord,
        value: Value,
    ) -> DebugRecord {
        let ty = body.ty(value);
        let is_whole = self.expression_of(declaration).is_some_and(|it| match *it.program {
            [] => {
                let wanted =
                    it.fragment.map(|it| it.bits).or(self.variable_bits(declaration.variable));
                let held = self.module.alloc_size(ty).map(|bytes| bytes.saturating_mul(8));
                wanted.zip(held).is_none_or(|(wanted, held)| wanted <= held)
            }
            [dwarf::OP_DEREF] => true,
            _ => false,
        });
        let value = if is_whole { value } else { self.context.poison(ty) };
        DebugRecord { kind: RecordKind::Value, values: smallvec![value], ..declaration.clone() }
    }

    /// Replaces each record of a variable in `slot` by one for each part that holds some of it.
    pub fn split_declarations(
        &self,
        body: &mut Body,
        slot: Value,
        parts: impl DoubleEndedIterator<Item = SlotPart> + Clone,
    ) {
        let is_declaration = |(_, it): &(Record, DebugRecord)| it.kind == RecordKind::Declare;
        let declarations = records_on(body, slot).into_iter().filter(is_declaration);
        for (record, contents) in declarations.take(MOST_VARIABLES) {
            body.erase_record(record);
            for part in parts.clone().rev() {
                if let Some(expression) = self.expression_for_part(&contents, &part) {
                    let expression = Some(expression.intern(self.module));
                    let values = smallvec![part.slot];
                    body.add_record_after(
                        record,
                        DebugRecord { values, expression, ..contents.clone() },
                    );
                }
            }
        }
    }

    fn expression_for_part(
        &self,
        record: &DebugRecord,
        part: &SlotPart,
    ) -> Option<DebugExpression> {
        let old = self.expression_of(record)?;
        let (start, rest) = match &*old.program {
            [dwarf::OP_PLUS_UCONST, start, rest @ ..] => (*start, rest),
            rest => (0, rest),
        };
        let into_part = start.saturating_sub(part.offset);
        let mut program = adding(i64::try_from(into_part).ok().filter(|_| into_part < part.bytes)?);
        if !rest.is_empty() {
            // The slot holds no more than what the variable is found by.
            program.extend_from_slice(rest);
            return (start >= part.offset).then_some(DebugExpression { program, ..old });
        }
        let variable_bits = self.variable_bits(record.variable);
        let described = (old.fragment)
            .unwrap_or(Fragment { offset: 0, bits: variable_bits.unwrap_or(u64::MAX) });
        let skipped = part.offset.saturating_sub(start).checked_mul(8)?;
        let bits =
            described.bits.checked_sub(skipped)?.min((part.bytes - into_part).checked_mul(8)?);
        let fragment = Fragment { offset: described.offset.checked_add(skipped)?, bits };
        let fragment = (Some(bits) != variable_bits).then_some(fragment);
        (bits > 0).then_some(DebugExpression { program, fragment, ..old })
    }

    /// The size that a variable's type states.
    fn variable_bits(&self, variable: MetadataId) -> Option<u64> {
        let base = |&ty: &MetadataId| self.debug_field(ty, "baseType").link();
        std::iter::successors(self.debug_field(variable, "type").link(), base)
            .take(DEEPEST_TYPE)
            .find_map(|ty| {
                let size = self.debug_field(ty, "size");
                size.number()
                    .or_else(|| self.module.metadata_int(size)?.to_u64())
                    .filter(|&it| it > 0)
            })
    }
}

/// The records whose one value is `slot`.
fn records_on(body: &Body, slot: Value) -> SmallVec<[(Record, DebugRecord); 1]> {
    let with_contents = |record| Some((record, body.record(record)?.clone()));
    let records = body.records_of(slot).into_iter().filter_map(with_contents);
    records.filter(|(_, contents)| *contents.values == [slot]).collect()
}
