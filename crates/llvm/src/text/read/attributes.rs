//! Attributes of functions, parameters and results, and attribute groups.

use foldwright_ir::Type;
use foldwright_num::Int;
use smallvec::SmallVec;

use super::cursor::{Result, fail};
use super::parser::Parser;
use crate::module::{Attribute, AttributeKind, AttributeSetId, Captures, MemoryEffects};
use crate::text::keywords::{
    ALLOCATION_KINDS, ASYNCHRONOUS_UNWIND_TABLE, FloatClasses, Keyword, MEMORY_ACCESSES,
    SYNCHRONOUS_UNWIND_TABLE,
};
use crate::upgrade::old_memory_attribute;

impl Parser<'_> {
    /// Reads the attributes of a parameter or a result.
    #[inline]
    pub fn value_attributes(&mut self) -> Result<AttributeSetId> {
        /// Longer spellings are read each time.
        const LONGEST_REMEMBERED: usize = 96;
        let rest = self.text.rest();
        if !matches!(rest, [b'a'..=b'z' | b'"', ..]) {
            return Ok(AttributeSetId::EMPTY);
        }
        // Most attributes are followed by a name, or by the end of a parameter that has none.
        let near = &rest[..rest.len().min(LONGEST_REMEMBERED)];
        let length = if near.starts_with(b"noundef %") {
            Some(8)
        } else {
            memchr::memchr3(b'%', b'@', b',', near)
        };
        let Some(length) = length else { return self.written_value_attributes() };
        let (spelling, end) = (&near[..=length], self.text.at + length);
        if let Some(&set) = self.caches.spelled_sets.get(spelling) {
            self.text.at = end;
            return Ok(set);
        }
        let set = self.written_value_attributes()?;
        if self.text.at == end {
            self.caches.spelled_sets.insert(spelling.into(), set);
        }
        Ok(set)
    }

    fn written_value_attributes(&mut self) -> Result<AttributeSetId> {
        self.attributes.clear();
        while let Some(attribute) = self.attribute()? {
            self.attributes.push(attribute);
        }
        Ok(self.intern_attributes())
    }

    /// Reads the attributes of a function, a call or a variable, with those of the groups it names.
    pub fn function_attributes(&mut self) -> Result<AttributeSetId> {
        let groups = self.function_attribute_list()?;
        let sole_group = groups.first().filter(|_| groups.len() == 1 && self.attributes.is_empty());
        if let Some(&set) = sole_group.and_then(|group| self.caches.group_sets.get(group)) {
            return Ok(set);
        }
        for group in &groups {
            let attributes = self.symbols.attribute_groups.get(group);
            self.attributes.extend(attributes.into_iter().flatten().cloned());
        }
        let set = self.intern_attributes();
        self.caches.group_sets.extend(sole_group.map(|&group| (group, set)));
        Ok(set)
    }

    /// Reads `attributes #N = { ... }`.
    pub fn attribute_group(&mut self) -> Result<(u32, Vec<Attribute>)> {
        self.text.word();
        let number = self.group_number()?;
        self.text.expect(b'=')?;
        self.text.expect(b'{')?;
        let start = self.text.at;
        if !self.function_attribute_list()?.is_empty() {
            return fail(start, "an attribute group cannot name another");
        }
        self.text.expect(b'}')?;
        if self.attributes.is_empty() {
            return fail(start, "the attribute group is empty");
        }
        Ok((number, std::mem::take(&mut self.attributes)))
    }

    fn group_number(&mut self) -> Result<u32> {
        if self.text.peek() != b'#' {
            return self.text.expected("an attribute group's number");
        }
        self.text.at += 1;
        self.text.unsigned_32()
    }

    /// Reads attributes into `self.attributes`, and returns the groups among them.
    fn function_attribute_list(&mut self) -> Result<SmallVec<[u32; 2]>> {
        self.attributes.clear();
        let mut groups = SmallVec::new();
        let mut memory = MemoryEffects::all();
        loop {
            if self.text.peek() == b'#' && self.text.peek_at(1).is_ascii_digit() {
                groups.push(self.group_number()?);
            } else if self.text.is_at_label() {
                break;
            } else if let Some(allowed) = self.text.eat_known(old_memory_attribute) {
                memory &= allowed;
            } else if let Some(attribute) = self.attribute()? {
                self.attributes.push(attribute);
            } else {
                break;
            }
        }
        if !memory.is_all() {
            self.attributes.push(Attribute::Number(AttributeKind::Memory, memory.bits()));
        }
        Ok(groups)
    }

    #[inline]
    fn intern_attributes(&mut self) -> AttributeSetId {
        let written = &self.attributes[..];
        if written.is_empty() {
            return AttributeSetId::EMPTY;
        }
        self.caches.attribute_sets.get(written).copied().unwrap_or_else(|| {
            let set = self.module.attribute_set(written);
            self.caches.attribute_sets.insert(written.into(), set);
            set
        })
    }

    /// Reads one attribute, if one is next.
    #[inline]
    fn attribute(&mut self) -> Result<Option<Attribute>> {
        if self.text.eat_word("noundef") {
            return Ok(Some(Attribute::Flag(AttributeKind::NoUndef)));
        }
        match self.text.peek() {
            b'a'..=b'z' if self.text.peek_at(1).is_ascii_lowercase() => self.keyword_attribute(),
            b'"' => {
                let key = self.symbol()?;
                let has_value = self.text.eat(b'=');
                let value = if has_value { self.symbol()? } else { self.context.symbol(b"") };
                Ok(Some(Attribute::Text(key, value)))
            }
            _ => Ok(None),
        }
    }

    fn keyword_attribute(&mut self) -> Result<Option<Attribute>> {
        use AttributeKind as Kind;
        if self.text.eat_word("nocapture") {
            return Ok(Some(Attribute::Number(Kind::Captures, 0)));
        }
        let Some(kind) = self.text.eat_known(Kind::from_keyword) else { return Ok(None) };
        let number = match kind {
            _ if kind.takes_type() => {
                return Ok(Some(Attribute::Type(kind, self.in_parentheses(Self::ty)?)));
            }
            Kind::Range => return self.in_parentheses(Self::range).map(Some),
            Kind::Initializes => return self.initializes().map(Some),
            Kind::Align | Kind::AlignStack if self.text.peek() == b'(' => {
                self.in_parentheses(Self::alignment)?.bytes()
            }
            Kind::Align | Kind::AlignStack => {
                self.text.eat(b'=');
                self.alignment()?.bytes()
            }
            Kind::Dereferenceable | Kind::DereferenceableOrNull => {
                self.in_parentheses(Self::dereferenceable_bytes)?
            }
            Kind::AllocKind => self.in_parentheses(Self::allocation_kind)?,
            Kind::AllocSize | Kind::VScaleRange => {
                self.in_parentheses(|it| it.number_pair(kind))?
            }
            Kind::Captures => self.in_parentheses(Self::captures)?,
            Kind::Memory => self.in_parentheses(Self::memory_effects)?,
            Kind::NoFpClass => self.in_parentheses(Self::float_classes)?,
            Kind::UwTable if self.text.peek() == b'(' => self.in_parentheses(Self::unwind_table)?,
            Kind::UwTable => ASYNCHRONOUS_UNWIND_TABLE,
            _ => return Ok(Some(Attribute::Flag(kind))),
        };
        Ok(Some(Attribute::Number(kind, number)))
    }

    fn dereferenceable_bytes(&mut self) -> Result<u64> {
        let start = self.text.at;
        match self.text.unsigned(u64::MAX)? {
            0 => fail(start, "the number of dereferenceable bytes cannot be zero"),
            bytes => Ok(bytes),
        }
    }

    fn unwind_table(&mut self) -> Result<u64> {
        if self.text.eat_word("sync") {
            return Ok(SYNCHRONOUS_UNWIND_TABLE);
        }
        self.text.expect_word("async").map(|()| ASYNCHRONOUS_UNWIND_TABLE)
    }

    fn allocation_kind(&mut self) -> Result<u64> {
        let start = self.text.at;
        self.text.string()?.split(|&byte| byte == b',').try_fold(0, |bits, word| {
            match ALLOCATION_KINDS.iter().position(|known| known.as_bytes() == word) {
                Some(bit) => Ok(bits | 1 << bit),
                None => fail(start, "unknown kind of allocation"),
            }
        })
    }

    /// The one or two numbers of `allocsize` or `vscale_range`, the first in the upper half.
    fn number_pair(&mut self, kind: AttributeKind) -> Result<u64> {
        let (start, first) = (self.text.at, self.text.unsigned_32()?);
        let second = self.text.eat(b',').then(|| self.text.unsigned_32()).transpose()?;
        let second = match kind {
            AttributeKind::AllocSize if second == Some(first) => {
                return fail(start, "'allocsize' names one parameter twice");
            }
            AttributeKind::AllocSize => second.unwrap_or(u32::MAX),
            _ => second.unwrap_or(first),
        };
        Ok(u64::from(first) << 32 | u64::from(second))
    }

    fn captures(&mut self) -> Result<u64> {
        let (mut other, mut returned) = (None, None);
        let mut is_for_result = false;
        loop {
            if self.text.peek_word() == b"ret" && !std::mem::replace(&mut is_for_result, true) {
                self.text.word();
                self.text.expect(b':')?;
            }
            let (start, bits) =
                (self.text.at, if is_for_result { &mut returned } else { &mut other });
            let component = match self.text.eat_word("none") {
                true => 0,
                false => self.text.expect_keyword::<Captures>("what is captured")?.bits(),
            };
            if bits.is_some_and(|earlier| earlier == 0 || component == 0) {
                return fail(start, "'none' cannot be combined with anything");
            }
            *bits = Some(bits.unwrap_or(0) | component);
            if !self.text.eat(b',') {
                let other = other.unwrap_or(0);
                return Ok(returned.unwrap_or(other) << 4 | other);
            }
        }
    }

    fn memory_effects(&mut self) -> Result<u64> {
        let (mut bits, mut has_location) = (0, false);
        loop {
            let location = self.text.eat_keyword::<MemoryEffects>();
            if location.is_some() {
                self.text.expect(b':')?;
                has_location = true;
            } else if has_location {
                return self.text.expected("a location; the access for all others comes first");
            }
            let lookup = |word: &[u8]| MEMORY_ACCESSES.iter().position(|it| it.as_bytes() == word);
            let Some(access) = self.text.eat_known(lookup) else {
                return self.text.expected("'none', 'read', 'write' or 'readwrite'");
            };
            let mask = location.unwrap_or(MemoryEffects::all()).bits();
            bits = bits & !mask | (access as u64 * MemoryEffects::READ.bits()) & mask;
            if !self.text.eat(b',') {
                return Ok(bits);
            }
        }
    }

    fn float_classes(&mut self) -> Result<u64> {
        if self.text.peek().is_ascii_digit() {
            let (start, (FloatClasses(all), _)) = (self.text.at, FloatClasses::SPELLINGS[0]);
            let mask = self.text.unsigned(all)?;
            return if mask == 0 { fail(start, "the mask has no class") } else { Ok(mask) };
        }
        let mut mask = self.text.expect_keyword::<FloatClasses>("a class of floats")?.0;
        while let Some(FloatClasses(bits)) = self.text.eat_keyword() {
            mask |= bits;
        }
        Ok(mask)
    }

    fn range(&mut self) -> Result<Attribute> {
        let start = self.text.at;
        let Some(width) = Type::int_width(self.ty()?) else {
            return fail(start, "a range has an integer type");
        };
        let lower = self.range_bound(width)?;
        self.text.expect(b',')?;
        let upper = self.range_bound(width)?;
        if lower == upper && !lower.is_zero() {
            return fail(start, "the bounds of a range are equal only when both are 0");
        }
        Ok(Attribute::Range(lower, upper))
    }

    fn range_bound(&mut self, width: u32) -> Result<Int> {
        let (start, bound) = (self.text.at, self.text.integer()?);
        if bound.width() > width + u32::from(!bound.is_negative()) {
            return fail(start, "the bound is too large for its type");
        }
        Ok(bound.sext_or_trunc(width))
    }

    fn initializes(&mut self) -> Result<Attribute> {
        let start = self.text.at;
        let mut ranges: Vec<(i64, i64)> = Vec::new();
        self.text.expect(b'(')?;
        self.list(b')', |parser| {
            parser.text.expect(b'(')?;
            let lower = parser.text.signed(64)?;
            parser.text.expect(b',')?;
            ranges.push((lower, parser.text.signed(64)?));
            parser.text.expect(b')')
        })?;
        let bounds = ranges.iter().flat_map(|&(lower, upper)| [lower, upper]);
        if ranges.is_empty() || !bounds.is_sorted_by(|earlier, later| earlier < later) {
            return fail(start, "the ranges must ascend, and neither be empty nor touch");
        }
        Ok(Attribute::Initializes(ranges.into()))
    }
}
