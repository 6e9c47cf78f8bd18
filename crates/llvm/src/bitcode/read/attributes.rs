//! Groups of attributes, and the lists that are made of them.

use foldwright_ir::{Alignment, Symbol};
use rustc_hash::FxHashMap;

use super::container::Container;
use super::stream::{Record, bytes_of};
use super::{Reader, Result, fail};
use crate::bitcode::codes::{
    FUNCTION_PLACE, MEMORY_VERSION_SHIFT, attribute, block, minor, unfolded,
};
use crate::module::{Attribute, AttributeKind, AttributeSetId, MemoryEffects};
use crate::text::keywords::ASYNCHRONOUS_UNWIND_TABLE;
use crate::upgrade::old_memory_attribute;

/// A list has a place for each parameter up to its last with an attribute.
const LAST_PLACE: u64 = 1 << 16;
const NO_CAPTURE: u64 = 11;
/// The first version whose `memory(...)` has the targets' own locations.
const TARGET_MEMORY_SINCE: u32 = 22;

/// The keyword of a function's attribute that may be one from before `memory(...)`.
fn old_keyword(code: u64) -> Option<&'static str> {
    match code {
        45 => Some("argmemonly"),
        49 => Some("inaccessiblememonly"),
        50 => Some("inaccessiblemem_or_argmemonly"),
        _ => AttributeKind::from_code(code).map(AttributeKind::keyword),
    }
}

/// A location that the writer did not know was then part of "other" memory.
fn memory_effects(stored: u64, knows_targets: bool) -> u64 {
    let (bits, other) = match stored >> MEMORY_VERSION_SHIFT {
        0 => (stored & 0xf, stored >> 4 & 3),
        _ if knows_targets => return stored & MemoryEffects::all().bits(),
        _ => (stored & 0x3f, stored >> 6 & 3),
    };
    let known = if stored >> MEMORY_VERSION_SHIFT == 0 { 0xf } else { 0x3f };
    bits | (other * MemoryEffects::READ.bits()) & !known
}

fn numbered(kind: AttributeKind, stored: u64, knows_targets: bool) -> Option<u64> {
    match kind {
        AttributeKind::Memory => Some(memory_effects(stored, knows_targets)),
        AttributeKind::Captures => {
            let is_whole = |pair: u64| stored >> (2 * pair) & 3 != 2;
            u8::try_from(stored)
                .ok()
                .filter(|_| (0..4).all(is_whole))
                .map(|it| it.rotate_left(4).into())
        }
        AttributeKind::Align | AttributeKind::AlignStack => {
            Some(stored).filter(|&it| it == Alignment::of(it).bytes())
        }
        AttributeKind::UwTable => {
            Some(stored).filter(|it| (1..=ASYNCHRONOUS_UNWIND_TABLE).contains(it))
        }
        AttributeKind::NoFpClass => Some(stored).filter(|it| (1..1 << 10).contains(it)),
        AttributeKind::AllocKind => Some(stored).filter(|it| (1..1 << 6).contains(it)),
        AttributeKind::AllocSize => Some(stored).filter(|it| it >> 32 != it & u64::from(u32::MAX)),
        AttributeKind::VScaleRange => Some(stored),
        _ => Some(stored).filter(|&it| it != 0 && kind.takes_number()),
    }
}

