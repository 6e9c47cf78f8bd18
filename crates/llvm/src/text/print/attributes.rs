//! Attributes and their groups.

use super::printer::{Memo, Printer};
use crate::module::{Attribute, AttributeKind, AttributeSetId, Captures, MemoryEffects};
use crate::text::keywords::{
    ALLOCATION_KINDS, FloatClasses, Keyword, MEMORY_ACCESSES, SYNCHRONOUS_UNWIND_TABLE,
};

/// The keywords that make up `bits`; an earlier one takes its bits from those after it.
fn words_for(
    mut bits: u64,
    spellings: impl Iterator<Item = (u64, &'static str)>,
) -> impl Iterator<Item = &'static str> {
    let takes_bits = move |&(mask, _): &(u64, &str)| {
        let is_present = mask != 0 && bits & mask == mask;
        if is_present {
            bits &= !mask;
        }
        is_present
    };
    spellings.filter(takes_bits).map(|(_, word)| word)
}

impl Printer<'_> {
    /// Prints each attribute of a parameter or a result after a space.
    #[inline(always)]
    pub fn value_attributes(&mut self, set: AttributeSetId) {
        if set != AttributeSetId::EMPTY {
            self.memoized(Memo::AttributeSet, set.index(), |it| it.attribute_list(set, false));
        }
    }

    fn attribute_list(&mut self, set: AttributeSetId, is_in_group: bool) {
        for attribute in self.module.attributes.set(set).as_slice() {
            self.put(" ");
            self.attribute(attribute, is_in_group);
        }
    }

    /// Prints ` #N`, unless the set is empty.
    #[inline]
    pub fn group_reference(&mut self, set: AttributeSetId) {
        if set != AttributeSetId::EMPTY
            && let Some(&number) = self.survey.group_numbers.get(&set)
        {
            self.put(" #");
            self.small_number(number);
        }
    }

    /// Prints the comment that repeats a function's attributes, other than strings.
    pub fn attribute_comment(&mut self, set: AttributeSetId) {
        let attributes = self.module.attributes.set(set).as_slice();
        let shown = &attributes[..attributes.partition_point(|it| it.kind().is_some())];
        if !shown.is_empty() {
            self.put("; Function Attrs: ");
            self.separated(" ", shown, |it, attribute| it.attribute(attribute, false));
            self.put("\n");
        }
    }

    pub fn attribute_groups(&mut self) {
        self.put_if(!self.survey.groups.is_empty(), "\n");
        for &set in &self.survey.groups {
            self.put("attributes");
            self.group_reference(set);
            self.put(" = {");
            self.attribute_list(set, true);
            self.put(" }\n");
        }
    }

    fn attribute(&mut self, attribute: &Attribute, is_in_group: bool) {
        self.put(attribute.kind().map_or("", AttributeKind::keyword));
        match *attribute {
            Attribute::Flag(_) => {}
            Attribute::Type(_, ty) => {
                self.put("(");
                self.ty(ty);
                self.put(")");
            }
            Attribute::Number(AttributeKind::Align | AttributeKind::AlignStack, bytes)
                if is_in_group =>
            {
                self.put("=");
                self.number(bytes);
            }
            Attribute::Number(AttributeKind::Align, bytes) => {
                self.put(" ");
                self.number(bytes);
            }
            Attribute::Number(AttributeKind::UwTable, kind) => {
                self.put_if(kind == SYNCHRONOUS_UNWIND_TABLE, "(sync)");
            }
            Attribute::Number(kind, number) => {
                self.put("(");
                self.attribute_argument(kind, number);
                self.put(")");
            }
            Attribute::Range(ref lower, ref upper) => {
                self.put("(i");
                self.number(lower.width());
                self.put(" ");
                self.separated(", ", [lower, upper], |it, bound| bound.write_signed(&mut it.out));
                self.put(")");
            }
            Attribute::Initializes(ref ranges) => {
                self.put("(");
                self.separated(", ", ranges, |printer, &(lower, upper)| {
                    printer.put("(");
                    printer.number(lower);
                    printer.parenthesized(", ", upper);
                });
                self.put(")");
            }
            Attribute::Text(key, value) => {
                // Unlike other strings, a key keeps the bytes that are not ASCII.
                self.put("\"");
                self.escaped(self.context.text(key), |byte| {
                    byte >= b' ' && !b"\"\\".contains(&byte)
                });
                self.put("\"");
                self.labelled_string(
                    "=",
                    Some(value).filter(|&it| !self.context.text(it).is_empty()),
                );
            }
        }
    }

    fn attribute_argument(&mut self, kind: AttributeKind, number: u64) {
        let (upper, lower) = ((number >> 32) as u32, number as u32);
        match kind {
            AttributeKind::AllocSize if lower == u32::MAX => self.number(upper),
            AttributeKind::AllocSize | AttributeKind::VScaleRange => {
                self.separated(",", [upper, lower], Self::number);
            }
            AttributeKind::AllocKind => {
                let kinds = (0..).map(|bit| 1 << bit).zip(ALLOCATION_KINDS);
                self.put("\"");
                self.separated(",", words_for(number, kinds), Self::put);
                self.put("\"");
            }
            AttributeKind::NoFpClass => {
                let classes = FloatClasses::SPELLINGS.iter().map(|&(class, word)| (class.0, word));
                self.separated(" ", words_for(number, classes), Self::put);
            }
            AttributeKind::Captures => self.captures(number & 0xf, number >> 4),
            AttributeKind::Memory => self.memory_effects(number),
            _ => self.number(number),
        }
    }

    fn captures(&mut self, other: u64, returned: u64) {
        let components = |printer: &mut Self, bits| {
            let spellings = Captures::SPELLINGS.iter().map(|&(part, word)| (part.bits(), word));
            printer.put_if(bits == 0, "none");
            printer.separated(", ", words_for(bits, spellings), Self::put);
        };
        if other != 0 || other == returned {
            components(self, other);
        }
        if other != returned {
            self.put(if other == 0 { "ret: " } else { ", ret: " });
            components(self, returned);
        }
    }

    fn memory_effects(&mut self, bits: u64) {
        let access = |location: MemoryEffects| {
            MEMORY_ACCESSES[(bits >> location.bits().trailing_zeros() & 3) as usize]
        };
        let usual = access(MemoryEffects::OTHER);
        let default = (usual != MEMORY_ACCESSES[0] || bits == 0).then_some(("", usual));
        let located =
            MemoryEffects::SPELLINGS.iter().map(|&(location, word)| (word, access(location)));
        let parts = default.into_iter().chain(located.filter(|&(_, access)| access != usual));
        self.separated(", ", parts, |printer, (location, access)| {
            printer.put(location);
            printer.put_if(!location.is_empty(), ": ");
            printer.put(access);
        });
    }
}