impl Reader<'_> {
    pub fn read_attributes(&mut self, container: &Container<'_>) -> Result<()> {
        let knows_targets = container.llvm_version().is_none_or(|it| it >= TARGET_MEMORY_SINCE);
        let (mut groups, mut lists) = (FxHashMap::default(), Vec::new());
        for span in container.blocks(block::ATTRIBUTE_GROUPS) {
            self.stream.records(span, |record| {
                if record.code == minor::ATTRIBUTE_GROUP {
                    groups.insert(record.number()?, self.group(record, knows_targets)?);
                }
                Ok(())
            })?;
        }
        let mut room = self.stream.bytes.len() + LAST_PLACE as usize;
        for span in container.blocks(block::ATTRIBUTE_LISTS) {
            self.stream.records(span, |record| {
                let mut sets = Vec::new();
                for id in record.rest() {
                    let &(place, set) =
                        groups.get(id).ok_or("there is no such group of attributes")?;
                    sets.resize(sets.len().max(place + 1), AttributeSetId::EMPTY);
                    sets[place] = set;
                }
                room = room
                    .checked_sub(sets.len() / 8)
                    .ok_or("the lists of attributes are too long for the file")?;
                lists.push(self.module.attributes.list(&sets));
                Ok(())
            })?;
        }
        self.attribute_lists = lists;
        Ok(())
    }

    /// The position of a group in a list, and its attributes.
    fn group(
        &self,
        record: &mut Record<'_>,
        knows_targets: bool,
    ) -> Result<(usize, AttributeSetId)> {
        let place = match record.number()? {
            FUNCTION_PLACE => 0,
            place @ ..=LAST_PLACE => place as usize + 1,
            _ => {
                return fail(format!("only the first {LAST_PLACE} parameters can have attributes"));
            }
        };
        let (mut attributes, mut memory) = (Vec::new(), MemoryEffects::all());
        while record.has_more() {
            if let (0, &[form, code, ..]) = (place, record.rest())
                && form == attribute::FLAG.into()
                && let Some(allowed) =
                    old_keyword(code).and_then(|it| old_memory_attribute(it.as_bytes()))
            {
                memory &= allowed;
                record.take(2)?;
            } else {
                attributes.push(self.attribute(record, knows_targets)?);
            }
        }
        attributes.extend(
            (!memory.is_all()).then_some(Attribute::Number(AttributeKind::Memory, memory.bits())),
        );
        Ok((place, self.module.attribute_set(&attributes)))
    }

    fn terminated_text(&self, record: &mut Record<'_>) -> Result<Symbol> {
        let length = record.rest().iter().take_while(|&&it| it != 0).count();
        Ok(self.module.context.symbol(&bytes_of(&record.take(length as u64 + 1)?[..length])))
    }

    fn attribute(&self, record: &mut Record<'_>, knows_targets: bool) -> Result<Attribute> {
        let form = record.at_most(attribute::RANGES.into())? as u32;
        if let attribute::KEY | attribute::KEY_AND_VALUE = form {
            let key = self.terminated_text(record)?;
            let value = if form == attribute::KEY {
                self.module.context.symbol(b"")
            } else {
                self.terminated_text(record)?
            };
            return Ok(Attribute::Text(key, value));
        }
        let code = record.number()?;
        if (form, code) == (attribute::FLAG, NO_CAPTURE) {
            return Ok(Attribute::Number(AttributeKind::Captures, 0));
        }
        let kind =
            AttributeKind::from_code(code).ok_or_else(|| format!("unknown attribute {code}"))?;
        let found = match (form, kind) {
            (attribute::FLAG, AttributeKind::UwTable) => {
                Some(Attribute::Number(kind, ASYNCHRONOUS_UNWIND_TABLE))
            }
            (attribute::FLAG, _) if kind < AttributeKind::ByRef => Some(Attribute::Flag(kind)),
            (attribute::NUMBER, _) => numbered(kind, record.number()?, knows_targets)
                .map(|it| Attribute::Number(kind, it)),
            (attribute::TYPE, _) if kind.takes_type() => {
                Some(Attribute::Type(kind, self.ty(record.number()?)?))
            }
            (attribute::RANGE, AttributeKind::Range) => {
                let width = record.width()?;
                let (lower, upper) = record.range(width)?;
                (lower != upper || lower.is_zero()).then_some(Attribute::Range(lower, upper))
            }
            (attribute::RANGES, AttributeKind::Initializes) => {
                let (count, width) = (record.number()?, record.number()?);
                let bounds: Vec<i64> =
                    record.take(count.saturating_mul(2))?.iter().map(|&it| unfolded(it)).collect();
                let is_sound = width == 64
                    && count > 0
                    && bounds.is_sorted_by(|earlier, later| earlier < later);
                is_sound.then(|| {
                    Attribute::Initializes(bounds.chunks(2).map(|it| (it[0], it[1])).collect())
                })
            }
            _ => None,
        };
        found.ok_or_else(|| format!("the attribute '{}' is malformed", kind.keyword()).into())
    }
}
